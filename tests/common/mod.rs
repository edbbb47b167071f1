//! What the executables of tests share.

#![allow(dead_code, reason = "each executable uses its own part")]

mod device;
mod picture;

pub use self::{device::*, picture::*};
