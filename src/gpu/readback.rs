//! Reads buffers back, for reports, dumps and tests. No frame depends on it.

use std::{ops::Range, sync::mpsc};

use bytemuck::Pod;

use super::Gpu;
use crate::error::Error;

/// Blocks until the submission is done. It takes what either wgpu's `submit` returns.
pub(crate) fn wait(gpu: &Gpu, submission: impl Into<Option<wgpu::SubmissionIndex>>) -> Result<(), Error> {
    let submission_index = submission.into();
    let waited = gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
    waited.map(drop).map_err(Error::device)
}

pub(crate) fn staging_buffer(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("readback"),
        size,
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Records a copy of these bytes, one after another. `then` runs in a poll or a submit, once the GPU has made it.
pub(crate) fn read_later<T: Pod>(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    parts: &[(&wgpu::Buffer, Range<u64>)],
    then: impl FnOnce(Result<Vec<T>, Error>) + Send + 'static,
) {
    let size = parts.iter().map(|(_, bytes)| bytes.end - bytes.start).sum();
    if size == 0 {
        return then(Ok(Vec::new()));
    }
    let staging = staging_buffer(gpu, size);
    let mut offset = 0;
    for (buffer, bytes) in parts {
        encoder.copy_buffer_to_buffer(buffer, bytes.start, &staging, offset, bytes.end - bytes.start);
        offset += bytes.end - bytes.start;
    }
    encoder.map_buffer_on_submit(&staging.clone(), wgpu::MapMode::Read, .., move |outcome| {
        let view = outcome.map_err(Error::device).and_then(|()| staging.get_mapped_range(..).map_err(Error::device));
        then(view.map(|bytes| bytemuck::pod_collect_to_vec(&bytes)));
    });
}

pub(crate) type Reply<T> = Box<dyn FnOnce(Result<T, Error>) + Send>;

/// Submits the read that `record` makes, and waits for it.
pub(crate) fn read_now<T: Send + 'static>(
    gpu: &Gpu,
    queue: &wgpu::Queue,
    record: impl FnOnce(&mut wgpu::CommandEncoder, Reply<T>),
) -> Result<T, Error> {
    let mut encoder = gpu.encoder("readback");
    let (reply, result) = mpsc::channel();
    record(&mut encoder, Box::new(move |outcome| drop(reply.send(outcome))));
    wait(gpu, queue.submit([encoder.finish()]))?;
    result.recv().map_err(Error::device)?
}

/// The buffer's first `count` items. It submits and waits.
pub(crate) fn read_buffer<T: Pod + Send>(
    gpu: &Gpu,
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
    count: usize,
) -> Result<Vec<T>, Error> {
    let bytes = 0..(count * size_of::<T>()) as u64;
    read_now(gpu, queue, |encoder, reply| read_later(gpu, encoder, &[(buffer, bytes)], reply))
}
