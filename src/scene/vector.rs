//! Reads `[x, y, z]`. glam's own reader would ignore a fourth number, which is what `0,5` becomes.

use glam::Vec3;
use serde::{Deserialize, Deserializer, de::Error};

pub const DECIMAL_HINT: &str = "; decimals take a point, as in 0.5";

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
    match *Vec::<f32>::deserialize(deserializer)? {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        ref numbers => Err(D::Error::custom(wrong_length(numbers.len(), 3, "[x, y, z]"))),
    }
}

pub fn wrong_length(found: usize, most: usize, expected: &str) -> String {
    let hint = if found > most { DECIMAL_HINT } else { "" };
    format!("expected {expected}, but found {found} numbers{hint}")
}
