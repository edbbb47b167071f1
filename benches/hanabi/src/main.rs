//! Times bevy_hanabi with no window. `benches/compare.py` builds and runs this.

mod workload;

use std::{
    collections::VecDeque,
    error::Error,
    time::{Duration, Instant},
};

use bevy::{
    asset::RenderAssetUsages,
    camera::{Hdr, RenderTarget},
    core_pipeline::tonemapping::Tonemapping,
    log::{Level, LogPlugin},
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{Extent3d, PollType, TextureDimension, TextureFormat, TextureUsages},
        renderer::{RenderDevice, RenderQueue},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_hanabi::HanabiPlugin;

use crate::workload::Workload;

const USAGE: &str = "usage: hanabi-peer WORKLOAD PARTICLES FRAMES PICTURE.png";
const SIZE: Extent3d = Extent3d { width: 1920, height: 1080, depth_or_array_layers: 1 };
const STEP: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, count, frames, picture] = <[String; 4]>::try_from(arguments).map_err(|_| USAGE)?;
    let (workload, count, frames) = (Workload::named(&name).ok_or(USAGE)?, count.parse()?, frames.parse()?);

    let mut app = headless_app();
    let target = add_camera(app.world_mut(), &workload);
    workload.spawn(app.world_mut(), count, &[Transform::IDENTITY]);

    // Five seconds in long steps reach the steady count.
    run(&mut app, 0.1, 50);
    run(&mut app, STEP, 8);
    let mut times = [(); 3].map(|()| run(&mut app, STEP, frames));
    times.sort_by(f64::total_cmp);
    let [least, median, most] = times;
    println!("hanabi {name} {count} {median:.3} ms/frame (min {least:.3}, max {most:.3})");

    save_picture(&mut app, target, picture);
    Ok(())
}

fn headless_app() -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(LogPlugin { level: Level::WARN, ..default() })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, HanabiPlugin)).insert_resource(ClearColor(Color::BLACK));
    app.finish();
    app.cleanup();
    app
}

/// An HDR camera with no tone curve. Returns the 8-bit picture that it ends in.
fn add_camera(world: &mut World, workload: &Workload) -> Handle<Image> {
    let mut image =
        Image::new_uninit(SIZE, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
    let image = world.resource_mut::<Assets<Image>>().add(image);
    let place = Transform::from_xyz(0.0, 0.0, workload.camera_distance);
    world.spawn((Camera3d::default(), RenderTarget::from(image.clone()), Hdr, workload.msaa, Tonemapping::None, place));
    image
}

/// Mean milliseconds a frame. After each frame it waits until at most two are in flight.
fn run(app: &mut App, seconds_a_frame: f64, frames: u32) -> f64 {
    let device = app.world().resource::<RenderDevice>().clone();
    let queue = app.world().resource::<RenderQueue>().clone();
    let wait = |submission_index| {
        device.wgpu_device().poll(PollType::Wait { submission_index, timeout: None }).expect("the GPU answers");
    };
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds_a_frame)));

    let (start, mut in_flight) = (Instant::now(), VecDeque::new());
    for _ in 0..frames {
        app.update();
        in_flight.push_back(queue.submit([]));
        if in_flight.len() > 2 {
            wait(in_flight.pop_front());
        }
    }
    wait(None);
    start.elapsed().as_secs_f64() * 1e3 / f64::from(frames)
}

fn save_picture(app: &mut App, target: Handle<Image>, path: String) {
    app.world_mut().spawn(Screenshot::image(target)).observe(move |shot: On<ScreenshotCaptured>| {
        let pixels = shot.image.data.as_deref().expect("a screenshot has pixels");
        image::save_buffer(&path, pixels, SIZE.width, SIZE.height, image::ColorType::Rgba8)
            .expect("the picture can be saved");
    });
    // A screenshot arrives a few frames late.
    for _ in 0..5 {
        run(app, STEP, 1);
    }
}
