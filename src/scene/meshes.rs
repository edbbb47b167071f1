//! The meshes that a scene names.

use std::{borrow::Cow, collections::HashSet, fmt, hash::Hash, path::Path, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, IntoDeserializer, MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::{Emitter, assets::serialize_file_name};
use crate::assets::{
    mesh::{Band, BandKind, BuiltinMesh, Mesh},
    resolver,
};

/// Where a mesh comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MeshSource {
    /// One that comes with pavesa.
    Builtin(BuiltinMesh),
    /// A ring, a cylinder or a cone with a width, an arc or colours of its own.
    Band(Band),
    /// One from a file or from code. Clones of one `Arc` count as one mesh.
    Custom(Arc<Mesh>),
    /// The name of a file that [`Scene::load_assets`](super::Scene::load_assets) has yet to read.
    File(String),
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Builtin(BuiltinMesh),
    /// Its numbers count by their bits.
    Band(BandKind, [Option<u32>; 2], Vec<u32>),
    Custom(*const Mesh),
    File(&'a str),
}

impl MeshSource {
    /// The name in reports.
    pub fn name(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.name(),
            Self::Band(band) => band.name(),
            Self::Custom(mesh) => mesh.name(),
            Self::File(name) => name,
        }
    }

    /// The geometry. A file has none until it is read.
    pub fn mesh(&self) -> Arc<Mesh> {
        match self {
            Self::Builtin(builtin) => builtin.mesh(),
            Self::Band(band) => Arc::new(band.mesh()),
            Self::Custom(mesh) => mesh.clone(),
            Self::File(name) => Arc::new(Mesh::empty(name)),
        }
    }

    pub(crate) fn is_quad(&self) -> bool {
        matches!(self, Self::Builtin(BuiltinMesh::Quad))
    }

    pub(super) fn unread_file(&self) -> Option<&str> {
        if let Self::File(name) = self { Some(name) } else { None }
    }

    fn identity(&self) -> Identity<'_> {
        match self {
            Self::Builtin(builtin) => Identity::Builtin(*builtin),
            Self::Band(band) => {
                let numbers = [band.width, band.arc].map(|number| number.map(f32::to_bits));
                let channels = band.color.iter().flat_map(|color| color.0.to_array());
                Identity::Band(band.kind, numbers, channels.map(f32::to_bits).collect())
            }
            Self::Custom(mesh) => Identity::Custom(Arc::as_ptr(mesh)),
            Self::File(name) => Identity::File(name),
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
    static QUAD: MeshSource = MeshSource::Builtin(BuiltinMesh::Quad);

    let mut seen = HashSet::new();
    emitters
        .flat_map(|emitter| emitter.meshes.iter().chain(emitter.trail.as_ref().map(|_| &QUAD)))
        .filter(|&mesh| seen.insert(mesh))
        .collect()
}

impl MeshSource {
    /// A built-in mesh or, if the name has an extension, a file.
    pub fn named(name: &str) -> Result<Self, impl std::error::Error + use<>> {
        use serde::de::{Error as _, value::Error};

        match Self::deserialize(IntoDeserializer::<Error>::into_deserializer(name))? {
            Self::File(_) => Mesh::load(resolver::beside(Path::new(""), name))
                .map(|mesh| mesh.named(name).into())
                .map_err(Error::custom),
            builtin => Ok(builtin),
        }
    }
}

/// A name with an extension is a file.
impl<'de> Deserialize<'de> for MeshSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrTable;

        impl<'de> Visitor<'de> for NameOrTable {
            type Value = MeshSource;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a mesh's name, a file, or a table such as { type = \"ring\", width = 0.2 }")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<MeshSource, E> {
                if Path::new(name).extension().is_none() {
                    return BuiltinMesh::deserialize(name.into_deserializer()).map(MeshSource::Builtin);
                }
                Ok(MeshSource::File(name.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<MeshSource, A::Error> {
                Band::deserialize(MapAccessDeserializer::new(table)).map(MeshSource::Band)
            }
        }

        deserializer.deserialize_any(NameOrTable)
    }
}

impl Serialize for MeshSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Builtin(builtin) => return builtin.serialize(serializer),
            Self::Band(band) => return band.serialize(serializer),
            Self::Custom(_) | Self::File(_) => {}
        }
        let is_from_code = matches!(self, Self::Custom(mesh) if mesh.files().is_empty());
        serialize_file_name((!is_from_code).then(|| self.name()), "mesh", serializer)
    }
}

impl JsonSchema for MeshSource {
    fn schema_name() -> Cow<'static, str> {
        "Mesh".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let file =
            json_schema!({ "type": "string", "pattern": "\\.", "description": "A glTF, GLB, OBJ, PLY or STL file" });
        json_schema!({ "anyOf": [generator.subschema_for::<BuiltinMesh>(), file, generator.subschema_for::<Band>()] })
    }
}
