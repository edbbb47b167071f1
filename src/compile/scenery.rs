//! Draws colliders by making each an emitter of one particle, which is born anew in every step.
//! So scenery is lit, shadowed and culled like anything else, with no code of its own.

use glam::Vec3;

use crate::{
    assets::mesh::{BuiltinMesh, Mesh},
    scene::{
        Blend, Burst, Collider, Color, Emitter, MeshSource, Scene, Shading, Shape, Solid, Space, Surface,
        anchor::anchor_near, rotation_from_degrees, upright,
    },
};

/// The mesh of each collider that is drawn, and what that was made from.
#[derive(Clone)]
pub(super) struct Scenery {
    horizon: f32,
    /// With whether it is glass.
    meshes: Vec<((Solid, bool), Option<MeshSource>)>,
}

impl Scenery {
    /// Meshes that `earlier` has too are shared with it, and so are their levels of detail.
    pub fn new(scene: &Scene, earlier: Option<&Self>) -> Self {
        let horizon = 100.0 * scene.camera.position.distance(scene.camera.target);
        let known = earlier.filter(|earlier| earlier.horizon == horizon).map_or(&[][..], |earlier| &earlier.meshes);
        let meshes = drawn(scene).map(|collider| {
            let solid = &collider.solid;
            let key = (solid.clone(), glass_of(collider).is_some());
            // One sees a glass container from both sides.
            let finished = |mesh: Mesh| if key.1 && is_container(solid) { mesh.as_a_shell() } else { Some(mesh) };
            let made = || (key.clone(), mesh_of(solid, horizon).and_then(finished).map(MeshSource::from));
            known.iter().find(|(other, _)| *other == key).map_or_else(made, Clone::clone)
        });
        Self { horizon, meshes: meshes.collect() }
    }

    /// One for each of [`emitters`](Self::emitters).
    pub fn surfaces(&self, scene: &Scene) -> impl Iterator<Item = Option<Surface>> {
        self.colliders(scene).map(glass_of)
    }

    /// Likewise.
    pub fn colliders<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = &'a Collider> {
        drawn(scene).zip(&self.meshes).filter(|(_, (_, mesh))| mesh.is_some()).map(|(collider, _)| collider)
    }

    pub fn emitters(&self, scene: &Scene) -> impl Iterator<Item = Emitter> {
        drawn(scene).zip(&self.meshes).filter_map(|(collider, (_, mesh))| {
            let Collider { solid, animation, color, surface, roughness, metalness, .. } = collider;
            let color = color.filter(|_| !collider.holdout).unwrap_or(Color::WHITE);
            let mesh = mesh.clone()?;
            let step = scene.step_rate.recip();
            let (offset, size) = mesh.mesh().frame(None);
            // A picture shows the step that ends at or after it.
            let [first, last] = animation.steps(scene.step_rate).map(f64::from);
            let first = if first == 1.0 { 0.0 } else { first };
            let (position, shape) = match animation.is_still() {
                true => (center_of(solid, scene) + offset, Shape::Point {}),
                false => (solid.center(), Shape::Line { start: offset, end: offset }),
            };
            Some(Emitter {
                bursts: vec![Burst { count: 1, every: Some(step), ..Burst::default() }],
                capacity: Some(1),
                lifetime: (step as f32).into(),
                speed: 0.0.into(),
                space: Space::Local,
                start: first * step,
                duration: animation.duration.map(|_| (last - first + 0.5).max(0.0) * step),
                position,
                shape,
                path: animation.path.clone(),
                path_loop: animation.path_loop,
                path_smooth: animation.path_smooth,
                path_ease: animation.path_ease,
                turn: animation.turn,
                size: size.into(),
                color: color.into(),
                meshes: vec![mesh],
                roughness: surface.map_or(*roughness, |surface| surface.roughness),
                metalness: *metalness,
                emission: collider.emission,
                blend: if color.0.w < 1.0 { Blend::Alpha } else { Blend::Opaque },
                shading: Some(if collider.holdout { Shading::Unlit } else { Shading::Lit }),
                sort_bias: if color.0.w < 1.0 { sort_bias(solid, size) } else { 0.0 },
                ..Emitter::default()
            })
        })
    }
}

/// A plane or a container lies behind the particles that it holds. Any other solid has them all round it.
fn sort_bias(solid: &Solid, size: f32) -> f32 {
    if is_container(solid) || matches!(solid, Solid::Plane { .. }) { -size / 2.0 } else { 0.0 }
}

fn glass_of(collider: &Collider) -> Option<Surface> {
    collider.surface.filter(|_| !collider.holdout)
}

fn is_container(solid: &Solid) -> bool {
    matches!(
        solid,
        Solid::Box { inside: true, .. } | Solid::Sphere { inside: true, .. } | Solid::Capsule { inside: true, .. }
    )
}

fn drawn(scene: &Scene) -> impl Iterator<Item = &Collider> {
    scene.colliders.iter().filter(|collider| collider.animation.enabled && collider.is_drawn())
}

fn center_of(solid: &Solid, scene: &Scene) -> Vec3 {
    match *solid {
        // A plane has no middle, so its picture goes where a distant camera can see it.
        Solid::Plane { point, normal } => point + anchor_near(scene.camera.target - point).reject_from(normal),
        _ => solid.center(),
    }
}

/// Measured from its centre, unless it has no size. A container shows its inner faces only, so that one can see in.
fn mesh_of(solid: &Solid, horizon: f32) -> Option<Mesh> {
    let rounded = |axis: Vec3, radius: f32, inside| {
        let place =
            |point: Vec3| point * 2.0 * radius + Vec3::Y * axis.length() * if point.y > -1e-3 { 0.5 } else { -0.5 };
        Mesh::fine_sphere().reshaped("capsule", place, upright(axis), inside)
    };
    let cuboid = |name, size: Vec3, rotation, inside| {
        BuiltinMesh::Cube.mesh().reshaped(name, |corner| corner.signum() * size / 2.0, rotation, inside)
    };
    match *solid {
        Solid::Depth { .. } | Solid::Host {} => None,
        Solid::Plane { normal, .. } => cuboid("plane", Vec3::new(horizon, 0.0, horizon), upright(normal), false),
        Solid::Sphere { radius, inside, .. } => rounded(Vec3::ZERO, radius, inside).map(|it| it.named("sphere")),
        Solid::Capsule { start, end, radius, inside } => rounded(end - start, radius, inside),
        Solid::Box { size, rotation, inside, .. } => cuboid("box", size, rotation_from_degrees(rotation), inside),
        Solid::Mesh { ref mesh, rotation, size, .. } => {
            let (center, diameter) = mesh.mesh().frame(size);
            mesh.mesh().reshaped(mesh.name(), |point| center + point * diameter, rotation_from_degrees(rotation), false)
        }
    }
}
