//! Every condition that a shader can test with `@if`, where its name is in lower case.

bitflags::bitflags! {
    /// A name that is not here is an error, in Rust and in WGSL.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct ShaderFlags: u128 {
        // The loaded effects: see `EffectLibrary`.
        /// Code may spawn, move and fire.
        const DYNAMIC = 1 << 0;
        /// Positions are measured from anchors.
        const ANCHORED = 1 << 1;
        /// The rings fit a uniform.
        const FEW_RINGS = 1 << 2;
        /// The emitters, forces and colliders fit a uniform.
        const SHORT_TABLES = 1 << 3;
        /// Indices have 16 bits.
        const SHORT_INDICES = 1 << 4;
        /// The vertices fit a uniform.
        const FEW_VERTICES = 1 << 5;
        /// Not all particles that feel neighbours are in one group.
        const SEVERAL_GROUPS = 1 << 6;

        // A pool: see `PoolFeatures`.
        const OPAQUE = 1 << 7;
        const SORTED = 1 << 8;
        const MULTIPLYING = 1 << 9;
        const DISTORTING = 1 << 10;
        const DECALS = 1 << 11;
        const QUADS = 1 << 12;
        const MESHES = 1 << 13;
        const SPIN = 1 << 14;
        const ORIENTED = 1 << 15;
        const SHAPED = 1 << 16;
        const UPRIGHT_MESHES = 1 << 17;
        const AXES = 1 << 18;
        const TRAILS = 1 << 19;
        const RIBBONS = 1 << 20;
        const MIXED = 1 << 21;
        const VERTEX_COLORS = 1 << 22;
        const LIGHTING = 1 << 23;
        /// Some need a normal for each pixel, as a quad that faces the camera does not.
        const SURFACE_NORMALS = 1 << 24;
        const MATERIALS = 1 << 25;
        const FRAGMENT_EFFECTS = 1 << 26;
        const TEXTURED = 1 << 27;
        const SOFT = 1 << 28;
        const ANTIALIASED = 1 << 29;
        const TILTED_TEXTURES = 1 << 30;
        const SLOPES = 1 << 31;
        const OUTLINES = 1 << 32;
        /// Fragments need the second half of their `Paint`.
        const PAINT_OPTIONS = 1 << 33;
        const BLENDED_FRAMES = 1 << 34;
        const CUTOUTS = 1 << 35;
        /// Vertices pass on their colour's alpha.
        const CARRIES_ALPHA = 1 << 36;
        const DETAILS = 1 << 37;
        /// Some of those are lit as surfaces.
        const LIT_DETAILS = 1 << 38;
        const MOVING_TEXTURES = 1 << 39;
        const PIXEL_ART = 1 << 40;
        const DISSOLVES = 1 << 41;
        const RIMS = 1 << 42;
        const NORMAL_MAPS = 1 << 43;
        const MOTION_VECTORS = 1 << 44;
        const OWN_SHADING = 1 << 45;
        const VOLUMES = 1 << 46;
        /// Some volumes are lit by the side that the light comes from.
        const LIGHT_MAPS = 1 << 47;
        const SIX_WAY = 1 << 48;
        const RADIAL_FORCES = 1 << 49;
        const NOISES = 1 << 50;
        const LOOPING_NOISES = 1 << 51;
        const FIELDS = 1 << 52;
        const COLLIDERS = 1 << 53;
        const MESH_COLLIDERS = 1 << 54;

        // One generation of a pool: see `Generation`.
        const GENERATIONS = 1 << 55;
        const CHILDREN = 1 << 56;
        const PARENTS = 1 << 57;
        const PROGRAMS = 1 << 58;
        const SEARCHING = 1 << 59;
        const NEIGHBOR_FORCES = 1 << 60;
        const BAKED_SHAPES = 1 << 61;
        const HOST_SHAPES = 1 << 62;
        const ANNOUNCING = 1 << 63;

        // The host and its device.
        /// The GPU is really the CPU.
        const SOFTWARE = 1 << 64;
        /// The host has stirred the particles.
        const STIRRED = 1 << 65;
        /// `scene_depth` is bound.
        const HAS_DEPTH = 1 << 66;
        /// It has several samples a pixel.
        const MULTISAMPLED = 1 << 67;
        /// A draw record's `first_instance` may be more than 0.
        const FIRST_INSTANCE = 1 << 68;
        /// One 64-bit atomic adds all three channels of a pixel.
        const PACKED_SUMS = 1 << 69;
        /// One 64-bit atomic holds a depth and a colour.
        const WIDE_ATOMICS = 1 << 70;
        /// Compute draws to four samples a pixel.
        const FOUR_SAMPLES = 1 << 71;
        /// A layer has an alpha for each of them.
        const ALPHA_BY_SAMPLE = 1 << 72;
        /// `scene_color` has several samples a pixel.
        const MULTISAMPLED_COLOR = 1 << 73;
        /// Compute can read and write the colour target.
        const STORAGE_TARGET = 1 << 74;

        // A view's optional stages.
        /// The shadow map is bound.
        const SHADOWS = 1 << 75;
        /// So is the map of what smoke lets through.
        const SMOKE_SHADOWS = 1 << 76;
        /// The pass draws one of those maps.
        const CASTING = 1 << 77;
        const POINT_LIGHTS = 1 << 78;
        /// Any of those, which need to know where a surface is.
        const LIT_BY_PLACE = 1 << 79;
        const SKY = 1 << 80;
        const FOG = 1 << 81;
        /// Opaque pixels are lit afterwards, in compute.
        const DEFERRING = 1 << 82;
        /// The host gives the view its light, fog and exposure.
        const HOST_LIGHT = 1 << 83;
        /// And the sun's shadows.
        const HOST_SHADOWS = 1 << 84;
        /// Distant particles are left out.
        const THINNING = 1 << 85;
        /// Opaque particles write how far they have moved on the screen.
        const MOVING = 1 << 86;
        /// Decals are projected onto the depth, and are not drawn as quads.
        const PROJECTING = 1 << 87;
        /// Particles that were hidden are held back.
        const OCCLUSION = 1 << 88;
        /// All survivors go in the first bin, so there is nothing to count.
        const ONE_BIN = 1 << 89;
        /// Translucent particles are culled against the depth pyramid.
        const DEPTH_CULLING = 1 << 90;
        /// The pass fills the second round of draws.
        const LATE = 1 << 91;
        /// Small meshes are drawn in compute.
        const MESH_SPLATS = 1 << 92;
        /// They are shaded afterwards, where they show.
        const VISIBILITY = 1 << 93;
        /// The cull draws small quads.
        const QUAD_SPLATS = 1 << 94;
        /// Tiles may meet more than sprites.
        const TRIANGLES = 1 << 95;
        /// Tiles may meet quads that need none of their pool's fragment effects.
        const BLANK_QUADS = 1 << 126;
        /// Tiles work out a large sprite once for each 2 by 2 pixels.
        const HALF_RESOLUTION = 1 << 96;
        const FALSE_COLOR = 1 << 97;
        const BY_MESH = 1 << 98;
        const BY_LEVEL = 1 << 99;
        const BY_PATH = 1 << 100;

        // Forces, colliders and targets that change over time: in any pool, and then in this one.
        const ACTORS = 1 << 101;
        const CHANGING_FORCES = 1 << 102;
        const MOVING_COLLIDERS = 1 << 103;

        // Liquids and glass.
        const FOAMING = 1 << 104;
        const LIQUID_SURFACES = 1 << 105;
        const GLASS = 1 << 106;
        const BEHIND_SURFACES = 1 << 107;

        // Which pass it is, where that decides whether a buffer can be written.
        const ADVANCING = 1 << 108;
        const SIMULATING = 1 << 109;
        const BUILDING = 1 << 110;
        const CULLING = 1 << 111;
        const GROUPING = 1 << 112;
        const SCATTERING = 1 << 113;
        const INDEXING = 1 << 114;
        const PLANNING = 1 << 115;
        const MARKING = 1 << 116;
        const LISTING = 1 << 117;
        const COLORING = 1 << 118;
        const RESOLVING = 1 << 119;
        const COMPOSITING = 1 << 120;

        // Post-processing.
        const BLOOM = 1 << 121;
        const TRANSPARENT = 1 << 122;
        const NEUTRAL = 1 << 123;
        const FILMIC = 1 << 124;
        const SRGB_OUTPUT = 1 << 125;
    }
}

impl ShaderFlags {
    /// These, or none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
