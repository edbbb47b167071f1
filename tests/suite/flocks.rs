//! Flocking.

use pavesa::{
    Particle, Raster,
    glam::{Vec2, Vec3},
};

use crate::harness::*;

fn flock(keys: &str, more: &str) -> pavesa::Scene {
    let emitter = "bursts = [{ count = 300 }]\nlifetime = 100\nshape = { type = 'ball', radius = 2 }";
    scene(&format!("step_rate = 30\n[[emitter]]\n{emitter}\nflock = {{ {keys} }}\n{more}"))
}

/// The length of the mean heading: near 0 for random ones, and 1 when all agree.
fn order(particles: &[Particle]) -> f32 {
    particles.iter().map(|it| it.velocity.normalize()).sum::<Vec3>().length() / particles.len() as f32
}

/// The mean cosine between the headings of those within a metre.
fn local_order(particles: &[Particle]) -> f32 {
    let pairs = particles.iter().flat_map(|a| particles.iter().map(move |b| (a, b)));
    let near = pairs.filter(|(a, b)| a.id < b.id && a.position.distance(b.position) < 1.0);
    let cosines: Vec<f32> = near.map(|(a, b)| a.velocity.normalize().dot(b.velocity.normalize())).collect();
    assert!(cosines.len() > particles.len() / 2);
    cosines.iter().sum::<f32>() / cosines.len() as f32
}

#[test]
fn alignment_rises_from_random() {
    let (gpu, cage) = (Gpu::fast(), "spread = 180\n[[collider]]\ntype = 'sphere'\nradius = 7\ninside = true");
    let mut system = gpu.system(&flock("", cage), 0.0);
    let start = system.read_particles(&gpu.queue).unwrap();
    assert!(order(&start) < 0.15 && local_order(&start).abs() < 0.1);
    // It splits at the wall and joins up again, so no one moment tells.
    let later = [6.0, 7.0, 8.0, 9.0, 10.0].map(|time| {
        system.seek(&gpu.queue, time).unwrap();
        let particles = system.read_particles(&gpu.queue).unwrap();
        Vec2::new(order(&particles), local_order(&particles))
    });
    assert!((later.iter().sum::<Vec2>() / 5.0).cmpgt(Vec2::new(0.25, 0.85)).all(), "{later:?}");
    assert!(system.read_crowding(&gpu.queue).unwrap().unwrap().fullest_cell < 32);
}

#[test]
fn separation_spreads_and_cohesion_gathers() {
    let gpu = Gpu::fast();
    let width = |keys: &str| {
        let particles = gpu.particles(&flock(&format!("min_speed = 0, {keys}"), "speed = 0"), 1.0);
        particles.iter().map(|it| it.position.length()).sum::<f32>() / 300.0
    };
    let left_alone = width("separation = 0, cohesion = 0");
    assert_near(left_alone, 1.5, 0.1);
    assert!(width("cohesion = 0") > 1.2 * left_alone && width("separation = 0") < 0.8 * left_alone);
}

#[test]
fn speed_limits_hold_under_any_force_and_a_pile_parts() {
    let gpu = Gpu::baseline();
    for force in ["type = 'gravity'\nacceleration = [0, -500, 0]", "type = 'drag'\ncoefficient = 100"] {
        let emitter = "bursts = [{ count = 200 }]\nspeed = 0\nflock = { min_speed = 1, max_speed = 3 }";
        let particles = gpu.particles(&scene(&format!("[[emitter]]\n{emitter}\n[[force]]\n{force}")), 0.5);
        assert!(particles.iter().all(|it| (0.999..3.001).contains(&it.velocity.length())));
        assert!(particles.windows(2).all(|pair| pair[0].position != pair[1].position));
    }
}

#[test]
fn a_flock_turns_from_what_would_kill_it() {
    let gpu = Gpu::fast();
    let ahead =
        "direction = [1, 0, 0]\nspeed = 4\n[[collider]]\ntype = 'sphere'\ncenter = [9, 0, 0]\nradius = 3\nkill = true";
    assert!(gpu.particles(&flock("avoidance = 0", ahead), 4.0).len() < 150);
    assert_eq!(gpu.particles(&flock("", ahead), 4.0).len(), 300);
}

#[test]
fn meshes_face_where_they_go() {
    let gpu = Gpu::fast();
    let picture = |keys: &str| {
        let emitter = "bursts = [{ count = 1 }]\nmesh = 'bird'\nsize = 9\nspeed = 3\ndirection = [1, 1, 0.5]";
        gpu.stage(&plain_scene(&format!("[[emitter]]\n{emitter}\n{keys}")), [64, 64], Raster::Hardware).frame(0.0)
    };
    let flocking = picture("flock = {}");
    flocking.assert_matches(&picture("orientation = 'velocity'"));
    assert!(flocking != picture(""));
}
