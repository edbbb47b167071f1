//! How many slots a scene's particles need, worked out from its numbers, so that nobody has to guess a capacity.
//!
//! Where random lifetimes decide a count, the margin is four times the root of the number of particles
//! involved. By Hoeffding's inequality, that is passed with a chance under e^-32.

use super::{
    Collider, Emitter, Pick, Scene,
    births::Births,
    lineage::{Lineage, Link, Member, Trigger},
};
use crate::error::problem::Problem;

/// A picture lags the simulation by up to a step, and births within a step are not in order of time.
const SLACK_STEPS: f64 = 2.0;

/// An elastic ball in a small box has an impact in every step. Where room for that is too much, it is allowed this many.
const IMPACTS_A_SECOND: f64 = 6.0;

/// How freely the children of impacts are given slots. A child emitter's `capacity` overrides it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ImpactBudget {
    /// For the main scene's own births.
    Ample,
    /// For the same, on a device that cannot hold that.
    Shared,
    /// For spawned effects and bursts from code, of which there can be thousands.
    Small,
}

impl ImpactBudget {
    /// The most slots with which a link gets its true bound, and the least that it gets otherwise.
    fn slots(self, links: usize, copies: u32) -> (f64, f64) {
        const LEAST: f64 = 1024.0;

        let (most, least) = match self {
            Self::Ample => (524_288.0, 65_536.0),
            Self::Shared => (0.0, 65_536.0 / links as f64),
            Self::Small => (0.0, 0.0),
        };
        (most / f64::from(copies), (least / f64::from(copies)).floor().max(LEAST))
    }
}

impl Link {
    /// About how many of one parent's impacts can have children, if it bounces until it has lost 98% of its speed.
    pub fn impacts_in_a_life<'a>(&self, parent: &Emitter, colliders: impl Iterator<Item = &'a Collider>) -> f64 {
        let bounces = |collider: &Collider| {
            if collider.kill { 1.0 } else { 2.0 + 0.02f64.log(collider.restitution.into()).abs() }
        };
        let most =
            (1.0 + IMPACTS_A_SECOND * parent.lifetimes().longest).min(self.sub.limit.map_or(f64::INFINITY, f64::from));
        colliders.map(bounces).fold(0.0, f64::max).min(most)
    }
}

pub(crate) struct Lifetimes {
    pub shortest: f64,
    pub mean: f64,
    pub longest: f64,
}

impl Emitter {
    pub(crate) fn lifetimes(&self) -> Lifetimes {
        let (shortest, mean, longest) = match &self.lifetime.pick {
            None => (1.0, 1.0, 1.0),
            Some(Pick::Constant(seconds)) => (*seconds, *seconds, *seconds),
            Some(Pick::Range { min, max }) => (*min, (min + max) / 2.0, *max),
            Some(Pick::Palette { values, weights }) => (
                values.iter().copied().fold(f32::MAX, f32::min),
                values.iter().zip(super::shares(weights, values.len())).map(|(value, share)| value * share).sum(),
                values.iter().copied().fold(0.0, f32::max),
            ),
        };
        let over_time = || self.lifetime.over_time.iter().flat_map(|curve| &curve.keys).copied();
        let most = over_time().reduce(f32::max).unwrap_or(1.0);
        // Code may lower a parameter at any time.
        let least = if self.lifetime.parameter.is_some() { 0.0 } else { over_time().reduce(f32::min).unwrap_or(1.0) };
        Lifetimes { shortest: (shortest * least).into(), mean: (mean * most).into(), longest: (longest * most).into() }
    }

    /// The seconds for which a particle's trail outlasts it.
    pub(crate) fn afterlife(&self) -> f64 {
        self.trail.as_ref().map_or(0.0, |trail| trail.length.into())
    }

    /// The longest that any of its particles shows, in seconds.
    pub(crate) fn longest_shown(&self) -> f64 {
        self.lifetimes().longest + self.afterlife()
    }

    pub(crate) fn most_kept(&self) -> f64 {
        self.capacity.map_or(f64::INFINITY, |capacity| capacity as f64)
    }
}

/// What one member of a family needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Room {
    pub slots: u64,
    /// Sizes the lists of instances. Random lifetimes leave dead particles among the living, so it can be less.
    pub most_alive: u64,
}

/// A scene's births, emitter by emitter and family by family.
pub(crate) struct Census {
    pub lineage: Lineage,
    pub births: Vec<Births>,
    /// For each emitter. The members of a family have the same one.
    pub step_rates: Vec<f64>,
}

impl Census {
    /// Leaves out liquids' substeps, which follow from it.
    pub fn new(scene: &Scene) -> Result<Self, Box<Problem>> {
        Self::in_substeps(scene, &vec![1; scene.emitters.len()])
    }

    pub fn in_substeps(scene: &Scene, substeps: &[u32]) -> Result<Self, Box<Problem>> {
        let lineage = Lineage::new(scene)?;
        let step_rates: Vec<f64> = substeps.iter().map(|&count| scene.step_rate * f64::from(count)).collect();
        let births_of = |(index, emitter): (usize, &Emitter)| {
            let rate_factor = emitter.rate_factor.as_ref().map_or(1.0, |factor| scene.factor_of(factor));
            Births::new(emitter, lineage.has_parent(index), rate_factor.into(), scene.tempo(substeps[index]))
        };
        let births = scene.emitters.iter().enumerate().map(births_of).collect();
        Ok(Self { lineage, births, step_rates })
    }

    /// The longest that a birth at the head of `family` can matter, in seconds.
    pub fn memory(&self, scene: &Scene, family: &[Member]) -> f64 {
        let mut ends: Vec<f64> = Vec::new();
        for member in family {
            let own = scene.emitters[member.emitter].longest_shown() + SLACK_STEPS / self.step_rates[member.emitter];
            ends.push(own + member.from.map_or(0.0, |(parent, _)| ends[parent]));
        }
        ends.into_iter().fold(0.0, f64::max)
    }

    /// The room for each member. `ordered` is the most births from code within the family's memory, or `None` for
    /// the head's own births. `outer_colliders` is what the particles meet beside the scene's own colliders.
    pub fn rooms(
        &self,
        scene: &Scene,
        outer_colliders: &[Collider],
        budget: ImpactBudget,
        family: &[Member],
        ordered: Option<u64>,
    ) -> Vec<Room> {
        let own = &self.births[family[0].emitter];
        let at_head = |seconds| ordered.map_or_else(|| own.most_within(seconds), |births| births as f64);
        let links = &self.lineage.links;
        let (affordable, allowance) = budget.slots(links.len(), scene.emitters[family[0].emitter].copies);
        let spare_slots = vec![allowance; family.len()];
        let step_rate = self.step_rates[family[0].emitter];
        let mut tree = Tree { scene, step_rate, outer_colliders, family, links, spare_slots, at_head: &at_head };
        tree.afford_true_bounds(affordable);
        let room = |(place, member): (usize, &Member)| {
            let emitter = &scene.emitters[member.emitter];
            if tree.is_switched_off(place) {
                return Room { slots: 0, most_alive: 0 };
            }
            let life = emitter.lifetimes();
            let slots = tree.most_within(place, tree.seconds_in_a_slot(member.emitter)).min(emitter.most_kept());
            let streamed = (place == 0 && ordered.is_none() && life.shortest < life.longest).then(|| {
                own.most_within_each(emitter.longest_shown(), life.mean + emitter.afterlife())
                    + 4.0 * slots.sqrt()
                    + 2.0
            });
            Room { slots: slots.ceil() as u64, most_alive: streamed.unwrap_or(slots).min(slots).ceil() as u64 }
        };
        family.iter().enumerate().map(room).collect()
    }
}

struct Tree<'a> {
    scene: &'a Scene,
    step_rate: f64,
    outer_colliders: &'a [Collider],
    family: &'a [Member],
    links: &'a [Link],
    /// For each member that is born of impacts, the slots that it may have even if it is unlikely to need them.
    spare_slots: Vec<f64>,
    at_head: &'a dyn Fn(f64) -> f64,
}

impl Tree<'_> {
    /// Such a member keeps a ring, so that the other rings keep their seeds.
    fn is_switched_off(&self, place: usize) -> bool {
        let Member { emitter, from } = self.family[place];
        !self.scene.emitters[emitter].enabled || from.is_some_and(|(parent, _)| self.is_switched_off(parent))
    }

    /// Lifts the allowance of each link whose true bound takes at most `slots`, with all that descends from it.
    fn afford_true_bounds(&mut self, slots: f64) {
        for (place, slots_each) in self.slots_for_each_birth().into_iter().enumerate() {
            let Member { emitter, from: Some((_, link)) } = self.family[place] else { continue };
            if self.links[link].trigger == Trigger::Impact {
                let allowance = std::mem::replace(&mut self.spare_slots[place], f64::INFINITY);
                if self.most_within(place, self.seconds_in_a_slot(emitter)) * slots_each > slots {
                    self.spare_slots[place] = allowance;
                }
            }
        }
    }

    /// For each member, about how many slots one particle takes, with its trail and its descendants.
    fn slots_for_each_birth(&self) -> Vec<f64> {
        let points = |member: &Member| {
            let trail = self.scene.emitters[member.emitter].trail.as_ref();
            trail.map_or(0, |trail| trail.points(self.step_rate).1)
        };
        let mut slots: Vec<f64> = self.family.iter().map(|member| f64::from(1 + points(member))).collect();
        for (place, member) in self.family.iter().enumerate().rev() {
            let Some((parent_place, link)) = member.from else { continue };
            let link = &self.links[link];
            let parent = &self.scene.emitters[link.parent];
            let events = match link.trigger {
                Trigger::Death => 1.0,
                Trigger::Impact => link.impacts_in_a_life(parent, self.colliders_of(parent)),
                Trigger::Life => link.sub.seconds_of(parent.lifetimes().longest) * f64::from(link.sub.times_a_second()),
            };
            slots[parent_place] += slots[place] * events * f64::from(link.sub.count);
        }
        slots
    }

    fn seconds_in_a_slot(&self, emitter: usize) -> f64 {
        self.scene.emitters[emitter].longest_shown() + SLACK_STEPS / self.step_rate
    }

    fn colliders_of(&self, emitter: &Emitter) -> impl Iterator<Item = &Collider> {
        self.scene.colliders_on(emitter).chain(self.outer_colliders)
    }

    /// The most births of one member in any `seconds`.
    fn most_within(&self, place: usize, seconds: f64) -> f64 {
        let Some((parent_place, link)) = self.family[place].from else { return (self.at_head)(seconds) };
        let Link { parent, trigger, ref sub, .. } = self.links[link];
        let parent = &self.scene.emitters[parent];
        let parents = |seconds| self.most_within(parent_place, seconds);
        let life = parent.lifetimes();
        let colliders = || self.colliders_of(parent);
        let can_die_together =
            || parent.wgsl.is_some() || parent.lifetime.is_directed() || colliders().any(|collider| collider.kill);

        let events = match trigger {
            Trigger::Death if can_die_together() => parents(seconds + life.longest),
            Trigger::Death => {
                let possible = parents(seconds + life.longest - life.shortest);
                possible.min(parents(seconds) + 4.0 * possible.sqrt())
            }
            Trigger::Impact => {
                let span = seconds.min(life.longest);
                let most = match colliders().map(|collider| collider.kill).min() {
                    None => 0.0,
                    Some(true) => 1.0,
                    Some(false) => (span * self.step_rate + 1.0).min(sub.limit.map_or(f64::INFINITY, f64::from)),
                };
                let in_a_life = self.links[link].impacts_in_a_life(parent, colliders());
                let touched = parents(seconds + life.longest);
                let likely = (parents(seconds) * in_a_life).min(touched * (1.0 + IMPACTS_A_SECOND * span)).max(touched);
                let capacity = self.scene.emitters[self.family[place].emitter].capacity;
                let spare = capacity.map_or(self.spare_slots[place], |capacity| capacity as f64);
                (touched * most).min(likely.max(spare / f64::from(sub.count)))
            }
            Trigger::Life => {
                let rate = f64::from(sub.times_a_second());
                let window = sub.seconds_of(life.longest);
                let touched = parents(seconds + window);
                (touched * (rate * seconds.min(window)).ceil()).min(parents(window) * rate * seconds + touched)
            }
        };
        events * f64::from(sub.count)
    }
}
