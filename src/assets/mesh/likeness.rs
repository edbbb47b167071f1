//! Judges a level of detail by its colours, in small pictures from six sides.
//!
//! A window or a label is often a shell of its own, just above the surface. The least move of that surface can bury it,
//! which the simplifier's distances do not show.

use glam::{IVec2, Vec3, Vec3Swizzles, ivec2, vec3};

use super::Vertex;

const SIDE: i32 = 64;

/// The colour of the nearest triangle at each pixel.
struct Picture(Vec<Option<(f32, Vec3)>>);

pub(super) struct Likeness([Picture; 6]);

impl Likeness {
    pub fn of(vertices: &[Vertex], indices: &[u32]) -> Self {
        Self(std::array::from_fn(|side| {
            let mut picture = Picture(vec![None; (SIDE * SIDE) as usize]);
            for corners in indices.as_chunks::<3>().0 {
                picture.draw(corners.map(|index| &vertices[index as usize]), side);
            }
            picture
        }))
    }

    /// Half the width of a patch as large as all that has another colour in `other`, as a share of the mesh's size.
    pub fn error_of(&self, other: &Self) -> f32 {
        let changed = self.0.iter().zip(&other.0).map(|(own, other)| own.count_changed(other)).max().unwrap_or(0);
        0.5 * (changed as f32).sqrt() / SIDE as f32
    }
}

impl Picture {
    fn draw(&mut self, corners: [&Vertex; 3], side: usize) {
        let [a, b, c] = corners.map(|vertex| {
            let position = [vertex.position, vertex.position.yzx(), vertex.position.zxy()][side / 2];
            let facing = if side.is_multiple_of(2) { position } else { -position };
            (facing + 0.5) * SIDE as f32 - 0.5
        });
        let area = (b - a).xy().perp_dot((c - a).xy());
        let first = a.min(b).min(c).xy().ceil().as_ivec2().max(IVec2::ZERO);
        let last = a.max(b).max(c).xy().floor().as_ivec2().min(IVec2::splat(SIDE - 1));
        for pixel in pixels(first, last) {
            let [to_a, to_b, to_c] = [a, b, c].map(|corner| corner.xy() - pixel.as_vec2());
            let weights = vec3(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b)) / area;
            let depth = weights.dot(vec3(a.z, b.z, c.z));
            let nearest = &mut self.0[(pixel.y * SIDE + pixel.x) as usize];
            if weights.cmpge(Vec3::ZERO).all() && nearest.is_none_or(|(other, _)| depth > other) {
                let color = (0..3).map(|corner| corners[corner].color().truncate() * weights[corner]).sum();
                *nearest = Some((depth, color));
            }
        }
    }

    fn color_at(&self, pixel: IVec2) -> Option<Vec3> {
        Some(self.0[(pixel.y * SIDE + pixel.x) as usize]?.1)
    }

    /// A colour that has only moved by a pixel does not count, and nor does a change of outline.
    fn count_changed(&self, other: &Self) -> usize {
        const LEAST_CHANGE: f32 = 0.25;

        let has_changed = |&pixel: &IVec2| {
            let Some(color) = self.color_at(pixel).and(other.color_at(pixel)) else { return false };
            let mut around = pixels(pixel - 1, pixel + 1).filter_map(|near| self.color_at(near));
            around.all(|own| !own.abs_diff_eq(color, LEAST_CHANGE))
        };
        pixels(IVec2::ONE, IVec2::splat(SIDE - 2)).filter(has_changed).count()
    }
}

fn pixels(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| ivec2(x, y)))
}
