//! What a host gives the simulation, and hears from it: wind, colliders, meshes, shifts and events.

use std::sync::mpsc;

use pavesa::{
    Events, HostCollider, HostMesh, HostShape, ParticleSystem, Raster, Transform,
    glam::{Quat, Vec3, vec3},
    scene::{EventKind, limits},
};
use wgpu::util::DeviceExt;

use crate::{actors::assert_close, harness::*};

const ONE: &str = "[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 9\n";

fn step(gpu: &Gpu, system: &mut ParticleSystem, dt: f32) {
    gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, dt));
}

#[test]
fn the_wind_blows_one_way_on_any_effect() {
    let gpu = Gpu::baseline();
    let mut system = gpu.system(&scene(""), 0.0);
    let effect = system.load_effect(&scene(&format!("{ONE}[[force]]\ntype = 'host_wind'\ncoefficient = 2"))).unwrap();
    system.spawn(effect, Transform { rotation: Quat::from_rotation_y(1.0), position: Vec3::ZERO, scale: 3.0 }).unwrap();
    step(&gpu, &mut system, 0.0);
    let calls = wgpu_calls(|| {
        system.set_wind(Vec3::X * 4.0).unwrap();
        step(&gpu, &mut system, 1.0);
    });
    assert!(!calls.contains("building a pipeline") && system.set_wind(Vec3::NAN).is_err());
    assert_close(
        system.read_particles(&gpu.queue).unwrap()[0].velocity,
        Vec3::X * 4.0 * (1.0 - (-2.0_f32).exp()),
        1e-3,
    );
}

#[test]
fn a_collider_that_the_host_moves_is_swept_and_passes_on_its_velocity() {
    let gpu = Gpu::baseline();
    let shapes =
        [HostShape::Sphere(0.1), HostShape::Box(Vec3::splat(0.2)), HostShape::Capsule { radius: 0.1, length: 2.0 }];
    let mut system = gpu.system(&scene(&format!("{ONE}[[collider]]\ntype = 'host'\nrestitution = 0.5")), 0.0);
    for shape in shapes {
        system.scene().restart();
        system.set_colliders(&[]).unwrap();
        step(&gpu, &mut system, 0.0);
        for frame in 1..=10 {
            // It goes past its own width in each step.
            let mut bat = HostCollider::new(shape, Vec3::X * (frame as f32 - 5.1));
            bat.velocity = Vec3::X * 40.0;
            system.set_colliders(&[HostCollider::new(HostShape::Plane, Vec3::Y * -5.0), bat]).unwrap();
            step(&gpu, &mut system, 0.025);
        }
        let particle = system.read_particles(&gpu.queue).unwrap()[0];
        assert_close(particle.velocity, Vec3::X * 60.0, 0.01);
        assert_close(particle.position, Vec3::X * 7.5, 0.01);
    }
    let too_many = [HostCollider::new(HostShape::Plane, Vec3::ZERO); limits::HOST_COLLIDERS + 1];
    assert!(system.set_colliders(&too_many).unwrap_err().to_string().contains("the limit is 32"));
}

#[test]
fn particles_are_born_on_the_hosts_mesh_by_area_and_with_its_velocity() {
    let gpu = Gpu::baseline();
    // The second triangle has three times the area. Each vertex has a word before it.
    let vertices = |height: f32| -> Vec<[f32; 4]> {
        [(0.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (3.0, 0.0)].map(|(x, z)| [9.0, x, height, z]).into()
    };
    let buffer = |contents: &[u8]| {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let mut mesh = HostMesh::new(&buffer(bytemuck::cast_slice(&vertices(0.0))), 16, 2..8);
    mesh.offset = 4;
    mesh.indices = Some((buffer(bytemuck::bytes_of(&[3_u16, 3, 0, 2, 1, 0, 1, 3])), wgpu::IndexFormat::Uint16));

    let text = "[[emitter]]\nrate = 20000\nshape.type = 'host'\nspeed = 1\ninherit_velocity = 0.5";
    let mut system = gpu.system(&scene(text), 0.0);
    system.scene().set_mesh(Some(&mesh)).unwrap();
    step(&gpu, &mut system, 0.0);
    gpu.queue.write_buffer(&mesh.vertices, 0, bytemuck::cast_slice(&vertices(0.66)));
    step(&gpu, &mut system, 0.11);
    let particles = system.read_particles(&gpu.queue).unwrap();
    assert_near(particles.iter().filter(|it| it.position.x > 0.0).count() as f64 / 2200.0, 0.75, 0.03);
    for particle in particles {
        assert_close(particle.velocity, Vec3::Y * 4.0, 1e-3);
        assert_near(particle.position.y, 6.0 * (0.11 - particle.age) + 4.0 * particle.age, 1e-3);
    }
    mesh.corners = 2..11;
    assert!(system.scene().set_mesh(Some(&mesh)).unwrap_err().to_string().contains("room for 8 corners"));
}

#[test]
fn a_shift_of_the_world_changes_nothing_but_positions() {
    let main = "light.point = { position = [0, 2, 2], intensity = 20 }\n[[collider]]\ntype = 'sphere'\ncenter = [0, -6, 0]\nradius = 4\ncolor = '#fff'";
    let effect = "[[emitter]]\nrate = 30\nsize = 0.5\ntrail.length = 0.3\nlifetime = 0.9\n[[emitter]]\nrate = 30\nspace = 'local'\nturn = [0, 90, 0]
        trail.length = 0.3\nemission = 1\n[[force]]\ntype = 'gravity'";
    let gpu = Gpu::fast();
    let play = |offset: Vec3| {
        let mut stage =
            gpu.stage(&plain_scene(&main.replace("\n[[c", "\n[[emitter]]\nrate = 20\n[[c")), [96, 96], Raster::Auto);
        let effect = stage.system.load_effect(&scene(effect)).unwrap();
        stage.system.spawn(effect, Vec3::X).unwrap();
        stage.submit_frame(0.0);
        stage.submit_frame(1.005);
        stage.system.shift_world(offset).unwrap();
        stage.viewpoint = stage.system.viewpoint();
        let pictures = [0.0, 0.2].map(|dt| stage.frame(dt));
        (stage.particles(), pictures)
    };
    let offset = vec3(-300.0, 20.0, 7.5);
    let [(still, pictures), (shifted, shifted_pictures)] = [Vec3::ZERO, offset].map(play);
    assert_eq!(still.len(), shifted.len());
    for (still, shifted) in still.iter().zip(shifted) {
        assert_close(shifted.position - offset, still.position, 2e-3);
    }
    pictures.iter().zip(&shifted_pictures).for_each(|(still, shifted)| still.assert_matches(shifted));
}

fn events_of_a_frame(gpu: &Gpu, system: &mut ParticleSystem, dt: f32) -> Events {
    let (sender, receiver) = mpsc::channel();
    gpu.submit(|encoder| {
        system.simulate(&gpu.queue, encoder, dt);
        system.read_events_later(encoder, move |events| sender.send(events.unwrap()).unwrap());
    });
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

#[test]
fn each_death_and_impact_is_heard_of_once() {
    let gpu = Gpu::baseline();
    let mut system = gpu.system(&scene("[[emitter]]\nlifetime = 0.1"), 0.0);
    let calls = wgpu_calls(|| assert_eq!(events_of_a_frame(&gpu, &mut system, 0.5), Events::default()));
    assert!(!calls.contains("map_async"));

    let text = "[[emitter]]\nlifetime = 0.1\n[[emitter]]\nname = 'ball'\nbursts = [{ count = 1 }]\nposition = [0, 1, 0]\ndirection = [0, -1, 0]
        speed = 2\nlifetime = 0.905\nevents = ['impact', 'death']\n[[collider]]\ntype = 'plane'\nrestitution = 0.5";
    let effect = system.load_effect(&scene(text)).unwrap();
    let handle = system.spawn(effect, Vec3::X * 500.0).unwrap();
    let heard: Vec<_> = (0..12).flat_map(|_| events_of_a_frame(&gpu, &mut system, 0.13).list).collect();
    assert_eq!(
        Vec::from_iter(heard.iter().map(|it| (it.kind, it.effect, it.emitter))),
        [(EventKind::Impact, handle, 1), (EventKind::Death, handle, 1)]
    );
    for (event, (height, normal)) in heard.iter().zip([(0.0, Vec3::Y), (0.405, Vec3::ZERO)]) {
        assert_close(event.position, vec3(500.0, height, 0.0), 1e-3);
        assert_close(event.normal, normal, 1e-3);
        assert_close(event.velocity, Vec3::Y, 1e-3);
    }

    // A seek replays the past in silence, and what does not fit is counted.
    system.effect(heard[0].effect).unwrap().seek(0.95).unwrap();
    system.effect(handle).unwrap().burst("ball", 3000).unwrap();
    assert_eq!(events_of_a_frame(&gpu, &mut system, 0.0).list, []);
    let events = events_of_a_frame(&gpu, &mut system, 0.92);
    assert_eq!((events.list.len(), events.left_out as usize), (limits::EVENTS, 6000 - limits::EVENTS));
}

#[test]
fn a_frame_that_is_longer_than_a_life_loses_no_event() {
    let gpu = Gpu::fast();
    let mut system =
        gpu.system(&scene("[[emitter]]\nrate = 100\nduration = 0.3\nlifetime = 0.05\nevents = 'death'"), 0.0);
    let deaths = [0.0, 0.25, 0.25].map(|dt| events_of_a_frame(&gpu, &mut system, dt).list.len());
    assert_eq!(deaths.iter().sum::<usize>(), 30);
}
