//! Whole Bevy apps with no window, checked by their pixels.

mod cameras;
mod entities;
mod files;
mod game;
mod headless;
mod world;
