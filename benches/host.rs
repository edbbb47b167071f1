//! The CPU's share: loading a scene, packing meshes, and encoding a frame.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use pavesa::{
    Camera, Canvas, Output, ParticleSystem, Scene,
    glam::UVec2,
    mesh::{BuiltinMesh, PackedMeshes},
    scene::{BuiltinScene, MeshSource},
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
        criterion.bench_function(&name, |bencher| bencher.iter(|| PackedMeshes::default().add(black_box(&mesh))));
    }
}

/// Nothing is submitted, so the GPU's speed plays no part.
fn encoding(criterion: &mut Criterion) {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) =
        pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter))).unwrap();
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

criterion_group!(benches, loading, packing, encoding);
criterion_main!(benches);
