//! The checks of single values, with their messages.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::{
    assets::color::Color,
    error::problem::{KeyPath, Problem},
    scene::{BandKind, Curve, MeshSource, Pick, Value, limits, path::Path, program},
};

pub type Checked = Result<(), Box<Problem>>;

pub const ANY: RangeInclusive<f64> = -limits::MAGNITUDE..=limits::MAGNITUDE;
pub const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=limits::MAGNITUDE;
// The least is what a division can bear.
pub const POSITIVE: RangeInclusive<f64> = 1e-6f32 as f64..=limits::MAGNITUDE;

pub fn value<T>(at: &KeyPath, value: &Value<T>, check: impl Fn(KeyPath, &T) -> Checked) -> Checked {
    match &value.pick {
        None => {}
        Some(Pick::Constant(constant)) => check(at.clone(), constant)?,
        Some(Pick::Range { min, max }) => check(at.key("min"), min).and(check(at.key("max"), max))?,
        Some(Pick::Palette { values, weights: given }) => {
            list(at.key("palette"), values, &check)?;
            weights(at.key("weights"), given, values.len())?;
        }
    }
    if let Some(curve) = &value.over_life {
        list(at.key("over_life"), &curve.keys, &check)?;
        places(at.key("at"), curve, 0, 0.0..=1.0)?;
    }
    if let Some(curve) = &value.by_speed {
        list(at.key("by_speed"), &curve.keys, &check)?;
        places(at.key("speeds"), curve, 2, NOT_NEGATIVE)?;
    }
    if let Some(curve) = &value.over_time {
        list(at.key("over_time"), &curve.keys, &check)?;
        places(at.key("times"), curve, 2, NOT_NEGATIVE)?;
    }
    Ok(())
}

pub fn numbers(at: &KeyPath, numbers: &Value<f32>, range: RangeInclusive<f64>) -> Checked {
    value(at, numbers, |at, &each| number(at, each, range.clone()))?;
    let Some(Pick::Range { min, max }) = numbers.pick else { return Ok(()) };
    require(at.key("min"), min <= max, &format!("min {min} is above max {max}; swap them"))
}

/// For a value that is not a particle's, and so has no range and no life.
pub fn same_for_all<T>(at: &KeyPath, value: &Value<T>) -> Checked {
    let is_shared =
        matches!(value.pick, None | Some(Pick::Constant(_))) && value.over_life.is_none() && value.by_speed.is_none();
    require(at.clone(), is_shared, "is the same for all particles; it takes `value`, `over_time` and `parameter`")
}

pub fn path(at: &KeyPath, path: Path) -> Checked {
    at_most(at.key("path"), path.waypoints.len(), limits::WAYPOINTS, "waypoints")?;
    let mut latest = 0.0;
    for (index, waypoint) in path.waypoints.iter().enumerate() {
        let at = at.key("path").index(index);
        number(at.key("time"), waypoint.time, NOT_NEGATIVE)?;
        require(at.key("time"), waypoint.time >= latest, "is before the last waypoint's; put them in order of time")?;
        vector(at.key("position"), waypoint.position, ANY)?;
        vector(at.key("rotation"), waypoint.rotation, ANY)?;
        latest = waypoint.time;
    }
    require(at.key("path_loop"), !path.loops || latest > 0.0, "needs a `path` that takes some time")
}

pub fn set_at_birth(at: &KeyPath, value: &Value<f32>) -> Checked {
    let once = "this value is set once, at birth; give a number or { min, max }";
    require(at.key("over_life"), value.over_life.is_none(), once)?;
    require(at.key("by_speed"), value.by_speed.is_none(), once)
}

pub fn list<T>(at: KeyPath, values: &[T], check: impl Fn(KeyPath, &T) -> Checked) -> Checked {
    require(at.clone(), !values.is_empty(), "must have at least one value")?;
    at_most(at.clone(), values.len(), limits::KEYS, "values")?;
    values.iter().enumerate().try_for_each(|(index, each)| check(at.index(index), each))
}

/// There is one for each key, or as many as mean "spread the keys evenly".
fn places<T>(at: KeyPath, curve: &Curve<T>, to_spread: usize, range: RangeInclusive<f64>) -> Checked {
    let places = curve.at.len();
    let keys = curve.keys.len();
    require(at.clone(), places == to_spread || places == keys, &format!("has {places} places for {keys} keys"))?;
    curve.at.iter().enumerate().try_for_each(|(index, &place)| number(at.index(index), place, range.clone()))?;
    require(at, curve.at.is_sorted(), "must be in rising order")
}

pub fn weights(at: KeyPath, weights: &[f32], choices: usize) -> Checked {
    if weights.is_empty() {
        return Ok(());
    }
    require(at.clone(), weights.len() == choices, &format!("has {} weights for {choices} choices", weights.len()))?;
    weights.iter().enumerate().try_for_each(|(index, &weight)| number(at.index(index), weight, NOT_NEGATIVE))?;
    require(at, weights.iter().sum::<f32>().is_normal(), "must have a weight above 0")
}

pub fn identifier(at: KeyPath, name: &str) -> Checked {
    let rule = "must be a name that WGSL allows: letters, digits and _, and not a reserved word";
    require(at, program::is_identifier(name), rule)
}

pub fn is_read(at: KeyPath, unread_file: Option<&str>) -> Checked {
    unread_file.map_or(Ok(()), |name| fail(at, &format!("{name} has not been read; call `Scene::load_assets`")))
}

pub fn has_faces(at: KeyPath, source: &MeshSource) -> Checked {
    is_read(at.clone(), source.unread_file())?;
    band(&at, source)?;
    let message = format!("{} has no faces; a point cloud can only be an emitter's shape", source.name());
    require(at, source.mesh().triangle_count() > 0, &message)
}

fn band(at: &KeyPath, source: &MeshSource) -> Checked {
    let MeshSource::Band(band) = source else { return Ok(()) };
    let widest = if band.kind == BandKind::Cylinder { 1000.0 } else { 1.0 };
    optional(at.key("width"), band.width, 1e-4f32.into()..=widest)?;
    optional(at.key("arc"), band.arc, 0.01f32.into()..=360.0)?;
    at_most(at.key("color"), band.color.len(), limits::KEYS, "colours")?;
    for (index, given) in band.color.iter().enumerate() {
        let at = at.key("color").index(index);
        color(at.clone(), given)?;
        require(at, given.0.max_element() <= 1.0, "must be at most 1; put the brightness in the emitter's `color`")?;
    }
    Ok(())
}

/// A mesh's `size`, or without one the coordinates that it keeps.
pub fn mesh_size(at: &KeyPath, source: &MeshSource, size: Option<f32>) -> Checked {
    is_read(at.key("mesh"), source.unread_file())?;
    band(&at.key("mesh"), source)?;
    optional(at.key("size"), size, POSITIVE)?;
    let (center, diameter) = source.mesh().frame(size);
    let fits = f64::from(center.abs().max_element().max(diameter)) <= limits::MAGNITUDE;
    require(at.key("mesh"), fits, "its coordinates are too large; give it a `size`")
}

pub fn color(at: KeyPath, color: &Color) -> Checked {
    vector(at.clone(), color.0.truncate(), 0.0..=limits::BRIGHTNESS)?;
    require(at.index(3), (0.0..=1.0).contains(&color.0.w), &format!("alpha must be from 0 to 1, but is {}", color.0.w))
}

pub fn direction(at: KeyPath, direction: Vec3) -> Checked {
    vector(at.clone(), direction, ANY)?;
    require(at, direction.try_normalize().is_some(), "must not be zero; [0, 1, 0] is up")
}

pub fn vector(at: KeyPath, vector: Vec3, range: RangeInclusive<f64>) -> Checked {
    (0..3).try_for_each(|axis| number(at.index(axis), vector[axis], range.clone()))
}

pub trait Number: Into<f64> + Copy + std::fmt::Debug {}

impl<T: Into<f64> + Copy + std::fmt::Debug> Number for T {}

pub fn optional(at: KeyPath, given: Option<impl Number>, range: RangeInclusive<f64>) -> Checked {
    given.map_or(Ok(()), |given| number(at, given, range))
}

pub fn number(at: KeyPath, number: impl Number, range: RangeInclusive<f64>) -> Checked {
    let rule = match number.into() {
        value if range.contains(&value) => return Ok(()),
        value if !value.is_finite() => "a finite number".to_owned(),
        value if value > *range.end() => format!("at most {}", range.end()),
        value if value <= 0.0 && range == POSITIVE => "above 0".to_owned(),
        _ => format!("at least {}", *range.start() as f32),
    };
    fail(at, &format!("must be {rule}, but is {number:?}"))
}

pub fn at_most(at: KeyPath, count: usize, limit: usize, things: &str) -> Checked {
    if count <= limit { Ok(()) } else { fail(at, &format!("makes {count} {things}, and the limit is {limit}")) }
}

pub fn require(at: KeyPath, holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { fail(at, message) }
}

pub fn fail(at: KeyPath, message: &str) -> Checked {
    Err(Box::new(Problem::new(at, message)))
}
