//! STL, as text or binary. It is shaded flat.

use std::io::Cursor;

use glam::Vec3;

use super::{MeshFile, Parsed};
use crate::assets::{
    mesh::{Draft, Vertex},
    resolver,
};

pub(super) fn read(MeshFile { bytes, .. }: MeshFile, draft: &mut Draft) -> Parsed {
    const HEADER: usize = 80;
    const TRIANGLE_BYTES: usize = 50;

    // Many binary files start with "solid" too, which stl_io would take for text. So it is the length that tells.
    let stated = bytes.get(HEADER..).and_then(<[u8]>::first_chunk).map(|&count| u32::from_le_bytes(count) as usize);
    let plain = match stated.filter(|count| count.saturating_mul(TRIANGLE_BYTES) <= bytes.len() - HEADER - 4) {
        Some(count) => {
            draft.check_room(0, count)?;
            [&[0; HEADER], &bytes[HEADER..]].concat()
        }
        None => as_one_solid(&resolver::as_text(bytes))?.into_bytes(),
    };
    let mesh = stl_io::read_stl(&mut Cursor::new(plain))?;
    draft.vertices.extend(mesh.vertices.iter().map(|vertex| Vertex::at(Vec3::from(vertex.0))));
    draft.indices.extend(mesh.faces.iter().flat_map(|face| face.vertices.map(|index| index as u32)));
    Ok(())
}

/// stl_io reads one solid, in lower case, with normals that are numbers.
fn as_one_solid(text: &str) -> Parsed<String> {
    let text = text.to_lowercase();
    if !text.trim_start().starts_with("solid") || !text.contains("endsolid") {
        return Err("it is cut short, or is not an STL file".into());
    }
    let lines = text
        .split(['\r', '\n'])
        .map(str::trim)
        .filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"));
    let lines = lines.map(|line| if line.starts_with("facet") { "facet normal 0 0 0" } else { line });
    Ok(["solid all"].into_iter().chain(lines).chain(["endsolid"]).flat_map(|line| [line, "\n"]).collect())
}
