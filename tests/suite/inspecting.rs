//! What the window's inspector and mouse are built on: false colours, a frozen camera, late reads and stirring.

use std::sync::mpsc;

use pavesa::{Camera, FalseColor, Raster, Stir, glam::Vec3};

use crate::harness::*;

fn one(keys: &str) -> String {
    format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nspeed = 0\nshading = 'unlit'\n{keys}\n")
}

#[test]
fn false_colours_show_mesh_level_and_path() {
    let text =
        one("mesh = 'cube'\nsize = 9\nposition = [-5, 0, 0]") + &one("mesh = 'sphere'\nsize = 1\nposition = [5, 0, 0]");
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(&text), [100, 100], Raster::Hardware);
    stage.frame(0.0);
    let level =
        stage.draws().iter().find(|it| it.mesh == "sphere" && it.args.instance_count == 1).unwrap().lod as usize;
    assert!(level > 1);
    stage.view.options.raster = Raster::Compute;
    for (by, numbers) in [(FalseColor::Mesh, [0, 1]), (FalseColor::Level, [0, level]), (FalseColor::Path, [0, 1])] {
        stage.view.options.false_color = Some(by);
        let picture = stage.frame(0.0);
        for (x, number) in [25, 75].into_iter().zip(numbers) {
            let expected = &FalseColor::PALETTE[number].to_be_bytes()[1..];
            assert!(picture.at(x, 50).iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 6), "{by:?} at {x}");
        }
    }
}

#[test]
fn an_onlooker_sees_only_what_the_first_camera_kept() {
    let text = one("size = 4\ncolor = '#f00'") + &one("size = 4\ncolor = '#0f0'\nposition = [30, 0, 0]");
    let gpu = Gpu::baseline();
    let mut stage = gpu.stage(&plain_scene(&text), [100, 100], Raster::Hardware);
    let frozen = stage.camera();
    stage.viewpoint.position.z = 50.0;
    let (onlooker, whole) = (Camera::from_viewpoint(&stage.viewpoint, stage.canvas.size()), stage.frame(0.0));
    let (queue, canvas) = (&gpu.queue, &stage.canvas);
    gpu.submit(|encoder| {
        canvas.clear(encoder);
        stage.system.draw(queue, encoder, &mut stage.view, &frozen, &canvas.targets());
        canvas.clear(encoder);
        stage.system.draw_again(queue, encoder, &mut stage.view, &onlooker, &canvas.targets());
        canvas.finish(encoder, None);
    });
    let kept = Picture { size: canvas.size(), rgba: canvas.read_picture(queue).unwrap() };
    assert_eq!([whole.light(0), whole.light(1), kept.light(0), kept.light(1)], [16.0, 16.0, 16.0, 0.0]);
}

#[test]
fn a_late_read_arrives_in_a_poll_and_not_before() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(&one("mesh = 'cube'\nsize = 5")), [32, 32], Raster::Hardware);
    stage.submit_frame(0.0);
    let (sender, receiver) = mpsc::channel();
    gpu.submit(|encoder| {
        stage.view.read_draws_later(encoder, move |draws| sender.send(draws).unwrap());
        assert!(receiver.try_recv().is_err());
    });
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let draws = receiver.try_recv().unwrap().unwrap();
    assert_eq!((draws[0].args.index_count, draws[0].args.instance_count), (36, 1));
}

#[test]
fn stirring_pulls_or_pushes_what_is_near_the_ray() {
    let text = one("position = [1, 0, -5]") + &one("position = [0, 9, 0]\nneighbor_radius = 1");
    let gpu = Gpu::baseline();
    let mut system = gpu.system(&scene(&text), 0.0);
    let mut speeds_after = |strength: Option<f32>| {
        let stir =
            strength.map(|strength| Stir { origin: Vec3::Z, direction: Vec3::NEG_Z * 3.0, radius: 1.0, strength });
        system.stir(stir).unwrap();
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.1));
        system.read_particles(&gpu.queue).unwrap().iter().map(|it| it.velocity).collect::<Vec<_>>()
    };
    for (strength, speed) in [(Some(2.0), -0.2), (None, -0.2), (Some(-5.0), 0.3)] {
        let speeds = speeds_after(strength);
        assert!(speeds[0].abs_diff_eq(Vec3::X * speed, 0.005) && speeds[1].length() < 1e-6, "{speeds:?}");
    }
}
