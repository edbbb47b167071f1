//! Materials, shadows and scenery, in pixels.

use pavesa::Raster;

use crate::{
    harness::{Gpu, assert_near, linear, plain_scene, scene},
    sprites::ONE,
};

#[test]
fn a_material_has_the_light_that_its_formula_gives() {
    // Seen and lit head on, GGX gives F / (4 roughness⁴) beside the matte part.
    for (keys, expected) in [
        ("roughness = 1", 0.4 + 0.01),
        ("roughness = 0.5", 0.4 + 0.16),
        ("roughness = 0.8\nmetalness = 1", 0.4 / 4.0 / 0.4096),
        ("roughness = 1\nemission = 1", 0.81),
        ("shading = 'unlit'\nemission = 0.5", 0.6),
    ] {
        let light = "light = { direction = [0, 0, -1], sun = [1, 1, 1], ambient = [0, 0, 0] }";
        let scene = plain_scene(&format!("{light}\n{ONE}mesh = 'cube'\nsize = 4\ncolor = [0.4, 0.4, 0.4]\n{keys}"));
        assert_near(
            linear(Gpu::fast().stage(&scene, [33, 33], Raster::Auto).frame(0.0).at(16, 16)[0]),
            expected,
            0.008,
        );
    }
}

#[test]
fn a_particle_out_of_view_casts_its_shadow_on_scenery_and_on_other_particles() {
    // The sun comes in at 45 degrees, so the ball's shadow is an ellipse about the origin.
    let light = "light = { direction = [-1, 0, -1], sun = [1, 1, 1], ambient = [0, 0, 0], shadows = true }\n";
    let ball = format!("{ONE}mesh = 'sphere'\nsize = 6\nposition = [30, 0, 30]\n");
    let wall = "[[collider]]\ntype = 'plane'\nnormal = [0, 0, 1]\ncolor = '#fff'\nemitters = []";
    let cube = format!("{ONE}mesh = 'cube'\nsize = 40\nposition = [0, 0, -11.547]");
    for (gpu, receiver) in [(Gpu::fast(), wall), (Gpu::baseline(), wall), (Gpu::fast(), &cube)] {
        let mut stage = gpu.stage(&plain_scene(&format!("{light}{ball}{receiver}")), [200, 200], Raster::Auto);
        let picture = stage.frame(0.01);
        let in_shade = picture.pixels().filter(|pixel| linear(pixel[0]) < 0.35).count();
        assert_near(in_shade as f64, std::f64::consts::PI * 900.0 * 2f64.sqrt(), 100.0);
        assert_eq!(picture.at(100, 100), [0; 3]);

        assert!(stage.pixels_in_a_pass() == picture.rgba);
    }
}

#[test]
fn scenery_has_its_colliders_outline_at_every_moment_and_is_no_particle() {
    let gpu = Gpu::fast();
    for (solid, area) in [
        ("type = 'sphere'\nradius = 3", 28.27),
        ("type = 'sphere'\nradius = 3\ninside = true", 28.27),
        ("type = 'capsule'\nstart = [-4, 0, 0]\nend = [2, 8, 0]\nradius = 1", 23.14),
        ("type = 'box'\nsize = [1, 4, 6]\nrotation = [0, 90, 0]", 24.0),
        ("type = 'mesh'\nmesh = 'octahedron'\nsize = 8\nresolution = 4", 32.0),
    ] {
        let mut scene = plain_scene(&format!("[[collider]]\ncolor = '#fff'\n{solid}"));
        (scene.camera.position.z, scene.camera.fov) = (1000.0, 1.14588);
        let mut stage = gpu.stage(&scene, [200, 200], Raster::Auto);
        [0.0, 0.004, 0.02, 900.0]
            .into_iter()
            .for_each(|dt| assert_near(stage.frame(dt).lit_pixels() as f64 / 100.0, area, 0.02 * area));
        assert!(stage.particles().is_empty() && stage.system.count_alive(&gpu.queue).unwrap() == 0);
    }
}

#[test]
fn what_turns_to_the_camera_does_not_shadow_itself() {
    let looks =
        ["mesh = 'ring'", "orientation = 'axis'", "mesh = 'cube'\norientation = 'camera'", "rim = {}", "trail = {}"];
    for look in looks {
        let [plain, shadowed] = [false, true].map(|shadows| {
            let light = format!("light = {{ direction = [-1, -0.5, -1], shadows = {shadows} }}");
            let size = if look == "trail = {}" {
                "size = 2\nspeed = 12\ndirection = [0, 1, 0]"
            } else {
                "size = 12\nspeed = 0"
            };
            let emitter = format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nshading = 'lit'\n{size}\n{look}");
            crate::proof::proof(&format!("{light}\n{emitter}"), &[], 0.5).0
        });
        assert!(plain.lit_pixels() > 100);
        assert!(shadowed.light(1) > 0.97 * plain.light(1), "{look}: {} of {}", shadowed.light(1), plain.light(1));
    }
}

#[test]
fn shadows_reach_the_sides_of_a_wide_orthographic_view() {
    let text = "post = { bloom = 0, tonemap = 'none' }\ncamera = { position = [0, 0, 5], orthographic = 40 }
        light = { shadows = true, direction = [0, -1, -1] }\n[[collider]]\ntype = 'plane'\nnormal = [0, 0, 1]\ncolor = '#ccc'
        [[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\nmesh = 'cube'\nsize = 3\nposition = [15, 0, 3]";
    let picture = Gpu::fast().stage(&scene(text), [40, 40], Raster::Auto).frame(0.0);
    let [shaded, sunlit] = [35, 5].map(|x| picture.at(x, 23)[0]);
    assert!(u32::from(shaded) + 40 < sunlit.into(), "{shaded} beside {sunlit}");
}

#[test]
fn a_stretched_mesh_is_lit_as_one_that_is_scaled_to_that_shape() {
    let gpu = Gpu::fast();
    let [stretched, scaled] = ["orientation = 'velocity'\nstretch = 10", "orientation = 'fixed'\nscale = [6, 1, 1]"]
        .map(|keys| {
            let ball =
                "[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 1\ndirection = [1, 0, 0]\nmesh = 'sphere'\nsize = 2";
            let scene = plain_scene(&format!("light.direction = [-1, -0.3, -0.3]\n{ball}\n{keys}"));
            gpu.stage(&scene, [80, 80], Raster::Hardware).frame(0.0)
        });
    for x in [25, 32, 48, 55] {
        assert_near(stretched.at(x, 40)[0], scaled.at(x, 40)[0], 6.0);
    }
}

#[test]
fn stretched_smoke_casts_a_stretched_shadow() {
    let text = "light = { shadows = true, direction = [0, -1, -1] }\n[[collider]]\ntype = 'plane'\nnormal = [0, 0, 1]\ncolor = '#ccc'
        [[emitter]]\nbursts = [{ count = 1 }]\nposition = [0, 4, 4]\nspeed = 1\ndirection = [1, 0, 0]\nsize = 2\nblend = 'alpha'
        shading = 'lit'\norientation = 'velocity'\nstretch = 10";
    let picture = Gpu::fast().stage(&plain_scene(text), [40, 40], Raster::Auto).frame(0.0);
    let [shaded, sunlit] = [28, 37].map(|x| picture.at(x, 20)[0]);
    assert!(u32::from(shaded) + 40 < sunlit.into(), "{shaded} beside {sunlit}");
}
