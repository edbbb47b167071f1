// Decides whether tiles draw a list, and gives each block of 4 by 4 tiles its own part of it, from near to far.
//
// Each column of blocks and each row has one bit for every primitive. A block's primitives are those in both its
// column and its row, already in order, so nothing is sorted twice.

import package::compile::materials::MATERIAL_DETAILED;
import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::scan::scan;
import package::render::camera::{camera, is_empty, pixels_within};
import package::render::compute_raster::primitive::{NO_TRIANGLES, primitive_at};
import package::render::compute_raster::samples::SAMPLE_REACH;
import package::render::draw_args::draws;
import package::render::paint::has_option;
import package::render::survivor::bins;
import package::render::units::units;
import package::storage::rings::chunk;

const TILE_PIXELS = 16;
const BLOCK_TILES = 4;
const BLOCK_PIXELS = TILE_PIXELS * BLOCK_TILES;

struct TileSettings {
    capacity: u32, // Of primitives: a multiple of 32.
    most_entries: u32,
    // How deep the primitives must lie for tiles to win: over the whole picture, and over the blocks that they are in.
    least_layers: f32,
    least_layers_in_blocks: f32,
    bearable_crowd: u32, // In one block.
    opaque_below: f32, // Once less than this gets through, what is behind cannot change the picture, in a light of 1.
}

struct TileLists {
    composite: vec4u, // A drawIndirect record, so that an empty layer is not blended in.
    // Tiles draw `count` primitives, from this index down. Of a sorted list that is all or none.
    nearest: u32,
    count: u32,
    @if(listing) entries: atomic<u32>,
    @if(!listing) entries: u32,
    @if(listing) largest_crowd: atomic<u32>,
    @if(!listing) largest_crowd: u32,
    @if(listing) busy_blocks: atomic<u32>,
    @if(!listing) busy_blocks: u32,
    @size(12) work: f32, // In pixels.
    // The lines of bits, each block's mark, each primitive's tiles, each block's part of the entries, and the entries.
    @if(marking) words: array<atomic<u32>>,
    @if(!marking) words: array<u32>,
}

@group(0) @binding(36) var<uniform> tile_settings: TileSettings;
@if(planning) @group(0) @binding(37) var<storage, read_write> tile_lists: TileLists;
@if(!planning) @group(0) @binding(37) var<storage> tile_lists: TileLists;

fn block_counts() -> vec2u {
    return (vec2u(camera.size) + BLOCK_PIXELS - 1) / BLOCK_PIXELS;
}

fn column_start(column: u32) -> u32 {
    return column * (tile_settings.capacity / 32);
}

fn row_start(row: u32) -> u32 {
    return column_start(block_counts().x + row);
}

// One word: whether the block has any primitive but blank quads. Only a list that is blended in two parts notes that.
fn block_mark_index(block: vec2u) -> u32 {
    return row_start(block_counts().y) + block.y * block_counts().x + block.x;
}

// Two words: its first tile and its last. `rank` counts from the nearest.
fn tiles_index(rank: u32) -> u32 {
    return block_mark_index(vec2u(0, block_counts().y)) + 2 * rank;
}

// Two words: its first entry, and how many it has.
fn part_index(block: vec2u) -> u32 {
    return tiles_index(tile_settings.capacity) + 2 * (block.y * block_counts().x + block.x);
}

// An entry is a primitive's rank, above four bits for the block's rows of tiles that it touches and four for its columns.
fn entry_index(entry: u32) -> u32 {
    return part_index(vec2u(0, block_counts().y)) + entry;
}

// In a list that is not mixed, the quad is the last mesh.
@if(outlines) const QUAD_LODS = 2u;
@if(!outlines) const QUAD_LODS = 1u;

// The first primitive that tiles could draw, and their end.
fn candidates() -> vec2u {
    @if(mixed) return vec2u(0, units.count);
    @if(!mixed) return vec2u(bins[chunk.lod_count - QUAD_LODS].start, bins[chunk.lod_count - 1].start + bins[chunk.lod_count - 1].count);
}

// In place of a block.
const UNLISTED = 0xfffffffeu;
const MANY_BLOCKS = 0xffffffffu;

var<workgroup> middle_block: u32;

// The block that a small primitive starts in.
fn home_block(bounds: vec4f) -> u32 {
    let rect = pixels_within(bounds, SAMPLE_REACH);
    if is_empty(rect) {
        return UNLISTED;
    }
    let block = vec2u(rect.first) / BLOCK_PIXELS;
    return select(block.x | (block.y << 16), MANY_BLOCKS, any(rect.end - rect.first > vec2i(BLOCK_PIXELS)));
}

// Whether the sample is all small, and nearly all in one block. `decide` refuses such a pile too, but only after one
// workgroup has listed it.
fn is_one_pile(block: u32, count: u32, local: u32) -> bool {
    const MOST_OF_IT = THREADS * 7 / 8;

    if local == THREADS / 2 {
        middle_block = block;
    }
    let middle = workgroupUniformLoad(&middle_block);
    let piled = scan(u32(block == middle && block < UNLISTED), local).total;
    let large = scan(u32(block == MANY_BLOCKS), local).total;
    return large == 0 && piled > MOST_OF_IT && count / THREADS * piled > tile_settings.bearable_crowd;
}

// Judges from a sample whether there is enough work for tiles to win.
@compute @workgroup_size(THREADS)
fn survey(@builtin(local_invocation_index) local: u32) {
    // Setting up a primitive costs a rasteriser about what this many pixels do.
    const SETUP_PIXELS = 32u;
    // Triangles cost a tile more than they cost the hardware, and sprites must make up for that.
    const TRIANGLE_PENALTY = 4.0;
    // A detailed pixel costs about this many plain ones, beside which setting up the tiles counts for less.
    const DETAIL_WEIGHT = 6u;

    let range = candidates();
    let count = range.y - range.x;
    var work = vec2u();
    var block = UNLISTED;
    if count > 0 {
        let primitive = primitive_at(range.x + min(u32((f32(local) + 0.5) / f32(THREADS) * f32(count)), count - 1));
        let rect = pixels_within(primitive.sprite.bounds, 0.0);
        block = home_block(primitive.sprite.bounds);
        work.x = min(u32((rect.end.x - rect.first.x) * (rect.end.y - rect.first.y)), 1u << 23) + SETUP_PIXELS;
        @if(details)
        if has_option(primitive.sprite.paint, MATERIAL_DETAILED) {
            work.x = min(work.x * DETAIL_WEIGHT, 1u << 23);
        }
        @if(triangles) {
            work = select(work.yx, work, primitive.index == NO_TRIANGLES);
        }
    }
    var gain = f32(scan(work.x, local).total);
    @if(triangles) {
        gain -= TRIANGLE_PENALTY * f32(scan(work.y, local).total);
    }
    let is_piled = is_one_pile(block, count, local);
    if local == 0 {
        let shown = camera.viewport.zw - camera.viewport.xy;
        tile_lists.work = max(gain, 0.0) / f32(THREADS) * f32(count);
        @if(sorted) let taken = select(0u, count, count <= tile_settings.capacity);
        @if(!sorted) let taken = min(count, tile_settings.capacity);
        tile_lists.nearest = range.y - 1;
        let is_enough = tile_lists.work >= tile_settings.least_layers * shown.x * shown.y;
        tile_lists.count = select(0u, taken, is_enough && !is_piled);
    }
}

@compute @workgroup_size(THREADS)
fn mark_lines(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var rank = item_of(thread, groups); rank < tile_lists.count; rank += threads_in_all(groups)) {
        let sprite = primitive_at(tile_lists.nearest - rank).sprite;
        let rect = pixels_within(sprite.bounds, SAMPLE_REACH);
        if is_empty(rect) {
            continue;
        }
        let first = vec2u(rect.first) / TILE_PIXELS;
        let last = vec2u(rect.end - 1) / TILE_PIXELS;
        atomicStore(&tile_lists.words[tiles_index(rank)], first.x | (first.y << 16));
        atomicStore(&tile_lists.words[tiles_index(rank) + 1], last.x | (last.y << 16));
        for (var column = first.x / BLOCK_TILES; column <= last.x / BLOCK_TILES; column++) {
            atomicOr(&tile_lists.words[column_start(column) + rank / 32], 1u << (rank % 32));
        }
        for (var row = first.y / BLOCK_TILES; row <= last.y / BLOCK_TILES; row++) {
            atomicOr(&tile_lists.words[row_start(row) + rank / 32], 1u << (rank % 32));
        }
        @if(blank_quads)
        if !sprite.is_blank_and_upright {
            mark_blocks(first / BLOCK_TILES, last / BLOCK_TILES);
        }
    }
}

fn mark_blocks(first: vec2u, last: vec2u) {
    for (var row = first.y; row <= last.y; row++) {
        for (var column = first.x; column <= last.x; column++) {
            atomicStore(&tile_lists.words[block_mark_index(vec2u(column, row))], 1);
        }
    }
}

fn bits_of_block(block: vec2u, word: u32) -> u32 {
    return tile_lists.words[column_start(block.x) + word] & tile_lists.words[row_start(block.y) + word];
}

fn entry_for(rank: u32, block: vec2u) -> u32 {
    let words = vec2u(tile_lists.words[tiles_index(rank)], tile_lists.words[tiles_index(rank) + 1]);
    let origin = block * BLOCK_TILES;
    let first = max(vec2u(words.x & 0xffff, words.x >> 16), origin) - origin;
    let last = min(vec2u(words.y & 0xffff, words.y >> 16) - origin, vec2u(BLOCK_TILES - 1));
    let touched = (vec2u(2) << last) - (vec2u(1) << first);
    return (rank << 8) | (touched.y << 4) | touched.x;
}

var<workgroup> first_entry: u32;

// One workgroup for each block.
@compute @workgroup_size(THREADS)
fn list_blocks(thread: Thread) {
    // Words for each thread between barriers.
    const RUN = 8u;

    let block = thread.group.xy;
    if thread.local == 0 {
        first_entry = (tile_lists.count + 31) / 32;
    }
    let words = workgroupUniformLoad(&first_entry);
    var count = 0u;
    for (var word = thread.local; word < words; word += THREADS) {
        count += countOneBits(bits_of_block(block, word));
    }
    let crowd = scan(count, thread.local).total;
    if thread.local == 0 {
        let first = atomicAdd(&tile_lists.entries, min(crowd, tile_settings.most_entries));
        atomicMax(&tile_lists.largest_crowd, crowd);
        atomicAdd(&tile_lists.busy_blocks, min(crowd, 1));
        tile_lists.words[part_index(block)] = first;
        tile_lists.words[part_index(block) + 1] = crowd;
        first_entry = select(first, tile_settings.most_entries, crowd == 0 || first + crowd >= tile_settings.most_entries);
    }
    var next_entry = workgroupUniformLoad(&first_entry);
    if next_entry == tile_settings.most_entries {
        return;
    }

    let run = min((words + THREADS - 1) / THREADS, RUN);
    for (var first_word = 0u; first_word < words; first_word += THREADS * run) {
        let mine = min(first_word + vec2u(thread.local, thread.local + 1) * run, vec2u(words));
        count = 0;
        for (var word = mine.x; word < mine.y; word++) {
            count += countOneBits(bits_of_block(block, word));
        }
        let found = scan(count, thread.local);
        var entry = next_entry + found.before;
        for (var word = mine.x; word < mine.y; word++) {
            for (var bits = bits_of_block(block, word); bits != 0; bits &= bits - 1) {
                tile_lists.words[entry_index(entry)] = entry_for(word * 32 + firstTrailingBit(bits), block);
                entry++;
            }
        }
        next_entry += found.total;
    }
}

// Takes the primitives away from the indirect draws.
@compute @workgroup_size(1)
fn decide() {
    // One tile's primitives are blended one after another, so a pile on a few tiles would leave the GPU idle.
    const FEWEST_BUSY_BLOCKS = 8u;
    const BLOCK_AREA = f32(BLOCK_PIXELS * BLOCK_PIXELS);

    let is_crowded = tile_lists.largest_crowd > max(tile_settings.bearable_crowd, tile_lists.entries / FEWEST_BUSY_BLOCKS);
    let is_shallow = tile_lists.work < tile_settings.least_layers_in_blocks * f32(tile_lists.busy_blocks) * BLOCK_AREA;
    if is_crowded || is_shallow || tile_lists.entries >= tile_settings.most_entries {
        tile_lists.count = 0;
    }
    if tile_lists.count == 0 {
        return;
    }
    tile_lists.composite = vec4u(3, 1, 0, 0);
    @if(mixed) {
        draws[0].instance_count = 0;
    }
    @if(!mixed) {
        var left = tile_lists.count;
        for (var back = 1u; back <= QUAD_LODS; back++) {
            let taken = min(left, draws[chunk.lod_count - back].instance_count);
            draws[chunk.lod_count - back].instance_count -= taken;
            left -= taken;
        }
    }
}
