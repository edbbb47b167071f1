//! Particles as a host reads them back.

use glam::Vec3;

use super::{Effects, handles::Handle};
use crate::{
    assets::color::Color,
    error::Error,
    simulate::inspect::{ParticleRecord, read_records},
};

/// One live particle, at the moment of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// The effect that it is part of.
    pub effect: Handle,
    /// Its emitter's place in that effect's scene, counting copies.
    pub emitter: u32,
    /// Unique in that emitter, and the same for its whole life. Without parents, it is its birth number.
    pub id: u64,
    /// In metres.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// Seconds since its birth.
    pub age: f32,
    /// Seconds from its birth to its death.
    pub lifetime: f32,
    /// A quad's edge, or the diameter of a mesh's bounding sphere.
    pub size: f32,
    /// Before lighting. An opaque particle's alpha is 1.
    pub color: Color,
}

impl Effects {
    /// It submits and waits.
    pub fn read_particles(&self, queue: &wgpu::Queue) -> Result<Vec<Particle>, Error> {
        let mut particles = Vec::new();
        read_records(self.storage_in_use(), queue, |record| particles.extend(self.particle_from(record)))?;
        particles.sort_unstable_by_key(|particle| (particle.effect, particle.emitter, particle.id));
        Ok(particles)
    }

    /// `None` if its ring has been let go since the last frame.
    fn particle_from(&self, record: ParticleRecord) -> Option<Particle> {
        let ring = self.rings.get(record.ring)?;
        let birth = u64::from(record.birth.x) | u64::from(record.birth.y) << 32;
        Some(Particle {
            effect: self.instances[ring.owner.handle.x as usize].as_ref()?.handle,
            emitter: ring.spec.number,
            id: birth.wrapping_mul(ring.spec.id_step).wrapping_add(ring.spec.id_offset),
            position: record.position,
            velocity: record.velocity,
            age: record.age,
            lifetime: record.lifetime,
            size: record.size,
            color: Color(record.color),
        })
    }
}
