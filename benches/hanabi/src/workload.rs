//! The scenes of `benches/workloads/`, as hanabi effects.

use bevy::{
    asset::RenderAssetUsages,
    camera::primitives::Aabb,
    mesh::{SphereKind, SphereMeshBuilder},
    prelude::*,
};
use bevy_hanabi::{AlphaMode, prelude::*};

pub struct Workload {
    pub camera_distance: f32,
    pub msaa: Msaa,
    copies: u32,
    /// Each with its share of the particles.
    emitters: Vec<(Look, f32)>,
}

/// All emitters move alike.
#[derive(Clone, Copy)]
struct Look {
    blend: AlphaMode,
    /// A quad's edge, or an icosahedron's radius.
    scale: f32,
    color: Vec4,
    /// Seconds of travel that a quad is lengthened by.
    stretch: Option<f32>,
    has_sprite: bool,
}

/// hanabi culls an effect only if it is given a box.
const REACH: Vec3 = Vec3::splat(20.0);

const SPARK: Look =
    Look { blend: AlphaMode::Add, scale: 0.05, color: vec4(1.0, 0.4, 0.1, 0.1), stretch: None, has_sprite: false };
const STREAK: Look = Look { scale: 0.03, stretch: Some(0.2), ..SPARK };
const DEBRIS: Look = Look { blend: AlphaMode::Opaque, color: vec4(0.8, 0.5, 0.3, 1.0), ..SPARK };
const SMOKE: Look = Look { blend: AlphaMode::Blend, scale: 0.5, color: vec4(0.6, 0.6, 0.7, 0.1), ..SPARK };
const PUFF: Look = Look { scale: 6.0, has_sprite: true, ..SMOKE };

impl Workload {
    pub fn named(name: &str) -> Option<Self> {
        let of = |look| Self { camera_distance: 30.0, msaa: Msaa::Off, copies: 1, emitters: vec![(look, 1.0)] };
        Some(match name {
            "sparks" => of(SPARK),
            "sparks-msaa" => Self { msaa: Msaa::Sample4, ..of(SPARK) },
            "many" => Self { copies: 1000, ..of(SPARK) },
            "streaks" => of(STREAK),
            "smoke" => of(SMOKE),
            "puffs" => of(PUFF),
            "blaze" => Self { emitters: vec![(PUFF, 0.02), (STREAK, 0.98)], ..of(PUFF) },
            "debris" => of(DEBRIS),
            "debris-msaa" => Self { msaa: Msaa::Sample4, ..of(DEBRIS) },
            "inside" => Self { camera_distance: 0.0, ..of(DEBRIS) },
            _ => return None,
        })
    }

    /// Adds emitters that keep about `count` particles alive at each place, while that is in view.
    pub fn spawn(&self, world: &mut World, count: u32, places: &[Transform]) {
        let icosahedron = SphereMeshBuilder::new(1.0, SphereKind::Ico { subdivisions: 0 }).build();
        let icosahedron = world.resource_mut::<Assets<Mesh>>().add(icosahedron);
        let puff = world.resource_mut::<Assets<Image>>().add(puff());
        let mut seeds = (1..).step_by(7919);
        for &(look, share) in &self.emitters {
            let alive = count as f32 * share / self.copies as f32;
            let effect = world.resource_mut::<Assets<EffectAsset>>().add(self.effect(look, alive));
            for &place in places.iter().cycle().take(places.len() * self.copies as usize) {
                let effect = ParticleEffect { prng_seed: seeds.next(), ..ParticleEffect::new(effect.clone()) };
                let mut emitter = world.spawn((effect, place, Aabb::from_min_max(-REACH, REACH)));
                if look.blend == AlphaMode::Opaque {
                    emitter.insert(EffectMesh(icosahedron.clone()));
                }
                if look.has_sprite {
                    emitter.insert(EffectMaterial { images: vec![puff.clone()] });
                }
            }
        }
    }

    fn effect(&self, look: Look, alive: f32) -> EffectAsset {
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
        let fading = bevy_hanabi::Gradient::linear(look.color, look.color * vec4(0.3, 0.3, 0.3, 1.0));
        let streak_size = look.stretch.map(|seconds| self.streak_size(&writer, look.scale, seconds));
        let mut module = writer.finish();
        if look.has_sprite {
            module.add_texture_slot("sprite", SlotDimension::D2);
        }

        let spawner = SpawnerSettings::rate((alive / MEAN_LIFETIME).into());
        let mut effect = EffectAsset::new((1.1 * alive) as u32 + 64, spawner, module)
            .with_alpha_mode(look.blend)
            .init(position)
            .init(velocity)
            .init(age)
            .init(lifetime)
            .update(gravity)
            .update(drag)
            .render(ColorOverLifetimeModifier::new(fading));
        if look.has_sprite {
            effect = effect.render(ParticleTextureModifier::new(0));
        }
        if let Some(size) = streak_size {
            return effect.update(size).render(OrientModifier::new(OrientMode::AlongVelocity));
        }
        effect = effect.render(SetSizeModifier { size: Vec3::splat(look.scale).into() });
        match look.blend {
            AlphaMode::Opaque => effect,
            _ => effect.render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane)),
        }
    }

    /// hanabi shrinks both sides of a quad by the sine of the angle between its velocity and the line of sight, where
    /// pavesa foreshortens only the stretch. So this divides the edge by that sine.
    fn streak_size(&self, writer: &ExprWriter, edge: f32, seconds: f32) -> SetAttributeModifier {
        let velocity = || writer.attr(Attribute::VELOCITY);
        let sight = writer.attr(Attribute::POSITION) - writer.lit(Vec3::Z * self.camera_distance);
        let sine = sight.normalized().cross(velocity().normalized()).length();
        let width = writer.lit(edge) / sine.max(writer.lit(0.01));
        let length = width.clone() + velocity().length() * writer.lit(seconds);
        SetAttributeModifier::new(Attribute::SIZE3, length.vec3(width, writer.lit(1.0)).expr())
    }
}

fn puff() -> Image {
    let picture = image::load_from_memory(include_bytes!("../../workloads/puff.png")).expect("it is a PNG");
    Image::from_dynamic(picture, true, RenderAssetUsages::RENDER_WORLD)
}
