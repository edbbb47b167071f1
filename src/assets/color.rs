//! Colours, and the two ways to write one.

use std::{borrow::Cow, fmt, str::FromStr};

use glam::Vec4;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor, value::SeqAccessDeserializer};

use crate::error::problem::wrong_length;

/// Linear red, green and blue, which may pass 1, and straight alpha from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct Color(pub Vec4);

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);

    /// An opaque colour from linear channels.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self::rgba(red, green, blue, 1.0)
    }

    /// A colour from linear channels and alpha.
    pub const fn rgba(red: f32, green: f32, blue: f32, alpha: f32) -> Self {
        Self(Vec4::new(red, green, blue, alpha))
    }

    /// A colour from sRGB channels and alpha, each from 0 to 1.
    pub fn from_srgb(encoded: Vec4) -> Self {
        Self(encoded.truncate().map(linear_from_srgb).extend(encoded.w))
    }

    /// sRGB red, green and blue, clipped at 1, and alpha.
    pub fn to_srgb_bytes(self) -> [u8; 4] {
        let encode =
            |light: f32| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        (self.0.truncate().map(encode).extend(self.0.w) * 255.0 + 0.5).to_array().map(|channel| channel as u8)
    }
}

/// Parses sRGB text: `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`.
impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits: Option<Vec<u32>> =
            text.strip_prefix('#').and_then(|hex| hex.chars().map(|digit| digit.to_digit(16)).collect());
        let bytes: Vec<u32> = match digits {
            Some(digits) if matches!(digits.len(), 3 | 4) => digits.iter().map(|digit| digit * 17).collect(),
            Some(digits) if matches!(digits.len(), 6 | 8) => {
                digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()
            }
            _ => return Err(format!("`{text}` is not a colour; write \"#rrggbb\" or [r, g, b]")),
        };
        let channel = |index: usize| bytes.get(index).map_or(1.0, |&byte| byte as f32 / 255.0);
        Ok(Self::from_srgb([0, 1, 2, 3].map(channel).into()))
    }
}

fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrNumbers;

        impl<'de> Visitor<'de> for TextOrNumbers {
            type Value = Color;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a colour: \"#rrggbb\", [r, g, b] or [r, g, b, a]")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Color, E> {
                text.parse().map_err(E::custom)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Color, A::Error> {
                match *Vec::<f32>::deserialize(SeqAccessDeserializer::new(numbers))? {
                    [red, green, blue] => Ok(Color::rgb(red, green, blue)),
                    [red, green, blue, alpha] => Ok(Color::rgba(red, green, blue, alpha)),
                    ref other => Err(de::Error::custom(wrong_length(other.len(), 4, "[r, g, b] or [r, g, b, a]"))),
                }
            }
        }

        deserializer.deserialize_any(TextOrNumbers)
    }
}

/// For a key that takes one colour or a list of them. A list of numbers is one colour.
pub(crate) fn one_or_several_colors<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Color>, D::Error> {
    let given = serde_json::Value::deserialize(deserializer)?;
    let is_one = !given.is_array() || given[0].is_number();
    let colors = if is_one { Color::deserialize(given).map(|color| vec![color]) } else { Vec::deserialize(given) };
    colors.map_err(de::Error::custom)
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [
            { "type": "string", "pattern": "^#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$" },
            { "type": "array", "items": { "type": "number" }, "minItems": 3, "maxItems": 4 },
        ] })
    }
}
