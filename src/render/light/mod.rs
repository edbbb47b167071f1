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
pub(crate) mod uniform;
pub(crate) mod volumes;

use self::{
    points::PointLights,
    shadows::{ShadowMap, shadow_test},
    smoke::SmokeMap,
};
use super::{
    camera::{Camera, CameraUniform},
    lists::ViewFeatures,
};
use crate::{
    gpu::{factory::Factory, flags::ShaderFlags, pass_builder::PassBuilder},
    scene::Scene,
    storage::buffers::Storage,
};

/// The textures that those stages fill, and that shading reads. Each is there only if the scenes need it.
#[derive(Default)]
pub(super) struct Lighting {
    pub shadow_map: Option<ShadowMap>,
    pub smoke_map: Option<SmokeMap>,
    pub point_lights: Option<PointLights>,
    host_shadows: Option<(wgpu::TextureView, wgpu::Sampler)>,
    /// For the sky, the fog and the host's light.
    atmosphere: ShaderFlags,
}

impl Lighting {
    pub fn new(factory: &Factory, storage: &Storage, features: &ViewFeatures) -> Self {
        let scene = storage.library.main_scene();
        let host_shadows = features.host_shadows.as_ref().map(|(texture, reversed_depth)| {
            let maps = texture.create_view(&wgpu::TextureViewDescriptor {
                label: Some("host's shadow maps"),
                dimension: Some(wgpu::TextureViewDimension::D2Array),
                aspect: wgpu::TextureAspect::DepthOnly,
                ..Default::default()
            });
            (maps, shadow_test(&factory.gpu, *reversed_depth))
        });
        Self {
            shadow_map: ShadowMap::new(factory, storage),
            smoke_map: SmokeMap::new(factory, storage),
            point_lights: PointLights::new(factory, storage, features.has_environment),
            host_shadows,
            atmosphere: ShaderFlags::SKY.when(scene.sky.is_some())
                | ShaderFlags::FOG.when(scene.fog.is_some())
                | (ShaderFlags::HOST_LIGHT | ShaderFlags::FOG).when(features.has_environment),
        }
    }

    pub fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        let Self { shadow_map, smoke_map, point_lights, host_shadows, atmosphere } = self;
        let is_lit_by_place = shadow_map.is_some() || smoke_map.is_some() || point_lights.is_some();
        pass.flags(*atmosphere | ShaderFlags::LIT_BY_PLACE.when(is_lit_by_place))
            .flags(ShaderFlags::SHADOWS.when(shadow_map.is_some()))
            .bind("shadow_map", shadow_map.as_ref().map(|map| &map.depth))
            .bind("shadow_test", shadow_map.as_ref().map(|map| &map.test))
            .flags(ShaderFlags::HOST_SHADOWS.when(host_shadows.is_some()))
            .bind("host_shadow_maps", host_shadows.as_ref().map(|(maps, _)| maps))
            .bind("host_shadow_test", host_shadows.as_ref().map(|(_, test)| test))
            .flags(ShaderFlags::SMOKE_SHADOWS.when(smoke_map.is_some()))
            .bind("smoke_map", smoke_map.as_ref().map(|map| &map.texture))
            .bind("smoke_filter", smoke_map.as_ref().map(|map| &map.filter))
            .flags(ShaderFlags::POINT_LIGHTS.when(point_lights.is_some()))
            .bind("point_lights", point_lights.as_ref().map(|lights| &lights.kept))
            .bind("light_clusters", point_lights.as_ref().map(|lights| &lights.clusters))
    }

    /// Points the sun's cameras, and the clusters, at what `camera` sees. It is measured from the uniform's anchor.
    pub fn aim(&self, queue: &wgpu::Queue, scene: &Scene, camera: &Camera, uniform: &mut CameraUniform) {
        uniform.light.cluster_from_world = points::cluster_from_world(camera);
        if let Some(map) = &self.shadow_map {
            map.aim(queue, camera, scene.shadow_distance(), uniform);
        }
        if let Some(map) = &self.smoke_map {
            map.aim(queue, camera, scene.shadow_distance(), uniform);
        }
    }
}
