//! The particles on the GPU: all that the simulation and every view share.
//!
//! ```text
//! ring     the slots of one source of one copy of an emitter            rings.rs
//! pool     the rings that are drawn alike, end to end                   layout.rs, ../compile/pool.rs
//! chunk    as much of a pool as fits one binding                        chunk.rs
//! ```

pub(crate) mod arena;
pub(crate) mod buffers;
pub(crate) mod chunk;
pub(crate) mod events;
mod inputs;
mod layout;
mod migration;
mod pages;
pub(crate) mod rings;
pub(crate) mod rows;
