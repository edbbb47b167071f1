//! Turns emitters into rows of a table. `shaders/compile/emitters.wgsl` describes the fields.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};

use super::{
    TableBuilder,
    actors::{ActorRow, Part},
    append,
    curves::{ColorCurve, NumberCurve, ValueRows},
    neighbors::NeighborSettings,
    shapes::region,
    tracks::{Stance, TrackRow},
};
use crate::{
    assets::{color::Color, mesh::BuiltinMesh},
    compile::{atlas::Atlas, pool::PoolMember, role::Source},
    scene::{Direction, Emitter, MeshSource, Orientation, Pick, Value, limits, lineage::Trigger},
};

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
    pub track: TrackRow,
    pub axis: Vec3,
    pub orientation: u32,
    pub pivot: Vec3,
    pub sort_bias: f32,
    pub target_size: Vec3,
    pub target_shape: u32,
    pub target_center: Vec3,
    pub target_actor: u32,
    pub ribbon_across: Vec3,
    pub ribbon_wander: f32,
    pub medium_color: Vec3,
    pub ior: f32,
    pub speed: NumberCurve,
    pub lifetime: NumberCurve,
    pub size: NumberCurve,
    pub size_over_life: NumberCurve,
    pub spin: NumberCurve,
    pub mesh: NumberCurve,
    pub color: ColorCurve,
    pub color_over_life: ColorCurve,
    pub scale: ValueRows,
    pub angle: ValueRows,
    pub dissolve: ValueRows,
    pub glow: ValueRows,
    pub light_intensity: ValueRows,
    pub light_radius: ValueRows,
    pub neighbors: NeighborSettings,
    pub size_by_speed: UVec2,
    pub color_by_speed: UVec2,
    pub spin_over_life: UVec2,
    pub speed_factor: UVec2,
    pub lifetime_factor: UVec2,
    pub size_factor: UVec2,
    pub spin_factor: UVec2,
    pub color_factor: UVec2,
    pub rate_factor: UVec2,
    pub flow: UVec2,
    pub path_trains: UVec2,
    pub parent_ages: Vec2,
    pub shape_samples: UVec2,
    pub radial_forces: UVec2,
    pub noises: UVec2,
    pub fields: UVec2,
    pub colliders: UVec2,
    pub actors: UVec2,
    pub target_samples: UVec2,
    pub arrive: UVec2,
    pub release: UVec2,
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
    pub ribbon_is_smooth: u32,
    pub largest_radius: f32,
    pub traits: u32,
    pub more_traits: u32,
    pub program: u32,
    pub step_seconds: f32,
    pub birth_interval: f32,
    pub life_steps: u32,
    pub inherit_velocity: f32,
    pub source: u32,
    pub generation: u32,
    pub births_each: u32,
    pub most_events: u32,
    pub number: u32,
    pub turbidity: f32,
}

/// The shaders' `FACING_` constants.
#[derive(Clone, Copy)]
pub(crate) enum Facing {
    AsUsual,
    Camera,
    Velocity,
    AboutAxis,
    AlongAxis,
    AtRandom,
    Surface,
}

/// The shaders' `FROM_` constants.
#[derive(Clone, Copy)]
pub(crate) enum BirthSource {
    Schedule,
    Code,
    Death,
    Impact,
    Life,
}

/// The shaders' `CURVE_` constants: each is a bit of a pool's keyed curves.
#[derive(Clone, Copy)]
pub(crate) enum CurveBit {
    Speed,
    Lifetime,
    Size,
    SizeOverLife,
    Spin,
    Mesh,
    Color,
    ColorOverLife,
}

/// Each mesh's place in its pool.
pub(super) type MeshNumbers<'a> = HashMap<&'a MeshSource, u16>;

impl EmitterRow {
    /// A bit for each curve that is more than one straight line.
    pub(super) fn keyed_curves(&self) -> u32 {
        let curves = [
            (CurveBit::Speed, self.speed.rows),
            (CurveBit::Lifetime, self.lifetime.rows),
            (CurveBit::Size, self.size.rows),
            (CurveBit::SizeOverLife, self.size_over_life.rows),
            (CurveBit::Spin, self.spin.rows),
            (CurveBit::Mesh, self.mesh.rows),
            (CurveBit::Color, self.color.rows),
            (CurveBit::ColorOverLife, self.color_over_life.rows),
        ];
        curves.into_iter().filter(|(_, rows)| rows.y > 1).map(|(bit, _)| 1 << bit as u32).sum()
    }

    /// With what sets one of the emitter's roles apart.
    pub(super) fn in_role(mut self, member: &PoolMember) -> Self {
        let PoolMember { compiled, role, traits, .. } = member;
        [self.traits, self.more_traits] = traits.words();
        self.generation = role.generation;
        self.inherit_velocity = compiled.inherited_velocity(role);
        let Some(link) = compiled.link_of(role) else {
            let source = if role.source == Source::Code { BirthSource::Code } else { BirthSource::Schedule };
            return Self { source: source as u32, ..self };
        };

        self.births_each = if member.emitter.enabled { link.sub.count } else { 0 };
        self.birth_interval = 0.0;
        self.most_events = 1;
        match link.trigger {
            Trigger::Death => self.source = BirthSource::Death as u32,
            Trigger::Impact => {
                self.source = BirthSource::Impact as u32;
                if compiled.colliders_of(link.parent).any(|(_, collider)| !collider.kill) {
                    self.most_events = link.sub.limit.unwrap_or(limits::IMPACTS);
                }
            }
            Trigger::Life => {
                let rate = link.sub.times_a_second();
                let parent = &compiled.scene.emitters[link.parent];
                let longest_life =
                    if parent.lifetime.parameter.is_some() { limits::MAGNITUDE } else { parent.lifetimes().longest };
                self.parent_ages = Vec2::new(link.sub.from, link.sub.until.unwrap_or(f32::MAX));
                self.source = BirthSource::Life as u32;
                self.most_events = (longest_life * f64::from(rate) + 1.0) as u32;
                self.birth_interval = rate.recip();
            }
        }
        self
    }
}

impl TableBuilder {
    /// What all of an emitter's roles share.
    pub(super) fn emitter_row(&mut self, member: &PoolMember, meshes: &MeshNumbers, atlas: &Atlas) -> EmitterRow {
        let mut row = EmitterRow { number: member.role.emitter as u32, ..EmitterRow::default() };
        self.set_timing(member, &mut row);
        self.set_path(member, &mut row);
        self.set_shape(member.emitter, &mut row);
        self.set_values(member, meshes, &mut row);
        set_orientation(member.emitter, &mut row);
        self.set_trail(member, meshes, &mut row);
        set_medium(member, &mut row);
        let mut actors = self.forces.apply(member, &mut self.baked, &mut self.curves, &mut row);

        let emitter = member.emitter;
        row.colliders = self.colliders.add(member, &mut self.baked, &mut self.curves, &mut actors);
        self.set_target(member, &mut actors, &mut row);
        row.actors = append(&mut self.actors, actors);
        // A drop rests on a surface about where a pool's lowest layer does.
        row.collision_radius = emitter.clearance();
        row.neighbors = self.groups.neighbors(member);
        let program = self.programs.add(member);
        row.program = program.in_step;
        [row.material, row.trail_material] = self.materials.add(emitter, program.in_fragment, atlas);
        row
    }

    fn set_timing(&mut self, PoolMember { emitter, compiled, role, .. }: &PoolMember, row: &mut EmitterRow) {
        let schedule = &compiled.schedules[role.emitter];
        let step_rate = compiled.step_rate_of(role.emitter);
        row.repeating_trains = append(&mut self.trains, schedule.repeating.iter().copied());
        row.single_trains = append(&mut self.trains, schedule.single.iter().copied());
        row.step_seconds = step_rate.recip() as f32;
        row.birth_interval = schedule.repeating.first().map_or(0.0, |stream| stream.interval);
        row.path_trains = append(&mut self.trains, schedule.along_path.iter().copied());
        row.flow = append(&mut self.flows, schedule.flow.iter().flat_map(|flow| &flow.pieces).map(Into::into));
        if let Some(factor) = &emitter.rate_factor {
            // Its curve is in the flow.
            let parameter = Value { parameter: factor.parameter.clone(), ..Value::default() };
            row.rate_factor = self.curves.factor(&compiled.scene, &parameter, number);
        }
        let longest = if emitter.lifetime.parameter.is_some() { f64::INFINITY } else { emitter.longest_shown() };
        row.life_steps = (longest * step_rate + 3.0) as u32;
    }

    fn set_path(&mut self, PoolMember { emitter, compiled, role, .. }: &PoolMember, row: &mut EmitterRow) {
        let stance = Stance { position: emitter.position, degrees: emitter.rotation, turn: emitter.turn };
        row.track = self.curves.track(emitter.own_path(), stance, compiled.tempo_of(role.emitter));
    }

    fn set_target(
        &mut self,
        PoolMember { emitter, compiled, role, .. }: &PoolMember,
        actors: &mut Vec<ActorRow>,
        row: &mut EmitterRow,
    ) {
        let Some(target) = &emitter.target else { return };
        (row.target_shape, row.target_size, row.target_center, row.target_samples) =
            region(&target.shape, &mut self.baked);
        let never = Pick::Constant(f32::MAX);
        row.arrive = self.curves.pick(target.arrive.pick.as_ref(), number).rows;
        row.release =
            self.curves.pick(target.release.as_ref().map_or(Some(&never), |ages| ages.pick.as_ref()), number).rows;

        let position = target.position.unwrap_or(emitter.position);
        let stance = Stance { position, degrees: target.rotation, turn: target.turn };
        let track = self.curves.track(target.path_beside(emitter), stance, compiled.tempo_of(role.emitter));
        actors.push(ActorRow { track, part: Part::Body as u32, ..ActorRow::default() });
        row.target_actor = actors.len() as u32;
    }

    fn set_shape(&mut self, emitter: &Emitter, row: &mut EmitterRow) {
        (row.shape, row.shape_size, row.shape_center, row.shape_samples) = region(&emitter.shape, &mut self.baked);
        row.direction = match emitter.direction {
            Direction::Outward => Vec3::ZERO,
            Direction::Along(direction) => direction.normalize(),
        };
        row.spread = (1.0 - f64::from(emitter.spread).to_radians().cos()) as f32;
    }

    fn set_values(
        &mut self,
        PoolMember { emitter, compiled, .. }: &PoolMember,
        meshes: &MeshNumbers,
        row: &mut EmitterRow,
    ) {
        let curves = &mut self.curves;
        let scene = &compiled.scene;
        row.speed_factor = curves.factor(scene, &emitter.speed, number);
        row.lifetime_factor = curves.factor(scene, &emitter.lifetime, number);
        row.size_factor = curves.factor(scene, &emitter.size, number);
        row.spin_factor = curves.factor(scene, &emitter.spin, number);
        row.color_factor = curves.factor(scene, &emitter.color, color);
        row.speed = curves.pick(emitter.speed.pick.as_ref(), number).into();
        row.lifetime = curves.pick(emitter.lifetime.pick.as_ref(), number).into();
        row.size = curves.pick(emitter.size.pick.as_ref(), number).into();
        row.size_over_life = curves.over_life(emitter.size.over_life.as_ref(), number).into();
        row.size_by_speed = curves.by_speed(emitter.size.by_speed.as_ref(), number);
        row.color = curves.pick(emitter.color.pick.as_ref(), color);
        row.color_over_life = curves.over_life(emitter.color.over_life.as_ref(), color);
        row.color_by_speed = curves.by_speed(emitter.color.by_speed.as_ref(), color);
        row.spin = curves.pick(emitter.spin.pick.as_ref(), number).into();
        row.spin_over_life = curves.with_areas(emitter.spin.over_life.as_ref());
        if emitter.is_shaped() {
            row.scale = curves.value(scene, &emitter.scale, |scale| scale.0.extend(1.0));
            row.pivot = emitter.pivot;
        }
        if let Some(dissolve) = &emitter.dissolve {
            row.dissolve = curves.value(scene, &dissolve.level(), number);
        }
        if let Some(maps) = &emitter.six_way {
            row.glow = curves.value(scene, &maps.glow, color);
        }
        if let Some(light) = &emitter.light {
            row.light_intensity = curves.value(scene, &light.intensity, number);
            row.light_radius = curves.value(scene, &light.radius, number);
        }
        if let Some(angle) = &emitter.angle {
            row.angle = curves.value(scene, angle, number);
        }

        let values = emitter.meshes.iter().map(|mesh| f32::from(meshes[mesh])).collect();
        let palette = Pick::Palette { values, weights: emitter.mesh_weights.clone() };
        row.mesh = curves.pick(Some(&palette), number).into();

        // A little over half of a quad's diagonal, or of a mesh's diameter.
        let radius_of = |source: &MeshSource| if source.is_quad() { 0.7072 } else { 0.5001 * source.mesh().extent() };
        let radius_for_size = emitter.meshes.iter().map(radius_of).fold(0.0, f32::max) + emitter.pivot.length();
        row.largest_radius = emitter.size.largest(|&size| size) * emitter.largest_scale() * radius_for_size;
    }

    fn set_trail(&mut self, member: &PoolMember, meshes: &MeshNumbers, row: &mut EmitterRow) {
        let Some(trail) = &member.emitter.trail else { return };
        (row.trail_steps, row.trail_points) = trail.points(member.compiled.step_rate_of(member.role.emitter));
        if let Some(ribbon) = member.emitter.ribbon {
            row.ribbon_across = ribbon.across.map_or(Vec3::ZERO, Vec3::normalize);
            row.ribbon_wander = ribbon.wander;
            row.ribbon_is_smooth = ribbon.smooth.into();
        }
        row.trail_seconds = trail.length;
        row.trail_mesh = meshes[&MeshSource::from(BuiltinMesh::Quad)].into();
        row.trail_width = self.curves.even(trail.width.iter().map(number));
        row.trail_color = self.curves.even(trail.color.iter().map(color));
    }
}

fn set_orientation(emitter: &Emitter, row: &mut EmitterRow) {
    let (facing, usual_axis) = match emitter.orientation {
        None => (Facing::AsUsual, Vec3::Y),
        Some(Orientation::Camera) => (Facing::Camera, Vec3::Y),
        Some(Orientation::Velocity) if emitter.meshes[0].mesh().is_upright() => (Facing::Velocity, Vec3::Y),
        Some(Orientation::Velocity) => (Facing::Velocity, Vec3::Z),
        Some(Orientation::Axis) => (Facing::AboutAxis, Vec3::Y),
        Some(Orientation::Fixed) => (Facing::AlongAxis, Vec3::Y),
        Some(Orientation::Tumble) => (Facing::AtRandom, Vec3::Y),
        Some(Orientation::Surface) => (Facing::Surface, Vec3::Y),
    };
    row.orientation = facing as u32;
    row.axis = emitter.axis.unwrap_or(usual_axis).normalize();
    row.stretch = emitter.stretch;
    row.sort_bias = emitter.sort_bias;
}

/// A curve's values are all vectors.
fn number(&value: &f32) -> Vec4 {
    Vec4::splat(value)
}

fn color(color: &Color) -> Vec4 {
    color.0
}

fn set_medium(PoolMember { compiled, role, emitter, .. }: &PoolMember, row: &mut EmitterRow) {
    const OF_WATER: f32 = 1.33;
    const OF_GLASS: f32 = 1.5;
    const OPAQUE: f32 = 1e9;

    let Some(surface) = compiled.surfaces[role.emitter] else { return };
    row.medium_color = surface.color.0.truncate();
    row.ior = surface.ior.unwrap_or(if emitter.liquid.is_some() { OF_WATER } else { OF_GLASS });
    row.turbidity = if surface.opaque { OPAQUE } else { surface.turbidity };
}
