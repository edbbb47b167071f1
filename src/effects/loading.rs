//! Which effects are loaded, and the calls that change that.

use std::sync::Arc;

use super::{
    Effects,
    changes::Change,
    handles::{Effect, Handle},
};
use crate::{compile::effect::CompiledEffect, error::Error, scene::Scene, simulate::step::Simulation};

/// One for each place in the library, which an effect takes again once another has been unloaded.
pub(super) struct Slots(Vec<Slot>);

#[derive(Default)]
struct Slot {
    /// Of the [`Effect`] that has it.
    serial: u32,
    is_taken: bool,
    /// Whether the library has any scene of that effect's.
    is_loaded: bool,
    /// Of a change in the background, until the host has asked.
    failure: Option<Error>,
}

impl Slots {
    pub fn with_main_scene() -> Self {
        Self(vec![Slot { is_taken: true, is_loaded: true, ..Slot::default() }])
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Its index and its serial.
    fn take(&mut self) -> (usize, u32) {
        let index = self.0.iter().position(|slot| !slot.is_taken).unwrap_or(self.0.len());
        self.0.resize_with(self.0.len().max(index + 1), Slot::default);
        self.0[index].is_taken = true;
        (index, self.0[index].serial)
    }

    fn give_back(&mut self, index: usize) {
        self.0[index] = Slot { serial: self.0[index].serial.wrapping_add(1), ..Slot::default() };
    }

    fn get(&mut self, index: usize, serial: u32) -> Option<&mut Slot> {
        self.0.get_mut(index).filter(|slot| slot.serial == serial)
    }

    pub fn note_loaded(&mut self, index: usize, serial: u32) {
        if let Some(slot) = self.get(index, serial) {
            slot.is_loaded = true;
            slot.failure = None;
        }
    }

    pub fn note_failure(&mut self, index: usize, serial: u32, error: Error) {
        if let Some(slot) = self.get(index, serial) {
            slot.failure = Some(error);
        }
    }
}

impl Effects {
    fn slot(&mut self, effect: Effect) -> Result<&mut Slot, Error> {
        if !self.issuer.accepts(effect.issuer) {
            let message = "that effect belongs to another system; load its scene in this one";
            return Err(Error::Argument(message.to_owned()));
        }
        let slot = self.slots.get(effect.index, effect.serial);
        slot.ok_or_else(|| Error::Argument("that effect has been unloaded".to_owned()))
    }

    pub(super) fn compiled(&mut self, effect: Effect) -> Result<&Arc<CompiledEffect>, Error> {
        if !self.slot(effect)?.is_loaded {
            return Err(Error::Argument("that effect has not loaded; wait until `is_ready` says so".to_owned()));
        }
        Ok(&self.library().effects[effect.index])
    }

    fn new_effect(&mut self) -> Effect {
        let (index, serial) = self.slots.take();
        Effect { index, serial, issuer: self.issuer }
    }

    /// Builds the shaders that let code spawn, move and fire, unless that has been done.
    pub fn make_dynamic(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        if self.library().is_dynamic { Ok(()) } else { self.change(simulation, &[], true) }
    }

    pub fn load(&mut self, simulation: &mut Simulation, scene: &Scene) -> Result<Effect, Error> {
        let effect = self.new_effect();
        self.edit(simulation, effect, scene).inspect_err(|_| self.slots.give_back(effect.index))?;
        Ok(effect)
    }

    pub fn edit(&mut self, simulation: &mut Simulation, effect: Effect, scene: &Scene) -> Result<(), Error> {
        self.slot(effect)?;
        let change = Change { index: effect.index, scene: Arc::new(scene.clone()) };
        self.change(simulation, &[change], false)?;
        self.slots.note_loaded(effect.index, effect.serial);
        Ok(())
    }

    pub fn start_loading(&mut self, simulation: &mut Simulation, scene: Arc<Scene>) -> Effect {
        let effect = self.new_effect();
        self.start_editing(simulation, effect, scene).expect("the effect is new");
        effect
    }

    pub fn start_editing(
        &mut self,
        simulation: &mut Simulation,
        effect: Effect,
        scene: Arc<Scene>,
    ) -> Result<(), Error> {
        self.slot(effect)?;
        self.background.resizes_buffers = true;
        self.background.add(Change { index: effect.index, scene }, effect.serial);
        self.start_job(simulation);
        Ok(())
    }

    pub fn is_ready(&mut self, simulation: &mut Simulation, effect: Effect) -> Result<bool, Error> {
        self.keep_loading(simulation);
        let is_changing = self.background.has_change_for(effect.index);
        let slot = self.slot(effect)?;
        match slot.failure.take() {
            Some(error) => Err(error),
            None if is_changing || slot.is_loaded => Ok(!is_changing),
            None => Err(Error::Argument("that effect failed to load; edit it, or unload it".to_owned())),
        }
    }

    pub fn is_playing(&self, effect: Effect) -> bool {
        let is_ours = self.issuer.accepts(effect.issuer) && self.slots.0[effect.index].serial == effect.serial;
        is_ours && self.instances.iter().flatten().any(|instance| instance.effect == effect.index)
    }

    pub fn unload(&mut self, effect: Effect) -> Result<(), Error> {
        self.slot(effect)?;
        if effect.index == 0 {
            return Err(Error::Argument("the main scene cannot be unloaded; edit it instead".to_owned()));
        }
        let playing = self.instances.iter().flatten().filter(|instance| instance.effect == effect.index);
        for Handle { index, .. } in playing.map(|instance| instance.handle).collect::<Vec<_>>() {
            self.retire(index as usize);
        }
        self.slots.give_back(effect.index);
        self.background.add(Change { index: effect.index, scene: Arc::default() }, effect.serial);
        Ok(())
    }
}
