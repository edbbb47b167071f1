//! Checks one emitter.

use super::{checks::*, details::details};
use crate::{
    assets::mesh::Mesh,
    error::problem::KeyPath,
    scene::{Direction, Emitter, Orientation, Program, Shape, Space, limits, lineage::Trigger},
};

/// `--particles` can scale a rate far past other magnitudes. Memory is what limits it.
const RATE: std::ops::RangeInclusive<f64> = 0.0..=1e18;

pub fn emitter(index: usize, emitter: &Emitter) -> Checked {
    let at = &KeyPath::of("emitter").index(index);
    births(at, emitter)?;
    place(at, emitter)?;
    shape(&at.key("shape"), &emitter.shape)?;
    require(at.key("follow"), emitter.follow.is_none() || emitter.path.is_empty(), "cannot go with a `path`")?;
    target(at, emitter)?;
    values(at, emitter)?;
    geometry(at, emitter)?;
    details(at, emitter)?;
    appearance(at, emitter)?;
    is_read(at.key("wgsl"), emitter.wgsl.as_ref().and_then(Program::unread_file))?;
    for (trigger, place, sub) in emitter.sub_emitters() {
        let at = trigger.key(index, place);
        number(at.key("count"), sub.count, 1.0..=limits::MAGNITUDE)?;
        require(
            at.key("rate"),
            sub.rate.is_none() || trigger == Trigger::Life,
            "is only for `while_alive`; use `count`",
        )?;
        optional(at.key("rate"), sub.rate, POSITIVE)?;
        for (key, is_given) in [("from", sub.from != 0.0), ("until", sub.until.is_some()), ("attach", sub.attach)] {
            require(at.key(key), !is_given || trigger == Trigger::Life, "is only for `while_alive`")?;
        }
        number(at.key("from"), sub.from, NOT_NEGATIVE)?;
        optional(at.key("until"), sub.until, f64::from(sub.from)..=limits::MAGNITUDE)?;
        require(at.key("limit"), sub.limit.is_none() || trigger == Trigger::Impact, "is only for `on_collision`")?;
        optional(at.key("limit"), sub.limit, 1.0..=limits::IMPACTS.into())?;
        optional(at.key("inherit_velocity"), sub.inherit_velocity, ANY)?;
    }
    at_most(at.clone(), emitter.sub_emitters().count(), limits::KEYS, "sub-emitters")
}

fn geometry(at: &KeyPath, emitter: &Emitter) -> Checked {
    value(&at.key("scale"), &emitter.scale, |at, scale| vector(at, scale.0, NOT_NEGATIVE))?;
    vector(at.key("pivot"), emitter.pivot, ANY)?;
    if let Some(angle) = &emitter.angle {
        set_at_birth(&at.key("angle"), angle)?;
        numbers(&at.key("angle"), angle, ANY)?;
    }
    require(at.key("mesh"), !emitter.meshes.is_empty(), "must name at least one mesh")?;
    for (index, mesh) in emitter.meshes.iter().enumerate() {
        has_faces(if emitter.meshes.len() > 1 { at.key("mesh").index(index) } else { at.key("mesh") }, mesh)?;
    }
    // One orientation and one axis serve them all, and these would each want their own.
    let upright = emitter.meshes.iter().filter(|source| source.mesh().is_upright()).count();
    let is_settled = emitter.orientation.is_some_and(|it| it != Orientation::Velocity || emitter.axis.is_some());
    require(
        at.key("mesh"),
        is_settled || [0, emitter.meshes.len()].contains(&upright),
        "mixes cylinders or cones with other meshes, so it needs an `orientation`, and with \"velocity\" an `axis`",
    )?;
    weights(at.key("mesh_weights"), &emitter.mesh_weights, emitter.meshes.len())
}

fn births(at: &KeyPath, emitter: &Emitter) -> Checked {
    optional(at.key("rate"), emitter.rate, RATE)?;
    if let Some(factor) = &emitter.rate_factor {
        same_for_all(&at.key("rate"), factor)?;
        require(at.key("rate"), factor.pick.is_none(), "has its constant in `rate`, and not in `rate_factor`")?;
        value(&at.key("rate"), factor, |at, &each| number(at, each, RATE))?;
    }
    number(at.key("rate_by_distance"), emitter.rate_by_distance, RATE)?;
    number(at.key("start"), emitter.start, NOT_NEGATIVE)?;
    optional(at.key("duration"), emitter.duration, POSITIVE)?;
    at_most(at.key("bursts"), emitter.bursts.len(), limits::BURSTS, "bursts")?;
    let repeating = emitter.bursts.iter().filter(|burst| burst.every.is_some()).count();
    at_most(at.key("bursts"), repeating, limits::KEYS, "bursts that repeat")?;
    for (index, burst) in emitter.bursts.iter().enumerate() {
        let at = at.key("bursts").index(index);
        number(at.key("time"), burst.time, NOT_NEGATIVE)?;
        optional(at.key("every"), burst.every, POSITIVE)?;
        optional(at.key("times"), burst.times, 1.0..=limits::MAGNITUDE)?;
        require(
            at.key("times"),
            burst.times.is_none() || burst.every.is_some(),
            "needs `every`, the seconds between them",
        )?;
    }
    require(at.key("copies"), emitter.copies > 0, "must be at least 1")?;
    require(at.key("capacity"), emitter.capacity != Some(0), "must be at least 1; leave it out to have it derived")
}

fn place(at: &KeyPath, emitter: &Emitter) -> Checked {
    for (key, given) in [
        ("copy_spacing", emitter.copy_spacing),
        ("position", emitter.position),
        ("rotation", emitter.rotation),
        ("turn", emitter.turn),
    ] {
        vector(at.key(key), given, ANY)?;
    }
    number(at.key("copy_turn"), emitter.copy_turn, ANY)?;
    number(at.key("inherit_velocity"), emitter.inherit_velocity, ANY)?;
    path(at, emitter.own_path())
}

fn values(at: &KeyPath, emitter: &Emitter) -> Checked {
    if let Direction::Along(along) = emitter.direction {
        direction(at.key("direction"), along)?;
    }
    number(at.key("spread"), emitter.spread, 0.0..=180.0)?;
    number(at.key("collision_radius"), emitter.collision_radius, NOT_NEGATIVE)?;
    set_at_birth(&at.key("speed"), &emitter.speed)?;
    set_at_birth(&at.key("lifetime"), &emitter.lifetime)?;
    require(at.key("spin").key("by_speed"), emitter.spin.by_speed.is_none(), "is not for `spin`; use `over_life`")?;
    numbers(&at.key("speed"), &emitter.speed, ANY)?;
    numbers(&at.key("lifetime"), &emitter.lifetime, POSITIVE)?;
    numbers(&at.key("size"), &emitter.size, NOT_NEGATIVE)?;
    numbers(&at.key("spin"), &emitter.spin, ANY)?;
    if let Some(light) = &emitter.light {
        numbers(&at.key("light").key("intensity"), &light.intensity, NOT_NEGATIVE)?;
        numbers(&at.key("light").key("radius"), &light.radius, NOT_NEGATIVE)?;
    }
    value(&at.key("color"), &emitter.color, color)
}

fn appearance(at: &KeyPath, emitter: &Emitter) -> Checked {
    number(at.key("roughness"), emitter.roughness, 0.0..=1.0)?;
    number(at.key("metalness"), emitter.metalness, 0.0..=1.0)?;
    number(at.key("emission"), emitter.emission, 0.0..=limits::BRIGHTNESS)?;
    optional(at.key("cutout"), emitter.cutout, 0.0..=1.0)?;
    number(at.key("softness"), emitter.softness, NOT_NEGATIVE)?;
    number(at.key("sort_bias"), emitter.sort_bias, ANY)?;
    number(at.key("stretch"), emitter.stretch, NOT_NEGATIVE)?;
    let follows_velocity = emitter.orientation == Some(Orientation::Velocity);
    require(at.key("stretch"), emitter.stretch == 0.0 || follows_velocity, "needs orientation = \"velocity\"")?;
    emitter.axis.map_or(Ok(()), |axis| direction(at.key("axis"), axis))?;

    if let Some(ribbon) = emitter.ribbon {
        let at = at.key("ribbon");
        require(at.clone(), emitter.trail.is_none(), "cannot go with a `trail`")?;
        require(at.clone(), !emitter.has_solid_meshes() && !emitter.decal, "takes no `mesh` or `decal`")?;
        let has_frames = emitter.flipbook.is_some() || emitter.normal_map.is_some() || emitter.six_way.is_some();
        require(at.clone(), !has_frames, "takes no `flipbook`, `normal_map` or `six_way`")?;
        ribbon.across.map_or(Ok(()), |across| direction(at.key("across"), across))?;
        number(at.key("wander"), ribbon.wander, NOT_NEGATIVE)?;
    }

    let Some(trail) = &emitter.trail else { return Ok(()) };
    let at = at.key("trail");
    number(at.key("length"), trail.length, POSITIVE)?;
    number(at.key("segments"), trail.segments, 1.0..=limits::SEGMENTS.into())?;
    list(at.key("width"), &trail.width, |at, &width| number(at, width, NOT_NEGATIVE))?;
    list(at.key("color"), &trail.color, color)
}

fn shape(at: &KeyPath, shape: &Shape) -> Checked {
    let length = |key, length: f32| number(at.key(key), length, NOT_NEGATIVE);
    match *shape {
        Shape::Point {} | Shape::Host {} => Ok(()),
        Shape::Line { start, end } => vector(at.key("start"), start, ANY).and(vector(at.key("end"), end, ANY)),
        Shape::Disc { radius } | Shape::Ball { radius } | Shape::Sphere { radius } => length("radius", radius),
        Shape::Ring { radius, width } => {
            length("radius", radius).and(number(at.key("width"), width, 0.0..=2.0 * f64::from(radius)))
        }
        Shape::Box { size } => vector(at.key("size"), size, NOT_NEGATIVE),
        Shape::Cone { radius, height } => length("radius", radius).and(length("height", height)),
        Shape::Mesh { ref mesh, size } | Shape::Points { ref mesh, size } => mesh_size(at, mesh, size),
        Shape::AnimatedMesh { ref mesh, ref animation, speed, size } => {
            mesh_size(at, mesh, size)?;
            number(at.key("speed"), speed, 0.0..=1000.0)?;
            playable(at, &mesh.mesh(), animation.as_deref())
        }
        Shape::Image { ref file, size } => {
            is_read(at.key("file"), file.unread_file())?;
            let shows_anything = file.image().pixels.pixels().any(|pixel| pixel[3] > 0);
            require(at.key("file"), shows_anything, "is wholly transparent, so it has no place for a particle")?;
            length("size", size)
        }
    }
}

fn target(at: &KeyPath, emitter: &Emitter) -> Checked {
    let Some(target) = &emitter.target else { return Ok(()) };
    let at = at.key("target");
    require(at.clone(), emitter.space == Space::World, "is not for space = \"local\"; give it a `path` of its own")?;
    require(at.key("shape"), target.shape != Shape::Host {}, "the host's mesh can bear particles, but is no target")?;
    let is_still = !matches!(target.shape, Shape::AnimatedMesh { .. });
    require(at.key("shape"), is_still, "an animated mesh can bear particles, but is no target")?;
    shape(&at.key("shape"), &target.shape)?;
    for (key, ages) in [("arrive", Some(&target.arrive)), ("release", target.release.as_ref())] {
        let Some(ages) = ages else { continue };
        set_at_birth(&at.key(key), ages)?;
        require(at.key(key), !ages.is_directed(), "takes no `over_time` or `parameter`")?;
        numbers(&at.key(key), ages, NOT_NEGATIVE)?;
    }
    vector(at.key("position"), target.position.unwrap_or_default(), ANY)?;
    vector(at.key("rotation"), target.rotation, ANY)?;
    vector(at.key("turn"), target.turn, ANY)?;
    path(&at, target.own_path())
}

fn playable(at: &KeyPath, mesh: &Mesh, animation: Option<&str>) -> Checked {
    let names: Vec<String> = mesh.animations().map(|name| format!("`{name}`")).collect();
    let is_animated = !names.is_empty() && mesh.triangle_count() > 0;
    require(at.key("mesh"), is_animated, "has no animated triangles; for a still one, use type = \"mesh\"")?;
    let Some(poses) = mesh.poses(animation) else {
        return require(
            at.key("animation"),
            false,
            &format!("{} has none of that name; it has {}", mesh.name(), names.join(", ")),
        );
    };
    require(at.key("animation"), f64::from(poses.reach) <= limits::MAGNITUDE, "throws its vertices out of all bounds")
}
