//! Curves over an effect's time, windows, eased and smooth paths, and `enabled`, against closed forms.

use pavesa::{Particle, Raster, glam::Vec3};
use proptest::prelude::*;

use crate::harness::{Gpu, assert_near, scene, seeded};

/// Checks that frames of an odd length come to the very particles that a seek does, and returns them.
#[track_caller]
pub fn particles_at(gpu: &Gpu, text: &str, time: f64) -> Vec<Particle> {
    let scene = scene(text);
    let mut system = gpu.system(&scene, 0.0);
    while system.time() + 0.037 < time {
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.037));
    }
    system.seek(&gpu.queue, time).unwrap();
    let played = system.read_particles(&gpu.queue).unwrap();
    system.seek(&gpu.queue, 0.0).and_then(|()| system.seek(&gpu.queue, time)).unwrap();
    assert!(system.read_particles(&gpu.queue).unwrap() == played, "a seek differs for\n{text}");
    played
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_rate_gives_the_area_under_its_curve(
        (first, second) in (0.0..900.0f64, 0.0..900.0f64),
        (corner, start, time) in (0.3..2.0f64, 0.0..0.3f64, 0.4..4.0f64),
    ) {
        let text = format!(
            "[[emitter]]\nlifetime = 0.7\nstart = {start}\nrate = {{ over_time = [{first}, {second}], times = [0, {corner}] }}"
        );
        let area = |time: f64| {
            let sloping = time.min(corner);
            sloping * (first + (second - first) * sloping / corner / 2.0) + second * (time - sloping)
        };
        let particles = particles_at(&Gpu::fast(), &text, time);
        assert_near(particles.len() as f64, area(time) - area((time - 0.7).max(start)), 1.5);
        for particle in particles {
            assert_near(particle.id as f64 + 0.5, area((time - f64::from(particle.age)).max(start)) - area(start), 2.0);
        }
    }
}

#[test]
fn values_follow_the_time_of_birth() {
    let ramp = |from, to| format!("{{ over_time = [{from}, {to}], times = [0, 2] }}");
    let text = format!(
        "[[emitter]]\nspeed = {}\nsize = {}\nlifetime = {}\ncolor = {}",
        ramp("1", "5"),
        ramp("2", "0"),
        ramp("0.2", "2.2"),
        ramp("[0, 0, 0]", "[1, 0, 0]")
    );
    let particles = particles_at(&Gpu::baseline(), &text, 1.8);
    // Those born after 0.8 s are still alive.
    assert_near(particles.len() as f64, 100.0, 1.0);
    for particle in particles {
        let born = 1.8 - particle.age;
        assert_near(particle.velocity.length(), 1.0 + 2.0 * born, 1e-4);
        assert_near(particle.size, 2.0 - born, 1e-4);
        assert_near(particle.lifetime, 0.2 + born, 1e-4);
        assert_near(particle.color.0.x, born / 2.0, 1e-4);
    }
}

#[test]
fn children_come_within_a_window_of_their_parents_age() {
    let text =
        "[[emitter]]\nbursts = [{ count = 3 }]\nwhile_alive = { emitter = 'child', rate = 20, from = 0.5, until = 0.8 }
        [[emitter]]\nname = 'child'";
    let particles = particles_at(&Gpu::fast(), text, 1.0);
    let ages: Vec<f32> = particles.iter().filter(|it| it.emitter == 1).map(|it| it.age).collect();
    assert_eq!(ages.len(), 18);
    for (age, tick) in ages.into_iter().zip((0..6u8).cycle()) {
        assert_near(age, 0.5 - (f32::from(tick) + 0.5) / 20.0, 1e-4);
    }
}

#[test]
fn paths_ease_and_curve() {
    let line = "path = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [8, 0, 0] }]";
    let arch = "path = [{ time = 0, position = [0, 0, 0] }, { time = 0.5, position = [0.25, 0, 0] }, \
        { time = 1.5, position = [2.25, 0, 0] }, { time = 2, position = [4, 0, 0] }]\npath_smooth = true";
    type Travel = fn(f32) -> f32;
    let cases: [(String, Travel); 4] = [
        (format!("{line}\npath_ease = 'in'"), |time| 2.0 * time * time),
        (format!("{line}\npath_ease = 'out'"), |time| 8.0 - 2.0 * (2.0 - time).powi(2)),
        (format!("{line}\npath_ease = 'in_out'"), |time| time * time * (6.0 - 2.0 * time)),
        // A smooth path through points of a parabola is that parabola, away from its ends.
        (format!("{arch}\nstart = 0.5\nduration = 1"), |time| time * time),
    ];
    let gpu = Gpu::fast();
    for (keys, place) in cases {
        let particles = gpu.particles(&scene(&format!("[[emitter]]\nspeed = 0\n{keys}")), 1.9);
        assert!(particles.len() >= 100);
        for particle in particles {
            assert!(
                particle.position.abs_diff_eq(Vec3::X * place(1.9 - particle.age), 1e-3),
                "{particle:?} with {keys}"
            );
        }
    }
}

#[test]
fn switching_an_emitter_off_leaves_the_others_as_they_are() {
    let text = |off: usize| {
        let emitters = [
            "on_death = { emitter = 'child' }\nlifetime = 0.3\nblend = 'alpha'",
            "name = 'child'\non_death = { emitter = 'last' }\nlifetime = 0.3",
            "name = 'last'\nrate = 50\ncopies = 2",
            "trail = {}",
        ];
        emitters
            .iter()
            .enumerate()
            .map(|(index, keys)| format!("[[emitter]]\nenabled = {}\n{keys}\n", index != off))
            .collect::<String>()
    };
    let gpu = Gpu::fast();
    let all = gpu.particles(&scene(&text(9)), 1.0);
    // Each copy has a number of its own.
    for (off, gone, unchanged) in
        [(0, &[0, 1][..], &[4][..]), (1, &[1], &[0, 4]), (2, &[2, 3], &[0, 1, 4]), (3, &[4], &[0, 1, 2, 3])]
    {
        let mut stage = gpu.stage(&scene(&text(off)), [16, 16], Raster::Auto);
        stage.submit_frame(1.0);
        let rest = stage.particles();
        assert!(rest.iter().all(|it| !gone.contains(&it.emitter) && all.contains(it)));
        let lost = all.iter().find(|it| unchanged.contains(&it.emitter) && !rest.contains(it));
        assert_eq!(lost, None, "with emitter {off} off");
    }
}
