//! A canvas's textures and the passes over them: all that a resize replaces.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec4};
use wgpu::{TextureFormat, TextureUsages};

use super::{bloom::Bloom, canvas::Output};
use crate::{
    error::Error,
    gpu::{
        Gpu,
        factory::Factory,
        flags::ShaderFlags,
        pass_builder::{Dispatch, DrawPipeline, PassBuilder},
        targets::TargetFormats,
        version::encodes_srgb,
        workgroups::pixel_each,
    },
    scene::{Post, Tonemap},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct PostUniform {
    pub background: Vec4,
    pub bloom: f32,
    pub exposure: f32,
    padding: UVec2,
}

#[derive(PartialEq)]
pub(super) struct PostSettings {
    pub formats: TargetFormats,
    pub output: Output,
    /// Premultiplied.
    pub background: Vec4,
    pub post: Post,
}

pub(super) struct CanvasTextures {
    pub size: UVec2,
    pub color: wgpu::TextureView,
    /// With MSAA, what is drawn into.
    pub samples: Option<wgpu::TextureView>,
    pub depth: Option<wgpu::TextureView>,
    pub clear: Dispatch,
    /// Averages the samples, unless a render pass does.
    pub resolve: Option<Dispatch>,
    pub bloom: Option<Bloom>,
    pub tonemapper: Tonemapper,
    pub bytes: u64,
}

pub(super) enum Tonemapper {
    /// With the picture that it writes.
    InCompute(Dispatch, wgpu::TextureView),
    /// With the picture, unless it draws on the host's surface.
    InFragment(DrawPipeline, Option<wgpu::TextureView>),
}

impl PostSettings {
    fn uniform(&self) -> PostUniform {
        let Post { bloom, exposure, .. } = self.post;
        PostUniform { background: self.background, bloom, exposure, padding: UVec2::ZERO }
    }

    fn is_transparent(&self) -> bool {
        self.background.w < 1.0
    }

    fn shader_flags(&self) -> ShaderFlags {
        ShaderFlags::BLOOM.when(self.post.bloom > 0.0)
            | ShaderFlags::TRANSPARENT.when(self.is_transparent())
            | ShaderFlags::NEUTRAL.when(self.post.tonemap == Tonemap::Neutral)
            | ShaderFlags::FILMIC.when(self.post.tonemap == Tonemap::Filmic)
    }
}

impl CanvasTextures {
    pub fn new(gpu: &Arc<Gpu>, settings: &PostSettings, size: UVec2) -> Result<Self, Error> {
        check_size(gpu, size)?;
        let factory = Factory::new(gpu);
        let formats = settings.formats;

        let usage = TextureUsages::RENDER_ATTACHMENT;
        let color = factory.texture("HDR colour", size, formats.color, usage | TextureUsages::STORAGE_BINDING);
        let attachment = |label, format| factory.multisampled_texture(label, size, format, usage, formats.sample_count);
        let depth = formats.depth.map(|format| attachment("depth", format));
        let samples = (formats.sample_count > 1).then(|| attachment("HDR samples", formats.color));

        let uniform = factory.uniform("post", settings.uniform());
        let bilinear = gpu.bilinear_sampler();
        let fill_color = |entry| {
            let pass = factory.pass().bind("post", &uniform).bind("blank", &color).bind("samples", samples.as_ref());
            pass.dispatch("post/canvas", entry, pixel_each(size))
        };
        let clear = fill_color("clear_picture");
        let resolves_in_compute = samples.is_some() && !gpu.is_software() && !gpu.is_gl();
        let resolve = resolves_in_compute.then(|| fill_color("resolve_samples"));
        let bloom = (settings.post.bloom > 0.0).then(|| Bloom::new(&factory, &color, size, &bilinear));
        let tonemap_pass = factory
            .pass()
            .flags(settings.shader_flags())
            .bind("post", &uniform)
            .bind("picture", &color)
            .bind("glare", bloom.as_ref().map(|bloom| &bloom.glare))
            .bind("bilinear", &bilinear);
        let tonemapper = Tonemapper::new(&factory, tonemap_pass, settings, size);

        factory.finish_pipelines()?;
        Ok(Self { size, color, samples, depth, clear, resolve, bloom, tonemapper, bytes: factory.bytes() })
    }
}

impl Tonemapper {
    fn new(factory: &Factory, pass: PassBuilder, settings: &PostSettings, size: UVec2) -> Self {
        let in_compute = |pass: PassBuilder, format, binding, entry| {
            let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
            let picture = factory.texture("picture", size, format, usage);
            let dispatch = pass.bind(binding, &picture).dispatch("post/canvas", entry, pixel_each(size));
            Self::InCompute(dispatch, picture)
        };
        let in_fragment = |pass: PassBuilder, format| {
            let state = TargetFormats::new(format, None).render_state(true);
            let pass = pass.flags(ShaderFlags::SRGB_OUTPUT.when(encodes_srgb(format)));
            pass.draw_pipeline("post/canvas", ["cover_output", "finish_in_fragment"], state)
        };
        match settings.output {
            // A CPU's rasteriser stores rows of pixels, and its compute shaders one at a time.
            Output::Picture if factory.gpu.is_software() && !settings.is_transparent() => {
                let format = TextureFormat::Rgba8Unorm;
                let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
                Self::InFragment(in_fragment(pass, format), Some(factory.texture("picture", size, format, usage)))
            }
            Output::Picture => in_compute(pass, TextureFormat::Rgba8Unorm, "finished", "finish_in_compute"),
            Output::Linear => in_compute(pass, TextureFormat::Rgba16Float, "linear_picture", "finish_as_light"),
            Output::Surface(format) => Self::InFragment(in_fragment(pass, format), None),
        }
    }
}

fn check_size(gpu: &Gpu, size: UVec2) -> Result<(), Error> {
    // Past this, edge functions and pixel indices would need more bits.
    const LONGEST_SIDE: u32 = 16_384;

    let limit = gpu.limits.max_texture_dimension_2d.min(LONGEST_SIDE);
    if size.min_element() == 0 || size.max_element() > limit {
        return Err(Error::PictureSize { width: size.x, height: size.y, limit });
    }
    Ok(())
}
