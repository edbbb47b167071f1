//! Builds a scene in code and saves a picture of it, with no window: `cargo run --example headless sparks.png`

use std::error::Error;

use pavesa::{
    Camera, Canvas, Output, ParticleSystem, Scene,
    glam::{UVec2, Vec3},
    scene::{Blend, Color, Direction, Emitter, ForceKind, Gravity, Value},
    wgpu,
};

fn main() -> Result<(), Box<dyn Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter)))?;

    let sparks = Emitter {
        rate: Some(20_000.0),
        position: Vec3::NEG_Y,
        direction: Direction::Along(Vec3::Y),
        spread: 20.0,
        speed: Value::range(4.0, 9.0),
        size: 0.03.into(),
        color: Value::over_life([Color::rgb(4.0, 2.0, 0.5), Color::rgba(1.0, 0.1, 0.0, 0.0)]),
        blend: Blend::Add,
        ..Emitter::default()
    };
    let gravity = ForceKind::Gravity(Gravity::default()).into();
    let scene = Scene { emitters: vec![sparks], forces: vec![gravity], ..Scene::default() };

    let canvas = Canvas::new(&adapter, &device, &scene, UVec2::new(1280, 720), Output::Picture)?;
    let camera = Camera::from_viewpoint(&scene.camera, canvas.size());
    // In two halves, so that the view's shaders compile while the simulation's do.
    let starting = ParticleSystem::start(&device, &queue, &scene)?;
    let mut view = starting.create_view(&device, canvas.formats());
    starting.expect_draw(&mut view, &canvas.targets());
    let particles = starting.finish(&queue, 2.0)?;

    let mut encoder = device.create_command_encoder(&Default::default());
    canvas.clear(&mut encoder);
    particles.draw(&queue, &mut encoder, &mut view, &camera, &canvas.targets());
    canvas.finish(&mut encoder, None);
    queue.submit([encoder.finish()]);

    let (path, size) = (std::env::args().nth(1).unwrap_or("sparks.png".to_owned()), canvas.size());
    image::save_buffer(&path, &canvas.read_picture(&queue)?, size.x, size.y, image::ColorType::Rgba8)?;
    println!("{} particles, in {path}", particles.count_alive(&queue)?);
    Ok(())
}
