//! Translates every shader to HLSL and MSL as wgpu would, and looks for what those platforms' compilers get wrong.
//! No device runs them here.

mod back_ends;
mod hazards;

use std::collections::BTreeSet;

use glam::{UVec2, Vec3};
use wgpu::{Features, TextureFormat, naga};

use self::hazards::{Hazard, hazards_in};
use crate::{
    gpu::{
        flags::ShaderFlags, pipelines::BUILT_IN_TESTS, shader_files::SOURCES, targets::Targets,
        version::describe_texture,
    },
    post::canvas::{Canvas, Output},
    render::{
        camera::Camera,
        environment::{Environment, HostShadows},
        options::{FalseColor, Raster, Thinning},
    },
    scene::{BUILTIN_SCENES, ForceKind, Scene, VectorGrid},
    simulate::host_inputs::Stir,
    system::ParticleSystem,
};

/// What the built-in scenes leave out.
const THE_REST: &str = "post = { msaa = 4, tonemap = 'filmic' }
    [[emitter]]
    shape = { type = 'mesh', mesh = 'torus' }
    mesh = ['cube', 'quad']
    blend = 'alpha'
    softness = 1
    sprite = 'soft'
    neighbor_radius = 1
    wgsl = 'fn update(p: ptr<function, Particle>, dt: f32) { while first_neighbor().found { p.size *= phase(2); } }'
    [[emitter]]
    sprite = 'soft'
    space = 'local'
    spin = 90
    orientation = 'velocity'
    [[emitter]]
    shape.type = 'host'
    events = 'death'
    trail = {}
    [[emitter]]
    flock = { radius = 1 }
    [[emitter]]
    liquid.surface = {}
    [[collider]]
    type = 'mesh'
    mesh = 'cube'
    resolution = 4
    turn = [0, 9, 0]
    friction = 1
    color = '#fff'
    [[collider]]
    type = 'depth'";

/// And the materials that they leave out.
const MATERIALS: &str = "post.msaa = 4
    sky = {}
    light.point = {}
    [[emitter]]
    mesh = 'cube'
    sprite = 'smoke'
    filter = 'nearest'
    normal_map = 'smoke'
    flipbook = { columns = 4, rows = 4 }
    motion_vectors = { map = 'smoke', strength = 0.1 }
    textures = { a = 'soft' }
    wgsl = '''
    fn birth(p: ptr<function, Particle>) { *p = Particle(vec3f(), vec3f(), vec4f(), 1, true, 0, 0, 0, 0); }
    fn shade(f: Fragment) -> vec4f { return sample_clamped(textures.a, f.uv); }'''
    [[emitter]]
    blend = 'distort'";

fn scene(text: &str) -> Scene {
    Scene::from_toml(text, "test").unwrap().scene
}

fn with_vector_field(mut scene: Scene) -> Scene {
    let grid = VectorGrid::from_bytes("a.fga", b"1,1,1, 0,0,0, 1,1,1, 0,1,0,").unwrap();
    scene.forces.push(ForceKind::VectorField(grid.into()).into());
    scene
}

fn build_pipelines(required_features: Features, scene: Scene, false_color: Option<FalseColor>) {
    // Only the paths that use optional features may take more than WebGPU's eight storage buffers.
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

    let mut scene = Scene { prewarm: 0.0, ..scene };
    scene.scale_to(200_000);
    let is_live = false_color.is_some();
    let output = if is_live { Output::Surface(wgpu::TextureFormat::Bgra8UnormSrgb) } else { Output::Picture };
    let canvas = Canvas::new(&adapter, &device, &scene, UVec2::splat(64), output).unwrap();
    let (mut particles, camera) =
        (ParticleSystem::new(&device, &queue, &scene).unwrap(), Camera::from_viewpoint(&scene.camera, canvas.size()));
    let mut view = particles.create_view(&device, canvas.formats());
    let texture = |format, sample_count| {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT;
        device.create_texture(&wgpu::TextureDescriptor {
            usage,
            sample_count,
            ..describe_texture("", canvas.size(), format)
        })
    };
    if scene.post.msaa > 1 {
        let linear = Canvas::new(&adapter, &device, &scene, canvas.size(), Output::Linear).unwrap();
        linear.create_film().and(linear.create_depth_download()).unwrap();
    }
    view.host_albedo = Some(scene.background);
    if is_live {
        view.options.false_color = false_color;
        view.thinning = Some(Thinning { start: 1.0, end: 2.0, least: 0.5 });
        let texture = texture(TextureFormat::Depth32Float, 1);
        let shadows = Some(HostShadows { texture, cascades: Vec::new(), reversed_depth: false });
        view.environment = Some(Environment { shadows, ..Environment::default() });
        particles.shift_world(Vec3::X).unwrap();
        particles.stir(Some(Stir { origin: Vec3::ZERO, direction: Vec3::X, radius: 1.0, strength: 1.0 })).unwrap();
        particles.collide_with_depth(canvas.targets().depth.map(|it| (it.texture(), &camera))).unwrap();
    }
    let mut encoder = device.create_command_encoder(&Default::default());
    particles.simulate(&queue, &mut encoder, 0.0);
    // This device counts as a CPU, on which `Auto` leaves out tiles.
    for raster in [Raster::Auto, Raster::Compute] {
        view.options.raster = raster;
        view.options.half_resolution = is_live;
        particles.draw(&queue, &mut encoder, &mut view, &camera, &canvas.targets());
    }
    if is_live {
        let motion = texture(TextureFormat::Rg16Float, scene.post.msaa).create_view(&Default::default());
        particles.draw(
            &queue,
            &mut encoder,
            &mut view,
            &camera,
            &Targets { motion: Some(&motion), ..canvas.targets() },
        );
    }
    queue.submit([encoder.finish()]);
    particles.count_alive(&queue).and(particles.read_particles(&queue)).unwrap();
}

#[test]
fn every_shader_translates_with_no_hazard() {
    let accelerated =
        Features::INDIRECT_FIRST_INSTANCE | Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_MIN_MAX;
    for builtin in BUILTIN_SCENES {
        build_pipelines(accelerated, scene(builtin.source), None);
    }
    let additive = || scene("background = '#0000'\n[[emitter]]\nblend = 'add'");
    build_pipelines(accelerated | Features::SHADER_INT64_ATOMIC_ALL_OPS, additive(), None);
    build_pipelines(Features::empty(), additive(), Some(FalseColor::Path));
    let lit_meshes = "light.shadows = true\n[[emitter]]\nmesh = 'cube'";
    build_pipelines(Features::empty(), scene(&format!("post.msaa = 4\n{lit_meshes}")), None);
    build_pipelines(accelerated, scene("[[emitter]]"), Some(FalseColor::Mesh));
    build_pipelines(Features::empty(), with_vector_field(scene(THE_REST)), Some(FalseColor::Level));

    build_pipelines(Features::empty(), scene(MATERIALS), None);

    let mut built = std::mem::take(&mut *BUILT_IN_TESTS.lock().unwrap());
    // This device counts as a CPU, and cannot read and write a colour target. So it builds none of these.
    for (file, entry) in [
        ("post/canvas", "resolve_samples"),
        ("render/distortion", "replace_in_compute"),
        ("render/light/backdrop", "paint_sky"),
        ("render/light/deferred", "clear_surfaces"),
        ("render/light/deferred", "light_surfaces"),
    ] {
        built.insert(super::link_with(file, entry, ShaderFlags::STORAGE_TARGET), Vec::new());
    }
    for flags in [ShaderFlags::empty(), ShaderFlags::BLOOM | ShaderFlags::NEUTRAL] {
        built.insert(super::link_with("post/canvas", "finish_in_compute", flags), Vec::new());
    }
    let resolving = ShaderFlags::RESOLVING | ShaderFlags::STORAGE_TARGET;
    built.insert(super::link_with("render/compute_raster/additive", "resolve_sums", resolving), Vec::new());
    let deferring = ShaderFlags::DEFERRING | ShaderFlags::OPAQUE;
    built.insert(super::link_with("render/draw", "color_fragment", deferring), Vec::new());
    let mut functions = BTreeSet::new();
    for (wgsl, constants) in built {
        let constants: Vec<_> = constants.into_iter().map(|(name, value)| (name, value as f64)).collect();
        let module = super::parsed(&wgsl);
        let entries: Vec<_> = module.entry_points.iter().map(|entry| &entry.name).collect();
        assert_eq!(hazards_in(&module, &constants), [], "in {entries:?}");
        functions.extend(functions_in(&wgsl).map(crate::gpu::shader::own_name));
    }
    let all = SOURCES.iter().flat_map(|(_, source)| functions_in(source));
    let missed: Vec<_> = all.filter(|&name| !functions.contains(name)).collect();
    assert!(missed.is_empty(), "no scene here reaches {missed:?}");
}

fn functions_in(wgsl: &str) -> impl Iterator<Item = &str> {
    wgsl.split("fn ").skip(1).filter_map(|rest| Some(rest.split_once('(')?.0))
}

#[test]
fn each_hazard_is_found() {
    let cases = [
        (Hazard::WorkgroupCountOutsideEntryPoint, "out[0] = width(input);"),
        (Hazard::DynamicStoreToVector, "var bits = vec4u(); bits[out[1]] = 1; out[0] = bits.x;"),
        (Hazard::LoopInSwitch, "switch out[1] { case 1u: { out[0] = count(); } default: {} }"),
        (Hazard::CastOfPackedVector, "let it = Packed(vec3f(out[1] + vec3u()), 1); out[0] = bitcast<vec3u>(it.a).x;"),
    ];
    for (hazard, body) in cases {
        let helper = match hazard {
            Hazard::WorkgroupCountOutsideEntryPoint => "fn width(input: Input) -> u32 { return input.groups.x; }",
            _ => "fn count() -> u32 { var n = 0u; while n < out[2] { n++; } return n; }",
        };
        let wgsl = format!(
            "struct Input {{ @builtin(num_workgroups) groups: vec3u }}
            struct Packed {{ a: vec3f, b: f32 }}
            @group(0) @binding(0) var<storage, read_write> out: array<u32>;
            {helper}
            @compute @workgroup_size(1) fn main(input: Input) {{ {body} }}"
        );
        let is_mended = hazard == Hazard::CastOfPackedVector && crate::gpu::version::UNPACKS_BEFORE_CASTING;
        let expected = Vec::from_iter((!is_mended).then_some(hazard));
        assert_eq!(hazards_in(&naga::front::wgsl::parse_str(&wgsl).unwrap(), &[]), expected);
    }
}
