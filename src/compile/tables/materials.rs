//! Turns emitters' surfaces into rows of a table. `shaders/compile/materials.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;

use crate::{
    compile::{atlas::Atlas, library::Flags},
    error::Error,
    gpu::Setup,
    scene::{Emitter, Material, limits},
};

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Look {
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
pub(super) struct Looks {
    rows: Vec<Look>,
    known: HashMap<Material, u32>,
}

impl Default for Looks {
    fn default() -> Self {
        let mut looks = Self { rows: Vec::new(), known: HashMap::new() };
        looks.row_of(Emitter::default().material(), &Atlas::default());
        looks
    }
}

impl Look {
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

impl Looks {
    /// The rows for its particles and for their trails.
    pub fn add(&mut self, emitter: &Emitter, atlas: &Atlas) -> [u32; 2] {
        let own = self.row_of(emitter.material(), atlas);
        [own, emitter.trail_material().map_or(own, |material| self.row_of(material, atlas))]
    }

    fn row_of(&mut self, material: Material, atlas: &Atlas) -> u32 {
        *self.known.entry(material).or_insert_with_key(|material| {
            self.rows.push(Look::new(material, atlas));
            self.rows.len() as u32 - 1
        })
    }

    /// What the shaders of a pool with these rows must be able to do.
    pub fn flags(&self, rows: impl Iterator<Item = u32> + Clone, has_mesh_textures: bool) -> Flags {
        let any = |test: fn(&Look) -> bool| rows.clone().any(|row| test(&self.rows[row as usize]));
        let (textured, soft) = (has_mesh_textures || any(|look| look.sprite != 0), any(|look| look.softness > 0.0));
        vec![
            ("styled", textured || rows.clone().any(|row| row != 0)),
            ("painted", textured || soft || any(|look| look.options & ANTIALIASED != 0)),
            ("textured", textured),
            ("soft", soft),
            ("flipbooks", textured && any(|look| look.frames > 1)),
            ("cutouts", textured && any(|look| look.cutout > 0.0)),
        ]
    }

    pub fn bind(&self, setup: &Setup) -> Result<Setup, Error> {
        if self.rows.len() > MOST_ROWS {
            let message = format!(
                "the loaded scenes have more different sprites and materials than the limit of {}",
                limits::LOOKS
            );
            return Err(Error::Argument(message));
        }
        let mut rows = self.rows.clone();
        rows.resize(MOST_ROWS, Look::default());
        Ok(setup.bind("looks", &setup.filled("looks", &rows, wgpu::BufferUsages::UNIFORM)))
    }
}
