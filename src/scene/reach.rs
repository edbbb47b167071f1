//! How far from its origin a scene can ever show anything. That gives a playing effect its bounds, with nothing read back.
//!
//! A particle's speed is at most what its greatest acceleration would give it against its least drag, and a still
//! collider never adds any. So the length of its way is bounded, whatever turns it takes.

use glam::{Vec3, Vec4};

use super::{Collider, Emitter, Force, ForceKind, Scene, Shape, Solid, Space, Value, lineage::Lineage};

/// For an effect that stands still, at a scale of 1.
#[derive(Clone, Debug)]
pub(crate) struct Reach {
    pub radius: f32,
    /// Of the births of its emitters' own.
    pub birth_radius: f32,
    /// For this many seconds, a particle may go on with the effect's own velocity.
    pub coasting: f32,
    /// The index of each parameter that it depends on, and the size up to which it holds.
    parameters: Vec<(usize, f32)>,
}

/// The most that holds for all of one emitter's particles.
#[derive(Clone, Copy, Default)]
struct Range {
    distance: f32,
    speed: f32,
    /// The share of the effect's velocity that they can have, and that times the seconds for which they have had it.
    inherited: f32,
    coasting: f32,
}

impl Reach {
    /// `None` if no bound follows from the scene.
    pub fn of(scene: &Scene, lineage: &Lineage, outer_colliders: &[Collider]) -> Option<Self> {
        let mut survey = Survey { scene, outer_colliders, parameters: Vec::new() };
        let mut reach = Self { radius: 0.0, birth_radius: 0.0, coasting: 0.0, parameters: Vec::new() };
        let mut order: Vec<usize> = (0..scene.emitters.len()).collect();
        order.sort_by_key(|&index| lineage.depths[index]);
        let mut at_birth: Vec<Range> = scene.emitters.iter().map(|emitter| own_births(scene, emitter)).collect();
        for index in order {
            let emitter = &scene.emitters[index];
            reach.birth_radius = reach.birth_radius.max(own_births(scene, emitter).distance + width_at_birth(emitter)?);
            let range = survey.through_life(emitter, at_birth[index])?;
            reach.radius = reach.radius.max(survey.shown(emitter, range));
            reach.coasting = reach.coasting.max(range.coasting);

            let first_link = lineage.links.partition_point(|link| link.parent < index);
            for link in lineage.links[first_link..].iter().take_while(|link| link.parent == index) {
                let child = &scene.emitters[link.child];
                let is_carried = link.sub.attach || emitter.space == Space::Local || child.space == Space::Local;
                if is_carried && (child.moves() || emitter.moves()) {
                    return None;
                }
                let share =
                    link.sub.inherit_velocity.unwrap_or(child.inherit_velocity).abs() + f32::from(link.sub.attach);
                let birth = &mut at_birth[link.child];
                birth.distance = birth.distance.max(range.distance);
                birth.speed = birth.speed.max(share * range.speed);
                birth.inherited = birth.inherited.max(share * (range.inherited + f32::from(is_carried)));
                birth.coasting = birth.coasting.max(range.coasting);
            }
        }
        reach.parameters = survey.parameters;
        (reach.radius.is_finite() && reach.coasting.is_finite()).then_some(reach)
    }

    /// What these parameters multiply it by, at most.
    pub fn growth_with(&self, values: &[Vec4]) -> f32 {
        let excess = |&(index, size): &(usize, f32)| values[index].abs().max_element() / size;
        // The most that multiply are a wind's two numbers, and the square of a lifetime.
        self.parameters.iter().map(excess).fold(1.0, f32::max).powi(4)
    }
}

fn own_births(scene: &Scene, emitter: &Emitter) -> Range {
    let waypoints = emitter.own_path().straightened(scene.tempo(1));
    let farthest = waypoints.iter().map(|waypoint| waypoint.position.length()).fold(0.0, f32::max);
    let distance =
        emitter.farthest_reach().max(farthest + emitter.copy_placement(0).1.length() + emitter.shape.origin().length());
    Range { distance, speed: 0.0, inherited: emitter.inherit_velocity.abs(), coasting: 0.0 }
}

/// From its shape's origin.
fn width_at_birth(emitter: &Emitter) -> Option<f32> {
    let of_shape = match emitter.shape {
        Shape::Point {} => 0.0,
        Shape::Line { start, end } => start.distance(end),
        Shape::Disc { radius } | Shape::Ball { radius } | Shape::Sphere { radius } => radius,
        Shape::Ring { radius, width } => radius + width / 2.0,
        Shape::Box { size } => size.length() / 2.0,
        Shape::Cone { radius, height } => radius.hypot(height),
        Shape::Image { size, .. } => size,
        Shape::Mesh { ref mesh, size } | Shape::Points { ref mesh, size } => mesh.mesh().frame(size).1 / 2.0,
        // Its own motion can be any speed, which particles may inherit.
        Shape::AnimatedMesh { .. } if emitter.inherit_velocity != 0.0 => return None,
        Shape::AnimatedMesh { ref mesh, ref animation, size, .. } => {
            let mesh = mesh.mesh();
            mesh.frame(size).1 * mesh.poses(animation.as_deref())?.reach
        }
        Shape::Host {} => return None,
    };
    Some(of_shape + emitter.collision_radius + 2.5 * emitter.ribbon.map_or(0.0, |ribbon| ribbon.wander))
}

/// How far colliders can throw a particle that is born inside one, within `radius` of `center`. `None` if there is no bound.
///
/// `others` are those that it also meets, in another space.
pub(crate) fn push_out_of_all<'a>(
    colliders: impl Iterator<Item = &'a Collider> + Clone,
    others: &'a [Collider],
    center: Vec3,
    radius: f32,
) -> Option<f32> {
    let is_endless = |collider: &&Collider| match collider.solid {
        Solid::Sphere { inside, .. } | Solid::Box { inside, .. } | Solid::Capsule { inside, .. } => inside,
        ref other => matches!(other, Solid::Plane { .. }),
    };
    // The nearest place that is clear of two planes may be any distance away.
    let can_wedge = colliders.clone().chain(others).filter(is_endless).count() > 1;
    let push = |collider| {
        push_out_of(collider, center, radius).filter(|&it| it == 0.0 || !can_wedge || !is_endless(&collider))
    };
    colliders.map(push).sum()
}

fn push_out_of(collider: &Collider, center: Vec3, radius: f32) -> Option<f32> {
    if !collider.animation.path.is_empty() || collider.animation.turn != Vec3::ZERO {
        return None;
    }
    let (solid_radius, is_hollow) = match collider.solid {
        Solid::Plane { point, normal } => return Some((radius - normal.normalize().dot(center - point)).max(0.0)),
        Solid::Depth { thickness } => return Some(thickness),
        Solid::Host {} => return None,
        // It has no inside.
        Solid::Mesh { .. } => return Some(0.0),
        Solid::Sphere { radius, inside, .. } => (radius, inside),
        Solid::Box { size, inside, .. } => (size.length() / 2.0, inside),
        Solid::Capsule { start, end, radius, inside } => (radius + start.distance(end) / 2.0, inside),
    };
    let apart = center.distance(collider.solid.center());
    Some(match is_hollow {
        true => apart + radius + solid_radius,
        false if apart < radius + solid_radius => solid_radius,
        false => 0.0,
    })
}

struct Survey<'a> {
    scene: &'a Scene,
    outer_colliders: &'a [Collider],
    parameters: Vec<(usize, f32)>,
}

impl Survey<'_> {
    /// The size up to which a value's parameter is allowed for.
    fn allowance<T>(&mut self, value: &Value<T>) -> f32 {
        let Some((index, default)) = self.scene.parameter_of(value) else { return 1.0 };
        let size = default.parts().2.abs().max_element().max(1.0);
        if !self.parameters.contains(&(index, size)) {
            self.parameters.push((index, size));
        }
        size
    }

    fn largest(&mut self, value: &Value<f32>) -> f32 {
        value.largest(|number| number.abs()) * self.allowance(value)
    }

    fn through_life(&mut self, emitter: &Emitter, birth: Range) -> Option<Range> {
        let scene = self.scene;
        let colliders = || scene.colliders_on(emitter);
        let can_be_left_behind =
            emitter.space == Space::Local && (!self.outer_colliders.is_empty() || colliders().next().is_some());
        let is_free = emitter.wgsl.as_ref().is_some_and(super::Program::simulates)
            || emitter.search_radius().is_some()
            || emitter.target.is_some()
            || emitter.follow.is_some()
            || (emitter.moves() && emitter.inherit_velocity != 0.0);
        if is_free || can_be_left_behind {
            return None;
        }

        let born_within = birth.distance + width_at_birth(emitter)?;
        let pushed = push_out_of_all(colliders(), self.outer_colliders, Vec3::ZERO, born_within)?;
        let mut acceleration = 0.0;
        let mut drag = 0.0;
        for force in scene.forces.iter().filter(|force| emitter.is_among(&force.emitters)) {
            acceleration += self.greatest_acceleration(force)?;
            drag += least_drag(force);
        }
        // It moves to the end of the step in which it dies.
        let seconds =
            emitter.lifetimes().longest as f32 * self.allowance(&emitter.lifetime) + scene.step_rate.recip() as f32;
        let coasted = if drag > 0.0 { seconds.min(drag.recip()) } else { seconds };
        let launch = birth.speed + self.largest(&emitter.speed);
        let gained = acceleration * coasted;
        Some(Range {
            distance: born_within
                + pushed
                + launch * coasted
                + (gained * seconds).min(0.5 * acceleration * seconds * seconds),
            speed: launch + gained,
            inherited: birth.inherited,
            coasting: birth.coasting + birth.inherited * (coasted + emitter.stretch),
        })
    }

    fn greatest_acceleration(&mut self, force: &Force) -> Option<f32> {
        // Of the pattern whose typical strength is 1, even while two are blended in a loop.
        const STRONGEST_NOISE: f32 = 6.0;

        let factors = &force.factors;
        let strength = self.largest(&factors.strength);
        Some(match &force.kind {
            ForceKind::Gravity(gravity) => gravity.acceleration.length() * strength,
            ForceKind::Drag(_) => 0.0,
            ForceKind::Wind(it) => {
                it.velocity.length() * strength * it.coefficient * self.largest(&factors.coefficient)
            }
            ForceKind::HostWind(_) => return None,
            ForceKind::Attractor(it) => it.strength.abs() * strength / it.radius.powf(it.falloff),
            ForceKind::Vortex(it) => {
                let others = it.pull.abs() * self.largest(&factors.pull) + it.lift.abs() * self.largest(&factors.lift);
                (it.strength.abs() * strength + others) / it.radius.powf(it.falloff)
            }
            ForceKind::CurlNoise(noise) => STRONGEST_NOISE * noise.strength.abs() * strength,
            ForceKind::VectorField(field) => {
                let longest = field.grid.vectors.iter().map(|vector| vector.length()).fold(0.0, f32::max);
                longest * field.strength.abs() * strength * field.follow.unwrap_or(1.0)
            }
        })
    }

    /// With their size, and the light that they give.
    fn shown(&mut self, emitter: &Emitter, range: Range) -> f32 {
        let extent = emitter.meshes.iter().map(|source| source.mesh().extent()).fold(1.0, f32::max);
        let trail = emitter.trail.iter().flat_map(|trail| &trail.width).copied().fold(1.0, f32::max);
        let size = self.largest(&emitter.size) * emitter.largest_scale() * self.allowance(&emitter.scale) * trail;
        let body = size * (extent + emitter.pivot.length()) + emitter.stretch * range.speed;
        let light = emitter.light.as_ref().map_or(0.0, |light| self.largest(&light.radius));
        // A smooth ribbon swings out between its particles.
        let swing = if emitter.ribbon.is_some() { 1.5 } else { 1.0 };
        range.distance * swing + body.max(light)
    }
}

fn least_drag(force: &Force) -> f32 {
    match force.kind {
        _ if !force.animation.is_still() || force.factors.coefficient.has_parts() => 0.0,
        ForceKind::Drag(drag) => drag.coefficient,
        ForceKind::Wind(wind) => wind.coefficient,
        _ => 0.0,
    }
}
