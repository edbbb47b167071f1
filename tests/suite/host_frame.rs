//! What a host sets on a view or an effect for drawing: its light, viewports, layers, tints, thinning and motion vectors.

use pavesa::{
    Camera, Cascade, Cone, Environment, FogFalloff, HostFog, HostLight, HostShadows, Raster, Thinning, Viewport,
    glam::{Mat4, UVec2, Vec2, Vec3, camera::rh, uvec2, vec2, vec3},
    scene::{Color, PointLight},
};

use crate::harness::*;

/// A matte, white quad that fills the picture, 10 m from the camera.
const WALL: &str =
    "[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\nsize = 40\norientation = 'fixed'\naxis = [0, 0, 1]
    shading = 'lit'\nroughness = 1\n";

fn dark() -> Environment {
    let mut environment = Environment::default();
    (environment.sun, environment.ambient, environment.sun_direction) = (Color::BLACK, Color::BLACK, Vec3::NEG_Z);
    environment
}

#[test]
fn the_hosts_light_fog_and_exposure_change_at_the_cost_of_a_uniform() {
    for (gpu, raster) in [(Gpu::baseline(), Raster::Hardware), (Gpu::fast(), Raster::Compute)] {
        let mut stage = gpu.stage(&plain_scene(WALL), [101, 101], raster);
        stage.view.environment = Some(dark());
        assert_eq!(stage.frame(0.0).lit_pixels(), 0);
        // At the centre, and 4 m to its right.
        let mut expect = |change: &dyn Fn(&mut Environment), expected: [f64; 2]| {
            change(stage.view.environment.insert(dark()));
            assert!(!wgpu_calls(|| stage.submit_frame(0.0)).contains("create_bind_group"));
            let picture = stage.frame(0.0);
            assert_near(linear(picture.at(50, 50)[0]), expected[0], 0.015);
            assert_near(linear(picture.at(70, 50)[0]), expected[1], 0.015);
        };
        let grey = |level| Color::rgb(level, level, level);
        expect(&|it| (it.ambient, it.exposure) = (grey(2.0), 0.25), [0.5, 0.5]);
        expect(&|it| (it.sun, it.sun_direction) = (grey(0.8), vec3(0.0, 3.0_f32.sqrt(), -1.0)), [0.405, 0.405]);

        let point = PointLight { position: Vec3::Z * 3.0, intensity: 4.5, radius: 1000.0, ..PointLight::default() };
        expect(&|it| it.lights = vec![point.clone().into()], [0.505, 0.11]);
        let cone = Some(Cone { direction: Vec3::NEG_Z, inner: 20.0, outer: 40.0 });
        expect(&|it| it.lights = vec![HostLight { point: point.clone(), cone }], [0.505, 0.0]);

        let distances = [10.0, 10.0_f64.hypot(3.96)];
        let fog = |falloff| move |it: &mut Environment| it.fog = Some(HostFog { color: Color::WHITE, falloff });
        expect(&fog(FogFalloff::Linear { start: 9.0, end: 13.0 }), distances.map(|it| (it - 9.0) / 4.0));
        expect(&fog(FogFalloff::Exponential(0.05)), distances.map(|it| 1.0 - (-0.05 * it).exp()));
        expect(&fog(FogFalloff::ExponentialSquared(0.05)), distances.map(|it| 1.0 - (-0.0025 * it * it).exp()));
    }
}

#[test]
fn the_hosts_shadow_maps_fall_on_particles() {
    let gpu = Gpu::baseline();
    // It has something in front of the wall, all over its 8 by 8 m.
    let map = gpu.target(UVec2::splat(64), wgpu::TextureFormat::Depth32Float, 1, wgpu::TextureUsages::TEXTURE_BINDING);
    gpu.submit(|encoder| {
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.75), store: wgpu::StoreOp::Store });
        let attachment = wgpu::RenderPassDepthStencilAttachment { view: &map, depth_ops, stencil_ops: None };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(attachment),
            ..Default::default()
        });
    });
    let clip_from_world = rh::proj::directx::orthographic(0.0, 8.0, -4.0, 4.0, 10.0, -10.0);
    let cascades = vec![Cascade { clip_from_world, layer: 0 }];
    let mut stage = gpu.stage(&plain_scene(WALL), [100, 100], Raster::Auto);
    let environment = stage.view.environment.insert(dark());
    environment.sun = Color::WHITE;
    environment.shadows = Some(HostShadows { texture: map.texture().clone(), cascades, reversed_depth: true });
    let picture = stage.frame(0.0);
    assert_eq!([(40, 50), (70, 50), (70, 20)].map(|(x, y)| picture.at(x, y)[0]), [255, 0, 255]);
}

#[test]
fn a_viewport_shows_the_same_picture_and_leaves_the_rest() {
    let text = "sky = {}\nfog.density = 0.05\n[[emitter]]\nbursts = [{ count = 400 }]\nspeed = 14\nsize = 0.7\nmesh = ['cube', 'quad']
        [[emitter]]\nbursts = [{ count = 300 }]\nspeed = 14\nsize = 0.5\nblend = 'add'\nlight.intensity = 0.05
        [[emitter]]\nbursts = [{ count = 40 }]\nspeed = 9\nsize = 9\nblend = 'alpha'\ncolor = [1, 0, 0, 0.2]\nsoftness = 1";
    let (corner, size) = (uvec2(64, 16), uvec2(80, 64));
    let gpu = Gpu::fast();
    for raster in [Raster::Hardware, Raster::Compute] {
        let alone = gpu.stage(&plain_scene(text), size.into(), raster).frame(0.8);
        let mut stage = gpu.stage(&plain_scene(text), [192, 96], raster);
        stage.view.viewport = Some(Viewport { corner, size });
        let camera = Camera::from_viewpoint(&stage.viewpoint, size);
        gpu.submit(|encoder| {
            stage.system.simulate(&gpu.queue, encoder, 0.8);
            stage.canvas.clear(encoder);
            stage.system.draw(&gpu.queue, encoder, &mut stage.view, &camera, &stage.canvas.targets());
            stage.canvas.finish(encoder, None);
        });
        let whole = stage.canvas.read_picture(&gpu.queue).unwrap();
        let mut inside = Vec::new();
        for (pixel, index) in whole.chunks(4).zip(0..) {
            if (uvec2(index % 192, index / 192).wrapping_sub(corner)).cmplt(size).all() {
                inside.extend(pixel);
            } else {
                assert_eq!(pixel, &whole[..4]);
            }
        }
        Picture { size, rgba: inside }.assert_matches(&alone);
    }
}

#[test]
fn an_effect_has_its_own_layers_tint_speed_and_visibility() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(""), [64, 64], Raster::Auto);
    let text = "[[emitter]]\nbursts = [{ count = 1 }]\nsize = 2\nspeed = 1\ndirection = [0, 1, 0]\nlifetime = 9\ntrail.length = 1";
    let effect = stage.system.load_effect(&scene(text)).unwrap();
    let handles = [-5.0, 0.0, 5.0].map(|x| stage.system.spawn(effect, Vec3::X * x).unwrap());
    for (index, handle) in handles.into_iter().enumerate() {
        let mut effect = stage.system.effect(handle).unwrap();
        effect.set_tint(Color(Vec3::AXES[index].extend(0.1))).unwrap();
        effect.set_layers(1 << index).unwrap();
        effect.set_speed(1.0 + index as f32).unwrap();
    }
    stage.submit_frame(0.0);
    assert!(stage.frame(1.0).primary_areas().iter().all(|&area| area > 20));
    assert_eq!(Vec::from_iter(stage.particles().iter().map(|it| it.position.y.round())), [1.0, 2.0, 3.0]);
    stage.view.layers = 0b110;
    stage.system.effect(handles[2]).unwrap().set_visible(false).unwrap();
    assert_eq!(stage.frame(0.0).primary_areas().map(|area| area > 0), [false, true, false]);
    assert_eq!(stage.particles().len(), 3);
}

#[test]
fn thinning_keeps_the_share_for_its_distance() {
    let gpu = Gpu::fast();
    let text = "[[emitter]]\nbursts = [{ count = 4000 }]\nspeed = 0\nshape.type = 'sphere'\nblend = 'add'\nsize = 0.3\ncolor = [0.004, 0, 0]";
    let mut stage = gpu.stage(&plain_scene(text), [128, 128], Raster::Auto);
    let whole = stage.frame(0.0).light(0);
    for (end, share) in [(1e6, 1.0), (20.0, 0.6), (5.0, 0.2)] {
        stage.view.thinning = Some(Thinning { start: 0.0, end, least: 0.2 });
        assert_near(stage.frame(0.0).light(0) / whole, share, 0.03);
    }
    assert!(stage.instances() < 1000 && stage.particles().len() == 4000);
}

#[test]
fn motion_vectors_follow_the_particle_and_the_camera_and_leave_out_jitter() {
    let gpu = Gpu::baseline();
    let text = "[[emitter]]\nbursts = [{ count = 1 }]\nsize = 9\nspeed = 10\ndirection = [1, 0, 0]";
    let mut stage = gpu.stage(&plain_scene(text), [64, 64], Raster::Auto);
    let motion = gpu.target(stage.canvas.size(), wgpu::TextureFormat::Rg32Float, 1, wgpu::TextureUsages::COPY_SRC);
    for (dt, height, jitter) in [(0.0, 0.0, Vec2::ZERO), (0.1, 2.0, vec2(0.4, -0.3))] {
        let mut camera = stage.camera();
        camera.view_from_world *= Mat4::from_translation(Vec3::NEG_Y * height);
        stage.view.jitter = jitter;
        gpu.submit(|encoder| {
            stage.system.simulate(&gpu.queue, encoder, dt);
            stage.canvas.clear(encoder);
            let mut targets = stage.canvas.targets();
            targets.motion = Some(&motion);
            stage.system.draw(&gpu.queue, encoder, &mut stage.view, &camera, &targets);
        });
    }
    let bytes = gpu.read(64 * 64 * 8, |encoder, buffer| {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(64 * 8), ..Default::default() };
        let texture = motion.texture();
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
    });
    let vectors: Vec<Vec2> = bytemuck::pod_collect_to_vec(&bytes);
    assert!(vectors[36 * 64 + 34].abs_diff_eq(vec2(0.05, 0.1), 1e-4), "{}", vectors[36 * 64 + 34]);
    assert_eq!(vectors[0], Vec2::ZERO);
}
