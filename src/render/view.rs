//! What one camera needs of its own: its lists of instances and its draw records.

use std::sync::Arc;

use glam::Vec3;
use wgpu::util::DrawIndexedIndirectArgs;

use super::{
    camera::{Camera, CameraUniform, LightUniform},
    draw_list::{DrawList, Route},
    frame::{FramePasses, TargetKey},
    options::{DrawOptions, FalseColor},
    shadows::{ShadowMap, Shadows},
};
use crate::{
    error::Error,
    gpu::{
        Dispatch, DrawPipeline, MemoryCounter, PendingPipelines, read_later, read_now,
        targets::{TargetFormats, Targets},
    },
    storage::{Chunk, Storage},
};

/// One drawIndexedIndirect record, as the GPU wrote it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawRecord {
    /// The mesh's name.
    pub mesh: String,
    /// The mesh's place in the packed buffers, from 0, which picks its [`FalseColor`].
    pub mesh_number: u32,
    /// Its level of detail, where 0 is the full mesh.
    pub lod: u32,
    /// How many vertices that level has, from `base_vertex` on.
    pub vertex_count: u32,
    /// Whether it belongs to occlusion culling's second round of draws.
    pub late: bool,
    /// The five fields.
    pub args: DrawIndexedIndirectArgs,
}

/// One camera's view of a [`ParticleSystem`](crate::ParticleSystem). Use it once for each submit.
pub struct View {
    /// May be changed between frames.
    pub options: DrawOptions,
    /// The point of the world that its cameras measure from. It is zero at first, and may be changed between frames.
    ///
    /// At 100 km, a matrix places a camera only to within a centimetre. For a steady picture there, set this to a point
    /// near the camera, and build the camera's `view_from_world` from its position less that point.
    pub origin: Vec3,
    /// What the last frame's instances are measured from.
    anchor: Vec3,
    storage: Arc<Storage>,
    formats: TargetFormats,
    camera: wgpu::Buffer,
    /// For each pool, a list for each chunk.
    lists: Vec<Vec<DrawList>>,
    shadows: Option<Shadows>,
    memory: MemoryCounter,
    pending: PendingPipelines,
    /// Why the device cannot run one of its pipelines. It then draws nothing.
    failure: Option<String>,
    mode: DrawMode,
    /// Whether it has built the pipelines for every size of crowd.
    is_warm: bool,
    /// The one that its lists were made for.
    false_color: Option<FalseColor>,
    /// As in the last frame, with its shadows' matrix.
    light: LightUniform,
    /// For drawing again: a second camera, and a pipeline for each list.
    again: Option<(wgpu::Buffer, Vec<DrawPipeline>)>,
}

/// The way in which a view was last used. Each is built on first use, so a host pays only for its own.
enum DrawMode {
    Unused,
    Plain(Vec<(Dispatch, DrawPipeline)>),
    Full(FramePasses),
}

impl DrawMode {
    /// The rounds of indirect draws that a pool has.
    fn routes(&self, pool: usize) -> &'static [Route] {
        match self {
            Self::Full(mode) if mode.has_late_draws(pool) => &[Route::Early, Route::Late],
            _ => &[Route::Early],
        }
    }
}

impl View {
    pub(crate) fn new(storage: Arc<Storage>, formats: TargetFormats, options: DrawOptions) -> Self {
        let memory = MemoryCounter::default();
        let pending = PendingPipelines::default();
        let camera = storage.setup.charging(&memory).uniform("camera", CameraUniform::default());
        let map = ShadowMap::new(&storage, &storage.setup.charging(&memory));
        let lists = storage.pools.iter().map(|pool| {
            let list = |chunk: &Chunk| {
                let setup = chunk.setup.charging(&memory).reporting_to(&pending).bind("camera", &camera);
                let setup = setup.flags(options.false_color.into_iter().flat_map(FalseColor::flags));
                DrawList::new(&map.iter().fold(setup, |setup, map| map.bind(&setup)), pool, chunk)
            };
            pool.chunks.iter().map(list).collect()
        });
        let lists: Vec<_> = lists.collect();
        Self {
            options,
            origin: Vec3::ZERO,
            anchor: Vec3::ZERO,
            false_color: options.false_color,
            light: LightUniform::default(),
            again: None,
            shadows: map.map(|map| Shadows::new(map, &storage, &lists)),
            lists,
            storage,
            formats,
            camera,
            memory,
            pending,
            failure: None,
            mode: DrawMode::Unused,
            is_warm: false,
        }
    }

    /// Makes its lists anew if the particles have moved to other buffers.
    fn follow(&mut self, storage: &Arc<Storage>) {
        if !Arc::ptr_eq(storage, &self.storage) || self.false_color != self.options.false_color {
            let is_warm = self.is_warm && Arc::ptr_eq(&storage.library, &self.storage.library);
            // The old buffers go first, so that there need not be room for both.
            (self.mode, self.lists, self.shadows, self.again) = (DrawMode::Unused, Vec::new(), None, None);
            *self = Self { is_warm, origin: self.origin, ..Self::new(storage.clone(), self.formats, self.options) };
        }
    }

    /// Waits for any new pipelines, and says whether the device can run them all.
    fn is_usable(&mut self) -> bool {
        if let Err(Error::Shader(cause)) = self.pending.finish() {
            log::error!("this view draws nothing, because the device cannot run its shaders: {cause}");
            self.failure = Some(cause);
        }
        self.failure.is_none()
    }

    /// Fails if the device could not build the pipelines for this view's formats and options.
    ///
    /// A view builds them in its first frame, and again after a load or an edit. If that fails it draws nothing, logs
    /// the cause and keeps it here, until the next load or edit.
    pub fn check(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), |cause| Err(Error::Shader(cause)))
    }

    /// Sets the camera, and draws the shadows that it will see.
    fn start_frame(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, camera: &Camera) {
        self.anchor = camera.anchor(self.origin);
        let camera = &self.measured_from_anchor(camera);
        let mut uniform = CameraUniform::new(camera, self.anchor, &self.formats, self.storage.library.light());
        if let Some(shadows) = &self.shadows {
            shadows.record(&self.storage, &self.lists, (queue, encoder), &mut uniform, camera);
        }
        self.light = uniform.light;
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&uniform));
    }

    fn measured_from_anchor(&self, camera: &Camera) -> Camera {
        camera.measured_from(self.anchor.as_dvec3() - self.origin.as_dvec3())
    }

    fn all_lists(&self) -> impl Iterator<Item = &DrawList> {
        self.lists.iter().flatten()
    }

    pub(crate) fn prepare(
        &mut self,
        storage: &Arc<Storage>,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
    ) {
        self.follow(storage);
        if !matches!(self.mode, DrawMode::Plain(_)) {
            let stages = |list: &DrawList| (list.cull(&list.setup), list.drawing(&list.setup, &self.formats));
            self.mode = DrawMode::Plain(self.all_lists().map(stages).collect());
        }
        if !self.is_usable() {
            return;
        }
        self.start_frame(queue, encoder, camera);
        let DrawMode::Plain(stages) = &self.mode else { return };
        self.all_lists().for_each(|list| list.reset(encoder));

        let mut pass = self.storage.gpu().compute_pass(encoder, "cull");
        stages.iter().for_each(|(cull, _)| cull.record(&mut pass));
        self.all_lists().for_each(|list| list.fill(&mut pass));
    }

    pub(crate) fn render(&self, pass: &mut wgpu::RenderPass) {
        let DrawMode::Plain(stages) = &self.mode else {
            panic!("`render` needs `prepare` on the same view first. `draw` does both, in passes of its own");
        };
        if self.failure.is_some() {
            return;
        }
        for (list, (_, drawing)) in self.all_lists().zip(stages) {
            list.draw(pass, drawing, self.storage.geometry(), Route::Early);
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
        self.follow(storage);
        let target_key = TargetKey::new(targets, &self.formats, self.options);
        let camera = &Camera { viewport: target_key.size, ..*camera };
        if !matches!(&self.mode, DrawMode::Full(mode) if mode.target_key == target_key) {
            // The old buffers go first, so that a resize does not need room for both.
            self.mode = DrawMode::Unused;
            if storage.library.is_dynamic && !std::mem::replace(&mut self.is_warm, true) {
                FramePasses::warm_up(storage, &self.lists, &self.formats, &target_key);
            }
            self.mode = DrawMode::Full(FramePasses::new(storage, &self.lists, &self.formats, target_key));
        }
        if !self.is_usable() {
            return;
        }
        self.start_frame(queue, encoder, camera);
        if let DrawMode::Full(mode) = &self.mode {
            mode.record(&self.storage, &self.lists, encoder, targets);
        }
    }

    pub(crate) fn draw_again(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        onlooker: &Camera,
        targets: &Targets,
    ) {
        if self.failure.is_some() {
            return;
        }
        let onlooker = &self.measured_from_anchor(onlooker);
        let (buffer, drawings) = self.again.get_or_insert_with(|| {
            let buffer = self.storage.setup.charging(&self.memory).uniform("onlooker", CameraUniform::default());
            let drawing = |list: &DrawList| list.drawing(&list.setup.bind("camera", &buffer), &self.formats);
            let drawings = self.lists.iter().flatten().map(drawing).collect();
            (buffer, drawings)
        });
        let mut uniform = CameraUniform::new(onlooker, self.anchor, &self.formats, self.storage.library.light());
        uniform.light = self.light;
        queue.write_buffer(buffer, 0, bytemuck::bytes_of(&uniform));

        let mut pass = targets.pass(self.storage.gpu(), encoder, "draw");
        let lists = self.lists.iter().enumerate().flat_map(|(pool, lists)| lists.iter().map(move |list| (pool, list)));
        for ((pool, list), drawing) in lists.zip(drawings) {
            for &route in self.mode.routes(pool) {
                list.draw(&mut pass, drawing, self.storage.geometry(), route);
            }
        }
    }

    /// The records of the last frame submitted, in the order of drawing. It submits and waits.
    pub fn read_draws(&self, queue: &wgpu::Queue) -> Result<Vec<DrawRecord>, Error> {
        read_now(self.storage.gpu(), queue, |encoder, reply| self.read_draws_later(encoder, reply))
    }

    /// As [`read_draws`](Self::read_draws), as part of `encoder`. `then` runs in a later submit or poll, and nothing waits.
    pub fn read_draws_later(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        then: impl FnOnce(Result<Vec<DrawRecord>, Error>) + Send + 'static,
    ) {
        let (mut parts, mut records) = (Vec::new(), Vec::new());
        for (index, (pool, lists)) in self.storage.pools.iter().zip(&self.lists).enumerate() {
            for (&route, list) in
                self.mode.routes(index).iter().flat_map(|route| lists.iter().map(move |it| (route, it)))
            {
                parts.push((&list.records, list.bytes_of_records(route)));
                records.extend(pool.kind.lods.iter().map(|lod| DrawRecord {
                    mesh: lod.mesh.clone(),
                    mesh_number: lod.mesh_number,
                    lod: lod.level,
                    vertex_count: lod.vertex_count,
                    late: route == Route::Late,
                    args: DrawIndexedIndirectArgs::default(),
                }));
            }
        }
        let fill =
            |args: Vec<_>| records.into_iter().zip(args).map(|(record, args)| DrawRecord { args, ..record }).collect();
        read_later(self.storage.gpu(), encoder, &parts, |args| then(args.map(fill)));
    }

    /// Bytes of GPU memory for its lists, which follow the number of particles.
    pub fn list_bytes(&self) -> u64 {
        self.memory.bytes()
    }

    /// Bytes of GPU memory for occlusion culling and drawing in compute, which mostly follow the picture's size.
    pub fn picture_bytes(&self) -> u64 {
        if let DrawMode::Full(mode) = &self.mode { mode.memory.bytes() } else { 0 }
    }
}
