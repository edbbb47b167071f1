//! An effect 100 km from the origin behaves, and looks, as it does at the origin.

use pavesa::{Particle, ParticleSystem, Raster, Scene, glam::Vec3};

use crate::harness::*;

const FAR: Vec3 = Vec3::new(100_000.0, -30_000.0, 70_000.0);

/// Each `@[x, y, z]` in `text` is moved by `offset`.
fn moved(text: &str, offset: Vec3) -> Scene {
    let mut parts = text.split("@[");
    let mut whole = parts.next().unwrap().to_owned();
    for (point, rest) in parts.map(|part| part.split_once(']').unwrap()) {
        let point: Vec<f32> = point.split(',').map(|number| number.trim().parse().unwrap()).collect();
        whole += &format!("{}{rest}", Vec3::from_slice(&point) + offset);
    }
    scene(&whole)
}

/// A dump's positions are `f32`s, but its velocities lose nothing.
#[track_caller]
fn assert_alike(near: &[Particle], far: &[Particle]) {
    assert!(!near.is_empty() && near.len() == far.len(), "{} and {}", near.len(), far.len());
    for (near, far) in near.iter().zip(far) {
        let is_alike =
            near.position.abs_diff_eq(far.position - FAR, 0.006) && near.velocity.abs_diff_eq(far.velocity, 2e-3);
        assert!(is_alike, "{near:?}\n{far:?}");
    }
}

const BUSY: &str = "[[emitter]]\nname = 'slow'\nrate = 9\nposition = @[0, 1, 0]\nspeed = 0.03\nlifetime = 9
    wgsl = 'fn update(p: ptr<function, Particle>, dt: f32) { p.size *= 0.999; }'
    [[emitter]]\nrate = 9\nspace = 'local'\nspeed = 0.03\nlifetime = 1\nturn = [0, 40, 0]\nshape = { type = 'ball' }
    path = [{ time = 0, position = @[0, 3, 0] }, { time = 9, position = @[4, 3, 0] }]
    on_death = { emitter = 'ball', inherit_velocity = 1 }
    [[emitter]]\nname = 'ball'\nspeed = 0.5\non_collision = { emitter = 'slow', limit = 1 }
    [[force]]\ntype = 'gravity'\nemitters = ['ball']
    [[force]]\ntype = 'attractor'\nposition = @[0.25, 1, 0]\nstrength = 0.01\nemitters = ['slow']
    [[collider]]\ntype = 'box'\ncenter = @[0, -1, 0]\nsize = [30, 2, 30]\nrotation = [0, 30, 10]\nfriction = 0.4\nemitters = ['ball']";

#[test]
fn in_a_scene_file() {
    let gpu = Gpu::baseline();
    let [near, far] = [Vec3::ZERO, FAR].map(|offset| gpu.particles(&moved(BUSY, offset), 3.01));
    assert_alike(&near, &far);
}

#[test]
fn spawned_teleported_or_fired_there() {
    let gpu = Gpu::baseline();
    let noisy = moved(&format!("{BUSY}\n[[force]]\ntype = 'curl_noise'\nstrength = 0.1\nemitters = ['']"), Vec3::ZERO);
    let [near, far] = [Vec3::ZERO, FAR].map(|place| {
        let mut system = gpu.system(&scene("[[emitter]]\nname = 'a'\nrate = 0\nspeed = 0.03\nlifetime = 9"), 0.0);
        let run = |system: &mut ParticleSystem, dt| gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, dt));
        let effects = [&noisy, &scene("[[emitter]]\nrate = 9\nspace = 'local'\nspeed = 0.03\nlifetime = 9")];
        let [busy, local] = effects.map(|effect| system.load_effect(effect).unwrap());
        system.spawn(busy, place).unwrap();
        let traveller = system.spawn(local, Vec3::ZERO).unwrap();
        system.scene().burst_at("a", 9, place).unwrap();
        (0..2).for_each(|_| run(&mut system, 1.0));
        system.effect(traveller).unwrap().teleport(place).unwrap();
        run(&mut system, 1.01);
        system.read_particles(&gpu.queue).unwrap()
    });
    assert_alike(&near, &far);
}

#[test]
fn a_pool_is_as_calm_and_a_floor_as_near() {
    let gpu = Gpu::fast();
    let pool = "[[emitter]]\nbursts = [{ count = 64 }]\nposition = @[0, 0.25, 0]\nshape = { type = 'box', size = [0.4, 0.4, 0.4] }
        speed = 0\nliquid = {}\n[[force]]\ntype = 'gravity'
        [[collider]]\ntype = 'box'\ncenter = @[0, 1, 0]\nsize = [0.4, 2, 0.4]\ninside = true";
    let [near, far] = [Vec3::ZERO, FAR].map(|offset| gpu.particles(&moved(pool, offset), 0.2));
    assert_alike(&near, &far);

    for floor in ["type = 'plane'", "type = 'box'\ncenter = [0, -1, 0]\nsize = [3e5, 2, 3e5]"] {
        let drop =
            "[[emitter]]\nbursts = [{ count = 1 }]\nposition = [1e5, 0.1, 0]\nspeed = 0\n[[force]]\ntype = 'gravity'";
        assert_near(gpu.particles(&scene(&format!("{drop}\n[[collider]]\n{floor}")), 1.5)[0].position.y, 0.0, 1e-4);
    }
}

#[test]
fn the_picture_is_the_same() {
    let gpu = Gpu::fast();
    let text = "camera = { position = @[0.5, 1, 2], target = @[0, 0.25, 0] }\nlight = { shadows = true }
        [[emitter]]\nrate = 30\nposition = @[0, 0.5, 0]\nspeed = 0.3\nmesh = 'cube'\nspin = 90
        [[emitter]]\nrate = 30\nposition = @[0, 0.5, 0]\nspeed = 0.3\nblend = 'alpha'\nsize = 0.03\ntrail = {}\nspace = 'local'
        [[collider]]\ntype = 'sphere'\ncenter = @[0, -1, 0]\ncolor = '#888'";
    let [near, far] = [Vec3::ZERO, FAR].map(|offset| {
        // The shadows' texels lie on a grid of the world's, so their edges differ.
        let mut scene = moved(text, offset);
        scene.light.sun = pavesa::scene::Color::BLACK;
        let mut stage = gpu.stage(&scene, [128, 128], Raster::Auto);
        stage.view.origin = offset;
        stage.viewpoint = moved(text, Vec3::ZERO).camera;
        stage.frame(1.21)
    });
    near.assert_matches(&far);
}

#[test]
fn a_slow_particle_crosses_the_picture_evenly() {
    let gpu = Gpu::fast();
    let text = format!(
        "{}[[emitter]]\nbursts = [{{ count = 1 }}]\nposition = @[0, 0, 0]\ndirection = [1, 0, 0]\nspeed = 0.01\nsize = 0.0078125",
        "post = { bloom = 0 }\ncamera = { position = @[0, 0, 0.125], target = @[0, 0, 0], fov = 28.0725 }\n"
    );
    // A pixel is a millimetre, and an eighth of what an `f32` can tell apart there.
    let mut stage = gpu.stage(&moved(&text, FAR), [64, 64], Raster::Hardware);
    let mut left_edge = || stage.frame(0.2).pixels().position(|pixel| pixel != [0; 3]).unwrap() % 64;
    assert_eq!([(); 5].map(|()| left_edge()), [30, 32, 34, 36, 38]);
}
