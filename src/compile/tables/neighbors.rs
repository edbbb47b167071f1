//! What an emitter's particles feel of their neighbours. `shaders/compile/emitters.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};

use glam::Vec3;

use crate::compile::{effect::CompiledEffect, pool::PoolMember};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct NeighborSettings {
    pub center: Vec3,
    pub radius: f32,
    pub cell: f32,
    pub group: u32,
    pub number: u32,
    pub separation: f32,
    pub alignment: f32,
    pub cohesion: f32,
    pub avoidance: f32,
    pub min_speed: f32,
    pub max_speed: f32,
    pub avoid_distance: f32,
    pub viscosity: f32,
    pub tension: f32,
    pub foam: f32,
    pub substeps: u32,
    padding: [u32; 2],
}

#[derive(Clone, Copy)]
struct Group {
    number: u32,
    largest_radius: f32,
    center: Vec3,
}

/// By their names, and whether they are liquid.
type GroupsOfOne = HashMap<(String, bool), Group>;

/// For each effect.
#[derive(Default)]
pub(super) struct Groups(HashMap<usize, GroupsOfOne>);

impl Groups {
    pub fn neighbors(&mut self, member: &PoolMember) -> NeighborSettings {
        let PoolMember { compiled, role, .. } = *member;
        // Foam searches its liquid's grid.
        let emitter = &compiled.scene.emitters[compiled.liquid_under(role.emitter).unwrap_or(role.emitter)];
        let liquid = emitter.liquid.unwrap_or_default();
        let (Some(radius), Some((name, is_liquid))) = (emitter.search_radius(), emitter.neighbor_group()) else {
            return NeighborSettings::default();
        };
        let groups = self.0.entry(member.effect).or_insert_with(|| groups_of(compiled));
        let group = groups[&(name.to_owned(), is_liquid)];
        let flock = emitter.flock.unwrap_or_default();
        NeighborSettings {
            radius,
            center: group.center,
            cell: group.largest_radius,
            group: group.number,
            number: role.emitter as u32,
            separation: flock.separation,
            alignment: flock.alignment,
            cohesion: flock.cohesion,
            avoidance: flock.avoidance,
            min_speed: flock.min_speed.unwrap_or(flock.max_speed / 2.0),
            max_speed: flock.max_speed,
            avoid_distance: flock.avoid_distance.unwrap_or(3.0 * flock.radius),
            viscosity: liquid.viscosity,
            tension: liquid.tension_at(0.5 * f64::from(radius)) as f32,
            foam: liquid.foam.map_or(0.0, |foam| foam.amount),
            substeps: compiled.step_groups[compiled.step_group_of[role.emitter]].substeps,
            padding: [0; 2],
        }
    }

    pub fn are_several(&self) -> bool {
        self.0.values().map(HashMap::len).sum::<usize>() > 1
    }
}

fn groups_of(compiled: &CompiledEffect) -> GroupsOfOne {
    let mut groups = HashMap::new();
    for (index, emitter) in compiled.scene.emitters.iter().enumerate() {
        let Some((radius, (name, is_liquid))) = emitter.search_radius().zip(emitter.neighbor_group()) else { continue };
        let number = groups.len() as u32;
        let first = || Group { number, largest_radius: radius, center: birthplace(compiled, index) };
        let group = groups.entry((name.to_owned(), is_liquid)).or_insert_with(first);
        group.largest_radius = group.largest_radius.max(radius);
    }
    groups
}

/// Where an emitter starts out or, if it has no births of its own, an ancestor that has.
fn birthplace(compiled: &CompiledEffect, index: usize) -> Vec3 {
    let link = compiled.census.lineage.links.iter().find(|link| link.child == index);
    match link.filter(|_| compiled.census.births[index].is_empty()) {
        Some(link) => birthplace(compiled, link.parent),
        None => compiled.scene.emitters[index].birthplace(),
    }
}
