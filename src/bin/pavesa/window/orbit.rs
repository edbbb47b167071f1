//! Orbit, pan and zoom with the mouse.

use std::f32::consts::PI;

use pavesa::{
    glam::{Vec2, Vec3},
    scene::Viewpoint,
};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

#[derive(Default)]
pub struct Orbit {
    cursor: Option<Vec2>,
    held: Option<MouseButton>,
    shift: bool,
}

impl Orbit {
    pub fn handle(&mut self, event: &WindowEvent, viewpoint: &mut Viewpoint, window_height: u32) {
        const PIXELS_PER_NOTCH: f32 = 50.0;

        match *event {
            WindowEvent::MouseInput { state, button, .. } => self.held = state.is_pressed().then_some(button),
            WindowEvent::ModifiersChanged(modifiers) => self.shift = modifiers.state().shift_key(),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let moved = (cursor - self.cursor.replace(cursor).unwrap_or(cursor)) / window_height.max(1) as f32;
                match self.held {
                    Some(MouseButton::Left) if !self.shift => turn(viewpoint, moved),
                    Some(_) => pan(viewpoint, moved),
                    None => {}
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => zoom(viewpoint, notches),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                zoom(viewpoint, pixels.y as f32 / PIXELS_PER_NOTCH)
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => zoom(viewpoint, 10.0 * delta as f32),
            _ => {}
        }
    }
}

/// `moved` is in heights of the window.
fn turn(viewpoint: &mut Viewpoint, moved: Vec2) {
    // Just short of the poles, where "up" would flip.
    const STEEPEST: f32 = PI / 2.0 - 0.01;

    let offset = viewpoint.position - viewpoint.target;
    let yaw = offset.x.atan2(offset.z) - moved.x * PI;
    let pitch = (offset.y.atan2(offset.x.hypot(offset.z)) + moved.y * PI).clamp(-STEEPEST, STEEPEST);
    viewpoint.position =
        viewpoint.target + offset.length() * Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
}

/// What lies at the target's distance follows the cursor.
fn pan(viewpoint: &mut Viewpoint, moved: Vec2) {
    let offset = viewpoint.position - viewpoint.target;
    let right = Vec3::Y.cross(offset).normalize_or(Vec3::X);
    let up = offset.normalize().cross(right);
    let shift = (up * moved.y - right * moved.x) * 2.0 * offset.length() * (viewpoint.fov.to_radians() / 2.0).tan();
    viewpoint.position += shift;
    viewpoint.target += shift;
}

fn zoom(viewpoint: &mut Viewpoint, notches: f32) {
    let offset = viewpoint.position - viewpoint.target;
    let distance = (offset.length() * 0.9f32.powf(notches)).min(1e9).max(viewpoint.near);
    viewpoint.position = viewpoint.target + offset.normalize() * distance;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turning_keeps_the_distance_and_panning_keeps_the_direction() {
        let start = Viewpoint { position: Vec3::new(0.0, 0.0, 10.0), fov: 90.0, ..Viewpoint::default() };
        let (mut turned, mut panned) = (start, start);
        turn(&mut turned, Vec2::new(0.5, 0.0));
        assert!(turned.position.abs_diff_eq(Vec3::new(-10.0, 0.0, 0.0), 1e-4));
        pan(&mut panned, Vec2::new(0.5, 0.0));
        assert!(panned.target.abs_diff_eq(Vec3::new(-10.0, 0.0, 0.0), 1e-4));
        assert_eq!(panned.position - panned.target, start.position);
    }
}
