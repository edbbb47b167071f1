//! Trajectories against closed forms, and reproducibility.

use pavesa::{Scene, glam::Vec3};

use crate::harness::{Gpu, assert_near, scene};

const THROWN: &str = "[[emitter]]\nrate = 50\nposition = [1, 2, 3]\ndirection = [3, 4, 0]\nspeed = 5\nlifetime = 3
    [[force]]\ntype = 'gravity'\nacceleration = [0, -10, 0]";

#[test]
fn gravity_and_drag_follow_the_closed_form_at_any_step_rate() {
    let gpu = Gpu::fast();
    let (start, velocity, gravity) = (Vec3::new(1.0, 2.0, 3.0), Vec3::new(3.0, 4.0, 0.0), Vec3::NEG_Y * 10.0);
    for (step_rate, drag) in [(60, 0.0), (10, 0.7), (240, 0.7), (10, 4.0), (60, 500.0f32)] {
        let text = format!("step_rate = {step_rate}\n{THROWN}\n[[force]]\ntype = 'drag'\ncoefficient = {drag}");
        let particles = gpu.particles(&scene(&text), 2.0);
        assert_eq!(particles.len(), 100);
        for particle in particles {
            let time = particle.age;
            assert_near(time, 2.0 - (particle.id as f64 + 0.5) / 50.0, 1e-5);
            let (position, velocity) = if drag == 0.0 {
                (start + velocity * time + gravity * time * time / 2.0, velocity + gravity * time)
            } else {
                let (terminal, kept) = (gravity / drag, (-drag * time).exp());
                (
                    start + terminal * time + (velocity - terminal) * (1.0 - kept) / drag,
                    terminal + (velocity - terminal) * kept,
                )
            };
            assert!(particle.position.abs_diff_eq(position, 1e-3), "{particle:?} is not at {position}");
            assert!(particle.velocity.abs_diff_eq(velocity, 1e-3), "{particle:?} is not moving at {velocity}");
        }
    }
}

#[test]
fn an_attractor_holds_a_circular_orbit_and_spares_other_emitters() {
    let text = "[[emitter]]\nname = 'moon'\nbursts = [{ count = 1 }]\nposition = [4, 0, 0]\ndirection = [0, 0, 1]\nspeed = 2\nlifetime = 99
        [[emitter]]\nbursts = [{ count = 1 }]\nposition = [4, 0, 0]\nspeed = 0\nlifetime = 99
        [[emitter]]\nname = 'centred'\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 99
        [[force]]\ntype = 'attractor'\nstrength = 16\nradius = 0.001\nemitters = ['moon', 'centred']";
    let particles = Gpu::fast().particles(&scene(text), 10.0);
    assert!(particles[0].position.abs_diff_eq(4.0 * Vec3::new(5f32.cos(), 0.0, 5f32.sin()), 5e-3), "{particles:?}");
    assert_eq!((particles[1].position, particles[2].position), (Vec3::X * 4.0, Vec3::ZERO));
}

#[test]
fn a_vortex_turns_pulls_and_lifts() {
    let text = "step_rate = 1000\n[[emitter]]\nbursts = [{ count = 1 }]\nposition = [2, 7, 0]\nspeed = 0
        [[force]]\ntype = 'vortex'\nstrength = 6\npull = 4\nlift = 2\nradius = 0.001";
    let acceleration = Gpu::fast().particles(&scene(text), 0.01)[0].velocity / 0.01;
    assert!(acceleration.abs_diff_eq(Vec3::new(-2.0, 1.0, -3.0), 1e-3), "{acceleration}");
}

#[test]
fn curl_noise_has_the_stated_strength_and_no_divergence() {
    // Three probes along each axis at each of 20 places. One short step shows the acceleration there.
    const STEP: f32 = 0.002;
    let mut text = "step_rate = 1000\n[[force]]\ntype = 'curl_noise'\nstrength = 3\n".to_owned();
    for (place, axis) in (0..20).flat_map(|place| Vec3::AXES.map(|axis| (place as f32, axis))) {
        let position = Vec3::new(0.37, -0.61, 0.83) * (place - 10.3);
        text += &format!(
            "[[emitter]]\nbursts = [{{ count = 1 }}]\nspeed = 0\ncopies = 3\nposition = {position}\ncopy_spacing = {}\n",
            axis * STEP
        );
    }
    text += "[[emitter]]\nbursts = [{ count = 5000 }]\nspeed = 0\nshape = { type = 'box', size = [99, 99, 99] }";
    let field: Vec<Vec3> = Gpu::fast().particles(&scene(&text), 0.001).iter().map(|it| it.velocity * 1000.0).collect();

    let (probes, cloud) = field.split_at(180);
    assert_near((cloud.iter().map(|it| it.length_squared()).sum::<f32>() / 5000.0).sqrt(), 3.0, 0.15);
    let slopes = probes
        .chunks(9)
        .map(|at| Vec3::from_array([0, 1, 2].map(|axis| (at[axis * 3 + 2] - at[axis * 3])[axis] / (2.0 * STEP))));
    let (divergence, size) =
        slopes.fold((0.0, 0.0), |sums, it| (sums.0 + it.element_sum().abs(), sums.1 + it.abs().element_sum()));
    assert!(divergence < 0.01 * size, "divergence {divergence} of {size}");
}

fn small_vortex() -> Scene {
    let mut scene = Scene { prewarm: 0.5, ..Scene::builtin("vortex").unwrap() };
    scene.emitters[1].bursts = vec![pavesa::scene::Burst { time: 0.71, count: 20_000, ..Default::default() }];
    scene.scale_to(3000);
    scene
}

#[test]
fn the_frame_rate_does_not_change_the_particles() {
    let (gpu, scene) = (Gpu::fast(), small_vortex());
    let sought = gpu.particles(&scene, 1.0);
    assert!(sought.len() > 500);
    for rate in [24, 60, 144] {
        let mut system = gpu.system(&scene, 0.0);
        for _ in 0..rate {
            gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 1.0 / rate as f32));
        }
        assert!(system.read_particles(&gpu.queue).unwrap() == sought, "at {rate} frames a second");
    }
}

#[test]
fn seeking_gives_what_running_does() {
    let (gpu, scene) = (Gpu::fast(), small_vortex());
    let mut system = gpu.system(&scene, 0.0);
    let at_start = system.read_particles(&gpu.queue).unwrap();
    for _ in 0..20 {
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 1.0));
    }
    assert!(system.read_particles(&gpu.queue).unwrap() == gpu.particles(&scene, 20.0));
    system.seek(&gpu.queue, 0.0).unwrap();
    assert!(system.read_particles(&gpu.queue).unwrap() == at_start);
}

#[test]
fn pictures_between_steps_are_interpolated() {
    let text = "step_rate = 10\n[[emitter]]\nbursts = [{ time = 0.22, count = 1 }, { time = 0.27, count = 1 }]
        direction = [1, 0, 0]\nspeed = 2\nlifetime = 0.1";
    let gpu = Gpu::fast();
    for (time, expected) in [(0.21, &[][..]), (0.25, &[0.06]), (0.31, &[0.18, 0.08]), (0.36, &[0.18]), (0.38, &[])] {
        let particles = gpu.particles(&scene(text), time);
        assert_eq!(particles.len(), expected.len(), "at {time}");
        particles.iter().zip(expected).for_each(|(particle, &x)| assert_near(particle.position.x, x, 1e-5));
    }
}

#[test]
fn a_day_and_four_billion_births_in_streams_are_as_even_as_ever() {
    let text =
        "[[emitter]]\nrate = 60000\nlifetime = 0.1\ndirection = [1, 0, 0]\nspeed = 6\nsize = { min = 0, max = 1 }";
    let particles = Gpu::fast().particles(&scene(text), 86_400.0);
    assert_eq!(particles.len(), 6000);
    assert_eq!(particles.last().unwrap().id, 60_000 * 86_400 - 1);
    particles.windows(2).for_each(|pair| assert_near(pair[0].position.x - pair[1].position.x, 1e-4, 1e-6));
    assert_near(particles.iter().map(|particle| particle.size).sum::<f32>() / 6000.0, 0.5, 0.02);
}
