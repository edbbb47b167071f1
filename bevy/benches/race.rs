//! Races this plugin against bevy_hanabi in one Bevy app, with its default camera made HDR, at 1920x1080.
//!
//! `cargo bench --bench race -- [WORKLOAD PARTICLES FRAMES [FOLDER]]` prints milliseconds a frame, and saves each side's
//! last picture in FOLDER. `crowd` is 2,000 small effects of 20 kinds, of which a tenth are in view. WORKLOAD may also
//! be a built-in scene, which hanabi has no side in. Then it prints only the time of that scene's first frames.

#[path = "../tests/suite/headless.rs"]
mod headless;
#[expect(dead_code, reason = "the camera here is Bevy's default one")]
#[path = "../../benches/hanabi/src/workload.rs"]
mod workload;

use std::{
    collections::VecDeque,
    error::Error,
    time::{Duration, Instant},
};

use bevy::{
    camera::{Hdr, RenderTarget},
    prelude::*,
    render::{
        render_resource::PollType,
        renderer::{RenderDevice, RenderQueue},
    },
    time::TimeUpdateStrategy,
};
use bevy_hanabi::HanabiPlugin;
use bevy_pavesa::{pavesa::Scene, prelude::*};

use crate::workload::Workload;

const SIZE: UVec2 = uvec2(1920, 1080);
const STEP: f64 = 1.0 / 60.0;
const CROWD: u32 = 2000;
const KINDS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    /// No effect at all.
    Bevy,
    Hanabi,
    Pavesa,
}

struct Timing {
    frame: f64,
    /// In `App::update`.
    cpu: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let races = match &arguments[..] {
        [] => vec![("sparks", 1_000_000), ("blaze", 100_000), ("debris", 1_000_000), ("crowd", 1_000_000)],
        [name, count, ..] => vec![(name.as_str(), count.parse()?)],
        [_] => return Err("give WORKLOAD PARTICLES FRAMES FOLDER, or nothing".into()),
    };
    let frames = arguments.get(2).map_or(Ok(60), |frames| frames.parse())?;

    if let [(name, count)] = races[..]
        && let Some(mut scene) = Scene::builtin(name)
    {
        scene.scale_to(count.into());
        let step = scene.step_rate.recip();
        let (mut app, picture) = app_playing(scene);
        println!("{:.3}", run(&mut app, step, frames).frame);
        if let Some(folder) = arguments.get(3) {
            headless::read(&mut app, &picture).save(format!("{folder}/{name}.png"))?;
        }
        return Ok(());
    }

    println!("Workload\tSide\tFrame\tCPU");
    for (name, count) in races {
        for side in [Side::Bevy, Side::Hanabi, Side::Pavesa] {
            let (mut app, picture) = app_with_camera(Transform::from_xyz(0.0, 0.0, 30.0), default());
            populate(app.world_mut(), side, name, count)?;
            if side == Side::Pavesa {
                headless::wait_for_effects(&mut app);
            }

            // Five seconds in long steps reach the steady count.
            run(&mut app, 0.1, 50);
            run(&mut app, STEP, 8);
            let mut timings = [(); 3].map(|()| run(&mut app, STEP, frames));
            timings.sort_by(|one, other| one.frame.total_cmp(&other.frame));
            println!("{name}\t{side:?}\t{:.3}\t{:.3}", timings[1].frame, timings[1].cpu);
            if let Some(folder) = arguments.get(3) {
                headless::read(&mut app, &picture).save(format!("{folder}/{name}-{side:?}.png"))?;
            }
        }
    }
    Ok(())
}

/// With the picture that it draws.
fn app_with_camera(place: Transform, lens: PerspectiveProjection) -> (App, Handle<Image>) {
    let mut app = headless::app(AssetPlugin::default(), |app| _ = app.add_plugins(HanabiPlugin));
    let picture = headless::add_picture(app.world_mut(), SIZE);
    let target = RenderTarget::from(picture.clone());
    app.world_mut().spawn((Camera3d::default(), Projection::from(lens), target, Hdr, place));
    (app, picture)
}

/// At the scene's time 0, from where its own camera starts, with its own MSAA, and under a sun that casts no shadows.
fn app_playing(scene: Scene) -> (App, Handle<Image>) {
    let camera = scene.camera;
    let [position, target] = [camera.position, camera.target].map(|it| Vec3::from_array(it.to_array()));
    let lens = PerspectiveProjection { fov: camera.fov.to_radians(), near: camera.near, ..default() };
    let (mut app, picture) = app_with_camera(Transform::from_translation(position).looking_at(target, Vec3::Y), lens);

    let world = app.world_mut();
    let mut msaa = world.query::<&mut Msaa>();
    *msaa.single_mut(world).expect("there is one camera") = Msaa::from_samples(scene.post.msaa);
    let sunlight = Vec3::from_array(scene.light.direction.to_array());
    world.spawn((DirectionalLight::default(), Transform::IDENTITY.looking_to(sunlight, Vec3::Y)));
    let effect = world.resource_mut::<Assets<EffectAsset>>().add(scene);
    world.spawn(ParticleEffect(effect));
    headless::wait_for_effects(&mut app);
    run(&mut app, 0.0, 20);
    (app, picture)
}

fn populate(world: &mut World, side: Side, name: &str, count: u32) -> Result<(), Box<dyn Error>> {
    let is_crowd = name == "crowd";
    let (kinds, copies) = if is_crowd { (KINDS, CROWD / KINDS) } else { (1, 1) };
    for kind in 0..kinds {
        let name = if is_crowd { ["sparks", "streaks", "smoke", "debris"][kind as usize % 4] } else { name };
        // So that no two kinds are the same.
        let count = count / kinds / copies + kind;
        let place = |copy| if is_crowd { place_in_crowd(copy, kind) } else { Transform::IDENTITY };
        let places: Vec<_> = (0..copies).map(place).collect();
        match side {
            Side::Bevy => {}
            Side::Hanabi => Workload::named(name).ok_or("no such workload")?.spawn(world, count, &places),
            Side::Pavesa => {
                let effect = world.resource_mut::<Assets<EffectAsset>>().add(scene(name, count)?);
                world.spawn_batch(places.into_iter().map(|place| (ParticleEffect(effect.clone()), place)));
            }
        }
    }
    // hanabi too stops what is out of sight.
    world.insert_resource(ParticleSettings { sleep_out_of_sight: true, ..default() });
    Ok(())
}

/// The first tenth of each kind's copies are ahead of the camera, and the rest are well behind it.
fn place_in_crowd(copy: u32, kind: u32) -> Transform {
    let (column, row) = (kind as f32 - 9.5, (copy % 10) as f32 - 4.5);
    let distance = if copy < 10 { -60.0 } else { 100.0 + 20.0 * (copy / 10) as f32 };
    Transform::from_xyz(5.0 * column, 5.0 * row, distance)
}

fn scene(name: &str, count: u32) -> Result<Scene, Box<dyn Error>> {
    let mut scene = Scene::load(format!("../benches/workloads/{name}.toml"))?.scene;
    scene.prewarm = 0.0;
    scene.scale_to(count.into());
    Ok(scene)
}

/// After each frame it waits until at most two are in flight.
fn run(app: &mut App, seconds_a_frame: f64, frames: u32) -> Timing {
    let device = app.world().resource::<RenderDevice>().clone();
    let queue = app.world().resource::<RenderQueue>().clone();
    let wait = |submission_index| {
        device.wgpu_device().poll(PollType::Wait { submission_index, timeout: None }).expect("the GPU answers");
    };
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds_a_frame)));

    let (start, mut cpu, mut in_flight) = (Instant::now(), Duration::ZERO, VecDeque::new());
    for _ in 0..frames {
        let before = Instant::now();
        app.update();
        cpu += before.elapsed();
        in_flight.push_back(queue.submit([]));
        if in_flight.len() > 2 {
            wait(in_flight.pop_front());
        }
    }
    wait(None);
    let each = |time: Duration| time.as_secs_f64() * 1e3 / f64::from(frames);
    Timing { frame: each(start.elapsed()), cpu: each(cpu) }
}
