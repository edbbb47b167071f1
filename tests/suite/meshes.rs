//! Each mesh is drawn with its own geometry, at a fitting level of detail.

use std::f64::consts::PI;

use pavesa::{
    Raster,
    glam::{Vec3, vec3},
    mesh::{BuiltinMesh, Mesh, PackedMeshes},
    scene::MeshSource,
};

use crate::harness::{Gpu, assert_near, plain_scene, scene};

#[test]
fn each_mesh_covers_the_area_of_its_own_outline() {
    // Seen along Z, with a size of 1.
    let outlines = [
        ("quad", 1.0),
        ("cube", 1.0 / 3.0),
        ("octahedron", 0.5),
        ("sphere", PI / 4.0),
        ("torus", (10.0 + PI) / 49.0),
        // A golden rectangle with a triangle on each long side.
        ("icosahedron", (4.0 * 1.618 + 2.0 * 1.618 * 0.618) / (4.0 * 3.618)),
    ];
    let mut text =
        "post = { bloom = 0, tonemap = 'none' }\ncamera = { position = [0, 0, 1000], fov = 0.0687549 }\n".to_owned();
    for (index, (mesh, _)) in outlines.iter().enumerate() {
        let (x, red) = (index as f32 * 1.2 - 3.0, index + 1);
        text += &format!(
            "[[emitter]]\nbursts = [{{ count = 1 }}]\nmesh = '{mesh}'\nsize = 1\nshading = 'unlit'\nposition = [{x}, 0, 0]\ncolor = '#{red}00'\n"
        );
    }
    for gpu in [Gpu::fast(), Gpu::baseline()] {
        // 200 pixels a metre.
        let picture = gpu.stage(&scene(&text), [1440, 240], Raster::Auto).frame(0.0);
        for (red, (mesh, area)) in (1..).zip(outlines) {
            let covered = picture.pixels().filter(|&pixel| pixel == [17 * red, 0, 0]).count() as f64 / 40_000.0;
            assert!((covered / area - 1.0).abs() < 0.02, "{mesh} covers {covered}, not {area}");
        }
    }
}

#[test]
fn built_in_solids_have_the_stated_triangles() {
    use BuiltinMesh::{Crystal, Cube, Icosahedron, Octahedron, Quad, Sphere, Tetrahedron, Torus};
    let counts = [Quad, Tetrahedron, Octahedron, Crystal, Cube, Icosahedron, Sphere, Torus]
        .map(|it| MeshSource::from(it).mesh().triangle_count());
    assert_eq!(counts, [2, 4, 8, 10, 12, 20, 960, 5000]);
}

#[test]
fn a_face_is_lit_by_the_cosine_of_the_sun() {
    let text = "light = { direction = [-0.96, 0, -0.28], sun = [2, 1, 0], ambient = [0, 0, 0] }
        [[emitter]]\nbursts = [{ count = 1 }]\nmesh = 'cube'\nsize = 8\ncolor = [0.5, 0.5, 0.5]\nroughness = 0";
    let center =
        Gpu::fast().stage(&plain_scene(text), [32, 32], Raster::Auto).frame(0.0).at(16, 16).map(crate::harness::linear);
    center.iter().zip([0.28, 0.14, 0.0]).for_each(|(&found, expected)| assert_near(found, expected, 0.004));
}

#[test]
fn farther_particles_take_coarser_levels_and_keep_their_outline() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(
        &plain_scene("[[emitter]]\nbursts = [{ count = 1 }]\nmesh = 'sphere'\nsize = 2"),
        [512, 512],
        Raster::Hardware,
    );
    let levels = [2.0, 20.0, 70.0, 200.0].map(|distance: f64| {
        stage.viewpoint.position.z = distance as f32;
        let radius = (stage.frame(0.0).lit_pixels() as f64 / PI).sqrt();
        assert_near(radius, 256.0 / (distance * distance - 1.0).sqrt(), 0.75);
        let drawn: Vec<_> = stage.draws().into_iter().filter(|draw| draw.args.instance_count > 0).collect();
        assert_eq!(drawn.len(), 1);
        (drawn[0].lod, drawn[0].args.index_count / 3)
    });
    assert!(levels.is_sorted_by(|near, far| near.0 < far.0 && near.1 > far.1), "{levels:?}");
    assert!(levels[0] == (0, 960) && levels[3].1 <= 30, "{levels:?}");
}

/// A flat square of `side` by `side` vertices that faces +Z.
fn sheet(side: u32) -> Mesh {
    let positions: Vec<Vec3> =
        (0..side * side).map(|index| vec3((index % side) as f32, (index / side) as f32, 0.0)).collect();
    let cells = (0..side * (side - 1)).filter(|index| index % side < side - 1);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]).collect();
    Mesh::new("sheet", &positions, None, &triangles).unwrap()
}

#[test]
fn hundreds_of_meshes_from_code_share_the_buffers_even_past_16_bit_indices() {
    let mut scene = plain_scene(
        "[[emitter]]\ncopies = 900\ncopy_spacing = [0.625, 0.625, 0]\nbursts = [{ count = 1 }]\nsize = 0.44194",
    );
    scene.emitters[0].meshes = [257].into_iter().chain([2; 299]).map(|side| sheet(side).into()).collect();
    for (gpu, raster) in
        [(Gpu::baseline(), Raster::Hardware), (Gpu::fast(), Raster::Hardware), (Gpu::fast(), Raster::Compute)]
    {
        assert_eq!(gpu.stage(&scene, [128, 128], raster).frame(0.0).lit_pixels(), 900 * 4);
    }
    assert!(PackedMeshes::default().add(&sheet(40)).levels.len() > 4);
}

#[test]
fn bad_geometry_is_refused_with_its_cause() {
    let cause = |positions: &[Vec3], triangle| Mesh::new("bad", positions, None, &[triangle]).unwrap_err().to_string();
    assert!(cause(&Vec3::AXES, [0, 1, 3]).contains("index 3"));
    assert!(cause(&[Vec3::X, Vec3::Y, Vec3::NAN], [0, 1, 2]).contains("vertex 2"));
    assert!(cause(&[Vec3::X], [0, 0, 0]).contains("no triangle"));
}

#[test]
fn a_patch_of_colour_just_under_a_curved_surface_stays_hidden_at_a_distance() {
    // A yellow dome of many triangles. A coarser one is lower, and would lay bare the red square beneath it.
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for (size, steps, depth) in [(1.0, 40, 0.0), (0.4, 37, 0.0001)] {
        let first = positions.len() as u32;
        for index in 0..(steps + 1) * (steps + 1) {
            let [x, y] = [index % (steps + 1), index / (steps + 1)].map(|at| (at as f32 / steps as f32 - 0.5) * size);
            positions.push(vec3(x, y, -0.2 * (x * x + y * y) - depth));
        }
        for corner in (0..steps * steps).map(|cell| first + cell + cell / steps) {
            triangles
                .extend([[corner, corner + 1, corner + steps + 2], [corner, corner + steps + 2, corner + steps + 1]]);
        }
    }
    let color = |index| pavesa::scene::Color(pavesa::glam::Vec4::new(1.0, f32::from(index < 41 * 41), 0.0, 1.0));
    let mesh = Mesh::new("dome", &positions, None, &triangles).unwrap().with_colors((0..positions.len()).map(color));

    let mut scene = plain_scene("[[emitter]]\nbursts = [{ count = 1 }]\nsize = 16\nshading = 'unlit'");
    scene.emitters[0].meshes = vec![mesh.into()];
    let picture = Gpu::fast().stage(&scene, [60, 60], Raster::Hardware).frame(0.0);
    assert!(picture.lit_pixels() > 1000 && picture.pixels().filter(|&pixel| pixel == [255, 0, 0]).count() < 8);
}

#[test]
fn opaque_particles_under_a_pixel_wide_do_not_sink_into_a_floor() {
    let dust = "[[emitter]]\nbursts = [{ count = 5000 }]\nspeed = 0\nsize = 0.04\nposition = [0, 0.03, 0]
        shape = { type = 'disc', radius = 8 }\n";
    let [free, on_floor] = ["", "[[collider]]\ntype = 'plane'\ncolor = '#000'"].map(|floor| {
        let mut scene = plain_scene(&format!("{dust}{floor}"));
        scene.camera.position.y = 6.0;
        Gpu::fast().stage(&scene, [200, 200], Raster::Hardware).frame(0.0).lit_pixels() as f64
    });
    assert!(free > 300.0);
    assert_near(on_floor, free, 0.03 * free);
}

#[test]
fn opaque_particles_under_a_pixel_wide_keep_their_area_and_do_not_flash() {
    let gpu = Gpu::fast();
    for (mesh, area) in [("quad", 1.0), ("octahedron", 0.5)] {
        // Each is half a pixel wide, and has a patch of 4 by 4 to itself.
        let text = format!(
            "[[emitter]]\ncopies = 1600\ncopy_spacing = [0.4, 0.4, 0]\nbursts = [{{ count = 1 }}]\ndirection = [3, 1, 0]
            size = 0.05\nshading = 'unlit'\nmesh = '{mesh}'"
        );
        let mut scene = plain_scene(&text);
        (scene.camera.position.z, scene.camera.fov) = (1000.0, 1.14588);
        for raster in [Raster::Hardware, Raster::Compute] {
            let mut stage = gpu.stage(&scene, [200, 200], raster);
            let first = stage.frame(0.0).lit_pixels() as f64;
            assert_near(first, 400.0 * area, 60.0);
            (0..6).for_each(|_| assert_near(stage.frame(0.03).lit_pixels() as f64, first, 3.0));
        }
    }
}
