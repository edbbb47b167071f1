//! Texture coordinates for a mesh that is to wear its emitter's sprite.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use super::{Draft, Mesh, Vertex};

/// How a picture is laid on a mesh that has no coordinates of its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Projection {
    /// Once on each side of its bounding box.
    Box,
    /// Once round Y, and from pole to pole.
    Sphere,
    /// Once round Y, and once round the tube.
    Torus,
}

impl Mesh {
    pub(crate) fn wears_sprite(&self) -> bool {
        self.vertices.first().is_some_and(|vertex| vertex.texture == Vertex::WEARS_SPRITE)
    }

    /// A version with texture coordinates, and with no textures of its own. It is made once.
    pub(crate) fn for_a_sprite(&self) -> Arc<Self> {
        self.mapped.get_or_init(|| Arc::new(self.with_coordinates())).clone()
    }

    fn with_coordinates(&self) -> Self {
        let has_its_own = self.vertices.iter().any(|vertex| vertex.uv != Vec2::ZERO);
        let reach = self.half_extents().max(Vec3::splat(1e-9));
        let mut draft = Draft { sides: self.sides, ..Draft::default() };
        for corners in self.triangles() {
            let uvs = if has_its_own { corners.map(|it| it.uv) } else { self.projection.of(&corners, reach) };
            for (vertex, uv) in corners.into_iter().zip(uvs) {
                draft.indices.push(draft.vertices.len() as u32);
                draft.vertices.push(Vertex { uv, texture: Vertex::WEARS_SPRITE, ..vertex });
            }
        }
        draft.into_mesh(&self.name, self.center, self.diameter)
    }
}

impl Projection {
    fn of(self, corners: &[Vertex; 3], reach: Vec3) -> [Vec2; 3] {
        let [a, b, c] = corners.map(|vertex| vertex.position);
        if self == Self::Box {
            let face = (b - a).cross(c - a);
            return [a, b, c].map(|position| on_box(position / reach, face));
        }
        // Measured from the triangle's middle, so that none reaches back across the seam.
        let middle = self.on_lathe(a + b + c, corners.iter().map(|vertex| vertex.normal).sum());
        corners.map(|vertex| {
            let uv = self.on_lathe(vertex.position, vertex.normal);
            let is_pole = vertex.position.xz().length() < 1e-4;
            let nearest = uv - (uv - middle).round();
            if is_pole { vec2(middle.x, uv.y) } else { nearest }
        })
    }

    fn on_lathe(self, position: Vec3, normal: Vec3) -> Vec2 {
        let around = 0.5 + position.x.atan2(position.z) / TAU;
        let outward = normal.xz().dot(position.xz().normalize_or_zero());
        let below_equator = -normal.y.atan2(outward);
        vec2(around, 0.5 + below_equator / if self == Self::Sphere { PI } else { TAU })
    }
}

/// `place` runs from -1 to 1. The picture is upright and unmirrored from outside.
fn on_box(place: Vec3, face: Vec3) -> Vec2 {
    let side = face.signum();
    let on_face = match face.abs().max_position() {
        0 => vec2(-side.x * place.z, -place.y),
        1 => vec2(place.x, side.y * place.z),
        _ => vec2(side.z * place.x, -place.y),
    };
    0.5 + 0.5 * on_face
}
