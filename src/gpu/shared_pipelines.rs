//! One store of pipelines for each device, which every system, view and canvas on it uses.

use std::sync::{Arc, Mutex, Weak};

use super::{
    pass_builder::{create_compute_pipeline, create_render_pipeline},
    pipelines::{Compiler, Pipelines, locked},
    shader::GeneratedFiles,
    version::is_same_device,
};

static STORES: Mutex<Vec<Weak<Store>>> = Mutex::new(Vec::new());

/// The pipelines that pavesa has built on one device.
///
/// Systems share them whether or not a host holds this. Hold it to keep them while there is no system, or to give them
/// a cache that you save between runs.
#[derive(Clone)]
pub struct SharedPipelines(pub(super) Arc<Store>);

pub(super) struct Store {
    compiler: Arc<Compiler>,
    pub compute: Pipelines<wgpu::ComputePipeline>,
    pub render: Pipelines<wgpu::RenderPipeline>,
    /// From the one that was taken longest ago.
    leases: Mutex<Vec<(u64, Weak<()>)>>,
}

/// While it lasts, so do the pipelines of one version of the generated files.
pub(crate) struct Lease(#[expect(dead_code, reason = "only its count matters")] Arc<()>);

impl SharedPipelines {
    /// Those of this device.
    pub fn of(device: &wgpu::Device) -> Self {
        let mut stores = locked(&STORES);
        stores.retain(|store| store.strong_count() > 0);
        let mut alive = stores.iter().filter_map(Weak::upgrade);
        if let Some(store) = alive.find(|store| is_same_device(&store.compiler.device, device)) {
            return Self(store);
        }
        let compiler = Arc::new(Compiler::new(device));
        let store = Arc::new(Store {
            compute: Pipelines::new(&compiler, create_compute_pipeline),
            render: Pipelines::new(&compiler, create_render_pipeline),
            compiler,
            leases: Mutex::default(),
        });
        stores.push(Arc::downgrade(&store));
        Self(store)
    }

    /// The cache that they are built through, if the device has `PIPELINE_CACHE`. Save its `get_data` for the next run.
    pub fn cache(&self) -> Option<wgpu::PipelineCache> {
        locked(&self.0.compiler.cache).clone()
    }

    /// Builds all later ones through a cache of the host's, such as one made from saved data.
    pub fn set_cache(&self, cache: &wgpu::PipelineCache) {
        *locked(&self.0.compiler.cache) = Some(cache.clone());
    }

    /// Each edit to a scene's WGSL makes new pipelines. Those of a few versions that nobody holds are kept, for undoing.
    pub(crate) fn lease(&self, files: &GeneratedFiles) -> Lease {
        const UNUSED_KEPT: usize = 2;

        let mut leases = locked(&self.0.leases);
        let earlier = leases.extract_if(.., |(version, _)| *version == files.version).next();
        let count = earlier.and_then(|(_, count)| count.upgrade()).unwrap_or_default();
        leases.push((files.version, Arc::downgrade(&count)));

        let unused = leases.iter().filter(|(_, count)| count.strong_count() == 0).count();
        let expired = leases.extract_if(.., |(_, count)| count.strong_count() == 0);
        for (version, _) in expired.take(unused.saturating_sub(UNUSED_KEPT)) {
            self.0.compute.forget(version);
            self.0.render.forget(version);
        }
        Lease(count)
    }
}
