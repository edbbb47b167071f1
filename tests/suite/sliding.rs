//! Seams, creases, carried particles, meshes' true surfaces, and coming to rest.

use pavesa::{
    Particle, Raster, Transform,
    glam::{Vec3, vec3},
};

use crate::harness::{Gpu, assert_near, plain_scene, scene, scene_with_files};

const GRAVITY: &str = "[[force]]\ntype = 'gravity'\nacceleration = [0, -10, 0]\n";

/// A level square of `cells` by `cells`, from x = `left`, as an OBJ file.
fn tiles(left: f32, side: f32, cells: u32) -> String {
    let step = side / cells as f32;
    let mut text = String::new();
    for index in 0..(cells + 1).pow(2) {
        let (x, z) = (index % (cells + 1), index / (cells + 1));
        text += &format!("v {} 0 {}\n", left + x as f32 * step, z as f32 * step - side / 2.0);
    }
    for cell in 0..cells.pow(2) {
        let corner = 1 + cell % cells + cell / cells * (cells + 1);
        text += &format!("f {corner} {} {} {}\n", corner + cells + 1, corner + cells + 2, corner + 1);
    }
    text
}

#[test]
fn particles_slide_over_seams_between_any_flush_colliders() {
    let files = [("near.obj", tiles(-2.0, 4.0, 7)), ("far.obj", tiles(2.0, 40.0, 3))];
    let slab = |x: f32, length: f32| format!("type = 'box'\ncenter = [{x}, -0.5, 0]\nsize = [{length}, 1, 9]");
    let mesh = |name: &str| format!("type = 'mesh'\nmesh = '{name}.obj'\nresolution = 16");
    let gpu = Gpu::fast();
    for (first, second) in [
        (slab(0.0, 4.0), slab(7.0, 10.0)),
        (slab(0.0, 6.0), slab(7.0, 10.0)),
        ("type = 'plane'".to_owned(), slab(7.0, 10.0)),
        (slab(0.0, 4.0), mesh("far")),
        (mesh("near"), mesh("far")),
        (mesh("near"), slab(7.0, 10.0)),
    ] {
        let emitter = |radius: f32| {
            format!(
                "[[emitter]]\nbursts = [{{ count = 200 }}]\nposition = [0, {}, 0]\nshape = {{ type = 'box', size = [1, 0.02, 1] }}
                direction = [1, 0, 0]\nspeed = {{ min = 1.5, max = 4 }}\nlifetime = 9\ncollision_radius = {radius}\n",
                radius + 0.02
            )
        };
        let text = format!("{}{}{GRAVITY}[[collider]]\n{first}\n[[collider]]\n{second}", emitter(0.0), emitter(0.2));
        let scene = scene_with_files(&text, &files).unwrap();
        let [born, later] = [0.0, 2.0].map(|time| gpu.particles(&scene, time));
        assert_eq!(later.len(), 400);
        for (born, later) in born.iter().zip(&later) {
            let expected = (born.position + 2.0 * born.velocity).with_y(0.2 * later.emitter as f32);
            let slid = later.position.abs_diff_eq(expected, 2e-3) && later.velocity.abs_diff_eq(born.velocity, 1e-3);
            assert!(slid, "{born:?} became {later:?} on\n{first}\n{second}");
        }
    }
}

#[test]
fn particles_slide_along_creases_against_the_friction_of_both_sides() {
    let gpu = Gpu::fast();
    for half_angle in [60f32, 30.0, 11.5] {
        let (sine, cosine) = half_angle.to_radians().sin_cos();
        let (x, y) = (9.0 * sine, 9.0 * cosine);
        let obj =
            format!("v 0 0 -9\nv 0 0 9\nv {x} {y} 9\nv {x} {y} -9\nv -{x} {y} 9\nv -{x} {y} -9\nf 1 2 3 4\nf 2 1 6 5");
        let side = |sign| format!("[[collider]]\ntype = 'plane'\nnormal = [{sign}{cosine}, {sine}, 0]\nFRICTION\n");
        for groove in [side("") + &side("-"), "[[collider]]\ntype = 'mesh'\nmesh = 'v.obj'\nFRICTION".to_owned()] {
            let after = |start: &str, friction: f32| {
                let text = format!(
                    "[[emitter]]\nbursts = [{{ count = 1 }}]\nposition = {start}\ndirection = [0, 0, 1]\nspeed = 1\nlifetime = 9\n{GRAVITY}{}",
                    groove.replace("FRICTION", &format!("friction = {friction}"))
                );
                gpu.particles(&scene_with_files(&text, &[("v.obj", &obj)]).unwrap(), 8.0)[0]
            };
            let free = after("[0.01, 0.1, 0]", 0.0);
            assert_near(free.position.z, 8.0, 2e-3);
            assert!(free.position.truncate().length() < 0.02, "{free:?} in {groove}");
            // Together the sides press with the weight over the sine.
            let rubbed = after("[0, 0.0005, 0]", 0.02);
            assert_near(rubbed.position.z * 2.0 * 0.02 * 10.0 / sine, 1.0, 0.02);
            assert_eq!(rubbed.velocity, Vec3::ZERO);
        }
    }
}

#[test]
fn a_particle_runs_round_the_crease_of_a_ball_and_its_floor() {
    let text = format!(
        "step_rate = 240\n[[emitter]]\nbursts = [{{ count = 1 }}]\nposition = [0.9535, -0.2999, 0]\ndirection = [0, 0, 1]\nspeed = 1\nlifetime = 9\n{GRAVITY}
        [[collider]]\ntype = 'sphere'\ninside = true\nrestitution = 0\n[[collider]]\ntype = 'plane'\npoint = [0, -0.3, 0]"
    );
    let radius = 0.91f32.sqrt();
    let Particle { position, velocity, .. } = Gpu::fast().particles(&scene(&text), 3.0)[0];
    assert!(position.abs_diff_eq(vec3(radius * (3.0 / radius).cos(), -0.3, 0.0), 0.04), "{position}");
    assert_near(velocity.length(), 1.0, 0.02);
}

const CARRIED: &str = "[[emitter]]\nbursts = [{ count = 40 }]\nspace = 'local'\nspeed = 0\nlifetime = 9
    shape = { type = 'ball', radius = 0.2 }\n";

#[test]
fn a_path_does_not_carry_particles_through_a_wall_but_a_jump_does() {
    let files = [("wall.obj", "v 0 -4 -4\nv 0 4 -4\nv 0 4 4\nv 0 -4 4\nf 1 2 3 4")];
    let glide = "path = [{ time = 0, position = [-30.3, 0, 0] }, { time = 1, position = [30, 1, 0] }]";
    let jump = "path = [{ time = 0.5, position = [-3, 0, 0] }, { time = 0.5, position = [3, 0, 0] }]";
    let gpu = Gpu::fast();
    for wall in ["type = 'box'\nsize = [0.001, 8, 8]", "type = 'mesh'\nmesh = 'wall.obj'\nresolution = 8"] {
        let after = |path: &str, kill: bool, time: f64| {
            let text = format!("{CARRIED}{path}\n[[collider]]\nkill = {kill}\n{wall}");
            gpu.particles(&scene_with_files(&text, &files).unwrap(), time)
        };
        assert_eq!([0.49, 0.52].map(|time| after(glide, true, time).len()), [40, 0]);
        assert_eq!(after(jump, true, 1.0).len(), 40);
        for (born, held) in after(glide, false, 0.0).iter().zip(after(glide, false, 2.0)) {
            assert!(held.position.abs_diff_eq(born.position.with_x(0.0) + Vec3::Y, 2e-3), "{held:?} at {wall}");
            assert!(held.position.x < 0.0 && held.velocity == Vec3::ZERO, "{held:?} at {wall}");
        }
    }
}

#[test]
fn an_effect_carries_particles_into_the_scenes_colliders_and_not_its_own() {
    let wall = |x| format!("[[collider]]\ntype = 'box'\ncenter = [{x}, 0, 0]\nsize = [0.01, 8, 8]\nkill = true\n");
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(&wall(20.5)), 0.0);
    let effect = system.load_effect(&scene(&format!("{CARRIED}{}", wall(-0.4)))).unwrap();
    let handle = system.spawn(effect, Transform::IDENTITY).unwrap();
    for frame in 0..=24 {
        system
            .effect(handle)
            .unwrap()
            .move_to(Transform { position: Vec3::X * frame as f32, ..Transform::IDENTITY })
            .unwrap();
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 1.0 / 60.0));
        let alive = system.read_particles(&gpu.queue).unwrap().len();
        assert!((20..=21).contains(&frame) || alive == if frame < 20 { 40 } else { 0 }, "{alive} at {frame}");
    }
}

#[test]
fn particles_rest_on_the_real_surface_of_a_large_mesh_however_dense() {
    let gpu = Gpu::fast();
    for (cells, radius) in [(1, 0.0), (60, 0.0), (60, 0.3)] {
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = 50 }}]\nposition = [0, 2, 0]\nshape = {{ type = 'disc', radius = 90 }}\nspeed = 0\nlifetime = 9
            collision_radius = {radius}\n{GRAVITY}[[collider]]\ntype = 'mesh'\nmesh = 'land.obj'\nresolution = 12\nrestitution = 0"
        );
        let scene = scene_with_files(&text, &[("land.obj", tiles(-100.0, 200.0, cells))]).unwrap();
        for particle in gpu.particles(&scene, 2.0) {
            assert_near(particle.position.y, radius, 1e-3);
            assert_eq!(particle.velocity, Vec3::ZERO);
        }
    }
}

#[test]
fn friction_stops_a_spin_until_the_particle_moves_again() {
    let gpu = Gpu::fast();
    let turns_between = |friction: f32, times: [f64; 2]| {
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = 1 }}]\nposition = [0, 1, 0]\nspeed = 0\nlifetime = 9\nsize = 9\nspin = 70\nblend = 'opaque'
            wgsl = 'fn update(p: ptr<function, Particle>, dt: f32) {{ if p.age > 3 {{ p.velocity.x = 0.01; p.position.x = 0; p.velocity.y = 0.2; }} }}'
            {GRAVITY}[[collider]]\ntype = 'plane'\nrestitution = 0\nfriction = {friction}"
        );
        let mut stage = gpu.stage(&plain_scene(&text), [64, 64], Raster::Hardware);
        let [before, after] = times.map(|time| {
            stage.system.seek(&gpu.queue, time).unwrap();
            stage.frame(0.0).rgba
        });
        before.iter().zip(&after).filter(|(before, after)| before != after).count()
    };
    assert_eq!(turns_between(1.0, [1.0, 2.507]), 0);
    assert!(turns_between(0.0, [1.0, 1.5]) > 200);
    // It starts again from the angle at which it stopped.
    assert!(turns_between(1.0, [2.0, 3.01]) < 60);
    assert!(turns_between(1.0, [3.01, 3.5]) > 200);
}

#[test]
fn a_stopped_particle_keeps_its_heading() {
    let gpu = Gpu::fast();
    for stop in [
        "[[force]]\ntype = 'drag'\ncoefficient = 30",
        "[[collider]]\ntype = 'plane'\npoint = [0.1, 0, 0]\nnormal = [-1, 0, 0]\nrestitution = 0\nfriction = 9",
        "wgsl = 'fn update(p: ptr<function, Particle>, dt: f32) { if p.age > 0.02 { p.velocity = vec3f(); } }'",
    ] {
        for mesh in ["quad", "slab"] {
            let text = format!(
                "[[emitter]]\nbursts = [{{ count = 1 }}]\ndirection = [2, 1, 0]\nspeed = 0.2\nlifetime = 9\nsize = 9\nmesh = '{mesh}'
                orientation = 'velocity'\nblend = 'opaque'\n{stop}"
            );
            let mut stage = gpu.stage(&plain_scene(&text), [64, 64], Raster::Hardware);
            let moving = stage.frame(0.01).rgba;
            stage.system.seek(&gpu.queue, 5.0).unwrap();
            let changed =
                stage.frame(0.0).rgba.iter().zip(moving).filter(|&(now, then)| now.abs_diff(then) > 30).count();
            assert!(changed < 90, "{changed} values changed for a {mesh} with {stop}");
            assert_eq!(stage.particles()[0].velocity, Vec3::ZERO);
        }
    }
}
