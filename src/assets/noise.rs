//! Smooth noise, for the built-in sprites and rocks.

use std::f32::consts::PI;

use glam::{IVec2, IVec3, Vec2, Vec3};

/// Octaves of value noise, mostly from -0.6 to 0.6.
pub(crate) fn fractal(point: Vec3, octaves: i32) -> f32 {
    (0..octaves)
        .map(|octave| smooth(point * 2.03f32.powi(octave) + 17.0 * octave as f32) * 0.5f32.powi(octave))
        .sum::<f32>()
        * 0.6
}

/// Octaves of gradient noise, which repeat at each whole number.
pub(crate) fn repeating_fractal(point: Vec2) -> f32 {
    (0..5).map(|octave| repeating(point, 4 << octave) * 0.55f32.powi(octave)).sum()
}

fn repeating(point: Vec2, cells: i32) -> f32 {
    // Off the lattice of the other octaves, where each would be zero.
    let scaled = (point + 0.137 * cells as f32) * cells as f32;
    let inside = scaled.fract_gl();
    let eased = inside * inside * inside * (10.0 + inside * (6.0 * inside - 15.0));
    let corner = |index: i32| {
        let step = IVec2::new(index & 1, index >> 1);
        let weight = Vec2::select(step.cmpeq(IVec2::ONE), eased, 1.0 - eased).element_product();
        let angle = PI * at_corner(((scaled.as_ivec2() + step) % cells).extend(cells));
        weight * Vec2::from_angle(angle).dot(inside - step.as_vec2())
    };
    (0..4).map(corner).sum()
}

fn smooth(point: Vec3) -> f32 {
    let inside = point - point.floor();
    let eased = inside * inside * (3.0 - 2.0 * inside);
    let corner = |index: i32| {
        let step = IVec3::new(index & 1, index >> 1 & 1, index >> 2);
        let weight = Vec3::select(step.cmpeq(IVec3::ONE), eased, 1.0 - eased).element_product();
        weight * at_corner(point.floor().as_ivec3() + step)
    };
    (0..8).map(corner).sum()
}

fn at_corner(corner: IVec3) -> f32 {
    let mix = |bits: u32, axis: i32| {
        let bits = (bits ^ axis as u32).wrapping_mul(0x9e37_79b1);
        (bits ^ bits >> 15).wrapping_mul(0x735a_2d97).rotate_left(13)
    };
    corner.to_array().into_iter().fold(1, mix) as i32 as f32 / i32::MAX as f32
}
