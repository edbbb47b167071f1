//! The one vertex buffer and the one index buffer, and each pool's tables of what lies where in them.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::BufferUsages;

use super::{
    atlas::Atlas,
    library::{Blending, PoolMember},
};
use crate::{
    assets::mesh::{MOST_LEVELS, MeshRange, PackedMesh, PackedMeshes, Vertex},
    error::Error,
    gpu::{MemoryCounter, PassBuilder},
    scene::{MeshSource, limits},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct MeshLevels {
    pub errors: [f32; MOST_LEVELS],
    pub first_lod: u32,
    pub count: u32,
    pub first_computable: u32,
    pub largest_size: f32,
    pub is_quad: u32,
    pub number: u32,
    padding: UVec2,
}

/// One level of detail of one mesh: what one draw record draws.
pub(crate) struct MeshLod {
    pub mesh: String,
    pub mesh_number: u32,
    pub level: u32,
    pub range: MeshRange,
    pub vertex_count: u32,
}

pub(crate) struct Geometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_format: wgpu::IndexFormat,
    pub memory: MemoryCounter,
    /// Each with its place in the buffers.
    meshes: HashMap<MeshSource, (u32, PackedMesh)>,
}

/// In compute, one thread draws a whole particle, and its neighbours wait for it.
const MOST_TRIANGLES_IN_COMPUTE: u32 = 512;

/// As many as a uniform binding holds, as in `shaders/render/compute_raster/meshes.wgsl`.
const FEW_VERTICES: usize = 1024;

impl Geometry {
    pub(crate) fn new(setup: &PassBuilder, sources: &[&MeshSource], atlas: &Atlas) -> Result<Self, Error> {
        if sources.len() > limits::MESHES {
            return Err(Error::Argument(format!(
                "the loaded scenes have more different meshes than the limit of {}",
                limits::MESHES
            )));
        }
        let mut packed = PackedMeshes::default();
        let pack = |(&source, number): (&&MeshSource, u32)| {
            let (mesh, first) = (source.mesh(), packed.vertices.len());
            let levels = packed.add(&mesh);
            for vertex in packed.vertices[first..].iter_mut().filter(|vertex| vertex.texture != 0) {
                vertex.texture = atlas.place_of(&mesh.textures[vertex.texture as usize - 1], UVec2::ONE);
            }
            (source.clone(), (number, levels))
        };
        let meshes = sources.iter().zip(0..).map(pack).collect();
        let (needed, limit) =
            (size_of_val(&*packed.vertices).max(size_of_val(&*packed.indices)) as u64, setup.gpu.binding_limit());
        if needed > limit {
            return Err(Error::PastBindingLimit { what: "the meshes", needed, limit });
        }

        let memory = MemoryCounter::default();
        let setup = setup.charging(&memory);
        let usage = BufferUsages::INDEX | BufferUsages::STORAGE;
        let (indices, index_format) = match packed.short_indices() {
            Some(short) => (setup.filled("indices", &short, usage), wgpu::IndexFormat::Uint16),
            None => (setup.filled("indices", &packed.indices, usage), wgpu::IndexFormat::Uint32),
        };
        packed.vertices.resize(packed.vertices.len().max(FEW_VERTICES), Vertex::default());
        let vertices = setup.filled(
            "vertices",
            &packed.vertices,
            BufferUsages::VERTEX | BufferUsages::STORAGE | BufferUsages::UNIFORM,
        );
        Ok(Self { vertices, indices, index_format, memory, meshes })
    }

    pub(crate) fn bind(&self, setup: &PassBuilder) -> PassBuilder {
        let short = self.index_format == wgpu::IndexFormat::Uint16;
        let few = self.vertices.size() == (FEW_VERTICES * size_of::<Vertex>()) as u64;
        setup
            .bind("vertices", &self.vertices)
            .bind("indices", &self.indices)
            .flags([("short_indices", short), ("few_vertices", few)])
    }

    pub(crate) fn bind_pool(
        &self,
        setup: &PassBuilder,
        members: &[PoolMember],
        meshes: &[&MeshSource],
        blending: Blending,
    ) -> (PassBuilder, Vec<MeshLod>) {
        let mut largest_sizes: HashMap<&MeshSource, f32> = HashMap::new();
        for PoolMember { emitter, .. } in members {
            for mesh in &emitter.meshes {
                let largest = largest_sizes.entry(mesh).or_default();
                *largest = largest.max(emitter.size.largest(|&size| size));
            }
        }

        let (mut rows, mut lods) = (vec![MeshLevels::default(); limits::MESHES], Vec::new());
        for (row, &source) in rows.iter_mut().zip(meshes) {
            let &(mesh_number, PackedMesh { ref name, ref levels, ref vertex_counts }) = &self.meshes[source];
            // A texture needs derivatives, and a soft edge needs painting too.
            let needs_fragments = !source.mesh().textures.is_empty() || setup.is_on("soft");
            *row = MeshLevels {
                errors: std::array::from_fn(|level| levels.get(level).map_or(f32::MAX, |(_, error)| *error)),
                first_lod: lods.len() as u32,
                count: levels.len() as u32,
                first_computable: levels
                    .partition_point(|(range, _)| range.index_count > 3 * MOST_TRIANGLES_IN_COMPUTE || needs_fragments)
                    as u32,
                largest_size: largest_sizes.get(source).copied().unwrap_or(0.0),
                number: mesh_number,
                is_quad: source.is_quad().into(),
                ..MeshLevels::default()
            };
            lods.extend(levels.iter().zip(0..).map(|(&(range, _), level)| MeshLod {
                mesh: name.clone(),
                mesh_number,
                level,
                range,
                vertex_count: vertex_counts[level as usize],
            }));
            if blending == Blending::Sorted {
                lods[row.first_lod as usize..].reverse();
            }
        }

        let ranges: Vec<MeshRange> = lods.iter().map(|lod| lod.range).collect();
        let tables = setup.charging(&self.memory);
        let setup = setup
            .bind("meshes", &tables.filled("mesh levels", &rows, BufferUsages::UNIFORM))
            .bind("lods", &tables.table("lods", &ranges));
        (setup, lods)
    }
}
