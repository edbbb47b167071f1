//! Builds each pipeline once, and on a thread of its own, so that a scene's two dozen compile side by side.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, OnceLock},
    thread::{self, JoinHandle},
};

use super::shader::{self, Needs};
use crate::error::Error;

/// A value that is made on first use, unless another thread has made it by then.
pub(crate) type Later<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

/// All that goes into a pipeline.
pub(crate) struct Recipe {
    pub file: &'static str,
    pub entries: Vec<&'static str>,
    pub flags: Vec<&'static str>,
    pub constants: Vec<(&'static str, f64)>,
    /// Shader files that a scene has made, and a hash of them.
    pub modules: Arc<(Vec<(String, String)>, u64)>,
    /// The rest, as text.
    pub state: String,
}

#[derive(Clone)]
pub(crate) struct Built<P> {
    pub pipeline: P,
    pub needs: Needs,
    /// Why wgpu refused it.
    pub error: Option<String>,
}

/// Pipelines that have been asked for, and may yet fail.
#[derive(Clone, Default)]
pub(crate) struct PendingPipelines(Arc<Mutex<Vec<AwaitError>>>);

type AwaitError = Box<dyn FnOnce() -> Option<String> + Send>;

impl PendingPipelines {
    pub(crate) fn add<P: Send + Sync + 'static>(&self, built: Arc<Later<Built<P>>>) {
        self.0.lock().expect("no panic holds the lock").push(Box::new(move || built.error.clone()));
    }

    /// Waits for those added since the last call, and fails if the device cannot run one.
    pub fn finish(&self) -> Result<(), Error> {
        let pending = std::mem::take(&mut *self.0.lock().expect("no panic holds the lock"));
        match pending.into_iter().find_map(|await_error| await_error()) {
            Some(cause) => Err(Error::Shader(cause)),
            None => Ok(()),
        }
    }
}

/// Each entry has the hash of the scene's shader files that it was last wanted with.
type Shared<T> = Mutex<HashMap<String, (u64, Arc<T>)>>;

/// Each edit to a scene's WGSL makes new pipelines. Those of a few versions are kept, for undoing.
const VERSIONS_KEPT: usize = 3;

/// Each shader that has been built, and its constants.
#[cfg(test)]
pub(crate) static BUILT_IN_TESTS: Mutex<std::collections::BTreeMap<String, Vec<(String, f64)>>> =
    Mutex::new(std::collections::BTreeMap::new());

pub(crate) struct Pipelines<P> {
    by_recipe: Shared<Later<Built<P>>>,
    /// Most flags and constants do not reach most shaders, so different recipes often give the same text.
    by_text: Arc<Shared<OnceLock<Built<P>>>>,
    /// Those hashes, from the oldest.
    versions: Mutex<Vec<u64>>,
    builders: Mutex<Vec<JoinHandle<()>>>,
}

impl<P: Clone + Send + Sync + 'static> Pipelines<P> {
    pub fn new() -> Self {
        Self {
            by_recipe: Shared::default(),
            by_text: Arc::default(),
            versions: Mutex::default(),
            builders: Mutex::default(),
        }
    }

    pub fn get(
        &self,
        device: &wgpu::Device,
        recipe: Recipe,
        create: impl FnOnce(&wgpu::Device, &wgpu::ShaderModule, &[(&str, f64)]) -> P + Send + 'static,
    ) -> Arc<Later<Built<P>>> {
        let Recipe { file, entries, flags, constants, modules, state } = recipe;
        let key = format!("{file} {entries:?} {flags:?} {constants:?} {state} {}", modules.1);
        let version = modules.1;
        self.forget_old_versions(version);
        let start = || {
            log::debug!("building a pipeline from {file}");
            let (device, by_text) = (device.clone(), self.by_text.clone());
            let built: Arc<Later<_>> = Arc::new(LazyLock::new(Box::new(move || {
                let (wgsl, needs) = shader::link(file, &entries, &flags, &modules.0);
                let constants = needs.values_from(&constants);
                let key = format!("{wgsl} {constants:?} {state}");
                let place = {
                    let mut by_text = by_text.lock().expect("no panic holds the lock");
                    let (wanted_with, place) = by_text.entry(key).or_default();
                    *wanted_with = version;
                    place.clone()
                };
                #[cfg(test)]
                BUILT_IN_TESTS.lock().unwrap().insert(wgsl.clone(), constants.clone());
                let build = || {
                    // A driver's compiler fails with an internal error, and wgpu's own checks with a validation error.
                    let internal = device.push_error_scope(wgpu::ErrorFilter::Internal);
                    let validation = device.push_error_scope(wgpu::ErrorFilter::Validation);
                    let constants: Vec<_> = constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
                    let pipeline = create(&device, &shader::compile(&device, file, wgsl), &constants);
                    let invalid = pollster::block_on(validation.pop());
                    let failed = pollster::block_on(internal.pop());
                    Built { pipeline, needs, error: failed.or(invalid).map(|error| error.to_string()) }
                };
                place.get_or_init(build).clone()
            })));
            let (ahead, mut builders) = (built.clone(), self.builders.lock().expect("no panic holds the lock"));
            builders.retain(|builder| !builder.is_finished());
            // Shader compilers recurse deeply. With no thread to be had, the first use builds it.
            builders.extend(thread::Builder::new().stack_size(16 << 20).spawn(move || _ = LazyLock::force(&ahead)));
            (version, built)
        };
        self.by_recipe.lock().expect("no panic holds the lock").entry(key).or_insert_with(start).1.clone()
    }

    fn forget_old_versions(&self, latest: u64) {
        let mut versions = self.versions.lock().expect("no panic holds the lock");
        versions.retain(|&version| version != latest);
        versions.push(latest);
        if versions.len() > VERSIONS_KEPT {
            let oldest = versions.remove(0);
            self.by_recipe.lock().expect("no panic holds the lock").retain(|_, (version, _)| *version != oldest);
            self.by_text.lock().expect("no panic holds the lock").retain(|_, (version, _)| *version != oldest);
        }
    }
}

/// A program must not end while a thread is inside the driver.
impl<P> Drop for Pipelines<P> {
    fn drop(&mut self) {
        self.builders.get_mut().into_iter().flat_map(std::mem::take).for_each(|builder| _ = builder.join());
    }
}
