//! Seeded random trees of sub-emitters, against arithmetic.

use std::{collections::HashSet, fmt::Write};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

use crate::harness::{Gpu, scene};

/// Times are whole milliseconds. Every birth and death falls on a multiple of five, and no picture does.
struct Member {
    lifetime: u32,
    /// A time and a count.
    burst: Option<(u32, u32)>,
    /// A child emitter and a count.
    on_death: Vec<(usize, u32)>,
    /// Likewise, ten times a second.
    while_alive: Vec<(usize, u32)>,
}

/// Links lead only to later members, so there are diamonds but no cycles.
fn random_tree(random: &mut Random) -> Vec<Member> {
    let length = random.random_range(3..7);
    let member = |index: usize| {
        let mut links = |chance| -> Vec<(usize, u32)> {
            let children: Vec<usize> = (index + 1..length).filter(|_| random.random_bool(chance)).collect();
            children.into_iter().map(|child| (child, random.random_range(1..3))).collect()
        };
        let (on_death, while_alive) = (links(0.5), links(0.3));
        let has_own_births = index == 0 || random.random_bool(0.4);
        let burst = has_own_births.then(|| (5 * random.random_range(0..40), random.random_range(1..12)));
        let lifetime = if index + 1 == length { 5000 } else { 100 * random.random_range(1..4) + 15 };
        Member { lifetime, burst, on_death, while_alive }
    };
    (0..length).map(member).collect()
}

fn to_toml(tree: &[Member], step_rate: u32) -> String {
    let mut text = format!("step_rate = {step_rate}\n");
    for (index, member) in tree.iter().enumerate() {
        let links = |links: &[(usize, u32)], more: &str| -> String {
            links.iter().map(|(child, count)| format!("{{ emitter = 'e{child}', count = {count}{more} }},")).collect()
        };
        writeln!(text, "[[emitter]]\nname = 'e{index}'\nrate = 0\nlifetime = {}e-3", member.lifetime).unwrap();
        writeln!(text, "on_death = [{}]", links(&member.on_death, "")).unwrap();
        writeln!(text, "while_alive = [{}]", links(&member.while_alive, ", rate = 10")).unwrap();
        if let Some((time, count)) = member.burst {
            writeln!(text, "bursts = [{{ time = {time}e-3, count = {count} }}]").unwrap();
        }
    }
    text
}

fn count_alive(tree: &[Member], now: u32) -> Vec<usize> {
    let mut alive = vec![0; tree.len()];
    let own_births = tree.iter().enumerate().filter_map(|(index, member)| Some((index, member.burst?)));
    let mut births: Vec<(usize, (u32, u32))> = own_births.collect();
    while let Some((index, (born, count))) = births.pop() {
        let member = &tree[index];
        let death = born + member.lifetime;
        if (born..death).contains(&now) {
            alive[index] += count as usize;
        }
        births.extend(member.on_death.iter().map(|&(child, each)| (child, (death, count * each))));
        for tick in (born + 50..death).step_by(100) {
            births.extend(member.while_alive.iter().map(|&(child, each)| (child, (tick, count * each))));
        }
    }
    alive
}

#[test]
fn every_family_tree_has_exactly_its_children() {
    let gpu = Gpu::fast();
    let trees = std::env::var("PAVESA_TREES").map_or(16, |count| count.parse().unwrap());
    for seed in 0..trees {
        let mut random = Random::seed_from_u64(seed);
        let tree = random_tree(&mut random);
        let text = to_toml(&tree, [7, 30, 60, 144][random.random_range(0..4)]);
        let mut system = gpu.system(&scene(&text), 0.0);
        for now in [252, 603, 1902] {
            system.seek(&gpu.queue, f64::from(now) / 1000.0).unwrap();
            let particles = system.read_particles(&gpu.queue).unwrap();
            let mut found = vec![0; tree.len()];
            particles.iter().for_each(|particle| found[particle.emitter as usize] += 1);
            assert_eq!(found, count_alive(&tree, now), "at {now} ms in\n{text}");
            let ids: HashSet<_> = particles.iter().map(|particle| (particle.emitter, particle.id)).collect();
            assert_eq!(ids.len(), particles.len(), "ids repeat at {now} ms in\n{text}");
        }
    }
}
