//! Counts GPU memory, and refuses what cannot fit.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Gpu;
use crate::error::Error;

/// A running total of bytes allocated.
#[derive(Default)]
pub(super) struct MemoryCounter(AtomicU64);

impl MemoryCounter {
    pub fn add(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// A GPU that shares the host's memory would grant too much, and the machine would swap.
fn check_memory(gpu: &Gpu, needed: u64) -> Result<(), Error> {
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

/// Runs `allocate` if there is room for the bytes `needed`, and turns a failure into an error rather than wgpu's panic.
pub(crate) fn try_allocating<T>(gpu: &Gpu, needed: u64, allocate: impl FnOnce() -> T) -> Result<T, Error> {
    check_memory(gpu, needed)?;
    catch_out_of_memory(gpu, needed, allocate)
}

/// The same, for bytes that have been checked already.
pub(crate) fn catch_out_of_memory<T>(gpu: &Gpu, needed: u64, allocate: impl FnOnce() -> T) -> Result<T, Error> {
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let allocated = allocate();
    match pollster::block_on(scope.pop()) {
        None => Ok(allocated),
        Some(_) => Err(Error::OutOfMemory { needed, available: None }),
    }
}

/// Refuses `what`, in the plural, if one storage binding cannot hold it.
pub(crate) fn check_binding(gpu: &Gpu, what: &'static str, needed: u64) -> Result<(), Error> {
    let limit = gpu.binding_limit();
    if needed > limit { Err(Error::PastBindingLimit { what, needed, limit }) } else { Ok(()) }
}
