//! Meshes in the host's buffers, for emitters whose shape is `host`.
//!
//! ```text
//! copy triangles    each frame, into one list, with each corner's velocity from where it was the last time
//! share out area    a running sum, so that a birth finds its triangle by a binary search
//! ```
//!
//! The step could read the host's buffers itself, but would then need a dispatch and two more bindings for each mesh.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, uvec2};

use crate::{
    error::Error,
    gpu::{
        Gpu,
        factory::Factory,
        flags::ShaderFlags,
        memory::check_binding,
        pass_builder::{Dispatch, PassBuilder},
    },
    storage::arena::Arena,
};

/// The size of `HostTriangle` in `shaders/simulate/host_mesh.wgsl`.
pub(crate) const TRIANGLE_BYTES: u64 = 112;

/// A list of triangles in a host's own buffers, in its emitter's space. Each buffer needs `STORAGE`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostMesh {
    /// Each vertex has three `f32` for its position. Write it before `simulate`, as often as it changes.
    pub vertices: wgpu::Buffer,
    /// The bytes before the first position, a multiple of 4.
    pub offset: u64,
    /// The bytes from one position to the next, a multiple of 4.
    pub stride: u64,
    /// Without them, the vertices are taken in order.
    pub indices: Option<(wgpu::Buffer, wgpu::IndexFormat)>,
    /// Which of the indices, or else of the vertices: three for each triangle.
    pub corners: Range<u32>,
}

impl HostMesh {
    /// With no offset and no indices.
    pub fn new(vertices: &wgpu::Buffer, stride: u64, corners: Range<u32>) -> Self {
        Self { vertices: vertices.clone(), offset: 0, stride, indices: None, corners }
    }

    fn triangles(&self) -> u32 {
        self.corners.len() as u32 / 3
    }

    fn check(&self, gpu: &Gpu) -> Result<(), Error> {
        let refuse = |cause: &str| Err(Error::Argument(format!("a host's mesh {cause}")));
        for buffer in [&self.vertices].into_iter().chain(self.indices.iter().map(|(buffer, _)| buffer)) {
            if !buffer.usage().contains(wgpu::BufferUsages::STORAGE)
                || buffer.size() == 0
                || !buffer.size().is_multiple_of(4)
            {
                return refuse("needs buffers that have STORAGE, and a size that is a multiple of 4");
            }
            check_binding(gpu, "the vertices or indices of a host's mesh", buffer.size())?;
        }
        if !self.offset.is_multiple_of(4) || !self.stride.is_multiple_of(4) || self.stride < 12 {
            return refuse("needs an offset and a stride that are multiples of 4, with a stride of at least 12");
        }
        let room = match &self.indices {
            Some((buffer, format)) => buffer.size() / u64::from(format.byte_size()),
            None => self
                .vertices
                .size()
                .checked_sub(self.offset.saturating_add(12))
                .map_or(0, |rest| rest / self.stride + 1),
        };
        if self.triangles() == 0 || u64::from(self.corners.end) > room {
            return refuse(&format!(
                "has room for {room} corners, and {:?} is no run of triangles in those",
                self.corners
            ));
        }
        Ok(())
    }
}

/// `shaders/simulate/host_mesh.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct MeshLayout {
    pub first_triangle: u32,
    pub triangles: u32,
    pub first_word: u32,
    pub stride: u32,
    pub first_index: u32,
    pub index_bits: u32,
    pub per_second: f32,
}

/// One playing effect's.
struct Copying {
    mesh: HostMesh,
    first_triangle: u32,
    layout: wgpu::Buffer,
    passes: [Dispatch; 2],
    has_earlier_copy: bool,
}

pub(crate) struct HostMeshes {
    gpu: Arc<Gpu>,
    pub triangles: wgpu::Buffer,
    arena: Arena,
    /// By the index in their effect's handle.
    all: BTreeMap<u32, Copying>,
}

impl HostMeshes {
    pub fn new(gpu: &Arc<Gpu>, capacity: u64) -> Self {
        let triangles = Factory::new(gpu).storage("host's triangles", capacity * TRIANGLE_BYTES);
        Self { gpu: gpu.clone(), triangles, arena: Arena::new(capacity), all: BTreeMap::new() }
    }

    /// If it fails, nothing changes. If it needs more room, [`triangles`](Self::triangles) is another buffer.
    pub fn set(&mut self, owner: u32, mesh: &HostMesh) -> Result<(), Error> {
        if self.all.get(&owner).is_some_and(|copying| copying.mesh == *mesh) {
            return Ok(());
        }
        mesh.check(&self.gpu)?;
        // A host may take turns with two buffers, and then the last copy still gives the velocity.
        if let Some(earlier) = self.all.get(&owner).filter(|it| it.mesh.triangles() == mesh.triangles()) {
            let copying =
                Copying { has_earlier_copy: earlier.has_earlier_copy, ..self.copying(mesh, earlier.first_triangle)? };
            self.all.insert(owner, copying);
            return Ok(());
        }
        if let Some(first_triangle) = self.arena.take(mesh.triangles().into()) {
            let copying = self.copying(mesh, first_triangle)?;
            self.remove(owner);
            self.all.insert(owner, copying);
            return Ok(());
        }
        let needed = self.arena.used() + u64::from(mesh.triangles());
        check_binding(&self.gpu, "the host's meshes", needed * TRIANGLE_BYTES)?;
        let mut larger = Self::new(&self.gpu, (2 * needed).min(self.gpu.binding_limit() / TRIANGLE_BYTES));
        for (&other, copying) in self.all.iter().filter(|(other, _)| **other != owner) {
            larger.set(other, &copying.mesh)?;
        }
        larger.set(owner, mesh)?;
        *self = larger;
        Ok(())
    }

    pub fn remove(&mut self, owner: u32) {
        if let Some(copying) = self.all.remove(&owner) {
            self.arena.give_back(copying.first_triangle, copying.mesh.triangles().into());
        }
    }

    fn copying(&self, mesh: &HostMesh, first_triangle: u32) -> Result<Copying, Error> {
        let factory = Factory::new(&self.gpu);
        let layout = factory.uniform("mesh layout", MeshLayout::default());
        let passes = passes(&factory, mesh.triangles(), |pass| {
            pass.bind("host_triangles", &self.triangles)
                .bind("mesh_layout", &layout)
                .bind("host_vertices", &mesh.vertices)
                .bind("host_indices", mesh.indices.as_ref().map_or(&mesh.vertices, |(buffer, _)| buffer))
        });
        factory.finish_pipelines()?;
        Ok(Copying { mesh: mesh.clone(), first_triangle, layout, passes, has_earlier_copy: false })
    }

    /// Readies one effect's copy for a frame of `seconds`. Returns its first triangle, and how many it has.
    pub fn start_frame(&mut self, queue: &wgpu::Queue, owner: u32, seconds: f32) -> UVec2 {
        let Some(Copying { mesh, first_triangle, layout, has_earlier_copy, .. }) = self.all.get_mut(&owner) else {
            return UVec2::ZERO;
        };
        let values = MeshLayout {
            first_triangle: *first_triangle,
            triangles: mesh.triangles(),
            first_word: (mesh.offset / 4) as u32,
            stride: (mesh.stride / 4) as u32,
            first_index: mesh.corners.start,
            index_bits: mesh.indices.as_ref().map_or(0, |(_, format)| 8 * format.byte_size()),
            per_second: if *has_earlier_copy && seconds > 0.0 { seconds.recip() } else { 0.0 },
        };
        queue.write_buffer(layout, 0, bytemuck::bytes_of(&values));
        *has_earlier_copy = true;
        uvec2(values.first_triangle, values.triangles)
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        if self.all.is_empty() {
            return;
        }
        let mut pass = self.gpu.compute_pass(encoder, "simulate");
        for dispatch in self.all.values().flat_map(|copying| &copying.passes) {
            dispatch.record(&mut pass);
        }
    }
}

fn passes(factory: &Factory, triangles: u32, bind: impl Fn(PassBuilder) -> PassBuilder) -> [Dispatch; 2] {
    [("copy_triangles", factory.gpu.threads_to_share(triangles)), ("share_out_area", UVec3::ONE)].map(
        |(entry, workgroups)| {
            bind(factory.pass().flags(ShaderFlags::BUILDING)).dispatch("simulate/host_mesh", entry, workgroups)
        },
    )
}

/// So that giving an effect its mesh builds none.
pub(super) fn start_pipelines(factory: &Factory) {
    passes(factory, 1, |pass| pass);
}
