//! Moves the particles on in fixed steps, and reads them back for reports.

pub(crate) mod announcements;
pub(crate) mod host_inputs;
pub(crate) mod host_meshes;
pub(crate) mod inspect;
pub(crate) mod neighbors;
pub(crate) mod overruns;
pub(crate) mod step;
pub(crate) mod world;
