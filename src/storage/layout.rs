//! Decides where every particle's slot is. Arithmetic only: nothing here touches the GPU.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::{
    Error,
    gpu::THREADS,
    scene::{Blend, Emitter, MeshSource, Scene, distinct_meshes, population},
};

/// How a pool is drawn, in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blending {
    Opaque,
    /// Alpha-blended particles, and the additive ones that must keep their order among them.
    Sorted,
    Additive,
}

pub(crate) struct PoolLayout {
    pub blending: Blending,
    /// Indices into the scene's emitters.
    pub emitters: Vec<usize>,
    /// With the quad last, which is where a sorted list draws it.
    pub meshes: Vec<MeshSource>,
    pub rings: Range<usize>,
    pub chunks: Vec<Chunk>,
    pub has_quads: bool,
    pub has_solids: bool,
    /// The most light that any stack of these particles can give. Additive ones have no such bound.
    pub brightest_if_all_alpha: Option<f32>,
    timed_births: bool,
    spin: bool,
    lighting: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Chunk {
    pub first_ring: u32,
    pub ring_count: u32,
    pub first_slot: u32,
    pub slots: u32,
    pub column_length: u32,
    pub instance_capacity: u32,
    pub buckets: u32,
    pub step_seconds: f32,
    pub rewind: f32,
}

/// Where one copy of an emitter lies in its pool.
#[derive(Clone, Copy)]
pub(crate) struct PlacedRing {
    pub emitter: usize,
    pub copy: u32,
    /// Its emitter's place in the file, counting copies.
    pub number: u32,
    pub first_slot: u32,
    pub size: u32,
    most_alive: u32,
}

/// A survivor names its slot in 27 bits, and all ones means none.
const MOST_SLOTS_IN_A_CHUNK: u64 = (1 << 27) - THREADS as u64;
const MOST_SLOTS_IN_A_POOL: u64 = u32::MAX as u64 - MOST_SLOTS_IN_A_CHUNK;

pub(super) fn lay_out(scene: &Scene, binding_limit: u64) -> Result<(Vec<PoolLayout>, Vec<PlacedRing>), Error> {
    let ring_size = |emitter| population::ring_size(emitter, scene.step_rate);
    let numbers: Vec<u32> =
        scene.emitters.iter().scan(0, |next, it| Some(std::mem::replace(next, *next + it.copies))).collect();
    let blendings = blendings(scene);
    let (mut pools, mut rings) = (Vec::new(), Vec::new());

    for blending in [Blending::Opaque, Blending::Sorted, Blending::Additive] {
        let members = (0..scene.emitters.len())
            .filter(|&index| blendings[index] == blending && ring_size(&scene.emitters[index]) > 0);
        let mut pool = PoolLayout::new(scene, blending, members.collect());
        let members = || pool.emitters.iter().map(|&index| (index, &scene.emitters[index]));
        let slots =
            members().map(|(_, it)| ring_size(it).saturating_mul(it.copies.into())).fold(0, u64::saturating_add);
        if slots > MOST_SLOTS_IN_A_POOL {
            let needed = slots.saturating_mul(pool.state_stride() + instance_stride(pool.spin));
            return Err(Error::OutOfMemory { needed, available: None });
        }
        let stride = pool.state_stride().max(instance_stride(pool.spin));
        let chunk_slots = ((binding_limit / stride).min(MOST_SLOTS_IN_A_CHUNK) as u32 / THREADS * THREADS).max(THREADS);
        if blending == Blending::Sorted && slots > chunk_slots.into() {
            return Err(Error::PastBindingLimit {
                what: "the sorted particles",
                needed: slots * stride,
                limit: binding_limit,
            });
        }

        let first_ring = rings.len();
        let mut first_slot = 0;
        for (index, emitter) in members() {
            let (size, most_alive) =
                (ring_size(emitter) as u32, population::most_alive(emitter, scene.step_rate) as u32);
            for copy in 0..emitter.copies {
                rings.push(PlacedRing {
                    emitter: index,
                    copy,
                    number: numbers[index] + copy,
                    first_slot,
                    size,
                    most_alive,
                });
                first_slot += size;
            }
        }
        pool.rings = first_ring..rings.len();
        let starts = (0..first_slot).step_by(chunk_slots as usize);
        pool.chunks =
            starts.map(|start| chunk(&rings, first_ring, start, chunk_slots.min(first_slot - start))).collect();
        pools.extend((slots > 0).then_some(pool));
    }
    Ok((pools, rings))
}

/// The size of `Instance` in `shaders/common/instance.wgsl`.
pub(crate) fn instance_stride(spin: bool) -> u64 {
    if spin { 32 } else { 24 }
}

fn blendings(scene: &Scene) -> Vec<Blending> {
    let alpha = || scene.emitters.iter().filter(|emitter| emitter.blend == Blend::Alpha);
    let (any_alpha, alpha_quads) = (alpha().next().is_some(), alpha().any(Emitter::has_quads));
    let blending = |emitter: &Emitter| match emitter.blend {
        Blend::Opaque => Blending::Opaque,
        // Quads come after all meshes, so additive ones need no order unless there are alpha ones.
        Blend::Add if !(alpha_quads || (any_alpha && emitter.has_solid_meshes())) => Blending::Additive,
        Blend::Add | Blend::Alpha => Blending::Sorted,
    };
    scene.emitters.iter().map(blending).collect()
}

fn chunk(rings: &[PlacedRing], first_of_pool: usize, first_slot: u32, slots: u32) -> Chunk {
    let in_pool = &rings[first_of_pool..];
    let first = in_pool.partition_point(|ring| ring.first_slot + ring.size <= first_slot);
    let end = in_pool.partition_point(|ring| ring.first_slot < first_slot + slots);
    Chunk {
        first_ring: (first_of_pool + first) as u32,
        ring_count: (end - first) as u32,
        first_slot,
        slots,
        column_length: slots.next_multiple_of(THREADS),
        instance_capacity: in_pool[first..end].iter().map(|ring| ring.most_alive).sum::<u32>().min(slots),
        ..Chunk::default()
    }
}

impl PoolLayout {
    fn new(scene: &Scene, blending: Blending, emitters: Vec<usize>) -> Self {
        let members = || emitters.iter().map(|&index| &scene.emitters[index]);
        let mut meshes: Vec<MeshSource> = distinct_meshes(members()).into_iter().cloned().collect();
        meshes.sort_by_key(MeshSource::is_quad);
        let most_light = 1.0 + 2.0 * scene.light.sun.0.max_element() + scene.light.ambient.0.max_element();
        let brightness =
            |it: &Emitter| it.color.largest(|color| color.0.max_element()) * if it.is_lit() { most_light } else { 1.0 };
        Self {
            blending,
            meshes,
            rings: 0..0,
            chunks: Vec::new(),
            has_quads: members().any(Emitter::has_quads),
            has_solids: members().any(Emitter::has_solid_meshes),
            brightest_if_all_alpha: members()
                .all(|it| it.blend == Blend::Alpha)
                .then(|| members().map(brightness).fold(1.0, f32::max)),
            timed_births: members().any(|emitter| !emitter.bursts.is_empty()),
            spin: members().any(Emitter::spins),
            lighting: members().any(Emitter::is_lit),
            emitters,
        }
    }

    /// The shaders leave out whatever the pool does not use.
    pub fn flags(&self) -> [(&'static str, bool); 7] {
        [
            ("opaque", self.blending == Blending::Opaque),
            ("sorted", self.blending == Blending::Sorted),
            ("quads", self.has_quads),
            ("solids", self.has_solids),
            ("timed_births", self.timed_births),
            ("spin", self.spin),
            ("lighting", self.lighting),
        ]
    }

    fn state_stride(&self) -> u64 {
        if self.timed_births { 32 } else { 24 }
    }

    pub fn state_bytes(&self, chunk: &Chunk) -> u64 {
        u64::from(chunk.column_length) * self.state_stride()
    }

    /// The sizes of the large buffers that each view has for a chunk.
    pub fn list_bytes(&self, chunk: &Chunk) -> Vec<u64> {
        let (slots, capacity) = (u64::from(chunk.slots), u64::from(chunk.instance_capacity));
        match self.blending {
            Blending::Sorted => vec![capacity * instance_stride(self.spin), slots * 8, slots * 8],
            _ => vec![capacity * instance_stride(self.spin), capacity * 4],
        }
    }

    pub fn bytes_needed(&self) -> u64 {
        self.chunks.iter().map(|chunk| self.state_bytes(chunk) + self.list_bytes(chunk).iter().sum::<u64>()).sum()
    }
}
