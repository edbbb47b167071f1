//! The picture so far, for the stages that distort or refract it.

use crate::gpu::{
    flags::ShaderFlags,
    pass_builder::PassBuilder,
    passes::resolve,
    targets::{TargetFormats, Targets},
};

pub(super) struct SceneColor {
    picture: wgpu::TextureView,
    /// Whether it is the host's resolved picture, and not the samples that are drawn into.
    is_resolved: bool,
}

impl SceneColor {
    pub fn new(picture: &wgpu::TextureView, formats: &TargetFormats) -> Self {
        Self { picture: picture.clone(), is_resolved: picture.texture().sample_count() < formats.sample_count }
    }

    pub fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        let has_samples = self.picture.texture().sample_count() > 1;
        pass.flags(ShaderFlags::MULTISAMPLED_COLOR.when(has_samples)).bind("scene_color", &self.picture)
    }

    /// Call it before the passes that read it.
    pub fn update(&self, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        if self.is_resolved {
            resolve(encoder, targets.color, &self.picture, wgpu::StoreOp::Store);
        }
    }
}
