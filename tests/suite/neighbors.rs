//! The search for neighbours, seen through custom WGSL and checked against brute force.

use pavesa::{Crowding, Particle, Scene, Transform, glam::Vec3};

use crate::harness::*;

/// Each particle's red is its count of neighbours, and its green a sum that depends on which they are.
const CENSUS: &str = "
    fn update(p: ptr<function, Particle>, dt: f32) {
        var seen = vec2u();
        for (var other = first_neighbor(); other.found; other = next_neighbor()) {
            seen += vec2u(1, (other.id * 7919 + other.emitter * 104729) % 1021);
        }
        p.color = vec4f(vec2f(seen), 0, 1);
    }";

fn still(keys: &str, birth: &str) -> String {
    format!(
        "[[emitter]]\nspeed = 0\n{keys}\nwgsl = '''{CENSUS}\nfn birth(p: ptr<function, Particle>) {{ {birth} }}'''\n"
    )
}

fn cloud(count: u32, edge: f32, keys: &str) -> String {
    let shape = format!("shape = {{ type = 'box', size = [{edge}, {edge}, {edge}] }}");
    still(&format!("bursts = [{{ count = {count} }}]\n{shape}\n{keys}"), "")
}

/// Returns the mean count, so that a test can show that there was something to find.
#[track_caller]
fn assert_brute_force(particles: &[Particle], radius: impl Fn(&Particle, &Particle) -> f32) -> f32 {
    for own in particles {
        let is_near = |other: &&Particle| {
            *other != own && own.position.distance_squared(other.position) < radius(own, other).powi(2)
        };
        let marks = particles.iter().filter(is_near).map(|it| (it.id as u32 * 7919 + it.emitter * 104_729) % 1021);
        let expected = (marks.clone().count() as f32, marks.sum::<u32>() as f32);
        assert_eq!((own.color.0.x, own.color.0.y), expected, "{own:?}");
    }
    particles.iter().map(|it| it.color.0.x).sum::<f32>() / particles.len() as f32
}

#[test]
fn neighbours_equal_brute_force_anywhere() {
    let places = ["[0, 0, 0]", "[-300, -7, -1e4]", "[4096, 2e5, -4096]"];
    let text: String =
        places.map(|at| cloud(900, 5.0, &format!("neighbor_radius = 0.9\nposition = {at}"))).into_iter().collect();
    assert!(assert_brute_force(&Gpu::baseline().particles(&scene(&text), 0.05), |_, _| 0.9) > 15.0);
}

#[test]
fn neighbours_on_cell_borders_equal_brute_force() {
    // Half a radius apart, around the origin: every other one is on a border, and some are exactly a radius away.
    let lattice = "p.position = vec3f(vec3u(p.id, p.id / 11, p.id / 121) % 11) * 0.25 - 1.25;";
    let text = still("bursts = [{ count = 1331 }]\nneighbor_radius = 0.5", lattice);
    let particles = Gpu::fast().particles(&scene(&text), 0.05);
    assert_brute_force(&particles, |_, _| 0.5);
    assert_eq!(particles.iter().map(|it| it.color.0.x).fold(0.0, f32::max), 26.0);
}

#[test]
fn a_row_longer_than_the_table_wraps_round_it() {
    let text = still(
        "bursts = [{ count = 4000 }]\nneighbor_radius = 1",
        "p.position.x = f32(p.id / 2) * 2.5 + f32(p.id % 2) * 0.75;",
    );
    assert_eq!(assert_brute_force(&Gpu::fast().particles(&scene(&text), 0.05), |_, _| 1.0), 1.0);
}

#[test]
fn emitters_of_one_group_feel_each_other_across_pools_and_radii() {
    let text = [
        cloud(300, 4.0, "neighbor_radius = 1"),
        cloud(300, 4.0, "neighbor_radius = 0.6\nblend = 'add'"),
        cloud(300, 4.0, "neighbor_radius = 1\ngroup = 'apart'\nblend = 'alpha'\nmesh = 'cube'"),
        "[[emitter]]\nbursts = [{ count = 500 }]\nspeed = 0\nblend = 'alpha'\nmesh = 'cube'".to_owned(),
    ];
    let mut particles = Gpu::baseline().particles(&scene(&text.concat()), 0.05);
    particles.retain(|it| it.emitter < 3);
    let radius = |own: &Particle, other: &Particle| match (own.emitter, other.emitter) {
        (0, 0 | 1) | (2, 2) => 1.0,
        (1, 0 | 1) => 0.6,
        _ => 0.0,
    };
    assert!(assert_brute_force(&particles, radius) > 10.0);
}

#[test]
fn spawned_effects_keep_to_themselves_at_their_own_scale() {
    let gpu = Gpu::baseline();
    let mut system = gpu.system(&Scene::default(), 0.0);
    let effect = system.load_effect(&scene(&cloud(300, 4.0, "neighbor_radius = 1"))).unwrap();
    system.spawn(effect, Vec3::ZERO).unwrap();
    let large = system.spawn(effect, Transform { scale: 2.0, ..Transform::IDENTITY }).unwrap();
    (0..4).for_each(|_| gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 1.0 / 60.0)));
    let radius = |own: &Particle, other: &Particle| match own.effect == other.effect {
        true if own.effect == large => 2.0,
        together => f32::from(together),
    };
    assert!(assert_brute_force(&system.read_particles(&gpu.queue).unwrap(), radius) > 10.0);
}

#[test]
fn a_pile_is_exact_up_to_the_limit_and_then_sampled_and_reported() {
    let gpu = Gpu::fast();
    let pile = |count| {
        let system = gpu.system(&scene(&cloud(count, 0.0, "neighbor_radius = 1")), 0.04);
        (system.read_particles(&gpu.queue).unwrap(), system.read_crowding(&gpu.queue).unwrap().unwrap())
    };
    let (particles, crowding) = pile(Crowding::EXACT_UP_TO);
    assert_brute_force(&particles, |_, _| 1.0);
    assert_eq!((crowding.fullest_cell, crowding.was_sampled()), (Crowding::EXACT_UP_TO, false));

    let (particles, crowding) = pile(5000);
    assert_eq!((crowding.fullest_cell, crowding.was_sampled()), (5000, true));
    assert!(particles.iter().all(|it| (256.0..=768.0).contains(&it.color.0.x)));
    assert_eq!(particles, pile(5000).0);
}

#[test]
fn the_benchmark_reports_sampling() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pile.toml"), cloud(1000, 0.0, "neighbor_radius = 1")).unwrap();
    let arguments = ["pile.toml", "--benchmark", "--json", "--frames", "2", "--size", "16x16"];
    let report: serde_json::Value = serde_json::from_str(&finish(&mut pavesa(folder.path(), arguments), 0).0).unwrap();
    assert_eq!(report["neighbors"], serde_json::json!({ "fullest_cell": 1000, "exact_up_to": 256, "sampled": true }));
}

#[test]
fn playing_and_seeking_give_the_same_bits() {
    // The lives are short, so the dead matter only through what they did to the living.
    let text =
        "[[emitter]]\nrate = 600\nlifetime = 0.1\nflock = {}\n[[emitter]]\nrate = 600\nlifetime = 0.1\nliquid = {}";
    let (gpu, scene) = (Gpu::fast(), scene(text));
    let mut system = gpu.system(&scene, 0.0);
    for dt in [0.05, 0.125, 0.025, 0.1] {
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, dt));
    }
    let played = system.read_particles(&gpu.queue).unwrap();
    assert_eq!(played.len(), 120);
    system.seek(&gpu.queue, 0.1).unwrap();
    system.seek(&gpu.queue, 0.3).unwrap();
    assert_eq!(played, system.read_particles(&gpu.queue).unwrap());
    assert_eq!(played, gpu.particles(&scene, 0.3));
}

#[test]
fn mistakes_name_their_key_and_cause() {
    let searching = format!("wgsl = '''{CENSUS}'''");
    for (keys, expected) in [
        ("flock = {}\nliquid = {}", "a flock or a liquid, not both"),
        ("flock = { min_speed = 9 }", "is above max_speed"),
        ("flock = { cohesoin = 1 }", "`cohesion`"),
        ("neighbour_radius = 1", "`neighbor_radius`"),
        ("group = 'fish'", "needs `flock`, `liquid` or `neighbor_radius`"),
        (&searching, "looks for neighbours"),
        ("liquid = { spacing = 0 }", "must be above 0"),
        ("liquid = { viscosity = 1e6 }", "steps a second"),
        ("liquid = {}\n[[emitter]]\nliquid = { spacing = 0.2 }", "give both one `spacing`"),
    ] {
        let message = Scene::from_toml(&format!("[[emitter]]\n{keys}"), "test").unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
