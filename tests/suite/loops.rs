//! Scenes that loop.

use pavesa::{Particle, Raster, Scene};

use crate::{
    harness::{Gpu, assert_near, plain_scene, scene},
    timing::particles_at,
};

const BUSY: &str = "loop = 0.7
    [[emitter]]
    name = 'parent'
    rate = { over_time = [20, 90], times = [0, 0.7] }
    bursts = [{ count = 5, every = 0.3 }, { time = 0.2, count = 3 }]
    rate_by_distance = 3
    path = [{ time = 0, position = [0, 0, 0] }, { time = 0.3, position = [2, 0, 0] }]
    path_loop = true
    turn = [0, 50, 0]
    lifetime = { min = 0.3, max = 1.9 }
    speed = 4
    size = { over_time = [0.3, 0.9], times = [0, 0.7] }
    trail = { length = 0.4, segments = 6 }
    on_death = { emitter = 'child', count = 2 }
    on_collision = { emitter = 'child' }
    [[emitter]]
    name = 'child'
    lifetime = 0.9
    size = 0.5
    blend = 'alpha'
    wgsl = '''fn update(p: ptr<function, Particle>, dt: f32) { p.velocity.x += random() + time - 0.8; }
    fn shade(f: Fragment) -> vec4f { return vec4f(time, f.seed, 0, 0.5); }'''
    [[force]]
    type = 'curl_noise'
    strength = 9
    drift = [0, 3, 0]
    [[collider]]
    type = 'plane'
    point = [0, -2, 0]
    color = '#888'";

/// Ids repeat from loop to loop, so they do not settle the order.
fn in_order(mut particles: Vec<Particle>) -> Vec<Particle> {
    particles.sort_by_key(|it| (it.emitter, it.id, it.age.to_bits()));
    particles
}

#[test]
fn the_picture_repeats_exactly_from_time_0() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(BUSY), [96, 96], Raster::Auto);
    for time in [0.0, 0.25] {
        let [first, second, late] = [0.0, 0.7, 700.0].map(|later| {
            stage.system.seek(&gpu.queue, time + later).unwrap();
            (stage.frame(0.0), in_order(stage.particles()))
        });
        assert!(first.1.len() > 200 && first.0.primary_areas()[1] > 0);
        assert!(first == second && first == late, "at {time}");
    }
    particles_at(&gpu, BUSY, 1.5);
}

#[test]
fn a_rate_is_rounded_to_whole_births_and_stays_even_across_the_seam() {
    let text = "loop = 2\n[[emitter]]\nrate = 10.2\nlifetime = 5\n[[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 2";
    let mut particles = Gpu::fast().particles(&scene(text), 0.0);
    assert_eq!(particles.pop().map(|it| (it.emitter, it.age)), Some((1, 0.0)));
    particles.sort_by(|one, other| one.age.total_cmp(&other.age));
    assert_eq!(particles.len(), 50);
    for (particle, older) in particles.iter().zip(0u8..) {
        assert_near(particle.age, 0.05 + 0.1 * f32::from(older), 1e-4);
    }
}

#[test]
fn drifting_noise_does_not_jump_at_the_seam() {
    let text = "loop = 1\n[[emitter]]\nbursts = [{ time = 0.5, count = 50 }]\nlifetime = 0.9\nspeed = 0
        shape = { type = 'ball', radius = 5 }\n[[force]]\ntype = 'curl_noise'\nstrength = 0.01\ndrift = [0.7, 0, 0]";
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(text), 0.0);
    let [before, at, after] = [59.0, 60.0, 61.0].map(|step| {
        system.seek(&gpu.queue, step / 60.0).unwrap();
        system.read_particles(&gpu.queue).unwrap()
    });
    let pushes =
        |from: &[Particle], to: &[Particle]| Vec::from_iter(from.iter().zip(to).map(|(a, b)| b.velocity - a.velocity));
    let (last, first) = (pushes(&before, &at), pushes(&at, &after));
    let change: f32 = last.iter().zip(&first).map(|(a, b)| a.distance(*b)).sum();
    assert!(change < 0.15 * last.iter().map(|push| push.length()).sum::<f32>());
}

#[test]
fn what_cannot_loop_says_so() {
    for (keys, message) in [
        ("liquid = {}", "liquid: cannot loop"),
        ("flock = {}", "flock: cannot loop"),
        ("lifetime = 1e6", "lifetime: cannot loop"),
        ("bursts = [{ time = 2 }]", "is not within the `loop`"),
    ] {
        let error = Scene::from_toml(&format!("loop = 2\n[[emitter]]\n{keys}"), "a.toml").unwrap_err().to_string();
        assert!(error.starts_with("a.toml:3:") && error.contains(message), "{error}");
    }
}
