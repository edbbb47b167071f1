//! The octagon round what a frame shows. A sprite is drawn as that, so that its empty corners cost no fragments.
//!
//! Its sides are level, upright or diagonal. The best eight corners would fit a little closer, but these can be moved
//! out for a mip level, and joined with the next frame's, by adding and by taking a maximum.

use glam::{UVec2, Vec2, vec2};
use image::Rgba32FImage;

/// The way that each side faces, with y up.
const NORMALS: [Vec2; 8] = [
    vec2(1.0, 0.0),
    vec2(0.0, 1.0),
    vec2(-1.0, 0.0),
    vec2(0.0, -1.0),
    vec2(1.0, 1.0),
    vec2(-1.0, 1.0),
    vec2(-1.0, -1.0),
    vec2(1.0, -1.0),
];

/// For each normal, the most that its dot product reaches in a frame that runs from -0.5 to 0.5.
pub(super) struct Outline([f32; 8]);

/// Premultiplied light can show where there is no alpha.
fn shows([red, green, blue, alpha]: [f32; 4]) -> bool {
    alpha >= 0.5 / 255.0 || red.max(green).max(blue) > alpha + 1e-4
}

impl Outline {
    pub fn of(picture: &Rgba32FImage) -> Self {
        let texel = UVec2::from(picture.dimensions()).as_vec2().recip();
        let mut reaches = None::<[f32; 8]>;
        for (row, y) in picture.rows().zip(0u16..) {
            let mut shown = row.zip(0u16..).filter(|(pixel, _)| shows(pixel.0)).map(|(_, x)| x);
            for x in [shown.next(), shown.last()].into_iter().flatten() {
                let center = ((vec2(x.into(), y.into()) + 0.5) * texel - 0.5) * vec2(1.0, -1.0);
                // Filtering carries a texel as far as its neighbours' centres.
                let own = NORMALS.map(|normal| normal.dot(center) + normal.abs().dot(texel));
                reaches = Some(reaches.map_or(own, |so_far| std::array::from_fn(|side| so_far[side].max(own[side]))));
            }
        }
        Self(reaches.unwrap_or_default())
    }

    /// As a share of the frame.
    pub fn area(&self) -> f32 {
        let [right, top, left, bottom] = [0, 1, 2, 3].map(|side| self.0[side].min(0.5));
        let corners = [right + top, left + top, left + bottom, right + bottom];
        let cut = |(corner, diagonal): (&f32, &f32)| (corner - diagonal).max(0.0).powi(2) / 2.0;
        (right + left) * (top + bottom) - corners.iter().zip(&self.0[4..]).map(cut).sum::<f32>()
    }

    /// Each from the least that it can be, as 0, to the most, as 255.
    pub fn to_bytes(&self) -> [u8; 8] {
        std::array::from_fn(|side| ((self.0[side] / NORMALS[side].abs().element_sum() + 0.5) * 255.0).ceil() as u8)
    }
}
