//! Turns forces into rows of tables. `shaders/compile/forces.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, UVec3, Vec3};

use super::{
    actors::{ActorRow, Part},
    append,
    baked::Baked,
    curves::Curves,
    emitters::EmitterRow,
};
use crate::{
    compile::pool::PoolMember,
    scene::{
        Attractor, CurlNoise, Drag, Force, ForceFactors, ForceKind, Value, VectorField, Vortex, path::Tempo,
        rotation_from_degrees, transform::Transform,
    },
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct RadialForce {
    pub position: Vec3,
    pub radius: f32,
    pub axis: Vec3,
    pub falloff: f32,
    pub strength: Vec3,
    pub actor: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Noise {
    pub drift: UVec3,
    pub strength: f32,
    pub frequency: f32,
    pub loop_steps: u32,
    pub actor: u32,
    padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Field {
    pub from_center: Transform,
    pub center: Vec3,
    pub actor: u32,
    pub least: Vec3,
    pub strength: f32,
    pub cells_a_metre: Vec3,
    pub drag: f32,
    pub cells: UVec3,
    pub first_sample: u32,
}

#[derive(Default)]
pub(super) struct Forces {
    pub radial_forces: Vec<RadialForce>,
    pub noises: Vec<Noise>,
    pub fields: Vec<Field>,
    /// Emitters of one effect and one step group that feel the same forces share their rows.
    known: HashMap<(usize, usize, Vec<usize>), ForceRows>,
}

/// All the forces that one emitter feels.
#[derive(Clone, Default)]
struct ForceRows {
    /// Those that are the same everywhere and always, summed.
    acceleration: Vec3,
    drag: f32,
    /// The rest, as a first row and a count in each table.
    radial_forces: UVec2,
    noises: UVec2,
    fields: UVec2,
    actors: Vec<ActorRow>,
}

impl Forces {
    /// Returns the actors, which must come first among the emitter's.
    pub fn apply(
        &mut self,
        member: &PoolMember,
        baked: &mut Baked,
        curves: &mut Curves,
        row: &mut EmitterRow,
    ) -> Vec<ActorRow> {
        let PoolMember { effect, compiled, role, emitter, .. } = *member;
        let all = &compiled.scene.forces;
        let felt: Vec<usize> = (0..all.len()).filter(|&index| emitter.is_among(&all[index].emitters)).collect();
        let key = (effect, compiled.step_group_of[role.emitter], felt.clone());
        let known = self.known.get(&key).cloned();
        let rows = known.unwrap_or_else(|| self.add(felt.iter().map(|&index| &all[index]), member, baked, curves));
        self.known.insert(key, rows.clone());

        // Taken apart, so that a new kind of force cannot be left out.
        let ForceRows { acceleration, drag, radial_forces, noises, fields, actors } = rows;
        *row = EmitterRow { acceleration, drag, radial_forces, noises, fields, ..*row };
        actors
    }

    fn add<'a>(
        &mut self,
        forces: impl Iterator<Item = &'a Force>,
        PoolMember { compiled, role, .. }: &PoolMember,
        baked: &mut Baked,
        curves: &mut Curves,
    ) -> ForceRows {
        let tempo = compiled.tempo_of(role.emitter);
        let mut rows = ForceRows::default();
        let mut radial_forces = Vec::new();
        let mut noises = Vec::new();
        let mut fields = Vec::new();
        for force in forces {
            let part = if matches!(force.kind, ForceKind::HostWind(_)) { Part::HostWind } else { Part::Force };
            let changes = matches!(part, Part::HostWind)
                || !force.animation.is_still()
                || force.factors.by_key().next().is_some();
            let actor = if changes { rows.actors.len() as u32 + 1 } else { 0 };
            let mut acceleration = Vec3::ZERO;
            let mut drag = 0.0;
            match force.kind {
                ForceKind::Gravity(gravity) => acceleration = gravity.acceleration,
                ForceKind::Drag(Drag { coefficient }) => drag = coefficient,
                ForceKind::Wind(wind) => (acceleration, drag) = (wind.velocity * wind.coefficient, wind.coefficient),
                ForceKind::HostWind(wind) => drag = wind.coefficient,
                ForceKind::Attractor(attractor) => radial_forces.push(RadialForce { actor, ..attractor.into() }),
                ForceKind::Vortex(vortex) => radial_forces.push(RadialForce { actor, ..vortex.into() }),
                ForceKind::CurlNoise(noise) => noises.push(Noise { actor, ..Noise::new(noise, tempo) }),
                ForceKind::VectorField(ref field) => fields.push(Field { actor, ..Field::new(field, baked) }),
            }
            if changes {
                let mut row = curves.actor(part, &force.animation, force.kind.center(), tempo);
                curves.set_factors(&compiled.scene, factors_by_lane(force), &mut row);
                rows.actors.push(ActorRow { acceleration, drag, ..row });
            } else {
                rows.acceleration += acceleration;
                rows.drag += drag;
            }
        }
        rows.radial_forces = append(&mut self.radial_forces, radial_forces);
        rows.noises = append(&mut self.noises, noises);
        rows.fields = append(&mut self.fields, fields);
        rows
    }
}

/// A radial force's are for around, inward and along.
fn factors_by_lane(Force { kind, factors, .. }: &Force) -> [&Value<f32>; 3] {
    let ForceFactors { strength, pull, lift, coefficient } = factors;
    match kind {
        ForceKind::Attractor(_) => [pull, strength, lift],
        ForceKind::Vortex(_) => [strength, pull, lift],
        _ => [strength, coefficient, lift],
    }
}

impl From<Attractor> for RadialForce {
    fn from(Attractor { position, strength, radius, falloff }: Attractor) -> Self {
        Self { position, radius, falloff, strength: Vec3::Y * strength, ..Self::default() }
    }
}

impl From<Vortex> for RadialForce {
    fn from(Vortex { position, axis, strength, pull, lift, radius, falloff }: Vortex) -> Self {
        let strength = Vec3::new(strength, pull, lift);
        Self { position, radius, falloff, strength, axis: axis.normalize(), actor: 0 }
    }
}

impl Field {
    fn new(
        &VectorField { ref grid, strength, position, rotation, scale, follow }: &VectorField,
        baked: &mut Baked,
    ) -> Self {
        Self {
            from_center: Transform { rotation: rotation_from_degrees(rotation), position: Vec3::ZERO, scale }.inverse(),
            center: position,
            actor: 0,
            least: grid.least,
            strength: strength * follow.unwrap_or(1.0),
            cells_a_metre: grid.cells.as_vec3() / (grid.most - grid.least),
            drag: follow.unwrap_or(0.0),
            cells: grid.cells,
            first_sample: baked.vectors(grid),
        }
    }
}

/// The cells after which the noise repeats.
pub(crate) const NOISE_PERIOD: f64 = 1024.0;

impl Noise {
    fn new(CurlNoise { strength, scale, drift }: CurlNoise, tempo: Tempo) -> Self {
        let cells = drift.as_dvec3() / f64::from(scale) / tempo.step_rate;
        // As the lattice of `shaders/simulate/noise.wgsl` is.
        let skewed = cells + DVec3::splat(cells.element_sum() / 3.0);
        let drift = ((skewed / NOISE_PERIOD).rem_euclid(DVec3::ONE) * 2f64.powi(32)).as_uvec3();
        let loop_steps = if drift == UVec3::ZERO { 0 } else { tempo.loop_steps };
        Self { drift, strength, frequency: scale.recip(), loop_steps, ..Self::default() }
    }
}
