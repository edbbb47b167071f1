//! What one scene needs each time that it plays: its rings, their sizes and their roles. Arithmetic only.

use std::{collections::HashMap, sync::Arc};

use super::{scenery::Scenery, schedule::Schedule, traits::Traits};
use crate::{
    error::Error,
    scene::{
        Blend, Collider, Orientation, Scene, Space,
        anchor::NEAR_ORIGIN,
        lineage::{Link, Member},
        population::{Census, ImpactBudget, Room},
    },
};

/// An emitter, with one source of births.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Role {
    pub emitter: usize,
    pub source: Source,
    pub generation: u32,
    pub traits: Traits,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Schedule,
    Code,
    Link(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct RingSpec {
    pub role: usize,
    /// The emitter at the head of its family, and which of its copies.
    pub head: usize,
    pub copy: u32,
    pub room: Room,
    /// How far before it in the list its parent is, or 0.
    pub parent_back: usize,
    /// Whether it holds that ring's trails, and no particles.
    pub is_trail: bool,
    /// Its emitter's place in the file, counting copies.
    pub number: u32,
    /// A particle's id is its birth number times the step, plus the offset. So rings with one number share no id.
    pub id_step: u64,
    pub id_offset: u64,
}

/// The emitters of a scene that cut each of its steps into the same number of substeps. Steps here are those substeps.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepGroup {
    pub substeps: u32,
    /// Nothing born more than this many steps ago matters.
    pub memory: u32,
    /// Whether its particles feel each other, so that the dead still matter through the living.
    pub has_history: bool,
    /// The step of the last of the emitters' own births.
    pub last_birth: u32,
}

impl StepGroup {
    /// One for each different number of substeps, and each emitter's place among them.
    fn all(substeps: &[u32]) -> (Vec<Self>, Vec<usize>) {
        let mut different = if substeps.is_empty() { vec![1] } else { substeps.to_vec() };
        different.sort_unstable();
        different.dedup();
        let places = substeps.iter().map(|own| different.partition_point(|other| other < own)).collect();
        (different.into_iter().map(|substeps| Self { substeps, ..Self::default() }).collect(), places)
    }
}

/// Particles that code fires have ids from here up.
pub(crate) const FIRST_ID_FROM_CODE: u64 = 1 << 63;

pub(crate) struct CompiledEffect {
    /// As it was given.
    pub own_scene: Scene,
    /// As it is run: with its scenery.
    pub scene: Scene,
    /// The main scene's colliders that act on everything, if this is another scene.
    outer_colliders: Vec<Collider>,
    pub census: Census,
    /// One for each emitter's own births, then one for its births from code, then one for each link.
    pub roles: Vec<Role>,
    pub schedules: Vec<Schedule>,
    /// For the emitters' own births, and all that descends from them.
    pub rings: Vec<RingSpec>,
    /// From the fewest substeps. There is at least one.
    pub step_groups: Vec<StepGroup>,
    /// For each emitter.
    pub step_group_of: Vec<usize>,
    pub emitters_by_name: HashMap<String, Vec<usize>>,
    /// The emitters that have a rate by distance.
    pub travellers: Vec<usize>,
    /// The emitters past these draw the colliders.
    pub own_emitters: usize,
    first_numbers: Vec<u32>,
    scenery: Scenery,
}

impl CompiledEffect {
    pub fn new(
        scene: &Scene,
        main: Option<&Scene>,
        budget: ImpactBudget,
        earlier: Option<&Self>,
    ) -> Result<Arc<Self>, Error> {
        scene.validate()?;
        let scenery = Scenery::new(scene, earlier.map(|earlier| &earlier.scenery));
        let (own_scene, own_emitters, scene) = (scene.clone(), scene.emitters.len(), &as_run(scene, &scenery));
        let emitters = &scene.emitters;
        let mut substeps = own_scene.substeps_by_emitter();
        substeps.resize(emitters.len(), 1);
        let census = Census::in_substeps(scene, &substeps)?;
        let (step_groups, step_group_of) = StepGroup::all(&substeps);
        let for_all =
            |main: &Scene| main.colliders.iter().filter(|collider| collider.emitters.is_none()).cloned().collect();
        let mut compiled = Self {
            own_scene,
            scene: scene.clone(),
            outer_colliders: main.map(for_all).unwrap_or_default(),
            roles: Vec::new(),
            schedules: Vec::new(),
            rings: Vec::new(),
            own_emitters,
            step_groups,
            step_group_of,
            emitters_by_name: HashMap::new(),
            travellers: (0..emitters.len()).filter(|&index| emitters[index].rate_by_distance > 0.0).collect(),
            first_numbers: emitters
                .iter()
                .scan(0, |next, it| Some(std::mem::replace(next, *next + it.copies)))
                .collect(),
            census,
            scenery,
        };
        compiled.roles = compiled.find_roles();
        for (index, emitter) in emitters.iter().enumerate() {
            if index < own_emitters {
                compiled.emitters_by_name.entry(emitter.name.clone()).or_default().push(index);
            }
            compiled.add_family(index, budget);
        }

        let mut sharing: HashMap<u32, u64> = HashMap::new();
        for ring in compiled.rings.iter_mut().filter(|ring| !ring.is_trail) {
            let earlier = sharing.entry(ring.number).or_default();
            ring.id_offset = std::mem::replace(earlier, *earlier + 1);
        }
        compiled.rings.iter_mut().for_each(|ring| ring.id_step = sharing[&ring.number]);
        Ok(Arc::new(compiled))
    }

    fn add_family(&mut self, head: usize, budget: ImpactBudget) {
        let (family, births) = (self.census.lineage.family(head), &self.census.births[head]);
        let rooms = self.census.rooms(&self.scene, &self.outer_colliders, budget, &family, None);
        let step_rate = self.step_rate_of(head);
        self.schedules.push(Schedule::new(births, step_rate, rooms[0].slots));
        let step_group = &mut self.step_groups[self.step_group_of[head]];
        step_group.memory = step_group.memory.max((self.census.memory(&self.scene, &family) * step_rate).ceil() as u32);
        step_group.has_history |= self.scene.emitters[head].search_radius().is_some();
        if head < self.own_emitters {
            step_group.last_birth = step_group.last_birth.max((births.last() * step_rate + 1.0) as u32);
        }
        let copies = if births.is_empty() { 0 } else { self.scene.emitters[head].copies };
        for copy in 0..copies {
            self.rings.extend(self.specs(&family, &rooms, head, copy));
        }
    }

    /// The rings for up to `births` from code within [`StepGroup::memory`].
    pub fn rings_for_code(&self, head: usize, copy: u32, births: u64) -> Vec<RingSpec> {
        let family = self.census.lineage.family(head);
        let rooms = self.census.rooms(&self.scene, &self.outer_colliders, ImpactBudget::Small, &family, Some(births));
        self.specs(&family, &rooms, self.scene.emitters.len() + head, copy)
    }

    fn specs(&self, family: &[Member], rooms: &[Room], head_role: usize, copy: u32) -> Vec<RingSpec> {
        let spec = |(place, (member, room)): (usize, (&Member, &Room))| RingSpec {
            role: member.from.map_or(head_role, |(_, link)| 2 * self.scene.emitters.len() + link),
            head: family[0].emitter,
            copy,
            room: Room { slots: room.slots.max(1), ..*room },
            parent_back: member.from.map_or(0, |(parent, _)| place - parent),
            number: self.first_numbers[member.emitter] + copy % self.scene.emitters[member.emitter].copies,
            is_trail: false,
            id_step: 1,
            id_offset: 0,
        };
        let mut specs: Vec<RingSpec> = family.iter().zip(rooms).enumerate().map(spec).collect();
        for (place, member) in family.iter().enumerate() {
            let Some(trail) = &self.scene.emitters[member.emitter].trail else { continue };
            let (Room { slots, most_alive }, points) =
                (specs[place].room, u64::from(trail.points(self.step_rate_of(member.emitter)).1));
            let room = Room { slots: slots.saturating_mul(points), most_alive: most_alive.saturating_mul(points - 1) };
            specs.push(RingSpec { room, parent_back: specs.len() - place, is_trail: true, ..specs[place] });
        }
        specs
    }

    /// Whether any particle may be born so far from the scene's origin that it needs an anchor.
    pub fn reaches_far(&self) -> bool {
        self.scene.emitters.iter().any(|emitter| emitter.farthest_reach() >= NEAR_ORIGIN)
    }

    /// With its substeps.
    pub fn step_rate_of(&self, emitter: usize) -> f64 {
        self.census.step_rates[emitter]
    }

    pub fn colliders_of(&self, emitter: usize) -> impl Iterator<Item = (usize, &Collider)> {
        let all = self.scene.colliders.iter().chain(&self.outer_colliders).enumerate();
        all.filter(move |(_, collider)| {
            emitter < self.own_emitters && self.scene.emitters[emitter].is_among(&collider.emitters)
        })
    }

    pub fn link_of(&self, role: &Role) -> Option<&Link> {
        if let Source::Link(link) = role.source { Some(&self.census.lineage.links[link]) } else { None }
    }

    pub fn inherited_velocity(&self, role: &Role) -> f32 {
        let given = self.link_of(role).and_then(|link| link.sub.inherit_velocity);
        given.unwrap_or(self.scene.emitters[role.emitter].inherit_velocity)
    }

    fn find_roles(&self) -> Vec<Role> {
        let (emitters, lineage) = (0..self.scene.emitters.len(), &self.census.lineage);
        let own = [Source::Schedule, Source::Code]
            .into_iter()
            .flat_map(|it| emitters.clone().map(move |emitter| (emitter, it, 0)));
        let linked = lineage
            .links
            .iter()
            .enumerate()
            .map(|(index, it)| (it.child, Source::Link(index), lineage.depths[it.parent] + 1));
        let role = |(emitter, source, generation)| {
            let role = Role { emitter, source, generation, traits: Traits::empty() };
            Role { traits: self.traits_of(&role), ..role }
        };
        own.chain(linked).map(role).collect()
    }

    fn traits_of(&self, role: &Role) -> Traits {
        let (emitter, link) = (&self.scene.emitters[role.emitter], self.link_of(role));
        let is_steady = role.source == Source::Schedule && self.census.births[role.emitter].is_steady();
        let kills = self.colliders_of(role.emitter).map(|(_, collider)| collider.kill).max();
        let (has_program, inherits_color) = (emitter.wgsl.is_some(), link.is_some_and(|link| link.sub.inherit_color));
        let colored_shape = emitter.shape.mesh().is_some_and(|source| source.mesh().has_colors());
        let meets_friction = self.colliders_of(role.emitter).any(|(_, it)| it.friction > 0.0 && !it.kill);
        let traits = [
            // An event must be found in exactly one step, which takes ages that agree from step to step.
            (
                Traits::TIMED,
                !is_steady || has_program || kills == Some(true) || emitter.sub_emitters().next().is_some(),
            ),
            (Traits::NUMBERED, link.is_some()),
            (Traits::TINTED, has_program || inherits_color || colored_shape),
            (Traits::SCALED, has_program),
            (Traits::MORTAL, has_program || kills == Some(true)),
            (Traits::BOUNCES, kills.is_some()),
            (Traits::COUNTS_IMPACTS, kills.is_some() && !emitter.on_collision.is_empty()),
            (Traits::LOCAL, emitter.space == Space::Local),
            (Traits::MOVES, emitter.moves()),
            (Traits::INHERITS_VELOCITY, self.inherited_velocity(role) != 0.0),
            (Traits::INHERITS_COLOR, inherits_color),
            (Traits::FOLLOWS_SPEED, emitter.size.by_speed.is_some() || emitter.color.by_speed.is_some()),
            (Traits::SPINS, emitter.spins() || (emitter.orientation == Some(Orientation::Tumble))),
            (Traits::STOPS_SPINNING, emitter.spins() && meets_friction),
            (Traits::SPINS_UNEVENLY, emitter.spin.over_life.is_some()),
            (Traits::ORIENTED, emitter.orientation.is_some()),
            (Traits::HEADLESS, emitter.trail.as_ref().is_some_and(|trail| !trail.head)),
            (Traits::SCENERY, role.emitter >= self.own_emitters),
            (Traits::FEELS, emitter.search_radius().is_some()),
            (Traits::FLOCKS, emitter.flock.is_some()),
            (Traits::LIQUID, emitter.liquid.is_some()),
            (Traits::LIT, emitter.is_lit()),
            (Traits::COVERS, emitter.blend != Blend::Add),
        ];
        traits.into_iter().filter(|(_, holds)| *holds).map(|(which, _)| which).collect()
    }

    /// Whether particles born under `other` can live on under this.
    pub fn can_adopt(&self, other: &Self) -> bool {
        let timing = |it: &Self| {
            let memories: Vec<u32> = it.step_groups.iter().map(|step_group| step_group.memory).collect();
            (it.scene.seed, it.scene.prewarm, it.scene.step_rate, it.census.step_rates.clone(), memories)
        };
        let stored =
            |role: &Role| (role.emitter, role.source, role.generation, role.traits.columns().collect::<Vec<_>>());
        let lifetimes = |it: &Self| {
            it.scene
                .emitters
                .iter()
                .zip(&it.census.step_rates)
                .map(|(emitter, &step_rate)| {
                    (emitter.lifetime.clone(), emitter.trail.as_ref().map(|trail| trail.points(step_rate)))
                })
                .collect::<Vec<_>>()
        };
        timing(self) == timing(other)
            && self.reaches_far() == other.reaches_far()
            && (&self.rings, &self.schedules) == (&other.rings, &other.schedules)
            && self.roles.iter().map(stored).eq(other.roles.iter().map(stored))
            && lifetimes(self) == lifetimes(other)
    }
}

fn as_run(given: &Scene, scenery: &Scenery) -> Scene {
    let mut scene = given.clone();
    for emitter in scene.emitters.iter_mut().filter(|emitter| emitter.flock.is_some() && emitter.has_solid_meshes()) {
        emitter.orientation.get_or_insert(Orientation::Velocity);
    }
    scene.emitters.extend(scenery.emitters(given));
    scene
}
