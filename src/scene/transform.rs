//! Where an effect is.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::limits;
use crate::error::Error;

/// A scale, then a rotation, then a move.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Transform {
    /// Of any length but zero.
    pub rotation: Quat,
    /// In metres.
    pub position: Vec3,
    /// Multiplies an effect's lengths, speeds and forces. Above 0.
    pub scale: f32,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// Only a move.
    pub const fn at(position: Vec3) -> Self {
        Self { rotation: Quat::IDENTITY, position, scale: 1.0 }
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        let is_sound = limits::are_modest(self.position.as_ref())
            && (1e-6..=limits::MAGNITUDE as f32).contains(&self.scale)
            && self.rotation.length_squared().is_normal();
        let sound = is_sound.then(|| Self { rotation: self.rotation.normalize(), ..self });
        sound.ok_or_else(|| {
            Error::Argument(format!("{self:?} needs a finite position, a rotation, and a scale above 0"))
        })
    }

    pub(crate) fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { rotation, position: -(rotation * self.position) / self.scale, scale: self.scale.recip() }
    }

    /// Goes on past `self` by `share` of the way that it has come from `earlier`.
    pub(crate) fn onward_from(self, earlier: Self, share: f32) -> Self {
        if self == earlier {
            return self;
        }
        let rotation = if self.rotation == earlier.rotation {
            self.rotation
        } else {
            self.rotation.lerp(earlier.rotation, -share)
        };
        Self { rotation, position: self.position + (self.position - earlier.position) * share, ..self }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Vec3> for Transform {
    fn from(position: Vec3) -> Self {
        Self::at(position)
    }
}
