//! The particle system, as a host sees it.

use std::sync::Arc;

use crate::{
    Camera, Error, GpuTimer, Particle, TargetFormats, Targets, View, clock::Clock, inspect, scene::Scene,
    simulate::Simulation, storage::Storage,
};

/// A scene, running on the GPU.
///
/// The host owns the device, the queue and the encoder. The methods of a frame ([`simulate`](Self::simulate),
/// [`prepare`](Self::prepare), [`render`](Self::render) and [`draw`](Self::draw)) never submit, poll or wait.
pub struct ParticleSystem {
    storage: Arc<Storage>,
    simulation: Simulation,
    clock: Clock,
}

impl ParticleSystem {
    /// Validates the scene, allocates its particles and runs its prewarm, in submits of its own.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Result<Self, Error> {
        Self::starting_at(device, queue, scene, 0.0)
    }

    /// As [`new`](Self::new) and then [`seek`](Self::seek), without the work of getting to time 0 first.
    pub fn starting_at(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene, time: f64) -> Result<Self, Error> {
        scene.validate()?;
        let storage = Arc::new(Storage::new(device, scene)?);
        let mut system = Self { simulation: Simulation::new(&storage, scene), storage, clock: Clock::new(scene) };
        system.seek(queue, time)?;
        Ok(system)
    }

    /// Makes what one camera needs to draw the particles. `device` is the one that the system was made on.
    pub fn create_view(&self, device: &wgpu::Device, formats: TargetFormats) -> View {
        debug_assert_eq!(device, &self.storage.gpu().device, "a view lives on its system's device");
        View::new(self.storage.clone(), formats)
    }

    /// Moves time on by `dt` seconds, in as many fixed steps as that takes. Call it once a frame.
    ///
    /// No time is dropped, so a host that can stall should cap `dt`.
    pub fn simulate(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, dt: f32) {
        self.set_clock(queue, self.clock.after(dt));
        self.simulation.run_through(self.clock.step(), &self.storage, queue, encoder);
    }

    /// Jumps to any time, at the cost of at most one lifetime of steps. It submits them itself, and may wait.
    pub fn seek(&mut self, queue: &wgpu::Queue, time: f64) -> Result<(), Error> {
        self.set_clock(queue, self.clock.at(time)?);
        self.simulation.submit_through(self.clock.step(), &self.storage, queue)
    }

    fn set_clock(&mut self, queue: &wgpu::Queue, clock: Clock) {
        self.clock = clock;
        self.storage.set_rewind(queue, clock.rewind());
    }

    /// Seconds since the end of the prewarm.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// Decides, on the GPU, what [`render`](Self::render) will draw. The CPU never sees the counts.
    pub fn prepare(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, view: &mut View, camera: &Camera) {
        view.prepare(queue, encoder, camera);
    }

    /// Records the indirect draws in the host's pass, which should hold its opaque geometry already.
    pub fn render(&self, pass: &mut wgpu::RenderPass, view: &View) {
        view.render(pass);
    }

    /// Does the work of [`prepare`](Self::prepare) and [`render`](Self::render) in passes of its own,
    /// and adds occlusion culling and drawing in compute. Call it after the host's opaque geometry.
    ///
    /// The first call, and the first with a new size or depth texture, allocates what those need.
    pub fn draw(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        camera: &Camera,
        targets: &Targets,
    ) {
        view.draw(queue, encoder, camera, targets);
    }

    /// Has each later pass, of this system and its views, write its start and end to `timer`.
    pub fn set_timer(&mut self, timer: Option<&GpuTimer>) {
        self.storage.gpu().set_timer(timer);
    }

    /// How many particles are alive after all that has been submitted. It submits and waits.
    pub fn count_alive(&self, queue: &wgpu::Queue) -> Result<u64, Error> {
        inspect::count_alive(&self.storage, queue)
    }

    /// Those particles, sorted by emitter and id. It submits and waits.
    pub fn read_particles(&self, queue: &wgpu::Queue) -> Result<Vec<Particle>, Error> {
        inspect::read_particles(&self.storage, queue)
    }

    /// Bytes of GPU memory for the particles and the scene's tables. Meshes and views come on top.
    pub fn particle_bytes(&self) -> u64 {
        self.storage.setup.ledger.bytes()
    }

    /// Bytes of GPU memory for the meshes and their levels of detail.
    pub fn mesh_bytes(&self) -> u64 {
        self.storage.geometry.ledger.bytes()
    }
}
