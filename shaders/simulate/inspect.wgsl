// Spells particles out for the CPU. Only dumps and reports use this, never a frame.

import package::compile::traits::{SCENERY, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::storage::particle::{color_of, identify, life_of, motion_of, size_of, without_heading};

struct ParticleRecord {
    position: vec3f,
    age: f32,
    velocity: vec3f,
    lifetime: f32,
    color: vec4f,
    birth: vec2u,
    ring: u32,
    size: f32,
}

@group(0) @binding(8) var<uniform> wanted: vec2u; // The first slot, and how many.
@group(0) @binding(9) var<storage, read_write> alive: atomic<u32>;
@group(0) @binding(10) var<storage, read_write> records: array<ParticleRecord>;

@compute @workgroup_size(THREADS)
fn count_alive(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let particle = identify(item_of(thread, groups));
    if life_of(particle).alive && !has(particle.emitter, SCENERY) {
        atomicAdd(&alive, 1);
    }
}

@compute @workgroup_size(THREADS)
fn write_records(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let particle = identify(wanted.x + item_of(thread, groups));
    let life = life_of(particle);
    if life.alive && !has(particle.emitter, SCENERY) && item_of(thread, groups) < wanted.y {
        let motion = motion_of(particle, true);
        records[atomicAdd(&alive, 1)] = ParticleRecord(
            particle.anchor + motion.position, life.age, without_heading(particle, motion.velocity), life.lifetime,
            color_of(particle, life, motion.velocity), particle.birth, particle.ring, size_of(particle, life, motion.velocity),
        );
    }
}
