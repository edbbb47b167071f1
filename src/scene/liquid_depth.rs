//! Guesses how deep a liquid will stand. Too deep only costs substeps, and too shallow lets it be squeezed.

use std::f32::consts::PI;

use glam::Vec3;

use super::{Emitter, Scene, Shape, Solid, rotation_from_degrees};
use crate::assets::mesh::Mesh;

impl Scene {
    /// The most of: the height of its births, its depth in any container, and its depth between the walls around it.
    pub(super) fn likely_depth(&self, emitter: &Emitter, volume: f32, up: Vec3) -> f32 {
        let source = emitter.birthplace();
        let met = self.colliders_on(emitter).filter(|collider| !collider.kill);
        let solids: Vec<&Solid> = met.map(|collider| &collider.solid).collect();

        let containers = solids.iter().filter_map(|solid| as_container(solid, source, up));
        let in_container = containers.map(|it| it.height * (volume / it.volume).min(1.0)).fold(0.0, f32::max);
        let between_walls = depth_between_walls(&solids, source, volume, up).unwrap_or(0.0);
        let at_birth = height_of(&emitter.shape, rotation_from_degrees(emitter.rotation).inverse() * up);
        at_birth.max(in_container).max(between_walls)
    }
}

fn height_of(shape: &Shape, up: Vec3) -> f32 {
    let tilt = up.with_y(0.0).length();
    match *shape {
        Shape::Point {} | Shape::Host {} => 0.0,
        Shape::Line { start, end } => (end - start).dot(up).abs(),
        Shape::Disc { radius } => 2.0 * radius * tilt,
        Shape::Ring { radius, width } => (2.0 * radius + width) * tilt,
        Shape::Ball { radius } | Shape::Sphere { radius } => 2.0 * radius,
        Shape::Box { size } => size.dot(up.abs()),
        Shape::Image { size, .. } => size * (up.x.abs() + up.y.abs()),
        Shape::Cone { radius, height } => (height * up.y.abs()).max(radius * tilt) + radius * tilt,
        Shape::Mesh { ref mesh, size }
        | Shape::AnimatedMesh { ref mesh, size, .. }
        | Shape::Points { ref mesh, size } => bounds(&mesh.mesh(), size).dot(up.abs()),
    }
}

/// The edges of the box around it.
fn bounds(mesh: &Mesh, size: Option<f32>) -> Vec3 {
    2.0 * mesh.half_extents() * mesh.frame(size).1
}

struct Container {
    height: f32,
    volume: f32,
}

fn as_container(solid: &Solid, source: Vec3, up: Vec3) -> Option<Container> {
    let capsule = |axis: Vec3, radius: f32| Container {
        height: axis.dot(up).abs() + 2.0 * radius,
        volume: PI * radius * radius * (axis.length() + 4.0 / 3.0 * radius),
    };
    let cuboid = |size: Vec3, degrees: Vec3| Container {
        height: size.dot((rotation_from_degrees(degrees).inverse() * up).abs()),
        volume: size.element_product(),
    };
    match *solid {
        Solid::Sphere { radius, inside: true, .. } => Some(capsule(Vec3::ZERO, radius)),
        Solid::Capsule { start, end, radius, inside: true } => Some(capsule(end - start, radius)),
        Solid::Box { size, rotation, inside: true, .. } => Some(cuboid(size, rotation)),
        // A mesh that the liquid falls into is taken to be a round glass.
        Solid::Mesh { ref mesh, position, rotation, size, .. } => {
            let mesh = mesh.mesh();
            let turn = rotation_from_degrees(rotation);
            let aside = (source - position - turn * mesh.frame(size).0).reject_from_normalized(up);
            let edges = bounds(&mesh, size);
            let around = cuboid(edges, rotation);
            let is_below = (turn.inverse() * aside).abs().cmple(edges / 2.0).all();
            is_below.then_some(Container { volume: around.volume * PI / 4.0, ..around })
        }
        _ => None,
    }
}

/// `None` unless planes or boxes stand on all four sides.
fn depth_between_walls(solids: &[&Solid], source: Vec3, volume: f32, up: Vec3) -> Option<f32> {
    let mut area = 1.0;
    let mut lowest = f32::INFINITY;
    for across in <[Vec3; 2]>::from(up.any_orthonormal_pair()) {
        let mut width = 0.0;
        for direction in [across, -across] {
            let walls = solids.iter().filter_map(|solid| wall_ahead(solid, source, direction, up));
            let nearest = walls.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
            width += nearest.distance;
            lowest = lowest.min(nearest.height);
        }
        area *= width;
    }
    Some((volume / area).min(lowest))
}

struct Wall {
    distance: f32,
    height: f32,
}

fn wall_ahead(solid: &Solid, source: Vec3, direction: Vec3, up: Vec3) -> Option<Wall> {
    let wall = match *solid {
        // A floor or a gentle slope is no wall.
        Solid::Plane { point, normal } if direction.dot(normal.normalize()) < -0.5 => {
            Wall { distance: (point - source).dot(normal) / direction.dot(normal), height: f32::INFINITY }
        }
        // The ray runs level with the box's centre, since the source may be above its top.
        Solid::Box { center, size, rotation, inside: false } => {
            let into_box = rotation_from_degrees(rotation).inverse();
            let start = into_box * (source - center).reject_from_normalized(up);
            let [one, other] = [size, -size].map(|side| (side / 2.0 - start) / (into_box * direction));
            let enters = one.min(other).max_element();
            let leaves = one.max(other).min_element();
            (enters <= leaves).then_some(Wall { distance: enters, height: size.dot((into_box * up).abs()) })?
        }
        _ => return None,
    };
    (wall.distance > 0.0).then_some(wall)
}
