//! Times the library as a host calls it: the sort alone, thousands of effects, the workloads in each way of drawing,
//! and loading and editing the built-in scenes.
//!
//! It prints tab-separated tables, each under its headings. Times are in milliseconds. Given `SCENE PARTICLES FRAMES`,
//! it prints only the time of that built-in scene's first frames, as `pavesa --benchmark` takes it.

// In place of the wgpu 31 that the minimal example has.
#[cfg(feature = "wgpu-30")]
extern crate wgpu30 as wgpu;

mod timing;

use std::{error::Error, time::Instant};

use pavesa::{
    Camera, Canvas, Effect, Output, ParticleSystem, RadixSort, Raster, Scene,
    glam::{Quat, UVec2, Vec3},
    scene::{BUILTIN_SCENES, Viewpoint},
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use wgpu::util::DeviceExt;

struct Gpu {
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// `draw` on a canvas, as the binary does.
    OnCanvas(Raster),
    /// The same, into a target that compute cannot write to, as most hosts' are.
    Hosted(Raster),
    Plain,
}

macro_rules! workloads {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("workloads/", $name, ".toml")))),*] };
}

fn main() -> Result<(), Box<dyn Error>> {
    let adapter = timing::adapter()?;
    let (device, queue) = pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter)))?;
    let gpu = Gpu { adapter, device, queue };

    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [name, count, frames] = &arguments[..] {
        let mut scene = Scene::builtin(name).ok_or("no such scene")?;
        scene.scale_to(count.parse()?);
        println!("{:.3}", time_scene(&gpu, &scene, Way::OnCanvas(Raster::Auto), 0.0, frames.parse()?)?);
        return Ok(());
    }

    println!(
        "Workload\t`draw` on a `Canvas`\t`draw`\t`draw`, camera turning\t`draw`, hardware\t`prepare` and `render`"
    );
    let (hosted, hardware) = (Way::Hosted(Raster::Auto), Way::Hosted(Raster::Hardware));
    for (name, text) in workloads!["sparks", "debris", "inside", "many", "smoke"] {
        let scene = Scene::from_toml(text, name)?.scene;
        print!("{name}");
        for (way, degrees) in
            [(Way::OnCanvas(Raster::Auto), 0.0), (hosted, 0.0), (hosted, 20.0), (hardware, 0.0), (Way::Plain, 0.0)]
        {
            print!("\t{:.2}", time_scene(&gpu, &scene, way, degrees, 60)?);
        }
        println!();
    }

    println!("\nScene\tLoading\tAn edit, until it shows");
    for builtin in BUILTIN_SCENES {
        let [loading, edit] = time_loading(&gpu, builtin.source)?;
        println!("`{}`\t{loading:.0}\t{edit:.0}", builtin.name);
    }

    println!("\nCase\tFrame\tCPU");
    for millions in [1, 16] {
        println!("sort, {millions}M pairs\t{:.3}\t", time_sort(&gpu, millions * 1_000_000)?);
    }
    for (label, moving) in [("standing", false), ("each moved in every frame", true)] {
        let (frame, cpu) = time_effects(&gpu, moving)?;
        println!("10,000 spawned effects, {label}\t{frame:.3}\t{cpu:.3}");
    }
    Ok(())
}

/// With two in flight.
fn time_frames(gpu: &Gpu, mut record: impl FnMut(&mut wgpu::CommandEncoder)) -> Result<f64, wgpu::PollError> {
    timing::time_frames(&gpu.device, 2, || {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        gpu.queue.submit([encoder.finish()])
    })
}

/// Random keys each time, with the cost of restoring them taken off.
fn time_sort(gpu: &Gpu, length: u32) -> Result<f64, wgpu::PollError> {
    const SORTS_A_SUBMIT: u32 = 8;

    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let pairs: Vec<[u32; 2]> = (0..length).map(|index| [random.random_range(0..u32::MAX), index]).collect();
    let (contents, usage) = (bytemuck::cast_slice(&pairs), wgpu::BufferUsages::COPY_SRC);
    let shuffled = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let sort = RadixSort::new(&gpu.device, length);
    let [with, without] = [true, false].map(|sorting| {
        time_frames(gpu, |encoder| {
            for _ in 0..SORTS_A_SUBMIT {
                encoder.copy_buffer_to_buffer(&shuffled, 0, sort.input(), RadixSort::HEADER_BYTES, None);
                if sorting {
                    sort.record(&mut encoder.begin_compute_pass(&Default::default()));
                }
            }
        })
    });
    Ok((with? - without?) / f64::from(SORTS_A_SUBMIT))
}

/// Over its first `frames`. The camera circles the origin by `degrees` a frame.
fn time_scene(gpu: &Gpu, scene: &Scene, way: Way, degrees: f32, frames: u32) -> Result<f64, Box<dyn Error>> {
    let Gpu { adapter, device, queue } = gpu;
    let canvas = Canvas::for_scene_alone(adapter, device, scene, UVec2::new(1920, 1080), Output::Picture)?;
    let mut particles = ParticleSystem::new(device, queue, scene)?;
    let mut formats = canvas.formats();
    formats.color_is_storage &= matches!(way, Way::OnCanvas(_));
    let mut view = particles.create_view(device, formats);
    if let Way::OnCanvas(raster) | Way::Hosted(raster) = way {
        view.options.raster = raster;
    }
    let mut turned = Quat::IDENTITY;
    let mut frame = |dt| {
        turned *= Quat::from_rotation_y(degrees.to_radians());
        let own = particles.viewpoint();
        let viewpoint = Viewpoint { position: turned * own.position, target: turned * own.target, ..own };
        let camera = Camera::from_viewpoint(&viewpoint, canvas.size());
        let mut encoder = device.create_command_encoder(&Default::default());
        particles.simulate(queue, &mut encoder, dt);
        canvas.clear(&mut encoder);
        if way == Way::Plain {
            particles.prepare(queue, &mut encoder, &mut view, &camera);
            particles.render(&mut canvas.begin_pass(&mut encoder), &view);
        } else {
            particles.draw(queue, &mut encoder, &mut view, &camera, &canvas.targets());
        }
        canvas.finish(&mut encoder, None);
        queue.submit([encoder.finish()])
    };
    // Time stands still while the clocks warm up.
    timing::time_at_least(device, 2, timing::WARM_UP_SECONDS, 2, || frame(0.0))?;
    Ok(timing::time_at_least(device, 2, 0.0, frames, || frame(scene.step_rate.recip() as f32))?)
}

/// From its text to a finished frame: at first, and then with a colour changed, as the window's editor would have it.
fn time_loading(gpu: &Gpu, text: &str) -> Result<[f64; 2], Box<dyn Error>> {
    let (Gpu { adapter, device, queue }, mut start) = (gpu, Instant::now());
    let scene = Scene::from_toml(text, "scene")?.scene;
    let mut canvas = Canvas::for_scene_alone(adapter, device, &scene, UVec2::new(1920, 1080), Output::Picture)?;
    let mut particles = ParticleSystem::new(device, queue, &scene)?;
    let (mut view, mut times) = (particles.create_view(device, canvas.formats()), Vec::new());
    for round in 0..4 {
        if round > 0 {
            let mut edited = Scene::from_toml(text, "scene")?.scene;
            edited.light.sun.0.x += 0.1 * round as f32;
            particles.edit(Effect::SCENE, &edited)?;
            canvas.edit(&edited)?;
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        particles.simulate(queue, &mut encoder, 0.0);
        canvas.clear(&mut encoder);
        particles.draw(
            queue,
            &mut encoder,
            &mut view,
            &Camera::from_viewpoint(&scene.camera, canvas.size()),
            &canvas.targets(),
        );
        canvas.finish(&mut encoder, None);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        times.push(std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64() * 1e3);
    }
    Ok([times[0], times[1..].iter().fold(0.0, |a, &b| b.max(a))])
}

/// 10,000 effects of 100 sparks each: milliseconds a frame, and the median that the CPU takes to record one.
fn time_effects(gpu: &Gpu, moving: bool) -> Result<(f64, f64), Box<dyn Error>> {
    let Gpu { adapter, device, queue } = gpu;
    let mut sparks = Scene::from_toml(include_str!("workloads/sparks.toml"), "sparks")?.scene;
    sparks.scale_to(100);
    let canvas = Canvas::for_scene_alone(adapter, device, &sparks, UVec2::new(1920, 1080), Output::Picture)?;
    let camera = Camera::from_viewpoint(&sparks.camera, canvas.size());
    let mut particles = ParticleSystem::new(device, queue, &Scene::default())?;
    let mut view = particles.create_view(device, canvas.formats());
    let effect = particles.load_effect(&sparks)?;
    let handles = (0..10_000).map(|_| particles.spawn(effect, Vec3::ZERO)).collect::<Result<Vec<_>, _>>()?;

    let mut cpu_times = Vec::new();
    let frame = time_frames(gpu, |encoder| {
        let (start, place) = (Instant::now(), Vec3::X * (cpu_times.len() as f32 / 60.0).sin());
        for &handle in handles.iter().filter(|_| moving) {
            particles.effect(handle).expect("none is removed").move_to(place).expect("the place is finite");
        }
        particles.simulate(queue, encoder, 1.0 / 60.0);
        canvas.clear(encoder);
        particles.draw(queue, encoder, &mut view, &camera, &canvas.targets());
        canvas.finish(encoder, None);
        cpu_times.push(start.elapsed());
    })?;
    cpu_times.sort();
    Ok((frame, cpu_times[cpu_times.len() / 2].as_secs_f64() * 1e3))
}
