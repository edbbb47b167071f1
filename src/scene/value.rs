//! Values that differ from particle to particle, or over one particle's life.

use std::{borrow::Cow, fmt, marker::PhantomData};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{
        self, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

/// A per-particle value: what is picked at birth, times each curve, times a parameter. A missing part is 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Value<T> {
    /// Chosen once for each particle.
    pub pick: Option<Pick<T>>,
    /// Follows the particle's age, from 0 at birth to 1 at death.
    pub over_life: Option<Curve<T>>,
    /// Follows the particle's speed in m/s.
    pub by_speed: Option<Curve<T>>,
    /// Follows its effect's time in seconds. A particle takes it at birth.
    pub over_time: Option<Curve<T>>,
    /// The name of one of the scene's parameters.
    pub parameter: Option<String>,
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
    /// One of several.
    Palette {
        /// At least one.
        values: Vec<T>,
        /// How likely each is. Empty makes all equally so.
        weights: Vec<f32>,
    },
}

/// Straight lines between keys, and level before the first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T> {
    /// At least one value.
    pub keys: Vec<T>,
    /// Where each key stands, in rising order. Empty spaces them evenly from 0 to 1.
    /// For speeds and times, two places space any number of keys between them.
    pub at: Vec<f32>,
}

/// With no parts, it is 1.
impl<T> Default for Value<T> {
    fn default() -> Self {
        Self { pick: None, over_life: None, by_speed: None, over_time: None, parameter: None }
    }
}

impl<T> Value<T> {
    /// Whether it follows the time or a parameter.
    pub(crate) fn is_directed(&self) -> bool {
        self.over_time.is_some() || self.parameter.is_some()
    }

    /// Takes its pick out, if that is the same for all.
    pub(super) fn take_constant(&mut self) -> Option<T>
    where
        T: PartialEq,
    {
        match self.pick.take() {
            Some(Pick::Constant(constant)) => return Some(constant),
            Some(Pick::Range { min, max }) if min == max => return Some(min),
            other => self.pick = other,
        }
        None
    }

    pub(crate) fn has_parts(&self) -> bool {
        self.pick.is_some() || self.curves().next().is_some() || self.parameter.is_some()
    }

    /// Drawn uniformly, once for each particle.
    pub fn range(min: T, max: T) -> Self {
        Pick::Range { min, max }.into()
    }

    /// Passes through evenly spaced keys from birth to death.
    pub fn over_life(keys: impl Into<Vec<T>>) -> Self {
        Self { over_life: Some(Curve { keys: keys.into(), at: Vec::new() }), ..Self::default() }
    }

    /// The values that bound the pick.
    pub(crate) fn picked(&self) -> Vec<&T> {
        match &self.pick {
            None => Vec::new(),
            Some(Pick::Constant(value)) => vec![value],
            Some(Pick::Range { min, max }) => vec![min, max],
            Some(Pick::Palette { values, .. }) => values.iter().collect(),
        }
    }

    fn curves(&self) -> impl Iterator<Item = &Curve<T>> {
        self.over_life.iter().chain(&self.by_speed).chain(&self.over_time)
    }

    /// Every value that was written down.
    pub(crate) fn all(&self) -> impl Iterator<Item = &T> {
        self.picked().into_iter().chain(self.curves().flat_map(|curve| &curve.keys))
    }

    /// The most that `measure`, which is never negative, reaches for any particle at any age.
    pub(crate) fn largest(&self, measure: impl Fn(&T) -> f32) -> f32 {
        let picked = self.picked().into_iter().map(&measure).reduce(f32::max).unwrap_or(1.0);
        picked * self.curves().map(|curve| curve.keys.iter().map(&measure).fold(0.0, f32::max)).product::<f32>()
    }
}

impl Value<f32> {
    pub(crate) fn scale(&mut self, factor: f32) {
        match self.pick.get_or_insert(Pick::Constant(1.0)) {
            Pick::Constant(value) => *value *= factor,
            Pick::Range { min, max } => (*min, *max) = (*min * factor, *max * factor),
            Pick::Palette { values, .. } => values.iter_mut().for_each(|value| *value *= factor),
        }
    }
}

impl<T> From<Pick<T>> for Value<T> {
    fn from(pick: Pick<T>) -> Self {
        Self { pick: Some(pick), ..Self::default() }
    }
}

impl<T> From<T> for Value<T> {
    fn from(constant: T) -> Self {
        Pick::Constant(constant).into()
    }
}

impl<T> Curve<T> {
    pub(crate) fn place_of(&self, key: usize) -> f32 {
        let share = key as f32 / (self.keys.len() - 1).max(1) as f32;
        match self.at[..] {
            [] => share,
            [first, last] if self.keys.len() != 2 => first + (last - first) * share,
            _ => self.at[key],
        }
    }
}

/// The chance of each of `choices`, given their weights or none.
pub(crate) fn shares(weights: &[f32], choices: usize) -> impl Iterator<Item = f32> {
    let total = if weights.is_empty() { choices as f32 } else { weights.iter().sum() };
    (0..choices).map(move |choice| weights.get(choice).unwrap_or(&1.0) / total)
}

/// What is picked at birth, times each curve.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Table<T> {
    /// A constant.
    value: Option<T>,
    /// One end of a range, from which each particle draws uniformly.
    min: Option<T>,
    /// The other end.
    max: Option<T>,
    /// Values of which each particle takes one.
    palette: Option<Vec<T>>,
    /// How likely each value of the palette is.
    weights: Option<Vec<f32>>,
    /// Keys from birth to death.
    over_life: Option<Vec<T>>,
    /// Where each of those keys stands, from 0 to 1. Without it, they are evenly spaced.
    at: Option<Vec<f32>>,
    /// Keys from slow to fast.
    by_speed: Option<Vec<T>>,
    /// The speed at each of those keys, or at the first and the last.
    speeds: Option<Vec<f32>>,
    /// Keys over the effect's time. A particle takes it at birth.
    over_time: Option<Vec<T>>,
    /// The seconds at each of those keys, or at the first and the last.
    times: Option<Vec<f32>>,
    /// The name of one of the scene's `[parameters]`, which multiplies it.
    parameter: Option<String>,
}

impl<T> TryFrom<Table<T>> for Value<T> {
    type Error = &'static str;

    fn try_from(table: Table<T>) -> Result<Self, Self::Error> {
        let pick = match (table.min, table.max, table.palette, table.weights) {
            (_, _, None, Some(_)) => return Err("`weights` are for a `palette`, which is missing"),
            (None, None, None, _) => None,
            (Some(min), Some(max), None, _) => Some(Pick::Range { min, max }),
            (None, None, Some(values), weights) => Some(Pick::Palette { values, weights: weights.unwrap_or_default() }),
            (_, _, Some(_), _) => return Err("give `palette`, or `min` and `max`, but not both"),
            _ => return Err("a range needs both `min` and `max`"),
        };
        let pick = match (pick, table.value) {
            (Some(_), Some(_)) => return Err("give `value`, or a range or a palette, but not both"),
            (pick, constant) => pick.or(constant.map(Pick::Constant)),
        };
        let over_life = match (table.over_life, table.at) {
            (None, Some(_)) => return Err("`at` places the keys of `over_life`, which is missing"),
            (keys, at) => keys.map(|keys| Curve { keys, at: at.unwrap_or_default() }),
        };
        let by_speed = match (table.by_speed, table.speeds) {
            (Some(keys), Some(at)) => Some(Curve { keys, at }),
            (None, None) => None,
            _ => return Err("`by_speed` and `speeds` go together, as in speeds = [0, 10]"),
        };
        let over_time = match (table.over_time, table.times) {
            (Some(keys), Some(at)) => Some(Curve { keys, at }),
            (None, None) => None,
            _ => return Err("`over_time` and `times` go together, as in times = [0, 2]"),
        };
        let value = Self { pick, over_life, by_speed, over_time, parameter: table.parameter };
        if !value.has_parts() {
            return Err("give `min` and `max`, `palette`, `over_life`, `by_speed`, `over_time` or `parameter`");
        }
        Ok(value)
    }
}

impl<T: Serialize> Serialize for Value<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_curves = self.curves().next().is_some() || self.parameter.is_some();
        let constant = if let Some(Pick::Constant(constant)) = &self.pick { Some(constant) } else { None };
        let (range, palette) = match &self.pick {
            None if !has_curves => return Err(serde::ser::Error::custom("it has neither a pick nor a curve")),
            None => (None, None),
            Some(Pick::Constant(constant)) if !has_curves => return constant.serialize(serializer),
            Some(Pick::Constant(_)) => (None, None),
            Some(Pick::Range { min, max }) => (Some((min, max)), None),
            Some(Pick::Palette { values, weights }) => (None, Some((values, weights))),
        };
        let unless_empty = |numbers: &Vec<f32>| (!numbers.is_empty()).then(|| numbers.clone());
        let table = Table {
            value: constant,
            min: range.map(|(min, _)| min),
            max: range.map(|(_, max)| max),
            palette: palette.map(|(values, _)| values.iter().collect()),
            weights: palette.and_then(|(_, weights)| unless_empty(weights)),
            over_life: self.over_life.as_ref().map(|curve| curve.keys.iter().collect()),
            at: self.over_life.as_ref().and_then(|curve| unless_empty(&curve.at)),
            by_speed: self.by_speed.as_ref().map(|curve| curve.keys.iter().collect()),
            speeds: self.by_speed.as_ref().map(|curve| curve.at.clone()),
            over_time: self.over_time.as_ref().map(|curve| curve.keys.iter().collect()),
            times: self.over_time.as_ref().map(|curve| curve.at.clone()),
            parameter: self.parameter.clone(),
        };
        table.serialize(serializer)
    }
}

impl<T: JsonSchema> JsonSchema for Value<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Value_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Table<T>>()] })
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

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value<T>, E> {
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
