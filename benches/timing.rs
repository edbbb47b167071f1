//! What the GPU benchmarks share.

use std::{collections::VecDeque, time::Instant};

pub fn adapter() -> Result<wgpu::Adapter, wgpu::RequestAdapterError> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference = wgpu::PowerPreference::HighPerformance;
    pollster::block_on(
        instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }),
    )
}

pub const WARM_UP_SECONDS: f64 = 0.15;

/// Milliseconds a frame, over about half a second and at least three frames, after a shorter warm-up.
pub fn time_frames<Submission: Into<Option<wgpu::SubmissionIndex>>>(
    device: &wgpu::Device,
    most_in_flight: usize,
    mut frame: impl FnMut() -> Submission,
) -> Result<f64, wgpu::PollError> {
    time_at_least(device, most_in_flight, WARM_UP_SECONDS, 1, &mut frame)?;
    time_at_least(device, most_in_flight, 0.4, 3, frame)
}

/// Milliseconds a frame, over at least so long and so many.
pub fn time_at_least<Submission: Into<Option<wgpu::SubmissionIndex>>>(
    device: &wgpu::Device,
    most_in_flight: usize,
    seconds: f64,
    least_frames: u32,
    mut frame: impl FnMut() -> Submission,
) -> Result<f64, wgpu::PollError> {
    let (start, mut frames, mut in_flight) = (Instant::now(), 0, VecDeque::new());
    while start.elapsed().as_secs_f64() < seconds || frames < least_frames {
        in_flight.push_back(frame().into());
        frames += 1;
        if in_flight.len() == most_in_flight {
            device.poll(wgpu::PollType::Wait { submission_index: in_flight.pop_front().flatten(), timeout: None })?;
        }
    }
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(frames))
}
