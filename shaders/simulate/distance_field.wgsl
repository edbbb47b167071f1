// The grid round a mesh collider, which `src/assets/mesh/distance_field.rs` bakes. Lengths are in its cells.

import package::compile::tables::{baked_at, tables};
import package::simulate::triangles::{Separation, nearest_triangle, separation_from};

// A grid point's distance is exact up to this. Beyond, it may be a little too long.
const EXACT_CELLS = 2.0;
// Distances that differ by less than this are the same.
const ROUNDING = 1e-3;
// These bits make a triangle's number a normal float, which a texture keeps as it is.
const AS_A_FLOAT = 0x40000000u;

// The cell that is nearest to a point. In each matrix a column is one side along z, in which x varies fastest.
struct FieldCell {
    distances: mat2x4f,
    triangles: mat2x4f, // The nearest to each corner, measured from `tree`.
    tree: u32,
    share: vec3f, // Of the way across it.
    outside: f32, // How far the point is from the grid.
}

// Each sample has a distance and a triangle for two grid points along x.
fn field_cell_at(row: u32, local: vec3f) -> FieldCell {
    let points = tables.colliders[row].grid_points;
    let last = vec3f(points - 1);
    let inside = clamp(local + 0.5 * last, vec3f(), last);
    let corner = min(vec3u(inside), points - 2);
    let near = tables.colliders[row].first_sample + corner.x + points.x * (corner.y + points.y * corner.z);
    let far = near + points.x * points.y;
    let edges = mat4x4f(baked_at(near), baked_at(near + points.x), baked_at(far), baked_at(far + points.x));
    return FieldCell(
        mat2x4f(vec4f(edges[0].xy, edges[1].xy), vec4f(edges[2].xy, edges[3].xy)),
        mat2x4f(vec4f(edges[0].zw, edges[1].zw), vec4f(edges[2].zw, edges[3].zw)),
        tables.colliders[row].tree,
        inside - vec3f(corner),
        distance(inside, local + 0.5 * last),
    );
}

// No triangle is nearer to the point than this.
fn least_distance_in(cell: FieldCell) -> f32 {
    let across = cell.share.x - vec4f(0, 1, 0, 1);
    let up = cell.share.y - vec4f(0, 0, 1, 1);
    var least = vec4f();
    for (var side = 0; side < 2; side++) {
        let deep = cell.share.z - f32(side);
        let certain = max(min(cell.distances[side], vec4f(EXACT_CELLS)), 0.9 * cell.distances[side]);
        least = max(least, certain - sqrt(across * across + up * up + deep * deep));
    }
    return length(vec2f(max(max(least.x, least.y), max(least.z, least.w)), cell.outside)) - ROUNDING;
}

fn blend_distances(cell: FieldCell) -> Separation {
    let share = cell.share;
    let square = mix(cell.distances[0], cell.distances[1], share.z);
    let weights = vec4f(1.0 - share.x, share.x, 1.0 - share.x, share.x) * vec4f(1.0 - share.yy, share.yy);
    let slope = vec3f(
        mix(square.y - square.x, square.w - square.z, share.y),
        mix(square.z - square.x, square.w - square.y, share.x),
        dot(cell.distances[1] - cell.distances[0], weights),
    );
    return Separation(direction_of(slope), length(vec2f(dot(square, weights), cell.outside)), false);
}

// From the whole mesh, to within about `tolerance`.
//
// A search of the tree meets hundreds of nodes, one after another. The corners' own triangles nearly always make that needless.
fn separation_in(cell: FieldCell, local: vec3f, tolerance: f32) -> Separation {
    // No triangle passes through a cell from this far.
    const SMOOTH_CELLS = 2.0;

    let blended = blend_distances(cell);
    if blended.distance >= SMOOTH_CELLS {
        return blended;
    }
    var nearest = Separation(vec3f(), 1e30, false);
    for (var corner = 0u; corner < 8; corner++) {
        let apart = separation_from(triangle_at(cell, corner), local, ROUNDING);
        if apart.distance < nearest.distance {
            nearest = apart;
        }
    }
    if nearest.is_over_face {
        return nearest;
    }
    let least = least_distance_in(cell);
    if nearest.distance <= least + tolerance {
        let smoothed = blend_tangents(cell, local);
        return Separation(smoothed.direction, clamp(smoothed.distance, least, nearest.distance), false);
    }
    let nearer = nearest_triangle(cell.tree, local, nearest.distance);
    if nearer == 0 {
        return nearest;
    }
    return separation_from(nearer, local, ROUNDING);
}

fn triangle_at(cell: FieldCell, corner: u32) -> u32 {
    return cell.tree + (bitcast<u32>(cell.triangles[corner / 4][corner % 4]) - AS_A_FLOAT);
}

// Small triangles slip between the corners, and to jump from one that is found to the next would keep a liquid astir. The
// planes that touch the mesh nearest to each corner give an answer with no jumps.
fn blend_tangents(cell: FieldCell, local: vec3f) -> Separation {
    var sum = vec4f();
    for (var corner = 0u; corner < 8; corner++) {
        let from_corner = cell.share - vec3f(vec3u(corner, corner / 2, corner / 4) % 2);
        let weights = 1.0 - abs(from_corner);
        let tangent = separation_from(triangle_at(cell, corner), local - from_corner, ROUNDING);
        let height = tangent.distance + dot(tangent.direction, from_corner);
        sum += vec4f(tangent.direction, height) * (sign(height) * weights.x * weights.y * weights.z);
    }
    return Separation(direction_of(sum.xyz), sum.w, false);
}

fn direction_of(slope: vec3f) -> vec3f {
    return select(vec3f(0, 1, 0), normalize(slope), dot(slope, slope) > 1e-12);
}
