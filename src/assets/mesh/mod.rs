//! Meshes, their levels of detail, and how they are packed into one vertex buffer and one index buffer.

mod band;
mod builtin;
pub(crate) mod distance_field;
mod formats;
mod levels;
mod likeness;
mod mapping;
mod pack;
pub(crate) mod rig;
mod rocks;
mod tableware;
mod triangle_tree;

use std::{
    fmt,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use glam::{DVec3, Quat, Vec3};

pub use band::{Band, BandKind};
pub use builtin::BuiltinMesh;
pub(crate) use builtin::QUAD_INDICES;
pub(crate) use levels::MOST_LEVELS;
pub(crate) use pack::Vertex;
// Public only for the tests and benchmarks.
#[doc(hidden)]
pub use pack::{MeshRange, PackedMesh, PackedMeshes};

use self::{mapping::Projection, rig::Rig};
use super::{color::Color, image::Image, limits};

/// Triangles, or with none a cloud of points.
#[derive(Clone)]
pub struct Mesh {
    name: String,
    /// Centred, and scaled to fit a sphere of diameter 1.
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
    pub(crate) textures: Vec<Arc<Image>>,
    /// What it was made from, if it is a ring, a cylinder or a cone.
    pub(crate) band: Option<Band>,
    /// Of that sphere, in the coordinates that the mesh came in.
    center: Vec3,
    diameter: f32,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
    sides: Sides,
    /// Whether its file asks for any part to be blended.
    pub(crate) is_translucent: bool,
    rig: Option<Arc<Rig>>,
    projection: Projection,
    /// See [`for_a_sprite`](Self::for_a_sprite).
    mapped: OnceLock<Arc<Mesh>>,
    levels: OnceLock<Vec<levels::Level>>,
    /// As a collider, at the resolution that was first asked for.
    distances: OnceLock<(u32, distance_field::DistanceField)>,
}

/// Which sides of its triangles a mesh's file asks to have drawn. One that is mostly holes gets both in any case.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Sides {
    #[default]
    Front,
    /// The back of a closed, opaque surface cannot be seen, and would double its cost.
    BothIfOpen,
    Both,
}

/// Why some geometry is not a mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("mesh `{name}`: {cause}")]
pub struct MeshError {
    name: String,
    cause: String,
}

/// A mesh as it is gathered, in its own coordinates and unchecked.
#[derive(Default)]
struct Draft {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    textures: Vec<Arc<Image>>,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
    /// What its positions are measured from.
    origin: DVec3,
    sides: Sides,
    is_translucent: bool,
    rig: Option<Rig>,
}

impl Mesh {
    /// Makes a mesh from triangles that wind anticlockwise when seen from outside, or with none a point cloud.
    ///
    /// With no `normals`, each triangle is shaded flat, and still shares its vertices.
    pub fn new(
        name: &str,
        positions: &[Vec3],
        normals: Option<&[Vec3]>,
        triangles: &[[u32; 3]],
    ) -> Result<Self, MeshError> {
        let fail = |cause| MeshError { name: name.to_owned(), cause };
        if let Some(normals) = normals.filter(|normals| normals.len() != positions.len()) {
            return Err(fail(format!("there are {} normals for {} vertices", normals.len(), positions.len())));
        }
        let vertex = |(index, &position)| Vertex {
            normal: normals.map_or(Vec3::ZERO, |normals: &[Vec3]| normals[index]),
            ..Vertex::at(position)
        };
        let vertices = positions.iter().enumerate().map(vertex).collect();
        Draft { vertices, indices: triangles.as_flattened().to_vec(), ..Draft::default() }.finish(name).map_err(fail)
    }

    /// Gives the vertices these colours, in order, with each channel from 0 to 1. They multiply the particle's.
    #[must_use]
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = Color>) -> Self {
        self.vertices.iter_mut().zip(colors).for_each(|(vertex, color)| vertex.set_color(color.0));
        // No file holds it any more.
        Self { levels: OnceLock::new(), mapped: OnceLock::new(), files: Vec::new(), ..self }
    }

    /// The name in reports.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many triangles it has at full detail.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// The files that it was read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What was left out when it was read, such as a missing material file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The diameter of its bounding sphere, as a share of a particle's size.
    pub(crate) fn extent(&self) -> f32 {
        self.band.as_ref().map_or(1.0, Band::diameter)
    }

    pub(crate) fn is_upright(&self) -> bool {
        self.band.as_ref().is_some_and(Band::is_upright)
    }

    /// With nothing in it.
    pub(crate) fn empty(name: &str) -> Self {
        Draft::default().into_mesh(name, Vec3::ZERO, 1.0)
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// The centre and diameter that put it in its own coordinates or, given a size, about the origin.
    pub fn frame(&self, size: Option<f32>) -> (Vec3, f32) {
        size.map_or((self.center, self.diameter), |size| (Vec3::ZERO, size))
    }

    /// How far its vertices reach along each axis, as shares of its diameter.
    pub(crate) fn half_extents(&self) -> Vec3 {
        self.vertices.iter().fold(Vec3::ZERO, |reach, vertex| reach.max(vertex.position.abs()))
    }

    /// Of the ball that holds it, as a share of its diameter. The quad's diameter is its side.
    pub(crate) fn radius(&self) -> f32 {
        self.vertices.iter().map(|vertex| vertex.position.length()).fold(0.5, f32::max)
    }

    /// With each position changed and turned, unless that leaves it no size. Normals are only turned.
    pub(crate) fn reshaped(
        &self,
        name: &str,
        change: impl Fn(Vec3) -> Vec3,
        rotation: Quat,
        inside_out: bool,
    ) -> Option<Self> {
        let side = if inside_out { -1.0 } else { 1.0 };
        let vertex = |it: &Vertex| Vertex {
            position: rotation * change(it.position),
            normal: rotation * it.normal * side,
            faces_camera: 0,
            ..*it
        };
        let mut draft = Draft {
            vertices: self.vertices.iter().map(vertex).collect(),
            indices: self.indices.clone(),
            textures: self.textures.clone(),
            sides: self.sides,
            ..Draft::default()
        };
        if inside_out {
            draft.indices.reverse();
        }
        draft.finish(name).ok()
    }

    /// With a second face inside each, as a wall that has no thickness.
    pub(crate) fn as_a_shell(&self) -> Option<Self> {
        let outer =
            self.vertices.iter().map(|it| Vertex { position: self.center + it.position * self.diameter, ..*it });
        let inner = outer.clone().map(|it| Vertex { normal: -it.normal, ..it });
        let inner_indices = self.indices.iter().rev().map(|index| index + self.vertices.len() as u32);
        let indices = self.indices.iter().copied().chain(inner_indices).collect();
        Draft { vertices: outer.chain(inner).collect(), indices, ..Draft::default() }.finish(&self.name).ok()
    }

    /// Its triangles, centred and scaled to fit a sphere of diameter 1.
    pub fn unit_triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles().map(|corners| corners.map(|vertex| vertex.position))
    }

    /// The least and the most of its coordinates, likewise.
    pub fn unit_bounds(&self) -> [Vec3; 2] {
        [Vec3::min, Vec3::max].map(|pick| self.vertices.iter().map(|it| it.position).reduce(pick).unwrap_or_default())
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = [Vertex; 3]> {
        self.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| self.vertices[index as usize]))
    }

    pub(crate) fn has_colors(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.color != Vertex::at(Vec3::ZERO).color)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Mesh({:?}, {} vertices, {} triangles)", self.name, self.vertices.len(), self.triangle_count())
    }
}

impl Draft {
    /// Refuses to grow by this much if that would pass the limits.
    fn check_room(&self, vertices: usize, triangles: usize) -> Result<(), String> {
        if self.vertices.len().saturating_add(vertices) > limits::VERTICES {
            return Err(format!("it has more vertices than the limit of {}", limits::VERTICES));
        }
        if (self.indices.len() / 3).saturating_add(triangles) > limits::TRIANGLES {
            return Err(format!("it has more triangles than the limit of {}", limits::TRIANGLES));
        }
        Ok(())
    }

    /// Checks it, and fits it to a sphere of diameter 1.
    fn finish(mut self, name: &str) -> Result<Mesh, String> {
        self.check()?;
        let (center, diameter) = self.bounding_sphere();
        if !diameter.is_finite() {
            return Err("its coordinates are too large".to_owned());
        }
        if !diameter.is_normal() && !self.indices.is_empty() {
            return Err("it has no triangle with a size".to_owned());
        }
        for vertex in &mut self.vertices {
            vertex.position = (vertex.position - center) / diameter.max(f32::MIN_POSITIVE);
            vertex.normal = vertex.normal.normalize_or_zero();
        }
        Ok(self.into_mesh(name, center, diameter))
    }

    fn check(&self) -> Result<(), String> {
        self.check_room(0, 0)?;
        check_indices(&self.indices, self.vertices.len())?;
        if let Some(vertex) = self.vertices.iter().position(|it| !(it.position.is_finite() && it.uv.is_finite())) {
            return Err(format!("vertex {vertex} is not finite"));
        }
        if self.vertices.is_empty() {
            return Err("it has no vertices".to_owned());
        }
        Ok(())
    }

    /// Its centre and diameter. Vertices that no triangle uses are left out.
    fn bounding_sphere(&self) -> (Vec3, f32) {
        let used: Vec<Vec3> = match self.indices.is_empty() {
            true => self.vertices.iter().map(|vertex| vertex.position).collect(),
            false => self.indices.iter().map(|&index| self.vertices[index as usize].position).collect(),
        };
        let least = used.iter().copied().fold(Vec3::MAX, Vec3::min);
        let most = used.iter().copied().fold(Vec3::MIN, Vec3::max);
        let center = least.midpoint(most);
        (center, 2.0 * used.iter().map(|position| position.distance(center)).fold(0.0, f32::max))
    }

    fn into_mesh(self, name: &str, center: Vec3, diameter: f32) -> Mesh {
        let Self { vertices, indices, textures, files, warnings, origin, sides, is_translucent, rig } = self;
        Mesh {
            name: name.to_owned(),
            vertices,
            indices,
            textures,
            band: None,
            center: (origin + center.as_dvec3()).as_vec3(),
            diameter,
            files,
            warnings,
            sides,
            is_translucent,
            rig: rig.map(Arc::new),
            projection: Projection::Box,
            mapped: OnceLock::new(),
            levels: OnceLock::new(),
            distances: OnceLock::new(),
        }
    }
}

fn check_indices(indices: &[u32], vertices: usize) -> Result<(), String> {
    let stray = indices.iter().find(|&&index| index as usize >= vertices);
    stray.map_or(Ok(()), |index| Err(format!("index {index} is out of range for {vertices} vertices")))
}
