//! An open GPU: its frames in flight, and its failures.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};

use crate::{
    adapter,
    args::Args,
    pacing::{FRAMES_IN_FLIGHT, Pacing},
};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// wgpu reports errors through callbacks, and would panic if there were none.
    first_failure: Arc<OnceLock<GpuFailure>>,
    pacing: RefCell<Pacing>,
    lose_after: Option<u64>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuFailure {
    #[error("the GPU was lost, as when its driver resets or it is unplugged: {0}")]
    Lost(String),
    #[error("the GPU is out of memory; use fewer particles or a smaller picture")]
    OutOfMemory,
    #[error("the GPU reported an error: {0}")]
    Other(String),
}

impl Gpu {
    pub fn headless(args: &Args) -> Result<Self> {
        Self::open(args, &adapter::headless_instance(), None)
    }

    pub fn open(args: &Args, instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let adapter = adapter::choose(args.adapter.as_deref(), instance, surface)?;
        let name = adapter.get_info().name;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if adapter.get_info().device_type == wgpu::DeviceType::Cpu {
            keep_freed_memory();
        }
        let describe = if args.baseline { pavesa::baseline_device_descriptor } else { pavesa::fast_device_descriptor };
        let (device, queue) = pollster::block_on(adapter.request_device(&describe(&adapter)))
            .with_context(|| format!("cannot open {name}"))?;

        let first_failure = Arc::new(OnceLock::new());
        let on_error = first_failure.clone();
        let on_loss = first_failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuFailure::OutOfMemory,
                other => GpuFailure::Other(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |reason, cause| {
            let _ = on_loss.set(GpuFailure::Lost(if cause.is_empty() { format!("{reason:?}") } else { cause }));
        });
        Ok(Self { adapter, device, queue, first_failure, pacing: RefCell::default(), lose_after: args.lose_device })
    }

    /// Fails if wgpu has reported anything so far.
    pub fn check(&self) -> Result<()> {
        self.first_failure.get().map_or(Ok(()), |failure| Err(failure.clone().into()))
    }

    /// A failed GPU makes later calls fail in other ways, and some in wgpu and egui panic. This blames the cause.
    pub fn run<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        if !matches!(outcome, Ok(Ok(_))) {
            // A loss is reported from inside a poll.
            let _ = panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
            self.check()?;
        }
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
    }

    pub fn begin_frame(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") })
    }

    /// A frame's one submit.
    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        let submission = self.queue.submit([encoder.finish()]);
        let mut pacing = self.pacing.borrow_mut();
        pacing.count(&self.queue, submission.clone());
        if self.lose_after == Some(pacing.frames) {
            self.device.destroy();
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
        }
        self.check().map(|()| submission)
    }

    pub fn has_room(&self) -> bool {
        self.pacing.borrow().excess_over(FRAMES_IN_FLIGHT - 1).is_none()
    }

    /// Waits until there is room for another frame.
    pub fn wait_for_room(&self) -> Result<()> {
        self.wait_until_at_most(FRAMES_IN_FLIGHT - 1)
    }

    pub fn wait_until_at_most(&self, frames: usize) -> Result<()> {
        if let submission_index @ Some(_) = self.pacing.borrow().excess_over(frames) {
            self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        }
        self.check()
    }
}

/// lavapipe frees its bins of triangles after each frame. glibc would return them to the kernel, and the page faults
/// that bring them back take a sixth of a frame of small particles.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn keep_freed_memory() {
    const SPARE_BYTES: libc::c_int = 64 << 20;

    // SAFETY: it takes no pointers, and locks the heap while it changes the setting.
    unsafe { libc::mallopt(libc::M_TOP_PAD, SPARE_BYTES) };
}
