//! The sun's shadows. Its view of the opaque particles is culled and drawn as any camera's is, through
//! the same lists, before the camera's own view fills them again.

use glam::{Mat4, UVec2, UVec3, Vec3, camera::rh};

use super::Lighting;
use crate::render::{
    camera::{Camera, CameraUniform},
    compute_raster::ComputeRaster,
    draw_list::ListPasses,
    draw_pipeline::depth_pipeline,
    lists::ViewLists,
    options::{DrawOptions, Raster},
    stages::{Destination, DrawMode, PoolPasses, TargetKey},
};
use crate::{
    compile::features::Medium,
    gpu::{Gpu, factory::Factory, passes::DepthAccess, targets::TargetFormats},
    storage::buffers::Storage,
};

const SIDE: u32 = 2048;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(in crate::render) struct ShadowMap {
    pub depth: wgpu::TextureView,
    pub test: wgpu::Sampler,
    camera: wgpu::Buffer,
}

pub(in crate::render) struct ShadowPasses {
    depth: wgpu::TextureView,
    /// For each opaque pool.
    casters: Vec<PoolPasses>,
}

/// The colour is never drawn.
pub(super) fn formats() -> TargetFormats {
    TargetFormats::new(wgpu::TextureFormat::Rgba8Unorm, Some(FORMAT))
}

impl ShadowMap {
    /// If the scene asks for shadows, and has something to cast them.
    pub fn new(factory: &Factory, storage: &Storage) -> Option<Self> {
        let has_casters = storage.pools.iter().any(|pool| pool.compiled.features.is_in_the_shadow_map());
        (storage.library.main_scene().light.shadows && has_casters).then(|| Self {
            depth: factory.texture("shadow map", UVec2::splat(SIDE), FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT),
            test: shadow_test(&factory.gpu, false),
            camera: factory.uniform("sun's camera", CameraUniform::default()),
        })
    }

    pub(super) fn aim(&self, queue: &wgpu::Queue, camera: &Camera, reach: f32, uniform: &mut CameraUniform) {
        // What casts a shadow may be far from it.
        const DEPTHS: [f32; 2] = [-8.0, 2.0];

        let (sun, texel) = sun_camera(camera, reach, uniform, UVec3::splat(SIDE), DEPTHS);
        uniform.light.shadow_from_world = sun.clip_from_world();
        uniform.light.shadow_texel = texel;
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&uniform.seen_from(&sun, &formats())));
    }
}

/// It passes what is no farther from the sun than the map is.
pub(super) fn shadow_test(gpu: &Gpu, reversed_depth: bool) -> wgpu::Sampler {
    use wgpu::CompareFunction::{GreaterEqual, LessEqual};

    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("shadow test"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(if reversed_depth { GreaterEqual } else { LessEqual }),
        ..Default::default()
    })
}

impl ShadowPasses {
    /// `count_as` takes how many particles a pool can have, and gives the number to choose its stages by.
    pub fn new(lists: &ViewLists, factory: &Factory, mode: &DrawMode, count_as: impl Fn(u64) -> u64) -> Option<Self> {
        let map = lists.lighting.shadow_map.as_ref()?;
        let options = match mode {
            DrawMode::HostPass => DrawOptions { raster: Raster::Hardware, ..DrawOptions::default() },
            DrawMode::OwnPasses(key) => key.options,
        };
        let key = TargetKey {
            size: UVec2::splat(SIDE),
            options,
            lights_the_host: false,
            color: None,
            readable_color: None,
            depth: None,
        };
        let unlit = Lighting::default();
        let mut casters = Vec::new();
        for inputs in lists.inputs(factory).filter(|inputs| inputs.features().is_in_the_shadow_map()) {
            let mut inputs = inputs.for_the_sun(&map.camera, &unlit);
            let max_particles = count_as(inputs.pool.max_particles());
            let raster = if inputs.features().medium == Medium::Glass { Raster::Hardware } else { options.raster };
            inputs.splat_target = ComputeRaster::splat_target(&inputs, &formats(), key.size, raster, max_particles);
            let passes = |list| ListPasses::with_pipeline(&inputs, list, depth_pipeline(&inputs, list, &formats()));
            casters.push(PoolPasses {
                lists: inputs.lists.iter().map(passes).collect(),
                compute_raster: ComputeRaster::new(&inputs, &formats(), &key, raster, max_particles),
                ..PoolPasses::empty(Destination::Targets)
            });
        }
        Some(Self { depth: map.depth.clone(), casters })
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        for caster in &self.casters {
            caster.reset(encoder);
        }
        let mut pass = gpu.compute_pass(encoder, "shadows");
        for caster in &self.casters {
            caster.cull(&mut pass);
        }
        drop(pass);

        let mut pass = gpu.render_pass(encoder, "shadows", &[], Some((&self.depth, DepthAccess::Clear(1.0))));
        for caster in &self.casters {
            caster.draw(&mut pass);
        }
    }
}

/// Covers a ball in front of the camera with `texels`. `depths` are the near and far planes, in radii from its centre.
///
/// Both cameras are measured from the uniform's anchor. It also returns the width of a texel in metres.
pub(super) fn sun_camera(
    camera: &Camera,
    reach: f32,
    uniform: &CameraUniform,
    texels: UVec3,
    depths: [f32; 2],
) -> (Camera, f32) {
    let projection = camera.clip_from_view;
    // An orthographic view can be far wider than it is distant. Shadows fade in the outer tenth of the map.
    let half_diagonal = projection.x_axis.x.recip().hypot(projection.y_axis.y.recip());
    let least_radius = if projection.z_axis.w == 0.0 { half_diagonal / 0.9 } else { 0.0 };
    let radius = least_radius.max(0.6 * reach);
    let direction = -uniform.light.toward_sun;
    let turned = rh::view::look_to_mat4(Vec3::ZERO, direction, direction.any_orthonormal_vector());
    let center = turned.transform_point3(camera.view_from_world.inverse().transform_point3(Vec3::NEG_Z * 0.55 * reach));
    // It moves by whole texels, so that shadows' edges hold still while the camera moves.
    let texel = 2.0 * radius / texels.as_vec3();
    let anchor_in_texels = turned.as_dmat4().transform_vector3(uniform.anchor.as_dvec3()) / texel.as_dvec3();
    let off_grid = anchor_in_texels.fract().as_vec3();
    let snapped = ((center / texel + off_grid).round() - off_grid) * texel;
    let [near, far] = depths.map(|radii| radii * radius);
    let sun = Camera {
        view_from_world: Mat4::from_translation(-snapped) * turned,
        clip_from_view: rh::proj::directx::orthographic(-radius, radius, -radius, radius, near, far),
        viewport: texels.truncate(),
    };
    (sun, texel.x)
}
