//! Meshes, their levels of detail, and how they are packed into one vertex buffer and one index buffer.

mod builtin;
mod levels;
mod pack;

use glam::Vec3;

pub use builtin::BuiltinMesh;
pub(crate) use levels::MOST_LEVELS;
pub(crate) use pack::Vertex;
pub use pack::{MeshRange, PackedMesh, PackedMeshes};

/// Triangles, centred and scaled to fit a sphere of diameter 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    name: String,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

/// Why some geometry is not a mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("mesh `{name}`: {cause}")]
pub struct MeshError {
    name: String,
    cause: String,
}

impl Mesh {
    /// Makes a mesh from triangles that wind anticlockwise when seen from outside.
    ///
    /// With no `normals`, each triangle is shaded flat, and still shares its vertices.
    pub fn new(
        name: &str,
        positions: &[Vec3],
        normals: Option<&[Vec3]>,
        triangles: &[[u32; 3]],
    ) -> Result<Self, MeshError> {
        let fail = |cause: String| Err(MeshError { name: name.to_owned(), cause });
        let indices = triangles.as_flattened();
        if let Some(index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return fail(format!("index {index} is out of range for {} vertices", positions.len()));
        }
        if let Some(vertex) = positions.iter().position(|position| !position.is_finite()) {
            return fail(format!("vertex {vertex} is not finite"));
        }
        if let Some(normals) = normals.filter(|normals| normals.len() != positions.len()) {
            return fail(format!("there are {} normals for {} vertices", normals.len(), positions.len()));
        }

        let used = || indices.iter().map(|&index| positions[index as usize]);
        let center = (used().fold(Vec3::MAX, Vec3::min) + used().fold(Vec3::MIN, Vec3::max)) / 2.0;
        let radius = used().map(|position| position.distance(center)).fold(0.0, f32::max);
        if !radius.is_normal() {
            return fail("it has no triangle with a size".to_owned());
        }
        let vertices = positions.iter().enumerate().map(|(index, &position)| Vertex {
            position: (position - center) * (0.5 / radius),
            faces_camera: 0,
            normal: normals.map_or(Vec3::ZERO, |normals| normals[index].normalize_or_zero()),
            padding: 0,
        });
        Ok(Self { name: name.to_owned(), vertices: vertices.collect(), indices: indices.to_vec() })
    }

    /// The name in reports.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many triangles it has at full detail.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }
}
