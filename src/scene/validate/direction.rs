//! Checks what changes over time: parameters, animations and loops.

use glam::Vec3;

use super::checks::*;
use crate::{
    error::problem::{KeyPath, suggestion},
    scene::{Emitter, Parameter, Scene, Solid, Space, Value, limits, lineage::Lineage, population::Census},
};

pub fn parameters(scene: &Scene) -> Checked {
    for (index, emitter) in scene.emitters.iter().enumerate() {
        of_emitter(scene, &KeyPath::of("emitter").index(index), emitter)?;
    }
    for (index, force) in scene.forces.iter().enumerate() {
        for (key, factor) in force.factors.by_key() {
            let at = KeyPath::of("force").index(index).key(key);
            require(at.clone(), force.kind.takes_factor(key), "is not for this type of force")?;
            same_for_all(&at, factor)?;
            numbers(&at, factor, if key == "coefficient" { NOT_NEGATIVE } else { ANY })?;
            parameter(scene, at, factor, 1)?;
        }
    }
    Ok(())
}

pub fn animations(scene: &Scene) -> Checked {
    for (at, animation) in scene.animations() {
        number(at.key("start"), animation.start, NOT_NEGATIVE)?;
        optional(at.key("duration"), animation.duration, NOT_NEGATIVE)?;
        path(&at, animation.own_path())?;
        vector(at.key("turn"), animation.turn, ANY)?;
        let is_in_loop = scene.loop_seconds.is_none_or(|period| animation.start < period);
        require(at.key("start"), is_in_loop, "is not within the `loop`, from whose start it counts")?;
    }
    for link in &Lineage::new(scene)?.links {
        let is_held_twice = link.sub.attach && scene.emitters[link.child].space == Space::Local;
        require(
            KeyPath::of("emitter").index(link.child).key("space"),
            !is_held_twice,
            "cannot be local for children that `attach`",
        )?;
    }
    for (index, collider) in
        scene.colliders.iter().enumerate().filter(|(_, it)| matches!(it.solid, Solid::Depth { .. }))
    {
        let moves = !collider.animation.path.is_empty() || collider.animation.turn != Vec3::ZERO;
        require(KeyPath::of("collider").index(index), !moves, "a depth buffer takes no `path` or `turn`")?;
    }
    Ok(())
}

fn of_emitter(scene: &Scene, at: &KeyPath, emitter: &Emitter) -> Checked {
    let mut numbers = vec![
        (at.key("speed"), &emitter.speed),
        (at.key("lifetime"), &emitter.lifetime),
        (at.key("size"), &emitter.size),
        (at.key("spin"), &emitter.spin),
    ];
    numbers.extend(emitter.angle.iter().map(|angle| (at.key("angle"), angle)));
    if let Some(light) = &emitter.light {
        numbers.push((at.key("light").key("intensity"), &light.intensity));
        numbers.push((at.key("light").key("radius"), &light.radius));
    }
    for (at, value) in numbers {
        parameter(scene, at, value, 1)?;
    }
    if let Some(factor) = &emitter.rate_factor {
        parameter(scene, at.key("rate"), factor, 1)?;
    }
    if let Some(maps) = &emitter.six_way {
        parameter(scene, at.key("six_way").key("glow"), &maps.glow, 4)?;
    }
    parameter(scene, at.key("scale"), &emitter.scale, 3)?;
    parameter(scene, at.key("color"), &emitter.color, 4)
}

/// `lanes` is how many numbers the value has.
fn parameter<T>(scene: &Scene, at: KeyPath, value: &Value<T>, lanes: usize) -> Checked {
    let Some(name) = &value.parameter else { return Ok(()) };
    let at = at.key("parameter");
    let fits = match scene.parameters.get(name) {
        Some(Parameter::Number(_)) => true,
        Some(Parameter::Vec2(_)) => false,
        Some(Parameter::Vec3(_)) => lanes >= 3,
        Some(Parameter::Vec4(_)) => lanes == 4,
        None => {
            let advice = suggestion(name, scene.parameters.keys().map(String::as_str)).unwrap_or_default();
            return fail(at, &format!("`{name}` is not in [parameters]{advice}"));
        }
    };
    let wanted = if lanes == 1 { "one number".to_owned() } else { format!("one number, or a list of {lanes}") };
    require(at, fits, &format!("`{name}` must be {wanted} to multiply this"))
}

pub fn looping(scene: &Scene) -> Checked {
    let Some(period) = scene.loop_seconds else { return Ok(()) };
    number(KeyPath::of("loop"), period, 1e-6..=limits::LOOP)?;
    let scaled = scene.with_lifetimes_scaled();
    let census = Census::new(&scaled)?;
    for (index, emitter) in scene.emitters.iter().enumerate().filter(|(_, emitter)| emitter.enabled) {
        let at = KeyPath::of("emitter").index(index);
        let feelings = [
            ("liquid", emitter.liquid.is_some()),
            ("flock", emitter.flock.is_some()),
            ("neighbor_radius", emitter.neighbor_radius.is_some()),
        ];
        for (key, is_given) in feelings {
            require(
                at.key(key),
                !is_given,
                "cannot loop, because particles that feel each other never repeat; remove `loop`",
            )?;
        }
        let too_late = format!("is not within the `loop` of {period} seconds, from whose start it counts");
        require(at.key("start"), emitter.start < period, &too_late)?;
        for (place, burst) in emitter.bursts.iter().enumerate() {
            require(at.key("bursts").index(place).key("time"), emitter.start + burst.time < period, &too_late)?;
        }
        let too_long = format!(
            "cannot loop, because each loop adds particles that last over {} seconds; for one that stays, give it the loop's length",
            limits::LOOP
        );
        let memory = census.memory(&scaled, &census.lineage.family(index));
        require(at.key("lifetime"), memory <= limits::LOOP + 1.0, &too_long)?;
    }
    Ok(())
}
