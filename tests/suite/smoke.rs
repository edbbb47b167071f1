//! Lit quads as volumes, their shadows, and six-way light maps.

use pavesa::{
    Raster,
    glam::{DVec3, dvec3},
};

use crate::{
    harness::{Gpu, assert_near, linear, plain_scene},
    materials::{encode, uv_of},
    proof::{WALL, proof, texture},
    sprites::ONE,
};

const PUFF: &str = "blend = 'alpha'\nshading = 'lit'\n";

fn sun(direction: &str) -> String {
    format!("light = {{ direction = {direction}, sun = [1, 1, 1], ambient = [0, 0, 0] }}\n")
}

fn wrapped(cosine: f64) -> f64 {
    0.1 + 0.9 * (0.5 + 0.5 * cosine).powi(2)
}

#[test]
fn a_puff_is_lit_as_a_ball_however_it_is_turned() {
    for keys in ["", "angle = 90", "orientation = 'axis'", "rim.color = '#000'"] {
        let picture = proof(&format!("{}{ONE}{PUFF}size = 16\n{keys}", sun("[-1, 0, 0]")), &[], 0.0);
        picture.assert_is(0.03, |place| (place.length() < 5.5).then(|| DVec3::splat(wrapped(place.x / 8.0))));
    }
    let tiny = proof(&format!("{}{ONE}{PUFF}size = 1\nemission = 0.25", sun("[0, 0, 1]")), &[], 0.0);
    assert_near(tiny.at(0.1, 0.1).x, 0.35, 0.01);
}

#[test]
fn a_point_light_brightens_the_side_that_is_near_it() {
    let light = "light = { sun = [0, 0, 0], ambient = [0, 0, 0], point = { position = [0, 20, 2.4], intensity = 200, radius = 500 } }";
    // It is lit at 0.8 of each point's distance from its centre, and 0.15 of its size in front.
    let picture = proof(&format!("{light}\n{ONE}{PUFF}size = 16"), &[], 0.0);
    for y in [-3.9f64, 0.1, 3.9] {
        assert_near(picture.at(0.1, y).x, 200.0 / (20.0 - 0.8 * y).powi(2) * wrapped(y / 8.0), 0.01);
    }
}

#[test]
fn smoke_shadows_the_ground_by_what_it_lets_through_and_itself() {
    let light =
        "light = { direction = [-1, 0, -1], sun = [1.4142, 1.4142, 1.4142], ambient = [0, 0, 0], shadows = true }\n";
    let puff = |at: u32| format!("{ONE}{PUFF}size = 4\ncolor = [1, 1, 1, 0.4]\nposition = [{at}, 0, {at}]\n");
    for (gpu, raster) in [(Gpu::fast(), Raster::Compute), (Gpu::baseline(), Raster::Hardware)] {
        // The first is far beyond the map, on the sun's side.
        for (puffs, through) in [(puff(90), 0.6), (puff(90) + &puff(5), 0.36)] {
            let picture = gpu.stage(&plain_scene(&format!("{light}{WALL}{puffs}")), [64, 64], raster).frame(0.0);
            assert_near(linear(picture.at(32, 32)[0]), through, 0.02);
            assert_near(linear(picture.at(32, 8)[0]), 1.0, 0.02);
        }
        let middle = |puffs: String| {
            linear(gpu.stage(&plain_scene(&format!("{light}{puffs}")), [64, 64], raster).frame(0.0).at(32, 32)[0])
        };
        let alone = middle(puff(0));
        let behind_three = middle(puff(0) + &puff(90).repeat(3));
        assert!((0.4..0.65).contains(&(behind_three / alone)), "{behind_three} and {alone}");
    }
}

#[test]
fn six_way_maps_show_the_side_that_the_light_comes_from() {
    let maps = [
        ("p.png", texture(64, |x, _| [encode(x), encode(0.2), encode(0.3), 0.5])),
        ("n.png", texture(64, |_, y| [encode(0.4), encode(y), encode(0.6), 0.5])),
    ];
    let puff = format!(
        "{ONE}blend = 'alpha'\nsize = 16\nsix_way = {{ positive = 'p.png', negative = 'n.png', glow = [0, 0, 1] }}\n"
    );
    type Shade = fn(f64, f64) -> f64;
    let cases: [(_, _, Shade); 5] = [
        ("[-1, 0, 0]", "", |x, _| x),
        ("[0, 1, 0]", "", |_, y| y),
        ("[0, 0, 1]", "", |_, _| 0.3),
        ("[3, 0, -4]", "", |_, _| 0.36 * 0.4 + 0.64 * 0.6),
        ("[1, 0, 0]", "angle = 90", |_, _| 0.2),
    ];
    for (direction, keys, shown) in cases {
        proof(&format!("{}{puff}{keys}", sun(direction)), &maps, 0.0)
            .assert_is(0.012, |place| uv_of(place).map(|uv| 0.5 * (shown(uv.x, uv.y) + dvec3(0.0, 0.0, 0.25))));
    }
}

#[test]
fn a_normal_map_shapes_a_puff() {
    let map = [("n.png", texture(4, |_, _| [0.8, 0.5, 0.9, 1.0]))];
    proof(&format!("{}{ONE}{PUFF}size = 16\nnormal_map = 'n.png'", sun("[-1, 0, 0]")), &map, 0.0)
        .assert_is(0.015, |place| uv_of(place).map(|_| DVec3::splat(wrapped(0.6))));
}
