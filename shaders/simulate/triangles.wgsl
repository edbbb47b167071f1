// A mesh collider's triangles, in the bounding volume hierarchy that `src/assets/mesh/triangle_tree.rs` lays out.
//
// Nodes lie in depth-first order, and each knows where its subtree ends, so a search needs no stack.

import package::compile::tables::baked_at;

const BOX_SAMPLES = 2u;
const TRIANGLE_SAMPLES = 3u;

struct Node {
    least: vec3f,
    most: vec3f,
    is_triangle: bool,
    after: u32, // The first node that is not inside it.
}

fn node_at(sample: u32) -> Node {
    let first = baked_at(sample);
    let second = baked_at(sample + 1).xyz;
    let triangles = u32(first.w);
    let after = sample + triangles * TRIANGLE_SAMPLES + (triangles - 1) * BOX_SAMPLES;
    if triangles > 1 {
        return Node(first.xyz, second, false, after);
    }
    let third = baked_at(sample + 2).xyz;
    return Node(min(first.xyz, min(second, third)), max(first.xyz, max(second, third)), true, after);
}

// The way to a point from the nearest point of a triangle.
struct Separation {
    direction: vec3f,
    distance: f32,
    is_over_face: bool,
}

// A point within `tolerance` of the triangle counts as in front of it.
fn separation_from(triangle: u32, point: vec3f, tolerance: f32) -> Separation {
    let a = baked_at(triangle).xyz;
    let b = baked_at(triangle + 1).xyz;
    let c = baked_at(triangle + 2).xyz;
    let front = normalize(cross(b - a, c - a));
    let height = dot(point - a, front);
    let turns = vec3f(dot(cross(b - a, point - a), front), dot(cross(c - b, point - b), front), dot(cross(a - c, point - c), front));
    let offset = shorter(offset_from_edge(a, b, point), shorter(offset_from_edge(b, c, point), offset_from_edge(c, a, point)));
    if all(turns >= vec3f()) || length(offset) <= tolerance {
        let side = select(1.0, -1.0, height < -tolerance);
        return Separation(front * side, height * side, true);
    }
    return Separation(normalize(offset), length(offset), false);
}

fn offset_from_edge(start: vec3f, end: vec3f, point: vec3f) -> vec3f {
    let edge = end - start;
    return (point - start) - edge * saturate(dot(point - start, edge) / dot(edge, edge));
}

fn shorter(a: vec3f, b: vec3f) -> vec3f {
    return select(b, a, dot(a, a) < dot(b, b));
}

// The nearest triangle that is within `reach` of a point, or 0.
fn nearest_triangle(root: u32, point: vec3f, reach: f32) -> u32 {
    var nearest = 0u;
    var least = reach;
    let end = node_at(root).after;
    for (var sample = root; sample < end;) {
        let node = node_at(sample);
        let is_near = distance(point, clamp(point, node.least, node.most)) < least;
        if is_near && node.is_triangle {
            let apart = separation_from(sample, point, 0).distance;
            nearest = select(nearest, sample, apart < least);
            least = min(least, apart);
        }
        sample = select(node.after, sample + BOX_SAMPLES, is_near && !node.is_triangle);
    }
    return nearest;
}

// A search for the triangles that may be within `margin` of a line segment.
struct TriangleSearch {
    sample: u32,
    end: u32,
    start: vec3f,
    chord: vec3f,
    margin: f32,
}

// 0 when there are no more. Only this share of the segment counts.
fn next_triangle(search: ptr<function, TriangleSearch>, share: f32) -> u32 {
    let inverse = 1.0 / select(search.chord, vec3f(1e-20), abs(search.chord) < vec3f(1e-20));
    while search.sample < search.end {
        let sample = search.sample;
        let node = node_at(sample);
        let to_least = (node.least - search.margin - search.start) * inverse;
        let to_most = (node.most + search.margin - search.start) * inverse;
        let entries = min(to_least, to_most);
        let exits = max(to_least, to_most);
        let is_crossed = max(max(entries.x, entries.y), max(entries.z, 0.0)) <= min(min(exits.x, exits.y), min(exits.z, share));
        search.sample = select(node.after, sample + BOX_SAMPLES, is_crossed && !node.is_triangle);
        if is_crossed && node.is_triangle {
            return sample;
        }
    }
    return 0;
}
