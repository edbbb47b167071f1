//! An HDR picture with bloom and tone mapping, for a host that has no renderer of its own.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec4};
use wgpu::{TextureFormat, TextureUsages};

use super::{bloom::Bloom, download::Download};
use crate::{
    error::Error,
    gpu::{
        Dispatch, DrawPipeline, Gpu, GpuTimer, PassBuilder, PendingPipelines, encodes_srgb,
        targets::{TargetFormats, Targets},
    },
    scene::{Scene, Tonemap},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct PostUniform {
    pub background: Vec4,
    pub bloom: f32,
    pub exposure: f32,
    padding: UVec2,
}

/// Where a [`Canvas`] puts the finished picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// In a texture of its own, [`Canvas::picture`], without a render pass.
    Picture,
    /// In a texture of this format that the host gives each frame, such as a window's.
    Surface(TextureFormat),
}

/// Colour and depth targets, and a scene's background and post-processing.
///
/// A frame is [`clear`](Self::clear), then [`ParticleSystem::draw`](crate::ParticleSystem::draw) into
/// [`targets`](Self::targets), then [`finish`](Self::finish).
pub struct Canvas {
    setup: PassBuilder,
    formats: TargetFormats,
    plan: Plan,
    background: wgpu::Color,
    has_bloom: bool,
    textures: Textures,
}

/// What a canvas keeps when its scene changes.
#[derive(Clone, Copy)]
struct Plan {
    output: Output,
    always_has_depth: bool,
    supports_storage: bool,
}

impl Plan {
    fn new(adapter: &wgpu::Adapter, device: &wgpu::Device, output: Output, always_has_depth: bool) -> Self {
        Self { output, always_has_depth, supports_storage: TargetFormats::supports_storage(adapter, device) }
    }
}

/// All that a resize replaces.
struct Textures {
    size: UVec2,
    color: wgpu::TextureView,
    /// With MSAA, what is drawn into.
    samples: Option<wgpu::TextureView>,
    depth: Option<wgpu::TextureView>,
    clear: Dispatch,
    bloom: Option<Bloom>,
    finish: Finish,
    bytes: u64,
}

enum Finish {
    InCompute(Dispatch, wgpu::TextureView),
    InFragment(DrawPipeline),
}

impl Canvas {
    /// A canvas with `scene`'s background and post-processing.
    pub fn new(
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
        scene: &Scene,
        size: UVec2,
        output: Output,
    ) -> Result<Self, Error> {
        Self::build(Gpu::new(device, None), Plan::new(adapter, device, output, true), scene, size)
    }

    /// As [`new`](Self::new), for drawing nothing but `scene`. If none of that is opaque, it saves the depth buffer.
    pub fn for_scene_alone(
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
        scene: &Scene,
        size: UVec2,
        output: Output,
    ) -> Result<Self, Error> {
        Self::build(Gpu::new(device, None), Plan::new(adapter, device, output, false), scene, size)
    }

    fn build(gpu: Arc<Gpu>, plan: Plan, scene: &Scene, size: UVec2) -> Result<Self, Error> {
        scene.validate()?;
        let (output, has_depth) = (plan.output, plan.always_has_depth || scene.has_opaque_particles());
        let background = (scene.background.0.truncate() * scene.background.0.w).extend(scene.background.0.w);
        let (post, has_bloom) = (scene.post, scene.post.bloom > 0.0);
        let uniform = PostUniform { background, bloom: post.bloom, exposure: post.exposure, ..Default::default() };
        let [r, g, b, a] = background.as_dvec4().to_array();
        let bilinear = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("bilinear"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let setup = PassBuilder::new(gpu.clone());
        let setup = setup.bind("post", &setup.uniform("post", uniform)).bind("bilinear", &bilinear).flags([
            ("bloom", has_bloom),
            ("transparent", background.w < 1.0),
            ("neutral", post.tonemap == Tonemap::Neutral),
            ("filmic", post.tonemap == Tonemap::Filmic),
            ("srgb_output", matches!(output, Output::Surface(format) if encodes_srgb(format))),
        ]);
        let formats = TargetFormats {
            reversed_depth: true,
            sample_count: post.msaa,
            color_is_storage: post.msaa == 1 && plan.supports_storage,
            ..TargetFormats::new(TextureFormat::Rgba16Float, has_depth.then_some(TextureFormat::Depth32Float))
        };
        Ok(Self {
            textures: Textures::new(&setup, &formats, output, has_bloom, size)?,
            setup,
            formats,
            plan,
            background: wgpu::Color { r, g, b, a },
            has_bloom,
        })
    }

    /// Takes on another scene's background and post-processing. If that changes its [`formats`](Self::formats), each
    /// view must be made again.
    pub fn edit(&mut self, scene: &Scene) -> Result<(), Error> {
        *self = Self::build(self.setup.gpu.clone(), self.plan, scene, self.size())?;
        Ok(())
    }

    /// Replaces the textures, unless they have this size already.
    pub fn resize(&mut self, size: UVec2) -> Result<(), Error> {
        if size != self.size() {
            self.textures = Textures::new(&self.setup, &self.formats, self.plan.output, self.has_bloom, size)?;
        }
        Ok(())
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.textures.size
    }

    /// For [`ParticleSystem::create_view`](crate::ParticleSystem::create_view).
    pub fn formats(&self) -> TargetFormats {
        self.formats
    }

    /// For [`ParticleSystem::draw`](crate::ParticleSystem::draw).
    pub fn targets(&self) -> Targets<'_> {
        Targets {
            color: self.textures.samples.as_ref().unwrap_or(&self.textures.color),
            depth: self.textures.depth.as_ref(),
        }
    }

    /// With [`Output::Picture`], the finished picture: `Rgba8Unorm` that holds sRGB, with `COPY_SRC`.
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        match &self.textures.finish {
            Finish::InCompute(_, picture) => Some(picture.texture()),
            Finish::InFragment(_) => None,
        }
    }

    /// With [`Output::Picture`], staging memory to read it through. It lasts until the next resize or edit.
    pub fn create_download(&self) -> Option<Download> {
        self.picture().map(|picture| Download::new(&self.setup.gpu, picture))
    }

    /// With [`Output::Picture`], the last picture submitted, as [`Download::read`] gives it. It submits and waits.
    pub fn read_picture(&self, queue: &wgpu::Queue) -> Result<Vec<u8>, Error> {
        let Some(mut download) = self.create_download() else { return Ok(Vec::new()) };
        let mut encoder = self.setup.gpu.encoder("read picture");
        download.record(&mut encoder);
        download.read(queue.submit([encoder.finish()]))
    }

    /// Fills the targets with the background.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        let (gpu, Textures { samples, depth, clear, .. }) = (&self.setup.gpu, &self.textures);
        // A data-centre card has few units that can clear a colour attachment, and a CPU does it at memory speed.
        let color = (gpu.is_software() || samples.is_some())
            .then_some((self.targets().color, wgpu::LoadOp::Clear(self.background)));
        if color.is_none() {
            clear.record(&mut gpu.compute_pass(encoder, "clear"));
        }
        if color.is_some() || depth.is_some() {
            gpu.render_pass(
                encoder,
                "clear",
                color,
                depth.as_ref().map(|depth| (depth, Some(wgpu::LoadOp::Clear(0.0)))),
            );
        }
    }

    /// A pass over the targets, for [`ParticleSystem::render`](crate::ParticleSystem::render) or the host's own draws.
    pub fn begin_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        self.targets().pass(&self.setup.gpu, encoder, "draw")
    }

    /// Adds bloom, and maps the light to 8 bits. With [`Output::Surface`], that goes to `surface`.
    pub fn finish(&self, encoder: &mut wgpu::CommandEncoder, surface: Option<&wgpu::TextureView>) {
        let gpu = &self.setup.gpu;
        if let Some(samples) = &self.textures.samples {
            gpu.resolve(encoder, samples, &self.textures.color);
        }
        if let Some(bloom) = &self.textures.bloom {
            bloom.record(&mut gpu.compute_pass(encoder, "bloom"));
        }
        match (&self.textures.finish, surface) {
            (Finish::InCompute(finish, _), _) => finish.record(&mut gpu.compute_pass(encoder, "tonemap")),
            (Finish::InFragment(finish), Some(surface)) => {
                let mut pass =
                    gpu.render_pass(encoder, "tonemap", Some((surface, wgpu::LoadOp::Clear(wgpu::Color::BLACK))), None);
                finish.bind(&mut pass);
                pass.draw(0..3, 0..1);
            }
            (Finish::InFragment(_), None) => {}
        }
    }

    /// Has each later pass write its start and end to `timer`.
    pub fn set_timer(&mut self, timer: Option<&GpuTimer>) {
        self.setup.gpu.set_timer(timer);
    }

    /// Bytes of GPU memory in its textures.
    pub fn picture_bytes(&self) -> u64 {
        self.textures.bytes
    }
}

impl Textures {
    fn new(
        setup: &PassBuilder,
        formats: &TargetFormats,
        output: Output,
        has_bloom: bool,
        size: UVec2,
    ) -> Result<Self, Error> {
        // Past this, edge functions and pixel indices would need more bits.
        const LONGEST_SIDE: u32 = 16_384;

        let limit = setup.gpu.limits.max_texture_dimension_2d.min(LONGEST_SIDE);
        if size.min_element() == 0 || size.max_element() > limit {
            return Err(Error::PictureSize { width: size.x, height: size.y, limit });
        }
        let pending = PendingPipelines::default();
        let setup = setup.charging(&Default::default()).reporting_to(&pending);
        let workgroups = PassBuilder::squares(size, 16);
        let color = setup.texture(
            "HDR colour",
            size,
            formats.color,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING,
        );
        let drawn_into = |label, format| {
            setup.multisampled_texture(label, size, format, TextureUsages::RENDER_ATTACHMENT, formats.sample_count)
        };
        let depth = formats.depth.map(|format| drawn_into("depth", format));
        let samples = (formats.sample_count > 1).then(|| drawn_into("HDR samples", formats.color));
        let clear = setup.bind("blank", &color).dispatch("post/canvas", "clear_picture", workgroups);
        let bloom = has_bloom.then(|| Bloom::new(&setup, &color, size));

        let setup = bloom.iter().fold(setup.bind("picture", &color), |setup, bloom| setup.bind("glare", &bloom.glare));
        let finish = match output {
            Output::Picture => {
                let picture = setup.texture(
                    "picture",
                    size,
                    TextureFormat::Rgba8Unorm,
                    TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC,
                );
                Finish::InCompute(
                    setup.bind("finished", &picture).dispatch("post/canvas", "finish_in_compute", workgroups),
                    picture,
                )
            }
            Output::Surface(format) => {
                let state = TargetFormats::new(format, None).render_state(true);
                Finish::InFragment(setup.drawing("post/canvas", ["cover_output", "finish_in_fragment"], &state))
            }
        };
        pending.finish()?;
        Ok(Self { size, color, samples, depth, clear, bloom, finish, bytes: setup.memory.bytes() })
    }
}
