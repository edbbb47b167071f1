//! The library inside a host's own targets, passes and cameras.

use pavesa::{
    Camera, Raster, TargetFormats, Targets,
    glam::{Mat4, UVec2, Vec3, camera::rh::proj::directx},
};
use wgpu::{TextureFormat, TextureUsages};

use crate::harness::{Gpu, Picture, plain_scene};

const SIDE: u32 = 128;
const CLOUDS: &str = "prewarm = 1
    [[emitter]]\nrate = 2500\nshape = { type = 'ball', radius = 7 }\nsize = { min = 0.3, max = 2 }\nmesh = ['cube', 'icosahedron']\nspin = 40
    [[emitter]]\nrate = 800\nshape = { type = 'ball', radius = 9 }\nsize = { min = 0.3, max = 2 }\nblend = 'add'\ncolor = [0.3, 0, 0]";

/// Draws into 8-bit sRGB, behind a host's wall of depth `wall` if there is one. `raster: None` is the plain way.
fn hosted(
    gpu: &Gpu,
    formats: TargetFormats,
    clip_from_view: Mat4,
    wall: Option<f32>,
    raster: Option<Raster>,
) -> Picture {
    let texture = |format, sample_count, usage| {
        let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        let (dimension, usage) = (wgpu::TextureDimension::D2, usage | TextureUsages::RENDER_ATTACHMENT);
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count,
            dimension,
            format,
            usage,
            view_formats: &[],
        };
        gpu.device.create_texture(&descriptor).create_view(&Default::default())
    };
    let output = texture(formats.color, 1, TextureUsages::COPY_SRC);
    let samples =
        (formats.sample_count > 1).then(|| texture(formats.color, formats.sample_count, TextureUsages::empty()));
    let depth = texture(formats.depth.unwrap(), formats.sample_count, TextureUsages::TEXTURE_BINDING);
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
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: samples.as_ref().unwrap_or(&output),
                    resolve_target: samples.as_ref().and(Some(&output)),
                    depth_slice: None,
                    ops: Default::default(),
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &depth,
                    depth_ops: Some(wgpu::Operations {
                        load: wgpu::LoadOp::Clear(wall.unwrap_or(farthest)),
                        store: wgpu::StoreOp::Store,
                    }),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            let Some(raster) = raster else { return system.render(&mut pass, &view) };
            drop(pass);
            view.options.raster = raster;
            system.draw(&gpu.queue, encoder, &mut view, &camera, &Targets { color: &output, depth: Some(&depth) });
        });
    }
    let rgba = gpu.read((SIDE * SIDE * 4).into(), |encoder, buffer| {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
        encoder.copy_texture_to_buffer(
            output.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            output.texture().size(),
        );
    });
    Picture { size: camera.viewport, rgba }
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
        hosted(&gpu, formats, projection, wall, Some(Raster::EagerCompute)).assert_matches(&plain);
    }

    let smooth = hosted(&gpu, TargetFormats { sample_count: 4, ..formats }, perspective, None, None);
    assert!(smooth != on_canvas && (smooth.light(1) / on_canvas.light(1) - 1.0).abs() < 0.02);
}
