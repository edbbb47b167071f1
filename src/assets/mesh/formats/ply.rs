//! PLY, as text or binary, with normals, colours and textures.

use std::io::Read;

use glam::{BVec2, DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::{
    parser::{Parser, Reader},
    ply::{Property, PropertyAccess, PropertyAccessResult},
};

use super::{MeshFile, Parsed};
use crate::assets::{
    color::Color,
    mesh::{Draft, Vertex, check_indices},
    resolver,
};

/// One row of any element.
struct Row {
    position: DVec3,
    normal: Vec3,
    srgb: Vec4,
    uv: Option<Vec2>,
    corners: Option<Vec<u32>>,
    /// A face's own, as MeshLab writes them: two numbers for each corner.
    corner_uvs: Vec<f32>,
    texture: usize,
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self {
            position: DVec3::NAN,
            normal: Vec3::ZERO,
            srgb: Vec4::ONE,
            uv: None,
            corners: None,
            corner_uvs: Vec::new(),
            texture: 0,
        }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = property.to_f32_lossy().unwrap_or(f32::NAN);
        let full_scale = match property {
            Property::Float(_) | Property::Double(_) => 1.0,
            Property::UShort(_) => 65_535.0,
            _ => 255.0,
        };
        let among = |names: &[&str]| {
            names.iter().position(|&it| it == name.trim_start_matches("diffuse_").trim_start_matches("texture_"))
        };
        if let Some(axis) = among(&["x", "y", "z"]) {
            self.position[axis] = if let Property::Double(exact) = property { exact } else { number.into() };
        } else if let Some(axis) = among(&["nx", "ny", "nz"]) {
            self.normal[axis] = number;
        } else if let Some(channel) = among(&["red", "green", "blue"]) {
            self.srgb[channel] = number / full_scale;
        } else if let Some(axis) = among(&["s", "t"]).or(among(&["u", "v"])) {
            self.uv.get_or_insert_default()[axis] = number;
        } else if among(&["vertex_indices", "vertex_index"]).is_some() {
            self.corners = property.to_u32_list();
        } else if name == "texnumber" {
            self.texture = number as usize;
        } else if name == "texcoord" {
            self.corner_uvs = match property {
                Property::ListFloat(list) => list,
                Property::ListDouble(list) => list.into_iter().map(|number| number as f32).collect(),
                _ => Vec::new(),
            };
        }
        PropertyAccessResult::Set
    }
}

pub(super) fn read(mut file: MeshFile, draft: &mut Draft) -> Parsed {
    let (heading, body) = split(file.bytes)?;
    let parser = Parser::<Row>::new();
    let declarations = declarations(&heading);
    let mut reader = Reader::new(declarations.as_bytes().chain(body));
    let header =
        parser.read_header(&mut reader).map_err(|error| format!("its header cannot be read: {}", briefly(&error)))?;
    let count = |name: &str| header.elements.get(name).map_or(0, |element| element.count);
    draft.check_room(count("vertex"), count("face"))?;

    let names = heading.lines().filter_map(|line| line.trim().strip_prefix("comment TextureFile"));
    let textures: Vec<u32> = names.map(|name| draft.add_texture_file(&mut file, name.trim(), BVec2::FALSE)).collect();
    let textured = |vertex: Vertex, uv: Vec2, texture: usize| Vertex {
        uv: uv.with_y(1.0 - uv.y),
        texture: textures.get(texture).copied().unwrap_or(0),
        ..vertex
    };

    let mut faces = Vec::new();
    for element in header.elements.values() {
        if element.count > body.len() {
            return Err(format!("it is too short to hold its {} rows of `{}`", element.count, element.name).into());
        }
        let rows = parser.read_payload_for_element(&mut reader, element, &header);
        let rows =
            rows.map_err(|error| format!("its rows of `{}` cannot be read: {}", element.name, briefly(&error)))?;
        if element.name == "face" {
            faces = rows;
            continue;
        }
        for row in rows.into_iter().filter(|_| element.name == "vertex") {
            let mut vertex = Vertex { normal: row.normal, ..Vertex::at(draft.near_origin(row.position)) };
            vertex.set_color(Color::from_srgb(row.srgb).0);
            draft.vertices.push(row.uv.filter(|uv| uv.is_finite()).map_or(vertex, |uv| textured(vertex, uv, 0)));
        }
    }

    let shared = draft.vertices.len();
    for (index, face) in faces.into_iter().enumerate() {
        let mut corners = face.corners.ok_or_else(|| format!("face {index} has no valid list of indices"))?;
        check_indices(&corners, shared)?;
        let color = (face.srgb != Vec4::ONE).then(|| Color::from_srgb(face.srgb).0);
        let uvs = face.corner_uvs.as_chunks().0;
        // A corner with a colour or a place in the texture from its face needs a vertex of its own.
        let own_corners = if color.is_some() { corners.len() } else { uvs.len() };
        draft.check_room(own_corners, 0)?;
        for (place, corner) in corners.iter_mut().enumerate().take(own_corners) {
            let mut own = draft.vertices[*corner as usize];
            if let Some(&uv) = uvs.get(place) {
                own = textured(own, Vec2::from(uv), face.texture);
            }
            if let Some(color) = color {
                own.set_color(color);
            }
            *corner = draft.vertices.len() as u32;
            draft.vertices.push(own);
        }
        draft.add_polygon(&corners)?;
    }
    Ok(())
}

/// The header's text, and what follows it.
fn split(bytes: &[u8]) -> Parsed<(String, &[u8])> {
    let mut end = 0;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        if line.trim_ascii() == b"end_header" {
            return Ok((resolver::as_text(&bytes[..end]), &bytes[end..]));
        }
    }
    Err("it has no line `end_header`; a PLY file starts with a header in ASCII, even if it is binary".into())
}

/// Writers put all sorts in a header. Any line that declares nothing becomes a comment, so that lines keep their numbers.
fn declarations(heading: &str) -> String {
    let is_declaration = |line: &str| {
        ["ply", "format", "element", "property", "end_header"]
            .contains(&line.split_whitespace().next().unwrap_or_default())
    };
    heading
        .lines()
        .map(str::trim)
        .flat_map(|line| [if is_declaration(line) { line } else { "comment" }, "\n"])
        .collect()
}

/// The parser goes on to print its own state.
fn briefly(error: &impl ToString) -> String {
    let whole = error.to_string();
    let lines = whole.lines().map(str::trim).filter(|line| !line.starts_with("Error:"));
    lines.take(2).collect::<Vec<_>>().join(" ")
}
