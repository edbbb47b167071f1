//! A scene's own WGSL.
//!
//! It is checked on its own, as plain WGSL, before it goes near pavesa's shaders. So a mistake is found
//! with no GPU and at the user's own line, and the code can reach nothing but its particle.

mod check;
mod hex_floats;
mod translate;

use std::{borrow::Cow, path::Path, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wesl::syntax::TranslationUnit;
use wgpu::naga;

use self::translate::{Hooks, translate};
use super::{limits, parameter::Parameters};
use crate::{
    assets::resolver::{self, FileError, FileSystem, Resolver},
    error::problem::Location,
};

/// WGSL with any of the functions `birth`, `update` and `shade`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    text: Arc<str>,
    /// What messages call it.
    name: String,
    origin: Origin,
    hooks: Hooks,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Origin {
    Inline,
    /// With its file's name as a scene spells it.
    File(String),
    /// Only that name is known.
    Unread(String),
}

/// The name of a program that is not in a file of its own.
pub(super) const INLINE: &str = "wgsl";

impl Program {
    /// From WGSL text.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), name: INLINE.to_owned(), origin: Origin::Inline, hooks: Hooks::in_text(text) }
    }

    /// From a file of WGSL.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read(&mut FileSystem, path.as_ref())
    }

    /// From the bytes of such a file. Messages, and a scene that is serialised, call it `file_name`.
    pub fn from_bytes(file_name: impl AsRef<Path>, bytes: &[u8]) -> Self {
        let name = file_name.as_ref().display().to_string();
        Self { origin: Origin::File(name.clone()), name, ..Self::new(&resolver::as_text(bytes)) }
    }

    pub(super) fn read(resolver: &mut dyn Resolver, path: &Path) -> Result<Self, FileError> {
        Ok(Self::from_bytes(path, &resolver::read(resolver, path, limits::WGSL_BYTES)?))
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self { origin: Origin::File(name.to_owned()), ..self }
    }

    pub(super) fn unread_file(&self) -> Option<&str> {
        if let Origin::Unread(name) = &self.origin { Some(name) } else { None }
    }

    /// Whether it has a `birth` or an `update`.
    pub(crate) fn simulates(&self) -> bool {
        self.hooks.simulates
    }

    pub(crate) fn shades(&self) -> bool {
        self.hooks.shades
    }

    /// Whether it may write `p.custom`.
    pub(crate) fn has_custom_state(&self) -> bool {
        self.simulates() && self.text.contains("custom")
    }

    /// Whether it looks for neighbours, and does not only speak of them in a comment.
    pub(crate) fn searches(&self) -> bool {
        let mentions = |text: &str| {
            let mut words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
            words.any(|word| ["first_neighbor", "next_neighbor"].contains(&word))
        };
        mentions(&self.text) && self.text.parse::<TranslationUnit>().is_ok_and(|syntax| mentions(&syntax.to_string()))
    }

    /// A WESL module with the functions `pavesa_birth`, `pavesa_update` and `pavesa_shade`, or what is wrong and where.
    pub(crate) fn module(&self, parameters: &Parameters, textures: &[String]) -> Result<String, (Location, String)> {
        let placed = |(bytes, message)| (Location::new(&self.name, &self.text, bytes), message);
        translate(&self.text, self.hooks, parameters, textures).map_err(placed)
    }
}

/// Whether a parameter's name is one word that WGSL allows, which makes it safe to put in a shader.
pub(super) fn is_identifier(name: &str) -> bool {
    name.chars().all(|character| character.is_alphanumeric() || character == '_')
        && !name.starts_with("pavesa_")
        && naga::front::wgsl::parse_str(&format!("struct Parameters {{ {name}: f32 }}")).is_ok()
}

impl<'de> Deserialize<'de> for Program {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if !is_file_name(&text) {
            return Ok(Self::new(&text));
        }
        Ok(Self { origin: Origin::Unread(text), ..Self::new("") })
    }
}

impl Serialize for Program {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.origin {
            Origin::File(name) | Origin::Unread(name) if is_file_name(name) => serializer.serialize_str(name),
            _ => serializer.serialize_str(&self.text),
        }
    }
}

fn is_file_name(text: &str) -> bool {
    !text.contains('\n') && text.to_lowercase().ends_with(".wgsl")
}

impl JsonSchema for Program {
    fn schema_name() -> Cow<'static, str> {
        "Program".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
