//! The scenes of `benches/workloads/`, as hanabi effects.

use bevy::{
    mesh::{SphereKind, SphereMeshBuilder},
    prelude::*,
};
use bevy_hanabi::{AlphaMode, prelude::*};

pub struct Workload {
    pub camera_distance: f32,
    emitters: u32,
    blend: AlphaMode,
    /// A quad's edge, or an icosahedron's radius.
    scale: f32,
    color: Vec4,
}

impl Workload {
    pub fn named(name: &str) -> Option<Self> {
        let sparks = Self {
            camera_distance: 30.0,
            emitters: 1,
            blend: AlphaMode::Add,
            scale: 0.05,
            color: vec4(1.0, 0.4, 0.1, 0.1),
        };
        let debris = Self { blend: AlphaMode::Opaque, color: vec4(0.8, 0.5, 0.3, 1.0), ..sparks };
        match name {
            "sparks" => Some(sparks),
            "many" => Some(Self { emitters: 1000, ..sparks }),
            "smoke" => Some(Self { blend: AlphaMode::Blend, scale: 0.5, color: vec4(0.6, 0.6, 0.7, 0.1), ..sparks }),
            "debris" => Some(debris),
            "inside" => Some(Self { camera_distance: 0.0, ..debris }),
            _ => None,
        }
    }

    /// Adds emitters that keep about `count` particles alive in all.
    pub fn spawn(&self, world: &mut World, count: u32) {
        let effect = world.resource_mut::<Assets<EffectAsset>>().add(self.effect(count / self.emitters));
        let icosahedron = SphereMeshBuilder::new(1.0, SphereKind::Ico { subdivisions: 0 }).build();
        let icosahedron = world.resource_mut::<Assets<Mesh>>().add(icosahedron);
        for index in 0..self.emitters {
            let mut emitter = world
                .spawn(ParticleEffect { prng_seed: Some(index * 7919 + 1), ..ParticleEffect::new(effect.clone()) });
            if self.blend == AlphaMode::Opaque {
                emitter.insert(EffectMesh(icosahedron.clone()));
            }
        }
    }

    fn effect(&self, alive: u32) -> EffectAsset {
        const MEAN_LIFETIME: f32 = 3.0;

        let writer = ExprWriter::new();
        let between = |min: f32, max: f32| writer.lit(min).uniform(writer.lit(max)).expr();
        let center = writer.lit(Vec3::ZERO).expr();
        let position =
            SetPositionSphereModifier { center, radius: writer.lit(10.0).expr(), dimension: ShapeDimension::Volume };
        let velocity = SetVelocitySphereModifier { center, speed: between(0.0, 2.0) };
        let age = SetAttributeModifier::new(Attribute::AGE, writer.lit(0.0).expr());
        let lifetime = SetAttributeModifier::new(Attribute::LIFETIME, between(2.0, 4.0));
        let gravity = AccelModifier::new(writer.lit(Vec3::NEG_Y).expr());
        let drag = LinearDragModifier::new(writer.lit(0.5).expr());
        let fading = bevy_hanabi::Gradient::linear(self.color, self.color * vec4(0.3, 0.3, 0.3, 1.0));

        let spawner = SpawnerSettings::rate((alive as f32 / MEAN_LIFETIME).into());
        let effect = EffectAsset::new(alive + alive / 10, spawner, writer.finish())
            .with_simulation_condition(SimulationCondition::Always)
            .with_alpha_mode(self.blend)
            .init(position)
            .init(velocity)
            .init(age)
            .init(lifetime)
            .update(gravity)
            .update(drag)
            .render(ColorOverLifetimeModifier::new(fading))
            .render(SetSizeModifier { size: Vec3::splat(self.scale).into() });
        match self.blend {
            AlphaMode::Opaque => effect,
            _ => effect.render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane)),
        }
    }
}
