// What an emitter's particles need beyond a position and a velocity.

import package::compile::tables::tables;

// `src/compile/traits.rs` describes these.
const TIMED = 0x1u;
const NUMBERED = 0x2u;
const TINTED = 0x4u;
const SCALED = 0x8u;
const MORTAL = 0x10u;
const BOUNCES = 0x20u;
const COUNTS_IMPACTS = 0x40u;
const LOCAL = 0x80u;
const MOVES = 0x100u;
const INHERITS_VELOCITY = 0x200u;
const INHERITS_COLOR = 0x400u;
const FOLLOWS_SPEED = 0x800u;
const SPINS = 0x1000u;
const SPINS_UNEVENLY = 0x2000u;
const LIT = 0x4000u;
const COVERS = 0x8000u;
const ORIENTED = 0x10000u;
const HEADLESS = 0x20000u;
const SCENERY = 0x40000u;
const FEELS = 0x80000u;
const FLOCKS = 0x100000u;
const LIQUID = 0x200000u;
const ANCHORED = 0x400000u;
const STOPS_SPINNING = 0x800000u;
const SHAPED = 0x1000000u;
const ANGLED = 0x2000000u;
const ON_SURFACE = 0x4000000u;
const HAS_CUSTOM = 0x8000000u;
const DETAILED = 0x10000000u;
const SHINES = 0x20000000u;
const SMOKE = 0x40000000u;
const DIRECTED = 0x80000000u;

// These are in a second word.
const KEEPS_LIFETIME = 0x1u;
const DIRECTED_SPEED = 0x2u;
const FOLLOWS = 0x4u;
const WRAPS = 0x8u;
const TARGETED = 0x10u;
const ATTACHED = 0x20u;
const RIBBON = 0x40u;
const ANNOUNCES_DEATHS = 0x80u;
const ANNOUNCES_IMPACTS = 0x100u;
const TAUT = 0x200u;
const FOAM = 0x400u;

// Those that any emitter of the pool has, so that the compiler can drop the code for the rest.
override POOL_TRAITS: u32;
override MORE_POOL_TRAITS: u32;

fn has(emitter: u32, wanted: u32) -> bool {
    return (POOL_TRAITS & wanted) != 0 && (tables.emitters[emitter].traits & wanted) != 0;
}

fn has_more(emitter: u32, wanted: u32) -> bool {
    return (MORE_POOL_TRAITS & wanted) != 0 && (tables.emitters[emitter].more_traits & wanted) != 0;
}
