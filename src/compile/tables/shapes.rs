//! Turns shapes into what `shaders/simulate/shapes.wgsl` samples.

use glam::{UVec2, Vec3, vec3};

use super::baked::Baked;
use crate::scene::Shape;

/// The shaders' `SHAPE_` constants.
#[derive(Clone, Copy)]
pub(crate) enum ShapeKind {
    Box,
    Annulus,
    Ball,
    Sphere,
    Line,
    Cone,
    Triangles,
    Points,
    Picture,
    Host,
    Animated,
}

/// Its kind, its size, its origin and its samples.
pub(super) fn region(shape: &Shape, baked: &mut Baked) -> (u32, Vec3, Vec3, UVec2) {
    let mut samples = UVec2::ZERO;
    let (kind, size) = match *shape {
        Shape::Point {} => (ShapeKind::Box, Vec3::ZERO),
        Shape::Host {} => (ShapeKind::Host, Vec3::ZERO),
        Shape::Box { size } => (ShapeKind::Box, size),
        Shape::Disc { radius } => (ShapeKind::Annulus, Vec3::X * radius),
        Shape::Ring { radius, width } => (ShapeKind::Annulus, vec3(radius + width / 2.0, radius - width / 2.0, 0.0)),
        Shape::Ball { radius } => (ShapeKind::Ball, Vec3::X * radius),
        Shape::Sphere { radius } => (ShapeKind::Sphere, Vec3::X * radius),
        Shape::Line { start, end } => (ShapeKind::Line, end - start),
        Shape::Cone { radius, height } => (ShapeKind::Cone, vec3(radius, height, 0.0)),
        Shape::Image { ref file, size } => {
            samples = baked.picture(&file.image());
            (ShapeKind::Picture, Vec3::splat(size))
        }
        Shape::AnimatedMesh { ref mesh, ref animation, speed, size } => {
            let seconds;
            (samples, seconds) = baked.animated_surface(mesh, animation.as_deref());
            (ShapeKind::Animated, vec3(mesh.mesh().frame(size).1, speed / seconds, 0.0))
        }
        Shape::Mesh { ref mesh, size } if mesh.mesh().triangle_count() > 0 => {
            samples = baked.surface(mesh);
            (ShapeKind::Triangles, Vec3::splat(mesh.mesh().frame(size).1))
        }
        Shape::Mesh { ref mesh, size } | Shape::Points { ref mesh, size } => {
            samples = baked.cloud(mesh);
            (ShapeKind::Points, Vec3::splat(mesh.mesh().frame(size).1))
        }
    };
    (kind as u32, size, shape.origin(), samples)
}
