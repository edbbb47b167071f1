//! What lights a view, beyond a sun and ambient light. Each part is a stage. All but the last come before any particle is drawn.
//!
//! ```text
//! shadows.rs    the sun's depth map of what is opaque
//! smoke.rs      how much of the sun gets through lit smoke
//! points.rs     the point lights that matter most, binned into clusters of the view
//! backdrop.rs   the sky, and point lights on the host's own pixels
//! deferred.rs   light on large opaque surfaces, after they are drawn
//! ```

pub(super) mod backdrop;
pub(super) mod deferred;
pub(crate) mod points;
pub(super) mod shadows;
pub(crate) mod smoke;
pub(crate) mod volumes;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use self::{points::PointLights, shadows::ShadowMap, smoke::SmokeMap};
use super::camera::Camera;
use crate::{
    assets::color::Color,
    gpu::{factory::Factory, flags::ShaderFlags, pass_builder::PassBuilder},
    scene::{Scene, Solid},
    storage::buffers::Storage,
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
}

/// The textures that those stages fill, and that shading reads. Each is there only if the scenes need it.
#[derive(Default)]
pub(super) struct Lighting {
    pub shadow_map: Option<ShadowMap>,
    pub smoke_map: Option<SmokeMap>,
    pub point_lights: Option<PointLights>,
    /// For the sky and the fog.
    atmosphere: ShaderFlags,
}

impl Lighting {
    pub fn new(factory: &Factory, storage: &Storage) -> Self {
        let scene = storage.library.main_scene();
        Self {
            shadow_map: ShadowMap::new(factory, storage),
            smoke_map: SmokeMap::new(factory, storage),
            point_lights: PointLights::new(factory, storage),
            atmosphere: ShaderFlags::SKY.when(scene.sky.is_some()) | ShaderFlags::FOG.when(scene.fog.is_some()),
        }
    }

    pub fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        let Self { shadow_map, smoke_map, point_lights, atmosphere } = self;
        let is_lit_by_place = shadow_map.is_some() || smoke_map.is_some() || point_lights.is_some();
        pass.flags(*atmosphere | ShaderFlags::LIT_BY_PLACE.when(is_lit_by_place))
            .flags(ShaderFlags::SHADOWS.when(shadow_map.is_some()))
            .bind("shadow_map", shadow_map.as_ref().map(|map| &map.depth))
            .bind("shadow_test", shadow_map.as_ref().map(|map| &map.test))
            .flags(ShaderFlags::SMOKE_SHADOWS.when(smoke_map.is_some()))
            .bind("smoke_map", smoke_map.as_ref().map(|map| &map.texture))
            .bind("smoke_filter", smoke_map.as_ref().map(|map| &map.filter))
            .flags(ShaderFlags::POINT_LIGHTS.when(point_lights.is_some()))
            .bind("point_lights", point_lights.as_ref().map(|lights| &lights.kept))
            .bind("light_clusters", point_lights.as_ref().map(|lights| &lights.clusters))
    }

    /// Points the sun's cameras at what `camera` sees, and returns the light for its shaders. It is measured from `anchor`.
    pub fn aim(&self, queue: &wgpu::Queue, scene: &Scene, camera: &Camera, anchor: Vec3) -> LightUniform {
        let mut light = LightUniform::new(scene, anchor);
        light.cluster_from_world = points::cluster_from_world(camera);
        if let Some(map) = &self.shadow_map {
            map.aim(queue, scene, camera, anchor, &mut light);
        }
        if let Some(map) = &self.smoke_map {
            map.aim(queue, scene, camera, anchor, &mut light);
        }
        light
    }
}

impl LightUniform {
    fn new(scene: &Scene, anchor: Vec3) -> Self {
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
            ..Self::default()
        }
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
