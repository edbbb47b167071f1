//! What a pool's particles use. Its shader flags, its strides and its raster paths all follow from this.

use super::{tables::materials::MaterialOptions, traits::Traits};
use crate::gpu::{flags::ShaderFlags, render_state::RenderState, targets::TargetFormats};

/// How a pool is drawn, in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blending {
    Opaque,
    Multiplying,
    /// Alpha-blended particles, and the additive ones that must keep their order among them.
    Sorted,
    Additive,
    /// They add up how far each pixel is moved: see `render/distortion.rs`.
    Distorting,
}

/// What a pool's particles make up. All but `Particles` are opaque pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Medium {
    /// It writes only depth, and so must come first.
    Holdout,
    Particles,
    /// These three are drawn by `render/surfaces/`.
    OpaqueLiquid,
    ClearLiquid,
    Glass,
}

/// Each feature is on if any emitter of the pool has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoolFeatures {
    pub blending: Blending,
    pub medium: Medium,
    /// They decide which columns of state there are.
    pub traits: Traits,
    pub geometry: GeometryFeatures,
    pub materials: MaterialFeatures,
    pub forces: ForceFeatures,
    /// A bit for each of an emitter's curves that is more than one straight line.
    pub keyed_curves: u32,
    /// The rows of a pool that has only one, so that the compiler can drop the look-up.
    pub only_ring: Option<u32>,
    pub only_emitter: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GeometryFeatures {
    pub has_quads: bool,
    /// Any but the quad.
    pub has_meshes: bool,
    pub has_vertex_colors: bool,
    pub has_rotation: bool,
    /// Cylinders or cones.
    pub has_upright_meshes: bool,
    /// Quads that do not simply face the camera, trails, and stretched meshes.
    pub has_axes: bool,
    pub has_trails: bool,
    /// Meshes, trails or tilted quads that are lit as surfaces, or have details.
    pub needs_normals: bool,
    /// Any that are lit as surfaces, and have details.
    pub has_lit_details: bool,
    /// Tilted quads that are lit as surfaces, and have no details.
    pub has_lit_planes: bool,
    /// Its one order runs through several meshes, so it is drawn as units: see `render/units.rs`.
    pub is_mixed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MaterialFeatures {
    /// Any but the default material.
    pub has_materials: bool,
    pub is_textured: bool,
    pub is_antialiased: bool,
    pub is_soft: bool,
    pub blends_frames: bool,
    pub has_cutouts: bool,
    /// On a mesh, a trail, or a quad that does not face the camera.
    pub has_tilted_textures: bool,
    /// Whether a fragment must know how fast its place on the surface changes.
    pub needs_slopes: bool,
    /// Quads that are drawn as their sprite's outline, and quads that never are.
    pub has_outlines: bool,
    pub has_squares: bool,
    /// Those that face the camera, and are one colour to their edges.
    pub has_blank_quads: bool,
    /// Those of all its materials together.
    pub options: MaterialOptions,
}

/// Gravity, drag and wind cost nothing, so they are not here.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ForceFeatures {
    pub has_radial_forces: bool,
    pub has_noises: bool,
    pub has_looping_noises: bool,
    pub has_fields: bool,
    pub has_changing_forces: bool,
    /// Or any that come and go.
    pub has_moving_colliders: bool,
    pub has_colliders: bool,
    pub has_mesh_colliders: bool,
    pub has_depth_colliders: bool,
}

impl Blending {
    /// Of the pipelines that draw such particles, or lay what compute has made of them on a target.
    pub fn render_state(self, formats: &TargetFormats) -> RenderState {
        use wgpu::BlendFactor::{Dst, One, OneMinusSrcAlpha, Zero};

        let mut state = formats.render_state(self == Self::Opaque);
        if self == Self::Multiplying {
            let sum = |src_factor, dst_factor| wgpu::BlendComponent { src_factor, dst_factor, ..Default::default() };
            let blend = wgpu::BlendState { color: sum(Dst, OneMinusSrcAlpha), alpha: sum(Zero, One) };
            state.colors = vec![Some(wgpu::ColorTargetState { blend: Some(blend), ..formats.color.into() })];
        }
        state
    }
}

impl PoolFeatures {
    pub fn shader_flags(&self) -> ShaderFlags {
        ShaderFlags::OPAQUE.when(self.is_opaque())
            | ShaderFlags::SURFACE_NORMALS.when(self.geometry.needs_normals)
            | ShaderFlags::CARRIES_ALPHA
                .when(matches!(self.blending, Blending::Sorted | Blending::Multiplying) || self.materials.has_details())
            | ShaderFlags::MULTIPLYING.when(self.blending == Blending::Multiplying)
            | ShaderFlags::DISTORTING.when(self.blending == Blending::Distorting)
            | ShaderFlags::GLASS.when(self.medium == Medium::Glass)
            | ShaderFlags::SORTED.when(self.blending == Blending::Sorted)
            | ShaderFlags::ORIENTED.when(self.traits.contains(Traits::ORIENTED))
            | ShaderFlags::SHAPED.when(self.traits.contains(Traits::SHAPED))
            | ShaderFlags::LOCAL_SPACE.when(self.traits.contains(Traits::LOCAL))
            | ShaderFlags::TARGETS.when(self.traits.contains(Traits::TARGETED))
            | ShaderFlags::RIBBONS.when(self.traits.contains(Traits::RIBBON))
            | ShaderFlags::LIGHTING.when(self.traits.contains(Traits::LIT))
            | self.geometry.shader_flags()
            | self.materials.shader_flags()
            | self.forces.shader_flags()
    }

    pub fn shader_constants(&self) -> impl Iterator<Item = (&'static str, i64)> {
        let columns = self.traits.columns().map(|(name, columns)| (name, columns.start.into()));
        columns.chain([
            ("PAGES", self.traits.column_count().into()),
            ("POOL_TRAITS", self.traits.words()[0].into()),
            ("MORE_POOL_TRAITS", self.traits.words()[1].into()),
            ("TIER_BITS", self.tier_bits().into()),
            ("KEYED_CURVES", self.keyed_curves.into()),
            ("ONLY_RING", self.only_ring.map_or(-1, i64::from)),
            ("ONLY_EMITTER", self.only_emitter.map_or(-1, i64::from)),
        ])
    }

    pub fn is_opaque(&self) -> bool {
        self.blending == Blending::Opaque
    }

    pub fn has_surface(&self) -> bool {
        self.medium >= Medium::OpaqueLiquid
    }

    pub fn is_in_the_shadow_map(&self) -> bool {
        self.is_opaque() && self.medium != Medium::ClearLiquid
    }

    /// Opaque particles are not, and nor are the decals on them.
    pub fn is_in_the_air(&self) -> bool {
        !self.is_opaque() && !self.is_decals()
    }

    /// A pool has nothing but decals, or none.
    pub fn is_decals(&self) -> bool {
        self.materials.options.contains(MaterialOptions::DECAL)
    }

    /// Whether a table says which ring each page of slots is in. With one ring there is no need.
    pub fn is_paged(&self) -> bool {
        self.only_ring.is_none()
    }

    /// Whether its particles must all lie in one chunk: a sort has one list, and a segment reads its owner.
    pub fn needs_one_chunk(&self) -> bool {
        self.blending == Blending::Sorted || self.geometry.has_trails
    }

    /// See `shaders/render/survivor.wgsl`. They make chunks smaller, so a pool that must be one chunk has none.
    pub fn tier_bits(&self) -> u32 {
        if self.is_opaque() && self.geometry.has_meshes && !self.needs_one_chunk() { 3 } else { 0 }
    }

    /// The size of `PackedInstance` in `shaders/render/instance.wgsl`.
    pub fn instance_stride(&self) -> u64 {
        const PLAIN: u64 = 24;

        let GeometryFeatures { has_axes, has_rotation, is_mixed, .. } = self.geometry;
        let parts = [
            (has_rotation || has_axes, 8),
            (self.materials.has_materials || is_mixed || has_axes, 8),
            (has_axes, 32),
            (self.traits.contains(Traits::SHAPED), 8),
            (self.materials.has_details(), 16),
            (self.materials.has_volumes(), 8),
            (self.materials.has_light_maps(), 32),
            (self.materials.options.contains(MaterialOptions::OWN_SHADING), 32),
        ];
        PLAIN + parts.into_iter().filter(|(is_there, _)| *is_there).map(|(_, bytes)| bytes).sum::<u64>()
    }

    /// Whether compute can blend its quads, and any meshes among them, tile by tile.
    pub fn can_use_tiles(&self) -> bool {
        !self.is_opaque() && self.geometry.has_quads
    }

    /// Whether tiles may meet anything but quads of one colour.
    pub fn has_more_than_sprites(&self) -> bool {
        let GeometryFeatures { has_trails, is_mixed, has_meshes, has_lit_planes, .. } = self.geometry;
        has_trails || (is_mixed && has_meshes) || has_lit_planes
    }
}

impl GeometryFeatures {
    fn shader_flags(self) -> ShaderFlags {
        ShaderFlags::QUADS.when(self.has_quads)
            | ShaderFlags::MESHES.when(self.has_meshes)
            | ShaderFlags::VERTEX_COLORS.when(self.has_vertex_colors)
            | ShaderFlags::UPRIGHT_MESHES.when(self.has_upright_meshes)
            | ShaderFlags::LIT_DETAILS.when(self.has_lit_details)
            | ShaderFlags::SPIN.when(self.has_rotation)
            | ShaderFlags::AXES.when(self.has_axes)
            | ShaderFlags::TRAILS.when(self.has_trails)
            | ShaderFlags::MIXED.when(self.is_mixed)
    }
}

impl MaterialFeatures {
    pub fn has_details(self) -> bool {
        self.options.contains(MaterialOptions::DETAILED)
    }

    pub fn has_volumes(self) -> bool {
        self.options.contains(MaterialOptions::VOLUME)
    }

    /// Whether any volume needs to know which side its light comes from.
    fn has_light_maps(self) -> bool {
        self.has_volumes() && self.options.intersects(MaterialOptions::SIX_WAY | MaterialOptions::NORMAL_MAP)
    }

    fn shader_flags(self) -> ShaderFlags {
        let has = |option| self.options.contains(option);
        ShaderFlags::MATERIALS.when(self.has_materials)
            | ShaderFlags::FRAGMENT_EFFECTS.when(
                self.is_textured || self.is_antialiased || self.is_soft || self.has_details() || self.has_volumes(),
            )
            | ShaderFlags::TEXTURED.when(self.is_textured)
            | ShaderFlags::SOFT.when(self.is_soft)
            | ShaderFlags::ANTIALIASED.when(self.is_antialiased)
            | ShaderFlags::BLENDED_FRAMES.when(self.blends_frames)
            | ShaderFlags::TILTED_TEXTURES.when(self.has_tilted_textures)
            | ShaderFlags::SLOPES.when(self.needs_slopes)
            | ShaderFlags::OUTLINES.when(self.has_outlines)
            | ShaderFlags::PAINT_OPTIONS
                .when(self.is_soft || self.blends_frames || self.has_cutouts || self.needs_slopes)
            | ShaderFlags::CUTOUTS.when(self.has_cutouts)
            | ShaderFlags::DETAILS.when(self.has_details())
            | ShaderFlags::MOVING_TEXTURES.when(has(MaterialOptions::MOVES_TEXTURES))
            | ShaderFlags::PIXEL_ART.when(has(MaterialOptions::NEAREST))
            | ShaderFlags::DISSOLVES.when(has(MaterialOptions::DISSOLVES))
            | ShaderFlags::DECALS.when(has(MaterialOptions::DECAL))
            | ShaderFlags::VOLUMES.when(self.has_volumes())
            | ShaderFlags::LIGHT_MAPS.when(self.has_light_maps())
            | ShaderFlags::SIX_WAY.when(has(MaterialOptions::SIX_WAY))
            | ShaderFlags::RIMS.when(has(MaterialOptions::RIM))
            | ShaderFlags::NORMAL_MAPS.when(has(MaterialOptions::NORMAL_MAP))
            | ShaderFlags::MOTION_VECTORS.when(has(MaterialOptions::MOTION_VECTORS))
            | ShaderFlags::OWN_SHADING.when(has(MaterialOptions::OWN_SHADING))
    }
}

impl ForceFeatures {
    pub fn shader_flags(self) -> ShaderFlags {
        ShaderFlags::RADIAL_FORCES.when(self.has_radial_forces)
            | ShaderFlags::NOISES.when(self.has_noises)
            | ShaderFlags::LOOPING_NOISES.when(self.has_looping_noises)
            | ShaderFlags::CHANGING_FORCES.when(self.has_changing_forces)
            | ShaderFlags::MOVING_COLLIDERS.when(self.has_moving_colliders)
            | ShaderFlags::FIELDS.when(self.has_fields)
            | ShaderFlags::COLLIDERS.when(self.has_colliders)
            | ShaderFlags::MESH_COLLIDERS.when(self.has_mesh_colliders)
    }
}

/// The roles of a pool that take their step in one dispatch, and what that needs beyond the pool's features.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Generation {
    /// 0 for an emitter's own births, and more for sub-emitters.
    pub number: u32,
    /// Whether the pool has other generations.
    pub shares_pool: bool,
    pub has_parents: bool,
    pub has_programs: bool,
    pub searches_neighbors: bool,
    pub has_neighbor_forces: bool,
    pub has_baked_shapes: bool,
    pub has_host_shapes: bool,
    pub has_events: bool,
    /// Or the liquid that gives it off.
    pub has_foam: bool,
}

impl Generation {
    pub fn shader_flags(self) -> ShaderFlags {
        ShaderFlags::GENERATIONS.when(self.shares_pool)
            | ShaderFlags::CHILDREN.when(self.number > 0)
            | ShaderFlags::PARENTS.when(self.has_parents)
            | ShaderFlags::PROGRAMS.when(self.has_programs)
            | ShaderFlags::SEARCHING.when(self.searches_neighbors)
            | ShaderFlags::NEIGHBOR_FORCES.when(self.has_neighbor_forces)
            | ShaderFlags::BAKED_SHAPES.when(self.has_baked_shapes)
            | ShaderFlags::HOST_SHAPES.when(self.has_host_shapes)
            | ShaderFlags::ANNOUNCING.when(self.has_events)
            | ShaderFlags::FOAMING.when(self.has_foam)
    }
}
