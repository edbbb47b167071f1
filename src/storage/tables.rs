//! Turns emitters into rows of tables. `shaders/common/tables.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec3, Vec4};

use super::{
    forces::ForceTables,
    layout::PoolLayout,
    rings::{Burst, Schedule},
};
use crate::{
    Error,
    gpu::Setup,
    scene::{Blend, Color, Curve, Direction, Emitter, Pick, Scene, Shape, Value},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct NumberCurve {
    pub start: f32,
    pub slope: f32,
    pub first_key: u32,
    pub key_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct ColorCurve {
    pub start: Vec4,
    pub slope: Vec4,
    pub first_key: u32,
    pub key_count: u32,
    padding: UVec2,
}

impl From<ColorCurve> for NumberCurve {
    fn from(ColorCurve { start, slope, first_key, key_count, .. }: ColorCurve) -> Self {
        Self { start: start.x, slope: slope.x, first_key, key_count }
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
    pub speed: NumberCurve,
    pub lifetime: NumberCurve,
    pub size: NumberCurve,
    pub size_over_life: NumberCurve,
    pub spin: NumberCurve,
    pub mesh: NumberCurve,
    pub color: ColorCurve,
    pub color_over_life: ColorCurve,
    pub first_whirl: u32,
    pub whirl_count: u32,
    pub first_noise: u32,
    pub noise_count: u32,
    pub first_burst: u32,
    pub burst_count: u32,
    pub whole_births: u32,
    pub birth_fraction: u32,
    pub birth_interval: f32,
    pub lit: u32,
    pub spins: u32,
    pub covers: f32,
}

impl EmitterRow {
    /// A bit for each curve that is more than one straight line.
    fn keyed_curves(&self) -> u32 {
        let Self { speed, lifetime, size, size_over_life, spin, mesh, color, color_over_life, .. } = *self;
        let curves = [speed, lifetime, size, size_over_life, spin, mesh, color.into(), color_over_life.into()];
        curves.iter().enumerate().map(|(bit, curve)| u32::from(curve.key_count > 1) << bit).sum()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Key {
    pub value: Vec4,
    pub slope: Vec4,
    pub at: f32,
    padding: UVec3,
}

#[derive(Default)]
pub(super) struct Tables {
    emitters: Vec<EmitterRow>,
    keys: Vec<Key>,
    forces: ForceTables,
    bursts: Vec<Burst>,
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
        let setup = bind_rows(setup, "emitters", Some("few_emitters"), &self.emitters)?;
        let setup = bind_rows(&setup, "keys", None, &self.keys)?;
        let setup = bind_rows(&setup, "bursts", None, &self.bursts)?;
        let setup = bind_rows(&setup, "whirls", Some("few_whirls"), &self.forces.whirls)?;
        bind_rows(&setup, "noises", Some("few_noises"), &self.forces.noises)
    }

    /// What the compiler may take for granted in one pool's shaders.
    pub fn specialise(&self, setup: &Setup, pool: &PoolLayout) -> Setup {
        let keyed = pool.emitters.iter().fold(0, |bits, &index| bits | self.emitters[index].keyed_curves());
        let only_emitter = if let [only] = pool.emitters[..] { only as f64 } else { -1.0 };
        let only_ring = if pool.rings.len() == 1 { pool.rings.start as f64 } else { -1.0 };
        let rows = || pool.emitters.iter().map(|&index| &self.emitters[index]);
        setup
            .flags([
                ("whirls", rows().any(|row| row.whirl_count > 0)),
                ("noise", rows().any(|row| row.noise_count > 0)),
            ])
            .constants([("KEYED_CURVES", keyed.into()), ("ONLY_EMITTER", only_emitter), ("ONLY_RING", only_ring)])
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
            speed: self.pick(&emitter.speed, number).into(),
            lifetime: self.pick(&emitter.lifetime, number).into(),
            size: self.pick(&emitter.size, number).into(),
            size_over_life: self.over_life(emitter.size.over_life.as_ref(), number).into(),
            color: self.pick(&emitter.color, color),
            color_over_life: self.over_life(emitter.color.over_life.as_ref(), color),
            spin: self.pick(&emitter.spin, number).into(),
            mesh: self.pick(&Value { pick: Some(Pick::Palette(meshes)), over_life: None }, number).into(),
            whole_births: (schedule.births_per_step >> 32) as u32,
            birth_fraction: schedule.births_per_step as u32,
            birth_interval: schedule.birth_interval(scene.step_rate),
            lit: emitter.is_lit().into(),
            spins: emitter.spins().into(),
            covers: (emitter.blend != Blend::Add).into(),
            ..EmitterRow::default()
        };

        self.forces.apply(scene, emitter, &mut row);
        (row.first_burst, row.burst_count) = append(&mut self.bursts, schedule.bursts);
        row
    }

    fn pick<T>(&mut self, value: &Value<T>, vector: impl Fn(&T) -> Vec4) -> ColorCurve {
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
        self.curve(keys)
    }

    fn over_life<T>(&mut self, curve: Option<&Curve<T>>, vector: impl Fn(&T) -> Vec4) -> ColorCurve {
        let Some(curve) = curve else { return self.curve(vec![Key { value: Vec4::ONE, ..Key::default() }]) };
        let keys = (0..curve.keys.len()).map(|index| {
            let next = (index + 1).min(curve.keys.len() - 1);
            let (value, at) = (vector(&curve.keys[index]), curve.place_of(index));
            let length = curve.place_of(next) - at;
            let slope = if length > 1e-9 { (vector(&curve.keys[next]) - value) / length } else { Vec4::ZERO };
            Key { value, slope, at, ..Key::default() }
        });
        // No particle lives to see a piece that starts at 1, and a shorter curve is quicker to search.
        let mut keys: Vec<Key> = keys.filter(|key| key.at < 1.0).collect();
        if curve.place_of(0) > 0.0 {
            keys.insert(0, Key { value: vector(&curve.keys[0]), ..Key::default() });
        }
        self.curve(keys)
    }

    fn curve(&mut self, keys: Vec<Key>) -> ColorCurve {
        let Key { value: start, slope, .. } = keys[0];
        let (first_key, key_count) = append(&mut self.keys, keys);
        ColorCurve { start, slope, first_key, key_count, ..ColorCurve::default() }
    }
}

/// As in `shaders/common/tables.wgsl`.
pub(super) const FEW_ROWS: usize = 32;

/// A table that can be bound as a uniform if it has at most [`FEW_ROWS`].
pub(super) fn short_table<T: Pod>(setup: &Setup, label: &str, rows: &[T]) -> wgpu::Buffer {
    let mut rows = rows.to_vec();
    rows.resize(rows.len().max(FEW_ROWS), T::zeroed());
    setup.filled(label, &rows, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM)
}

/// Binds a table, and sets the flag `if_few` if the shaders can take it as a uniform.
fn bind_rows<T: Pod>(
    setup: &Setup,
    name: &'static str,
    if_few: Option<&'static str>,
    rows: &[T],
) -> Result<Setup, Error> {
    let (needed, limit) = (size_of_val(rows) as u64, setup.gpu.binding_limit());
    if needed > limit {
        return Err(Error::PastBindingLimit { what: "the emitters' curves, bursts and forces", needed, limit });
    }
    Ok(setup.flags(if_few.map(|flag| (flag, rows.len() <= FEW_ROWS))).bind(name, &short_table(setup, name, rows)))
}

/// Returns the first row, and how many there are.
pub(super) fn append<T>(table: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> (u32, u32) {
    let first = table.len();
    table.extend(rows);
    (first as u32, (table.len() - first) as u32)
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
