//! What one sample of a frame changes about the camera: where it looks through the lens, and which part of the picture it keeps.

use pavesa::{
    Camera,
    glam::{Mat4, Vec2},
    scene::Viewpoint,
};

#[derive(Clone, Copy, Default)]
pub struct Lens {
    /// The point on the lens, within the unit disc.
    pub offset: Vec2,
    /// In pixels.
    pub jitter: Vec2,
    pub crop: Crop,
}

/// A part of the camera's picture, which spans from -1 to 1 with Y up. It may be larger than that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crop {
    pub center: Vec2,
    pub half_side: f32,
}

impl Default for Crop {
    fn default() -> Self {
        Self { center: Vec2::ZERO, half_side: 1.0 }
    }
}

impl Lens {
    /// The eye moves across the lens, and the view is sheared so that the plane of focus stays where it was.
    /// See Haeberli and Akeley, "The Accumulation Buffer" (1990).
    pub fn camera(&self, pinhole: Camera, viewpoint: &Viewpoint) -> Camera {
        let offset = self.offset * viewpoint.aperture / 2.0;
        let focus = viewpoint.focus.unwrap_or_else(|| viewpoint.position.distance(viewpoint.target));
        let mut shear = Mat4::IDENTITY;
        shear.z_axis = (-offset / focus).extend(1.0).extend(0.0);

        let zoom = self.crop.half_side.recip();
        let shift = 2.0 * self.jitter / pinhole.viewport.as_vec2() - self.crop.center * zoom;
        let crop = Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale(Vec2::splat(zoom).extend(1.0));
        Camera {
            view_from_world: Mat4::from_translation((-offset).extend(0.0)) * pinhole.view_from_world,
            clip_from_view: crop * pinhole.clip_from_view * shear,
            ..pinhole
        }
    }
}
