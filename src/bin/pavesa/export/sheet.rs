//! Sprite sheets, as a game engine wants them.

use std::thread;

use pavesa::glam::{IVec2, UVec2, Vec2};

use super::flow::flow;

pub struct Sheet {
    /// Columns and rows.
    pub grid: UVec2,
    pub frame_size: UVec2,
    /// Rows of RGBA bytes.
    pub frames: Vec<Vec<u8>>,
}

impl Sheet {
    pub fn size(&self) -> UVec2 {
        self.grid * self.frame_size
    }

    /// From the top left. Cells that have no frame are `blank`.
    pub fn pixels(&self, blank: [u8; 4]) -> Vec<u8> {
        let columns = self.grid.x as usize;
        let row_bytes = 4 * self.frame_size.x as usize;
        let mut sheet = blank.repeat(self.size().element_product() as usize);
        for (index, frame) in self.frames.iter().enumerate() {
            let first = index / columns * columns * self.frame_size.y as usize + index % columns;
            let rows = sheet.chunks_mut(row_bytes).skip(first).step_by(columns);
            for (row, source) in rows.zip(frame.chunks(row_bytes)) {
                row.copy_from_slice(source);
            }
        }
        sheet
    }

    /// The sheet that a scene's `motion_vectors.map` takes, and its `strength`.
    pub fn motion_vectors(&self, loops: bool) -> (Self, f32) {
        const LEAST_STRENGTH: f32 = 1e-3;

        let last = self.frames.len() - 1;
        let flow_from = |index: usize| {
            let pair = match index {
                _ if index < last => [index, index + 1],
                _ if loops => [last, 0],
                _ => [last.saturating_sub(1), last],
            };
            let pixels = flow(&self.frames[pair[0]], &self.frames[pair[1]], self.frame_size);
            pixels.into_iter().map(|pixels| pixels / self.frame_size.as_vec2()).collect::<Vec<Vec2>>()
        };
        let indices: Vec<usize> = (0..=last).collect();
        let each = indices.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
        let flows: Vec<Vec<Vec2>> = thread::scope(|scope| {
            let start = |part| scope.spawn(move || Vec::from_iter(<[_]>::iter(part).copied().map(flow_from)));
            let workers: Vec<_> = indices.chunks(each).map(start).collect();
            workers.into_iter().flat_map(|worker| worker.join().expect("it only does arithmetic")).collect()
        });

        let fastest = flows.iter().flatten().map(|shift| shift.abs().max_element()).fold(LEAST_STRENGTH, f32::max);
        // Rounded, so that it can be typed.
        let strength = (fastest / LEAST_STRENGTH).ceil() * LEAST_STRENGTH;
        let encode = |shift: &Vec2| {
            let [red, green] = ((shift / strength + 1.0) * 127.5).round().as_u8vec2().to_array();
            [red, green, 0, u8::MAX]
        };
        let frames = flows.iter().map(|flow| flow.iter().flat_map(encode).collect()).collect();
        (Self { frames, ..*self }, strength)
    }
}

/// Bloom leaves a haze that reaches the edges, and a game would show it as a square. So that much alpha is taken from
/// all, and whatever else gets to an edge fades out on the way.
pub fn clear_the_edges(rgba: &mut [u8], size: UVec2) {
    /// Any more is not haze, but something that has no edge.
    const THICKEST_HAZE: u8 = 96;
    /// Of the frame's longer side. Fitting leaves this much room.
    const FADING_SHARE: f32 = 0.025;

    let pixels = rgba.as_chunks_mut::<4>().0;
    let pixels_from_an_edge = |index: u32| {
        let place = UVec2::new(index % size.x, index / size.x);
        place.min(size - 1 - place).min_element()
    };
    let at_an_edge = (0..).zip(&*pixels).filter(|(index, _)| pixels_from_an_edge(*index) == 0);
    let mut alphas: Vec<u8> = at_an_edge.map(|(_, pixel)| pixel[3]).collect();
    alphas.sort_unstable();
    // The median, so that a stray that crosses an edge does not dim the whole frame.
    let haze = alphas[alphas.len() / 2];
    if haze > THICKEST_HAZE {
        return;
    }
    let fading_pixels = FADING_SHARE * size.max_element() as f32;
    for (index, [.., alpha]) in (0..).zip(pixels) {
        let clear_of_haze = f32::from(alpha.saturating_sub(haze)) * 255.0 / f32::from(255 - haze);
        *alpha = (clear_of_haze * (pixels_from_an_edge(index) as f32 / fading_pixels).min(1.0)) as u8;
    }
}

/// Gives each transparent pixel the colour of the nearest that are not, so that filtering leaves no dark fringe.
pub fn spread_colors(rgba: &mut [u8], size: UVec2) {
    let pixels = rgba.as_chunks_mut::<4>().0;
    let size = size.as_ivec2();
    let neighbors = |index: usize| {
        let place = IVec2::new(index as i32 % size.x, index as i32 / size.x);
        let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| place + step).into_iter();
        let within = around.filter(move |other| other.min_element() >= 0 && other.cmplt(size).all());
        within.map(move |other| (other.y * size.x + other.x) as usize)
    };
    let mut has_color: Vec<bool> = pixels.iter().map(|pixel| pixel[3] > 0).collect();
    let mut ring: Vec<usize> = (0..pixels.len()).filter(|&index| has_color[index]).collect();
    while !ring.is_empty() {
        ring = ring.into_iter().flat_map(neighbors).filter(|&index| !has_color[index]).collect();
        ring.sort_unstable();
        ring.dedup();
        for &index in &ring {
            let sources = || neighbors(index).filter(|&other| has_color[other]);
            for channel in 0..3 {
                let sum: usize = sources().map(|other| usize::from(pixels[other][channel])).sum();
                pixels[index][channel] = (sum / sources().count()) as u8;
            }
        }
        for &index in &ring {
            has_color[index] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn haze_is_taken_away_and_a_stray_at_an_edge_dims_only_itself() {
        let [middle, beside_it, stray] = [50 * 100 + 50, 50 * 100 + 60, 50 * 100];
        let mut pixels = vec![[0, 0, 0, 5]; 100 * 100];
        pixels[middle][3] = 130;
        pixels[stray][3] = 80;
        clear_the_edges(pixels.as_flattened_mut(), UVec2::splat(100));
        assert_eq!([middle, beside_it, stray].map(|index| pixels[index][3]), [127, 0, 0]);
    }
}
