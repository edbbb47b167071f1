//! Turns emitters' surfaces into rows of a table. `shaders/compile/materials.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;

use crate::{
    compile::{atlas::Atlas, library::Flags},
    error::Error,
    gpu::PassBuilder,
    scene::{Emitter, Material, limits},
};

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct MaterialRow {
    pub roughness: f32,
    pub metalness: f32,
    pub emission: f32,
    pub sprite: u32,
    pub frames: u32,
    pub frame_rate: f32,
    pub cutout: f32,
    pub softness: f32,
    pub options: u32,
    padding: UVec3,
}

const BLENDS_FRAMES: u32 = 1;
const STARTS_AT_RANDOM: u32 = 2;
const ANTIALIASED: u32 = 4;
const RIBBON: u32 = 8;
const EVEN_ALONG: u32 = 16;

/// As in `shaders/compile/materials.wgsl`: the default, the emitters' and the scenery's.
const MOST_ROWS: usize = 1 + limits::LOOKS + limits::COLLIDERS;

/// Emitters that look alike share a row. Row 0 is the default.
pub(super) struct MaterialTable {
    rows: Vec<MaterialRow>,
    known: HashMap<Material, u32>,
}

impl Default for MaterialTable {
    fn default() -> Self {
        let mut materials = Self { rows: Vec::new(), known: HashMap::new() };
        materials.row_of(Emitter::default().material(), &Atlas::default());
        materials
    }
}

impl MaterialRow {
    fn new(material: &Material, atlas: &Atlas) -> Self {
        let book = material.flipbook;
        let options = [
            (BLENDS_FRAMES, book.blend),
            (STARTS_AT_RANDOM, book.random_start),
            (ANTIALIASED, material.is_antialiased),
            (RIBBON, material.is_trail),
            (EVEN_ALONG, material.is_even_along()),
        ];
        Self {
            roughness: material.roughness,
            metalness: material.metalness,
            emission: material.emission,
            sprite: material.sprite.as_ref().map_or(0, |sprite| atlas.place_of(&sprite.image(), book.grid())),
            frames: material.frames(),
            frame_rate: book.rate.unwrap_or(0.0),
            cutout: material.cutout,
            softness: material.softness,
            options: options.into_iter().filter(|(_, is_on)| *is_on).map(|(bit, _)| bit).sum(),
            ..Self::default()
        }
    }
}

impl MaterialTable {
    /// The rows for its particles and for their trails.
    pub fn add(&mut self, emitter: &Emitter, atlas: &Atlas) -> [u32; 2] {
        let own = self.row_of(emitter.material(), atlas);
        [own, emitter.trail_material().map_or(own, |material| self.row_of(material, atlas))]
    }

    fn row_of(&mut self, material: Material, atlas: &Atlas) -> u32 {
        *self.known.entry(material).or_insert_with_key(|material| {
            self.rows.push(MaterialRow::new(material, atlas));
            self.rows.len() as u32 - 1
        })
    }

    /// What the shaders of a pool with these rows must be able to do.
    pub fn flags(&self, rows: impl Iterator<Item = u32> + Clone, has_mesh_textures: bool) -> Flags {
        let any = |test: fn(&MaterialRow) -> bool| rows.clone().any(|row| test(&self.rows[row as usize]));
        let (textured, soft) =
            (has_mesh_textures || any(|material| material.sprite != 0), any(|material| material.softness > 0.0));
        vec![
            ("materials", textured || rows.clone().any(|row| row != 0)),
            ("fragment_effects", textured || soft || any(|material| material.options & ANTIALIASED != 0)),
            ("textured", textured),
            ("soft", soft),
            ("flipbooks", textured && any(|material| material.frames > 1)),
            ("cutouts", textured && any(|material| material.cutout > 0.0)),
        ]
    }

    pub fn bind(&self, setup: &PassBuilder) -> Result<PassBuilder, Error> {
        if self.rows.len() > MOST_ROWS {
            let message = format!(
                "the loaded scenes have more different sprites and materials than the limit of {}",
                limits::LOOKS
            );
            return Err(Error::Argument(message));
        }
        let mut rows = self.rows.clone();
        rows.resize(MOST_ROWS, MaterialRow::default());
        Ok(setup.bind("materials", &setup.filled("materials", &rows, wgpu::BufferUsages::UNIFORM)))
    }
}
