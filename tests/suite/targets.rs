//! Targets, pictures as shapes, and attached children, against closed forms.

use image::{ImageFormat, Rgba, RgbaImage};
use pavesa::glam::{Vec3, vec3};

use crate::{
    actors::assert_close,
    harness::{Gpu, assert_near, scene, scene_with_files},
    sprites::encoded,
};

#[test]
fn the_way_to_a_target_is_one_cubic_at_any_step_rate() {
    let gpu = Gpu::fast();
    for step_rate in [10, 60] {
        let text = format!(
            "step_rate = {step_rate}\n[[emitter]]\nbursts = [{{ count = 1, time = 0.03 }}]\nspeed = 4\ndirection = [0, 1, 0]
            lifetime = 9\ntarget = {{ position = [6, 0, 0], arrive = 2 }}"
        );
        let done: f32 = 0.97 / 2.0;
        let expected = vec3(6.0 * done * done * (3.0 - 2.0 * done), 8.0 * done * (1.0 - done).powi(2), 0.0);
        assert_close(gpu.particles(&scene(&text), 1.0)[0].position, expected, 1e-3);
    }
}

#[test]
fn each_particle_arrives_on_time_holds_and_is_let_go() {
    let text = "[[emitter]]\nbursts = [{ count = 200 }]\nspeed = 9\nlifetime = 9
        [emitter.target]\nshape = { type = 'sphere', radius = 2 }\narrive = { min = 1, max = 1.5 }\nrelease = 3.005
        path = [{ time = 0, position = [0, 0, 0] }, { time = 10, position = [10, 0, 0] }]
        [[force]]\ntype = 'gravity'\nacceleration = [0, -10, 0]";
    let gpu = Gpu::fast();
    let [early, arrived, holding, falling] = [0.9, 1.5, 3.0, 4.0].map(|time| gpu.particles(&scene(text), time));
    assert!(early.iter().all(|it| it.velocity.distance(Vec3::X) > 0.1));
    for ((arrived, holding), falling) in arrived.iter().zip(&holding).zip(&falling) {
        let place = arrived.position - Vec3::X * 1.5;
        assert_near(place.length(), 2.0, 1e-3);
        assert_close(holding.position, place + Vec3::X * 3.0, 1e-3);
        assert_close(falling.position, place + vec3(4.0, -5.0 * 0.995 * 0.995, 0.0), 2e-3);
    }
}

#[test]
fn a_picture_places_particles_by_its_alpha_and_colours_them() {
    // Red at the top left, and a third as much blue at the bottom right.
    let picture = RgbaImage::from_fn(4, 2, |x, y| match (x, y) {
        (0, 0) => Rgba([255, 0, 0, 255]),
        (3, 1) => Rgba([0, 0, 255, 85]),
        _ => Rgba([0, 255, 0, 0]),
    });
    let files = [("a.png", encoded(picture, ImageFormat::Png))];
    let shape = "shape = { type = 'image', file = 'a.png', size = 8 }";
    for keys in [shape.to_owned(), format!("target = {{ {shape}, arrive = 0.5 }}")] {
        let text = format!("[[emitter]]\nbursts = [{{ count = 4000 }}]\nspeed = 0\n{keys}");
        let particles = Gpu::fast().particles(&scene_with_files(&text, &files).unwrap(), 1.0);
        for particle in &particles {
            let is_red = particle.color.0.x > 0.5;
            assert_close(particle.color.0.truncate(), if is_red { Vec3::X } else { Vec3::Z }, 1e-4);
            assert_close(particle.position, vec3(-3.0, 1.0, 0.0) * if is_red { 1.0 } else { -1.0 }, 1.001);
        }
        assert_near(particles.iter().filter(|it| it.color.0.x > 0.5).count() as f64, 3000.0, 90.0);
    }
}

#[test]
fn attached_children_orbit_their_own_parent_and_fly_on_when_it_dies() {
    let text = "[[emitter]]\nrate = 4\nspeed = 5\nlifetime = 2\nwhile_alive = { emitter = 'moon', rate = 10, until = 0.3, attach = true }
        [[emitter]]\nname = 'moon'\nshape = { type = 'ring', radius = 0.1 }\nturn = [0, 180, 0]\nspeed = 0\nlifetime = 3
        [[force]]\ntype = 'gravity'\nemitters = ['']";
    let gpu = Gpu::fast();
    let [now, later] = [7.0, 7.5].map(|time| gpu.particles(&scene(text), time));
    let offset_from_parent = |all: &[pavesa::Particle], id| {
        let moon = all.iter().find(|it| it.emitter == 1 && it.id == id)?;
        let parent = all.iter().find(|it| it.emitter == 0 && it.position.distance(moon.position) < 0.11)?;
        Some((parent.id, moon.position - parent.position, moon.velocity - parent.velocity))
    };
    let mut followed = 0;
    for moon in now.iter().filter(|it| it.emitter == 1 && it.age < 1.2) {
        let (parent, offset, velocity) = offset_from_parent(&now, moon.id).unwrap();
        assert_near(offset.length(), 0.1, 1e-4);
        assert_close(velocity, Vec3::Y.cross(offset) * std::f32::consts::PI, 1e-3);
        let (same_parent, turned, _) = offset_from_parent(&later, moon.id).unwrap();
        assert_eq!(parent, same_parent);
        assert_close(turned, Vec3::Y.cross(offset), 1e-3);
        followed += 1;
    }
    assert!(followed >= 12);
    let orphan = now.iter().find(|it| it.emitter == 1 && (2.1..2.4).contains(&it.age)).unwrap();
    let flown = later.iter().find(|it| it.emitter == 1 && it.id == orphan.id).unwrap();
    assert!(orphan.velocity.y < -10.0);
    assert_close(flown.position, orphan.position + orphan.velocity * 0.5, 1e-3);
}

#[test]
fn a_target_with_no_place_goes_with_its_emitter_and_a_smooth_path_holds() {
    let text = "[[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 9\ntarget = { arrive = 0.2 }\npath_smooth = true
        path = [{ time = 0, position = [0, 0, 0] }, { time = 0.5, position = [4, 0, 0] }, { time = 3, position = [4, 0, 0] }]";
    assert_close(Gpu::fast().particles(&scene(text), 1.0)[0].position, vec3(4.0, 0.0, 0.0), 1e-3);
}
