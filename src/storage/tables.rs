//! Turns emitters and forces into rows of tables. `shaders/common/tables.wgsl` describes the fields.

use std::{collections::HashMap, ops::Range};

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, UVec3, Vec3, Vec4};

use super::{
    layout::PoolLayout,
    rings::{Burst, Schedule},
};
use crate::{
    Error,
    gpu::Setup,
    scene::{Blend, Color, Curve, Direction, Emitter, ForceKind, Pick, Scene, Shape, Value},
};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Span {
    pub first: u32,
    pub count: u32,
}

impl Span {
    pub fn of(rows: Range<usize>) -> Self {
        Self { first: rows.start as u32, count: rows.len() as u32 }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct EmitterRow {
    pub acceleration: Vec3,
    pub drag: f32,
    pub shape_size: Vec3,
    pub shape: u32,
    pub direction: Vec3,
    pub spread: f32,
    pub speed: Span,
    pub lifetime: Span,
    pub size: Span,
    pub size_over_life: Span,
    pub color: Span,
    pub color_over_life: Span,
    pub spin: Span,
    pub mesh: Span,
    pub fields: Span,
    pub bursts: Span,
    pub whole_births: u32,
    pub birth_fraction: u32,
    pub birth_interval: f32,
    pub lit: u32,
    pub spins: u32,
    pub covers: f32,
    pub padding: UVec2,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Key {
    pub value: Vec4,
    pub slope: Vec4,
    pub at: f32,
    padding: UVec3,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Field {
    pub position: Vec3,
    pub kind: u32,
    pub axis: Vec3,
    pub radius: f32,
    pub strength: Vec3,
    pub falloff: f32,
    pub drift: UVec3,
    padding: u32,
}

#[derive(Default)]
pub(super) struct Tables {
    emitters: Vec<EmitterRow>,
    keys: Vec<Key>,
    fields: Vec<Field>,
    bursts: Vec<Burst>,
    /// Emitters that feel the same forces share their rows of `fields`.
    field_lists: HashMap<Vec<usize>, Span>,
}

impl Tables {
    pub fn new(scene: &Scene, pools: &[PoolLayout]) -> Self {
        let mut tables = Self { emitters: vec![EmitterRow::default(); scene.emitters.len()], ..Self::default() };
        for pool in pools {
            let mesh_numbers: HashMap<_, f32> =
                pool.meshes.iter().zip(0u16..).map(|(mesh, number)| (mesh, number.into())).collect();
            for &index in &pool.emitters {
                let emitter = &scene.emitters[index];
                let meshes = emitter.meshes.iter().map(|mesh| mesh_numbers[mesh]).collect();
                tables.emitters[index] = tables.row(scene, emitter, meshes);
            }
        }
        tables
    }

    pub fn bind(&self, setup: &Setup) -> Result<Setup, Error> {
        let sizes = [
            size_of_val(&*self.emitters),
            size_of_val(&*self.keys),
            size_of_val(&*self.fields),
            size_of_val(&*self.bursts),
        ];
        let (needed, limit) = (sizes.into_iter().max().unwrap_or(0) as u64, setup.gpu.binding_limit());
        if needed > limit {
            return Err(Error::PastBindingLimit { what: "the emitters' curves, bursts and forces", needed, limit });
        }
        Ok(setup
            .bind("emitters", &setup.table("emitters", &self.emitters))
            .bind("keys", &setup.table("keys", &self.keys))
            .bind("fields", &setup.table("fields", &self.fields))
            .bind("bursts", &setup.table("bursts", &self.bursts)))
    }

    fn row(&mut self, scene: &Scene, emitter: &Emitter, meshes: Vec<f32>) -> EmitterRow {
        let number = |&value: &f32| Vec4::splat(value);
        let color = |color: &Color| if emitter.blend == Blend::Opaque { color.0.with_w(1.0) } else { color.0 };
        let (shape, shape_size) = shape(&emitter.shape);
        let schedule = Schedule::new(emitter, scene.step_rate);
        let mut row = EmitterRow {
            shape,
            shape_size,
            direction: match emitter.direction {
                Direction::Outward => Vec3::ZERO,
                Direction::Along(direction) => direction.normalize(),
            },
            spread: (1.0 - f64::from(emitter.spread).to_radians().cos()) as f32,
            speed: self.pick(&emitter.speed, number),
            lifetime: self.pick(&emitter.lifetime, number),
            size: self.pick(&emitter.size, number),
            size_over_life: self.over_life(emitter.size.over_life.as_ref(), number),
            color: self.pick(&emitter.color, color),
            color_over_life: self.over_life(emitter.color.over_life.as_ref(), color),
            spin: self.pick(&emitter.spin, number),
            mesh: self.pick(&Value { pick: Some(Pick::Palette(meshes)), over_life: None }, number),
            whole_births: (schedule.births_per_step >> 32) as u32,
            birth_fraction: schedule.births_per_step as u32,
            birth_interval: schedule.birth_interval(scene.step_rate),
            bursts: append(&mut self.bursts, schedule.bursts),
            lit: emitter.is_lit().into(),
            spins: emitter.spins().into(),
            covers: (emitter.blend != Blend::Add).into(),
            ..EmitterRow::default()
        };

        let felt: Vec<usize> = (0..scene.forces.len()).filter(|&index| scene.forces[index].acts_on(emitter)).collect();
        let mut fields = Vec::new();
        for &index in &felt {
            add_force(&scene.forces[index].kind, scene.step_rate, &mut row, &mut fields);
        }
        row.fields = *self.field_lists.entry(felt).or_insert_with(|| append(&mut self.fields, fields));
        row
    }

    fn pick<T>(&mut self, value: &Value<T>, vector: impl Fn(&T) -> Vec4) -> Span {
        let level = |value, at| Key { value, at, ..Key::default() };
        let keys = match &value.pick {
            None => vec![level(Vec4::ONE, 0.0)],
            Some(Pick::Constant(constant)) => vec![level(vector(constant), 0.0)],
            Some(Pick::Range { min, max }) => vec![Key { slope: vector(max) - vector(min), ..level(vector(min), 0.0) }],
            Some(Pick::Palette(all)) => all
                .iter()
                .enumerate()
                .map(|(index, each)| level(vector(each), index as f32 / all.len() as f32))
                .collect(),
        };
        append(&mut self.keys, keys)
    }

    fn over_life<T>(&mut self, curve: Option<&Curve<T>>, vector: impl Fn(&T) -> Vec4) -> Span {
        let Some(curve) = curve else { return append(&mut self.keys, [Key { value: Vec4::ONE, ..Key::default() }]) };
        let keys = (0..curve.keys.len()).map(|index| {
            let next = (index + 1).min(curve.keys.len() - 1);
            let (value, at) = (vector(&curve.keys[index]), curve.place_of(index));
            let length = curve.place_of(next) - at;
            let slope = if length > 1e-9 { (vector(&curve.keys[next]) - value) / length } else { Vec4::ZERO };
            Key { value, slope, at, ..Key::default() }
        });
        // No particle lives to see a piece that starts at 1, and a shorter curve is quicker to search.
        append(&mut self.keys, keys.enumerate().filter(|(index, key)| *index == 0 || key.at < 1.0).map(|(_, key)| key))
    }
}

fn append<T>(table: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> Span {
    let first = table.len();
    table.extend(rows);
    Span::of(first..table.len())
}

/// A `SHAPE_` constant of `shaders/emit.wgsl`, and its sizes.
fn shape(shape: &Shape) -> (u32, Vec3) {
    match *shape {
        Shape::Point {} => (0, Vec3::ZERO),
        Shape::Box { size } => (0, size),
        Shape::Disc { radius } => (1, Vec3::X * radius),
        Shape::Ring { radius, width } => (1, Vec3::new(radius + width / 2.0, radius - width / 2.0, 0.0)),
        Shape::Ball { radius } => (2, Vec3::X * radius),
        Shape::Sphere { radius } => (3, Vec3::X * radius),
    }
}

/// Forces that are the same everywhere fold into the emitter's row. The rest are fields.
fn add_force(force: &ForceKind, step_rate: f64, row: &mut EmitterRow, fields: &mut Vec<Field>) {
    // As in `shaders/forces.wgsl`.
    const FIELD_CURL_NOISE: u32 = 1;
    const NOISE_PERIOD: f64 = 1024.0;

    let whirl = |position, axis, radius, strength, falloff| Field {
        position,
        axis,
        radius,
        strength,
        falloff,
        ..Field::default()
    };
    match *force {
        ForceKind::Gravity(gravity) => row.acceleration += gravity.acceleration,
        ForceKind::Drag(drag) => row.drag += drag.coefficient,
        ForceKind::Attractor(it) => {
            fields.push(whirl(it.position, Vec3::ZERO, it.radius, Vec3::Y * it.strength, it.falloff))
        }
        ForceKind::Vortex(it) => {
            fields.push(whirl(
                it.position,
                it.axis.normalize(),
                it.radius,
                Vec3::new(it.strength, it.pull, it.lift),
                it.falloff,
            ));
        }
        ForceKind::CurlNoise(noise) => {
            let cells = noise.drift.as_dvec3() / f64::from(noise.scale) / step_rate;
            let skewed = cells + DVec3::splat(cells.element_sum() / 3.0);
            fields.push(Field {
                kind: FIELD_CURL_NOISE,
                radius: noise.scale,
                strength: Vec3::X * noise.strength,
                drift: ((skewed / NOISE_PERIOD).rem_euclid(DVec3::ONE) * 2f64.powi(32)).as_uvec3(),
                ..Field::default()
            });
        }
    }
}
