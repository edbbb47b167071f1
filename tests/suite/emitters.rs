//! Emitters that move, start, stop and repeat, and the shapes that come from meshes.

use pavesa::{Particle, Raster, glam::Vec3};
use proptest::prelude::*;

use crate::harness::{Gpu, assert_near, plain_scene, scene, scene_with_files, seeded};

#[test]
fn streams_are_even_at_any_step_rate_and_behind_a_moving_emitter() {
    let gpu = Gpu::fast();
    let path = "speed = 0\npath = [{ time = 0, position = [100, 0, 0] }, { time = 1, position = [0, 0, 0] }]";
    for step_rate in [10, 60, 240] {
        for (keys, count, gap) in [
            ("rate = 4000\nspeed = 15\ndirection = [1, 0, 0]".to_owned(), 2000, 15.0 / 4000.0),
            (format!("rate = 1000\n{path}"), 500, 0.1),
            (format!("rate_by_distance = 4\n{path}"), 200, 0.25),
        ] {
            let particles = gpu.particles(&scene(&format!("step_rate = {step_rate}\n[[emitter]]\n{keys}")), 0.5);
            assert_eq!(particles.len(), count, "{keys}");
            particles.windows(2).for_each(|pair| assert_near(pair[0].position.x - pair[1].position.x, gap, gap * 0.01));
        }
    }
}

#[test]
fn a_jump_in_a_path_leaves_no_streak_and_gives_no_speed() {
    let text = "[[emitter]]\nrate = 5000\nspeed = 0\ninherit_velocity = 1\npath = [
        { time = 0.51, position = [0, 0, 0] }, { time = 0.51, position = [9, 0, 0] }]";
    for particle in Gpu::fast().particles(&scene(text), 1.0) {
        assert_eq!(
            (particle.position, particle.velocity),
            (Vec3::X * if particle.age > 0.49 { 0.0 } else { 9.0 }, Vec3::ZERO)
        );
    }
}

#[test]
fn a_looping_path_is_the_same_a_day_later() {
    let text = "[[emitter]]\nrate_by_distance = 10\nspeed = 0\nlifetime = 1.5\npath_loop = true\npath = [
        { time = 0, position = [0, 0, 0] }, { time = 0.5, position = [3, 0, 0] }, { time = 2, position = [0, 0, 0] }]";
    let gpu = Gpu::fast();
    let [first, later] = [3.0, 86_403.0].map(|time| gpu.particles(&scene(text), time));
    assert_eq!((first.len(), later.len()), (50, 50));
    for (first, later) in first.iter().zip(later) {
        assert_eq!((first.id + 60 * 43_200, first.position), (later.id, later.position));
    }
}

#[test]
fn a_turning_emitter_aims_and_flings_its_particles() {
    let text = "[[emitter]]\nrate = 200\nposition = [0, 5, 0]\nrotation = [0, 0, 90]\nturn = [0, 90, 0]\ninherit_velocity = 0.5
        shape = { type = 'line', start = [0, -2, 0], end = [0, -2, 0] }\ndirection = [1, 0, 0]\nspeed = 3";
    for Particle { position, velocity, age, .. } in Gpu::fast().particles(&scene(text), 2.0) {
        let arm = (Vec3::X * 2.0).rotate_y((90.0 * (2.0 - age)).to_radians());
        let expected = Vec3::Y * 3.0 + 0.5 * Vec3::Y.cross(arm) * 90f32.to_radians();
        assert!(velocity.abs_diff_eq(expected, 0.01), "{velocity} is not {expected}");
        assert!((position - velocity * age).abs_diff_eq(Vec3::Y * 5.0 + arm, 1e-3));
    }
}

#[test]
fn local_particles_ride_with_their_emitter_between_steps_too() {
    let text = "step_rate = 10\n[[emitter]]\nrate = 20\nspace = 'local'\ndirection = [1, 0, 0]\nspeed = 2
        path = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [0, 0, 80], rotation = [0, 0, 180] }]";
    let particles = Gpu::fast().particles(&scene(text), 0.93);
    assert_eq!(particles.len(), 19);
    for Particle { position, age, .. } in particles {
        let expected = (Vec3::X * 2.0 * age).rotate_z((0.93f32 * 90.0).to_radians()) + Vec3::Z * 0.93 * 40.0;
        assert!(position.abs_diff_eq(expected, 1e-3), "{position} is not {expected}");
    }
}

#[test]
fn a_burst_that_repeats_on_a_step_fires_on_it_an_hour_later_too() {
    let (gpu, scene) = (Gpu::fast(), scene("[[emitter]]\nbursts = [{ count = 7, every = 1 }]\nlifetime = 0.5"));
    for (time, alive) in [(0.0, 7), (0.99, 0), (1.0, 7), (3599.99, 0), (3600.0, 7)] {
        assert_eq!(gpu.particles(&scene, time).len(), alive, "at {time}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Against a list of every birth, which also gives the ids.
    #[test]
    fn start_duration_and_repeats_give_the_births_that_a_list_does(
        step_rate in 5u32..100,
        (start, duration, time) in (0.0..1.0f64, 0.1..3.0f64, 0.0..4.0f64),
        rate in 0.0..200.0f64,
        bursts in prop::collection::vec((0.0..1.0f64, 1usize..20, 0.004..0.6f64, 1u32..40), 0..3),
    ) {
        let listed = bursts.iter().map(|(time, count, every, times)| format!("{{ time = {time}, count = {count}, every = {every}, times = {times} }},"));
        let text = format!(
            "step_rate = {step_rate}\n[[emitter]]\nstart = {start}\nduration = {duration}\nrate = {rate}\nlifetime = 0.8\nbursts = [{}]",
            listed.collect::<String>(),
        );
        let fired = bursts.iter().flat_map(|&(time, count, every, times)| (0..times).flat_map(move |n| vec![time + every * f64::from(n); count]));
        let births: Vec<f64> = (0..1000).map(|n| (f64::from(n) + 0.5) / rate).chain(fired).filter(|&it| it < duration).collect();
        let mut expected: Vec<f64> = births.iter().map(|birth| time - start - birth).filter(|age| (0.0..0.8).contains(age)).collect();
        let particles = Gpu::fast().particles(&scene(&text), time);
        let mut found: Vec<f64> = particles.iter().map(|particle| particle.age.into()).collect();
        expected.sort_by(f64::total_cmp);
        found.sort_by(f64::total_cmp);
        prop_assert_eq!(found.len(), expected.len());
        prop_assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4));
        prop_assert!(particles.iter().all(|particle| particle.id < births.len() as u64));
    }
}

#[test]
fn lines_cones_surfaces_and_clouds_are_filled_evenly() {
    let files = [
        ("two.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 5\nv 0 1 5\nv 3 0 5\nf 1 2 3\nf 4 5 6"),
        ("cloud.obj", "v 1 2 3 1 0 0\nv 4 5 6 0 0 1"),
    ];
    let gpu = Gpu::fast();
    let share = |shape: &str, test: fn(&Particle) -> bool| {
        let text = format!("[[emitter]]\nbursts = [{{ count = 20000 }}]\ncolor = [2, 2, 2]\nshape = {{ {shape} }}");
        gpu.particles(&scene_with_files(&text, &files).unwrap(), 0.0).iter().filter(|it| test(it)).count() as f64
            / 20_000.0
    };
    let line = "type = 'line', start = [0, 1, 0], end = [4, 1, 0]";
    assert_near(share(line, |it| it.position.x < 1.0 && it.position.y == 1.0), 0.25, 0.012);
    let cone = "type = 'cone', radius = 1, height = 2";
    assert_near(share(cone, |it| it.position.y < 1.0), 0.125, 0.01);
    assert_near(share(cone, |it| it.position.x.hypot(it.position.z) < it.position.y / 4.0), 0.25, 0.012);

    let surface = "type = 'mesh', mesh = 'two.obj'";
    assert_near(share(surface, |it| it.position.z < 1e-4 && it.velocity.z > 0.999), 0.25, 0.012);
    assert_near(
        share(surface, |it| it.velocity.z < -0.999 && it.position.x / 3.0 + it.position.y < 0.5),
        0.75 / 4.0,
        0.012,
    );
    assert_near(
        share("type = 'mesh', mesh = 'cube', size = 3.4641", |it| (it.position.abs().max_element() - 1.0).abs() < 1e-4),
        1.0,
        0.0,
    );
    let is_blue = |it: &Particle| {
        it.position.abs_diff_eq(Vec3::new(4.0, 5.0, 6.0), 1e-5) && it.color.0.truncate() == Vec3::Z * 2.0
    };
    assert_near(share("type = 'points', mesh = 'cloud.obj'", is_blue), 0.5, 0.012);
}

#[test]
fn weights_choose_and_speed_colours_and_sizes() {
    let text = "[[emitter]]\nbursts = [{ count = 8000 }]\nmesh = ['cube', 'crystal', 'octahedron']\nmesh_weights = [3, 0, 1]
        speed = { min = 0, max = 8 }\nlifetime = { palette = [1, 2], weights = [9, 1] }
        color = { by_speed = [[0, 0, 0], [1, 0, 0], [1, 1, 0]], speeds = [2, 6] }\nsize = { by_speed = [1, 2], speeds = [0, 4] }";
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(text), [64, 64], Raster::Hardware);
    stage.frame(0.0);
    let counts: Vec<u32> =
        stage.draws().iter().filter(|draw| !draw.late).map(|draw| draw.args.instance_count).collect();
    assert!(counts[0].abs_diff(6000) < 150 && counts[1] == 0 && counts[0] + counts[2] == 8000, "{counts:?}");
    assert_near(stage.particles().iter().filter(|it| it.lifetime == 2.0).count() as f64, 800.0, 100.0);
    for Particle { velocity, color, size, .. } in stage.particles() {
        assert_near(color.0.x + color.0.y, (velocity.length() / 2.0 - 1.0).clamp(0.0, 2.0), 1e-4);
        assert_near(size, (1.0 + velocity.length() / 4.0).min(2.0), 1e-4);
    }
}

#[test]
fn a_spin_curve_turns_by_the_area_under_it() {
    let gpu = Gpu::fast();
    let picture = |spin: &str| {
        let text =
            format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nspeed = 0\nsize = 10\nlifetime = 2\nspin = {spin}");
        gpu.stage(&plain_scene(&text), [96, 96], Raster::Hardware).frame(1.5)
    };
    // 20 degrees in the first second, and 15 in the next half.
    let curved = picture("{ min = 40, max = 40, over_life = [0, 1, 0] }");
    curved.assert_matches(&picture("23.3333"));
    assert!(curved != picture("28"));
}

#[test]
fn a_particle_at_rest_keeps_its_looks() {
    let text = "[[emitter]]\nbursts = [{ count = 50 }]\nspeed = 200\nlifetime = 9\nsize = { min = 1, max = 3 }
        color = { min = '#f00', max = '#00f' }\nmesh = ['cube', 'crystal']\n[[force]]\ntype = 'drag'\ncoefficient = 50";
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(text), [64, 64], Raster::Auto);
    let looks = |particles: Vec<Particle>| particles.iter().map(|it| (it.size, it.color)).collect::<Vec<_>>();
    let at_birth = looks(stage.particles());
    assert!(stage.frame(1.0) == stage.frame(3.0) && looks(stage.particles()) == at_birth);
}

#[test]
fn wind_and_vector_fields_follow_their_closed_forms() {
    // Two cells along x, in a box from 0 to 4, as Windows would save it.
    let files = [("a.fga", "\u{feff}2,1,1,\r\n0,-9,-9,\r\n4,9,9,\r\n0,2,0,\r\n0,6,0,\r\n")];
    let gpu = Gpu::fast();
    let velocities = |force: &str| {
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = 1 }}]\nspeed = 0\ncopies = 4\nposition = [2.75, 0, 0]\ncopy_spacing = [1.5, 0, 0]\n[[force]]\n{force}"
        );
        gpu.particles(&scene_with_files(&text, &files).unwrap(), 0.5).into_iter().map(|it| it.velocity)
    };
    let caught_up = 1.0 - (-1.5f32).exp();
    for (force, direction, expected) in [
        ("type = 'wind'\nvelocity = [0, 0, 4]\ncoefficient = 3", Vec3::Z * caught_up, [4.0; 4]),
        ("type = 'vector_field'\nfile = 'a.fga'\nstrength = 2", Vec3::Y, [2.0, 4.0, 6.0, 0.0]),
        ("type = 'vector_field'\nfile = 'a.fga'\nfollow = 3", Vec3::Y * caught_up, [2.0, 4.0, 6.0, 0.0]),
        (
            "type = 'vector_field'\nfile = 'a.fga'\nposition = [1, 0, 0]\nscale = 2\nrotation = [90, 0, 0]",
            Vec3::Z / 2.0,
            [0.0, 2.0, 2.5, 4.0],
        ),
    ] {
        assert!(
            velocities(force).zip(expected).all(|(found, speed)| found.abs_diff_eq(direction * speed, 1e-3)),
            "{force}"
        );
    }
}

#[test]
fn every_birth_inherits_the_speed_of_its_own_leg_of_the_path() {
    let path = "[{ time = 0, position = [0, 0, 0] }, { time = 0.5, position = [50, 0, 0] },
        { time = 0.5, position = [0, 9, 0] }, { time = 1, position = [0, 9, 20] }]";
    let text = format!(
        "[[emitter]]\nrate = 1000\nlifetime = 9\nspeed = 0\ninherit_velocity = 1\npath_loop = true\npath = {path}"
    );
    let particles = Gpu::fast().particles(&scene(&text), 2.0);
    assert_eq!(particles.len(), 2000);
    for particle in particles {
        let expected = if particle.id % 1000 < 500 { Vec3::X * 100.0 } else { Vec3::Z * 40.0 };
        assert!(particle.velocity.abs_diff_eq(expected, 0.01), "{particle:?}");
    }
}
