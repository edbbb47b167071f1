//! Devices, scenes and pictures for the tests.

use std::{
    cell::RefCell,
    ffi::OsStr,
    path::Path,
    process::{Command, Output as Finished},
    sync::LazyLock,
};

use pavesa::{
    Camera, Canvas, DrawRecord, Output, Particle, ParticleSystem, Raster, Scene, View,
    glam::UVec2,
    scene::{SceneError, Viewpoint},
};

pub static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter: scripts/test installs one")
});

/// Each test has a device of its own, so that one's error cannot surface in another.
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn fast() -> Self {
        Self::open(&pavesa::fast_device_descriptor(&ADAPTER))
    }

    pub fn baseline() -> Self {
        Self::open(&pavesa::baseline_device_descriptor(&ADAPTER))
    }

    pub fn open(descriptor: &wgpu::DeviceDescriptor) -> Self {
        let (device, queue) = pollster::block_on(ADAPTER.request_device(descriptor)).unwrap();
        Self { device, queue }
    }

    pub fn system(&self, scene: &Scene, time: f64) -> ParticleSystem {
        ParticleSystem::starting_at(&self.device, &self.queue, scene, time).unwrap()
    }

    pub fn particles(&self, scene: &Scene, time: f64) -> Vec<Particle> {
        self.system(scene, time).read_particles(&self.queue).unwrap()
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    pub fn stage(&self, scene: &Scene, size: [u32; 2], raster: Raster) -> Stage<'_> {
        let canvas = Canvas::for_scene_alone(&ADAPTER, &self.device, scene, size.into(), Output::Picture).unwrap();
        let system = self.system(scene, 0.0);
        let mut view = system.create_view(&self.device, canvas.formats());
        view.options.raster = raster;
        Stage { gpu: self, system, view, canvas, viewpoint: scene.camera }
    }

    pub fn read(&self, size: u64, copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Vec<u8> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.submit(|encoder| copy(encoder, &staging));
        staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        staging.get_mapped_range(..).unwrap().to_vec()
    }
}

pub fn scene(text: &str) -> Scene {
    Scene::from_toml(text, "test").unwrap_or_else(|error| panic!("{error}")).scene
}

/// Loaded from a folder that also has these files.
pub fn scene_with_files(text: &str, files: &[(&str, impl AsRef<[u8]>)]) -> Result<Scene, SceneError> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    std::fs::write(folder.path().join("scene.toml"), text).unwrap();
    Scene::load(folder.path().join("scene.toml")).map(|loaded| loaded.scene)
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

/// What wgpu and pavesa log on this thread during `work`.
pub fn wgpu_calls(work: impl FnOnce()) -> String {
    thread_local!(static TRACE: RefCell<Option<String>> = const { RefCell::new(None) });
    struct Recorder;

    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            if record.target().starts_with("wgpu_core") || record.target().starts_with("pavesa") {
                let _ = TRACE.try_with(|trace| {
                    trace.borrow_mut().iter_mut().for_each(|it| *it += &format!("{}\n", record.args()))
                });
            }
        }

        fn flush(&self) {}
    }

    let _ = log::set_logger(&Recorder);
    log::set_max_level(log::LevelFilter::Trace);
    TRACE.set(Some(String::new()));
    work();
    TRACE.take().unwrap()
}

/// No post-processing, and a view from 10 m, where the picture is 20 m high.
pub const PLAIN: &str = "post = { bloom = 0, tonemap = 'none' }\ncamera = { position = [0, 0, 10], fov = 90 }\n";

pub fn plain_scene(text: &str) -> Scene {
    scene(&format!("{PLAIN}{text}"))
}

/// A scene with all that it takes to draw it.
pub struct Stage<'a> {
    gpu: &'a Gpu,
    pub system: ParticleSystem,
    pub view: View,
    pub canvas: Canvas,
    pub viewpoint: Viewpoint,
}

impl Stage<'_> {
    pub fn camera(&self) -> Camera {
        Camera::from_viewpoint(&self.viewpoint, self.canvas.size())
    }

    pub fn frame(&mut self, dt: f32) -> Picture {
        self.submit_frame(dt);
        Picture { size: self.canvas.size(), rgba: self.canvas.read_picture(&self.gpu.queue).unwrap() }
    }

    pub fn submit_frame(&mut self, dt: f32) {
        let (queue, camera) = (&self.gpu.queue, self.camera());
        self.gpu.submit(|encoder| {
            self.system.simulate(queue, encoder, dt);
            self.canvas.clear(encoder);
            self.system.draw(queue, encoder, &mut self.view, &camera, &self.canvas.targets());
            self.canvas.finish(encoder, None);
        });
    }

    pub fn draws(&self) -> Vec<DrawRecord> {
        self.view.read_draws(&self.gpu.queue).unwrap()
    }

    /// How many particles the indirect draws took.
    pub fn instances(&self) -> u32 {
        self.draws().iter().map(|draw| draw.args.instance_count).sum()
    }

    pub fn particles(&self) -> Vec<Particle> {
        self.system.read_particles(&self.gpu.queue).unwrap()
    }
}

#[derive(PartialEq)]
pub struct Picture {
    pub size: UVec2,
    pub rgba: Vec<u8>,
}

impl Picture {
    pub fn load(path: &Path) -> Self {
        let mut reader =
            png::Decoder::new(std::io::BufReader::new(std::fs::File::open(path).unwrap())).read_info().unwrap();
        let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut rgba).unwrap();
        Self { size: UVec2::new(info.width, info.height), rgba }
    }

    pub fn pixels(&self) -> impl Iterator<Item = [u8; 3]> {
        self.rgba.chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]])
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels().nth((y * self.size.x + x) as usize).unwrap()
    }

    pub fn lit_pixels(&self) -> usize {
        self.pixels().filter(|&pixel| pixel != [0; 3]).count()
    }

    /// The linear light in one channel, summed over the picture.
    pub fn light(&self, channel: usize) -> f64 {
        self.pixels().map(|pixel| linear(pixel[channel])).sum()
    }

    /// The tolerance between raster modes: at most 0.5% of pixels differ by more than 4 of 255.
    #[track_caller]
    pub fn assert_matches(&self, other: &Self) {
        let differ = |(a, b): &([u8; 3], [u8; 3])| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 4);
        let (differing, lit) = (self.pixels().zip(other.pixels()).filter(differ).count(), self.lit_pixels());
        assert!(lit > 0 && differing * 200 <= lit, "{differing} of {lit} lit pixels differ");
    }
}

pub fn linear(srgb: u8) -> f64 {
    let encoded = f64::from(srgb) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// The binary, in `folder`, with no display.
pub fn pavesa(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pavesa"));
    command.current_dir(folder).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    // Where the validation layers are installed, a debug build would use them. One test asks for them by name.
    command.env("WGPU_VALIDATION", "0");
    command
}

/// Standard output and standard error, once the command has ended with `status`.
#[track_caller]
pub fn finish(command: &mut Command, status: i32) -> (String, String) {
    let Finished { status: found, stdout, stderr } = command.output().unwrap();
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert_eq!(found.code(), Some(status), "{command:?}\n{stderr}");
    (stdout, stderr)
}
