//! Forces and colliders that change over time, against closed forms.

use pavesa::{
    Particle, Raster, Scene,
    glam::{Vec3, vec3},
};

use crate::harness::{Gpu, assert_near, plain_scene, scene};

const STILL: &str = "[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 100\n";
const GRAVITY: &str = "[[force]]\ntype = 'gravity'\nacceleration = [0, -10, 0]\n";

fn only(gpu: &Gpu, text: &str, time: f64) -> Particle {
    gpu.particles(&scene(text), time)[0]
}

#[track_caller]
pub fn assert_close(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}

#[test]
fn a_force_acts_within_its_window_and_follows_its_curve() {
    let gpu = Gpu::fast();
    let forces = "[[force]]\ntype = 'gravity'\nacceleration = [2, 0, 0]\nstart = 1\nduration = 0.5
        [[force]]\ntype = 'gravity'\nacceleration = [0, 1, 0]\nstrength = { value = 3, over_time = [0, 2], times = [0, 2] }
        [[force]]\ntype = 'gravity'\nenabled = false
        [[force]]\ntype = 'attractor'\nposition = [0, 0, 1e4]\nfalloff = 0\nstrength = { parameter = 'pull' }\nstart = 1.5";
    let moved = only(&gpu, &format!("parameters = {{ pull = 4 }}\n{STILL}{forces}"), 2.0);
    assert_close(moved.velocity, vec3(1.0, 6.0, 2.0), 2e-3);
    assert_close(moved.position, vec3(0.75, 4.0, 0.5), 2e-3);

    let wind = "[[force]]\ntype = 'wind'\nvelocity = [5, 0, 0]\ncoefficient = 2\nstart = 3";
    assert_near(only(&gpu, &format!("{STILL}{wind}"), 4.0).velocity.x, 5.0 * (1.0 - (-2f64).exp()), 1e-3);
    // Half a turn of a steady pull leaves a diameter's worth of speed.
    let turning = "[[force]]\ntype = 'gravity'\nacceleration = [1, 0, 0]\nturn = [0, 0, 180]";
    assert_close(only(&gpu, &format!("{STILL}{turning}"), 1.0).velocity, Vec3::Y * 2.0 / std::f32::consts::PI, 1e-3);
}

#[test]
fn code_changes_a_force_at_once() {
    let gpu = Gpu::fast();
    let text = format!("parameters = {{ weight = 0 }}\n{STILL}{GRAVITY}strength = {{ parameter = 'weight' }}");
    let mut stage = gpu.stage(&scene(&text), [16, 16], Raster::Auto);
    stage.submit_frame(0.25);
    stage.system.scene().set_parameter("weight", 2.0).unwrap();
    stage.submit_frame(0.25);
    assert_close(stage.particles()[0].velocity, Vec3::Y * -5.0, 1e-3);
}

#[test]
fn a_moving_collider_is_swept_and_passes_on_its_velocity() {
    let gpu = Gpu::fast();
    // It crosses many times its own thickness in a step.
    let path =
        "restitution = 0.5\npath = [{ time = 0, position = [-10.1, 0, 0] }, { time = 1, position = [49.9, 0, 0] }]";
    for (solid, reach) in [
        ("type = 'box'\nsize = [0.02, 4, 4]", 0.01),
        ("type = 'sphere'\nradius = 0.2", 0.2),
        ("type = 'plane'\nnormal = [1, 0, 0]", 0.0),
    ] {
        let hit = only(&gpu, &format!("{STILL}[[collider]]\n{solid}\n{path}"), 0.5);
        assert_close(hit.velocity, Vec3::X * 90.0, 0.05);
        assert_near(hit.position.x, 90.0 * (0.5 - (10.1 - reach) / 60.0), 0.02);
    }
    let bat =
        "[[collider]]\ntype = 'box'\nsize = [8, 1, 0.02]\nrotation = [0, -20, 0]\nturn = [0, 90, 0]\nrestitution = 1";
    let batted = only(&gpu, &format!("{STILL}position = [3, 0, 0]\n{bat}"), 0.3);
    assert_close(batted.velocity, Vec3::NEG_Z * 3.0 * std::f32::consts::PI, 0.3);
}

#[test]
fn what_rests_on_a_collider_rides_it_until_it_goes() {
    let gpu = Gpu::fast();
    let lift = "[[collider]]\ntype = 'box'\nsize = [20, 1, 20]\nrestitution = 0\nfriction = 0.5\nduration = 2
        path = [{ time = 0, position = [0, -0.5, 0] }, { time = 4, position = [8, 1.5, 0] }]";
    let text = format!("{STILL}{GRAVITY}{lift}");
    let riding = only(&gpu, &text, 2.0);
    assert_close(riding.velocity, vec3(2.0, 0.5, 0.0), 1e-2);
    // The first jolt gives it 0.25 m/s, and friction the rest at 5 m/s².
    assert_close(riding.position, vec3(4.0 - 1.75 * 1.75 / 10.0, 1.0, 0.0), 2e-2);
    assert_close(only(&gpu, &text, 3.0).velocity, vec3(2.0, -9.5, 0.0), 1e-2);
}

#[test]
fn a_liquid_goes_with_its_container() {
    let text = "[[emitter]]\nbursts = [{ count = 200 }]\nshape = { type = 'box', size = [0.5, 0.3, 0.5] }\nspeed = 0
        lifetime = 100\nsize = 0.08\nliquid = {}\n[[force]]\ntype = 'gravity'
        [[collider]]\ntype = 'box'\ninside = true\nsize = [0.6, 1, 0.6]\nrestitution = 0
        path = [{ time = 0, position = [0, 0.3, 0] }, { time = 4, position = [4, 0.3, 0] }]";
    let drops = Gpu::fast().particles(&scene(text), 3.0);
    assert!(
        drops.iter().all(|drop| (drop.position - vec3(3.0, 0.3, 0.0)).abs().cmple(vec3(0.301, 0.501, 0.301)).all())
    );
    assert_near(drops.iter().map(|drop| drop.velocity.x).sum::<f32>() / 200.0, 1.0, 0.2);
}

#[test]
fn other_effects_meet_the_main_scenes_collider_where_it_is_now() {
    let gpu = Gpu::fast();
    let floor = "[[collider]]\ntype = 'plane'\nrestitution = 0
        path = [{ time = 0, position = [0, -3, 0] }, { time = 10, position = [0, 17, 0] }]";
    let mut stage = gpu.stage(&scene(floor), [16, 16], Raster::Auto);
    let effect = stage.system.load_effect(&scene(&format!("step_rate = 50\n{STILL}{GRAVITY}"))).unwrap();
    (0..5).for_each(|_| stage.submit_frame(0.205));
    stage.system.spawn(effect, Vec3::X * 5.0).unwrap();
    (0..5).for_each(|_| stage.submit_frame(0.2));
    assert_close(stage.particles()[0].position, vec3(5.0, 1.05, 0.0), 5e-3);
}

#[test]
fn scenery_moves_and_comes_and_goes_with_its_collider() {
    let gpu = Gpu::fast();
    let picture = |keys: &str, time| {
        let scene = plain_scene(&format!("[[collider]]\ntype = 'box'\nsize = [8, 2, 1]\ncolor = '#fff'\n{keys}"));
        let mut stage = gpu.stage(&scene, [64, 64], Raster::Hardware);
        stage.system.seek(&gpu.queue, time).unwrap();
        stage.frame(0.0)
    };
    let moving = "start = 0.5\nduration = 1\nturn = [0, 0, 40]
        path = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [8, 0, 0] }]";
    picture(moving, 1.125).assert_matches(&picture("center = [4.5, 0, 0]\nrotation = [0, 0, 45]", 0.0));
    let is_there = [0.0, 0.49, 0.51, 1.49, 1.51].map(|time| picture(moving, time).lit_pixels() > 0);
    assert_eq!(is_there, [false, false, true, true, false]);
}

#[test]
fn these_keys_are_written_as_they_were_read() {
    let text = "parameters = { gust = 1 }
        [[force]]\ntype = 'vortex'\nstrength = 3\npull = { value = 2, parameter = 'gust' }\nstart = 1
        [[force]]\ntype = 'wind'\nstrength = { over_time = [0, 1], times = [0, 2] }
        [[collider]]\ntype = 'capsule'\nstart = [1, 2, 3]
        [[collider]]\ntype = 'capsule'\nfrom = [1, 2, 3]\nstart = 4";
    let read = scene(text);
    assert_eq!(read.colliders[0].solid, read.colliders[1].solid);
    assert_eq!([read.colliders[0].animation.start, read.colliders[1].animation.start], [0.0, 4.0]);
    assert_eq!(scene(&read.to_toml().unwrap()), read);
    let error = Scene::from_toml("[[force]]\ntype = 'drag'\nlift = 1", "test").unwrap_err().to_string();
    assert!(error.contains("test:3") && error.contains("has no `lift`"), "{error}");
}
