//! Turns forces into rows of tables. `shaders/simulate/forces.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, UVec3, Vec3};

use super::{EmitterRow, append, baked::Baked};
use crate::{
    compile::library::PoolMember,
    scene::{Attractor, CurlNoise, ForceKind, VectorField, Vortex, rotation_from_degrees, transform::Transform},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct RadialForce {
    pub position: Vec3,
    pub radius: f32,
    pub axis: Vec3,
    pub falloff: f32,
    pub strength: Vec3,
    padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Noise {
    pub drift: UVec3,
    pub strength: f32,
    pub frequency: f32,
    padding: UVec3,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Field {
    pub from_center: Transform,
    pub center: Vec3,
    padding: u32,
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
    /// Emitters of one effect and one pace that feel the same forces share their rows.
    known: HashMap<(usize, usize, Vec<usize>), [UVec2; 3]>,
}

impl Forces {
    /// Forces that are the same everywhere fold into the emitter's row, which points at the rest.
    pub fn apply(&mut self, member: &PoolMember, baked: &mut Baked, row: &mut EmitterRow) {
        let scene = &member.compiled.scene;
        let step_rate = member.compiled.step_rate_of(member.role.emitter);
        let felt: Vec<usize> =
            (0..scene.forces.len()).filter(|&index| member.emitter.is_among(&scene.forces[index].emitters)).collect();
        let (mut radial_forces, mut noises, mut fields) = (Vec::new(), Vec::new(), Vec::new());
        for &index in &felt {
            match scene.forces[index].kind {
                ForceKind::Gravity(gravity) => row.acceleration += gravity.acceleration,
                ForceKind::Drag(drag) => row.drag += drag.coefficient,
                ForceKind::Wind(wind) => {
                    row.acceleration += wind.velocity * wind.coefficient;
                    row.drag += wind.coefficient;
                }
                ForceKind::Attractor(Attractor { position, strength, radius, falloff }) => {
                    radial_forces.push(RadialForce {
                        position,
                        radius,
                        falloff,
                        strength: Vec3::Y * strength,
                        ..RadialForce::default()
                    });
                }
                ForceKind::Vortex(Vortex { position, axis, strength, pull, lift, radius, falloff }) => {
                    let strength = Vec3::new(strength, pull, lift);
                    radial_forces.push(RadialForce {
                        position,
                        radius,
                        falloff,
                        strength,
                        axis: axis.normalize(),
                        padding: 0,
                    });
                }
                ForceKind::CurlNoise(noise) => noises.push(Noise::new(noise, step_rate)),
                ForceKind::VectorField(ref field) => fields.push(Field::new(field, baked)),
            }
        }
        let step_group = member.compiled.step_group_of[member.role.emitter];
        let rows = || {
            [
                append(&mut self.radial_forces, radial_forces),
                append(&mut self.noises, noises),
                append(&mut self.fields, fields),
            ]
        };
        [row.radial_forces, row.noises, row.fields] =
            *self.known.entry((member.effect, step_group, felt)).or_insert_with(rows);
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
            padding: 0,
            least: grid.least,
            strength: strength * follow.unwrap_or(1.0),
            cells_a_metre: grid.cells.as_vec3() / (grid.most - grid.least),
            drag: follow.unwrap_or(0.0),
            cells: grid.cells,
            first_sample: baked.vectors(grid),
        }
    }
}

impl Noise {
    fn new(CurlNoise { strength, scale, drift }: CurlNoise, step_rate: f64) -> Self {
        // As in `shaders/simulate/noise.wgsl`, whose lattice is skewed in the same way.
        const NOISE_PERIOD: f64 = 1024.0;

        let cells = drift.as_dvec3() / f64::from(scale) / step_rate;
        let skewed = cells + DVec3::splat(cells.element_sum() / 3.0);
        let drift = ((skewed / NOISE_PERIOD).rem_euclid(DVec3::ONE) * 2f64.powi(32)).as_uvec3();
        Self { drift, strength, frequency: scale.recip(), ..Self::default() }
    }
}
