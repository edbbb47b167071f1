//! Builds a stage's pipelines and bind groups, at load or on a resize.
//!
//! Resources go by the names that the shaders give them, and each entry point takes those that it
//! uses. So no layout or binding number is written twice.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, LazyLock},
};

use bytemuck::Pod;
use glam::{UVec2, UVec3, uvec3};
use wgpu::{BufferUsages, util::DeviceExt};

use super::{
    Gpu, MemoryCounter,
    pipelines::{Built, Later, PendingPipelines, Recipe},
    version::describe_texture,
};
use crate::error::Error;

/// The size of a one-dimensional workgroup, as in `shaders/gpu/dispatch.wgsl`.
pub(crate) const THREADS: u32 = 256;

/// The shader flags and named resources gathered so far. Each stage clones one and adds its own.
#[derive(Clone)]
pub(crate) struct PassBuilder {
    pub gpu: Arc<Gpu>,
    pub memory: MemoryCounter,
    pending: Option<PendingPipelines>,
    flags: Vec<&'static str>,
    constants: Vec<(&'static str, f64)>,
    resources: Vec<(&'static str, Resource)>,
    /// Shader files that a scene has made, and a hash of them.
    modules: Arc<(Vec<(String, String)>, u64)>,
}

#[derive(Clone)]
pub(crate) enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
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

/// A pipeline and its resources.
struct Bound<P> {
    built: Arc<Later<Built<P>>>,
    bind_group: Later<wgpu::BindGroup>,
}

/// A compute shader, ready to run.
pub(crate) struct Dispatch {
    bound: Bound<wgpu::ComputePipeline>,
    workgroups: UVec3,
}

impl Dispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.bound.built.pipeline);
        pass.set_bind_group(0, &*self.bound.bind_group, &[]);
        pass.dispatch_workgroups(self.workgroups.x, self.workgroups.y, self.workgroups.z);
    }

    /// Waits for its pipeline, and fails if the device cannot run it.
    pub fn check(&self) -> Result<(), Error> {
        self.bound.built.error.clone().map_or(Ok(()), |error| Err(Error::Shader(error)))
    }
}

/// A render pipeline, ready to draw with.
pub(crate) struct DrawPipeline(Bound<wgpu::RenderPipeline>);

impl DrawPipeline {
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.0.built.pipeline);
        pass.set_bind_group(0, &*self.0.bind_group, &[]);
    }
}

impl PassBuilder {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self {
            gpu,
            memory: MemoryCounter::default(),
            pending: None,
            flags: Vec::new(),
            constants: Vec::new(),
            resources: Vec::new(),
            modules: Arc::default(),
        }
    }

    /// Turns on `@if(flag)`.
    pub fn flag(&self, flag: &'static str) -> Self {
        self.flags([(flag, true)])
    }

    pub fn flags(&self, flags: impl IntoIterator<Item = (&'static str, bool)>) -> Self {
        let mut setup = self.clone();
        setup.flags.extend(flags.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag));
        setup
    }

    pub fn is_on(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    /// Sets `override` constants of compute shaders.
    pub fn constants(&self, constants: impl IntoIterator<Item = (&'static str, f64)>) -> Self {
        let mut setup = self.clone();
        setup.constants.extend(constants);
        setup
    }

    /// Adds shader files, by path.
    pub fn with_modules(&self, modules: Vec<(String, String)>) -> Self {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&modules);
        Self { modules: Arc::new((modules, hash)), ..self.clone() }
    }

    pub fn bind(&self, name: &'static str, resource: impl Into<Resource>) -> Self {
        let mut setup = self.clone();
        setup.resources.push((name, resource.into()));
        setup
    }

    /// Counts later allocations in `memory`.
    pub fn charging(&self, memory: &MemoryCounter) -> Self {
        Self { memory: memory.clone(), ..self.clone() }
    }

    /// Adds later pipelines to `pending`.
    pub fn reporting_to(&self, pending: &PendingPipelines) -> Self {
        Self { pending: Some(pending.clone()), ..self.clone() }
    }

    /// A zeroed storage buffer.
    pub fn storage(&self, label: &str, size: u64, also: BufferUsages) -> wgpu::Buffer {
        self.memory.add(size);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | also;
        self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A storage buffer that holds `rows`, or one zeroed row, since a binding cannot be empty.
    pub fn table<T: Pod>(&self, label: &str, rows: &[T]) -> wgpu::Buffer {
        let blank = [T::zeroed()];
        self.filled(label, if rows.is_empty() { &blank } else { rows }, BufferUsages::STORAGE)
    }

    pub fn uniform<T: Pod>(&self, label: &str, value: T) -> wgpu::Buffer {
        self.filled(label, &[value], BufferUsages::UNIFORM)
    }

    pub fn filled<T: Pod>(&self, label: &str, rows: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(rows);
        self.memory.add(contents.len() as u64);
        let usage = usage | BufferUsages::COPY_DST;
        self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
    }

    /// A texture that shaders can read.
    pub fn texture(
        &self,
        label: &str,
        size: UVec2,
        format: wgpu::TextureFormat,
        also: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        self.multisampled_texture(label, size, format, also, 1)
    }

    pub fn multisampled_texture(
        &self,
        label: &str,
        size: UVec2,
        format: wgpu::TextureFormat,
        also: wgpu::TextureUsages,
        sample_count: u32,
    ) -> wgpu::TextureView {
        self.memory.add(
            size.as_u64vec2().element_product() * u64::from(sample_count * format.block_copy_size(None).unwrap_or(4)),
        );
        let usage =
            if sample_count > 1 && self.gpu.is_gl() { also } else { wgpu::TextureUsages::TEXTURE_BINDING | also };
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            usage,
            sample_count,
            ..describe_texture(label, size, format)
        });
        texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
    }

    /// A texture that holds `levels`, from the largest.
    pub fn filled_texture(
        &self,
        label: &str,
        size: UVec2,
        format: wgpu::TextureFormat,
        levels: &[&[u8]],
    ) -> wgpu::TextureView {
        let (bytes, queue) = (levels.concat(), self.gpu.queue.as_ref().expect("a system's GPU has its queue"));
        self.memory.add(bytes.len() as u64);
        let descriptor =
            wgpu::TextureDescriptor { mip_level_count: levels.len() as u32, ..describe_texture(label, size, format) };
        let texture = self.gpu.device.create_texture_with_data(
            queue,
            &descriptor,
            wgpu::util::TextureDataOrder::MipMajor,
            &bytes,
        );
        texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
    }

    /// Workgroups for one thread an item, folded into two dimensions if one is too short.
    pub fn thread_each(&self, items: u32) -> UVec3 {
        let workgroups = items.div_ceil(THREADS).max(1);
        let rows = workgroups.div_ceil(self.gpu.limits.max_compute_workgroups_per_dimension);
        uvec3(workgroups.div_ceil(rows), rows, 1)
    }

    /// Enough workgroups to fill a large GPU, for a shader that loops over a count that only the GPU knows.
    /// An indirect dispatch would fit the count exactly, but wgpu adds a validation pass to each one.
    pub fn sharing(&self, most_items: u32) -> UVec3 {
        // On a CPU even an idle workgroup is costly, and lavapipe ends a thread after 65,535 turns of its loops.
        let workgroups = if self.gpu.is_software() {
            most_items.div_ceil(8 * THREADS)
        } else {
            most_items.div_ceil(THREADS).min(2048)
        };
        uvec3(workgroups.clamp(1, self.gpu.limits.max_compute_workgroups_per_dimension), 1, 1)
    }

    /// Workgroups that each cover a square of `side` pixels.
    pub fn squares(size: UVec2, side: u32) -> UVec3 {
        size.map(|pixels| pixels.div_ceil(side)).extend(1)
    }

    /// `entry` in `shaders/{file}.wgsl`.
    pub fn dispatch(&self, file: &'static str, entry: &'static str, workgroups: UVec3) -> Dispatch {
        let recipe = self.recipe(file, vec![entry], String::new());
        let built = self.gpu.compute_pipelines.get(&self.gpu.device, recipe, move |device, module, constants| {
            // The shaders set what they read.
            let compilation_options =
                wgpu::PipelineCompilationOptions { zero_initialize_workgroup_memory: false, constants };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module,
                entry_point: Some(entry),
                compilation_options,
                cache: None,
            })
        });
        Dispatch { bound: self.bound(entry, built, wgpu::ComputePipeline::get_bind_group_layout), workgroups }
    }

    /// The vertex and fragment `entries` in `shaders/{file}.wgsl`.
    pub fn drawing(&self, file: &'static str, entries: [&'static str; 2], state: &RenderState) -> DrawPipeline {
        let (recipe, state) = (self.recipe(file, entries.to_vec(), format!("{state:?}")), state.clone());
        let built = self.gpu.render_pipelines.get(&self.gpu.device, recipe, move |device, module, _| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(file),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(entries[0]),
                    compilation_options: Default::default(),
                    buffers: state.buffers,
                },
                primitive: state.primitive,
                depth_stencil: state.depth,
                multisample: wgpu::MultisampleState { count: state.sample_count, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(entries[1]),
                    compilation_options: Default::default(),
                    targets: state.color.map(Some).as_slice(),
                }),
                multiview_mask: None,
                cache: None,
            })
        });
        DrawPipeline(self.bound(file, built, wgpu::RenderPipeline::get_bind_group_layout))
    }

    fn recipe(&self, file: &'static str, entries: Vec<&'static str>, state: String) -> Recipe {
        let Self { flags, constants, modules, .. } = self.clone();
        Recipe { file, entries, flags, constants, modules, state }
    }

    fn bound<P: Send + Sync + 'static>(
        &self,
        label: &'static str,
        built: Arc<Later<Built<P>>>,
        layout_of: fn(&P, u32) -> wgpu::BindGroupLayout,
    ) -> Bound<P> {
        if let Some(pending) = &self.pending {
            pending.add(built.clone());
        }
        let (device, resources, awaited) = (self.gpu.device.clone(), self.resources.clone(), built.clone());
        let bind_group = move || {
            let Built { pipeline, needs, .. } = &**awaited;
            let entry = |(name, binding): &(String, u32)| {
                let resource = match resources.iter().rfind(|(bound, _)| bound == name) {
                    Some((_, Resource::Buffer(buffer))) => buffer.as_entire_binding(),
                    Some((_, Resource::Texture(texture))) => wgpu::BindingResource::TextureView(texture),
                    Some((_, Resource::Sampler(sampler))) => wgpu::BindingResource::Sampler(sampler),
                    None => panic!("`{label}` uses `{name}`, which its stage has not bound"),
                };
                wgpu::BindGroupEntry { binding: *binding, resource }
            };
            let (layout, entries): (_, Vec<_>) = (layout_of(pipeline, 0), needs.bindings.iter().map(entry).collect());
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(label),
                layout: &layout,
                entries: &entries,
            })
        };
        Bound { built, bind_group: LazyLock::new(Box::new(bind_group)) }
    }
}

/// The parts of a render pipeline that are not shaders.
#[derive(Clone, Debug)]
pub(crate) struct RenderState {
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub primitive: wgpu::PrimitiveState,
    pub color: Option<wgpu::ColorTargetState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub sample_count: u32,
}
