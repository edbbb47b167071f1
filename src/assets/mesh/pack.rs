//! Packs every level of every mesh into one run of vertices and one run of indices.
//!
//! Each level's indices start at zero. A draw places them with `first_index`, and `base_vertex` is
//! added to each one, so they stay within 16 bits however many meshes there are.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::Mesh;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub position: Vec3,
    /// Not 0 if the position is in the camera's axes, and not the world's.
    pub faces_camera: u32,
    /// Zero if the triangles around it are shaded flat.
    pub normal: Vec3,
    /// Counted from 1. 0 is none, and [`WEARS_SPRITE`](Self::WEARS_SPRITE) is the emitter's sprite.
    pub texture: u32,
    pub uv: Vec2,
    /// Linear, out of 65,535.
    pub color: [u16; 4],
}

impl Vertex {
    pub const WEARS_SPRITE: u32 = u32::MAX;

    /// White, and shaded flat.
    pub fn at(position: Vec3) -> Self {
        Self { position, color: [u16::MAX; 4], ..Self::default() }
    }

    pub fn color(&self) -> Vec4 {
        Vec4::from(self.color.map(f32::from)) / 65_535.0
    }

    pub fn set_color(&mut self, color: Vec4) {
        self.color = (color * 65_535.0 + 0.5).to_array().map(|channel| channel as u16);
    }
}

/// The three fields of a draw record that select geometry.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct MeshRange {
    /// Three for each triangle.
    pub index_count: u32,
    /// Where its indices start.
    pub first_index: u32,
    /// Added to each of them.
    pub base_vertex: i32,
}

/// Where a mesh's levels of detail lie.
#[derive(Clone, Debug)]
pub struct PackedMesh {
    /// The mesh's name.
    pub name: String,
    /// From the finest, each with its error as a share of the particle's size.
    pub levels: Vec<(MeshRange, f32)>,
    pub(crate) vertex_counts: Vec<u32>,
}

/// The contents of the one vertex buffer and the one index buffer.
#[derive(Clone, Debug, Default)]
pub struct PackedMeshes {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
}

impl PackedMeshes {
    /// Makes the mesh's levels of detail, and appends them.
    pub fn add(&mut self, mesh: &Mesh) -> PackedMesh {
        let levels = mesh.levels();
        let vertex_counts = levels.iter().map(|level| level.vertices.len() as u32).collect();
        let levels = levels.iter().map(|level| {
            let range = MeshRange {
                index_count: level.indices.len() as u32,
                first_index: self.indices.len() as u32,
                base_vertex: self.vertices.len() as i32,
            };
            self.vertices.extend(&level.vertices);
            self.indices.extend(&level.indices);
            (range, level.error)
        });
        PackedMesh { name: mesh.name.clone(), levels: levels.collect(), vertex_counts }
    }

    /// The indices in 16 bits, unless one mesh has too many vertices for that.
    pub(crate) fn short_indices(&self) -> Option<Vec<u16>> {
        // Some back ends always read 0xffff as "restart the strip".
        self.indices.iter().map(|&index| u16::try_from(index).ok().filter(|&index| index != u16::MAX)).collect()
    }
}
