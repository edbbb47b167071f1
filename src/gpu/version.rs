//! All that differs between wgpu 30 and wgpu 31, as far as pavesa is concerned.
//!
//! `Queue::submit` also returns its index in an `Option` in 31. Whatever takes an index takes both, through `Into`.

use glam::UVec2;

/// Whether writing to this format encodes linear light as sRGB.
pub(crate) fn encodes_srgb(format: wgpu::TextureFormat) -> bool {
    cfg_select! {
        feature = "wgpu-30" => format.is_srgb(),
        _ => format.has_srgb_suffix(),
    }
}

pub(crate) fn is_same_device(one: &wgpu::Device, other: &wgpu::Device) -> bool {
    if one != other || !cfg!(feature = "wgpu-30") {
        return one == other;
    }
    // In 30, the first devices of two instances are equal. Only one device catches the other's errors.
    let outer = other.push_error_scope(wgpu::ErrorFilter::Validation);
    let inner = one.push_error_scope(wgpu::ErrorFilter::Validation);
    _ = other.create_sampler(&wgpu::SamplerDescriptor { anisotropy_clamp: 0, ..Default::default() });
    let is_caught = pollster::block_on(inner.pop()).is_some();
    drop(outer);
    is_caught
}

/// A flat texture of one level and one sample, which shaders can read.
pub(crate) fn describe_texture(label: &str, size: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    }
}

/// Whether naga unpacks a struct's `vec3` before it casts that for Metal.
#[cfg(test)]
pub(crate) const UNPACKS_BEFORE_CASTING: bool = !cfg!(feature = "wgpu-30");
