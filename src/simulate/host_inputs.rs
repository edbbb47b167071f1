//! What the host brings to a step from outside its scenes: a hand that stirs, a depth buffer to bounce off, its meshes,
//! a shift of the origin, and a list for events.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::{announcements::create_list, host_meshes::HostMeshes};
use crate::{
    error::Error,
    gpu::{Gpu, factory::Factory, flags::ShaderFlags, pass_builder::PassBuilder},
    scene::limits::are_modest,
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
    pub shift: Vec3,
    more_padding: u32,
}

/// None is compiled into the step until the host first uses it.
#[derive(Clone)]
pub(crate) struct HostInputs {
    values: HostInputsUniform,
    buffer: wgpu::Buffer,
    was_stirred: bool,
    pub(super) was_shifted: bool,
    depth: Option<wgpu::Texture>,
    triangles: wgpu::Buffer,
    pub announcements: wgpu::Buffer,
}

/// The camera that drew a depth buffer.
pub(crate) struct DepthCamera {
    /// Its world is measured from here.
    pub anchor: Vec3,
    pub clip_from_world: Mat4,
    pub eye: Vec4,
}

impl HostInputs {
    pub fn new(gpu: &Arc<Gpu>, meshes: &HostMeshes) -> Self {
        let values = HostInputsUniform::default();
        let factory = Factory::new(gpu);
        Self {
            values,
            buffer: factory.uniform("host inputs", [values; 2]),
            was_stirred: false,
            was_shifted: false,
            depth: None,
            triangles: meshes.triangles.clone(),
            announcements: create_list(&factory),
        }
    }

    pub fn with_meshes(&self, meshes: &HostMeshes) -> Self {
        Self { triangles: meshes.triangles.clone(), ..self.clone() }
    }

    /// What the host has given so far moves too.
    pub fn with_shift(&self, offset: Vec3) -> Self {
        let mut shifted = Self { was_shifted: true, ..self.clone() };
        let HostInputsUniform { shift, anchor, origin, .. } = &mut shifted.values;
        for point in [shift, anchor, origin] {
            *point += offset;
        }
        shifted
    }

    /// Whether there is one that the particles have yet to follow. Call it once they are uploaded.
    pub(super) fn take_shift(&mut self) -> bool {
        std::mem::take(&mut self.values.shift) != Vec3::ZERO
    }

    pub fn is_stirring(&self) -> bool {
        self.values.strength != 0.0
    }

    pub fn with_stir(&self, stir: Option<Stir>) -> Result<Self, Error> {
        let Some(Stir { origin, direction, radius, strength }) = stir else {
            return Ok(Self { values: HostInputsUniform { strength: 0.0, ..self.values }, ..self.clone() });
        };
        let are_finite =
            are_modest(origin.as_ref()) && are_modest(direction.as_ref()) && are_modest(&[radius, strength]);
        let Some(direction) = direction.try_normalize().filter(|_| are_finite && radius > 0.0) else {
            return Err(Error::Argument("a stir needs finite numbers, a direction and a radius above 0".to_owned()));
        };
        let values = HostInputsUniform { origin, direction, radius, strength, ..self.values };
        Ok(Self { values, was_stirred: true, ..self.clone() })
    }

    pub fn with_depth(&self, depth: Option<(&wgpu::Texture, DepthCamera)>) -> Result<Self, Error> {
        let Some((texture, DepthCamera { anchor, clip_from_world, eye })) = depth else {
            return Ok(Self { depth: None, ..self.clone() });
        };
        if !texture.format().has_depth_aspect() || !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            let message = "particles can collide only with a depth texture that has TEXTURE_BINDING";
            return Err(Error::Argument(message.to_owned()));
        }
        let world_from_clip = clip_from_world.as_dmat4().inverse().as_mat4();
        let values = HostInputsUniform { clip_from_world, world_from_clip, eye, anchor, ..self.values };
        Ok(Self { values, depth: Some(texture.clone()), ..self.clone() })
    }

    /// Whether passes that were built for `other` will do.
    pub(super) fn binds_as(&self, other: &Self) -> bool {
        self.was_stirred == other.was_stirred
            && self.was_shifted == other.was_shifted
            && self.depth == other.depth
            && self.triangles == other.triangles
    }

    pub(super) fn upload(&self, queue: &wgpu::Queue) {
        if self.was_stirred || self.was_shifted || self.depth.is_some() {
            queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&[self.values; 2]));
        }
    }
}

impl PassBuilder<'_> {
    /// Only a pass that meets the depth buffer binds it, so that a new one builds no other pass's pipeline again.
    pub(super) fn bind_host_inputs(self, inputs: &HostInputs, meets_depth: bool) -> Self {
        self.flags(ShaderFlags::STIRRED.when(inputs.was_stirred))
            .bind("host_inputs", &inputs.buffer)
            .bind("host_triangles", &inputs.triangles)
            .bind("announcements", &inputs.announcements)
            .bind_scene_depth(inputs.depth.as_ref().filter(|_| meets_depth))
    }
}
