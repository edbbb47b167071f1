//! Each item's outline, as straight lines about its own origin.

use std::f32::consts::TAU;

use pavesa::{
    Scene,
    glam::{EulerRot, Quat, Vec3},
    scene::{Animation, Direction, Emitter, ForceKind, MeshSource, Shape, Solid, Waypoint},
};

use crate::window::items::{Item, List};

type Line = [Vec3; 2];

#[derive(Default)]
pub struct Wires {
    pub origin: Vec3,
    pub rotation: Quat,
    /// In metres.
    pub lines: Vec<Line>,
    /// For what has a direction and no size. Their unit follows the view.
    pub symbols: Vec<Line>,
    /// In the scene's own space.
    pub path: Vec<Line>,
    pub turn: Vec3,
    pub is_enabled: bool,
}

/// Degrees about X, then Y, then Z.
pub fn from_degrees(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::ZYX, degrees.z.to_radians(), degrees.y.to_radians(), degrees.x.to_radians())
}

pub fn to_degrees(rotation: Quat) -> Vec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    Vec3::new(x, y, z).map(f32::to_degrees)
}

/// Where an item's path has taken it at this time, if it has one.
pub fn on_path(scene: &Scene, item: Item, time: f64) -> Option<Waypoint> {
    match item.list {
        List::Emitter => scene.emitters.get(item.index)?.waypoint_at(scene, time),
        _ => animation_of(scene, item)?.waypoint_at(scene, time),
    }
}

pub fn animation_of(scene: &Scene, item: Item) -> Option<&Animation> {
    match item.list {
        List::Force => Some(&scene.forces.get(item.index)?.animation),
        List::Collider => Some(&scene.colliders.get(item.index)?.animation),
        List::Emitter | List::Light => None,
    }
}

impl Wires {
    /// `None` if it has no place, as drag has none.
    pub fn of(scene: &Scene, item: Item) -> Option<Self> {
        let mut wires = match item.list {
            List::Emitter => of_emitter(&scene.emitters[item.index]),
            List::Force => of_force(&scene.forces[item.index].kind)?,
            List::Collider => of_solid(&scene.colliders[item.index].solid)?,
            List::Light => {
                let light = &scene.light.point[item.index];
                let symbols = Vec3::AXES.map(|axis| [-0.3 * axis, 0.3 * axis]).into();
                Self {
                    origin: light.position,
                    lines: sphere(light.radius),
                    symbols,
                    is_enabled: light.enabled,
                    ..Self::default()
                }
            }
        };
        let mut waypoints = if item.list == List::Emitter { &scene.emitters[item.index].path[..] } else { &[] };
        if let Some(animation) = animation_of(scene, item) {
            waypoints = &animation.path;
            wires.turn = animation.turn;
            wires.is_enabled = animation.enabled;
        }
        if let Some(last) = waypoints.last() {
            wires.path = trace(last.time, waypoints.len(), |time| {
                on_path(scene, item, time - scene.prewarm).unwrap_or(*last).position
            });
        }
        Some(wires)
    }
}

/// A path of so many waypoints that lasts `seconds`.
pub fn trace(seconds: f64, waypoints: usize, position_at: impl Fn(f64) -> Vec3) -> Vec<Line> {
    let pieces = (12 * waypoints).min(400);
    // Just short of the end, where a loop starts again.
    let points: Vec<Vec3> =
        (0..=pieces).map(|piece| position_at(0.9999 * seconds * piece as f64 / pieces as f64)).collect();
    points.array_windows().copied().collect()
}

fn of_emitter(emitter: &Emitter) -> Wires {
    let lines = match emitter.shape {
        Shape::Line { start, end } => vec![[start, end]],
        Shape::Disc { radius } => circle(Vec3::ZERO, Vec3::Y, radius),
        Shape::Ring { radius, width } => {
            [-0.5, 0.5].map(|side| circle(Vec3::ZERO, Vec3::Y, radius + side * width)).concat()
        }
        Shape::Ball { radius } | Shape::Sphere { radius } => sphere(radius),
        Shape::Box { size } => cuboid(-size / 2.0, size / 2.0),
        Shape::Cone { radius, height } => cone(Vec3::ZERO, Vec3::Y * height, radius),
        Shape::Mesh { ref mesh, size }
        | Shape::AnimatedMesh { ref mesh, size, .. }
        | Shape::Points { ref mesh, size } => of_mesh(mesh, size),
        Shape::Image { ref file, size } => {
            let pixels = file.image().size().as_vec2();
            let half = (pixels * size / pixels.max_element() / 2.0).extend(0.0);
            cuboid(-half, half)
        }
        _ => Vec::new(),
    };
    let symbols = if let Direction::Along(direction) = emitter.direction { arrow(direction) } else { Vec::new() };
    let Emitter { position: origin, turn, enabled: is_enabled, .. } = *emitter;
    Wires { origin, rotation: from_degrees(emitter.rotation), lines, symbols, turn, is_enabled, ..Wires::default() }
}

fn of_force(kind: &ForceKind) -> Option<Wires> {
    let plain = Wires::default();
    Some(match kind {
        ForceKind::Gravity(gravity) => Wires { symbols: arrow(gravity.acceleration), ..plain },
        ForceKind::Wind(wind) => Wires { symbols: arrow(wind.velocity), ..plain },
        ForceKind::Attractor(attractor) => {
            Wires { origin: attractor.position, lines: sphere(attractor.radius), ..plain }
        }
        ForceKind::Vortex(vortex) => {
            let lines = circle(Vec3::ZERO, vortex.axis, vortex.radius);
            Wires { origin: vortex.position, lines, symbols: arrow(vortex.axis), ..plain }
        }
        ForceKind::VectorField(field) => {
            let [least, most] = field.grid.bounds().map(|corner| corner * field.scale);
            Wires {
                origin: field.position,
                rotation: from_degrees(field.rotation),
                lines: cuboid(least, most),
                ..plain
            }
        }
        _ => return None,
    })
}

fn of_solid(solid: &Solid) -> Option<Wires> {
    let plain = Wires::default();
    Some(match *solid {
        Solid::Plane { point, normal } => {
            let (across, along) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
            let rule = |offset: f32| {
                [(across, along), (along, across)].map(|(u, v)| [u * offset - 2.0 * v, u * offset + 2.0 * v])
            };
            let symbols = [-2.0, 0.0, 2.0].into_iter().flat_map(rule).chain(arrow(normal)).collect();
            Wires { origin: point, symbols, ..plain }
        }
        Solid::Sphere { center, radius, .. } => Wires { origin: center, lines: sphere(radius), ..plain },
        Solid::Box { center, size, rotation, .. } => {
            Wires { origin: center, rotation: from_degrees(rotation), lines: cuboid(-size / 2.0, size / 2.0), ..plain }
        }
        Solid::Capsule { start, end, radius, .. } => {
            Wires { origin: start.midpoint(end), lines: capsule((end - start) / 2.0, radius), ..plain }
        }
        Solid::Mesh { ref mesh, position, rotation, size, .. } => {
            Wires { origin: position, rotation: from_degrees(rotation), lines: of_mesh(mesh, size), ..plain }
        }
        _ => return None,
    })
}

/// Its edges or, if those would be too many, its bounds.
fn of_mesh(source: &MeshSource, size: Option<f32>) -> Vec<Line> {
    const MOST_TRIANGLES: usize = 100;

    let mesh = source.mesh();
    let (center, diameter) = mesh.frame(size);
    let placed = |point: Vec3| center + point * diameter;
    if (1..=MOST_TRIANGLES).contains(&mesh.triangle_count()) {
        return mesh
            .unit_triangles()
            .map(|corners| corners.map(placed))
            .flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]])
            .collect();
    }
    let [least, most] = mesh.unit_bounds().map(placed);
    cuboid(least, most)
}

fn arc(center: Vec3, from: Vec3, towards: Vec3, turns: f32) -> Vec<Line> {
    let pieces = (32.0 * turns) as u32;
    let point = |piece: u32| {
        let (sine, cosine) = (TAU * turns * piece as f32 / pieces as f32).sin_cos();
        center + from * cosine + towards * sine
    };
    (0..pieces).map(|piece| [point(piece), point(piece + 1)]).collect()
}

/// Two radii at right angles to an axis and to each other.
fn spokes(axis: Vec3, radius: f32) -> [Vec3; 2] {
    <[Vec3; 2]>::from(axis.normalize_or(Vec3::Y).any_orthonormal_pair()).map(|spoke| spoke * radius)
}

fn circle(center: Vec3, axis: Vec3, radius: f32) -> Vec<Line> {
    let [from, towards] = spokes(axis, radius);
    arc(center, from, towards, 1.0)
}

fn sphere(radius: f32) -> Vec<Line> {
    Vec3::AXES.map(|axis| circle(Vec3::ZERO, axis, radius)).concat()
}

fn cuboid(least: Vec3, most: Vec3) -> Vec<Line> {
    let corner = |bits: usize| Vec3::from([0, 1, 2].map(|axis| [least, most][bits >> axis & 1][axis]));
    let edges_from = |bits: usize| {
        [1, 2, 4].into_iter().filter(move |bit| bits & bit == 0).map(move |bit| [corner(bits), corner(bits | bit)])
    };
    (0..8).flat_map(edges_from).collect()
}

fn cone(tip: Vec3, mouth: Vec3, radius: f32) -> Vec<Line> {
    let sides = spokes(mouth - tip, radius).into_iter().flat_map(|spoke| [[tip, mouth + spoke], [tip, mouth - spoke]]);
    sides.chain(circle(mouth, mouth - tip, radius)).collect()
}

/// From `-end` to `end`.
fn capsule(end: Vec3, radius: f32) -> Vec<Line> {
    let outward = end.normalize_or(Vec3::Y) * radius;
    let mut lines = [circle(end, end, radius), circle(-end, end, radius)].concat();
    for spoke in spokes(end, radius) {
        lines.extend([[spoke - end, spoke + end], [-spoke - end, end - spoke]]);
        lines.extend(arc(end, spoke, outward, 0.5));
        lines.extend(arc(-end, spoke, -outward, 0.5));
    }
    lines
}

fn arrow(direction: Vec3) -> Vec<Line> {
    let Some(tip) = direction.try_normalize() else { return Vec::new() };
    let barbs = spokes(tip, 0.07).into_iter().flat_map(|spoke| [[tip, 0.8 * tip + spoke], [tip, 0.8 * tip - spoke]]);
    barbs.chain([[Vec3::ZERO, tip]]).collect()
}
