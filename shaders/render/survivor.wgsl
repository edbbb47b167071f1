// The particles that culling leaves, and the bins that they are grouped into.
//
// A bin is one level of detail of one mesh, on one route.

import package::compile::geometry::meshes;
import package::compile::tables::tables;
import package::render::appearance::{instance_at, motion_to_draw, steady_if_tiny};
import package::render::choice::{may_be_in_view, thin_out};
import package::render::instance::Instance;
import package::render::trail::segment_instance;
import package::storage::particle::{Identity, identify, life_of, mesh_of};
import package::storage::rings::chunk;
import package::storage::trail::{is_segment, owner_of};

const ROUTE_EARLY = 0u; // The indirect draws.
const ROUTE_COMPUTE = 1u; // Small meshes, drawn in compute.
const ROUTE_LATE = 2u; // A second round of indirect draws, for what occlusion culling finds uncovered.
const ROUTE_HELD = 3u; // Hidden last frame, and not drawn unless that has changed.

// A survivor is one word: its slot and tier, then its level in 3 bits, then its route in 2.
const SLOT_BITS = 27u;
const NO_SURVIVOR = 0xffffffffu;

// A bin of opaque meshes is drawn in tiers, from the largest on the screen, so that the depth test rejects most of what
// comes later. The tier takes the top bits of the slot.
override TIER_BITS: u32;

fn survivor(slot: u32, tier: u32, level: u32, route: u32) -> u32 {
    return slot | (tier << (SLOT_BITS - TIER_BITS)) | (level << SLOT_BITS) | (route << 30);
}

fn rerouted(word: u32, route: u32) -> u32 {
    return insertBits(word, route, 30, 2);
}

fn slot_of(word: u32) -> u32 {
    return extractBits(word, 0, SLOT_BITS - TIER_BITS);
}

fn tier_of(word: u32) -> u32 {
    return extractBits(word, SLOT_BITS - TIER_BITS, TIER_BITS);
}

fn top_tier() -> u32 {
    return (1u << TIER_BITS) - 1;
}

fn level_of(word: u32) -> u32 {
    return extractBits(word, SLOT_BITS, 3);
}

fn route_of(word: u32) -> u32 {
    return word >> 30;
}

// This and the next two take a particle, or a segment of a trail.
fn is_drawable(particle: Identity) -> bool {
    @if(trails) return (particle.exists || is_segment(particle)) && may_be_in_view(particle.ring);
    @if(!trails) return particle.exists && may_be_in_view(particle.ring);
}

fn mesh_drawn(particle: Identity) -> u32 {
    @if(trails)
    if is_segment(particle) {
        return tables.emitters[particle.emitter].trail_mesh;
    }
    return mesh_of(particle);
}

// Its size is 0 if there is nothing to draw.
fn instance_of(particle: Identity) -> Instance {
    @if(trails)
    if is_segment(particle) {
        var segment = segment_instance(particle);
        @if(thinning) thin_out(&segment, owner_of(particle));
        return segment;
    }
    let life = life_of(particle);
    if !life.alive {
        return Instance();
    }
    var instance = instance_at(motion_to_draw(particle), particle, life, mesh_of(particle));
    @if(thinning) thin_out(&instance, particle);
    @if(opaque) steady_if_tiny(&instance, particle.hash);
    return instance;
}

fn bin_of(word: u32) -> u32 {
    let mesh = &meshes[mesh_drawn(identify(slot_of(word)))];
    var level = level_of(word);
    // Near before far suits the depth test, and far before near suits blending.
    @if(sorted) {
        level = mesh.count - 1 - level;
    }
    return route_of(word) * chunk.lod_count + mesh.first_lod + level;
}

struct Survivors {
    // These two are the header of the sort's `Pairs`.
    @if(culling) @size(64) count: atomic<u32>,
    @if(!culling) @size(64) count: u32,
    @if(culling) @size(64) small_triangles: atomic<u32>, // See `compute_raster/fall_back.wgsl`.
    @if(!culling) @size(64) small_triangles: u32,
    @if(!sorted) list: array<u32>,
    @if(sorted) list: array<vec2u>, // Each has a key in front.
}

@if(!grouping) @group(0) @binding(15) var<storage, read_write> survivors: Survivors;
@if(grouping) @group(0) @binding(15) var<storage> survivors: Survivors;

fn survivors_listed() -> u32 {
    return min(survivors.count, chunk.instance_capacity);
}

struct Bin {
    next: atomic<u32>, // Counts the bin's survivors, and then hands out their places.
    start: u32, // Its first place in the list of instances.
    count: u32,
}

// After the bins of each route come as many again for each higher tier, of which only `next` is used.
@group(0) @binding(17) var<storage, read_write> bins: array<Bin>;

fn in_tier(bin: u32, tier: u32) -> u32 {
    return tier * (ROUTE_LATE + 1) * chunk.lod_count + bin;
}

// One bit for each slot, set if occlusion culling hid it in the last frame.
@group(0) @binding(18) var<storage, read_write> hidden: array<atomic<u32>>;

fn indirect_route(slot: u32) -> u32 {
    @if(occlusion)
    if ((atomicLoad(&hidden[slot / 32]) >> (slot % 32)) & 1) != 0 {
        return ROUTE_HELD;
    }
    return ROUTE_EARLY;
}
