//! The mouse over the scene: orbit, pan, zoom and stir.

use std::f32::consts::PI;

use pavesa::{
    Camera, Stir,
    glam::{UVec2, Vec2, Vec3},
    scene::Viewpoint,
};
use winit::{
    event::{MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::ModifiersState,
};

use super::player::Player;

#[derive(Default)]
pub struct Mouse {
    cursor: Option<Vec2>,
    drag: Option<Drag>,
    modifiers: ModifiersState,
}

#[derive(Clone, Copy)]
enum Drag {
    Turn,
    Pan,
    /// 1 pulls and -1 pushes.
    Stir(f32),
}

impl Mouse {
    pub fn handle(
        &mut self,
        event: &WindowEvent,
        player: &mut Player,
        size: UVec2,
        is_over_scene: impl Fn(Vec2) -> bool,
    ) {
        const PIXELS_PER_NOTCH: f32 = 50.0;

        let before = player.viewpoint;
        let viewpoint = &mut player.viewpoint;
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let moved = (cursor - self.cursor.replace(cursor).unwrap_or(cursor)) / size.y as f32;
                match self.drag {
                    Some(Drag::Turn) => turn(viewpoint, moved),
                    Some(Drag::Pan) => pan(viewpoint, moved),
                    _ => {}
                }
            }
            WindowEvent::MouseInput { state, .. } if !state.is_pressed() => self.drag = None,
            _ if !self.cursor.is_some_and(is_over_scene) => {}
            WindowEvent::MouseInput { button, .. } => {
                self.drag = Some(match (button, player.stirs != self.modifiers.control_key()) {
                    (MouseButton::Left, true) => Drag::Stir(1.0),
                    (MouseButton::Right, true) => Drag::Stir(-1.0),
                    (MouseButton::Left, false) if !self.modifiers.shift_key() => Drag::Turn,
                    _ => Drag::Pan,
                });
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => zoom(viewpoint, notches),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                zoom(viewpoint, pixels.y as f32 / PIXELS_PER_NOTCH)
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => zoom(viewpoint, 10.0 * delta as f32),
            _ => {}
        }
        player.rides &= player.viewpoint == before;
    }

    /// Sized by the picture, whose top left is at `corner`, so that it feels the same in a scene of any scale.
    pub fn stir(&self, viewpoint: &Viewpoint, corner: Vec2, size: UVec2) -> Option<Stir> {
        let (Some(Drag::Stir(sign)), Some(cursor)) = (self.drag, self.cursor) else { return None };
        let across = ((cursor - corner - size.as_vec2() / 2.0) / size.y as f32 * Vec2::new(1.0, -1.0)).extend(0.0);
        let world_from_view = Camera::from_viewpoint(viewpoint, size).view_from_world.inverse();
        let height = viewpoint.height_at(viewpoint.position.distance(viewpoint.target));
        let [at_eye, a_metre_on] = [0.0, 1.0].map(|distance| across * viewpoint.height_at(distance));
        Some(Stir {
            origin: viewpoint.position + world_from_view.transform_vector3(at_eye),
            direction: world_from_view.transform_vector3(a_metre_on - at_eye + Vec3::NEG_Z),
            radius: 0.1 * height,
            strength: 3.0 * height * sign,
        })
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
    let shift = (up * moved.y - right * moved.x) * viewpoint.height_at(offset.length());
    viewpoint.position += shift;
    viewpoint.target += shift;
}

fn zoom(viewpoint: &mut Viewpoint, notches: f32) {
    if let Some(height) = &mut viewpoint.orthographic {
        *height = (*height * 0.9f32.powf(notches)).clamp(1e-6, 1e9);
        return;
    }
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
        let mut turned = start;
        let mut panned = start;
        turn(&mut turned, Vec2::new(0.5, 0.0));
        assert!(turned.position.abs_diff_eq(Vec3::new(-10.0, 0.0, 0.0), 1e-4));
        pan(&mut panned, Vec2::new(0.5, 0.0));
        assert!(panned.target.abs_diff_eq(Vec3::new(-10.0, 0.0, 0.0), 1e-4));
        assert_eq!(panned.position - panned.target, start.position);
    }
}
