//! The CPU's record of every ring: what it is for and where it lies. The GPU keeps the counters.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, uvec2};

use super::{
    Rows, Storage,
    layout::{Layout, PAGE, RingLocation, RingRequest},
    migration::{self, Move},
};
use crate::{
    compile::{
        effect::{FIRST_ID_FROM_CODE, RingSpec, Source},
        library::EffectLibrary,
    },
    effects::Handle,
    error::Error,
    scene::transform::Transform,
    simulate::{Simulation, host_inputs::HostInputs},
};

/// The size of `Ring` in `shaders/compile/tables.wgsl`, which also describes a plan's fields.
pub(crate) const RING_BYTES: usize = 352;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct RingPlan {
    pub home: Transform,
    pub emitter: u32,
    pub effect_frame: u32,
    pub first_slot: u32,
    pub size: u32,
    pub seed: u32,
    pub parent: u32,
    pub first_child: u32,
    pub next_sibling: u32,
    pub first_event: u32,
    pub first_parameter: u32,
    pub requests: UVec2,
    pub requests_serial: u32,
    pub start_serial: u32,
    pub born_at_start: UVec2,
    pub step_at_start: u32,
    pub trail: u32,
    pub trail_of: u32,
    pub revision: u32,
}

#[derive(Clone)]
pub(crate) struct Ring {
    pub owner: Handle,
    pub spec: RingSpec,
    effect: usize,
    parent_slots: u64,
    /// The fields that do not depend on the storage.
    plan: RingPlan,
    place: Option<RingLocation>,
    /// Where its particles are in the storage that the GPU has now.
    held_at: Option<RingLocation>,
}

#[derive(Clone, Default)]
struct Dirty(Option<Range<usize>>);

impl Dirty {
    fn add(&mut self, rows: Range<usize>) {
        self.0 = Some(self.0.take().map_or(rows.clone(), |old| old.start.min(rows.start)..old.end.max(rows.end)));
    }
}

#[derive(Clone)]
pub(crate) struct RingAllocator {
    /// Row 0 stands for no ring.
    records: Vec<Option<Ring>>,
    /// The lowest is taken first, so the rings of a scene that is not live are always rows 1, 2, 3 and so on.
    free_rows: BTreeSet<u32>,
    dirty: Dirty,
    /// For each pool, the ring of each page.
    pages: Vec<(Vec<u32>, Dirty)>,
    serial: u32,
    /// `None` only until the first [`repack`](Self::rehouse).
    home: Option<Home>,
    /// Holds the particles until the next upload moves them.
    left_behind: Option<Arc<Storage>>,
    sparse_frames: u32,
    host_inputs: HostInputs,
}

#[derive(Clone)]
struct Home {
    layout: Layout,
    storage: Arc<Storage>,
    simulation: Arc<Simulation>,
}

impl RingAllocator {
    pub fn new(host_inputs: HostInputs) -> Self {
        let (free_rows, dirty, pages) = Default::default();
        Self {
            records: vec![None],
            free_rows,
            dirty,
            pages,
            serial: 0,
            home: None,
            left_behind: None,
            sparse_frames: 0,
            host_inputs,
        }
    }

    fn home(&self) -> &Home {
        self.home.as_ref().expect("rings are housed when their system is made")
    }

    /// The newest.
    pub fn storage(&self) -> &Arc<Storage> {
        &self.home().storage
    }

    /// The one that holds the particles of all that has been recorded.
    pub fn storage_in_use(&self) -> &Arc<Storage> {
        self.left_behind.as_ref().unwrap_or(self.storage())
    }

    pub fn simulation(&self) -> &Simulation {
        &self.home().simulation
    }

    /// `change` says whether the step must be built again. If that fails, nothing changes.
    pub fn change_host_inputs(&mut self, change: impl FnOnce(&mut HostInputs) -> bool) -> Result<(), Error> {
        let mut host_inputs = self.host_inputs.clone();
        if let (true, Some(home)) = (change(&mut host_inputs), &mut self.home) {
            home.simulation = Arc::new(Simulation::new(&home.storage, &host_inputs)?);
        }
        self.host_inputs = host_inputs;
        Ok(())
    }

    pub fn get(&self, row: u32) -> Option<&Ring> {
        self.records.get(row as usize)?.as_ref()
    }

    fn change(&mut self, row: u32) -> &mut Ring {
        self.dirty.add(row as usize..row as usize + 1);
        self.records[row as usize].as_mut().expect("an effect keeps only the rows that it has")
    }

    /// Records whole families, each from its head. They still need a place: see [`admit`](Self::admit).
    pub fn add(&mut self, owner: Handle, effect: usize, specs: &[RingSpec], mut seed: impl FnMut() -> u32) -> Vec<u32> {
        let mut rows: Vec<u32> = Vec::with_capacity(specs.len());
        for &spec in specs {
            let row = self.free_rows.pop_first().unwrap_or_else(|| {
                self.records.push(None);
                self.records.len() as u32 - 1
            });
            let mut plan = RingPlan { seed: seed(), ..RingPlan::default() };
            let mut parent_slots = 0;
            if spec.is_trail {
                plan.trail_of = rows[rows.len() - spec.parent_back];
                self.change(plan.trail_of).plan.trail = row;
            } else if spec.parent_back > 0 {
                plan.parent = rows[rows.len() - spec.parent_back];
                let parent = self.change(plan.parent);
                plan.next_sibling = std::mem::replace(&mut parent.plan.first_child, row);
                parent_slots = parent.spec.room.slots;
            }
            self.records[row as usize] =
                Some(Ring { owner, spec, effect, parent_slots, plan, place: None, held_at: None });
            rows.push(row);
        }
        rows
    }

    /// Places these new rings, in larger buffers if need be. If it fails, they are forgotten.
    pub fn admit(&mut self, rows: &[u32], effect_frames: usize, requests: usize) -> Result<(), Error> {
        let Storage { library, rows: room, .. } = &*self.storage().clone();
        let fits = self.records.len() <= room.rings && effect_frames <= room.effect_frames && requests <= room.requests;
        if fits && rows.iter().all(|&row| self.place(library, row)) {
            return Ok(());
        }
        let outcome = self.repack(library, effect_frames, requests);
        if outcome.is_err() {
            self.release(rows);
            self.truncate(room.rings);
        }
        outcome
    }

    /// Forgets the rows from `length` on, which must be free.
    fn truncate(&mut self, length: usize) {
        self.records.truncate(length);
        self.free_rows.retain(|&row| (row as usize) < length);
        if let Some(rows) = &mut self.dirty.0 {
            *rows = rows.start.min(length)..rows.end.min(length);
        }
    }

    fn place(&mut self, library: &EffectLibrary, row: u32) -> bool {
        let claim = self.change(row).claim(library);
        let place = self.home.as_mut().and_then(|home| home.layout.place(&claim));
        self.change(row).place = place;
        place.inspect(|&place| self.mark_pages(place, &claim, row)).is_some()
    }

    fn mark_pages(&mut self, place: RingLocation, claim: &RingRequest, row: u32) {
        let (pages, dirty) = &mut self.pages[place.pool];
        let first = place.first_slot as usize / PAGE as usize;
        let run = first..first + (claim.padded_slots() / PAGE) as usize;
        if let Some(pages) = pages.get_mut(run.clone()) {
            pages.fill(row);
            dirty.add(run);
        }
    }

    pub fn release(&mut self, rows: &[u32]) {
        for &row in rows {
            let ring = self.change(row).clone();
            self.records[row as usize] = None;
            self.free_rows.insert(row);
            if let (Some(place), Some(home)) = (ring.place, &mut self.home) {
                let claim = ring.claim(&home.storage.library);
                home.layout.release(&claim, place);
                self.mark_pages(place, &claim, 0);
            }
        }
    }

    /// Packs every ring into new buffers, with room for at least this many cues and sites. If it fails, nothing changes.
    pub fn repack(&mut self, library: &Arc<EffectLibrary>, effect_frames: usize, requests: usize) -> Result<(), Error> {
        let claims: Vec<RingRequest> = self.records.iter().flatten().map(|ring| ring.claim(library)).collect();
        let (layout, places) = Layout::pack(library, &claims)?;
        let old = self.home.as_ref().map_or(Rows { rings: 0, effect_frames: 0, requests: 0 }, |home| home.storage.rows);
        let length = self.records.iter().rposition(Option::is_some).unwrap_or(0) + 1;
        let grown = |needed: usize, old: usize| match library.is_dynamic {
            true if needed <= old => old.max(256),
            true => (needed + needed / 2).max(256),
            false => needed.max(1),
        };
        let rows = Rows {
            rings: grown(length, old.rings),
            effect_frames: grown(effect_frames, old.effect_frames),
            requests: grown(requests, old.requests),
        };
        let storage = Arc::new(Storage::new(library, &layout, rows)?);
        let simulation = Arc::new(Simulation::new(&storage, &self.host_inputs)?);

        let page_count = |(index, pool): (usize, &Arc<crate::compile::library::PoolKind>)| {
            if pool.is_paged { layout.slots_in(index) / PAGE } else { 0 }
        };
        self.pages = library
            .pools
            .iter()
            .enumerate()
            .map(|pool| (vec![0; page_count(pool) as usize], Dirty::default()))
            .collect();
        self.truncate(length);
        self.dirty = Dirty(Some(0..length));
        let old = self.home.replace(Home { layout, storage, simulation });
        self.left_behind = self.left_behind.take().or(old.map(|home| home.storage));
        let rows: Vec<u32> = (0..self.records.len() as u32).filter(|&row| self.get(row).is_some()).collect();
        for ((row, place), claim) in rows.into_iter().zip(places).zip(&claims) {
            self.change(row).place = Some(place);
            self.mark_pages(place, claim, row);
        }
        Ok(())
    }

    /// Moves into smaller buffers once most slots have been empty for a long while, so that cost follows the particles.
    pub fn shrink_if_idle(&mut self) {
        const PATIENCE_FRAMES: u32 = 600;

        self.sparse_frames = if self.home().layout.is_mostly_empty() { self.sparse_frames + 1 } else { 0 };
        if self.sparse_frames % PATIENCE_FRAMES == PATIENCE_FRAMES - 1 {
            // If even the smaller buffers cannot be had, the large ones still do.
            let _ = self.repack(&self.storage().library.clone(), 0, 0);
        }
    }

    fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1).max(1);
        self.serial
    }

    /// Empties the rings, and makes `step` their next one.
    pub fn restart(&mut self, rows: &[u32], step: u32) {
        let (serial, library) = (self.next_serial(), self.storage().library.clone());
        for &row in rows {
            let ring = self.change(row);
            let compiled = &library.effects[ring.effect];
            let role = compiled.roles[ring.spec.role];
            let born =
                if role.source == Source::Schedule { compiled.schedules[role.emitter].born_before(step) } else { 0 };
            ring.plan.born_at_start = uvec2(born as u32, (born >> 32) as u32);
            (ring.plan.start_serial, ring.plan.step_at_start, ring.plan.requests_serial) =
                (serial, step.wrapping_sub(1), 0);
        }
    }

    /// Has the ring give birth at these rows of the sites, once.
    pub fn order(&mut self, row: u32, requests: UVec2) {
        let serial = self.next_serial();
        let plan = &mut self.change(row).plan;
        (plan.requests, plan.requests_serial) = (requests, serial);
    }

    /// Brings the GPU up to date, before the steps that `encoder` will hold.
    pub fn upload(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder) {
        let storage = self.storage().clone();
        self.host_inputs.upload(queue);
        if let Some(old) = self.left_behind.take() {
            let moves = self.records.iter().flatten().filter_map(|ring| {
                Some(Move {
                    from: ring.held_at?,
                    to: ring.place?,
                    slots: ring.spec.room.slots.next_multiple_of(PAGE) as u32,
                })
            });
            migration::copy(&old, &storage, moves.collect(), encoder);
        }
        if let Some(rows) = self.dirty.0.take() {
            let revision = self.next_serial();
            let offset = (rows.start * size_of::<RingPlan>()) as u64;
            let plan = |record: &mut Option<Ring>| {
                record.as_mut().map(|ring| ring.publish(&storage.library, revision)).unwrap_or_default()
            };
            let plans: Vec<RingPlan> = self.records[rows].iter_mut().map(plan).collect();
            queue.write_buffer(&storage.plans, offset, bytemuck::cast_slice(&plans));
        }
        for (pool, (pages, dirty)) in storage.pools.iter().zip(&mut self.pages) {
            let Some(dirty) = dirty.0.take() else { continue };
            for chunk in &pool.chunks {
                let [first, end] =
                    [chunk.layout.range().start, chunk.layout.range().end].map(|slot| slot as usize / PAGE as usize);
                let run = dirty.start.max(first)..dirty.end.min(end);
                if !run.is_empty() {
                    let offset = chunk.layout.offset(pool.kind.traits.column_count(), (run.start - first) as u32);
                    queue.write_buffer(&chunk.state, offset, bytemuck::cast_slice(&pages[run]));
                }
            }
        }
    }
}

impl Ring {
    fn claim(&self, library: &EffectLibrary) -> RingRequest {
        RingRequest {
            pool: library.location(self.effect, self.spec.role).pool,
            slots: self.spec.room.slots,
            most_alive: self.spec.room.most_alive,
            // Trails take no step of their own.
            generation: if self.spec.is_trail {
                u32::MAX
            } else {
                library.effects[self.effect].roles[self.spec.role].generation
            },
            events: self.parent_slots,
            is_passing: self.owner != Handle::SCENE || self.spec.id_offset >= FIRST_ID_FROM_CODE,
        }
    }

    fn publish(&mut self, library: &EffectLibrary, revision: u32) -> RingPlan {
        self.held_at = self.place;
        let (rotation, offset) =
            library.effects[self.effect].scene.emitters[self.spec.head].copy_placement(self.spec.copy);
        let step_group = library.effects[self.effect].step_group_of[self.spec.head];
        let RingLocation { first_slot, first_event, .. } = self.place.unwrap_or_default();
        RingPlan {
            home: Transform {
                rotation,
                position: if self.spec.parent_back == 0 { offset } else { Vec3::ZERO },
                scale: 1.0,
            },
            emitter: library.location(self.effect, self.spec.role).row,
            size: self.spec.room.slots as u32,
            effect_frame: self.owner.index * library.frames_each as u32 + step_group as u32,
            first_parameter: self.owner.index * library.parameters_each as u32,
            first_slot,
            first_event,
            revision,
            ..self.plan
        }
    }
}
