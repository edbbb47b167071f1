//! What a surface is like apart from its colour, with every default filled in.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use super::{Blend, Emitter, Flipbook, Sprite};
use crate::assets::sprites::BuiltinSprite;

/// Emitters that look alike have equal materials, and count once against [`limits::LOOKS`](super::limits::LOOKS).
#[derive(Clone)]
pub(crate) struct Material {
    pub roughness: f32,
    pub metalness: f32,
    pub emission: f32,
    pub sprite: Option<Sprite>,
    pub flipbook: Flipbook,
    pub cutout: f32,
    pub softness: f32,
    pub is_antialiased: bool,
    pub is_opaque_sprite: bool,
    pub is_trail: bool,
}

impl Material {
    pub fn frames(&self) -> u32 {
        self.flipbook.frames.unwrap_or(self.flipbook.grid().element_product())
    }

    /// A trail shows only the middle of the soft sprite, so that it fades at its sides and not along its length.
    pub fn is_even_along(&self) -> bool {
        self.is_trail && matches!(self.sprite, Some(Sprite::Builtin(BuiltinSprite::Soft)))
    }

    /// A picture counts by its address, and a number by its bits.
    fn identity(&self) -> impl Eq + Hash {
        let book = self.flipbook;
        let numbers =
            [self.roughness, self.metalness, self.emission, self.cutout, self.softness, book.rate.unwrap_or(0.0)];
        let switches = [book.blend, book.random_start, self.is_antialiased, self.is_opaque_sprite, self.is_trail];
        let picture = self.sprite.as_ref().map(|sprite| Arc::as_ptr(&sprite.image()));
        (numbers.map(f32::to_bits), switches, picture, book.grid(), self.frames())
    }
}

impl PartialEq for Material {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Material {}

impl Hash for Material {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl Emitter {
    pub(crate) fn material(&self) -> Material {
        let mut textures = self.meshes.iter().flat_map(|source| source.mesh().textures.clone());
        let has_holes = has_holes(&self.sprite) || textures.any(|texture| texture.has_transparency());
        Material {
            roughness: self.roughness,
            metalness: self.metalness,
            emission: self.emission,
            sprite: self.sprite.clone(),
            flipbook: self.flipbook.unwrap_or_default(),
            cutout: self.cutout_for(has_holes),
            softness: if self.blend == Blend::Opaque { 0.0 } else { self.softness },
            is_antialiased: self.is_antialiased(),
            is_opaque_sprite: self.blend == Blend::Opaque && self.sprite.is_some(),
            is_trail: false,
        }
    }

    pub(crate) fn trail_material(&self) -> Option<Material> {
        let trail = self.trail.as_ref()?;
        Some(Material {
            sprite: trail.sprite.clone(),
            flipbook: Flipbook::default(),
            cutout: self.cutout_for(has_holes(&trail.sprite)),
            is_opaque_sprite: self.blend == Blend::Opaque && trail.sprite.is_some(),
            is_trail: true,
            ..self.material()
        })
    }

    fn cutout_for(&self, has_holes: bool) -> f32 {
        self.cutout.unwrap_or(if self.blend == Blend::Opaque && has_holes { 0.5 } else { 0.0 })
    }
}

fn has_holes(sprite: &Option<Sprite>) -> bool {
    sprite.as_ref().is_some_and(|sprite| sprite.image().has_transparency())
}
