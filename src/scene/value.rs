//! Values that differ from particle to particle, or over one particle's life.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{
        self, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

/// A per-particle value: what is picked at birth, times the curve over life. A missing part is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Value<T> {
    /// Chosen once for each particle.
    pub pick: Option<Pick<T>>,
    /// Follows the particle's age, from 0 at birth to 1 at death.
    pub over_life: Option<Curve<T>>,
}

/// How a particle gets a value at birth.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pick<T> {
    /// The same for all.
    Constant(T),
    /// Uniformly between the two.
    Range {
        /// One end.
        min: T,
        /// The other end. For numbers, not below `min`.
        max: T,
    },
    /// One of these, each as likely as the next.
    Palette(Vec<T>),
}

/// Straight lines between keys, and level before the first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    /// At least one value.
    pub keys: Vec<T>,
    /// Where each key stands, in rising order. Empty spaces them evenly from 0 to 1.
    pub at: Vec<f32>,
}

impl<T> Value<T> {
    /// Drawn uniformly, once for each particle.
    pub fn range(min: T, max: T) -> Self {
        Self { pick: Some(Pick::Range { min, max }), over_life: None }
    }

    /// Passes through evenly spaced keys from birth to death.
    pub fn over_life(keys: impl Into<Vec<T>>) -> Self {
        Self { pick: None, over_life: Some(Curve { keys: keys.into(), at: Vec::new() }) }
    }

    /// The values that bound the pick.
    pub(crate) fn picked(&self) -> Vec<&T> {
        match &self.pick {
            None => Vec::new(),
            Some(Pick::Constant(value)) => vec![value],
            Some(Pick::Range { min, max }) => vec![min, max],
            Some(Pick::Palette(values)) => values.iter().collect(),
        }
    }

    pub(crate) fn keys(&self) -> &[T] {
        self.over_life.as_ref().map_or(&[], |curve| &curve.keys)
    }

    /// Every value that was written down.
    pub(crate) fn all(&self) -> impl Iterator<Item = &T> {
        self.picked().into_iter().chain(self.keys())
    }

    /// The most that `measure`, which is never negative, reaches for any particle at any age.
    pub(crate) fn largest(&self, measure: impl Fn(&T) -> f32) -> f32 {
        let picked = self.picked().into_iter().map(&measure).reduce(f32::max);
        let curve = self.keys().iter().map(&measure).reduce(f32::max);
        picked.unwrap_or(1.0) * curve.unwrap_or(1.0)
    }
}

impl<T> From<T> for Value<T> {
    fn from(constant: T) -> Self {
        Self { pick: Some(Pick::Constant(constant)), over_life: None }
    }
}

impl<T> Curve<T> {
    pub(crate) fn place_of(&self, key: usize) -> f32 {
        self.at.get(key).copied().unwrap_or(key as f32 / (self.keys.len() - 1).max(1) as f32)
    }
}

/// A value as a file writes it, when it is not a constant.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table<T> {
    min: Option<T>,
    max: Option<T>,
    palette: Option<Vec<T>>,
    over_life: Option<Vec<T>>,
    at: Option<Vec<f32>>,
}

impl<T> TryFrom<Table<T>> for Value<T> {
    type Error = &'static str;

    fn try_from(table: Table<T>) -> Result<Self, Self::Error> {
        let pick = match (table.min, table.max, table.palette) {
            (None, None, None) => None,
            (Some(min), Some(max), None) => Some(Pick::Range { min, max }),
            (None, None, Some(values)) => Some(Pick::Palette(values)),
            (_, _, Some(_)) => return Err("give `palette`, or `min` and `max`, but not both"),
            _ => return Err("a range needs both `min` and `max`"),
        };
        let over_life = match (table.over_life, table.at) {
            (Some(keys), at) => Some(Curve { keys, at: at.unwrap_or_default() }),
            (None, Some(_)) => return Err("`at` places the keys of `over_life`, which is missing"),
            (None, None) if pick.is_none() => return Err("give `min` and `max`, `palette` or `over_life`"),
            (None, None) => None,
        };
        Ok(Self { pick, over_life })
    }
}

// By hand, because `#[serde(untagged)]` would replace every precise error with one vague one.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Value<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ConstantOrTable<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for ConstantOrTable<T> {
            type Value = Value<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a constant, { min, max } or { over_life = [...] }")
            }

            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value<T>, E> {
                T::deserialize(number.into_deserializer()).map(Value::from)
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value<T>, E> {
                T::deserialize(number.into_deserializer()).map(Value::from)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Value<T>, E> {
                T::deserialize(text.into_deserializer()).map(Value::from)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Value<T>, A::Error> {
                T::deserialize(SeqAccessDeserializer::new(list)).map(Value::from)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Value<T>, A::Error> {
                Table::deserialize(MapAccessDeserializer::new(table))?.try_into().map_err(de::Error::custom)
            }
        }

        deserializer.deserialize_any(ConstantOrTable(PhantomData))
    }
}
