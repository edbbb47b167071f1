//! What to ask of an adapter. pavesa needs nothing beyond wgpu's defaults, but is faster with more.

use wgpu::Features;

/// Asks for the adapter's own limits, and for each feature that it has and pavesa can use.
///
/// | Feature | Gain |
/// |---|---|
/// | `INDIRECT_FIRST_INSTANCE` | one multi-draw in place of a draw for each level of each mesh |
/// | `SHADER_INT64`, `SHADER_INT64_ATOMIC_MIN_MAX` | small opaque particles are drawn in compute |
/// | `SHADER_INT64_ATOMIC_ALL_OPS` | a small additive particle takes one atomic a pixel, not three |
/// | `TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES` | compute blends straight into an HDR target |
/// | `PIPELINE_CACHE` | see [`SharedPipelines`](crate::SharedPipelines) |
/// | `TIMESTAMP_QUERY` | [`GpuTimer`](crate::GpuTimer) works |
pub fn fast_device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let useful = Features::INDIRECT_FIRST_INSTANCE
        | Features::PIPELINE_CACHE
        | Features::SHADER_INT64
        | Features::SHADER_INT64_ATOMIC_MIN_MAX
        | Features::SHADER_INT64_ATOMIC_ALL_OPS
        | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    let baseline = baseline_device_descriptor(adapter);
    wgpu::DeviceDescriptor {
        required_features: baseline.required_features | (adapter.features() & useful),
        required_limits: adapter.limits(),
        ..baseline
    }
}

/// Asks for WebGPU's default limits, and no optional feature but timestamp queries.
pub fn baseline_device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("pavesa"),
        required_features: adapter.features() & Features::TIMESTAMP_QUERY,
        ..Default::default()
    }
}

pub(super) fn is_gl(device: &wgpu::Device) -> bool {
    device.adapter_info().backend == wgpu::Backend::Gl
}
