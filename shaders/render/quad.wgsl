// A quad's shape: how large it looks, how far it grows for its smooth edges, and the outline of its sprite.

import package::compile::materials::{fringe_of, material_at};
import package::render::atlas::cell_at;
import package::render::camera::{camera, distance_along_view, project, step_on_screen};
import package::render::instance::{Instance, radius_of, shape_of};
import package::render::mesh_vertex::{OUTLINE_CORNER, Vertex};
import package::render::paint::frames_shown;

// How many pixels a metre takes up at a position, across the line of sight.
fn pixels_a_metre_at(position: vec3f) -> f32 {
    return camera.pixels_per_metre.y * abs(project(position).w);
}

// Where its sides are nearly parallel on the screen, a fringe of one pixel reaches far along them. So it counts as at
// least half as many pixels as it is long, up to this many. That keeps the fringe to a pixel, or an eighth of its length.
const SLIVER_PIXELS = 4.0;

// The pixels between its left and right edges, and between its top and bottom ones.
fn quad_pixels(instance: Instance) -> vec2f {
    @if(axes)
    if instance.has_axes {
        // Edge on, its fringe would otherwise reach for ever.
        const MOST_FORESHORTENING = 16.0;

        let clip = camera.clip_from_world * vec4f(instance.position, 1);
        if clip.w < 1e-6 {
            return vec2f(1e4);
        }
        let across = step_on_screen(clip, instance.axes.near_side);
        let along = step_on_screen(clip, instance.axes.reach);
        let seen = abs(determinant(mat2x2f(across, along))) / max(vec2f(length(along), length(across)), vec2f(1e-12));
        let face_on = vec2f(length(instance.axes.near_side), length(instance.axes.reach)) * pixels_a_metre_at(instance.position);
        let as_sliver = min(vec2f(length(across), length(along)), vec2f(SLIVER_PIXELS));
        return max(2.0 * max(seen, face_on / MOST_FORESHORTENING), as_sliver);
    }
    return shape_of(instance) * (instance.size * pixels_a_metre_at(instance.position));
}

// What a quad's sides are multiplied by to take in its fringe.
fn growth(instance: Instance, pixels: vec2f) -> vec2f {
    @if(antialiased) return 1.0 + 2.0 * fringe_of(material_at(instance.material)) / max(pixels, vec2f(2e-4));
    @if(!antialiased) return vec2f(1);
}

// Where a vertex lies on its quad, which without its fringe runs from -0.5 to 0.5, with y up.
fn place_on_quad(instance: Instance, vertex: Vertex, pixels: vec2f) -> vec2f {
    let grown = growth(instance, pixels);
    @if(outlines)
    if vertex.faces_camera >= OUTLINE_CORNER {
        return outline_corner(instance, vertex.faces_camera - OUTLINE_CORNER, pixels, 0.5 * grown);
    }
    return vertex.position.xy * grown;
}

// The eight go round anticlockwise, two to a quadrant. None lies beyond `limit`.
fn outline_corner(instance: Instance, corner: u32, pixels: vec2f, limit: vec2f) -> vec2f {
    let frames = frames_shown(instance);
    var cell = cell_at(frames.x);
    @if(blended_frames) {
        cell.sides = max(cell.sides, cell_at(frames.y).sides);
        cell.diagonals = max(cell.diagonals, cell_at(frames.y).diagonals);
    }
    // A mip level spreads the picture by one and a half of its texels, each of which is up to two pixels wide.
    var spread = max(3.0 / pixels - 1.5 / cell.size, vec2f()) + (limit - 0.5);
    // `pixels` is for its centre. Its far end may have fewer, and from close by next to none.
    @if(axes)
    if instance.has_axes {
        spread += select(3.0 / pixels, vec2f(1), distance_along_view(instance.position) < 4.0 * radius_of(instance, true));
    }

    let quadrant = corner / 2;
    let is_mirrored = vec2(quadrant == 1 || quadrant == 2, quadrant >= 2);
    let sides = min(select(cell.sides.xy, cell.sides.zw, is_mirrored) + spread, limit);
    let diagonal = min(cell.diagonals[quadrant] + spread.x + spread.y, sides.x + sides.y);
    let place = select(vec2f(diagonal - sides.y, sides.y), vec2f(sides.x, diagonal - sides.x), corner % 2 == quadrant % 2);
    return select(place, -place, is_mirrored);
}
