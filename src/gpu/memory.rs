//! Counts GPU memory, refuses what cannot fit, and reads buffers back. None of it is on the frame's path.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
    mpsc,
};

use bytemuck::Pod;

use super::Gpu;
use crate::Error;

/// A running total of bytes allocated.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<AtomicU64>);

impl Ledger {
    pub fn add(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// A GPU that shares the host's memory would grant too much, and the machine would swap.
pub(crate) fn check_memory(gpu: &Gpu, needed: u64) -> Result<(), Error> {
    if gpu.device_type == wgpu::DeviceType::DiscreteGpu {
        return Ok(());
    }
    let Ok(mut system) = sysinfo::System::new() else { return Ok(()) };
    system.refresh_memory();
    let in_container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // The picture, the driver and other programs need the rest.
    let available = system.available_memory().min(in_container) / 10 * 9;
    if needed > available {
        return Err(Error::OutOfMemory { needed, available: Some(available) });
    }
    Ok(())
}

/// Runs `allocate`, and turns a failure to allocate into an error rather than wgpu's panic.
pub(crate) fn reporting_out_of_memory<T>(gpu: &Gpu, needed: u64, allocate: impl FnOnce() -> T) -> Result<T, Error> {
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let allocated = allocate();
    match pollster::block_on(scope.pop()) {
        None => Ok(allocated),
        Some(_) => Err(Error::OutOfMemory { needed, available: None }),
    }
}

/// Blocks until the submission is done, or all of them.
pub(crate) fn wait(gpu: &Gpu, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Error> {
    let waited = gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
    waited.map(drop).map_err(Error::device)
}

/// Submits a copy of the buffer's first `count` items, and waits for it.
pub(crate) fn read_buffer<T: Pod>(
    gpu: &Gpu,
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    count: usize,
) -> Result<Vec<T>, Error> {
    let size = (count * size_of::<T>()) as u64;
    if size == 0 {
        return Ok(Vec::new());
    }
    let bytes =
        read_back(gpu, queue, size, |encoder, staging| encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, size))?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

/// The rows of a texture with four bytes a pixel, copied in bands that each fit a buffer.
pub(crate) fn read_texture(gpu: &Gpu, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<Vec<u8>, Error> {
    let row_bytes = texture.width() * 4;
    let padded = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let band = (gpu.limits.max_buffer_size.min(64 << 20) as u32 / padded).max(1);
    let mut pixels = Vec::new();
    for y in (0..texture.height()).step_by(band as usize) {
        let height = band.min(texture.height() - y);
        let bytes = read_back(gpu, queue, u64::from(padded * height), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded), ..Default::default() };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer, layout },
                wgpu::Extent3d { height, ..texture.size() },
            );
        })?;
        bytes.chunks(padded as usize).for_each(|row| pixels.extend_from_slice(&row[..row_bytes as usize]));
    }
    Ok(pixels)
}

fn read_back(
    gpu: &Gpu,
    queue: &wgpu::Queue,
    size: u64,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Result<Vec<u8>, Error> {
    let staging = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size,
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.encoder("readback");
    copy(&mut encoder, &staging);
    let (mapped, result) = mpsc::channel();
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |outcome| drop(mapped.send(outcome)));
    wait(gpu, Some(queue.submit([encoder.finish()])))?;
    result.recv().map_err(Error::device)?.map_err(Error::device)?;
    Ok(staging.get_mapped_range(..).map_err(Error::device)?.to_vec())
}
