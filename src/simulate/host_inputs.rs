//! What the host brings to a step from outside its scenes: a hand that stirs, and a depth buffer to bounce off.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use crate::{
    gpu::{PassBuilder, targets::with_scene_depth},
    render::camera::Camera,
};

/// A pull towards a ray, such as the one under the mouse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stir {
    /// Any point on the ray.
    pub origin: Vec3,
    /// Any length but zero.
    pub direction: Vec3,
    /// The distance from the ray at which it is strongest. At three times that, it is all but gone.
    pub radius: f32,
    /// In m/s², at that distance. A negative strength pushes.
    pub strength: f32,
}

/// `shaders/simulate/host_inputs.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct HostInputsUniform {
    pub clip_from_world: Mat4,
    pub world_from_clip: Mat4,
    pub eye: Vec4,
    pub anchor: Vec3,
    padding: u32,
    pub origin: Vec3,
    pub radius: f32,
    pub direction: Vec3,
    pub strength: f32,
}

/// Neither is compiled into the step until the host first uses it.
#[derive(Clone)]
pub(crate) struct HostInputs {
    values: HostInputsUniform,
    buffer: wgpu::Buffer,
    was_stirred: bool,
    depth: Option<wgpu::Texture>,
}

impl HostInputs {
    pub fn new(setup: &PassBuilder) -> Self {
        let values = HostInputsUniform::default();
        Self { buffer: setup.uniform("host_inputs", [values; 2]), values, was_stirred: false, depth: None }
    }

    /// Returns whether the step must be built again.
    pub fn set_stir(&mut self, stir: Option<Stir>) -> bool {
        self.values.strength = 0.0;
        let Some(Stir { origin, direction, radius, strength }) = stir else { return false };
        self.values = HostInputsUniform { origin, direction: direction.normalize(), radius, strength, ..self.values };
        !std::mem::replace(&mut self.was_stirred, true)
    }

    /// Returns whether the step must be built again.
    pub fn set_depth(&mut self, depth: Option<(&wgpu::Texture, &Camera)>) -> bool {
        if let Some((_, camera)) = depth {
            let anchor = camera.anchor(Vec3::ZERO);
            let camera = camera.measured_from(anchor.as_dvec3());
            let clip_from_world = camera.clip_from_view * camera.view_from_world;
            let world_from_clip = clip_from_world.as_dmat4().inverse().as_mat4();
            self.values =
                HostInputsUniform { clip_from_world, world_from_clip, eye: camera.eye(), anchor, ..self.values };
        }
        let texture = depth.map(|(texture, _)| texture.clone());
        std::mem::replace(&mut self.depth, texture) != self.depth
    }

    pub fn upload(&self, queue: &wgpu::Queue) {
        if self.was_stirred || self.depth.is_some() {
            queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&[self.values; 2]));
        }
    }

    pub fn bind(&self, setup: &PassBuilder) -> PassBuilder {
        let setup = setup.bind("host_inputs", &self.buffer).flags([("stirred", self.was_stirred)]);
        let Some(depth) = &self.depth else { return setup };
        with_scene_depth(&setup, depth)
    }
}
