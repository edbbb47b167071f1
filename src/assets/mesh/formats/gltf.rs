//! glTF and GLB: every primitive of the default scene, where its node puts it, with its base colour.

use std::{collections::HashMap, path::Path};

use glam::{Affine2, Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::{
    Accessor, Document, Gltf, Primitive, Semantic,
    accessor::{DataType, Dimensions},
    buffer,
    material::AlphaMode,
    mesh::Mode,
};

use super::{MeshFile, Parsed};
use crate::assets::{
    image::Image,
    limits,
    mesh::{Draft, Vertex, check_indices},
    resolver::{self, Resolver},
};

const KNOWN_EXTENSIONS: [&str; 3] =
    ["KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit", "KHR_texture_transform"];

struct Loader<'a> {
    path: &'a Path,
    resolver: &'a mut dyn Resolver,
    draft: &'a mut Draft,
    buffers: Vec<Vec<u8>>,
    /// The draft's number for each image, as it is and made opaque.
    textures: HashMap<(usize, bool), u32>,
}

pub(super) fn read(MeshFile { path, bytes, resolver }: MeshFile, draft: &mut Draft) -> Parsed {
    let Gltf { document, mut blob } = parse(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))?;
    let mut loader = Loader { path, resolver, draft, buffers: Vec::new(), textures: HashMap::new() };
    for buffer in document.buffers() {
        let data = match buffer.source() {
            buffer::Source::Bin => blob.take().ok_or("its binary chunk is missing")?,
            buffer::Source::Uri(uri) => loader.fetch(uri)?,
        };
        if data.len() < buffer.length() {
            let index = buffer.index();
            let found = data.len();
            let stated = buffer.length();
            return Err(format!("buffer {index} is cut short: it has {found} of {stated} bytes").into());
        }
        loader.buffers.push(data);
    }

    let Some(scene) = document.default_scene().or(document.scenes().next()) else {
        let mut primitives = document.meshes().flat_map(|mesh| mesh.primitives());
        return primitives.try_for_each(|primitive| loader.add(&primitive, Mat4::IDENTITY));
    };
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let mut visits = 0;
    while let Some((node, parent)) = waiting.pop() {
        visits += 1;
        if visits > document.nodes().len() {
            return Err("its nodes do not form a tree".into());
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            loader.add(&primitive, transform)?;
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(())
}

/// The checks here are those on which the gltf crate would panic, or would blame something else.
fn parse(bytes: &[u8]) -> Parsed<Gltf> {
    if let Some([b'g', b'l', b'T', b'F', _, _, _, _, length @ ..]) = bytes.first_chunk::<12>() {
        let stated = u32::from_le_bytes(*length) as usize;
        if !(12..=bytes.len()).contains(&stated) {
            return Err(format!("it is cut short or damaged: it has {} of {stated} bytes", bytes.len()).into());
        }
    }
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes)?;
    if let Some(extension) = document.extensions_required().find(|name| !KNOWN_EXTENSIONS.contains(name)) {
        return Err(format!("it needs the extension {extension}, which is not supported; export without it").into());
    }
    let json = document.into_json();
    let mut attributes = json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|it| it.attributes.values());
    if let Some(index) = attributes.find(|index| index.value() >= json.accessors.len()) {
        return Err(format!("accessor {index} is out of range").into());
    }
    let has_source = |image: &gltf::json::Image| {
        if image.buffer_view.is_some() { image.mime_type.is_some() } else { image.uri.is_some() }
    };
    if let Some(index) = json.images.iter().position(|image| !has_source(image)) {
        return Err(format!("image {index} needs a `uri`, or a `bufferView` and a `mimeType`").into());
    }
    Ok(Gltf { document: Document::from_json(json)?, blob })
}

impl Loader<'_> {
    fn fetch(&mut self, uri: &str) -> Parsed<Vec<u8>> {
        if uri.starts_with("data:") {
            return Ok(buffer::Data::from_source(buffer::Source::Uri(uri), Some(self.path))?.0);
        }
        let path = resolver::beside(self.path, &urlencoding::decode(uri)?);
        self.draft.files.push(path.clone());
        Ok(resolver::read(self.resolver, &path, limits::ASSET_BYTES)?)
    }

    fn add(&mut self, primitive: &Primitive, transform: Mat4) -> Parsed {
        let material = primitive.material();
        let metallic = material.pbr_metallic_roughness();
        let (factor, texture) = material.pbr_specular_glossiness().map_or_else(
            || (metallic.base_color_factor(), metallic.base_color_texture()),
            |glossy| (glossy.diffuse_factor(), glossy.diffuse_texture()),
        );
        let uv_set = texture.as_ref().map_or(0, |texture| texture.tex_coord());
        self.check_accessors(primitive, uv_set)?;
        let number = texture
            .as_ref()
            .map_or(0, |texture| self.texture(&texture.texture(), material.alpha_mode() == AlphaMode::Opaque));
        let uv_transform = texture.as_ref().and_then(|it| it.texture_transform()).map_or(Affine2::IDENTITY, |it| {
            Affine2::from_scale_angle_translation(it.scale().into(), -it.rotation(), it.offset().into())
        });

        let reader = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
        let positions = reader.read_positions().ok_or("a primitive's positions cannot be read")?;
        let mut vertices: Vec<Vertex> = positions.map(|it| Vertex::at(transform.transform_point3(it.into()))).collect();
        let for_normals = Mat3::from_mat4(transform).inverse().transpose();
        for (vertex, normal) in vertices.iter_mut().zip(reader.read_normals().into_iter().flatten()) {
            vertex.normal = for_normals * Vec3::from(normal);
        }
        for (vertex, uv) in
            vertices.iter_mut().zip(reader.read_tex_coords(uv_set).into_iter().flat_map(|it| it.into_f32()))
        {
            (vertex.uv, vertex.texture) = (uv_transform.transform_point2(Vec2::from(uv)), number);
        }
        let mut colors = reader.read_colors(0).into_iter().flat_map(|colors| colors.into_rgba_f32());
        for vertex in &mut vertices {
            vertex.set_color(Vec4::from(factor) * colors.next().map_or(Vec4::ONE, Vec4::from));
        }

        let listed: Vec<u32> = match primitive.indices() {
            Some(_) => reader.read_indices().ok_or("a primitive's indices cannot be read")?.into_u32().collect(),
            None => (0..vertices.len() as u32).collect(),
        };
        check_indices(&listed, vertices.len())?;
        let first = self.draft.vertices.len() as u32;
        let mirrored = transform.determinant() < 0.0;
        for [a, b, c] in triangles(primitive.mode(), &listed) {
            self.draft.indices.extend(if mirrored { [a, c, b] } else { [a, b, c] }.map(|index| first + index));
        }
        self.draft.vertices.extend(vertices);
        Ok(())
    }

    /// The gltf crate trusts an accessor's type and extent.
    fn check_accessors(&self, primitive: &Primitive, uv_set: u32) -> Parsed {
        use DataType::{F32, U8, U16, U32};
        use Dimensions::{Scalar, Vec2, Vec3, Vec4};

        let wanted: [(Option<Accessor>, &[Dimensions], &[DataType]); 5] = [
            (primitive.get(&Semantic::Positions), &[Vec3], &[F32]),
            (primitive.get(&Semantic::Normals), &[Vec3], &[F32]),
            (primitive.get(&Semantic::TexCoords(uv_set)), &[Vec2], &[F32, U8, U16]),
            (primitive.get(&Semantic::Colors(0)), &[Vec3, Vec4], &[F32, U8, U16]),
            (primitive.indices(), &[Scalar], &[U8, U16, U32]),
        ];
        for (accessor, shapes, types) in wanted {
            let Some(accessor) = accessor else { continue };
            let index = accessor.index();
            let count = accessor.count();
            let size = accessor.size();
            let (vertices, triangles) = if shapes == [Scalar] { (0, count / 3) } else { (count, 0) };
            self.draft.check_room(vertices, triangles)?;
            if !shapes.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
                return Err(format!("accessor {index} has the wrong type for its use").into());
            }
            let fits = |view: buffer::View, offset: usize, count: usize, size: usize| {
                let stride = view.stride().unwrap_or(size);
                let end = count.saturating_sub(1).saturating_mul(stride).saturating_add(offset).saturating_add(size);
                count > 0 && stride >= size && self.bytes_of(&view).is_some_and(|bytes| end <= bytes.len())
            };
            let sparse_fits = accessor.sparse().is_none_or(|sparse| {
                let places = sparse.indices();
                let values = sparse.values();
                fits(places.view(), places.offset(), sparse.count(), places.index_type().size())
                    && fits(values.view(), values.offset(), sparse.count(), size)
            });
            if !sparse_fits || accessor.view().is_some_and(|view| !fits(view, accessor.offset(), count, size)) {
                return Err(format!("accessor {index} does not lie within its buffer").into());
            }
        }
        Ok(())
    }

    fn bytes_of(&self, view: &buffer::View) -> Option<&[u8]> {
        self.buffers[view.buffer().index()].get(view.offset()..)?.get(..view.length())
    }

    fn texture(&mut self, texture: &gltf::Texture, is_opaque: bool) -> u32 {
        let image = texture.source();
        if let Some(&number) = self.textures.get(&(image.index(), is_opaque)) {
            return number;
        }
        let decoded = match image.source() {
            gltf::image::Source::Uri { uri, .. } => self.fetch(uri).and_then(|bytes| Image::decode(&bytes)),
            gltf::image::Source::View { view, .. } => Image::decode(self.bytes_of(&view).unwrap_or_default()),
        };
        let number = self.draft.add_texture(decoded.map(|mut image| {
            image.pixels.pixels_mut().filter(|_| is_opaque).for_each(|pixel| pixel[3] = u8::MAX);
            image
        }));
        self.textures.insert((image.index(), is_opaque), number);
        number
    }
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let runs = indices.windows(3);
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => {
            runs.enumerate().map(|(place, run)| [run[0], run[1 + place % 2], run[2 - place % 2]]).collect()
        }
        Mode::TriangleFan => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}
