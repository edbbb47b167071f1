//! Simulates once a frame, and draws for each camera. Entities here are the render world's.
//!
//! The step waits for the first camera's opaque pass, so that particles collide with this frame's meshes, and not
//! with themselves.

use bevy::{
    camera::{MainPassResolutionOverride, Viewport, visibility::RenderLayers},
    core_pipeline::prepass::ViewPrepassTextures,
    ecs::{entity::EntityHashMap, query::QueryData, system::SystemParam},
    prelude::*,
    render::{
        camera::{ExtractedCamera, TemporalJitter},
        renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery},
        view::{ExtractedView, ViewDepthStencilTexture, ViewTarget},
    },
};
use pavesa::{TargetFormats, Targets, View, wgpu};

use super::{
    Runtime,
    environment::{Lights, Surroundings},
    layers::LayerBits,
    players::Players,
    skinning::Skinning,
};
use crate::{ParticleView, convert::ToPavesa};

#[derive(Resource, Default)]
pub(super) struct Views {
    all: EntityHashMap<View>,
    /// For each camera that is active.
    pub options: EntityHashMap<ParticleView>,
    pub for_collisions: Option<Entity>,
    pub may_sleep: bool,
    /// Of all the active 3D cameras.
    pub layers_in_3d: RenderLayers,
}

#[derive(QueryData)]
pub(super) struct CameraData {
    camera: &'static ExtractedCamera,
    view: &'static ExtractedView,
    target: &'static ViewTarget,
    depth: &'static ViewDepthStencilTexture,
    resolution: Option<&'static MainPassResolutionOverride>,
    layers: Option<&'static RenderLayers>,
    jitter: Option<&'static TemporalJitter>,
    prepass: Option<&'static ViewPrepassTextures>,
    surroundings: Surroundings,
    is_3d: Has<Camera3d>,
}

impl CameraDataItem<'_, '_> {
    fn viewport(&self) -> Option<pavesa::Viewport> {
        let viewport = Viewport::from_viewport_and_override(self.camera.viewport.as_ref(), self.resolution)?;
        Some(pavesa::Viewport {
            corner: viewport.physical_position.to_pavesa(),
            size: viewport.physical_size.to_pavesa(),
        })
    }

    fn formats(&self) -> TargetFormats {
        let depth = self.depth.texture();
        let main = self.target.main_texture();
        let mut formats = TargetFormats::new(self.target.main_texture_format(), Some(depth.format()));
        formats.reversed_depth = true;
        formats.sample_count = self.target.sampled_main_texture().unwrap_or(main).sample_count();
        formats
    }

    fn targets(&self) -> Targets<'_> {
        let main = self.target.main_texture_view();
        let samples = self.target.sampled_main_texture_view();
        let depth = self.depth.attachment.depth_stencil_views().attachment_view();
        let mut targets = Targets::new(samples.unwrap_or(main), Some(depth));
        targets.resolved = samples.map(|_| &**main);
        let motion = self.prepass.and_then(|prepass| prepass.motion_vectors.as_ref());
        targets.motion = motion.map(|motion| &*motion.texture.default_view);
        targets
    }
}

fn camera_of(view: &ExtractedView) -> pavesa::Camera {
    // A 2D camera may zoom by its scale, which pavesa takes as part of the projection.
    let (scale, rotation, translation) = view.world_from_view.to_scale_rotation_translation();
    pavesa::Camera {
        view_from_world: Mat4::from_rotation_translation(rotation, translation).inverse().to_pavesa(),
        clip_from_view: (view.clip_from_view * Mat4::from_scale(scale.recip())).to_pavesa(),
        viewport: view.viewport.zw().to_pavesa(),
    }
}

pub(super) fn watch_cameras(
    mut runtime: ResMut<Runtime>,
    mut views: ResMut<Views>,
    cameras: Query<&ExtractedView, With<ExtractedCamera>>,
) {
    let Views { all, options, may_sleep, .. } = &mut *views;
    all.retain(|entity, _| options.contains_key(entity));
    let watchers: Option<Vec<_>> = may_sleep.then(|| cameras.iter().map(camera_of).collect());
    runtime.system.sleep_unless_seen_by(watchers.as_deref());
}

#[derive(SystemParam)]
pub(super) struct Stepper<'w, 's> {
    runtime: ResMut<'w, Runtime>,
    views: ResMut<'w, Views>,
    players: Res<'w, Players>,
    skinning: Res<'w, Skinning>,
    queue: Res<'w, RenderQueue>,
    cameras: Query<'w, 's, CameraData>,
}

impl Stepper<'_, '_> {
    /// Unless this frame has done so.
    fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let runtime = &mut *self.runtime;
        if std::mem::replace(&mut runtime.is_simulated, true) {
            return;
        }
        let seen = self.views.for_collisions.and_then(|entity| self.cameras.get(entity).ok());
        let depth_and_camera = seen.map(|seen| {
            let depth: &wgpu::Texture = seen.depth.texture();
            let mut camera = camera_of(seen.view);
            if let Some(viewport) = seen.viewport() {
                camera = camera.in_viewport(viewport, UVec2::new(depth.width(), depth.height()).to_pavesa());
            }
            (depth, camera)
        });
        let outcome =
            runtime.system.collide_with_depth(depth_and_camera.as_ref().map(|(depth, camera)| (*depth, camera)));
        runtime.log(outcome);
        self.skinning.record(encoder);
        runtime.system.simulate(&self.queue, encoder, runtime.seconds);
        let heard = self.players.heard.clone();
        runtime
            .system
            .read_events_later(encoder, move |events| heard.lock().expect("no panic holds the lock").extend(events));
    }
}

pub(super) fn draw_particles(
    current: ViewQuery<CameraData>,
    mut stepper: Stepper,
    (lights, layer_bits, device): (Lights, Res<LayerBits>, Res<RenderDevice>),
    mut context: RenderContext,
) {
    let entity = current.entity();
    let camera = current.into_inner();
    stepper.simulate(context.command_encoder());

    let Stepper { runtime, views, queue, .. } = &mut stepper;
    let options = views.options.get(&entity).copied().unwrap_or_default();
    let taken_in_3d = layer_bits.of_camera(&views.layers_in_3d);
    let formats = camera.formats();
    let create_view = || runtime.system.create_view(device.wgpu_device(), formats);
    let view = views.all.entry(entity).or_insert_with(create_view);
    if view.formats() != formats {
        *view = create_view();
    }
    let layers = camera.layers.unwrap_or_default();
    view.waits_for_pipelines = false;
    view.options.half_resolution = options.half_resolution;
    view.thinning = options.thinning;
    view.host_albedo = options.albedo.filter(|_| camera.is_3d).map(|albedo| albedo.to_linear().to_pavesa());
    view.viewport = camera.viewport();
    // A 2D camera over a 3D game is its user interface.
    view.layers = layer_bits.of_camera(layers) & if camera.is_3d { u32::MAX } else { !taken_in_3d };
    view.jitter = camera.jitter.map_or(Vec2::ZERO, |jitter| -jitter.offset).to_pavesa();
    view.environment = camera.is_3d.then(|| lights.seen_by(&camera.surroundings, layers, camera.camera.exposure));
    runtime.system.draw(queue, context.command_encoder(), view, &camera_of(camera.view), &camera.targets());
}

/// Effects play on while no camera draws.
pub(super) fn finish_frame(mut stepper: Stepper, mut context: RenderContext) {
    if !stepper.runtime.is_simulated {
        stepper.simulate(context.command_encoder());
    }
    stepper.runtime.is_simulated = false;
    stepper.runtime.frames += 1;
}
