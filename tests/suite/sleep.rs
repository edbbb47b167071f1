//! Bounds, and effects that sleep out of sight.

use pavesa::{
    Raster, Transform,
    glam::{Quat, Vec3, vec3},
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{harness::*, screen::wait_until};

const FIREWORK: &str =
    "[[emitter]]\nrate = 20\nspeed = 4\nlifetime = 0.5\nsize = 0.4\nblend = 'add'\ntrail.length = 0.2
    on_death = { emitter = 'stars', count = 5, inherit_velocity = 1 }
    [[emitter]]\nname = 'stars'\nlifetime = 0.6\nsize = 0.3\nblend = 'add'\n[[force]]\ntype = 'gravity'";

#[test]
fn no_particle_leaves_its_bounds() {
    let parts = [
        "[[force]]\ntype = 'gravity'\nstrength = { parameter = 'heat' }",
        "[[force]]\ntype = 'drag'\ncoefficient = 3",
        "[[force]]\ntype = 'wind'\nvelocity = [9, 0, 0]\ncoefficient = 2",
        "[[force]]\ntype = 'curl_noise'\nstrength = 9\nscale = 30",
        "[[force]]\ntype = 'attractor'\nstrength = -9\nfalloff = 0",
        "[[collider]]\ntype = 'plane'\npoint = [0, 40, 0]\nrestitution = 1",
        "[[collider]]\ntype = 'sphere'\ncenter = [60, 0, 0]\ninside = true",
    ];
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene("[[collider]]\ntype = 'plane'\npoint = [0, -30, 0]"), 0.0);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut handles = Vec::new();
    let mut has_collider = Vec::new();
    for kind in 0..12 {
        let chosen: Vec<_> = parts.into_iter().filter(|_| random.random_bool(0.3)).collect();
        let text = format!(
            "parameters.heat = 1\n[[emitter]]\nname = 'a'\nrate = 40\nlifetime = 0.5\ninherit_velocity = {}\nposition = [1, 2, 0]
            shape.type = 'box'\nspeed = {{ value = 4, parameter = 'heat' }}\non_death = {{ emitter = 'b', inherit_velocity = 1 }}
            [[emitter]]\nname = 'b'\nlifetime = 0.4\n{}",
            kind % 2,
            chosen.join("\n"),
        );
        let effect = system.load_effect(&scene(&text)).unwrap();
        let height = if kind % 3 == 0 { -90.0 } else { 0.0 };
        let place = Transform { rotation: Quat::from_rotation_x(kind as f32), position: Vec3::Y * height, scale: 1.5 };
        handles.extend([(); 3].map(|()| system.spawn(effect, place).unwrap()));
        has_collider.extend(handles.iter().rev().take(3).filter(|_| text.contains("collider")).copied());
    }
    let mut fullest: f32 = 0.0;
    for frame in 0..30 {
        for &handle in &handles {
            let mut effect = system.effect(handle).unwrap();
            let place = Transform { position: effect.transform().position + vec3(4.0, 0.0, 1.0), ..effect.transform() };
            match random.random_range(0..if frame < 12 { 30 } else { 3000 }) {
                0 => effect.move_to(place).unwrap(),
                1 => effect.teleport(place).unwrap(),
                2 => effect.burst_at("a", 9, Vec3::Z * 70.0).unwrap(),
                3 => effect.set_parameter("heat", random.random_range(0.0..3.0_f32)).unwrap(),
                _ => {}
            }
        }
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.11));
        for particle in system.read_particles(&gpu.queue).unwrap() {
            let Some((center, radius)) = system.effect(particle.effect).unwrap().bounds() else {
                // Born inside one of two endless solids.
                assert!(has_collider.contains(&particle.effect));
                continue;
            };
            assert!(particle.position.distance(center) < radius, "{particle:?} is outside {radius} m of {center}");
            fullest = fullest.max(particle.position.distance(center) / radius);
        }
    }
    assert!(fullest > 0.6, "the bounds are {fullest} full");
}

#[test]
fn an_effect_that_wakes_looks_as_if_it_had_never_stopped() {
    let gpu = Gpu::fast();
    let [mut sleepy, mut restless] = [(); 2].map(|()| gpu.stage(&plain_scene(""), [96, 96], Raster::Auto));
    for stage in [&mut sleepy, &mut restless] {
        let effect = stage.system.load_effect(&scene(FIREWORK)).unwrap();
        for place in [Vec3::ZERO, Vec3::Z * 200.0] {
            stage.system.spawn(effect, place).unwrap();
        }
    }
    let mut play = |target: Vec3, frames: u32| {
        for stage in [&mut sleepy, &mut restless] {
            (stage.viewpoint.position, stage.viewpoint.target) = (target.lerp(Vec3::Z * 100.0, 0.1), target);
        }
        sleepy.system.sleep_unless_seen_by(Some(&[sleepy.camera()]));
        for _ in 0..frames {
            sleepy.submit_frame(0.21);
            restless.submit_frame(0.21);
        }
        let picture = sleepy.frame(0.0);
        let awake = sleepy.particles();
        assert!(!awake.is_empty() && awake.iter().all(|it| it.position.distance(target) < 20.0));
        assert!(awake.iter().eq(restless.particles().iter().filter(|it| it.effect == awake[0].effect)));
        picture.assert_matches(&restless.frame(0.0));
    };
    play(Vec3::ZERO, 12);
    play(Vec3::Z * 200.0, 9);
    play(Vec3::ZERO, 9);
}

#[test]
fn what_no_view_can_see_takes_no_pass_and_a_sleeper_obeys_code() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(""), [32, 32], Raster::Auto);
    let effect = stage
        .system
        .load_effect(&scene(&format!("{FIREWORK}\n[[emitter]]\nname = 'shot'\nrate = 0\nsize = 3")))
        .unwrap();
    let handle = stage.system.spawn(effect, Vec3::Z * 200.0).unwrap();
    stage.submit_frame(0.0);
    stage.submit_frame(0.5);
    assert!(stage.draws().is_empty() && stage.particles().len() >= 10);

    stage.system.sleep_unless_seen_by(Some(&[stage.camera()]));
    stage.submit_frame(0.0);
    assert!(stage.system.effect(handle).unwrap().is_asleep() && stage.particles().is_empty());
    stage.system.effect(handle).unwrap().burst_at("shot", 7, Vec3::ZERO).unwrap();
    assert!(stage.frame(0.1).lit_pixels() > 0);
    assert_eq!(stage.particles().iter().filter(|particle| particle.emitter == 2).count(), 7);

    // One that has a program or events has no bounds, or would be missed.
    for keys in ["events = 'death'", "wgsl = 'fn update(p: ptr<function, Particle>, dt: f32) {}'"] {
        let effect = stage.system.load_effect(&scene(&format!("[[emitter]]\n{keys}"))).unwrap();
        let handle = stage.system.spawn(effect, Vec3::Z * 200.0).unwrap();
        stage.submit_frame(0.1);
        assert!(!stage.system.effect(handle).unwrap().is_asleep());
    }
}

#[test]
fn a_sleeper_that_code_moves_leaves_its_particles_where_it_slept() {
    let gpu = Gpu::fast();
    let [asleep_at, moved_to] = [Vec3::Z * 200.0, vec3(10.0, 0.0, 200.0)];
    for jumps in [false, true] {
        let mut stage = gpu.stage(&plain_scene(""), [8, 8], Raster::Auto);
        let effect = stage.system.load_effect(&scene("[[emitter]]\nrate = 100\nlifetime = 1\nspeed = 0")).unwrap();
        let handle = stage.system.spawn(effect, asleep_at).unwrap();
        stage.system.sleep_unless_seen_by(Some(&[stage.camera()]));
        for _ in 0..10 {
            stage.submit_frame(0.2);
        }
        let mut sleeper = stage.system.effect(handle).unwrap();
        assert!(sleeper.is_asleep());
        if jumps { sleeper.teleport(moved_to) } else { sleeper.move_to(moved_to) }.unwrap();
        stage.submit_frame(0.1);

        let particles = stage.particles();
        let count_at = |place: Vec3| particles.iter().filter(|it| it.position.distance(place) < 1e-3).count() as f32;
        assert_near(count_at(asleep_at), 90.0, 2.5);
        assert_near(count_at(moved_to), if jumps { 10.0 } else { 0.0 }, 2.5);
    }
}

#[test]
fn bounds_come_back_once_the_particles_that_were_stirred_have_died() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(""), 0.0);
    let effect = system.load_effect(&scene("[[emitter]]\nlifetime = 0.5")).unwrap();
    let handle = system.spawn(effect, Vec3::ZERO).unwrap();
    let stir = pavesa::Stir { origin: Vec3::X, direction: Vec3::Z, radius: 1.0, strength: 99.0 };
    for (stir, frames, has_bounds) in [(Some(stir), 2, false), (None, 2, false), (None, 8, true)] {
        system.stir(stir).unwrap();
        (0..frames).for_each(|_| gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.2)));
        assert_eq!(system.effect(handle).unwrap().bounds().is_some(), has_bounds);
    }
}

#[test]
fn sleepers_wait_for_another_thread_to_make_their_room() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(""), [8, 8], Raster::Hardware);
    let effect = stage.system.start_loading(scene("[[emitter]]\nrate = 20000\nlifetime = 0.1\nsize = 0"));
    wait_until("it has loaded", || stage.system.is_ready(effect).unwrap());
    stage.system.sleep_unless_seen_by(Some(&[]));
    let handles = [(); 30].map(|()| stage.system.spawn(effect, Vec3::ZERO).unwrap());
    stage.submit_frame(0.0);
    stage.submit_frame(1.0);

    stage.system.sleep_unless_seen_by(None);
    let bytes = stage.system.particle_bytes();
    stage.submit_frame(0.0);
    assert_eq!(stage.system.particle_bytes(), bytes);
    wait_until("all are awake", || {
        stage.submit_frame(0.0);
        handles.iter().all(|&handle| !stage.system.effect(handle).unwrap().is_asleep())
    });
    assert!(stage.system.particle_bytes() > bytes);
    assert_near(stage.particles().len() as f64, 30.0 * 2000.0, 30.0);
}

#[test]
fn where_there_is_no_room_for_all_the_sleepers_some_wake_and_loads_go_on() {
    let gpu = Gpu::baseline();
    let mut system = gpu.system(&scene(""), 0.0);
    // A sorted pool must fit one binding, which holds two of these.
    let effect = system.start_loading(scene("[[emitter]]\nblend = 'alpha'\nrate = 1e6\nlifetime = 1"));
    wait_until("it has loaded", || system.is_ready(effect).unwrap());
    system.sleep_unless_seen_by(Some(&[]));
    let handles = [(); 12].map(|()| system.spawn(effect, Vec3::ZERO).unwrap());

    system.sleep_unless_seen_by(None);
    gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.0));
    let other = system.start_loading(scene("[[emitter]]"));
    wait_until("some are awake", || {
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.0));
        let awake = handles.iter().filter(|&&handle| !system.effect(handle).unwrap().is_asleep()).count();
        system.is_ready(other).unwrap() && (2..12).contains(&awake)
    });
}
