//! What every stage needs from wgpu: shaders, pipelines, buffers and passes, each with a label.

mod device;
mod memory;
mod pass_builder;
pub(crate) mod pipelines;
pub(crate) mod shader;
pub(crate) mod sort;
pub(crate) mod targets;
mod timer;
mod version;

use std::sync::{Arc, Mutex};

use self::pipelines::Pipelines;

pub use device::{baseline_device_descriptor, fast_device_descriptor};
pub(crate) use memory::{
    MemoryCounter, check_memory, read_buffer, read_later, read_now, reporting_out_of_memory, staging_buffer, wait,
};
pub(crate) use pass_builder::{Dispatch, DrawPipeline, PassBuilder, RenderState, THREADS};
pub(crate) use pipelines::PendingPipelines;
pub use timer::{GpuTimer, PassTimes};
pub(crate) use version::encodes_srgb;

/// A device, the pipelines built on it so far, and the timer for its passes.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    /// For filling textures, where there are any to fill.
    queue: Option<wgpu::Queue>,
    pub limits: wgpu::Limits,
    pub device_type: wgpu::DeviceType,
    compute_pipelines: Pipelines<wgpu::ComputePipeline>,
    render_pipelines: Pipelines<wgpu::RenderPipeline>,
    timer: Mutex<Option<GpuTimer>>,
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: Option<&wgpu::Queue>) -> Arc<Self> {
        Arc::new(Self {
            queue: queue.cloned(),
            device: device.clone(),
            limits: device.limits(),
            device_type: device.adapter_info().device_type,
            compute_pipelines: Pipelines::new(),
            render_pipelines: Pipelines::new(),
            timer: Mutex::default(),
        })
    }

    pub fn has(&self, features: wgpu::Features) -> bool {
        self.device.features().contains(features)
    }

    /// Whether the GPU is really the CPU.
    pub fn is_software(&self) -> bool {
        self.device_type == wgpu::DeviceType::Cpu
    }

    /// wgpu's GL back end can neither read depth while it is attached, nor draw into samples that shaders can read.
    pub fn is_gl(&self) -> bool {
        self.device.adapter_info().backend == wgpu::Backend::Gl
    }

    /// The most bytes that one storage binding can hold.
    pub fn binding_limit(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size)
    }

    pub fn set_timer(&self, timer: Option<&GpuTimer>) {
        *self.timer.lock().expect("no panic holds the lock") = timer.cloned();
    }

    fn timer(&self) -> Option<GpuTimer> {
        self.timer.lock().expect("no panic holds the lock").clone()
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn compute_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        label: &'static str,
    ) -> wgpu::ComputePass<'a> {
        let timer = self.timer();
        let timestamp_writes = timer.as_ref().and_then(|timer| timer.claim(label)).map(|(query_set, first)| {
            wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
    }

    /// Averages each pixel's samples into `target`.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, samples: &wgpu::TextureView, target: &wgpu::TextureView) {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Discard };
        let attachment =
            wgpu::RenderPassColorAttachment { view: samples, depth_slice: None, resolve_target: Some(target), ops };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("resolve"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
    }

    /// With no way to load it, depth is read-only.
    pub fn render_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        label: &'static str,
        color: Option<(&wgpu::TextureView, wgpu::LoadOp<wgpu::Color>)>,
        depth: Option<(&wgpu::TextureView, Option<wgpu::LoadOp<f32>>)>,
    ) -> wgpu::RenderPass<'a> {
        let timer = self.timer();
        let timestamp_writes = timer.as_ref().and_then(|timer| timer.claim(label)).map(|(query_set, first)| {
            wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }
        });
        let store = wgpu::StoreOp::Store;
        let color = color.map(|(view, load)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store },
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: color.as_slice(),
            depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: load.map(|load| wgpu::Operations { load, store }),
                stencil_ops: None,
            }),
            timestamp_writes,
            ..Default::default()
        })
    }
}
