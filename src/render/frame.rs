//! Slots occlusion culling and drawing in compute around a view's draw lists, in passes of its own.

use glam::UVec2;

use super::{
    compute_raster::ComputeRaster,
    draw_list::{DrawList, Route},
    occlusion::Occlusion,
    options::{DrawOptions, Raster},
};
use crate::{
    gpu::{
        Dispatch, DrawPipeline, MemoryCounter, PassBuilder,
        targets::{TargetFormats, Targets, with_scene_depth},
    },
    storage::{Pool, Storage},
};

/// All that the stages' bind groups depend on. They are rebuilt when it changes.
#[derive(PartialEq)]
pub(crate) struct TargetKey {
    pub size: UVec2,
    options: DrawOptions,
    /// Only where it is bound, so that a swap chain's changing textures rebuild nothing.
    color: Option<wgpu::TextureView>,
    depth: Option<wgpu::Texture>,
}

impl TargetKey {
    pub fn new(targets: &Targets, formats: &TargetFormats, options: DrawOptions) -> Self {
        let texture = targets.color.texture();
        Self {
            size: UVec2::new(texture.width(), texture.height()),
            options,
            color: formats.color_is_storage.then(|| targets.color.clone()),
            depth: targets.depth.map(|depth| depth.texture().clone()),
        }
    }
}

pub(crate) struct FramePasses {
    pub target_key: TargetKey,
    pub memory: MemoryCounter,
    pools: Vec<Stages>,
}

/// One pool's stages.
struct Stages {
    culls: Vec<Dispatch>,
    drawings: Vec<DrawPipeline>,
    /// Whether its fragments fade in front of the scene's depth.
    reads_depth: bool,
    compute: ComputeRaster,
    occlusion: Option<Occlusion>,
}

/// Stages are chosen by how many particles there can be. A live pool counts as one of these, so that all its choices are known ahead.
const LIVE_CROWDS: [u64; 2] = [0, 1 << 32];

impl FramePasses {
    pub fn new(storage: &Storage, lists: &[Vec<DrawList>], formats: &TargetFormats, target_key: TargetKey) -> Self {
        let memory = MemoryCounter::default();
        let pools = storage.pools.iter().zip(lists).map(|(pool, lists)| {
            let max_particles = if storage.library.is_dynamic {
                LIVE_CROWDS[usize::from(pool.capacity() > 32_768)]
            } else {
                pool.capacity()
            };
            Stages::new(pool, max_particles, lists, formats, &target_key, &memory)
        });
        Self { pools: pools.collect(), target_key, memory }
    }

    /// Builds the pipelines that the pools of a live system would need if they grew or shrank.
    pub fn warm_up(storage: &Storage, lists: &[Vec<DrawList>], formats: &TargetFormats, target_key: &TargetKey) {
        for ((pool, lists), max_particles) in
            storage.pools.iter().zip(lists).flat_map(|pool| LIVE_CROWDS.map(|max_particles| (pool, max_particles)))
        {
            Stages::new(pool, max_particles, lists, formats, target_key, &MemoryCounter::default());
        }
    }

    pub fn has_late_draws(&self, pool: usize) -> bool {
        self.pools[pool].occlusion.is_some()
    }

    /// Pool by pool, because translucent particles need the opaque ones' depth.
    pub fn record(
        &self,
        storage: &Storage,
        lists: &[Vec<DrawList>],
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) {
        let gpu = storage.gpu();
        for (Stages { culls, drawings, reads_depth, compute, occlusion }, lists) in self.pools.iter().zip(lists) {
            let draw = |pass: &mut wgpu::RenderPass, route| {
                lists
                    .iter()
                    .zip(drawings)
                    .for_each(|(list, drawing)| list.draw(pass, drawing, storage.geometry(), route))
            };
            lists.iter().for_each(|list| list.reset(encoder));
            compute.reset(encoder);

            let mut pass = gpu.compute_pass(encoder, "cull");
            culls.iter().for_each(|cull| cull.record(&mut pass));
            compute.after_cull(&mut pass);
            lists.iter().for_each(|list| list.fill(&mut pass));
            compute.after_grouping(&mut pass);
            drop(pass);

            let mut pass = if *reads_depth {
                targets.pass_reading_depth(gpu, encoder)
            } else {
                targets.pass(gpu, encoder, "draw")
            };
            compute.before_draws(&mut pass);
            draw(&mut pass, Route::Early);
            drop(pass);

            if let Some(occlusion) = occlusion {
                occlusion.record(&mut gpu.compute_pass(encoder, "occlusion"));
                draw(&mut targets.pass(gpu, encoder, "draw"), Route::Late);
            }
            compute.after_draws(gpu, encoder, targets);
        }
    }
}

impl Stages {
    fn new(
        pool: &Pool,
        max_particles: u64,
        lists: &[DrawList],
        formats: &TargetFormats,
        target_key: &TargetKey,
        memory: &MemoryCounter,
    ) -> Self {
        let TargetKey { size, options, ref color, ref depth } = *target_key;
        let soft_on_gl = pool.kind.setup.is_on("soft") && pool.kind.setup.gpu.is_gl();
        let readable_depth =
            depth.as_ref().filter(|depth| depth.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) && !soft_on_gl);
        let with_targets = |list: &DrawList| {
            let mut setup = list.setup.charging(memory);
            if let Some(depth) = readable_depth {
                setup = with_scene_depth(&setup, depth);
            }
            color.iter().fold(setup, |setup, color| setup.bind("layer", color))
        };
        let mut setups: Vec<PassBuilder> = lists.iter().map(with_targets).collect();

        let drawings = lists.iter().zip(&setups).map(|(list, setup)| list.drawing(setup, formats)).collect();
        let reads_depth = setups[0].is_on("soft") && readable_depth.is_some();

        let pixels_are_readable = formats.sample_count == 1 && readable_depth.is_some() == depth.is_some();
        let occludes = options.occlusion_culling
            && pixels_are_readable
            && depth.is_some()
            && Occlusion::is_worthwhile(pool, max_particles);
        let occlusion = occludes.then(|| Occlusion::new(&mut setups, pool, size));
        let raster = if pixels_are_readable { options.raster } else { Raster::Hardware };
        let compute = ComputeRaster::new(&mut setups, pool, max_particles, formats, size, raster);
        Self {
            culls: lists.iter().zip(&setups).map(|(list, setup)| list.cull(setup)).collect(),
            drawings,
            reads_depth,
            compute,
            occlusion,
        }
    }
}
