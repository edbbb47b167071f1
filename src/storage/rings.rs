//! The rings' counters. The GPU advances them; the CPU only sets them, for any step, when time jumps.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{layout::PlacedRing, tables::short_table};
use crate::{
    clock::in_steps,
    gpu::Setup,
    scene::{Emitter, Scene, population},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Ring {
    pub origin: Vec3,
    pub emitter: u32,
    pub first_slot: u32,
    pub size: u32,
    pub seed: u32,
    pub step: u32,
    pub born: UVec2,
    pub head: u32,
    pub filled: u32,
    pub overdue: u32,
    pub streamed: u32,
    pub fresh: u32,
    pub bursts_fired: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Burst {
    pub step: u32,
    pub age: f32,
    pub count: u32,
}

/// When an emitter's particles are born, in whole numbers.
pub(super) struct Schedule {
    /// In 32.32 fixed point.
    pub births_per_step: u64,
    pub bursts: Vec<Burst>,
}

const ONE_BIRTH: f64 = (1u64 << 32) as f64;

impl Schedule {
    pub fn new(emitter: &Emitter, step_rate: f64) -> Self {
        let ring_size = population::ring_size(emitter, step_rate);
        let bursts = population::bursts_in_order(emitter).into_iter().filter_map(|burst| {
            let steps = in_steps(burst.time, step_rate);
            let age = ((steps.ceil() - steps) / step_rate) as f32;
            Some(Burst {
                step: u32::try_from(steps.ceil() as u64).ok()?,
                age,
                count: burst.count.min(ring_size) as u32,
            })
        });
        let births_per_step = (emitter.births_per_second() / step_rate).min(i32::MAX.into());
        Self { births_per_step: (births_per_step * ONE_BIRTH).round() as u64, bursts: bursts.collect() }
    }

    pub fn birth_interval(&self, step_rate: f64) -> f32 {
        (ONE_BIRTH / self.births_per_step.max(1) as f64 / step_rate) as f32
    }

    /// `ring` as it stands just before `step`, but holding none of the particles born until then.
    fn empty_before(&self, step: u32, ring: Ring) -> Ring {
        // A stream starts half-way to its first birth, so that rounding never decides a count.
        let streamed = u128::from(self.births_per_step) * u128::from(step.saturating_sub(1)) + (1 << 31);
        let fired = &self.bursts[..self.bursts.partition_point(|burst| burst.step < step)];
        let born = (streamed >> 32) as u64 + fired.iter().map(|burst| u64::from(burst.count)).sum::<u64>();
        Ring {
            step: step.wrapping_sub(1),
            born: UVec2::new(born as u32, (born >> 32) as u32),
            head: (born % u64::from(ring.size)) as u32,
            overdue: streamed as u32,
            bursts_fired: fired.len() as u32,
            ..ring
        }
    }
}

pub(crate) struct Rings {
    buffer: wgpu::Buffer,
    /// The fields that never change.
    blank: Vec<Ring>,
    numbers: Vec<u32>,
    schedules: Vec<Schedule>,
}

impl Rings {
    pub(super) fn new(setup: &Setup, scene: &Scene, placed: Vec<PlacedRing>) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(scene.seed);
        let copies = scene.emitters.iter().map(|emitter| emitter.copies).sum();
        let seeds: Vec<u32> = (0..copies).map(|_| random.random()).collect();
        let blank = placed.iter().map(|ring| Ring {
            origin: scene.emitters[ring.emitter].copy_position(ring.copy),
            emitter: ring.emitter as u32,
            first_slot: ring.first_slot,
            size: ring.size,
            seed: seeds[ring.number as usize],
            ..Ring::default()
        });
        let blank: Vec<Ring> = blank.collect();
        Self {
            buffer: short_table(setup, "rings", &blank),
            blank,
            numbers: placed.iter().map(|ring| ring.number).collect(),
            schedules: scene.emitters.iter().map(|emitter| Schedule::new(emitter, scene.step_rate)).collect(),
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn count(&self) -> u32 {
        self.blank.len() as u32
    }

    /// The place in the file of a ring's emitter, counting copies.
    pub fn emitter_number(&self, ring: u32) -> u32 {
        self.numbers[ring as usize]
    }

    /// Empties every ring, and makes `step` the next one.
    pub fn restart_at(&self, queue: &wgpu::Queue, step: u32) {
        let rings: Vec<Ring> =
            self.blank.iter().map(|&ring| self.schedules[ring.emitter as usize].empty_before(step, ring)).collect();
        queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&rings));
    }
}
