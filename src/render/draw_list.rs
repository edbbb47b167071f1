//! The heart of pavesa: from one chunk's particles to indirect draws, with no help from the CPU.
//!
//! ```text
//! cull        each visible particle joins the list of survivors, with its level of detail
//! count       survivors are counted by bin: one level of one mesh
//! draw args   a running sum gives each bin its place, and its drawIndexedIndirect record
//! scatter     each survivor becomes an instance, at the next free place in its bin
//! draw        one multi-draw over the shared vertex and index buffers
//! ```
//!
//! One list serves all bins, so memory follows the particles, not particles times meshes.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use crate::{
    assets::mesh::Vertex,
    compile::{
        geometry::Geometry,
        library::{Blending, EffectLibrary},
    },
    error::Error,
    gpu::{
        Dispatch, DrawPipeline, PassBuilder, PendingPipelines, RenderState, sort::RadixSort, targets::TargetFormats,
    },
    storage::{Chunk, Pool},
};

/// Each route has a bin, and a record, for every bucket. `shaders/render/survivor.wgsl` describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Early = 0,
    Late = 2,
}

/// As in `shaders/render/cull.wgsl`.
const MOST_SLOTS_EACH: u32 = 4;
const ROUTES: u64 = 3;
const RECORD_BYTES: u64 = size_of::<DrawIndexedIndirectArgs>() as u64;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Bin {
    pub next: u32,
    pub start: u32,
    pub count: u32,
}

/// One view's list of instances for one chunk, and the records that draw it.
pub(crate) struct DrawList {
    /// With the list's buffers bound, for the stages that slot in.
    pub setup: PassBuilder,
    pub records: wgpu::Buffer,
    slots: u32,
    lods: u32,
    survivor_count: wgpu::Buffer,
    bins: wgpu::Buffer,
    sort: Option<RadixSort>,
    capacity: u32,
    is_opaque: bool,
    grouping: Grouping,
    has_first_instance: bool,
}

impl DrawList {
    pub fn new(setup: &PassBuilder, pool: &Pool, chunk: &Chunk) -> Self {
        let (layout, none) = (chunk.layout, BufferUsages::empty());
        let list_bytes = pool.kind.list_bytes(&layout);
        let sort = (pool.kind.blending == Blending::Sorted).then(|| RadixSort::of_bits(setup, layout.slots, u32::BITS));
        let (survivors, survivor_count) = match &sort {
            Some(sort) => (sort.pairs().clone(), sort.count().clone()),
            None => (setup.storage("survivors", list_bytes[1], none), setup.storage("survivor count", 4, none)),
        };
        let bin_count = ROUTES * u64::from(layout.lod_count);
        let bins = setup.storage("bins", bin_count * size_of::<Bin>() as u64, BufferUsages::VERTEX);
        let records =
            setup.storage("draw records", bin_count * RECORD_BYTES, BufferUsages::INDIRECT | BufferUsages::COPY_SRC);

        let has_first_instance = setup.gpu.has(wgpu::Features::INDIRECT_FIRST_INSTANCE);
        let setup = setup
            .flags([("first_instance", has_first_instance)])
            .bind("survivors", &survivors)
            .bind("survivor_count", &survivor_count)
            .bind("instances", &setup.storage("instances", list_bytes[0], none))
            .bind("bins", &bins)
            .bind("draws", &records);

        Self {
            grouping: Grouping::new(&setup, layout.instance_capacity),
            capacity: layout.instance_capacity,
            is_opaque: pool.is_opaque(),
            slots: layout.slots,
            lods: layout.lod_count,
            setup,
            records,
            survivor_count,
            bins,
            sort,
            has_first_instance,
        }
    }

    /// The cull shader, with whatever other stages have added to `setup`.
    pub fn cull(&self, setup: &PassBuilder) -> Dispatch {
        // Several slots a thread share the cost of its barriers, once there are threads enough to fill a GPU.
        let enough_threads = if setup.gpu.is_software() { 1 << 12 } else { 1 << 21 };
        let slots_each = (self.slots / enough_threads).clamp(1, MOST_SLOTS_EACH);
        setup.flag("culling").dispatch("render/cull", "cull", setup.thread_each(self.slots.div_ceil(slots_each)))
    }

    /// The steps after the cull, likewise.
    pub fn grouping(&self, setup: &PassBuilder) -> Grouping {
        Grouping::new(setup, self.capacity)
    }

    pub fn render_state(&self, formats: &TargetFormats) -> RenderState {
        render_state(formats, self.is_opaque, self.has_first_instance)
    }

    pub fn drawing(&self, setup: &PassBuilder, formats: &TargetFormats) -> DrawPipeline {
        setup.drawing("render/draw", ["place_vertex", "color_fragment"], &self.render_state(formats))
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.survivor_count, 0, None);
        encoder.clear_buffer(&self.bins, 0, None);
    }

    /// Follows the cull. Each dispatch sees the last one's writes: wgpu puts the barriers in.
    pub fn fill(&self, pass: &mut wgpu::ComputePass) {
        if let Some(sort) = &self.sort {
            sort.record(pass);
        }
        self.grouping.record(pass);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, drawing: &DrawPipeline, geometry: &Geometry, route: Route) {
        drawing.bind(pass);
        // Whole buffers: each record picks its mesh with first_index and base_vertex.
        pass.set_vertex_buffer(0, geometry.vertices.slice(..));
        pass.set_index_buffer(geometry.indices.slice(..), geometry.index_format);

        let bins = self.bins_on(route);
        if self.has_first_instance {
            pass.multi_draw_indexed_indirect(&self.records, bins.start * RECORD_BYTES, self.lods);
            return;
        }
        // Here first_instance must be 0, so each bin's start reaches the shader as a vertex attribute.
        for bin in bins {
            pass.set_vertex_buffer(1, self.bins.slice(bin * size_of::<Bin>() as u64..));
            pass.draw_indexed_indirect(&self.records, bin * RECORD_BYTES);
        }
    }

    pub fn bytes_of_records(&self, route: Route) -> std::ops::Range<u64> {
        self.bins_on(route).start * RECORD_BYTES..self.bins_on(route).end * RECORD_BYTES
    }

    fn bins_on(&self, route: Route) -> std::ops::Range<u64> {
        let first = route as u64 * u64::from(self.lods);
        first..first + u64::from(self.lods)
    }
}

fn render_state(formats: &TargetFormats, is_opaque: bool, has_first_instance: bool) -> RenderState {
    RenderState {
        buffers: &VERTEX_BUFFERS[..if has_first_instance { 1 } else { 2 }],
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        ..formats.render_state(is_opaque)
    }
}

/// Builds each pool's drawing shaders for a common target, so that loading fails if the device cannot run them.
pub(crate) fn try_drawing(library: &EffectLibrary) -> Result<(), Error> {
    let formats = TargetFormats::new(wgpu::TextureFormat::Rgba16Float, Some(wgpu::TextureFormat::Depth32Float));
    let pending = PendingPipelines::default();
    for pool in &library.pools {
        let setup = pool.setup.reporting_to(&pending);
        let state = render_state(&formats, pool.blending == Blending::Opaque, false);
        setup.drawing("render/draw", ["place_vertex", "color_fragment"], &state);
    }
    pending.finish()
}

const VERTEX_BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32, 2 => Float32x3, 3 => Uint32, 4 => Float32x2, 5 => Uint32x2],
    }),
    Some(wgpu::VertexBufferLayout {
        // With no stride, every instance reads the same bin.
        array_stride: 0,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &[wgpu::VertexAttribute {
            format: wgpu::VertexFormat::Uint32,
            offset: offset_of!(Bin, start) as u64,
            shader_location: 6,
        }],
    }),
];

/// Turns survivors into instances and records.
pub(crate) struct Grouping {
    count: Dispatch,
    draw_args: Dispatch,
    scatter: Dispatch,
}

impl Grouping {
    pub fn new(setup: &PassBuilder, capacity: u32) -> Self {
        Self {
            count: setup.dispatch("render/group", "count", setup.sharing(capacity)),
            draw_args: setup.dispatch("render/draw_args", "write_draw_args", UVec3::ONE),
            scatter: setup.flag("scattering").dispatch("render/group", "scatter", setup.sharing(capacity)),
        }
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        self.count.record(pass);
        self.draw_args.record(pass);
        self.scatter.record(pass);
    }
}
