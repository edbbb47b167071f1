// A visibility buffer for small opaque meshes that are lit.
//
// A crowd covers each pixel many times over, and a wave that draws it waits for whichever thread has just hit one. So a
// sample keeps only which triangle is nearest, and a pass over the picture then lights each one that shows.
// As in the indirect draws, a tie in depth goes by the order of the list, which is not set.

import package::render::camera::{camera, pixel_index};
import package::render::compute_raster::meshes::{MeshTriangle, clip_from_mesh_of, color_at_pixel, mesh_triangle, record_of};
import package::render::compute_raster::opaque::{SAMPLE_COUNT, SAMPLE_WORDS, UNSHADED, encode_color, nearest, write_samples};
import package::render::compute_raster::samples::Hit;
import package::render::compute_raster::triangle::edges_at;
import package::render::instance::{Instance, listed_instance};

// A triangle's name is one word: its instance's place, and its own number.
const MOST_TRIANGLES = 512u;
const ROUND_PLACES = 8388608u;
// A list that has more places is drawn and shaded in several rounds.
override ROUND: u32;

fn write_triangle(instance: Instance, triangle: MeshTriangle, pixel: vec2i, hit: Hit) {
    // Only alpha is used, so the compiler leaves out the light.
    @if(cutouts)
    if color_at_pixel(instance, triangle, pixel, edges_at(triangle.on_screen, vec2f(pixel))).a < 0.0 {
        return;
    }
    write_samples(pixel, hit, instance.place % ROUND_PLACES * MOST_TRIANGLES + triangle.number, UNSHADED);
}

@compute @workgroup_size(16, 16)
fn shade_triangles(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= vec2i(camera.size)) {
        return;
    }
    var has_color = false;
    var last_name = 0u;
    var color = 0u;
    for (var sample = 0u; sample < SAMPLE_COUNT; sample++) {
        let word = (pixel_index(pixel) * SAMPLE_COUNT + sample) * SAMPLE_WORDS;
        let how_near = nearest.words[word + 1];
        if (how_near & UNSHADED) == 0 {
            continue;
        }
        let name = nearest.words[word];
        if !has_color || name != last_name {
            color = encode_color(color_of_triangle(name, pixel));
            has_color = true;
            last_name = name;
        }
        nearest.words[word] = color;
        nearest.words[word + 1] = how_near & ~UNSHADED;
    }
}

fn color_of_triangle(name: u32, pixel: vec2i) -> vec3f {
    let place = ROUND * ROUND_PLACES + name / MOST_TRIANGLES;
    let instance = listed_instance(place);
    let triangle = mesh_triangle(record_of(place), name % MOST_TRIANGLES, clip_from_mesh_of(instance));
    let color = color_at_pixel(instance, triangle, pixel, edges_at(triangle.on_screen, vec2f(pixel)));
    return max(color.rgb, vec3f());
}
