// The grid of neighbours, and the search through it.
//
// A cell's bucket is a linear function of its coordinates, wrapped round the table. So cells along X are side by side,
// and the cells of one search never share a bucket. Far ones that do are told apart by their distance.

import package::compile::tables::tables;
import package::compile::traits::{MORE_POOL_TRAITS, TAUT};
import package::gpu::random::scramble;
import package::gpu::sort::Pairs;
import package::scene::pose::pose_point;
import package::storage::anchor::anchor_near;
import package::storage::rings::rings;

struct GridShape {
    places: u32, // Room for this many particles.
    buckets: u32, // A power of two.
    y_step: u32,
    z_step: u32,
}

// A particle at the start of the step, measured from `grid_anchor`. A liquid's position is from the middle of it.
struct GridEntry {
    position: vec3f,
    ring: u32,
    velocity: vec3f,
    id: u32,
}

// What its neighbours do to a particle in this step.
struct NeighborForce {
    acceleration: vec3f,
    squeeze: vec2f,
    shift: vec3f, // A move that gives it no speed.
}

@group(0) @binding(4) var<uniform> grid_shape: GridShape;
// The first halves of the entries, in order of bucket; their second halves; and each bucket's first entry, four at a
// time. They share a buffer because a stage may have only eight.
@if(building) @group(0) @binding(63) var<storage, read_write> grid: array<vec4u>;
@if(!building) @group(0) @binding(63) var<storage> grid: array<vec4u>;
// For each entry in the grid, its bucket and its place.
@group(0) @binding(64) var<storage> sorted_entries: Pairs;
// For each place: its entry on the way into the grid, and then its force on the way out. Each is moved in two whole
// vectors, so that reaching it in another order wastes no memory traffic.
@if(simulating) @group(0) @binding(65) var<storage> exchange: array<array<vec4u, 2>>;
@if(!simulating) @group(0) @binding(65) var<storage, read_write> exchange: array<array<vec4u, 2>>;
// A liquid's pressure and overlap for each entry in the grid; its SQUEEZE for each place; with surface tension, two more
// for each entry, for its way inward; and the runs of `lists.wgsl`.
@group(0) @binding(70) var<storage, read_write> liquid: array<vec2u>;

// `Crowding::EXACT_UP_TO`.
const EXACT_UP_TO = 256u;
// `limits::GROUPS`.
const GROUPS = 1024u;

fn squeeze_cell(place: u32) -> u32 {
    return grid_shape.places + place;
}

fn inward_cell(index: u32) -> u32 {
    return 2 * (grid_shape.places + index);
}

fn run_cell(index: u32) -> u32 {
    return select(2u, 4u, has_tension()) * grid_shape.places + index;
}

fn has_tension() -> bool {
    return (MORE_POOL_TRAITS & TAUT) != 0;
}

fn load_pair(cell: u32) -> vec2f {
    return bitcast<vec2f>(liquid[cell]);
}

fn store_pair(cell: u32, pair: vec2f) {
    liquid[cell] = bitcast<vec2u>(pair);
}

fn position_at(index: u32) -> vec3f {
    return bitcast<vec3f>(grid[index].xyz);
}

fn velocity_at(index: u32) -> vec3f {
    return bitcast<vec3f>(grid[grid_shape.places + index].xyz);
}

fn entry_at(index: u32) -> GridEntry {
    return GridEntry(position_at(index), grid[index].w, velocity_at(index), grid[grid_shape.places + index].w);
}

fn store_force(index: u32, force: NeighborForce) {
    let first = bitcast<vec4u>(vec4f(force.acceleration, force.squeeze.x));
    let second = bitcast<vec4u>(vec4f(force.shift, force.squeeze.y));
    exchange[sorted_entries.list[index].y] = array(first, second);
}

fn load_force(place: u32) -> NeighborForce {
    let first = bitcast<vec4f>(exchange[place][0]);
    let second = bitcast<vec4f>(exchange[place][1]);
    return NeighborForce(first.xyz, vec2f(first.w, second.w), second.xyz);
}

fn start_of(bucket: u32) -> u32 {
    return grid[2 * grid_shape.places + bucket / 4][bucket % 4];
}

fn entry_count() -> u32 {
    return start_of(grid_shape.buckets);
}

// Particles feel each other only if this is the same for their rings.
fn group_of(ring: u32) -> u32 {
    @if(several_groups) return rings[ring].plan.effect_frame * GROUPS + tables.emitters[rings[ring].plan.emitter].neighbors.group;
    @if(!several_groups) return 0;
}

// The same for all the rings of a group.
fn grid_anchor(ring: u32) -> vec3f {
    let center = tables.emitters[rings[ring].plan.emitter].neighbors.center;
    @if(dynamic) return anchor_near(pose_point(rings[ring].effect, center));
    @if(!dynamic) return anchor_near(center);
}

fn scale_of(ring: u32) -> f32 {
    @if(dynamic) return rings[ring].effect.scale;
    @if(!dynamic) return 1;
}

fn cell_of(ring: u32, position: vec3f) -> vec3i {
    const FARTHEST = vec3f(1e9);

    let cells_a_metre = 1.0 / (tables.emitters[rings[ring].plan.emitter].neighbors.cell * scale_of(ring));
    return vec3i(clamp(floor(position * cells_a_metre), -FARTHEST, FARTHEST));
}

fn bucket_of(group: u32, cell: vec3i) -> u32 {
    return (dot(vec3u(cell), vec3u(1, grid_shape.y_step, grid_shape.z_step)) + scramble(group)) & (grid_shape.buckets - 1);
}

// A walk through the cells around a point, a row at a time. Its centre is found too, if that is in the grid.
//
//     while find_more(&search) {
//         while search.found != 0 {
//             let other = take_found(&search);
//
// Only one entry in six that it looks at is near enough. Sifting 32 at a time keeps threads from idling through each
// other's work on those that are.
struct Search {
    center: vec3f,
    radius: f32,
    group: u32,
    hash: u32, // Picks its sample where there has to be one, and its way out of a tie.
    least: vec3i,
    most: vec3i,
    next_cell: vec3i,
    // The entries of a row that are left to sift.
    next: u32,
    end: u32,
    stride: u32,
    // A bit for each neighbour among the 32 sifted last, from the highest bit, which is the quickest to find.
    found: u32,
    last_sifted: u32,
}

fn radius_of(ring: u32) -> f32 {
    return tables.emitters[rings[ring].plan.emitter].neighbors.radius * scale_of(ring);
}

fn hash_of(ring: u32, id: u32) -> u32 {
    return scramble(id + rings[ring].step);
}

fn search_around(center: vec3f, ring: u32, id: u32) -> Search {
    let radius = radius_of(ring);
    // Rounding keeps order, so the cells of the two corners take in every neighbour, even on a border.
    let least = cell_of(ring, center - radius);
    let most = min(cell_of(ring, center + radius), least + 3);
    return Search(center, radius, group_of(ring), hash_of(ring, id), least, most, least, 0, 0, 1, 0, 0);
}

// False once every cell has been seen.
fn find_more(search: ptr<function, Search>) -> bool {
    if search.next >= search.end {
        if search.next_cell.z > search.most.z {
            return false;
        }
        start_row(search);
    }
    sift(search);
    return true;
}

// In the order of the grid, so that no sum depends on which strangers share a bucket.
fn take_found(search: ptr<function, Search>) -> u32 {
    let bit = firstLeadingBit(search.found);
    search.found ^= 1u << bit;
    return sifted_at(search, bit);
}

fn sifted_at(search: ptr<function, Search>, bit: u32) -> u32 {
    return search.last_sifted - bit * search.stride;
}

fn start_row(search: ptr<function, Search>) {
    // A row that passes the end of the table is taken in two parts.
    var cell = search.next_cell;
    let bucket = bucket_of(search.group, cell);
    let cells = min(u32(search.most.x - cell.x + 1), grid_shape.buckets - bucket);
    cell.x += i32(cells);
    if cell.x > search.most.x {
        let is_last_row = cell.y == search.most.y;
        cell = vec3i(search.least.x, select(cell.y + 1, search.least.y, is_last_row), cell.z + i32(is_last_row));
    }
    search.next_cell = cell;

    search.next = start_of(bucket);
    search.end = start_of(bucket + cells);
    search.stride = 1;
    if search.end - search.next > cells * EXACT_UP_TO {
        search.stride = (search.end - search.next - 1) / (cells * EXACT_UP_TO) + 1;
        search.next += search.hash % search.stride;
    }
}

fn sift(search: ptr<function, Search>) {
    let stride = search.stride;
    var index = search.next;
    var found = 0u;
    // Four at a time, so that their loads overlap.
    for (var bit = 0u; bit < 32 && index < search.end; bit += 4) {
        let four = index + vec4u(0, 1, 2, 3) * stride;
        let squares = vec4f(square_to(search, four.x), square_to(search, four.y), square_to(search, four.z), square_to(search, four.w));
        let near = (squares < vec4f(search.radius * search.radius)) & (four < vec4u(search.end));
        let bits = select(vec4u(), vec4u(1, 2, 4, 8), near);
        found |= (bits.x | bits.y | bits.z | bits.w) << bit;
        index += 4 * stride;
    }
    found = reverseBits(found);
    search.last_sifted = search.next + 31 * stride;
    search.next = index;

    @if(several_groups)
    for (var left = found; left != 0; left &= left - 1) {
        let bit = firstTrailingBit(left);
        found ^= u32(group_of(grid[sifted_at(search, bit)].w) != search.group) << bit;
    }
    search.found = found;
}

fn square_to(search: ptr<function, Search>, index: u32) -> f32 {
    let offset = position_at(index) - search.center;
    return dot(offset, offset);
}

// From one entry towards another. Two at one point get ways that differ, even if their hashes do not, so that they can part.
fn way_between(offset: vec3f, distance: f32, own_hash: u32, own: u32, other: u32) -> vec3f {
    if distance > 1e-6 || own == other {
        return offset / max(distance, 1e-6);
    }
    return unpack4x8snorm(own_hash).xyz * sign(f32(other) - f32(own));
}
