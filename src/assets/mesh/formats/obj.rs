//! Wavefront OBJ, with vertex colours and each material's diffuse colour or texture.

use std::{cell::RefCell, collections::HashMap, io::Cursor, path::Path};

use glam::{Vec2, Vec3};
use tobj::LoadError;

use super::{MeshFile, Parsed};
use crate::assets::{
    color::Color,
    image::Image,
    limits,
    mesh::{Draft, Vertex},
    resolver,
};

pub(super) fn read(MeshFile { path, bytes, resolver }: MeshFile, draft: &mut Draft) -> Parsed {
    let text = as_faces_only(&resolver::as_text(bytes));
    // tobj takes a closure that cannot change anything.
    let shared = RefCell::new((&mut *resolver, &mut *draft));
    let read_materials = |name: &Path| {
        let (resolver, draft) = &mut *shared.borrow_mut();
        let library = resolver::beside(path, &name.to_string_lossy());
        let materials = resolver::read(*resolver, &library, limits::FILE_BYTES).and_then(|bytes| {
            let text = resolver::as_text(&bytes);
            tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|error| resolver::FileError::new(&library, error))
        });
        draft.files.push(library);
        draft.warnings.extend(materials.as_ref().err().map(|error| format!("its materials are left out: {error}")));
        materials.map_err(|_| LoadError::OpenFileFailed)
    };
    let mut cursor = Cursor::new(&text);
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let (models, materials) =
        tobj::load_obj_buf(&mut cursor, &options, read_materials).map_err(|error| explain(error, &cursor))?;

    let materials = materials.unwrap_or_default();
    let mut textures = HashMap::new();
    for tobj::Model { mesh, .. } in models {
        let material = mesh.material_id.and_then(|index| materials.get(index));
        let texture = material.and_then(|material| material.diffuse_texture.as_deref()).map_or(0, |name| {
            *textures.entry(name).or_insert_with(|| {
                let image = resolver::beside(path, name);
                draft.files.push(image.clone());
                draft.add_texture(Image::read(resolver, &image).map_err(Into::into))
            })
        });
        // Exporters write a diffuse colour beside a texture that is meant to replace it.
        let diffuse = material.and_then(|material| material.diffuse).filter(|_| texture == 0);
        add_part(draft, &mesh, diffuse.map_or(Vec3::ONE, Vec3::from), texture)?;
    }
    Ok(())
}

/// tobj takes a line through three points for a face, and keeps only the vertices that some face uses.
/// So lines are blanked, and each point of a cloud is made a face.
fn as_faces_only(text: &str) -> String {
    fn keyword(line: &str) -> &str {
        line.split_whitespace().next().unwrap_or_default()
    }
    let is_cloud = !text.lines().any(|line| keyword(line) == "f");
    let mut kept: String = text.lines().flat_map(|line| [if keyword(line) == "l" { "" } else { line }, "\n"]).collect();
    let points = text.lines().filter(|line| is_cloud && keyword(line) == "v").zip(1..);
    kept.extend(points.map(|(_, number)| format!("f {number}\n")));
    kept
}

fn add_part(draft: &mut Draft, mesh: &tobj::Mesh, diffuse: Vec3, texture: u32) -> Parsed {
    let first = draft.vertices.len() as u32;
    let count = mesh.positions.len() / 3;
    draft.check_room(count, 0)?;
    // Where only some corners have an attribute, tobj's lists do not line up.
    let triple = |list: &[f32], index: usize| (list.len() == 3 * count).then(|| Vec3::from_slice(&list[3 * index..]));
    let full_scale = if mesh.vertex_color.iter().any(|&channel| channel > 1.0) { 255.0 } else { 1.0 };
    for index in 0..count {
        let mut vertex = Vertex::at(Vec3::from_slice(&mesh.positions[3 * index..]));
        vertex.normal = triple(&mesh.normals, index).unwrap_or_default();
        if mesh.texcoords.len() == 2 * count {
            vertex.uv = Vec2::new(mesh.texcoords[2 * index], 1.0 - mesh.texcoords[2 * index + 1]);
            vertex.texture = texture;
        }
        let color = triple(&mesh.vertex_color, index).map(|color| Color::from_srgb((color / full_scale).extend(1.0)).0);
        vertex.set_color(color.unwrap_or(diffuse.extend(1.0)));
        draft.vertices.push(vertex);
    }

    let mut corners = mesh.indices.iter().map(|index| first + index);
    if mesh.face_arities.is_empty() {
        draft.indices.extend(corners);
        return Ok(());
    }
    let mut polygon = |&arity: &u32| draft.add_polygon(&corners.by_ref().take(arity as usize).collect::<Vec<_>>());
    mesh.face_arities.iter().try_for_each(&mut polygon)
}

/// tobj gives no line, but it stops reading at the one that it cannot parse.
fn explain(error: LoadError, cursor: &Cursor<&String>) -> String {
    let line = cursor.get_ref()[..cursor.position() as usize].lines().count();
    match error {
        LoadError::FaceVertexOutOfBounds | LoadError::FaceTexCoordOutOfBounds | LoadError::FaceNormalOutOfBounds => {
            format!("a face has an index that is out of range ({error})")
        }
        _ => format!("line {line}: {error}"),
    }
}
