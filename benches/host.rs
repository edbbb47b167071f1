//! The CPU's share: loading a scene, packing meshes, and encoding a frame.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use pavesa::{
    Camera, Canvas, Output, ParticleSystem, Scene,
    glam::{UVec2, Vec3},
    mesh::{BuiltinMesh, PackedMeshes},
    scene::{BuiltinScene, MeshSource},
    wgpu,
};

fn loading(criterion: &mut Criterion) {
    let vortex = BuiltinScene::named("vortex").unwrap().source;
    let emitters = "[[emitter]]\nrate = 50\ncolor = { over_life = ['#f80', '#20f'] }\n".repeat(1000);
    for (name, text) in [("load vortex", vortex), ("load 1,000 emitters", &emitters)] {
        criterion.bench_function(name, |bencher| bencher.iter(|| Scene::from_toml(black_box(text), name).unwrap()));
    }
}

fn packing(criterion: &mut Criterion) {
    for builtin in [BuiltinMesh::Cube, BuiltinMesh::Torus] {
        let mesh = MeshSource::from(builtin).mesh();
        let name = format!("pack {}", builtin.name());
        // A mesh keeps its levels of detail until it is changed.
        let fresh = || (*mesh).clone().with_colors([]);
        criterion.bench_function(&name, |bencher| {
            bencher.iter_batched(fresh, |mesh| PackedMeshes::default().add(&mesh), criterion::BatchSize::SmallInput)
        });
    }
}

fn open_gpu() -> (wgpu::Adapter, wgpu::Device, wgpu::Queue) {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) =
        pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter))).unwrap();
    (adapter, device, queue)
}

/// Nothing is submitted, so the GPU's speed plays no part.
fn encoding(criterion: &mut Criterion) {
    let (adapter, device, queue) = open_gpu();
    let scene = Scene { prewarm: 0.0, ..Scene::builtin("vortex").unwrap() };
    let canvas = Canvas::new(&adapter, &device, &scene, UVec2::new(1920, 1080), Output::Picture).unwrap();
    let camera = Camera::from_viewpoint(&scene.camera, canvas.size());
    let mut particles = ParticleSystem::new(&device, &queue, &scene).unwrap();
    let mut view = particles.create_view(&device, canvas.formats());

    let mut encode = |()| {
        let mut encoder = device.create_command_encoder(&Default::default());
        particles.simulate(&queue, &mut encoder, scene.step_rate.recip() as f32);
        canvas.clear(&mut encoder);
        particles.draw(&queue, &mut encoder, &mut view, &camera, &canvas.targets());
        canvas.finish(&mut encoder, None);
        encoder.finish()
    };
    let flush_uploads = || _ = queue.submit([]);
    criterion.bench_function("encode vortex", |bencher| {
        bencher.iter_batched(flush_uploads, &mut encode, criterion::BatchSize::PerIteration)
    });
}

/// What `simulate` does for each effect that is playing. The steps are recorded and dropped.
fn cueing(criterion: &mut Criterion) {
    let (_, device, queue) = open_gpu();
    let mut particles = ParticleSystem::new(&device, &queue, &Scene::default()).unwrap();
    let effect = particles.load_effect(&Scene::from_toml("[[emitter]]\nrate = 10", "effect").unwrap().scene).unwrap();
    let handles: Vec<_> = (0..10_000).map(|_| particles.spawn(effect, Vec3::ZERO).unwrap()).collect();
    let mut cue = |()| {
        let place = Vec3::X * particles.time() as f32;
        handles.iter().for_each(|&handle| particles.effect(handle).unwrap().move_to(place).unwrap());
        particles.simulate(&queue, &mut device.create_command_encoder(&Default::default()), 1.0 / 60.0);
    };
    criterion.bench_function("move 10,000 effects", |bencher| {
        bencher.iter_batched(|| _ = queue.submit([]), &mut cue, criterion::BatchSize::PerIteration)
    });
}

/// The whole of `simulate`, and the calls before it.
fn directing(criterion: &mut Criterion) {
    let (_, device, queue) = open_gpu();
    let torch = "parameters = { heat = 1 }\n[[emitter]]\nrate = { value = 5, parameter = 'heat' }\nsize = { parameter = 'heat' }";
    let mut particles = ParticleSystem::new(&device, &queue, &Scene::default()).unwrap();
    let effect = particles.load_effect(&Scene::from_toml(torch, "torch").unwrap().scene).unwrap();
    let handles: Vec<_> = (0..10_000).map(|_| particles.spawn(effect, Vec3::ZERO).unwrap()).collect();

    criterion.bench_function("10,000 effects, each with a new parameter", |bencher| {
        bencher.iter_custom(|frames| {
            let frame = |number| {
                let started = std::time::Instant::now();
                let heat = 0.5 + (number % 50) as f32 / 100.0;
                for &handle in &handles {
                    particles.effect(handle).unwrap().set_parameter("heat", heat).unwrap();
                }
                let mut encoder = device.create_command_encoder(&Default::default());
                particles.simulate(&queue, &mut encoder, 1.0 / 60.0);
                let elapsed = started.elapsed();
                // Uploads would pile up if nothing were submitted.
                queue.submit([]);
                elapsed
            };
            (0..frames).map(frame).sum()
        })
    });
}

criterion_group!(benches, directing, loading, packing, encoding, cueing);
criterion_main!(benches);
