//! `--benchmark`: times frames with no window.

use std::{
    collections::BTreeMap,
    fmt,
    time::{Duration, Instant},
};

use anyhow::Result;
use pavesa::{Crowding, DrawRecord, GpuTimer, PassTimes};
use serde::Serialize;

use crate::{
    adapter::device_type,
    args::{Args, Raster},
    export::{Outputs, report_overruns},
    gpu::Gpu,
    pacing::FRAMES_IN_FLIGHT,
    print,
    renderer::Renderer,
    source::Source,
};

const DEFAULT_FRAMES: u32 = 300;
const WARM_UP: Duration = Duration::from_secs(1);

#[derive(Serialize)]
struct Report {
    version: &'static str,
    adapter: String,
    driver: String,
    device_type: &'static str,
    backend: String,
    baseline: bool,
    scene: String,
    seed: u64,
    size: [u32; 2],
    raster: Raster,
    frames: usize,
    alive: u64,
    /// Particles, tables and lists of instances.
    gpu_bytes: u64,
    /// Targets, the buffers that follow their size, and meshes.
    other_gpu_bytes: u64,
    /// From an open device to the first finished frame.
    startup_ms: f64,
    frame_ms: Spread,
    cpu_ms: f64,
    gpu_ms: Option<BTreeMap<&'static str, f64>>,
    /// Into how many parts a liquid cuts each step.
    substeps: u32,
    neighbors: Option<Neighbors>,
    draws: Vec<Draw>,
}

#[derive(Serialize)]
struct Neighbors {
    fullest_cell: u32,
    exact_up_to: u32,
    sampled: bool,
}

#[derive(Serialize)]
struct Spread {
    mean: f64,
    median: f64,
    p99: f64,
}

#[derive(Serialize)]
struct Draw {
    mesh: String,
    lod: u32,
    late: bool,
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

pub fn run(args: &Args, source: &Source, outputs: &Outputs) -> Result<()> {
    let report = Gpu::headless(args)?.run(|gpu| measure(gpu, args, source, outputs))?;
    if args.json { print(serde_json::to_string_pretty(&report)?) } else { print(report) }
}

fn measure(gpu: &Gpu, args: &Args, source: &Source, outputs: &Outputs) -> Result<Report> {
    let scene = &source.scene;
    let frames = args.frames.clone().unwrap_or(0..DEFAULT_FRAMES);
    let start_time = args.time.unwrap_or(f64::from(frames.start) / scene.step_rate);

    let started = Instant::now();
    let mut renderer = Renderer::new(gpu, args, scene, args.picture_size(), start_time)?;
    renderer.frame(gpu, 0.0)?;
    gpu.wait_until_at_most(0)?;
    let startup = started.elapsed();

    // Time stands still while the clocks warm up, so the timed frames are the same steps on every card.
    let warming = Instant::now();
    while warming.elapsed() < WARM_UP {
        gpu.wait_for_room()?;
        renderer.frame(gpu, 0.0)?;
    }
    let timer = GpuTimer::new(&gpu.device, frames.len().min(10_000) as u16);
    renderer.set_timer(timer.clone());
    let (frame_times, cpu_times) = time_frames(&mut renderer, gpu, frames.len(), scene.step_rate.recip() as f32)?;

    let info = gpu.adapter.get_info();
    let report = Report {
        version: env!("CARGO_PKG_VERSION"),
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        device_type: device_type(&info),
        backend: info.backend.to_string(),
        adapter: info.name,
        baseline: args.baseline,
        scene: source.name.clone(),
        seed: scene.seed,
        size: args.picture_size().to_array(),
        raster: args.raster,
        frames: frames.len(),
        alive: renderer.particles.count_alive(&gpu.queue)?,
        gpu_bytes: renderer.particles.particle_bytes() + renderer.view.list_bytes(),
        other_gpu_bytes: renderer.canvas.picture_bytes()
            + renderer.view.picture_bytes()
            + renderer.particles.mesh_bytes(),
        startup_ms: milliseconds(startup),
        frame_ms: Spread::of(frame_times),
        cpu_ms: Spread::of(cpu_times).median,
        gpu_ms: timer.map(|timer| timer.read(&gpu.queue)).transpose()?.and_then(median_by_pass),
        substeps: scene.substeps(),
        neighbors: renderer.particles.read_crowding(&gpu.queue)?.map(|crowding| Neighbors {
            fullest_cell: crowding.fullest_cell,
            exact_up_to: Crowding::EXACT_UP_TO,
            sampled: crowding.was_sampled(),
        }),
        draws: renderer.view.read_draws(&gpu.queue)?.into_iter().map(Draw::from).collect(),
    };
    gpu.check()?;
    if outputs.picture.is_some() {
        outputs.save_png(frames.end, args.picture_size(), &renderer.canvas.read_picture(&gpu.queue)?)?;
    }
    if outputs.particles.is_some() {
        outputs.save_particles(frames.end, &renderer.particles.read_particles(&gpu.queue)?)?;
    }
    if outputs.are_wanted() {
        report_overruns(&source.name, &renderer.particles.read_overruns(&gpu.queue)?, crate::tell)?;
    }
    Ok(report)
}

/// The time from each frame's end to the next one's, and the time that the CPU spent on each.
fn time_frames(renderer: &mut Renderer, gpu: &Gpu, frames: usize, step: f32) -> Result<(Vec<Duration>, Vec<Duration>)> {
    let mut ends = Vec::new();
    let mut cpu_times = Vec::new();
    // A core that has slept comes back slow and with cold caches, which would be timed as the frame's cost.
    // A software device needs the core for itself.
    let stay_awake = gpu.adapter.get_info().device_type != wgpu::DeviceType::Cpu;
    for _ in 0..frames {
        while stay_awake && !gpu.has_room() {
            gpu.device.poll(wgpu::PollType::Poll)?;
            gpu.check()?;
        }
        gpu.wait_for_room()?;
        let room = Instant::now();
        renderer.frame(gpu, step)?;
        cpu_times.push(room.elapsed());
        ends.push(room);
    }
    for left in (0..FRAMES_IN_FLIGHT).rev() {
        gpu.wait_until_at_most(left)?;
        ends.push(Instant::now());
    }
    // The first ends are those of the warm-up's last frames.
    Ok((ends[FRAMES_IN_FLIGHT - 1..].windows(2).map(|pair| pair[1] - pair[0]).collect(), cpu_times))
}

/// `None` if the driver gave only zeros, as Metal can.
pub fn median_by_pass(frames: Vec<PassTimes>) -> Option<BTreeMap<&'static str, f64>> {
    if frames.iter().flatten().all(|(_, time)| time.is_zero()) {
        return None;
    }
    let mut passes: BTreeMap<_, Vec<Duration>> = BTreeMap::new();
    for (index, frame) in frames.iter().enumerate() {
        for &(name, time) in frame {
            passes.entry(name).or_insert_with(|| vec![Duration::ZERO; frames.len()])[index] += time;
        }
    }
    Some(passes.into_iter().map(|(name, times)| (name, Spread::of(times).median)).collect())
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl Spread {
    fn of(mut times: Vec<Duration>) -> Self {
        times.sort();
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        Self {
            mean: milliseconds(mean),
            median: milliseconds(times[times.len() / 2]),
            p99: milliseconds(times[times.len() * 99 / 100]),
        }
    }
}

impl From<DrawRecord> for Draw {
    fn from(DrawRecord { mesh, lod, late, args, .. }: DrawRecord) -> Self {
        let wgpu::util::DrawIndexedIndirectArgs {
            index_count,
            instance_count,
            first_index,
            base_vertex,
            first_instance,
        } = args;
        Self { mesh, lod, late, index_count, instance_count, first_index, base_vertex, first_instance }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { scene, alive, frames, size: [width, height], frame_ms: Spread { mean, median, p99 }, .. } = self;
        let mebibytes = |bytes: u64| bytes as f64 / f64::from(1 << 20);
        writeln!(f, "scene     {scene}: {alive} particles, {width}x{height}, {frames} frames")?;
        writeln!(f, "adapter   {} ({}, {}), {}", self.adapter, self.backend, self.device_type, self.driver)?;
        writeln!(
            f,
            "memory    {:.1} MiB for particles, {:.1} MiB for the picture and meshes",
            mebibytes(self.gpu_bytes),
            mebibytes(self.other_gpu_bytes)
        )?;
        writeln!(f, "start-up  {:.0} ms", self.startup_ms)?;
        writeln!(
            f,
            "frame     {mean:.3} ms mean ({:.1} a second), {median:.3} median, {p99:.3} at the 99th percentile",
            1e3 / mean
        )?;
        writeln!(f, "CPU       {:.3} ms", self.cpu_ms)?;
        match &self.gpu_ms {
            Some(passes) => passes.iter().try_for_each(|(name, time)| writeln!(f, "GPU       {time:.3} ms {name}"))?,
            None => writeln!(f, "GPU       no timestamps")?,
        }
        if let Some(Neighbors { fullest_cell, exact_up_to, sampled }) = self.neighbors {
            let verdict = if sampled { "sampled" } else { "exact" };
            writeln!(
                f,
                "grid      neighbours were {verdict}: the fullest cell held {fullest_cell}, and the limit is {exact_up_to}"
            )?;
        }
        if self.substeps > 1 {
            writeln!(f, "liquid    {} substeps a frame", self.substeps)?;
        }
        write!(f, "\nmesh          lod  round  index_count  instance_count  first_index  base_vertex  first_instance")?;
        self.draws.iter().try_for_each(|Draw { mesh, lod, late, index_count, instance_count, first_index, base_vertex, first_instance }| {
            let round = if *late { "late" } else { "early" };
            write!(f, "\n{mesh:<13} {lod:>3}  {round:<5} {index_count:>12} {instance_count:>15} {first_index:>12} {base_vertex:>12} {first_instance:>15}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_that_are_all_zero_are_no_times() {
        let frames = |micros| vec![vec![("cull", Duration::ZERO), ("draw", Duration::from_micros(micros))]; 3];
        assert_eq!(median_by_pass(frames(0)), None);
        assert_eq!(median_by_pass(frames(500)), Some([("cull", 0.0), ("draw", 0.5)].into()));
    }
}
