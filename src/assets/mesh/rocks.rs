//! Rocks: a ball that is chipped, cratered and roughened.

use std::collections::HashMap;

use glam::Vec3;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{BuiltinMesh, Mesh};
use crate::assets::{color::Color, noise::fractal};

pub(super) fn rock(name: &str, seed: u64, proportions: Vec3, chips: usize, craters: usize) -> Mesh {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut spots = |count, sizes: std::ops::Range<f32>| {
        let spot =
            |_| ((Vec3::from(random.random::<[f32; 3]>()) - 0.5).normalize(), random.random_range(sizes.clone()));
        (0..count).map(spot).collect::<Vec<_>>()
    };
    let chips = spots(chips, 0.62..0.95);
    let craters = spots(craters, 0.15..0.45);
    let radius = |way: Vec3| {
        let chipped = chips.iter().map(|(normal, depth)| depth / way.dot(*normal).max(1e-3)).fold(1.0, f32::min);
        let crater = |(center, size): &(Vec3, f32)| match way.distance(*center) / size {
            within if within < 1.0 => size * (0.4 * within * within - 0.32),
            beyond => size * 0.08 * (-6.0 * (beyond - 1.0)).exp(),
        };
        chipped + craters.iter().map(crater).sum::<f32>() + 0.2 * fractal(way * 1.7 + seed as f32, 4)
    };

    let (ways, triangles) = ball(3);
    let positions: Vec<Vec3> = ways.iter().map(|&way| way * radius(way) * proportions).collect();
    let shades = ways.iter().map(|&way| 0.75 + 0.4 * fractal(way * 3.0 - seed as f32, 3));
    let rock = Mesh::new(name, &positions, None, &triangles).expect("a rock has a size");
    rock.with_colors(shades.map(|shade| Color::rgb(shade, shade, shade)))
}

/// An icosahedron with each triangle cut in four, again and again.
fn ball(cuts: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let icosahedron = BuiltinMesh::Icosahedron.build();
    let mut ways: Vec<Vec3> = icosahedron.vertices.iter().map(|vertex| vertex.position.normalize()).collect();
    let mut triangles = icosahedron.indices.as_chunks().0.to_vec();
    let mut middles = HashMap::new();
    for _ in 0..cuts {
        let cut = |[a, b, c]: [u32; 3]| {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
                *middles.entry((from.min(to), from.max(to))).or_insert_with(|| {
                    ways.push((ways[from as usize] + ways[to as usize]).normalize());
                    ways.len() as u32 - 1
                })
            });
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        triangles = triangles.into_iter().flat_map(cut).collect();
    }
    (ways, triangles)
}
