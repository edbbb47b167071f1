//! Times what the command line cannot reach: the sort alone, a fast camera, the plain way of drawing, and
//! thousands of effects.
//!
//! It prints one tab-separated line for each case: its name, then milliseconds.

use std::{collections::VecDeque, error::Error, time::Instant};

use pavesa::{
    Camera, Canvas, Output, ParticleSystem, RadixSort, Raster, Scene,
    glam::{Quat, UVec2, Vec3},
    scene::Viewpoint,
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
    Full { raster: Raster, occlusion_culling: bool },
    Plain,
}

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter)))?;
    let gpu = Gpu { adapter, device, queue };

    for millions in [1, 16] {
        println!("sort, {millions}M pairs\t{:.3}", time_sort(&gpu, millions * 1_000_000)?);
    }
    for (label, moving) in [("standing", false), ("each moved in every frame", true)] {
        let (frame, cpu) = time_effects(&gpu, moving)?;
        println!("10,000 spawned effects, {label}\t{frame:.3}\t\t{cpu:.3}");
    }
    let workloads = [
        ("sparks", include_str!("workloads/sparks.toml")),
        ("debris", include_str!("workloads/debris.toml")),
        ("inside", include_str!("workloads/inside.toml")),
    ];
    for (name, text) in workloads {
        let scene = Scene::from_toml(text, name)?.scene;
        for (label, way) in [
            ("`draw`", Way::Full { raster: Raster::Auto, occlusion_culling: true }),
            ("`draw`, hardware", Way::Full { raster: Raster::Hardware, occlusion_culling: true }),
            (
                "`draw`, hardware, no occlusion culling",
                Way::Full { raster: Raster::Hardware, occlusion_culling: false },
            ),
            ("`prepare` and `render`", Way::Plain),
        ] {
            let [still, turning] = [0.0, 20.0].map(|degrees| time_scene(&gpu, &scene, way, degrees));
            println!("{name}, {label}\t{:.3}\t{:.3}", still?, turning?);
        }
    }
    Ok(())
}

/// Milliseconds a frame with two in flight, over about half a second after as long a warm-up.
fn time_frames(gpu: &Gpu, mut record: impl FnMut(&mut wgpu::CommandEncoder)) -> Result<f64, wgpu::PollError> {
    let mut run = || {
        let (start, mut frames, mut in_flight) = (Instant::now(), 0, VecDeque::new());
        while start.elapsed().as_secs_f64() < 0.4 {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            in_flight.push_back(gpu.queue.submit([encoder.finish()]));
            frames += 1;
            if in_flight.len() == 2 {
                gpu.device.poll(wgpu::PollType::Wait { submission_index: in_flight.pop_front(), timeout: None })?;
            }
        }
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(frames))
    };
    run()?;
    run()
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
                encoder.copy_buffer_to_buffer(&shuffled, 0, sort.pairs(), 0, None);
                if sorting {
                    sort.record(&mut encoder.begin_compute_pass(&Default::default()));
                }
            }
        })
    });
    Ok((with? - without?) / f64::from(SORTS_A_SUBMIT))
}

/// The camera circles the origin by `degrees` a frame.
fn time_scene(gpu: &Gpu, scene: &Scene, way: Way, degrees: f32) -> Result<f64, Box<dyn Error>> {
    let Gpu { adapter, device, queue } = gpu;
    let canvas = Canvas::for_scene_alone(adapter, device, scene, UVec2::new(1920, 1080), Output::Picture)?;
    let mut particles = ParticleSystem::new(device, queue, scene)?;
    let mut view = particles.create_view(device, canvas.formats());
    if let Way::Full { raster, occlusion_culling } = way {
        (view.options.raster, view.options.occlusion_culling) = (raster, occlusion_culling);
    }
    let (mut viewpoint, turn) = (scene.camera, Quat::from_rotation_y(degrees.to_radians()));
    Ok(time_frames(gpu, |encoder| {
        viewpoint = Viewpoint { position: turn * viewpoint.position, target: turn * viewpoint.target, ..viewpoint };
        let camera = Camera::from_viewpoint(&viewpoint, canvas.size());
        particles.simulate(queue, encoder, 1.0 / 60.0);
        canvas.clear(encoder);
        if way == Way::Plain {
            particles.prepare(queue, encoder, &mut view, &camera);
            particles.render(&mut canvas.begin_pass(encoder), &view);
        } else {
            particles.draw(queue, encoder, &mut view, &camera, &canvas.targets());
        }
        canvas.finish(encoder, None);
    })?)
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
