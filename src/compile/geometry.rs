//! The one vertex buffer and the one index buffer, and each pool's tables of what lies where in them.

use std::{collections::HashMap, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::BufferUsages;

use super::{
    atlas::{Atlas, Sheet},
    features::{Blending, PoolFeatures},
    pool::PoolMember,
};
use crate::{
    assets::mesh::{MOST_LEVELS, Mesh, MeshRange, PackedMesh, PackedMeshes, QUAD_INDICES, Vertex},
    error::Error,
    gpu::{Gpu, factory::Factory, flags::ShaderFlags, memory::check_binding},
    scene::{MeshSource, limits},
};

/// As many as a uniform binding holds.
pub(crate) const FEW_VERTICES: usize = 1024;

/// The `faces_camera` of the first corner of an outline. The others count on from it.
pub(crate) const OUTLINE_CORNER: u32 = 2;
/// The pixels by which a coarser level may stray, as in `shaders/render/cull.wgsl`.
pub(crate) const ERROR_ALLOWED: f32 = 0.5;
/// How many units one instance of a mixed list's draw has.
pub(crate) const BATCH_UNITS: u32 = 64;

pub(crate) struct Geometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_format: wgpu::IndexFormat,
    factory: Factory,
    /// The indices of a batch of units. They name no vertex in the buffer.
    batch: MeshRange,
    /// The outline of a sprite, which its vertex shader shapes.
    octagon: MeshRange,
    /// Each with its number, which is its place in the buffers.
    meshes: HashMap<MeshSource, (u32, PackedMesh)>,
}

/// The meshes of one pool.
pub(crate) struct LodTable {
    /// In the order of their draw records.
    pub all: Vec<MeshLod>,
    /// A [`MeshLevels`] for each mesh.
    pub levels: wgpu::Buffer,
    /// A [`MeshRange`] for each LOD, and then one for a batch of units.
    pub ranges: wgpu::Buffer,
}

/// One level of detail of one mesh: what one draw record draws.
pub(crate) struct MeshLod {
    pub mesh: String,
    pub mesh_number: u32,
    pub level: u32,
    pub range: MeshRange,
    pub vertex_count: u32,
}

/// `shaders/compile/geometry.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct MeshLevels {
    pub errors: [f32; MOST_LEVELS],
    pub first_lod: u32,
    pub count: u32,
    pub first_computable: u32,
    pub largest_size: f32,
    pub kind: u32,
    pub number: u32,
    pub least_bias: f32,
    pub extent: f32,
}

/// The shaders' `MESH_` constants.
#[derive(Clone, Copy)]
pub(crate) enum MeshKind {
    Solid,
    Quad,
    Upright,
}

impl MeshKind {
    fn of(source: &MeshSource) -> Self {
        match source {
            _ if source.is_quad() => Self::Quad,
            _ if source.mesh().is_upright() => Self::Upright,
            _ => Self::Solid,
        }
    }
}

impl LodTable {
    /// Of any one LOD.
    pub fn most_triangles(&self) -> u32 {
        self.all.iter().map(|lod| lod.range.index_count / 3).max().unwrap_or(0)
    }
}

impl Geometry {
    pub(super) fn new(gpu: &Arc<Gpu>, sources: &[&MeshSource], atlas: &Atlas) -> Result<Self, Error> {
        if sources.len() > limits::MESHES {
            let message = format!("the loaded scenes have more different meshes than the limit of {}", limits::MESHES);
            return Err(Error::Argument(message));
        }
        let shapes: Vec<_> = sources.iter().map(|source| source.mesh()).collect();
        Mesh::make_levels(&shapes);
        let mut packed = PackedMeshes::default();
        let mut meshes = HashMap::new();
        for ((&source, mesh), number) in sources.iter().zip(&shapes).zip(0..) {
            meshes.insert(source.clone(), (number, pack(&mut packed, source, mesh, atlas)));
        }
        let octagon = pack_octagon(&mut packed);
        let batch = pack_batch(&mut packed);
        let larger_buffer = size_of_val(&*packed.vertices).max(size_of_val(&*packed.indices));
        check_binding(gpu, "the meshes", larger_buffer as u64)?;

        let factory = Factory::new(gpu);
        let (indices, index_format) = index_buffer(&factory, &packed);
        packed.vertices.resize(packed.vertices.len().max(FEW_VERTICES), Vertex::default());
        let usage = BufferUsages::VERTEX | BufferUsages::STORAGE | BufferUsages::UNIFORM;
        let vertices = factory.filled("vertices", &packed.vertices, usage);
        Ok(Self { vertices, indices, index_format, factory, batch, octagon, meshes })
    }

    pub fn bytes(&self) -> u64 {
        self.factory.bytes()
    }

    pub(super) fn shader_flags(&self) -> ShaderFlags {
        let has_few_vertices = self.vertices.size() == size_of::<[Vertex; FEW_VERTICES]>() as u64;
        ShaderFlags::SHORT_INDICES.when(self.index_format == wgpu::IndexFormat::Uint16)
            | ShaderFlags::FEW_VERTICES.when(has_few_vertices)
    }

    pub(super) fn lod_table(&self, members: &[PoolMember], meshes: &[&MeshSource], pool: &PoolFeatures) -> LodTable {
        let largest_sizes = largest_sizes(members);
        let least_bias = members.iter().map(|member| member.emitter.sort_bias).fold(0.0, f32::min);
        let mut rows = vec![MeshLevels::default(); limits::MESHES];
        let mut all = Vec::new();
        for (row, &source) in rows.iter_mut().zip(meshes) {
            let (number, packed) = &self.meshes[source];
            let packed =
                if source.is_quad() && pool.materials.has_outlines { &self.with_outline(packed) } else { packed };
            *row = MeshLevels {
                errors: std::array::from_fn(|level| packed.levels.get(level).map_or(f32::MAX, |(_, error)| *error)),
                first_lod: all.len() as u32,
                count: packed.levels.len() as u32,
                first_computable: first_computable(packed),
                largest_size: largest_sizes.get(source).copied().unwrap_or(0.0),
                kind: MeshKind::of(source) as u32,
                number: *number,
                least_bias,
                extent: source.mesh().extent(),
            };
            let mut lods = lods_of(*number, packed);
            // Near before far suits the depth test, and far before near suits blending.
            if pool.blending == Blending::Sorted {
                lods.reverse();
            }
            all.extend(lods);
        }

        let ranges: Vec<MeshRange> = all.iter().map(|lod| lod.range).chain([self.batch]).collect();
        LodTable {
            all,
            levels: self.factory.filled("mesh levels", &rows, BufferUsages::UNIFORM),
            ranges: self.factory.filled("LOD ranges", &ranges, BufferUsages::STORAGE),
        }
    }

    /// The outline is the quad's finest level, and the square takes over where that would save few fragments.
    fn with_outline(&self, quad: &PackedMesh) -> PackedMesh {
        const LEAST_PIXELS: f32 = 32.0;

        let (square, _) = quad.levels[0];
        let levels = vec![(self.octagon, 0.0), (square, ERROR_ALLOWED / LEAST_PIXELS)];
        PackedMesh { name: quad.name.clone(), levels, vertex_counts: vec![8, 4] }
    }
}

pub(super) fn sheets_of_mesh(source: &MeshSource) -> Vec<Sheet> {
    source.mesh().textures.iter().cloned().map(Sheet::plain).collect()
}

/// Appends a mesh, and points its vertices at their textures' cells in the atlas.
fn pack(packed: &mut PackedMeshes, source: &MeshSource, mesh: &Mesh, atlas: &Atlas) -> PackedMesh {
    let cells: Vec<u32> = sheets_of_mesh(source).iter().map(|sheet| atlas.place_of(sheet).cell).collect();
    let has_own_texture = |vertex: &Vertex| ![0, Vertex::WEARS_SPRITE].contains(&vertex.texture);
    let first_vertex = packed.vertices.len();
    let levels = packed.add(mesh);
    for vertex in packed.vertices[first_vertex..].iter_mut().filter(|vertex| has_own_texture(vertex)) {
        vertex.texture = cells[vertex.texture as usize - 1];
    }
    levels
}

/// As three quads, so that it is three units of a mixed list.
fn pack_octagon(packed: &mut PackedMeshes) -> MeshRange {
    const QUADS: [[u32; 4]; 3] = [[0, 1, 2, 3], [0, 3, 4, 7], [4, 5, 6, 7]];

    let range = MeshRange {
        index_count: 18,
        first_index: packed.indices.len() as u32,
        base_vertex: packed.vertices.len() as i32,
    };
    let vertex = |corner| Vertex { faces_camera: OUTLINE_CORNER + corner, normal: Vec3::Z, ..Vertex::at(Vec3::ZERO) };
    packed.vertices.extend((0..8).map(vertex));
    packed.indices.extend(QUADS.iter().flat_map(|quad| QUAD_INDICES.map(|corner| quad[corner as usize])));
    range
}

fn pack_batch(packed: &mut PackedMeshes) -> MeshRange {
    let first_index = packed.indices.len() as u32;
    packed.indices.extend((0..BATCH_UNITS).flat_map(|unit| QUAD_INDICES.map(|corner| 4 * unit + corner)));
    MeshRange { index_count: 6 * BATCH_UNITS, first_index, base_vertex: 0 }
}

fn index_buffer(factory: &Factory, packed: &PackedMeshes) -> (wgpu::Buffer, wgpu::IndexFormat) {
    let usage = BufferUsages::INDEX | BufferUsages::STORAGE;
    match packed.short_indices() {
        Some(short) => (factory.filled("indices", &short, usage), wgpu::IndexFormat::Uint16),
        None => (factory.filled("indices", &packed.indices, usage), wgpu::IndexFormat::Uint32),
    }
}

fn largest_sizes<'a>(members: &[PoolMember<'a>]) -> HashMap<&'a MeshSource, f32> {
    let mut sizes: HashMap<_, f32> = HashMap::new();
    for PoolMember { emitter, .. } in members {
        for mesh in &emitter.meshes {
            let largest = sizes.entry(mesh).or_default();
            *largest = largest.max(emitter.size.largest(|&size| size) * emitter.largest_scale() * mesh.mesh().extent());
        }
    }
    sizes
}

/// One thread draws a whole particle, and its neighbours wait for it.
pub(crate) const MOST_COMPUTED_TRIANGLES: u32 = 512;

/// The finest level that can be drawn in compute. If none can, it is past the last.
fn first_computable(packed: &PackedMesh) -> u32 {
    packed.levels.partition_point(|(range, _)| range.index_count > 3 * MOST_COMPUTED_TRIANGLES) as u32
}

fn lods_of(mesh_number: u32, packed: &PackedMesh) -> Vec<MeshLod> {
    let lod = |level: usize| MeshLod {
        mesh: packed.name.clone(),
        mesh_number,
        level: level as u32,
        range: packed.levels[level].0,
        vertex_count: packed.vertex_counts[level],
    };
    (0..packed.levels.len()).map(lod).collect()
}
