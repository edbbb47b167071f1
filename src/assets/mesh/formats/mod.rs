//! Reads meshes from files.

mod gltf;
mod obj;
mod ply;

use std::{error::Error, path::Path, sync::Arc};

use glam::DVec3;

use super::{Draft, Mesh, check_indices};
use crate::assets::{image::Image, resolver::FileError};

type Parsed<T = ()> = Result<T, Box<dyn Error>>;

impl Mesh {
    /// Reads a glTF, GLB, OBJ or PLY file, with all of its parts as one mesh.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let mut draft = Draft { files: vec![path.to_owned()], ..Draft::default() };
        let parsed = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "gltf" | "glb" => gltf::read(path, &mut draft),
            "obj" => obj::read(path, &mut draft),
            "ply" => ply::read(path, &mut draft),
            _ => Err("a mesh's file must end in .gltf, .glb, .obj or .ply".into()),
        };
        let mesh = parsed.and_then(|()| Ok(draft.finish(&path.display().to_string())?));
        mesh.map_err(|error| match error.downcast_ref::<FileError>() {
            Some(error) if error.path == path => error.clone(),
            _ => FileError::new(path, error),
        })
    }
}

impl Draft {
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
