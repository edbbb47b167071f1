//! The library inside a host's own targets, passes and cameras.

use pavesa::{
    Camera, Canvas, Output, Raster, TargetFormats, Targets,
    glam::{Mat4, UVec2, Vec3, camera::rh::proj::directx},
    scene::Color,
};
use wgpu::{TextureFormat, TextureUsages};

use crate::harness::*;

const SIDE: u32 = 128;
const CLOUDS: &str = "prewarm = 1
    [[emitter]]\nrate = 2500\nshape = { type = 'ball', radius = 7 }\nsize = { min = 0.3, max = 2 }\nmesh = ['cube', 'icosahedron']\nspin = 40
    [[emitter]]\nrate = 800\nshape = { type = 'ball', radius = 9 }\nsize = { min = 0.3, max = 2 }\nblend = 'add'\ncolor = [0.3, 0, 0]";

fn texture(gpu: &Gpu, format: TextureFormat, sample_count: u32, usage: TextureUsages) -> wgpu::TextureView {
    gpu.target(UVec2::splat(SIDE), format, sample_count, usage)
}

fn bytes_of(gpu: &Gpu, output: &wgpu::TextureView) -> Vec<u8> {
    gpu.read_picture(output.texture()).rgba
}

/// Draws behind a host's wall of depth `wall` if there is one. `raster: None` is the plain way.
fn hosted(
    gpu: &Gpu,
    formats: TargetFormats,
    clip_from_view: Mat4,
    wall: Option<f32>,
    raster: Option<Raster>,
) -> Picture {
    let texture = |format, sample_count, usage| texture(gpu, format, sample_count, usage);
    let output = texture(formats.color, 1, TextureUsages::COPY_SRC);
    let samples =
        (formats.sample_count > 1).then(|| texture(formats.color, formats.sample_count, TextureUsages::empty()));
    let depth = formats.depth.map(|format| texture(format, formats.sample_count, TextureUsages::TEXTURE_BINDING));
    let camera = Camera {
        view_from_world: Mat4::from_translation(Vec3::Z * -10.0),
        clip_from_view,
        viewport: UVec2::splat(SIDE),
    };
    let system = gpu.system(&plain_scene(CLOUDS), 0.0);
    let mut view = system.create_view(&gpu.device, formats);

    // Two frames, so that occlusion culling has a last frame to go by.
    for _ in 0..2 {
        gpu.submit(|encoder| {
            if raster.is_none() {
                system.prepare(&gpu.queue, encoder, &mut view, &camera);
            }
            let farthest = if formats.reversed_depth { 0.0 } else { 1.0 };
            let depth_ops = Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(wall.unwrap_or(farthest)),
                store: wgpu::StoreOp::Store,
            });
            let color = |load| wgpu::RenderPassColorAttachment {
                view: samples.as_ref().unwrap_or(&output),
                resolve_target: samples.as_ref().and(Some(&output)),
                depth_slice: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color(wgpu::LoadOp::Clear(wgpu::Color::BLACK)))],
                depth_stencil_attachment: depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops,
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            let Some(raster) = raster else { return system.render(&mut pass, &view) };
            drop(pass);
            view.options.raster = raster;
            system.draw(
                &gpu.queue,
                encoder,
                &mut view,
                &camera,
                &Targets::new(samples.as_ref().unwrap_or(&output), depth.as_ref()),
            );
            let resolve = [Some(color(wgpu::LoadOp::Load))];
            encoder
                .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &resolve, ..Default::default() });
        });
    }
    let rgba = bytes_of(gpu, &output);
    let decode = |pixel: &[u8]| match formats.color {
        TextureFormat::Bgra8UnormSrgb => [pixel[2], pixel[1], pixel[0], pixel[3]],
        TextureFormat::Rgb10a2Unorm => {
            let word = u32::from_le_bytes(pixel.try_into().unwrap());
            let [red, green, blue] = [0, 10, 20].map(|shift| (word >> shift & 1023) as f32 / 1023.0);
            Color::rgb(red, green, blue).to_srgb_bytes()
        }
        _ => pixel.try_into().unwrap(),
    };
    Picture { size: camera.viewport, rgba: rgba.chunks(4).flat_map(decode).collect() }
}

#[test]
fn both_ways_give_one_picture_with_any_depth_and_projection() {
    let gpu = Gpu::fast();
    let formats = TargetFormats::new(TextureFormat::Rgba8UnormSrgb, Some(TextureFormat::Depth32Float));
    let perspective = directx::perspective(90f32.to_radians(), 1.0, 0.1, 100.0);
    let on_canvas = gpu.stage(&plain_scene(CLOUDS), [SIDE; 2], Raster::Hardware).frame(0.0);
    hosted(&gpu, formats, perspective, None, None).assert_matches(&on_canvas);

    for projection in [perspective, directx::orthographic(-10.0, 10.0, -10.0, 10.0, 0.0, 30.0)] {
        let wall = Some(projection.project_point3(Vec3::Z * -4.0).z);
        let plain = hosted(&gpu, formats, projection, wall, None);
        assert!(plain.light(1) < hosted(&gpu, formats, projection, None, None).light(1) * 0.9);
        hosted(&gpu, formats, projection, wall, Some(Raster::Compute)).assert_matches(&plain);
    }
}

#[test]
fn every_choice_of_targets_gives_that_picture_on_a_default_device() {
    use TextureFormat::{
        Bgra8UnormSrgb, Depth16Unorm, Depth24PlusStencil8, Depth32Float, Rgb10a2Unorm, Rgba8UnormSrgb,
    };

    let gpu = Gpu::open(&Default::default());
    let flip = Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    let projections =
        [directx::perspective(1.5, 1.0, 1.0, 30.0), directx::orthographic(-10.0, 10.0, -10.0, 10.0, 0.0, 30.0)];
    let usual = TargetFormats::new(Rgba8UnormSrgb, Some(Depth32Float));
    let expected = projections.map(|it| hosted(&gpu, usual, it, Some(it.project_point3(Vec3::Z * -5.0).z), None));

    for (color, depth, reversed, samples, lens) in [
        (Bgra8UnormSrgb, Depth24PlusStencil8, false, 1, 0),
        (Rgb10a2Unorm, Depth16Unorm, true, 1, 1),
        (Rgba8UnormSrgb, Depth32Float, true, 1, 0),
        (Bgra8UnormSrgb, Depth24PlusStencil8, true, 4, 0),
        (Rgba8UnormSrgb, Depth32Float, false, 4, 1),
    ] {
        let mut formats = TargetFormats::new(color, Some(depth));
        (formats.reversed_depth, formats.sample_count) = (reversed, samples);
        let projection = if reversed { flip * projections[lens] } else { projections[lens] };
        let wall = Some(projection.project_point3(Vec3::Z * -5.0).z);
        let [plain, full] = [None, Some(Raster::Compute)].map(|raster| hosted(&gpu, formats, projection, wall, raster));
        full.assert_matches(&plain);
        if samples == 1 {
            plain.assert_matches(&expected[lens]);
        } else {
            assert!(plain != expected[lens] && (plain.light(1) / expected[lens].light(1) - 1.0).abs() < 0.02);
        }
    }
    // With no depth, only which opaque particle is on top is left to chance.
    let depthless = hosted(&gpu, TargetFormats::new(Rgba8UnormSrgb, None), projections[0], None, Some(Raster::Auto));
    assert_eq!(depthless.lit_pixels(), hosted(&gpu, usual, projections[0], None, None).lit_pixels());
}

#[test]
fn two_systems_and_two_views_of_each_share_one_submit() {
    let gpu = Gpu::fast();
    let scenes = [CLOUDS, "[[emitter]]\nrate = 300\nspeed = 30\nsize = 1"].map(plain_scene);
    let stages = || {
        let mut stages = [0, 0, 1, 1].map(|scene| gpu.stage(&scenes[scene], [64, 64], Raster::Auto));
        [1, 3].into_iter().for_each(|index| stages[index].viewpoint.position = Vec3::new(9.0, 4.0, 0.0));
        stages
    };
    let (alone, mut together) = (stages().map(|mut stage| stage.frame(0.2)), stages());
    gpu.submit(|encoder| {
        for [first, second] in together.as_chunks_mut().0 {
            first.system.simulate(&gpu.queue, encoder, 0.2);
            let cameras = [first.camera(), second.camera()];
            for ((view, canvas), camera) in
                [(&mut first.view, &first.canvas), (&mut second.view, &second.canvas)].into_iter().zip(cameras)
            {
                *view = first.system.create_view(&gpu.device, canvas.formats());
                canvas.clear(encoder);
                first.system.draw(&gpu.queue, encoder, view, &camera, &canvas.targets());
                canvas.finish(encoder, None);
            }
        }
    });
    for (stage, expected) in together.iter().zip(&alone) {
        Picture { size: expected.size, rgba: stage.canvas.read_picture(&gpu.queue).unwrap() }.assert_matches(expected);
    }
    assert!(alone[0] != alone[1]);
}

#[test]
fn a_ball_bounces_off_the_depth_buffer_of_any_camera() {
    // A buffer that is cleared to one depth is a wall across the view, here at z = -2.
    let scene =
        scene("[[emitter]]\nbursts = [{ count = 1 }]\ndirection = [3, 0, -4]\nspeed = 5\n[[collider]]\ntype = 'depth'");
    let gpu = Gpu::baseline();
    for (clip_from_view, sample_count) in [
        (directx::perspective(1.5, 1.0, 1.0, 30.0), 1),
        (directx::perspective_infinite_reverse(1.5, 1.0, 0.1), 4),
        (directx::orthographic(-10.0, 10.0, -10.0, 10.0, 0.0, 30.0), 1),
    ] {
        let camera = Camera {
            view_from_world: Mat4::from_translation(Vec3::Z * -10.0),
            clip_from_view,
            viewport: UVec2::splat(SIDE),
        };
        let view = &texture(&gpu, TextureFormat::Depth32Float, sample_count, TextureUsages::TEXTURE_BINDING);
        let load = wgpu::LoadOp::Clear(clip_from_view.project_point3(Vec3::Z * -12.0).z);
        let mut system = gpu.system(&scene, 0.0);
        system.collide_with_depth(Some((view.texture(), &camera))).unwrap();
        gpu.submit(|encoder| {
            let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
            let depth_stencil_attachment =
                Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
            system.simulate(&gpu.queue, encoder, 1.0);
        });
        let ball = system.read_particles(&gpu.queue).unwrap()[0];
        assert!(ball.position.abs_diff_eq(Vec3::new(3.0, 0.0, -1.0), 0.01), "{ball:?}");
    }
}

#[test]
fn the_public_types_can_cross_threads() {
    fn name<T: Send + Sync + std::fmt::Debug>() -> &'static str {
        std::any::type_name::<T>()
    }
    let names =
        [name::<pavesa::ParticleSystem>(), name::<pavesa::View>(), name::<pavesa::Canvas>(), name::<pavesa::Scene>()];
    assert!(
        names
            .into_iter()
            .chain([name::<pavesa::Error>(), name::<pavesa::Download>()])
            .all(|it| it.starts_with("pavesa"))
    );
}

#[test]
fn a_canvas_finishes_the_same_picture_on_a_surface() {
    let (gpu, scene) = (Gpu::fast(), scene(CLOUDS));
    let mut stage = gpu.stage(&scene, [SIDE; 2], Raster::Hardware);
    let (expected, camera) = (stage.frame(0.0), stage.camera());
    for format in [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm] {
        let canvas = Canvas::new(&ADAPTER, &gpu.device, &scene, expected.size, Output::Surface(format)).unwrap();
        let surface = texture(&gpu, format, 1, TextureUsages::COPY_SRC);
        gpu.submit(|encoder| {
            canvas.clear(encoder);
            stage.system.draw(&gpu.queue, encoder, &mut stage.view, &camera, &canvas.targets());
            canvas.finish(encoder, Some(&surface));
        });
        Picture { size: expected.size, rgba: bytes_of(&gpu, &surface) }.assert_matches(&expected);
    }
}
