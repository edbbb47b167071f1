//! The list of deaths and impacts that `shaders/simulate/announce.wgsl` keeps for the host.

use bytemuck::{Pod, Zeroable};
use glam::{I16Vec4, UVec2, Vec3};

use crate::{
    error::Error,
    gpu::{Gpu, factory::Factory, readback::read_later},
    scene::{EventKind, limits},
};

pub(crate) const HEADER_BYTES: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Announcement {
    pub position: Vec3,
    pub kind: u32,
    pub velocity: Vec3,
    pub emitter: u32,
    pub handle: UVec2,
    pub normal: I16Vec4,
}

impl Announcement {
    pub fn kind(&self) -> EventKind {
        if self.kind == EventKind::Death as u32 { EventKind::Death } else { EventKind::Impact }
    }
}

pub(super) fn create_list(factory: &Factory) -> wgpu::Buffer {
    let bytes = HEADER_BYTES + limits::EVENTS * size_of::<Announcement>();
    factory.storage_for("announcements", bytes as u64, wgpu::BufferUsages::COPY_SRC)
}

/// Empties the list. `then` also gets how many found no room in it.
pub(crate) fn take_later(
    gpu: &Gpu,
    list: &wgpu::Buffer,
    encoder: &mut wgpu::CommandEncoder,
    then: impl FnOnce(Result<(Vec<Announcement>, u32), Error>) + Send + 'static,
) {
    let unpack = |words: Vec<u32>| {
        let kept = words[0].min(limits::EVENTS as u32);
        let all: &[Announcement] = bytemuck::cast_slice(&words[HEADER_BYTES / 4..]);
        (all[..kept as usize].to_vec(), words[0] - kept)
    };
    read_later(gpu, encoder, &[(list, 0..list.size())], move |words| then(words.map(unpack)));
    encoder.clear_buffer(list, 0, Some(HEADER_BYTES as u64));
}
