//! Culls opaque particles that are hidden behind others, or behind the host's geometry.
//!
//! The early draws take the particles that were not hidden in the last frame. A depth pyramid is built
//! from the result, every survivor is tested against it, and the late draws take those that were held
//! back but turn out to show. The last frame is only a guess at the order, so a camera cut costs time
//! and never a particle.

use glam::UVec2;
use wgpu::BufferUsages;

use super::draw_list::Grouping;
use crate::{
    gpu::{Dispatch, PassBuilder},
    storage::Pool,
};

pub(crate) struct Occlusion {
    build_pyramid: Dispatch,
    tests: Vec<(Dispatch, Grouping)>,
}

impl Occlusion {
    /// With fewer triangles than this, drawing them all is quicker than the passes that would save some.
    pub fn is_worthwhile(pool: &Pool, max_particles: u64) -> bool {
        const FEWEST_TRIANGLES: u64 = 100_000;

        let most_indices = pool.kind.lods.iter().map(|lod| lod.range.index_count).max().unwrap_or(0);
        pool.is_opaque() && max_particles * u64::from(most_indices / 3) >= FEWEST_TRIANGLES
    }

    /// Adds to each chunk's `setup` what its cull needs.
    pub fn new(setups: &mut [PassBuilder], pool: &Pool, size: UVec2) -> Self {
        const BLOCK_PIXELS: u32 = 64;
        const BLOCK_BYTES: u64 = (256 + 16 + 1) * 4;

        let blocks = PassBuilder::squares(size, BLOCK_PIXELS);
        let pyramid = setups[0].storage(
            "depth pyramid",
            u64::from(blocks.element_product()) * BLOCK_BYTES,
            BufferUsages::empty(),
        );
        let build_pyramid =
            setups[0].bind("pyramid", &pyramid).flag("building").dispatch("render/occlusion", "build_pyramid", blocks);

        let tests = setups.iter_mut().zip(&pool.chunks).map(|(setup, chunk)| {
            let hidden = setup.storage("hidden", u64::from(chunk.layout.column_length / 8), BufferUsages::empty());
            *setup = setup.bind("hidden", &hidden).flag("occlusion");
            let capacity = chunk.layout.instance_capacity;
            let test =
                setup.bind("pyramid", &pyramid).dispatch("render/occlusion", "test_occlusion", setup.sharing(capacity));
            (test, Grouping::new(&setup.flag("late"), capacity))
        });
        Self { build_pyramid, tests: tests.collect() }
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
