//! Good files with seeded slips in them: each is refused with a message or runs, with no panic and no GPU error.

use pavesa::{Camera, Canvas, Output, ParticleSystem, Raster, Scene, scene::BUILTIN_SCENES};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random, seq::IndexedRandom};

use crate::{harness::*, mesh_files};

const WORDS: &[&str] = &[
    "0",
    "-1",
    "1e9",
    "1e-9",
    "1e39",
    "nan",
    "inf",
    "4294967296",
    "0,5",
    "true",
    "''",
    "[]",
    "{}",
    "é\u{202e}",
    "\n",
    "\0",
];

/// Replaces, swaps, drops or repeats a word or two.
fn with_slips(good: &[u8], random: &mut Random) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let mut pieces: Vec<&[u8]> = good.chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let numbers: Vec<usize> = (0..pieces.len()).filter(|&index| pieces[index][0].is_ascii_digit()).collect();
    for _ in 0..random.random_range(1..3) {
        let (anywhere, number) = (random.random_range(0..pieces.len()), *numbers.choose(random).unwrap());
        match random.random_range(0..6) {
            0 => pieces[anywhere] = b"",
            1 => pieces[anywhere] = pieces.choose(random).unwrap(),
            2 => pieces[anywhere] = WORDS.choose(random).unwrap().as_bytes(),
            3 => pieces[number] = pieces[*numbers.choose(random).unwrap()],
            _ => pieces[number] = WORDS[..8].choose(random).unwrap().as_bytes(),
        }
    }
    pieces.concat()
}

/// Returns whether the scene reached the GPU. Any GPU error panics.
fn run(gpu: &Gpu, mut scene: Scene) -> bool {
    scene.scale_to(200);
    scene.prewarm = 0.0;
    // Valid, but a test has no time for it.
    if scene.emitters.iter().any(|it| it.capacity > Some(1000) || it.copies > 500) || scene.peak_particles() > 5000.0 {
        return false;
    }
    let canvas = Canvas::for_scene_alone(&ADAPTER, &gpu.device, &scene, [24, 16].into(), Output::Picture);
    let (Ok(canvas), Ok(mut system)) = (canvas, ParticleSystem::new(&gpu.device, &gpu.queue, &scene)) else {
        return false;
    };
    let mut view = system.create_view(&gpu.device, canvas.formats());
    view.options.raster = Raster::Hardware;
    gpu.submit(|encoder| {
        system.simulate(&gpu.queue, encoder, 2.0 / scene.step_rate as f32);
        system.draw(
            &gpu.queue,
            encoder,
            &mut view,
            &Camera::from_viewpoint(&scene.camera, canvas.size()),
            &canvas.targets(),
        );
    });
    assert!(system.read_particles(&gpu.queue).unwrap().iter().all(|it| it.position.is_finite()));
    view.check().unwrap();
    true
}

/// Of those that load, it runs the first few that it can.
fn try_slips(good: &[u8], tries: u32, runs: usize, load: impl Fn(&[u8]) -> Result<Scene, pavesa::scene::SceneError>) {
    let (gpu, mut random) = (Gpu::fast(), Random::seed_from_u64(good.len() as u64));
    let (mut ran, mut refused) = (0, 0);
    for bytes in (0..tries).map(|_| with_slips(good, &mut random)) {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let scene = load(&bytes).map_err(|error| error.to_string())?;
            assert!(scene.peak_particles().is_finite() && scene.showcase_time() >= 0.0 && scene.substeps() > 0);
            Ok::<_, String>(ran < runs && run(&gpu, scene))
        }));
        match outcome.unwrap_or_else(|_| panic!("on this file:\n{}", String::from_utf8_lossy(&bytes))) {
            Ok(reached_gpu) => ran += usize::from(reached_gpu),
            Err(message) => {
                assert!(message.contains(".toml:") || message.starts_with("test:"), "no place is named in {message}");
                refused += 1;
            }
        }
    }
    assert!(ran == runs && refused > 0, "{ran} of {runs} reached the GPU, and {refused} were refused");
}

#[test]
fn scenes() {
    for (index, builtin) in BUILTIN_SCENES.iter().enumerate() {
        let load = |bytes: &[u8]| Scene::from_toml(&String::from_utf8_lossy(bytes), "test").map(|it| it.scene);
        // Compiling their shaders takes most of the time.
        let runs = usize::from(index.is_multiple_of(2));
        try_slips(builtin.source.as_bytes(), 120, runs, load);
    }
}

#[test]
fn vector_fields() {
    let scene = "[[emitter]]\nshape = { type = 'box' }\n[[force]]\ntype = 'vector_field'\nfile = 'a.fga'";
    let good = format!("2,2,2,\n-1,-1,-1,\n1,1,1,\n{}", "0.5,1,-2,\n".repeat(8));
    try_slips(good.as_bytes(), 300, 12, |bytes| scene_with_files(scene, &[("a.fga", bytes)]));
}

#[test]
fn meshes() {
    let obj = "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nv 0 0 1 1 1 1\nvn 0 0 1\nvt 0 1\nf 1/1/1 2/1/1 3/1/1\nf 1 2 4 3\n";
    let ply =
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1
property list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    let gltf = mesh_files::gltf_files(&mesh_files::square_gltf());
    for files in [vec![("a.obj", obj.into())], vec![("a.ply", ply.into())], gltf] {
        let mesh = format!("mesh = '{}'", files[0].0);
        let uses = format!(
            "[[emitter]]\n{mesh}\nshape = {{ type = 'mesh', {mesh} }}\n[[collider]]\ntype = 'mesh'\nresolution = 8\n{mesh}"
        );
        let load = |bytes: &[u8]| scene_with_files(&uses, &[&[(files[0].0, bytes.to_vec())], &files[1..]].concat());
        try_slips(&files[0].1, 200, 6, load);
    }
}
