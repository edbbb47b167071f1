//! The particle system, as a host sees it.

use std::sync::Arc;

use glam::Vec3;

use crate::{
    effects::{
        Effects,
        control::Control,
        events::Events,
        handles::{Effect, Handle},
        particles::Particle,
    },
    error::Error,
    gpu::{
        Gpu,
        factory::Factory,
        readback::read_now,
        targets::{TargetFormats, Targets},
        timer::GpuTimer,
    },
    render::{camera::Camera, draw_pipeline::start_trial_pipelines, view::View},
    scene::{Scene, Viewpoint, transform::Transform},
    simulate::{
        host_inputs::Stir,
        inspect,
        neighbors::Crowding,
        overruns::{Overrun, read_overruns},
        step::Simulation,
        world::HostCollider,
    },
    storage::buffers::Storage,
};

/// A scene, and the effects spawned in it, running on the GPU.
///
/// The host owns the device, the queue and the encoder. The methods of a frame ([`simulate`](Self::simulate),
/// [`prepare`](Self::prepare), [`render`](Self::render) and [`draw`](Self::draw)) never submit, poll or wait.
pub struct ParticleSystem {
    effects: Effects,
    simulation: Simulation,
}

/// A [`ParticleSystem`] whose pipelines are being built. See [`ParticleSystem::start`].
pub struct StartingSystem {
    system: ParticleSystem,
    trial: Factory,
}

impl StartingSystem {
    /// As [`ParticleSystem::create_view`].
    pub fn create_view(&self, device: &wgpu::Device, formats: TargetFormats) -> View {
        self.system.create_view(device, formats)
    }

    /// Starts on the pipelines that the view, with its fields as they are, needs to [draw](ParticleSystem::draw) there.
    pub fn expect_draw(&self, view: &mut View, targets: &Targets) {
        view.expect_draw(self.system.storage(), targets);
    }

    /// Waits for the system's own pipelines, and [seeks](ParticleSystem::seek) to `time`.
    pub fn finish(mut self, queue: &wgpu::Queue, time: f64) -> Result<ParticleSystem, Error> {
        self.system.simulation.finish_pipelines()?;
        self.trial.finish_pipelines()?;
        self.system.seek(queue, time)?;
        Ok(self.system)
    }
}

impl ParticleSystem {
    /// Validates the scene, allocates its particles and runs its prewarm, in submits of its own.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Result<Self, Error> {
        Self::starting_at(device, queue, scene, 0.0)
    }

    /// As [`new`](Self::new) and then [`seek`](Self::seek), without the work of getting to time 0 first.
    pub fn starting_at(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene, time: f64) -> Result<Self, Error> {
        Self::start(device, queue, scene)?.finish(queue, time)
    }

    /// The first half of that, which returns while other threads build its pipelines. Those of a view can then be built
    /// beside them, which shortens the wait for a first picture.
    pub fn start(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Result<StartingSystem, Error> {
        let (effects, simulation) = Effects::new(&Gpu::new(device, Some(queue)), scene)?;
        let trial = start_trial_pipelines(&effects.storage_in_use().library);
        Ok(StartingSystem { system: Self { effects, simulation }, trial })
    }

    /// Makes what one camera needs to draw the particles. `device` is the one that the system was made on.
    pub fn create_view(&self, device: &wgpu::Device, formats: TargetFormats) -> View {
        debug_assert_eq!(device, &self.storage().gpu().device, "a view lives on its system's device");
        View::new(self.storage(), formats, &self.effects.views)
    }

    /// Moves time on by `dt` seconds, in as many fixed steps as that takes. Call it once for each submit.
    ///
    /// No time is dropped, so a host that can stall should cap `dt`.
    pub fn simulate(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, dt: f32) {
        let steps = self.effects.start_frame(&mut self.simulation, queue, encoder, dt);
        self.simulation.record(queue, encoder, &steps);
    }

    /// Jumps the main scene to any time, at the cost of at most one lifetime of steps. It submits them itself, and may wait.
    ///
    /// Where particles feel each other it takes every step on the way, and going back starts again from the first.
    pub fn seek(&mut self, queue: &wgpu::Queue, time: f64) -> Result<(), Error> {
        self.scene().seek(time)?;
        self.catch_up(queue)
    }

    /// Takes now the steps that an [`edit`](Self::edit) or a seek has left to the next frame, in submits that are each too
    /// short to make a driver reset the GPU. It may wait.
    pub fn catch_up(&mut self, queue: &wgpu::Queue) -> Result<(), Error> {
        let mut encoder = self.storage().gpu().encoder("seek");
        let steps = self.effects.start_frame(&mut self.simulation, queue, &mut encoder, 0.0);
        queue.submit([encoder.finish()]);
        self.simulation.submit(queue, &steps)
    }

    /// The main scene's seconds since the end of its prewarm.
    pub fn time(&self) -> f64 {
        self.effects.time()
    }

    /// The main scene's camera at that time.
    pub fn viewpoint(&self) -> Viewpoint {
        let viewpoint = self.storage().library.main_scene().camera_at(self.time());
        let origin = self.effects.world.scene_origin.as_vec3();
        Viewpoint { position: origin + viewpoint.position, target: origin + viewpoint.target, ..viewpoint }
    }

    /// Has emitters with `follow = "camera"` follow this position from the next step on, or with `None` their scene's camera.
    pub fn set_focus(&mut self, focus: Option<Vec3>) -> Result<(), Error> {
        self.effects.focus = focus.map(|point| Transform::at(point).checked()).transpose()?.map(|it| it.position);
        Ok(())
    }

    fn storage(&self) -> &Arc<Storage> {
        self.effects.storage_in_use()
    }

    /// Readies a scene's emitters, forces, colliders and parameters for [`spawn`](Self::spawn).
    ///
    /// This builds its pipelines, and each view builds its own in the next frame. Nothing done with it later builds any.
    pub fn load_effect(&mut self, scene: &Scene) -> Result<Effect, Error> {
        self.effects.load(&mut self.simulation, scene)
    }

    /// As [`load_effect`](Self::load_effect), but it returns at once, and other threads do the work.
    ///
    /// They also build what each view needs that has drawn a frame. Spawn it once it [is ready](Self::is_ready).
    pub fn start_loading(&mut self, scene: impl Into<Arc<Scene>>) -> Effect {
        self.effects.start_loading(&mut self.simulation, scene.into())
    }

    /// As [`edit`](Self::edit), but it returns at once. The old scene plays on until the new one [is ready](Self::is_ready).
    pub fn start_editing(&mut self, effect: Effect, scene: impl Into<Arc<Scene>>) -> Result<(), Error> {
        self.effects.start_editing(&mut self.simulation, effect, scene.into())
    }

    /// Whether the load and all edits of an effect are done. It never waits.
    ///
    /// If one has failed, it returns that error, once. The effect is then as it was before.
    pub fn is_ready(&mut self, effect: Effect) -> Result<bool, Error> {
        self.effects.is_ready(&mut self.simulation, effect)
    }

    /// Whether any spawn of an effect is [unfinished](Self::is_unfinished).
    pub fn is_playing(&self, effect: Effect) -> bool {
        self.effects.is_playing(effect)
    }

    /// Whether a spawned effect may still have particles, even if it has been removed.
    pub fn is_unfinished(&self, handle: Handle) -> bool {
        self.effects.is_unfinished(handle)
    }

    /// Ends a spawned effect at once, particles and all, even if it has been removed.
    pub fn discard(&mut self, handle: Handle) {
        self.effects.discard(handle);
    }

    /// Ends an effect wherever it is playing, particles and all. Its memory is freed in the background.
    pub fn unload_effect(&mut self, effect: Effect) -> Result<(), Error> {
        self.effects.unload(effect)
    }

    /// Lets effects sleep while none of these cameras can see them, or with `None` wakes them all. Call it in each frame.
    ///
    /// The cameras measure from the world's origin. An effect that is asleep costs next to nothing. One that comes into
    /// view all at once shows some frames late, as if it had never stopped.
    pub fn sleep_unless_seen_by(&mut self, cameras: Option<&[Camera]>) {
        self.effects.set_watchers(cameras);
    }

    /// Sets the velocity of the air, for forces of the type `host_wind`.
    pub fn set_wind(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.effects.world.set_wind(velocity)
    }

    /// Replaces the solids that colliders of the type `host` stand for, up to
    /// [`limits::HOST_COLLIDERS`](crate::scene::limits::HOST_COLLIDERS).
    pub fn set_colliders(&mut self, colliders: &[HostCollider]) -> Result<(), Error> {
        self.effects.world.set_colliders(colliders)
    }

    /// Adds `offset` to the position of all that the system has, the main scene included, for a host that moves its
    /// world's origin. Nothing is swept or stretched by it. The first use builds a pipeline.
    pub fn shift_world(&mut self, offset: Vec3) -> Result<(), Error> {
        self.effects.shift(&mut self.simulation, offset)
    }

    /// Takes the deaths and impacts since the last call, as part of `encoder`. `then` runs in a later submit or poll,
    /// and nothing waits. If no emitter has `events`, it runs at once and nothing is read.
    pub fn read_events_later(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        then: impl FnOnce(Result<Events, Error>) + Send + 'static,
    ) {
        self.effects.read_events_later(&self.simulation, encoder, then);
    }

    /// Builds now what the first move or burst of the main scene would. Loading an effect does so too.
    pub fn expect_changes(&mut self) -> Result<(), Error> {
        self.effects.make_dynamic(&mut self.simulation)
    }

    /// Plays an effect at a place, until it is [removed](Control::remove). The next picture shows its time 0.
    pub fn spawn(&mut self, effect: Effect, transform: impl Into<Transform>) -> Result<Handle, Error> {
        self.effects.spawn(&mut self.simulation, effect, transform.into(), false)
    }

    /// As [`spawn`](Self::spawn), but it removes itself after its last birth.
    pub fn spawn_once(&mut self, effect: Effect, transform: impl Into<Transform>) -> Result<Handle, Error> {
        self.effects.spawn(&mut self.simulation, effect, transform.into(), true)
    }

    /// Controls an effect, unless it has been removed or has finished.
    pub fn effect(&mut self, handle: Handle) -> Option<Control<'_>> {
        self.effects.control(&mut self.simulation, handle)
    }

    /// Controls the main scene.
    pub fn scene(&mut self) -> Control<'_> {
        self.effects.control(&mut self.simulation, Handle::SCENE).expect("the main scene never leaves")
    }

    /// Replaces an effect's scene, wherever it is playing. If it fails, the old one plays on.
    ///
    /// Live particles carry on under the new values, unless the change is to how many there are or how long they
    /// live. Then the next frame replays them up to the same time, or starts again if they feel each other.
    pub fn edit(&mut self, effect: Effect, scene: &Scene) -> Result<(), Error> {
        self.effects.edit(&mut self.simulation, effect, scene)
    }

    /// Pulls every particle towards a ray in the steps to come, or with `None` stops. The first use builds a pipeline.
    pub fn stir(&mut self, stir: Option<Stir>) -> Result<(), Error> {
        let host_inputs = self.simulation.host_inputs().with_stir(stir)?;
        self.simulation.set_host_inputs(host_inputs)
    }

    /// Gives colliders of the type `depth` a texture to use, and the camera that drew it. Call it when either changes.
    ///
    /// The steps read it as it is when they run, so draw the host's geometry before [`simulate`](Self::simulate), and
    /// the particles after. The texture needs `TEXTURE_BINDING`. The first one builds a pipeline.
    pub fn collide_with_depth(&mut self, depth: Option<(&wgpu::Texture, &Camera)>) -> Result<(), Error> {
        let depth = depth.map(|(texture, camera)| (texture, camera.for_collisions()));
        let host_inputs = self.simulation.host_inputs().with_depth(depth)?;
        self.simulation.set_host_inputs(host_inputs)
    }

    /// Decides, on the GPU, what [`render`](Self::render) will draw. The CPU never sees the counts.
    pub fn prepare(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, view: &mut View, camera: &Camera) {
        view.prepare(self.storage(), &self.effects.playing, queue, encoder, camera);
    }

    /// Records the indirect draws in the host's pass, which should hold its opaque geometry already.
    ///
    /// # Panics
    ///
    /// If the view was never [prepared](Self::prepare), or has been given to [`draw`](Self::draw) since.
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
        view.draw(self.storage(), &self.effects.playing, queue, encoder, camera, targets);
    }

    /// Shows from another camera what the view's last [`draw`](Self::draw) gave to the indirect draws, and so what it
    /// culled. That must have used [`Raster::Hardware`](crate::Raster::Hardware), and the targets need clearing between.
    pub fn draw_again(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        onlooker: &Camera,
        targets: &Targets,
    ) {
        view.draw_again(queue, encoder, onlooker, targets);
    }

    /// Has each later pass, of this system and its views, write its start and end to `timer`.
    pub fn set_timer(&mut self, timer: Option<&GpuTimer>) {
        self.storage().gpu().set_timer(timer);
    }

    /// How many particles are alive after all that has been submitted. It submits and waits.
    pub fn count_alive(&self, queue: &wgpu::Queue) -> Result<u64, Error> {
        inspect::count_alive(self.storage(), queue)
    }

    /// Those particles, sorted by effect, emitter and id. It submits and waits.
    pub fn read_particles(&self, queue: &wgpu::Queue) -> Result<Vec<Particle>, Error> {
        self.effects.read_particles(queue)
    }

    /// The caps that have changed particles since the last load or edit, or the first move or burst. It submits and waits.
    pub fn read_overruns(&self, queue: &wgpu::Queue) -> Result<Vec<Overrun>, Error> {
        read_now(self.storage().gpu(), queue, |encoder, reply| self.read_overruns_later(encoder, reply))
    }

    /// As [`read_overruns`](Self::read_overruns), as part of `encoder`. `then` runs in a later submit or poll, and
    /// nothing waits.
    pub fn read_overruns_later(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        then: impl FnOnce(Result<Vec<Overrun>, Error>) + Send + 'static,
    ) {
        read_overruns(self.storage(), encoder, then);
    }

    /// How full the grid of neighbours has been since its buffers were last made, if there is one. It submits and waits.
    pub fn read_crowding(&self, queue: &wgpu::Queue) -> Result<Option<Crowding>, Error> {
        let neighbors = self.simulation.neighbors.as_ref();
        neighbors.map(|neighbors| neighbors.read_crowding(self.storage(), queue)).transpose()
    }

    /// Bytes of GPU memory for the particles and the scene's tables. Meshes and views come on top.
    pub fn particle_bytes(&self) -> u64 {
        self.storage().bytes() + self.simulation.bytes()
    }

    /// Bytes of GPU memory for the meshes and their levels of detail.
    pub fn mesh_bytes(&self) -> u64 {
        self.storage().library.geometry.bytes()
    }
}
