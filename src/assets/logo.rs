//! pavesa's name, in round strokes. Lengths are in radii of a letter's bowl, and y is up.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2};
use image::{Rgba, RgbaImage};

use super::image::Image;

const HALF_STROKE: f32 = 0.24;
const PIXELS_A_RADIUS: f32 = 48.0;

pub(super) fn logo() -> Image {
    const WIDTH: u32 = 864;
    const HEIGHT: u32 = 224;
    const COLORS: [Vec3; 2] = [Vec3::new(255.0, 196.0, 96.0), Vec3::new(255.0, 96.0, 72.0)];

    let pixel = |x: u32, y: u32| {
        let from_middle = vec2(x as f32, y as f32) + 0.5 - vec2(WIDTH as f32, HEIGHT as f32) / 2.0;
        let place = from_middle * vec2(1.0, -1.0) / PIXELS_A_RADIUS - Vec2::Y * 0.5;
        let alpha = ((HALF_STROKE - distance_to_word(place)) * PIXELS_A_RADIUS + 0.5).clamp(0.0, 1.0);
        let color = COLORS[0].lerp(COLORS[1], x as f32 / WIDTH as f32).extend(255.0 * alpha);
        Rgba(color.round().as_u8vec4().into())
    };
    Image::new(RgbaImage::from_fn(WIDTH, HEIGHT, pixel))
}

fn distance_to_word(place: Vec2) -> f32 {
    let [p, a, v, e, s, last] = [-7.05, -4.2, -1.3, 1.45, 4.1, 6.85].map(|x| place - Vec2::X * x);
    let letter_a = |at| arc(at, 1.0, 0.0, 1.0).min(line(at, vec2(1.0, -1.0), vec2(1.0, 1.0)));
    // An s is one hook, and the same turned half round.
    let hook = |at: Vec2| {
        let curve = arc(at - vec2(-0.25, 0.5), 0.5, 0.25, 0.75);
        curve.min(line(at, vec2(-0.25, 1.0), vec2(0.6, 1.0))).min(line(at, vec2(-0.25, 0.0), Vec2::ZERO))
    };
    let letters = [
        arc(p, 1.0, 0.0, 1.0).min(line(p, vec2(-1.0, 1.0), vec2(-1.0, -2.0))),
        letter_a(a),
        line(v.with_x(v.x.abs()), Vec2::NEG_Y, vec2(0.95, 1.0)),
        arc(e, 1.0, 0.0, 0.87).min(line(e, Vec2::NEG_X, Vec2::X)),
        hook(s).min(hook(-s)),
        letter_a(last),
    ];
    letters.into_iter().fold(f32::MAX, f32::min)
}

fn line(place: Vec2, start: Vec2, end: Vec2) -> f32 {
    let share = (place - start).dot(end - start) / start.distance_squared(end);
    place.distance(start.lerp(end, share.clamp(0.0, 1.0)))
}

/// About the origin, anticlockwise between two angles in turns from +X.
fn arc(place: Vec2, radius: f32, from: f32, to: f32) -> f32 {
    let to_point_at = |turns: f32| place.distance(Vec2::from_angle(turns * TAU) * radius);
    let nearest = (place.to_angle() / TAU).rem_euclid(1.0).clamp(from, to);
    to_point_at(nearest).min(to_point_at(from)).min(to_point_at(to))
}
