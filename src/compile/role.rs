//! An emitter's particles can come from its own schedule, from code, or from any parent. Each source is a role, with a
//! row of its own in the table of emitters, so that a particle pays only for what its source needs.

use super::{effect::CompiledEffect, traits::Traits};
use crate::scene::{Blend, EventKind, Orientation, Program, Shape, Space, lineage::Link};

/// An emitter, with one source of births.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Role {
    pub emitter: usize,
    pub source: Source,
    /// Above that of any role that it can descend from. Each generation takes its step after the one before.
    pub generation: u32,
    pub traits: Traits,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Schedule,
    Code,
    /// A sub-emitter, by its place in the scene's lineage.
    Link(usize),
}

impl CompiledEffect {
    /// One for each emitter's own births, then one for its births from code, then one for each link.
    pub(super) fn find_roles(&self) -> Vec<Role> {
        let role = |emitter, source, generation| {
            let plain = Role { emitter, source, generation, traits: Traits::empty() };
            Role { traits: self.traits_of(&plain), ..plain }
        };
        let mut roles = Vec::new();
        for source in [Source::Schedule, Source::Code] {
            roles.extend((0..self.scene.emitters.len()).map(|emitter| role(emitter, source, 0)));
        }
        let lineage = &self.census.lineage;
        for (index, link) in lineage.links.iter().enumerate() {
            roles.push(role(link.child, Source::Link(index), lineage.depths[link.parent] + 1));
        }
        roles
    }

    /// A role's place in that list.
    pub(super) fn role_index(&self, emitter: usize, source: Source) -> usize {
        let emitters = self.scene.emitters.len();
        match source {
            Source::Schedule => emitter,
            Source::Code => emitters + emitter,
            Source::Link(link) => 2 * emitters + link,
        }
    }

    pub fn link_of(&self, role: &Role) -> Option<&Link> {
        if let Source::Link(link) = role.source { Some(&self.census.lineage.links[link]) } else { None }
    }

    pub fn inherited_velocity(&self, role: &Role) -> f32 {
        let given = self.link_of(role).and_then(|link| link.sub.inherit_velocity);
        given.unwrap_or(self.scene.emitters[role.emitter].inherit_velocity)
    }

    fn traits_of(&self, role: &Role) -> Traits {
        let emitter = &self.scene.emitters[role.emitter];
        let link = self.link_of(role);
        let is_steady = role.source == Source::Schedule && self.census.births[role.emitter].is_steady();
        let collides = self.colliders_of(role.emitter).next().is_some();
        let can_be_killed = self.colliders_of(role.emitter).any(|(_, collider)| collider.kill);
        let has_program = emitter.wgsl.as_ref().is_some_and(Program::simulates);
        let inherits_color = link.is_some_and(|link| link.sub.inherit_color);
        let colored_shape = emitter.shapes().any(Shape::has_colors);
        let meets_friction = self.colliders_of(role.emitter).any(|(_, it)| it.friction > 0.0 && !it.kill);
        let follows = emitter.follow.is_some() && link.is_none();
        let is_free = emitter.trail.is_none() && emitter.space == Space::World;
        let traits = [
            // An event must be found in exactly one step, which takes ages that agree from step to step.
            (Traits::TIMED, !is_steady || has_program || can_be_killed || emitter.sub_emitters().next().is_some()),
            (Traits::TIMED, emitter.has_directed_looks() || !emitter.events.is_empty()),
            (Traits::ANNOUNCES_DEATHS, emitter.events.contains(&EventKind::Death)),
            (Traits::ANNOUNCES_IMPACTS, emitter.events.contains(&EventKind::Impact)),
            (Traits::DIRECTED, emitter.has_directed_looks()),
            (Traits::DIRECTED_SPEED, emitter.speed.is_directed()),
            (Traits::KEEPS_LIFETIME, emitter.lifetime.is_directed()),
            // A loop numbers its births afresh each time round.
            (
                Traits::NUMBERED,
                link.is_some() || (role.source == Source::Schedule && self.scene.loop_seconds.is_some()),
            ),
            (Traits::TINTED, has_program || inherits_color || colored_shape),
            (Traits::SCALED, has_program),
            (Traits::MORTAL, has_program || can_be_killed || emitter.shape == Shape::Host {}),
            (Traits::BOUNCES, collides),
            (Traits::COUNTS_IMPACTS, collides && !emitter.on_collision.is_empty()),
            (Traits::LOCAL, emitter.space == Space::Local),
            (Traits::MOVES, emitter.moves()),
            (Traits::TARGETED, emitter.target.is_some()),
            (Traits::ATTACHED, link.is_some_and(|link| link.sub.attach)),
            (Traits::RIBBON, emitter.ribbon.is_some()),
            (Traits::FOLLOWS, follows),
            (Traits::WRAPS, follows && is_free && matches!(emitter.shape, Shape::Box { .. })),
            (Traits::INHERITS_VELOCITY, self.inherited_velocity(role) != 0.0),
            (Traits::INHERITS_COLOR, inherits_color),
            (Traits::FOLLOWS_SPEED, emitter.follows_speed()),
            (
                Traits::SPINS,
                emitter.spins() || emitter.angle.is_some() || emitter.orientation == Some(Orientation::Tumble),
            ),
            (Traits::ANGLED, emitter.angle.is_some()),
            (Traits::SHAPED, emitter.is_shaped()),
            (Traits::ON_SURFACE, emitter.orientation == Some(Orientation::Surface)),
            (Traits::STOPS_SPINNING, emitter.spins() && meets_friction),
            (Traits::SPINS_UNEVENLY, emitter.spin.over_life.is_some()),
            (Traits::ORIENTED, emitter.orientation.is_some()),
            (Traits::HEADLESS, emitter.trail.as_ref().is_some_and(|trail| !trail.head)),
            (Traits::SCENERY, self.is_scenery(role.emitter)),
            (Traits::FEELS, emitter.search_radius().is_some()),
            (Traits::FLOCKS, emitter.flock.is_some()),
            (Traits::LIQUID, emitter.liquid.is_some()),
            (Traits::TAUT, emitter.liquid.is_some_and(|liquid| liquid.surface_tension > 0.0)),
            (Traits::FOAM, self.liquid_under(role.emitter).is_some()),
            (Traits::LIT, emitter.is_lit()),
            (Traits::COVERS, emitter.blend != Blend::Add || emitter.has_details()),
            (Traits::SHINES, emitter.light.is_some()),
            (Traits::SMOKE, emitter.is_volume() && emitter.blend == Blend::Alpha),
            (Traits::DETAILED, emitter.has_details()),
            (Traits::HAS_CUSTOM, emitter.wgsl.as_ref().is_some_and(Program::has_custom_state)),
        ];
        traits.into_iter().filter(|(_, holds)| *holds).map(|(which, _)| which).collect()
    }
}
