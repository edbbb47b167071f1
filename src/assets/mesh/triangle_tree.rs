//! A bounding volume hierarchy over a collider's triangles, as `shaders/simulate/triangles.wgsl` walks it.
//!
//! Nodes lie in depth-first order. A leaf is one triangle's three corners, and a branch is the two ends of its box.
//! The `w` of a node's first sample counts its triangles, which tells a search how far to skip.

use glam::{Vec3, Vec3Swizzles, Vec4};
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

fn add_node(triangles: &mut [Triangle], samples: &mut Vec<Vec4>) {
    if let [triangle] = triangles {
        samples.extend(triangle.map(|corner| corner.extend(1.0)));
        return;
    }
    let Aabb { least, most } = Aabb::of(triangles.iter().flatten().copied());
    samples.extend([least.extend(triangles.len() as f32), most.extend(0.0)]);

    let (axis, lower_count) = cheapest_split(triangles);
    triangles.select_nth_unstable_by(lower_count, |p, q| center(p)[axis].total_cmp(&center(q)[axis]));
    let (lower, upper) = triangles.split_at_mut(lower_count);
    add_node(lower, samples);
    add_node(upper, samples);
}

/// An axis, and how many triangles go to its lower side, by the surface area heuristic. That keeps long triangles apart
/// from small ones, as a split at the median does not.
fn cheapest_split(triangles: &[Triangle]) -> (usize, usize) {
    const BINS: usize = 16;

    let centers = Aabb::of(triangles.iter().map(center));
    let bins_a_cell = BINS as f32 / (centers.most - centers.least).max(Vec3::splat(1e-6));
    let mut bins = [[TriangleBin::EMPTY; BINS]; 3];
    for triangle in triangles {
        let own = TriangleBin { bounds: Aabb::of(triangle.iter().copied()), count: 1 };
        let place = (center(triangle) - centers.least) * bins_a_cell;
        for (axis, bins) in bins.iter_mut().enumerate() {
            let bin = &mut bins[(place[axis] as usize).min(BINS - 1)];
            *bin = bin.joined(own);
        }
    }

    // Lopsided splits could make the tree as deep as it is large.
    let fewest = triangles.len().div_ceil(32);
    let mut cheapest = (f32::INFINITY, 0, triangles.len() / 2);
    for (axis, bins) in bins.iter().enumerate() {
        for first_upper in (1..BINS).filter(|&bin| bins[bin].count > 0) {
            let sides = [&bins[..first_upper], &bins[first_upper..]];
            let [lower, upper] = sides.map(|side| side.iter().copied().fold(TriangleBin::EMPTY, TriangleBin::joined));
            let cost = lower.cost() + upper.cost();
            if lower.count.min(upper.count) >= fewest && cost < cheapest.0 {
                cheapest = (cost, axis, lower.count);
            }
        }
    }
    (cheapest.1, cheapest.2)
}

fn center(&[a, b, c]: &Triangle) -> Vec3 {
    (a + b + c) / 3.0
}

#[derive(Clone, Copy)]
struct Aabb {
    least: Vec3,
    most: Vec3,
}

impl Aabb {
    const EMPTY: Self = Self { least: Vec3::INFINITY, most: Vec3::NEG_INFINITY };

    fn of(points: impl Iterator<Item = Vec3>) -> Self {
        points.map(|point| Self { least: point, most: point }).fold(Self::EMPTY, Self::joined)
    }

    fn joined(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}

#[derive(Clone, Copy)]
struct TriangleBin {
    bounds: Aabb,
    count: usize,
}

impl TriangleBin {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, count: 0 };

    fn joined(self, other: Self) -> Self {
        Self { bounds: self.bounds.joined(other.bounds), count: self.count + other.count }
    }

    /// A search has a width of its own, so it meets even a box that has no area.
    fn cost(self) -> f32 {
        const SEARCH_CELLS: f32 = 0.5;

        let sides = self.bounds.most - self.bounds.least + SEARCH_CELLS;
        sides.dot(sides.yzx()) * self.count as f32
    }
}
