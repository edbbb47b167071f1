//! An HDR picture with bloom and tone mapping, for a host that has no renderer of its own.

use std::sync::Arc;

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    download::Download,
    film::Film,
    textures::{CanvasTextures, PostSettings, Tonemapper},
};
use crate::{
    error::Error,
    gpu::{
        Gpu,
        passes::{DepthAccess, resolve},
        targets::{TargetFormats, Targets},
        timer::GpuTimer,
    },
    scene::Scene,
};

/// Where a [`Canvas`] puts the finished picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// In a texture of its own, [`Canvas::picture`].
    Picture,
    /// Likewise, but as premultiplied `Rgba16Float` light, with bloom and exposure and no tone mapping.
    Linear,
    /// In a texture of this format that the host gives each frame, such as a window's.
    Surface(TextureFormat),
}

/// Colour and depth targets, and a scene's background and post-processing.
///
/// A frame is [`clear`](Self::clear), then [`ParticleSystem::draw`](crate::ParticleSystem::draw) into
/// [`targets`](Self::targets), then [`finish`](Self::finish).
pub struct Canvas {
    gpu: Arc<Gpu>,
    plan: Plan,
    settings: PostSettings,
    textures: CanvasTextures,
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

    fn settings_for(self, scene: &Scene) -> Result<PostSettings, Error> {
        scene.validate()?;
        let has_depth = self.always_has_depth || scene.needs_depth();
        let formats = TargetFormats {
            reversed_depth: true,
            sample_count: scene.post.msaa,
            color_is_storage: scene.post.msaa == 1 && self.supports_storage,
            ..TargetFormats::new(TextureFormat::Rgba16Float, has_depth.then_some(TextureFormat::Depth32Float))
        };
        let background = (scene.background.0.truncate() * scene.background.0.w).extend(scene.background.0.w);
        Ok(PostSettings { formats, output: self.output, background, post: scene.post })
    }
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
        let settings = plan.settings_for(scene)?;
        let textures = CanvasTextures::new(&gpu, &settings, size)?;
        Ok(Self { gpu, plan, settings, textures })
    }

    /// Takes on another scene's background and post-processing. If that changes its [`formats`](Self::formats), each
    /// view must be made again.
    pub fn edit(&mut self, scene: &Scene) -> Result<(), Error> {
        if self.plan.settings_for(scene)? != self.settings {
            *self = Self::build(self.gpu.clone(), self.plan, scene, self.size())?;
        }
        Ok(())
    }

    /// Replaces the textures, unless they have this size already.
    pub fn resize(&mut self, size: UVec2) -> Result<(), Error> {
        if size != self.size() {
            self.textures = CanvasTextures::new(&self.gpu, &self.settings, size)?;
        }
        Ok(())
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.textures.size
    }

    /// For [`ParticleSystem::create_view`](crate::ParticleSystem::create_view).
    pub fn formats(&self) -> TargetFormats {
        self.settings.formats
    }

    /// For [`ParticleSystem::draw`](crate::ParticleSystem::draw).
    pub fn targets(&self) -> Targets<'_> {
        Targets::new(self.textures.samples.as_ref().unwrap_or(&self.textures.color), self.textures.depth.as_ref())
    }

    /// The finished picture, with `COPY_SRC`, unless it goes to a surface. With [`Output::Picture`], `Rgba8Unorm` that holds sRGB.
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        match &self.textures.tonemapper {
            Tonemapper::InCompute(_, picture) => Some(picture.texture()),
            Tonemapper::InFragment(_, picture) => picture.as_ref().map(wgpu::TextureView::texture),
        }
    }

    /// Staging memory to read that picture through. It lasts until the next resize or edit.
    pub fn create_download(&self) -> Option<Download> {
        self.picture().map(|picture| Download::new(&self.gpu, picture))
    }

    /// The same for the depth buffer, as one `f32` a pixel: 1 at the near plane, and 0 where nothing is opaque.
    pub fn create_depth_download(&self) -> Result<Download, Error> {
        let depth = self.textures.depth.as_ref().map(wgpu::TextureView::texture);
        let readable = depth.filter(|depth| depth.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING));
        let missing = || Error::Argument("there is no depth buffer, or it has MSAA on OpenGL".to_owned());
        Download::of_depth(&self.gpu, readable.ok_or_else(missing)?)
    }

    /// For [`expose`](Self::expose). It lasts until the next resize or edit.
    pub fn create_film(&self) -> Result<Film, Error> {
        Film::new(&self.gpu, &self.textures.color, self.size())
    }

    /// The last picture submitted, as [`Download::read`] gives it. It submits and waits.
    pub fn read_picture(&self, queue: &wgpu::Queue) -> Result<Vec<u8>, Error> {
        let Some(mut download) = self.create_download() else { return Ok(Vec::new()) };
        let mut encoder = self.gpu.encoder("read picture");
        download.record(&mut encoder);
        download.read(queue.submit([encoder.finish()]))
    }

    /// Fills the targets with the background.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        let textures = &self.textures;
        // A data-centre card has few units that can clear a colour attachment, and a CPU does it at memory speed.
        let clears_in_compute = !self.gpu.is_software() && textures.samples.is_none();
        let depth = textures.depth.as_ref().map(|depth| (depth, DepthAccess::Clear(0.0)));
        if clears_in_compute {
            textures.clear.record(&mut self.gpu.compute_pass(encoder, "clear"));
            if depth.is_some() {
                self.gpu.render_pass(encoder, "clear", &[], depth);
            }
        } else {
            let [r, g, b, a] = self.settings.background.as_dvec4().to_array();
            let color = (self.targets().color, wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
            self.gpu.render_pass(encoder, "clear", &[color], depth);
        }
    }

    /// A pass over the targets, for [`ParticleSystem::render`](crate::ParticleSystem::render) or the host's own draws.
    pub fn begin_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        self.targets().pass(&self.gpu, encoder, "draw", DepthAccess::Write)
    }

    /// Adds bloom, and maps the light to 8 bits. With [`Output::Surface`], that goes to `surface`.
    pub fn finish(&self, encoder: &mut wgpu::CommandEncoder, surface: Option<&wgpu::TextureView>) {
        self.resolve(encoder);
        self.post_process(encoder, surface);
    }

    /// In place of [`finish`](Self::finish), adds what has been drawn to the mean in `film`. Call it once for each submit.
    pub fn expose(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, film: &mut Film) {
        self.resolve(encoder);
        film.add(queue, &mut self.gpu.compute_pass(encoder, "tonemap"));
    }

    /// As [`finish`](Self::finish), for the mean in `film`, which then starts afresh.
    pub fn develop(&self, encoder: &mut wgpu::CommandEncoder, film: &mut Film, surface: Option<&wgpu::TextureView>) {
        film.empty(&mut self.gpu.compute_pass(encoder, "tonemap"));
        self.post_process(encoder, surface);
    }

    fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(in_compute) = &self.textures.resolve {
            in_compute.record(&mut self.gpu.compute_pass(encoder, "tonemap"));
        } else if let Some(samples) = &self.textures.samples {
            resolve(encoder, samples, &self.textures.color, wgpu::StoreOp::Discard);
        }
    }

    fn post_process(&self, encoder: &mut wgpu::CommandEncoder, surface: Option<&wgpu::TextureView>) {
        if let Some(bloom) = &self.textures.bloom {
            bloom.record(&mut self.gpu.compute_pass(encoder, "bloom"));
        }
        match &self.textures.tonemapper {
            Tonemapper::InCompute(dispatch, _) => dispatch.record(&mut self.gpu.compute_pass(encoder, "tonemap")),
            Tonemapper::InFragment(pipeline, picture) => {
                let Some(target) = picture.as_ref().or(surface) else { return };
                let color = (target, wgpu::LoadOp::Clear(wgpu::Color::BLACK));
                let mut pass = self.gpu.render_pass(encoder, "tonemap", &[color], None);
                pipeline.bind(&mut pass);
                pass.draw(0..3, 0..1);
            }
        }
    }

    /// Has each later pass write its start and end to `timer`.
    pub fn set_timer(&mut self, timer: Option<&GpuTimer>) {
        self.gpu.set_timer(timer);
    }

    /// Bytes of GPU memory in its textures.
    pub fn picture_bytes(&self) -> u64 {
        self.textures.bytes
    }
}
