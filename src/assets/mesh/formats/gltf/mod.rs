//! glTF and GLB: every primitive of the default scene, where its node or its skin puts it, with its base colour.

mod animation;
mod compression;
mod data;
mod materials;
mod schema;

use std::collections::BTreeSet;

use glam::{DMat3, DMat4, DQuat, DVec3, Vec2, Vec3, Vec4};

use self::{
    data::{Data, Rows},
    materials::Textures,
    schema::{AlphaMode, Attributes, Document, Node, Primitive, item},
};
use super::{MeshFile, Parsed};
use crate::assets::{
    mesh::{
        Draft, Sides, Vertex, check_indices,
        rig::{Influences, Joint, Part, Rig},
    },
    resolver,
};

/// How their names start. Each is either honoured, or has nothing to do with where the triangles are.
const HARMLESS_EXTENSIONS: [&str; 14] = [
    "KHR_mesh_quantization",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "KHR_audio",
    "KHR_interactivity",
    "KHR_xmp",
];

/// Vertices, and triangles of them.
type Geometry = (Vec<Vertex>, Vec<[u32; 3]>);

struct Loader<'a> {
    data: Data<'a>,
    draft: &'a mut Draft,
    textures: Textures,
    /// Each node's, at rest.
    world_from_node: Vec<DMat4>,
    /// Only where there are animations to play.
    parts: Option<Vec<Part>>,
    left_out: BTreeSet<&'static str>,
}

pub(super) fn read(file: MeshFile, draft: &mut Draft) -> Parsed {
    let container = file.bytes.starts_with(b"glTF").then(|| container(file.bytes)).transpose()?;
    let json = resolver::as_text(container.as_ref().map_or(file.bytes, |glb| &glb.json));
    // Some writers pad the JSON with zeros, and not with spaces.
    let document: Document = serde_json::from_str(json.trim_end_matches('\0'))?;
    let is_unknown = |name: &&String| !HARMLESS_EXTENSIONS.iter().any(|known| name.starts_with(known));
    if let Some(extension) = document.extensions_required.iter().find(is_unknown) {
        return Err(format!("it needs the extension {extension}, which is not supported; export without it").into());
    }

    let skeleton = animation::skeleton(&document.nodes)?;
    let mut loader = Loader {
        data: Data::new(
            &document,
            MeshFile { resolver: &mut *file.resolver, ..file },
            container.as_ref().and_then(|glb| glb.bin.as_deref()),
        ),
        draft,
        textures: Textures::new(),
        world_from_node: skeleton.world_from_bones(),
        parts: (!document.animations.is_empty()).then(Vec::new),
        left_out: BTreeSet::new(),
    };
    loader.add_scene()?;

    let Loader { mut data, draft, parts, left_out, .. } = loader;
    let mut clips = Vec::new();
    for (index, json) in document.animations.iter().enumerate() {
        match animation::clip(&mut data, index, json, &mut draft.warnings) {
            Ok(clip) => clips.extend(clip.moves_anything().then_some(clip)),
            Err(cause) => draft.warnings.push(format!("animation {index} is left out: {cause}")),
        }
    }
    draft.rig = parts.filter(|_| !clips.is_empty()).map(|parts| Rig { skeleton, parts, clips });
    draft.files.append(&mut data.files);
    if !left_out.is_empty() && !draft.indices.is_empty() {
        draft.warnings.push(format!("these parts of it are left out: {}", Vec::from_iter(left_out).join(", ")));
    }
    Ok(())
}

/// The gltf crate would panic on a length that is too short, and blame something else for one that is too long.
fn container(bytes: &[u8]) -> Parsed<gltf::Glb<'_>> {
    let stated =
        bytes.get(8..).and_then(|rest| rest.first_chunk()).map_or(0, |&length| u32::from_le_bytes(length) as usize);
    if !(12..=bytes.len()).contains(&stated) {
        return Err(format!("it is cut short or damaged: it has {} of {stated} bytes", bytes.len()).into());
    }
    Ok(gltf::Glb::from_slice(&bytes[..stated])?)
}

impl Loader<'_> {
    fn add_scene(&mut self) -> Parsed {
        let document = self.data.document;
        let chosen = document.scene.map(|index| item(&document.scenes, index, "scene")).transpose()?;
        let Some(scene) = chosen.into_iter().chain(&document.scenes).find(|scene| !scene.nodes.is_empty()) else {
            // A library of meshes.
            let alone = |mesh| self.add_node(None, &Node { mesh: Some(mesh), ..Node::default() });
            return (0..document.meshes.len()).try_for_each(alone);
        };
        let mut waiting = scene.nodes.clone();
        let mut visited = vec![false; document.nodes.len()];
        while let Some(index) = waiting.pop() {
            let node = item(&document.nodes, index, "node")?;
            let is_hidden = node.extensions.visibility.as_ref().is_some_and(|it| it.visible == Some(false));
            if !is_hidden && !std::mem::replace(&mut visited[index], true) {
                self.add_node(Some(index), node)?;
                waiting.extend(&node.children);
            }
        }
        Ok(())
    }

    fn add_node(&mut self, index: Option<usize>, node: &Node) -> Parsed {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let mesh = item(&self.data.document.meshes, mesh, "mesh")?;
        let skin = node.skin.map(|skin| self.joints_of(skin)).transpose()?;
        let instances = match &node.extensions.instancing {
            Some(instancing) => self.instances(&instancing.attributes)?,
            None => vec![DMat4::IDENTITY],
        };
        for primitive in mesh.primitives.iter().filter(|primitive| primitive.attributes.contains_key("POSITION")) {
            let Some((vertices, triangles)) =
                self.geometry(primitive, node.weights.as_ref().unwrap_or(&mesh.weights))?
            else {
                continue;
            };
            self.draft.check_room(
                vertices.len().saturating_mul(instances.len()),
                triangles.len().saturating_mul(instances.len()),
            )?;
            let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
            let influences =
                skin.as_ref().map(|joints| self.influences(primitive, positions.len(), joints.len())).transpose()?;
            if let Some((joints, influences)) = skin.clone().zip(influences.filter(|it| !it.is_empty())) {
                // A skinned mesh takes no notice of its own node.
                self.place(Part { positions, joints, influences }, &vertices, &triangles);
                continue;
            }
            for &offset in &instances {
                let part = Part {
                    positions: positions.clone(),
                    joints: vec![Joint { bone: index, offset }],
                    influences: Vec::new(),
                };
                self.place(part, &vertices, &triangles);
            }
        }
        Ok(())
    }

    fn place(&mut self, part: Part, vertices: &[Vertex], triangles: &[[u32; 3]]) {
        let first = self.draft.vertices.len() as u32;
        let mut is_mirrored = false;
        for (vertex, matrix) in vertices.iter().zip(part.matrices(&self.world_from_node)) {
            let position = self.draft.near_origin(matrix.transform_point3(vertex.position.into()));
            let normal = DMat3::from_mat4(matrix).inverse().transpose() * vertex.normal.as_dvec3();
            self.draft.vertices.push(Vertex { position, normal: normal.as_vec3(), ..*vertex });
            is_mirrored = matrix.determinant() < 0.0;
        }
        for &[a, b, c] in triangles {
            self.draft.indices.extend(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| first + index));
        }
        if let Some(parts) = &mut self.parts {
            parts.push(part);
        }
    }

    fn attribute(&mut self, attributes: &Attributes, name: &str, width: usize) -> Parsed<Option<Rows>> {
        attributes.get(name).map(|&accessor| self.data.rows(accessor, width..=width)).transpose()
    }

    /// In its own space, morphed by `weights`. `None` if its material hides it.
    fn geometry(&mut self, primitive: &Primitive, weights: &[f32]) -> Parsed<Option<Geometry>> {
        let material =
            primitive.material.map(|index| item(&self.data.document.materials, index, "material")).transpose()?;
        if material.is_some_and(schema::Material::is_cut_away) {
            return Ok(None);
        }
        let count = self.data.count(primitive.attributes["POSITION"])?;
        let corners = primitive.indices.map_or(Ok(count), |accessor| self.data.count(accessor))?;
        self.draft.check_room(count, corners / 3)?;

        let mut vertices = vec![Vertex::at(Vec3::ZERO); count];
        let targets = primitive.targets.iter().zip(weights.iter().copied()).filter(|(_, weight)| *weight != 0.0);
        for (attributes, weight) in [(&primitive.attributes, 1.0)].into_iter().chain(targets) {
            let [positions, normals] = ["POSITION", "NORMAL"].map(|name| self.attribute(attributes, name, 3));
            for (vertex, position) in vertices.iter_mut().zip(positions?.iter().flat_map(Rows::floats)) {
                vertex.position += Vec3::from(position) * weight;
            }
            for (vertex, normal) in vertices.iter_mut().zip(normals?.iter().flat_map(Rows::floats)) {
                vertex.normal += Vec3::from(normal) * weight;
            }
        }
        let uvs =
            self.attribute(&primitive.attributes, &format!("TEXCOORD_{}", material.map_or(0, |it| it.uv_set())), 2)?;
        for (vertex, uv) in vertices.iter_mut().zip(uvs.iter().flat_map(Rows::floats)) {
            vertex.uv = Vec2::from(uv);
        }
        let colors =
            primitive.attributes.get("COLOR_0").map(|&accessor| self.data.rows(accessor, 3..=4)).transpose()?;
        for (vertex, color) in vertices.iter_mut().zip(colors.iter().flat_map(Rows::floats)) {
            vertex.set_color(Vec4::from(color));
        }
        if let Some(material) = material {
            material.apply(&mut vertices, uvs.is_some(), &mut self.data, self.draft, &mut self.textures);
            self.left_out.extend(material.left_out());
            self.draft.is_translucent |= material.alpha_mode == AlphaMode::Blend;
            let sides = if material.alpha_mode == AlphaMode::Opaque { Sides::BothIfOpen } else { Sides::Both };
            self.draft.sides = self.draft.sides.max(if material.double_sided { sides } else { Sides::Front });
        }

        let listed = primitive.indices.map_or_else(|| Ok((0..count as u32).collect()), |it| self.data.indices(it))?;
        check_indices(&listed, count)?;
        let triangles = triangles(primitive.mode, &listed);
        self.left_out.extend(triangles.is_empty().then_some("points and lines"));
        Ok(Some((vertices, triangles)))
    }

    fn instances(&mut self, attributes: &Attributes) -> Parsed<Vec<DMat4>> {
        let translations = self.attribute(attributes, "TRANSLATION", 3)?;
        let rotations = self.attribute(attributes, "ROTATION", 4)?;
        let scales = self.attribute(attributes, "SCALE", 3)?;
        let count = [&translations, &rotations, &scales].into_iter().flatten().map(Rows::len).min().unwrap_or(1);
        let mut translations = translations.iter().flat_map(Rows::iter).map(DVec3::from_array);
        let mut rotations = rotations.iter().flat_map(Rows::iter).map(|numbers| DQuat::from_array(numbers).normalize());
        let mut scales = scales.iter().flat_map(Rows::iter).map(DVec3::from_array);
        let next = |_| {
            let rotation = rotations.next().unwrap_or_default();
            DMat4::from_scale_rotation_translation(
                scales.next().unwrap_or(DVec3::ONE),
                rotation,
                translations.next().unwrap_or_default(),
            )
        };
        Ok((0..count).map(next).collect())
    }

    fn joints_of(&mut self, skin: usize) -> Parsed<Vec<Joint>> {
        let document = self.data.document;
        let skin = item(&document.skins, skin, "skin")?;
        let offsets = skin.inverse_bind_matrices.map(|accessor| self.data.rows(accessor, 16..=16)).transpose()?;
        let mut offsets = offsets.iter().flat_map(Rows::iter).map(|numbers| DMat4::from_cols_array(&numbers));
        let joint = |&bone: &usize| {
            item(&document.nodes, bone, "node")?;
            Ok(Joint { bone: Some(bone), offset: offsets.next().unwrap_or_default() })
        };
        skin.joints.iter().map(joint).collect()
    }

    fn influences(&mut self, primitive: &Primitive, vertices: usize, joints: usize) -> Parsed<Vec<Influences>> {
        let mut sets = Vec::new();
        while let Some(indices) = self.attribute(&primitive.attributes, &format!("JOINTS_{}", sets.len()), 4)?
            && let Some(weights) = self.attribute(&primitive.attributes, &format!("WEIGHTS_{}", sets.len()), 4)?
        {
            let paired =
                |(indices, weights): ([f64; 4], [f32; 4])| [0, 1, 2, 3].map(|it| (indices[it] as u32, weights[it]));
            let set: Vec<_> = indices.iter().zip(weights.floats()).map(paired).collect();
            if joints == 0
                || set.len() < vertices
                || set.iter().flatten().any(|&(joint, weight)| weight != 0.0 && joint as usize >= joints)
            {
                return Err("a skinned vertex has no joints, or one that its skin does not".into());
            }
            sets.push(set);
        }
        Ok(sets)
    }
}

fn triangles(mode: Option<u32>, indices: &[u32]) -> Vec<[u32; 3]> {
    const LIST: u32 = 4;
    const STRIP: u32 = 5;
    const FAN: u32 = 6;

    let runs = indices.windows(3);
    match mode.unwrap_or(LIST) {
        LIST => indices.as_chunks().0.to_vec(),
        STRIP => runs.enumerate().map(|(place, run)| [run[0], run[1 + place % 2], run[2 - place % 2]]).collect(),
        FAN => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => Vec::new(),
    }
}
