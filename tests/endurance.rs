//! Long runs leave memory flat. It is a program of its own, because it counts every allocation in the process.

use std::{alloc::System, sync::Mutex};

use pavesa::{Camera, Canvas, Effect, Output, ParticleSystem, Scene, View, glam::UVec2, wgpu};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;
static ALONE: Mutex<()> = Mutex::new(());

/// Each `version` has other numbers, and every tenth has other WGSL.
fn scene(version: u32) -> Scene {
    let (rate, code) = (200 + version % 2 * 100, version / 10);
    let text = format!(
        "[[emitter]]\nrate = {rate}\nlifetime = 0.05\nmesh = 'cube'\nspeed = {version}.5\non_death = {{ emitter = 'spark' }}
        wgsl = 'fn birth(p: ptr<function, Particle>) {{ p.size = 1.{code:04}; }}'
        [[emitter]]\nname = 'spark'\nlifetime = 0.05\nblend = 'add'\n[[collider]]\ntype = 'sphere'\ninside = true\n[post]\nbloom = 0"
    );
    Scene::from_toml(&text, "test").unwrap().scene
}

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    canvas: Canvas,
    particles: ParticleSystem,
    view: View,
}

#[derive(Debug)]
struct Memory {
    gpu_bytes: isize,
    gpu_objects: isize,
    heap_bytes: usize,
}

impl Memory {
    fn has_grown_since(&self, before: &Self, spare_pipelines: u8) -> [bool; 3] {
        // Collections settle at sizes that depend on timing.
        const HEAP_SLACK: usize = 128 << 10;
        const PIPELINE_BYTES: usize = 96 << 10;

        [
            self.gpu_bytes > before.gpu_bytes,
            self.gpu_objects > before.gpu_objects + isize::from(spare_pipelines),
            self.heap_bytes > before.heap_bytes + HEAP_SLACK + usize::from(spare_pipelines) * PIPELINE_BYTES,
        ]
    }
}

impl Host {
    fn new() -> Self {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION);
        let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default())).unwrap();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter))).unwrap();
        let canvas = Canvas::new(&adapter, &device, &scene(0), UVec2::splat(16), Output::Picture).unwrap();
        let particles = ParticleSystem::new(&device, &queue, &scene(0)).unwrap();
        Self { view: particles.create_view(&device, canvas.formats()), device, queue, canvas, particles }
    }

    fn frame(&mut self) {
        let Self { device, queue, canvas, particles, view } = self;
        let mut encoder = device.create_command_encoder(&Default::default());
        particles.simulate(queue, &mut encoder, 1.0 / 60.0);
        canvas.clear(&mut encoder);
        particles.draw(
            queue,
            &mut encoder,
            view,
            &Camera::from_viewpoint(&Default::default(), canvas.size()),
            &canvas.targets(),
        );
        canvas.finish(&mut encoder, None);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    fn resize(&mut self, turn: u32) {
        self.canvas.resize(UVec2::new(16 + turn % 50, 16 + turn % 20)).unwrap();
        self.frame();
    }

    /// As the window does when the scene's file changes.
    fn reload(&mut self, version: u32) {
        self.particles.edit(Effect::SCENE, &scene(version)).unwrap();
        self.canvas.edit(&scene(version)).unwrap();
        self.frame();
    }

    fn load_afresh(&mut self, version: u32) {
        self.particles = ParticleSystem::new(&self.device, &self.queue, &scene(version)).unwrap();
        self.frame();
    }

    fn memory(&mut self) -> Memory {
        (0..3).for_each(|_| self.frame());
        let (gpu, heap) = (self.device.get_internal_counters().hal, HEAP.stats());
        // On Vulkan, wgpu's count of textures only ever falls, which would hide a rise in the others. Their bytes are right.
        let objects = [gpu.buffers, gpu.texture_views, gpu.bind_groups, gpu.compute_pipelines, gpu.render_pipelines];
        Memory {
            gpu_bytes: gpu.buffer_memory.read() + gpu.texture_memory.read(),
            gpu_objects: objects.iter().map(|count| count.read()).sum(),
            heap_bytes: heap.bytes_allocated - heap.bytes_deallocated,
        }
    }

    /// Takes `turns` to settle, and then the rest.
    #[track_caller]
    fn assert_flat(&mut self, settling: u32, turns: u32, spare_pipelines: u8, turn: fn(&mut Self, u32)) {
        (0..settling).for_each(|number| turn(self, number));
        let before = self.memory();
        (settling..settling + turns).for_each(|number| turn(self, number));
        let after = self.memory();
        assert_eq!(after.has_grown_since(&before, spare_pipelines), [false; 3], "{before:?} became {after:?}");
    }

    fn assert_frames_stay_flat_and_finite(&mut self, frames: u32) {
        self.assert_flat(20, frames, 0, |host, _| host.frame());
        let particles = self.particles.read_particles(&self.queue).unwrap();
        assert!(
            !particles.is_empty() && particles.iter().all(|it| it.position.length() <= 1.0 && it.velocity.is_finite())
        );
    }
}

#[test]
fn resizes_reloads_and_frames_leave_memory_flat() {
    let (_alone, mut host) = (ALONE.lock(), Host::new());
    // Keeping what it should drop shows that the counters can tell.
    let before = host.memory();
    let kept: Vec<_> = (0..200).map(|_| host.particles.create_view(&host.device, host.canvas.formats())).collect();
    assert_eq!(host.memory().has_grown_since(&before, 0), [true; 3]);
    drop(kept);

    host.assert_frames_stay_flat_and_finite(1000);
    host.assert_flat(100, 1000, 0, Host::resize);
    // The versions of WGSL that are kept for undoing share a varying number of pipelines. A leak would add 20.
    host.assert_flat(40, 200, 4, Host::reload);
    // Those versions outlast a system, because the device keeps them. A leak would add 10.
    host.assert_flat(2, 10, 4, Host::load_afresh);
}

#[test]
#[ignore = "it takes minutes: cargo test --test endurance -- --ignored"]
fn a_hundred_thousand_frames_stay_flat_and_finite() {
    let _alone = ALONE.lock();
    Host::new().assert_frames_stay_flat_and_finite(100_000);
}
