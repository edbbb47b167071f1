//! Bands through particles, in pixels.

use pavesa::glam::{DVec3, Vec3, vec3};

use crate::{
    actors::assert_close,
    harness::{Gpu, scene},
    materials::{picture_of_waves, waves},
    proof::proof,
};

#[test]
fn a_ribbon_curves_through_its_particles() {
    // Twelve particles on a circle of 7 m. Straight lines between them would cut 24 cm inside it.
    let text =
        "[[emitter]]\nshape = { type = 'line', start = [7, 0, 0], end = [7, 0, 0] }\nturn = [0, 0, 360]\nrate = 12
        speed = 0\nlifetime = 2\nsize = 2\nribbon = {}";
    proof(text, &[], 1.5).assert_is(0.02, |place| {
        let off_the_circle = (place.length() - 7.0).abs();
        // The two ends have no neighbour to aim by.
        let is_clear = place.y.abs() > 6.0 && (off_the_circle - 1.0).abs() > 0.06;
        is_clear.then_some(DVec3::splat(f64::from(off_the_circle < 1.0)))
    });
}

#[test]
fn each_burst_is_a_band_with_the_sprite_along_it() {
    let text = "[[emitter]]\nshape = { type = 'line', start = [-8, 0, 0], end = [8, 0, 0] }\nposition = [0, -4, 0]
        bursts = [{ count = 5, every = 0.5, times = 2 }]\ndirection = [0, 1, 0]\nspeed = 16\nsize = 4\nsprite = 'waves.png'\nribbon = {}";
    let picture = proof(text, &[picture_of_waves(64)], 0.5);
    picture.assert_is(0.03, |place| {
        let is_on_a_band = (place.y.abs() - 4.0).abs() < 2.0 && place.x.abs() < 8.0;
        (!is_on_a_band).then_some(DVec3::ZERO)
    });
    for (x, y) in [(-5.1, 4.1), (0.1, -3.9), (6.1, 4.1)] {
        let across = [-0.025, 0.025].map(|it| waves(pavesa::glam::dvec2(0.5 + x / 16.0, 0.5 + it)));
        assert!(
            across.iter().any(|expected| picture.at(x, y).abs_diff_eq(*expected, 0.06)),
            "{} at {x}",
            picture.at(x, y)
        );
    }
}

#[test]
fn a_band_can_lie_across_its_emitter() {
    let sweep = |across| {
        let text = format!(
            "[[emitter]]\npath = [{{ time = 0, position = [-8, 0, 0] }}, {{ time = 1, position = [8, 0, 0] }}]\nrate = 20
            speed = 0\nsize = 4\nribbon = {{ across = {across} }}"
        );
        proof(&text, &[], 1.0).0.lit_pixels()
    };
    assert_eq!([sweep("[0, -1, 0]"), sweep("[0, 3, 4]")], [76 * 20, 76 * 12]);
}

#[test]
fn lightning_wanders_between_fixed_ends() {
    let text = "[[emitter]]\nshape = { type = 'line', start = [0, 9, 0], end = [0, 0, 0] }\nspeed = 0
        bursts = [{ count = 65, every = 0.1, times = 2 }]\nribbon = { wander = 2 }";
    let particles = Gpu::fast().particles(&scene(text), 0.5);
    let bolts: Vec<Vec<Vec3>> = particles.chunks(65).map(|bolt| bolt.iter().map(|it| it.position).collect()).collect();
    for bolt in &bolts {
        assert_close(bolt[0], vec3(0.0, 9.0, 0.0), 1e-5);
        assert_close(bolt[64], Vec3::ZERO, 1e-5);
        assert!((bolt[32].distance(Vec3::Y * 4.5) - 2.0).abs() < 1e-3);
        assert!(bolt.array_windows().all(|[one, next]| one.distance(*next) < 1.0));
    }
    assert!(bolts[0][32].distance(bolts[1][32]) > 0.1);
}

#[test]
fn a_ribbon_breaks_at_a_jump_and_at_a_pause() {
    let path = |corner: &str| {
        format!(
            "path = [{{ time = 0, position = [-8, 5, 0] }}, {{ time = 0.4, position = [8, 5, 0] }},
        {{ time = {corner}, position = [-8, -5, 0] }}, {{ time = 1, position = [8, -5, 0] }}]"
        )
    };
    let pause = "rate = { over_time = [100, 100, 0, 0, 100], times = [0, 0.4, 0.4, 0.6, 0.6] }";
    for keys in [path("0.4"), format!("{}\n{pause}", path("0.6"))] {
        let picture = proof(&format!("[[emitter]]\nspeed = 0\nsize = 2\nribbon = {{}}\n{keys}"), &[], 1.0);
        picture.assert_is(0.0, |place| {
            (place.x.abs() < 7.0).then(|| DVec3::splat(((place.y.abs() - 5.0).abs() < 1.0).into()))
        });
    }
}
