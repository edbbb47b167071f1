//! Levels of detail, made with meshoptimizer's quadric simplifier.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;

use super::{Mesh, Sides, Vertex, likeness::Likeness};
use crate::gpu::cores::on_spare_cores;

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

impl Mesh {
    /// The full mesh, then ever coarser versions of it. They are made on first use.
    pub(super) fn levels(&self) -> &[Level] {
        self.levels.get_or_init(|| levels(self))
    }

    /// Makes those of several meshes side by side.
    pub(crate) fn make_levels(meshes: &[Arc<Self>]) {
        on_spare_cores(|| meshes.par_iter().for_each(|mesh| _ = mesh.levels()));
    }
}

fn levels(mesh: &Mesh) -> Vec<Level> {
    if let Some(band) = &mesh.band {
        return band.levels();
    }
    // Files often repeat a vertex for each face, and the simplifier needs to see what is joined.
    let (count, remap) = meshopt::generate_vertex_remap(&mesh.vertices, Some(&mesh.indices));
    let vertices = meshopt::remap_vertex_buffer(&mesh.vertices, count, &remap);
    let mut indices = meshopt::remap_index_buffer(Some(&mesh.indices), count, &remap);
    let shows_its_back = match mesh.sides {
        // Cracks and small holes do not count.
        Sides::Front => open_share(&vertices, &indices) > 0.1,
        Sides::BothIfOpen => open_share(&vertices, &indices) > 1e-6,
        Sides::Both => true,
    };
    let is_sheet = shows_its_back && vertices.first().is_some_and(|vertex| vertex.faces_camera == 0);
    // Halving is fine enough, unless it cannot reach the coarsest level in the levels there are.
    let ratio = (mesh.triangle_count() as f32 / FEWEST_TRIANGLES as f32).powf(1.0 / (MOST_LEVELS - 1) as f32).max(2.0);

    let mut levels = vec![level(&vertices, &indices, 0.0, is_sheet)];
    let likeness = mesh.has_colors().then(|| Likeness::of(&vertices, &indices));
    let mut error = 0.0;
    let mut color_error = 0.0;
    while levels.len() < MOST_LEVELS && indices.len() > FEWEST_TRIANGLES * 3 {
        let target = ((indices.len() as f32 / ratio) as usize / 3).max(FEWEST_TRIANGLES) * 3;
        let (coarser, added_error) = simplify(&vertices, &indices, target);
        if coarser.is_empty() || coarser.len() * 5 > indices.len() * 4 {
            break;
        }
        // Errors are root-mean-square distances, so they add as squares.
        error = f32::hypot(error, added_error);
        indices = coarser;
        if let Some(full) = &likeness {
            color_error = full.error_of(&Likeness::of(&vertices, &indices)).max(color_error);
        }
        levels.push(level(&vertices, &indices, error.max(color_error), is_sheet));
    }
    levels
}

fn simplify(vertices: &[Vertex], indices: &[u32], target: usize) -> (Vec<u32>, f32) {
    // What a change of 1 counts for, beside a move of the mesh's whole width: u, v, red, green and blue.
    const WEIGHTS: [f32; 5] = [0.25, 0.25, 0.05, 0.05, 0.05];

    let positions = VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<Vertex>(), 0)
        .expect("a vertex starts with its position");
    let attributes = vertices.iter().flat_map(|vertex| {
        let uv = vertex.uv * f32::from(vertex.texture != 0);
        let color = vertex.color();
        [uv.x, uv.y, color.x, color.y, color.z]
    });
    let attributes = attributes.collect::<Vec<_>>();
    let unlocked = vec![false; vertices.len()];
    let mut error = 0.0;
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | SimplifyOptions::Prune;
    let coarser = meshopt::simplify_with_attributes_and_locks(
        indices,
        &positions,
        &attributes,
        &WEIGHTS,
        size_of_val(&WEIGHTS),
        &unlocked,
        target,
        0.25,
        options,
        Some(&mut error),
    );
    if (1..=target + target / 4).contains(&coarser.len()) {
        return (coarser, error);
    }
    // Tangled parts stall it. Merging whatever shares a cell of a grid does not.
    (meshopt::simplify_sloppy(indices, &positions, target, 1.0, Some(&mut error)), error)
}

/// The area of its holes, over its own.
fn open_share(vertices: &[Vertex], indices: &[u32]) -> f32 {
    // By position, since a seam in the normals or the texture is no hole.
    let (_, joined) =
        meshopt::generate_vertex_remap(&Vec::from_iter(vertices.iter().map(|it| it.position + Vec3::ZERO)), None);
    let (mut surplus, mut area) = (HashMap::<(u32, u32), (i32, Vec3)>::new(), 0.0);
    for &[a, b, c] in indices.as_chunks::<3>().0 {
        let place = |index: u32| vertices[index as usize].position;
        area += (place(b) - place(a)).cross(place(c) - place(a)).length();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let ends = (joined[from as usize], joined[to as usize]);
            let swept = place(from).cross(place(to));
            let (key, way) = if ends.0 < ends.1 { (ends, 1) } else { ((ends.1, ends.0), -1) };
            surplus.entry(key).or_insert((0, swept * way as f32)).0 += way;
        }
    }

    // The edges that have no opposite form loops, and each loop's cross products sum to the area inside it.
    let mut onward: BTreeMap<u32, Vec<(u32, Vec3)>> = BTreeMap::new();
    for ((low, high), (ways, swept)) in surplus.into_iter().filter(|(_, (ways, _))| *ways != 0) {
        let (from, to) = if ways > 0 { (low, high) } else { (high, low) };
        onward.entry(from).or_default().push((to, swept * ways as f32));
    }
    let mut holes = 0.0;
    while let Some((_, mut waiting)) = onward.pop_first() {
        let mut inside = Vec3::ZERO;
        while let Some((next, swept)) = waiting.pop() {
            inside += swept;
            waiting.extend(onward.remove(&next).unwrap_or_default());
        }
        holes += inside.length();
    }
    holes / area
}

pub(super) fn level(vertices: &[Vertex], indices: &[u32], error: f32, is_sheet: bool) -> Level {
    let mut indices = meshopt::optimize_vertex_cache(indices, vertices.len());
    let mut vertices = meshopt::optimize_vertex_fetch(&mut indices, vertices);
    if is_sheet {
        let backs: Vec<u32> = indices.iter().rev().map(|index| index + vertices.len() as u32).collect();
        indices.extend(backs);
        vertices.extend(vertices.clone().into_iter().map(|vertex| Vertex { normal: -vertex.normal, ..vertex }));
    }
    Level { vertices, indices, error }
}
