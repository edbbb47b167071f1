//! Blends a compute shader's colour for each pixel over the colour target.

use glam::UVec2;

use crate::gpu::{
    Dispatch, DrawPipeline, Gpu, PassBuilder,
    targets::{TargetFormats, Targets},
};

/// The side of a workgroup of each shader that makes a layer.
pub(super) const WORKGROUP_PIXELS: u32 = 16;

pub(super) struct Layer {
    shader: Dispatch,
    /// Where compute cannot blend into the target itself.
    composite: Option<DrawPipeline>,
    /// A buffer and an offset: that draw's drawIndirect record.
    record: (wgpu::Buffer, u64),
}

impl Layer {
    /// `entry` calls `lay_over`. A target that is open to compute is bound as `layer` already.
    pub fn new(
        setup: &PassBuilder,
        file: &'static str,
        entry: &'static str,
        formats: &TargetFormats,
        size: UVec2,
        record: (wgpu::Buffer, u64),
    ) -> Self {
        let workgroups = PassBuilder::squares(size, WORKGROUP_PIXELS);
        if formats.color_is_storage {
            return Self {
                shader: setup.flag("storage_target").dispatch(file, entry, workgroups),
                composite: None,
                record,
            };
        }
        let texture =
            setup.texture("layer", size, wgpu::TextureFormat::Rgba16Float, wgpu::TextureUsages::STORAGE_BINDING);
        let setup = setup.bind("layer", &texture);
        let mut state = formats.render_state(false);
        if let Some(depth) = &mut state.depth {
            depth.depth_compare = Some(wgpu::CompareFunction::Always);
        }
        let composite =
            setup.flag("compositing").drawing("render/compute_raster/layer", ["cover_target", "copy_layer"], &state);
        Self { shader: setup.dispatch(file, entry, workgroups), composite: Some(composite), record }
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        self.shader.record(&mut gpu.compute_pass(encoder, "composite"));
        if let Some(composite) = &self.composite {
            let mut pass = targets.pass(gpu, encoder, "composite");
            composite.bind(&mut pass);
            pass.draw_indirect(&self.record.0, self.record.1);
        }
    }
}
