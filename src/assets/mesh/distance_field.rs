//! Bakes the distance to a mesh onto a grid, for colliders.
//!
//! Particles hit the triangles themselves. The grid tells most of them at once that none is near, tells a liquid which
//! one is, and lets flocks see the mesh from afar. Its distance has no sign, so it works for open sheets and
//! tangled meshes as well as closed ones.

use std::borrow::Cow;

use glam::{IVec3, UVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::{
    Mesh,
    triangle_tree::{leaves, triangle_tree},
};
use crate::gpu::cores::on_spare_cores;

#[derive(Clone)]
pub(crate) struct DistanceField {
    /// Grid points along each axis. The grid is centred on the mesh.
    pub points: UVec3,
    /// The distance between them, where the mesh's diameter is 1.
    pub spacing: f32,
    /// In units of the spacing, with x varying fastest.
    pub distances: Vec<f32>,
    /// For each of those, where its triangle is in the tree.
    pub triangles: Vec<u32>,
    /// The triangles, in the same units.
    pub tree: Vec<Vec4>,
}

/// Grid points this near to a triangle get their exact distance from it.
pub(crate) const BAND: f32 = 2.0;

impl Mesh {
    pub(crate) fn distance_field(&self, resolution: u32) -> Cow<'_, DistanceField> {
        match self.distances.get_or_init(|| (resolution, DistanceField::bake(self, resolution))) {
            (kept, field) if *kept == resolution => Cow::Borrowed(field),
            _ => Cow::Owned(DistanceField::bake(self, resolution)),
        }
    }
}

impl DistanceField {
    /// With `resolution` cells along the mesh's longest side.
    pub fn bake(mesh: &Mesh, resolution: u32) -> Self {
        let reach = mesh.triangles().flatten().fold(Vec3::ZERO, |reach, vertex| reach.max(vertex.position.abs()));
        let spacing = 2.0 * reach.max_element() / resolution as f32;
        let middle = (reach / spacing + BAND).ceil();
        let mut grid = Grid::new((2.0 * middle + 1.0).as_ivec3());
        let tree = triangle_tree(mesh, spacing, resolution);
        let triangles: Vec<_> =
            leaves(&tree).map(|(triangle, corners)| (triangle, corners.map(|it| it + middle))).collect();
        grid.add_all(&triangles);
        grid.spread();
        let (distances, triangles) = grid.nearest.iter().map(|it| (it.offset.length(), it.triangle)).unzip();
        Self { points: grid.size.as_uvec3(), spacing, distances, triangles, tree }
    }
}

struct Grid {
    size: IVec3,
    /// For each grid point.
    nearest: Vec<Nearest>,
}

/// The nearest point of the mesh found so far.
#[derive(Clone, Copy)]
struct Nearest {
    offset: Vec3,
    triangle: u32,
}

impl Nearest {
    fn offer(&mut self, offset: Vec3, triangle: u32) {
        if offset.length_squared() < self.offset.length_squared() {
            *self = Self { offset, triangle };
        }
    }
}

/// Some layers of a grid along z, which one thread fills.
struct Slab<'a> {
    first: IVec3,
    last: IVec3,
    strides: IVec3,
    nearest: &'a mut [Nearest],
}

impl Slab<'_> {
    fn add(&mut self, corners: [Vec3; 3], triangle: u32) {
        let [a, b, c] = corners;
        let least = a.min(b).min(c);
        let most = a.max(b).max(c);
        let first = (least - BAND).ceil().as_ivec3().max(self.first);
        let last = (most + BAND).floor().as_ivec3().min(self.last);
        if first.z > last.z {
            return;
        }
        // A long, slanting triangle's box is mostly empty, so it is cut across its longest edge.
        if (most - least).max_element() > 16.0 {
            let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter();
            let [a, b, c] = turns.max_by(|p, q| p[0].distance(p[1]).total_cmp(&q[0].distance(q[1]))).unwrap_or(corners);
            self.add([a, a.midpoint(b), c], triangle);
            return self.add([a.midpoint(b), b, c], triangle);
        }
        let center = least.midpoint(most);
        let radius = least.distance(most) / 2.0;
        for (z, y) in (first.z..=last.z).flat_map(|z| (first.y..=last.y).map(move |y| (z, y))) {
            for x in first.x..=last.x {
                let point = IVec3::new(x, y, z).as_vec3();
                let best = &mut self.nearest[(IVec3::new(x, y, z) - self.first).dot(self.strides) as usize];
                if point.distance(center) - radius < best.offset.length() {
                    best.offer(nearest_on_triangle(corners, point) - point, triangle);
                }
            }
        }
    }
}

impl Grid {
    fn new(size: IVec3) -> Self {
        let none = Nearest { offset: Vec3::splat(1e9), triangle: 0 };
        Self { size, nearest: vec![none; size.element_product() as usize] }
    }

    fn strides(&self) -> IVec3 {
        IVec3::new(1, self.size.x, self.size.x * self.size.y)
    }

    /// Gives the grid points round each triangle their distance from it.
    fn add_all(&mut self, triangles: &[(u32, [Vec3; 3])]) {
        const LAYERS: i32 = 4;

        let size = self.size;
        let strides = self.strides();
        let fill = |(number, nearest): (usize, &mut [Nearest])| {
            let first = IVec3::Z * (number as i32 * LAYERS);
            let last = size.with_z(size.z.min(first.z + LAYERS)) - 1;
            let mut slab = Slab { first, last, strides, nearest };
            for &(triangle, corners) in triangles {
                slab.add(corners, triangle);
            }
        };
        on_spare_cores(|| self.nearest.par_chunks_mut((strides.z * LAYERS) as usize).enumerate().for_each(fill));
    }

    /// Hands nearest points on from neighbour to neighbour, both ways along each axis.
    fn spread(&mut self) {
        let count = self.size.element_product();
        for axis in [0, 1, 2, 0, 1] {
            let stride = self.strides()[axis];
            let side = self.size[axis];
            let step = Vec3::AXES[axis];
            let pairs = (0..count).filter(|index| index / stride % side > 0);
            for index in pairs.clone() {
                let Nearest { offset, triangle } = self.nearest[(index - stride) as usize];
                self.nearest[index as usize].offer(offset - step, triangle);
            }
            for index in pairs.rev() {
                let Nearest { offset, triangle } = self.nearest[index as usize];
                self.nearest[(index - stride) as usize].offer(offset + step, triangle);
            }
        }
    }
}

fn nearest_on_triangle([a, b, c]: [Vec3; 3], point: Vec3) -> Vec3 {
    let edges = [(a, b), (b, c), (c, a)];
    let normal = (b - a).cross(c - a);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return point - (point - a).project_onto(normal);
    }
    let on_edges = edges.map(|(from, to)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0))
    });
    on_edges.into_iter().min_by(|p, q| p.distance_squared(point).total_cmp(&q.distance_squared(point))).unwrap_or(a)
}
