//! Pictures on meshes and trails, tiling, dissolving, rim light, normal maps and motion vectors, in pixels.

use std::f64::consts::{PI, TAU};

use image::RgbaImage;
use pavesa::glam::{DVec2, DVec3, dvec2, dvec3};

use crate::{
    harness::assert_near,
    proof::{proof, texture},
    sprites::ONE,
};

/// The place on a square of 16 m about the origin, from its top left.
pub fn uv_of(place: DVec2) -> Option<DVec2> {
    (place.abs().max_element() < 7.8).then(|| 0.5 + place * dvec2(1.0, -1.0) / 16.0)
}

pub fn encode(light: f64) -> f64 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// It repeats with no seam.
pub fn waves(uv: DVec2) -> DVec3 {
    0.5 + 0.4 * dvec3((TAU * uv.x).sin(), (TAU * uv.y).sin(), (TAU * uv.x).cos())
}

pub fn picture_of_waves(side: u32) -> (&'static str, RgbaImage) {
    ("waves.png", texture(side, |x, y| waves(dvec2(x, y)).map(encode).extend(1.0).into()))
}

#[test]
fn a_sprite_lies_on_each_kind_of_mesh() {
    let on = |keys: &str| {
        proof(&format!("{ONE}shading = 'unlit'\nsprite = 'waves.png'\n{keys}"), &[picture_of_waves(64)], 0.0)
    };
    on("mesh = 'cube'\nsize = 27.713").assert_is(0.02, |place| uv_of(place).map(waves));
    on("mesh = 'cylinder'\nsize = 16\nblend = 'alpha'").assert_is(0.04, |place| {
        uv_of(place).filter(|_| place.x.abs() < 7.0).map(|uv| waves(uv.with_x(0.5 + (place.x / 8.0).asin() / TAU)))
    });
    on("mesh = 'sphere'\nsize = 18").assert_is(0.06, |place| {
        let point = place.extend((81.0 - place.length_squared()).sqrt()) / 9.0;
        (place.length() < 7.0).then(|| waves(dvec2(0.5 + point.x.atan2(point.z) / TAU, point.y.acos() / PI)))
    });
}

#[test]
fn small_textured_meshes_are_the_same_in_compute() {
    let cloud = "[[emitter]]\nbursts = [{ count = 200 }]\nspeed = 0\nshape = { type = 'ball', radius = 9 }\nsize = 1.5";
    let text =
        format!("{cloud}\nmesh = 'cube'\norientation = 'tumble'\nsprite = 'waves.png'\nrim = {{}}\ndissolve = {{}}");
    assert!(proof(&text, &[picture_of_waves(64)], 0.5).0.lit_pixels() > 2000);
}

#[test]
fn a_picture_tiles_and_scrolls_with_no_seam() {
    let keys = "sprite = 'waves.png'\ntiling = [2, 1]\nscroll = [0.5, 0.2]\n";
    let moved = |uv: DVec2| waves(uv * dvec2(2.0, 1.0) + dvec2(-0.35, 0.14));
    // So few texels would show any seam.
    for kind in ["size = 16", "size = 16\nblend = 'add'", "mesh = 'cube'\nsize = 27.713\nshading = 'unlit'"] {
        proof(&format!("{ONE}{keys}{kind}"), &[picture_of_waves(16)], 0.7)
            .assert_is(0.025, |place| uv_of(place).map(moved));
    }

    let flying =
        "[[emitter]]\nbursts = [{ count = 1 }]\nposition = [13, 0, 0]\ndirection = [-1, 0, 0]\nspeed = 30\nsize = 16";
    let trail = "trail = { length = 0.533333, width = 1, head = false, sprite = 'waves.png' }";
    proof(&format!("{flying}\ntiling = [2, 1]\nscroll = [0.5, 0]\n{trail}"), &[picture_of_waves(64)], 0.7)
        .assert_is(0.03, |place| uv_of(place).map(|uv| waves(dvec2(2.0 * uv.x - 0.35, uv.y))));
}

#[test]
fn pixel_art_keeps_square_pixels_at_a_size_that_is_no_power_of_two() {
    let is_light = |x: f64, y: f64| ((5.0 * x) as u32 + (5.0 * y) as u32).is_multiple_of(2);
    let board = texture(5, |x, y| if is_light(x, y) { [1.0; 4] } else { [0.0, 0.0, 0.0, 1.0] });
    proof(&format!("{ONE}size = 16\nsprite = 'a.png'\nfilter = 'nearest'"), &[("a.png", board)], 0.0)
        .assert_is(0.0, |place| uv_of(place).map(|uv| DVec3::splat(is_light(uv.x, uv.y).into())));
}

#[test]
fn a_premultiplied_sprite_adds_its_light_even_where_it_has_no_alpha() {
    let glow = texture(64, |x, _| [encode(0.3), 0.0, 0.0, (2.0 * x - 1.0).max(0.0)]);
    let text =
        format!("background = [0, 0, 1]\n{ONE}size = 16\nblend = 'alpha'\nsprite = 'a.png'\npremultiplied = true");
    proof(&text, &[("a.png", glow)], 0.0)
        .assert_is(0.015, |place| uv_of(place).map(|uv| dvec3(0.3, 0.0, (2.0 - 2.0 * uv.x).min(1.0))));
}

#[test]
fn a_particle_dissolves_up_its_mask_behind_a_glowing_edge() {
    let ramp = [("ramp.png", texture(256, |x, _| [x, x, x, 1.0]))];
    let dissolve =
        "size = 16\ncolor = [0, 0, 1]\ndissolve = { mask = 'ramp.png', edge = 0.2, edge_color = [1, 0, 0] }\n";
    for blend in ["opaque", "alpha", "add"] {
        proof(&format!("{ONE}{dissolve}blend = '{blend}'"), &ramp, 0.8).assert_is(0.01, |place| {
            match uv_of(place)?.x {
                ..0.39 => Some(DVec3::ZERO),
                0.41..0.49 => Some(DVec3::X),
                0.61.. => Some(DVec3::Z),
                _ => None,
            }
        });
    }
    proof(&format!("{ONE}{dissolve}"), &ramp, 0.0).assert_is(0.0, |place| uv_of(place).map(|_| DVec3::Z));
    proof(&format!("{ONE}size = 16\nblend = 'add'\ndissolve = {{ mask = 'ramp.png', fade = 0.25 }}"), &ramp, 1.0)
        .assert_is(0.03, |place| uv_of(place).map(|uv| DVec3::splat((4.0 * uv.x - 2.0).max(0.0))));

    let left = proof(&format!("{ONE}size = 20\ndissolve = {{}}"), &[], 0.5).0.lit_pixels();
    assert_near(left as f64, 7500.0, 150.0);
}

#[test]
fn a_rim_glows_by_how_far_the_surface_has_turned_away() {
    let text = format!(
        "{ONE}mesh = 'sphere'\nsize = 18\nshading = 'unlit'\ncolor = [0, 0, 0.5]\nrim = {{ color = [2, 0, 0], power = 2 }}"
    );
    proof(&text, &[], 0.0).assert_is(0.04, |place| {
        let facing = (1.0 - place.length_squared() / 81.0).sqrt();
        (facing > 0.5).then(|| dvec3(2.0 * (1.0 - facing).powi(2), 0.0, 0.5))
    });
}

#[test]
fn a_normal_map_tilts_the_surface_and_turns_with_it() {
    let dome = |place: DVec2| (0.6 * place).extend(1.0).normalize();
    let map =
        [("dome.png", texture(64, |x, y| (0.5 + 0.5 * dome(dvec2(2.0 * x - 1.0, 1.0 - 2.0 * y))).extend(1.0).into()))];
    let light = "light = { direction = [-2, -1, -1], sun = [1, 1, 1], ambient = [0, 0, 0] }";
    let toward_sun = dvec3(2.0, 1.0, 1.0).normalize();
    for kind in [
        "size = 16",
        "size = 16\nangle = 90",
        "size = 16\norientation = 'fixed'\naxis = [0, 0, 1]",
        "mesh = 'cube'\nsize = 27.713",
    ] {
        proof(&format!("{light}\n{ONE}shading = 'lit'\nroughness = 1\nnormal_map = 'dome.png'\n{kind}"), &map, 0.0)
            .assert_is(0.03, |place| uv_of(place).map(|_| DVec3::splat(dome(place / 8.0).dot(toward_sun).max(0.0))));
    }
}

#[test]
fn motion_vectors_move_a_spot_between_frames_and_leave_no_ghost() {
    let spot = |uv: DVec2, center: DVec2| (1.0 - 8.0 * uv.distance(center)).max(0.0);
    let path = [dvec2(0.3, 0.4), dvec2(0.7, 0.6)];
    let frames = texture(128, |x, y| [1.0, 1.0, 1.0, spot((2.0 * dvec2(x, y)).fract(), path[(2.0 * x) as usize])]);
    let vectors = texture(8, |_, _| [1.0, 0.75, 0.0, 1.0]);
    let book = "flipbook = { columns = 2, rows = 2, rate = 1 }\nmotion_vectors = { map = 'v.png', strength = 0.4 }";
    proof(
        &format!("{ONE}size = 16\nblend = 'add'\nsprite = 'a.png'\n{book}"),
        &[("a.png", frames), ("v.png", vectors)],
        0.25,
    )
    .assert_is(0.08, |place| uv_of(place).map(|uv| DVec3::splat(spot(uv, path[0].lerp(path[1], 0.25)))));
}

#[test]
fn a_bad_value_or_a_missing_texture_is_an_error_at_its_line() {
    for (keys, message) in [
        ("scale = [1, -1]", "scale[1]: must be at least 0"),
        ("pivot = [1]", "pivot: "),
        ("angle.over_life = [0, 1]", "is set once"),
        ("mesh = { type = 'ring', width = 2 }", "mesh.width: must be at most 1"),
        ("mesh = { type = 'disc' }", "unknown name `disc`"),
        ("tiling = [1, nan]", "tiling[1]: must be a finite number"),
        ("filter = 'cubic'", "unknown name `cubic`"),
        ("dissolve = { mask = 'gone.png' }", "dissolve.mask: cannot read"),
        ("dissolve.over_life = [0, 2]", "dissolve.over_life[1]: must be at most 1"),
        ("normal_map = 'gone.png'", "normal_map: cannot read"),
        ("textures.loop = 'soft'", "must be a name that WGSL allows"),
        ("motion_vectors = { map = 'soft', strength = 0.1 }", "needs a `flipbook`"),
        ("six_way = {}", "is for lit quads with blend"),
        ("light.intensity = -1", "light.intensity: must be at least 0"),
        ("decal = true\nmesh = 'cube'", "is only for the mesh"),
    ] {
        let error =
            pavesa::Scene::from_toml(&format!("[[emitter]]\nrate = 1\n{keys}"), "a.toml").unwrap_err().to_string();
        assert!(error.starts_with("a.toml:3:") && error.contains(message), "{error}");
    }
}
