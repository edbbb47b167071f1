//! Heat haze and shock waves. Their particles are drawn as additive ones are, but into a texture of their own, where they
//! add up how far each pixel is moved. Then the picture is moved once.
//!
//! ```text
//! clear      the offsets
//! draw       the pool, into them
//! refract    each pixel that has an offset fetches its colour from there, into a copy
//! replace    those pixels of the picture
//! ```

use wgpu::{TextureFormat, TextureUsages};

use super::{inputs::PoolInputs, scene_color::SceneColor, stages::TargetKey};
use crate::gpu::{
    Gpu,
    pass_builder::{Dispatch, DrawPipeline},
    targets::{TargetFormats, Targets},
    workgroups::pixel_each,
};

const FILE: &str = "render/distortion";
const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

pub(super) struct Distortion {
    pub offsets: wgpu::TextureView,
    scene_color: SceneColor,
    clear: Dispatch,
    refract: Dispatch,
    replace: Replace,
}

enum Replace {
    InCompute(Dispatch),
    InFragment(DrawPipeline),
}

impl Distortion {
    /// Of the texture of offsets, where the picture has these.
    pub fn formats(picture: &TargetFormats) -> TargetFormats {
        TargetFormats { color: FORMAT, depth: None, sample_count: 1, ..*picture }
    }

    pub fn new(inputs: &PoolInputs, picture: &wgpu::TextureView, formats: &TargetFormats, key: &TargetKey) -> Self {
        let texture = |label, also| {
            inputs.factory.scratch_texture(label, key.size, FORMAT, TextureUsages::STORAGE_BINDING | also)
        };
        let offsets = texture("offsets", TextureUsages::RENDER_ATTACHMENT);
        let moved = texture("moved picture", TextureUsages::empty());
        let scene_color = SceneColor::new(picture, formats);
        let pass = scene_color.bind(inputs.pool_pass()).bind("offsets", &offsets).bind("moved", &moved);
        let writing_to =
            |output, entry| pass.clone().bind("output", output).dispatch(FILE, entry, pixel_each(key.size));
        let replace = if formats.color_is_storage {
            Replace::InCompute(writing_to(picture, "replace_in_compute"))
        } else {
            let state = TargetFormats { depth: None, ..*formats }.render_state(true);
            Replace::InFragment(pass.clone().draw_pipeline(FILE, ["cover_picture", "replace_in_fragment"], state))
        };
        Self {
            scene_color,
            clear: writing_to(&offsets, "clear_offsets"),
            refract: writing_to(&moved, "refract_picture"),
            replace,
            offsets,
        }
    }

    pub fn clear(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        self.clear.record(&mut gpu.compute_pass(encoder, "distortion"));
    }

    pub fn move_picture(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        self.scene_color.update(encoder, targets);
        self.refract.record(&mut gpu.compute_pass(encoder, "distortion"));
        match &self.replace {
            Replace::InCompute(dispatch) => dispatch.record(&mut gpu.compute_pass(encoder, "distortion")),
            Replace::InFragment(pipeline) => {
                let mut pass = gpu.render_pass(encoder, "distortion", &[(targets.color, wgpu::LoadOp::Load)], None);
                pipeline.bind(&mut pass);
                pass.draw(0..3, 0..1);
            }
        }
    }
}
