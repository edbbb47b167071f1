//! Vectors on a grid, and the .fga files that Houdini, Blender add-ons and Unreal exchange them in.

use std::{fmt, path::Path, sync::Arc};

use glam::{UVec3, Vec3};
use serde::{Deserialize, Deserializer};

use super::resolver::{self, FileError};
use crate::scene::{assets, limits};

/// A box of equal cells, each with a vector at its centre.
#[derive(Clone, PartialEq)]
pub struct VectorGrid {
    pub(crate) cells: UVec3,
    pub(crate) least: Vec3,
    pub(crate) most: Vec3,
    pub(crate) vectors: Vec<Vec3>,
}

impl VectorGrid {
    /// The box runs from `least` to `most`. In `vectors`, x varies fastest and z slowest.
    pub fn new(cells: UVec3, least: Vec3, most: Vec3, vectors: Vec<Vec3>) -> Result<Self, String> {
        let count = cell_count(cells)?;
        let in_range = |vector: &Vec3| limits::are_modest(vector.as_ref());
        if !(in_range(&least) && in_range(&most) && (most - least).min_element() >= 1e-6) {
            return Err(format!("its bounds run from {least} to {most}, which is not a box"));
        }
        if vectors.len() != count {
            return Err(format!("it has {} vectors for {count} cells", vectors.len()));
        }
        match vectors.iter().position(|vector| !in_range(vector)) {
            Some(index) => Err(format!("vector {index} is not finite, or is over {}", limits::MAGNITUDE)),
            None => Ok(Self { cells, least, most, vectors }),
        }
    }

    /// Reads a .fga file: the cells along each axis, the box's two corners and the vectors, all split by commas.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Self::parse(&resolver::read_text(path, limits::ASSET_BYTES)?).map_err(|cause| FileError::new(path, cause))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut numbers = text.lines().zip(1..).flat_map(|(line, number)| {
            let words = line.split(|it: char| it == ',' || it.is_whitespace()).filter(|word| !word.is_empty());
            words.map(move |word| word.parse::<f32>().map_err(|_| format!("line {number}: `{word}` is not a number")))
        });
        let header: Vec<f32> = numbers.by_ref().take(9).collect::<Result<_, _>>()?;
        let &[cells, least, most] = bytemuck::try_cast_slice::<f32, Vec3>(&header).unwrap_or_default() else {
            return Err("it must start with nine numbers: the cells along each axis, and two corners".to_owned());
        };
        if cells != cells.as_uvec3().as_vec3() {
            return Err(format!("its cells along each axis are {cells}, which are not whole numbers"));
        }
        let wanted = 3 * cell_count(cells.as_uvec3())?;
        let rest: Vec<f32> = numbers.take(wanted + 1).collect::<Result<_, _>>()?;
        if rest.len() != wanted {
            let found = if rest.len() > wanted { "more".to_owned() } else { rest.len().to_string() };
            return Err(format!("{cells} cells need {wanted} numbers after the first nine, but it has {found}"));
        }
        Self::new(cells.as_uvec3(), least, most, bytemuck::cast_slice(&rest).to_vec())
    }

    pub(crate) fn from_file_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Self>, D::Error> {
        assets::load(&String::deserialize(deserializer)?, |path| Self::load(path))
    }
}

fn cell_count(cells: UVec3) -> Result<usize, String> {
    match cells.as_dvec3().element_product() as usize {
        count @ 1..=limits::FIELD_CELLS => Ok(count),
        _ => Err(format!("it has {cells} cells, and there must be from 1 to {} in all", limits::FIELD_CELLS)),
    }
}

impl fmt::Debug for VectorGrid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "VectorGrid({} cells from {} to {})", self.cells, self.least, self.most)
    }
}
