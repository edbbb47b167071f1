//! Loads, edits and unloads. Each makes a new library, and new buffers and passes to go with it.
//!
//! All of that is made beside what is playing, so a failure changes nothing, and another thread can do it. An effect
//! that has not changed is not compiled again, and nor are its pictures filtered or its pipelines built.

use std::sync::Arc;

use super::{Effects, instance::EffectInstance};
use crate::{
    compile::{effect::CompiledEffect, library::EffectLibrary},
    error::Error,
    render::draw_pipeline::start_trial_pipelines,
    scene::{Scene, population::ImpactBudget},
    simulate::{host_inputs::HostInputs, step::Simulation},
    storage::rings::{Packing, RingAllocator},
};

/// A new scene for one place in the library. An effect that is unloaded leaves an empty one.
#[derive(Clone)]
pub(super) struct Change {
    pub index: usize,
    pub scene: Arc<Scene>,
}

/// Buffers for the rings, and the passes of a step over those, whose pipelines may still be compiling.
pub(super) struct Housing {
    pub packing: Packing,
    pub simulation: Simulation,
}

impl Housing {
    pub fn new(
        rings: &RingAllocator,
        library: &Arc<EffectLibrary>,
        seats: usize,
        requests: usize,
        host_inputs: &HostInputs,
    ) -> Result<Self, Error> {
        let packing = rings.pack(library, seats, requests)?;
        packing.storage.check_room_for_lists()?;
        Self::around(packing, host_inputs)
    }

    pub fn around(packing: Packing, host_inputs: &HostInputs) -> Result<Self, Error> {
        Ok(Self { simulation: Simulation::start(&packing.storage, host_inputs.clone())?, packing })
    }
}

pub(super) fn changed_library(
    old: &EffectLibrary,
    changes: &[Change],
    budget: ImpactBudget,
    must_be_dynamic: bool,
) -> Result<Arc<EffectLibrary>, Error> {
    let mut effects = old.effects.clone();
    for Change { index, scene } in changes {
        let (main, budget) = if *index == 0 { (None, budget) } else { (Some(&effects[0].scene), ImpactBudget::Small) };
        let compiled = CompiledEffect::new(scene, main, budget, effects.get(*index).map(Arc::as_ref))?;
        // A load before it may have failed.
        while effects.len() <= *index {
            effects.push(CompiledEffect::new(&Scene::default(), Some(&effects[0].scene), ImpactBudget::Small, None)?);
        }
        effects[*index] = compiled;
    }
    let (main, others) = effects.split_first_mut().expect("the main scene never leaves");
    for effect in others.iter_mut().filter(|effect| !effect.suits(&main.scene)) {
        *effect = CompiledEffect::new(&effect.authored, Some(&main.scene), ImpactBudget::Small, Some(effect))?;
    }
    let has_effects_to_spawn = !others.is_empty();
    let is_dynamic = must_be_dynamic || has_effects_to_spawn || old.is_dynamic || main.is_dynamic();
    EffectLibrary::new(&old.gpu, effects, is_dynamic, Some(old))
}

/// Copies of the playing effects whose scene differs between two libraries, as they are under the new one.
pub(super) fn switched<'a>(
    instances: impl Iterator<Item = &'a EffectInstance>,
    [old, new]: [&EffectLibrary; 2],
    rings: &mut RingAllocator,
) -> Result<Vec<EffectInstance>, Error> {
    let survives = |(old, new): (&Arc<CompiledEffect>, _)| (!Arc::ptr_eq(old, new)).then(|| new.can_adopt(old));
    let survival: Vec<Option<bool>> = old.effects.iter().zip(&new.effects).map(survives).collect();
    let mut copies = Vec::new();
    for instance in instances {
        if let Some(particles_survive) = survival[instance.effect] {
            copies.push_mut(instance.clone()).switch_to(&new.effects[instance.effect], particles_survive, rings)?;
        }
    }
    Ok(copies)
}

impl Effects {
    /// Makes these changes now, after any that are under way.
    pub(super) fn change(
        &mut self,
        simulation: &mut Simulation,
        changes: &[Change],
        must_be_dynamic: bool,
    ) -> Result<(), Error> {
        self.finish_loading(simulation);
        with_the_budget_that_fits(|budget| {
            let library = changed_library(self.library(), changes, budget, must_be_dynamic)?;
            self.switch_now(simulation, &library)
        })
    }

    /// If it fails, nothing changes.
    pub(super) fn switch_now(
        &mut self,
        simulation: &mut Simulation,
        library: &Arc<EffectLibrary>,
    ) -> Result<(), Error> {
        // These compile while the simulation's do.
        let trial = start_trial_pipelines(library);
        let (rings, switched) = self.as_under(library)?;
        let housing = Housing::new(&rings, library, self.seats.count(), self.spawn_requests, simulation.host_inputs())?;
        housing.simulation.finish_pipelines()?;
        trial.finish_pipelines()?;
        self.move_into(simulation, housing, rings, switched);
        Ok(())
    }

    /// The same for a housing that was made ahead. Returns whether that still had room.
    pub(super) fn switch_if_it_fits(&mut self, simulation: &mut Simulation, ready: Housing) -> Result<bool, Error> {
        let (rings, switched) = self.as_under(&ready.packing.storage.library)?;
        let Some(packing) = rings.refit(ready.packing, self.seats.count(), self.spawn_requests) else {
            return Ok(false);
        };
        let mut housing = Housing { packing, simulation: ready.simulation };
        housing.simulation.set_host_inputs(simulation.host_inputs().clone())?;
        self.move_into(simulation, housing, rings, switched);
        Ok(true)
    }

    /// Copies of the rings, and of the playing effects that another library would change.
    fn as_under(&self, library: &EffectLibrary) -> Result<(RingAllocator, Vec<EffectInstance>), Error> {
        let mut rings = self.rings.unpacked_copy();
        let switched = switched(self.instances.iter().flatten(), [self.library(), library], &mut rings)?;
        Ok((rings, switched))
    }

    fn move_into(
        &mut self,
        simulation: &mut Simulation,
        housing: Housing,
        mut rings: RingAllocator,
        switched: Vec<EffectInstance>,
    ) {
        rings.move_into(housing.packing);
        self.rings = rings;
        *simulation = housing.simulation;
        for instance in switched {
            let index = instance.handle.index as usize;
            self.instances[index] = Some(instance);
        }
        self.parameters_changed = true;
    }
}

/// Room for impacts that may never happen must not keep a scene from running.
pub(super) fn with_the_budget_that_fits<T>(
    mut attempt: impl FnMut(ImpactBudget) -> Result<T, Error>,
) -> Result<T, Error> {
    match attempt(ImpactBudget::Ample) {
        Err(Error::OutOfMemory { .. } | Error::PastBindingLimit { .. }) => attempt(ImpactBudget::Shared),
        outcome => outcome,
    }
}
