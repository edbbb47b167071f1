//! What can go wrong.

pub(crate) mod problem;

use self::problem::Problem;

/// Why a [`ParticleSystem`](crate::ParticleSystem) could not be made, or could not do something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene has a value that makes no sense.
    #[error(transparent)]
    InvalidScene(#[from] Box<Problem>),
    /// The particles do not fit in the GPU's memory.
    #[error(
        "the particles need {needed} bytes ({}) of GPU memory, {}; use fewer",
        gibibytes(*needed),
        available.map_or("which is more than the GPU has".to_owned(), |free| format!("but only {} is free", gibibytes(free))),
    )]
    OutOfMemory {
        /// Bytes for the simulation and one view.
        needed: u64,
        /// Bytes free, where that can be known.
        available: Option<u64>,
    },
    /// Something that must lie in one buffer binding is larger than the device allows.
    #[error("{what} need {needed} bytes in one buffer, and this device's limit is {limit}; use fewer")]
    PastBindingLimit {
        /// What it is, in the plural.
        what: &'static str,
        /// In bytes.
        needed: u64,
        /// In bytes.
        limit: u64,
    },
    /// A time is negative, or more than 2³² steps from the start.
    #[error("time {time} is out of range: at this step rate it runs from 0 to {latest:.0} seconds")]
    TimeOutOfRange {
        /// The time asked for, in seconds.
        time: f64,
        /// The last time there is.
        latest: f64,
    },
    /// A picture is empty, or larger than the device allows.
    #[error("a picture of {width}x{height} is out of range: on this device each side runs from 1 to {limit}")]
    PictureSize {
        /// In pixels.
        width: u32,
        /// In pixels.
        height: u32,
        /// In pixels.
        limit: u32,
    },
    /// A name, a transform or a value that the host gave cannot be used.
    #[error("{0}")]
    Argument(String),
    /// The scene is valid, but asks more of one shader than this device allows.
    #[error("this device cannot run the scene's shaders: {0}")]
    Shader(String),
    /// The device failed while the CPU waited for it.
    #[error("the GPU stopped answering: {0}")]
    Device(String),
}

impl Error {
    pub(crate) fn device(cause: impl ToString) -> Self {
        Self::Device(cause.to_string())
    }
}

fn gibibytes(bytes: u64) -> String {
    format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30))
}
