//! Scenes: plain values that say what to simulate and how it looks.
//!
//! Units are metres, seconds and degrees, right-handed with Y up. A scene comes from a TOML file
//! ([`Scene::load`]), from the built-in set ([`Scene::builtin`]) or from code, and needs no device.

pub(crate) mod anchor;
mod animation;
mod appearance;
mod assets;
pub(crate) mod births;
mod builtin;
mod camera;
mod choices;
mod collider;
mod details;
mod emitter;
mod file;
pub(crate) mod flow;
mod force;
mod force_factors;
mod light;
pub mod limits;
pub(crate) mod lineage;
pub(crate) mod liquid;
mod liquid_depth;
mod material;
mod medium;
mod meshes;
mod neighbors;
mod one_or_several;
mod parameter;
pub(crate) mod path;
mod peak;
pub(crate) mod population;
mod program;
pub(crate) mod reach;
mod shape;
pub(crate) mod steps;
mod target;
pub(crate) mod transform;
mod validate;
mod value;
mod vector;
mod warnings;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::{
    assets::{
        color::Color,
        mesh::{Band, BandKind},
        vector_grid::VectorGrid,
    },
    error::problem::{KeyPath, Location, Problem},
};
pub use animation::Animation;
pub use appearance::{Flipbook, Orientation, Ribbon, Sprite, Trail};
pub use assets::Assets;
pub use builtin::{BUILTIN_SCENES, BuiltinScene};
pub use camera::{CameraPath, CameraWaypoint, Follow, Viewpoint};
pub use choices::{Blend, EventKind, Shading, Space};
pub use collider::{Collider, Solid};
pub use details::{Dissolve, Filter, MotionVectors, Rim, SixWay};
pub use emitter::{Burst, Emitter};
pub use file::{LoadedScene, SceneError};
pub use force::{Attractor, CurlNoise, Drag, Force, ForceKind, Gravity, HostWind, VectorField, Vortex, Wind};
pub use force_factors::ForceFactors;
pub use light::{Fog, Light, ParticleLight, PointLight, Sky};
pub use lineage::SubEmitter;
pub use liquid::{Foam, Liquid};
pub use medium::Surface;
pub use meshes::MeshSource;
pub use neighbors::Flock;
pub use parameter::Parameter;
pub use path::{Ease, Waypoint};
pub use program::Program;
pub use shape::{Direction, Shape};
pub use target::Target;
pub use value::{Curve, Pick, Value};
pub use vector::Scale;

pub(crate) use self::{
    material::{Details, Material},
    meshes::distinct_meshes,
    value::shares,
    vector::{rotation_from_degrees, upright},
};

/// Everything that a [`ParticleSystem`](crate::ParticleSystem) needs, and how to look at it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, remote = "Self")]
#[schemars(rename = "Scene")]
pub struct Scene {
    /// The same scene and seed give the same particles, bit for bit, on one adapter.
    pub seed: u64,
    /// Simulation steps a second, whatever the frame rate.
    pub step_rate: f64,
    /// Seconds simulated before time 0. Emitters count their times from the start of these.
    pub prewarm: f64,
    /// The seconds after which the picture repeats, from time 0. It is rounded to whole steps.
    #[serde(rename = "loop")]
    pub loop_seconds: Option<f64>,
    /// The colour behind the particles. With an alpha below 1, pictures are transparent.
    #[schemars(extend("default" = "#000"))]
    pub background: Color,
    /// Where the scene is seen from.
    #[serde(skip)]
    pub camera: Viewpoint,
    /// How that moves. In a file, the one table `camera` has both.
    #[serde(rename = "camera", skip_serializing_if = "is_default")]
    #[schemars(description = "Where the scene is seen from.")]
    pub camera_path: CameraPath,
    /// What lights the particles whose shading is [`Shading::Lit`].
    #[serde(skip_serializing_if = "is_default")]
    pub light: Light,
    /// What is behind the particles, in place of the background.
    pub sky: Option<Sky>,
    /// What dims them with distance.
    pub fog: Option<Fog>,
    /// How the HDR picture becomes an 8-bit one.
    #[serde(skip_serializing_if = "is_default")]
    pub post: Post,
    /// The sources of particles.
    #[serde(rename = "emitter")]
    pub emitters: Vec<Emitter>,
    /// What moves the particles after birth.
    #[serde(rename = "force")]
    pub forces: Vec<Force>,
    /// What the particles bounce off.
    #[serde(rename = "collider")]
    pub colliders: Vec<Collider>,
    /// Values that code can change with no compiling. Others name them as their `parameter`, and custom WGSL reads them.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: BTreeMap<String, Parameter>,
}

fn is_default<T: Default + PartialEq>(table: &T) -> bool {
    *table == T::default()
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            seed: 0,
            step_rate: 60.0,
            prewarm: 0.0,
            loop_seconds: None,
            background: Color::BLACK,
            camera: Viewpoint::default(),
            camera_path: CameraPath::default(),
            light: Light::default(),
            sky: None,
            fog: None,
            post: Post::default(),
            emitters: Vec::new(),
            forces: Vec::new(),
            colliders: Vec::new(),
            parameters: BTreeMap::new(),
        }
    }
}

impl<'de> Deserialize<'de> for Scene {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut scene = Self::deserialize(deserializer)?;
        scene.camera = scene.camera_path.replace_viewpoint(Viewpoint::default());
        Ok(scene)
    }
}

impl Serialize for Scene {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut in_file = self.clone();
        in_file.camera_path.replace_viewpoint(self.camera);
        Self::serialize(&in_file, serializer)
    }
}

impl Scene {
    /// A JSON Schema of scene files, for an editor's completion and checks.
    pub fn schema() -> String {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        format!("{:#}", generator.into_root_schema_for::<Self>().as_value())
    }

    /// For emitters that cut each step into this many.
    pub(crate) fn tempo(&self, substeps: u32) -> path::Tempo {
        let loop_steps = self.loop_seconds.map_or(0, |seconds| (seconds * self.step_rate).round().max(1.0) as u32);
        path::Tempo { step_rate: self.step_rate * f64::from(substeps), loop_steps: loop_steps.saturating_mul(substeps) }
    }

    /// Whether any particle writes depth, or is drawn only where there is some. Without one, a picture needs no depth buffer.
    pub(crate) fn needs_depth(&self) -> bool {
        self.emitters.iter().any(|emitter| emitter.blend == Blend::Opaque || emitter.decal)
            || self.colliders.iter().any(|collider| collider.animation.enabled && collider.is_drawn())
    }

    /// Those of its own that act on an emitter.
    pub(crate) fn colliders_on(&self, emitter: &Emitter) -> impl Iterator<Item = &Collider> + Clone {
        self.colliders.iter().filter(|collider| collider.animation.enabled && emitter.is_among(&collider.emitters))
    }

    /// The different meshes of its particles, shapes and colliders, in order of first use.
    pub fn meshes(&self) -> Vec<&MeshSource> {
        let mut seen = std::collections::HashSet::new();
        self.named_meshes().map(|(_, mesh)| mesh).filter(|&mesh| seen.insert(mesh)).collect()
    }
}

/// Post-processing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Post {
    /// The share of light that spreads into a glow, from 0 to 1. At 0 it costs nothing.
    pub bloom: f32,
    /// Multiplies the light before tone mapping.
    pub exposure: f32,
    /// How light above 1 is fitted to the screen.
    #[schemars(extend("default" = "neutral"))]
    pub tonemap: Tonemap,
    /// Samples a pixel: 1 or 4.
    pub msaa: u32,
}

impl Default for Post {
    fn default() -> Self {
        Self { bloom: 0.1, exposure: 1.0, tonemap: Tonemap::Neutral, msaa: 1 }
    }
}

/// A curve from scene light to screen light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tonemap {
    /// Clips each channel at 1.
    None,
    /// Keeps colours as they are up to 0.6, then rolls brighter ones off towards white.
    Neutral,
    /// An S-curve on each channel: deep shadows, and fire that passes through yellow to white.
    Filmic,
}
