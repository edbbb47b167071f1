//! Blends a compute shader's colour for each pixel over the colour target.

use crate::{
    gpu::{
        Gpu,
        factory::Factory,
        flags::ShaderFlags,
        pass_builder::{Dispatch, DrawPipeline, PassBuilder},
        passes::DepthAccess,
        targets::{TargetFormats, Targets},
        workgroups::squares,
    },
    render::stages::TargetKey,
};

/// The side of a workgroup of each shader that makes a layer.
pub(super) const WORKGROUP_PIXELS: u32 = 16;

pub(super) struct Layer {
    shader: Dispatch,
    /// Where compute cannot blend into the target itself.
    composite: Option<DrawPipeline>,
    /// A buffer and an offset: a drawIndirect record for that draw, if the GPU may decide to skip it.
    record: Option<(wgpu::Buffer, u64)>,
}

impl Layer {
    /// `pass` is for an entry point that calls `lay_over`.
    pub fn new(
        factory: &Factory,
        pass: PassBuilder,
        [file, entry]: [&'static str; 2],
        formats: &TargetFormats,
        key: &TargetKey,
        record: Option<(wgpu::Buffer, u64)>,
    ) -> Self {
        let workgroups = squares(key.size, WORKGROUP_PIXELS);
        if let Some(target) = &key.color {
            let shader =
                pass.flags(ShaderFlags::STORAGE_TARGET).bind("layer", target).dispatch(file, entry, workgroups);
            return Self { shader, composite: None, record };
        }
        let layer =
            factory.texture("layer", key.size, wgpu::TextureFormat::Rgba16Float, wgpu::TextureUsages::STORAGE_BINDING);
        let shader = pass.bind("layer", &layer).dispatch(file, entry, workgroups);
        Self { shader, composite: Some(composite_pipeline(factory, &layer, formats)), record }
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        self.shader.record(&mut gpu.compute_pass(encoder, "composite"));
        let Some(composite) = &self.composite else { return };
        let mut pass = targets.pass(gpu, encoder, "composite", DepthAccess::Write);
        composite.bind(&mut pass);
        match &self.record {
            Some((buffer, offset)) => pass.draw_indirect(buffer, *offset),
            None => pass.draw(0..3, 0..1),
        }
    }
}

fn composite_pipeline(factory: &Factory, layer: &wgpu::TextureView, formats: &TargetFormats) -> DrawPipeline {
    let mut state = formats.render_state(false);
    // Compute has tested depth already.
    if let Some(depth) = &mut state.depth {
        depth.depth_compare = Some(wgpu::CompareFunction::Always);
    }
    let pass = factory.pass().flags(ShaderFlags::COMPOSITING).bind("layer", layer);
    pass.draw_pipeline("render/compute_raster/layer", ["cover_target", "copy_layer"], state)
}
