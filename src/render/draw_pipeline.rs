//! The render pipelines of the indirect draws.

use std::mem::offset_of;

use super::{
    draw_list::{Bin, DrawList},
    inputs::PoolInputs,
    light::deferred::SURFACE_FORMAT,
};
use crate::{
    assets::mesh::Vertex,
    compile::{
        features::{Blending, Medium, PoolFeatures},
        library::EffectLibrary,
    },
    gpu::{
        factory::Factory,
        flags::ShaderFlags,
        pass_builder::{DrawPipeline, PassBuilder},
        render_state::RenderState,
        targets::TargetFormats,
    },
};

const FILE: &str = "render/draw";
const GLASS_FILE: &str = "render/surfaces/glass";

const VERTEX_BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32, 2 => Float32x3, 3 => Uint32, 4 => Float32x2, 5 => Uint32x2],
    }),
    // Only where `first_instance` must be 0. With no stride, every instance reads the same bin.
    Some(wgpu::VertexBufferLayout {
        array_stride: 0,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &[wgpu::VertexAttribute {
            format: wgpu::VertexFormat::Uint32,
            offset: offset_of!(Bin, start) as u64,
            shader_location: 6,
        }],
    }),
];

pub(super) fn color_pipeline(inputs: &PoolInputs, list: &DrawList, formats: &TargetFormats) -> DrawPipeline {
    let mut state = render_state(formats, inputs.features().blending, list.has_first_instance);
    state.colors.extend(inputs.motion.map(|format| Some(format.into())));
    finish_color_pipeline(inputs.pass(list), inputs.features(), state)
}

/// It leaves its pixels for [`DeferredLight`](super::light::deferred::DeferredLight).
pub(super) fn surface_pipeline(inputs: &PoolInputs, list: &DrawList, formats: &TargetFormats) -> DrawPipeline {
    let pass = inputs.pass(list).flags(ShaderFlags::DEFERRING);
    let formats = TargetFormats { color: SURFACE_FORMAT, ..*formats };
    finish_color_pipeline(pass, inputs.features(), render_state(&formats, Blending::Opaque, list.has_first_instance))
}

fn finish_color_pipeline(pass: PassBuilder, features: &PoolFeatures, mut state: RenderState) -> DrawPipeline {
    if features.medium == Medium::Holdout {
        for target in state.colors.iter_mut().flatten() {
            target.write_mask = wgpu::ColorWrites::empty();
        }
    }
    if features.geometry.is_mixed {
        return pass.draw_pipeline(FILE, ["pull_vertex", "color_fragment"], RenderState { buffers: &[], ..state });
    }
    pass.draw_pipeline(FILE, ["place_vertex", "color_fragment"], state)
}

/// It has no colour target.
pub(super) fn depth_pipeline(inputs: &PoolInputs, list: &DrawList, formats: &TargetFormats) -> DrawPipeline {
    let state = RenderState { colors: Vec::new(), ..render_state(formats, Blending::Opaque, list.has_first_instance) };
    if inputs.features().medium == Medium::Glass {
        return inputs.pass(list).draw_pipeline(GLASS_FILE, ["place_glass", "cast_glass"], state);
    }
    inputs.pass(list).draw_pipeline(FILE, ["place_vertex", "cut_shadow"], state)
}

/// Its fragments write to a buffer, and leave the target as it is.
pub(super) fn glass_pipeline(
    pass: PassBuilder,
    list: &DrawList,
    fragment: &'static str,
    format: wgpu::TextureFormat,
    cull_mode: Option<wgpu::Face>,
) -> DrawPipeline {
    let mut state = render_state(&TargetFormats::new(format, None), Blending::Opaque, list.has_first_instance);
    state.primitive.cull_mode = cull_mode;
    state.colors = vec![Some(wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..format.into() })];
    pass.draw_pipeline(GLASS_FILE, ["place_glass", fragment], state)
}

/// Starts on each pool's drawing shaders, so that loading can fail if the device cannot run them.
///
/// They are for a [`Canvas`](crate::Canvas)'s usual formats, so that a view is likely to find them built.
pub(crate) fn start_trial_pipelines(library: &EffectLibrary) -> Factory {
    let formats = TargetFormats {
        reversed_depth: true,
        ..TargetFormats::new(wgpu::TextureFormat::Rgba16Float, Some(wgpu::TextureFormat::Depth32Float))
    };
    let has_first_instance = library.gpu.has(wgpu::Features::INDIRECT_FIRST_INSTANCE);
    let factory = Factory::new(&library.gpu);
    for pool in &library.pools {
        let pass =
            factory.specialised_pass(&pool.shader_options).flags(ShaderFlags::FIRST_INSTANCE.when(has_first_instance));
        finish_color_pipeline(pass, &pool.features, render_state(&formats, pool.features.blending, has_first_instance));
    }
    factory
}

fn render_state(formats: &TargetFormats, blending: Blending, has_first_instance: bool) -> RenderState {
    RenderState {
        buffers: if has_first_instance { &VERTEX_BUFFERS[..1] } else { &VERTEX_BUFFERS },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        ..blending.render_state(formats)
    }
}
