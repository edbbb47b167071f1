//! Small additive particles: atomic sums of light in fixed point.

use glam::UVec2;
use wgpu::{BufferUsages, Features};

use super::layer::Layer;
use crate::gpu::{PassBuilder, targets::TargetFormats};

pub(super) struct AdditiveSplats {
    /// Turns the sums into colour, and zeroes them.
    pub layer: Layer,
}

impl AdditiveSplats {
    pub fn new(setups: &mut [PassBuilder], formats: &TargetFormats, size: UVec2) -> Option<Self> {
        let (gpu, pixels) = (&setups[0].gpu, size.as_u64vec2().element_product());
        if pixels * 12 > gpu.binding_limit() {
            return None;
        }
        let packed = gpu.has(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS);
        let light_sums = setups[0].storage("light_sums", pixels * if packed { 8 } else { 12 }, BufferUsages::empty());
        let carries = setups[0].storage("glow carries", pixels * 12, BufferUsages::empty());
        for setup in setups.iter_mut() {
            *setup = setup.flags([("packed_sums", packed)]).bind("light_sums", &light_sums).bind("carries", &carries);
        }
        let always = setups[0].filled("glow composite", &[3u32, 1, 0, 0], BufferUsages::INDIRECT);
        Some(Self {
            layer: Layer::new(
                &setups[0].flag("resolving"),
                "render/compute_raster/additive",
                "resolve_sums",
                formats,
                size,
                (always, 0),
            ),
        })
    }
}
