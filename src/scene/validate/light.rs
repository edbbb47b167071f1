//! Checks the scene's lights, its sky and its fog.

use super::checks::*;
use crate::{
    error::problem::KeyPath,
    scene::{Scene, limits},
};

pub fn light(scene: &Scene) -> Checked {
    let at = KeyPath::of("light");
    direction(at.key("direction"), scene.light.direction)?;
    color(at.key("sun"), &scene.light.sun)?;
    color(at.key("ambient"), &scene.light.ambient)?;
    optional(at.key("shadow_distance"), scene.light.shadow_distance, POSITIVE)?;
    at_most(at.key("point"), scene.light.point.len(), limits::LIGHTS, "point lights")?;
    for (index, light) in scene.light.point.iter().enumerate() {
        let at = at.key("point").index(index);
        vector(at.key("position"), light.position, ANY)?;
        color(at.key("color"), &light.color)?;
        number(at.key("intensity"), light.intensity, NOT_NEGATIVE)?;
        number(at.key("radius"), light.radius, POSITIVE)?;
    }
    if let Some(sky) = &scene.sky {
        for (key, given) in [("zenith", sky.zenith), ("horizon", sky.horizon), ("ground", sky.ground)] {
            color(KeyPath::of("sky").key(key), &given)?;
        }
    }
    let Some(fog) = &scene.fog else { return Ok(()) };
    let at = KeyPath::of("fog");
    fog.color.iter().try_for_each(|given| color(at.key("color"), given))?;
    number(at.key("density"), fog.density, NOT_NEGATIVE)?;
    number(at.key("base"), fog.base, ANY)?;
    number(at.key("height"), fog.height, POSITIVE)
}
