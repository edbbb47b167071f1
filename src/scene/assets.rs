//! Reads the files that a scene names. Deserialising leaves only their names, so that it needs no context.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Serializer;

use super::{Emitter, ForceKind, MeshSource, Program, Scene, Shape, Solid, Sprite};
use crate::{
    assets::{
        image::Image,
        mesh::Mesh,
        resolver::{self, FileError, Resolver},
        vector_grid::VectorGrid,
    },
    error::problem::{KeyPath, Problem},
};

/// Each is the `Result` of reading an `Arc` of that type.
type Cache = HashMap<(TypeId, PathBuf), Box<dyn Any + Send + Sync>>;

/// The meshes, pictures and other files that a scene names, kept so that [`Scene::parse`] can go over an edited text
/// without reading them again. A new one reads them afresh.
#[derive(Debug, Default)]
pub struct Assets {
    scene_file: PathBuf,
    cache: Cache,
}

impl Assets {
    /// For names that are relative to this scene file.
    pub fn beside(scene_file: impl Into<PathBuf>) -> Self {
        Self { scene_file: scene_file.into(), ..Self::default() }
    }

    /// The files that the last parse asked for, those that it could not read included.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.cache.keys().map(|(_, path)| path.as_path())
    }

    /// Replaces each name in `scene` with what it names. What the scene does not name is let go.
    pub(super) fn fill(&mut self, scene: &mut Scene, resolver: &mut dyn Resolver) -> Result<(), Box<Problem>> {
        let earlier = std::mem::take(&mut self.cache);
        Loader { assets: self, earlier, resolver }.fill_scene(scene)
    }
}

impl Scene {
    /// Reads the files that a scene names, if it was deserialised or built in code. Their names start from the folder of
    /// `scene_file`. [`load`](Self::load) and the other ways to read TOML have done this already.
    pub fn load_assets(
        &mut self,
        scene_file: impl AsRef<Path>,
        resolver: &mut dyn Resolver,
    ) -> Result<(), Box<Problem>> {
        Assets::beside(scene_file.as_ref()).fill(self, resolver)
    }
}

struct Loader<'a> {
    assets: &'a mut Assets,
    earlier: Cache,
    resolver: &'a mut dyn Resolver,
}

type Filled = Result<(), Box<Problem>>;

impl Loader<'_> {
    fn fill_scene(&mut self, scene: &mut Scene) -> Filled {
        for (index, emitter) in scene.emitters.iter_mut().enumerate() {
            self.fill_emitter(&KeyPath::of("emitter").index(index), emitter)?;
        }
        for (index, force) in scene.forces.iter_mut().enumerate() {
            if let ForceKind::VectorField(field) = &mut force.kind {
                self.fill_grid(KeyPath::of("force").index(index).key("file"), &mut field.grid)?;
            }
        }
        for (index, collider) in scene.colliders.iter_mut().enumerate() {
            if let Solid::Mesh { mesh, .. } = &mut collider.solid {
                self.fill_mesh(KeyPath::of("collider").index(index).key("mesh"), mesh)?;
            }
        }
        Ok(())
    }

    fn fill_emitter(&mut self, at: &KeyPath, emitter: &mut Emitter) -> Filled {
        let is_list = emitter.meshes.len() > 1;
        for (index, mesh) in emitter.meshes.iter_mut().enumerate() {
            self.fill_mesh(if is_list { at.key("mesh").index(index) } else { at.key("mesh") }, mesh)?;
        }
        self.fill_shape(&at.key("shape"), &mut emitter.shape)?;
        if let Some(target) = &mut emitter.target {
            self.fill_shape(&at.key("target").key("shape"), &mut target.shape)?;
        }
        for (at, sprite) in emitter.pictures_mut(at) {
            self.fill_sprite(at, sprite)?;
        }
        if let Some(program) = &mut emitter.wgsl {
            self.fill_program(at.key("wgsl"), program)?;
        }
        Ok(())
    }

    fn fill_shape(&mut self, at: &KeyPath, shape: &mut Shape) -> Filled {
        if let Shape::Image { file, .. } = shape {
            return self.fill_sprite(at.key("file"), file);
        }
        shape.mesh_mut().map_or(Ok(()), |mesh| self.fill_mesh(at.key("mesh"), mesh))
    }

    fn fill_mesh(&mut self, at: KeyPath, source: &mut MeshSource) -> Filled {
        let Some(name) = source.unread_file() else { return Ok(()) };
        let mesh = self.read(at, name, |resolver, path| Ok(Mesh::load_with(path, resolver)?.named(name)))?;
        *source = MeshSource::Custom(mesh);
        Ok(())
    }

    fn fill_sprite(&mut self, at: KeyPath, sprite: &mut Sprite) -> Filled {
        let Some(name) = sprite.unread_file() else { return Ok(()) };
        let image = self.read(at, name, |resolver, path| Ok(Image::read(resolver, path)?.named(name)))?;
        *sprite = Sprite::Custom(image);
        Ok(())
    }

    fn fill_grid(&mut self, at: KeyPath, grid: &mut Arc<VectorGrid>) -> Filled {
        let Some(name) = grid.unread_file() else { return Ok(()) };
        *grid = self.read(at, name, |resolver, path| Ok(VectorGrid::read(resolver, path)?.named(name)))?;
        Ok(())
    }

    fn fill_program(&mut self, at: KeyPath, program: &mut Program) -> Filled {
        let Some(name) = program.unread_file() else { return Ok(()) };
        let read = self.read(at, name, |resolver, path| Ok(Program::read(resolver, path)?.named(name)))?;
        *program = Arc::unwrap_or_clone(read);
        Ok(())
    }

    /// Each file is read once, however often it is named.
    fn read<T: Send + Sync + 'static>(
        &mut self,
        at: KeyPath,
        name: &str,
        decode: impl FnOnce(&mut dyn Resolver, &Path) -> Result<T, FileError>,
    ) -> Result<Arc<T>, Box<Problem>> {
        let path = resolver::beside(&self.assets.scene_file, name);
        let entry = self.assets.cache.entry((TypeId::of::<T>(), path.clone()));
        let outcome = entry.or_insert_with_key(|key| {
            self.earlier.remove(key).unwrap_or_else(|| Box::new(decode(self.resolver, &path).map(Arc::new)))
        });
        let outcome: &Result<Arc<T>, FileError> = outcome.downcast_ref().expect("the key has the type");
        outcome.clone().map_err(|error| Box::new(Problem::new(at, error.to_string())))
    }
}

/// A scene holds the names of its files, and not what is in them.
pub(super) fn serialize_file_name<S: Serializer>(
    name: Option<&str>,
    what: &str,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let problem = match name {
        Some(name) if Path::new(name).extension().is_some() => return serializer.serialize_str(name),
        Some(name) => format!("its {what} is called `{name}`, which is no file's name; give it an extension"),
        None => format!("its {what} was made in code, so there is no file to name; save it, and load it from there"),
    };
    Err(serde::ser::Error::custom(problem))
}
