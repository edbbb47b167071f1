//! A view's buffers that follow the particles, and not the picture. They last until the particles move to other buffers.

use std::sync::Arc;

use super::{camera::CameraUniform, draw_list::DrawList, inputs::PoolInputs, light::Lighting, options::FalseColor};
use crate::{
    gpu::{factory::Factory, flags::ShaderFlags},
    storage::buffers::{Pool, Storage},
};

pub(super) struct ViewLists {
    pub storage: Arc<Storage>,
    pub features: ViewFeatures,
    pub camera: wgpu::Buffer,
    pub lighting: Lighting,
    /// For each pool, a list for each chunk.
    pub by_pool: Vec<Vec<Arc<DrawList>>>,
    pub factory: Factory,
}

/// What a host has asked of a view that its lists and its shaders depend on.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ViewFeatures {
    pub false_color: Option<FalseColor>,
    pub thins: bool,
    /// Of the motion vectors.
    pub motion: Option<wgpu::TextureFormat>,
    pub has_environment: bool,
    /// With whether their depth is reversed.
    pub host_shadows: Option<(wgpu::Texture, bool)>,
}

impl ViewFeatures {
    pub fn shader_flags(&self) -> ShaderFlags {
        self.false_color.map_or(ShaderFlags::empty(), FalseColor::shader_flags) | ShaderFlags::THINNING.when(self.thins)
    }

    fn motion_of(&self, pool: &Pool) -> Option<wgpu::TextureFormat> {
        self.motion.filter(|_| pool.compiled.features.is_opaque())
    }
}

impl ViewLists {
    pub fn new(storage: &Arc<Storage>, features: &ViewFeatures) -> Self {
        let factory = Factory::new(storage.gpu());
        let lists_of = |pool: &Pool| {
            let has_motion = features.motion_of(pool).is_some();
            let list = |chunk| Arc::new(DrawList::new(&factory, &storage.library.geometry, pool, chunk, has_motion));
            (0..pool.chunks.len()).map(list).collect()
        };
        Self {
            storage: storage.clone(),
            features: features.clone(),
            camera: factory.uniform("camera", CameraUniform::default()),
            lighting: Lighting::new(&factory, storage, features),
            by_pool: storage.pools.iter().map(lists_of).collect(),
            factory,
        }
    }

    pub fn is_for(&self, storage: &Arc<Storage>, features: &ViewFeatures) -> bool {
        Arc::ptr_eq(storage, &self.storage) && self.features == *features
    }

    /// For each pool, with no stage on but those that light it.
    pub fn inputs<'a>(&'a self, factory: &'a Factory) -> impl Iterator<Item = PoolInputs<'a>> {
        self.storage.pools.iter().zip(&self.by_pool).map(|(pool, lists)| PoolInputs {
            factory,
            storage: &self.storage,
            pool,
            lists,
            camera: &self.camera,
            flags: self.features.shader_flags(),
            motion: self.features.motion_of(pool),
            lighting: &self.lighting,
            scene_depth: None,
            pyramid: None,
            hidden: None,
            splat_target: None,
            surface_depths: None,
        })
    }
}
