//! What every pass of a view is given, on top of what `storage/inputs.rs` gives. A pass takes only what its shader uses.

use std::sync::Arc;

use super::{
    compute_raster::{SplatTarget, opaque::Method},
    draw_list::DrawList,
    light::Lighting,
    occlusion::Pyramid,
};
use crate::{
    compile::features::{Blending, PoolFeatures},
    gpu::{factory::Factory, flags::ShaderFlags, pass_builder::PassBuilder},
    storage::buffers::{Pool, Storage},
};

/// One pool, as one camera sees it. Each `Option` is a stage that may be off.
pub(super) struct PoolInputs<'a> {
    pub factory: &'a Factory,
    pub storage: &'a Storage,
    pub pool: &'a Pool,
    /// One for each chunk.
    pub lists: &'a [Arc<DrawList>],
    pub camera: &'a wgpu::Buffer,
    /// For false colour and thinning, for the sun's view, and for drawing in compute with MSAA.
    pub flags: ShaderFlags,
    /// The format of the motion vectors, if this pool writes them.
    pub motion: Option<wgpu::TextureFormat>,
    pub lighting: &'a Lighting,
    /// The depth so far.
    pub scene_depth: Option<wgpu::Texture>,
    /// Of that depth, for occlusion culling.
    pub pyramid: Option<Pyramid>,
    /// For each chunk, a bit for each slot that occlusion culling hid in the last frame.
    pub hidden: Option<Vec<wgpu::Buffer>>,
    /// The pixels that compute draws small particles to.
    pub splat_target: Option<SplatTarget>,
    /// See `shaders/render/surfaces/behind.wgsl`.
    pub surface_depths: Option<wgpu::TextureView>,
}

impl<'a> PoolInputs<'a> {
    pub fn features(&self) -> &'a PoolFeatures {
        &self.pool.compiled.features
    }

    /// The same pool, as the sun's camera sees it. Nothing is lit there.
    pub fn for_the_sun(self, camera: &'a wgpu::Buffer, unlit: &'a Lighting) -> Self {
        let flags = ShaderFlags::CASTING | ShaderFlags::THINNING.when(self.flags.contains(ShaderFlags::THINNING));
        Self { camera, flags, motion: None, lighting: unlit, ..self }
    }

    /// Whether the cull itself tests the pyramid.
    pub fn culls_by_depth(&self) -> bool {
        self.pyramid.is_some() && !self.features().is_opaque()
    }

    /// Whether compute draws its small meshes.
    pub fn splats_meshes(&self) -> bool {
        let features = self.features();
        self.splat_target.is_some() && features.geometry.has_meshes && features.blending != Blending::Sorted
    }

    /// `None` unless compute draws its opaque particles.
    pub fn opaque_method(&self) -> Option<Method> {
        match &self.splat_target {
            Some(SplatTarget::Opaque(target)) => Some(target.method),
            _ => None,
        }
    }

    /// Whether compute lights its small meshes after it has drawn them all, where they show.
    pub fn has_visibility_buffer(&self) -> bool {
        let has_color = self.opaque_method().is_some_and(|method| method != Method::DepthOnly);
        has_color && self.splats_meshes() && self.features().geometry.needs_normals
    }

    /// Starts a pass over one chunk's particles and their draw list.
    pub fn pass(&self, list: &DrawList) -> PassBuilder<'a> {
        let library = &self.storage.library;
        let atlas = library.atlas.bindings.as_ref();
        let lods = &self.pool.compiled.lods;
        let pass = self
            .storage
            .chunk_pass(self.factory, self.pool, &self.pool.chunks[list.chunk])
            .flags(self.flags | ShaderFlags::FIRST_INSTANCE.when(list.has_first_instance))
            .bind("camera", self.camera)
            // The draw list.
            .bind("survivors", &list.survivors)
            .bind("bins", &list.bins)
            .bind("instances", &list.instances)
            .bind("draws", &list.records)
            .flags(ShaderFlags::MOVING.when(self.motion.is_some()))
            .bind("travels", list.travels.as_ref())
            .bind("units", list.units.as_ref())
            .bind("light_patches", list.light_patches.as_ref().map(|patches| &patches.texture))
            .bind("patch_filter", list.light_patches.as_ref().map(|patches| &patches.filter))
            // What particles look like.
            .bind("vertices", &library.geometry.vertices)
            .bind("indices", &library.geometry.indices)
            .bind("meshes", &lods.levels)
            .bind("lods", &lods.ranges)
            .bind("materials", &library.tables.materials)
            .bind("material_details", library.tables.material_details.as_ref())
            .bind("atlas", atlas.map(|atlas| &atlas.texture))
            .bind("atlas_cells", atlas.map(|atlas| &atlas.cells))
            .bind("trilinear", atlas.map(|atlas| &atlas.trilinear))
            // The optional stages.
            .bind_scene_depth(self.scene_depth.as_ref())
            .flags(ShaderFlags::DEPTH_CULLING.when(self.culls_by_depth()))
            .bind("pyramid", self.pyramid.as_ref().map(|pyramid| &pyramid.texture))
            .flags(ShaderFlags::OCCLUSION.when(self.hidden.is_some()))
            .bind("hidden", self.hidden.as_ref().map(|hidden| &hidden[list.chunk]));
        let pass = match &self.surface_depths {
            Some(depths) => pass.flags(ShaderFlags::BEHIND_SURFACES).bind("surface_depths", depths),
            None => pass,
        };
        let pass = self.lighting.bind(pass).flags(ShaderFlags::MESH_SPLATS.when(self.splats_meshes()));

        match &self.splat_target {
            None => pass,
            Some(SplatTarget::Opaque(target)) => pass
                .flags(ShaderFlags::WIDE_ATOMICS.when(target.method == Method::OnePass))
                .flags(ShaderFlags::QUAD_SPLATS.when(target.method != Method::TwoPasses))
                .flags(ShaderFlags::VISIBILITY.when(self.has_visibility_buffer()))
                .bind("nearest", &target.nearest),
            Some(SplatTarget::Additive(target)) => pass
                .flags(ShaderFlags::QUAD_SPLATS)
                .flags(ShaderFlags::PACKED_SUMS.when(target.is_packed))
                .bind("light_sums", &target.sums)
                .bind("carries", &target.carries),
        }
    }

    /// Starts a pass that works on pixels, or on a pool that is one chunk.
    pub fn pool_pass(&self) -> PassBuilder<'a> {
        self.pass(&self.lists[0])
    }
}
