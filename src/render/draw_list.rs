//! The heart of pavesa: from one chunk's particles to indirect draws, with no help from the CPU.
//!
//! ```text
//! cull        each visible particle joins the list of survivors, with its level of detail
//! sort        only for a sorted pool: from back to front
//! count       survivors are counted by bin: one level of one mesh
//! draw args   a running sum gives each bin its place, and its drawIndexedIndirect record
//! scatter     each survivor becomes an instance, at the next free place in its bin
//! draw        one multi-draw over the shared vertex and index buffers
//! ```
//!
//! One list serves all bins, so memory follows the particles, not particles times meshes. Each pass here starts from
//! [`PoolInputs::pass`], which names all that it can bind.

use std::{ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::{draw_pipeline::color_pipeline, inputs::PoolInputs, light::volumes::LightPatches, units::unit_passes};
use crate::{
    compile::{features::Blending, geometry::Geometry},
    gpu::{
        factory::Factory,
        flags::ShaderFlags,
        pass_builder::{Dispatch, DrawPipeline},
        sort::RadixSort,
        targets::TargetFormats,
    },
    storage::{buffers::Pool, chunk::ChunkUniform},
};

/// Who draws a survivor. Each route has a bin, and a record, for every LOD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Early,
    /// Small meshes, which compute draws from their records.
    #[cfg_attr(not(test), expect(dead_code, reason = "only shaders name it"))]
    Compute,
    /// What occlusion culling held back, and then found uncovered.
    Late,
}

const ROUTES: u64 = Route::Late as u64 + 1;
pub(crate) const MOST_SLOTS_EACH: u32 = 4;
const RECORD_BYTES: u64 = size_of::<DrawIndexedIndirectArgs>() as u64;
const BIN_BYTES: u64 = size_of::<Bin>() as u64;

/// `shaders/render/survivor.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Bin {
    pub next: u32,
    pub start: u32,
    pub count: u32,
}

/// One view's list of instances for one chunk, and the records that draw it.
pub(super) struct DrawList {
    /// Its place in its pool.
    pub chunk: usize,
    pub layout: ChunkUniform,
    pub survivors: wgpu::Buffer,
    pub bins: wgpu::Buffer,
    pub instances: wgpu::Buffer,
    pub records: wgpu::Buffer,
    /// Only for motion vectors.
    pub travels: Option<wgpu::Buffer>,
    /// Only for a mixed list.
    pub units: Option<wgpu::Buffer>,
    /// Only for one that has lit smoke.
    pub light_patches: Option<LightPatches>,
    pub has_first_instance: bool,
    sort: Option<RadixSort>,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_format: wgpu::IndexFormat,
}

impl DrawList {
    pub fn new(factory: &Factory, geometry: &Geometry, pool: &Pool, chunk: usize, has_motion: bool) -> Self {
        let layout = pool.chunks[chunk].layout;
        let features = &pool.compiled.features;
        let sort =
            (features.blending == Blending::Sorted).then(|| RadixSort::of_bits(factory, layout.slots, u32::BITS));
        let survivors = match &sort {
            Some(sort) => sort.input().clone(),
            None => factory.storage("survivors", layout.survivor_bytes()),
        };
        let bin_count = ROUTES * u64::from(layout.lod_count);
        let tier_bits = features.tier_bits();
        let record_usage = BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        Self {
            chunk,
            layout,
            survivors,
            // One more counts the patches of light.
            bins: factory.storage_for("bins", ((bin_count << tier_bits) + 1) * BIN_BYTES, BufferUsages::VERTEX),
            instances: factory.storage("instances", layout.instance_bytes(features)),
            records: factory.storage_for("draw records", bin_count * RECORD_BYTES, record_usage),
            travels: has_motion.then(|| factory.storage("travels", 8 * u64::from(layout.instance_capacity))),
            units: features.geometry.is_mixed.then(|| factory.storage("units", layout.unit_bytes())),
            light_patches: features
                .materials
                .has_volumes()
                .then(|| LightPatches::new(factory, layout.instance_capacity)),
            has_first_instance: factory.gpu.has(wgpu::Features::INDIRECT_FIRST_INSTANCE),
            sort,
            vertices: geometry.vertices.clone(),
            indices: geometry.indices.clone(),
            index_format: geometry.index_format,
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &DrawPipeline, route: Route) {
        pipeline.bind(pass);
        // Whole buffers: each record picks its mesh with first_index and base_vertex.
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), self.index_format);

        let bins = self.bins_on(route);
        if self.units.is_some() {
            pass.draw_indexed_indirect(&self.records, 0);
            return;
        }
        if self.has_first_instance {
            pass.multi_draw_indexed_indirect(&self.records, bins.start * RECORD_BYTES, self.layout.lod_count);
            return;
        }
        // Here first_instance must be 0, so each bin's start reaches the shader as a vertex attribute.
        for bin in bins {
            pass.set_vertex_buffer(1, self.bins.slice(bin * BIN_BYTES..));
            pass.draw_indexed_indirect(&self.records, bin * RECORD_BYTES);
        }
    }

    pub fn bytes_of_records(&self, route: Route) -> Range<u64> {
        let bins = self.bins_on(route);
        bins.start * RECORD_BYTES..bins.end * RECORD_BYTES
    }

    fn bins_on(&self, route: Route) -> Range<u64> {
        let lods = if self.units.is_some() { 1 } else { u64::from(self.layout.lod_count) };
        route as u64 * lods..(route as u64 + 1) * lods
    }
}

/// The passes that fill a list and draw it, for one camera.
pub(super) struct ListPasses {
    list: Arc<DrawList>,
    cull: Dispatch,
    grouping: Grouping,
    pipeline: DrawPipeline,
}

impl ListPasses {
    pub fn new(inputs: &PoolInputs, list: &Arc<DrawList>, formats: &TargetFormats) -> Self {
        Self::with_pipeline(inputs, list, color_pipeline(inputs, list, formats))
    }

    pub fn with_pipeline(inputs: &PoolInputs, list: &Arc<DrawList>, pipeline: DrawPipeline) -> Self {
        let gpu = &inputs.factory.gpu;
        // Several slots a thread share the cost of its barriers, once there are threads enough to fill a GPU.
        let enough_threads = if gpu.is_software() { 1 << 12 } else { 1 << 21 };
        let slots_each = (list.layout.slots / enough_threads).clamp(1, MOST_SLOTS_EACH);
        let workgroups = gpu.thread_each(list.layout.slots.div_ceil(slots_each));
        let cull = inputs.pass(list).flags(ShaderFlags::CULLING).dispatch("render/cull", "cull", workgroups);
        Self { list: list.clone(), cull, grouping: Grouping::new(inputs, list, Route::Early), pipeline }
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.list.survivors, 0, Some(RadixSort::HEADER_BYTES));
        encoder.clear_buffer(&self.list.bins, 0, None);
    }

    pub fn cull(&self, pass: &mut wgpu::ComputePass) {
        self.cull.record(pass);
    }

    pub fn write_records(&self, pass: &mut wgpu::ComputePass) {
        if let Some(sort) = &self.list.sort {
            sort.record(pass);
        }
        self.grouping.record(pass);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, route: Route) {
        self.list.draw(pass, &self.pipeline, route);
    }
}

/// Turns survivors into instances and records.
pub(super) struct Grouping(Vec<Dispatch>);

impl Grouping {
    /// For the late route, or else for all before it.
    pub fn new(inputs: &PoolInputs, list: &DrawList, route: Route) -> Self {
        let has_routes = inputs.hidden.is_some() || inputs.splats_meshes();
        let has_one_bin = list.layout.lod_count == 1 && !has_routes && inputs.features().tier_bits() == 0;
        let flags = ShaderFlags::LATE.when(route == Route::Late) | ShaderFlags::ONE_BIN.when(has_one_bin);
        let pass = || inputs.pass(list).flags(ShaderFlags::GROUPING | flags);
        let workgroups = inputs.factory.gpu.threads_to_share(list.layout.instance_capacity);
        let scatter = pass().flags(ShaderFlags::SCATTERING).dispatch("render/group", "scatter", workgroups);
        if list.units.is_some() {
            return Self([scatter].into_iter().chain(unit_passes(inputs, list)).collect());
        }
        let draw_args = pass().dispatch("render/draw_args", "write_draw_args", UVec3::ONE);
        if has_one_bin {
            return Self(vec![draw_args, scatter]);
        }
        Self(vec![pass().dispatch("render/group", "count", workgroups), draw_args, scatter])
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.0 {
            dispatch.record(pass);
        }
    }
}
