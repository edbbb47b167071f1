//! Wavefront OBJ, with vertex colours and each material's diffuse colour or texture.

use std::{cell::RefCell, collections::HashMap, fmt::Write, io::Cursor, path::Path};

use glam::{BVec2, DVec3, DVec4, Vec2, Vec3, Vec4};
use tobj::LoadError;

use super::{
    MeshFile, Parsed,
    mtl::{self, TextureMap},
};
use crate::{
    assets::{
        color::Color,
        limits,
        mesh::{Draft, Vertex},
        resolver,
    },
    error::problem::DECIMAL_HINT,
};

/// For a material that has none.
pub(super) const NO_NAME: &str = "(no name)";

struct Point {
    position: DVec3,
    /// From 0 to 1, or to 255.
    srgb: Option<Vec4>,
}

pub(super) fn read(mut file: MeshFile, draft: &mut Draft) -> Parsed {
    let (text, points) = for_tobj(&resolver::as_text(file.bytes))?;
    // tobj takes a closure that cannot change anything.
    let shared = RefCell::new((&mut *file.resolver, &mut *draft));
    let read_materials = |name: &Path| {
        let (resolver, draft) = &mut *shared.borrow_mut();
        let library = resolver::beside(file.path, &name.to_string_lossy());
        let materials = resolver::read(*resolver, &library, limits::FILE_BYTES).and_then(|bytes| {
            let text = mtl::for_tobj(&resolver::as_text(&bytes));
            tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|error| resolver::FileError::new(&library, error))
        });
        draft.files.push(library);
        draft.warnings.extend(materials.as_ref().err().map(|error| format!("its materials are left out: {error}")));
        materials.map_err(|_| LoadError::OpenFileFailed)
    };
    let mut cursor = Cursor::new(&text);
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let (models, materials) =
        tobj::load_obj_buf(&mut cursor, &options, read_materials).map_err(|error| explain(error, &cursor))?;

    let materials = materials.unwrap_or_default();
    // Rounding can take a channel just past 1.
    let is_in_bytes = points.iter().filter_map(|point| point.srgb).any(|srgb| srgb.truncate().max_element() > 1.5);
    let full_scale = if is_in_bytes { 255.0 } else { 1.0 };
    let mut textures = HashMap::new();
    for tobj::Model { mesh, .. } in models {
        let material = mesh.material_id.and_then(|index| materials.get(index));
        let map = material.and_then(|material| material.diffuse_texture.as_deref()).map(TextureMap::parse);
        let texture = map.as_ref().map_or(0, |map| {
            let add = || draft.add_texture_file(&mut file, map.file, BVec2::splat(map.is_clamped));
            *textures.entry((map.file, map.is_clamped)).or_insert_with(add)
        });
        // Exporters write a diffuse colour beside a texture that is meant to replace it.
        let diffuse =
            material.and_then(|material| material.diffuse).filter(|_| texture == 0).map_or(Vec3::ONE, Vec3::from);

        let first = draft.vertices.len() as u32;
        let count = mesh.positions.len() / 3;
        draft.check_room(count, 0)?;
        for index in 0..count {
            let point = &points[mesh.positions[3 * index] as usize];
            let mut vertex = Vertex::at(draft.near_origin(point.position));
            // Where only some corners have an attribute, tobj's lists do not line up.
            if mesh.normals.len() == 3 * count {
                vertex.normal = Vec3::from_slice(&mesh.normals[3 * index..]);
            }
            if mesh.texcoords.len() == 2 * count {
                let own = Vec2::from_slice(&mesh.texcoords[2 * index..]);
                let uv = map.as_ref().map_or(own, |map| own * map.scale + map.offset);
                vertex.uv = uv.with_y(1.0 - uv.y);
                vertex.texture = texture;
            }
            let color = point.srgb.map(|srgb| Color::from_srgb((srgb / full_scale).min(Vec4::ONE)).0);
            vertex.set_color(color.unwrap_or(diffuse.extend(1.0)));
            draft.vertices.push(vertex);
        }
        add_faces(draft, &mesh, first)?;
    }
    Ok(())
}

/// A line that ends in a backslash takes in the next, and a blank one stands in for that. So lines keep their numbers.
pub(super) fn logical_lines(text: &str) -> impl Iterator<Item = String> {
    let mut begun = String::new();
    text.lines().flat_map(|line| line.split('\r')).chain([""]).map(move |line| {
        match line.trim_end().strip_suffix('\\') {
            Some(start) if !line.trim_start().starts_with('#') => {
                begun.extend([start, " "]);
                String::new()
            }
            _ => std::mem::take(&mut begun) + line,
        }
    })
}

/// tobj has only `f32` and no alpha, so each vertex that it is given holds the number of a point.
///
/// It takes a line through three points for a face, and keeps only the vertices that some face uses. So lines are left
/// out, and each point of a cloud is made a face.
fn for_tobj(text: &str) -> Parsed<(String, Vec<Point>)> {
    let mut kept = String::new();
    let mut points = Vec::new();
    let mut has_faces = false;
    for (line, number) in logical_lines(text).zip(1..) {
        let uncommented = line.split('#').next().unwrap_or_default();
        let mut words = uncommented.split_whitespace();
        match words.next().unwrap_or_default() {
            "v" if points.len() == limits::VERTICES => {
                return Err(format!("it has more vertices than the limit of {}", limits::VERTICES).into());
            }
            "v" => {
                write!(kept, "v {} 0 0", points.len())?;
                points.push(point(words).map_err(|cause| format!("line {number}: {cause}"))?);
            }
            // A missing v is 0, and tobj takes no notice of a third number.
            "vt" => write!(kept, "{uncommented} 0")?,
            keyword @ ("f" | "vn") => {
                has_faces |= keyword == "f";
                kept += uncommented;
            }
            "usemtl" if line.trim() == "usemtl" => write!(kept, "usemtl {NO_NAME}")?,
            "usemtl" | "mtllib" | "o" | "g" => kept += &line,
            _ => {}
        }
        kept.push('\n');
    }
    for number in (1..=points.len()).filter(|_| !has_faces) {
        writeln!(kept, "f {number}")?;
    }
    Ok((kept, points))
}

fn point<'a>(words: impl Iterator<Item = &'a str>) -> Result<Point, String> {
    let number = |word: &str| {
        word.parse()
            .map_err(|_| format!("`{word}` is not a number{}", if word.contains(',') { DECIMAL_HINT } else { "" }))
    };
    let (position, srgb) = match words.map(number).collect::<Result<Vec<f64>, _>>()?[..] {
        [x, y, z] => (DVec3::new(x, y, z), None),
        [x, y, z, weight] => (DVec3::new(x, y, z) / weight, None),
        [x, y, z, red, green, blue] => (DVec3::new(x, y, z), Some(DVec4::new(red, green, blue, 255.0))),
        [x, y, z, red, green, blue, alpha] => (DVec3::new(x, y, z), Some(DVec4::new(red, green, blue, alpha))),
        ref other => {
            return Err(format!(
                "a vertex has x, y and z, and then perhaps a colour, but this has {} numbers",
                other.len()
            ));
        }
    };
    Ok(Point { position, srgb: srgb.map(|srgb| srgb.as_vec4()) })
}

fn add_faces(draft: &mut Draft, mesh: &tobj::Mesh, first_vertex: u32) -> Parsed {
    let mut corners = mesh.indices.iter().map(|index| first_vertex + index);
    if mesh.face_arities.is_empty() {
        draft.indices.extend(corners);
        return Ok(());
    }
    let mut polygon = |&arity: &u32| draft.add_polygon(&corners.by_ref().take(arity as usize).collect::<Vec<_>>());
    mesh.face_arities.iter().try_for_each(&mut polygon)
}

/// tobj gives no line, but it stops reading at the one that it cannot parse.
fn explain(error: LoadError, cursor: &Cursor<&String>) -> String {
    let read = &cursor.get_ref()[..cursor.position() as usize];
    let hint = if read.lines().next_back().is_some_and(|line| line.contains(',')) { DECIMAL_HINT } else { "" };
    match error {
        LoadError::FaceVertexOutOfBounds | LoadError::FaceTexCoordOutOfBounds | LoadError::FaceNormalOutOfBounds => {
            format!("a face has an index that is out of range ({error})")
        }
        _ => format!("line {}: {error}{hint}", read.lines().count()),
    }
}
