//! Reads particles back, for dumps, reports and tests. It submits and waits, so no frame uses it.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};
use wgpu::BufferUsages;

use crate::{
    error::Error,
    gpu::{Gpu, factory::Factory, pass_builder::Dispatch, readback::read_buffer},
    storage::buffers::Storage,
};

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
    let gpu = storage.gpu();
    let factory = Factory::new(gpu);
    let alive = factory.storage_for("alive", 4, BufferUsages::COPY_SRC);
    let mut total = 0;
    for (pool, chunk) in storage.chunks() {
        let pass = storage.chunk_pass(&factory, pool, chunk).bind("alive", &alive);
        let count = pass.dispatch("simulate/inspect", "count_alive", gpu.thread_each(chunk.layout.slots));
        total += u64::from(run_counting(gpu, queue, &count, &alive)?);
    }
    Ok(total)
}

/// Gives `take` each live particle, in no set order. It reads a piece of a chunk at a time, to bound its memory.
pub(crate) fn read_records(
    storage: &Storage,
    queue: &wgpu::Queue,
    mut take: impl FnMut(ParticleRecord),
) -> Result<(), Error> {
    const MOST_BYTES: u64 = 64 << 20;
    const RECORD_BYTES: u64 = size_of::<ParticleRecord>() as u64;

    let gpu = storage.gpu();
    let largest_chunk = storage.chunks().map(|(_, chunk)| chunk.layout.slots).max().unwrap_or(1);
    let piece = largest_chunk.min((gpu.binding_limit().min(MOST_BYTES) / RECORD_BYTES) as u32);
    let factory = Factory::new(gpu);
    let records = factory.storage_for("records", u64::from(piece) * RECORD_BYTES, BufferUsages::COPY_SRC);
    let alive = factory.storage_for("alive", 4, BufferUsages::COPY_SRC);
    let wanted = factory.uniform("wanted slots", [0u32; 2]);

    for (pool, chunk) in storage.chunks() {
        let write = storage
            .chunk_pass(&factory, pool, chunk)
            .bind("records", &records)
            .bind("alive", &alive)
            .bind("wanted", &wanted)
            .dispatch("simulate/inspect", "write_records", gpu.thread_each(piece));
        for first in (0..chunk.layout.slots).step_by(piece as usize) {
            queue.write_buffer(&wanted, 0, bytemuck::bytes_of(&[first, piece]));
            let count = run_counting(gpu, queue, &write, &alive)?;
            read_buffer(gpu, queue, &records, count as usize)?.into_iter().for_each(&mut take);
        }
    }
    Ok(())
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
