//! Finds things that are allowed, but probably not meant.

use std::collections::HashSet;

use super::{Blend, Emitter, MeshSource, Orientation, Scene, Solid, Sprite, limits, lineage::Link, population::Census};
use crate::{
    assets::{color::Color, sprites::BuiltinSprite},
    error::problem::{KeyPath, Problem},
};

/// More would bury the first ones.
const MOST_WARNINGS: usize = 20;
const NO_BIRTHS: &str = "nothing is ever born here; give a rate or a burst, or fire bursts from code";
const NO_MOTION: &str = "nothing is born here until the emitter moves; give a `path`, or move it from code";

impl Problem {
    /// Whether it is a warning that holds only while no code fires or moves the scene, so that a game can ignore it.
    pub fn is_mended_by_code(&self) -> bool {
        [NO_BIRTHS, NO_MOTION].contains(&self.message.as_str())
    }
}

impl Scene {
    /// The likely slips in a valid scene.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        if self.emitters.is_empty() {
            warnings.push(Problem::new(KeyPath::default(), "there is no [[emitter]], so the picture is empty"));
        }
        warnings.extend(written_in_bytes(&self.background).map(|slip| Problem::new(KeyPath::of("background"), slip)));
        let mut seen = HashSet::new();
        for (at, source) in self.named_meshes().filter(|(_, source)| seen.insert(*source)) {
            warnings.extend(
                source.mesh().warnings().iter().map(|it| Problem::new(at.clone(), format!("{}: {it}", source.name()))),
            );
        }
        for rate in self.liquid_rates().into_iter().filter(|rate| rate.wanted > limits::STEP_RATE) {
            let slip = "it may stand too deep to keep its volume at the highest step rate; give a larger `spacing`";
            warnings.push(Problem::new(KeyPath::of("emitter").index(rate.emitter).key("liquid"), slip));
        }
        warnings.extend(self.timing_slips().into_iter().chain(self.motion_slips()).take(MOST_WARNINGS));
        let Ok(census) = Census::new(self) else { return warnings };
        let slips = (0..self.emitters.len()).flat_map(|index| {
            let at = KeyPath::of("emitter").index(index);
            self.slips(&census, index).into_iter().map(move |(key, slip)| Problem::new(at.key(key), slip))
        });
        warnings.extend(slips.take(MOST_WARNINGS));
        warnings
    }

    /// Every mention of a mesh.
    pub(super) fn named_meshes(&self) -> impl Iterator<Item = (KeyPath, &MeshSource)> {
        let of_emitters = self.emitters.iter().enumerate().flat_map(|(index, emitter)| {
            let at = KeyPath::of("emitter").index(index);
            let shape = emitter.shape.mesh().map(|mesh| (at.key("shape"), mesh));
            let target = emitter.target.as_ref().and_then(|it| Some((at.key("target").key("shape"), it.shape.mesh()?)));
            emitter.meshes.iter().map(move |mesh| (at.key("mesh"), mesh)).chain(shape).chain(target)
        });
        of_emitters.chain(self.colliders.iter().enumerate().filter_map(|(index, collider)| match &collider.solid {
            Solid::Mesh { mesh, .. } => Some((KeyPath::of("collider").index(index).key("mesh"), mesh)),
            _ => None,
        }))
    }

    /// Where a loop, or the length of a step, changes what was asked for.
    fn timing_slips(&self) -> Vec<Problem> {
        const CUT: &str = "this runs past the end of the `loop`, and is cut off there";

        let period = self.loop_seconds.unwrap_or(f64::INFINITY);
        let is_cut = |start: f64, duration: Option<f64>| duration.is_some_and(|it| start + it > period + 1e-9);
        let mut slips = Vec::new();
        for (index, emitter) in self.emitters.iter().enumerate() {
            let at = KeyPath::of("emitter").index(index);
            if is_cut(emitter.start, emitter.duration) {
                slips.push(Problem::new(at.key("duration"), CUT));
            }
            let seconds = emitter.duration.unwrap_or(f64::INFINITY).min(period - emitter.start);
            let births = emitter.rate.filter(|_| emitter.rate_factor.is_none()).unwrap_or(0.0) * seconds;
            if period.is_finite() && (births - births.round()).abs() > 0.05 * births {
                let slip = format!("each loop has a whole number of births, and this gives {births:.2}");
                slips.push(Problem::new(at.key("rate"), slip));
            }
        }
        for (at, animation) in self.animations() {
            let [first, last] = animation.steps(self.step_rate);
            if is_cut(animation.start, animation.duration) {
                slips.push(Problem::new(at.key("duration"), CUT));
            } else if last < first {
                slips.push(Problem::new(at.key("duration"), "this is under one step, so it never acts"));
            }
        }
        slips
    }

    /// Where a loop changes how a path or a steady turn goes.
    fn motion_slips(&self) -> Vec<Problem> {
        let tempo = self.tempo(1);
        let Some(period) = tempo.loop_seconds() else { return Vec::new() };
        let of_emitters = self.emitters.iter().enumerate().filter(|(_, it)| it.enabled);
        let of_emitters = of_emitters.map(|(index, it)| (KeyPath::of("emitter").index(index), it.own_path(), it.turn));
        let of_others = self.animations().filter(|(_, it)| it.enabled).map(|(at, it)| (at, it.own_path(), it.turn));
        let mut slips = Vec::new();
        for (at, path, turn) in of_emitters.chain(of_others) {
            let stretch = path.stretch(tempo);
            if (stretch - 1.0).abs() > 0.02 {
                let slip = format!("a lap must divide the `loop`, so it takes {stretch:.2} times as long");
                slips.push(Problem::new(at.key("path_loop"), slip));
            }
            let turns = f64::from(turn.length()) / 360.0 * period;
            if (turns - turns.round()).abs() > 0.01 {
                let slip = format!("this makes {turns:.2} turns in each `loop`, and then jumps back");
                slips.push(Problem::new(at.key("turn"), slip));
            }
        }
        slips
    }

    fn slips(&self, census: &Census, index: usize) -> Vec<(&'static str, String)> {
        let emitter = &self.emitters[index];
        let births = &census.births[index];
        let mut slips = Vec::new();
        let mut warn = |likely: bool, key, slip: &str| slips.extend(likely.then(|| (key, slip.to_owned())));
        let opaque = emitter.blend == Blend::Opaque && !emitter.decal;

        let barren = births.is_empty() && !census.lineage.has_parent(index);
        warn(barren && emitter.rate_by_distance == 0.0, "rate", NO_BIRTHS);
        warn(barren && emitter.rate_by_distance > 0.0 && emitter.follow.is_none(), "rate_by_distance", NO_MOTION);
        warn(
            emitter.duration.is_some_and(|duration| emitter.bursts.iter().any(|burst| burst.time >= duration)),
            "bursts",
            "a burst at or after the end of the `duration` never fires",
        );
        warn(
            !emitter.on_collision.is_empty() && self.colliders_on(emitter).next().is_none(),
            "on_collision",
            "no [[collider]] in this file acts on this emitter",
        );
        warn(
            emitter.size.largest(|&size| size) == 0.0
                && emitter.light.is_none()
                && emitter.sub_emitters().next().is_none(),
            "size",
            "these particles have no size, so they are invisible",
        );
        warn(
            !opaque && emitter.color.largest(|color| color.0.w) == 0.0,
            "color",
            "alpha is always 0, so these particles are invisible",
        );
        warn(
            opaque && emitter.color.all().any(|color| color.0.w < 1.0),
            "color",
            "alpha has no effect on opaque particles; set blend = \"alpha\" or \"add\"",
        );
        warn(
            opaque && emitter.meshes.iter().any(|source| source.mesh().is_translucent),
            "mesh",
            "it has a translucent material, which is drawn opaque; set blend = \"alpha\"",
        );
        let cannot_roll = !emitter.has_solid_meshes()
            && matches!(emitter.orientation, Some(Orientation::Velocity | Orientation::Axis));
        warn(
            cannot_roll && emitter.angle.is_some(),
            "angle",
            "has no effect on quads that follow their velocity or an axis; turn the sprite so that it points up",
        );
        let has_distortion = emitter.distortion != Emitter::default().distortion;
        warn(
            has_distortion && emitter.blend != Blend::Distort,
            "distortion",
            "has no effect without blend = \"distort\"",
        );
        warn(!emitter.textures.is_empty() && !emitter.has_own_shading(), "textures", "only a `fn shade` reads these");
        let uses_normals =
            emitter.is_lit() || emitter.rim.is_some() || emitter.has_own_shading() || emitter.blend == Blend::Distort;
        warn(emitter.normal_map.is_some() && !uses_normals, "normal_map", "has no effect without shading = \"lit\"");
        warn(
            opaque && emitter.softness > 0.0,
            "softness",
            "has no effect on opaque particles; set blend = \"alpha\" or \"add\"",
        );
        warn(
            matches!(emitter.sprite, Some(Sprite::Builtin(BuiltinSprite::Smoke | BuiltinSprite::Flame)))
                && emitter.flipbook.is_none(),
            "sprite",
            "this is a sheet of 16 frames; add flipbook = { columns = 4, rows = 4 }",
        );
        warn(
            emitter.six_way.as_ref().is_some_and(|maps| maps.positive == BuiltinSprite::Billows.into())
                && emitter.flipbook.is_none(),
            "six_way",
            "this is a sheet of 16 puffs; add flipbook = { columns = 4, rows = 4, random_start = true }",
        );
        let is_in_a_stream = |link: &Link| link.child == index && link.sub.count == 1;
        let has_parents_at_once = |link: &Link| {
            census.births[link.parent].most_within(self.emitters[link.parent].lifetimes().longest * 0.999) > 1.0
        };
        warn(
            emitter.ribbon.is_some()
                && census.lineage.links.iter().any(|it| is_in_a_stream(it) && has_parents_at_once(it)),
            "ribbon",
            "this joins the children of different parents; for a band behind each parent, give that a `trail`",
        );
        warn(
            emitter.ribbon.is_some() && emitter.lifetimes().shortest < emitter.lifetimes().longest,
            "lifetime",
            "a ribbon breaks wherever a particle dies before an older one; give them all one lifetime",
        );
        let needed = births.most_within(emitter.lifetimes().longest * (1.0 - 1e-6));
        warn(
            emitter.capacity.is_none()
                && emitter.lifetimes().longest >= 1000.0
                && needed > 1e7
                && needed > 100.0 * births.most_within(1.0),
            "lifetime",
            &format!(
                "{needed:.0} are born within one lifetime, and each needs a slot from the start; give a `capacity` or a `duration`"
            ),
        );
        warn(
            emitter.capacity.is_some_and(|capacity| (capacity as f64) < needed.floor()),
            "capacity",
            &format!("{needed:.0} are born within one lifetime, so new particles will replace live ones"),
        );
        slips.extend(emitter.color.all().find_map(written_in_bytes).map(|slip| ("color", slip)));
        slips
    }
}

fn written_in_bytes(color: &Color) -> Option<String> {
    let rgb = color.0.truncate();
    let likely = rgb == rgb.round() && (64.0..=255.0).contains(&rgb.max_element());
    let [red, green, blue] = rgb.to_array().map(|channel| channel as u8);
    likely.then(|| {
        format!("numbers are linear light, where 1 is full brightness; for 0 to 255, write \"#{red:02x}{green:02x}{blue:02x}\"")
    })
}
