//! Devices, scenes and pictures for the tests.

use std::{
    cell::RefCell,
    ffi::OsStr,
    path::Path,
    process::{Command, Output as Finished},
};

use pavesa::{
    Camera, Canvas, DrawRecord, Output, Particle, ParticleSystem, Raster, Scene, View,
    glam::UVec2,
    scene::{SceneError, Viewpoint},
};

pub use crate::common::*;

impl Gpu {
    pub fn fast() -> Self {
        Self::open(&pavesa::fast_device_descriptor(&ADAPTER))
    }

    pub fn baseline() -> Self {
        Self::open(&pavesa::baseline_device_descriptor(&ADAPTER))
    }

    pub fn system(&self, scene: &Scene, time: f64) -> ParticleSystem {
        ParticleSystem::starting_at(&self.device, &self.queue, scene, time).unwrap()
    }

    pub fn particles(&self, scene: &Scene, time: f64) -> Vec<Particle> {
        self.system(scene, time).read_particles(&self.queue).unwrap()
    }

    /// A texture to draw into.
    pub fn target(
        &self,
        size: UVec2,
        format: wgpu::TextureFormat,
        sample_count: u32,
        also: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | also,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// It must have four bytes a pixel, and a width that is a multiple of 64.
    pub fn read_picture(&self, texture: &wgpu::Texture) -> Picture {
        let size = UVec2::new(texture.width(), texture.height());
        let rgba = self.read((4 * size.element_product()).into(), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.x), ..Default::default() };
            let target = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        });
        Picture { size, rgba }
    }

    pub fn stage(&self, scene: &Scene, size: [u32; 2], raster: Raster) -> Stage<'_> {
        self.stage_with(self.system(scene, 0.0), scene, size, raster)
    }

    /// With the canvas and the camera that `scene` calls for.
    pub fn stage_with(&self, system: ParticleSystem, scene: &Scene, size: [u32; 2], raster: Raster) -> Stage<'_> {
        let canvas = Canvas::for_scene_alone(&ADAPTER, &self.device, scene, size.into(), Output::Picture).unwrap();
        let mut view = system.create_view(&self.device, canvas.formats());
        view.options.raster = raster;
        Stage { gpu: self, system, view, canvas, viewpoint: scene.camera }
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

    /// The same moment again, by `prepare` and `render`, as a host with a pass of its own draws it.
    pub fn pixels_in_a_pass(&mut self) -> Vec<u8> {
        let (queue, camera) = (&self.gpu.queue, self.camera());
        self.gpu.submit(|encoder| {
            self.canvas.clear(encoder);
            self.system.prepare(queue, encoder, &mut self.view, &camera);
            self.system.render(&mut self.canvas.begin_pass(encoder), &self.view);
            self.canvas.finish(encoder, None);
        });
        self.canvas.read_picture(queue).unwrap()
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

/// The binary, in `folder`, with no display.
pub fn pavesa(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pavesa"));
    command.current_dir(folder).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    // The list of recent files must not be the user's own.
    command.env("XDG_STATE_HOME", folder);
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
