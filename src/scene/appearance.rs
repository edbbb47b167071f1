//! Sprites, flipbooks, orientations and trails.

use std::{borrow::Cow, path::Path, sync::Arc};

use glam::{UVec2, Vec3};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::IntoDeserializer};

use super::{Blend, Emitter, assets::serialize_file_name, one_or_several::OneOrSeveral, vector::Xyz};
use crate::assets::{color::Color, image::Image, sprites::BuiltinSprite};

/// A picture on a particle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sprite {
    /// One that comes with pavesa.
    Builtin(BuiltinSprite),
    /// One from a file or from code. Clones of one `Arc` count as one picture.
    Custom(Arc<Image>),
    /// The name of a file that [`Scene::load_assets`](super::Scene::load_assets) has yet to read.
    File(String),
}

impl Sprite {
    /// Its pixels.
    pub fn image(&self) -> Arc<Image> {
        match self {
            Self::Builtin(builtin) => builtin.image(),
            Self::Custom(image) => image.clone(),
            // Validation refuses it before it can be drawn.
            Self::File(_) => BuiltinSprite::Soft.image(),
        }
    }

    pub(super) fn unread_file(&self) -> Option<&str> {
        if let Self::File(name) = self { Some(name) } else { None }
    }
}

impl From<BuiltinSprite> for Sprite {
    fn from(builtin: BuiltinSprite) -> Self {
        Self::Builtin(builtin)
    }
}

impl From<Image> for Sprite {
    fn from(image: Image) -> Self {
        Self::Custom(Arc::new(image))
    }
}

/// A name with an extension is a file.
impl<'de> Deserialize<'de> for Sprite {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        match Path::new(&name).extension() {
            None => BuiltinSprite::deserialize(name.into_deserializer()).map(Self::Builtin),
            Some(_) => Ok(Self::File(name)),
        }
    }
}

impl Serialize for Sprite {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Builtin(builtin) => builtin.serialize(serializer),
            Self::Custom(image) => serialize_file_name(image.file_name.as_deref(), "sprite", serializer),
            Self::File(name) => name.serialize(serializer),
        }
    }
}

impl JsonSchema for Sprite {
    fn schema_name() -> Cow<'static, str> {
        "Sprite".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let file = json_schema!({ "type": "string", "pattern": "\\.", "description": "A PNG, JPEG, WebP or TGA file" });
        json_schema!({ "anyOf": [generator.subschema_for::<BuiltinSprite>(), file] })
    }
}

/// Plays a sprite as a sheet of frames, in rows from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flipbook {
    /// Frames across.
    pub columns: u32,
    /// Frames down.
    pub rows: u32,
    /// How many are used. Without it, all.
    pub frames: Option<u32>,
    /// Frames a second, round and round. Without it, they play once over a life.
    pub rate: Option<f32>,
    /// Whether each particle starts on a frame of its own. With no `rate`, it stays there.
    pub random_start: bool,
    /// Whether each frame fades into the next.
    pub blend: bool,
}

impl Default for Flipbook {
    fn default() -> Self {
        Self { columns: 1, rows: 1, frames: None, rate: None, random_start: false, blend: false }
    }
}

impl Flipbook {
    pub(crate) fn grid(&self) -> UVec2 {
        UVec2::new(self.columns, self.rows)
    }
}

/// Which way a particle faces. `spin` turns it about the axis that this leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Orientation {
    /// Towards the camera. A mesh's front is +Z.
    Camera,
    /// A quad's top, or a mesh's `axis`, points where it is going.
    Velocity,
    /// It turns only about `axis`: a quad to face the camera, and a mesh by its spin.
    Axis,
    /// It faces along `axis`, as a ripple on a floor does.
    Fixed,
    /// About a random axis, from a random start.
    Tumble,
    /// It lies on the shape or the collider that it was born from. Where there is none, it faces along `axis`.
    Surface,
}

/// A ribbon along the way that a particle has come. It faces the camera, and blends as the particle does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Trail {
    /// The seconds of travel that it shows.
    pub length: f32,
    /// About how many straight pieces it has. None is shorter than a step.
    pub segments: u32,
    /// Evenly spaced from head to tail, as shares of the particle's size.
    #[serde(deserialize_with = "OneOrSeveral::deserialize")]
    #[schemars(with = "OneOrSeveral<f32>")]
    pub width: Vec<f32>,
    /// Evenly spaced from head to tail. They multiply the particle's colour.
    #[serde(deserialize_with = "crate::assets::color::one_or_several_colors")]
    #[schemars(with = "OneOrSeveral<Color>")]
    #[schemars(extend("default" = ["#fff"]))]
    pub color: Vec<Color>,
    /// Runs from the head at its left to the tail at its right. `soft` only softens the edges.
    pub sprite: Option<Sprite>,
    /// Whether the particle itself is drawn too.
    pub head: bool,
}

impl Default for Trail {
    fn default() -> Self {
        Self { length: 0.5, segments: 16, width: vec![1.0, 0.0], color: vec![Color::WHITE], sprite: None, head: true }
    }
}

/// One band through an emitter's particles, in order of birth. It has their size, colour and sprite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ribbon {
    /// Whether it curves through them. Otherwise it bends at each.
    pub smooth: bool,
    /// The way that its width lies, which turns with the emitter. Without it, it faces the camera.
    #[serde(deserialize_with = "Xyz::optional")]
    #[schemars(with = "Option<Xyz>")]
    pub across: Option<Vec3>,
    /// How many metres the middle of a burst strays from its shape, as lightning does. Its ends stay put.
    pub wander: f32,
}

impl Default for Ribbon {
    fn default() -> Self {
        Self { smooth: true, across: None, wander: 0.0 }
    }
}

impl Trail {
    /// A ribbon is drawn in a trail's slots, of which this has four for each particle.
    pub(crate) fn for_a_ribbon(sprite: Option<Sprite>, step_rate: f64) -> Self {
        Self { length: (2.0 / step_rate) as f32, segments: 2, sprite, head: false, ..Self::default() }
    }

    /// The steps from one recorded point to the next, and how many points are kept.
    pub(crate) fn points(&self, step_rate: f64) -> (u32, u32) {
        let steps = f64::from(self.length) * step_rate;
        let apart = (steps / f64::from(self.segments) - 1e-3).ceil().max(1.0);
        // One more is behind the tail, and one may be ahead of the picture.
        (apart as u32, (steps / apart - 1e-3).ceil().max(1.0) as u32 + 2)
    }
}

impl Emitter {
    /// Whether its quads or meshes need more than a rotation to face as they should.
    pub(crate) fn has_axes(&self) -> bool {
        self.turns_quads() || self.stretch > 0.0 || self.trail.is_some()
    }

    /// Whether its sides may differ in scale, or it has a pivot.
    pub(crate) fn is_shaped(&self) -> bool {
        self.scale.all().any(|scale| scale.0 != Vec3::ONE) || self.scale.is_directed() || self.pivot != Vec3::ZERO
    }

    /// The most that its size is multiplied by along any axis.
    pub(crate) fn largest_scale(&self) -> f32 {
        self.scale.largest(|scale| scale.0.max_element())
    }

    /// Whether it has quads that do not face the camera.
    pub(crate) fn turns_quads(&self) -> bool {
        self.decal || (self.has_quads() && self.orientation.is_some_and(|facing| facing != Orientation::Camera))
    }

    /// Whether its pixels need more than a colour.
    pub(crate) fn has_fragment_effects(&self) -> bool {
        let material = self.material();
        self.has_details()
            || self.is_volume()
            || material.sprite.is_some()
            || material.is_antialiased
            || material.softness > 0.0
            || self.has_mesh_textures()
    }

    /// Whether its meshes need texture coordinates. Beside a quad, a sprite alone is only for the quad.
    pub(crate) fn maps_its_meshes(&self) -> bool {
        self.has_details() || (self.sprite.is_some() && !self.has_quads())
    }

    pub(crate) fn has_mesh_textures(&self) -> bool {
        self.meshes.iter().any(|source| !source.mesh().textures.is_empty())
    }

    pub(crate) fn is_antialiased(&self) -> bool {
        self.blend != Blend::Opaque
            && self.antialias.unwrap_or(self.sprite.is_some() || self.has_axes() || self.is_volume())
    }
}
