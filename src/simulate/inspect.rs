//! Reads particles back, for dumps, reports and tests. It submits and waits, so no frame uses it.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};
use wgpu::BufferUsages;

use crate::{
    assets::color::Color,
    effects::Handle,
    error::Error,
    gpu::{Dispatch, Gpu, read_buffer},
    storage::{Storage, rings::RingAllocator},
};

/// One live particle, at the moment of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// The effect that it is part of.
    pub effect: Handle,
    /// Its emitter's place in that effect's scene, counting copies.
    pub emitter: u32,
    /// Unique in that emitter, and the same for its whole life. Without parents, it is its birth number.
    pub id: u64,
    /// In metres.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// Seconds since its birth.
    pub age: f32,
    /// Seconds from its birth to its death.
    pub lifetime: f32,
    /// A quad's edge, or the diameter of a mesh's bounding sphere.
    pub size: f32,
    /// Before lighting. An opaque particle's alpha is 1.
    pub color: Color,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct ParticleRecord {
    pub position: Vec3,
    pub age: f32,
    pub velocity: Vec3,
    pub lifetime: f32,
    pub color: Vec4,
    pub birth: UVec2,
    pub ring: u32,
    pub size: f32,
}

pub(crate) fn count_alive(storage: &Storage, queue: &wgpu::Queue) -> Result<u64, Error> {
    let alive = storage.setup.charging(&Default::default()).storage("alive", 4, BufferUsages::COPY_SRC);
    let counts = storage.chunks().map(|chunk| {
        let count = chunk.setup.bind("alive", &alive).dispatch(
            "simulate/inspect",
            "count_alive",
            chunk.setup.thread_each(chunk.layout.slots),
        );
        run_counting(storage.gpu(), queue, &count, &alive).map(u64::from)
    });
    counts.sum()
}

pub(crate) fn read_particles(rings: &RingAllocator, queue: &wgpu::Queue) -> Result<Vec<Particle>, Error> {
    let storage = rings.storage_in_use();
    let (gpu, scratch) = (storage.gpu(), storage.setup.charging(&Default::default()));
    let largest_chunk = storage.chunks().map(|chunk| chunk.layout.slots).max().unwrap_or(1);
    let piece = largest_chunk.min((gpu.binding_limit().min(64 << 20) / size_of::<ParticleRecord>() as u64) as u32);
    let records =
        scratch.storage("records", u64::from(piece) * size_of::<ParticleRecord>() as u64, BufferUsages::COPY_SRC);
    let alive = scratch.storage("alive", 4, BufferUsages::COPY_SRC);
    let wanted = scratch.uniform("wanted slots", [0u32; 2]);

    let mut particles = Vec::new();
    for chunk in storage.chunks() {
        let setup = chunk.setup.bind("records", &records).bind("alive", &alive).bind("wanted", &wanted);
        let write = setup.dispatch("simulate/inspect", "write_records", setup.thread_each(piece));
        for first in (0..chunk.layout.slots).step_by(piece as usize) {
            queue.write_buffer(&wanted, 0, bytemuck::bytes_of(&[first, piece]));
            let count = run_counting(gpu, queue, &write, &alive)?;
            particles.extend(
                read_buffer::<ParticleRecord>(gpu, queue, &records, count as usize)?.into_iter().filter_map(|record| {
                    let (ring, birth) =
                        (rings.get(record.ring)?, u64::from(record.birth.x) | u64::from(record.birth.y) << 32);
                    Some(Particle {
                        effect: ring.owner,
                        emitter: ring.spec.number,
                        id: birth.wrapping_mul(ring.spec.id_step).wrapping_add(ring.spec.id_offset),
                        position: record.position,
                        velocity: record.velocity,
                        age: record.age,
                        lifetime: record.lifetime,
                        size: record.size,
                        color: Color(record.color),
                    })
                }),
            );
        }
    }
    particles.sort_unstable_by_key(|particle| (particle.effect, particle.emitter, particle.id));
    Ok(particles)
}

fn run_counting(gpu: &Gpu, queue: &wgpu::Queue, dispatch: &Dispatch, alive: &wgpu::Buffer) -> Result<u32, Error> {
    let mut encoder = gpu.encoder("inspect");
    encoder.clear_buffer(alive, 0, None);
    dispatch.record(
        &mut encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("inspect"), timestamp_writes: None }),
    );
    queue.submit([encoder.finish()]);
    Ok(read_buffer(gpu, queue, alive, 1)?[0])
}
