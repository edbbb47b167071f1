//! Turns emitters' surfaces into rows of a table. `shaders/compile/materials.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::details::DetailRow;
use crate::{
    compile::{
        atlas::{Atlas, Sheet},
        features::MaterialFeatures,
    },
    error::Error,
    gpu::factory::Factory,
    scene::{Blend, Details, Emitter, Filter, Material, limits},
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
    pub shape: Vec2,
    pub options: u32,
    padding: u32,
}

bitflags::bitflags! {
    /// The shaders' `MATERIAL_` constants.
    #[derive(Clone, Copy, Debug, Default)]
    pub(crate) struct MaterialOptions: u32 {
        const BLENDS_FRAMES = 1;
        const STARTS_AT_RANDOM = 2;
        const ANTIALIASED = 4;
        const RIBBON = 8;
        const EVEN_ALONG = 16;
        const OUTLINED = 32;
        const DETAILED = 64;
        const ADDS = 128;
        const MOVES_TEXTURES = 256;
        const NEAREST = 512;
        const DISSOLVES = 1024;
        const RIM = 2048;
        const NORMAL_MAP = 4096;
        const MOTION_VECTORS = 8192;
        const OWN_SHADING = 16384;
        const DECAL = 32768;
        const SIX_WAY = 65536;
        const PREMULTIPLIED = 131072;
        const VOLUME = 262144;
        const TURNS_TO_SUN = 524288;
    }
}

/// The default, the emitters' and the scenery's.
pub(crate) const MOST_MATERIALS: usize = 1 + limits::LOOKS + limits::COLLIDERS;

/// One row, on one kind of surface.
pub(super) struct MaterialUse {
    pub row: u32,
    pub drawn_on: DrawnOn,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DrawnOn {
    Mesh,
    /// A quad that faces the camera, and has its sprite's shape.
    Billboard,
    /// Any other quad, or a trail.
    Tilted,
}

/// Emitters that look alike share a row. Row 0 is the default.
pub(super) struct MaterialTable {
    rows: Vec<MaterialRow>,
    /// One for each of those.
    details: Vec<DetailRow>,
    /// With the number of the program that shades it.
    known: HashMap<(Material, u32), u32>,
}

impl Default for MaterialTable {
    fn default() -> Self {
        let mut materials = Self { rows: Vec::new(), details: Vec::new(), known: HashMap::new() };
        materials.row_of(Emitter::default().material(), 0, &Atlas::default());
        materials
    }
}

impl MaterialOptions {
    fn those_on(options: impl IntoIterator<Item = (Self, bool)>) -> Self {
        options.into_iter().filter(|(_, is_on)| *is_on).map(|(option, _)| option).collect()
    }

    fn of_details(details: &Details) -> Self {
        Self::those_on([
            (Self::DETAILED, true),
            (Self::ADDS, details.blend == Blend::Add),
            (Self::MOVES_TEXTURES, details.tiling != Vec2::ONE || details.scroll != Vec2::ZERO),
            (Self::NEAREST, details.filter == Filter::Nearest),
            (Self::DISSOLVES, details.dissolve.is_some()),
            (Self::DECAL, details.is_decal),
            (Self::SIX_WAY, details.six_way.is_some()),
            (Self::RIM, details.rim.is_some()),
            (Self::NORMAL_MAP, details.normal_map.is_some()),
            (Self::MOTION_VECTORS, details.motion_vectors.is_some()),
            (Self::OWN_SHADING, details.has_own_shading),
        ])
    }
}

impl MaterialRow {
    /// Whether it leaves every pixel the particle's own colour.
    fn is_blank(&self) -> bool {
        let is_shaded = self.has(MaterialOptions::ANTIALIASED) || self.has(MaterialOptions::DETAILED);
        self.sprite == 0 && self.softness == 0.0 && !is_shaded
    }

    fn new(material: &Material, atlas: &Atlas) -> Self {
        let book = material.flipbook;
        let sheet = Sheet::of(material);
        let placed = sheet.as_ref().map(|sheet| atlas.place_of(sheet));
        let shows_clear_texels = material.is_opaque_sprite && material.cutout == 0.0;
        let of_details = material.details.as_ref().map_or(MaterialOptions::empty(), MaterialOptions::of_details);
        let may_leave_its_outline = material.is_trail
            || shows_clear_texels
            || of_details
                .intersects(MaterialOptions::MOVES_TEXTURES | MaterialOptions::OWN_SHADING | MaterialOptions::DECAL);
        let is_outlined = placed.is_some_and(|it| it.has_tight_outlines) && !may_leave_its_outline;
        let options = [
            (MaterialOptions::BLENDS_FRAMES, book.blend),
            (MaterialOptions::STARTS_AT_RANDOM, book.random_start),
            (MaterialOptions::ANTIALIASED, material.is_antialiased),
            (MaterialOptions::RIBBON, material.is_trail),
            (MaterialOptions::EVEN_ALONG, material.is_even_along()),
            (MaterialOptions::OUTLINED, is_outlined),
            (MaterialOptions::PREMULTIPLIED, material.is_premultiplied),
            (MaterialOptions::VOLUME, material.is_volume),
            (MaterialOptions::TURNS_TO_SUN, material.turns_to_sun),
        ];
        Self {
            roughness: material.roughness,
            metalness: material.metalness,
            emission: material.emission,
            sprite: placed.map_or(0, |placed| placed.cell),
            frames: material.frames(),
            frame_rate: book.rate.unwrap_or(0.0),
            cutout: material.cutout,
            softness: material.softness,
            shape: sheet.filter(|_| !material.is_trail).map_or(Vec2::ONE, |sheet| sheet.shape()),
            options: (MaterialOptions::those_on(options) | of_details).bits(),
            ..Self::default()
        }
    }

    fn has(&self, option: MaterialOptions) -> bool {
        self.options & option.bits() != 0
    }
}

impl MaterialTable {
    /// The rows for its particles and for their trails.
    pub fn add(&mut self, emitter: &Emitter, program: u32, atlas: &Atlas) -> [u32; 2] {
        let own = self.row_of(emitter.material(), program, atlas);
        [own, emitter.trail_material().map_or(own, |material| self.row_of(material, program, atlas))]
    }

    fn row_of(&mut self, material: Material, program: u32, atlas: &Atlas) -> u32 {
        *self.known.entry((material, program)).or_insert_with_key(|(material, _)| {
            self.rows.push(MaterialRow::new(material, atlas));
            self.details.push(DetailRow::new(material, program, atlas));
            self.rows.len() as u32 - 1
        })
    }

    pub fn features(&self, uses: &[MaterialUse], has_mesh_textures: bool) -> MaterialFeatures {
        let rows = || uses.iter().map(|used| (&self.rows[used.row as usize], used.drawn_on));
        let any = |test: fn(&MaterialRow) -> bool| rows().any(|(material, _)| test(material));
        let on_quads = || rows().filter(|(_, drawn_on)| *drawn_on != DrawnOn::Mesh).map(|(material, _)| material);
        let tilted = || rows().filter(|(_, drawn_on)| *drawn_on == DrawnOn::Tilted).map(|(material, _)| material);

        let options: MaterialOptions = rows().map(|(row, _)| MaterialOptions::from_bits_retain(row.options)).collect();
        let has_details = options.contains(MaterialOptions::DETAILED);
        let has_maps = uses.iter().any(|used| self.details[used.row as usize].has_pictures());

        let is_textured = has_mesh_textures || has_maps || any(|material| material.sprite != 0);
        let has_tilted_textures = has_mesh_textures
            || rows().any(|(material, drawn_on)| material.sprite != 0 && drawn_on != DrawnOn::Billboard);
        MaterialFeatures {
            has_materials: is_textured || uses.iter().any(|used| used.row != 0),
            is_textured,
            is_antialiased: any(|material| material.has(MaterialOptions::ANTIALIASED)),
            is_soft: any(|material| material.softness > 0.0),
            blends_frames: is_textured && any(|material| material.has(MaterialOptions::BLENDS_FRAMES)),
            has_cutouts: ((is_textured || has_details) && any(|material| material.cutout > 0.0))
                || options.contains(MaterialOptions::DISSOLVES),
            options,
            has_tilted_textures,
            needs_slopes: has_details
                || has_tilted_textures
                || tilted().any(|material| material.has(MaterialOptions::ANTIALIASED)),
            has_outlines: on_quads().any(|material| material.has(MaterialOptions::OUTLINED)),
            has_blank_quads: rows().any(|(material, drawn_on)| drawn_on == DrawnOn::Billboard && material.is_blank()),
            has_squares: on_quads().any(|material| !material.has(MaterialOptions::OUTLINED)),
        }
    }

    /// `None` if no material has any.
    pub fn details(&self, factory: &Factory) -> Option<wgpu::TextureView> {
        let has_any = self.rows.iter().any(|row| row.has(MaterialOptions::DETAILED));
        has_any.then(|| DetailRow::texture(&self.details, factory))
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
