//! Turns emitters' surfaces into rows of a table. `shaders/compile/materials.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;

use crate::{
    compile::{atlas::Atlas, features::MaterialFeatures},
    error::Error,
    gpu::factory::Factory,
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

bitflags::bitflags! {
    /// The shaders' `MATERIAL_` constants.
    #[derive(Clone, Copy)]
    pub(crate) struct MaterialOptions: u32 {
        const BLENDS_FRAMES = 1;
        const STARTS_AT_RANDOM = 2;
        const ANTIALIASED = 4;
        const RIBBON = 8;
        const EVEN_ALONG = 16;
    }
}

/// The default, the emitters' and the scenery's.
pub(crate) const MOST_MATERIALS: usize = 1 + limits::LOOKS + limits::COLLIDERS;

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
            (MaterialOptions::BLENDS_FRAMES, book.blend),
            (MaterialOptions::STARTS_AT_RANDOM, book.random_start),
            (MaterialOptions::ANTIALIASED, material.is_antialiased),
            (MaterialOptions::RIBBON, material.is_trail),
            (MaterialOptions::EVEN_ALONG, material.is_even_along()),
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
            options: options.into_iter().filter(|(_, is_on)| *is_on).map(|(option, _)| option.bits()).sum(),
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

    /// Of a pool that uses these rows.
    pub fn features(&self, used: &[u32], has_mesh_textures: bool) -> MaterialFeatures {
        let any = |test: fn(&MaterialRow) -> bool| used.iter().any(|&row| test(&self.rows[row as usize]));
        let is_textured = has_mesh_textures || any(|material| material.sprite != 0);
        MaterialFeatures {
            has_materials: is_textured || used.iter().any(|&row| row != 0),
            is_textured,
            is_antialiased: any(|material| material.options & MaterialOptions::ANTIALIASED.bits() != 0),
            is_soft: any(|material| material.softness > 0.0),
            has_flipbooks: is_textured && any(|material| material.frames > 1),
            has_cutouts: is_textured && any(|material| material.cutout > 0.0),
        }
    }

    pub fn buffer(&self, factory: &Factory) -> Result<wgpu::Buffer, Error> {
        if self.rows.len() > MOST_MATERIALS {
            let limit = limits::LOOKS;
            let message =
                format!("the loaded scenes have more different sprites and materials than the limit of {limit}");
            return Err(Error::Argument(message));
        }
        let mut rows = self.rows.clone();
        rows.resize(MOST_MATERIALS, MaterialRow::default());
        Ok(factory.filled("materials", &rows, wgpu::BufferUsages::UNIFORM))
    }
}
