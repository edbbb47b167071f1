//! The sky and the fog.

use pavesa::{
    Raster,
    glam::{DVec3, dvec3},
};

use crate::{
    harness::{Gpu, assert_near, linear, plain_scene},
    materials::uv_of,
    proof::proof,
    sprites::ONE,
};

const SKY: &str = "sky = { zenith = [0, 0, 1], horizon = [0, 1, 0], ground = [1, 0, 0] }\nlight.sun = [0, 0, 0]\n";

fn sky_towards(direction: DVec3) -> Option<DVec3> {
    let height = direction.normalize().y;
    match height {
        ..-0.2 => Some(DVec3::X),
        0.2.. => Some(DVec3::Z.lerp(DVec3::Y, (1.0 - height).powi(4))),
        _ => None,
    }
}

#[test]
fn the_sky_is_behind_everything_in_either_way_of_drawing() {
    let scene = plain_scene(&format!("{SKY}{ONE}size = 2"));
    for gpu in [Gpu::fast(), Gpu::baseline()] {
        let mut stage = gpu.stage(&scene, [64, 64], Raster::Auto);
        let picture = stage.frame(0.0);
        for (pixel, index) in picture.pixels().zip(0..) {
            let direction = dvec3(f64::from(index % 64) - 31.5, 31.5 - f64::from(index / 64), -32.0);
            assert!(sky_towards(direction).is_none_or(|sky| sky.abs_diff_eq(pixel.map(linear).into(), 0.01)));
        }
        assert_eq!(picture.at(32, 32), [255; 3]);

        let in_a_pass = stage.pixels_in_a_pass();
        assert!(in_a_pass.iter().zip(&picture.rgba).all(|(one, other)| one.abs_diff(*other) <= 1));
    }
}

#[test]
fn a_mirror_shows_the_sky() {
    proof(&format!("{SKY}{ONE}mesh = 'sphere'\nsize = 18\nroughness = 0\nmetalness = 1"), &[], 0.0).assert_is(
        0.07,
        |place| {
            let normal = place.extend((81.0 - place.length_squared()).sqrt()) / 9.0;
            sky_towards(DVec3::NEG_Z.reflect(normal)).filter(|_| place.length() < 7.0)
        },
    );
}

#[test]
fn fog_lets_through_what_a_sum_along_the_way_gives() {
    let fog = "fog = { color = [0, 0, 1], density = 0.001, base = -2, height = 4 }\n";
    let clear_to = |height: f64| {
        let density = |step: i32| 0.001 * (-(height * (f64::from(step) + 0.5) / 100.0 + 2.0) / 4.0).exp();
        (-(0..100).map(density).sum::<f64>() * 10.0).exp()
    };
    let cube = "mesh = 'cube'\nsize = 27.713\nposition = [0, 0, -8]\nshading = 'unlit'";
    for (keys, alpha, covered) in [
        ("size = 16", 1.0, 1.0),
        (cube, 1.0, 1.0),
        ("size = 16\nblend = 'alpha'\nrim.color = '#000'", 0.5, 0.5),
        ("size = 16\nblend = 'add'", 0.5, 0.0),
    ] {
        proof(&format!("{fog}{ONE}color = [1, 0, 0, 0.5]\n{keys}"), &[], 0.0).assert_is(0.01, |place| {
            uv_of(place).map(|_| dvec3(alpha * clear_to(place.y), 0.0, covered * (1.0 - clear_to(place.y))))
        });
    }
    let small = proof(&format!("{fog}{ONE}color = [1, 0, 0]\nsize = 1\nmesh = 'cube'\nshading = 'unlit'"), &[], 0.0);
    assert_near(small.at(0.1, 0.1).x, clear_to(0.1), 0.01);
}

#[test]
fn a_transparent_background_hides_the_sky() {
    let scene = plain_scene(&format!("background = [0, 0, 0, 0]\n[sky]\n{ONE}size = 4"));
    let picture = Gpu::fast().stage(&scene, [20, 20], Raster::Auto).frame(0.0);
    assert_eq!(picture.rgba.as_chunks().0.iter().filter(|&&[_, _, _, alpha]| alpha > 0).count(), 16);
}
