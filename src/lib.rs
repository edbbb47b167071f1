//! GPU-driven particles for wgpu: one submit a frame, and no readback.
//!
//! Compute passes step the particles, cull them, and write drawIndexedIndirect records. A render pass
//! draws them from one vertex buffer and one index buffer. The host owns the device, the queue and the
//! encoder, and does the submitting.
//!
//! ```
//! use pavesa::{Camera, Canvas, Output, ParticleSystem, Scene, glam::UVec2, wgpu};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let instance = wgpu::Instance::default();
//! let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
//! let (device, queue) = pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter)))?;
//!
//! let scene = Scene::from_toml("[[emitter]]\nrate = 600\nmesh = 'cube'", "example")?.scene;
//! let canvas = Canvas::new(&adapter, &device, &scene, UVec2::new(640, 360), Output::Picture)?;
//! let camera = Camera::from_viewpoint(&scene.camera, canvas.size());
//! let mut particles = ParticleSystem::new(&device, &queue, &scene)?;
//! let mut view = particles.create_view(&device, canvas.formats());
//!
//! // One frame.
//! let mut encoder = device.create_command_encoder(&Default::default());
//! particles.simulate(&queue, &mut encoder, 1.0 / 60.0);
//! canvas.clear(&mut encoder);
//! particles.draw(&queue, &mut encoder, &mut view, &camera, &canvas.targets());
//! canvas.finish(&mut encoder, None);
//! queue.submit([encoder.finish()]);
//!
//! assert_eq!(particles.count_alive(&queue)?, 10);
//! # Ok(())
//! # }
//! ```
//!
//! To draw inside a render pass of your own, use [`ParticleSystem::prepare`] and [`ParticleSystem::render`].
//!
//! The structs of a [`Scene`] gain fields as the format grows, so build them with `..Default::default()`.

#![warn(missing_debug_implementations, missing_docs)]

#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
pub extern crate wgpu;
#[cfg(feature = "wgpu-30")]
pub extern crate wgpu30 as wgpu;

// The library is inside this, so that a wrong choice of features gives one error and not hundreds.
cfg_select! {
    not(any(feature = "wgpu-31", feature = "wgpu-30")) => {
        compile_error!("pavesa needs to know your wgpu: add its feature `wgpu-31`, or `wgpu-30` for egui and Bevy");
    }
    all(feature = "wgpu-31", feature = "wgpu-30") => {
        compile_error!(
            "pavesa's features `wgpu-31` and `wgpu-30` are both on: keep one. Its default features include `wgpu-30`, \
            so for 31 set `default-features = false`"
        );
    }
    _ => {
        mod assets;
        mod compile;
        mod effects;
        mod error;
        mod gpu;
        mod post;
        mod render;
        pub mod scene;
        #[cfg(test)]
        mod shader_tests;
        mod simulate;
        mod storage;
        mod system;

        pub use assets::{
            image::Image,
            mesh,
            resolver::{FileError, FileSystem, Resolver},
            sprites::BuiltinSprite,
        };
        pub use effects::{
            control::Control,
            events::{Event, Events},
            handles::{Effect, Handle},
            particles::Particle,
        };
        pub use error::Error;
        pub use glam;
        // Public only for the tests and benchmarks.
        #[doc(hidden)]
        pub use gpu::sort::RadixSort;
        pub use gpu::{
            device::{baseline_device_descriptor, fast_device_descriptor},
            shared_pipelines::SharedPipelines,
            targets::{TargetFormats, Targets},
            timer::{GpuTimer, PassTimes},
        };
        pub use post::{
            canvas::{Canvas, Output},
            download::Download,
            film::Film,
        };
        pub use render::{
            camera::{Camera, Viewport},
            environment::{Cascade, Cone, Environment, FogFalloff, HostFog, HostLight, HostShadows},
            options::{DrawOptions, FalseColor, Raster, Thinning},
            records::DrawRecord,
            view::View,
        };
        pub use scene::{Scene, transform::Transform};
        pub use simulate::{
            host_inputs::Stir,
            host_meshes::HostMesh,
            neighbors::Crowding,
            overruns::{Overrun, OverrunKind},
            world::{HostCollider, HostShape},
        };
        pub use system::{ParticleSystem, StartingSystem};

        /// These hold GPU objects by the dozen, which would say nothing to someone debugging.
        macro_rules! debug_by_name {
            ($($kind:ty),*) => {$(
                impl std::fmt::Debug for $kind {
                    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                        f.debug_struct(stringify!($kind)).finish_non_exhaustive()
                    }
                }
            )*};
        }

        debug_by_name!(Canvas, Control<'_>, Download, Film, GpuTimer, ParticleSystem, RadixSort, SharedPipelines, StartingSystem, View);
    }
}

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/games.md")]
struct EmbeddingPage;
