//! A bounding volume hierarchy over a collider's triangles, as `shaders/simulate/triangles.wgsl` walks it.
//!
//! Nodes lie in depth-first order. A leaf is one triangle's three corners, and a branch is the two ends of its box.
//! The `w` of a node's first sample counts its triangles, which tells a search how far to skip.

use glam::{Vec3, Vec4};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::Mesh;

type Triangle = [Vec3; 3];

/// In units of `spacing`, for a grid with `resolution` cells along its longest side.
pub(super) fn triangle_tree(mesh: &Mesh, spacing: f32, resolution: u32) -> Vec<Vec4> {
    let mut triangles = thinned(mesh, spacing, resolution);
    triangles.retain(|&[a, b, c]| (b - a).cross(c - a).length() > 1e-9);
    let mut samples = Vec::with_capacity(5 * triangles.len());
    if !triangles.is_empty() {
        add_node(&mut triangles, &mut samples);
    }
    samples
}

/// Each triangle of a tree, after the number of its first sample.
pub(super) fn leaves(tree: &[Vec4]) -> impl Iterator<Item = (u32, Triangle)> {
    let is_leaf = |node: usize| tree[node].w == 1.0;
    let after = move |&node: &usize| Some(node + if is_leaf(node) { 3 } else { 2 }).filter(|&next| next < tree.len());
    let nodes = std::iter::successors((!tree.is_empty()).then_some(0), after);
    nodes.filter(move |&node| is_leaf(node)).map(|node| (node as u32, [0, 1, 2].map(|it| tree[node + it].truncate())))
}

/// A scan's millions of triangles would make each sweep slow, for detail that is far below a cell.
fn thinned(mesh: &Mesh, spacing: f32, resolution: u32) -> Vec<Triangle> {
    const MOST_ERROR_IN_CELLS: f32 = 0.1;

    // Adding zero makes -0 and 0 the same bytes.
    let split: Vec<Vec3> = mesh.vertices.iter().map(|vertex| vertex.position / spacing + Vec3::ZERO).collect();
    let (count, remap) = meshopt::generate_vertex_remap(&split, Some(&mesh.indices));
    let positions = meshopt::remap_vertex_buffer(&split, count, &remap);
    let mut indices = meshopt::remap_index_buffer(Some(&mesh.indices), count, &remap);

    let most_triangles = 8 * resolution.pow(2) as usize;
    if mesh.triangle_count() > most_triangles {
        let vertices = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0)
            .expect("a position is three floats");
        let options = SimplifyOptions::ErrorAbsolute;
        indices = meshopt::simplify(&indices, &vertices, 3 * most_triangles, MOST_ERROR_IN_CELLS, options, None);
    }
    indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| positions[index as usize])).collect()
}

/// Splits at the median along the axis on which the triangles' centres are most spread out.
fn add_node(triangles: &mut [Triangle], samples: &mut Vec<Vec4>) {
    if let [triangle] = triangles {
        samples.extend(triangle.map(|corner| corner.extend(1.0)));
        return;
    }
    let (least, most) = bounds(triangles.iter().flatten().copied());
    samples.extend([least.extend(triangles.len() as f32), most.extend(0.0)]);

    let center = |&[a, b, c]: &Triangle| (a + b + c) / 3.0;
    let (least_center, most_center) = bounds(triangles.iter().map(center));
    let axis = (most_center - least_center).max_position();
    let middle = triangles.len() / 2;
    triangles.select_nth_unstable_by(middle, |p, q| center(p)[axis].total_cmp(&center(q)[axis]));
    let (lower, upper) = triangles.split_at_mut(middle);
    add_node(lower, samples);
    add_node(upper, samples);
}

fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(least, most), point| (least.min(point), most.max(point)))
}
