//! From a liquid's particles to a smooth surface on the screen.
//!
//! ```text
//! find nearest    each drop is a ball, and each pixel keeps its nearest
//! sum drops       thickness and colour, on a coarse grid
//! smooth          the distances, across and down, three times
//! ```
//!
//! It is all in compute, because a drop is a few pixels wide and most are hidden.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::{
    gpu::{Gpu, flags::ShaderFlags, pass_builder::Dispatch, workgroups::pixel_each},
    render::inputs::PoolInputs,
};

const DROPS: &str = "render/surfaces/drops";
/// As in `shaders/render/surfaces/medium.wgsl`.
pub(crate) const CELL_PIXELS: u32 = 4;
/// The size of `CellSums` in `shaders/render/surfaces/drops.wgsl`.
const CELL_BYTES: u64 = 36;
/// An even number, so that the last one writes to the first texture.
const FILTER_PASSES: u32 = 6;

pub(super) struct LiquidSurface {
    pub distances: wgpu::TextureView,
    pub cells: wgpu::TextureView,
    sums: [wgpu::Buffer; 2],
    dispatches: Vec<Dispatch>,
}

impl LiquidSurface {
    pub fn new(pools: &[&PoolInputs], size: UVec2) -> Option<Self> {
        let first = pools.first()?;
        let factory = first.factory;
        let cell_counts = size.map(|side| side.div_ceil(CELL_PIXELS));
        let texture =
            |label, size, format| factory.scratch_texture(label, size, format, TextureUsages::STORAGE_BINDING);
        let distances =
            ["liquid's distances", "smoothed distances"].map(|it| texture(it, size, TextureFormat::R32Float));
        let cells = texture("liquid's cells", cell_counts, TextureFormat::Rgba32Uint);
        let nearest = factory.scratch_storage("nearest drops", 4 * size.as_u64vec2().element_product());
        let cell_sums = factory.scratch_storage("cells' sums", CELL_BYTES * cell_counts.as_u64vec2().element_product());

        let mut dispatches = Vec::new();
        for entry in ["find_nearest", "sum_drops"] {
            for (inputs, list) in pools.iter().flat_map(|inputs| inputs.lists.iter().map(move |list| (inputs, list))) {
                let pass = inputs.pass(list).flags(ShaderFlags::CULLING);
                let pass = pass.bind("nearest_drops", &nearest).bind("cell_sums", &cell_sums);
                dispatches.push(pass.dispatch(DROPS, entry, factory.gpu.threads_to_share_rows(list.layout.slots)));
            }
        }

        let workgroups = pixel_each(size);
        let pass = || factory.pass().bind("camera", first.camera);
        let copy = pass().bind("nearest_drops", &nearest).bind("cell_sums", &cell_sums);
        let copy = copy.bind("distance_output", &distances[0]).bind("cell_output", &cells);
        dispatches.push(copy.dispatch(DROPS, "copy_sums", workgroups));
        for number in 0..FILTER_PASSES {
            let [from, to] = [number, number + 1].map(|it| &distances[it as usize % 2]);
            let filter = pass().constant("FILTER_PASS", number).bind("liquid_cells", &cells);
            let filter = filter.bind("liquid_distances", from).bind("smoothed", to);
            dispatches.push(filter.dispatch("render/surfaces/liquid", "smooth_distances", workgroups));
        }
        let [distances, _] = distances;
        Some(Self { distances, cells, sums: [nearest, cell_sums], dispatches })
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        for sums in &self.sums {
            encoder.clear_buffer(sums, 0, None);
        }
        let mut pass = gpu.compute_pass(encoder, "surfaces");
        for dispatch in &self.dispatches {
            dispatch.record(&mut pass);
        }
    }
}
