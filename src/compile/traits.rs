//! What an emitter's particles need beyond a position and a velocity. A pool pays only for its emitters' traits.

use std::ops::Range;

bitflags::bitflags! {
    /// As in `shaders/compile/traits.wgsl`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u64 {
        /// Its age does not follow from its birth number.
        const TIMED = 0x1;
        /// Its birth number comes from its parent's or from its loop, and not from its slot.
        const NUMBERED = 0x2;
        /// It has a colour from a parent, a shape or a program.
        const TINTED = 0x4;
        /// A program can change its size.
        const SCALED = 0x8;
        /// It can be killed.
        const MORTAL = 0x10;
        /// It meets colliders.
        const BOUNCES = 0x20;
        /// Its impacts have children.
        const COUNTS_IMPACTS = 0x40;
        const LOCAL = 0x80;
        /// Its emitter has a path, or turns.
        const MOVES = 0x100;
        const INHERITS_VELOCITY = 0x200;
        const INHERITS_COLOR = 0x400;
        /// Its size or colour depends on its speed.
        const FOLLOWS_SPEED = 0x800;
        const SPINS = 0x1000;
        const SPINS_UNEVENLY = 0x2000;
        const LIT = 0x4000;
        /// Its instance keeps its alpha: it hides what is behind it, or its details need that.
        const COVERS = 0x8000;
        /// It has an orientation of its own.
        const ORIENTED = 0x10000;
        /// Only its trail is drawn.
        const HEADLESS = 0x20000;
        /// It is a collider's picture, and not a particle to the user.
        const SCENERY = 0x40000;
        /// It is in the grid of neighbours.
        const FEELS = 0x80000;
        const FLOCKS = 0x100000;
        const LIQUID = 0x200000;
        /// It may be far from the origin. If any emitter has this, all do.
        const ANCHORED = 0x400000;
        /// It spins, and friction can stop it.
        const STOPS_SPINNING = 0x800000;
        /// It has a scale for each axis, or a pivot.
        const SHAPED = 0x1000000;
        /// Its spin starts from an angle that is given.
        const ANGLED = 0x2000000;
        /// It keeps the normal of the surface that bore it.
        const ON_SURFACE = 0x4000000;
        /// Its program keeps four numbers of its own.
        const HAS_CUSTOM = 0x8000000;
        /// Its material has details.
        const DETAILED = 0x10000000;
        /// It is a point light.
        const SHINES = 0x20000000;
        /// It is lit as a volume, and hides the sun from what is behind it.
        const SMOKE = 0x40000000;
        /// Something that it shows follows the time of its birth, or a parameter.
        const DIRECTED = 0x80000000;

        // Shaders ask for the rest with `has_more`.
        /// Its lifetime depends on the time of its birth or on a parameter, and so is stored.
        const KEEPS_LIFETIME = 0x1 << 32;
        const DIRECTED_SPEED = 0x2 << 32;
        /// Its emitter follows the camera.
        const FOLLOWS = 0x4 << 32;
        /// It leaves one side of that emitter's box, and comes in at the other.
        const WRAPS = 0x8 << 32;
        /// It has a place on a target.
        const TARGETED = 0x10 << 32;
        /// It moves with its parent.
        const ATTACHED = 0x20 << 32;
        /// One band runs through it and its neighbours in order of birth.
        const RIBBON = 0x40 << 32;
        /// The host can hear of these.
        const ANNOUNCES_DEATHS = 0x80 << 32;
        const ANNOUNCES_IMPACTS = 0x100 << 32;
        /// It is a liquid with surface tension.
        const TAUT = 0x200 << 32;
        /// A liquid gives it off, and carries it.
        const FOAM = 0x400 << 32;
    }
}

/// Each group of columns in `shaders/storage/state.wgsl`: the trait that calls for it, its name and its width.
const GROUPS: [(Traits, &str, u32); 18] = [
    (Traits::empty(), "POSITION", 6),
    (Traits::TIMED, "BIRTH", 2),
    (Traits::NUMBERED, "NUMBER", 2),
    (Traits::TINTED, "TINT", 4),
    (Traits::SCALED, "SCALE", 1),
    (Traits::MORTAL, "DEATH", 1),
    (Traits::BOUNCES, "BOUNCE", 7),
    (Traits::COUNTS_IMPACTS, "IMPACTS", 1),
    (Traits::STOPS_SPINNING, "SPIN_REST", 2),
    (Traits::LIQUID, "SQUEEZE", 2),
    (Traits::ON_SURFACE, "NORMAL", 3),
    (Traits::HAS_CUSTOM, "CUSTOM", 4),
    (Traits::KEEPS_LIFETIME, "LIFETIME", 1),
    (Traits::TARGETED, "PLACE", 3),
    (Traits::ATTACHED, "PARENT", 8),
    (Traits::RIBBON, "ALONG", 4),
    (Traits::FOAM, "AFLOAT", 1),
    (Traits::ANCHORED, "ANCHOR", 3),
];

impl Traits {
    /// The low word and the high one.
    pub fn words(self) -> [u32; 2] {
        [self.bits() as u32, (self.bits() >> 32) as u32]
    }

    /// Every group, with no columns if these traits do not call for it.
    pub fn columns(self) -> impl Iterator<Item = (&'static str, Range<u32>)> {
        GROUPS.into_iter().scan(0, move |next, (needs, name, width)| {
            let first = *next;
            if self.contains(needs) {
                *next += width;
            }
            Some((name, first..*next))
        })
    }

    pub fn column_count(self) -> u32 {
        self.columns().last().map_or(0, |(_, columns)| columns.end)
    }
}
