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
        const QUADS = 1 << 9;
        const MESHES = 1 << 10;
        const SPIN = 1 << 11;
        const ORIENTED = 1 << 12;
        const AXES = 1 << 13;
        const TRAILS = 1 << 14;
        const VERTEX_COLORS = 1 << 15;
        const LIGHTING = 1 << 16;
        const MATERIALS = 1 << 17;
        const FRAGMENT_EFFECTS = 1 << 18;
        const TEXTURED = 1 << 19;
        const SOFT = 1 << 20;
        const FLIPBOOKS = 1 << 21;
        const CUTOUTS = 1 << 22;
        const RADIAL_FORCES = 1 << 23;
        const NOISES = 1 << 24;
        const FIELDS = 1 << 25;
        const COLLIDERS = 1 << 26;
        const MESH_COLLIDERS = 1 << 27;

        // One generation of a pool: see `Generation`.
        const GENERATIONS = 1 << 28;
        const CHILDREN = 1 << 29;
        const PARENTS = 1 << 30;
        const PROGRAMS = 1 << 31;
        const SEARCHING = 1 << 32;
        const NEIGHBOR_FORCES = 1 << 33;
        const BAKED_SHAPES = 1 << 34;

        // The host and its device.
        /// The host has stirred the particles.
        const STIRRED = 1 << 35;
        /// `scene_depth` is bound.
        const HAS_DEPTH = 1 << 36;
        /// It has several samples a pixel.
        const MULTISAMPLED = 1 << 37;
        /// A draw record's `first_instance` may be more than 0.
        const FIRST_INSTANCE = 1 << 38;
        /// One 64-bit atomic adds all three channels of a pixel.
        const PACKED_SUMS = 1 << 39;
        /// Compute can read and write the colour target.
        const STORAGE_TARGET = 1 << 40;

        // A view's optional stages.
        /// The shadow map is bound.
        const SHADOWS = 1 << 41;
        /// The pass draws that map.
        const CASTING = 1 << 42;
        /// Particles that were hidden are held back.
        const OCCLUSION = 1 << 43;
        /// The pass fills the second round of draws.
        const LATE = 1 << 44;
        /// Small particles are drawn in compute.
        const COMPUTE_RASTER = 1 << 45;
        const FALSE_COLOR = 1 << 46;
        const BY_MESH = 1 << 47;
        const BY_LEVEL = 1 << 48;
        const BY_PATH = 1 << 49;

        // Which pass it is, where that decides whether a buffer can be written.
        const ADVANCING = 1 << 50;
        const SIMULATING = 1 << 51;
        const BUILDING = 1 << 52;
        const CULLING = 1 << 53;
        const GROUPING = 1 << 54;
        const SCATTERING = 1 << 55;
        const PLANNING = 1 << 56;
        const MARKING = 1 << 57;
        const RESOLVING = 1 << 58;
        const COMPOSITING = 1 << 59;

        // Post-processing.
        const BLOOM = 1 << 60;
        const TRANSPARENT = 1 << 61;
        const NEUTRAL = 1 << 62;
        const FILMIC = 1 << 63;
        const SRGB_OUTPUT = 1 << 64;
    }
}

impl ShaderFlags {
    /// These, or none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
