//! The meshes that come with pavesa.

use std::{
    collections::HashMap,
    f32::consts::{PI, TAU},
    sync::{Arc, LazyLock, Mutex},
};

use glam::{Vec2, Vec3, vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Band, BandKind, Draft, Mesh, Vertex,
    mapping::Projection,
    rocks::rock,
    tableware::{spoon, tumbler},
};

/// Two triangles from four corners that go round anticlockwise.
pub(crate) const QUAD_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// A mesh that a scene can name without a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BuiltinMesh {
    /// A square that faces the camera: 2 triangles.
    Quad,
    /// 4 triangles.
    Tetrahedron,
    /// 8 triangles.
    Octahedron,
    /// 12 triangles.
    Cube,
    /// 20 triangles.
    Icosahedron,
    /// A long, pointed, five-sided gem: 10 triangles.
    Crystal,
    /// A smooth ball: 960 triangles.
    Sphere,
    /// A smooth ring in the XZ plane: 5,000 triangles.
    Torus,
    /// A rough lump: 1,280 triangles, as each of the rocks has.
    Rock,
    /// A round rock with craters.
    Boulder,
    /// A long, sharp-edged rock.
    Shard,
    /// A flat rock.
    Slab,
    /// Two raised wings, flying towards +Z: 2 triangles.
    Bird,
    /// A flat band that faces the camera.
    Ring,
    /// An open tube, as tall as it is wide.
    Cylinder,
    /// An open cone, as tall as it is wide.
    Cone,
    /// A drinking glass, upright.
    Tumbler,
    /// A spoon, upright, with its bowl at the bottom.
    Spoon,
}

impl BuiltinMesh {
    /// Its name in a scene file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quad => "quad",
            Self::Tetrahedron => "tetrahedron",
            Self::Octahedron => "octahedron",
            Self::Cube => "cube",
            Self::Icosahedron => "icosahedron",
            Self::Crystal => "crystal",
            Self::Sphere => "sphere",
            Self::Torus => "torus",
            Self::Rock => "rock",
            Self::Boulder => "boulder",
            Self::Shard => "shard",
            Self::Slab => "slab",
            Self::Bird => "bird",
            Self::Ring => "ring",
            Self::Cylinder => "cylinder",
            Self::Cone => "cone",
            Self::Tumbler => "tumbler",
            Self::Spoon => "spoon",
        }
    }

    /// Built once, so that its levels of detail are too.
    pub(crate) fn mesh(self) -> Arc<Mesh> {
        static BUILT: LazyLock<Mutex<HashMap<BuiltinMesh, Arc<Mesh>>>> = LazyLock::new(Mutex::default);

        let mut built = BUILT.lock().expect("no panic holds the lock");
        built.entry(self).or_insert_with(|| Arc::new(self.build().about_the_origin())).clone()
    }

    pub(super) fn build(self) -> Mesh {
        let name = self.name();
        let signs = [-1.0, 1.0];
        let cube = || signs.into_iter().flat_map(|x| signs.into_iter().flat_map(move |y| signs.map(|z| vec3(x, y, z))));
        match self {
            Self::Quad => quad(),
            Self::Tetrahedron => convex_hull(name, cube().filter(|corner| corner.element_product() > 0.0).collect()),
            Self::Octahedron => convex_hull(name, Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect()),
            Self::Cube => convex_hull(name, cube().collect()),
            Self::Icosahedron => {
                let golden = (1.0 + 5f32.sqrt()) / 2.0;
                let rectangle = signs.into_iter().flat_map(|a| signs.map(|b| (a, b * golden)));
                convex_hull(
                    name,
                    rectangle.flat_map(|(a, b)| [vec3(a, b, 0.0), vec3(0.0, a, b), vec3(b, 0.0, a)]).collect(),
                )
            }
            Self::Crystal => {
                let girdle = (0..5).map(|side| around_y(side as f32 * TAU / 5.0) * 0.4 + Vec3::Y * 0.3);
                convex_hull(name, girdle.chain([Vec3::Y, Vec3::NEG_Y]).collect())
            }
            Self::Sphere => lathe(name, 32, 16, 0.0),
            Self::Torus => lathe(name, 100, 25, 2.5),
            Self::Rock => rock(name, 1, vec3(1.0, 0.75, 0.85), 14, 7),
            Self::Boulder => rock(name, 2, vec3(1.0, 0.9, 0.95), 4, 22),
            Self::Shard => rock(name, 3, vec3(0.55, 0.5, 1.0), 18, 3),
            Self::Slab => rock(name, 4, vec3(1.0, 0.45, 0.8), 12, 6),
            Self::Bird => {
                let [beak, tail, wing] = [vec3(0.0, -0.1, 0.7), vec3(0.0, -0.1, -0.35), vec3(1.0, 0.25, -0.3)];
                let corners = [beak, tail, wing, wing * vec3(-1.0, 1.0, 1.0)];
                Mesh::new(name, &corners, None, &[[0, 2, 1], [0, 1, 3]]).expect("the wings have an area")
            }
            Self::Ring => Band::from(BandKind::Ring).mesh(),
            Self::Cylinder => Band::from(BandKind::Cylinder).mesh(),
            Self::Cone => Band::from(BandKind::Cone).mesh(),
            Self::Tumbler => tumbler(name),
            Self::Spoon => spoon(name),
        }
    }
}

impl Mesh {
    /// For scenery, which can fill the picture.
    pub(crate) fn fine_sphere() -> Self {
        lathe("sphere", 128, 64, 0.0)
    }

    /// Forgets the coordinates that it was built in.
    fn about_the_origin(self) -> Self {
        Self { center: Vec3::ZERO, diameter: self.extent(), ..self }
    }
}

fn quad() -> Mesh {
    let vertices = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, y)| Vertex {
        faces_camera: 1,
        normal: Vec3::Z,
        uv: Vec2::new(0.5 + x, 0.5 - y),
        ..Vertex::at(vec3(x, y, 0.0))
    });
    let draft = Draft { vertices: vertices.to_vec(), indices: QUAD_INDICES.to_vec(), ..Draft::default() };
    // Its size is its edge, so it keeps these corners.
    Mesh { vertices: vertices.to_vec(), ..draft.finish("quad").expect("a square has a size") }
}

fn around_y(angle: f32) -> Vec3 {
    vec3(angle.cos(), 0.0, -angle.sin())
}

/// A flat-shaded solid from a handful of corners around the origin, by trying every three of them.
fn convex_hull(name: &str, corners: Vec<Vec3>) -> Mesh {
    const FLAT: f32 = 1e-4;

    let count = corners.len();
    let mut triangles = Vec::new();
    for (a, b, c) in (0..count).flat_map(|a| (a + 1..count).flat_map(move |b| (a + 1..count).map(move |c| (a, b, c)))) {
        let normal = (corners[b] - corners[a]).cross(corners[c] - corners[a]);
        let height = |corner: usize| normal.dot(corners[corner] - corners[a]);
        let left_of_bc =
            |corner: usize| (corners[c] - corners[b]).cross(corners[corner] - corners[b]).dot(normal) > -FLAT;
        // A face with more than three corners becomes a fan from its first.
        let in_fan =
            |corner: usize| height(corner) < -FLAT || (height(corner) < FLAT && corner >= a && left_of_bc(corner));
        if normal.length() > FLAT && (0..count).all(in_fan) {
            triangles.push([a, b, c].map(|corner| corner as u32));
        }
    }
    Mesh::new(name, &corners, None, &triangles).expect("the corners span a solid")
}

/// A unit circle turned about Y at `offset` from it. At offset 0, half of the circle is enough.
fn lathe(name: &str, around: u32, across: u32, offset: f32) -> Mesh {
    let (arc, rows) = if offset == 0.0 { (PI, across + 1) } else { (TAU, across) };
    let mut positions = Vec::new();
    let mut normals = Vec::new();
    let mut triangles = Vec::new();
    let is_pole = |row: u32| offset == 0.0 && row.is_multiple_of(across);
    let index = |row: u32, column: u32| row % rows * around + if is_pole(row) { 0 } else { column % around };
    for (row, column) in (0..rows).flat_map(|row| (0..around).map(move |column| (row, column))) {
        let outward = around_y(column as f32 * TAU / around as f32);
        let (sine, cosine) = (row as f32 * arc / across as f32).sin_cos();
        normals.push(outward * sine + Vec3::Y * cosine);
        positions.push(outward * (offset + sine) + Vec3::Y * cosine);
        if row < across {
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, on)| index(row + down, column + on));
            triangles.extend([[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| b != c && a != c));
        }
    }
    let projection = if offset == 0.0 { Projection::Sphere } else { Projection::Torus };
    Mesh { projection, ..Mesh::new(name, &positions, Some(&normals), &triangles).expect("the lathe makes triangles") }
}
