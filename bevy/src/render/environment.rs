//! Bevy's lights, shadows and fog, as one camera has them.
//!
//! The camera's exposure goes into the lights. So lit particles match lit meshes, and the others keep their colour as
//! Bevy's unlit materials do.

use std::f32::consts::FRAC_1_PI;

use bevy::{
    camera::visibility::RenderLayers,
    ecs::{query::QueryData, system::SystemParam},
    pbr::{ExtractedDirectionalLight, ExtractedPointLight, LightEntity, ViewLightEntities, ViewShadowBindings},
    prelude::*,
    render::view::ExtractedView,
};
use pavesa::{Cascade, Cone, Environment, HostFog, HostLight, HostShadows};

use crate::convert::ToPavesa;

/// The share of ambient light that Bevy's matte surfaces give back: its fit to the split sum, at full roughness.
const AMBIENT_RESPONSE: f32 = 0.4524;

#[derive(SystemParam)]
pub(super) struct Lights<'w, 's> {
    suns: Query<'w, 's, (Entity, &'static ExtractedDirectionalLight, Option<&'static RenderLayers>)>,
    points: Query<'w, 's, (&'static ExtractedPointLight, Option<&'static RenderLayers>)>,
    shadow_views: Query<'w, 's, (&'static LightEntity, &'static ExtractedView)>,
    ambient: Option<Res<'w, GlobalAmbientLight>>,
}

/// A camera's.
#[derive(QueryData)]
pub(super) struct Surroundings {
    ambient: Option<&'static AmbientLight>,
    fog: Option<&'static DistanceFog>,
    shadow_maps: Option<&'static ViewShadowBindings>,
    shadow_views: Option<&'static ViewLightEntities>,
}

impl Lights<'_, '_> {
    pub fn seen_by(&self, camera: &SurroundingsItem, layers: &RenderLayers, exposure: f32) -> Environment {
        let shines = |own: Option<&RenderLayers>| own.unwrap_or_default().intersects(layers);
        let light = |color: LinearRgba, strength: f32| (color * strength * exposure).with_alpha(1.0).to_pavesa();
        let mut environment = Environment::default();

        let suns = self.suns.iter().filter(|(.., own)| shines(*own));
        let sun = suns.max_by(|(_, one, _), (_, other, _)| one.illuminance.total_cmp(&other.illuminance));
        environment.sun =
            sun.map_or(light(LinearRgba::BLACK, 0.0), |(_, it, _)| light(it.color, it.illuminance * FRAC_1_PI));
        environment.sun_direction =
            sun.map_or(Dir3::NEG_Y, |(_, sun, _)| sun.transform.forward()).as_vec3().to_pavesa();
        environment.shadows = camera.shadow_maps.map(|maps| HostShadows {
            texture: (*maps.directional_light_depth_texture).clone(),
            cascades: sun.map_or(Vec::new(), |(entity, ..)| self.cascades_of(entity, camera)),
            reversed_depth: true,
        });

        let own = camera.ambient.map(|it| (it.color, it.brightness));
        let (color, brightness) = own.or(self.ambient.as_ref().map(|it| (it.color, it.brightness))).unwrap_or_default();
        environment.ambient = light(color.to_linear(), brightness * AMBIENT_RESPONSE);

        let points = self.points.iter().filter(|(_, own)| shines(*own));
        environment.lights = points.map(|(point, _)| point_light(point, exposure)).collect();
        environment.fog = camera.fog.map(fog);
        environment
    }

    /// Bevy gives the layers of its texture to the cascades of all its suns in turn.
    fn cascades_of(&self, sun: Entity, camera: &SurroundingsItem) -> Vec<Cascade> {
        let views = self.shadow_views.iter_many(camera.shadow_views.iter().flat_map(|it| &it.lights)).flatten();
        let of_suns = views.filter_map(|(light, view)| match *light {
            LightEntity::Directional { light_entity, .. } => Some((light_entity, view.clip_from_world?)),
            LightEntity::Point { .. } | LightEntity::Spot { .. } => None,
        });
        let own = of_suns.zip(0..).filter(|((entity, _), _)| *entity == sun);
        own.map(|((_, matrix), layer)| Cascade { clip_from_world: matrix.to_pavesa(), layer }).collect()
    }
}

fn point_light(light: &ExtractedPointLight, exposure: f32) -> HostLight {
    let point = pavesa::scene::PointLight {
        position: light.transform.translation().to_pavesa(),
        color: light.color.with_alpha(1.0).to_pavesa(),
        intensity: light.intensity * FRAC_1_PI * exposure,
        radius: light.range,
        ..Default::default()
    };
    let direction = light.transform.forward().as_vec3().to_pavesa();
    let cone = |(inner, outer): (f32, f32)| Cone { direction, inner: inner.to_degrees(), outer: outer.to_degrees() };
    HostLight { point, cone: light.spot_light_angles.map(cone) }
}

fn fog(fog: &DistanceFog) -> HostFog {
    use pavesa::FogFalloff::{Exponential, ExponentialSquared, Linear};

    let falloff = match fog.falloff {
        FogFalloff::Linear { start, end } => Linear { start, end },
        FogFalloff::Exponential { density } => Exponential(density),
        FogFalloff::ExponentialSquared { density } => ExponentialSquared(density),
        FogFalloff::Atmospheric { extinction, .. } => Exponential(extinction.element_sum() / 3.0),
    };
    HostFog { color: fog.color.to_linear().to_pavesa(), falloff }
}
