//! Reads meshes from files.

mod gltf;
mod mtl;
mod obj;
mod ply;
mod stl;

use std::{error::Error, path::Path, sync::Arc};

use glam::{BVec2, DVec3, Vec3};

use super::{Draft, Mesh, check_indices};
use crate::assets::{
    image::Image,
    limits,
    resolver::{self, FileError, FileSystem, Resolver},
};

type Parsed<T = ()> = Result<T, Box<dyn Error>>;

impl Mesh {
    /// Reads a glTF, GLB, OBJ, PLY or STL file, with all of its parts as one mesh.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(path, &mut FileSystem)
    }

    /// As [`load`](Self::load), with the file and those that it names from `resolver`.
    pub fn load_with(path: impl AsRef<Path>, resolver: &mut dyn Resolver) -> Result<Self, FileError> {
        let path = path.as_ref();
        let format = format_of(path)?;
        let bytes = resolver::read(resolver, path, limits::ASSET_BYTES)?;
        Self::decode(format, MeshFile { path, bytes: &bytes, resolver })
    }

    /// Decodes a file that needs no other, such as a GLB. The ending of `file_name` says which format it has.
    pub fn from_bytes(file_name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, FileError> {
        let path = file_name.as_ref();
        let resolver = &mut |_: &str| None::<Vec<u8>>;
        Self::decode(format_of(path)?, MeshFile { path, bytes, resolver })
    }

    fn decode(format: Format, file: MeshFile) -> Result<Self, FileError> {
        let path = file.path;
        let mut draft = Draft { files: vec![path.to_owned()], ..Draft::default() };
        format(file, &mut draft).map_err(|cause| FileError::new(path, cause))?;
        draft.finish(&path.display().to_string()).map_err(|cause| FileError::new(path, cause))
    }
}

/// A mesh's own file, and the way to those beside it.
struct MeshFile<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    resolver: &'a mut dyn Resolver,
}

type Format = fn(MeshFile, &mut Draft) -> Parsed;

fn format_of(path: &Path) -> Result<Format, FileError> {
    match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "gltf" | "glb" => Ok(gltf::read),
        "obj" => Ok(obj::read),
        "ply" => Ok(ply::read),
        "stl" => Ok(stl::read),
        _ => Err(FileError::new(path, "a mesh's file must end in .gltf, .glb, .obj, .ply or .stl")),
    }
}

impl Draft {
    /// Survey coordinates are millions of metres, where an `f32` cannot tell centimetres apart. So if the first point is far
    /// out, all are measured from it.
    fn near_origin(&mut self, position: DVec3) -> Vec3 {
        const FAR: f64 = 1024.0;

        if self.vertices.is_empty() && position.is_finite() && position.abs().max_element() > FAR {
            self.origin = position;
        }
        (position - self.origin).as_vec3()
    }

    /// As [`add_texture`](Self::add_texture). A path from the author's own disk stands for the file of that name beside the mesh.
    fn add_texture_file(&mut self, file: &mut MeshFile, name: &str, is_clamped: BVec2) -> u32 {
        let mut read = |name: &str| {
            let path = resolver::beside(file.path, name);
            self.files.push(path.clone());
            Image::read(file.resolver, &path)
        };
        let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
        let alone = name.rsplit(['/', '\\']).next().filter(|_| is_absolute);
        let image = read(name).or_else(|error| alone.and_then(|name| read(name).ok()).ok_or(error));
        let image = image.map(|mut image| {
            image.is_clamped = is_clamped;
            image
        });
        self.add_texture(image.map_err(Into::into))
    }

    /// Adds a face, which may be concave. A point or a line adds nothing.
    fn add_polygon(&mut self, corners: &[u32]) -> Parsed {
        check_indices(corners, self.vertices.len())?;
        if corners.len() <= 3 {
            self.indices.extend(corners.first_chunk::<3>().into_iter().flatten());
            return Ok(());
        }
        let points: Vec<DVec3> = corners.iter().map(|&index| self.vertices[index as usize].position.into()).collect();
        let spokes = points.windows(2).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0]));
        let Some(normal) = spokes.sum::<DVec3>().try_normalize() else { return Ok(()) };
        let (across, up) = normal.any_orthonormal_pair();
        let mut ears: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(points.iter().map(|point| [point.dot(across), point.dot(up)]), &[], &mut ears);
        for &[a, b, c] in ears.as_chunks().0 {
            let faces_out = (points[b] - points[a]).cross(points[c] - points[a]).dot(normal) >= 0.0;
            self.indices.extend(if faces_out { [a, b, c] } else { [a, c, b] }.map(|corner| corners[corner]));
        }
        Ok(())
    }

    /// The texture's number for vertices, or 0 with a warning: a mesh is still of use without it.
    fn add_texture(&mut self, image: Parsed<Image>) -> u32 {
        match image {
            Ok(image) => {
                self.textures.push(Arc::new(image));
                self.textures.len() as u32
            }
            Err(error) => {
                self.warnings.push(format!("a texture is left out: {error}"));
                0
            }
        }
    }
}
