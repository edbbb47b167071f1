//! What an emitter's particles feel of their neighbours. `shaders/common/tables.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};

use crate::storage::catalog::Part;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Senses {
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
}

/// By its name and whether it is liquid, each group's number and largest radius.
type GroupsOfOne = HashMap<(String, bool), (u32, f32)>;

/// For each effect.
#[derive(Default)]
pub(super) struct Groups(HashMap<usize, GroupsOfOne>);

impl Groups {
    pub fn senses(&mut self, part: &Part) -> Senses {
        let Part { emitter, blueprint, role, .. } = *part;
        let (Some(radius), Some((name, is_liquid))) = (emitter.search_radius(), emitter.neighbor_group()) else {
            return Senses::default();
        };
        let groups = self.0.entry(part.effect).or_insert_with(|| {
            let mut groups = HashMap::new();
            for (radius, (name, is_liquid)) in
                blueprint.scene.emitters.iter().filter_map(|it| it.search_radius().zip(it.neighbor_group()))
            {
                let number = groups.len() as u32;
                let (_, largest) = groups.entry((name.to_owned(), is_liquid)).or_insert((number, radius));
                *largest = radius.max(*largest);
            }
            groups
        });
        let ((group, cell), flock) = (groups[&(name.to_owned(), is_liquid)], emitter.flock.unwrap_or_default());
        Senses {
            radius,
            cell,
            group,
            number: role.emitter as u32,
            separation: flock.separation,
            alignment: flock.alignment,
            cohesion: flock.cohesion,
            avoidance: flock.avoidance,
            min_speed: flock.min_speed.unwrap_or(flock.max_speed / 2.0),
            max_speed: flock.max_speed,
            avoid_distance: flock.avoid_distance.unwrap_or(3.0 * flock.radius),
            viscosity: emitter.liquid.unwrap_or_default().viscosity,
        }
    }

    pub fn are_several(&self) -> bool {
        self.0.values().map(HashMap::len).sum::<usize>() > 1
    }
}
