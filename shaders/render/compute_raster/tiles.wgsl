// Blends translucent primitives in compute, from front to back, with one workgroup for each tile and a thread for each pixel.

import package::gpu::dispatch::{THREADS, Thread};
import package::gpu::scan::scan;
import package::render::camera::camera;
import package::render::compute_raster::layer::lay_over;
import package::render::compute_raster::primitive::{Blend, NO_TRIANGLES, Primitive, blend_sprite, blend_triangles, primitive_at};
import package::render::compute_raster::samples::{SAMPLE_REACH, Samples, scene_samples};
import package::render::compute_raster::tile_lists::{
    BLOCK_TILES, TILE_PIXELS, entry_index, part_index, tile_lists, tile_settings,
};

// Entries for each thread between barriers.
const RUN = 2u;
// As many as fit in 16 KiB, beside the rest.
@if(axes) const QUEUE = 72u;
@if(!axes) const QUEUE = 112u;

var<workgroup> found: array<u32, THREADS * RUN>;
var<workgroup> queue: array<Primitive, QUEUE>;
var<workgroup> waiting: u32;
var<workgroup> still_clear: atomic<u32>;

@compute @workgroup_size(THREADS)
fn blend_tiles(thread: Thread) {
    if tile_lists.count == 0 {
        return;
    }
    let local = thread.local;
    let tile = thread.group.xy;
    // Each 32 threads take 8 by 4 pixels, and not 16 by 2, so that a small primitive keeps fewer of them busy.
    let pixel = vec2i(tile * TILE_PIXELS + vec2u(local % 8 + local / 32 % 2 * 8, local / 8 % 4 + local / 64 * 4));
    let on_screen = all(pixel < vec2i(camera.size));
    var blend = Blend(pixel, scene_samples(min(pixel, vec2i(camera.size) - 1)), vec3f(), Samples(f32(on_screen)));

    let part = part_index(tile / BLOCK_TILES);
    let end = tile_lists.words[part] + tile_lists.words[part + 1];
    for (var first = tile_lists.words[part]; first < end; first += THREADS * RUN) {
        let count = find_primitives(vec2u(first, end), tile, local, is_clear(blend));
        for (var done = 0u; done < count; done += QUEUE) {
            if local < min(QUEUE, count - done) {
                queue[local] = primitive_at(found[done + local]);
            }
            workgroupBarrier();
            blend_queue(&blend, min(QUEUE, count - done));
            workgroupBarrier();
        }
    }
    if on_screen {
        lay_over(pixel, blend.light, 1.0 - blend.clear);
    }
}

fn is_clear(blend: Blend) -> bool {
    return any(blend.clear > Samples(tile_settings.opaque_below));
}

// Lists those of the block's next entries that touch this tile, unless no pixel has any use for them.
fn find_primitives(entries: vec2u, tile: vec2u, local: u32, is_wanted: bool) -> u32 {
    let my_bits = (0x1u << (tile.x % BLOCK_TILES)) | (0x10u << (tile.y % BLOCK_TILES));
    // Not a vector, to which FXC cannot store at an index that varies.
    var mine = array<u32, RUN>();
    var count = 0u;
    for (var index = entries.x + local * RUN; index < min(entries.x + (local + 1) * RUN, entries.y); index++) {
        let entry = tile_lists.words[entry_index(index)];
        if (entry & my_bits) == my_bits {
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

fn blend_queue(blend: ptr<function, Blend>, count: u32) {
    let center = vec2f(blend.pixel) + 0.5;
    for (var index = 0u; index < count && is_clear(*blend); index++) {
        let primitive = &queue[index];
        let bounds = primitive.sprite.bounds;
        if !all((center + SAMPLE_REACH >= bounds.xy) & (center - SAMPLE_REACH < bounds.zw)) {
            continue;
        }
        @if(triangles)
        if primitive.index != NO_TRIANGLES {
            blend_triangles(blend, primitive.index);
            continue;
        }
        blend_sprite(blend, primitive.sprite, primitive.color);
    }
}
