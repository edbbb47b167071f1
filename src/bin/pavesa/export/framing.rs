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
/// The effect's core leaves out this share of all that shows, on each side.
const STRAYS: f64 = 0.005;
/// What lies beyond this many times the core is cut off, or one spark that passes the camera would shrink the rest.
const REACH: f32 = 1.4;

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
        let mut coverage = Coverage::new(size);
        for &time in times.iter().step_by(times.len().div_ceil(MOST_TIMES)).chain(times.last()) {
            progress.check()?;
            renderer.particles.seek(&gpu.queue, time)?;
            renderer.frame(gpu, 0.0)?;
            coverage.add(&renderer.canvas.read_picture(&gpu.queue)?);
        }
        let Some([least, most]) = coverage.bounds() else {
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

/// Alpha, summed over the frames.
struct Coverage {
    columns: Vec<u64>,
    rows: Vec<u64>,
}

impl Coverage {
    fn new(size: UVec2) -> Self {
        Self { columns: vec![0; size.x as usize], rows: vec![0; size.y as usize] }
    }

    fn add(&mut self, rgba: &[u8]) {
        let width = self.columns.len();
        let alphas = rgba.as_chunks::<4>().0.iter().map(|pixel| pixel[3]);
        for (index, alpha) in alphas.enumerate().filter(|&(_, alpha)| alpha >= LEAST_ALPHA) {
            self.columns[index % width] += u64::from(alpha);
            self.rows[index / width] += u64::from(alpha);
        }
    }

    /// The first pixel, and the one past the last.
    fn bounds(&self) -> Option<[UVec2; 2]> {
        let [left, right] = without_strays(&self.columns)?;
        let [top, bottom] = without_strays(&self.rows)?;
        Some([UVec2::new(left, top), UVec2::new(right, bottom)])
    }
}

fn without_strays(sums: &[u64]) -> Option<[u32; 2]> {
    let [start, end] = trimmed(sums, 0.0)?;
    let [core_start, core_end] = trimmed(sums, STRAYS)?;
    let slack = ((core_end - core_start) as f32 * (REACH - 1.0) / 2.0).ceil() as u32;
    Some([start.max(core_start.saturating_sub(slack)), end.min(core_end + slack)])
}

/// The range that leaves out no more than this share of the total at each end.
fn trimmed(sums: &[u64], share: f64) -> Option<[u32; 2]> {
    let most = (share * sums.iter().sum::<u64>() as f64) as u64;
    let has_passed = || {
        let mut passed = 0;
        move |sum: &u64| {
            passed += sum;
            passed > most
        }
    };
    Some([sums.iter().position(has_passed())? as u32, sums.iter().rposition(has_passed())? as u32 + 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faint_edge_is_kept_and_a_far_stray_is_not() {
        let mut sums = [0; 100];
        sums[40..50].fill(1000);
        sums[39] = 1;
        assert_eq!(without_strays(&sums), Some([39, 50]));
        sums[99] = 20;
        assert_eq!(without_strays(&sums), Some([39, 52]));
        assert_eq!(without_strays(&[0; 9]), None);
    }
}
