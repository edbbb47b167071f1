//! The CPU's record of every ring: what it is for and where it lies. The GPU keeps the counters.
//!
//! Each source of each copy of an emitter owns a ring of slots, which its particles take in order of birth:
//!
//! ```text
//!                  head
//!                   v
//! slot     │ 0  1  2  3  4  5 │        8 born so far
//! birth    │ 6  7  2  3  4  5 │
//! ```
//!
//! So a slot's distance from the head gives its birth number, and a hash of that gives its lifetime, size, colour and
//! mesh. The ring is large enough that a particle is dead before its slot is taken again.
//!
//! The usual alternative is a list of free slots and a list of live ones, filled by atomics. That wastes no slot on
//! a particle that died young, but it must store all those values, and its order differs from run to run.

use std::{collections::BTreeSet, sync::Arc};

use glam::{UVec2, Vec3, Vec4, uvec2};

use super::{
    buffers::Storage,
    chunk::PAGE,
    layout::{Layout, RingLocation, RingRequest},
    migration::{self, Move},
    pages::{DirtyRows, PageTable},
    rows::{RingPlan, RowCounts},
};
use crate::{
    compile::{
        library::EffectLibrary,
        ring_specs::{FIRST_ID_FROM_CODE, RingSpec},
        role::Source,
        schedule::Progress,
    },
    error::Error,
    scene::transform::Transform,
};

/// The playing effect that a ring is part of. All are 0 for the main scene.
#[derive(Clone, Copy)]
pub(crate) struct RingOwner {
    pub seat: u32,
    /// The index in its handle, and the low word of the serial.
    pub handle: UVec2,
    /// In the library.
    pub effect: usize,
}

#[derive(Clone)]
pub(crate) struct Ring {
    pub owner: RingOwner,
    pub spec: RingSpec,
    parent_slots: u64,
    /// The fields that do not depend on the storage.
    plan: RingPlan,
    location: Option<RingLocation>,
    /// Where its particles are in the storage that the GPU has now.
    uploaded_location: Option<RingLocation>,
}

pub(crate) struct RingAllocator {
    /// By row. Row 0 stands for no ring.
    rings: Vec<Option<Ring>>,
    /// The lowest is taken first, so the rings of a scene that is not dynamic are always rows 1, 2, 3 and so on.
    free_rows: BTreeSet<u32>,
    dirty_rows: DirtyRows,
    /// The GPU notices that part of a plan is new by a change in one of these.
    serial: u32,
    /// `None` only until the first [`move_into`](Self::move_into).
    packing: Option<Packing>,
    /// As in the latest packing.
    row_capacity: RowCounts,
    /// What the last upload went to. It holds the particles until the next one moves them.
    uploaded: Option<Arc<Storage>>,
    sparse_frames: u32,
}

/// New buffers, and a place in them for every ring.
pub(crate) struct Packing {
    pub storage: Arc<Storage>,
    layout: Layout,
    /// For each pool.
    pages: Vec<PageTable>,
    /// For each ring in order of rows, until they have moved in.
    first_locations: Vec<RingLocation>,
}

impl RingAllocator {
    pub fn new() -> Self {
        Self {
            rings: vec![None],
            free_rows: BTreeSet::new(),
            dirty_rows: DirtyRows::default(),
            serial: 0,
            packing: None,
            row_capacity: RowCounts::default(),
            uploaded: None,
            sparse_frames: 0,
        }
    }

    /// The same rings, which must be packed again. An edit works on one, so that a failure changes nothing.
    pub fn unpacked_copy(&self) -> Self {
        Self {
            rings: self.rings.clone(),
            free_rows: self.free_rows.clone(),
            serial: self.serial,
            row_capacity: self.row_capacity,
            uploaded: self.uploaded.clone(),
            sparse_frames: self.sparse_frames,
            ..Self::new()
        }
    }

    fn packing(&self) -> &Packing {
        self.packing.as_ref().expect("rings are packed when their system is made")
    }

    /// The newest.
    pub fn storage(&self) -> &Arc<Storage> {
        &self.packing().storage
    }

    /// The one that holds the particles of all that has been recorded.
    pub fn storage_in_use(&self) -> &Arc<Storage> {
        self.uploaded.as_ref().unwrap_or(self.storage())
    }

    pub fn get(&self, row: u32) -> Option<&Ring> {
        self.rings.get(row as usize)?.as_ref()
    }

    /// Marks it for the next upload.
    fn change(&mut self, row: u32) -> &mut Ring {
        self.dirty_rows.add(row as usize..row as usize + 1);
        self.rings[row as usize].as_mut().expect("an effect keeps only the rows that it has")
    }

    /// Records whole families, each from its head, and returns their rows. They still need a place.
    pub fn add(&mut self, owner: RingOwner, specs: &[RingSpec], mut seed: impl FnMut() -> u32) -> Vec<u32> {
        let mut rows: Vec<u32> = Vec::with_capacity(specs.len());
        for &spec in specs {
            let row = self.take_row();
            let mut plan = RingPlan { seed: seed(), last_birth_step: u32::MAX, ..RingPlan::default() };
            let mut parent_slots = 0;
            if spec.is_trail {
                plan.trail_of = rows[rows.len() - spec.parent_back];
                self.change(plan.trail_of).plan.trail = row;
            } else if spec.parent_back > 0 {
                plan.parent = rows[rows.len() - spec.parent_back];
                let parent = self.change(plan.parent);
                plan.next_sibling = parent.plan.first_child;
                parent.plan.first_child = row;
                parent_slots = parent.spec.room.slots;
            }
            let ring = Ring { owner, spec, parent_slots, plan, location: None, uploaded_location: None };
            self.rings[row as usize] = Some(ring);
            rows.push(row);
        }
        rows
    }

    fn take_row(&mut self) -> u32 {
        self.free_rows.pop_first().unwrap_or_else(|| {
            self.rings.push(None);
            self.rings.len() as u32 - 1
        })
    }

    /// Places new rings in the present buffers. If they do not all fit, it takes a new [packing](Self::pack).
    pub fn try_to_place(&mut self, rows: &[u32], instances: usize, requests: usize) -> bool {
        let wanted = RowCounts { rings: self.rings.len(), instances, requests };
        self.row_capacity.holds(wanted) && rows.iter().all(|&row| self.place(row).is_some())
    }

    fn place(&mut self, row: u32) -> Option<()> {
        let request = self.get(row)?.request(&self.storage().library);
        let packing = self.packing.as_mut()?;
        let location = packing.layout.place(&request)?;
        packing.pages[location.pool].assign(location.first_slot, request.padded_slots(), row);
        self.change(row).location = Some(location);
        Some(())
    }

    pub fn release(&mut self, rows: &[u32]) {
        for &row in rows {
            let ring = self.change(row).clone();
            self.rings[row as usize] = None;
            self.free_rows.insert(row);
            if let (Some(location), Some(packing)) = (ring.location, &mut self.packing) {
                let request = ring.request(&packing.storage.library);
                packing.layout.release(&request, location);
                packing.pages[location.pool].assign(location.first_slot, request.padded_slots(), 0);
            }
        }
    }

    /// Takes back new rings for which no room could be made.
    pub fn forget(&mut self, rows: &[u32]) {
        self.release(rows);
        self.truncate(self.row_capacity.rings);
    }

    /// Drops the rows from `length` on, which must be free.
    fn truncate(&mut self, length: usize) {
        self.rings.truncate(length);
        self.free_rows.retain(|&row| (row as usize) < length);
    }

    fn rows_in_use(&self) -> usize {
        self.rings.iter().rposition(Option::is_some).unwrap_or(0) + 1
    }

    /// Makes buffers for every ring, and for at least this many playing effects and spawn requests. It changes nothing.
    pub fn pack(&self, library: &Arc<EffectLibrary>, instances: usize, requests: usize) -> Result<Packing, Error> {
        let (layout, first_locations) = Layout::pack(library, &self.requests(library))?;
        let wanted = RowCounts { rings: self.rows_in_use(), instances, requests };
        let storage = Storage::new(library, &layout, self.row_capacity.grown_for(wanted, library.is_dynamic))?;
        let pools = storage.pools.iter().enumerate();
        let pages = pools.map(|(index, pool)| PageTable::new(pool, layout.slots_in(index))).collect();
        Ok(Packing { storage: Arc::new(storage), layout, pages, first_locations })
    }

    /// A packing that was made from an earlier copy, with a place for each ring that there is now, if it has room.
    pub fn refit(&self, mut packing: Packing, instances: usize, requests: usize) -> Option<Packing> {
        let wanted = RowCounts { rings: self.rows_in_use(), instances, requests };
        packing.first_locations = packing.layout.place_afresh(&self.requests(&packing.storage.library))?;
        packing.storage.rows.holds(wanted).then_some(packing)
    }

    fn requests(&self, library: &EffectLibrary) -> Vec<RingRequest> {
        self.rings.iter().flatten().map(|ring| ring.request(library)).collect()
    }

    /// Whether the next few spawns might find no room.
    pub fn is_nearly_full(&self, instances: usize) -> bool {
        let rings = self.rings.len() - self.free_rows.len();
        let soon = RowCounts { rings: rings + rings / 4, instances: instances + instances / 4, requests: 0 };
        !self.row_capacity.holds(soon) || self.packing().layout.is_nearly_full()
    }

    /// The next upload copies the particles over. No ring may have come or gone since the packing was made.
    pub fn move_into(&mut self, mut packing: Packing) {
        self.truncate(self.rows_in_use());
        let rings = self.rings.iter_mut().zip(0..).filter_map(|(ring, row)| Some((ring.as_mut()?, row)));
        for ((ring, row), location) in rings.zip(packing.first_locations.drain(..)) {
            ring.location = Some(location);
            let slots = ring.request(&packing.storage.library).padded_slots();
            packing.pages[location.pool].assign(location.first_slot, slots, row);
        }
        self.dirty_rows.add(0..self.rings.len());
        self.row_capacity = packing.storage.rows;
        self.packing = Some(packing);
    }

    /// Call it once a frame. It is true now and then once most slots have been empty for a long while.
    pub fn is_due_to_shrink(&mut self) -> bool {
        const PATIENCE_FRAMES: u32 = 600;

        if self.packing().layout.is_mostly_empty() {
            self.sparse_frames += 1;
        } else {
            self.sparse_frames = 0;
        }
        self.sparse_frames % PATIENCE_FRAMES == PATIENCE_FRAMES - 1
    }

    fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1).max(1);
        self.serial
    }

    pub fn seed_of(&self, row: u32) -> u32 {
        self.get(row).map_or(0, |ring| ring.plan.seed)
    }

    /// Gives the rings no births of their own after `step`.
    pub fn end_births(&mut self, rows: &[u32], step: u32) {
        for &row in rows {
            self.change(row).plan.last_birth_step = step;
        }
    }

    /// Empties the rings, and makes `step` their next one, as if their effect had always had these parameters.
    pub fn restart(&mut self, rows: &[u32], step: u32, parameters: &[Vec4]) {
        let serial = self.next_serial();
        let library = self.storage().library.clone();
        for &row in rows {
            let ring = self.change(row);
            let Progress { born, flow_phase } = ring.progress_before(step, &library, parameters);
            ring.plan.flow_phase_at_start = flow_phase;
            ring.plan.born_at_start = uvec2(born as u32, (born >> 32) as u32);
            ring.plan.step_at_start = step.wrapping_sub(1);
            ring.plan.start_serial = serial;
            ring.plan.requests_serial = 0;
        }
    }

    /// Has a ring serve these spawn requests, once: the first, and how many.
    pub fn request_births(&mut self, row: u32, requests: UVec2) {
        let serial = self.next_serial();
        let plan = &mut self.change(row).plan;
        plan.requests = requests;
        plan.requests_serial = serial;
    }

    /// Brings the GPU up to date, before the steps that `encoder` will hold. Returns whether the storage is a new one.
    pub fn upload(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder) -> bool {
        let storage = self.storage().clone();
        let earlier = self.uploaded.replace(storage.clone());
        let is_new = !earlier.as_ref().is_some_and(|earlier| Arc::ptr_eq(earlier, &storage));
        if is_new {
            storage.write_tables(queue);
            if let Some(old) = earlier {
                let moves = self.rings.iter().flatten().filter_map(Ring::pending_move).collect();
                migration::copy(&old, &storage, moves, encoder);
            }
        }
        self.upload_plans(queue, &storage);
        for (pages, pool) in self.packing.iter_mut().flat_map(|packing| &mut packing.pages).zip(&storage.pools) {
            pages.upload(queue, pool);
        }
        is_new
    }

    fn upload_plans(&mut self, queue: &wgpu::Queue, storage: &Storage) {
        let rows = self.dirty_rows.take(self.rings.len());
        if rows.is_empty() {
            return;
        }
        let revision = self.next_serial();
        let offset = (rows.start * size_of::<RingPlan>()) as u64;
        let mut plans = vec![RingPlan::default(); rows.len()];
        for (ring, plan) in self.rings[rows].iter_mut().zip(&mut plans) {
            let Some(ring) = ring else { continue };
            ring.uploaded_location = ring.location;
            *plan = RingPlan { revision, ..ring.whole_plan(storage) };
        }
        queue.write_buffer(&storage.plans, offset, bytemuck::cast_slice(&plans));
    }
}

impl Ring {
    fn request(&self, library: &EffectLibrary) -> RingRequest {
        let role = &library.effects[self.owner.effect].roles[self.spec.role];
        RingRequest {
            pool: library.location(self.owner.effect, self.spec.role).pool,
            slots: self.spec.room.slots,
            most_alive: self.spec.room.most_alive,
            // Trails take no step of their own.
            generation: if self.spec.is_trail { u32::MAX } else { role.generation },
            events: self.parent_slots,
            was_at: self.uploaded_location.map(|location| (location.pool, location.first_slot)),
            is_from_code: self.owner.seat != 0 || self.spec.id_offset >= FIRST_ID_FROM_CODE,
        }
    }

    /// Only a schedule's births can be counted without taking the steps.
    fn progress_before(&self, step: u32, library: &EffectLibrary, parameters: &[Vec4]) -> Progress {
        let effect = &library.effects[self.owner.effect];
        let role = effect.roles[self.spec.role];
        if role.source != Source::Schedule {
            return Progress::default();
        }
        let rate_factor = effect.scene.emitters[role.emitter].rate_factor.as_ref();
        let parameter = rate_factor.and_then(|factor| effect.scene.parameter_of(factor));
        effect.schedules[role.emitter].progress_before(step, parameter.map_or(1.0, |(index, _)| parameters[index].x))
    }

    fn pending_move(&self) -> Option<Move> {
        let slots = self.spec.room.slots.next_multiple_of(PAGE) as u32;
        Some(Move { from: self.uploaded_location?, to: self.location?, slots })
    }

    fn whole_plan(&self, storage: &Storage) -> RingPlan {
        let library = &storage.library;
        let effect = &library.effects[self.owner.effect];
        let (rotation, offset) = effect.scene.emitters[self.spec.head].copy_placement(self.spec.copy);
        // A child is born where its parent is.
        let position = if self.spec.parent_back == 0 { offset } else { Vec3::ZERO };
        let first_frame = self.owner.seat as usize * library.step_groups_each;
        let location = self.location.unwrap_or_default();
        RingPlan {
            home: Transform { rotation, position, scale: 1.0 },
            emitter: library.location(self.owner.effect, self.spec.role).row,
            effect_frame: (first_frame + effect.step_group_of[self.spec.head]) as u32,
            handle: self.owner.handle,
            first_slot: location.first_slot,
            size: self.spec.room.slots as u32,
            first_event: location.first_event,
            first_parameter: storage.first_parameter(self.owner.seat) as u32,
            ..self.plan
        }
    }
}
