//! Both raster modes give one picture of seeded random mixes of every kind of particle, with and without MSAA.

use pavesa::Raster;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use crate::harness::{Gpu, plain_scene};

const KINDS: [&str; 10] = [
    "",
    "spin = 70",
    "sprite = 'soft'",
    "sprite = 'smoke'\nflipbook = { columns = 4, rows = 4, blend = true }\nspin = 20",
    "orientation = 'velocity'\nstretch = 0.4",
    "orientation = 'tumble'\nspin = 90\nsprite = 'soft'",
    "orientation = 'fixed'\naxis = [0, 2, 1]",
    "trail = { length = 0.5, segments = 4, color = ['#fff', '#08f'] }",
    "mesh = ['cube', 'quad']\nspin = 50",
    "mesh = 'icosahedron'",
];

fn random_emitter(random: &mut Xoshiro256PlusPlus, kind: &str, blend: &str) -> String {
    let (size, rate) = *[(0.2, 500), (0.7, 100), (3.0, 12)].choose(random).unwrap();
    let [red, green, blue] = random.random::<[f32; 3]>();
    let extra = ["", "", "shading = 'lit'", "emission = 0.3"].choose(random).unwrap();
    let softness = if blend != "opaque" && random.random_ratio(1, 4) { 1 } else { 0 };
    format!(
        "[[emitter]]\nrate = {rate}\nshape = {{ type = 'ball', radius = 10 }}\nspeed = 3\nsize = {size}\nblend = '{blend}'
        color = [{red}, {green}, {blue}, 0.3]\nsoftness = {softness}\n{kind}\n{extra}\n"
    )
}

/// Between them, five seeds in a row put every kind into one sorted list.
fn assert_mix_agrees(gpu: &Gpu, seed: usize, msaa: u32, blends: [&str; 3]) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed as u64);
    let mut text = format!("prewarm = 1.5\nbackground = '#123'\nlight.shadows = {}\n", seed.is_multiple_of(3));
    for (index, blend) in blends.into_iter().enumerate() {
        text += &random_emitter(&mut random, KINDS[(seed + 5 * index + index / 2 * 3) % KINDS.len()], blend);
    }
    let mut scene = plain_scene(&text);
    scene.post.msaa = msaa;
    println!("seed {seed} with {msaa} samples:\n{text}");

    let mut stage = gpu.stage(&scene, [160, 120], Raster::Hardware);
    let hardware = stage.frame(0.013);
    let all = stage.instances();
    stage.view.options.raster = Raster::Compute;
    stage.frame(0.0).assert_matches(&hardware);
    assert!(stage.instances() < all, "compute drew nothing");
}

#[test]
fn sorted_mixes_agree() {
    let gpus = [Gpu::fast(), Gpu::baseline()];
    for seed in 0..5 {
        assert_mix_agrees(&gpus[seed % 2], seed, 1, ["alpha", "add", "opaque"]);
    }
}

#[test]
fn sorted_mixes_agree_with_msaa() {
    let gpus = [Gpu::fast(), Gpu::baseline()];
    for seed in 5..10 {
        assert_mix_agrees(&gpus[seed % 2], seed, 4, ["alpha", "add", "opaque"]);
    }
}

#[test]
fn mixes_that_need_no_order_agree() {
    let gpus = [Gpu::fast(), Gpu::baseline()];
    for seed in 10..15 {
        assert_mix_agrees(&gpus[seed % 2], seed, if seed % 3 == 0 { 1 } else { 4 }, ["add", "add", "opaque"]);
    }
}

#[test]
fn blocks_of_blank_quads_agree_beside_blocks_with_details() {
    let text = "prewarm = 1.5\nbackground = '#123'
        [[emitter]]\nrate = 600\nshape = { type = 'ball', radius = 9 }\nsize = 0.8\nblend = 'alpha'\ncolor = [0.2, 0.5, 1, 0.3]
        [[emitter]]\nrate = 6\nposition = [-5, 3, 0]\nsize = 2\nblend = 'alpha'\nsprite = 'soft'\ndissolve = { edge = 0.1 }";
    for (gpu, msaa) in [(Gpu::fast(), 1), (Gpu::baseline(), 4)] {
        let mut scene = plain_scene(text);
        scene.post.msaa = msaa;
        let mut stage = gpu.stage(&scene, [200, 150], Raster::Hardware);
        let hardware = stage.frame(0.013);
        stage.view.options.raster = Raster::Compute;
        // Its sprites are too small for that to change them.
        stage.view.options.half_resolution = msaa == 1;
        stage.frame(0.0).assert_matches(&hardware);
        assert_eq!(stage.instances(), 0, "tiles take the whole list");
    }
}
