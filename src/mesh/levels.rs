//! Levels of detail, made with meshoptimizer's quadric simplifier.

use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::{Mesh, Vertex};

/// A particle's level travels in three bits.
pub(crate) const MOST_LEVELS: usize = 8;

/// Below this a solid loses so much of its outline that a cloud of them thins visibly.
const FEWEST_TRIANGLES: usize = 20;

/// One version of a mesh, with its own vertices, and indices that start at zero.
#[derive(Clone)]
pub(super) struct Level {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// How far it strays from the full mesh, as a share of the particle's size.
    pub error: f32,
}

/// The full mesh, then ever coarser versions of it.
pub(super) fn levels(mesh: &Mesh) -> Vec<Level> {
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&mesh.vertices), size_of::<Vertex>(), 0)
        .expect("a vertex starts with its position");
    let triangles = mesh.triangle_count();
    // Halving is fine enough, unless it cannot reach the coarsest level in the levels there are.
    let ratio = (triangles as f32 / FEWEST_TRIANGLES as f32).powf(1.0 / (MOST_LEVELS - 1) as f32).max(2.0);

    let mut levels = vec![level(mesh, &mesh.indices, 0.0)];
    let (mut indices, mut error) = (mesh.indices.clone(), 0.0);
    while levels.len() < MOST_LEVELS {
        let target = ((indices.len() as f32 / ratio) as usize / 3).max(FEWEST_TRIANGLES) * 3;
        let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive;
        let mut added_error = 0.0;
        let coarser = meshopt::simplify(&indices, &positions, target, 1.0, options, Some(&mut added_error));
        if coarser.is_empty() || coarser.len() * 5 > indices.len() * 4 {
            break;
        }
        // Errors are root-mean-square distances, so they add as squares.
        (indices, error) = (coarser, f32::hypot(error, added_error));
        levels.push(level(mesh, &indices, error));
    }
    levels
}

fn level(mesh: &Mesh, indices: &[u32], error: f32) -> Level {
    let mut indices = meshopt::optimize_vertex_cache(indices, mesh.vertices.len());
    let vertices = meshopt::optimize_vertex_fetch(&mut indices, &mesh.vertices);
    Level { vertices, indices, error }
}
