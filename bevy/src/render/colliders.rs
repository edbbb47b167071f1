//! Entities that are solids for particles. Their velocities come from where they were in the last frame.

use bevy::{ecs::entity::EntityHashMap, prelude::*, render::Extract};
use pavesa::{HostCollider, HostShape, scene::limits};

use super::{Runtime, extract::Teleports};
use crate::{convert::ToPavesa, prelude::*};

pub(super) fn extract_colliders(
    mut runtime: ResMut<Runtime>,
    colliders: Extract<Query<(Entity, &ParticleCollider, &GlobalTransform)>>,
    mut teleports: Extract<Teleports>,
    mut earlier: Local<EntityHashMap<Transform>>,
) {
    for entity in teleports.entities() {
        earlier.remove(&entity);
    }
    let before = std::mem::take(&mut *earlier);
    let per_second = if runtime.seconds > 0.0 { runtime.seconds.recip() } else { 0.0 };
    let mut all = Vec::new();
    for (entity, collider, transform) in &colliders {
        let now = transform.compute_transform();
        let then = before.get(&entity).unwrap_or(&now);
        let turn = now.rotation * then.rotation.inverse();
        let shortest_turn = if turn.w < 0.0 { -turn } else { turn };

        let solid = all.push_mut(HostCollider::new(shape_of(collider.0, now.scale.abs()), now.translation.to_pavesa()));
        solid.rotation = now.rotation.to_pavesa();
        solid.velocity = ((now.translation - then.translation) * per_second).to_pavesa();
        solid.spin = (shortest_turn.to_scaled_axis() * per_second).to_pavesa();
        earlier.insert(entity, now);
    }
    if all.len() > limits::HOST_COLLIDERS {
        error_once!("over {} entities have a `ParticleCollider`, and particles pass the rest", limits::HOST_COLLIDERS);
        all.truncate(limits::HOST_COLLIDERS);
    }
    // One that is scaled to nothing has no rotation.
    all.retain(|solid| solid.rotation.is_finite() && solid.spin.is_finite());
    let outcome = runtime.system.set_colliders(&all);
    runtime.log(outcome);
}

fn shape_of(shape: ColliderShape, scale: Vec3) -> HostShape {
    let largest = scale.max_element();
    match shape {
        ColliderShape::Sphere(sphere) => HostShape::Sphere(sphere.radius * largest),
        ColliderShape::Cuboid(cuboid) => HostShape::Box((cuboid.size() * scale).to_pavesa()),
        ColliderShape::Capsule(capsule) => {
            HostShape::Capsule { radius: capsule.radius * largest, length: 2.0 * capsule.half_length * largest }
        }
        ColliderShape::Ground => HostShape::Plane,
    }
}
