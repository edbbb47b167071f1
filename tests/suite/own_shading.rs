//! An emitter's own `fn shade`.

use pavesa::{
    Raster, Scene,
    glam::{DVec3, dvec2, dvec3},
};

use crate::{
    harness::{Gpu, assert_near, linear, plain_scene},
    materials::{picture_of_waves, uv_of, waves},
    proof::proof,
    sprites::ONE,
};

fn shading(body: &str) -> String {
    format!("wgsl = '''\nfn shade(f: Fragment) -> vec4f {{ {body} }}\n'''\n")
}

#[test]
fn it_is_given_its_place_its_life_and_its_colour() {
    let program = shading(
        "return vec4f(f.color.r * f.uv.x, f.age / f.lifetime * f.normal.z, 0.5 + f.position.y / 20.0, f.color.a);",
    );
    let cube = "mesh = 'cube'\nsize = 27.713\nshading = 'unlit'\n";
    for (kind, alpha) in [
        ("size = 16\n", 1.0),
        (cube, 1.0),
        ("size = 16\nblend = 'add'\n", 0.5),
        (&format!("{cube}blend = 'alpha'\n"), 0.5),
    ] {
        proof(&format!("{ONE}color = [0.8, 0, 0, 0.5]\n{kind}{program}"), &[], 0.5)
            .assert_is(0.012, |place| uv_of(place).map(|uv| dvec3(0.8 * uv.x, 0.25, 0.5 + place.y / 20.0) * alpha));
    }
}

#[test]
fn it_cuts_an_opaque_particle_and_its_shadow_by_its_alpha() {
    let light = "light = { direction = [-1, 0, -1], sun = [2, 2, 2], ambient = [0, 0, 0], shadows = true, shadow_distance = 1100 }";
    let wall = format!("{ONE}size = 20\nshading = 'lit'\norientation = 'fixed'\naxis = [0, 0, 1]\n");
    let disc = shading("return vec4f(f.color.rgb, f32(distance(f.uv, vec2f(0.5)) < 0.25));");
    let picture = proof(&format!("{light}\n{wall}{ONE}size = 20\nposition = [30, 0, 30]\n{disc}"), &[], 0.0);
    picture.assert_is(0.0, |place| match (place / dvec2(2f64.sqrt(), 1.0)).length() {
        ..3.0 => Some(DVec3::ZERO),
        7.0.. => Some(DVec3::ONE),
        _ => None,
    });
}

#[test]
fn it_reads_textures_parameters_time_and_what_update_has_written() {
    let text = format!(
        "parameters = {{ shift = 0.25 }}\n{ONE}size = 16\ntextures = {{ clouds = 'noise', waves = 'waves.png' }}
        wgsl = '''
        var<private> calls = 1.0;
        fn birth(p: ptr<function, Particle>) {{ p.custom.x = 0.5; }}
        fn update(p: ptr<function, Particle>, dt: f32) {{ p.custom.y += dt; }}
        fn shade(f: Fragment) -> vec4f {{
            calls += 1.0;
            let texel = sample(textures.waves, f.uv + vec2f(params.shift + time, f.custom.y));
            return vec4f(texel.rgb * f.custom.x * calls, sample_clamped(textures.waves, vec2f(9)).a);
        }}'''"
    );
    proof(&text, &[picture_of_waves(64)], 0.5)
        .assert_is(0.02, |place| uv_of(place).map(|uv| waves(uv + dvec2(0.75, 0.5))));
}

#[test]
fn emitters_with_different_programs_sort_together() {
    let mut text = String::new();
    for (z, color) in [(3, "1, 0, 0"), (1, "0, 1, 0"), (4, "0, 0, 1")] {
        text += &format!(
            "{ONE}size = 16\nblend = 'alpha'\nposition = [0, 0, {z}]\n{}",
            shading(&format!("return vec4f({color}, 0.5);"))
        );
    }
    text += &format!("{ONE}size = 16\nblend = 'alpha'\nposition = [0, 0, 2]\ncolor = [0, 0, 0, 0.5]");
    proof(&text, &[], 0.0).assert_is(0.005, |place| uv_of(place).map(|_| dvec3(0.25, 0.0625, 0.5)));
}

#[test]
fn tiny_particles_run_it_too() {
    let cloud =
        "[[emitter]]\nbursts = [{ count = 300 }]\nspeed = 0\nshape = { type = 'ball', radius = 9 }\nsize = 0.6\n";
    for kind in ["", "blend = 'add'\n", "orientation = 'velocity'\n"] {
        let picture = proof(&format!("{cloud}{kind}{}", shading("return vec4f(0, 0.2 + f.seed, 0, 1);")), &[], 0.0);
        assert!(matches!(picture.0.primary_areas(), [0, (1500..), 0]));
    }
}

#[test]
fn an_endless_loop_ends_and_a_colour_that_is_not_finite_draws_nothing() {
    let gpu = Gpu::fast();
    let middle = |body: &str| {
        let scene = plain_scene(&format!("{ONE}size = 4\nblend = 'add'\n{}", shading(body)));
        linear(gpu.stage(&scene, [16, 16], Raster::Auto).frame(0.0).at(8, 8)[0])
    };
    assert_near(
        middle("var turns = 0.0; while f.age < 9.0 { turns += 1.0; } return vec4f(turns / 512.0, 0, 0, 1);"),
        0.5,
        0.01,
    );
    assert_near(middle("return vec4f(1.0 / f.age);"), 0.0, 0.0);
}

#[test]
fn a_program_that_uses_these_names_for_its_own_ends_keeps_them() {
    let text = format!(
        "{ONE}size = 16\nwgsl = '''
        struct Fragment {{ mass: f32 }}
        const textures = 2.0;
        fn sample(x: f32) -> f32 {{ return x / textures; }}
        fn shade(f: Fragment) -> vec4f {{ return vec4f(sample(f.mass), 0, 0, 1); }}
        fn birth(p: ptr<function, Particle>) {{
            let custom = shade(Fragment(1));
            *p = Particle(p.position, vec3f(), custom, 1, true, 0, 0, 0, 0);
        }}'''"
    );
    proof(&text, &[], 0.0).assert_is(0.005, |place| uv_of(place).map(|_| dvec3(0.5, 0.0, 0.0)));
}

#[test]
fn a_mistake_is_reported_at_its_line() {
    for (program, line, message) in [
        ("fn shade(f: Fragment) -> vec4f {\nreturn f.colour;\n}", 5, "invalid field accessor `colour`"),
        (
            "\nfn shade(f: Fragment) -> vec3f { return f.normal; }",
            5,
            "must be declared as `fn shade(f: Fragment) -> vec4f`",
        ),
        ("fn shade(f: Fragment) -> vec4f {\n\nreturn sample(textures.b, f.uv); }", 6, "`b`"),
        ("fn shade(f: Fragment) -> vec4f { return vec4f(dpdx(f.age)); }", 4, "derivatives"),
        (
            "fn shade(f: Fragment) -> vec4f { return vec4f(first_neighbor().distance); }",
            4,
            "cannot look for neighbours",
        ),
        (
            "fn birth(p: ptr<function, Particle>) { p.color = sample(textures.a, vec2f()); }",
            4,
            "only `shade` can sample",
        ),
    ] {
        let text = format!("[[emitter]]\ntextures = {{ a = 'soft' }}\nwgsl = '''\n{program}\n'''");
        let error = Scene::from_toml(&text, "a.toml").unwrap_err().to_string();
        assert!(error.starts_with(&format!("a.toml:{line}:")) && error.contains(message), "{error}");
    }
}
