//! A stable radix sort of 32-bit pairs, whose count stays on the GPU.
//!
//! Four passes of eight bits, each a count, a scan and a scatter. Sorts that pass sums from one
//! workgroup to the next need fewer reads, but can hang where workgroups do not all run at once.

use bytemuck::{Pod, Zeroable};
use glam::uvec3;
use wgpu::BufferUsages;

use crate::gpu::{Dispatch, Gpu, Setup, THREADS};

const DIGITS: u32 = THREADS;
/// As in `shaders/sort.wgsl`.
const TILE: u32 = 8 * THREADS;
/// Enough to fill a large GPU, and few enough that the table of counts stays in its cache.
const MOST_PARTS: u32 = 1024;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct SortPass {
    pub shift: u32,
    pub parts: u32,
}

/// Sorts `(key, value)` pairs of `u32` by rising key, keeping the order of equal keys.
///
/// Pairs whose key is `u32::MAX` are left out, so it also gathers a sparse list.
pub struct RadixSort {
    pairs: wgpu::Buffer,
    count: wgpu::Buffer,
    dispatches: Vec<Dispatch>,
}

impl RadixSort {
    /// A sort of `length` pairs, which must be at least one and fit in one storage binding.
    pub fn new(device: &wgpu::Device, length: u32) -> Self {
        Self::with(&Setup::new(Gpu::new(device, None)), length)
    }

    pub(crate) fn with(setup: &Setup, length: u32) -> Self {
        let parts =
            length.div_ceil(TILE).clamp(1, MOST_PARTS).min(setup.gpu.limits.max_compute_workgroups_per_dimension);
        let pairs =
            ["pairs", "spare pairs"].map(|label| setup.storage(label, u64::from(length) * 8, BufferUsages::COPY_SRC));
        let counts = ["pair count", "spare pair count"].map(|label| setup.storage(label, 4, BufferUsages::COPY_SRC));
        let all = setup.table("pairs to sort", &[length]);
        let setup = setup
            .bind("table", &setup.storage("digit counts", u64::from(DIGITS * (parts + 1)) * 4, BufferUsages::empty()));

        let dispatches = (0..4).flat_map(|pass| {
            let (from, to) = (pass % 2, (pass + 1) % 2);
            let setup = setup
                .bind("sort_pass", &setup.uniform("sort pass", SortPass { shift: 8 * pass as u32, parts }))
                .bind("unsorted", &pairs[from])
                .bind("unsorted_count", if pass == 0 { &all } else { &counts[from] })
                .bind("ordered", &pairs[to])
                .bind("ordered_count", &counts[to]);
            [("count_digits", parts), ("scan_digits", DIGITS), ("scatter_pairs", parts)]
                .map(|(entry, workgroups)| setup.dispatch("sort", entry, uvec3(workgroups, 1, 1)))
        });
        Self { dispatches: dispatches.collect(), pairs: pairs[0].clone(), count: counts[0].clone() }
    }

    /// The input, and then the output.
    pub fn pairs(&self) -> &wgpu::Buffer {
        &self.pairs
    }

    /// One `u32`: how many pairs the last sort kept.
    pub fn count(&self) -> &wgpu::Buffer {
        &self.count
    }

    /// Records the sort.
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.dispatches {
            dispatch.record(pass);
        }
    }
}
