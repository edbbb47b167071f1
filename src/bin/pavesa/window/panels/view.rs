//! From the scene's space to the picture's place in the window.

use egui::{Painter, Pos2, Rect, Shape, Stroke, vec2};
use pavesa::{
    Camera,
    glam::{Mat4, UVec2, Vec3, Vec4},
    scene::Viewpoint,
};

pub struct SceneView {
    pub area: Rect,
    pub viewpoint: Viewpoint,
    /// It measures from the eye, which keeps it precise far from the origin.
    pub camera: Camera,
    clip_from_offset: Mat4,
}

impl SceneView {
    pub fn new(area: Rect, viewpoint: Viewpoint) -> Self {
        let size = UVec2::new(area.width() as u32, area.height() as u32).max(UVec2::ONE);
        let from_the_eye =
            Viewpoint { position: Vec3::ZERO, target: viewpoint.target - viewpoint.position, ..viewpoint };
        let camera = Camera::from_viewpoint(&from_the_eye, size);
        Self { area, viewpoint, camera, clip_from_offset: camera.clip_from_view * camera.view_from_world }
    }

    /// The metres from the bottom of the picture to the top, at the camera's target.
    pub fn height(&self) -> f32 {
        self.viewpoint.height_at(self.viewpoint.position.distance(self.viewpoint.target))
    }

    fn clip(&self, point: Vec3) -> Vec4 {
        self.clip_from_offset * (point - self.viewpoint.position).extend(1.0)
    }

    fn on_screen(&self, clip: Vec4) -> Pos2 {
        self.area.center() + vec2(clip.x, -clip.y) / clip.w * self.area.size() / 2.0
    }

    /// `None` if it is behind the near plane.
    pub fn point(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.clip(point);
        (clip.z <= clip.w).then(|| self.on_screen(clip))
    }

    /// The part of it that is in the picture.
    pub fn segment(&self, ends: [Vec3; 2]) -> Option<[Pos2; 2]> {
        let [from, to] = ends.map(|end| self.clip(end));
        let heights = |clip: Vec4| [-clip.x, clip.x, -clip.y, clip.y, -clip.z].map(|part| clip.w + part);
        let (mut first, mut last) = (0.0f32, 1.0f32);
        for (at_from, at_to) in heights(from).into_iter().zip(heights(to)) {
            match (at_from < 0.0, at_to < 0.0) {
                (true, true) => return None,
                (true, false) => first = first.max(at_from / (at_from - at_to)),
                (false, true) => last = last.min(at_from / (at_from - at_to)),
                (false, false) => {}
            }
        }
        (first <= last).then(|| [first, last].map(|share| self.on_screen(from.lerp(to, share))))
    }

    pub fn draw(&self, painter: &Painter, segments: impl Iterator<Item = [Vec3; 2]>, stroke: Stroke) {
        painter.extend(segments.filter_map(|ends| self.segment(ends)).map(|ends| Shape::line_segment(ends, stroke)));
    }
}
