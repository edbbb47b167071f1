//! What a view does to the picture before its particles are in it: it paints the sky, and lights the host's own pixels.

use crate::{
    compile::features::Blending,
    gpu::{
        Gpu,
        factory::Factory,
        pass_builder::{DrawPipeline, PassBuilder},
        passes::DepthAccess,
        targets::{TargetFormats, Targets},
        workgroups::squares,
    },
    render::{
        compute_raster::layer::{Layer, WORKGROUP_PIXELS},
        lists::ViewLists,
        stages::DrawMode,
    },
};

const FILE: &str = "render/light/backdrop";

pub(in crate::render) struct Backdrop {
    /// Unless compute paints it, as a layer.
    sky: Option<DrawPipeline>,
    layers: Vec<Layer>,
}

impl Backdrop {
    pub fn new(lists: &ViewLists, factory: &Factory, formats: &TargetFormats, mode: &DrawMode) -> Self {
        let pass = || lists.lighting.bind(factory.pass()).bind("camera", &lists.camera);
        let scene = lists.storage.library.main_scene();
        let mut has_sky_to_draw = scene.sky.is_some() && scene.background.0.w > 0.0;
        let mut layers = Vec::new();
        if let DrawMode::OwnPasses(key) = mode {
            let depth = key.readable_depth();
            let layer = |entry| {
                let shader = |pass: PassBuilder| pass.dispatch(FILE, entry, squares(key.size, WORKGROUP_PIXELS));
                Layer::new(pass().bind_scene_depth(depth), Blending::Additive, shader, formats, key, None)
            };
            if has_sky_to_draw && formats.color_is_storage && depth == key.depth.as_ref() {
                layers.push(layer("paint_sky"));
                has_sky_to_draw = false;
            }
            if key.lights_the_host && depth.is_some() && lists.lighting.point_lights.is_some() {
                layers.push(layer("light_the_host"));
            }
        }
        let draw_sky = || pass().draw_pipeline(FILE, ["cover_far_plane", "color_sky"], formats.render_state(false));
        Self { sky: has_sky_to_draw.then(draw_sky), layers }
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        if self.sky.is_some() {
            self.draw(&mut targets.pass(gpu, encoder, "sky", DepthAccess::Write));
        }
        for layer in &self.layers {
            layer.record(gpu, encoder, targets);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some(sky) = &self.sky {
            sky.bind(pass);
            pass.draw(0..3, 0..1);
        }
    }
}
