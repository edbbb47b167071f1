//! Vectors on a grid, and the .fga files that Houdini, Blender add-ons and Unreal exchange them in.

use std::{fmt, path::Path};

use glam::{UVec3, Vec3};

use super::{
    limits,
    resolver::{self, FileError, FileSystem, Resolver},
};

/// A box of equal cells, each with a vector at its centre.
#[derive(Clone)]
pub struct VectorGrid {
    pub(crate) cells: UVec3,
    pub(crate) least: Vec3,
    pub(crate) most: Vec3,
    pub(crate) vectors: Vec<Vec3>,
    pub(crate) file_name: Option<String>,
}

impl VectorGrid {
    /// The least and the most corner of its box.
    pub fn bounds(&self) -> [Vec3; 2] {
        [self.least, self.most]
    }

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
            None => Ok(Self { cells, least, most, vectors, file_name: None }),
        }
    }

    /// Reads a .fga file: the cells along each axis, the box's two corners and the vectors, all split by commas.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read(&mut FileSystem, path.as_ref())
    }

    /// Decodes the text of a .fga file. Messages, and a scene that is serialised, call it `file_name`.
    pub fn from_bytes(file_name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, FileError> {
        let path = file_name.as_ref();
        let grid = Self::parse(&resolver::as_text(bytes)).map_err(|cause| FileError::new(path, cause))?;
        Ok(Self { file_name: Some(path.display().to_string()), ..grid })
    }

    pub(crate) fn read(resolver: &mut dyn Resolver, path: &Path) -> Result<Self, FileError> {
        Self::from_bytes(path, &resolver::read(resolver, path, limits::ASSET_BYTES)?)
    }

    /// With its file's name as a scene spells it.
    pub(crate) fn named(self, name: &str) -> Self {
        Self { file_name: Some(name.to_owned()), ..self }
    }

    /// Stands for a file until it is read.
    pub(crate) fn unread(file_name: String) -> Self {
        Self {
            cells: UVec3::ZERO,
            least: Vec3::ZERO,
            most: Vec3::ZERO,
            vectors: Vec::new(),
            file_name: Some(file_name),
        }
    }

    pub(crate) fn unread_file(&self) -> Option<&str> {
        self.file_name.as_deref().filter(|_| self.vectors.is_empty())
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
}

fn cell_count(cells: UVec3) -> Result<usize, String> {
    match cells.as_dvec3().element_product() as usize {
        count @ 1..=limits::FIELD_CELLS => Ok(count),
        _ => Err(format!("it has {cells} cells, and there must be from 1 to {} in all", limits::FIELD_CELLS)),
    }
}

/// Where it is from does not count.
impl PartialEq for VectorGrid {
    fn eq(&self, other: &Self) -> bool {
        (self.cells, self.least, self.most, &self.vectors) == (other.cells, other.least, other.most, &other.vectors)
    }
}

impl fmt::Debug for VectorGrid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "VectorGrid({} cells from {} to {})", self.cells, self.least, self.most)
    }
}
