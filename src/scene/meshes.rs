//! The meshes that a scene names.

use std::{borrow::Cow, collections::HashSet, hash::Hash, path::Path, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de::IntoDeserializer};

use super::{Emitter, assets};
use crate::assets::mesh::{BuiltinMesh, Mesh};

/// Where a mesh comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MeshSource {
    /// One that comes with pavesa.
    Builtin(BuiltinMesh),
    /// One from a file or from code. Clones of one `Arc` count as one mesh.
    Custom(Arc<Mesh>),
}

impl MeshSource {
    /// The name in reports.
    pub fn name(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.name(),
            Self::Custom(mesh) => mesh.name(),
        }
    }

    /// The geometry.
    pub fn mesh(&self) -> Arc<Mesh> {
        match self {
            Self::Builtin(builtin) => builtin.mesh(),
            Self::Custom(mesh) => mesh.clone(),
        }
    }

    pub(crate) fn is_quad(&self) -> bool {
        matches!(self, Self::Builtin(BuiltinMesh::Quad))
    }

    fn identity(&self) -> Result<BuiltinMesh, *const Mesh> {
        match self {
            Self::Builtin(builtin) => Ok(*builtin),
            Self::Custom(mesh) => Err(Arc::as_ptr(mesh)),
        }
    }
}

impl PartialEq for MeshSource {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for MeshSource {}

impl Hash for MeshSource {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl From<BuiltinMesh> for MeshSource {
    fn from(builtin: BuiltinMesh) -> Self {
        Self::Builtin(builtin)
    }
}

impl From<Mesh> for MeshSource {
    fn from(mesh: Mesh) -> Self {
        Self::Custom(Arc::new(mesh))
    }
}

pub(crate) fn distinct_meshes<'a>(emitters: impl Iterator<Item = &'a Emitter>) -> Vec<&'a MeshSource> {
    let mut seen = HashSet::new();
    static QUAD: MeshSource = MeshSource::Builtin(BuiltinMesh::Quad);
    emitters
        .flat_map(|emitter| emitter.meshes.iter().chain(emitter.trail.as_ref().map(|_| &QUAD)))
        .filter(|&mesh| seen.insert(mesh))
        .collect()
}

impl MeshSource {
    /// A built-in mesh or, if the name has an extension, a file.
    pub fn named(name: &str) -> Result<Self, impl std::error::Error + use<>> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name))
    }
}

/// A name with an extension is a file.
impl<'de> Deserialize<'de> for MeshSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        if Path::new(&name).extension().is_none() {
            return BuiltinMesh::deserialize(name.into_deserializer()).map(Self::Builtin);
        }
        assets::load(&name, |path| Mesh::load(path).map(|mesh| mesh.named(&name))).map(Self::Custom)
    }
}

impl JsonSchema for MeshSource {
    fn schema_name() -> Cow<'static, str> {
        "Mesh".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let file = json_schema!({ "type": "string", "pattern": "\\.", "description": "A glTF, GLB, OBJ or PLY file" });
        json_schema!({ "anyOf": [generator.subschema_for::<BuiltinMesh>(), file] })
    }
}
