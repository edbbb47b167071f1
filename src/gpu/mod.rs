//! What every stage needs from wgpu: shaders, pipelines, buffers and passes, each with a label. It knows nothing of particles.

pub(crate) mod cores;
pub(crate) mod device;
pub(crate) mod factory;
pub(crate) mod flags;
pub(crate) mod memory;
pub(crate) mod pass_builder;
pub(crate) mod passes;
pub(crate) mod pipelines;
pub(crate) mod readback;
pub(crate) mod render_state;
pub(crate) mod shader;
pub(crate) mod shader_files;
pub(crate) mod shared_pipelines;
pub(crate) mod sort;
pub(crate) mod targets;
pub(crate) mod timer;
mod turns;
pub(crate) mod version;
pub(crate) mod workgroups;

use std::sync::{Arc, Mutex};

use self::{pipelines::locked, shared_pipelines::SharedPipelines, timer::GpuTimer};

/// A device, the pipelines built on it so far, and the timer for its passes.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    /// For filling textures, where there are any to fill.
    queue: Option<wgpu::Queue>,
    pub limits: wgpu::Limits,
    pub device_type: wgpu::DeviceType,
    pub pipelines: SharedPipelines,
    timer: Mutex<Option<GpuTimer>>,
}

impl Gpu {
    pub fn new(device: &wgpu::Device, queue: Option<&wgpu::Queue>) -> Arc<Self> {
        Arc::new(Self {
            queue: queue.cloned(),
            device: device.clone(),
            limits: device.limits(),
            device_type: device.adapter_info().device_type,
            pipelines: SharedPipelines::of(device),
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
        device::is_gl(&self.device)
    }

    /// The most bytes that one storage binding can hold.
    pub fn binding_limit(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size)
    }

    pub fn set_timer(&self, timer: Option<&GpuTimer>) {
        *locked(&self.timer) = timer.cloned();
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }
}
