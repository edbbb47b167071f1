//! Culls opaque particles that are hidden behind others, or behind the host's geometry.
//!
//! The early draws take the particles that were not hidden in the last frame. A depth pyramid is built
//! from the result, every survivor is tested against it, and the late draws take those that were held
//! back but turn out to show. The last frame is only a guess at the order, so a camera cut costs time
//! and never a particle.

use glam::UVec2;

use super::{
    draw_list::{Grouping, Route},
    inputs::PoolInputs,
};
use crate::{
    gpu::{flags::ShaderFlags, pass_builder::Dispatch, workgroups::squares},
    storage::buffers::Pool,
};

pub(super) struct Occlusion {
    build_pyramid: Dispatch,
    /// For each chunk.
    tests: Vec<(Dispatch, Grouping)>,
}

impl Occlusion {
    /// With fewer triangles than this, drawing them all is quicker than the passes that would save some.
    pub fn is_worthwhile(pool: &Pool, max_particles: u64) -> bool {
        const FEWEST_TRIANGLES: u64 = 100_000;

        let triangles = max_particles * u64::from(pool.compiled.lods.most_triangles());
        pool.compiled.features.is_opaque() && triangles >= FEWEST_TRIANGLES
    }

    /// For [`PoolInputs::hidden`].
    pub fn hidden_bits(inputs: &PoolInputs) -> Vec<wgpu::Buffer> {
        let chunks = inputs.pool.chunks.iter();
        chunks.map(|chunk| inputs.factory.storage("hidden", u64::from(chunk.layout.column_length / 8))).collect()
    }

    /// `None` unless `inputs` has those bits.
    pub fn new(inputs: &PoolInputs, size: UVec2) -> Option<Self> {
        // As in `PyramidBlock` of `shaders/render/occlusion.wgsl`.
        const BLOCK_PIXELS: u32 = 64;
        const BLOCK_BYTES: u64 = (256 + 16 + 1) * 4;

        inputs.hidden.as_ref()?;
        let blocks = squares(size, BLOCK_PIXELS);
        let pyramid = inputs.factory.storage("depth pyramid", u64::from(blocks.element_product()) * BLOCK_BYTES);
        let building = inputs.pool_pass().flags(ShaderFlags::BUILDING).bind("pyramid", &pyramid);
        let build_pyramid = building.dispatch("render/occlusion", "build_pyramid", blocks);

        let mut tests = Vec::new();
        for list in inputs.lists {
            let workgroups = inputs.factory.gpu.threads_to_share(list.layout.instance_capacity);
            let test =
                inputs.pass(list).bind("pyramid", &pyramid).dispatch("render/occlusion", "test_occlusion", workgroups);
            tests.push((test, Grouping::new(inputs, list, Route::Late)));
        }
        Some(Self { build_pyramid, tests })
    }

    /// Fills the late draws.
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        self.build_pyramid.record(pass);
        for (test, grouping) in &self.tests {
            test.record(pass);
            grouping.record(pass);
        }
    }
}
