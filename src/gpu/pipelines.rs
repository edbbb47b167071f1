//! Builds each pipeline once, and on a thread of its own, so that a scene's two dozen compile side by side.
//!
//! There are two caches. The first is by what was asked for, and saves linking. The second is by the linked text,
//! because most flags do not reach most shaders, and saves the driver's compiler.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock},
    thread::{self, JoinHandle},
};

use super::{
    render_state::RenderState,
    shader::{self, LinkedShader, ShaderOptions},
};
use crate::error::Error;

/// A value that is made on first use, unless another thread has made it by then.
pub(super) type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

/// All that goes into a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub file: &'static str,
    pub entries: Vec<&'static str>,
    pub options: ShaderOptions,
    /// `None` for a compute pipeline.
    pub state: Option<RenderState>,
}

/// The same, once it is linked.
#[derive(PartialEq, Eq, Hash)]
struct TextKey {
    wgsl: String,
    constants: Vec<(String, i64)>,
    state: Option<RenderState>,
}

#[derive(Clone)]
pub(super) struct Built<P> {
    pub pipeline: P,
    /// The name and number of each binding that it uses.
    pub bindings: Vec<(String, u32)>,
    /// Why wgpu refused it.
    error: Option<String>,
}

/// Makes a pipeline of one kind from its shader and the values of its `override`s.
pub(super) type Create<P> = fn(&wgpu::Device, &PipelineKey, &wgpu::ShaderModule, &[(&str, f64)]) -> P;

/// Each shader that has been built, and its constants.
#[cfg(test)]
pub(crate) static BUILT_IN_TESTS: Mutex<std::collections::BTreeMap<String, Vec<(String, i64)>>> =
    Mutex::new(std::collections::BTreeMap::new());

/// The version of the generated files that a pipeline was last wanted with, if it was with any.
type Version = Option<u64>;

type ByText<P> = Mutex<HashMap<TextKey, (Version, Arc<OnceLock<Built<P>>>)>>;

pub(super) struct Pipelines<P> {
    create: Create<P>,
    by_key: Mutex<HashMap<PipelineKey, Arc<Lazy<Built<P>>>>>,
    by_text: Arc<ByText<P>>,
    /// From the one that was wanted longest ago.
    versions: Mutex<Vec<u64>>,
    builders: Mutex<Vec<JoinHandle<()>>>,
}

impl PipelineKey {
    fn version(&self) -> Version {
        self.options.generated.as_ref().map(|generated| generated.version)
    }
}

impl<P: Clone + Send + Sync + 'static> Pipelines<P> {
    pub fn new(create: Create<P>) -> Self {
        Self {
            create,
            by_key: Mutex::default(),
            by_text: Arc::default(),
            versions: Mutex::default(),
            builders: Mutex::default(),
        }
    }

    /// Returns at once. The first use of the result waits for it.
    pub fn get(&self, device: &wgpu::Device, key: PipelineKey) -> Arc<Lazy<Built<P>>> {
        if let Some(version) = key.version() {
            self.forget_old_versions(version);
        }
        locked(&self.by_key).entry(key).or_insert_with_key(|key| self.start(device.clone(), key.clone())).clone()
    }

    fn start(&self, device: wgpu::Device, key: PipelineKey) -> Arc<Lazy<Built<P>>> {
        // Shader compilers recurse deeply.
        const STACK_BYTES: usize = 16 << 20;

        log::debug!("building a pipeline from {}", key.file);
        let create = self.create;
        let by_text = self.by_text.clone();
        let built: Arc<Lazy<_>> = Arc::new(LazyLock::new(Box::new(move || build(&device, &key, &by_text, create))));

        let ahead = built.clone();
        let builder = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || _ = LazyLock::force(&ahead));
        let mut builders = locked(&self.builders);
        builders.retain(|builder| !builder.is_finished());
        // With no thread to be had, the first use builds it.
        builders.extend(builder);
        built
    }

    /// Each edit to a scene's WGSL makes new pipelines. Those of a few versions are kept, for undoing.
    fn forget_old_versions(&self, latest: u64) {
        const VERSIONS_KEPT: usize = 3;

        let mut versions = locked(&self.versions);
        versions.retain(|&version| version != latest);
        versions.push(latest);
        if versions.len() > VERSIONS_KEPT {
            let oldest = Some(versions.remove(0));
            locked(&self.by_key).retain(|key, _| key.version() != oldest);
            locked(&self.by_text).retain(|_, (version, _)| *version != oldest);
        }
    }
}

fn build<P: Clone>(device: &wgpu::Device, key: &PipelineKey, by_text: &ByText<P>, create: Create<P>) -> Built<P> {
    let linked = shader::link(key.file, &key.entries, &key.options);
    #[cfg(test)]
    locked(&BUILT_IN_TESTS).insert(linked.wgsl.clone(), linked.constants.clone());

    let text_key = TextKey { wgsl: linked.wgsl.clone(), constants: linked.constants.clone(), state: key.state.clone() };
    let shared = {
        let mut by_text = locked(by_text);
        let (version, shared) = by_text.entry(text_key).or_default();
        *version = key.version();
        shared.clone()
    };
    shared.get_or_init(|| compile(device, key, linked, create)).clone()
}

fn compile<P>(device: &wgpu::Device, key: &PipelineKey, linked: LinkedShader, create: Create<P>) -> Built<P> {
    // A driver's compiler fails with an internal error, and wgpu's own checks with a validation error.
    let internal = device.push_error_scope(wgpu::ErrorFilter::Internal);
    let validation = device.push_error_scope(wgpu::ErrorFilter::Validation);

    let module = shader::compile(device, key.file, linked.wgsl);
    let constants: Vec<_> = linked.constants.iter().map(|(name, value)| (name.as_str(), *value as f64)).collect();
    let pipeline = create(device, key, &module, &constants);

    let invalid = pollster::block_on(validation.pop());
    let failed = pollster::block_on(internal.pop());
    Built { pipeline, bindings: linked.bindings, error: failed.or(invalid).map(|error| error.to_string()) }
}

/// A program must not end while a thread is inside the driver.
impl<P> Drop for Pipelines<P> {
    fn drop(&mut self) {
        for builder in locked(&self.builders).drain(..) {
            _ = builder.join();
        }
    }
}

/// Pipelines that have been asked for, and may yet fail.
#[derive(Default)]
pub(super) struct PendingPipelines(Mutex<Vec<AwaitError>>);

type AwaitError = Box<dyn FnOnce() -> Option<String> + Send>;

impl PendingPipelines {
    pub fn add<P: Send + Sync + 'static>(&self, built: Arc<Lazy<Built<P>>>) {
        locked(&self.0).push(Box::new(move || built.error.clone()));
    }

    pub fn finish(&self) -> Result<(), Error> {
        let pending = std::mem::take(&mut *locked(&self.0));
        match pending.into_iter().find_map(|await_error| await_error()) {
            Some(cause) => Err(Error::Shader(cause)),
            None => Ok(()),
        }
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic holds the lock")
}
