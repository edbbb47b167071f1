//! The sun's shadows. Its view of the opaque particles is culled and drawn as any camera's is, through
//! the same lists, before the camera's own view fills them again.

use glam::{Mat4, UVec2, Vec3, camera::rh};

use super::{
    camera::{Camera, CameraUniform},
    draw_list::{DrawList, Grouping, Route},
};
use crate::{
    gpu::{Dispatch, DrawPipeline, PassBuilder, RenderState, targets::TargetFormats},
    scene::Scene,
    storage::Storage,
};

const SIDE: u32 = 2048;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(crate) struct ShadowMap {
    depth: wgpu::TextureView,
    test: wgpu::Sampler,
    camera: wgpu::Buffer,
}

pub(crate) struct Shadows {
    map: ShadowMap,
    /// For each opaque list, in order.
    casters: Vec<(Dispatch, Grouping, DrawPipeline)>,
}

fn formats() -> TargetFormats {
    TargetFormats::new(wgpu::TextureFormat::Rgba8Unorm, Some(FORMAT))
}

impl ShadowMap {
    /// If the scene asks for shadows, and has something to cast them.
    pub fn new(storage: &Storage, setup: &PassBuilder) -> Option<Self> {
        (storage.library.light().shadows && storage.pools.iter().any(|pool| pool.is_opaque())).then(|| Self {
            depth: setup.texture("shadow map", UVec2::splat(SIDE), FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT),
            test: setup.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("shadow test"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..Default::default()
            }),
            camera: setup.uniform("sun's camera", CameraUniform::default()),
        })
    }

    /// For the shaders that receive shadows.
    pub fn bind(&self, setup: &PassBuilder) -> PassBuilder {
        setup.flag("shadows").bind("shadow_map", &self.depth).bind("shadow_test", &self.test)
    }
}

impl Shadows {
    pub fn new(map: ShadowMap, storage: &Storage, lists: &[Vec<DrawList>]) -> Self {
        let casters = opaque(storage, lists).map(|list| {
            let setup = list.setup.flag("casting").bind("camera", &map.camera);
            let state = RenderState { color: None, ..list.render_state(&formats()) };
            (
                list.cull(&setup),
                list.grouping(&setup),
                setup.drawing("render/draw", ["place_vertex", "cut_shadow"], &state),
            )
        });
        Self { casters: casters.collect(), map }
    }

    /// Draws the map for a camera, and tells that camera's uniform where it lies.
    pub fn record(
        &self,
        storage: &Storage,
        lists: &[Vec<DrawList>],
        (queue, encoder): (&wgpu::Queue, &mut wgpu::CommandEncoder),
        uniform: &mut CameraUniform,
        camera: &Camera,
    ) {
        let (gpu, scene) = (storage.gpu(), &storage.library.effects[0].scene);
        let (sun, texel) = sun_camera(scene, camera, uniform.anchor);
        queue.write_buffer(
            &self.map.camera,
            0,
            bytemuck::bytes_of(&CameraUniform::new(&sun, uniform.anchor, &formats(), &scene.light)),
        );
        (uniform.light.shadow_from_world, uniform.light.shadow_texel) =
            (sun.clip_from_view * sun.view_from_world, texel);

        opaque(storage, lists).for_each(|list| list.reset(encoder));
        let mut pass = gpu.compute_pass(encoder, "shadows");
        for (cull, grouping, _) in &self.casters {
            cull.record(&mut pass);
            grouping.record(&mut pass);
        }
        drop(pass);

        let mut pass =
            gpu.render_pass(encoder, "shadows", None, Some((&self.map.depth, Some(wgpu::LoadOp::Clear(1.0)))));
        for (list, (.., drawing)) in opaque(storage, lists).zip(&self.casters) {
            list.draw(&mut pass, drawing, storage.geometry(), Route::Early);
        }
    }
}

fn opaque<'a>(storage: &Storage, lists: &'a [Vec<DrawList>]) -> impl Iterator<Item = &'a DrawList> {
    storage.pools.iter().zip(lists).filter(|(pool, _)| pool.is_opaque()).flat_map(|(_, lists)| lists)
}

/// Covers a ball in front of the camera. Both cameras are measured from `anchor`. Also returns the size of a texel in metres.
fn sun_camera(scene: &Scene, camera: &Camera, anchor: Vec3) -> (Camera, f32) {
    let reach = scene.light.shadow_distance.unwrap_or(2.0 * scene.camera.position.distance(scene.camera.target));
    let (radius, direction) = (0.6 * reach, scene.light.direction.normalize());
    let turned = rh::view::look_to_mat4(Vec3::ZERO, direction, direction.any_orthonormal_vector());
    let center = turned.transform_point3(camera.view_from_world.inverse().transform_point3(Vec3::NEG_Z * 0.55 * reach));
    // It moves by whole texels, so that shadows' edges hold still while the camera moves.
    let texel = 2.0 * radius / SIDE as f32;
    let anchor_in_texels = turned.as_dmat4().transform_vector3(anchor.as_dvec3()) / f64::from(texel);
    let off_grid = anchor_in_texels.fract().as_vec3();
    let snapped = ((center / texel + off_grid).round() - off_grid) * texel;
    let sun = Camera {
        view_from_world: Mat4::from_translation(-snapped) * turned,
        clip_from_view: rh::proj::directx::orthographic(-radius, radius, -radius, radius, -8.0 * radius, 2.0 * radius),
        viewport: UVec2::splat(SIDE),
    };
    (sun, texel)
}
