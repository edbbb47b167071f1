//! Keeps a view's lists and passes in step with the particles and the targets.

use std::sync::{Arc, Weak};

use super::prepared::{Prepared, Recipe, ViewLink, warm_up};
use crate::{
    compile::library::EffectLibrary,
    error::Error,
    gpu::{factory::Scratch, pipelines::locked, targets::TargetFormats},
    render::{
        lists::{ViewFeatures, ViewLists},
        stages::DrawMode,
    },
    storage::buffers::Storage,
};

pub(super) struct ViewPasses {
    formats: TargetFormats,
    /// `None` only while they are being replaced.
    lists: Option<Arc<ViewLists>>,
    /// For those lists, from the latest. There are two, because a host may take turns with two textures.
    /// They are built on first use, so that a host pays only for its own way of drawing.
    recent: Vec<Prepared>,
    /// Whether the first of those is for this frame's targets, and its pipelines are built.
    is_ready: bool,
    /// Why the device cannot run one of its pipelines. It then draws nothing.
    pub failure: Option<String>,
    /// The library for which it has built the pipelines for every size of pool.
    warm: Weak<EffectLibrary>,
    /// With the size that it is for.
    scratch: (Scratch, Option<glam::UVec2>),
    link: Arc<ViewLink>,
}

impl ViewPasses {
    pub fn new(storage: &Arc<Storage>, formats: TargetFormats, link: Arc<ViewLink>) -> Self {
        Self {
            formats,
            lists: Some(Arc::new(ViewLists::new(storage, &ViewFeatures::default()))),
            recent: Vec::new(),
            is_ready: false,
            failure: None,
            warm: Weak::new(),
            scratch: Default::default(),
            link,
        }
    }

    pub fn lists(&self) -> &Arc<ViewLists> {
        self.lists.as_ref().expect("a view has lists between its calls")
    }

    /// Whether or not they can be used.
    pub fn latest(&self) -> Option<&Prepared> {
        self.recent.first()
    }

    pub fn usable(&self) -> Option<&Prepared> {
        self.latest().filter(|_| self.is_ready && self.failure.is_none())
    }

    pub fn update(&mut self, storage: &Arc<Storage>, features: ViewFeatures, mode: DrawMode, waits: bool) {
        if self.is_ready && self.latest().is_some_and(|latest| latest.is_for(storage, &features, &mode)) {
            return;
        }
        self.start(storage, features, mode);
        self.is_ready = waits || self.recent[0].are_pipelines_built();
        if self.is_ready {
            self.note_failure(self.recent[0].finish());
        }
    }

    /// Makes these passes the latest, and leaves their pipelines compiling.
    pub fn start(&mut self, storage: &Arc<Storage>, features: ViewFeatures, mode: DrawMode) {
        self.is_ready = false;
        if !self.lists().is_for(storage, &features) {
            self.replace_lists(storage, &features);
        }
        match self.recent.iter().position(|prepared| prepared.recipe.mode == mode) {
            Some(index) => self.recent.swap(0, index),
            None => self.build(features, mode),
        }
    }

    fn replace_lists(&mut self, storage: &Arc<Storage>, features: &ViewFeatures) {
        // The old buffers go first, so that there need not be room for both.
        self.recent.clear();
        self.lists = None;
        self.failure = None;
        self.recent.extend(locked(&self.link.prepared).extract_if(.., |prepared| {
            // Those that another thread has left for a storage that came and went.
            Arc::ptr_eq(&prepared.lists.storage, storage) || Arc::strong_count(&prepared.lists.storage) == 1
        }));
        self.recent.retain(|prepared| {
            prepared.lists.is_for(storage, features) && prepared.recipe.mode.size() == self.scratch.1
        });
        self.lists = Some(match self.recent.first() {
            Some(prepared) => {
                self.warm = Arc::downgrade(&storage.library);
                prepared.lists.clone()
            }
            None => Arc::new(ViewLists::new(storage, features)),
        });
    }

    fn build(&mut self, features: ViewFeatures, mode: DrawMode) {
        if mode.size() != self.scratch.1 {
            // Likewise, so that a resize does not need room for both.
            self.recent.clear();
            locked(&self.link.recipes).clear();
            self.scratch = (Scratch::default(), mode.size());
        }
        self.recent.truncate(1);
        let recipe = Recipe { formats: self.formats, features, mode, scratch: self.scratch.0.clone() };
        let lists = self.lists().clone();
        self.recent.insert(0, Prepared::new(&lists, &recipe));
        self.recent[0].frame.warn_of_what_is_left_out();
        if recipe.mode != DrawMode::HostPass && self.warm.as_ptr() != Arc::as_ptr(&lists.storage.library) {
            warm_up(&lists, &recipe);
            self.warm = Arc::downgrade(&lists.storage.library);
        }
        *locked(&self.link.recipes) = self.recent.iter().map(|prepared| prepared.recipe.clone()).collect();
    }

    pub fn note_failure(&mut self, outcome: Result<(), Error>) {
        if let Err(Error::Shader(cause)) = outcome {
            log::error!("this view draws nothing, because the device cannot run its shaders: {cause}");
            self.failure = Some(cause);
        }
    }
}
