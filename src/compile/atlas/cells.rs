//! Finds each frame its cell in the atlas.

use std::cmp::Reverse;

use glam::{UVec2, uvec2};

use super::Sheet;
use crate::error::Error;

/// The least that WebGPU promises.
const LONGEST_SIDE: u32 = 8192;
/// A cell has mip levels only until its shorter side is one texel, so a thin one is made wider.
const MOST_ELONGATION: u32 = 8;

pub(super) struct CellLayout {
    /// Of the atlas, which is a square.
    pub side: u32,
    pub sheets: Vec<SheetCells>,
}

#[derive(Clone)]
pub(super) struct SheetCells {
    pub size: UVec2,
    /// One for each frame. Each lies on a multiple of the shorter side.
    pub corners: Vec<UVec2>,
}

struct FreeSpace {
    corner: UVec2,
    end: UVec2,
}

impl CellLayout {
    /// In the smallest atlas that holds them. If none does, the largest are halved until one does.
    pub fn new(sheets: &[Sheet]) -> Result<Self, Error> {
        let sides = || (0..=LONGEST_SIDE.ilog2()).map(|level| 1 << level);
        let with_cap = |cap| sides().find_map(|side| Self::packed(sheets, cap, side));
        let layout = sides().rev().find_map(with_cap);
        layout.ok_or_else(|| Error::Argument("the flipbooks have too many frames in all".to_owned()))
    }

    /// From the tallest, each in the lowest free space that it fits.
    fn packed(sheets: &[Sheet], cap: u32, side: u32) -> Option<Self> {
        let unplaced = |sheet| SheetCells { size: cell_size(sheet, cap), corners: Vec::new() };
        let mut all: Vec<_> = sheets.iter().map(unplaced).collect();
        let mut from_tallest: Vec<_> = all.iter_mut().zip(sheets).collect();
        from_tallest.sort_by_key(|(cells, _)| Reverse((cells.size.y, cells.size.x)));

        let mut free = vec![FreeSpace { corner: UVec2::ZERO, end: UVec2::splat(side) }];
        for (cells, sheet) in from_tallest {
            for _ in 0..sheet.grid.element_product() {
                cells.corners.push(take(&mut free, cells.size)?);
            }
        }
        Some(Self { side, sheets: all })
    }
}

/// Each side is at least as long as the frame's, unless the longer would be over `cap`.
fn cell_size(sheet: &Sheet, cap: u32) -> UVec2 {
    let wanted = (sheet.image.size() / sheet.grid).map(u32::next_power_of_two);
    let capped = wanted / wanted.max_element().div_ceil(cap);
    capped.max(UVec2::splat(capped.max_element().div_ceil(MOST_ELONGATION)))
}

/// What is left of the space becomes two: the rest of the cell's row, and all below that row.
fn take(free: &mut Vec<FreeSpace>, size: UVec2) -> Option<UVec2> {
    let corner_in = |space: &FreeSpace| space.corner.with_x(space.corner.x.next_multiple_of(size.min_element()));
    let fitting = free.iter().enumerate().filter(|(_, space)| (corner_in(space) + size).cmple(space.end).all());
    let (index, _) = fitting.min_by_key(|(_, space)| space.end.y - space.corner.y)?;
    let space = free.swap_remove(index);
    let corner = corner_in(&space);
    let end = corner + size;

    let beside = FreeSpace { corner: uvec2(end.x, corner.y), end: uvec2(space.end.x, end.y) };
    let below = FreeSpace { corner: uvec2(space.corner.x, end.y), end: space.end };
    free.extend([beside, below].into_iter().filter(|space| space.corner.cmplt(space.end).all()));
    Some(corner)
}
