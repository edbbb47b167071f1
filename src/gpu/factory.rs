//! Makes the buffers, textures and passes of one owner, such as a view.

use std::sync::Arc;

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages, util::DeviceExt};

use super::{
    Gpu, memory::MemoryCounter, pass_builder::PassBuilder, pipelines::PendingPipelines, shader::ShaderOptions,
    version::describe_texture,
};
use crate::error::Error;

/// It counts the bytes that it allocates, and remembers which of its pipelines may yet fail.
pub(crate) struct Factory {
    pub gpu: Arc<Gpu>,
    memory: MemoryCounter,
    pub(super) pending: PendingPipelines,
}

impl Factory {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), memory: MemoryCounter::default(), pending: PendingPipelines::default() }
    }

    /// All that it has allocated.
    pub fn bytes(&self) -> u64 {
        self.memory.bytes()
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
        self.pending.finish()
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
