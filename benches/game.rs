//! Times what a game does: loading while it plays, keeping effects loaded, and leaving thousands out of sight.
//!
//! It waits for each frame, at 1920x1080. It prints a tab-separated table, in milliseconds.

// In place of the wgpu 31 that the minimal example has.
#[cfg(feature = "wgpu-30")]
extern crate wgpu30 as wgpu;

#[expect(dead_code, reason = "frames are timed one by one here")]
mod timing;

use std::{error::Error, time::Instant};

use pavesa::{
    Camera, Canvas, Effect, Environment, Handle, Output, ParticleSystem, Scene, View,
    glam::{Quat, UVec2, Vec3, vec3},
    scene::Viewpoint,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GRAVITY: &str = "\n[[force]]\ntype = 'gravity'";
/// The keys of an emitter, and the tables that follow it.
const KINDS: [(&str, &str); 8] = [
    ("blend = 'add'\nsize = 0.03", GRAVITY),
    ("blend = 'add'\nsize = 0.02\norientation = 'velocity'\nstretch = 0.05", GRAVITY),
    ("blend = 'alpha'\nsize = 0.2\nsprite = 'soft'", "\n[[force]]\ntype = 'curl_noise'"),
    ("blend = 'alpha'\nsize = 0.1\nsprite = 'soft'\nshading = 'lit'", "\n[[force]]\ntype = 'drag'"),
    ("mesh = 'cube'\nsize = 0.04\nshading = 'lit'", GRAVITY),
    ("mesh = 'rock'\nsize = 0.04\nshading = 'lit'", "\n[[force]]\ntype = 'drag'"),
    ("blend = 'add'\nsize = 0.02\ntrail.length = 0.1", GRAVITY),
    ("blend = 'add'\nsize = 0.05\nsprite = 'soft'", "\n[[force]]\ntype = 'vortex'"),
];
const EYE: Vec3 = vec3(0.0, 0.0, 30.0);
const LOADED: usize = 200;
const IN_VIEW: usize = 50;
const BEHIND: usize = 10_000;

struct Game {
    device: wgpu::Device,
    queue: wgpu::Queue,
    canvas: Canvas,
    particles: ParticleSystem,
    view: View,
    camera: Camera,
    /// These keep effects awake. With none, no effect sleeps.
    watchers: Vec<Camera>,
}

fn main() -> Result<()> {
    let frames = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(300);
    let mut game = Game::new()?;
    println!("Case\tMedian frame\tWorst frame");
    game.play(30);
    report("Nothing loaded", game.play(frames));

    let first = game.particles.load_effect(&effect(0)?)?;
    let lone = game.particles.spawn(first, Vec3::ZERO)?;
    game.play(30);
    report("One playing", game.play(frames));
    let mut effects = vec![first];
    let mut times = Vec::new();
    for number in 1..KINDS.len() {
        effects.push(game.load_while_playing(effect(number)?, &mut times)?);
    }
    report("One playing, while seven new kinds load", times);
    let mut times = Vec::new();
    for number in KINDS.len()..LOADED {
        effects.push(game.load_while_playing(effect(number)?, &mut times)?);
    }
    report("One playing, while 192 more of those kinds load", times);
    game.particles.effect(lone).ok_or("it is playing")?.remove();
    game.play(200);
    report("200 loaded, and none playing", game.play(frames));

    for (number, &effect) in effects.iter().enumerate().take(IN_VIEW) {
        game.particles.spawn(effect, vec3((number % 10) as f32 - 4.5, (number / 10) as f32 - 2.0, 0.0) * 3.0)?;
    }
    game.play(200);
    report("50 in view", game.play(frames));

    game.watchers = vec![game.camera];
    game.play(1);
    let mut behind = Vec::new();
    for (number, &effect) in effects.iter().cycle().enumerate().take(BEHIND) {
        let place = vec3((number % 100) as f32 - 50.0, 0.0, (number / 100) as f32 + 15.0) * 8.0;
        behind.push(game.particles.spawn(effect, place)?);
    }
    game.play(200);
    report("And 10,000 asleep behind the camera", game.play(frames));
    report("And the sun moving", (0..frames).map(|frame| game.frame_with_sun_at(frame as f32 * 0.01)).collect());

    // Only the first camera draws, so these cases leave out what it costs to draw those that wake.
    game.watchers.push(camera(vec3(0.0, 150.0, 500.0), vec3(0.0, 0.0, 501.0), &game.canvas));
    let (awake, times) = game.play_while_waking(&behind);
    report(&format!("A second camera wakes {awake} of them, in {} frames", times.len()), times);
    report("Those awake", game.play(frames));
    game.watchers[1] = camera(EYE, vec3(0.0, -30.0, 200.0), &game.canvas);
    let (awake, times) = game.play_while_waking(&behind);
    report(&format!("It cuts to a view that wakes {awake}, in {} frames", times.len()), times);
    report("Those awake", game.play(frames));
    Ok(())
}

/// It keeps about 700 particles alive. No two are the same.
fn effect(number: usize) -> Result<Scene> {
    let (keys, tables) = KINDS[number % KINDS.len()];
    let (rate, green) = (600 + number, number as f32 / LOADED as f32);
    let text =
        format!("[[emitter]]\nrate = {rate}\nlifetime = 1\nspeed = 1\ncolor = [1, {green}, 0.2, 0.5]\n{keys}{tables}");
    Ok(Scene::from_toml(&text, "effect")?.scene)
}

fn camera(position: Vec3, target: Vec3, canvas: &Canvas) -> Camera {
    Camera::from_viewpoint(&Viewpoint { position, target, ..Viewpoint::default() }, canvas.size())
}

fn report(case: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    println!("{case}\t{:.3}\t{:.3}", times[times.len() / 2], times[times.len() - 1]);
}

impl Game {
    fn new() -> Result<Self> {
        let adapter = timing::adapter()?;
        let (device, queue) = pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter)))?;
        let scene = Scene::default();
        let canvas = Canvas::new(&adapter, &device, &scene, UVec2::new(1920, 1080), Output::Picture)?;
        let particles = ParticleSystem::new(&device, &queue, &scene)?;
        let mut view = particles.create_view(&device, canvas.formats());
        view.environment = Some(Environment::default());
        let camera = camera(EYE, Vec3::ZERO, &canvas);
        Ok(Self { device, queue, canvas, particles, view, camera, watchers: Vec::new() })
    }

    /// Each frame's time includes the calls that it makes for the load.
    fn load_while_playing(&mut self, scene: Scene, times: &mut Vec<f64>) -> Result<Effect> {
        let mut started = Instant::now();
        let effect = self.particles.start_loading(scene);
        loop {
            let is_ready = self.particles.is_ready(effect)?;
            times.push(self.frame(started));
            if is_ready {
                times.extend(self.play(2));
                return Ok(effect);
            }
            started = Instant::now();
        }
    }

    /// How many of `effects` end up awake, and the time of each frame until the last of them is.
    fn play_while_waking(&mut self, effects: &[Handle]) -> (usize, Vec<f64>) {
        // Longer than another thread takes to make room.
        const QUIET_FRAMES: usize = 500;

        let (mut awake, mut last_change) = (0, 0);
        let mut times = Vec::new();
        while times.len() < last_change + QUIET_FRAMES {
            times.push(self.frame(Instant::now()));
            let is_awake = |&&handle: &&Handle| self.particles.effect(handle).is_some_and(|it| !it.is_asleep());
            let now = effects.iter().filter(is_awake).count();
            if now != awake {
                (awake, last_change) = (now, times.len());
            }
        }
        times.truncate(last_change.max(1));
        (awake, times)
    }

    fn frame_with_sun_at(&mut self, angle: f32) -> f64 {
        let started = Instant::now();
        self.view.environment.get_or_insert_default().sun_direction = Quat::from_rotation_z(angle) * Vec3::NEG_Y;
        self.frame(started)
    }

    fn play(&mut self, frames: usize) -> Vec<f64> {
        (0..frames).map(|_| self.frame(Instant::now())).collect()
    }

    fn frame(&mut self, started: Instant) -> f64 {
        self.particles.sleep_unless_seen_by(Some(&self.watchers[..]).filter(|cameras| !cameras.is_empty()));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.particles.simulate(&self.queue, &mut encoder, 1.0 / 60.0);
        self.canvas.clear(&mut encoder);
        self.particles.draw(&self.queue, &mut encoder, &mut self.view, &self.camera, &self.canvas.targets());
        self.canvas.finish(&mut encoder, None);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the GPU answers");
        started.elapsed().as_secs_f64() * 1e3
    }
}
