//! What one camera needs of its own: its lists of instances and its draw records.

use std::sync::Arc;

use wgpu::util::DrawIndexedIndirectArgs;

use crate::{
    Camera, Error, TargetFormats, Targets,
    camera::CameraUniform,
    draw_list::{DrawList, Route},
    full_way::{FullWay, Purpose},
    gpu::{Dispatch, Drawing, Ledger, read_buffer},
    shadows::{ShadowMap, Shadows},
    storage::{Chunk, Storage},
};

/// How [`ParticleSystem::draw`](crate::ParticleSystem::draw) goes about it. Every choice gives the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawOptions {
    /// Whether compute may draw what it is better at.
    pub raster: Raster,
    /// Whether to skip opaque particles that are hidden.
    pub occlusion_culling: bool,
}

impl Default for DrawOptions {
    fn default() -> Self {
        Self { raster: Raster::Auto, occlusion_culling: true }
    }
}

/// Who turns particles into pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raster {
    /// Compute takes particles a few pixels wide, and deep stacks of translucent quads.
    Auto,
    /// Every particle goes through the indirect draws.
    Hardware,
    /// As `Auto`, even for a handful of particles or on a software device. It is for testing those paths.
    EagerCompute,
}

/// One drawIndexedIndirect record, as the GPU wrote it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawRecord {
    /// The mesh's name.
    pub mesh: String,
    /// Its level of detail, where 0 is the full mesh.
    pub lod: u32,
    /// Whether it belongs to occlusion culling's second round of draws.
    pub late: bool,
    /// The five fields.
    pub args: DrawIndexedIndirectArgs,
}

/// One camera's view of a [`ParticleSystem`](crate::ParticleSystem). Use it once for each submit.
pub struct View {
    /// May be changed between frames.
    pub options: DrawOptions,
    storage: Arc<Storage>,
    formats: TargetFormats,
    camera: wgpu::Buffer,
    /// For each pool, a list for each chunk.
    lists: Vec<Vec<DrawList>>,
    shadows: Option<Shadows>,
    ledger: Ledger,
    way: Way,
    /// Whether it has built the pipelines for every size of crowd.
    is_warm: bool,
}

/// The way in which a view was last used. Each is built on first use, so a host pays only for its own.
enum Way {
    Unused,
    Plain(Vec<(Dispatch, Drawing)>),
    Full(FullWay),
}

impl View {
    pub(crate) fn new(storage: Arc<Storage>, formats: TargetFormats) -> Self {
        let ledger = Ledger::default();
        let camera = storage.setup.charging(&ledger).uniform("camera", CameraUniform::default());
        let map = ShadowMap::new(&storage, &storage.setup.charging(&ledger));
        let lists = storage.pools.iter().map(|pool| {
            let list = |chunk: &Chunk| {
                let setup = chunk.setup.charging(&ledger).bind("camera", &camera);
                DrawList::new(&map.iter().fold(setup, |setup, map| map.bind(&setup)), pool, chunk)
            };
            pool.chunks.iter().map(list).collect()
        });
        let lists: Vec<_> = lists.collect();
        Self {
            options: DrawOptions::default(),
            shadows: map.map(|map| Shadows::new(map, &storage, &lists)),
            lists,
            storage,
            formats,
            camera,
            ledger,
            way: Way::Unused,
            is_warm: false,
        }
    }

    /// Makes its lists anew if the particles have moved to other buffers.
    fn follow(&mut self, storage: &Arc<Storage>) {
        if !Arc::ptr_eq(storage, &self.storage) {
            let is_warm = self.is_warm && Arc::ptr_eq(&storage.catalog, &self.storage.catalog);
            // The old buffers go first, so that there need not be room for both.
            (self.way, self.lists, self.shadows) = (Way::Unused, Vec::new(), None);
            *self = Self { options: self.options, is_warm, ..Self::new(storage.clone(), self.formats) };
        }
    }

    /// Sets the camera, and draws the shadows that it will see.
    fn start_frame(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, camera: &Camera) {
        let mut uniform = CameraUniform::new(camera, &self.formats, self.storage.catalog.light());
        if let Some(shadows) = &self.shadows {
            shadows.record(&self.storage, &self.lists, (queue, encoder), &mut uniform, camera);
        }
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&uniform));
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
        if !matches!(self.way, Way::Plain(_)) {
            let stages = |list: &DrawList| (list.cull(&list.setup), list.drawing(&list.setup, &self.formats));
            self.way = Way::Plain(self.all_lists().map(stages).collect());
        }
        let Way::Plain(stages) = &self.way else { return };
        self.start_frame(queue, encoder, camera);
        self.all_lists().for_each(|list| list.reset(encoder));

        let mut pass = self.storage.gpu().compute_pass(encoder, "cull");
        stages.iter().for_each(|(cull, _)| cull.record(&mut pass));
        self.all_lists().for_each(|list| list.fill(&mut pass));
    }

    pub(crate) fn render(&self, pass: &mut wgpu::RenderPass) {
        let Way::Plain(stages) = &self.way else { return };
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
        let purpose = Purpose::new(targets, &self.formats, self.options);
        let camera = &Camera { viewport: purpose.size, ..*camera };
        if !matches!(&self.way, Way::Full(way) if way.purpose == purpose) {
            // The old buffers go first, so that a resize does not need room for both.
            self.way = Way::Unused;
            if storage.catalog.is_live && !std::mem::replace(&mut self.is_warm, true) {
                FullWay::warm_up(storage, &self.lists, &self.formats, &purpose);
            }
            self.way = Way::Full(FullWay::new(storage, &self.lists, &self.formats, purpose));
        }
        self.start_frame(queue, encoder, camera);
        if let Way::Full(way) = &self.way {
            way.record(&self.storage, &self.lists, encoder, targets);
        }
    }

    /// The records of the last frame submitted, in the order of drawing. It submits and waits.
    pub fn read_draws(&self, queue: &wgpu::Queue) -> Result<Vec<DrawRecord>, Error> {
        let mut draws = Vec::new();
        for (index, (pool, lists)) in self.storage.pools.iter().zip(&self.lists).enumerate() {
            let has_late = matches!(&self.way, Way::Full(way) if way.has_late_draws(index));
            for (route, list) in
                [Route::Early, Route::Late].into_iter().flat_map(|route| lists.iter().map(move |list| (route, list)))
            {
                let (bins, late) = (list.bins_on(route), route == Route::Late);
                if late && !has_late {
                    break;
                }
                let records = read_buffer(self.storage.gpu(), queue, &list.records, bins.end as usize)?;
                let records = pool.kind.buckets.iter().zip(&records[bins.start as usize..]);
                draws.extend(records.map(|(bucket, &args)| DrawRecord {
                    mesh: bucket.mesh.clone(),
                    lod: bucket.level,
                    late,
                    args,
                }));
            }
        }
        Ok(draws)
    }

    /// Bytes of GPU memory for its lists, which follow the number of particles.
    pub fn list_bytes(&self) -> u64 {
        self.ledger.bytes()
    }

    /// Bytes of GPU memory for occlusion culling and drawing in compute, which mostly follow the picture's size.
    pub fn picture_bytes(&self) -> u64 {
        if let Way::Full(way) = &self.way { way.ledger.bytes() } else { 0 }
    }
}
