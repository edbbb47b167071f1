//! What one scene needs each time that it plays: its roles, its schedules and its rings. Arithmetic only.

use std::{collections::HashMap, sync::Arc};

use glam::Vec4;

use super::{
    as_run::as_run,
    features::Medium,
    foam::foam_parents,
    ring_specs::{RingSpec, share_out_ids},
    role::{Role, Source},
    scenery::Scenery,
    schedule::Schedule,
    step_groups::{StepGroup, step_groups},
};
use crate::{
    error::Error,
    scene::{
        Collider, Emitter, ForceKind, Scene, Shape, Solid, Surface,
        anchor::NEAR_ORIGIN,
        path::Tempo,
        population::{Census, ImpactBudget},
        reach::Reach,
    },
};

pub(crate) struct CompiledEffect {
    /// As it was given.
    pub authored: Scene,
    /// As it is run: with its foam, and then its scenery.
    pub scene: Scene,
    /// As its particles are counted: with each parameter at the most that its rings have room for.
    pub(super) sized: Scene,
    /// For each parameter, that value. It is infinite for one that takes no room.
    pub bounds: Vec<f32>,
    /// Whether any value has a parameter that changes where particles go, or how many there are.
    pub is_steered: bool,
    /// Whether any emitter follows the camera.
    pub has_followers: bool,
    /// Unless no bound follows from its scene.
    pub reach: Option<Reach>,
    /// Whether it meets the host's colliders, feels its wind or is born on its mesh.
    pub needs_the_host: bool,
    /// Whether a short replay gives the particles that it would have had, and nobody would miss it meanwhile.
    pub can_sleep: bool,
    /// Nothing that was born more than this many seconds ago matters.
    pub memory: f64,
    budget: ImpactBudget,
    /// The main scene's colliders that act on everything, if this is another scene.
    pub outer_colliders: Vec<Collider>,
    pub census: Census,
    pub roles: Vec<Role>,
    /// For each emitter.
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
    /// For each emitter, how many copies come before its first.
    pub(super) first_numbers: Vec<u32>,
    /// For each emitter of foam, its liquid's.
    foam_parents: Vec<usize>,
    /// For each emitter.
    pub(super) surfaces: Vec<Option<Surface>>,
    /// The emitters that draw them.
    holdouts: Vec<usize>,
    scenery: Scenery,
}

impl CompiledEffect {
    /// `main` is the main scene, unless this is that. What is costly and has not changed is taken from `earlier`.
    pub fn new(
        authored: &Scene,
        main: Option<&Scene>,
        budget: ImpactBudget,
        earlier: Option<&Self>,
    ) -> Result<Arc<Self>, Error> {
        authored.validate()?;
        let scenery = Scenery::new(authored, earlier.map(|earlier| &earlier.scenery));
        let outer_colliders = main.map(colliders_for_all).unwrap_or_default();
        let mut bounds = vec![f32::INFINITY; authored.parameters.len()];
        let defaults = authored.default_parameters();
        for index in authored.sizing_parameters() {
            bounds[index] = defaults[index].x.max(0.0);
        }
        Self::build(authored, outer_colliders, scenery, budget, bounds)
    }

    /// The same effect with room for these parameters. Its roles and its tables are as they were.
    pub fn with_room_for(&self, parameters: &[Vec4]) -> Result<Arc<Self>, Error> {
        // At least twice what it was, so that a parameter that creeps up seldom needs new rings.
        let raised = |(&bound, value): (&f32, &Vec4)| if value.x > bound { value.x.max(2.0 * bound) } else { bound };
        let bounds = self.bounds.iter().zip(parameters).map(raised).collect();
        Self::build(&self.authored, self.outer_colliders.clone(), self.scenery.clone(), self.budget, bounds)
    }

    fn build(
        authored: &Scene,
        outer_colliders: Vec<Collider>,
        scenery: Scenery,
        budget: ImpactBudget,
        bounds: Vec<f32>,
    ) -> Result<Arc<Self>, Error> {
        let scene = as_run(authored, &scenery);
        let sized = with_parameters_at(&bounds, &scene);
        let mut substeps = authored.substeps_by_emitter();
        let foam_parents: Vec<usize> = foam_parents(authored).collect();
        for &parent in &foam_parents {
            substeps.push(substeps[parent]);
        }
        let first_scenery = substeps.len();
        let of_liquids = scene.emitters[..first_scenery].iter().map(|emitter| emitter.liquid?.surface);
        let surfaces = of_liquids.chain(scenery.surfaces(authored)).collect();
        let of_colliders = (first_scenery..).zip(scenery.colliders(authored));
        let holdouts = of_colliders.filter(|(_, collider)| collider.holdout).map(|(emitter, _)| emitter).collect();
        substeps.resize(scene.emitters.len(), 1);
        let (step_groups, step_group_of) = step_groups(&substeps);

        let mut effect = Self {
            authored: authored.clone(),
            outer_colliders,
            census: Census::in_substeps(&sized, &substeps)?,
            roles: Vec::new(),
            schedules: Vec::new(),
            rings: Vec::new(),
            step_groups,
            step_group_of,
            emitters_by_name: by_name(&authored.emitters),
            travellers: (0..scene.emitters.len()).filter(|&it| scene.emitters[it].rate_by_distance > 0.0).collect(),
            first_numbers: first_numbers(&scene.emitters),
            scene,
            sized,
            is_steered: authored.has_steering_parameters(),
            has_followers: authored.emitters.iter().any(|emitter| emitter.follow.is_some()),
            reach: None,
            needs_the_host: false,
            can_sleep: false,
            memory: 0.0,
            bounds,
            budget,
            foam_parents,
            holdouts,
            surfaces,
            scenery,
        };
        effect.roles = effect.find_roles();
        for head in 0..effect.scene.emitters.len() {
            effect.add_family(head);
        }
        effect.fill_its_loop();
        effect.survey();
        share_out_ids(&mut effect.rings);
        Ok(Arc::new(effect))
    }

    fn survey(&mut self) {
        // A longer replay would keep an effect unseen for too many frames.
        const LONGEST_REPLAY: f64 = 30.0;

        let scene = &self.scene;
        let solids = || scene.colliders.iter().chain(&self.outer_colliders).map(|collider| &collider.solid);
        self.needs_the_host = solids().any(|solid| *solid == Solid::Host {})
            || scene.forces.iter().any(|force| matches!(force.kind, ForceKind::HostWind(_)))
            || scene.emitters.iter().any(|emitter| emitter.shape == Shape::Host {});
        self.reach = Reach::of(scene, &self.census.lineage, &self.outer_colliders);
        self.memory = f64::from(self.memory_steps()) / scene.step_rate;
        self.can_sleep = self.reach.is_some()
            && self.memory <= LONGEST_REPLAY
            && !solids().any(Solid::is_the_hosts)
            && scene.emitters.iter().all(|emitter| emitter.events.is_empty());
    }

    fn memory_steps(&self) -> u32 {
        self.step_groups.iter().map(|group| group.memory.div_ceil(group.substeps)).max().unwrap_or(0)
    }

    /// Whether it would meet the same colliders beside this main scene.
    pub fn suits(&self, main: &Scene) -> bool {
        self.outer_colliders == colliders_for_all(main)
    }

    /// Whether its shaders must take the rings for changing, even if code never moves it.
    pub fn is_dynamic(&self) -> bool {
        self.can_grow() || self.needs_the_host
    }

    /// Whether code can raise a parameter past the room that there is.
    fn can_grow(&self) -> bool {
        self.bounds.iter().any(|bound| bound.is_finite())
    }

    /// So that time 0 has all that the loops before it would have left.
    fn fill_its_loop(&mut self) {
        let tempo = self.scene.tempo(1);
        let Some(period) = tempo.loop_seconds() else { return };
        self.scene.prewarm += f64::from(self.memory_steps() / tempo.loop_steps + 1) * period;
    }

    fn add_family(&mut self, head: usize) {
        let family = self.census.lineage.family(head);
        let rooms = self.census.rooms(&self.sized, &self.outer_colliders, self.budget, &family, None);
        let births = &self.census.births[head];
        let step_rate = self.step_rate_of(head);
        let is_enabled = self.scene.emitters[head].enabled;
        let schedule = is_enabled.then(|| Schedule::new(births, self.tempo_of(head), rooms[0].slots));
        self.schedules.push(schedule.unwrap_or_default());

        let memory = (self.census.memory(&self.sized, &family) * step_rate).ceil() as u32;
        let memory = if is_enabled { memory } else { 0 };
        let last_birth =
            if self.is_scenery(head) || !is_enabled { 0 } else { (births.last() * step_rate + 1.0) as u32 };
        let group = &mut self.step_groups[self.step_group_of[head]];
        group.memory = group.memory.max(memory);
        group.last_birth = group.last_birth.max(last_birth);
        group.has_history |= self.scene.emitters[head].search_radius().is_some();
        group.has_events |= family.iter().any(|member| !self.scene.emitters[member.emitter].events.is_empty());

        if !births.is_empty() {
            for copy in 0..self.scene.emitters[head].copies {
                self.rings.extend(self.family_rings(&family, &rooms, Source::Schedule, copy));
            }
        }
    }

    /// Whether an emitter only draws a collider.
    pub(super) fn is_scenery(&self, emitter: usize) -> bool {
        emitter >= self.authored.emitters.len() + self.foam_parents.len()
    }

    /// If an emitter is foam, the one that gives it off.
    pub(super) fn liquid_under(&self, emitter: usize) -> Option<usize> {
        self.foam_parents.get(emitter.checked_sub(self.authored.emitters.len())?).copied()
    }

    pub(super) fn medium_of(&self, emitter: usize) -> Medium {
        match self.surfaces[emitter] {
            None if self.holdouts.contains(&emitter) => Medium::Holdout,
            None => Medium::Particles,
            Some(_) if self.is_scenery(emitter) => Medium::Glass,
            Some(surface) if surface.opaque => Medium::OpaqueLiquid,
            Some(_) => Medium::ClearLiquid,
        }
    }

    /// Whether any particle may be born so far from the scene's origin that it needs an anchor.
    pub fn reaches_far(&self) -> bool {
        self.scene.emitters.iter().any(|emitter| emitter.farthest_reach() >= NEAR_ORIGIN)
    }

    pub fn tempo_of(&self, emitter: usize) -> Tempo {
        self.scene.tempo(self.step_groups[self.step_group_of[emitter]].substeps)
    }

    /// With its substeps.
    pub fn step_rate_of(&self, emitter: usize) -> f64 {
        self.census.step_rates[emitter]
    }

    /// Each with its index. Those past the scene's own are the main scene's.
    pub fn colliders_of(&self, emitter: usize) -> impl Iterator<Item = (usize, &Collider)> {
        let all = self.scene.colliders.iter().chain(&self.outer_colliders).enumerate();
        all.filter(move |(_, it)| !self.is_scenery(emitter) && self.scene.emitters[emitter].is_among(&it.emitters))
    }

    /// Whether particles born under `other` can live on under this.
    pub fn can_adopt(&self, other: &Self) -> bool {
        self.timing() == other.timing()
            && self.reaches_far() == other.reaches_far()
            && self.rings == other.rings
            && self.schedules == other.schedules
            && self.stored_state() == other.stored_state()
            && self.lifetimes() == other.lifetimes()
    }

    fn timing(&self) -> impl PartialEq {
        let memories: Vec<u32> = self.step_groups.iter().map(|group| group.memory).collect();
        (self.scene.seed, self.scene.prewarm, self.scene.step_rate, &self.census.step_rates, memories)
    }

    fn stored_state(&self) -> Vec<impl PartialEq> {
        let stored = |role: &Role| (role.emitter, role.source, role.generation, Vec::from_iter(role.traits.columns()));
        self.roles.iter().map(stored).collect()
    }

    /// Of the particles, and of their trails.
    fn lifetimes(&self) -> Vec<impl PartialEq> {
        let emitters = self.scene.emitters.iter().zip(&self.census.step_rates);
        emitters.map(|(it, &rate)| (&it.lifetime, it.trail.as_ref().map(|trail| trail.points(rate)))).collect()
    }
}

fn with_parameters_at(bounds: &[f32], scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    for (parameter, &bound) in scene.parameters.values_mut().zip(bounds).filter(|(_, bound)| bound.is_finite()) {
        *parameter = bound.into();
    }
    scene.with_lifetimes_scaled()
}

fn colliders_for_all(main: &Scene) -> Vec<Collider> {
    main.colliders
        .iter()
        .filter(|collider| collider.animation.enabled && collider.emitters.is_none())
        .cloned()
        .collect()
}

fn by_name(emitters: &[Emitter]) -> HashMap<String, Vec<usize>> {
    let mut indices: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, emitter) in emitters.iter().enumerate() {
        indices.entry(emitter.name.clone()).or_default().push(index);
    }
    indices
}

fn first_numbers(emitters: &[Emitter]) -> Vec<u32> {
    let mut firsts = Vec::new();
    let mut next = 0;
    for emitter in emitters {
        firsts.push(next);
        next += emitter.copies;
    }
    firsts
}
