//! Turns forces into rows of tables. `shaders/forces.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, Vec3};

use super::tables::{EmitterRow, append};
use crate::scene::{Attractor, CurlNoise, Emitter, ForceKind, Scene, Vortex};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Whirl {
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

#[derive(Default)]
pub(super) struct ForceTables {
    pub whirls: Vec<Whirl>,
    pub noises: Vec<Noise>,
    /// Emitters that feel the same forces share their rows.
    rows_by_forces: HashMap<Vec<usize>, [(u32, u32); 2]>,
}

impl ForceTables {
    /// Forces that are the same everywhere fold into the emitter's row, which points at the rest.
    pub fn apply(&mut self, scene: &Scene, emitter: &Emitter, row: &mut EmitterRow) {
        let felt: Vec<usize> = (0..scene.forces.len()).filter(|&index| scene.forces[index].acts_on(emitter)).collect();
        let (mut whirls, mut noises) = (Vec::new(), Vec::new());
        for &index in &felt {
            match scene.forces[index].kind {
                ForceKind::Gravity(gravity) => row.acceleration += gravity.acceleration,
                ForceKind::Drag(drag) => row.drag += drag.coefficient,
                ForceKind::Attractor(Attractor { position, strength, radius, falloff }) => {
                    whirls.push(Whirl { position, radius, falloff, strength: Vec3::Y * strength, ..Whirl::default() });
                }
                ForceKind::Vortex(Vortex { position, axis, strength, pull, lift, radius, falloff }) => {
                    let strength = Vec3::new(strength, pull, lift);
                    whirls.push(Whirl { position, radius, falloff, strength, axis: axis.normalize(), padding: 0 });
                }
                ForceKind::CurlNoise(noise) => noises.push(Noise::new(noise, scene.step_rate)),
            }
        }
        let rows = || [append(&mut self.whirls, whirls), append(&mut self.noises, noises)];
        [(row.first_whirl, row.whirl_count), (row.first_noise, row.noise_count)] =
            *self.rows_by_forces.entry(felt).or_insert_with(rows);
    }
}

impl Noise {
    fn new(CurlNoise { strength, scale, drift }: CurlNoise, step_rate: f64) -> Self {
        // As in `shaders/forces.wgsl`, whose lattice is skewed in the same way.
        const NOISE_PERIOD: f64 = 1024.0;

        let cells = drift.as_dvec3() / f64::from(scale) / step_rate;
        let skewed = cells + DVec3::splat(cells.element_sum() / 3.0);
        let drift = ((skewed / NOISE_PERIOD).rem_euclid(DVec3::ONE) * 2f64.powi(32)).as_uvec3();
        Self { drift, strength, frequency: scale.recip(), ..Self::default() }
    }
}
