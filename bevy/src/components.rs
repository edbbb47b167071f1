//! What a game puts on its entities.

use std::collections::BTreeMap;

use bevy::prelude::*;
use pavesa::{Thinning, scene::Parameter};

use crate::{EffectAsset, convert::ToPavesa};

/// Plays an effect where the entity is. Despawning it, or removing this, ends its births and lets its particles finish.
///
/// It follows the entity's position and rotation, and the largest of its three scales. A mirror in X or Y turns it round.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility)]
pub struct ParticleEffect(pub Handle<EffectAsset>);

/// Despawns the entity once its effect has had its last birth, and its particles have died.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct DespawnWhenFinished;

/// The plugin adds this once the entity's effect has loaded, and has started.
#[derive(Component, Clone, Copy, Debug)]
pub struct EffectPlaying;

/// Values for the `[parameters]` of the entity's effect. The others keep those of its file.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct EffectParameters(pub(crate) BTreeMap<String, Parameter>);

impl EffectParameters {
    /// Changes one.
    pub fn set(&mut self, name: &str, value: impl Into<ParameterValue>) {
        self.0.insert(name.to_owned(), value.into().0);
    }

    /// The same, for building the component.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<ParameterValue>) -> Self {
        self.set(name, value);
        self
    }
}

/// A number, a vector, or a colour as four linear numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParameterValue(Parameter);

impl From<f32> for ParameterValue {
    fn from(number: f32) -> Self {
        Self(number.into())
    }
}

impl From<Vec2> for ParameterValue {
    fn from(vector: Vec2) -> Self {
        Self(vector.to_pavesa().into())
    }
}

impl From<Vec3> for ParameterValue {
    fn from(vector: Vec3) -> Self {
        Self(vector.to_pavesa().into())
    }
}

impl From<Vec4> for ParameterValue {
    fn from(vector: Vec4) -> Self {
        Self(vector.to_pavesa().into())
    }
}

impl From<Color> for ParameterValue {
    fn from(color: Color) -> Self {
        color.to_linear().to_vec4().into()
    }
}

/// Multiplies the colour of the entity's particles.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct EffectTint(pub Color);

/// Multiplies virtual time for the entity's effect, by up to 100. At 0 it stands still.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct EffectSpeed(pub f32);

/// Gives the effect's emitters whose shape is `host` the `Mesh3d` of this entity, as its `SkinnedMesh` bends it.
///
/// The mesh must be a list of triangles, and be kept in the main world.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct EmitFromMesh(#[entities] pub Entity);

/// A solid that moves with its entity, for effects that have a collider of the type `host`. There can be 32.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct ParticleCollider(pub ColliderShape);

/// About its entity's origin, before that one's scale.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ColliderShape {
    /// It takes the largest scale.
    Sphere(Sphere),
    /// It takes each scale.
    Cuboid(Cuboid),
    /// It takes the largest scale.
    Capsule(Capsule3d),
    /// All that is below Y = 0.
    Ground,
}

/// Marks the 3D camera whose depth particles collide with. Without one, it is the first that draws to a window.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct CollisionCamera;

/// How one camera draws particles. A camera without this has the defaults.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct ParticleView {
    /// Leaves out a share of those that are far away. It is `None` by default.
    pub thinning: Option<Thinning>,
    /// Works out deep stacks of large sprites at half resolution. It is off by default.
    pub half_resolution: bool,
    /// Particles that are lights shine on Bevy's meshes as if those had this colour, or with `None` do not.
    pub albedo: Option<Color>,
}

impl Default for ParticleView {
    fn default() -> Self {
        Self { thinning: None, half_resolution: false, albedo: Some(Color::linear_rgb(0.3, 0.3, 0.3)) }
    }
}

/// What holds for all effects.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct ParticleSettings {
    /// The velocity of the air, for forces of the type `host_wind`.
    pub wind: Vec3,
    /// Whether effects that no camera can see may sleep. After a camera cut they show a few frames late.
    pub sleep_out_of_sight: bool,
}
