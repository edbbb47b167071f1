//! What a host holds for each camera.

mod cameras;
mod onlooker;
mod passes;
pub(crate) mod prepared;

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};

use self::{cameras::EarlierCamera, onlooker::Onlooker, passes::ViewPasses, prepared::ViewLinks};
use super::{
    camera::{Camera, CameraUniform, Viewport},
    environment::Environment,
    lists::ViewFeatures,
    needed::Needed,
    options::{DrawOptions, Thinning},
    records::{DrawRecord, read_records},
    stages::{DrawMode, TargetKey},
};
use crate::{
    assets::color::Color,
    error::Error,
    gpu::{
        readback::read_now,
        targets::{TargetFormats, Targets},
    },
    storage::{buffers::Storage, rows::Playing},
};

/// One camera's view of a [`ParticleSystem`](crate::ParticleSystem). Use it once for each submit.
///
/// Its fields may be changed between frames.
pub struct View {
    /// How `draw` goes about it.
    pub options: DrawOptions,
    /// The point of the world that its cameras measure from. It is zero at first.
    ///
    /// At 100 km, a matrix places a camera only to within a centimetre. For a steady picture there, set this to a point
    /// near the camera, and build the camera's `view_from_world` from its position less that point.
    pub origin: Vec3,
    /// With a colour, `draw` adds the point lights to what the host has drawn already, as if that were matte and of this
    /// colour. It finds places and normals from the depth. It is `None` at first.
    pub host_albedo: Option<Color>,
    /// The host's light, fog and exposure, in place of the main scene's. It is `None` at first.
    pub environment: Option<Environment>,
    /// The part of the targets to draw in, or with `None` all of them. A host with a pass of its own sets it there too.
    pub viewport: Option<Viewport>,
    /// It draws the effects that are in [any of these layers](crate::Control::set_layers), one for each bit. All at first.
    pub layers: u32,
    /// It is `None` at first.
    pub thinning: Option<Thinning>,
    /// Moves the picture by this many pixels to the right and down, for temporal antialiasing. Motion vectors leave it out.
    pub jitter: Vec2,
    /// Whether a frame waits for pipelines that the view has yet to build, as it does at first. Otherwise that frame
    /// draws nothing.
    pub waits_for_pipelines: bool,
    formats: TargetFormats,
    passes: ViewPasses,
    /// These three are as in the last frame.
    uniform: CameraUniform,
    needed: Needed,
    earlier: Option<EarlierCamera>,
    onlooker: Option<Onlooker>,
}

impl View {
    pub(crate) fn new(storage: &Arc<Storage>, formats: TargetFormats, links: &ViewLinks) -> Self {
        Self {
            options: DrawOptions::default(),
            origin: Vec3::ZERO,
            host_albedo: None,
            environment: None,
            viewport: None,
            layers: u32::MAX,
            thinning: None,
            jitter: Vec2::ZERO,
            waits_for_pipelines: true,
            formats,
            passes: ViewPasses::new(storage, formats, links.add()),
            uniform: CameraUniform::default(),
            needed: Needed::default(),
            earlier: None,
            onlooker: None,
        }
    }

    /// Those that it was made with.
    pub fn formats(&self) -> TargetFormats {
        self.formats
    }

    /// Fails if the device could not build the pipelines for this view's formats and options.
    ///
    /// A view builds them in its first frame, and again after a load or an edit. If that fails it draws nothing, logs
    /// the cause and keeps it here, until the next load or edit.
    pub fn check(&self) -> Result<(), Error> {
        self.passes.failure.clone().map_or(Ok(()), |cause| Err(Error::Shader(cause)))
    }

    /// Whether its last frame had the pipelines that it needed. See [`waits_for_pipelines`](Self::waits_for_pipelines).
    pub fn is_ready(&self) -> bool {
        self.passes.usable().is_some()
    }

    fn features(&self, motion: Option<&wgpu::TextureView>) -> ViewFeatures {
        let shadows = self.environment.as_ref().and_then(|environment| environment.shadows.as_ref());
        ViewFeatures {
            false_color: self.options.false_color,
            thins: self.thinning.is_some(),
            motion: motion.map(|motion| motion.texture().format()),
            has_environment: self.environment.is_some(),
            host_shadows: shadows.map(|shadows| (shadows.texture.clone(), shadows.reversed_depth)),
        }
    }

    fn target_key(&self, storage: &Storage, targets: &Targets) -> TargetKey {
        let key = TargetKey::new(targets, &self.formats, self.options, &storage.library);
        TargetKey { lights_the_host: self.host_albedo.is_some(), ..key }
    }

    fn update_passes(&mut self, storage: &Arc<Storage>, mode: DrawMode, motion: Option<&wgpu::TextureView>) {
        self.passes.update(storage, self.features(motion), mode, self.waits_for_pipelines);
        self.onlooker.take_if(|onlooker| onlooker.is_stale());
    }

    pub(crate) fn expect_draw(&mut self, storage: &Arc<Storage>, targets: &Targets) {
        let mode = DrawMode::OwnPasses(self.target_key(storage, targets));
        self.passes.start(storage, self.features(targets.motion), mode);
    }

    pub(crate) fn prepare(
        &mut self,
        storage: &Arc<Storage>,
        playing: &Playing,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
    ) {
        self.update_passes(storage, DrawMode::HostPass, None);
        self.write_cameras(queue, playing, camera, None);
        if let Some(prepared) = self.passes.usable() {
            prepared.frame.record_culling(encoder, &self.needed);
        }
    }

    pub(crate) fn render(&self, pass: &mut wgpu::RenderPass) {
        assert!(
            self.passes.latest().is_some_and(|prepared| prepared.recipe.mode == DrawMode::HostPass),
            "`render` needs `prepare` on the same view first. `draw` does both, in passes of its own"
        );
        if let Some(prepared) = self.passes.usable() {
            prepared.frame.record_draws(pass, &self.needed);
        }
    }

    pub(crate) fn draw(
        &mut self,
        storage: &Arc<Storage>,
        playing: &Playing,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
        targets: &Targets,
    ) {
        let key = self.target_key(storage, targets);
        let whole = key.size;
        let Viewport { corner, size } = self.viewport.unwrap_or(Viewport { corner: UVec2::ZERO, size: whole });
        let shown = size.min(whole.saturating_sub(corner));
        if shown.min_element() == 0 {
            return;
        }
        self.update_passes(storage, DrawMode::OwnPasses(key), targets.motion);
        self.write_cameras(queue, playing, &Camera { viewport: size, ..*camera }, Some(whole));
        if let Some(prepared) = self.passes.usable() {
            let scissor = self.viewport.map(|_| [corner, shown]);
            prepared.frame.record(encoder, &Targets { scissor, ..*targets }, &self.needed);
        }
    }

    /// The records of the last frame submitted, in the order of drawing. It submits and waits.
    pub fn read_draws(&self, queue: &wgpu::Queue) -> Result<Vec<DrawRecord>, Error> {
        read_now(self.passes.lists().storage.gpu(), queue, |encoder, reply| self.read_draws_later(encoder, reply))
    }

    /// As [`read_draws`](Self::read_draws), as part of `encoder`. `then` runs in a later submit or poll, and nothing waits.
    pub fn read_draws_later(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        then: impl FnOnce(Result<Vec<DrawRecord>, Error>) + Send + 'static,
    ) {
        let frame = self.passes.latest().map(|prepared| (&prepared.frame, &self.needed));
        read_records(self.passes.lists(), frame, encoder, then);
    }

    /// Bytes of GPU memory for its lists, which follow the number of particles.
    pub fn list_bytes(&self) -> u64 {
        self.passes.lists().factory.bytes()
    }

    /// Bytes of GPU memory for occlusion culling and drawing in compute, which mostly follow the picture's size.
    pub fn picture_bytes(&self) -> u64 {
        self.passes.latest().map_or(0, |prepared| prepared.frame.factory.bytes())
    }
}
