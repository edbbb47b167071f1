//! The default scene, through the library alone. `scripts/test` runs this on each wgpu that the library builds on.

#[cfg(feature = "wgpu-30")]
extern crate wgpu30 as wgpu;

mod common;

use pavesa::{Camera, Canvas, Output, ParticleSystem, Raster, Scene, glam::UVec2};

use self::common::*;

#[test]
fn vortex_is_drawn_alike_in_both_raster_modes() {
    const PARTICLES: u64 = 20_000;

    let gpu = Gpu::open(&pavesa::fast_device_descriptor(&ADAPTER));
    let mut scene = Scene::builtin("vortex").unwrap();
    scene.scale_to(PARTICLES);
    let canvas = Canvas::new(&ADAPTER, &gpu.device, &scene, UVec2::new(640, 360), Output::Picture).unwrap();
    let camera = Camera::from_viewpoint(&scene.camera, canvas.size());
    let mut particles = ParticleSystem::new(&gpu.device, &gpu.queue, &scene).unwrap();
    let mut view = particles.create_view(&gpu.device, canvas.formats());

    let [in_hardware, in_compute] = [Raster::Hardware, Raster::Compute].map(|raster| {
        view.options.raster = raster;
        gpu.submit(|encoder| {
            particles.simulate(&gpu.queue, encoder, 0.0);
            canvas.clear(encoder);
            particles.draw(&gpu.queue, encoder, &mut view, &camera, &canvas.targets());
            canvas.finish(encoder, None);
        });
        Picture { size: canvas.size(), rgba: canvas.read_picture(&gpu.queue).unwrap() }
    });

    assert_near(particles.count_alive(&gpu.queue).unwrap() as f64, PARTICLES as f64, 0.05 * PARTICLES as f64);
    let bright_pixels = in_hardware.pixels().filter(|pixel| pixel.iter().any(|&channel| channel > 100)).count();
    assert!(bright_pixels > 500, "{bright_pixels} pixels are bright");
    in_hardware.assert_matches(&in_compute);
}
