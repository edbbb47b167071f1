//! The curves and parameters that multiply a force's numbers. In a file, one key has both a number and its factor.

use schemars::{Schema, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Force, ForceKind, Pick, Value};

/// Curves over time and parameters, which multiply a force's numbers of the same names. Particles feel them at once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ForceFactors {
    /// For any force but a drag. It multiplies a gravity's acceleration, and a wind's velocity.
    pub strength: Value<f32>,
    /// For a vortex.
    pub pull: Value<f32>,
    /// For a vortex.
    pub lift: Value<f32>,
    /// For a drag or a wind.
    pub coefficient: Value<f32>,
}

impl ForceFactors {
    /// Those that have any parts.
    pub(crate) fn by_key(&self) -> impl Iterator<Item = (&'static str, &Value<f32>)> {
        let all = [
            ("strength", &self.strength),
            ("pull", &self.pull),
            ("lift", &self.lift),
            ("coefficient", &self.coefficient),
        ];
        all.into_iter().filter(|(_, factor)| factor.has_parts())
    }
}

impl ForceKind {
    fn number_mut(&mut self, key: &str) -> Option<&mut f32> {
        Some(match (self, key) {
            (Self::Drag(drag), "coefficient") => &mut drag.coefficient,
            (Self::Wind(wind), "coefficient") => &mut wind.coefficient,
            (Self::HostWind(wind), "coefficient") => &mut wind.coefficient,
            (Self::Attractor(attractor), "strength") => &mut attractor.strength,
            (Self::Vortex(vortex), "strength") => &mut vortex.strength,
            (Self::Vortex(vortex), "pull") => &mut vortex.pull,
            (Self::Vortex(vortex), "lift") => &mut vortex.lift,
            (Self::CurlNoise(noise), "strength") => &mut noise.strength,
            (Self::VectorField(field), "strength") => &mut field.strength,
            _ => return None,
        })
    }

    pub(super) fn takes_factor(&self, key: &str) -> bool {
        let has_vector = matches!(self, Self::Gravity(_) | Self::Wind(_) | Self::HostWind(_));
        (has_vector && key == "strength") || self.clone().number_mut(key).is_some()
    }
}

impl<'de> Deserialize<'de> for Force {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct InFile {
            strength: Option<Value<f32>>,
            pull: Option<Value<f32>>,
            lift: Option<Value<f32>>,
            coefficient: Option<Value<f32>>,
            #[serde(flatten, deserialize_with = "Force::deserialize")]
            force: Force,
        }

        let InFile { strength, pull, lift, coefficient, mut force } = InFile::deserialize(deserializer)?;
        let mut split = |key, given: Option<Value<f32>>| {
            let Some(mut factor) = given else { return Ok(Value::default()) };
            if !force.kind.takes_factor(key) {
                return Err(de::Error::custom(format!("this type of force has no `{key}`")));
            }
            if let Some(number) = force.kind.number_mut(key) {
                *number = factor.take_constant().unwrap_or(1.0);
            }
            Ok(factor)
        };
        let factors = ForceFactors {
            strength: split("strength", strength)?,
            pull: split("pull", pull)?,
            lift: split("lift", lift)?,
            coefficient: split("coefficient", coefficient)?,
        };
        Ok(Self { factors, ..force })
    }
}

impl Serialize for Force {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Plain<'a>(#[serde(with = "Force")] &'a Force);

        if self.factors.by_key().next().is_none() {
            return Self::serialize(self, serializer);
        }
        let mut table = toml::Table::try_from(Plain(self)).map_err(ser::Error::custom)?;
        for (key, factor) in self.factors.by_key() {
            let mut whole = factor.clone();
            match self.kind.clone().number_mut(key) {
                Some(&mut number) if whole.pick.is_none() => whole.pick = Some(Pick::Constant(number)),
                Some(&mut number) => whole.scale(number),
                None => {}
            }
            table.insert(key.to_owned(), toml::Value::try_from(whole).map_err(ser::Error::custom)?);
        }
        table.serialize(serializer)
    }
}

/// Adds the key to the schema of a force whose struct has no such number.
pub(super) fn with_strength(schema: &mut Schema) {
    let strength = json_schema!({
        "description": "Multiplies its vector.",
        "allOf": [{ "$ref": "#/definitions/Value_float" }],
        "default": 1,
    });
    schema.ensure_object()["properties"]["strength"] = strength.into();
}
