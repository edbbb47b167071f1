//! GPU time for each pass, from timestamp queries.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use super::{
    Gpu,
    pipelines::locked,
    readback::{read_later, read_now},
};
use crate::error::Error;

/// One frame's passes, in order, each with its label. A label can come more than once.
pub type PassTimes = Vec<(&'static str, Duration)>;

/// Times the passes of whatever it is given to: see [`ParticleSystem::set_timer`](crate::ParticleSystem::set_timer).
///
/// The times stay on the GPU until [`read`](Self::read), so timing adds no readback to a frame.
/// It times whole passes, because Apple GPUs have no timestamps inside one.
#[derive(Clone)]
pub struct GpuTimer {
    gpu: Arc<Gpu>,
    queries: wgpu::QuerySet,
    ticks: wgpu::Buffer,
    labels: Arc<Mutex<Labels>>,
}

#[derive(Default)]
struct Labels {
    this_frame: Vec<&'static str>,
    ended_frames: Vec<Vec<&'static str>>,
}

const QUERIES: u32 = 64;
const FRAME_BYTES: u64 = (QUERIES * wgpu::QUERY_SIZE) as u64;

impl GpuTimer {
    /// A timer that holds `frames` frames between reads, or `None` if the device was made without `TIMESTAMP_QUERY`.
    pub fn new(device: &wgpu::Device, frames: u16) -> Option<Self> {
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            gpu: Gpu::new(device, None),
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("pass times"),
                ty: wgpu::QueryType::Timestamp,
                count: QUERIES,
            }),
            ticks: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("pass times"),
                size: u64::from(frames) * FRAME_BYTES,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            labels: Arc::default(),
        })
    }

    /// Call it after a frame's last pass.
    pub fn end_frame(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut labels = self.labels();
        let passes = std::mem::take(&mut labels.this_frame);
        let offset = labels.ended_frames.len() as u64 * FRAME_BYTES;
        if offset < self.ticks.size() {
            encoder.resolve_query_set(&self.queries, 0..2 * passes.len() as u32, &self.ticks, offset);
            labels.ended_frames.push(passes);
        }
    }

    /// The frames that have ended since the last read. It submits and waits.
    pub fn read(&self, queue: &wgpu::Queue) -> Result<Vec<PassTimes>, Error> {
        read_now(&self.gpu, queue, |encoder, reply| self.read_later(queue, encoder, reply))
    }

    /// As [`read`](Self::read), as part of `encoder`. `then` runs in a later submit or poll, and nothing waits.
    pub fn read_later(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        then: impl FnOnce(Result<Vec<PassTimes>, Error>) + Send + 'static,
    ) {
        let frames = std::mem::take(&mut self.labels().ended_frames);
        let nanoseconds = f64::from(queue.get_timestamp_period());
        let bytes = 0..frames.len() as u64 * FRAME_BYTES;
        let duration = move |&[start, end]: &[u64; 2]| {
            Duration::from_nanos((end.saturating_sub(start) as f64 * nanoseconds) as u64)
        };
        let label = move |ticks: Vec<[u64; 2]>| {
            let frames = frames.into_iter().zip(ticks.chunks(QUERIES as usize / 2));
            frames.map(|(passes, ticks)| passes.into_iter().zip(ticks.iter().map(duration)).collect()).collect()
        };
        read_later(&self.gpu, encoder, &[(&self.ticks, bytes)], |ticks| then(ticks.map(label)));
    }

    fn labels(&self) -> MutexGuard<'_, Labels> {
        locked(&self.labels)
    }

    /// The first of two queries for a pass, unless the frame has used them all.
    pub(super) fn claim(&self, label: &'static str) -> Option<(wgpu::QuerySet, u32)> {
        let labels = &mut self.labels().this_frame;
        let first = 2 * labels.len() as u32;
        (first < QUERIES).then(|| {
            labels.push(label);
            (self.queries.clone(), first)
        })
    }
}
