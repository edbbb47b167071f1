//! Translates every shader to MSL and HLSL, as scenes really link them. No device runs them here.

use std::collections::BTreeSet;

use glam::{UVec2, Vec3};
use wgpu::{
    Features,
    naga::{
        self,
        back::{hlsl, msl, pipeline_constants::process_overrides},
    },
};

use super::{pipelines::BUILT_IN_TESTS, shader::SOURCES};
use crate::{Camera, Canvas, FalseColor, Output, ParticleSystem, Raster, Scene, Stir, scene::BUILTIN_SCENES};

/// What the built-in scenes leave out.
const THE_REST: &str = "post = { msaa = 4 }
    [[emitter]]\nshape = { type = 'mesh', mesh = 'torus' }\nmesh = ['cube', 'quad']\nblend = 'alpha'\nsoftness = 1
    neighbor_radius = 1\nwgsl = 'fn update(p: ptr<function, Particle>, dt: f32) { p.size = first_neighbor().distance; }'
    [[collider]]\ntype = 'mesh'\nmesh = 'cube'\nresolution = 4\ncolor = '#fff'\n[[collider]]\ntype = 'depth'";

fn build_pipelines(required_features: Features, text: &str, is_live: bool) {
    // The paths that use optional features also need more than WebGPU's eight storage buffers.
    let max_storage_buffers_per_shader_stage = if required_features.is_empty() { 8 } else { 16 };
    let required_limits = wgpu::Limits { max_storage_buffers_per_shader_stage, ..Default::default() };
    let noop =
        wgpu::NoopBackendOptions { limits: Some(required_limits.clone()), ..wgpu::NoopBackendOptions::enabled() };
    let backend_options = wgpu::BackendOptions { noop, ..Default::default() };
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::NOOP, backend_options, ..descriptor });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();

    let mut scene = Scene { prewarm: 0.0, ..Scene::from_toml(text, "test").unwrap().scene };
    scene.scale_to(200_000);
    let output = if is_live { Output::Surface(wgpu::TextureFormat::Bgra8UnormSrgb) } else { Output::Picture };
    let canvas = Canvas::new(&adapter, &device, &scene, UVec2::splat(64), output).unwrap();
    let (mut particles, camera) =
        (ParticleSystem::new(&device, &queue, &scene).unwrap(), Camera::from_viewpoint(&scene.camera, canvas.size()));
    let mut view = particles.create_view(&device, canvas.formats());
    if is_live {
        view.options.false_color = Some(FalseColor::Level);
        particles.expect_changes().unwrap();
        particles.stir(Some(Stir { origin: Vec3::ZERO, direction: Vec3::X, radius: 1.0, strength: 1.0 })).unwrap();
        particles.collide_with_depth(canvas.targets().depth.map(|it| (it.texture(), &camera))).unwrap();
    }
    let mut encoder = device.create_command_encoder(&Default::default());
    particles.simulate(&queue, &mut encoder, 0.0);
    // This device counts as a CPU, on which `Auto` leaves out tiles.
    for raster in [Raster::Auto, Raster::EagerCompute] {
        view.options.raster = raster;
        particles.draw(&queue, &mut encoder, &mut view, &camera, &canvas.targets());
    }
    queue.submit([encoder.finish()]);
    particles.count_alive(&queue).and(particles.read_particles(&queue)).unwrap();
}

#[test]
fn every_shader_translates_to_msl_and_hlsl() {
    let accelerated =
        Features::INDIRECT_FIRST_INSTANCE | Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_MIN_MAX;
    BUILTIN_SCENES.iter().for_each(|builtin| build_pipelines(accelerated, builtin.source, false));
    build_pipelines(accelerated | Features::SHADER_INT64_ATOMIC_ALL_OPS, "[[emitter]]\nblend = 'add'", false);
    build_pipelines(Features::empty(), THE_REST, true);

    let mut entries = BTreeSet::new();
    for (wgsl, constants) in std::mem::take(&mut *BUILT_IN_TESTS.lock().unwrap()) {
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all());
        let (info, constants) = (validator.validate(&module).unwrap(), constants.into_iter());
        let (module, info) = process_overrides(&module, &info, None, &constants.collect()).unwrap();
        let names: Vec<_> = module.entry_points.iter().map(|entry| entry.name.clone()).collect();

        let (mut text, options) =
            (String::new(), hlsl::Options { shader_model: hlsl::ShaderModel::V6_6, ..Default::default() });
        let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None);
        assert!(written.is_ok_and(|it| it.entry_point_names.iter().all(Result::is_ok)), "HLSL of {names:?}");
        // Metal cannot add 64-bit atomics, so pavesa never asks it to.
        if !(wgsl.contains("atomic<u64>") && wgsl.contains("glow")) {
            let options = msl::Options { lang_version: (3, 1), ..Default::default() };
            let written = msl::write_string(&module, &info, &options, &Default::default());
            let (_, written) = written.unwrap_or_else(|error| panic!("MSL of {names:?}: {error}"));
            assert!(written.entry_point_names.iter().all(Result::is_ok), "MSL of {names:?}");
        }
        entries.extend(names);
    }

    for (file, source) in SOURCES {
        let starts = ["@compute", "@vertex", "@fragment"].into_iter().flat_map(|stage| source.split(stage).skip(1));
        for name in starts.map(|rest| rest.split_once("fn ").unwrap().1.split_once('(').unwrap().0) {
            assert!(entries.contains(name), "no scene here reaches `{name}` in {file}");
        }
    }
}
