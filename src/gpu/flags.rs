//! Every condition that a shader can test with `@if`, where its name is in lower case.

use std::ops::{BitOr, BitOrAssign};

/// A set of them. It is not made with `bitflags`, because there are more than an integer has bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub(crate) struct ShaderFlags([u128; 2]);

impl ShaderFlags {
    pub const fn empty() -> Self {
        Self([0; 2])
    }

    const fn numbered(number: usize) -> Self {
        let mut flags = Self::empty();
        flags.0[number / 128] = 1 << (number % 128);
        flags
    }

    /// These, or none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    pub fn contains(self, other: Self) -> bool {
        self | other == self
    }

    pub fn without(self, other: Self) -> Self {
        Self([0, 1].map(|word| self.0[word] & !other.0[word]))
    }
}

impl BitOr for ShaderFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([0, 1].map(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for ShaderFlags {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// Gives each name a constant, with a bit of its own.
macro_rules! shader_flags {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number {
            $($name,)*
        }

        impl ShaderFlags {
            $($(#[$doc])* pub const $name: Self = Self::numbered(Number::$name as usize);)*

            pub const BY_NAME: &[(&str, Self)] = &[$((stringify!($name), Self::$name),)*];
        }
    };
}

// A name that is not here is an error, in Rust and in WGSL.
shader_flags! {
    // The loaded effects: see `EffectLibrary`.
    /// Code may spawn, move and fire.
    DYNAMIC,
    /// Positions are measured from anchors.
    ANCHORED,
    /// The rings fit a uniform.
    FEW_RINGS,
    /// The emitters, forces and colliders fit a uniform.
    SHORT_TABLES,
    /// Indices have 16 bits.
    SHORT_INDICES,
    /// The vertices fit a uniform.
    FEW_VERTICES,
    /// Not all particles that feel neighbours are in one group.
    SEVERAL_GROUPS,

    // A pool: see `PoolFeatures`.
    OPAQUE,
    SORTED,
    MULTIPLYING,
    DISTORTING,
    DECALS,
    QUADS,
    MESHES,
    SPIN,
    ORIENTED,
    SHAPED,
    UPRIGHT_MESHES,
    AXES,
    TRAILS,
    RIBBONS,
    MIXED,
    VERTEX_COLORS,
    LIGHTING,
    /// Some need a normal for each pixel, as a quad that faces the camera does not.
    SURFACE_NORMALS,
    MATERIALS,
    FRAGMENT_EFFECTS,
    TEXTURED,
    SOFT,
    ANTIALIASED,
    TILTED_TEXTURES,
    SLOPES,
    OUTLINES,
    /// Fragments need the second half of their `Paint`.
    PAINT_OPTIONS,
    BLENDED_FRAMES,
    CUTOUTS,
    /// Vertices pass on their colour's alpha.
    CARRIES_ALPHA,
    DETAILS,
    /// Some of those are lit as surfaces.
    LIT_DETAILS,
    MOVING_TEXTURES,
    PIXEL_ART,
    DISSOLVES,
    RIMS,
    NORMAL_MAPS,
    MOTION_VECTORS,
    OWN_SHADING,
    VOLUMES,
    /// Some volumes are lit by the side that the light comes from.
    LIGHT_MAPS,
    SIX_WAY,
    RADIAL_FORCES,
    NOISES,
    LOOPING_NOISES,
    FIELDS,
    COLLIDERS,
    MESH_COLLIDERS,
    /// These two repeat traits. Their code is so long that a driver takes a third of a second to find it unused.
    LOCAL_SPACE,
    TARGETS,

    // One generation of a pool: see `Generation`.
    GENERATIONS,
    CHILDREN,
    PARENTS,
    PROGRAMS,
    SEARCHING,
    NEIGHBOR_FORCES,
    BAKED_SHAPES,
    HOST_SHAPES,
    ANNOUNCING,

    // The host and its device.
    /// The GPU is really the CPU.
    SOFTWARE,
    /// The host has stirred the particles.
    STIRRED,
    /// `scene_depth` is bound.
    HAS_DEPTH,
    /// It has several samples a pixel.
    MULTISAMPLED,
    /// A draw record's `first_instance` may be more than 0.
    FIRST_INSTANCE,
    /// One 64-bit atomic adds all three channels of a pixel.
    PACKED_SUMS,
    /// One 64-bit atomic holds a depth and a colour.
    WIDE_ATOMICS,
    /// Compute draws to four samples a pixel.
    FOUR_SAMPLES,
    /// A layer has an alpha for each of them.
    ALPHA_BY_SAMPLE,
    /// `scene_color` has several samples a pixel.
    MULTISAMPLED_COLOR,
    /// Compute can read and write the colour target.
    STORAGE_TARGET,

    // A view's optional stages.
    /// The shadow map is bound.
    SHADOWS,
    /// So is the map of what smoke lets through.
    SMOKE_SHADOWS,
    /// The pass draws one of those maps.
    CASTING,
    POINT_LIGHTS,
    /// Any of those, which need to know where a surface is.
    LIT_BY_PLACE,
    SKY,
    FOG,
    /// Opaque pixels are lit afterwards, in compute.
    DEFERRING,
    /// The host gives the view its light, fog and exposure.
    HOST_LIGHT,
    /// And the sun's shadows.
    HOST_SHADOWS,
    /// Distant particles are left out.
    THINNING,
    /// Opaque particles write how far they have moved on the screen.
    MOVING,
    /// Decals are projected onto the depth, and are not drawn as quads.
    PROJECTING,
    /// Particles that were hidden are held back.
    OCCLUSION,
    /// All survivors go in the first bin, so there is nothing to count.
    ONE_BIN,
    /// Translucent particles are culled against the depth pyramid.
    DEPTH_CULLING,
    /// The pass fills the second round of draws.
    LATE,
    /// Small meshes are drawn in compute.
    MESH_SPLATS,
    /// They are shaded afterwards, where they show.
    VISIBILITY,
    /// The cull draws small quads.
    QUAD_SPLATS,
    /// Tiles may meet more than sprites.
    TRIANGLES,
    /// Tiles may meet quads that need none of their pool's fragment effects.
    BLANK_QUADS,
    /// Tiles work out a large sprite once for each 2 by 2 pixels.
    HALF_RESOLUTION,
    FALSE_COLOR,
    BY_MESH,
    BY_LEVEL,
    BY_PATH,

    // Forces, colliders and targets that change over time: in any pool, and then in this one.
    ACTORS,
    CHANGING_FORCES,
    MOVING_COLLIDERS,

    // Liquids and glass.
    FOAMING,
    LIQUID_SURFACES,
    GLASS,
    BEHIND_SURFACES,

    // Which pass it is, where that decides whether a buffer can be written.
    ADVANCING,
    SIMULATING,
    BUILDING,
    CULLING,
    GROUPING,
    SCATTERING,
    INDEXING,
    PLANNING,
    MARKING,
    LISTING,
    COLORING,
    RESOLVING,
    COMPOSITING,

    // Post-processing.
    BLOOM,
    TRANSPARENT,
    NEUTRAL,
    FILMIC,
    SRGB_OUTPUT,
}
