//! A view's buffers that follow the particles, and not the picture. They last until the particles move to other buffers.

use std::sync::Arc;

use super::{camera::CameraUniform, draw_list::DrawList, inputs::PoolInputs, light::Lighting, options::FalseColor};
use crate::{
    gpu::{factory::Factory, flags::ShaderFlags},
    storage::buffers::{Pool, Storage},
};

pub(super) struct ViewLists {
    pub storage: Arc<Storage>,
    pub false_color: Option<FalseColor>,
    pub camera: wgpu::Buffer,
    pub lighting: Lighting,
    /// For each pool, a list for each chunk.
    pub by_pool: Vec<Vec<Arc<DrawList>>>,
    pub factory: Factory,
}

impl ViewLists {
    pub fn new(storage: &Arc<Storage>, false_color: Option<FalseColor>) -> Self {
        let factory = Factory::new(storage.gpu());
        let lists_of = |pool: &Pool| {
            let list = |chunk| Arc::new(DrawList::new(&factory, &storage.library.geometry, pool, chunk));
            (0..pool.chunks.len()).map(list).collect()
        };
        Self {
            storage: storage.clone(),
            false_color,
            camera: factory.uniform("camera", CameraUniform::default()),
            lighting: Lighting::new(&factory, storage),
            by_pool: storage.pools.iter().map(lists_of).collect(),
            factory,
        }
    }

    /// For each pool, with no stage on but those that light it.
    pub fn inputs<'a>(&'a self, factory: &'a Factory) -> impl Iterator<Item = PoolInputs<'a>> {
        self.storage.pools.iter().zip(&self.by_pool).map(|(pool, lists)| PoolInputs {
            factory,
            storage: &self.storage,
            pool,
            lists,
            camera: &self.camera,
            flags: self.false_color.map_or(ShaderFlags::empty(), FalseColor::shader_flags),
            lighting: &self.lighting,
            scene_depth: None,
            pyramid: None,
            hidden: None,
            splat_target: None,
        })
    }
}
