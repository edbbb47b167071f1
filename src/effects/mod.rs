//! The effects that are loaded, and the instances of them that are playing. The main scene is the first of each.
//!
//! Whatever needs more room packs the rings into new buffers, and builds a simulation for those. Both can fail, so
//! both are done before anything is changed.

mod background;
mod bounds;
mod changes;
pub(crate) mod clock;
pub(crate) mod control;
pub(crate) mod events;
mod frame;
pub(crate) mod handles;
mod instance;
mod loading;
pub(crate) mod particles;
mod seats;
mod sleep;
mod spawn_queue;
mod timeline;

use std::sync::Arc;

use glam::Vec3;

use self::{
    background::Background,
    changes::{Housing, with_the_budget_that_fits},
    control::Control,
    handles::{Effect, Handle, Issuer},
    instance::EffectInstance,
    loading::Slots,
    seats::Seats,
    sleep::Watchers,
};
use crate::{
    compile::{effect::CompiledEffect, library::EffectLibrary},
    error::Error,
    gpu::Gpu,
    render::view::prepared::ViewLinks,
    scene::{Scene, population::ImpactBudget, transform::Transform},
    simulate::{host_inputs::HostInputs, host_meshes::HostMeshes, step::Simulation, world::World},
    storage::{
        buffers::Storage,
        rings::RingAllocator,
        rows::{EffectFrame, Playing},
    },
};

pub(crate) struct Effects {
    background: Background,
    rings: RingAllocator,
    issuer: Issuer,
    slots: Slots,
    /// By the index in their handles.
    instances: Vec<Option<EffectInstance>>,
    free_indices: Vec<u32>,
    seats: Seats,
    /// For each seat, one for each step group. No ring reads those of a seat that is free.
    frames: Vec<EffectFrame>,
    spawned: u64,
    /// Since the last frame.
    spawn_requests: usize,
    parameters_changed: bool,
    /// What emitters follow in place of their scene's camera.
    pub focus: Option<Vec3>,
    /// With none, no effect sleeps.
    watchers: Option<Watchers>,
    /// Those that were asleep and in sight at the start of the last frame.
    due_to_wake: Vec<usize>,
    pub world: World,
    meshes: HostMeshes,
    pub playing: Playing,
    pub views: ViewLinks,
}

impl Effects {
    /// The simulation's pipelines may still be compiling.
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene) -> Result<(Self, Simulation), Error> {
        with_the_budget_that_fits(|budget| Self::within(budget, gpu, scene))
    }

    fn within(budget: ImpactBudget, gpu: &Arc<Gpu>, scene: &Scene) -> Result<(Self, Simulation), Error> {
        let compiled = CompiledEffect::new(scene, None, budget, None)?;
        let mut rings = RingAllocator::new();
        let mut seats = Seats::default();
        let mut main = EffectInstance::new(Handle::SCENE, 0, &compiled, Transform::IDENTITY);
        main.take_seat(seats.take(0), &mut rings);

        let is_dynamic = compiled.is_dynamic();
        let library = EffectLibrary::new(gpu, vec![compiled], is_dynamic, None)?;
        let meshes = HostMeshes::new(gpu, 1);
        let Housing { packing, simulation } = Housing::new(&rings, &library, 1, 0, &HostInputs::new(gpu, &meshes))?;
        rings.move_into(packing);

        let effects = Self {
            background: Background::default(),
            rings,
            issuer: Issuer::unique(),
            slots: Slots::with_main_scene(),
            instances: vec![Some(main)],
            free_indices: Vec::new(),
            seats,
            frames: Vec::new(),
            spawned: 0,
            spawn_requests: 0,
            parameters_changed: true,
            focus: None,
            watchers: None,
            due_to_wake: Vec::new(),
            world: World::default(),
            meshes,
            playing: Playing::default(),
            views: ViewLinks::default(),
        };
        Ok((effects, simulation))
    }

    fn library(&self) -> &Arc<EffectLibrary> {
        &self.rings.storage().library
    }

    /// The one that holds the particles of all that has been recorded.
    pub fn storage_in_use(&self) -> &Arc<Storage> {
        self.rings.storage_in_use()
    }

    /// Packs the rings afresh, with room for this many spawn requests. If it fails, nothing changes.
    fn repack(&mut self, simulation: &mut Simulation, requests: usize) -> Result<(), Error> {
        let housing =
            Housing::new(&self.rings, self.library(), self.seats.count(), requests, simulation.host_inputs())?;
        housing.simulation.finish_pipelines()?;
        *simulation = housing.simulation;
        self.rings.move_into(housing.packing);
        Ok(())
    }

    /// Places new rings, in larger buffers if need be. If it fails, they are forgotten.
    fn admit(&mut self, simulation: &mut Simulation, rows: &[u32], requests: usize) -> Result<(), Error> {
        if self.rings.try_to_place(rows, self.seats.count(), requests) {
            return Ok(());
        }
        self.repack(simulation, requests).inspect_err(|_| self.rings.forget(rows))
    }

    pub fn spawn(
        &mut self,
        simulation: &mut Simulation,
        effect: Effect,
        transform: Transform,
        leaves_when_done: bool,
    ) -> Result<Handle, Error> {
        self.compiled(effect)?;
        let transform = transform.checked()?;
        self.make_dynamic(simulation)?;

        let index = self.free_indices.pop().unwrap_or(self.instances.len() as u32);
        let handle = Handle { serial: self.spawned + 1, index, issuer: self.issuer };
        let mut instance = EffectInstance::new(handle, effect.index, &self.library().effects[effect.index], transform);
        instance.leaves_when_done = leaves_when_done;
        instance.update_bounds(self.world.scene_origin.as_vec3());
        let is_wanted = self.watchers.as_ref().is_none_or(|watchers| watchers.would_miss(&instance));

        let index = index as usize;
        self.instances.resize_with(self.instances.len().max(index + 1), || None);
        self.instances[index] = Some(instance);
        if is_wanted {
            self.wake(simulation, index).inspect_err(|_| self.retire(index))?;
        }
        self.spawned += 1;
        Ok(handle)
    }

    /// Ends a playing effect at once, particles and all.
    fn retire(&mut self, index: usize) {
        let Some(mut instance) = self.instances[index].take() else { return };
        instance.leave_seat(&mut self.seats, &mut self.rings);
        self.meshes.remove(index as u32);
        self.free_indices.push(index as u32);
    }

    /// Adds `offset` to every position.
    pub fn shift(&mut self, simulation: &mut Simulation, offset: Vec3) -> Result<(), Error> {
        Transform::at(offset).checked()?;
        self.make_dynamic(simulation)?;
        simulation.set_host_inputs(simulation.host_inputs().with_shift(offset))?;
        for instance in self.instances.iter_mut().flatten() {
            instance.shift(offset);
        }
        self.world.shift(offset);
        self.focus = self.focus.map(|focus| focus + offset);
        if let Some(watchers) = &mut self.watchers {
            watchers.shift(offset);
        }
        Ok(())
    }

    /// The main scene's seconds since the end of its prewarm.
    pub fn time(&self) -> f64 {
        self.instances[0].as_ref().expect("the main scene never leaves").clock.time()
    }

    pub fn control<'a>(&'a mut self, simulation: &'a mut Simulation, handle: Handle) -> Option<Control<'a>> {
        let is_still_held = !self.instance(handle)?.is_removed() || handle == Handle::SCENE;
        is_still_held.then(|| Control::new(self, simulation, handle))
    }

    fn instance(&self, handle: Handle) -> Option<&EffectInstance> {
        let instance = self.instances.get(handle.index as usize)?.as_ref()?;
        (instance.handle == handle && self.issuer.accepts(handle.issuer)).then_some(instance)
    }

    pub fn discard(&mut self, handle: Handle) {
        if handle != Handle::SCENE && self.is_unfinished(handle) {
            self.retire(handle.index as usize);
        }
    }

    pub fn is_unfinished(&self, handle: Handle) -> bool {
        self.instance(handle).is_some()
    }
}
