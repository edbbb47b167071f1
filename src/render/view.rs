//! What a host holds for each camera. It keeps that camera's lists and passes in step with the particles and the targets.

use std::sync::Arc;

use glam::Vec3;

use super::{
    camera::{Camera, CameraUniform},
    draw_pipeline::color_pipeline,
    inputs::PoolInputs,
    light::{LightUniform, Lighting},
    lists::ViewLists,
    options::DrawOptions,
    records::{DrawRecord, read_records},
    stages::{Destination, DrawMode, FramePasses, TargetKey},
};
use crate::{
    assets::color::Color,
    error::Error,
    gpu::{
        pass_builder::DrawPipeline,
        passes::DepthAccess,
        readback::read_now,
        targets::{TargetFormats, Targets},
    },
    storage::buffers::Storage,
};

/// One camera's view of a [`ParticleSystem`](crate::ParticleSystem). Use it once for each submit.
pub struct View {
    /// May be changed between frames.
    pub options: DrawOptions,
    /// The point of the world that its cameras measure from. It is zero at first, and may be changed between frames.
    ///
    /// At 100 km, a matrix places a camera only to within a centimetre. For a steady picture there, set this to a point
    /// near the camera, and build the camera's `view_from_world` from its position less that point.
    pub origin: Vec3,
    /// With a colour, `draw` adds the point lights to what the host has drawn already, as if that were matte and of this
    /// colour. It finds places and normals from the depth. It is `None` at first, and may be changed between frames.
    pub host_albedo: Option<Color>,
    formats: TargetFormats,
    lists: ViewLists,
    /// Built on first use, so that a host pays only for its own way of drawing.
    frame: Option<FramePasses>,
    /// Why the device cannot run one of its pipelines. It then draws nothing.
    failure: Option<String>,
    /// Whether it has built the pipelines for every size of pool.
    is_warm: bool,
    /// What the last frame's instances are measured from.
    anchor: Vec3,
    /// As in the last frame, with its shadows' matrix.
    light: LightUniform,
    onlooker: Option<Onlooker>,
}

/// For drawing the same lists again from a second camera.
struct Onlooker {
    camera: wgpu::Buffer,
    /// For each pool, one for each list.
    pipelines: Vec<Vec<DrawPipeline>>,
}

impl Onlooker {
    fn new(lists: &ViewLists, formats: &TargetFormats) -> Self {
        let camera = lists.factory.uniform("onlooker", CameraUniform::default());
        let pipelines_of = |inputs: PoolInputs| {
            let inputs = PoolInputs { camera: &camera, ..inputs };
            inputs.lists.iter().map(|list| color_pipeline(&inputs, list, formats)).collect()
        };
        Self { pipelines: lists.inputs(&lists.factory).map(pipelines_of).collect(), camera }
    }
}

impl View {
    pub(crate) fn new(storage: &Arc<Storage>, formats: TargetFormats) -> Self {
        Self {
            options: DrawOptions::default(),
            origin: Vec3::ZERO,
            host_albedo: None,
            formats,
            lists: ViewLists::new(storage, None),
            frame: None,
            failure: None,
            is_warm: false,
            anchor: Vec3::ZERO,
            light: LightUniform::default(),
            onlooker: None,
        }
    }

    /// Makes its lists anew if the particles have moved to other buffers.
    fn update_lists(&mut self, storage: &Arc<Storage>) {
        if Arc::ptr_eq(storage, &self.lists.storage) && self.lists.false_color == self.options.false_color {
            return;
        }
        if !Arc::ptr_eq(&storage.library, &self.lists.storage.library) {
            self.is_warm = false;
        }
        self.failure = None;
        // The old buffers go first, so that there need not be room for both.
        self.frame = None;
        self.onlooker = None;
        self.lists.by_pool.clear();
        self.lists.lighting = Lighting::default();
        self.lists = ViewLists::new(storage, self.options.false_color);
    }

    /// Builds the frame's passes, unless it has them for this mode, and waits for any new pipelines.
    fn update_passes(&mut self, mode: DrawMode) {
        if self.frame.as_ref().is_some_and(|frame| frame.mode == mode) {
            return;
        }
        // Likewise, so that a resize does not need room for both.
        self.frame = None;
        if self.lists.storage.library.is_dynamic && mode != DrawMode::HostPass && !self.is_warm {
            FramePasses::warm_up(&self.lists, &self.formats, &mode);
            self.is_warm = true;
        }
        let frame = FramePasses::new(&self.lists, &self.formats, mode);
        self.note_failure(self.lists.factory.finish_pipelines());
        self.note_failure(frame.factory.finish_pipelines());
        self.frame = Some(frame);
    }

    fn note_failure(&mut self, outcome: Result<(), Error>) {
        if let Err(Error::Shader(cause)) = outcome {
            log::error!("this view draws nothing, because the device cannot run its shaders: {cause}");
            self.failure = Some(cause);
        }
    }

    fn usable_frame(&self) -> Option<&FramePasses> {
        self.frame.as_ref().filter(|_| self.failure.is_none())
    }

    /// Fails if the device could not build the pipelines for this view's formats and options.
    ///
    /// A view builds them in its first frame, and again after a load or an edit. If that fails it draws nothing, logs
    /// the cause and keeps it here, until the next load or edit.
    pub fn check(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), |cause| Err(Error::Shader(cause)))
    }

    /// Its own camera, and the sun's.
    fn write_cameras(&mut self, queue: &wgpu::Queue, camera: &Camera) {
        let scene = self.lists.storage.library.main_scene();
        self.anchor = camera.anchor(self.origin);
        let camera = self.measured_from_anchor(camera);
        self.light = self.lists.lighting.aim(queue, scene, &camera, self.anchor);
        self.light.host_albedo = self.host_albedo.unwrap_or(Color::BLACK).0;
        self.write_camera(queue, &self.lists.camera, &camera);
    }

    fn write_camera(&self, queue: &wgpu::Queue, buffer: &wgpu::Buffer, camera: &Camera) {
        let uniform = CameraUniform::new(camera, self.anchor, &self.formats, self.light);
        queue.write_buffer(buffer, 0, bytemuck::bytes_of(&uniform));
    }

    fn measured_from_anchor(&self, camera: &Camera) -> Camera {
        camera.measured_from(self.anchor.as_dvec3() - self.origin.as_dvec3())
    }

    pub(crate) fn prepare(
        &mut self,
        storage: &Arc<Storage>,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
    ) {
        self.update_lists(storage);
        self.update_passes(DrawMode::HostPass);
        self.write_cameras(queue, camera);
        if let Some(frame) = self.usable_frame() {
            frame.record_culling(encoder);
        }
    }

    pub(crate) fn render(&self, pass: &mut wgpu::RenderPass) {
        assert!(
            self.frame.as_ref().is_some_and(|frame| frame.mode == DrawMode::HostPass),
            "`render` needs `prepare` on the same view first. `draw` does both, in passes of its own"
        );
        if let Some(frame) = self.usable_frame() {
            frame.record_draws(pass);
        }
    }

    pub(crate) fn draw(
        &mut self,
        storage: &Arc<Storage>,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
        targets: &Targets,
    ) {
        let mut key = TargetKey::new(targets, &self.formats, self.options, &storage.library);
        key.lights_the_host = self.host_albedo.is_some();
        let camera = Camera { viewport: key.size, ..*camera };
        self.update_lists(storage);
        self.update_passes(DrawMode::OwnPasses(key));
        self.write_cameras(queue, &camera);
        if let Some(frame) = self.usable_frame() {
            frame.record(encoder, targets);
        }
    }

    pub(crate) fn draw_again(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
        targets: &Targets,
    ) {
        if self.onlooker.is_none() {
            self.onlooker = Some(Onlooker::new(&self.lists, &self.formats));
            self.note_failure(self.lists.factory.finish_pipelines());
        }
        let (Some(frame), Some(onlooker)) = (self.usable_frame(), &self.onlooker) else { return };
        self.write_camera(queue, &onlooker.camera, &self.measured_from_anchor(camera));

        let mut pass = targets.pass(&frame.factory.gpu, encoder, "draw", DepthAccess::Write);
        for (index, pool) in frame.pools.iter().enumerate() {
            if matches!(pool.destination, Destination::Offsets(_)) {
                continue;
            }
            for (list, pipeline) in self.lists.by_pool[index].iter().zip(&onlooker.pipelines[index]) {
                for &route in pool.routes() {
                    list.draw(&mut pass, pipeline, route);
                }
            }
        }
    }

    /// The records of the last frame submitted, in the order of drawing. It submits and waits.
    pub fn read_draws(&self, queue: &wgpu::Queue) -> Result<Vec<DrawRecord>, Error> {
        read_now(self.lists.storage.gpu(), queue, |encoder, reply| self.read_draws_later(encoder, reply))
    }

    /// As [`read_draws`](Self::read_draws), as part of `encoder`. `then` runs in a later submit or poll, and nothing waits.
    pub fn read_draws_later(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        then: impl FnOnce(Result<Vec<DrawRecord>, Error>) + Send + 'static,
    ) {
        read_records(&self.lists, self.frame.as_ref(), encoder, then);
    }

    /// Bytes of GPU memory for its lists, which follow the number of particles.
    pub fn list_bytes(&self) -> u64 {
        self.lists.factory.bytes()
    }

    /// Bytes of GPU memory for occlusion culling and drawing in compute, which mostly follow the picture's size.
    pub fn picture_bytes(&self) -> u64 {
        self.frame.as_ref().map_or(0, |frame| frame.factory.bytes())
    }
}
