//! A Bevy app with no window, for the tests and the race.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_pavesa::prelude::*;
use image::RgbImage;

/// Its time stands still until it is given a `TimeUpdateStrategy`.
pub fn app(assets: AssetPlugin, add_more: impl FnOnce(&mut App)) -> App {
    let plugins = DefaultPlugins
        .set(assets)
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<LogPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, PavesaPlugin));
    app.insert_resource(ClearColor(Color::BLACK));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    add_more(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// For a camera to draw to.
pub fn add_picture(world: &mut World, size: UVec2) -> Handle<Image> {
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    world.resource_mut::<Assets<Image>>().add(image)
}

/// Runs frames until `is_done`.
pub fn wait_until(app: &mut App, mut is_done: impl FnMut(&mut App) -> bool) {
    let started = Instant::now();
    while !is_done(app) {
        assert!(started.elapsed() < Duration::from_mins(3), "it has not happened in three minutes");
        app.update();
        // Loading has the other threads.
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn wait_for_effects(app: &mut App) {
    let mut waiting = app.world_mut().query_filtered::<(), (With<ParticleEffect>, Without<EffectPlaying>)>();
    wait_until(app, |app| waiting.iter(app.world()).next().is_none());
}

/// What the next frame draws.
pub fn read(app: &mut App, picture: &Handle<Image>) -> RgbImage {
    let (sender, receiver) = mpsc::channel();
    let send = move |shot: On<ScreenshotCaptured>| _ = sender.send(shot.image.clone());
    app.world_mut().spawn(Screenshot::image(picture.clone())).observe(send);
    let mut image = None;
    wait_until(app, |_| {
        image = receiver.try_recv().ok();
        image.is_some()
    });
    image.expect("it has come").try_into_dynamic().expect("it has 8 bits").to_rgb8()
}
