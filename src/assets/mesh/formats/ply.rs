//! PLY, as text or binary, with normals and vertex colours.

use glam::{Vec3, Vec4};
use ply_rs_bw::{
    parser::{Parser, Reader},
    ply::{Property, PropertyAccess, PropertyAccessResult},
};

use super::{MeshFile, Parsed};
use crate::assets::{
    color::Color,
    mesh::{Draft, Vertex},
};

/// One row of any element.
struct Row {
    position: Vec3,
    normal: Vec3,
    srgb: Vec4,
    corners: Option<Vec<u32>>,
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self { position: Vec3::NAN, normal: Vec3::ZERO, srgb: Vec4::ONE, corners: None }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = property.to_f32_lossy().unwrap_or(f32::NAN);
        let full_scale = match property {
            Property::Float(_) | Property::Double(_) => 1.0,
            Property::UShort(_) => 65_535.0,
            _ => 255.0,
        };
        let among = |names: &[&str]| names.iter().position(|&it| it == name.trim_start_matches("diffuse_"));
        if let Some(axis) = among(&["x", "y", "z"]) {
            self.position[axis] = number;
        } else if let Some(axis) = among(&["nx", "ny", "nz"]) {
            self.normal[axis] = number;
        } else if let Some(channel) = among(&["red", "green", "blue"]) {
            self.srgb[channel] = number / full_scale;
        } else if among(&["vertex_indices", "vertex_index"]).is_some() {
            self.corners = property.to_u32_list();
        }
        PropertyAccessResult::Set
    }
}

pub(super) fn read(MeshFile { bytes, .. }: MeshFile, draft: &mut Draft) -> Parsed {
    let parser = Parser::<Row>::new();
    let mut reader = Reader::new(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes));
    let header = parser.read_header(&mut reader)?;
    let count = |name: &str| header.elements.get(name).map_or(0, |element| element.count);
    draft.check_room(count("vertex"), count("face"))?;

    let mut faces = Vec::new();
    for element in header.elements.values() {
        if element.count > bytes.len() {
            return Err(format!("it is too short to hold its {} rows of `{}`", element.count, element.name).into());
        }
        let rows = parser.read_payload_for_element(&mut reader, element, &header)?;
        match element.name.as_str() {
            "vertex" => draft.vertices.extend(rows.into_iter().map(|row| {
                let mut vertex = Vertex { normal: row.normal, ..Vertex::at(row.position) };
                vertex.set_color(Color::from_srgb(row.srgb).0);
                vertex
            })),
            "face" => faces = rows,
            _ => {}
        }
    }
    for (index, face) in faces.iter().enumerate() {
        let corners = face.corners.as_ref().ok_or_else(|| format!("face {index} has no valid list of indices"))?;
        draft.add_polygon(corners)?;
    }
    Ok(())
}
