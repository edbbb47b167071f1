//! Turns emitters into rows of tables. `shaders/compile/tables.wgsl` describes the fields.

mod baked;
pub(crate) mod colliders;
pub(crate) mod curves;
pub(crate) mod forces;
pub(crate) mod materials;
pub(crate) mod neighbors;
mod programs;

use std::{collections::HashMap, ops::Range};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4, uvec2, vec3};

use self::{
    baked::Baked,
    colliders::Colliders,
    curves::{ColorCurve, Curves, NumberCurve},
    forces::Forces,
    materials::MaterialTable,
    neighbors::{Groups, NeighborSettings},
    programs::Programs,
};
use super::{atlas::Atlas, effect::Source, library::PoolMember, schedule::TrainRow};
use crate::{
    assets::{color::Color, mesh::BuiltinMesh},
    error::Error,
    gpu::PassBuilder,
    scene::{Direction, Emitter, MeshSource, Orientation, Pick, Shape, limits, lineage::Trigger},
};

/// As in `shaders/compile/tables.wgsl`.
pub(crate) const FEW_ROWS: usize = 32;
const FEW_FORCES: usize = 512;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct EmitterRow {
    pub acceleration: Vec3,
    pub drag: f32,
    pub shape_size: Vec3,
    pub shape: u32,
    pub shape_center: Vec3,
    pub collision_radius: f32,
    pub direction: Vec3,
    pub spread: f32,
    pub turn_axis: Vec3,
    pub turn: u32,
    pub axis: Vec3,
    pub orientation: u32,
    pub speed: NumberCurve,
    pub lifetime: NumberCurve,
    pub size: NumberCurve,
    pub size_over_life: NumberCurve,
    pub spin: NumberCurve,
    pub mesh: NumberCurve,
    pub color: ColorCurve,
    pub color_over_life: ColorCurve,
    pub neighbors: NeighborSettings,
    pub size_by_speed: UVec2,
    pub color_by_speed: UVec2,
    pub spin_over_life: UVec2,
    pub path: UVec2,
    pub path_degrees: UVec2,
    pub shape_samples: UVec2,
    pub radial_forces: UVec2,
    pub noises: UVec2,
    pub fields: UVec2,
    pub colliders: UVec2,
    pub repeating_trains: UVec2,
    pub single_trains: UVec2,
    pub trail_width: UVec2,
    pub trail_color: UVec2,
    pub material: u32,
    pub stretch: f32,
    pub trail_material: u32,
    pub trail_mesh: u32,
    pub trail_seconds: f32,
    pub trail_steps: u32,
    pub trail_points: u32,
    pub largest_radius: f32,
    pub traits: u32,
    pub program: u32,
    pub step_seconds: f32,
    pub birth_interval: f32,
    pub turns_a_step: f32,
    pub lap_steps: u32,
    pub life_steps: u32,
    pub inherit_velocity: f32,
    pub source: u32,
    pub generation: u32,
    pub births_each: u32,
    pub most_events: u32,
}

impl EmitterRow {
    /// A bit for each curve that is more than one straight line.
    fn keyed_curves(&self) -> u32 {
        let Self { speed, lifetime, size, size_over_life, spin, mesh, color, color_over_life, .. } = *self;
        let curves = [speed, lifetime, size, size_over_life, spin, mesh, color.into(), color_over_life.into()];
        curves.iter().enumerate().map(|(bit, curve)| u32::from(curve.rows.y > 1) << bit).sum()
    }
}

#[derive(Default)]
pub(crate) struct Tables {
    emitters: Vec<EmitterRow>,
    trains: Vec<TrainRow>,
    curves: Curves,
    forces: Forces,
    colliders: Colliders,
    baked: Baked,
    materials: MaterialTable,
    programs: Programs,
    groups: Groups,
}

impl Tables {
    /// Adds a row for each of a pool's members.
    pub fn add(&mut self, members: &[PoolMember], meshes: &[&MeshSource], atlas: &Atlas) -> Range<u32> {
        let mesh_numbers: HashMap<_, f32> =
            meshes.iter().zip(0u16..).map(|(&mesh, number)| (mesh, number.into())).collect();
        let (first, mut shared) = (self.emitters.len() as u32, HashMap::new());
        for member in members {
            let row = *shared
                .entry((member.effect, member.role.emitter))
                .or_insert_with(|| self.row(member, &mesh_numbers, atlas));
            self.emitters.push(in_role(row, member));
        }
        first..self.emitters.len() as u32
    }

    pub fn bind(&mut self, setup: &PassBuilder, is_dynamic: bool) -> Result<PassBuilder, Error> {
        let setup = self.programs.bind(&self.baked.bind(&self.materials.bind(setup)?)?);
        let setup = setup.flags([("several_groups", is_dynamic || self.groups.are_several())]);
        let setup = bind_rows(&setup, "emitters", Some(("few_emitters", FEW_ROWS)), &self.emitters)?;
        let setup = bind_rows(&setup, "keyframes", None, &self.curves.keys)?;
        let setup = bind_rows(&setup, "trains", None, &self.trains)?;
        let setup =
            bind_rows(&setup, "radial_forces", Some(("few_radial_forces", FEW_FORCES)), &self.forces.radial_forces)?;
        let setup = bind_rows(&setup, "noises", Some(("few_noises", FEW_FORCES)), &self.forces.noises)?;
        let setup = bind_rows(&setup, "fields", Some(("few_fields", FEW_FORCES)), &self.forces.fields)?;
        bind_rows(&setup, "colliders", Some(("few_colliders", FEW_FORCES)), &self.colliders.rows)
    }

    /// What the compiler may take for granted in the shaders of the pool with these rows.
    pub fn specialise(&self, setup: &PassBuilder, rows: Range<u32>, meshes: &[&MeshSource]) -> PassBuilder {
        let only_emitter = if rows.len() == 1 { rows.start.into() } else { -1.0 };
        let rows = || self.emitters[rows.start as usize..rows.end as usize].iter();
        let keyed = rows().fold(0, |bits, row| bits | row.keyed_curves());
        setup
            .flags([
                ("radial_forces", rows().any(|row| row.radial_forces.y > 0)),
                ("noises", rows().any(|row| row.noises.y > 0)),
                ("fields", rows().any(|row| row.fields.y > 0)),
                ("colliders", rows().any(|row| row.colliders.y > 0)),
                ("mesh_colliders", rows().any(|row| self.colliders.include_a_mesh(row.colliders))),
            ])
            .flags(self.materials.flags(
                rows().flat_map(|row| [row.material, row.trail_material]),
                meshes.iter().any(|it| !it.mesh().textures.is_empty()),
            ))
            .constants([("KEYED_CURVES", keyed.into()), ("ONLY_EMITTER", only_emitter)])
    }

    /// What all of an emitter's roles share.
    fn row(&mut self, member: &PoolMember, mesh_numbers: &HashMap<&MeshSource, f32>, atlas: &Atlas) -> EmitterRow {
        let PoolMember { emitter, compiled, role, .. } = *member;
        let (schedule, step_rate) = (&compiled.schedules[role.emitter], compiled.step_rate_of(role.emitter));
        let (number, color) = (|&value: &f32| Vec4::splat(value), |color: &Color| color.0);
        let values = emitter.meshes.iter().map(|mesh| mesh_numbers[mesh]).collect();
        let meshes = Pick::Palette { values, weights: emitter.mesh_weights.clone() };
        let turns_a_step = emitter.turn.as_dvec3().length() / 360.0 / step_rate;

        let curves = &mut self.curves;
        let mut row = EmitterRow {
            // A drop rests on a surface about where a pool's lowest layer does.
            collision_radius: emitter.collision_radius.max(0.35 * emitter.liquid_spacing().unwrap_or(0.0)),
            neighbors: self.groups.neighbors(member),
            largest_radius: emitter.size.largest(|&size| size) * if emitter.has_quads() { 0.7072 } else { 0.5001 },
            direction: match emitter.direction {
                Direction::Outward => Vec3::ZERO,
                Direction::Along(direction) => direction.normalize(),
            },
            spread: (1.0 - f64::from(emitter.spread).to_radians().cos()) as f32,
            turn_axis: emitter.turn.normalize_or(Vec3::Y),
            turn: (turns_a_step.fract() * 2f64.powi(32)).round() as u32,
            turns_a_step: turns_a_step as f32,
            speed: curves.pick(emitter.speed.pick.as_ref(), number).into(),
            lifetime: curves.pick(emitter.lifetime.pick.as_ref(), number).into(),
            size: curves.pick(emitter.size.pick.as_ref(), number).into(),
            size_over_life: curves.over_life(emitter.size.over_life.as_ref(), number).into(),
            size_by_speed: curves.by_speed(emitter.size.by_speed.as_ref(), number),
            color: curves.pick(emitter.color.pick.as_ref(), color),
            color_over_life: curves.over_life(emitter.color.over_life.as_ref(), color),
            color_by_speed: curves.by_speed(emitter.color.by_speed.as_ref(), color),
            spin: curves.pick(emitter.spin.pick.as_ref(), number).into(),
            spin_over_life: curves.with_areas(emitter.spin.over_life.as_ref()),
            mesh: curves.pick(Some(&meshes), number).into(),
            colliders: self.colliders.add(member, &mut self.baked),
            repeating_trains: append(&mut self.trains, schedule.repeating.iter().copied()),
            single_trains: append(&mut self.trains, schedule.single.iter().copied()),
            program: self.programs.add(member),
            step_seconds: step_rate.recip() as f32,
            birth_interval: schedule.repeating.first().map_or(0.0, |stream| stream.interval),
            lap_steps: schedule.lap_steps,
            life_steps: (emitter.lifetimes().longest * step_rate + 3.0) as u32,
            ..EmitterRow::default()
        };
        self.forces.apply(member, &mut self.baked, &mut row);
        self.set_shape(&emitter.shape, &mut row);
        self.set_path(member, &mut row);
        [row.material, row.trail_material] = self.materials.add(emitter, atlas);
        set_orientation(emitter, &mut row);
        if let Some(trail) = &emitter.trail {
            (row.trail_steps, row.trail_points) = trail.points(step_rate);
            (row.trail_seconds, row.trail_mesh) =
                (trail.length, mesh_numbers[&MeshSource::from(BuiltinMesh::Quad)] as u32);
            row.trail_width = self.curves.even(trail.width.iter().map(number));
            row.trail_color = self.curves.even(trail.color.iter().map(color));
        }
        row
    }

    fn set_path(&mut self, PoolMember { emitter, compiled, role, .. }: &PoolMember, row: &mut EmitterRow) {
        let stretch = compiled.census.births[role.emitter].path_stretch;
        let waypoints = emitter.path.iter().map(|it| ((it.time * stretch) as f32, it.position, it.rotation));
        let standing = emitter.path.is_empty().then_some((0.0, emitter.position, Vec3::ZERO));
        let (mut positions, mut angles) = (Vec::new(), Vec::new());
        let mut last_jump = 0.0;
        for (time, position, degrees) in waypoints.chain(standing) {
            if positions.last().is_some_and(|&(earlier, _)| earlier == time) {
                last_jump = time;
            }
            positions.push((time, position.extend(last_jump)));
            angles.push((time, (emitter.rotation + degrees).extend(0.0)));
        }
        (row.path, row.path_degrees) = (self.curves.through(&positions), self.curves.through(&angles));
    }

    /// The numbers are the `SHAPE_` constants of `shaders/simulate/shapes.wgsl`.
    fn set_shape(&mut self, shape: &Shape, row: &mut EmitterRow) {
        row.shape_center = shape.origin();
        (row.shape, row.shape_size) = match *shape {
            Shape::Point {} => (0, Vec3::ZERO),
            Shape::Box { size } => (0, size),
            Shape::Disc { radius } => (1, Vec3::X * radius),
            Shape::Ring { radius, width } => (1, vec3(radius + width / 2.0, radius - width / 2.0, 0.0)),
            Shape::Ball { radius } => (2, Vec3::X * radius),
            Shape::Sphere { radius } => (3, Vec3::X * radius),
            Shape::Line { start, end } => (4, end - start),
            Shape::Cone { radius, height } => (5, vec3(radius, height, 0.0)),
            Shape::Mesh { ref mesh, size } | Shape::Points { ref mesh, size } => {
                let on_faces = matches!(shape, Shape::Mesh { .. }) && mesh.mesh().triangle_count() > 0;
                let diameter = mesh.mesh().frame(size).1;
                row.shape_samples = if on_faces { self.baked.surface(mesh) } else { self.baked.cloud(mesh) };
                (if on_faces { 6 } else { 7 }, Vec3::splat(diameter))
            }
        };
    }
}

/// The numbers are those of `shaders/render/appearance.wgsl`.
fn set_orientation(emitter: &Emitter, row: &mut EmitterRow) {
    let (orientation, usual_axis) = match emitter.orientation {
        None => (0, Vec3::Y),
        Some(Orientation::Camera) => (1, Vec3::Y),
        Some(Orientation::Velocity) => (2, Vec3::Z),
        Some(Orientation::Axis) => (3, Vec3::Y),
        Some(Orientation::Fixed) => (4, Vec3::Y),
        Some(Orientation::Tumble) => (5, Vec3::Y),
    };
    (row.orientation, row.axis, row.stretch) =
        (orientation, emitter.axis.unwrap_or(usual_axis).normalize(), emitter.stretch);
}

/// The sources are the `FROM_` constants of `shaders/compile/tables.wgsl`.
fn in_role(shared: EmitterRow, PoolMember { compiled, role, traits, .. }: &PoolMember) -> EmitterRow {
    let row = EmitterRow {
        traits: traits.bits(),
        generation: role.generation,
        inherit_velocity: compiled.inherited_velocity(role),
        source: (role.source == Source::Code).into(),
        ..shared
    };
    let Some(link) = compiled.link_of(role) else { return row };
    let (parent, rate) = (&compiled.scene.emitters[link.parent], link.sub.times_a_second());
    let (source, most_events, birth_interval) = match link.trigger {
        Trigger::Death => (2, 1, 0.0),
        Trigger::Impact if compiled.colliders_of(link.parent).all(|(_, collider)| collider.kill) => (3, 1, 0.0),
        Trigger::Impact => (3, link.sub.limit.unwrap_or(limits::IMPACTS), 0.0),
        Trigger::Life => (4, (parent.lifetimes().longest * f64::from(rate) + 1.0) as u32, rate.recip()),
    };
    EmitterRow { source, most_events, birth_interval, births_each: link.sub.count, ..row }
}

/// Binds a table. `few` is a flag, and the most rows with which the shaders take the table as a uniform.
fn bind_rows<T: Pod>(
    setup: &PassBuilder,
    name: &'static str,
    few: Option<(&'static str, usize)>,
    rows: &[T],
) -> Result<PassBuilder, Error> {
    let (needed, limit) = (size_of_val(rows) as u64, setup.gpu.binding_limit());
    if needed > limit {
        return Err(Error::PastBindingLimit {
            what: "the emitters' curves, bursts, forces and colliders",
            needed,
            limit,
        });
    }
    let Some((flag, length)) = few.filter(|&(_, length)| (1..=length).contains(&rows.len())) else {
        return Ok(setup.bind(name, &setup.table(name, rows)));
    };
    let mut padded = rows.to_vec();
    padded.resize(length, T::zeroed());
    Ok(setup.flag(flag).bind(name, &setup.filled(name, &padded, wgpu::BufferUsages::UNIFORM)))
}

/// Returns the first row, and how many there are.
fn append<T>(table: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> UVec2 {
    let first = table.len();
    table.extend(rows);
    uvec2(first as u32, (table.len() - first) as u32)
}
