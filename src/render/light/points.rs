//! Point lights: the scene's, and particles that are lights. The CPU never learns how many there are.
//!
//! ```text
//! weigh     each light gets a key for how much it matters to this view
//! sort      by that key
//! fetch     the first few are written to a texture, and the last of those fade with their rank
//! bin       each cluster of the view gets a bit for each light that reaches it
//! ```
//!
//! Clusters are those of Olsson, Billeter and Assarsson, "Clustered Deferred and Forward Shading", 2012. Bits, unlike
//! lists, cannot overflow, so no cluster ever drops a light that its neighbour keeps. Both results are textures,
//! because drawing in compute has no storage buffer to spare.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, UVec3, Vec3, Vec4, uvec2, uvec3};
use wgpu::{TextureFormat, TextureUsages};

use crate::{
    compile::traits::Traits,
    gpu::{
        Gpu,
        factory::Factory,
        pass_builder::{Dispatch, PassBuilder},
        sort::RadixSort,
    },
    render::{
        camera::Camera,
        environment::{Cone, HostLight},
        lists::ViewLists,
    },
    scene::{PointLight, Scene, limits},
    storage::buffers::{Pool, Storage},
};

const FILE: &str = "render/light/gather";
/// Those past the limit fade out with their rank, so that none ever goes out at once.
pub(crate) const KEPT_LIGHTS: u32 = limits::LIGHTS as u32 * 3 / 2;
pub(crate) const CLUSTERS: UVec3 = uvec3(32, 18, 32);

/// `shaders/render/light/points.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct LightRow {
    pub position: Vec3,
    pub radius: f32,
    pub color: Vec3,
    pub on_the_host: f32,
    pub cone: Vec4,
}

const ROW_BYTES: u64 = size_of::<LightRow>() as u64;

/// Where one source's lights lie among the pairs that are sorted.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Candidates {
    first: u32,
    count: u32,
    padding: UVec2,
}

pub(in crate::render) struct PointLights {
    pub kept: wgpu::TextureView,
    pub clusters: wgpu::TextureView,
    /// The main scene's and then the host's, if there can be any.
    given: Option<wgpu::Buffer>,
}

pub(in crate::render) struct PointLightPasses {
    weigh: Vec<Dispatch>,
    sort: RadixSort,
    fetch: Vec<Dispatch>,
    bin: Dispatch,
}

fn shines(pool: &Pool) -> bool {
    pool.compiled.features.traits.contains(Traits::SHINES)
}

/// Any but the host's.
pub(super) fn has_own_lights(storage: &Storage) -> bool {
    !storage.library.main_scene().light.point.is_empty() || storage.pools.iter().any(shines)
}

/// To clip-space x and y, the distance along the view, and clip-space w.
pub(super) fn cluster_from_world(camera: &Camera) -> Mat4 {
    let mut rows = camera.clip_from_world().transpose();
    rows.z_axis = -camera.view_from_world.row(2);
    rows.transpose()
}

impl LightRow {
    fn new(point: &PointLight, cone: Option<Cone>, anchor: Vec3) -> Self {
        let ramp = |Cone { direction, inner, outer }| {
            let [inner, outer] = [inner, outer].map(|degrees: f32| degrees.to_radians().cos());
            -direction.normalize_or_zero().extend(outer) / (inner - outer).max(1e-4)
        };
        let color = point.color.0.truncate() * point.color.0.w * point.intensity;
        Self {
            position: point.position - anchor,
            radius: point.radius,
            color,
            on_the_host: 0.0,
            cone: cone.map_or(Vec4::W, ramp),
        }
    }
}

impl PointLights {
    pub fn new(factory: &Factory, storage: &Storage, has_environment: bool) -> Option<Self> {
        let given = storage.library.main_scene().light.point.len() + if has_environment { limits::LIGHTS } else { 0 };
        let texture = |label, size, format| factory.texture(label, size, format, TextureUsages::STORAGE_BINDING);
        let words_each = 1 + KEPT_LIGHTS / 32;
        let cluster_texels = uvec2(CLUSTERS.x * words_each, CLUSTERS.y * CLUSTERS.z + 1);
        (given > 0 || storage.pools.iter().any(shines)).then(|| Self {
            kept: texture("point lights", uvec2(KEPT_LIGHTS, 3), TextureFormat::Rgba32Float),
            clusters: texture("light clusters", cluster_texels, TextureFormat::R32Uint),
            given: (given > 0).then(|| factory.storage("given lights", given as u64 * ROW_BYTES)),
        })
    }

    /// Each comes with the view's anchor, as it measures that.
    pub fn write(
        &self,
        queue: &wgpu::Queue,
        (scene, in_scene): (&Scene, Vec3),
        (of_host, in_world): (&[HostLight], Vec3),
    ) {
        let Some(buffer) = &self.given else { return };
        let of_scene = scene
            .light
            .point
            .iter()
            .filter(|light| light.enabled)
            .map(|light| LightRow { on_the_host: 1.0, ..LightRow::new(light, None, in_scene) });
        let of_host = of_host.iter().filter(|light| light.point.enabled);
        let mut rows: Vec<_> =
            of_scene.chain(of_host.map(|light| LightRow::new(&light.point, light.cone, in_world))).collect();
        rows.resize((buffer.size() / ROW_BYTES) as usize, LightRow::default());
        queue.write_buffer(buffer, 0, bytemuck::cast_slice(&rows));
    }
}

/// The scene's lights, or one chunk's particles.
struct Source<'a> {
    pass: PassBuilder<'a>,
    count: u32,
    weigh: &'static str,
    fetch: &'static str,
}

impl PointLightPasses {
    pub fn new(lists: &ViewLists, factory: &Factory) -> Option<Self> {
        let lights = lists.lighting.point_lights.as_ref()?;
        let gpu = &factory.gpu;
        let sources = sources(lists, factory);
        let wanted: u64 = sources.iter().map(|source| u64::from(source.count)).sum();
        let room = (gpu.binding_limit() - RadixSort::HEADER_BYTES) / RadixSort::PAIR_BYTES;
        if wanted > room {
            log::warn!("only {room} of the {wanted} particles that can be lights fit one binding, and can shine");
        }
        let total = wanted.min(room) as u32;
        let sort = RadixSort::of_bits(factory, total.max(1), u32::BITS);

        let mut weigh = Vec::new();
        let mut fetch = Vec::new();
        let mut first = 0;
        for source in sources {
            let count = source.count.min(total - first);
            let candidates = factory.uniform("candidates", Candidates { first, count, padding: UVec2::ZERO });
            let pass = source.pass.bind("candidates", &candidates).bind("ranked", sort.input());
            weigh.push(pass.clone().dispatch(FILE, source.weigh, gpu.thread_each(count)));
            fetch.push(pass.bind("kept_lights", &lights.kept).dispatch(
                FILE,
                source.fetch,
                gpu.thread_each(KEPT_LIGHTS),
            ));
            first += count;
        }
        let bin = factory
            .pass()
            .bind("camera", &lists.camera)
            .bind("ranked", sort.output())
            .bind("point_lights", &lights.kept)
            .bind("clusters_output", &lights.clusters)
            .dispatch("render/light/clusters", "bin_lights", gpu.thread_each(CLUSTERS.element_product()));
        Some(Self { weigh, sort, fetch, bin })
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = gpu.compute_pass(encoder, "lights");
        for weigh in &self.weigh {
            weigh.record(&mut pass);
        }
        self.sort.record(&mut pass);
        for fetch in &self.fetch {
            fetch.record(&mut pass);
        }
        self.bin.record(&mut pass);
    }
}

fn sources<'a>(lists: &'a ViewLists, factory: &'a Factory) -> Vec<Source<'a>> {
    let mut sources = Vec::new();
    if let Some(buffer) = lists.lighting.point_lights.as_ref().and_then(|lights| lights.given.as_ref()) {
        let pass = factory.pass().bind("camera", &lists.camera).bind("scene_lights", buffer);
        sources.push(Source {
            pass,
            count: (buffer.size() / ROW_BYTES) as u32,
            weigh: "weigh_scene_lights",
            fetch: "fetch_scene_lights",
        });
    }
    for inputs in lists.inputs(factory).filter(|inputs| shines(inputs.pool)) {
        for list in inputs.lists {
            let count = list.layout.slots;
            sources.push(Source { pass: inputs.pass(list), count, weigh: "weigh_particles", fetch: "fetch_particles" });
        }
    }
    sources
}
