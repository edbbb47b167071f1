//! The scene that the command line names, with its overrides.

use std::path::PathBuf;

use anyhow::{Result, bail};
use pavesa::{
    Scene,
    scene::{BUILTIN_SCENES, BuiltinScene, MeshSource},
};
use serde_json::json;

use crate::{
    args::{Args, WrongCall},
    print, tell,
};

pub struct Source {
    /// As it was typed.
    pub name: String,
    pub is_builtin: bool,
    pub scene: Scene,
    /// All that it was read from.
    pub files: Vec<PathBuf>,
    warnings: Vec<String>,
}

impl Source {
    pub fn load(args: &Args) -> Result<Self> {
        let name = args.scene.display().to_string();
        let builtin = BuiltinScene::named(&name);
        let loaded = match builtin {
            Some(builtin) => Scene::from_toml(builtin.source, &name)?,
            None if args.scene.extension().is_none() && !args.scene.exists() => {
                bail!("`{name}` is neither a file nor a built-in scene; those are {}", builtin_names())
            }
            None => Scene::load(&args.scene)?,
        };
        let mut warnings: Vec<String> = loaded.warnings.iter().map(ToString::to_string).collect();
        let (mut scene, mut files) = (loaded.scene, loaded.files);
        files.push(args.scene.clone());
        let meshes = args.mesh.iter().map(|name| load_mesh(name)).collect::<Result<Vec<_>>>()?;
        for mesh in meshes.iter().map(MeshSource::mesh) {
            files.extend_from_slice(mesh.files());
            warnings.extend(mesh.warnings().iter().map(|warning| format!("{}: {warning}", mesh.name())));
        }
        for emitter in scene.emitters.iter_mut().filter(|_| !meshes.is_empty()) {
            (emitter.meshes, emitter.mesh_weights) = (meshes.clone(), Vec::new());
        }
        warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));

        scene.seed = args.seed.unwrap_or(scene.seed);
        if let Some(count) = args.particles {
            scene.scale_to(count);
        }
        Ok(Self { name, is_builtin: builtin.is_some(), scene, files, warnings })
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
