// Blends translucent primitives in compute, from front to back, with one workgroup for each tile and a thread for each pixel.

import package::gpu::dispatch::{THREADS, Thread};
import package::gpu::scan::scan;
import package::render::camera::camera;
import package::render::compute_raster::layer::lay_over;
import package::render::compute_raster::primitive::{
    Blend, NO_TRIANGLES, Primitive, add_behind, blend_blank, blend_sprite, blend_triangles, primitive_at,
};
import package::render::compute_raster::samples::{SAMPLE_REACH, SampleMask, Samples, scene_samples};
import package::render::compute_raster::sprite::{Sprite, color_at_offset, from_middle, hit_sprite, middle_depth};
import package::render::compute_raster::tile_lists::{
    BLOCK_TILES, TILE_PIXELS, block_mark_index, entry_index, part_index, tile_lists, tile_settings,
};

// With half resolution, a thread has 2 by 2 pixels, and so a workgroup has 2 by 2 tiles.
@if(half_resolution) const SPAN = 2u;
@if(!half_resolution) const SPAN = 1u;
alias Blends = array<Blend, SPAN * SPAN>;

// Entries for each thread between barriers.
const RUN = 2u;
// As many as fit in 16 KiB, beside the rest.
@if(axes && !details && !volumes) const QUEUE = 72u;
@if(axes && (details || volumes)) const QUEUE = 64u;
@if(!axes && !details && !volumes) const QUEUE = 112u;
@if(!axes && (details || volumes)) const QUEUE = 88u;

var<workgroup> found: array<u32, THREADS * RUN>;
var<workgroup> queue: array<Primitive, QUEUE>;
var<workgroup> waiting: u32;
var<workgroup> still_clear: atomic<u32>;

// It blends the blocks that have this mark.
override HAS_MORE_THAN_BLANKS: u32;

@compute @workgroup_size(THREADS)
fn blend_tiles(thread: Thread) {
    let local = thread.local;
    let tile = thread.group.xy * SPAN;
    if tile_lists.count == 0 || tile_lists.words[block_mark_index(tile / BLOCK_TILES)] != HAS_MORE_THAN_BLANKS {
        return;
    }
    let part = part_index(tile / BLOCK_TILES);
    // A layer of its own must be written in full.
    @if(storage_target)
    if tile_lists.words[part + 1] == 0 {
        return;
    }
    // Each 32 threads take 8 by 4 places, and not 16 by 2, so that a small primitive keeps fewer of them busy.
    let place = vec2u(local % 8 + local / 32 % 2 * 8, local / 8 % 4 + local / 64 * 4);
    var blends: Blends;
    for (var own = 0u; own < SPAN * SPAN; own++) {
        let pixel = vec2i(tile * TILE_PIXELS + place * SPAN + vec2u(own % SPAN, own / SPAN));
        let wall = scene_samples(min(pixel, vec2i(camera.size) - 1));
        blends[own] = Blend(pixel, wall, vec3f(), Samples(f32(all(pixel < vec2i(camera.size)))));
    }

    let end = tile_lists.words[part] + tile_lists.words[part + 1];
    for (var first = tile_lists.words[part]; first < end; first += THREADS * RUN) {
        let count = find_primitives(vec2u(first, end), tile, local, is_clear(blends));
        for (var done = 0u; done < count; done += QUEUE) {
            if local < min(QUEUE, count - done) {
                queue[local] = primitive_at(found[done + local]);
            }
            workgroupBarrier();
            blend_queue(&blends, min(QUEUE, count - done));
            workgroupBarrier();
        }
    }
    for (var own = 0u; own < SPAN * SPAN; own++) {
        if all(blends[own].pixel < vec2i(camera.size)) {
            lay_over(blends[own].pixel, blends[own].light, 1.0 - blends[own].clear);
        }
    }
}

fn is_clear(blends: Blends) -> bool {
    @if(half_resolution) let clear = max(max(blends[0].clear, blends[1].clear), max(blends[2].clear, blends[3].clear));
    @if(!half_resolution) let clear = blends[0].clear;
    // Point lights have no bound.
    @if(lighting && point_lights) return any(clear > Samples());
    @if(lighting && !point_lights) return any(clear * (camera.light.most_gain * camera.light.most_light) > Samples(tile_settings.opaque_below));
    @if(!lighting) return any(clear * camera.light.most_gain > Samples(tile_settings.opaque_below));
}

// Lists those of the block's next entries that touch this tile, unless no pixel has any use for them.
fn find_primitives(entries: vec2u, tile: vec2u, local: u32, is_wanted: bool) -> u32 {
    let my_bits = vec2u((1u << SPAN) - 1) << (tile % BLOCK_TILES + vec2u(0, BLOCK_TILES));
    // Not a vector, to which FXC cannot store at an index that varies.
    var mine = array<u32, RUN>();
    var count = 0u;
    for (var index = entries.x + local * RUN; index < min(entries.x + (local + 1) * RUN, entries.y); index++) {
        let entry = tile_lists.words[entry_index(index)];
        if all((vec2u(entry) & my_bits) != vec2u()) {
            mine[count] = tile_lists.nearest - (entry >> 8);
            count++;
        }
    }
    if local == 0 {
        atomicStore(&still_clear, 0);
    }
    let scanned = scan(count, local);
    for (var index = 0u; index < count; index++) {
        found[scanned.before + index] = mine[index];
    }
    if is_wanted {
        atomicStore(&still_clear, 1);
    }
    workgroupBarrier();
    if local == 0 {
        waiting = scanned.total * atomicLoad(&still_clear);
    }
    return workgroupUniformLoad(&waiting);
}

fn blend_queue(blends: ptr<function, Blends>, count: u32) {
    for (var index = 0u; index < count && is_clear(*blends); index++) {
        let primitive = &queue[index];
        @if(half_resolution && fragment_effects)
        if is_large_picture(primitive.sprite) {
            blend_coarsely(blends, primitive.sprite, primitive.color);
            continue;
        }
        for (var own = 0u; own < SPAN * SPAN; own++) {
            if !may_touch(primitive.sprite.bounds, blends[own].pixel) {
                continue;
            }
            @if(triangles)
            if primitive.index != NO_TRIANGLES {
                blends[own] = blend_triangles(blends[own], primitive.index);
                continue;
            }
            @if(fragment_effects && blank_quads)
            if primitive.sprite.is_blank_and_upright {
                blends[own] = blend_blank(blends[own], primitive.sprite.bounds, middle_depth(primitive.sprite), primitive.color);
                continue;
            }
            blends[own] = blend_sprite(blends[own], primitive.sprite, primitive.color);
        }
    }
}

fn may_touch(bounds: vec4f, pixel: vec2i) -> bool {
    let center = vec2f(pixel) + 0.5;
    return all((center + SAMPLE_REACH >= bounds.xy) & (center - SAMPLE_REACH < bounds.zw));
}

fn is_large_picture(sprite: Sprite) -> bool {
    const LEAST_PIXELS = vec2f(48);

    let is_cut_out = unpack2x16unorm(sprite.paint.options.y).y > 0.0;
    return sprite.paint.basics.y != 0 && !is_cut_out && all(sprite.bounds.zw - sprite.bounds.xy >= LEAST_PIXELS);
}

// One colour serves all four pixels. Each still has its own depth test, so what stands in front keeps its outline.
fn blend_coarsely(blends: ptr<function, Blends>, sprite: Sprite, color: vec4f) {
    var shows: array<SampleMask, 4>;
    var shown_pixel = vec2i(-1);
    for (var own = 0u; own < 4; own++) {
        let pixel = blends[own].pixel;
        let hit = hit_sprite(sprite, pixel);
        shows[own] = hit.covered & (hit.how_near >= blends[own].wall) & SampleMask(may_touch(sprite.bounds, pixel));
        shown_pixel = select(shown_pixel, pixel, any(shows[own]));
    }
    if shown_pixel.x < 0 {
        return;
    }
    let middle = from_middle(sprite, blends[0].pixel) + 0.5;
    let painted = color_at_offset(sprite, color, min(shown_pixel, vec2i(camera.size) - 1), middle);
    for (var own = 0u; own < 4; own++) {
        blends[own] = add_behind(blends[own], shows[own], painted);
    }
}
