//! A view's lists and passes for one storage, and how another thread builds them before the particles move there.

use std::sync::{Arc, Mutex, Weak};

use crate::{
    error::Error,
    gpu::{factory::Scratch, pipelines::locked, targets::TargetFormats},
    render::{
        lists::{ViewFeatures, ViewLists},
        stages::{DrawMode, FramePasses},
    },
    storage::buffers::Storage,
};

/// All of the host's that they depend on.
#[derive(Clone)]
pub(super) struct Recipe {
    pub formats: TargetFormats,
    pub features: ViewFeatures,
    pub mode: DrawMode,
    pub scratch: Scratch,
}

pub(super) struct Prepared {
    pub recipe: Recipe,
    pub lists: Arc<ViewLists>,
    pub frame: FramePasses,
}

impl Prepared {
    /// Its pipelines may still be compiling.
    pub fn new(lists: &Arc<ViewLists>, recipe: &Recipe) -> Self {
        let frame = FramePasses::new(lists, &recipe.formats, &recipe.mode, &recipe.scratch);
        Self { recipe: recipe.clone(), lists: lists.clone(), frame }
    }

    pub fn is_for(&self, storage: &Arc<Storage>, features: &ViewFeatures, mode: &DrawMode) -> bool {
        self.lists.is_for(storage, features) && self.recipe.mode == *mode
    }

    pub fn are_pipelines_built(&self) -> bool {
        self.lists.factory.are_pipelines_built() && self.frame.factory.are_pipelines_built()
    }

    pub fn finish(&self) -> Result<(), Error> {
        self.lists.factory.finish_passes().and(self.frame.factory.finish_passes())
    }
}

/// Starts on the pipelines that the pools of a dynamic system would need if they grew or shrank.
pub(super) fn warm_up(lists: &ViewLists, Recipe { formats, mode, scratch, .. }: &Recipe) -> Vec<FramePasses> {
    if !lists.storage.library.is_dynamic || *mode == DrawMode::HostPass {
        return Vec::new();
    }
    FramePasses::warm_up(lists, formats, mode, scratch).into()
}

/// What a view shares with the thread that loads effects.
#[derive(Default)]
pub(crate) struct ViewLink {
    /// Of its latest frames.
    pub(super) recipes: Mutex<Vec<Recipe>>,
    pub(super) prepared: Mutex<Vec<Prepared>>,
}

impl ViewLink {
    /// It waits for every pipeline.
    fn prepare(&self, storage: &Arc<Storage>) -> Result<Vec<Prepared>, Error> {
        let recipes = locked(&self.recipes).clone();
        let Some(first) = recipes.first() else { return Ok(Vec::new()) };
        let lists = Arc::new(storage.try_allocating_lists(|| ViewLists::new(storage, &first.features))?);
        let for_other_sizes = warm_up(&lists, first);
        let prepared: Vec<_> = recipes.iter().map(|recipe| Prepared::new(&lists, recipe)).collect();
        prepared.iter().try_for_each(Prepared::finish)?;
        for_other_sizes.iter().try_for_each(|frame| frame.factory.finish_pipelines())?;
        Ok(prepared)
    }

    fn leave(&self, prepared: Vec<Prepared>) {
        // The view may not yet have taken those for the storage that is about to be replaced.
        let mut waiting = locked(&self.prepared);
        let stale = waiting.len().saturating_sub(prepared.len());
        waiting.drain(..stale);
        waiting.extend(prepared);
    }
}

/// What several views need for one storage. None has any of it yet, so after a failure a second try has all the memory.
pub(crate) struct PreparedViews<'a>(Vec<(&'a ViewLink, Vec<Prepared>)>);

impl<'a> PreparedViews<'a> {
    pub fn new(views: &'a [Arc<ViewLink>], storage: &Arc<Storage>) -> Result<Self, Error> {
        views.iter().map(|view| Ok((&**view, view.prepare(storage)?))).collect::<Result<_, _>>().map(Self)
    }

    pub fn hand_over(self) {
        for (view, prepared) in self.0 {
            view.leave(prepared);
        }
    }
}

/// Those of one system's views.
#[derive(Default)]
pub(crate) struct ViewLinks(Mutex<Vec<Weak<ViewLink>>>);

impl ViewLinks {
    pub(super) fn add(&self) -> Arc<ViewLink> {
        let link = Arc::default();
        let mut links = locked(&self.0);
        links.retain(|link| link.strong_count() > 0);
        links.push(Arc::downgrade(&link));
        link
    }

    /// Of the views that have drawn a frame.
    pub fn in_use(&self) -> Vec<Arc<ViewLink>> {
        locked(&self.0).iter().filter_map(Weak::upgrade).filter(|link| !locked(&link.recipes).is_empty()).collect()
    }
}
