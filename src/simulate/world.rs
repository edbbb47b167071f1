//! What the host sets for all effects at the cost of a few rows: its wind, its colliders, and where the origin has gone.

use glam::{DVec3, Quat, Vec3, Vec4};

use crate::{
    error::Error,
    scene::{
        Solid,
        limits::{self, are_modest},
        transform::Transform,
    },
    storage::{buffers::Storage, rows::WorldRows},
};

/// A solid that the host moves, as it is at the moment of the next picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostCollider {
    /// About its centre.
    pub shape: HostShape,
    /// Of its centre.
    pub position: Vec3,
    /// About its centre.
    pub rotation: Quat,
    /// In metres a second. It is swept by this, and passes it on.
    pub velocity: Vec3,
    /// The axis that it turns about, by the vector's length in radians a second.
    pub spin: Vec3,
}

/// The shape of a [`HostCollider`]. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostShape {
    /// A ball of this radius.
    Sphere(f32),
    /// A box with edges of these lengths.
    Box(Vec3),
    /// All that is near a line along Y.
    Capsule {
        /// From that line.
        radius: f32,
        /// Of that line.
        length: f32,
    },
    /// All that is below Y = 0.
    Plane,
}

impl HostCollider {
    /// Upright, and at rest.
    pub fn new(shape: HostShape, position: Vec3) -> Self {
        Self { shape, position, rotation: Quat::IDENTITY, velocity: Vec3::ZERO, spin: Vec3::ZERO }
    }

    fn state(&self) -> Result<[Vec4; 4], Error> {
        let Transform { rotation, position, .. } =
            Transform { rotation: self.rotation, ..self.position.into() }.checked()?;
        let lengths = match self.shape {
            HostShape::Sphere(radius) => Vec3::splat(radius),
            HostShape::Box(size) => size,
            HostShape::Capsule { radius, length } => Vec3::new(radius, length, 0.0),
            HostShape::Plane => Vec3::ZERO,
        };
        let are_finite = [lengths, self.velocity, self.spin].iter().all(|vector| are_modest(vector.as_ref()));
        if !are_finite || lengths.min_element() < 0.0 {
            return Err(Error::Argument(format!("{self:?} needs finite numbers, and no length below 0")));
        }
        Ok([rotation.into(), position.extend(1.0), self.velocity.extend(0.0), self.spin.extend(0.0)])
    }
}

impl HostShape {
    fn solid(self) -> Solid {
        let center = Vec3::ZERO;
        match self {
            Self::Sphere(radius) => Solid::Sphere { center, radius, inside: false },
            Self::Box(size) => Solid::Box { center, size, rotation: Vec3::ZERO, inside: false },
            Self::Capsule { radius, length } => {
                let end = Vec3::Y * length / 2.0;
                Solid::Capsule { start: -end, end, radius, inside: false }
            }
            Self::Plane => Solid::Plane { point: center, normal: Vec3::Y },
        }
    }
}

#[derive(Default)]
pub(crate) struct World {
    rows: WorldRows,
    shapes: Vec<HostShape>,
    pub scene_origin: DVec3,
    /// As the GPU has them.
    uploaded: (WorldRows, Vec<HostShape>),
}

impl World {
    pub fn set_wind(&mut self, velocity: Vec3) -> Result<(), Error> {
        if !are_modest(velocity.as_ref()) {
            return Err(Error::Argument(format!("a wind of {velocity} is not finite")));
        }
        self.rows.wind = velocity.extend(0.0);
        Ok(())
    }

    pub fn set_colliders(&mut self, colliders: &[HostCollider]) -> Result<(), Error> {
        if colliders.len() > limits::HOST_COLLIDERS {
            let message =
                format!("there are {} colliders, and the limit is {}", colliders.len(), limits::HOST_COLLIDERS);
            return Err(Error::Argument(message));
        }
        let mut states = WorldRows::default().colliders;
        for (state, collider) in states.iter_mut().zip(colliders) {
            *state = collider.state()?;
        }
        self.rows.colliders = states;
        self.shapes = colliders.iter().map(|collider| collider.shape).collect();
        Ok(())
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.scene_origin += offset.as_dvec3();
        self.rows.scene_origin = self.scene_origin.as_vec3().extend(0.0);
        for [_, position, ..] in &mut self.rows.colliders {
            *position += offset.extend(0.0);
        }
    }

    pub fn upload(&mut self, queue: &wgpu::Queue, storage: &Storage, is_new_storage: bool) {
        if is_new_storage || self.rows != self.uploaded.0 {
            storage.write_world(queue, &self.rows);
            self.uploaded.0 = self.rows;
        }
        if (is_new_storage || self.shapes != self.uploaded.1) && !self.shapes.is_empty() {
            for &(offset, first) in &storage.library.tables.host_colliders {
                let row = |(shape, number): (&HostShape, u32)| first.for_the_host(number, &shape.solid());
                let rows: Vec<_> = self.shapes.iter().zip(0..).map(row).collect();
                storage.patch_tables(queue, offset, bytemuck::cast_slice(&rows));
            }
        }
        self.uploaded.1.clone_from(&self.shapes);
    }
}
