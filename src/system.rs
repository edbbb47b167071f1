//! The particle system, as a host sees it.

use std::sync::Arc;

use glam::Vec3;

use crate::{
    effects::{Control, Effect, Effects, Handle},
    error::Error,
    gpu::{
        Gpu, GpuTimer, read_now,
        targets::{TargetFormats, Targets},
    },
    render::{camera::Camera, view::View},
    scene::{Scene, limits::are_modest, transform::Transform},
    simulate::{
        host_inputs::Stir,
        inspect::{self, Particle},
        neighbors::Crowding,
        overruns::{Overrun, read_overruns},
    },
    storage::Storage,
};

/// A scene, and the effects spawned in it, running on the GPU.
///
/// The host owns the device, the queue and the encoder. The methods of a frame ([`simulate`](Self::simulate),
/// [`prepare`](Self::prepare), [`render`](Self::render) and [`draw`](Self::draw)) never submit, poll or wait.
pub struct ParticleSystem {
    effects: Effects,
}

impl ParticleSystem {
    /// Validates the scene, allocates its particles and runs its prewarm, in submits of its own.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Result<Self, Error> {
        Self::starting_at(device, queue, scene, 0.0)
    }

    /// As [`new`](Self::new) and then [`seek`](Self::seek), without the work of getting to time 0 first.
    pub fn starting_at(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene, time: f64) -> Result<Self, Error> {
        let mut system = Self { effects: Effects::new(&Gpu::new(device, Some(queue)), scene)? };
        system.seek(queue, time)?;
        Ok(system)
    }

    /// Makes what one camera needs to draw the particles. `device` is the one that the system was made on.
    pub fn create_view(&self, device: &wgpu::Device, formats: TargetFormats) -> View {
        debug_assert_eq!(device, &self.storage().gpu().device, "a view lives on its system's device");
        View::new(self.storage().clone(), formats, Default::default())
    }

    /// Moves time on by `dt` seconds, in as many fixed steps as that takes. Call it once for each submit.
    ///
    /// No time is dropped, so a host that can stall should cap `dt`.
    pub fn simulate(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, dt: f32) {
        let steps = self.effects.cue(queue, encoder, dt);
        self.effects.rings.simulation().record(steps, self.storage(), encoder);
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
        let steps = self.effects.cue(queue, &mut encoder, 0.0);
        queue.submit([encoder.finish()]);
        self.effects.rings.simulation().submit(steps, self.storage(), queue)
    }

    /// The main scene's seconds since the end of its prewarm.
    pub fn time(&self) -> f64 {
        self.effects.main().clock.time()
    }

    fn storage(&self) -> &Arc<Storage> {
        self.effects.rings.storage_in_use()
    }

    /// Readies a scene's emitters, forces, colliders and parameters for [`spawn`](Self::spawn).
    ///
    /// This builds its pipelines, and each view builds its own in the next frame. Nothing done with it later builds any.
    pub fn load_effect(&mut self, scene: &Scene) -> Result<Effect, Error> {
        self.effects.load(scene)
    }

    /// Builds now what the first move or burst of the main scene would. Loading an effect does so too.
    pub fn expect_changes(&mut self) -> Result<(), Error> {
        self.effects.make_dynamic()
    }

    /// Plays an effect at a place, until it is [removed](Control::remove). The next picture shows its time 0.
    pub fn spawn(&mut self, effect: Effect, transform: impl Into<Transform>) -> Result<Handle, Error> {
        self.effects.spawn(effect, transform.into(), false)
    }

    /// As [`spawn`](Self::spawn), but it removes itself after its last birth.
    pub fn spawn_once(&mut self, effect: Effect, transform: impl Into<Transform>) -> Result<Handle, Error> {
        self.effects.spawn(effect, transform.into(), true)
    }

    /// Controls an effect, unless it has been removed or has finished.
    pub fn effect(&mut self, handle: Handle) -> Option<Control<'_>> {
        self.effects.control(handle)
    }

    /// Controls the main scene.
    pub fn scene(&mut self) -> Control<'_> {
        self.effects.control(Handle::SCENE).expect("the main scene never leaves")
    }

    /// Replaces an effect's scene, wherever it is playing. If it fails, the old one plays on.
    ///
    /// Live particles carry on under the new values, unless the change is to how many there are or how long they
    /// live. Then the next frame replays them up to the same time, or starts again if they feel each other.
    pub fn edit(&mut self, effect: Effect, scene: &Scene) -> Result<(), Error> {
        self.effects.edit(effect, scene)
    }

    /// Pulls every particle towards a ray in the steps to come, or with `None` stops. The first use builds a pipeline.
    pub fn stir(&mut self, stir: Option<Stir>) -> Result<(), Error> {
        let is_sound = |it: Stir| {
            let numbers = [it.origin, it.direction, Vec3::new(it.radius, it.strength, 0.0)];
            are_modest(bytemuck::cast_slice(&numbers)) && it.radius > 0.0 && it.direction.try_normalize().is_some()
        };
        if !stir.is_none_or(is_sound) {
            return Err(Error::Argument("a stir needs finite numbers, a direction and a radius above 0".to_owned()));
        }
        self.effects.rings.change_host_inputs(|host_inputs| host_inputs.set_stir(stir))
    }

    /// Gives colliders of the type `depth` a texture to use, and the camera that drew it. Call it when either changes.
    ///
    /// The steps read it as it is when they run, so draw the host's geometry before [`simulate`](Self::simulate), and
    /// the particles after. The texture needs `TEXTURE_BINDING`. The first one builds a pipeline.
    pub fn collide_with_depth(&mut self, depth: Option<(&wgpu::Texture, &Camera)>) -> Result<(), Error> {
        let is_readable = |it: &wgpu::Texture| {
            it.format().has_depth_aspect() && it.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
        };
        if !depth.is_none_or(|(texture, _)| is_readable(texture)) {
            return Err(Error::Argument(
                "particles can collide only with a depth texture that has TEXTURE_BINDING".to_owned(),
            ));
        }
        self.effects.rings.change_host_inputs(|host_inputs| host_inputs.set_depth(depth))
    }

    /// Decides, on the GPU, what [`render`](Self::render) will draw. The CPU never sees the counts.
    pub fn prepare(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, view: &mut View, camera: &Camera) {
        view.prepare(self.storage(), queue, encoder, camera);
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
        view.draw(self.storage(), queue, encoder, camera, targets);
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
        inspect::read_particles(&self.effects.rings, queue)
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

    /// How full the grid of neighbours has been since the scene was loaded, if it has one. It submits and waits.
    pub fn read_crowding(&self, queue: &wgpu::Queue) -> Result<Option<Crowding>, Error> {
        let neighbors = self.effects.rings.simulation().neighbors.as_ref();
        neighbors.map(|neighbors| neighbors.read_crowding(self.storage(), queue)).transpose()
    }

    /// Bytes of GPU memory for the particles and the scene's tables. Meshes and views come on top.
    pub fn particle_bytes(&self) -> u64 {
        self.storage().bytes()
    }

    /// Bytes of GPU memory for the meshes and their levels of detail.
    pub fn mesh_bytes(&self) -> u64 {
        self.storage().geometry().memory.bytes()
    }
}
