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
    cores::spare_cores,
    device::is_gl,
    render_state::RenderState,
    shader::{self, LinkedShader, ShaderOptions},
    turns::Turns,
};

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
    pub error: Option<String>,
}

/// Makes a pipeline of one kind from its shader and the values of its `override`s.
pub(super) type Create<P> =
    fn(&wgpu::Device, Option<&wgpu::PipelineCache>, &PipelineKey, &wgpu::ShaderModule, &[(&str, f64)]) -> P;

/// Each shader that has been built, and its constants.
#[cfg(test)]
pub(crate) static BUILT_IN_TESTS: Mutex<std::collections::BTreeMap<String, Vec<(String, i64)>>> =
    Mutex::new(std::collections::BTreeMap::new());

/// The version of the generated files that a pipeline was last wanted with, if it was with any.
type Version = Option<u64>;

type ByText<P> = Mutex<HashMap<TextKey, (Version, Arc<OnceLock<Built<P>>>)>>;

pub(super) struct Pipelines<P> {
    compiler: Arc<Compiler>,
    create: Create<P>,
    by_key: Mutex<HashMap<PipelineKey, Arc<Lazy<Built<P>>>>>,
    by_text: Arc<ByText<P>>,
    builders: Mutex<Vec<JoinHandle<()>>>,
}

/// What all pipelines of one device are built with.
pub(super) struct Compiler {
    pub device: wgpu::Device,
    pub cache: Mutex<Option<wgpu::PipelineCache>>,
    turns: Turns,
}

impl Compiler {
    #[expect(unsafe_code)]
    pub fn new(device: &wgpu::Device) -> Self {
        let empty = wgpu::PipelineCacheDescriptor { label: Some("pavesa"), data: None, fallback: true };
        let has_cache = device.features().contains(wgpu::Features::PIPELINE_CACHE);
        // SAFETY: only a cache's saved data can be unsound, and this has none.
        let cache = has_cache.then(|| unsafe { device.create_pipeline_cache(&empty) });
        Self { device: device.clone(), cache: Mutex::new(cache), turns: Turns::new(spare_cores()) }
    }
}

impl PipelineKey {
    fn version(&self) -> Version {
        self.options.generated.as_ref().map(|generated| generated.version)
    }
}

impl<P: Clone + Send + Sync + 'static> Pipelines<P> {
    pub fn new(compiler: &Arc<Compiler>, create: Create<P>) -> Self {
        Self {
            compiler: compiler.clone(),
            create,
            by_key: Mutex::default(),
            by_text: Arc::default(),
            builders: Mutex::default(),
        }
    }

    /// Returns at once, except on OpenGL. The first use of the result waits for it.
    pub fn get(&self, key: PipelineKey) -> Arc<Lazy<Built<P>>> {
        locked(&self.by_key).entry(key).or_insert_with_key(|key| self.start(key.clone())).clone()
    }

    fn start(&self, key: PipelineKey) -> Arc<Lazy<Built<P>>> {
        log::debug!("building a pipeline from {}", key.file);
        let create = self.create;
        let by_text = self.by_text.clone();
        let compiler = self.compiler.clone();
        let to_link = key.clone();
        let linked: Arc<Lazy<_>> = Arc::new(LazyLock::new(Box::new(move || link(&to_link))));
        let text = linked.clone();
        let built: Arc<Lazy<_>> =
            Arc::new(LazyLock::new(Box::new(move || build(&compiler, &key, &text, &by_text, create))));

        self.build_ahead(linked, built.clone());
        built
    }

    fn build_ahead(&self, linked: Arc<Lazy<LinkedShader>>, built: Arc<Lazy<Built<P>>>) {
        let compiler = self.compiler.clone();
        let builder = compiling_thread().spawn(move || {
            // The longest shaders go first, so that the short ones fill the time that those take.
            let length = compiler.turns.take(usize::MAX, || linked.wgsl.len());
            // Whoever uses the pipeline meets any panic again.
            compiler.turns.take(length.unwrap_or(0), || _ = LazyLock::force(&built));
        });
        // OpenGL has one context, and wgpu panics on a thread that has to wait long for it.
        if is_gl(&self.compiler.device) {
            _ = builder.map(JoinHandle::join);
            return;
        }
        let mut builders = locked(&self.builders);
        builders.retain(|builder| !builder.is_finished());
        // With no thread to be had, the first use builds it.
        builders.extend(builder);
    }

    /// Those of one version of the generated files.
    pub fn forget(&self, version: u64) {
        locked(&self.by_key).retain(|key, _| key.version() != Some(version));
        locked(&self.by_text).retain(|_, (wanted_with, _)| *wanted_with != Some(version));
    }
}

/// Shader compilers recurse deeply.
pub(crate) fn compiling_thread() -> thread::Builder {
    thread::Builder::new().name("pavesa compiler".to_owned()).stack_size(16 << 20)
}

fn link(key: &PipelineKey) -> LinkedShader {
    let linked = shader::link(key.file, &key.entries, &key.options);
    #[cfg(test)]
    locked(&BUILT_IN_TESTS).insert(linked.wgsl.clone(), linked.constants.clone());
    linked
}

fn build<P: Clone>(
    compiler: &Compiler,
    key: &PipelineKey,
    linked: &LinkedShader,
    by_text: &ByText<P>,
    create: Create<P>,
) -> Built<P> {
    let text_key = TextKey { wgsl: linked.wgsl.clone(), constants: linked.constants.clone(), state: key.state.clone() };
    let shared = {
        let mut by_text = locked(by_text);
        let (version, shared) = by_text.entry(text_key).or_default();
        *version = key.version();
        shared.clone()
    };
    shared.get_or_init(|| compile(compiler, key, linked, create)).clone()
}

fn compile<P>(compiler: &Compiler, key: &PipelineKey, linked: &LinkedShader, create: Create<P>) -> Built<P> {
    let device = &compiler.device;
    let cache = locked(&compiler.cache).clone();
    // A driver's compiler fails with an internal error, and wgpu's own checks with a validation error.
    let internal = device.push_error_scope(wgpu::ErrorFilter::Internal);
    let validation = device.push_error_scope(wgpu::ErrorFilter::Validation);

    let module = shader::compile(device, key.file, &linked.wgsl);
    let constants: Vec<_> = linked.constants.iter().map(|(name, value)| (name.as_str(), *value as f64)).collect();
    let pipeline = create(device, cache.as_ref(), key, &module, &constants);

    let invalid = pollster::block_on(validation.pop());
    let failed = pollster::block_on(internal.pop());
    Built { pipeline, bindings: linked.bindings.clone(), error: failed.or(invalid).map(|error| error.to_string()) }
}

/// A program must not end while a thread is inside the driver.
impl<P> Drop for Pipelines<P> {
    fn drop(&mut self) {
        for builder in locked(&self.builders).drain(..) {
            _ = builder.join();
        }
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no panic holds the lock")
}
