//! The camera, as the host gives it and as the shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4, camera::rh};

use super::light::uniform::LightUniform;
use crate::{
    gpu::targets::TargetFormats,
    scene::{Viewpoint, anchor::anchor_near},
    simulate::host_inputs::DepthCamera,
};

/// Where a view looks from, and how it projects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// A rotation and a translation. View space is right-handed, and looks down -Z.
    pub view_from_world: Mat4,
    /// Perspective or orthographic, with depth from 0 to 1 in the sense that [`TargetFormats::reversed_depth`] gives.
    pub clip_from_view: Mat4,
    /// The picture's size in pixels. It picks levels of detail, and culls what falls between pixel centres.
    pub viewport: UVec2,
}

/// A rectangle of a target's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    /// Its top left.
    pub corner: UVec2,
    /// Its width and height.
    pub size: UVec2,
}

/// A camera's six planes, facing inward.
#[derive(Clone, Copy)]
pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    /// A ball is a centre and a radius.
    pub fn touches(&self, ball: Vec4) -> bool {
        self.0.iter().all(|plane| plane.dot(ball.with_w(1.0)) > -ball.w)
    }

    pub fn shift(&mut self, offset: Vec3) {
        for plane in &mut self.0 {
            plane.w -= plane.truncate().dot(offset);
        }
    }
}

impl Camera {
    /// A scene's camera, with reversed depth, as a [`Canvas`](crate::Canvas) expects. Only an orthographic one has a far
    /// plane, at 100 times its height and its target's distance together.
    pub fn from_viewpoint(viewpoint: &Viewpoint, viewport: UVec2) -> Self {
        let forward = (viewpoint.target - viewpoint.position).normalize();
        // Looking straight up or down, Y cannot say which way is up.
        let up = if forward.cross(Vec3::Y).length() < 1e-6 { Vec3::Z * forward.y } else { Vec3::Y };
        let aspect = viewport.x as f32 / viewport.y as f32;
        let clip_from_view = match viewpoint.orthographic {
            None => rh::proj::directx::perspective_infinite_reverse(viewpoint.fov.to_radians(), aspect, viewpoint.near),
            Some(height) => {
                let half = Vec2::new(aspect, 1.0) * height / 2.0;
                let far = viewpoint.near + 100.0 * (height + viewpoint.position.distance(viewpoint.target));
                rh::proj::directx::orthographic(-half.x, half.x, -half.y, half.y, far, viewpoint.near)
            }
        };
        Self { view_from_world: rh::view::look_to_mat4(viewpoint.position, forward, up), clip_from_view, viewport }
    }

    /// The anchor to draw from, in a world in which this camera's own origin is at `origin`.
    pub(crate) fn anchor(&self, origin: Vec3) -> Vec3 {
        anchor_near(origin + self.position())
    }

    pub(crate) fn position(&self) -> Vec3 {
        self.view_from_world.inverse().w_axis.truncate()
    }

    pub(crate) fn frustum(&self) -> Frustum {
        // The planes are found in view space, where a distant camera costs them no precision.
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.clip_from_view.row(row));
        Frustum([w + x, w - x, w + y, w - y, z, w - z].map(|plane| match plane.truncate().length() {
            0.0 => Vec4::W * f32::MAX,
            length => self.view_from_world.transpose() * (plane / length),
        }))
    }

    /// The camera for a whole target, of this size, that draws in a viewport what this one does.
    pub fn in_viewport(&self, Viewport { corner, size }: Viewport, whole: UVec2) -> Self {
        Self { viewport: size, ..*self }.placed_in(whole, corner.as_vec2())
    }

    /// The same, at any fraction of a pixel.
    pub(crate) fn placed_in(&self, whole: UVec2, corner: Vec2) -> Self {
        let scale = self.viewport.as_vec2() / whole.as_vec2();
        let middle = (2.0 * corner / whole.as_vec2() + scale - 1.0) * Vec2::new(1.0, -1.0);
        let placement = Mat4::from_translation(middle.extend(0.0)) * Mat4::from_scale(scale.extend(1.0));
        Self { clip_from_view: placement * self.clip_from_view, viewport: whole, ..*self }
    }

    pub(crate) fn clip_from_world(&self) -> Mat4 {
        self.clip_from_view * self.view_from_world
    }

    /// The same camera, for positions that are measured from `point`.
    pub(crate) fn measured_from(&self, point: DVec3) -> Self {
        let view_from_world = (self.view_from_world.as_dmat4() * DMat4::from_translation(point)).as_mat4();
        Self { view_from_world, ..*self }
    }

    /// As the step needs it, to find what its depth buffer shows.
    pub(crate) fn for_collisions(&self) -> DepthCamera {
        let anchor = self.anchor(Vec3::ZERO);
        let camera = self.measured_from(anchor.as_dvec3());
        DepthCamera { anchor, clip_from_world: camera.clip_from_world(), eye: camera.eye() }
    }

    /// A point, or with w = 0 the direction to an orthographic camera.
    pub(crate) fn eye(&self) -> Vec4 {
        let world_from_view = self.view_from_world.inverse();
        if self.clip_from_view.z_axis.w == 0.0 { world_from_view.z_axis } else { world_from_view.w_axis }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct CameraUniform {
    pub clip_from_world: Mat4,
    pub world_from_clip: Mat4,
    pub planes: [Vec4; 6],
    pub eye: Vec4,
    pub right: Vec3,
    pub depth_flip: u32,
    pub up: Vec3,
    pub edge_margin: f32,
    pub back: Vec3,
    pub near_offset: f32,
    pub size: Vec2,
    pub pixels_per_metre: Vec2,
    pub from_depth: Vec4,
    pub anchor: Vec3,
    pub frame_seconds: f32,
    pub viewport: Vec4,
    pub earlier_clip_from_world: Mat4,
    pub choice: Choice,
    pub light: LightUniform,
}

/// Which particles a view draws. `shaders/render/camera.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Choice {
    pub viewer: Vec3,
    pub layers: u32,
    pub thinning: Vec4,
}

impl CameraUniform {
    /// `camera` is measured from `anchor`.
    pub fn new(camera: &Camera, anchor: Vec3, formats: &TargetFormats) -> Self {
        let Camera { view_from_world, clip_from_view, viewport } = *camera;
        let world_from_view = view_from_world.inverse();
        let back = world_from_view.z_axis.truncate();

        let Frustum(planes) = camera.frustum();
        let near = if planes[4].truncate().dot(back) < 0.0 { planes[4] } else { planes[5] };

        let [z_row, w_row] = [2, 3].map(|row| clip_from_view.inverse().row(row));
        let near_depth = Vec4::new(0.0, 0.0, f32::from(formats.reversed_depth), 1.0);
        let to_near = -z_row.dot(near_depth) / w_row.dot(near_depth);

        let size = viewport.as_vec2();
        Self {
            clip_from_world: clip_from_view * view_from_world,
            world_from_clip: world_from_view * clip_from_view.inverse(),
            planes,
            eye: camera.eye(),
            right: world_from_view.x_axis.truncate(),
            depth_flip: if formats.reversed_depth { 0 } else { u32::MAX },
            up: world_from_view.y_axis.truncate(),
            edge_margin: if formats.sample_count > 1 { 0.5 } else { 1.0 / 64.0 },
            back,
            near_offset: near.w,
            size,
            pixels_per_metre: Vec2::new(clip_from_view.x_axis.x, clip_from_view.y_axis.y).abs() * size / 2.0,
            from_depth: Vec4::new(-z_row.z - to_near * w_row.z, -z_row.w - to_near * w_row.w, w_row.z, w_row.w),
            anchor,
            viewport: Vec4::new(0.0, 0.0, size.x, size.y),
            ..Self::default()
        }
    }

    /// The same particles in the same light, from another camera.
    pub fn seen_from(&self, camera: &Camera, formats: &TargetFormats) -> Self {
        Self { choice: self.choice, light: self.light, ..Self::new(camera, self.anchor, formats) }
    }

    /// For a camera that has been [placed](Camera::placed_in) in a viewport. `own` is the camera before that.
    pub fn confine(&mut self, own: &Camera, Viewport { corner, size }: Viewport) {
        self.planes = own.frustum().0;
        self.viewport = Vec4::from((corner.as_vec2(), (corner + size).as_vec2().min(self.size)));
    }

    /// For a host's pass, whose own viewport moves the picture. Only a fragment's position shows that.
    pub fn offset_fragments(&mut self, corner: UVec2) {
        let in_clip = corner.as_vec2() / self.size * Vec2::new(-2.0, 2.0);
        self.world_from_clip *= Mat4::from_translation(in_clip.extend(0.0));
    }
}
