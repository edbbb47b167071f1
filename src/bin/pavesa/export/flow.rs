//! How far each pixel moves from one picture to the next, for a sheet's motion vectors.
//!
//! It is Lucas and Kanade's optical flow (1981), from coarse to fine. Particles' own velocities would miss all that grows,
//! scrolls or dissolves, and a stack of translucent ones has no single velocity.

use std::{
    iter::Sum,
    ops::{Add, Mul},
};

use pavesa::glam::{IVec2, Mat2, UVec2, Vec2, Vec3};

#[derive(Clone)]
struct Grid<T> {
    size: IVec2,
    cells: Vec<T>,
}

impl<T: Copy + Sum + Add<Output = T> + Mul<f32, Output = T>> Grid<T> {
    fn new(size: IVec2, at: impl Fn(IVec2) -> T) -> Self {
        Self { size, cells: (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))).map(at).collect() }
    }

    fn at(&self, pixel: IVec2) -> T {
        let pixel = pixel.clamp(IVec2::ZERO, self.size - 1);
        self.cells[(pixel.y * self.size.x + pixel.x) as usize]
    }

    fn between(&self, place: Vec2) -> T {
        let corner = place.floor().as_ivec2();
        let share = place - place.floor();
        let row = |first: IVec2| self.at(first) * (1.0 - share.x) + self.at(first + IVec2::X) * share.x;
        row(corner) * (1.0 - share.y) + row(corner + IVec2::Y) * share.y
    }

    /// By a tent that reaches so many pixels.
    fn blurred(&self, reach: i32) -> Self {
        let weight = |tap: i32| (reach + 1 - tap.abs()) as f32 / ((reach + 1) * (reach + 1)) as f32;
        let along = |grid: &Self, axis: IVec2| {
            Self::new(self.size, |pixel| (-reach..=reach).map(|tap| grid.at(pixel + axis * tap) * weight(tap)).sum())
        };
        along(&along(self, IVec2::X), IVec2::Y)
    }

    fn halved(&self) -> Self {
        let smooth = self.blurred(1);
        Self::new((self.size + 1) / 2, |pixel| smooth.at(2 * pixel))
    }
}

/// In pixels, to the right and down. The pictures have straight alpha.
pub fn flow(from: &[u8], to: &[u8], size: UVec2) -> Vec<Vec2> {
    let brightness = |rgba: &[u8]| {
        let of_pixel = |pixel: &[u8; 4]| {
            let [red, green, blue, alpha] = pixel.map(|byte| f32::from(byte) / 255.0);
            alpha * (1.0 + red + green + blue) / 4.0
        };
        Grid { size: size.as_ivec2(), cells: rgba.as_chunks().0.iter().map(of_pixel).collect() }.blurred(1)
    };
    flow_between(&brightness(from), &brightness(to)).cells
}

fn flow_between(from: &Grid<f32>, to: &Grid<f32>) -> Grid<Vec2> {
    const SMALLEST_SIDE: i32 = 12;
    const ROUNDS: usize = 3;

    let mut flow = Grid::new(from.size, |_| Vec2::ZERO);
    if from.size.min_element() > SMALLEST_SIDE {
        let coarse = flow_between(&from.halved(), &to.halved());
        flow = Grid::new(from.size, |pixel| coarse.between(pixel.as_vec2() / 2.0) * 2.0);
    }
    for _ in 0..ROUNDS {
        flow = refined(&flow, from, to);
    }
    flow
}

/// Each pixel takes the step that best explains, in a window round it, what is left of the difference.
fn refined(flow: &Grid<Vec2>, from: &Grid<f32>, to: &Grid<f32>) -> Grid<Vec2> {
    const WINDOW: i32 = 4;
    /// Where the picture is flatter than about the root of this, the coarser level's answer stands.
    const DAMPING: f32 = 2e-5;

    let moved = Grid::new(from.size, |pixel| to.between(pixel.as_vec2() + flow.at(pixel)));
    let both = |pixel: IVec2| from.at(pixel) + moved.at(pixel);
    let slopes =
        Grid::new(from.size, |pixel| Vec2::from(IVec2::AXES.map(|axis| both(pixel + axis) - both(pixel - axis))) / 4.0);
    let products = Grid::new(from.size, |pixel| {
        let Vec2 { x, y } = slopes.at(pixel);
        Vec3::new(x * x, x * y, y * y)
    });
    let products = products.blurred(WINDOW);
    let errors = Grid::new(from.size, |pixel| slopes.at(pixel) * (from.at(pixel) - moved.at(pixel))).blurred(WINDOW);
    let stepped = Grid::new(from.size, |pixel| {
        let [xx, xy, yy] = products.at(pixel).to_array();
        let step = Mat2::from_cols_array(&[xx + DAMPING, xy, xy, yy + DAMPING]).inverse() * errors.at(pixel);
        flow.at(pixel) + step.clamp_length_max(1.0)
    });
    stepped.blurred(2)
}
