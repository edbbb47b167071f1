//! Finds the crop that just holds an effect, by looking at small pictures of it. So it suits anything that can be drawn.

use anyhow::Result;
use pavesa::{
    Scene,
    glam::{UVec2, Vec2},
    scene::{Color, Post},
};

use super::progress::Progress;
use crate::{args::Args, gpu::Gpu, lens::Crop, renderer::Renderer};

const PROBE_PIXELS: f32 = 192.0;
const MOST_ROUNDS: usize = 12;
const MOST_TIMES: usize = 64;
/// Fainter pixels may be cut off.
const LEAST_ALPHA: u8 = 3;
/// Room for bloom and blur, and for a game's mip levels.
const MARGIN: f32 = 1.06;
/// Past this many times the camera's own view, the effect is taken to have no edge, as a floor has none.
const WIDEST: f32 = 30.0;

/// `None` if nothing shows, or if it has no edge.
pub fn fit(gpu: &Gpu, args: &Args, scene: &Scene, times: &[f64], progress: &Progress) -> Result<Option<Crop>> {
    let bare =
        Scene { background: Color::rgba(0.0, 0.0, 0.0, 0.0), post: Post { bloom: 0.0, ..scene.post }, ..scene.clone() };
    let shape = args.picture_size().as_vec2();
    let size = (shape * PROBE_PIXELS / shape.max_element()).ceil().as_uvec2().max(UVec2::splat(8));
    let mut renderer = Renderer::new(gpu, args, &bare, size, times[0])?;
    // The probe's whole pixels give it a slightly other shape.
    let widening = Vec2::new(size.x as f32 / size.y as f32 * shape.y / shape.x, 1.0);

    let mut crop = Crop { center: Vec2::ZERO, half_side: 3.0 };
    // If nothing shows there, it may be too fine, or farther out.
    let mut to_search = [1.0, 0.3, 9.0].into_iter();
    for _ in 0..MOST_ROUNDS {
        renderer.lens.crop = crop;
        let mut seen = None;
        for &time in times.iter().step_by(times.len().div_ceil(MOST_TIMES)).chain(times.last()) {
            progress.check()?;
            renderer.particles.seek(&gpu.queue, time)?;
            renderer.frame(gpu, 0.0)?;
            seen = seen.into_iter().chain(covered(&renderer.canvas.read_picture(&gpu.queue)?, size)).reduce(union);
        }
        let Some([least, most]) = seen else {
            let Some(half_side) = to_search.next() else { break };
            crop = Crop { center: Vec2::ZERO, half_side };
            continue;
        };
        if least.min_element() == 0 || most.cmpge(size).any() {
            crop.half_side *= 2.0;
            if crop.half_side > WIDEST {
                break;
            }
            continue;
        }
        let on_camera =
            |pixel: Vec2| crop.center + (2.0 * pixel / size.as_vec2() - 1.0) * Vec2::new(1.0, -1.0) * crop.half_side;
        let corners = [least.as_vec2() - 1.0, most.as_vec2() + 1.0].map(on_camera);
        let center = corners[0].midpoint(corners[1]);
        let half_sides = (corners[0] - center).abs();
        if half_sides.max_element() > 0.4 * crop.half_side {
            return Ok(Some(Crop {
                center: center * widening,
                half_side: MARGIN * (half_sides * widening).max_element(),
            }));
        }
        // It took too few pixels to be measured well, and its faint parts may have been missed.
        crop = Crop { center, half_side: 1.5 * half_sides.max_element() };
    }
    Ok(None)
}

/// The first pixel, and the one past the last.
fn covered(rgba: &[u8], size: UVec2) -> Option<[UVec2; 2]> {
    let shown = (0..).zip(rgba.as_chunks::<4>().0).filter(|(_, pixel)| pixel[3] >= LEAST_ALPHA);
    shown.map(|(index, _)| UVec2::new(index % size.x, index / size.x)).map(|pixel| [pixel, pixel + 1]).reduce(union)
}

fn union([least, most]: [UVec2; 2], other: [UVec2; 2]) -> [UVec2; 2] {
    [least.min(other[0]), most.max(other[1])]
}
