//! Checks the shaders against the Rust that drives them, and against the compilers that no device here has.

mod layouts;
mod translation;
