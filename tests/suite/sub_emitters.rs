//! Children on death, on impact and all through a life.

use pavesa::{Particle, glam::Vec3};

use crate::harness::{ADAPTER, Gpu, assert_near, scene};

fn of_emitter(particles: &[Particle], emitter: u32) -> Vec<Particle> {
    particles.iter().filter(|particle| particle.emitter == emitter).copied().collect()
}

#[test]
fn each_impact_has_one_child_on_the_surface_at_any_step_rate() {
    let gpu = Gpu::fast();
    for (step_rate, response) in
        [30, 60, 144].into_iter().flat_map(|rate| [(rate, "kill = true"), (rate, "restitution = 0")])
    {
        let text = format!(
            "step_rate = {step_rate}\n[[emitter]]\nbursts = [{{ count = 100 }}]\nposition = [0, 3, 0]\nshape = {{ type = 'ball' }}\nlifetime = 9
            on_collision = {{ emitter = 'splash' }}\n[[emitter]]\nname = 'splash'\nspeed = 0\nlifetime = 9
            [[force]]\ntype = 'gravity'\n[[collider]]\ntype = 'plane'\n{response}"
        );
        let (drops, children) = (gpu.particles(&scene(&text), 0.0), of_emitter(&gpu.particles(&scene(&text), 1.5), 1));
        assert_eq!(children.len(), 100, "at {step_rate} with {response}");
        for (Particle { position, velocity, .. }, child) in drops.into_iter().zip(children) {
            let fall = (velocity.y + (velocity.y.powi(2) + 2.0 * 9.81 * position.y).sqrt()) / 9.81;
            assert!(child.position.abs_diff_eq((position + velocity * fall).with_y(0.0), 1e-3), "{child:?}");
            assert_near(child.age, 1.5 - fall, 1e-3);
        }
    }
}

#[test]
fn every_bounce_counts_up_to_the_limit_and_children_leave_the_surface() {
    let text = "[[emitter]]\nname = 'ball'\nbursts = [{ count = 1 }]\nposition = [0, 1.25, 0]\nspeed = 0\nlifetime = 99
        on_collision = [{ emitter = 'all', count = 5 }, { emitter = 'first', limit = 2 }]
        [[emitter]]\nname = 'all'\nlifetime = 99\n[[emitter]]\nname = 'first'\nlifetime = 99
        [[force]]\ntype = 'gravity'\nacceleration = [0, -10, 0]\nemitters = ['ball']
        [[collider]]\ntype = 'plane'\nrestitution = 1\nemitters = ['ball']";
    let particles = Gpu::fast().particles(&scene(text), 8.0);
    assert_eq!([1, 2].map(|emitter| of_emitter(&particles, emitter).len()), [40, 2]);
    assert!(particles.iter().all(|particle| particle.position.y > 0.0));
}

#[test]
fn children_take_over_at_the_moment_place_speed_and_colour_of_a_death() {
    let text = "[[emitter]]\nname = 'shell'\nbursts = [{ count = 300 }]\nspeed = 5\nlifetime = { min = 0.5, max = 1 }
        color = { min = [1, 0, 0], max = [0, 1, 0], over_life = [[1, 1, 1], [3, 3, 3]] }
        on_death = { emitter = 'star', count = 3, inherit_velocity = 0.5, inherit_color = true }
        [[emitter]]\nname = 'star'\nspeed = 0\nblend = 'add'\ncolor = [2, 1, 1]
        [[force]]\ntype = 'gravity'\nacceleration = [0, -10, 0]\nemitters = ['shell']";
    let gpu = Gpu::baseline();
    let (shells, stars) = (gpu.particles(&scene(text), 0.0), gpu.particles(&scene(text), 1.2));
    assert_eq!(stars.len(), 900);
    for star in stars {
        let Particle { velocity, lifetime, color, .. } = shells[star.id as usize / 3];
        let (gained, age) = (Vec3::NEG_Y * 10.0 * lifetime, 1.2 - lifetime);
        let expected = (velocity + gained / 2.0) * lifetime + (velocity + gained) * 0.5 * age;
        assert!(star.position.abs_diff_eq(expected, 1e-3), "{star:?} is not at {expected}");
        assert!(star.color.0.truncate().abs_diff_eq(color.0.truncate() * Vec3::new(6.0, 3.0, 3.0), 1e-3));
    }
    for time in [0.603, 0.75, 0.911] {
        let particles = gpu.particles(&scene(text), time);
        assert_eq!(3 * of_emitter(&particles, 0).len() + of_emitter(&particles, 1).len(), 900);
    }
}

#[test]
fn a_living_parent_leaves_an_even_trail() {
    let gpu = Gpu::fast();
    for (step_rate, rate) in [(10, 200), (60, 60), (60, 30), (240, 10)] {
        let text = format!(
            "step_rate = {step_rate}\n[[emitter]]\nbursts = [{{ time = 0.013, count = 1 }}]\ndirection = [1, 0, 0]\nspeed = 10\nlifetime = 1
            while_alive = {{ emitter = 'smoke', rate = {rate} }}\n[[emitter]]\nname = 'smoke'\nspeed = 0"
        );
        let trail = gpu.particles(&scene(&text), 1.5);
        assert_eq!(trail.len(), rate);
        trail.iter().for_each(|it| assert_near(it.position.x, (it.id as f64 + 0.5) * 10.0 / rate as f64, 1e-3));
    }
}

const NESTED: &str = "[[emitter]]\nrate = 20\ncopies = 2\nlifetime = { min = 0.3, max = 0.6 }\nposition = [0, 0.3, 0]
    on_death = { emitter = 'star', count = 6 }\nwhile_alive = { emitter = 'ash', rate = 20 }
    [[emitter]]\nname = 'star'\nblend = 'alpha'\nlifetime = { min = 0.2, max = 0.5 }\non_death = { emitter = 'ash', count = 20 }\non_collision = { emitter = 'ash' }
    [[emitter]]\nname = 'ash'\nrate = 9\nlifetime = 1\nmesh = 'cube'\n[[collider]]\ntype = 'plane'";

#[test]
fn nested_children_are_the_same_by_seeking_by_running_and_across_chunks() {
    let gpu = Gpu::fast();
    for capacity in ["", "capacity = 50\n"] {
        let scene = scene(&NESTED.replace("rate = 9\n", &format!("rate = 9\n{capacity}")));
        let (sought, mut system) = (gpu.particles(&scene, 6.0), gpu.system(&scene, 0.0));
        (0..144).for_each(|_| gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 1.0 / 24.0)));
        assert!(system.read_particles(&gpu.queue).unwrap() == sought);
        assert!(sought.is_sorted_by(|a, b| (a.emitter, a.id) < (b.emitter, b.id)));
        if capacity.is_empty() {
            assert_near(sought.len() as f64, scene.peak_particles(), 0.1 * scene.peak_particles());
            let mut descriptor = pavesa::baseline_device_descriptor(&ADAPTER);
            descriptor.required_limits.max_storage_buffer_binding_size = 128 << 10;
            assert!(Gpu::open(&descriptor).particles(&scene, 6.0) == sought);
        }
    }
}

#[test]
fn a_long_prewarm_takes_one_lifetime_of_steps() {
    let folder = tempfile::tempdir().unwrap();
    let dispatches = |prewarm: u32| {
        std::fs::write(folder.path().join("a.toml"), format!("prewarm = {prewarm}\n{NESTED}")).unwrap();
        let mut command = crate::harness::pavesa(folder.path(), ["a.toml", "--dump=a.csv", "--time=0"]);
        crate::harness::finish(command.env("RUST_LOG", "wgpu_core=trace"), 0).1.matches("ComputePass::dispatch").count()
    };
    assert!(dispatches(600) == dispatches(3) && dispatches(3) > dispatches(1));
}

#[test]
fn motion_is_inherited_from_the_first_moment_and_through_local_space() {
    let rider = "[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\npath = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [20, 0, 0] }]\n";
    let text = format!(
        "{rider}inherit_velocity = 1\n{rider}space = 'local'\nlifetime = 0.77\non_death = {{ emitter = 'child', inherit_velocity = 1 }}
        [[emitter]]\nname = 'child'\nspeed = 0"
    );
    let particles = Gpu::fast().particles(&scene(&text), 1.5);
    assert!(
        particles.len() == 2 && particles.iter().all(|it| it.position.abs_diff_eq(Vec3::X * 15.0, 0.01)),
        "{particles:?}"
    );
}

#[test]
fn a_small_crowd_loses_no_impact_however_fast_it_bounces() {
    let text = "[[emitter]]\nbursts = [{ count = 100 }]\ndirection = [1, 0, 0]\nspeed = 10\nlifetime = 9\non_collision = { emitter = 'mark' }
        [[emitter]]\nname = 'mark'\nspeed = 0\n[[collider]]\ntype = 'box'\ninside = true\nrestitution = 1";
    assert_eq!(Gpu::fast().particles(&scene(text), 3.0).len(), 2100);
}

#[test]
fn scaling_reaches_the_count_even_with_one_parent() {
    let mut scene = scene(
        "[[emitter]]\nbursts = [{ count = 1 }]\non_death = { emitter = 'star', count = 5000 }\n[[emitter]]\nname = 'star'",
    );
    scene.scale_to(1000);
    assert_eq!(Gpu::fast().particles(&scene, scene.showcase_time()).len(), 1000);
}

#[test]
fn parents_whose_lifetimes_end_together_each_have_their_child() {
    let text = "[[emitter]]\nrate = 100\nduration = 2.9\nlifetime = { over_time = [3, 0.1], times = [0, 2.9] }
        on_death.emitter = 'child'\n[[emitter]]\nname = 'child'\nlifetime = 0.5";
    assert_eq!(of_emitter(&Gpu::fast().particles(&scene(text), 3.2), 1).len(), 290);
}
