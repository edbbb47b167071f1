//! How many particles are born, and with what values.

use pavesa::{Particle, Scene, glam::Vec3};
use proptest::prelude::*;

use crate::harness::{Gpu, assert_near, plain_scene, scene, seeded};

#[test]
fn fractional_rates_add_up() {
    let gpu = Gpu::fast();
    for (rate, births) in [(0.3, 30), (59.9, 5990)] {
        assert_eq!(
            gpu.particles(&scene(&format!("step_rate = 10\n[[emitter]]\nrate = {rate}\nlifetime = 200")), 100.0).len(),
            births
        );
    }
}

#[test]
fn bursts_fire_once_with_their_exact_count() {
    let gpu = Gpu::fast();
    for count in [1, 63, 65, 257, 1000] {
        let mut system =
            gpu.system(&scene(&format!("[[emitter]]\nbursts = [{{ count = {count} }}]\nlifetime = 1")), 0.0);
        for (time, alive) in [(0.0, count), (0.5, count), (1.0, 0)] {
            system.seek(&gpu.queue, time).unwrap();
            let particles = system.read_particles(&gpu.queue).unwrap();
            assert_eq!(particles.len(), alive, "at {time}");
            particles.iter().for_each(|particle| assert_near(particle.position.length(), time, 1e-4));
        }
    }
}

#[test]
fn past_its_capacity_an_emitter_keeps_the_latest() {
    let text = "[[emitter]]\ncapacity = 100\nlifetime = 1\nbursts = [{ count = 1000 }, { time = 2, count = 1000 }, { time = 2.5, count = 30 }]";
    let gpu = Gpu::fast();
    for (time, alive, young) in [(0.5, 100, 0), (1.5, 0, 0), (2.25, 100, 0), (2.6, 100, 30)] {
        let particles = gpu.particles(&scene(text), time);
        assert_eq!((particles.len(), particles.iter().filter(|it| it.age < 0.2).count()), (alive, young));
    }
}

#[test]
fn ten_thousand_copies_are_all_simulated_each_in_its_place() {
    let text = "[[emitter]]\ncopies = 10000\ncopy_spacing = [1, 0, 2]\nbursts = [{ count = 1 }]\ndirection = [0, 1, 0]";
    let particles = Gpu::fast().particles(&scene(text), 0.5);
    assert_eq!(particles.len(), 10_000);
    for (copy, particle) in (0u32..).zip(particles) {
        let expected = Vec3::new((copy % 100) as f32 - 49.5, 0.5, 2.0 * ((copy / 100) as f32 - 49.5));
        assert!(particle.emitter == copy && particle.position.abs_diff_eq(expected, 1e-4), "{particle:?}");
    }
}

#[test]
fn twins_differ_and_the_seed_decides() {
    let (gpu, twins) = (Gpu::fast(), scene("[[emitter]]\n[[emitter]]"));
    let velocities =
        |scene: &Scene| gpu.particles(scene, 1.0).iter().map(|particle| particle.velocity).collect::<Vec<_>>();
    let first = velocities(&twins);
    assert!(first[..100].iter().all(|velocity| !first[100..].contains(velocity)));
    assert_eq!(first, velocities(&twins));
    assert_ne!(first, velocities(&Scene { seed: 1, ..twins }));
}

#[test]
fn random_values_are_uniform_and_unrelated() {
    let text = "[[emitter]]\nbursts = [{ count = 20000 }]\nshape = { type = 'box' }\ndirection = [1, 0, 0]
        speed = { min = 0, max = 1 }\nlifetime = { min = 1, max = 2 }\nsize = { min = 0, max = 1 }\ncolor = { min = '#000', max = '#fff' }";
    let centred = |it: &Particle| {
        [
            it.position.x,
            it.position.y,
            it.position.z,
            it.velocity.x - 0.5,
            it.lifetime - 1.5,
            it.size - 0.5,
            it.color.0.x - 0.5,
        ]
    };
    let samples: Vec<_> = Gpu::fast().particles(&scene(text), 0.0).iter().map(centred).collect();
    for (a, b) in (0..7).flat_map(|a| (a..7).map(move |b| (a, b))) {
        let correlation = 12.0 * samples.iter().map(|sample| sample[a] * sample[b]).sum::<f32>() / 20_000.0;
        assert_near(correlation, u8::from(a == b), 0.03);
    }
}

#[test]
fn shapes_and_cones_are_filled_evenly() {
    let gpu = Gpu::fast();
    let share = |keys: &str, test: fn(&Particle) -> bool| {
        let particles = gpu.particles(&scene(&format!("[[emitter]]\nbursts = [{{ count = 40000 }}]\n{keys}")), 0.0);
        particles.iter().filter(|particle| test(particle)).count() as f64 / 40_000.0
    };
    assert_near(share("shape = { type = 'ball' }", |it| it.position.length() < 0.5), 0.125, 0.006);
    assert_near(
        share("shape = { type = 'disc' }", |it| it.position.length() < 0.5 && it.position.y == 0.0),
        0.25,
        0.008,
    );
    assert_near(share("shape = { type = 'ring', width = 1 }", |it| it.position.length() < 1.0), 0.375, 0.008);
    assert_near(share("shape = { type = 'sphere', radius = 2 }", |it| it.position.y > 1.0), 0.25, 0.008);
    assert_near(share("shape = { type = 'sphere' }", |it| it.velocity.abs_diff_eq(it.position, 1e-3)), 1.0, 0.0);
    // A cone of 60 degrees has half of its solid angle where the cosine is over 0.75.
    assert_near(share("direction = [0, -2, 0]\nspread = 60", |it| it.velocity.y < -0.75), 0.5, 0.008);
    assert_near(share("direction = [0, -2, 0]\nspread = 60", |it| it.velocity.y < -0.499), 1.0, 0.0);
}

#[test]
fn curves_pass_through_their_keys_and_scale_the_pick() {
    let text = "[[emitter]]\nrate = 200\nlifetime = 1\nsize = { over_life = [0, 1, 0, 1] }\nblend = 'add'
        color = { palette = [[1, 0, 0], [0, 2, 0]], over_life = [[1, 1, 1, 1], [3, 3, 3, 0]], at = [0.25, 0.75] }";
    let particles = Gpu::fast().particles(&scene(text), 1.0);
    for Particle { age, size, color, .. } in &particles {
        assert_near(*size, 1.0 - ((age * 3.0) % 2.0 - 1.0).abs(), 1e-4);
        let along = ((age - 0.25) * 2.0).clamp(0.0, 1.0);
        assert_near(color.0.x + color.0.y / 2.0, 1.0 + 2.0 * along, 1e-4);
        assert_near(color.0.w, 1.0 - along, 1e-4);
    }
    assert_near(particles.iter().filter(|it| it.color.0.x > 0.0).count() as f64, 100.0, 25.0);
}

#[test]
fn scaling_reaches_the_count_at_the_peak() {
    let gpu = Gpu::fast();
    for (keys, peak_time) in [
        ("lifetime = { min = 1, max = 3 }\ncopies = 7", 4.0),
        ("bursts = [{ count = 5 }, { time = 9, count = 20 }]", 9.0),
    ] {
        let mut scene = scene(&format!("[[emitter]]\n{keys}"));
        scene.scale_to(20_000);
        assert_near(gpu.system(&scene, peak_time).count_alive(&gpu.queue).unwrap() as f64, 20_000.0, 200.0);
    }
    assert!(Scene::builtin("vortex").unwrap().peak_particles() > 1e6);
}

proptest! {
    #![proptest_config(seeded(14))]

    /// Against a list of every birth.
    #[test]
    fn rings_hold_every_particle_that_should_be_alive(
        step_rate in 5u32..100,
        rate in 0.0..300.0f64,
        lifetime in 0.005..1.5f64,
        bursts in prop::collection::vec((0.0..3.0f64, 0usize..200), 0..5),
        time in 0.0..3.0f64,
    ) {
        let listed: Vec<_> = bursts.iter().map(|(time, count)| format!("{{ time = {time}, count = {count} }}")).collect();
        let text = format!("step_rate = {step_rate}\n[[emitter]]\nrate = {rate}\nlifetime = {lifetime}\nbursts = [{}]", listed.join(","));
        let births = (0..1000).map(|index| (f64::from(index) + 0.5) / rate).chain(bursts.iter().flat_map(|&(time, count)| vec![time; count]));
        let mut expected: Vec<f64> = births.map(|birth| time - birth).filter(|age| (0.0..lifetime).contains(age)).collect();
        let mut found: Vec<f64> = Gpu::fast().particles(&scene(&text), time).iter().map(|particle| particle.age.into()).collect();
        expected.sort_by(f64::total_cmp);
        found.sort_by(f64::total_cmp);
        prop_assert_eq!(found.len(), expected.len());
        prop_assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4));
    }
}

#[test]
fn the_survivors_of_a_repeating_burst_are_drawn_beside_the_next() {
    let text = "[[emitter]]\nbursts = [{ count = 480, every = 1 }]\nlifetime = { min = 0.05, max = 1.9 }
        speed = 0\nsize = 4\nblend = 'alpha'";
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(text), [16, 16], pavesa::Raster::Hardware);
    stage.frame(0.0);
    for _ in 0..21 {
        stage.submit_frame(0.05);
    }
    let alive = stage.particles().len();
    assert!(alive > 650 && stage.instances() as usize == alive, "{} of {alive}", stage.instances());
}

#[test]
fn births_by_distance_end_with_the_duration() {
    let text = "[[emitter]]\nrate = 0\nrate_by_distance = 10\nduration = 1\nlifetime = 1
        path = [{ time = 0, position = [0, 0, 0] }, { time = 20, position = [20, 0, 0] }]";
    assert_near(scene(text).end_time().unwrap() as f32, 2.0, 0.05);
}
