//! Turns colliders into rows of a table. `shaders/compile/colliders.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, UVec2, UVec3, Vec3, Vec4};

use super::{
    actors::{ActorRow, FIRST_HOST_ACTOR, Part},
    append,
    baked::{Baked, PlacedField},
    curves::Curves,
};
use crate::{
    compile::pool::PoolMember,
    scene::{Collider, Solid, limits, rotation_from_degrees, transform::Transform, upright},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct ColliderRow {
    pub plane: Vec4,
    pub ball: Vec4,
    pub from_center: Transform,
    pub half_size: Vec3,
    pub radius: f32,
    pub grid_points: UVec3,
    pub first_sample: u32,
    pub center: Vec3,
    pub solid: u32,
    pub restitution: f32,
    pub friction: f32,
    pub options: u32,
    pub tree: u32,
    pub actor: u32,
    padding: UVec3,
}

/// The shaders' `SOLID_` constants.
#[derive(Clone, Copy)]
pub(crate) enum SolidKind {
    Plane,
    RoundedBox,
    Hollow,
    Mesh,
    Depth,
}

bitflags::bitflags! {
    /// The shaders' `COLLIDER_` constants.
    #[derive(Clone, Copy)]
    pub(crate) struct ColliderOptions: u32 {
        const KILLS = 1;
        const OUTER = 2;
    }
}

#[derive(Default)]
pub(super) struct Colliders {
    pub rows: Vec<ColliderRow>,
    /// Emitters of one effect that meet the same colliders, after as many other actors, share their rows.
    known: HashMap<(usize, Vec<usize>, usize), UVec2>,
}

impl Colliders {
    pub fn include(&self, rows: UVec2, solid: SolidKind) -> bool {
        self.run(rows).iter().any(|row| row.solid == solid as u32)
    }

    pub fn include_an_actor(&self, rows: UVec2) -> bool {
        self.run(rows).iter().any(|row| row.actor != 0)
    }

    /// The first row of each run that is kept for the host's colliders.
    pub fn host_runs(&self) -> impl Iterator<Item = (usize, ColliderRow)> {
        self.rows.iter().copied().enumerate().filter(|(_, row)| row.actor == FIRST_HOST_ACTOR)
    }

    fn run(&self, rows: UVec2) -> &[ColliderRow] {
        &self.rows[rows.x as usize..][..rows.y as usize]
    }

    /// Those that change over time join `actors`.
    pub fn add(
        &mut self,
        member: &PoolMember,
        baked: &mut Baked,
        curves: &mut Curves,
        actors: &mut Vec<ActorRow>,
    ) -> UVec2 {
        let PoolMember { effect, compiled, role, main_tempo, .. } = *member;
        let key = (effect, compiled.colliders_of(role.emitter).map(|(index, _)| index).collect(), actors.len());
        let mut met = Vec::new();
        for (index, collider) in compiled.colliders_of(role.emitter) {
            let is_outer = index >= compiled.scene.colliders.len();
            let mut actor = 0;
            if !collider.animation.is_still() {
                let (part, tempo) = if is_outer {
                    (Part::OuterBody, main_tempo)
                } else {
                    (Part::Body, compiled.tempo_of(role.emitter))
                };
                actors.push(curves.actor(part, &collider.animation, collider.solid.center(), tempo));
                actor = actors.len() as u32;
            }
            met.push((collider, is_outer, actor));
        }
        let rows = met.into_iter().flat_map(|(collider, is_outer, actor)| rows_of(collider, is_outer, actor, baked));
        *self.known.entry(key).or_insert_with(|| append(&mut self.rows, rows))
    }
}

fn rows_of(collider: &Collider, is_outer: bool, actor: u32, baked: &mut Baked) -> Vec<ColliderRow> {
    let mut options = ColliderOptions::empty();
    options.set(ColliderOptions::KILLS, collider.kill);
    let is_the_hosts = collider.solid == Solid::Host {};
    options.set(ColliderOptions::OUTER, is_outer || is_the_hosts);
    let mut rows = shapes(&collider.solid, baked);
    for (row, number) in rows.iter_mut().zip(0..) {
        row.restitution = collider.restitution;
        row.friction = collider.friction;
        row.options = options.bits();
        row.actor = if is_the_hosts { FIRST_HOST_ACTOR + number } else { actor };
    }
    rows
}

impl ColliderRow {
    /// The row for one of the host's colliders, in the run that starts with this one. `solid` must take one row.
    pub fn for_the_host(self, number: u32, solid: &Solid) -> Self {
        let Self { restitution, friction, options, actor, .. } = self;
        Self { restitution, friction, options, actor: actor + number, ..shapes(solid, &mut Baked::default())[0] }
    }
}

fn shapes(solid: &Solid, baked: &mut Baked) -> Vec<ColliderRow> {
    let placed = |solid: SolidKind, center, offset, rotation, scale| ColliderRow {
        from_center: Transform { rotation, position: offset, scale }.inverse(),
        center,
        solid: solid as u32,
        ..ColliderRow::default()
    };
    let plane = |center: Vec3, offset: Vec3, normal: Vec3| ColliderRow {
        plane: normal.normalize().extend(-normal.normalize().dot(offset)),
        half_size: Vec3::new(f32::MAX, 0.0, f32::MAX),
        ..placed(SolidKind::Plane, center, offset, upright(normal), 1.0)
    };
    let rounded = |inside, center: Vec3, rotation, half_size: Vec3, radius: f32| {
        let (solid, side, reach) = if inside {
            (SolidKind::Hollow, -1.0, radius)
        } else {
            (SolidKind::RoundedBox, 1.0, half_size.length() + radius)
        };
        let plane = Vec4::W * -side * reach;
        let ball = Vec4::W * side;
        vec![ColliderRow { plane, ball, half_size, radius, ..placed(solid, center, Vec3::ZERO, rotation, 1.0) }]
    };
    match *solid {
        Solid::Plane { point, normal } => vec![plane(point, Vec3::ZERO, normal)],
        Solid::Sphere { center, radius, inside } => rounded(inside, center, Quat::IDENTITY, Vec3::ZERO, radius),
        Solid::Capsule { start, end, radius, inside } => {
            rounded(inside, start.midpoint(end), upright(end - start), Vec3::Y * start.distance(end) / 2.0, radius)
        }
        Solid::Box { center, size, rotation, inside: false } => {
            rounded(false, center, rotation_from_degrees(rotation), size / 2.0, 0.0)
        }
        // As six planes, so that a particle can slide along one wall and still hit the next.
        Solid::Box { center, size, rotation, inside: true } => {
            let rotation = rotation_from_degrees(rotation);
            let walls = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            walls.map(|out| plane(center, rotation * (out * size / 2.0), rotation * -out)).collect()
        }
        Solid::Host {} => vec![ColliderRow::default(); limits::HOST_COLLIDERS],
        Solid::Depth { thickness } => {
            vec![ColliderRow {
                radius: thickness,
                ..placed(SolidKind::Depth, Vec3::ZERO, Vec3::ZERO, Quat::IDENTITY, 1.0)
            }]
        }
        Solid::Mesh { ref mesh, position, rotation, size, resolution } => {
            let Some(field) = baked.distances(mesh, resolution) else { return Vec::new() };
            let rotation = rotation_from_degrees(rotation);
            let (center, diameter) = mesh.mesh().frame(size);
            let row = placed(SolidKind::Mesh, position, rotation * center, rotation, field.spacing * diameter);
            let radius = mesh.mesh().radius();
            let plane = Vec4::NEG_W * (radius + 2.0 * field.spacing) * diameter;
            let ball = (rotation * center).extend(1.0);
            let PlacedField { first_sample, tree, points, spacing } = field;
            vec![ColliderRow { plane, ball, radius: radius / spacing, grid_points: points, first_sample, tree, ..row }]
        }
    }
}
