//! Drawing in compute gives the picture that the hardware does, and the brightness that arithmetic does.

use pavesa::{Raster, Scene};

use crate::harness::{Gpu, assert_near, linear, plain_scene};

/// Returns the share of the particles that stayed with the indirect draws.
#[track_caller]
pub fn assert_modes_agree(gpu: &Gpu, scene: &Scene) -> f64 {
    let mut stage = gpu.stage(scene, [250, 170], Raster::Hardware);
    stage.view.options.occlusion_culling = false;
    let (hardware, all) = (stage.frame(0.013), stage.instances());
    stage.view.options.raster = Raster::Compute;
    // Twice, to show that nothing is left over from one frame to the next.
    stage.frame(0.0);
    stage.frame(0.0).assert_matches(&hardware);
    f64::from(stage.instances()) / f64::from(all)
}

fn cloud(keys: &str) -> String {
    format!(
        "[[emitter]]\nrate = 3000\nshape = {{ type = 'ball', radius = 11 }}\nsize = {{ min = 0.05, max = 0.7 }}\n{keys}\n"
    )
}

#[test]
fn small_particles_of_every_kind_match_and_large_ones_stay_indirect() {
    let gpu = Gpu::fast();
    let opaque = "color = { min = '#f31', max = '#3af' }";
    let additive = "blend = 'add'\ncolor = { min = [1, 0.2, 0, 0.1], max = [0, 0.4, 1, 0.2] }";
    // Tiles take the additive ones that are too large to splat.
    assert_eq!(assert_modes_agree(&gpu, &plain_scene(&format!("prewarm = 2\n{}", cloud(additive)))), 0.0);
    for emitters in [
        cloud(opaque),
        cloud(&format!("{opaque}\nmesh = ['cube', 'torus', 'quad', 'crystal']\nspin = 90"))
            + &cloud(&format!("{additive}\nmesh = ['quad', 'sphere']\nspin = 90\nshading = 'lit'")),
    ] {
        let indirect = assert_modes_agree(&gpu, &plain_scene(&format!("prewarm = 2\n{emitters}")));
        assert!((0.005..0.5).contains(&indirect), "{indirect} of {emitters}");
    }
}

#[test]
fn compute_draws_small_meshes_without_64_bit_atomics() {
    let text = format!("prewarm = 2\n{}{}", cloud("mesh = 'cube'"), cloud("blend = 'add'\ncolor = [1, 0.5, 0, 0.1]"));
    assert!(assert_modes_agree(&Gpu::baseline(), &plain_scene(&text)) < 0.2);
}

#[test]
fn a_few_small_meshes_go_back_to_the_indirect_draws() {
    let (gpu, scene) = (
        Gpu::fast(),
        plain_scene(
            "[[emitter]]\nbursts = [{ count = 400 }, { time = 1, count = 4000 }]\nmesh = 'cube'\nsize = 0.3\nspeed = 3",
        ),
    );
    let mut stage = gpu.stage(&scene, [256, 256], Raster::Auto);
    stage.frame(0.5);
    assert_eq!(stage.instances(), 400);
    stage.frame(1.0);
    assert_eq!(stage.instances(), 0);
}

#[test]
fn deep_stacks_blend_in_tiles_as_they_do_in_hardware() {
    let stack = |keys: &str| {
        format!(
            "[[emitter]]\nrate = 1500\nshape = {{ type = 'ball', radius = 7 }}\nsize = {{ min = 2, max = 3 }}\n{keys}\n"
        )
    };
    let smoke = stack("blend = 'alpha'\ncolor = { min = [1, 0, 0, 0.1], max = [0, 0.5, 1, 0.4] }");
    let glow = stack("blend = 'add'\nspin = 50\ncolor = [0.02, 0.01, 0.005]");
    let wall = "[[emitter]]\nbursts = [{ count = 1 }]\nmesh = 'cube'\nsize = 8\n";
    for (gpu, emitters) in
        [(Gpu::fast(), smoke.clone()), (Gpu::baseline(), smoke + &glow + wall), (Gpu::fast(), glow + wall)]
    {
        let indirect = assert_modes_agree(&gpu, &plain_scene(&format!("prewarm = 1\nbackground = '#125'\n{emitters}")));
        assert!(indirect < 0.01, "{indirect} of {emitters}");
    }
}

#[test]
fn bright_light_still_shows_through_smoke_that_hides_the_rest() {
    // Sixteen layers let 2⁻¹⁶ through.
    let smoke = "[[emitter]]\nbursts = [{ count = 16 }]\nposition = [0, 0, 1]\nsize = 12\nblend = 'alpha'\ncolor = [0, 0, 0, 0.5]";
    let lamps = "[[emitter]]\nbursts = [{ count = 1024 }]\nsize = 12\nblend = 'add'\ncolor = [32, 32, 32]";
    let picture = Gpu::fast().stage(&plain_scene(&format!("{smoke}\n{lamps}")), [32, 32], Raster::Compute).frame(0.0);
    assert_near(linear(picture.at(16, 16)[0]), 0.5, 0.01);
}

/// `count` additive quads on the one pixel at (16, 15) of a picture of 32 by 32.
fn pile(count: u32, color: &str, exposure: f64) -> Scene {
    let keys = "position = [0.3125, 0.3125, 0]\nsize = 0.625\nblend = 'add'";
    let mut scene = plain_scene(&format!("[[emitter]]\nbursts = [{{ count = {count} }}]\ncolor = {color}\n{keys}"));
    scene.post.exposure = exposure as f32;
    scene
}

#[test]
fn a_faint_cloud_has_the_brightness_of_its_sum() {
    for gpu in [Gpu::fast(), Gpu::baseline()] {
        // Each particle is far below one unit of the fixed-point sums.
        let picture = gpu.stage(&pile(200_000, "[1, 0.5, 0.1, 3e-6]", 1.0), [32, 32], Raster::Auto).frame(0.0);
        assert_eq!(picture.lit_pixels(), 1);
        for (channel, expected) in [0.6, 0.3, 0.06].into_iter().enumerate() {
            assert_near(picture.light(channel), expected, 0.03 * expected);
        }
    }
    let picture = Gpu::fast().stage(&pile(50, "[1, 0.5, 0.1, 0.01]", 1.0), [32, 32], Raster::Hardware).frame(0.0);
    assert_near(picture.light(0), 0.5, 0.015);
}

#[test]
fn faint_quads_that_are_too_large_to_splat_still_add_up() {
    for (blend, expected) in [("add", 0.6), ("alpha", 1.0 - f64::exp(-0.6))] {
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = 7500 }}]\nsize = 12\ncolor = [1, 1, 1, 8e-5]\nblend = '{blend}'"
        );
        let picture = Gpu::fast().stage(&plain_scene(&text), [32, 32], Raster::Auto).frame(0.0);
        assert_near(linear(picture.at(16, 16)[0]), expected, 0.01);
    }
}

#[test]
fn a_bright_pile_neither_wraps_nor_spills() {
    for gpu in [Gpu::fast(), Gpu::baseline()] {
        let pixel = |scene: Scene| gpu.stage(&scene, [32, 32], Raster::Auto).frame(0.0).at(16, 15).map(linear);
        let dimmed = pixel(pile(10_000, "[4, 1, 2]", 1.0 / 50_000.0));
        dimmed.iter().zip([0.8, 0.2, 0.4]).for_each(|(&found, expected)| assert_near(found, expected, 0.01));
        let blinding = pixel(pile(100_000, "[30000, 0.000002, 0]", 1.0));
        blinding.iter().zip([1.0, 0.2, 0.0]).for_each(|(&found, expected)| assert_near(found, expected, 0.01));
    }
}

#[test]
fn half_resolution_changes_soft_smoke_little_and_keeps_edges_and_sparks() {
    let smoke =
        "[[emitter]]\nrate = 20\nshape = { type = 'ball', radius = 4 }\nsize = 16\nblend = 'alpha'\nsprite = 'soft'
        color = [0.3, 0.3, 0.4, 0.1]\nbursts = [{ count = 1 }]\n";
    let sparks = "[[emitter]]\nrate = 200\nshape = { type = 'ball', radius = 6 }\nsize = 0.1\nblend = 'add'\n";
    let rock = "[[emitter]]\nbursts = [{ count = 1 }]\nmesh = 'rock'\nsize = 4\nposition = [0, 0, 3]\ncolor = '#f80'";
    let gpu = Gpu::fast();
    let mut stage =
        gpu.stage(&plain_scene(&format!("prewarm = 1\n{smoke}{sparks}{rock}")), [401, 301], Raster::Compute);
    let exact = stage.frame(0.0);
    stage.view.options.half_resolution = true;
    let halved = stage.frame(0.0);
    assert!(halved != exact);
    halved.assert_matches(&exact);
}
