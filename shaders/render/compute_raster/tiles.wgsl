// Blends deep stacks of translucent quads in compute, from front to back, one workgroup for each tile.
//
// Each column of tiles and each row has one bit for every quad. A tile's quads are those in both its
// column and its row, already in order. Unlike a list for each tile, that can never overflow.

import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::scan::scan;
import package::render::camera::{PixelRect, camera, is_empty, nearness, scene_nearness};
import package::render::compute_raster::layer::lay_over;
import package::render::draw_args::draws;
import package::render::instance::{instances, unpack_instance};
import package::render::sprite::{Sprite, sprite_bounds, sprite_color_at_pixel, sprite_covers, sprite_of};
import package::render::surface::billboard_color;
import package::render::survivor::bins;
import package::storage::rings::chunk;

const TILE = 16;

struct TileSettings {
    words_per_line: u32,
    opaque_below: f32, // Once less than this gets through, what is behind cannot change the picture.
}

// Which quads compute draws: the last `count` of the list. Of a sorted list that is all or none.
struct TilePlan {
    nearest: u32, // Its place in the list of instances.
    count: u32,
    tiles_covered: f32, // Summed over the quads.
    too_crowded: u32,
    composite: vec4u, // A drawIndirect record, so that an empty layer is not blended in.
}

@group(0) @binding(36) var<uniform> tile_settings: TileSettings;
@if(planning) @group(0) @binding(37) var<storage, read_write> plan: TilePlan;
@if(!planning) @group(0) @binding(37) var<storage> plan: TilePlan;
@if(marking) @group(0) @binding(38) var<storage, read_write> lines: array<atomic<u32>>;
@if(!marking) @group(0) @binding(38) var<storage> lines: array<u32>;

fn tile_counts() -> vec2i {
    return (vec2i(camera.size) + TILE - 1) / TILE;
}

fn column_start(column: i32) -> u32 {
    return u32(column) * tile_settings.words_per_line;
}

fn row_start(row: i32) -> u32 {
    return column_start(tile_counts().x + row);
}

fn quads_in_tile(tile: vec2i, word: u32) -> u32 {
    return lines[column_start(tile.x) + word] & lines[row_start(tile.y) + word];
}

fn bounds_at(place: u32) -> PixelRect {
    return sprite_bounds(sprite_of(unpack_instance(instances[place])), 0.0);
}

// The quad is the last mesh.
@if(outlines) const QUAD_LODS = 2u;
@if(!outlines) const QUAD_LODS = 1u;

struct Run {
    start: u32,
    count: u32,
}

fn quads_in_list() -> Run {
    let start = bins[chunk.lod_count - QUAD_LODS].start;
    return Run(start, bins[chunk.lod_count - 1].start + bins[chunk.lod_count - 1].count - start);
}

// Judges from a sample whether the stacks are deep enough, and the quads large enough, for tiles to win.
@compute @workgroup_size(THREADS)
fn survey(@builtin(local_invocation_index) local: u32) {
    const SAMPLES_EACH = 4u;
    const LEAST_LAYERS = 4.0;
    // Finding a quad costs each tile 1/32 of a word, which must stay small beside the pixels that it fills.
    const LEAST_PIXELS_PER_TILE = 1.0 / 256;

    let quads = quads_in_list();
    var pixels = 0u;
    var tiles = 0u;
    for (var index = 0u; index < SAMPLES_EACH && quads.count > 0; index++) {
        let share = (f32(local * SAMPLES_EACH + index) + 0.5) / f32(THREADS * SAMPLES_EACH);
        let rect = bounds_at(quads.start + min(u32(share * f32(quads.count)), quads.count - 1));
        let size = rect.end - rect.first;
        pixels += min(u32(size.x * size.y), 1u << 21);
        tiles += u32((size.x / TILE + 1) * (size.y / TILE + 1));
    }
    let means = vec2f(f32(scan(pixels, local).total), f32(scan(tiles, local).total)) / f32(THREADS * SAMPLES_EACH);
    if local == 0 {
        let deep = means.x * f32(quads.count) >= LEAST_LAYERS * camera.size.x * camera.size.y;
        let large = means.x >= LEAST_PIXELS_PER_TILE * f32(tile_counts().x * tile_counts().y);
        let count = select(0u, min(quads.count, 32 * tile_settings.words_per_line), deep && large);
        plan = TilePlan(quads.start + quads.count - 1, count, means.y * f32(count), 0, vec4u());
    }
}

@compute @workgroup_size(THREADS)
fn mark_lines(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var quad = item_of(thread, groups); quad < plan.count; quad += threads_in_all(groups)) {
        let rect = bounds_at(plan.nearest - quad);
        if is_empty(rect) {
            continue;
        }
        for (var column = rect.first.x / TILE; column * TILE < rect.end.x; column++) {
            atomicOr(&lines[column_start(column) + quad / 32], 1u << (quad % 32));
        }
        for (var row = rect.first.y / TILE; row * TILE < rect.end.y; row++) {
            atomicOr(&lines[row_start(row) + quad / 32], 1u << (quad % 32));
        }
    }
}

// One tile's quads are blended one after another, so a pile on a few tiles would leave the GPU idle.
@compute @workgroup_size(8, 8)
fn check_crowding(@builtin(global_invocation_id) id: vec3u) {
    const SAMPLES = 64u;
    const ALWAYS_BEARABLE = 4096.0;
    const FEWEST_BUSY_TILES = 64.0;

    let tile = vec2i(id.xy);
    if plan.count == 0 || any(tile >= tile_counts()) {
        return;
    }
    let words = (plan.count + 31) / 32;
    let stride = (words + SAMPLES - 1) / SAMPLES;
    var crowd = 0u;
    for (var word = 0u; word < words; word += stride) {
        crowd += countOneBits(quads_in_tile(tile, word)) * stride;
    }
    if f32(crowd) > max(ALWAYS_BEARABLE, plan.tiles_covered / FEWEST_BUSY_TILES) {
        plan.too_crowded = 1;
    }
}

// Takes the quads away from the indirect draw.
@compute @workgroup_size(1)
fn decide() {
    if plan.too_crowded != 0 {
        plan.count = 0;
    } else if plan.count > 0 {
        var left = plan.count;
        for (var back = 1u; back <= QUAD_LODS; back++) {
            let taken = min(left, draws[chunk.lod_count - back].instance_count);
            draws[chunk.lod_count - back].instance_count -= taken;
            left -= taken;
        }
        plan.composite = vec4u(3, 1, 0, 0);
    }
}

struct Queued {
    color: vec4f,
    rect: PixelRect,
    @if(spin || fragment_effects) sprite: Sprite,
    how_near: u32,
}

const QUEUE = 96u;

var<workgroup> queue: array<Queued, QUEUE>;
var<workgroup> waiting: u32;
var<workgroup> still_clear: atomic<u32>;

@compute @workgroup_size(TILE, TILE)
fn blend_tiles(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) local: u32,
) {
    // Words for each thread between barriers.
    const RUN = 4u;

    let pixel = vec2i(id.xy);
    let tile = vec2i(group.xy);
    let on_screen = all(pixel < vec2i(camera.size));
    let wall = scene_nearness(min(pixel, vec2i(camera.size) - 1));
    let words = (plan.count + 31) / 32;
    var color = vec3f();
    var clear = 1.0;

    for (var first_word = 0u; first_word < words; first_word += THREADS * RUN) {
        let my_first = first_word + local * RUN;
        // Not a vector, to which FXC cannot store at an index that varies.
        var bits = array<u32, RUN>();
        var in_my_run = 0u;
        for (var word = 0u; word < RUN && my_first + word < words; word++) {
            bits[word] = quads_in_tile(tile, my_first + word);
            in_my_run += countOneBits(bits[word]);
        }
        if local == 0 {
            atomicStore(&still_clear, 0);
        }
        let found = scan(in_my_run, local);
        if on_screen && clear > tile_settings.opaque_below {
            atomicStore(&still_clear, 1);
        }
        workgroupBarrier();
        if local == 0 {
            waiting = found.total * atomicLoad(&still_clear);
        }
        let total = workgroupUniformLoad(&waiting);

        var place = found.before;
        var word = 0u;
        for (var first = 0u; first < total; first += QUEUE) {
            while word < RUN && place < first + QUEUE {
                if bits[word] == 0 {
                    word++;
                    continue;
                }
                queue[place - first] = queued(plan.nearest - (my_first + word) * 32 - firstTrailingBit(bits[word]));
                bits[word] &= bits[word] - 1;
                place++;
            }
            workgroupBarrier();
            for (var index = 0u; index < min(QUEUE, total - first) && clear > tile_settings.opaque_below; index++) {
                let quad = &queue[index];
                var covered = all((pixel >= quad.rect.first) & (pixel < quad.rect.end)) && quad.how_near >= wall;
                @if(spin) {
                    covered = covered && sprite_covers(quad.sprite, pixel);
                }
                if covered {
                    @if(!fragment_effects) let own = quad.color;
                    @if(fragment_effects) let own = max(sprite_color_at_pixel(quad.sprite, quad.color, pixel), vec4f());
                    color += clear * own.rgb;
                    clear *= 1.0 - own.a;
                }
            }
            workgroupBarrier();
        }
    }
    if on_screen {
        lay_over(pixel, vec4f(color, 1.0 - clear));
    }
}

fn queued(place: u32) -> Queued {
    let instance = unpack_instance(instances[place]);
    let sprite = sprite_of(instance);
    var quad: Queued;
    quad.color = billboard_color(instance);
    quad.rect = sprite_bounds(sprite, 0.0);
    quad.how_near = nearness(sprite.depth);
    @if(spin || fragment_effects) {
        quad.sprite = sprite;
    }
    return quad;
}
