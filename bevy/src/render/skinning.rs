//! Meshes that particles are born on. One that is not skinned counts as having one joint.

use bevy::{
    ecs::entity::EntityHashMap,
    mesh::{
        PrimitiveTopology, VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
    render::{
        Extract,
        renderer::{RenderDevice, RenderQueue},
    },
};
use bytemuck::{Pod, Zeroable};
use pavesa::{
    HostMesh,
    wgpu::{self, util::DeviceExt},
};

use super::{Runtime, players::Players};
use crate::{
    EmitFromMesh,
    convert::{unmirrored, with_one_scale},
};

const WORKGROUP: u32 = 256;
const POSITION_BYTES: u64 = 16;

#[derive(Resource)]
pub(super) struct Skinning {
    pipeline: wgpu::ComputePipeline,
    /// By the entity that has the effect.
    skins: EntityHashMap<Skin>,
    /// Those that have lost theirs since the last frame.
    bare: Vec<Entity>,
}

struct Skin {
    asset: AssetId<Mesh>,
    mesh: HostMesh,
    joints: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: [f32; 4],
    joints: [u32; 4],
    weights: [f32; 4],
}

impl Skinning {
    pub fn new(device: &wgpu::Device) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("skinning for particles"),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("skinning.wgsl")),
            entry_point: None,
            compilation_options: default(),
            cache: None,
        });
        Self { pipeline, skins: default(), bare: Vec::new() }
    }

    /// Before the step.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        if self.skins.is_empty() {
            return;
        }
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(&self.pipeline);
        for skin in self.skins.values() {
            let vertices = (skin.mesh.vertices.size() / POSITION_BYTES) as u32;
            pass.set_bind_group(0, &skin.bind_group, &[]);
            pass.dispatch_workgroups(vertices.div_ceil(WORKGROUP), 1, 1);
        }
    }

    fn skin(&self, device: &wgpu::Device, asset: AssetId<Mesh>, mesh: &Mesh, joints: &[Mat4]) -> Result<Skin, String> {
        let buffer = |contents: &[u8]| {
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some("skin"), contents, usage })
        };
        let vertices = vertices_of(mesh, joints.len())?;
        let given = mesh.try_indices_option().map_err(|error| error.to_string())?;
        let indices: Option<Vec<u32>> = given.map(|indices| indices.iter().map(|index| index as u32).collect());
        let corners = indices.as_ref().map_or(vertices.len(), Vec::len) as u32;

        let positions = buffer(&vec![0; vertices.len() * POSITION_BYTES as usize]);
        let joints = buffer(bytemuck::cast_slice(joints));
        let vertices = buffer(bytemuck::cast_slice(&vertices));
        let entry =
            |(buffer, binding)| wgpu::BindGroupEntry { binding, resource: wgpu::Buffer::as_entire_binding(buffer) };
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("skin"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[&vertices, &joints, &positions].into_iter().zip(0..).map(entry).collect::<Vec<_>>(),
        });
        let mut mesh = HostMesh::new(&positions, POSITION_BYTES, 0..corners);
        mesh.indices = indices.map(|indices| (buffer(bytemuck::cast_slice(&indices)), wgpu::IndexFormat::Uint32));
        Ok(Skin { asset, mesh, joints, bind_group })
    }
}

fn vertices_of(mesh: &Mesh, joint_count: usize) -> Result<Vec<Vertex>, String> {
    let attribute = |id| mesh.try_attribute_option(id).map_err(|error| error.to_string());
    let positions = attribute(Mesh::ATTRIBUTE_POSITION)?.and_then(VertexAttributeValues::as_float3).unwrap_or_default();
    if positions.is_empty() || mesh.primitive_topology() != PrimitiveTopology::TriangleList {
        return Err("it is not a list of triangles".to_owned());
    }
    let rigid =
        |&[x, y, z]: &[f32; 3]| Vertex { position: [x, y, z, 1.0], joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] };
    let mut vertices: Vec<Vertex> = positions.iter().map(rigid).collect();
    if let Some(VertexAttributeValues::Uint16x4(joints)) = attribute(Mesh::ATTRIBUTE_JOINT_INDEX)?
        && let Some(VertexAttributeValues::Float32x4(weights)) = attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT)?
    {
        for ((vertex, joints), &weights) in vertices.iter_mut().zip(joints).zip(weights) {
            vertex.joints = joints.map(|joint| u32::from(joint).min(joint_count as u32 - 1));
            vertex.weights = weights;
        }
    }
    Ok(vertices)
}

type MainAssets<'w, 's, A> = Extract<'w, 's, Res<'static, Assets<A>>>;
type Source<'a> = (&'a Mesh3d, &'a GlobalTransform, Option<&'a SkinnedMesh>);

pub(super) fn extract_meshes(
    (mut runtime, mut skinning): (ResMut<Runtime>, ResMut<Skinning>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    effects: Extract<Query<(Entity, &EmitFromMesh, &GlobalTransform)>>,
    sources: Extract<Query<Source>>,
    transforms: Extract<Query<&GlobalTransform>>,
    (meshes, bindposes): (MainAssets<Mesh>, MainAssets<SkinnedMeshInverseBindposes>),
    mut events: Extract<MessageReader<AssetEvent<Mesh>>>,
) {
    let events: Vec<_> = events.read().collect();
    let mut earlier = std::mem::take(&mut skinning.skins);
    for (entity, &EmitFromMesh(source), place) in &effects {
        let Ok((handle, transform, skinned)) = sources.get(source) else { continue };
        let world_from_joints = match skinned {
            None => Some(vec![transform.to_matrix()]),
            Some(skinned) => bindposes.get(&skinned.inverse_bindposes).and_then(|poses| {
                let placed = |(&joint, pose): (&Entity, &Mat4)| Some(transforms.get(joint).ok()?.to_matrix() * *pose);
                skinned.joints.iter().zip(poses.iter()).map(placed).collect()
            }),
        };
        let (Some(mesh), Some(mut joints)) = (meshes.get(handle), world_from_joints.filter(|it| !it.is_empty())) else {
            continue;
        };
        let effect_from_world = with_one_scale(unmirrored(place)).to_matrix().inverse();
        joints.iter_mut().for_each(|joint| *joint = effect_from_world * *joint);

        let is_current = |skin: &Skin| {
            skin.asset == handle.id()
                && skin.joints.size() == size_of_val(&joints[..]) as u64
                && !events.iter().any(|event| event.is_modified(handle))
        };
        let skin = earlier.remove(&entity).filter(is_current).map(Ok);
        let skin = skin.unwrap_or_else(|| skinning.skin(device.wgpu_device(), handle.id(), mesh, &joints));
        if let Some(skin) = runtime.log(skin.map_err(|cause| format!("{source}'s mesh can bear no particles: {cause}")))
        {
            queue.write_buffer(&skin.joints, 0, bytemuck::cast_slice(&joints));
            skinning.skins.insert(entity, skin);
        }
    }
    skinning.bare.extend(earlier.into_keys());
}

pub(super) fn prepare_meshes(mut runtime: ResMut<Runtime>, mut skinning: ResMut<Skinning>, players: Res<Players>) {
    let Skinning { skins, bare, .. } = &mut *skinning;
    let taken_away = bare.drain(..).map(|entity| (entity, None));
    for (entity, mesh) in taken_away.chain(skins.iter().map(|(&entity, skin)| (entity, Some(&skin.mesh)))) {
        if let Some(mut control) = players.handle_of(entity).and_then(|handle| runtime.system.effect(handle)) {
            let outcome = control.set_mesh(mesh);
            runtime.log(outcome);
        }
    }
}
