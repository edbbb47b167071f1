//! Smooth noise, for the built-in sprites and rocks.

use glam::{IVec3, Vec3};

/// Octaves of value noise, mostly from -0.6 to 0.6.
pub(crate) fn fractal(point: Vec3, octaves: i32) -> f32 {
    (0..octaves)
        .map(|octave| smooth(point * 2.03f32.powi(octave) + 17.0 * octave as f32) * 0.5f32.powi(octave))
        .sum::<f32>()
        * 0.6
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
