//! Particles that feel each other: flocks, liquids, and the groups that they fall into.

use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Emitter, ForceKind, Scene, Shape,
    population::{Census, ImpactBudget},
    rotation_from_degrees,
};

/// Steering by the neighbours, after Reynolds's boids. The weights have no units, and 1 suits any scale.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flock {
    /// How far each one sees the others, in metres.
    pub radius: f32,
    /// How hard it turns away from those within half of the radius.
    pub separation: f32,
    /// How fast it takes on their mean velocity.
    pub alignment: f32,
    /// How hard it turns towards their centre.
    pub cohesion: f32,
    /// In metres a second. Without it, half of `max_speed`.
    pub min_speed: Option<f32>,
    /// In metres a second.
    pub max_speed: f32,
    /// How hard it turns away from colliders.
    pub avoidance: f32,
    /// How far from a collider it starts to. Without it, three times the radius.
    pub avoid_distance: Option<f32>,
}

impl Default for Flock {
    fn default() -> Self {
        Self {
            radius: 1.0,
            separation: 1.0,
            alignment: 1.0,
            cohesion: 1.0,
            min_speed: None,
            max_speed: 4.0,
            avoidance: 1.0,
            avoid_distance: None,
        }
    }
}

/// A nearly incompressible fluid. `shaders/neighbors/liquid.wgsl` has the method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Liquid {
    /// Each particle fills a cube with this edge, in metres. Without it, the emitter's largest `size`.
    pub spacing: Option<f32>,
    /// Kinematic, in square metres a second.
    pub viscosity: f32,
    /// The deepest that it will stand, in metres, which sets how many substeps keep its volume. Without it, the
    /// larger of the height of its shape and the edge of a cube that holds all of it.
    pub depth: Option<f32>,
}

/// The square of the speed of sound, in spacings a step. `STIFFNESS` in `shaders/neighbors/liquid.wgsl` is the same.
const STIFFNESS: f64 = 1.2;
/// How much a liquid's own weight may squeeze it, on average over its depth.
const SQUEEZE: f64 = 0.015;
/// Past this, in square spacings a step, explicit viscosity overshoots.
const MOST_VISCOSITY: f64 = 0.1;
/// In spacings. Code can fire any amount of liquid, so even none is given this.
const LEAST_DEPTH: f64 = 12.0;

impl Emitter {
    pub(crate) fn liquid_spacing(&self) -> Option<f32> {
        self.liquid.map(|liquid| liquid.spacing.unwrap_or_else(|| self.size.largest(|&size| size)))
    }

    /// How far its particles feel others, if they do.
    pub(crate) fn search_radius(&self) -> Option<f32> {
        let of_liquid = self.liquid_spacing().map(|spacing| 2.0 * spacing);
        of_liquid.or(self.flock.map(|flock| flock.radius)).or(self.neighbor_radius)
    }

    /// Emitters with the same one feel each other. A liquid feels only liquids.
    pub(crate) fn neighbor_group(&self) -> Option<(&str, bool)> {
        self.search_radius().map(|_| (self.group.as_str(), self.liquid.is_some()))
    }

    /// How much higher its highest births are than its lowest.
    fn birth_height(&self) -> f32 {
        let up = rotation_from_degrees(self.rotation).inverse() * Vec3::Y;
        match self.shape {
            Shape::Box { size } => size.dot(up.abs()),
            Shape::Ball { radius } => 2.0 * radius,
            _ => 0.0,
        }
    }
}

impl Scene {
    /// Whether any particles feel each other. Then there is no shortcut to a moment: every step before it matters.
    pub fn has_neighbors(&self) -> bool {
        self.emitters.iter().any(|emitter| emitter.search_radius().is_some())
    }

    /// Into how many parts each step is cut, so that the scene's liquids keep their volume. 1 if it has none.
    pub fn substeps(&self) -> u32 {
        self.neediest_liquid().map_or(1, |(_, rate)| (rate / self.step_rate).ceil().max(1.0) as u32)
    }

    /// The emitter whose liquid needs the most steps a second, and that rate.
    pub(super) fn neediest_liquid(&self) -> Option<(usize, f64)> {
        let liquids = || self.emitters.iter().enumerate().filter(|(_, emitter)| emitter.liquid.is_some());
        liquids().next()?;
        let count = self.liquid_count();
        let rates = liquids().filter_map(|(index, emitter)| {
            let (liquid, spacing) = (emitter.liquid?, f64::from(emitter.liquid_spacing()?));
            let guess = (count.cbrt().max(LEAST_DEPTH) * spacing).max(emitter.birth_height().into());
            let depth = liquid.depth.map_or(guess, f64::from);
            // A column is squeezed by g * depth / (2 c²), and sound crosses about one spacing in a step.
            let for_weight = (self.gravity_on(emitter) * depth / (2.0 * SQUEEZE * STIFFNESS)).sqrt() / spacing;
            Some((index, for_weight.max(f64::from(liquid.viscosity) / (MOST_VISCOSITY * spacing * spacing))))
        });
        rates.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The most liquid particles that can be alive at once.
    fn liquid_count(&self) -> f64 {
        let Ok(census) = Census::new(self) else { return 0.0 };
        let of_family = |head: usize| {
            let family = census.lineage.family(head);
            let members = family.iter().zip(census.rooms(self, &[], ImpactBudget::Shared, &family, None));
            let liquid = members.filter(|(member, _)| self.emitters[member.emitter].liquid.is_some());
            liquid.map(|(_, room)| room.most_alive as f64).sum::<f64>() * f64::from(self.emitters[head].copies)
        };
        (0..self.emitters.len()).map(of_family).sum()
    }

    /// With none, the Earth's stands in for whatever else presses the liquid.
    fn gravity_on(&self, emitter: &Emitter) -> f64 {
        let pulls =
            self.forces.iter().filter(|force| emitter.is_among(&force.emitters)).map(|force| match &force.kind {
                ForceKind::Gravity(gravity) => gravity.acceleration,
                _ => Vec3::ZERO,
            });
        Some(pulls.sum::<Vec3>().length()).filter(|&pull| pull > 0.0).map_or(9.81, f64::from)
    }
}
