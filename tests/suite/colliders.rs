//! Bounces, slides and deaths against closed forms, and that nothing passes through.

use pavesa::{Particle, glam::Vec3};

use crate::harness::{Gpu, PLAIN, assert_near, scene, scene_with_files};

const GRAVITY: &str = "[[force]]\ntype = 'gravity'\nacceleration = [0, -10, 0]\n";
const DROP: &str = "[[emitter]]\nbursts = [{ count = 1 }]\nposition = [0, 1, 0]\nspeed = 0\nlifetime = 99\n";

#[test]
fn a_bounce_does_not_depend_on_the_step_and_rest_stays_still() {
    let (gpu, fall) = (Gpu::fast(), 0.2f64.sqrt());
    for step_rate in [20, 60, 240] {
        let dropped = |restitution| {
            scene(&format!(
                "step_rate = {step_rate}\n{DROP}{GRAVITY}[[collider]]\ntype = 'plane'\nrestitution = {restitution}"
            ))
        };
        assert_near(gpu.particles(&dropped(1.0), 20.0 * fall)[0].position.y, 1.0, 0.015);
        assert_near(gpu.particles(&dropped(0.5), 1.5 * fall)[0].position.y, 0.25, 0.015);
        for restitution in [0.0, 0.5] {
            let [early, late] = [2.5, 4.013].map(|time| gpu.particles(&dropped(restitution), time)[0]);
            assert!(early.position == late.position && late.velocity == Vec3::ZERO, "{early:?} {late:?}");
            assert_near(late.position.y, 0.0, 1e-4);
        }
    }
}

#[test]
fn friction_follows_coulomb() {
    let gpu = Gpu::fast();
    let after = |speed: f32, normal: &str, friction: f32| {
        let emitter =
            format!("[[emitter]]\nbursts = [{{ count = 1 }}]\ndirection = [1, 0, 0]\nspeed = {speed}\nlifetime = 9\n");
        let text = format!("{emitter}{GRAVITY}[[collider]]\ntype = 'plane'\nnormal = {normal}\nfriction = {friction}");
        gpu.particles(&scene(&text), 2.0)[0].position.length()
    };
    assert_near(after(4.0, "[0, 1, 0]", 0.0), 8.0, 1e-3);
    assert_near(after(4.0, "[0, 1, 0]", 0.5), 1.6, 0.01);
    // A slope whose tangent is 0.75.
    assert_near(after(0.0, "[3, 4, 0]", 0.8), 0.0, 1e-3);
    assert_near(after(0.0, "[3, 4, 0]", 0.5), 4.0, 0.02);
}

#[test]
fn nothing_passes_a_thin_slab_or_is_drawn_beyond_it() {
    let files = [("sheet.obj", "v 5 -4 -4\nv 5 4 -4\nv 5 4 4\nv 5 -4 4\nf 1 2 3 4")];
    let gpu = Gpu::fast();
    for collider in [
        "type = 'box'\ncenter = [5.05, 0, 0]\nsize = [0.1, 8, 8]",
        "type = 'box'\ncenter = [5, 0, 0]\nsize = [8, 0, 8]\nrotation = [0, 0, 90]",
        "type = 'plane'\npoint = [5, 0, 0]\nnormal = [-1, 0, 0]\nkill = true",
        "type = 'mesh'\nmesh = 'sheet.obj'\nresolution = 64",
    ] {
        let text = format!(
            "step_rate = 30\n[[emitter]]\nrate = 4000\ndirection = [1, 0, 0]\nspread = 20\nspeed = 50\n[[collider]]\n{collider}"
        );
        let mut system = gpu.system(&scene_with_files(&text, &files).unwrap(), 0.5);
        for _ in 0..5 {
            let farthest =
                system.read_particles(&gpu.queue).unwrap().iter().map(|it| it.position.x).fold(0.0, f32::max);
            assert!((4.95..=5.015).contains(&farthest) && farthest <= 5.0, "{farthest} with {collider}");
            gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.007));
        }
    }
}

#[test]
fn each_solid_mirrors_a_particle_about_its_normal() {
    let gpu = Gpu::fast();
    // Each has the normal (-0.8, 0.6, 0) at (4, 0, 0).
    let tolerance = 1e-3;
    for collider in [
        "type = 'sphere'\ncenter = [5.6, -1.2, 0]\nradius = 2",
        "type = 'sphere'\ncenter = [0, 3, 0]\nradius = 5\ninside = true",
        "type = 'capsule'\nstart = [4.8, -0.6, -3]\nend = [4.8, -0.6, 1]\nradius = 1",
        "type = 'box'\ncenter = [4.8, -0.6, 0]\nsize = [2, 1, 1]\nrotation = [0, 0, -36.8699]",
        "type = 'box'\ncenter = [0, 3, 0]\nsize = [10, 99, 99]\nrotation = [0, 0, -36.8699]\ninside = true",
        "type = 'mesh'\nmesh = 'cube'\nposition = [4.8, -0.6, 0]\nsize = 3.4641\nrotation = [0, 0, -36.8699]",
    ] {
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = 1 }}]\ndirection = [1, 0, 0]\nspeed = 10\n[[collider]]\nrestitution = 1\n{collider}"
        );
        let Particle { position, velocity, .. } = gpu.particles(&scene(&text), 0.6)[0];
        let mirrored = Vec3::new(-0.28, 0.96, 0.0);
        assert!(velocity.abs_diff_eq(10.0 * mirrored, 5.0 * tolerance), "{velocity} from {collider}");
        assert!(position.abs_diff_eq(Vec3::X * 4.0 + 2.0 * mirrored, tolerance), "{position} from {collider}");
    }
}

#[test]
fn containers_hold_fast_particles_and_let_them_settle() {
    let gpu = Gpu::fast();
    let in_ball: fn(Vec3) -> bool = |position| position.length() <= 1.001;
    for (collider, holds) in [
        ("type = 'sphere'\ninside = true", in_ball),
        ("type = 'mesh'\nmesh = 'sphere'\nsize = 2\nresolution = 32", in_ball),
        ("type = 'box'\nsize = [2, 2, 2]\ninside = true", |position| position.abs().max_element() <= 1.0),
        ("type = 'mesh'\nmesh = 'cube'\nsize = 3.4641\nresolution = 32", |position| {
            position.abs().max_element() <= 1.0
        }),
    ] {
        let emitter = "[[emitter]]\nbursts = [{ count = 500 }]\nspeed = { min = 0, max = 200 }\nlifetime = 99\n";
        let mut system =
            gpu.system(&scene(&format!("{emitter}{GRAVITY}[[collider]]\nfriction = 0.3\n{collider}")), 0.0);
        for time in [0.02, 0.111, 0.507, 1.0, 7.0] {
            system.seek(&gpu.queue, time).unwrap();
            let particles = system.read_particles(&gpu.queue).unwrap();
            let stray = particles.iter().find(|it| {
                !holds(it.position) || (time == 7.0 && (it.position.y > -0.85 || it.velocity.length() > 0.01))
            });
            assert!(stray.is_none() && particles.len() == 500, "{stray:?} at {time} in {collider}");
        }
    }
}

#[test]
fn a_particle_swings_in_a_bowl_as_a_pendulum_does() {
    let text = format!(
        "step_rate = 240\n[[emitter]]\nbursts = [{{ count = 1 }}]\nposition = [0.2, -0.97978, 0]\nspeed = 0\nlifetime = 9\n{GRAVITY}
        [[collider]]\ntype = 'sphere'\ninside = true"
    );
    assert_near(Gpu::fast().particles(&scene(&text), std::f64::consts::PI / 10f64.sqrt())[0].position.x, -0.2, 0.005);
}

#[test]
fn colliders_kill_keep_a_radius_and_spare_other_emitters() {
    let text = format!(
        "{DROP}name = 'doomed'\n{DROP}name = 'round'\ncollision_radius = 0.25\n{DROP}{GRAVITY}
        [[collider]]\ntype = 'plane'\nkill = true\nemitters = ['doomed']
        [[collider]]\ntype = 'plane'\nrestitution = 0\nemitters = ['round']"
    );
    let heights = |time| {
        Gpu::fast().particles(&scene(&text), time).iter().map(|it| (it.position.y * 100.0).round()).collect::<Vec<_>>()
    };
    assert_eq!(heights(0.446), [1.0, 25.0, 1.0]);
    assert_eq!(heights(0.448), [25.0, 0.0]);
    assert_eq!(heights(1.0), [25.0, -400.0]);
}

#[test]
fn a_particle_born_on_a_killing_floor_lives_until_it_comes_back() {
    let text = format!(
        "[[emitter]]\nrate = 30\nbursts = [{{ count = 9 }}]\ndirection = [0, 1, 0]\nspeed = 5\n{GRAVITY}[[collider]]\ntype = 'plane'\nkill = true"
    );
    assert_eq!([0.9, 1.5].map(|time| Gpu::fast().particles(&scene(&text), time).len()), [36, 30]);
}

#[test]
fn scenery_with_emission_shows_in_the_dark() {
    let middle = |emission: f32| {
        let text = format!(
            "{PLAIN}[light]\nsun = '#000'\nambient = '#000'\n[[emitter]]\nrate = 0
            [[collider]]\ntype = 'box'\nsize = [4, 4, 4]\ncolor = '#c86400'\nemission = {emission}"
        );
        Gpu::fast().stage(&scene(&text), [16, 16], pavesa::Raster::Auto).frame(0.0).at(8, 8)
    };
    assert_eq!([middle(0.0), middle(1.0)], [[0; 3], [200, 100, 0]]);
}

#[test]
fn a_quad_stops_particles_out_to_its_corners() {
    let text = "[[emitter]]\nbursts = [{ count = 400 }]\nposition = [0, 0, 1]\ndirection = [0, 0, -1]\nspeed = 2\nlifetime = 9
        shape = { type = 'box', size = [1.96, 1.96, 0] }\n[[collider]]\ntype = 'mesh'\nmesh = 'quad'\nsize = 2\nkill = true";
    assert_eq!([0.4, 0.8].map(|time| Gpu::fast().particles(&scene(text), time).len()), [400, 0]);
}
