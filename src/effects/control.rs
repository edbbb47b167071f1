//! What a host can do to one effect while it plays.

use super::{
    Effects, Handle,
    instance::EffectInstance,
    spawn_queue::{Copy, SpawnKind},
};
use crate::{
    compile::effect::FIRST_ID_FROM_CODE,
    error::{Error, problem::no_emitter_named},
    scene::{Parameter, limits, transform::Transform},
    storage::rings::RingAllocator,
};

/// One effect that is playing, from [`ParticleSystem::effect`](crate::ParticleSystem::effect).
///
/// Each change takes effect in the next [`simulate`](crate::ParticleSystem::simulate), and leaves all other
/// effects' particles as they are. Whatever can fail for want of memory changes nothing when it does.
pub struct Control<'a> {
    effects: &'a mut Effects,
    handle: Handle,
}

/// Births for one copy of one emitter.
struct Request {
    copy: Copy,
    order: SpawnKind,
    count: u64,
}

impl<'a> Control<'a> {
    pub(super) fn new(effects: &'a mut Effects, handle: Handle) -> Self {
        Self { effects, handle }
    }

    fn playing(&self) -> &EffectInstance {
        self.effects.playing[self.handle.index as usize].as_ref().expect("a control borrows its effect")
    }

    fn parts(&mut self) -> (&mut EffectInstance, &mut RingAllocator) {
        let Effects { playing, rings, .. } = &mut *self.effects;
        (playing[self.handle.index as usize].as_mut().expect("a control borrows its effect"), rings)
    }

    /// Where it was last put.
    pub fn transform(&self) -> Transform {
        self.playing().transform()
    }

    /// Seconds since the end of its prewarm.
    pub fn time(&self) -> f64 {
        self.playing().clock.time()
    }

    /// Has it travel there during the next frame. Births are spread along the way, and rates by distance count it.
    pub fn move_to(&mut self, transform: impl Into<Transform>) -> Result<(), Error> {
        let end = transform.into().checked()?;
        if self.playing().is_paused {
            return self.teleport(end);
        }
        self.effects.make_dynamic()?;
        let travel = end.position - self.transform().position;
        if !self.playing().compiled.travellers.is_empty() {
            self.travel(end, travel)?;
        }
        self.parts().0.move_to(end);
        Ok(())
    }

    fn travel(&mut self, end: Transform, travel: glam::Vec3) -> Result<(), Error> {
        let (compiled, moment) = (self.playing().compiled.clone(), self.playing().clock.seconds());
        let mut owed = self.playing().owed.clone();
        owed.resize(compiled.travellers.len(), 0.5);
        let mut requests = Vec::new();
        for (owed, &index) in owed.iter_mut().zip(&compiled.travellers) {
            let (emitter, births) = (&compiled.scene.emitters[index], &compiled.census.births[index]);
            if self.playing().is_removed() || !(births.start..births.end).contains(&moment) {
                continue;
            }
            let gained = f64::from(travel.length() / end.scale) * emitter.rate_by_distance;
            let count = (*owed + gained) as u64;
            *owed = (*owed + gained).fract();
            let order =
                SpawnKind::Along { end, travel, after_last: (*owed / gained) as f32, spacing: gained.recip() as f32 };
            requests.extend((0..emitter.copies).map(|copy| Request { copy: (index, copy), order, count }));
        }
        self.order(requests)?;
        self.parts().0.owed = owed;
        Ok(())
    }

    /// Puts it there at once, with no births along the way. Particles in local space come along.
    pub fn teleport(&mut self, transform: impl Into<Transform>) -> Result<(), Error> {
        let transform = transform.into().checked()?;
        self.effects.make_dynamic()?;
        self.parts().0.teleport(transform);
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

    fn fire(&mut self, name: &str, count: u32, order: SpawnKind) -> Result<(), Error> {
        let compiled = self.playing().compiled.clone();
        let names = || compiled.scene.emitters.iter().map(|emitter| emitter.name.as_str());
        let indices =
            compiled.emitters_by_name.get(name).ok_or_else(|| Error::Argument(no_emitter_named(name, names())))?;
        self.effects.make_dynamic()?;
        let requests = indices.iter().flat_map(|&index| {
            let copies = if matches!(order, SpawnKind::At(_)) { 1 } else { compiled.scene.emitters[index].copies };
            (0..copies).map(move |copy| Request { copy: (index, copy), order, count: count.into() })
        });
        self.order(requests.collect())
    }

    /// Makes room for all of them before it takes any, so that a failure changes nothing.
    fn order(&mut self, mut requests: Vec<Request>) -> Result<(), Error> {
        requests.retain(|request| request.count > 0);
        let (playing, rings) = self.parts();
        let mut rings_made = playing.rings_made_for_code;
        let mut families = Vec::new();
        for &Request { copy, count, .. } in &requests {
            let capacity = playing.compiled.scene.emitters[copy.0].capacity;
            let Some(room) = playing.spawn_queue_of(copy.0).room_wanted(copy, count, capacity) else { continue };
            let mut specs = playing.compiled.rings_for_code(copy.0, copy.1, room);
            for spec in &mut specs {
                spec.id_offset = FIRST_ID_FROM_CODE | rings_made << 40;
                rings_made += 1;
            }
            families.push((copy, playing.add_rings_for_code(copy, &specs, rings), room));
        }

        let rows: Vec<u32> = families.iter().flat_map(|(_, rows, _)| rows).copied().collect();
        let request_count = self.effects.requests + requests.len();
        self.effects.rings.admit(&rows, self.effects.playing.len(), request_count)?;

        self.effects.requests = request_count;
        let playing = self.parts().0;
        playing.rings_made_for_code = rings_made;
        for (copy, rows, room) in families {
            *playing.families_made.entry(copy).or_default() += 1;
            playing.spawn_queue_of(copy.0).add_family(copy, rows, room);
        }
        for Request { copy, order, count } in requests {
            playing.spawn_queue_of(copy.0).place(copy, order, count);
        }
        Ok(())
    }

    /// Changes one of its scene's `[parameters]`, for this effect alone. Nothing is compiled again.
    pub fn set_parameter(&mut self, name: &str, value: impl Into<Parameter>) -> Result<(), Error> {
        let (playing, (kind, _, vector)) = (self.parts().0, value.into().parts());
        let declared = playing.compiled.scene.parameters.iter().enumerate().find(|(_, (known, _))| *known == name);
        let (index, (_, old)) =
            declared.ok_or_else(|| Error::Argument(format!("`{name}` is not in the scene's [parameters]")))?;
        if old.parts().0 != kind || !limits::are_modest(vector.as_ref()) {
            return Err(Error::Argument(format!("parameter `{name}` needs a finite {}", old.parts().0)));
        }
        playing.parameters[index] = vector;
        self.effects.parameters_changed = true;
        Ok(())
    }

    /// Stops its clock, or lets it run again. Its particles are still drawn.
    pub fn set_paused(&mut self, paused: bool) {
        self.parts().0.is_paused = paused;
    }

    /// Takes it back to time 0, and drops the particles that code fired from it.
    pub fn restart(&mut self) {
        let (playing, rings) = self.parts();
        playing.restart(rings);
    }

    /// Makes `time` the moment of its next picture. That frame takes up to one lifetime of steps.
    ///
    /// Going back drops the particles that code fired from it, and replays the rest where it stands now.
    pub fn seek(&mut self, time: f64) -> Result<(), Error> {
        let (playing, rings) = self.parts();
        playing.set_clock(playing.clock.at(time)?, rings);
        Ok(())
    }

    /// Ends its births. Its particles live out their lives, their sub-emitters included, and then its memory is free.
    ///
    /// The main scene keeps its handle, and a restart or a seek starts it again.
    pub fn remove(mut self) {
        self.parts().0.stop_births();
    }
}
