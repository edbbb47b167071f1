//! Point lights, of the scene and of particles, against a sum over every light.

use pavesa::{
    Raster,
    glam::{DVec2, DVec3, dvec3},
    scene::Color,
};

use crate::{
    harness::{Gpu, Picture, assert_near, linear, plain_scene},
    proof::{WALL, proof},
    raster_modes::assert_modes_agree,
    sprites::ONE,
};

const DARK: &str = "light.sun = [0, 0, 0]\nlight.ambient = [0, 0, 0]\n";

/// What a light of intensity 1 gives a matte white surface that faces +Z.
fn falling_on(point: DVec3, light: DVec3, radius: f64) -> f64 {
    let offset = light - point;
    let window = (1.0 - (offset.length() / radius).powi(4)).max(0.0).powi(2);
    window * offset.normalize().z.max(0.0) / offset.length_squared()
}

#[test]
fn a_white_surface_a_metre_from_a_light_has_its_intensity() {
    let lamp = format!(
        "{DARK}light.point = [{{ position = [0.1, 0.1, 1], color = [1, 0.5, 0], intensity = 0.8, radius = 9 }}]\n"
    );
    let glowing = "position = [0.1, 0.1, 1]\nsize = 0\ncolor = [2, 1, 0]\nlight = { intensity = { over_life = [0.8, 0] }, radius = 9 }";
    let quad = format!(
        "{ONE}size = 30\nshading = 'lit'\nroughness = 1\norientation = 'fixed'\naxis = [0, 0, 1]\nblend = 'alpha'\n"
    );
    for text in [
        format!("{lamp}{WALL}"),
        format!("{DARK}{WALL}{ONE}{glowing}"),
        format!("{lamp}{quad}"),
        format!("{lamp}{quad}rim.color = '#000'"),
    ] {
        let picture = proof(&text, &[], 1.0);
        assert_near(picture.at(0.1, 0.1).x, 0.8, 0.015);
        picture.assert_is(0.015, |place| {
            Some(dvec3(0.8, 0.4, 0.0) * falling_on(place.extend(0.0), dvec3(0.1, 0.1, 1.0), 9.0))
        });
    }
}

fn lights(count: u32, intensity: f64, radius: f64) -> String {
    format!(
        "[[emitter]]\nbursts = [{{ count = {count} }}]\nspeed = 0.5\nsize = 0\nposition = [0, 0, 2]\nlifetime = 9
        shape = {{ type = 'box', size = [30, 30, 2] }}\nlight = {{ intensity = {intensity}, radius = {radius} }}\n"
    )
}

/// Through a wide lens, so that the clusters differ in size.
fn on_the_wall(x: u32, y: u32) -> DVec3 {
    ((DVec2::new(x.into(), y.into()) + 0.5 - 32.0) * DVec2::new(1.0, -1.0) * 20.0 / 64.0).extend(0.0)
}

#[test]
fn a_thousand_particles_all_shine() {
    let scene = plain_scene(&format!("{DARK}{WALL}{}", lights(1000, 0.2, 3.0)));
    for gpu in [Gpu::fast(), Gpu::baseline()] {
        let mut stage = gpu.stage(&scene, [64, 64], Raster::Auto);
        let picture = stage.frame(0.0);
        let particles = stage.particles();
        for (pixel, index) in picture.pixels().zip(0..) {
            let point = on_the_wall(index % 64, index / 64);
            let sum: f64 = particles.iter().map(|it| 0.2 * falling_on(point, it.position.as_dvec3(), 3.0)).sum();
            assert_near(linear(pixel[0]), sum.min(1.0), 0.006 + 0.03 * sum);
        }
    }
}

#[test]
fn past_the_limit_the_brightest_stay_and_none_flickers() {
    let bright = format!("{ONE}size = 0\nposition = [0, 0, 1]\ncolor = [0, 0, 1]\nlight = {{ intensity = 0.5 }}\n");
    let scene = plain_scene(&format!("{DARK}{WALL}{}color = [1, 0, 0]\n{bright}", lights(20_000, 0.02, 4.0)));
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&scene, [64, 64], Raster::Auto);
    let mut before: Picture = stage.frame(0.0);
    assert_near(linear(before.at(32, 32)[2]), 0.5 * falling_on(on_the_wall(32, 32), DVec3::Z, 10.0), 0.01);
    assert!(before.light(0) > 100.0);
    for _ in 0..10 {
        stage.viewpoint.position.z -= 0.002;
        let picture = stage.frame(0.004);
        let changes = picture.pixels().zip(before.pixels()).map(|(now, then)| now[0].abs_diff(then[0]));
        assert!(changes.max().unwrap() <= 2);
        before = picture;
    }
}

#[test]
fn small_meshes_are_lit_alike_in_compute() {
    let cubes = "[[emitter]]\nbursts = [{ count = 300 }]\nspeed = 0\nshape = { type = 'ball', radius = 9 }\nsize = 1.2\nmesh = 'cube'\norientation = 'tumble'\n";
    assert!(proof(&format!("{DARK}{cubes}{}", lights(100, 2.0, 6.0)), &[], 0.0).0.lit_pixels() > 500);
}

#[test]
fn a_crowd_of_small_meshes_is_lit_where_it_shows() {
    let crowd = "[[emitter]]\nrate = 4000\nshape = { type = 'ball', radius = 8 }\nsize = { min = 0.1, max = 0.7 }
        mesh = ['rock', 'cube', 'quad']\nshading = 'lit'\nspin = 90\ncolor = { min = '#f31', max = '#3af' }\n";
    let mut scene = plain_scene(&format!("prewarm = 1\n{DARK}{crowd}{}", lights(50, 4.0, 9.0)));
    for (gpu, msaa) in [(Gpu::fast(), 4), (Gpu::baseline(), 1)] {
        scene.post.msaa = msaa;
        assert!(assert_modes_agree(&gpu, &scene) < 0.5);
    }
}

#[test]
fn lights_fall_on_what_a_host_has_drawn() {
    for (gpu, msaa) in [(Gpu::fast(), 1), (Gpu::baseline(), 4)] {
        let mut host_scene = plain_scene(&format!("{DARK}{WALL}"));
        host_scene.post.msaa = msaa;
        let mut host = gpu.stage(&host_scene, [64, 64], Raster::Auto);
        let mut system =
            gpu.system(&plain_scene(&format!("{ONE}size = 0\nposition = [1, 2, 3]\nlight.intensity = 9")), 0.0);
        let mut view = system.create_view(&gpu.device, host.canvas.formats());
        let camera = host.camera();
        for albedo in [None, Some(Color::rgb(0.5, 0.5, 0.5))] {
            view.host_albedo = albedo;
            gpu.submit(|encoder| {
                host.system.simulate(&gpu.queue, encoder, 0.0);
                system.simulate(&gpu.queue, encoder, 0.0);
                host.canvas.clear(encoder);
                host.system.draw(&gpu.queue, encoder, &mut host.view, &camera, &host.canvas.targets());
                system.draw(&gpu.queue, encoder, &mut view, &camera, &host.canvas.targets());
                host.canvas.finish(encoder, None);
            });
            let picture = Picture { size: host.canvas.size(), rgba: host.canvas.read_picture(&gpu.queue).unwrap() };
            let strength = if albedo.is_some() { 4.5 } else { 0.0 };
            for (pixel, index) in picture.pixels().zip(0..) {
                assert_near(
                    linear(pixel[0]),
                    strength * falling_on(on_the_wall(index % 64, index / 64), dvec3(1.0, 2.0, 3.0), 10.0),
                    0.008,
                );
            }
        }
    }
}
