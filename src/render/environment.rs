//! The host's own light, fog and exposure, which a view takes in place of the main scene's.

use glam::{Mat4, Vec3};

use crate::scene::{Color, Light, PointLight};

/// See [`View::environment`](crate::View::environment). Any of it may change in each frame, at the cost of a uniform.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The way that sunlight travels. Any length but zero.
    pub sun_direction: Vec3,
    /// The colour of a white surface that faces the sun, ambient light aside.
    pub sun: Color,
    /// The colour of a white surface in shade, whichever way it faces.
    pub ambient: Color,
    /// They shine beside the main scene's. Those past [`limits::LIGHTS`](crate::scene::limits::LIGHTS) are left out.
    pub lights: Vec<HostLight>,
    /// With `None`, there is none.
    pub fog: Option<HostFog>,
    /// Multiplies all light that the view draws, for a host whose target holds light that is exposed already.
    pub exposure: f32,
    /// What the host's own geometry hides from the sun. The first, and a new texture, build the view's passes again.
    pub shadows: Option<HostShadows>,
}

impl Default for Environment {
    fn default() -> Self {
        let Light { direction, sun, ambient, .. } = Light::default();
        Self { sun_direction: direction, sun, ambient, lights: Vec::new(), fog: None, exposure: 1.0, shadows: None }
    }
}

/// A point light, or with a cone a spot light.
#[derive(Clone, Debug, PartialEq)]
pub struct HostLight {
    /// Its place in the world, its colour and its reach.
    pub point: PointLight,
    /// With `None`, it shines every way.
    pub cone: Option<Cone>,
}

impl From<PointLight> for HostLight {
    fn from(point: PointLight) -> Self {
        Self { point, cone: None }
    }
}

/// Where a spot light shines. It fades between the two angles as glTF's does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Of its axis. Any length but zero.
    pub direction: Vec3,
    /// The degrees from that axis within which it has its full strength.
    pub inner: f32,
    /// And past which it has none.
    pub outer: f32,
}

/// A host's fog.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostFog {
    /// Its alpha is the most that it can hide.
    pub color: Color,
    /// How it thickens with distance.
    pub falloff: FogFalloff,
}

/// How much light gets through fog from some metres away.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FogFalloff {
    /// All up to `start`, and evenly less until none at `end`.
    Linear {
        /// In metres.
        start: f32,
        /// In metres.
        end: f32,
    },
    /// exp(-density × metres), for this density.
    Exponential(f32),
    /// exp(-(density × metres)²), for this density.
    ExponentialSquared(f32),
    /// As a scene's [`Fog`](crate::scene::Fog), which thins with height.
    Layered {
        /// At `base`.
        density: f32,
        /// A height in the world.
        base: f32,
        /// The metres of height over which it thins to 1/e.
        height: f32,
    },
}

/// A host's shadow maps for its sun.
#[derive(Clone, Debug, PartialEq)]
pub struct HostShadows {
    /// Depth, with a layer for each cascade, and with `TEXTURE_BINDING`. Draw it before the view.
    pub texture: wgpu::Texture,
    /// From the finest. A point takes the first that it is in, and only the first four are used.
    pub cascades: Vec<Cascade>,
    /// Whether depth falls with distance from the sun.
    pub reversed_depth: bool,
}

/// One of a host's shadow maps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cascade {
    /// The orthographic camera that drew it, which measures from [`View::origin`](crate::View::origin).
    pub clip_from_world: Mat4,
    /// Of the texture.
    pub layer: u32,
}
