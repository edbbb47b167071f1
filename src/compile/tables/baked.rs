//! Lays out surfaces, point clouds and grids as the samples of one texture.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use glam::{UVec2, UVec3, Vec4, uvec2};

use super::append;
use crate::{
    assets::{
        color::Color,
        image::Image,
        mesh::{Mesh, Vertex, distance_field::DistanceField},
        vector_grid::VectorGrid,
    },
    error::Error,
    gpu::factory::Factory,
    scene::MeshSource,
};

pub(crate) const BAKED_WIDTH: u32 = 8192;
/// As in `shaders/simulate/distance_field.wgsl`.
pub(crate) const AS_A_FLOAT: u32 = 0x4000_0000;

#[derive(Clone, Copy)]
pub(super) struct PlacedField {
    pub first_sample: u32,
    /// It follows the grid, so no triangle is at sample 0.
    pub tree: u32,
    pub points: UVec3,
    pub spacing: f32,
}

/// Each thing is baked once, however many emitters use it.
#[derive(Default)]
pub(super) struct Baked {
    samples: Vec<Vec4>,
    surfaces: HashMap<MeshSource, UVec2>,
    animations: HashMap<(MeshSource, Option<String>), UVec2>,
    clouds: HashMap<MeshSource, UVec2>,
    distances: HashMap<(MeshSource, u32), Option<PlacedField>>,
    pictures: HashMap<*const Image, UVec2>,
    vectors: HashMap<*const VectorGrid, u32>,
}

impl Baked {
    /// The first sample and the number of triangles, as `shaders/simulate/shapes.wgsl` reads them.
    pub fn surface(&mut self, source: &MeshSource) -> UVec2 {
        *self.surfaces.entry(source.clone()).or_insert_with(|| {
            let mesh = source.mesh();
            let samples = mesh.triangles().zip(shares_before(&mesh)).flat_map(|(corners, share)| {
                corners.map(|it| it.position.extend(share)).into_iter().chain(corners.map(|it| it.color()))
            });
            append(&mut self.samples, samples) / uvec2(1, 6)
        })
    }

    /// The same for a mesh that moves, and the seconds that it takes.
    pub fn animated_surface(&mut self, source: &MeshSource, animation: Option<&str>) -> (UVec2, f32) {
        let mesh = source.mesh();
        let poses = mesh.poses(animation).expect("the scene is valid");
        let triangles = *self.animations.entry((source.clone(), animation.map(str::to_owned))).or_insert_with(|| {
            let samples = mesh.indices.as_chunks().0.iter().zip(shares_before(&mesh)).flat_map(|(&corners, share)| {
                let colors = corners.map(|index: u32| mesh.vertices[index as usize].color());
                [UVec3::from_array(corners).as_vec3().extend(share)].into_iter().chain(colors)
            });
            let triangles = append(&mut self.samples, samples) / uvec2(1, 4);
            self.samples.push(Vec4::new(mesh.vertices.len() as f32, poses.intervals as f32, 0.0, 0.0));
            self.samples.extend(poses.positions.iter().map(|position| position.extend(0.0)));
            triangles
        });
        (triangles, poses.seconds as f32)
    }

    /// The first sample and the number of points.
    pub fn cloud(&mut self, source: &MeshSource) -> UVec2 {
        *self.clouds.entry(source.clone()).or_insert_with(|| {
            let mesh = source.mesh();
            append(&mut self.samples, mesh.vertices.iter().flat_map(|it| [it.position.extend(0.0), it.color()]))
                / uvec2(1, 2)
        })
    }

    /// The first sample and the number of squares that show, in a picture whose longer side is 1. A square is a pixel, or
    /// the most opaque one of a block.
    pub fn picture(&mut self, image: &Arc<Image>) -> UVec2 {
        const MOST_SQUARES_ACROSS: u32 = 1024;

        *self.pictures.entry(Arc::as_ptr(image)).or_insert_with(|| {
            let size = image.size();
            let block = size.max_element().div_ceil(MOST_SQUARES_ACROSS);
            let mut squares = BTreeMap::new();
            for (x, y, pixel) in image.pixels.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0) {
                let (weight, shown) = squares.entry((y / block, x / block)).or_insert((0, *pixel));
                *weight += u64::from(pixel[3]);
                *shown = if pixel[3] > shown[3] { *pixel } else { *shown };
            }
            let total: u64 = squares.values().map(|(weight, _)| weight).sum();
            let side = block as f32 / size.max_element() as f32;
            let mut before = 0;
            let samples = squares.into_iter().flat_map(|((row, column), (weight, pixel))| {
                let center = (uvec2(column, row).as_vec2() + 0.5 - size.as_vec2() / (2 * block) as f32) * side;
                let share = (before as f64 / total as f64) as f32;
                before += weight;
                let Color(color) = Color::from_srgb(Vec4::from(pixel.0.map(f32::from)) / 255.0);
                [Vec4::new(center.x, -center.y, side, share), color.with_w(1.0)]
            });
            append(&mut self.samples, samples) / uvec2(1, 2)
        })
    }

    /// As `shaders/simulate/distance_field.wgsl` reads it. `None` if no triangle has any area.
    pub fn distances(&mut self, source: &MeshSource, resolution: u32) -> Option<PlacedField> {
        *self.distances.entry((source.clone(), resolution)).or_insert_with(|| {
            let mesh = source.mesh();
            let DistanceField { points, spacing, ref distances, ref triangles, ref tree } =
                *mesh.distance_field(resolution);
            if tree.is_empty() {
                return None;
            }
            let last = distances.len() - 1;
            let edge = |index: usize| {
                let ends = [index, (index + 1).min(last)];
                let [first, second] = ends.map(|end| f32::from_bits(AS_A_FLOAT + triangles[end]));
                Vec4::new(distances[ends[0]], distances[ends[1]], first, second)
            };
            let first_sample = append(&mut self.samples, (0..=last).map(edge)).x;
            let tree = append(&mut self.samples, tree.iter().copied()).x;
            Some(PlacedField { first_sample, tree, points, spacing })
        })
    }

    pub fn vectors(&mut self, grid: &Arc<VectorGrid>) -> u32 {
        let samples = grid.vectors.iter().map(|vector| vector.extend(0.0));
        *self.vectors.entry(Arc::as_ptr(grid)).or_insert_with(|| append(&mut self.samples, samples).x)
    }

    pub fn texture(&self, factory: &Factory) -> Result<Option<wgpu::TextureView>, Error> {
        if self.samples.is_empty() {
            return Ok(None);
        }
        let size = uvec2(BAKED_WIDTH, self.samples.len().div_ceil(BAKED_WIDTH as usize) as u32);
        let row_bytes = u64::from(BAKED_WIDTH) * size_of::<Vec4>() as u64;
        let needed = u64::from(size.y) * row_bytes;
        let limit = u64::from(factory.gpu.limits.max_texture_dimension_2d) * row_bytes;
        if needed > limit {
            let what = "the meshes and grids of shapes, colliders and fields";
            return Err(Error::PastBindingLimit { what, needed, limit });
        }
        let samples: &[u8] = bytemuck::cast_slice(&self.samples);
        let rest_of_row = vec![0; needed as usize - samples.len()];
        Ok(Some(factory.filled_texture(
            "baked",
            size,
            wgpu::TextureFormat::Rgba32Float,
            1,
            &[samples, &rest_of_row].concat(),
        )))
    }
}

/// For each triangle, the share of the mesh's area that comes before it.
fn shares_before(mesh: &Mesh) -> impl Iterator<Item = f32> {
    let area = |[a, b, c]: [Vertex; 3]| f64::from((b.position - a.position).cross(c.position - a.position).length());
    let total = mesh.triangles().map(area).sum::<f64>().max(f64::MIN_POSITIVE);
    mesh.triangles().scan(0.0, move |before, corners| {
        let share = *before / total;
        *before += area(corners);
        Some(share as f32)
    })
}
