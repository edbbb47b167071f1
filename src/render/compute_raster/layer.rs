//! Blends a compute shader's colour for each pixel over the colour target.

use crate::{
    compile::features::Blending,
    gpu::{
        Gpu,
        flags::ShaderFlags,
        pass_builder::{Dispatch, DrawPipeline, PassBuilder},
        passes::DepthAccess,
        targets::{TargetFormats, Targets},
    },
    render::stages::TargetKey,
};

pub(in crate::render) struct Layer {
    shaders: Vec<Dispatch>,
    /// Where compute cannot blend into the target itself.
    composite: Option<DrawPipeline>,
    /// It starts with a drawIndirect record for that draw, if the GPU may decide to skip it.
    record: Option<wgpu::Buffer>,
}

impl Layer {
    /// `dispatch` finishes `pass` with entry points that between them call `lay_over` for each pixel.
    pub fn new(
        pass: PassBuilder,
        blending: Blending,
        dispatch: impl FnOnce(PassBuilder) -> Vec<Dispatch>,
        formats: &TargetFormats,
        key: &TargetKey,
        record: Option<wgpu::Buffer>,
    ) -> Self {
        if let Some(target) = &key.color {
            let shaders = dispatch(pass.flags(ShaderFlags::STORAGE_TARGET).bind("layer", target));
            return Self { shaders, composite: None, record };
        }
        let factory = pass.factory();
        let texture = |label| {
            factory.scratch_texture(
                label,
                key.size,
                wgpu::TextureFormat::Rgba16Float,
                wgpu::TextureUsages::STORAGE_BINDING,
            )
        };
        let layer = texture("layer");
        let has_alpha = blending == Blending::Sorted;
        let alphas = (has_alpha && formats.sample_count > 1).then(|| texture("layer's alphas"));
        let [pass, composite_pass] = [pass, factory.pass()].map(|pass| {
            pass.flags(ShaderFlags::ALPHA_BY_SAMPLE.when(alphas.is_some()))
                .bind("layer", &layer)
                .bind("alphas", alphas.as_ref())
        });
        let shaders = dispatch(pass);
        Self { shaders, composite: Some(composite_pipeline(composite_pass, blending, formats)), record }
    }

    /// Both of the steps below, in passes of its own.
    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        self.shade(&mut gpu.compute_pass(encoder, "composite"));
        if self.composite.is_some() {
            self.blend_in(&mut targets.pass(gpu, encoder, "composite", DepthAccess::Write));
        }
    }

    pub fn shade(&self, pass: &mut wgpu::ComputePass) {
        for shader in &self.shaders {
            shader.record(pass);
        }
    }

    pub fn blend_in(&self, pass: &mut wgpu::RenderPass) {
        let Some(composite) = &self.composite else { return };
        composite.bind(pass);
        match &self.record {
            Some(record) => pass.draw_indirect(record, 0),
            None => pass.draw(0..3, 0..1),
        }
    }
}

fn composite_pipeline(pass: PassBuilder, blending: Blending, formats: &TargetFormats) -> DrawPipeline {
    let mut state = blending.render_state(formats);
    // Compute has tested depth already.
    if let Some(depth) = &mut state.depth {
        depth.depth_compare = Some(wgpu::CompareFunction::Always);
    }
    pass.flags(ShaderFlags::COMPOSITING | ShaderFlags::MULTIPLYING.when(blending == Blending::Multiplying))
        .draw_pipeline("render/compute_raster/layer", ["cover_target", "copy_layer"], state)
}
