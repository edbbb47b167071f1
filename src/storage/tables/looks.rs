//! Turns emitters' surfaces into rows of a table. `shaders/common/look.wgsl` describes the fields.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3};

use crate::{
    BuiltinSprite, Error,
    gpu::Setup,
    scene::{Blend, Emitter, Sprite, limits},
    storage::{atlas::Atlas, catalog::Flags},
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

/// Emitters that look alike share a row. Row 0 is the default.
pub(super) struct Looks(Vec<Look>);

impl Default for Looks {
    fn default() -> Self {
        Self(vec![Look { roughness: 0.5, frames: 1, ..Look::default() }])
    }
}

impl Looks {
    /// The rows for its particles and for their trails.
    pub fn add(&mut self, emitter: &Emitter, atlas: &Atlas) -> [u32; 2] {
        let is_opaque = emitter.blend == Blend::Opaque;
        let cutout = |has_holes: bool| emitter.cutout.unwrap_or(if is_opaque && has_holes { 0.5 } else { 0.0 });
        let has_holes =
            |sprite: &Option<Sprite>| sprite.as_ref().is_some_and(|sprite| sprite.image().has_transparency());
        let place =
            |sprite: &Option<Sprite>, grid| sprite.as_ref().map_or(0, |sprite| atlas.place_of(&sprite.image(), grid));
        let meshes_have_holes =
            emitter.meshes.iter().any(|it| it.mesh().textures.iter().any(|it| it.has_transparency()));
        let (book, option) = (emitter.flipbook.unwrap_or_default(), |holds: bool, bit| u32::from(holds) * bit);

        let shared = Look {
            roughness: emitter.roughness,
            metalness: emitter.metalness,
            emission: emitter.emission,
            frames: 1,
            softness: if is_opaque { 0.0 } else { emitter.softness },
            options: option(emitter.is_antialiased(), ANTIALIASED),
            ..Look::default()
        };
        let own = Look {
            sprite: place(&emitter.sprite, book.grid()),
            frames: book.frames.unwrap_or(book.grid().element_product()),
            frame_rate: book.rate.unwrap_or(0.0),
            cutout: cutout(has_holes(&emitter.sprite) || meshes_have_holes),
            options: shared.options | option(book.blend, BLENDS_FRAMES) | option(book.random_start, STARTS_AT_RANDOM),
            ..shared
        };
        let of_trail = emitter.trail.as_ref().map_or(own, |trail| Look {
            sprite: place(&trail.sprite, UVec2::ONE),
            cutout: cutout(has_holes(&trail.sprite)),
            options: shared.options | RIBBON | option(trail.sprite == Some(BuiltinSprite::Soft.into()), EVEN_ALONG),
            ..shared
        });
        [own, of_trail].map(|look| {
            let known = self.0.iter().take(limits::LOOKS).position(|known| *known == look);
            known.unwrap_or_else(|| {
                self.0.push(look);
                self.0.len() - 1
            }) as u32
        })
    }

    /// What the shaders of a pool with these rows must be able to do.
    pub fn flags(&self, rows: impl Iterator<Item = u32> + Clone, has_mesh_textures: bool) -> Flags {
        let any = |test: fn(&Look) -> bool| rows.clone().any(|row| test(&self.0[row as usize]));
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
        if self.0.len() > limits::LOOKS {
            let message =
                format!("the emitters have more different sprites and materials than the limit of {}", limits::LOOKS);
            return Err(Error::Argument(message));
        }
        let mut rows = self.0.clone();
        rows.resize(limits::LOOKS, Look::default());
        Ok(setup.bind("looks", &setup.filled("looks", &rows, wgpu::BufferUsages::UNIFORM)))
    }
}
