//! What a host can do to one effect while it plays.

use glam::{Vec3, Vec4};

use super::{
    Effects,
    bounds::UNBOUNDED,
    handles::Handle,
    instance::EffectInstance,
    spawn_queue::{EmitterCopy, SpawnKind},
};
use crate::{
    compile::ring_specs::FIRST_ID_FROM_CODE,
    error::{Error, problem::no_emitter_named},
    scene::{Color, Parameter, limits, transform::Transform},
    simulate::{host_meshes::HostMesh, step::Simulation},
    storage::rings::RingAllocator,
};

/// One effect that is playing, from [`ParticleSystem::effect`](crate::ParticleSystem::effect).
///
/// Each change takes effect in the next [`simulate`](crate::ParticleSystem::simulate), and leaves all other
/// effects' particles as they are. Whatever can fail for want of memory changes nothing when it does.
pub struct Control<'a> {
    effects: &'a mut Effects,
    simulation: &'a mut Simulation,
    handle: Handle,
}

/// Births for one copy of one emitter.
struct Births {
    copy: EmitterCopy,
    kind: SpawnKind,
    count: u64,
}

impl Births {
    fn for_copies(emitter: usize, copies: u32, kind: SpawnKind, count: u64) -> impl Iterator<Item = Self> {
        (0..copies).map(move |copy| Self { copy: EmitterCopy { emitter, copy }, kind, count })
    }
}

impl<'a> Control<'a> {
    pub(super) fn new(effects: &'a mut Effects, simulation: &'a mut Simulation, handle: Handle) -> Self {
        Self { effects, simulation, handle }
    }

    fn instance(&self) -> &EffectInstance {
        self.effects.instances[self.handle.index as usize].as_ref().expect("a control borrows its effect")
    }

    fn instance_mut(&mut self) -> &mut EffectInstance {
        self.instance_and_rings().0
    }

    fn instance_and_rings(&mut self) -> (&mut EffectInstance, &mut RingAllocator) {
        let Effects { instances, rings, .. } = &mut *self.effects;
        (instances[self.handle.index as usize].as_mut().expect("a control borrows its effect"), rings)
    }

    /// Readies it for a change that a replay would not repeat.
    fn make_changeable(&mut self) -> Result<(), Error> {
        self.effects.make_dynamic(self.simulation)?;
        self.instance_mut().is_waking = false;
        self.effects.wake(self.simulation, self.handle.index as usize)
    }

    /// Where it was last put.
    pub fn transform(&self) -> Transform {
        self.instance().transform()
    }

    /// Seconds since the end of its prewarm.
    pub fn time(&self) -> f64 {
        self.instance().clock.time()
    }

    /// Has it travel there during the next frame. Births are spread along the way, and rates by distance count it.
    pub fn move_to(&mut self, transform: impl Into<Transform>) -> Result<(), Error> {
        let end = transform.into().checked()?;
        if end == self.transform() && self.handle != Handle::SCENE {
            return Ok(());
        }
        if self.instance().is_paused {
            return self.teleport(end);
        }
        self.make_changeable()?;
        let travel = end.position - self.transform().position;
        if !self.instance().compiled.travellers.is_empty() {
            self.travel(end, travel)?;
        }
        self.instance_mut().move_to(end);
        Ok(())
    }

    /// Asks for the births of each emitter that has a rate by distance.
    fn travel(&mut self, end: Transform, travel: Vec3) -> Result<(), Error> {
        let instance = self.instance();
        let moment = instance.clock.seconds();
        let mut all_owed = instance.owed.clone();
        all_owed.resize(instance.compiled.travellers.len(), 0.5);
        let mut all_births = Vec::new();
        for (owed, &index) in all_owed.iter_mut().zip(&instance.compiled.travellers) {
            let emitter = &instance.compiled.scene.emitters[index];
            let schedule = &instance.compiled.census.births[index];
            if instance.is_removed() || !(schedule.start..schedule.end).contains(&moment) {
                continue;
            }
            let gained = f64::from(travel.length() / end.scale) * emitter.rate_by_distance;
            let count = (*owed + gained) as u64;
            *owed = (*owed + gained).fract();
            let after_last = (*owed / gained) as f32;
            let kind = SpawnKind::Along { end, travel, after_last, spacing: gained.recip() as f32 };
            all_births.extend(Births::for_copies(index, emitter.copies, kind, count));
        }
        self.queue(all_births)?;
        self.instance_mut().owed = all_owed;
        Ok(())
    }

    /// Puts it there at once, with no births along the way. Particles in local space come along.
    pub fn teleport(&mut self, transform: impl Into<Transform>) -> Result<(), Error> {
        let transform = transform.into().checked()?;
        self.make_changeable()?;
        self.instance_mut().teleport(transform);
        Ok(())
    }

    /// Fires `count` particles from each copy of the emitter with this name, where the effect was last put.
    /// The next picture shows their first moment.
    pub fn burst(&mut self, emitter: &str, count: u32) -> Result<(), Error> {
        self.fire(emitter, count, SpawnKind::AtEmitter(self.transform()))
    }

    /// As [`burst`](Self::burst), but from one copy that stands at `transform`, in the world's space.
    pub fn burst_at(&mut self, emitter: &str, count: u32, transform: impl Into<Transform>) -> Result<(), Error> {
        self.fire(emitter, count, SpawnKind::At(transform.into().checked()?))
    }

    fn fire(&mut self, name: &str, count: u32, kind: SpawnKind) -> Result<(), Error> {
        let compiled = self.instance().compiled.clone();
        let Some(indices) = compiled.emitters_by_name.get(name) else {
            let names = compiled.scene.emitters.iter().map(|emitter| emitter.name.as_str());
            return Err(Error::Argument(no_emitter_named(name, names)));
        };
        self.make_changeable()?;
        let mut all_births = Vec::new();
        for &emitter in indices {
            let copies = if matches!(kind, SpawnKind::At(_)) { 1 } else { compiled.scene.emitters[emitter].copies };
            all_births.extend(Births::for_copies(emitter, copies, kind, count.into()));
        }
        self.queue(all_births)?;
        let (SpawnKind::At(place) | SpawnKind::AtEmitter(place) | SpawnKind::Along { end: place, .. }) = kind;
        self.instance_mut().bounds.visit(place, 0.0);
        Ok(())
    }

    /// Makes room for all of them before it takes any, so that a failure changes nothing.
    fn queue(&mut self, mut all_births: Vec<Births>) -> Result<(), Error> {
        let (instance, rings) = self.instance_and_rings();
        all_births.retain(|births| births.count > 0 && instance.compiled.scene.emitters[births.copy.emitter].enabled);
        let mut rings_made = instance.rings_made_for_code;
        let mut new_families = Vec::new();
        for &Births { copy, count, .. } in &all_births {
            let capacity = instance.compiled.scene.emitters[copy.emitter].capacity;
            let Some(room) = instance.spawn_queue_of(copy.emitter).room_wanted(copy, count, capacity) else { continue };
            let mut specs = instance.compiled.rings_for_code(copy.emitter, copy.copy, room);
            for spec in &mut specs {
                spec.id_offset = FIRST_ID_FROM_CODE | rings_made << 40;
                rings_made += 1;
            }
            new_families.push((copy, instance.add_rings_for_code(copy, &specs, rings), room));
        }

        let rows: Vec<u32> = new_families.iter().flat_map(|(_, rows, _)| rows).copied().collect();
        let requests = self.effects.spawn_requests + all_births.len();
        self.effects.admit(self.simulation, &rows, requests)?;

        self.effects.spawn_requests = requests;
        let instance = self.instance_mut();
        instance.rings_made_for_code = rings_made;
        for (copy, rows, room) in new_families {
            *instance.families_made.entry(copy).or_default() += 1;
            instance.spawn_queue_of(copy.emitter).add_family(copy, rows, room);
        }
        for Births { copy, kind, count } in all_births {
            instance.spawn_queue_of(copy.emitter).push(copy, kind, count);
        }
        Ok(())
    }

    /// Changes one of its scene's `[parameters]`, for this effect alone. Nothing is compiled again, and no particle is lost.
    ///
    /// A rate or a lifetime that this raises makes its own room, which can fail for want of memory.
    pub fn set_parameter(&mut self, name: &str, value: impl Into<Parameter>) -> Result<(), Error> {
        let (wgsl_type, _, vector) = value.into().parts();
        let instance = self.instance_mut();
        let mut declared = instance.compiled.scene.parameters.iter().enumerate();
        let Some((index, (_, default))) = declared.find(|(_, (known, _))| *known == name) else {
            return Err(Error::Argument(format!("`{name}` is not in the scene's [parameters]")));
        };
        let (declared_type, ..) = default.parts();
        if declared_type != wgsl_type || !limits::are_modest(vector.as_ref()) {
            return Err(Error::Argument(format!("parameter `{name}` needs a finite {declared_type}")));
        }
        if vector == instance.parameters[index] {
            return Ok(());
        }
        if instance.compiled.is_steered && self.is_asleep() {
            self.make_changeable()?;
        }
        if vector.x > self.instance().compiled.bounds[index] {
            self.make_room_for(index, vector)?;
        }
        let instance = self.instance_mut();
        instance.parameters[index] = vector;
        instance.has_changed_course = instance.compiled.is_steered;
        instance.bounds.outdate();
        if instance.has_changed_course {
            instance.bounds.disturb();
        }
        self.effects.parameters_changed = true;
        Ok(())
    }

    /// Gives the births that are to come larger rings.
    fn make_room_for(&mut self, parameter: usize, value: Vec4) -> Result<(), Error> {
        let (instance, rings) = self.instance_and_rings();
        let mut parameters = instance.parameters.clone();
        parameters[parameter] = value;
        let larger = instance.compiled.with_room_for(&parameters)?;
        let successors = instance.add_larger_rings(&larger, rings);
        let rows: Vec<u32> = successors.iter().flat_map(|successor| &successor.rows).copied().collect();
        self.effects.admit(self.simulation, &rows, self.effects.spawn_requests)?;

        let (instance, rings) = self.instance_and_rings();
        instance.parameters = parameters;
        instance.grow_into(larger, successors, rings);
        Ok(())
    }

    /// Gives its emitters whose shape is `host` a mesh to bear particles on, or takes that away.
    ///
    /// Each `simulate` reads the mesh again. With `inherit_velocity`, particles take the velocity of their place on it.
    pub fn set_mesh(&mut self, mesh: Option<&HostMesh>) -> Result<(), Error> {
        let meshes = &mut self.effects.meshes;
        let Some(mesh) = mesh else {
            meshes.remove(self.handle.index);
            return Ok(());
        };
        meshes.set(self.handle.index, mesh)?;
        self.simulation.set_host_inputs(self.simulation.host_inputs().with_meshes(meshes))
    }

    /// Multiplies the colour that it is drawn in, and that of its lights. Opaque particles take no alpha.
    pub fn set_tint(&mut self, tint: Color) -> Result<(), Error> {
        if !limits::are_modest(tint.0.as_ref()) || tint.0.min_element() < 0.0 || tint.0.w > 1.0 {
            return Err(Error::Argument(format!(
                "a tint needs finite numbers from 0 up, and an alpha up to 1: {tint:?}"
            )));
        }
        self.effects.make_dynamic(self.simulation)?;
        self.instance_mut().tint = tint.0;
        Ok(())
    }

    /// Puts it in these layers, one for each bit. It starts in the first. See [`View::layers`](crate::View::layers).
    pub fn set_layers(&mut self, layers: u32) -> Result<(), Error> {
        self.effects.make_dynamic(self.simulation)?;
        self.instance_mut().layers = layers;
        Ok(())
    }

    /// Hides it from every view, with its lights and its shadows, or shows it again. It plays on meanwhile.
    pub fn set_visible(&mut self, visible: bool) -> Result<(), Error> {
        self.effects.make_dynamic(self.simulation)?;
        self.instance_mut().is_visible = visible;
        Ok(())
    }

    /// Has its clock run this many times as fast as the host's, from 0 to 100.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), Error> {
        if !(0.0..=100.0).contains(&speed) {
            return Err(Error::Argument(format!("a speed of {speed} is not from 0 to 100")));
        }
        self.instance_mut().speed = speed;
        Ok(())
    }

    /// The centre and the radius of a ball round all that it showed in the last frame, if that follows from its scene.
    pub fn bounds(&self) -> Option<(Vec3, f32)> {
        let ball = self.instance().bounds.ball;
        (ball.w < UNBOUNDED.w).then(|| (ball.truncate(), ball.w))
    }

    /// Whether it is out of sight and not simulated, or has yet to catch up since.
    pub fn is_asleep(&self) -> bool {
        self.instance().seat.is_none() || self.instance().is_waking
    }

    /// Whether it removes itself after its last birth, as [`spawn_once`](crate::ParticleSystem::spawn_once) has it do.
    pub fn set_removes_itself(&mut self, removes_itself: bool) {
        self.instance_mut().leaves_when_done = removes_itself;
    }

    /// Stops its clock, or lets it run again. Its particles are still drawn.
    pub fn set_paused(&mut self, paused: bool) {
        self.instance_mut().is_paused = paused;
    }

    /// Takes it back to time 0, and drops the particles that code fired from it.
    pub fn restart(&mut self) {
        let (instance, rings) = self.instance_and_rings();
        instance.restart(rings);
    }

    /// Makes `time` the moment of its next picture. That frame takes up to one lifetime of steps.
    ///
    /// Going back drops the particles that code fired from it, and replays the rest where it stands now.
    pub fn seek(&mut self, time: f64) -> Result<(), Error> {
        let (instance, rings) = self.instance_and_rings();
        instance.set_clock(instance.clock.at(time)?, rings);
        Ok(())
    }

    /// Ends its births. Its particles live out their lives, their sub-emitters included, and then its memory is free.
    ///
    /// The main scene keeps its handle, and a restart or a seek starts it again.
    pub fn remove(mut self) {
        self.instance_mut().stop_births();
    }
}
