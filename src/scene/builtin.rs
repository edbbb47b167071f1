//! The scenes that come with pavesa.

use super::Scene;

/// A scene that is embedded in the library.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BuiltinScene {
    /// What [`Scene::builtin`] calls it.
    pub name: &'static str,
    /// Its TOML text.
    pub source: &'static str,
}

impl BuiltinScene {
    /// The built-in scene of this name.
    pub fn named(name: &str) -> Option<Self> {
        BUILTIN_SCENES.iter().find(|builtin| builtin.name == name).copied()
    }

    /// One line on what it shows: the comment at the top of its text.
    pub fn description(&self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

macro_rules! builtin_scenes {
    ($($name:literal),*) => {
        &[$(BuiltinScene { name: $name, source: include_str!(concat!("../../assets/scenes/", $name, ".toml")) }),*]
    };
}

/// All built-in scenes.
pub const BUILTIN_SCENES: &[BuiltinScene] = builtin_scenes![
    "vortex",
    "fireworks",
    "fountain",
    "galaxy",
    "attractor",
    "campfire",
    "explosion",
    "portal",
    "storm",
    "logo",
    "asteroids",
    "flock",
    "dam-break",
    "pour"
];

impl Scene {
    /// One of the [`BUILTIN_SCENES`].
    pub fn builtin(name: &str) -> Option<Self> {
        let loaded = Self::from_toml(BuiltinScene::named(name)?.source, name);
        Some(loaded.expect("the built-in scenes are valid").scene)
    }
}
