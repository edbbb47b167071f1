//! Decides which stages a view's frame has, and builds their passes. `frame.rs` records them.

use glam::UVec2;

use super::{
    compute_raster::ComputeRaster,
    distortion::Distortion,
    draw_list::{ListPasses, Route},
    draw_pipeline::surface_pipeline,
    inputs::PoolInputs,
    light::{
        backdrop::Backdrop, deferred::DeferredLight, points::PointLightPasses, shadows::ShadowPasses,
        smoke::SmokePasses,
    },
    lists::ViewLists,
    occlusion::{Occlusion, Pyramid},
    options::{DrawOptions, Raster},
    surfaces::Surfaces,
};
use crate::compile::{
    features::{Blending, Medium},
    library::EffectLibrary,
};
use crate::gpu::{
    factory::{Factory, Scratch},
    flags::ShaderFlags,
    pass_builder::Dispatch,
    passes::DepthAccess,
    targets::{TargetFormats, Targets},
};

/// How a host uses a view. The passes are built again when this changes.
#[derive(Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a view has only one, and it is large only on wgpu 30")]
pub(super) enum DrawMode {
    /// `prepare`, and then `render` in a pass of the host's. Of the optional stages, only those that light it can be had.
    HostPass,
    /// `draw`.
    OwnPasses(TargetKey),
}

/// All of the host's that the stages' bind groups depend on.
#[derive(Clone, PartialEq)]
pub(super) struct TargetKey {
    pub size: UVec2,
    pub options: DrawOptions,
    pub lights_the_host: bool,
    /// Only where it is bound, so that a swap chain's changing textures rebuild nothing.
    pub color: Option<wgpu::TextureView>,
    /// The same view or its resolved one, if particles distort or refract it and shaders may read it.
    pub readable_color: Option<wgpu::TextureView>,
    pub depth: Option<wgpu::Texture>,
}

impl DrawMode {
    pub fn size(&self) -> Option<UVec2> {
        match self {
            Self::HostPass => None,
            Self::OwnPasses(key) => Some(key.size),
        }
    }
}

impl TargetKey {
    pub fn new(targets: &Targets, formats: &TargetFormats, options: DrawOptions, library: &EffectLibrary) -> Self {
        let texture = targets.color.texture();
        let reads_picture = library
            .pools
            .iter()
            .any(|pool| pool.features.blending == Blending::Distorting || pool.features.has_surface());
        let is_readable =
            |view: &&wgpu::TextureView| view.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        let picture = [targets.color].into_iter().chain(targets.resolved).find(is_readable);
        Self {
            size: UVec2::new(texture.width(), texture.height()),
            options,
            lights_the_host: false,
            color: formats.color_is_storage.then(|| targets.color.clone()),
            readable_color: picture.filter(|_| reads_picture).cloned(),
            depth: targets.depth.map(|depth| depth.texture().clone()),
        }
    }

    pub fn readable_depth(&self) -> Option<&wgpu::Texture> {
        self.depth.as_ref().filter(|depth| depth.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING))
    }
}

pub(super) struct FramePasses {
    pub factory: Factory,
    pub shadows: Option<ShadowPasses>,
    pub smoke: Option<SmokePasses>,
    pub point_lights: Option<PointLightPasses>,
    pub backdrop: Backdrop,
    /// In the order in which they are drawn.
    pub pools: Vec<PoolPasses>,
    pub surfaces: Option<Surfaces>,
    /// How many pools come before those.
    pub solid_pools: usize,
}

pub(super) struct PoolPasses {
    /// One for each chunk.
    pub lists: Vec<ListPasses>,
    pub destination: Destination,
    pub depth_access: DepthAccess,
    pub compute_raster: Option<ComputeRaster>,
    pub occlusion: Option<Occlusion>,
    pub deferred_light: Option<DeferredLight>,
    /// Builds the depth pyramid that a translucent pool is culled against.
    pub pyramid_for_cull: Option<Dispatch>,
}

/// What a pool is drawn into.
pub(super) enum Destination {
    Targets,
    /// Those, and the motion vectors.
    WithMotion,
    /// Decals read the depth, and are not tested against it.
    ColorAlone,
    Offsets(Box<Distortion>),
    /// [`Surfaces`] draws it.
    Nowhere,
    /// It needs a picture that cannot be read.
    LeftOut,
}

/// Stages are chosen by how many particles there can be. A dynamic pool counts as having one of these two numbers, so
/// that all its choices are known ahead.
const FEW: u64 = 0;
const MANY: u64 = 1 << 32;

impl FramePasses {
    /// Its pipelines may still be compiling: see [`Factory::finish_pipelines`].
    pub fn new(lists: &ViewLists, formats: &TargetFormats, mode: &DrawMode, scratch: &Scratch) -> Self {
        let is_dynamic = lists.storage.library.is_dynamic;
        Self::for_sizes(lists, formats, mode, scratch, |max_particles| match max_particles {
            _ if !is_dynamic => max_particles,
            ..=32_768 => FEW,
            _ => MANY,
        })
    }

    /// Starts on the pipelines that the pools of a dynamic system would need if they grew or shrank.
    pub fn warm_up(lists: &ViewLists, formats: &TargetFormats, mode: &DrawMode, scratch: &Scratch) -> [Self; 2] {
        [FEW, MANY].map(|max_particles| Self::for_sizes(lists, formats, mode, scratch, |_| max_particles))
    }

    pub fn warn_of_what_is_left_out(&self) {
        if self.pools.iter().any(|pool| matches!(pool.destination, Destination::LeftOut)) {
            log::warn!("glass and distortion are left out: they need `draw`, and a colour target with TEXTURE_BINDING");
        }
    }

    fn for_sizes(
        lists: &ViewLists,
        formats: &TargetFormats,
        mode: &DrawMode,
        scratch: &Scratch,
        count_as: impl Fn(u64) -> u64,
    ) -> Self {
        let factory = Factory::with_scratch(lists.storage.gpu(), scratch);
        let passes_of = |inputs: PoolInputs| match mode {
            _ if inputs.features().medium == Medium::Glass => PoolPasses::left_out(),
            DrawMode::HostPass if inputs.features().blending == Blending::Distorting => PoolPasses::left_out(),
            DrawMode::HostPass => PoolPasses::plain(&inputs, formats),
            DrawMode::OwnPasses(key) => {
                let max_particles = count_as(inputs.pool.max_particles());
                PoolPasses::for_targets(inputs, formats, key, max_particles)
            }
        };
        let surfaces = match mode {
            DrawMode::HostPass => None,
            DrawMode::OwnPasses(key) => Surfaces::new(lists, &factory, formats, key, passes_of),
        };
        let pools = lists.inputs(&factory).map(|inputs| match &surfaces {
            Some(_) if inputs.features().has_surface() => PoolPasses::empty(Destination::Nowhere),
            Some(surfaces) => passes_of(surfaces.for_the_second_round(inputs)),
            None => passes_of(inputs),
        });
        let pools = pools.collect();
        let solid_pools = lists.inputs(&factory).take_while(|inputs| !inputs.features().is_in_the_air()).count();
        let shadows = ShadowPasses::new(lists, &factory, mode, count_as);
        let smoke = SmokePasses::new(lists, &factory);
        let point_lights = PointLightPasses::new(lists, &factory);
        let backdrop = Backdrop::new(lists, &factory, formats, mode);
        Self { factory, shadows, smoke, point_lights, backdrop, pools, surfaces, solid_pools }
    }
}

impl PoolPasses {
    fn plain(inputs: &PoolInputs, formats: &TargetFormats) -> Self {
        Self {
            lists: inputs.lists.iter().map(|list| ListPasses::new(inputs, list, formats)).collect(),
            ..Self::empty(Destination::Targets)
        }
    }

    pub fn empty(destination: Destination) -> Self {
        Self {
            lists: Vec::new(),
            destination,
            depth_access: DepthAccess::Write,
            compute_raster: None,
            occlusion: None,
            deferred_light: None,
            pyramid_for_cull: None,
        }
    }

    fn left_out() -> Self {
        Self::empty(Destination::LeftOut)
    }

    fn for_targets(mut inputs: PoolInputs, formats: &TargetFormats, key: &TargetKey, max_particles: u64) -> Self {
        let features = inputs.features();
        let is_distorting = features.blending == Blending::Distorting;
        // OpenGL cannot read a texture that is attached.
        let is_attached = features.materials.is_soft && !is_distorting && inputs.factory.gpu.is_gl();
        inputs.scene_depth = key.readable_depth().filter(|_| !is_attached).cloned();

        if is_distorting {
            let Some(picture) = &key.readable_color else { return Self::left_out() };
            let distortion = Box::new(Distortion::new(&inputs, picture, formats, key));
            let key = TargetKey { color: formats.color_is_storage.then(|| distortion.offsets.clone()), ..key.clone() };
            let passes = Self::with_stages(inputs, &Distortion::formats(formats), &key, max_particles);
            return Self { destination: Destination::Offsets(distortion), ..passes };
        }
        if features.is_decals() && inputs.scene_depth.is_some() {
            inputs.flags |= ShaderFlags::PROJECTING;
            let passes = Self::with_stages(inputs, &TargetFormats { depth: None, ..*formats }, key, max_particles);
            return Self { destination: Destination::ColorAlone, ..passes };
        }
        if inputs.motion.is_some() {
            let key = TargetKey { options: DrawOptions { raster: Raster::Hardware, ..key.options }, ..key.clone() };
            return Self {
                destination: Destination::WithMotion,
                ..Self::with_stages(inputs, formats, &key, max_particles)
            };
        }
        Self::with_stages(inputs, formats, key, max_particles)
    }

    fn with_stages(mut inputs: PoolInputs, formats: &TargetFormats, key: &TargetKey, max_particles: u64) -> Self {
        let is_soft = inputs.features().materials.is_soft;
        let reads_depth = inputs.scene_depth.is_some();
        // Compute must see the very pixels that the draws do.
        let has_four_samples = can_use_four_samples(&inputs, formats);
        let sees_pixels = (formats.sample_count == 1 || has_four_samples) && (reads_depth || key.depth.is_none());

        // These stages add to what the cull writes, so their buffers come first.
        let may_occlude = key.options.occlusion_culling && reads_depth;
        if may_occlude && Occlusion::is_worthwhile(inputs.pool, max_particles) {
            inputs.hidden = Some(Occlusion::hidden_bits(&inputs));
        }
        if inputs.hidden.is_some() || (may_occlude && Occlusion::can_thin_out(inputs.pool, max_particles)) {
            inputs.pyramid = Some(Pyramid::new(inputs.factory, key.size));
        }
        let has_color = inputs.features().medium != Medium::Holdout;
        let raster = if sees_pixels && has_color { key.options.raster } else { Raster::Hardware };
        inputs.flags |= ShaderFlags::FOUR_SAMPLES.when(has_four_samples && raster != Raster::Hardware);
        inputs.splat_target = ComputeRaster::splat_target(&inputs, formats, key.size, raster, max_particles);

        let mut passes = Self {
            depth_access: if is_soft && reads_depth { DepthAccess::Read } else { DepthAccess::Write },
            compute_raster: ComputeRaster::new(&inputs, formats, key, raster, max_particles),
            occlusion: Occlusion::new(&inputs),
            pyramid_for_cull: inputs.pyramid.as_ref().filter(|_| inputs.culls_by_depth()).map(|it| it.builder(&inputs)),
            deferred_light: DeferredLight::new(&inputs, formats, key, raster),
            ..Self::empty(Destination::Targets)
        };
        let list_passes = |list| match passes.deferred_light {
            Some(_) => ListPasses::with_pipeline(&inputs, list, surface_pipeline(&inputs, list, formats)),
            None => ListPasses::new(&inputs, list, formats),
        };
        passes.lists = inputs.lists.iter().map(list_passes).collect();
        passes
    }

    /// Its rounds of indirect draws.
    pub fn routes(&self) -> &'static [Route] {
        match self.destination {
            Destination::Nowhere | Destination::LeftOut => &[],
            _ if self.occlusion.is_some() => &[Route::Early, Route::Late],
            _ => &[Route::Early],
        }
    }
}

/// Whether compute can draw a pool into these targets, if they have MSAA.
fn can_use_four_samples(inputs: &PoolInputs, formats: &TargetFormats) -> bool {
    use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};

    // Compute shares a pixel's light among its samples, which shows if the target cuts each one off at white.
    let keeps_all_light = matches!(formats.color, Rgba16Float | Rgba32Float | Rg11b10Ufloat);
    // A decal has a colour for each sample.
    let suits_pool = (keeps_all_light || inputs.features().is_opaque()) && !inputs.features().is_decals();
    formats.sample_count == 4 && !inputs.factory.gpu.is_gl() && suits_pool
}
