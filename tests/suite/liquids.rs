//! Liquids, against what is known of real ones.

use std::f32::consts::PI;

use pavesa::{Particle, Scene};

use crate::harness::*;

/// Under gravity, in a tank a metre square whose floor is at 0. A particle is a litre.
fn in_tank(emitter: &str) -> Scene {
    let tank = "[[collider]]\ntype = 'box'\ninside = true\ncenter = [0, 10, 0]\nsize = [1, 20, 1]";
    scene(&format!("[[force]]\ntype = 'gravity'\n{tank}\n[[emitter]]\nlifetime = 100\n{emitter}"))
}

fn mean(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(of).sum::<f32>() / particles.len() as f32
}

fn is_in_tank(particle: &Particle) -> bool {
    particle.position.y > 0.0 && particle.position.x.abs() < 0.5 && particle.position.z.abs() < 0.5
}

#[test]
fn a_tank_keeps_its_volume_settles_and_does_not_leak() {
    let block = "position = [0, 0.4, 0]\nshape = { type = 'box', size = [1, 0.8, 1] }\nspeed = 0";
    let particles =
        Gpu::baseline().particles(&in_tank(&format!("liquid = {{}}\nbursts = [{{ count = 800 }}]\n{block}")), 3.0);
    assert_eq!(particles.len(), 800);
    assert!(particles.iter().all(is_in_tank));
    assert_near(2.0 * mean(&particles, |it| it.position.y), 0.8, 0.03 * 0.8);
    // Waves cross it at 2.8 m/s.
    assert!(mean(&particles, |it| it.velocity.length()) < 0.04);
}

#[test]
fn it_comes_to_rest_in_a_bowl_whose_triangles_are_smaller_than_its_cells() {
    let water = "liquid.depth = 0.5\nbursts = [{ count = 216 }]\nshape = { type = 'box', size = [0.6, 0.6, 0.6] }
        speed = 0\nlifetime = 9\n[[force]]\ntype = 'gravity'";
    let bowl = "type = 'mesh'\nmesh = 'sphere'\nsize = 1.1\nresolution = 11\nrestitution = 0";
    let particles = Gpu::fast().particles(&scene(&format!("[[emitter]]\n{water}\n[[collider]]\n{bowl}")), 7.0);
    assert!(mean(&particles, |it| it.velocity.length()) < 0.025);
    // The centroid of a spherical cap that holds 216 litres.
    let (radius, depth) = (0.55, 0.4075f64);
    let centroid = -0.75 * (2.0 * radius - depth).powi(2) / (3.0 * radius - depth);
    assert_near(mean(&particles, |it| it.position.y), centroid, 0.03 * depth);
}

/// Its steps are both shorter and longer than the way to the wall, which are found by different searches.
#[test]
fn neither_it_nor_its_foam_passes_through_a_mesh_at_any_speed() {
    let water = "liquid = { depth = 0.5, foam = {} }\nbursts = [{ count = 125 }]\nlifetime = 9
        shape = { type = 'box', size = [0.3, 0.3, 0.3] }\nspread = 180\nspeed = { min = 0, max = 40 }
        [[force]]\ntype = 'gravity'";
    let shell = "type = 'mesh'\nmesh = 'sphere'\nsize = 1.1\nresolution = 11\nrestitution = 0";
    let particles = Gpu::fast().particles(&scene(&format!("[[emitter]]\n{water}\n[[collider]]\n{shell}")), 0.5);
    assert!(particles.len() > 125 + 20, "{} with the foam", particles.len());
    assert!(particles.iter().all(|it| it.position.length() < 0.55));
}

#[test]
fn births_on_top_of_each_other_do_not_blow_it_up() {
    let at_a_point = "liquid = {}\nposition = [0, 0.5, 0]\nspeed = 0\n";
    let emitters =
        format!("{at_a_point}bursts = [{{ count = 250 }}]\n[[emitter]]\n{at_a_point}rate = 500\nduration = 0.3");
    let gpu = Gpu::fast();
    let mut system = gpu.system(&in_tank(&emitters), 0.0);
    let mut particles = Vec::new();
    for tenth in 1..=15 {
        system.seek(&gpu.queue, f64::from(tenth) / 10.0).unwrap();
        particles = system.read_particles(&gpu.queue).unwrap();
        let energy_as_height = mean(&particles, |it| it.position.y + it.velocity.length_squared() / (2.0 * 9.81));
        assert!(particles.iter().all(is_in_tank) && energy_as_height < 0.52, "{energy_as_height} at {tenth}");
    }
    // The two have mixed into one pool of 400 litres.
    assert_near(2.0 * mean(&particles, |it| it.position.y), 0.4, 0.04);
}

#[test]
fn the_dam_break_front_follows_martin_and_moyce() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(include_str!("../../benches/dam-break/column.toml")), 0.0);
    let measured = include_str!("../../benches/dam-break/martin-moyce.csv").lines().filter(|it| !it.starts_with('#'));
    for (time, expected) in measured.map(|line| line.split_once(',').unwrap()) {
        let (seconds, expected) =
            (time.parse::<f64>().unwrap() / (2.0 * 9.81f64).sqrt(), expected.parse::<f64>().unwrap());
        system.seek(&gpu.queue, seconds).unwrap();
        let mut places: Vec<f32> = system.read_particles(&gpu.queue).unwrap().iter().map(|it| it.position.x).collect();
        places.sort_by(f32::total_cmp);
        let front = f64::from(places[places.len() * 995 / 1000]);
        assert_near(front, expected, 0.15 * expected);
        assert!(front < 1.0 + 2.0 * (9.81f64 * 2.0).sqrt() * seconds, "past Ritter's bound");
    }
}

#[test]
fn a_shear_wave_dies_away_at_the_rate_of_its_viscosity() {
    // Sheets of constant y slide along x. With no slope in the speed at either face, it falls as exp(-ν k² t).
    let birth = "let cell = vec3u(p.id, p.id / 8, p.id / 128) % vec3u(8, 16, 8);
        p.position = (vec3f(cell) + 0.5) * 0.1;
        p.velocity = vec3f(0.01 * cos(p.position.y * 3.14159 / 1.6), 0, 0);";
    let gpu = Gpu::fast();
    let emitter =
        format!("bursts = [{{ count = 1024 }}]\nwgsl = '''fn birth(p: ptr<function, Particle>) {{ {birth} }}'''");
    let particles = gpu.particles(&scene(&format!("[[emitter]]\nliquid = {{ viscosity = 0.3 }}\n{emitter}")), 0.4);
    let left = 200.0 * mean(&particles, |it| it.velocity.x * (it.position.y * PI / 1.6).cos());
    let viscosity = -left.ln() / (0.4 * (PI / 1.6).powi(2));
    // A particle at a face has fewer neighbours to rub on.
    assert_near(viscosity, 0.3 * 0.9, 0.3 * 0.15);
}

#[test]
fn it_reaches_a_drain_and_splashes() {
    let pouring = "liquid = {}\nbursts = [{ count = 100 }]\nposition = [0, 0.5, 0]\nspeed = 0\nshape = { type = 'ball', radius = 0.29 }";
    let splash = "on_collision = { emitter = 'splash' }\n[[emitter]]\nname = 'splash'";
    let drain = "[[force]]\ntype = 'gravity'\n[[collider]]\ntype = 'plane'\nkill = true\nemitters = ['']";
    let particles = Gpu::baseline().particles(&scene(&format!("[[emitter]]\n{pouring}\n{splash}\n{drain}")), 0.6);
    assert!(particles.len() == 100 && particles.iter().all(|it| it.emitter == 1));
}

#[test]
fn scaling_the_count_keeps_the_volume() {
    let mut scene = Scene::builtin("dam-break").unwrap();
    scene.scale_to(8000);
    assert_near(scene.emitters[0].liquid.unwrap().spacing.unwrap(), 0.3, 1e-4);
}

#[test]
fn a_narrow_column_gets_the_substeps_of_its_real_depth() {
    let substeps = |depth: &str, holder: &str| {
        let liquid =
            format!("bursts = [{{ count = 1000 }}]\nposition = [0, 9, 0]\nliquid = {{ spacing = 0.1{depth} }}");
        scene(&format!("[[emitter]]\n{liquid}\n{holder}")).substeps()
    };
    let four = |wall: &dyn Fn(f32, f32) -> String| -> String {
        [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)]
            .map(|(x, z)| format!("[[collider]]\n{}\n", wall(x, z)))
            .concat()
    };
    // Each holds the cubic metre 6.25 m deep.
    for holder in [
        "shape = { type = 'line', start = [0, 0, 0], end = [0, 6.25, 0] }".to_owned(),
        "[[collider]]\ntype = 'box'\nsize = [0.4, 20, 0.4]\ninside = true".to_owned(),
        "[[collider]]\ntype = 'capsule'\nstart = [0, 0, 0]\nend = [0, 20, 0]\nradius = 0.226\ninside = true".to_owned(),
        four(&|x, z| format!("type = 'plane'\npoint = [{}, 0, {}]\nnormal = [{x}, 0, {z}]", -0.2 * x, -0.2 * z)),
        four(&|x, z| format!("type = 'box'\ncenter = [{}, 4, {}]\nsize = [0.4, 8, 0.4]", 0.4 * x, 0.4 * z)),
    ] {
        assert_eq!(substeps("", &holder), substeps(", depth = 6.25", ""), "with {holder}");
    }
    assert!(substeps("", "[[collider]]\ntype = 'plane'") < substeps(", depth = 6.25", ""));
}

#[test]
fn substeps_follow_gravity_however_its_strength_is_given() {
    let substeps = |keys: &str| {
        let water = "[[emitter]]\nbursts = [{ count = 999 }]\nliquid = { spacing = 0.02, depth = 1 }";
        scene(&format!("{water}\n[[force]]\ntype = 'gravity'\n{keys}")).substeps()
    };
    assert_eq!(substeps("strength = 5"), substeps("acceleration = [0, -49.05, 0]"));
    assert!(substeps("strength = 5") > substeps(""));
}
