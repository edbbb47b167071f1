//! Ribbons behind particles.

use image::{ImageFormat, Rgba, RgbaImage};
use pavesa::Raster;

use crate::{
    harness::{Gpu, PLAIN, assert_near, linear, plain_scene, scene_with_files},
    sprites::{ONE, encoded},
};

const RUNNER: &str = "[[emitter]]\nbursts = [{ count = 1 }]\nposition = [-8, 0, 0]\ndirection = [1, 0, 0]\nspeed = 8\nsize = 1\nlifetime = 9\n";

#[test]
fn a_trail_has_its_length_width_and_colour_at_any_moment_with_no_seams() {
    for (gpu, step_rate, segments) in [(Gpu::fast(), 60, 16), (Gpu::baseline(), 10, 16), (Gpu::fast(), 240, 3)] {
        let trail = format!(
            "trail = {{ length = 1, segments = {segments}, width = 1, color = [[0.5, 0, 0], [0.5, 1, 0]], head = false }}"
        );
        let mut stage = gpu.stage(
            &plain_scene(&format!("step_rate = {step_rate}\n{RUNNER}blend = 'add'\n{trail}")),
            [160, 160],
            Raster::Auto,
        );
        let mut time = 0.0;
        for dt in [0.25, 0.5, 0.375, 0.125, 0.75] {
            let picture = stage.frame(dt as f32);
            time += dt;
            let (head, length) = (16.0 + 64.0 * time, 64.0 * f64::min(time, 1.0));
            for x in 0..160 {
                let along = (head - f64::from(x) - 0.5) / length;
                let expected = if (0.0..1.0).contains(&along) { [0.5, along] } else { [0.0, 0.0] };
                picture
                    .at(x, 77)
                    .iter()
                    .zip(expected)
                    .for_each(|(&found, expected)| assert_near(linear(found), expected, 0.012));
            }
            assert_near(picture.light(0), 0.5 * 8.0 * length, 0.1 * length);
        }
    }
}

#[test]
fn a_trail_tapers_and_follows_a_curve() {
    let gpu = Gpu::fast();
    let tapered = gpu
        .stage(&plain_scene(&format!("{RUNNER}trail = {{ length = 1, head = false }}")), [160, 160], Raster::Auto)
        .frame(1.5);
    assert_near(tapered.lit_pixels() as f64, 64.0 * 8.0 / 2.0, 8.0);

    let text = "[[emitter]]\nbursts = [{ count = 1 }]\nposition = [5, 0, 0]\ndirection = [0, 1, 0]\nspeed = 10\nsize = 1\nlifetime = 9
        trail = { length = 3, segments = 60, width = 1, head = false }\n[[force]]\ntype = 'attractor'\nstrength = 500\nradius = 0.001";
    let ring = gpu.stage(&plain_scene(text), [160, 160], Raster::Auto).frame(4.01);
    assert_near(ring.lit_pixels() as f64, 30.0 * 64.0, 40.0);
}

#[test]
fn stripes_stay_straight_along_a_trail_that_tapers() {
    let halves = RgbaImage::from_fn(64, 64, |_, y| Rgba(if y < 32 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }));
    let text = format!(
        "{PLAIN}{RUNNER}trail = {{ length = 2, segments = 2, width = [9, 0], sprite = 'a.png', head = false }}"
    );
    let scene = scene_with_files(&text, &[("a.png", encoded(halves, ImageFormat::Png))]).unwrap();
    let picture = Gpu::fast().stage(&scene, [160, 160], Raster::Hardware).frame(2.0);
    for x in 40..140 {
        assert_eq!([picture.at(x, 78), picture.at(x, 81)], [[0, 255, 0], [255, 0, 0]], "at {x}");
    }
}

#[test]
fn a_trail_runs_out_where_its_particle_died() {
    let gpu = Gpu::fast();
    let wall = "[[collider]]\ntype = 'plane'\nnormal = [-1, 0, 0]\nkill = true";
    // Each dies at the origin, one second after its birth and in the middle of a step.
    for (lifetime, colliders) in [(1, ""), (9, wall)] {
        let runner = RUNNER.replace("lifetime = 9", &format!("lifetime = {lifetime}"));
        let runner = runner.replace("size = 1", "size = { by_speed = [0, 1], speeds = [7, 8] }");
        let text =
            format!("step_rate = 7.5\n{runner}trail = {{ length = 0.75, width = 1, head = false }}\n{colliders}");
        let mut stage = gpu.stage(&plain_scene(&text), [160, 160], Raster::Auto);
        for (dt, length) in [(1.0, 48), (0.125, 40), (0.5, 8), (0.2, 0)] {
            let picture = stage.frame(dt);
            assert_eq!(Vec::from_iter((0..160).filter(|&x| picture.at(x, 80)[0] > 0)), Vec::from_iter(80 - length..80));
        }
    }
}

#[test]
fn a_reused_slot_never_joins_two_particles() {
    // Each is born far from the last, and runs straight up, so a link between two would be a slanting line.
    let text = "[[emitter]]\nrate = 9\ncapacity = 2\nshape = { type = 'line', start = [-9, -5, 0], end = [9, -5, 0] }\ndirection = [0, 1, 0]
        speed = 30\nsize = 0.25\ntrail = { length = 2, width = 1 }";
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(text), [80, 80], Raster::Auto);
    for _ in 0..30 {
        let (picture, particles) = (stage.frame(0.043), stage.particles());
        let is_behind_one =
            |at: usize| particles.iter().any(|it| ((at % 80) as f32 - 39.5 - 4.0 * it.position.x).abs() <= 0.51);
        assert!(picture.pixels().enumerate().all(|(at, pixel)| pixel == [0; 3] || is_behind_one(at)));
        assert!(particles.is_empty() || picture.lit_pixels() > 0);
    }
}

#[test]
fn trails_and_sprites_blend_in_order_of_depth() {
    let trail = format!("{RUNNER}blend = 'alpha'\ncolor = [0, 1, 0, 0.5]\ntrail = {{ length = 2, width = 1 }}\n");
    let quad = |z: i32, keys: &str| format!("{ONE}size = 30\nblend = 'alpha'\nposition = [0, 0, {z}]\n{keys}\n");
    let text = quad(1, "color = [1, 0, 0, 0.5]\nsprite = 'soft'") + &trail + &quad(-1, "color = [0, 0, 1, 0.5]");
    for raster in [Raster::Hardware, Raster::Compute] {
        let found = Gpu::fast().stage(&plain_scene(&text), [160, 160], raster).frame(1.5).at(80, 80);
        found.iter().zip([0.5, 0.25, 0.125]).for_each(|(&found, expected)| assert_near(linear(found), expected, 0.006));
    }
}

#[test]
fn trails_come_along_when_the_buffers_grow() {
    let gpu = Gpu::fast();
    let scene = plain_scene(&format!("{RUNNER}trail = {{ length = 1 }}"));
    let [mut grown, mut alone] = [(); 2].map(|()| gpu.stage(&scene, [80, 80], Raster::Auto));
    assert!(grown.frame(1.0) == alone.frame(1.0));
    let effect = grown.system.load_effect(&scene).unwrap();
    (0..200).for_each(|_| _ = grown.system.spawn(effect, pavesa::glam::Vec3::Z * 99.0).unwrap());
    assert!(grown.frame(0.1) == alone.frame(0.1));
}

#[test]
fn a_carried_trail_breaks_at_a_jump() {
    let path = [(0.0, -9), (0.5, -5), (0.5, 5), (1.0, 9)]
        .map(|(time, x)| format!("{{ time = {time}, position = [{x}, 0, 0] }},"));
    let text =
        format!("{ONE}space = 'local'\nsize = 1\ntrail = {{ length = 1, width = 1 }}\npath = [{}]", path.concat());
    let picture = Gpu::fast().stage(&plain_scene(&text), [40, 40], Raster::Auto).frame(0.9);
    assert_eq!([6, 20, 34].map(|x| picture.at(x, 20)[0]), [255, 0, 255]);
}
