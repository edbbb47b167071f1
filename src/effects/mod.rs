//! The effects that are loaded, and the instances of them that are playing. The main scene is the first of each.
//!
//! Whatever needs more room packs the rings into new buffers, and builds a simulation for those. Both can fail, so
//! both are done before anything is changed.

pub(crate) mod clock;
pub(crate) mod control;
mod frame;
pub(crate) mod handles;
mod instance;
pub(crate) mod particles;
mod spawn_queue;
mod timeline;

use std::sync::Arc;

use self::{
    control::Control,
    handles::{Effect, Handle, Issuer},
    instance::EffectInstance,
};
use crate::{
    compile::{effect::CompiledEffect, library::EffectLibrary},
    error::Error,
    gpu::Gpu,
    render::draw_pipeline::start_trial_pipelines,
    scene::{Scene, population::ImpactBudget, transform::Transform},
    simulate::{host_inputs::HostInputs, step::Simulation},
    storage::{buffers::Storage, rings::RingAllocator},
};

pub(crate) struct Effects {
    rings: RingAllocator,
    issuer: Issuer,
    /// By the index in their handles.
    instances: Vec<Option<EffectInstance>>,
    free_indices: Vec<u32>,
    spawned: u64,
    /// Since the last frame.
    spawn_requests: usize,
    parameters_changed: bool,
    /// What emitters follow in place of their scene's camera.
    pub focus: Option<glam::Vec3>,
}

impl Effects {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene) -> Result<(Self, Simulation), Error> {
        with_the_budget_that_fits(|budget| Self::within(budget, gpu, scene))
    }

    fn within(budget: ImpactBudget, gpu: &Arc<Gpu>, scene: &Scene) -> Result<(Self, Simulation), Error> {
        let compiled = CompiledEffect::new(scene, None, budget, None)?;
        let mut rings = RingAllocator::new();
        let main = EffectInstance::new(Handle::SCENE, 0, &compiled, Transform::IDENTITY, &mut rings);
        let mut effects = Self {
            rings,
            issuer: Issuer::unique(),
            instances: vec![Some(main)],
            free_indices: Vec::new(),
            spawned: 0,
            spawn_requests: 0,
            parameters_changed: true,
            focus: None,
        };
        // So that raising a parameter builds no pipeline.
        let can_grow = compiled.can_grow();
        let library = EffectLibrary::new(gpu, vec![compiled], can_grow, None)?;
        let simulation = effects.switch_to(&library, &HostInputs::new(gpu))?;
        Ok((effects, simulation))
    }

    fn library(&self) -> &Arc<EffectLibrary> {
        &self.rings.storage().library
    }

    /// The one that holds the particles of all that has been recorded.
    pub fn storage_in_use(&self) -> &Arc<Storage> {
        self.rings.storage_in_use()
    }

    fn compiled(&self, effect: Effect) -> Result<&Arc<CompiledEffect>, Error> {
        if !self.issuer.accepts(effect.issuer) {
            let message = "that effect belongs to another system; load its scene in this one";
            return Err(Error::Argument(message.to_owned()));
        }
        Ok(&self.library().effects[effect.index])
    }

    /// Packs the rings for another library, and returns their simulation. If it fails, nothing changes.
    fn switch_to(&mut self, library: &Arc<EffectLibrary>, host_inputs: &HostInputs) -> Result<Simulation, Error> {
        // These compile while the simulation's do.
        let trial = start_trial_pipelines(library);
        let packing = self.rings.pack(library, self.instances.len(), self.spawn_requests)?;
        let simulation = Simulation::new(&packing.storage, host_inputs.clone())?;
        trial.finish_pipelines()?;
        self.rings.move_into(packing);
        Ok(simulation)
    }

    /// Packs the rings afresh, with room for this many instances and spawn requests. If it fails, nothing changes.
    fn repack(&mut self, simulation: &mut Simulation, instances: usize, requests: usize) -> Result<(), Error> {
        let packing = self.rings.pack(self.library(), instances, requests)?;
        *simulation = Simulation::new(&packing.storage, simulation.host_inputs().clone())?;
        self.rings.move_into(packing);
        Ok(())
    }

    /// Places new rings, in larger buffers if need be. If it fails, they are forgotten.
    fn admit(
        &mut self,
        simulation: &mut Simulation,
        rows: &[u32],
        instances: usize,
        requests: usize,
    ) -> Result<(), Error> {
        if self.rings.try_to_place(rows, instances, requests) {
            return Ok(());
        }
        self.repack(simulation, instances, requests).inspect_err(|_| self.rings.forget(rows))
    }

    /// Builds the shaders that let code spawn, move and fire, unless that has been done.
    pub fn make_dynamic(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        if self.library().is_dynamic {
            return Ok(());
        }
        self.switch_to_dynamic(simulation, self.library().effects.clone())
    }

    fn switch_to_dynamic(
        &mut self,
        simulation: &mut Simulation,
        effects: Vec<Arc<CompiledEffect>>,
    ) -> Result<(), Error> {
        let library = EffectLibrary::new(&self.library().gpu, effects, true, Some(self.library()))?;
        *simulation = self.switch_to(&library, simulation.host_inputs())?;
        Ok(())
    }

    pub fn load(&mut self, simulation: &mut Simulation, scene: &Scene) -> Result<Effect, Error> {
        let mut effects = self.library().effects.clone();
        let effect = Effect { index: effects.len(), issuer: self.issuer };
        effects.push(CompiledEffect::new(scene, Some(&effects[0].scene), ImpactBudget::Small, None)?);
        self.switch_to_dynamic(simulation, effects)?;
        Ok(effect)
    }

    pub fn edit(&mut self, simulation: &mut Simulation, effect: Effect, scene: &Scene) -> Result<(), Error> {
        self.compiled(effect)?;
        let host_inputs = simulation.host_inputs();
        (*self, *simulation) = with_the_budget_that_fits(|budget| self.edited(budget, effect, scene, host_inputs))?;
        Ok(())
    }

    /// The work is done on a copy, so that a failure leaves all as it was.
    fn edited(
        &self,
        budget: ImpactBudget,
        effect: Effect,
        scene: &Scene,
        host_inputs: &HostInputs,
    ) -> Result<(Self, Simulation), Error> {
        let old = self.library();
        let mut scenes: Vec<&Scene> = old.effects.iter().map(|compiled| &compiled.authored).collect();
        scenes[effect.index] = scene;
        // The others meet the main scene's colliders, so they are all compiled again.
        let mut effects = vec![CompiledEffect::new(scenes[0], None, budget, Some(&old.effects[0]))?];
        for (&scene, earlier) in scenes.iter().zip(&old.effects).skip(1) {
            effects.push(CompiledEffect::new(scene, Some(scenes[0]), ImpactBudget::Small, Some(earlier))?);
        }
        let survives: Vec<bool> = effects.iter().zip(&old.effects).map(|(new, old)| new.can_adopt(old)).collect();

        let mut edited = Self {
            rings: self.rings.unpacked_copy(),
            instances: self.instances.clone(),
            free_indices: self.free_indices.clone(),
            parameters_changed: true,
            ..*self
        };
        for instance in edited.instances.iter_mut().flatten() {
            instance.switch_to(&effects[instance.effect], survives[instance.effect], &mut edited.rings)?;
        }
        let is_dynamic = old.is_dynamic || effects[0].can_grow();
        let library = EffectLibrary::new(&old.gpu, effects, is_dynamic, Some(old))?;
        let simulation = edited.switch_to(&library, host_inputs)?;
        Ok((edited, simulation))
    }

    pub fn spawn(
        &mut self,
        simulation: &mut Simulation,
        effect: Effect,
        transform: Transform,
        leaves_when_done: bool,
    ) -> Result<Handle, Error> {
        let compiled = self.compiled(effect)?.clone();
        let transform = transform.checked()?;
        self.make_dynamic(simulation)?;

        let index = self.free_indices.last().copied().unwrap_or(self.instances.len() as u32);
        let handle = Handle { serial: self.spawned + 1, index, issuer: self.issuer };
        let instance_count = self.instances.len().max(index as usize + 1);
        let mut instance = EffectInstance::new(handle, effect.index, &compiled, transform, &mut self.rings);
        instance.leaves_when_done = leaves_when_done;
        self.admit(simulation, &instance.rows(), instance_count, self.spawn_requests)?;

        self.instances.resize_with(instance_count, || None);
        self.instances[index as usize] = Some(instance);
        self.free_indices.pop();
        self.spawned += 1;
        self.parameters_changed = true;
        Ok(handle)
    }

    /// The main scene's seconds since the end of its prewarm.
    pub fn time(&self) -> f64 {
        self.instances[0].as_ref().expect("the main scene never leaves").clock.time()
    }

    pub fn control<'a>(&'a mut self, simulation: &'a mut Simulation, handle: Handle) -> Option<Control<'a>> {
        let instance = self.instances.get(handle.index as usize)?.as_ref()?;
        let is_the_same = instance.handle == handle && self.issuer.accepts(handle.issuer);
        let is_still_held = handle == Handle::SCENE || !instance.is_removed();
        (is_the_same && is_still_held).then(|| Control::new(self, simulation, handle))
    }
}

/// Room for impacts that may never happen must not keep a scene from running.
fn with_the_budget_that_fits<T>(mut attempt: impl FnMut(ImpactBudget) -> Result<T, Error>) -> Result<T, Error> {
    match attempt(ImpactBudget::Ample) {
        Err(Error::OutOfMemory { .. } | Error::PastBindingLimit { .. }) => attempt(ImpactBudget::Shared),
        outcome => outcome,
    }
}
