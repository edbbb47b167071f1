//! The effects that are loaded, and those that are playing. The main scene is the first of each.

pub(crate) mod clock;
mod control;
mod handles;
mod instance;
mod spawn_queue;
mod timeline;

use std::sync::Arc;

use glam::Vec4;

pub use self::{
    control::Control,
    handles::{Effect, Handle},
};
use self::{handles::Issuer, instance::EffectInstance};
pub(crate) use self::{spawn_queue::SpawnRequest, timeline::EffectFrame};
use crate::{
    compile::{effect::CompiledEffect, library::EffectLibrary},
    error::Error,
    gpu::{Gpu, PassBuilder},
    render::draw_list::try_drawing,
    scene::{Scene, population::ImpactBudget, transform::Transform},
    simulate::{Steps, host_inputs::HostInputs},
    storage::rings::RingAllocator,
};

#[derive(Clone)]
pub(crate) struct Effects {
    pub rings: RingAllocator,
    issuer: Issuer,
    playing: Vec<Option<EffectInstance>>,
    free_indices: Vec<u32>,
    spawned: u64,
    /// Bursts from code since the last frame.
    requests: usize,
    parameters_changed: bool,
}

impl Effects {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene) -> Result<Self, Error> {
        with_the_budget_that_fits(|budget| Self::within(budget, gpu, scene))
    }

    fn within(budget: ImpactBudget, gpu: &Arc<Gpu>, scene: &Scene) -> Result<Self, Error> {
        let compiled = CompiledEffect::new(scene, None, budget, None)?;
        let mut rings = RingAllocator::new(HostInputs::new(&PassBuilder::new(gpu.clone())));
        let main = EffectInstance::new(Handle::SCENE, 0, &compiled, Transform::IDENTITY, &mut rings);
        let library = EffectLibrary::new(gpu, vec![compiled], false, None)?;
        try_drawing(&library)?;
        rings.repack(&library, 1, 0)?;
        Ok(Self {
            rings,
            issuer: Issuer::unique(),
            playing: vec![Some(main)],
            free_indices: Vec::new(),
            spawned: 0,
            requests: 0,
            parameters_changed: true,
        })
    }

    fn library(&self) -> &Arc<EffectLibrary> {
        &self.rings.storage().library
    }

    fn compiled(&self, effect: Effect) -> Result<&Arc<CompiledEffect>, Error> {
        if !self.issuer.accepts(effect.issuer) {
            return Err(Error::Argument(
                "that effect belongs to another system; load its scene in this one".to_owned(),
            ));
        }
        Ok(&self.library().effects[effect.index])
    }

    fn adopt(&mut self, effects: Vec<Arc<CompiledEffect>>, is_dynamic: bool) -> Result<(), Error> {
        let library = EffectLibrary::new(&self.library().setup.gpu, effects, is_dynamic, Some(self.library()))?;
        try_drawing(&library)?;
        self.rings.repack(&library, self.playing.len(), self.requests)
    }

    pub fn make_dynamic(&mut self) -> Result<(), Error> {
        if self.library().is_dynamic { Ok(()) } else { self.adopt(self.library().effects.clone(), true) }
    }

    pub fn load(&mut self, scene: &Scene) -> Result<Effect, Error> {
        let mut effects = self.library().effects.clone();
        effects.push(CompiledEffect::new(scene, Some(&effects[0].scene), ImpactBudget::Small, None)?);
        let effect = Effect { index: effects.len() - 1, issuer: self.issuer };
        self.adopt(effects, true)?;
        Ok(effect)
    }

    pub fn edit(&mut self, effect: Effect, scene: &Scene) -> Result<(), Error> {
        self.compiled(effect)?;
        with_the_budget_that_fits(|budget| self.edit_within(budget, effect, scene))
    }

    fn edit_within(&mut self, budget: ImpactBudget, effect: Effect, scene: &Scene) -> Result<(), Error> {
        let old = self.library().clone();
        let scene_of = |index: usize| if index == effect.index { scene } else { &old.effects[index].own_scene };
        let effects = (0..old.effects.len()).map(|index| {
            let (main, budget) = if index == 0 { (None, budget) } else { (Some(scene_of(0)), ImpactBudget::Small) };
            CompiledEffect::new(scene_of(index), main, budget, Some(&old.effects[index]))
        });
        let effects = effects.collect::<Result<Vec<_>, _>>()?;
        let survives: Vec<bool> = effects.iter().zip(&old.effects).map(|(new, old)| new.can_adopt(old)).collect();

        // The work is done on a copy, so that a failure leaves all as it was.
        let mut edited = self.clone();
        for playing in edited.playing.iter_mut().flatten() {
            playing.switch_to(&effects[playing.effect], survives[playing.effect], &mut edited.rings);
        }
        edited.adopt(effects, old.is_dynamic)?;
        *self = Self { parameters_changed: true, ..edited };
        Ok(())
    }

    pub fn spawn(&mut self, effect: Effect, transform: Transform, leaves_when_done: bool) -> Result<Handle, Error> {
        let (compiled, transform) = (self.compiled(effect)?.clone(), transform.checked()?);
        self.make_dynamic()?;
        let index = self.free_indices.last().copied().unwrap_or(self.playing.len() as u32);
        let handle = Handle { serial: self.spawned + 1, index, issuer: self.issuer };
        let effect_frames = self.playing.len().max(index as usize + 1);
        let mut playing = EffectInstance::new(handle, effect.index, &compiled, transform, &mut self.rings);
        self.rings.admit(&playing.rows(), effect_frames, self.requests)?;

        playing.leaves_when_done = leaves_when_done;
        self.playing.resize_with(effect_frames, || None);
        self.playing[index as usize] = Some(playing);
        self.free_indices.pop();
        self.spawned += 1;
        self.parameters_changed = true;
        Ok(handle)
    }

    pub fn main(&self) -> &EffectInstance {
        self.playing[0].as_ref().expect("the main scene never leaves")
    }

    pub fn control(&mut self, handle: Handle) -> Option<Control<'_>> {
        let playing = self.playing.get(handle.index as usize)?.as_ref()?;
        let is_held = playing.handle == handle
            && self.issuer.accepts(handle.issuer)
            && (handle == Handle::SCENE || !playing.is_removed());
        is_held.then(|| Control::new(self, handle))
    }

    /// Moves every clock on by `dt`, tells the GPU what each effect is to do, and returns the steps that that takes.
    pub fn cue(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Steps {
        let frames_each = self.library().frames_each;
        let mut effect_frames = vec![EffectFrame::default(); self.playing.len() * frames_each];
        let mut requests = Vec::with_capacity(self.requests);
        let mut steps = Steps::default();
        for ((index, location), effect_frames) in
            self.playing.iter_mut().enumerate().zip(effect_frames.chunks_mut(frames_each))
        {
            if let Some(mut finished) = location.take_if(|playing| playing.has_finished()) {
                finished.release(&mut self.rings);
                self.free_indices.push(index as u32);
            }
            let Some(playing) = location else { continue };
            playing.cue(dt, &mut self.rings, &mut requests, effect_frames);
            for (timeline, cue) in playing.timelines.iter().zip(effect_frames) {
                steps.all = steps.all.max(cue.steps);
                if timeline.step_group.substeps == 1 {
                    steps.whole = steps.whole.max(cue.steps);
                }
            }
        }
        self.requests = 0;
        self.rings.shrink_if_idle();

        let is_new_storage = !Arc::ptr_eq(self.rings.storage(), self.rings.storage_in_use());
        self.rings.upload(queue, encoder);
        let storage = self.rings.storage();
        queue.write_buffer(&storage.effect_frames, 0, bytemuck::cast_slice(&effect_frames));
        if !requests.is_empty() {
            queue.write_buffer(&storage.requests, 0, bytemuck::cast_slice(&requests));
        }
        let each = storage.library.parameters_each;
        if (std::mem::take(&mut self.parameters_changed) || is_new_storage) && each > 0 {
            let values = self.playing.iter().flat_map(|location| {
                let own = location.iter().flat_map(|playing| playing.parameters.iter().copied());
                own.chain(std::iter::repeat(Vec4::ZERO)).take(each)
            });
            queue.write_buffer(&storage.parameters, 0, bytemuck::cast_slice(&values.collect::<Vec<_>>()));
        }
        // Births from code do not wait for a step.
        let least = u32::from(!requests.is_empty());
        Steps { all: steps.all.max(least), whole: steps.whole.max(least) }
    }
}

/// Room for impacts that may never happen must not keep a scene from running.
fn with_the_budget_that_fits<T>(mut attempt: impl FnMut(ImpactBudget) -> Result<T, Error>) -> Result<T, Error> {
    match attempt(ImpactBudget::Ample) {
        Err(Error::OutOfMemory { .. } | Error::PastBindingLimit { .. }) => attempt(ImpactBudget::Shared),
        outcome => outcome,
    }
}
