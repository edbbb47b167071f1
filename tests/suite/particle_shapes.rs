//! Scales, angles, pivots, bands and quads that lie on surfaces, in pixels.

use pavesa::glam::{DVec2, DVec3, dvec2};

use crate::{
    harness::assert_near,
    proof::{Proof, proof},
    sprites::ONE,
};

fn one(keys: &str, time: f32) -> Proof {
    proof(&format!("{ONE}shading = 'unlit'\n{keys}"), &[], time)
}

fn within(place: DVec2, reach: DVec2) -> bool {
    place.abs().cmplt(reach).all()
}

#[test]
fn a_scale_an_angle_and_a_pivot_place_a_quad_and_a_mesh_alike() {
    let keys = "scale = { over_life = [[1, 1, 1], [1, 5, 1]] }\nangle = 10\nspin = 20\n";
    // A cube's edge is its size over √3.
    let cube = "mesh = 'cube'\nsize = 3.4641\npivot = [0, -0.288675]\norientation = 'fixed'\naxis = [0, 0, 1]";
    let quad = "size = 2\npivot = [0, -0.5]\n";
    for kind in
        [quad, &format!("{quad}orientation = 'fixed'\naxis = [0, 0, 1]\nblend = 'alpha'\nantialias = false"), cube]
    {
        let turned_back = DVec2::from_angle(-30f64.to_radians());
        one(&format!("{keys}{kind}"), 1.0)
            .assert_covers(|place| within(turned_back.rotate(place) - dvec2(0.0, 3.0), dvec2(1.0, 3.0)));
    }
}

#[test]
fn a_scaled_mesh_is_lit_by_the_normals_of_its_new_shape() {
    let light = "light = { direction = [-1, 0, 0], sun = [1, 1, 1], ambient = [0, 0, 0] }";
    let text = format!("{light}\n{ONE}mesh = 'sphere'\nsize = 6\nscale = [3, 1, 1]\nroughness = 1");
    proof(&text, &[], 0.0).assert_is(0.05, |place| {
        let on_ball = place / dvec2(9.0, 3.0);
        let normal = on_ball.extend((1.0 - on_ball.length_squared()).sqrt()) / DVec3::new(3.0, 1.0, 1.0);
        (on_ball.length() < 0.8).then(|| DVec3::splat(normal.normalize().x.max(0.0)))
    });
}

#[test]
fn bands_have_their_outlines() {
    one("size = 16\nmesh = 'ring'", 0.0).assert_covers(|place| (6.0..8.0).contains(&place.length()));
    one("size = 16\nmesh = { type = 'ring', width = 0.5, arc = 90 }", 0.0)
        .assert_covers(|place| (4.0..8.0).contains(&place.length()) && place.y > place.x.abs());
    one("size = 4\nmesh = 'cylinder'\nscale = [1, 2, 1]\npivot = [0, -0.5]\nspin = 50", 0.3)
        .assert_covers(|place| within(place - dvec2(0.0, 4.0), dvec2(2.0, 4.0)));
    one("size = 12\nmesh = 'cone'\naxis = [1, 0, 0]", 0.0)
        .assert_covers(|place| place.x > -6.0 && place.y.abs() < (6.0 - place.x) / 2.0);
}

#[test]
fn a_band_has_its_colours_across_its_width() {
    let keys = "size = 16\nblend = 'add'\nmesh = { type = 'ring', width = 0.75, color = ['#fff0', '#fff', '#f00'] }";
    one(keys, 0.0).assert_is(0.04, |place| {
        let across = (place.length() - 2.0) / 3.0;
        let fading = (across.min(2.0 - across)).max(0.0);
        (across < 1.95).then(|| DVec3::new(across.max(0.0), fading, fading))
    });
}

#[test]
fn a_quad_lies_on_the_surface_that_bore_it() {
    let mark = "size = 8\norientation = 'surface'\nspeed = 0\n";
    let from_a_disc = format!(
        "[[emitter]]\n{mark}bursts = [{{ count = 1 }}]\nrotation = [30, 0, 0]\nshape = {{ type = 'disc', radius = 0 }}\n"
    );
    let from_a_slope = format!(
        "[[emitter]]\nbursts = [{{ count = 1 }}]\nposition = [0, 1, 0]\ndirection = [0, -1, 0]\nspeed = 10
        on_collision = {{ emitter = 'mark' }}
        [[emitter]]\nname = 'mark'\n{mark}
        [[collider]]\ntype = 'plane'\nnormal = [0, 0.866, 0.5]\nkill = true\ncolor = '#000'"
    );
    for text in [format!("{from_a_disc}space = 'local'"), from_a_disc, from_a_slope] {
        assert_near(proof(&text, &[], 0.5).0.lit_pixels() as f64 / 25.0, 64.0 * 0.5, 1.7);
    }
}
