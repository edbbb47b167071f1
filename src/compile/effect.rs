//! What one scene needs each time that it plays: its roles, its schedules and its rings. Arithmetic only.

use std::{collections::HashMap, sync::Arc};

use super::{
    ring_specs::{RingSpec, share_out_ids},
    role::{Role, Source},
    scenery::Scenery,
    schedule::Schedule,
    step_groups::{StepGroup, step_groups},
};
use crate::{
    error::Error,
    scene::{
        Blend, Collider, Emitter, MeshSource, Orientation, Scene,
        anchor::NEAR_ORIGIN,
        population::{Census, ImpactBudget},
    },
};

pub(crate) struct CompiledEffect {
    /// As it was given.
    pub authored: Scene,
    /// As it is run: with its scenery.
    pub scene: Scene,
    /// The main scene's colliders that act on everything, if this is another scene.
    pub(super) outer_colliders: Vec<Collider>,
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
        let scene = as_run(authored, &scenery);
        let mut substeps = authored.substeps_by_emitter();
        substeps.resize(scene.emitters.len(), 1);
        let (step_groups, step_group_of) = step_groups(&substeps);

        let mut effect = Self {
            authored: authored.clone(),
            outer_colliders: main.map(colliders_for_all).unwrap_or_default(),
            census: Census::in_substeps(&scene, &substeps)?,
            roles: Vec::new(),
            schedules: Vec::new(),
            rings: Vec::new(),
            step_groups,
            step_group_of,
            emitters_by_name: by_name(&authored.emitters),
            travellers: (0..scene.emitters.len()).filter(|&it| scene.emitters[it].rate_by_distance > 0.0).collect(),
            first_numbers: first_numbers(&scene.emitters),
            scene,
            scenery,
        };
        effect.roles = effect.find_roles();
        for head in 0..effect.scene.emitters.len() {
            effect.add_family(head, budget);
        }
        share_out_ids(&mut effect.rings);
        Ok(Arc::new(effect))
    }

    fn add_family(&mut self, head: usize, budget: ImpactBudget) {
        let family = self.census.lineage.family(head);
        let rooms = self.census.rooms(&self.scene, &self.outer_colliders, budget, &family, None);
        let births = &self.census.births[head];
        let step_rate = self.step_rate_of(head);
        self.schedules.push(Schedule::new(births, step_rate, rooms[0].slots));

        let memory = (self.census.memory(&self.scene, &family) * step_rate).ceil() as u32;
        let last_birth = if self.is_scenery(head) { 0 } else { (births.last() * step_rate + 1.0) as u32 };
        let group = &mut self.step_groups[self.step_group_of[head]];
        group.memory = group.memory.max(memory);
        group.last_birth = group.last_birth.max(last_birth);
        group.has_history |= self.scene.emitters[head].search_radius().is_some();

        if !births.is_empty() {
            for copy in 0..self.scene.emitters[head].copies {
                self.rings.extend(self.family_rings(&family, &rooms, Source::Schedule, copy));
            }
        }
    }

    /// Whether an emitter only draws a collider.
    pub(super) fn is_scenery(&self, emitter: usize) -> bool {
        emitter >= self.authored.emitters.len()
    }

    /// Whether any particle may be born so far from the scene's origin that it needs an anchor.
    pub fn reaches_far(&self) -> bool {
        self.scene.emitters.iter().any(|emitter| emitter.farthest_reach() >= NEAR_ORIGIN)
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

fn as_run(authored: &Scene, scenery: &Scenery) -> Scene {
    let mut scene = authored.clone();
    for emitter in &mut scene.emitters {
        emitter.orientation = emitter.orientation.or(usual_orientation(emitter));
        map_meshes(emitter);
        if emitter.decal && emitter.blend == Blend::Opaque {
            emitter.blend = Blend::Alpha;
        }
    }
    scene.emitters.extend(scenery.emitters(authored));
    scene
}

/// A sprite takes the place of a mesh's own textures.
fn map_meshes(emitter: &mut Emitter) {
    if !emitter.maps_its_meshes() {
        return;
    }
    let replaces_textures = emitter.sprite.is_some() && !emitter.has_quads();
    for source in emitter.meshes.iter_mut().filter(|source| !source.is_quad()) {
        let mesh = source.mesh();
        if !mesh.wears_sprite() && (replaces_textures || mesh.textures.is_empty()) {
            *source = MeshSource::Custom(mesh.for_a_sprite());
        }
    }
}

fn usual_orientation(emitter: &Emitter) -> Option<Orientation> {
    if emitter.flock.is_some() && emitter.has_solid_meshes() {
        return Some(Orientation::Velocity);
    }
    if emitter.decal {
        return Some(Orientation::Surface);
    }
    let band = emitter.meshes.iter().find_map(|source| source.mesh().band.clone())?;
    Some(if band.is_upright() { Orientation::Fixed } else { Orientation::Camera })
}

fn colliders_for_all(main: &Scene) -> Vec<Collider> {
    main.colliders.iter().filter(|collider| collider.emitters.is_none()).cloned().collect()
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
