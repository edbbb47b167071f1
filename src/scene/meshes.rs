//! The meshes that a scene names.

use std::{collections::HashSet, fmt, hash::Hash, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{self, IntoDeserializer, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use super::Emitter;
use crate::mesh::{BuiltinMesh, Mesh};

/// Where a particle's mesh comes from.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "BuiltinMesh")]
#[non_exhaustive]
pub enum MeshSource {
    /// One that comes with pavesa.
    Builtin(BuiltinMesh),
    /// One made in code. Clones of one `Arc` count as one mesh.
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
            Self::Builtin(builtin) => Arc::new(builtin.build()),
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
    emitters.flat_map(|emitter| &emitter.meshes).filter(|&mesh| seen.insert(mesh)).collect()
}

pub(super) fn one_or_several<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<MeshSource>, D::Error> {
    struct OneOrSeveral;

    impl<'de> Visitor<'de> for OneOrSeveral {
        type Value = Vec<MeshSource>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a mesh's name, or a list of names")
        }

        fn visit_str<E: de::Error>(self, name: &str) -> Result<Self::Value, E> {
            Ok(vec![MeshSource::deserialize(name.into_deserializer())?])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(names))
        }
    }

    deserializer.deserialize_any(OneOrSeveral)
}
