//! Multiplying, distorting, decals and translucent scenery, in pixels.

use pavesa::{
    Raster,
    glam::{DVec2, DVec3, dvec2, dvec3},
};

use crate::{
    harness::{Gpu, plain_scene},
    materials::{picture_of_waves, uv_of, waves},
    proof::{WALL, proof, texture},
    sprites::ONE,
};

const AMBIENT_ONLY: &str = "light = { sun = [0, 0, 0], ambient = [1.53846, 1.53846, 1.53846] }\n";
/// The waves over 16 m, behind the origin.
const BACKDROP: &str = "size = 16\nposition = [0, 0, -1]\nsprite = 'waves.png'\n";

#[test]
fn multiplying_tints_what_is_behind_by_its_alpha() {
    let tint = format!(
        "{ONE}blend = 'multiply'\nposition = [4, 0, 0]\nsize = 8\nscale = [1, 2]\ncolor = [0, 0.5, 1.2, 0.5]\n"
    );
    let over = format!("{ONE}blend = 'alpha'\nsize = 16\nposition = [0, 0, 1]\ncolor = [1, 1, 1, 0.2]\n");
    proof(&format!("{ONE}{BACKDROP}{tint}{tint}{over}"), &[picture_of_waves(64)], 0.0).assert_is(0.02, |place| {
        let factor = if place.x > 0.0 { dvec3(0.5, 0.75, 1.1).powf(2.0) } else { DVec3::ONE };
        uv_of(place).map(|uv| 0.8 * waves(uv) * factor + 0.2)
    });
}

#[test]
fn a_distorting_quad_is_a_lens_that_leaves_alone_what_is_in_front() {
    let lens = format!("{ONE}blend = 'distort'\nsize = 12\ndistortion = 0.4\ncolor = [9, 9, 9, 0.5]\n");
    let post = format!("{ONE}size = 2\nposition = [2, 0, 60]\ncolor = [0, 0, 0]\n");
    proof(&format!("{ONE}{BACKDROP}{lens}{post}"), &[picture_of_waves(64)], 0.0).assert_is(0.025, |place| {
        let is_within_post =
            |place: DVec2, margin: f64| (place / 1.064 - dvec2(2.0, 0.0)).abs().max_element() < 1.0 + margin;
        let source = if place.abs().max_element() < 6.0 { place * 0.6 } else { place };
        if is_within_post(place, 0.0) {
            return Some(DVec3::ZERO);
        }
        if is_within_post(source, 0.2) {
            return uv_of(place).filter(|_| is_within_post(source, -0.2)).map(waves);
        }
        uv_of(source).map(waves)
    });
}

#[test]
fn a_normal_map_says_which_way_it_distorts() {
    let tilted = ("n.png", texture(4, |_, _| [0.8, 0.5, 0.9, 1.0]));
    let haze = format!("{ONE}blend = 'distort'\nsize = 10\ndistortion = 0.25\nnormal_map = 'n.png'");
    proof(&format!("{ONE}{BACKDROP}{haze}"), &[picture_of_waves(64), tilted], 0.0)
        .assert_is(0.025, |place| uv_of(place - dvec2(1.5, 0.0)).filter(|_| place.length() < 4.8).map(waves));
}

#[test]
fn a_decal_lies_on_whatever_is_within_its_reach() {
    let balls = "[[collider]]\ntype = 'sphere'\nradius = 3\ncenter = [-4, 0, 0]\ncolor = '#fff'\nemitters = []
        [[collider]]\ntype = 'sphere'\nradius = 2\ncenter = [4, 0, 12]\ncolor = '#fff'\nemitters = []\n";
    let is_clear_of_the_far_ball = |place: DVec2| place.distance(dvec2(4.05, 0.0)) > 2.2;
    for (blend, paint) in [("opaque", 1.0), ("multiply", 1.0), ("alpha", 0.5)] {
        let decal = format!(
            "{ONE}decal = true\naxis = [0, 0, 1]\nsize = 16\nsprite = 'waves.png'\nblend = '{blend}'\ncolor = [1, 1, 1, {paint}]"
        );
        let picture = proof(&format!("{AMBIENT_ONLY}{WALL}{balls}{decal}"), &[picture_of_waves(64)], 0.0);
        // The ball is shaded by its own normals, so only its middle is as white as the wall.
        picture.assert_is(0.03, |place| {
            let is_evenly_lit = place.distance(dvec2(-4.0, 0.0)) > 3.2 || place.y.abs() < 0.15 || blend == "opaque";
            let uv = uv_of(place).filter(|_| is_clear_of_the_far_ball(place) && is_evenly_lit)?;
            Some(DVec3::ONE.lerp(waves(uv), paint))
        });
        assert!(picture.at(4.0, 0.1).min_element() > 0.95 && picture.at(9.0, 0.0).min_element() > 0.95);
    }
    // With nothing behind it, there is nothing to see.
    let scene = plain_scene(&format!("{ONE}decal = true\nblend = 'add'\nsize = 8\naxis = [0, 0, 1]"));
    assert_eq!(Gpu::fast().stage(&scene, [32, 32], Raster::Auto).frame(0.0).lit_pixels(), 0);
}

#[test]
fn these_blends_are_the_same_with_msaa_and_from_inside_a_decal() {
    let text = format!(
        "{WALL}{ONE}decal = true\naxis = [0, 0, 1]\nsize = 24\nsprite = 'noise'\ncolor = '#f00'
        {ONE}blend = 'multiply'\nsize = 12\nposition = [0, 0, 1]\nsprite = 'soft'\ncolor = '#08f'
        {ONE}blend = 'distort'\nsize = 12\nposition = [0, 0, 2]\nsprite = 'soft'\ndistortion = 0.3"
    );
    let gpu = Gpu::fast();
    let mut scene = plain_scene(&text);
    let plain = gpu.stage(&scene, [96, 96], Raster::Hardware).frame(0.0);
    assert!(plain.primary_areas()[0] > 5000);
    scene.post.msaa = 4;
    for raster in [Raster::Hardware, Raster::Compute] {
        gpu.stage(&scene, [96, 96], raster).frame(0.0).assert_matches(&plain);
    }
}

#[test]
fn scenery_with_alpha_is_translucent() {
    let pane =
        "[[collider]]\ntype = 'box'\nsize = [8, 20, 0.1]\ncenter = [4, 0, 1]\ncolor = [0, 1, 0, 0.25]\nemitters = []";
    proof(&format!("{AMBIENT_ONLY}{ONE}{BACKDROP}{pane}"), &[picture_of_waves(64)], 0.0).assert_is(0.02, |place| {
        uv_of(place).map(|uv| waves(uv).lerp(DVec3::Y, if place.x > 0.0 { 0.25 } else { 0.0 }))
    });
}

#[test]
fn a_translucent_plane_tints_only_what_is_beyond_it() {
    let water = "[[collider]]\ntype = 'plane'\nnormal = [0, 0, 1]\ncolor = [0, 0, 1, 0.75]\nemitters = []";
    let quad = |x, z| format!("{ONE}blend = 'alpha'\nsize = 8\ncolor = '#f00'\nposition = [{x}, 0, {z}]\n");
    let picture = proof(&format!("{AMBIENT_ONLY}background = '#000'\n{}{}{water}", quad(-5, -2), quad(5, 2)), &[], 0.0);
    assert!(picture.at(-5.0, 0.0).abs_diff_eq(dvec3(0.25, 0.0, 0.75), 0.03), "{}", picture.at(-5.0, 0.0));
    assert!(picture.at(5.0, 0.0).abs_diff_eq(DVec3::X, 0.03));
}

#[test]
fn a_decal_keeps_off_the_back_of_a_wall() {
    let decal = format!("{AMBIENT_ONLY}{WALL}{ONE}decal = true\naxis = [0, 0, -1]\nsize = 16\ncolor = '#f00'");
    proof(&decal, &[], 0.0).assert_is(0.03, |_| Some(DVec3::ONE));
}

#[test]
fn with_msaa_a_decal_reaches_the_outline_of_what_is_before_it() {
    let cube =
        format!("{ONE}mesh = 'cube'\nsize = 4\nposition = [0, 0, 5]\nspin = 40\ncolor = '#000'\nshading = 'unlit'\n");
    let decal = format!("{ONE}decal = true\naxis = [0, 0, 1]\nsize = 40\nscale = [1, 1, 0.05]\ncolor = '#000'\n");
    let mut scene = plain_scene(&format!("{WALL}{cube}{decal}"));
    scene.post.msaa = 4;
    for raster in [Raster::Hardware, Raster::Compute] {
        assert_eq!(Gpu::fast().stage(&scene, [96, 96], raster).frame(0.5).lit_pixels(), 0);
    }
}
