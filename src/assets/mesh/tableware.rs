//! A glass to pour into, and a spoon to stir it with.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::Mesh;

/// It stands on Y, and its outline is in millimetres.
pub(super) fn tumbler(name: &str) -> Mesh {
    let corners = [(0.0, 0.0), (30.0, 0.0), (37.5, 90.0), (34.5, 90.0), (28.0, 12.0), (0.0, 12.0)];
    let mut outline: Vec<Vec2> = corners.into_iter().map(Vec2::from).collect();
    // Each round cuts every corner.
    for _ in 0..3 {
        let cut = |&[from, to]: &[Vec2; 2]| {
            let step = (0.25 * (to - from)).clamp_length_max(2.0);
            [from + step, to - step]
        };
        let ends = [outline[0], outline[outline.len() - 1]];
        outline = [ends[0]].into_iter().chain(outline.array_windows().flat_map(cut)).chain([ends[1]]).collect();
    }
    turned(name, &outline, 64, |point| point)
}

/// Its bowl is at the bottom, and opens to +Z.
pub(super) fn spoon(name: &str) -> Mesh {
    const ROWS: u32 = 64;
    const LENGTH: f32 = 140.0;
    const BOWL: f32 = 42.0;

    let half_width = |y: f32| {
        let of_bowl = 14.0 * (1.0 - (2.0 * y / BOWL - 1.0).powi(2)).max(0.0).sqrt();
        let tip = (1.0 - (2.0 * y / LENGTH - 1.0).powi(24)).max(0.0).sqrt();
        of_bowl.max(tip * (0.8 + 5.0 * (y / LENGTH).powi(2)))
    };
    let row = |row: u32| {
        let y = 0.5 * LENGTH * (1.0 - (0.5 * TAU * row as f32 / ROWS as f32).cos());
        vec2(half_width(y), y)
    };
    turned(name, &Vec::from_iter((0..=ROWS).map(row)), 16, |point| {
        let from_middle = (point.x / 14.0).powi(2) + (2.0 * point.y / BOWL - 1.0).powi(2);
        let hollow = 6.0 * (1.0 - from_middle).max(0.0);
        vec3(point.x, point.y, point.z / half_width(point.y).max(1.0) - hollow)
    })
}

/// Turns an outline about Y, and then moves each point. The outline starts on the axis at the bottom.
fn turned(name: &str, outline: &[Vec2], sides: u32, moved: impl Fn(Vec3) -> Vec3) -> Mesh {
    let ring = |point: &Vec2| {
        let point = point.extend(0.0);
        (0..sides).map(move |side| Quat::from_rotation_y(TAU * side as f32 / sides as f32) * point)
    };
    let positions: Vec<Vec3> = outline.iter().flat_map(ring).map(moved).collect();

    let mut triangles = Vec::new();
    let mut normals = vec![Vec3::ZERO; positions.len()];
    for below in 0..(outline.len() as u32 - 1) * sides {
        let next = below - below % sides + (below + 1) % sides;
        for triangle in [[below, next, next + sides], [below, next + sides, below + sides]] {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            let area = (b - a).cross(c - a);
            triangle.iter().for_each(|&corner| normals[corner as usize] += area);
            triangles.extend((area.length() > 1e-4).then_some(triangle));
        }
    }
    let normals: Vec<Vec3> = normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
    Mesh::new(name, &positions, Some(&normals), &triangles).expect("it has triangles")
}
