//! What a view does to the picture before its particles are in it: it paints the sky, and lights the host's own pixels.

use crate::{
    compile::features::Blending,
    gpu::{
        Gpu,
        factory::Factory,
        pass_builder::{DrawPipeline, PassBuilder},
        passes::DepthAccess,
        targets::{TargetFormats, Targets},
        workgroups::pixel_each,
    },
    render::{
        compute_raster::layer::Layer, light::points::has_own_lights, lists::ViewLists, needed::Needed, stages::DrawMode,
    },
};

const FILE: &str = "render/light/backdrop";

pub(in crate::render) struct Backdrop {
    /// Unless compute paints it, as a layer.
    sky: Option<DrawPipeline>,
    painted_sky: Option<Layer>,
    host_light: Option<Layer>,
}

impl Backdrop {
    pub fn new(lists: &ViewLists, factory: &Factory, formats: &TargetFormats, mode: &DrawMode) -> Self {
        let pass = || lists.lighting.bind(factory.pass()).bind("camera", &lists.camera);
        let scene = lists.storage.library.main_scene();
        let mut has_sky_to_draw = scene.sky.is_some() && scene.background.0.w > 0.0;
        let mut painted_sky = None;
        let mut host_light = None;
        if let DrawMode::OwnPasses(key) = mode {
            let depth = key.readable_depth();
            let layer = |entry| {
                let shader = |pass: PassBuilder| vec![pass.dispatch(FILE, entry, pixel_each(key.size))];
                Layer::new(pass().bind_scene_depth(depth), Blending::Additive, shader, formats, key, None)
            };
            if has_sky_to_draw && formats.color_is_storage && depth == key.depth.as_ref() {
                painted_sky = Some(layer("paint_sky"));
                has_sky_to_draw = false;
            }
            if key.lights_the_host && depth.is_some() && has_own_lights(&lists.storage) {
                host_light = Some(layer("light_the_host"));
            }
        }
        let draw_sky = || pass().draw_pipeline(FILE, ["cover_far_plane", "color_sky"], formats.render_state(false));
        Self { sky: has_sky_to_draw.then(draw_sky), painted_sky, host_light }
    }

    /// Returns whether it has drawn anything.
    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets, needed: &Needed) -> bool {
        if self.sky.is_some() {
            self.draw(&mut targets.pass(gpu, encoder, "sky", DepthAccess::Write));
        }
        let host_light = self.host_light.as_ref().filter(|_| needed.own_lights);
        for layer in self.painted_sky.iter().chain(host_light) {
            layer.record(gpu, encoder, targets);
        }
        self.sky.is_some() || self.painted_sky.is_some() || host_light.is_some()
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some(sky) = &self.sky {
            sky.bind(pass);
            pass.draw(0..3, 0..1);
        }
    }
}
