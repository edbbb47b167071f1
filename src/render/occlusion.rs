//! Culls opaque particles that are hidden behind others, or behind the host's geometry.
//!
//! The early draws take the particles that were not hidden in the last frame. A depth pyramid is built
//! from the result, every survivor is tested against it, and the late draws take those that were held
//! back but turn out to show. The last frame is only a guess at the order, so a camera cut costs time
//! and never a particle.
//!
//! Translucent particles hide nothing, and come after all that does. So their cull tests them against the pyramid at once.

use std::sync::Arc;

use glam::{UVec2, UVec3};

use super::{
    draw_list::{DrawList, Grouping, Route},
    inputs::PoolInputs,
};
use crate::{
    gpu::{factory::Factory, flags::ShaderFlags, pass_builder::Dispatch, workgroups::squares},
    storage::buffers::Pool,
};

pub(super) struct Occlusion {
    build_pyramid: Dispatch,
    /// For each chunk.
    tests: Vec<(Dispatch, Grouping)>,
}

/// `shaders/render/pyramid.wgsl` describes it.
pub(super) struct Pyramid {
    pub texture: wgpu::TextureView,
    blocks: UVec3,
}

impl Pyramid {
    pub fn new(factory: &Factory, size: UVec2) -> Self {
        const BLOCK_PIXELS: u32 = 64;
        const BLOCK_TEXELS: UVec2 = UVec2::new(16 + 4 + 1, 16);

        let blocks = squares(size, BLOCK_PIXELS);
        let usage = wgpu::TextureUsages::STORAGE_BINDING;
        let texture = factory.scratch_texture(
            "depth pyramid",
            blocks.truncate() * BLOCK_TEXELS,
            wgpu::TextureFormat::R32Uint,
            usage,
        );
        Self { texture, blocks }
    }

    /// The pass that fills it from the depth so far.
    pub fn builder(&self, inputs: &PoolInputs) -> Dispatch {
        inputs.pool_pass().flags(ShaderFlags::BUILDING).dispatch("render/pyramid", "build_pyramid", self.blocks)
    }
}

impl Occlusion {
    /// With fewer triangles than this, drawing them all is quicker than the passes that would save some.
    pub fn is_worthwhile(pool: &Pool, max_particles: u64) -> bool {
        const FEWEST_TRIANGLES: u64 = 100_000;

        let triangles = max_particles * u64::from(pool.compiled.lods.most_triangles());
        pool.compiled.features.is_opaque() && triangles >= FEWEST_TRIANGLES
    }

    /// Whether a translucent pool is large enough that its cull should test depth.
    pub fn can_thin_out(pool: &Pool, max_particles: u64) -> bool {
        // The depth test rejects hidden pixels quickly anyway, so the gain is in sorting and in vertices.
        const FEWEST_PARTICLES: u64 = 16_384;

        !pool.compiled.features.is_opaque() && max_particles >= FEWEST_PARTICLES
    }

    /// For [`PoolInputs::hidden`].
    pub fn hidden_bits(inputs: &PoolInputs) -> Vec<wgpu::Buffer> {
        let chunks = inputs.pool.chunks.iter();
        chunks.map(|chunk| inputs.factory.storage("hidden", u64::from(chunk.layout.column_length / 8))).collect()
    }

    /// `None` unless `inputs` has those bits.
    pub fn new(inputs: &PoolInputs) -> Option<Self> {
        inputs.hidden.as_ref()?;
        let test = |list: &Arc<DrawList>| {
            let workgroups = inputs.factory.gpu.threads_to_share(list.layout.instance_capacity);
            let test = inputs.pass(list).dispatch("render/occlusion", "test_occlusion", workgroups);
            (test, Grouping::new(inputs, list, Route::Late))
        };
        Some(Self {
            build_pyramid: inputs.pyramid.as_ref()?.builder(inputs),
            tests: inputs.lists.iter().map(test).collect(),
        })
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
