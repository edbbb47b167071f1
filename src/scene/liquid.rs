//! Liquids, and the substeps that keep their volume.

use std::collections::HashMap;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Color, Emitter, ForceKind, Scene, Surface, limits,
    lineage::Lineage,
    population::{Census, ImpactBudget},
};

/// A nearly incompressible fluid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Liquid {
    /// Each particle fills a cube with this edge, in metres. Without it, the emitter's largest `size`.
    pub spacing: Option<f32>,
    /// Kinematic, in square metres a second.
    pub viscosity: f32,
    /// The deepest that it will stand, in metres, which sets how many substeps keep its volume. Without it, it
    /// is guessed from its volume, its shape and the colliders that hold it.
    pub depth: Option<f32>,
    /// In newtons a metre, for a density of 1,000 kg/m³. Water's is 0.072.
    pub surface_tension: f32,
    /// Draws it as one body, in place of its particles.
    pub surface: Option<Surface>,
    /// Has it give off foam, spray and bubbles.
    pub foam: Option<Foam>,
}

/// White specks that are born where a liquid traps air. They fly as spray, float as foam, and rise as bubbles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Foam {
    /// Multiplies how readily they are born.
    pub amount: f32,
    /// The longest that one lasts, in seconds.
    pub lifetime: f32,
    /// The largest one's diameter, in metres. Without it, the liquid's spacing.
    pub size: Option<f32>,
    /// Of each.
    pub color: Color,
    /// The most that there can be. Without it, one for every two particles of the liquid.
    pub capacity: Option<u64>,
}

impl Default for Foam {
    fn default() -> Self {
        Self { amount: 1.0, lifetime: 2.0, size: None, color: Color::WHITE, capacity: None }
    }
}

/// The square of the speed of sound, in spacings a step. `STIFFNESS` in `shaders/simulate/neighbors/liquid.wgsl` is the same.
pub(crate) const STIFFNESS: f64 = 1.2;
/// How much a liquid's own weight may squeeze it, on average over its depth.
const SQUEEZE: f64 = 0.015;
/// Past this, in square spacings a step, explicit viscosity overshoots.
const MOST_VISCOSITY: f64 = 0.1;
/// Past this, in spacings a step squared, ripples on the surface grow.
const MOST_TENSION: f64 = 0.05;
/// In spacings. Code can fire any amount of liquid, so even none is given this.
const LEAST_DEPTH: f64 = 12.0;

/// The steps a second that one liquid emitter calls for.
pub(super) struct LiquidRate {
    pub emitter: usize,
    /// At its given `depth`, or else at that of a cube which holds it all.
    pub needed: f64,
    /// At its given `depth`, or else at the deepest that it seems able to stand.
    pub wanted: f64,
}

impl Liquid {
    /// Its surface tension as an acceleration, in spacings a second squared.
    pub(crate) fn tension_at(&self, spacing: f64) -> f64 {
        const DENSITY: f64 = 1000.0;

        f64::from(self.surface_tension) / (DENSITY * spacing.powi(3))
    }
}

impl Emitter {
    /// How far its particles keep from colliders. A liquid's always keep a little way off.
    pub(crate) fn clearance(&self) -> f32 {
        const LEAST_SPACINGS: f32 = 0.35;

        self.collision_radius.max(LEAST_SPACINGS * self.liquid_spacing().unwrap_or(0.0))
    }

    pub(crate) fn liquid_spacing(&self) -> Option<f32> {
        self.liquid.map(|liquid| liquid.spacing.unwrap_or_else(|| self.size.largest(|&size| size)))
    }
}

impl Scene {
    /// Into how many parts the neediest liquid cuts each step, to keep its volume. 1 if there is none.
    pub fn substeps(&self) -> u32 {
        self.substeps_by_emitter().into_iter().max().unwrap_or(1)
    }

    /// Emitters that feel each other or descend from each other step together. Each other one keeps its own steps.
    pub(crate) fn substeps_by_emitter(&self) -> Vec<u32> {
        let mut substeps = vec![1; self.emitters.len()];
        for LiquidRate { emitter, wanted, .. } in self.liquid_rates() {
            substeps[emitter] = (wanted.min(limits::STEP_RATE) / self.step_rate).ceil().max(1.0) as u32;
        }
        let mut neediest_first: Vec<usize> = (0..substeps.len()).filter(|&index| substeps[index] > 1).collect();
        if neediest_first.is_empty() {
            return substeps;
        }
        neediest_first.sort_by_key(|&index| std::cmp::Reverse(substeps[index]));

        let mut ties = self.ties();
        for liquid in neediest_first {
            let mut waiting = vec![liquid];
            while let Some(emitter) = waiting.pop() {
                substeps[emitter] = substeps[emitter].max(substeps[liquid]);
                waiting.append(&mut ties[emitter]);
            }
        }
        substeps
    }

    /// For each emitter, its parents, its children, and a way to all the others in its group.
    fn ties(&self) -> Vec<Vec<usize>> {
        let links = Lineage::new(self).map(|lineage| lineage.links).unwrap_or_default();
        let mut first_of_group = HashMap::new();
        let in_groups = self.emitters.iter().enumerate().filter_map(|(index, emitter)| {
            Some((index, *first_of_group.entry(emitter.neighbor_group()?).or_insert(index)))
        });
        let mut ties = vec![Vec::new(); self.emitters.len()];
        for (one, other) in links.iter().map(|link| (link.parent, link.child)).chain(in_groups) {
            ties[one].push(other);
            ties[other].push(one);
        }
        ties
    }

    pub(super) fn liquid_rates(&self) -> Vec<LiquidRate> {
        if self.emitters.iter().all(|emitter| emitter.liquid.is_none()) {
            return Vec::new();
        }
        let counts = self.liquid_counts();
        let rates = self.emitters.iter().enumerate().filter_map(|(index, emitter)| {
            let liquid = emitter.liquid?;
            let spacing = f64::from(emitter.liquid_spacing()?);
            let count = counts.get(emitter.group.as_str()).copied().unwrap_or(0.0);
            let gravity = self.gravity_on(emitter);
            let rate_at = |guess: f64| {
                let depth = liquid.depth.map_or(guess, f64::from);
                // A column is squeezed by g * depth / (2 c²), and sound crosses about one spacing in a step.
                let for_weight = (f64::from(gravity.length()) * depth / (2.0 * SQUEEZE * STIFFNESS)).sqrt() / spacing;
                let for_tension = (liquid.tension_at(spacing) / MOST_TENSION).sqrt();
                for_weight.max(for_tension).max(f64::from(liquid.viscosity) / (MOST_VISCOSITY * spacing * spacing))
            };
            let cube = count.cbrt().max(LEAST_DEPTH) * spacing;
            let column = self.likely_depth(emitter, (count * spacing.powi(3)) as f32, -gravity.normalize());
            Some(LiquidRate { emitter: index, needed: rate_at(cube), wanted: rate_at(cube.max(column.into())) })
        });
        rates.collect()
    }

    /// About how many particles one copy of a liquid's emitter has to give off foam. Code can fire any number.
    pub(crate) fn most_liquid_of(&self, emitter: usize) -> u64 {
        const LEAST: u64 = 8192;

        let Emitter { group, copies, .. } = &self.emitters[emitter];
        let count = self.liquid_counts().get(group.as_str()).copied().unwrap_or(0.0);
        (count as u64).max(LEAST).div_ceil(u64::from(*copies).max(1)).max(2)
    }

    /// For each group, the most liquid particles that can be alive at once.
    fn liquid_counts(&self) -> HashMap<&str, f64> {
        let mut counts = HashMap::new();
        let Ok(census) = Census::new(self) else { return counts };
        for (head, Emitter { copies, .. }) in self.emitters.iter().enumerate() {
            let family = census.lineage.family(head);
            for (member, room) in family.iter().zip(census.rooms(self, &[], ImpactBudget::Shared, &family, None)) {
                let emitter = &self.emitters[member.emitter];
                if emitter.liquid.is_some() {
                    *counts.entry(emitter.group.as_str()).or_default() += room.most_alive as f64 * f64::from(*copies);
                }
            }
        }
        counts
    }

    /// With none, the Earth's stands in for whatever else presses the liquid.
    fn gravity_on(&self, emitter: &Emitter) -> Vec3 {
        let felt = self.forces.iter().filter(|force| force.animation.enabled && emitter.is_among(&force.emitters));
        let pulls = felt.map(|force| match &force.kind {
            ForceKind::Gravity(gravity) => {
                let strength = &force.factors.strength;
                gravity.acceleration * strength.largest(|it| it.abs()) * self.factor_of(strength)
            }
            _ => Vec3::ZERO,
        });
        let pull: Vec3 = pulls.sum();
        if pull.length() > 0.0 { pull } else { Vec3::NEG_Y * 9.81 }
    }
}
