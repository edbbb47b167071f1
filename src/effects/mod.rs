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
use self::{handles::Issuer, instance::Playing};
pub(crate) use self::{spawn_queue::Site, timeline::Cue};
use crate::{
    compile::{effect::Blueprint, library::Catalog},
    error::Error,
    gpu::{Gpu, Setup},
    render::draw_list::try_drawing,
    scene::{Scene, population::ImpactBudget, transform::Transform},
    simulate::{Steps, host_inputs::Outside},
    storage::rings::Rings,
};

#[derive(Clone)]
pub(crate) struct Effects {
    pub rings: Rings,
    issuer: Issuer,
    playing: Vec<Option<Playing>>,
    free_indices: Vec<u32>,
    spawned: u64,
    /// Bursts from code since the last frame.
    sites: usize,
    parameters_changed: bool,
}

impl Effects {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene) -> Result<Self, Error> {
        with_the_budget_that_fits(|budget| Self::within(budget, gpu, scene))
    }

    fn within(budget: ImpactBudget, gpu: &Arc<Gpu>, scene: &Scene) -> Result<Self, Error> {
        let blueprint = Blueprint::new(scene, None, budget, None)?;
        let mut rings = Rings::new(Outside::new(&Setup::new(gpu.clone())));
        let main = Playing::new(Handle::SCENE, 0, &blueprint, Transform::IDENTITY, &mut rings);
        let catalog = Catalog::new(gpu, vec![blueprint], false, None)?;
        try_drawing(&catalog)?;
        rings.rehouse(&catalog, 1, 0)?;
        Ok(Self {
            rings,
            issuer: Issuer::unique(),
            playing: vec![Some(main)],
            free_indices: Vec::new(),
            spawned: 0,
            sites: 0,
            parameters_changed: true,
        })
    }

    fn catalog(&self) -> &Arc<Catalog> {
        &self.rings.storage().catalog
    }

    fn blueprint(&self, effect: Effect) -> Result<&Arc<Blueprint>, Error> {
        if !self.issuer.accepts(effect.issuer) {
            return Err(Error::Argument(
                "that effect belongs to another system; load its scene in this one".to_owned(),
            ));
        }
        Ok(&self.catalog().blueprints[effect.index])
    }

    fn adopt(&mut self, blueprints: Vec<Arc<Blueprint>>, is_live: bool) -> Result<(), Error> {
        let catalog = Catalog::new(&self.catalog().setup.gpu, blueprints, is_live, Some(self.catalog()))?;
        try_drawing(&catalog)?;
        self.rings.rehouse(&catalog, self.playing.len(), self.sites)
    }

    pub fn go_live(&mut self) -> Result<(), Error> {
        if self.catalog().is_live { Ok(()) } else { self.adopt(self.catalog().blueprints.clone(), true) }
    }

    pub fn load(&mut self, scene: &Scene) -> Result<Effect, Error> {
        let mut blueprints = self.catalog().blueprints.clone();
        blueprints.push(Blueprint::new(scene, Some(&blueprints[0].scene), ImpactBudget::Small, None)?);
        let effect = Effect { index: blueprints.len() - 1, issuer: self.issuer };
        self.adopt(blueprints, true)?;
        Ok(effect)
    }

    pub fn edit(&mut self, effect: Effect, scene: &Scene) -> Result<(), Error> {
        self.blueprint(effect)?;
        with_the_budget_that_fits(|budget| self.edit_within(budget, effect, scene))
    }

    fn edit_within(&mut self, budget: ImpactBudget, effect: Effect, scene: &Scene) -> Result<(), Error> {
        let old = self.catalog().clone();
        let scene_of = |index: usize| if index == effect.index { scene } else { &old.blueprints[index].own_scene };
        let blueprints = (0..old.blueprints.len()).map(|index| {
            let (main, budget) = if index == 0 { (None, budget) } else { (Some(scene_of(0)), ImpactBudget::Small) };
            Blueprint::new(scene_of(index), main, budget, Some(&old.blueprints[index]))
        });
        let blueprints = blueprints.collect::<Result<Vec<_>, _>>()?;
        let survives: Vec<bool> = blueprints.iter().zip(&old.blueprints).map(|(new, old)| new.can_adopt(old)).collect();

        // The work is done on a copy, so that a failure leaves all as it was.
        let mut edited = self.clone();
        for playing in edited.playing.iter_mut().flatten() {
            playing.switch_to(&blueprints[playing.effect], survives[playing.effect], &mut edited.rings);
        }
        edited.adopt(blueprints, old.is_live)?;
        *self = Self { parameters_changed: true, ..edited };
        Ok(())
    }

    pub fn spawn(&mut self, effect: Effect, transform: Transform, leaves_when_done: bool) -> Result<Handle, Error> {
        let (blueprint, transform) = (self.blueprint(effect)?.clone(), transform.checked()?);
        self.go_live()?;
        let index = self.free_indices.last().copied().unwrap_or(self.playing.len() as u32);
        let handle = Handle { serial: self.spawned + 1, index, issuer: self.issuer };
        let cues = self.playing.len().max(index as usize + 1);
        let mut playing = Playing::new(handle, effect.index, &blueprint, transform, &mut self.rings);
        self.rings.admit(&playing.rows(), cues, self.sites)?;

        playing.leaves_when_done = leaves_when_done;
        self.playing.resize_with(cues, || None);
        self.playing[index as usize] = Some(playing);
        self.free_indices.pop();
        self.spawned += 1;
        self.parameters_changed = true;
        Ok(handle)
    }

    pub fn main(&self) -> &Playing {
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
        let cues_each = self.catalog().cues_each;
        let mut cues = vec![Cue::default(); self.playing.len() * cues_each];
        let mut sites = Vec::with_capacity(self.sites);
        let mut steps = Steps::default();
        for ((index, seat), cues) in self.playing.iter_mut().enumerate().zip(cues.chunks_mut(cues_each)) {
            if let Some(mut finished) = seat.take_if(|playing| playing.has_finished()) {
                finished.release(&mut self.rings);
                self.free_indices.push(index as u32);
            }
            let Some(playing) = seat else { continue };
            playing.cue(dt, &mut self.rings, &mut sites, cues);
            for (timeline, cue) in playing.timelines.iter().zip(cues) {
                steps.all = steps.all.max(cue.steps);
                if timeline.pace.substeps == 1 {
                    steps.whole = steps.whole.max(cue.steps);
                }
            }
        }
        self.sites = 0;
        self.rings.shrink_if_idle();

        let is_new_storage = !Arc::ptr_eq(self.rings.storage(), self.rings.storage_in_use());
        self.rings.upload(queue, encoder);
        let storage = self.rings.storage();
        queue.write_buffer(&storage.cues, 0, bytemuck::cast_slice(&cues));
        if !sites.is_empty() {
            queue.write_buffer(&storage.sites, 0, bytemuck::cast_slice(&sites));
        }
        let each = storage.catalog.parameters_each;
        if (std::mem::take(&mut self.parameters_changed) || is_new_storage) && each > 0 {
            let values = self.playing.iter().flat_map(|seat| {
                let own = seat.iter().flat_map(|playing| playing.parameters.iter().copied());
                own.chain(std::iter::repeat(Vec4::ZERO)).take(each)
            });
            queue.write_buffer(&storage.parameters, 0, bytemuck::cast_slice(&values.collect::<Vec<_>>()));
        }
        // Births from code do not wait for a step.
        let least = u32::from(!sites.is_empty());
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
