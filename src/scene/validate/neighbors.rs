//! Checks flocks, liquids and programs that search for neighbours.

use std::collections::HashMap;

use super::checks::*;
use crate::{
    error::problem::KeyPath,
    scene::{Blend, Emitter, Flock, Scene, limits, liquid::LiquidRate},
};

const WEIGHT: std::ops::RangeInclusive<f64> = 0.0..=1000.0;

pub fn neighbors(scene: &Scene) -> Checked {
    let mut first_of_group = HashMap::new();
    for (index, emitter) in scene.emitters.iter().enumerate() {
        let at = KeyPath::of("emitter").index(index);
        one_emitter(&at, emitter)?;
        let Some(group) = emitter.neighbor_group() else { continue };
        let first = *first_of_group.entry(group).or_insert(index);
        at_most(at.key("group"), first_of_group.len(), limits::GROUPS, "groups")?;
        if let (Some(own), Some(other)) = (emitter.liquid_spacing(), scene.emitters[first].liquid_spacing()) {
            let message = format!(
                "is {own}, but it mixes with emitter[{first}], whose spacing is {other}; give both one `spacing`, or \
                 one of them another `group`"
            );
            require(at.key("liquid").key("spacing"), own == other, &message)?;
        }
    }

    for LiquidRate { emitter, needed, .. } in scene.liquid_rates() {
        let message = format!(
            "needs {needed:.0} steps a second, and the limit is {}; give it a larger `spacing`, or less `depth` or \
            `viscosity`",
            limits::STEP_RATE
        );
        require(KeyPath::of("emitter").index(emitter).key("liquid"), needed <= limits::STEP_RATE, &message)?;
    }
    Ok(())
}

fn one_emitter(at: &KeyPath, emitter: &Emitter) -> Checked {
    let flocks = emitter.flock.is_some();
    let flows = emitter.liquid.is_some();
    require(at.key("liquid"), !(flocks && flows), "an emitter is a flock or a liquid, not both")?;
    optional(at.key("neighbor_radius"), emitter.neighbor_radius, POSITIVE)?;
    require(
        at.key("neighbor_radius"),
        emitter.neighbor_radius.is_none() || !(flocks || flows),
        "is not for a flock, which has its own `radius`, or for a liquid, whose radius is twice its `spacing`",
    )?;
    let feels = emitter.search_radius().is_some();
    let needs = "needs `flock`, `liquid` or `neighbor_radius`";
    require(at.key("group"), feels || emitter.group.is_empty(), needs)?;
    let searches = emitter.wgsl.as_ref().is_some_and(|program| program.searches());
    require(at.key("wgsl"), feels || !searches, &format!("looks for neighbours, so its emitter {needs}"))?;

    if let Some(liquid) = emitter.liquid {
        let at = at.key("liquid");
        optional(at.key("spacing"), emitter.liquid_spacing(), POSITIVE)?;
        number(at.key("viscosity"), liquid.viscosity, NOT_NEGATIVE)?;
        optional(at.key("depth"), liquid.depth, POSITIVE)?;
        number(at.key("surface_tension"), liquid.surface_tension, NOT_NEGATIVE)?;
        if let Some(surface) = &liquid.surface {
            super::medium(&at.key("surface"), surface)?;
            let is_plain = emitter.blend == Blend::Opaque && !emitter.has_details() && !emitter.has_axes();
            let message =
                "cannot be drawn with a `blend`, a trail, an orientation or a material's details; leave them out";
            require(at.key("surface"), is_plain, message)?;
        }
        if let Some(foam) = liquid.foam {
            let at = at.key("foam");
            number(at.key("amount"), foam.amount, NOT_NEGATIVE)?;
            number(at.key("lifetime"), foam.lifetime, POSITIVE)?;
            optional(at.key("size"), foam.size, POSITIVE)?;
            super::color(at.key("color"), &foam.color)?;
            require(at.key("capacity"), foam.capacity != Some(0), "must be at least 1")?;
        }
    }
    emitter.flock.map_or(Ok(()), |given| flock(&at.key("flock"), given))
}

fn flock(at: &KeyPath, flock: Flock) -> Checked {
    number(at.key("radius"), flock.radius, POSITIVE)?;
    for (key, weight) in [
        ("separation", flock.separation),
        ("alignment", flock.alignment),
        ("cohesion", flock.cohesion),
        ("avoidance", flock.avoidance),
    ] {
        number(at.key(key), weight, WEIGHT)?;
    }
    number(at.key("max_speed"), flock.max_speed, POSITIVE)?;
    optional(at.key("min_speed"), flock.min_speed, NOT_NEGATIVE)?;
    let is_ordered = flock.min_speed.is_none_or(|least| least <= flock.max_speed);
    require(at.key("min_speed"), is_ordered, &format!("is above max_speed, which is {}", flock.max_speed))?;
    optional(at.key("avoid_distance"), flock.avoid_distance, POSITIVE)
}
