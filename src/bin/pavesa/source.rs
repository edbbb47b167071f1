//! The scene that the command line names, with its overrides.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pavesa::{
    Scene,
    scene::{Assets, BUILTIN_SCENES, BuiltinScene, LoadedScene, MeshSource, SceneError},
};
use serde_json::json;

use crate::{
    args::{Args, WrongCall},
    print, tell,
};

pub struct Source {
    /// As it was typed.
    pub name: String,
    pub origin: Origin,
    pub overrides: Overrides,
    /// With the overrides.
    pub scene: Scene,
    /// All that it was read from.
    pub files: Vec<PathBuf>,
    warnings: Vec<String>,
}

/// A scene's text, and where that is from.
pub struct Origin {
    /// `None` for a built-in scene.
    pub path: Option<PathBuf>,
    pub name: String,
    pub text: String,
    pub assets: Assets,
}

impl Origin {
    pub fn read(given: &Path) -> Result<Self> {
        let name = given.display().to_string();
        let (path, text) = match BuiltinScene::named(&name) {
            Some(builtin) => (None, builtin.source.to_owned()),
            None if given.extension().is_none() && !given.exists() => {
                bail!("`{name}` is neither a file nor a built-in scene; those are {}", builtin_names())
            }
            None => (Some(given.to_owned()), Scene::read_text(given)?),
        };
        Ok(Self { assets: path.as_ref().map(Assets::beside).unwrap_or_default(), path, name, text })
    }

    /// A scene that is in no file yet.
    pub fn unsaved(path: Option<PathBuf>, text: String) -> Self {
        let name = path.as_ref().map_or("untitled".to_owned(), |path| path.display().to_string());
        Self { assets: path.as_ref().map(Assets::beside).unwrap_or_default(), path, name, text }
    }

    pub fn parse(&mut self) -> Result<LoadedScene, SceneError> {
        Scene::parse(&self.text, &self.name, &mut self.assets)
    }
}

/// What changes a scene as it runs, and is never saved with it.
#[derive(Clone, Default)]
pub struct Overrides {
    pub particles: Option<u64>,
    pub seed: Option<u64>,
    pub meshes: Vec<MeshSource>,
}

impl Overrides {
    pub fn reload_meshes(&mut self) -> Result<()> {
        self.meshes = self.meshes.iter().map(|mesh| load_mesh(mesh.name())).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn apply(&self, mut scene: Scene) -> Scene {
        for emitter in scene.emitters.iter_mut().filter(|emitter| !self.meshes.is_empty() && emitter.takes_any_mesh()) {
            (emitter.meshes, emitter.mesh_weights) = (self.meshes.clone(), Vec::new());
        }
        scene.seed = self.seed.unwrap_or(scene.seed);
        self.particles.into_iter().for_each(|count| scene.scale_to(count));
        scene
    }
}

impl Source {
    pub fn load(args: &Args) -> Result<Self> {
        Self::new(args, Origin::read(&args.scene)?)
    }

    pub fn new(args: &Args, mut origin: Origin) -> Result<Self> {
        let LoadedScene { scene, warnings, mut files, .. } = origin.parse()?;
        let mut warnings: Vec<String> = warnings.iter().map(ToString::to_string).collect();
        files.push(args.scene.clone());
        let meshes = args.mesh.iter().map(|name| load_mesh(name)).collect::<Result<Vec<_>>>()?;
        for mesh in meshes.iter().map(MeshSource::mesh) {
            files.extend_from_slice(mesh.files());
            warnings.extend(mesh.warnings().iter().map(|warning| format!("{}: {warning}", mesh.name())));
        }
        warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));

        let overrides = Overrides { particles: args.particles, seed: args.seed, meshes };
        let scene = overrides.apply(scene);
        scene.validate()?;
        Ok(Self { name: origin.name.clone(), scene, origin, overrides, files, warnings })
    }

    /// What `--check` prints.
    pub fn report(&self, as_json: bool) -> Result<()> {
        let meshes: Vec<_> = self.scene.meshes().into_iter().map(|source| source.mesh()).collect();
        let emitters: u32 = self.scene.emitters.iter().map(|emitter| emitter.copies).sum();
        let peak = self.scene.peak_particles().round() as u64;
        if as_json {
            let meshes: Vec<_> =
                meshes.iter().map(|mesh| json!({ "name": mesh.name(), "triangles": mesh.triangle_count() })).collect();
            let report = json!({ "scene": self.name, "emitters": emitters, "peak_particles": peak, "meshes": meshes, "warnings": self.warnings });
            return print(format_args!("{report:#}"));
        }
        print(format_args!("{} is valid\nemitters   {emitters}\nparticles  about {peak} at the peak", self.name))?;
        meshes
            .iter()
            .try_for_each(|mesh| print(format_args!("mesh       {}, {} triangles", mesh.name(), mesh.triangle_count())))
    }
}

fn load_mesh(name: &str) -> Result<MeshSource> {
    let source = MeshSource::named(name)?;
    if source.mesh().triangle_count() == 0 {
        bail!("{name} has no faces; a point cloud can only be an emitter's shape");
    }
    Ok(source)
}

pub fn builtin(name: &str) -> Result<BuiltinScene, WrongCall> {
    BuiltinScene::named(name)
        .ok_or_else(|| WrongCall(format!("`{name}` is not a built-in scene; those are {}", builtin_names())))
}

fn builtin_names() -> String {
    BUILTIN_SCENES.iter().map(|scene| scene.name).collect::<Vec<_>>().join(", ")
}
