//! From scenes to tables, features, packed geometry and textures: all that does not change while effects play.
//!
//! ```text
//! Scene ──> CompiledEffect     one scene's roles and rings, by arithmetic alone          effect.rs
//!               │
//!               v
//!           EffectLibrary      all loaded effects together, on the GPU                   library.rs
//!               ├─ pools       roles that are drawn alike, and their features            pool.rs, features.rs
//!               ├─ tables      a row for each role, force, collider and keyframe         tables/
//!               └─ geometry and the atlas                                                geometry.rs, atlas/
//! ```

pub(crate) mod as_run;
pub(crate) mod atlas;
pub(crate) mod brightness;
pub(crate) mod effect;
pub(crate) mod features;
mod foam;
pub(crate) mod geometry;
pub(crate) mod library;
pub(crate) mod pool;
pub(crate) mod ring_specs;
pub(crate) mod role;
mod scenery;
pub(crate) mod schedule;
pub(crate) mod step_groups;
pub(crate) mod tables;
pub(crate) mod traits;
