//! Turns a host's camera, and what it has set on a view, into the uniforms of one frame.

use glam::{DVec3, UVec2, Vec4};

use super::View;
use crate::{
    render::{
        camera::{Camera, CameraUniform, Choice},
        light::uniform::LightUniform,
        needed::Needed,
        options::Thinning,
    },
    scene::Color,
    storage::rows::Playing,
};

/// A camera of the last frame.
#[derive(Clone, Copy)]
pub(super) struct EarlierCamera {
    camera: Camera,
    /// Where it measures from, as the main scene has that. A shift of the world does not change it.
    origin: DVec3,
}

impl View {
    /// Its own camera, and the sun's. `whole` is the size of the targets, if the view has passes of its own.
    pub(super) fn write_cameras(
        &mut self,
        queue: &wgpu::Queue,
        playing: &Playing,
        camera: &Camera,
        whole: Option<UVec2>,
    ) {
        let lists = self.passes.lists().clone();
        let scene = lists.storage.library.main_scene();
        let anchor = camera.anchor(self.origin);
        let from_origin = anchor.as_dvec3() - self.origin.as_dvec3();
        let in_scene = anchor.as_dvec3() - playing.scene_origin;
        let own = camera.measured_from(from_origin);

        let corner = self.viewport.filter(|_| whole.is_some()).map_or(UVec2::ZERO, |viewport| viewport.corner);
        let place =
            |camera: &Camera| camera.placed_in(whole.unwrap_or(camera.viewport), corner.as_vec2() + self.jitter);
        let mut uniform = CameraUniform::new(&place(&own), anchor, &self.formats);
        match (self.viewport, whole) {
            (Some(viewport), Some(_)) => uniform.confine(&own, viewport),
            (Some(viewport), None) => uniform.offset_fragments(viewport.corner),
            (None, _) => {}
        }
        let earlier = self.earlier.map_or(own, |earlier| earlier.camera.measured_from(in_scene - earlier.origin));
        uniform.earlier_clip_from_world = place(&Camera { viewport: own.viewport, ..earlier }).clip_from_world();
        uniform.frame_seconds = playing.effects.first().map_or(0.0, |(_, presence)| presence.seconds);
        uniform.choice = Choice { viewer: own.position(), layers: self.layers, thinning: thinning_row(self.thinning) };

        uniform.light = LightUniform::new(scene, in_scene.as_vec3());
        uniform.light.host_albedo = self.host_albedo.unwrap_or(Color::BLACK).0;
        if let Some(environment) = &self.environment {
            uniform.light.take_the_hosts(environment, anchor, from_origin);
        }
        let tints = playing.effects.iter().map(|(_, presence)| presence.tint.max_element());
        uniform.light.bound_the_light(tints.fold(0.0, f32::max));
        lists.lighting.aim(queue, scene, &own, &mut uniform);
        queue.write_buffer(&lists.camera, 0, bytemuck::bytes_of(&uniform));

        self.needed = Needed::new(&lists.storage.library, playing, self.layers, &own.frustum(), anchor);
        self.needed.light |= self.needed.own_lights && self.host_albedo.is_some();
        if let Some(point_lights) = lists.lighting.point_lights.as_ref().filter(|_| self.needed.light) {
            let of_host = self.environment.as_ref().map_or(&[][..], |environment| &environment.lights);
            point_lights.write(queue, (scene, in_scene.as_vec3()), (of_host, anchor));
        }
        self.earlier = Some(EarlierCamera { camera: own, origin: in_scene });
        self.uniform = uniform;
    }
}

fn thinning_row(thinning: Option<Thinning>) -> Vec4 {
    let row = |Thinning { start, end, least }| Vec4::new(start, (end - start).max(1e-6).recip(), least, 0.0);
    thinning.map_or(Vec4::Z, row)
}
