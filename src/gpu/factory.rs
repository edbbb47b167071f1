//! Makes the buffers, textures and passes of one owner, such as a view.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages, util::DeviceExt};

use super::{
    Gpu,
    memory::MemoryCounter,
    pass_builder::{PassBuilder, Pending},
    pipelines::locked,
    shader::ShaderOptions,
    version::describe_texture,
};
use crate::error::Error;

/// It counts the bytes that it allocates, and remembers which of its pipelines may yet fail.
pub(crate) struct Factory {
    pub gpu: Arc<Gpu>,
    memory: MemoryCounter,
    pending: Mutex<Vec<Arc<dyn Pending>>>,
    scratch: Scratch,
}

/// Buffers and textures of a picture's size, which hold nothing from one stage to the next.
///
/// So a view's pools all use the same ones, and they outlast its passes.
#[derive(Clone, Default)]
pub(crate) struct Scratch(Arc<ScratchStore>);

#[derive(Default)]
struct ScratchStore {
    buffers: Mutex<HashMap<(&'static str, u64), wgpu::Buffer>>,
    textures: Mutex<HashMap<&'static str, wgpu::TextureView>>,
    memory: MemoryCounter,
}

impl Factory {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self::with_scratch(gpu, &Scratch::default())
    }

    pub fn with_scratch(gpu: &Arc<Gpu>, scratch: &Scratch) -> Self {
        Self { gpu: gpu.clone(), memory: MemoryCounter::default(), pending: Mutex::default(), scratch: scratch.clone() }
    }

    /// All that it has allocated.
    pub fn bytes(&self) -> u64 {
        self.memory.bytes() + self.scratch.0.memory.bytes()
    }

    /// Starts a pass whose shader owes nothing to a scene.
    pub fn pass(&self) -> PassBuilder<'_> {
        PassBuilder::new(self, ShaderOptions::default())
    }

    pub fn specialised_pass(&self, options: &ShaderOptions) -> PassBuilder<'_> {
        PassBuilder::new(self, options.clone())
    }

    /// Waits for the pipelines of the passes made since the last call, and fails if the device cannot run one.
    pub fn finish_pipelines(&self) -> Result<(), Error> {
        let pending = std::mem::take(&mut *locked(&self.pending));
        pending.iter().find_map(|pass| pass.error()).map_or(Ok(()), |cause| Err(Error::Shader(cause)))
    }

    /// The same, and makes their bind groups, which their first frame otherwise would.
    pub fn finish_passes(&self) -> Result<(), Error> {
        let pending = locked(&self.pending).clone();
        self.finish_pipelines()?;
        for pass in pending {
            pass.make_bind_group();
        }
        Ok(())
    }

    /// Whether finishing would take no wait.
    pub fn are_pipelines_built(&self) -> bool {
        locked(&self.pending).iter().all(|pass| pass.is_built())
    }

    pub(super) fn add_pending(&self, pass: Arc<dyn Pending>) {
        locked(&self.pending).push(pass);
    }

    /// As [`storage`](Self::storage), but from its [`Scratch`].
    pub fn scratch_storage(&self, label: &'static str, size: u64) -> wgpu::Buffer {
        let mut buffers = locked(&self.scratch.0.buffers);
        buffers.entry((label, size)).or_insert_with(|| self.for_scratch(|it| it.storage(label, size))).clone()
    }

    /// As [`texture`](Self::texture), but from its [`Scratch`]. One label must always have one size and format.
    pub fn scratch_texture(
        &self,
        label: &'static str,
        size: UVec2,
        format: TextureFormat,
        also: TextureUsages,
    ) -> wgpu::TextureView {
        let mut textures = locked(&self.scratch.0.textures);
        textures.entry(label).or_insert_with(|| self.for_scratch(|it| it.texture(label, size, format, also))).clone()
    }

    fn for_scratch<T>(&self, allocate: impl FnOnce(&Self) -> T) -> T {
        let factory = Self::new(&self.gpu);
        let allocated = allocate(&factory);
        self.scratch.0.memory.add(factory.bytes());
        allocated
    }

    /// A zeroed storage buffer.
    pub fn storage(&self, label: &str, size: u64) -> wgpu::Buffer {
        self.storage_for(label, size, BufferUsages::empty())
    }

    /// The same, with more uses.
    pub fn storage_for(&self, label: &str, size: u64, also: BufferUsages) -> wgpu::Buffer {
        self.memory.add(size);
        self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST | also,
            mapped_at_creation: false,
        })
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
    pub fn texture(&self, label: &str, size: UVec2, format: TextureFormat, also: TextureUsages) -> wgpu::TextureView {
        self.multisampled_texture(label, size, format, also, 1)
    }

    pub fn multisampled_texture(
        &self,
        label: &str,
        size: UVec2,
        format: TextureFormat,
        also: TextureUsages,
        sample_count: u32,
    ) -> wgpu::TextureView {
        let can_be_read = sample_count == 1 || !self.gpu.is_gl();
        let usage = if can_be_read { TextureUsages::TEXTURE_BINDING | also } else { also };
        let descriptor = wgpu::TextureDescriptor { usage, sample_count, ..describe_texture(label, size, format) };
        self.described_texture(&descriptor)
    }

    /// It must have one mip level.
    pub fn described_texture(&self, descriptor: &wgpu::TextureDescriptor) -> wgpu::TextureView {
        let wgpu::Extent3d { width, height, depth_or_array_layers } = descriptor.size;
        let texel_bytes = descriptor.sample_count * descriptor.format.block_copy_size(None).unwrap_or(4);
        self.memory.add([width, height, depth_or_array_layers, texel_bytes].into_iter().map(u64::from).product());
        whole_view(&self.gpu.device.create_texture(descriptor), descriptor.label.unwrap_or_default())
    }

    /// A texture that holds `bytes`: each mip level in turn, from the largest.
    pub fn filled_texture(
        &self,
        label: &str,
        size: UVec2,
        format: TextureFormat,
        mip_level_count: u32,
        bytes: &[u8],
    ) -> wgpu::TextureView {
        let queue = self.gpu.queue.as_ref().expect("a system's GPU has its queue");
        self.memory.add(bytes.len() as u64);
        let descriptor = wgpu::TextureDescriptor { mip_level_count, ..describe_texture(label, size, format) };
        let order = wgpu::util::TextureDataOrder::MipMajor;
        whole_view(&self.gpu.device.create_texture_with_data(queue, &descriptor, order, bytes), label)
    }
}

fn whole_view(texture: &wgpu::Texture, label: &str) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

impl Gpu {
    pub fn bilinear_sampler(&self) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("bilinear"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        })
    }
}
