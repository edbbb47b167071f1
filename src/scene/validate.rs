//! Finds values that make no sense, in scenes from files and from code alike.

use std::{collections::HashSet, ops::RangeInclusive};

use glam::Vec3;

use super::{
    Color, Direction, Emitter, Force, ForceKind, KeyPath, Pick, Problem, Scene, Shape, Value, limits,
    problem::suggestion,
};

type Checked = Result<(), Box<Problem>>;

const ANY: RangeInclusive<f64> = -limits::MAGNITUDE..=limits::MAGNITUDE;
const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=limits::MAGNITUDE;
// The least is what a division can bear.
const POSITIVE: RangeInclusive<f64> = 1e-6f32 as f64..=limits::MAGNITUDE;

impl Scene {
    /// Returns the first value that makes no sense or passes one of the [`limits`].
    pub fn validate(&self) -> Result<(), Box<Problem>> {
        number(KeyPath::of("step_rate"), self.step_rate, 1.0..=limits::STEP_RATE)?;
        number(KeyPath::of("prewarm"), self.prewarm, 0.0..=limits::PREWARM)?;
        color(KeyPath::of("background"), &self.background)?;

        let at = KeyPath::of("camera");
        vector(at.key("position"), self.camera.position, ANY)?;
        vector(at.key("target"), self.camera.target, ANY)?;
        let apart = (self.camera.target - self.camera.position).try_normalize().is_some();
        require(at.key("target"), apart, "must differ from the camera's position")?;
        number(at.key("fov"), self.camera.fov, 0.001..=179.0)?;
        number(at.key("near"), self.camera.near, POSITIVE)?;

        let at = KeyPath::of("light");
        direction(at.key("direction"), self.light.direction)?;
        color(at.key("sun"), &self.light.sun)?;
        color(at.key("ambient"), &self.light.ambient)?;
        number(KeyPath::of("post").key("bloom"), self.post.bloom, 0.0..=1.0)?;
        number(KeyPath::of("post").key("exposure"), self.post.exposure, 0.0..=limits::BRIGHTNESS)?;

        let mut copies = 0;
        for (index, each) in self.emitters.iter().enumerate() {
            let at = KeyPath::of("emitter").index(index);
            copies += u64::from(each.copies);
            at_most(at.key("copies"), copies as usize, limits::EMITTERS as usize, "emitters, counting copies")?;
            emitter(&at, each)?;
        }
        at_most(KeyPath::of("emitter"), self.meshes().len(), limits::MESHES, "different meshes")?;
        at_most(KeyPath::of("force"), self.forces.len(), limits::FORCES, "forces")?;
        let names = self.emitters.iter().map(|emitter| emitter.name.as_str()).collect();
        self.forces
            .iter()
            .enumerate()
            .try_for_each(|(index, each)| force(&KeyPath::of("force").index(index), each, &names))
    }
}

fn emitter(at: &KeyPath, emitter: &Emitter) -> Checked {
    number(at.key("rate"), emitter.births_per_second(), 0.0..=1e18)?;
    at_most(at.key("bursts"), emitter.bursts.len(), limits::BURSTS, "bursts")?;
    for (index, burst) in emitter.bursts.iter().enumerate() {
        number(at.key("bursts").index(index).key("time"), burst.time, NOT_NEGATIVE)?;
    }
    require(at.key("copies"), emitter.copies > 0, "must be at least 1")?;
    require(at.key("capacity"), emitter.capacity != Some(0), "must be at least 1; leave it out to have it derived")?;
    vector(at.key("copy_spacing"), emitter.copy_spacing, ANY)?;
    number(at.key("copy_turn"), emitter.copy_turn, ANY)?;
    vector(at.key("position"), emitter.position, ANY)?;
    shape(&at.key("shape"), &emitter.shape)?;
    if let Direction::Along(along) = emitter.direction {
        direction(at.key("direction"), along)?;
    }
    number(at.key("spread"), emitter.spread, 0.0..=180.0)?;

    for (key, numbers, range) in [
        ("speed", &emitter.speed, ANY),
        ("lifetime", &emitter.lifetime, POSITIVE),
        ("size", &emitter.size, NOT_NEGATIVE),
        ("spin", &emitter.spin, ANY),
    ] {
        let at = at.key(key);
        let steady = key == "size" || numbers.over_life.is_none();
        require(at.key("over_life"), steady, "this value is set once, at birth; give a number or { min, max }")?;
        value(&at, numbers, |at, &each| number(at, each, range.clone()))?;
        if let Some(Pick::Range { min, max }) = numbers.pick {
            require(at.key("min"), min <= max, &format!("min {min} is above max {max}; swap them"))?;
        }
    }
    value(&at.key("color"), &emitter.color, color)?;
    require(at.key("mesh"), !emitter.meshes.is_empty(), "must name at least one mesh")
}

fn shape(at: &KeyPath, shape: &Shape) -> Checked {
    match *shape {
        Shape::Point {} => Ok(()),
        Shape::Disc { radius } | Shape::Ball { radius } | Shape::Sphere { radius } => {
            number(at.key("radius"), radius, NOT_NEGATIVE)
        }
        Shape::Ring { radius, width } => {
            number(at.key("radius"), radius, NOT_NEGATIVE)?;
            number(at.key("width"), width, 0.0..=2.0 * f64::from(radius))
        }
        Shape::Box { size } => vector(at.key("size"), size, NOT_NEGATIVE),
    }
}

fn force(at: &KeyPath, force: &Force, names: &HashSet<&str>) -> Checked {
    for (index, name) in force.emitters.iter().flatten().enumerate() {
        if !names.contains(name.as_str()) {
            let advice = suggestion(name, names.iter().copied()).unwrap_or_default();
            return fail(at.key("emitters").index(index), &format!("no emitter is named `{name}`{advice}"));
        }
    }
    let fading = |position, strength: f32, radius: f32, falloff: f32| {
        vector(at.key("position"), position, ANY)?;
        number(at.key("strength"), strength, ANY)?;
        number(at.key("radius"), radius, 0.001f32.into()..=limits::MAGNITUDE)?;
        number(at.key("falloff"), falloff, 0.0..=4.0)
    };
    match force.kind {
        ForceKind::Gravity(gravity) => vector(at.key("acceleration"), gravity.acceleration, ANY),
        ForceKind::Drag(drag) => number(at.key("coefficient"), drag.coefficient, NOT_NEGATIVE),
        ForceKind::Attractor(it) => fading(it.position, it.strength, it.radius, it.falloff),
        ForceKind::Vortex(it) => {
            direction(at.key("axis"), it.axis)?;
            number(at.key("pull"), it.pull, ANY)?;
            number(at.key("lift"), it.lift, ANY)?;
            fading(it.position, it.strength, it.radius, it.falloff)
        }
        ForceKind::CurlNoise(noise) => {
            number(at.key("strength"), noise.strength, ANY)?;
            number(at.key("scale"), noise.scale, POSITIVE)?;
            vector(at.key("drift"), noise.drift, ANY)
        }
    }
}

fn value<T>(at: &KeyPath, value: &Value<T>, check: impl Fn(KeyPath, &T) -> Checked) -> Checked {
    let list = |at: KeyPath, values: &[T]| {
        require(at.clone(), !values.is_empty(), "must have at least one value")?;
        at_most(at.clone(), values.len(), limits::KEYS, "values")?;
        values.iter().enumerate().try_for_each(|(index, each)| check(at.index(index), each))
    };
    match &value.pick {
        None => {}
        Some(Pick::Constant(constant)) => check(at.clone(), constant)?,
        Some(Pick::Range { min, max }) => check(at.key("min"), min).and(check(at.key("max"), max))?,
        Some(Pick::Palette(values)) => list(at.key("palette"), values)?,
    }
    let Some(curve) = &value.over_life else { return Ok(()) };
    list(at.key("over_life"), &curve.keys)?;
    let (places, keys) = (curve.at.len(), curve.keys.len());
    require(at.key("at"), places == 0 || places == keys, &format!("has {places} places for {keys} keys"))?;
    for (index, &place) in curve.at.iter().enumerate() {
        number(at.key("at").index(index), place, 0.0..=1.0)?;
    }
    require(at.key("at"), curve.at.is_sorted(), "must be in rising order")
}

fn color(at: KeyPath, color: &Color) -> Checked {
    vector(at.clone(), color.0.truncate(), 0.0..=limits::BRIGHTNESS)?;
    require(at.index(3), (0.0..=1.0).contains(&color.0.w), &format!("alpha must be from 0 to 1, but is {}", color.0.w))
}

fn direction(at: KeyPath, direction: Vec3) -> Checked {
    vector(at.clone(), direction, ANY)?;
    require(at, direction.try_normalize().is_some(), "must not be zero; [0, 1, 0] is up")
}

fn vector(at: KeyPath, vector: Vec3, range: RangeInclusive<f64>) -> Checked {
    (0..3).try_for_each(|axis| number(at.index(axis), vector[axis], range.clone()))
}

fn number<T: Into<f64> + Copy + std::fmt::Debug>(at: KeyPath, number: T, range: RangeInclusive<f64>) -> Checked {
    let rule = match number.into() {
        value if range.contains(&value) => return Ok(()),
        value if !value.is_finite() => "a finite number".to_owned(),
        value if value > *range.end() => format!("at most {}", range.end()),
        value if value <= 0.0 && range == POSITIVE => "above 0".to_owned(),
        _ => format!("at least {}", *range.start() as f32),
    };
    fail(at, &format!("must be {rule}, but is {number:?}"))
}

fn at_most(at: KeyPath, count: usize, limit: usize, things: &str) -> Checked {
    if count <= limit { Ok(()) } else { fail(at, &format!("makes {count} {things}, and the limit is {limit}")) }
}

fn require(at: KeyPath, holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { fail(at, message) }
}

fn fail(at: KeyPath, message: &str) -> Checked {
    Err(Box::new(Problem::new(at, message)))
}
