//! What a surface is like apart from its colour, with every default filled in.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use glam::Vec2;

use super::{Blend, Dissolve, Emitter, Filter, Flipbook, MotionVectors, Orientation, Rim, Sprite};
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
    pub is_premultiplied: bool,
    pub is_volume: bool,
    /// Whether it is lit pixel by pixel, and shows the sun another face than it shows the camera.
    pub turns_to_sun: bool,
    pub details: Option<Details>,
}

/// What few materials have.
#[derive(Clone)]
pub(crate) struct Details {
    pub blend: Blend,
    pub distortion: f32,
    pub is_decal: bool,
    pub filter: Filter,
    pub tiling: Vec2,
    pub scroll: Vec2,
    pub dissolve: Option<Dissolve>,
    pub rim: Option<Rim>,
    pub normal_map: Option<Sprite>,
    pub motion_vectors: Option<MotionVectors>,
    /// The positive map, and the negative one.
    pub six_way: Option<[Sprite; 2]>,
    pub textures: Vec<Sprite>,
    pub has_own_shading: bool,
}

impl Details {
    fn identity(&self) -> impl Eq + Hash + use<> {
        let dissolve = self
            .dissolve
            .as_ref()
            .map(|it| (address(&it.mask), bits([it.edge, it.fade]), bits(it.edge_color.0.to_array())));
        let rim = self.rim.map(|it| (bits(it.color.0.to_array()), it.power.to_bits()));
        let motion = self.motion_vectors.as_ref().map(|it| (address(&it.map), it.strength.to_bits()));
        let mapping = (self.filter, bits(self.tiling.to_array()), bits(self.scroll.to_array()));
        let textures: Vec<_> = self.textures.iter().map(address).collect();
        (
            (self.blend, self.distortion.to_bits(), self.is_decal),
            mapping,
            dissolve,
            rim,
            self.normal_map.as_ref().map(address),
            motion,
            self.six_way.as_ref().map(|maps| maps.each_ref().map(address)),
            textures,
            self.has_own_shading,
        )
    }
}

fn address(sprite: &Sprite) -> usize {
    Arc::as_ptr(&sprite.image()).addr()
}

fn bits<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    numbers.map(f32::to_bits)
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
        let switches = [
            book.blend,
            book.random_start,
            self.is_antialiased,
            self.is_opaque_sprite,
            self.is_trail,
            self.is_volume,
            self.turns_to_sun,
        ];
        let picture = self.sprite.as_ref().map(|sprite| (address(sprite), self.is_premultiplied));
        (bits(numbers), switches, picture, book.grid(), self.frames(), self.details.as_ref().map(Details::identity))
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
        let book = self.flipbook.unwrap_or_default();
        Material {
            roughness: self.roughness,
            metalness: self.metalness,
            emission: self.emission,
            sprite: self.sprite.clone().or_else(|| Some(self.six_way.as_ref()?.positive.clone())),
            flipbook: Flipbook { blend: book.blend || self.motion_vectors.is_some(), ..book },
            cutout: self.cutout_for(has_holes),
            softness: self.softness_in_effect(),
            is_antialiased: self.is_antialiased(),
            is_opaque_sprite: self.blend == Blend::Opaque && self.sprite.is_some(),
            is_trail: false,
            is_premultiplied: self.premultiplied,
            is_volume: self.is_volume(),
            turns_to_sun: self.turns_to_sun(),
            details: self.details(),
        }
    }

    fn turns_to_sun(&self) -> bool {
        let turns = match self.orientation {
            None => self.has_quads() && self.has_details(),
            Some(Orientation::Camera) => self.has_solid_meshes() || self.has_details(),
            Some(Orientation::Velocity | Orientation::Axis) => self.has_quads(),
            Some(_) => false,
        };
        turns && self.is_lit() && self.blend == Blend::Opaque && !self.decal
    }

    fn softness_in_effect(&self) -> f32 {
        match self.blend {
            _ if self.decal => 0.0,
            Blend::Opaque => 0.0,
            // It is drawn with no depth attachment, so this is its depth test.
            Blend::Distort => self.softness.max(1e-4),
            Blend::Add | Blend::Alpha | Blend::Multiply => self.softness,
        }
    }

    fn details(&self) -> Option<Details> {
        self.has_details().then(|| Details {
            blend: self.blend,
            distortion: self.distortion,
            is_decal: self.decal,
            filter: self.filter,
            tiling: self.tiling,
            scroll: self.scroll,
            dissolve: self.dissolve.clone(),
            rim: self.rim,
            normal_map: self.normal_map.clone(),
            motion_vectors: self.motion_vectors.clone(),
            six_way: self.six_way.as_ref().map(|maps| [maps.positive.clone(), maps.negative.clone()]),
            textures: self.textures.values().cloned().collect(),
            has_own_shading: self.has_own_shading(),
        })
    }

    pub(crate) fn trail_material(&self) -> Option<Material> {
        let trail = self.trail.as_ref()?;
        Some(Material {
            sprite: trail.sprite.clone(),
            flipbook: Flipbook::default(),
            cutout: self.cutout_for(has_holes(&trail.sprite)),
            is_opaque_sprite: self.blend == Blend::Opaque && trail.sprite.is_some(),
            is_trail: true,
            is_volume: false,
            turns_to_sun: self.is_lit(),
            // These have the frames of the particle's own sprite.
            details: self.details().map(|details| Details {
                normal_map: None,
                motion_vectors: None,
                six_way: None,
                ..details
            }),
            ..self.material()
        })
    }

    fn cutout_for(&self, has_holes: bool) -> f32 {
        let may_have_holes = has_holes || self.has_own_shading();
        self.cutout.unwrap_or(if self.blend == Blend::Opaque && may_have_holes { 0.5 } else { 0.0 })
    }
}

fn has_holes(sprite: &Option<Sprite>) -> bool {
    sprite.as_ref().is_some_and(|sprite| sprite.image().has_transparency())
}
