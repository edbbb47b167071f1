//! The light of a view, as shaders read it: the main scene's, or the host's in its place.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4, UVec4, Vec3, Vec4};

use crate::{
    render::environment::{Environment, FogFalloff, HostFog, HostShadows},
    scene::{Color, Scene, Solid},
};

/// `shaders/render/camera.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct LightUniform {
    pub shadow_from_world: Mat4,
    pub smoke_from_world: Mat4,
    pub cluster_from_world: Mat4,
    pub toward_sun: Vec3,
    pub shadow_texel: f32,
    pub sun: Vec3,
    pub fog_density: f32,
    pub ambient: Vec3,
    pub fog_base: f32,
    pub fog_color: Vec3,
    pub fog_height: f32,
    pub zenith: Vec4,
    pub horizon: Vec4,
    pub ground: Vec4,
    pub host_albedo: Vec4,
    pub veil: Vec4,
    pub cascades: [Mat4; 4],
    pub cascade_layers: UVec4,
    pub cascade_texels: Vec4,
    pub fog_curve: Vec4,
    pub exposure: f32,
    pub most_gain: f32,
    pub most_light: f32,
    padding: u32,
}

impl LightUniform {
    /// `anchor` is measured from the scene's origin.
    pub fn new(scene: &Scene, anchor: Vec3) -> Self {
        let sky = scene.sky.unwrap_or_default();
        let fog = scene.fog.unwrap_or_default();
        let Color(fog_color) = fog.color.or(scene.sky.map(|sky| sky.horizon)).unwrap_or(scene.background);
        Self {
            toward_sun: -scene.light.direction.normalize(),
            sun: scene.light.sun.0.truncate(),
            ambient: scene.light.ambient.0.truncate(),
            fog_density: fog.density,
            fog_base: fog.base - anchor.y,
            fog_color: fog_color.truncate(),
            fog_height: fog.height,
            zenith: sky.zenith.0,
            horizon: sky.horizon.0,
            ground: sky.ground.0,
            veil: veil(scene, anchor).unwrap_or_default(),
            fog_curve: Vec4::W,
            exposure: 1.0,
            ..Self::default()
        }
    }

    /// `anchor` is in the world, and `from_origin` is the same point as the host's cameras measure it.
    pub fn take_the_hosts(&mut self, environment: &Environment, anchor: Vec3, from_origin: DVec3) {
        self.toward_sun = -environment.sun_direction.normalize_or(Vec3::NEG_Y);
        self.sun = environment.sun.0.truncate();
        self.ambient = environment.ambient.0.truncate();
        self.exposure = environment.exposure;
        self.set_fog(environment.fog, anchor);
        if let Some(shadows) = &environment.shadows {
            self.set_cascades(shadows, from_origin);
        }
    }

    fn set_fog(&mut self, fog: Option<HostFog>, anchor: Vec3) {
        let Some(HostFog { color: Color(color), falloff }) = fog else {
            self.fog_curve = Vec4::ZERO;
            return;
        };
        self.fog_color = color.truncate();
        self.fog_curve = Vec4::W * color.w;
        (self.fog_density, self.fog_base, self.fog_height) = match falloff {
            FogFalloff::Linear { .. } => (0.0, 0.0, f32::MAX),
            FogFalloff::Exponential(density) | FogFalloff::ExponentialSquared(density) => (density, 0.0, f32::MAX),
            FogFalloff::Layered { density, base, height } => (density, base - anchor.y, height.max(1e-6)),
        };
        if let FogFalloff::Linear { start, end } = falloff {
            self.fog_curve.x = start;
            self.fog_curve.y = (end - start).max(1e-6).recip();
        }
        self.fog_curve.z = matches!(falloff, FogFalloff::ExponentialSquared(_)).into();
    }

    fn set_cascades(&mut self, shadows: &HostShadows, from_origin: DVec3) {
        for (index, cascade) in shadows.cascades.iter().take(self.cascades.len()).enumerate() {
            let clip_a_metre = cascade.clip_from_world.row(0).truncate().length();
            self.cascades[index] =
                (cascade.clip_from_world.as_dmat4() * DMat4::from_translation(from_origin)).as_mat4();
            self.cascade_layers[index] = cascade.layer;
            self.cascade_texels[index] = 2.0 / (clip_a_metre * shadows.texture.width() as f32);
        }
    }

    /// Once all else is set. Tiles need these to know when what is behind can no longer show.
    pub fn bound_the_light(&mut self, strongest_tint: f32) {
        self.most_gain = strongest_tint.max(1.0) * self.exposure;
        self.most_light = 1.0 + 4.0 * self.sun.max_element() + self.ambient.max_element();
    }
}

/// The equation of the first translucent plane.
fn veil(scene: &Scene, anchor: Vec3) -> Option<Vec4> {
    scene.colliders.iter().find_map(|collider| match (&collider.solid, collider.color) {
        (&Solid::Plane { point, normal }, Some(Color(color))) if color.w < 1.0 => {
            Some(normal.extend(normal.dot(anchor - point)))
        }
        _ => None,
    })
}
