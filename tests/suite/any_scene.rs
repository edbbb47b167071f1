//! What holds for every valid scene.

use proptest::{prelude::*, sample::select};

use crate::harness::{Gpu, scene, seeded};

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![8 => 0.01..9.0, 1 => select(&[1e-6, 1e4, 1e9][..])]
}

fn vector() -> impl Strategy<Value = String> {
    let signed = || prop_oneof![number(), number().prop_map(|it| -it), Just(0.0)];
    (number(), signed(), signed()).prop_map(|(x, y, z)| format!("[{x}, {y}, {z}]"))
}

/// Some of these lines, with each N a number and each V a vector.
fn some_of(lines: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    let values = (prop::collection::vec(number(), 40), prop::collection::vec(vector(), 40));
    (prop::sample::subsequence(lines, 0..=most), values).prop_map(|(lines, (mut numbers, mut vectors))| {
        let fill = |character| match character {
            'N' => numbers.pop().unwrap().to_string(),
            'V' => vectors.pop().unwrap(),
            _ => character.to_string(),
        };
        (lines.join("\n") + "\n").chars().map(fill).collect()
    })
}

fn emitter() -> impl Strategy<Value = String> {
    const KEYS: &[&str] = &[
        "position = V",
        "path = [{ time = 0, position = V }, { time = N, position = V, rotation = V }]\npath_loop = true\npath_smooth = true",
        "turn = V",
        "space = 'local'",
        "inherit_velocity = N",
        "direction = V\nspread = 40",
        "speed = { min = -1, max = N, over_time = [1, 0], times = [0, N] }",
        "size = { by_speed = [N, 0], speeds = [0, N] }",
        "collision_radius = N",
        "bursts = [{ count = 70, every = N }]",
        "blend = 'alpha'\nribbon = { wander = N }",
        "target = { arrive = N, release = N, turn = V, shape = { type = 'ball', radius = N } }",
        "flock = { radius = N, max_speed = N, avoid_distance = N }",
    ];
    const SHAPES: &[&str] = &[
        "shape = { type = 'cone', radius = N, height = N }",
        "shape = { type = 'line', start = V }",
        "shape = { type = 'mesh', mesh = 'crystal', size = N }",
    ];
    (some_of(KEYS, 8), some_of(SHAPES, 1))
        .prop_map(|(keys, shape)| keys + &shape)
        .prop_map(|text| if text.contains("target") { text.replace("space = 'local'", "") } else { text })
}

const WORLD: &[&str] = &[
    "[[force]]\ntype = 'gravity'\nacceleration = V",
    "[[force]]\ntype = 'wind'\nvelocity = V\ncoefficient = N\nstart = N\nturn = V",
    "[[force]]\ntype = 'attractor'\nstrength = N\nradius = 0.001\nfalloff = 4",
    "[[force]]\ntype = 'vortex'\naxis = V\nstrength = { over_time = [N, 0], times = [0, N] }\nfalloff = 0",
    "[[force]]\ntype = 'curl_noise'\nstrength = N\nscale = N\ndrift = V",
    "[[collider]]\ntype = 'plane'\nnormal = V\nfriction = N",
    "[[collider]]\ntype = 'sphere'\nradius = N\ninside = true\nrestitution = 1",
    "[[collider]]\ntype = 'box'\ncenter = V\nrotation = V\nkill = true\nduration = N",
    "[[collider]]\ntype = 'capsule'\nstart = V\nradius = N\nturn = V\npath = [{ time = 0, position = V }, { time = N, position = V }]",
    "[[collider]]\ntype = 'mesh'\nmesh = 'octahedron'\nsize = N\nresolution = 8",
];

proptest! {
    #![proptest_config(seeded(5))]

    #[test]
    fn state_is_finite_within_capacity_and_the_same_twice(
        (parent, child, world) in (emitter(), emitter(), some_of(WORLD, 6)),
        trigger in select(&["on_death", "on_collision", "while_alive"][..]),
        (step_rate, time, capacity) in (2u32..70, 0.0..2.0f64, 1usize..150),
    ) {
        let text = format!(
            "step_rate = {step_rate}\n[[emitter]]\nrate = 90\nlifetime = {{ min = 0.01, max = 1 }}\ncapacity = {capacity}
            {trigger} = {{ emitter = 'child', count = 2, inherit_color = true }}\n{parent}
            [[emitter]]\nname = 'child'\ncapacity = {capacity}\n{child}{world}"
        );
        // A burst every microsecond would size the children's ring for millions of parents.
        let text = text.replace("every = 0.000001", "every = 0.001");
        let gpu = Gpu::fast();
        let mut system = gpu.system(&scene(&text), time);
        let particles = system.read_particles(&gpu.queue).unwrap();
        let stray = particles.iter().find(|it| !(it.position.is_finite() && it.velocity.is_finite() && it.size.is_finite() && it.color.0.is_finite()));
        prop_assert!(stray.is_none(), "{:?} in\n{}", stray, text);
        // The child has its capacity for its own bursts, and again for its parent's.
        prop_assert!(particles.iter().filter(|it| it.emitter == 0).count() <= capacity && particles.len() <= 3 * capacity);

        system.seek(&gpu.queue, time + 1.0).and_then(|()| system.seek(&gpu.queue, time)).unwrap();
        prop_assert!(system.read_particles(&gpu.queue).unwrap() == particles, "{}", text);
    }
}
