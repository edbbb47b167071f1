//! Builds one pass: a pipeline and its bind group. That happens only when effects, buffers or targets change.
//!
//! ```text
//! factory.pass()
//!     .flags(ShaderFlags::BUILDING)                        turns on `@if(building)`
//!     .bind("pyramid", &pyramid)                           by its name in the shader
//!     .dispatch("render/occlusion", "build_pyramid", workgroups)
//! ```
//!
//! An entry point takes only the resources that it uses, which depends on the flags. So no layout or binding number is
//! written in Rust. To bind a name twice, or to leave out one that is used, is a panic.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use glam::UVec3;

use super::{
    factory::Factory,
    flags::ShaderFlags,
    pipelines::{Built, Lazy, PipelineKey},
    render_state::RenderState,
    shader::ShaderOptions,
};

#[must_use]
#[derive(Clone)]
pub(crate) struct PassBuilder<'a> {
    factory: &'a Factory,
    options: ShaderOptions,
    resources: HashMap<&'static str, Resource>,
}

#[derive(Clone)]
pub(crate) enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    /// What a feature that is off would have bound.
    Absent,
}

impl<'a> PassBuilder<'a> {
    pub(super) fn new(factory: &'a Factory, options: ShaderOptions) -> Self {
        Self { factory, options, resources: HashMap::new() }
    }

    pub fn factory(&self) -> &'a Factory {
        self.factory
    }

    pub fn flags(mut self, flags: ShaderFlags) -> Self {
        self.options.flags |= flags;
        self
    }

    pub fn without(mut self, flags: ShaderFlags) -> Self {
        self.options.flags = self.options.flags.without(flags);
        self
    }

    /// Sets an `override` of a compute shader.
    pub fn constant(mut self, name: &'static str, value: u32) -> Self {
        self.options.constants.insert(name, value.into());
        self
    }

    /// Takes a buffer, a texture view or a sampler, or an `Option` of one.
    #[track_caller]
    pub fn bind(mut self, name: &'static str, resource: impl Into<Resource>) -> Self {
        let earlier = self.resources.insert(name, resource.into());
        assert!(earlier.is_none(), "`{name}` is bound twice");
        self
    }

    /// `entry` in `shaders/{file}.wgsl`.
    pub fn dispatch(self, file: &'static str, entry: &'static str, workgroups: UVec3) -> Dispatch {
        let gpu = &self.factory.gpu;
        let key = PipelineKey { file, entries: vec![entry], options: self.options.clone(), state: None };
        let built = gpu.pipelines.0.compute.get(key);
        Dispatch { bound: self.finish(entry, built, wgpu::ComputePipeline::get_bind_group_layout), workgroups }
    }

    /// The vertex and fragment `entries` in `shaders/{file}.wgsl`.
    pub fn draw_pipeline(self, file: &'static str, entries: [&'static str; 2], state: RenderState) -> DrawPipeline {
        let gpu = &self.factory.gpu;
        let key = PipelineKey { file, entries: entries.to_vec(), options: self.options.clone(), state: Some(state) };
        let built = gpu.pipelines.0.render.get(key);
        DrawPipeline(self.finish(file, built, wgpu::RenderPipeline::get_bind_group_layout))
    }

    /// The bind group has to wait for the pipeline, which says what it uses.
    fn finish<P: Send + Sync + 'static>(
        self,
        label: &'static str,
        built: Arc<Lazy<Built<P>>>,
        layout_of: fn(&P, u32) -> wgpu::BindGroupLayout,
    ) -> Arc<Bound<P>> {
        let device = self.factory.gpu.device.clone();
        let resources = self.resources;
        let awaited = built.clone();
        let make_bind_group = move || {
            let entry = |(name, binding): &(String, u32)| {
                let resource = resources.get(name.as_str()).and_then(Resource::as_binding);
                let resource = resource.unwrap_or_else(|| panic!("`{label}` uses `{name}`, which is not bound"));
                wgpu::BindGroupEntry { binding: *binding, resource }
            };
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(label),
                layout: &layout_of(&awaited.pipeline, 0),
                entries: &awaited.bindings.iter().map(entry).collect::<Vec<_>>(),
            })
        };
        let bound = Arc::new(Bound { built, bind_group: LazyLock::new(Box::new(make_bind_group)) });
        self.factory.add_pending(bound.clone());
        bound
    }
}

/// A pipeline and its resources.
struct Bound<P> {
    built: Arc<Lazy<Built<P>>>,
    bind_group: Lazy<wgpu::BindGroup>,
}

/// A pass that has been asked for, and may yet fail.
pub(super) trait Pending: Send + Sync {
    fn is_built(&self) -> bool;
    /// Waits for its pipeline, and gives why wgpu refused that.
    fn error(&self) -> Option<String>;
    fn make_bind_group(&self);
}

impl<P: Send + Sync> Pending for Bound<P> {
    fn is_built(&self) -> bool {
        LazyLock::get(&self.built).is_some()
    }

    fn error(&self) -> Option<String> {
        self.built.error.clone()
    }

    fn make_bind_group(&self) {
        LazyLock::force(&self.bind_group);
    }
}

/// A compute shader, ready to run.
pub(crate) struct Dispatch {
    bound: Arc<Bound<wgpu::ComputePipeline>>,
    workgroups: UVec3,
}

impl Dispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.bound.built.pipeline);
        pass.set_bind_group(0, &*self.bound.bind_group, &[]);
        pass.dispatch_workgroups(self.workgroups.x, self.workgroups.y, self.workgroups.z);
    }
}

/// A render pipeline, ready to draw with.
pub(crate) struct DrawPipeline(Arc<Bound<wgpu::RenderPipeline>>);

impl DrawPipeline {
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.0.built.pipeline);
        pass.set_bind_group(0, &*self.0.bind_group, &[]);
    }
}

pub(super) fn create_compute_pipeline(
    device: &wgpu::Device,
    cache: Option<&wgpu::PipelineCache>,
    key: &PipelineKey,
    module: &wgpu::ShaderModule,
    constants: &[(&str, f64)],
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(key.entries[0]),
        layout: None,
        module,
        entry_point: Some(key.entries[0]),
        // The shaders set what they read.
        compilation_options: wgpu::PipelineCompilationOptions { zero_initialize_workgroup_memory: false, constants },
        cache,
    })
}

pub(super) fn create_render_pipeline(
    device: &wgpu::Device,
    cache: Option<&wgpu::PipelineCache>,
    key: &PipelineKey,
    module: &wgpu::ShaderModule,
    _: &[(&str, f64)],
) -> wgpu::RenderPipeline {
    let state = key.state.as_ref().expect("a render pipeline's key has its state");
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(key.file),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(key.entries[0]),
            compilation_options: Default::default(),
            buffers: state.buffers,
        },
        primitive: state.primitive,
        depth_stencil: state.depth.clone(),
        multisample: wgpu::MultisampleState { count: state.sample_count, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(key.entries[1]),
            compilation_options: Default::default(),
            targets: &state.colors,
        }),
        multiview_mask: None,
        cache,
    })
}

impl Resource {
    fn as_binding(&self) -> Option<wgpu::BindingResource<'_>> {
        match self {
            Self::Buffer(buffer) => Some(buffer.as_entire_binding()),
            Self::Texture(texture) => Some(wgpu::BindingResource::TextureView(texture)),
            Self::Sampler(sampler) => Some(wgpu::BindingResource::Sampler(sampler)),
            Self::Absent => None,
        }
    }
}

impl From<&wgpu::Buffer> for Resource {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::Buffer(buffer.clone())
    }
}

impl From<&wgpu::TextureView> for Resource {
    fn from(texture: &wgpu::TextureView) -> Self {
        Self::Texture(texture.clone())
    }
}

impl From<&wgpu::Sampler> for Resource {
    fn from(sampler: &wgpu::Sampler) -> Self {
        Self::Sampler(sampler.clone())
    }
}

impl<T: Into<Resource>> From<Option<T>> for Resource {
    fn from(resource: Option<T>) -> Self {
        resource.map_or(Self::Absent, Into::into)
    }
}
