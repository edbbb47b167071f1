// The loaded scenes, as tables that one dispatch reads for any number of emitters. `src/compile/tables/mod.rs` packs them.

import package::compile::actors::Actor;
import package::compile::colliders::Collider;
import package::compile::curves::Keyframe;
import package::compile::emitters::Emitter;
import package::compile::forces::{Field, Noise, RadialForce};
import package::compile::schedule::{FlowPiece, Train};
import package::generated::table_lengths::{
    ACTOR_ROWS, COLLIDER_ROWS, EMITTER_ROWS, FIELD_ROWS, FLOW_ROWS, KEYFRAME_ROWS, NOISE_ROWS, RADIAL_FORCE_ROWS, TRAIN_ROWS,
};
// Read the first five through `tables`, which is a uniform if they fit one.
@if(!short_tables) public import package::compile::tables::all_tables as tables;

// On OpenGL, each struct in a uniform must be a multiple of 16 bytes, and start at one.
struct ShortTables {
    emitters: array<Emitter, EMITTER_ROWS>,
    radial_forces: array<RadialForce, RADIAL_FORCE_ROWS>,
    noises: array<Noise, NOISE_ROWS>,
    fields: array<Field, FIELD_ROWS>,
    colliders: array<Collider, COLLIDER_ROWS>,
}

struct AllTables {
    emitters: array<Emitter, EMITTER_ROWS>,
    radial_forces: array<RadialForce, RADIAL_FORCE_ROWS>,
    noises: array<Noise, NOISE_ROWS>,
    fields: array<Field, FIELD_ROWS>,
    colliders: array<Collider, COLLIDER_ROWS>,
    keyframes: array<Keyframe, KEYFRAME_ROWS>,
    trains: array<Train, TRAIN_ROWS>,
    flows: array<FlowPiece, FLOW_ROWS>,
    actors: array<Actor, ACTOR_ROWS>,
    host_rows: array<vec4u>,
}

@if(short_tables) @group(0) @binding(1) var<uniform> tables: ShortTables;
@if(advancing && actors) @group(0) @binding(2) var<storage, read_write> all_tables: AllTables;
@if(!advancing || !actors) @group(0) @binding(2) var<storage> all_tables: AllTables;

// Point clouds, surfaces and grids, which can be larger than a binding.
@group(0) @binding(50) var baked: texture_2d<f32>;

const BAKED_WIDTH = 8192u;

fn baked_at(index: u32) -> vec4f {
    return textureLoad(baked, vec2u(index % BAKED_WIDTH, index / BAKED_WIDTH), 0);
}
