//! An emitter added at the end of a file changes no other, unless the scene links them.

use pavesa::{Particle, glam::Vec3};

use crate::harness::*;

const POOL: &str =
    "[[emitter]]\nname = 'pool'\ngroup = 'pool'\nbursts = [{ count = 60 }]\nspeed = 0\nliquid = { spacing = 0.05 }\n";

fn of_first(particles: Vec<Particle>) -> Vec<Particle> {
    let first: Vec<_> = particles.into_iter().filter(|particle| particle.emitter == 0).collect();
    assert!(!first.is_empty());
    first
}

#[test]
fn a_liquid_s_substeps_are_its_own() {
    let gpu = Gpu::fast();
    let wanderer =
        "[[force]]\ntype = 'curl_noise'\ndrift = [1, 0, 0]\n[[emitter]]\nname = 'a'\nrate = 30\nsize = 1\ntrail = {}
        wgsl = 'fn update(p: ptr<function, Particle>, dt: f32) { p.velocity += random() * dt; p.size *= 0.99; }'\n";
    let [alone, beside] = ["", POOL].map(|other| {
        let mut system = gpu.system(&scene(&format!("{wanderer}{other}")), 0.3);
        system.scene().burst("a", 5).unwrap();
        (0..7).for_each(|_| gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.011)));
        of_first(system.read_particles(&gpu.queue).unwrap())
    });
    assert!(alone == beside);
}

#[test]
fn flocks_and_liquids_ignore_other_groups_to_the_bit() {
    let gpu = Gpu::fast();
    let crowd = "[[emitter]]\ngroup = 'crowd'\nbursts = [{ count = 5000 }]\nshape = { type = 'ball', radius = 6 }\nflock = {}\n";
    for own in ["flock = {}\nshape = { type = 'ball' }", "liquid = {}\nspeed = 0"] {
        let own = format!("[[emitter]]\nbursts = [{{ count = 150 }}]\n{own}\n");
        // With a stranger in both, so that they run the same shaders.
        let [few, many] = ["count = 1", "count = 5000"].map(|count| {
            let text = format!("{own}{}{POOL}", crowd.replace("count = 5000", count));
            of_first(gpu.particles(&scene(&text), 0.1))
        });
        assert!(few == many, "with {own}");
    }
}

#[test]
fn a_liquid_s_parents_and_children_keep_step_with_it() {
    let text = format!(
        "{POOL}lifetime = 0.1\non_death = {{ emitter = 'mist', count = 2 }}\n[[emitter]]\nname = 'mist'
        [[emitter]]\nrate = 100\nduration = 0.1\nlifetime = 0.05\non_death = {{ emitter = 'pool' }}\n[[emitter]]\nrate = 10"
    );
    let particles = Gpu::fast().particles(&scene(&text), 0.4);
    let count = |emitter| particles.iter().filter(|it| it.emitter == emitter && it.position != Vec3::ZERO).count();
    assert_eq!([0, 1, 2, 3].map(count), [0, 140, 0, 4]);
}
