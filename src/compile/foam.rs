//! Makes each liquid's foam a sub-emitter of it. So foam is born, moved, drawn and dumped as any children are.
//! It is drawn as specks of lit smoke, which merge where they are dense, as opaque ones do not.
//! `shaders/simulate/neighbors/foam.wgsl` picks the parents, and has the liquid carry it.

use glam::Vec3;

use crate::{
    assets::sprites::BuiltinSprite,
    scene::{Blend, Color, Curve, Emitter, Pick, Scene, Shading, Shape, Sprite, SubEmitter, Value},
};

/// How often each particle of a liquid may give off foam. The shader's chances are for this rate.
const CHANCES_A_SECOND: f32 = 30.0;

/// Of one speck.
const ALBEDO: f32 = 0.85;
const OPACITY: f32 = 0.35;

/// The emitters that have foam, in order.
pub(super) fn foam_parents(scene: &Scene) -> impl Iterator<Item = usize> {
    (0..scene.emitters.len()).filter(|&index| scene.emitters[index].liquid.is_some_and(|it| it.foam.is_some()))
}

/// After the scene's own emitters.
pub(super) fn add_foam(scene: &mut Scene, authored: &Scene) {
    for parent in foam_parents(authored) {
        let liquid = &authored.emitters[parent];
        let (Some(foam), Some(spacing)) = (liquid.liquid.and_then(|it| it.foam), liquid.liquid_spacing()) else {
            continue;
        };
        let mut name = format!("foam of emitter {parent}");
        while authored.emitters.iter().any(|emitter| emitter.name == name) {
            name.push('\'');
        }
        let link =
            SubEmitter { rate: Some(CHANCES_A_SECOND), inherit_velocity: Some(1.0), ..SubEmitter::new(&name, 1) };
        scene.emitters[parent].while_alive.push(link);

        // It feels what its liquid does.
        let of_forces = scene.forces.iter_mut().map(|force| &mut force.emitters);
        for names in of_forces.chain(scene.colliders.iter_mut().map(|collider| &mut collider.emitters)).flatten() {
            if names.contains(&liquid.name) {
                names.push(name.clone());
            }
        }

        let size = foam.size.unwrap_or(spacing);
        let clearance = liquid.clearance();
        let between = |min, max| Value { pick: Some(Pick::Range { min, max }), ..Value::default() };
        let speck = |opacity: f32| Color(foam.color.0 * Vec3::splat(ALBEDO).extend(opacity));
        let fading = Curve { keys: [0.0, OPACITY, OPACITY, 0.0].map(speck).into(), at: vec![0.0, 0.03, 0.4, 1.0] };
        scene.emitters.push(Emitter {
            name,
            capacity: Some(foam.capacity.unwrap_or_else(|| authored.most_liquid_of(parent) / 2)),
            // So none is born beyond a wall that its parent leans on.
            shape: Shape::Ball { radius: 0.9 * clearance },
            speed: 0.0.into(),
            lifetime: between(0.2 * foam.lifetime, foam.lifetime),
            size: between(0.25 * size, size),
            color: Value { over_life: Some(fading), ..Value::default() },
            collision_radius: clearance,
            blend: Blend::Alpha,
            shading: Some(Shading::Lit),
            sprite: Some(Sprite::Builtin(BuiltinSprite::Soft)),
            ..Emitter::default()
        });
    }
}
