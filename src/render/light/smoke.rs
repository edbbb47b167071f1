//! Smoke's shadow on itself and on the ground: a grid, square to the sun, of how much light gets through to each point.
//!
//! ```text
//! deposit      each puff adds its optical depth to the columns that it covers, as the sun sees it
//! integrate    each column is summed away from the sun
//! ```
//!
//! It is an opacity shadow map (Kim and Neumann, 2001) that is filled with integer atomics, so it needs no sort and no
//! draw. A puff adds only where its ramp of depth starts and ends, so a thick one costs what a thin one does.
//! A clear liquid casts its shadow in the same way.

use glam::{UVec3, uvec3};

use super::{Lighting, shadows};
use crate::{
    compile::{features::Medium, traits::Traits},
    gpu::{
        Gpu, factory::Factory, flags::ShaderFlags, pass_builder::Dispatch, version::describe_texture,
        workgroups::squares,
    },
    render::{
        camera::{Camera, CameraUniform},
        lists::ViewLists,
    },
    storage::buffers::{Pool, Storage},
};

const FILE: &str = "render/light/smoke";
pub(crate) const SMOKE_SIDE: u32 = 128;
pub(crate) const SMOKE_SLICES: u32 = 64;
const TEXELS: UVec3 = uvec3(SMOKE_SIDE, SMOKE_SIDE, SMOKE_SLICES);

pub(in crate::render) struct SmokeMap {
    pub texture: wgpu::TextureView,
    pub filter: wgpu::Sampler,
    deposits: wgpu::Buffer,
    camera: wgpu::Buffer,
}

pub(in crate::render) struct SmokePasses(Vec<Dispatch>);

fn has_smoke(pool: &Pool) -> bool {
    pool.compiled.features.traits.contains(Traits::SMOKE) || pool.compiled.features.medium == Medium::ClearLiquid
}

impl SmokeMap {
    /// If the scene asks for shadows, and has smoke to cast them.
    pub fn new(factory: &Factory, storage: &Storage) -> Option<Self> {
        (storage.library.main_scene().light.shadows && storage.pools.iter().any(has_smoke)).then(|| {
            let mut descriptor = describe_texture("smoke map", TEXELS.truncate(), wgpu::TextureFormat::Rgba8Unorm);
            descriptor.dimension = wgpu::TextureDimension::D3;
            descriptor.size.depth_or_array_layers = SMOKE_SLICES;
            descriptor.usage |= wgpu::TextureUsages::STORAGE_BINDING;
            Self {
                texture: factory.described_texture(&descriptor),
                filter: factory.gpu.bilinear_sampler(),
                deposits: factory.storage("smoke deposits", 4 * u64::from(TEXELS.element_product())),
                camera: factory.uniform("sun's camera for smoke", CameraUniform::default()),
            }
        })
    }

    pub(super) fn aim(&self, queue: &wgpu::Queue, camera: &Camera, reach: f32, uniform: &mut CameraUniform) {
        let (sun, _) = shadows::sun_camera(camera, reach, uniform, TEXELS, [-1.0, 1.0]);
        uniform.light.smoke_from_world = sun.clip_from_world();
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&uniform.seen_from(&sun, &shadows::formats())));
    }
}

impl SmokePasses {
    pub fn new(lists: &ViewLists, factory: &Factory) -> Option<Self> {
        let map = lists.lighting.smoke_map.as_ref()?;
        let unlit = Lighting::default();
        let mut dispatches = Vec::new();
        for inputs in lists.inputs(factory).filter(|inputs| has_smoke(inputs.pool)) {
            let inputs = inputs.for_the_sun(&map.camera, &unlit);
            for list in inputs.lists {
                let pass = inputs.pass(list).flags(ShaderFlags::CULLING).bind("smoke_deposits", &map.deposits);
                dispatches.push(match inputs.features().medium {
                    Medium::ClearLiquid => {
                        pass.dispatch(FILE, "deposit_liquid", factory.gpu.thread_each(list.layout.slots))
                    }
                    _ => pass.dispatch(FILE, "deposit_smoke", factory.gpu.threads_to_share_rows(list.layout.slots)),
                });
            }
        }
        let pass = factory.pass().bind("smoke_deposits", &map.deposits).bind("smoke_output", &map.texture);
        dispatches.push(pass.dispatch(FILE, "integrate_smoke", squares(TEXELS.truncate(), 8)));
        Some(Self(dispatches))
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = gpu.compute_pass(encoder, "shadows");
        for dispatch in &self.0 {
            dispatch.record(&mut pass);
        }
    }
}
