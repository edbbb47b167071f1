//! A stable radix sort of 32-bit pairs, whose count stays on the GPU.
//!
//! Up to four passes of eight bits, each a count, a scan and a scatter. Sorts that pass sums from one
//! workgroup to the next need fewer reads, but can hang where workgroups do not all run at once.

use bytemuck::{Pod, Zeroable};
use glam::uvec3;
use wgpu::BufferUsages;

use super::{Dispatch, Gpu, PassBuilder, THREADS};

const DIGITS: u32 = THREADS;
/// As in `shaders/gpu/sort.wgsl`.
const TILE: u32 = 8 * THREADS;
/// Enough to fill a large GPU, and few enough that the table of counts stays in its cache.
const MOST_PARTS: u32 = 1024;
const FEW_PARTS: u32 = 8;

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
    sorted: wgpu::Buffer,
    count: wgpu::Buffer,
    dispatches: Vec<Dispatch>,
}

impl RadixSort {
    /// A sort of `length` pairs, which must be at least one and fit in one storage binding.
    pub fn new(device: &wgpu::Device, length: u32) -> Self {
        Self::of_bits(&PassBuilder::new(Gpu::new(device, None)), length, u32::BITS)
    }

    /// For keys that have only so many bits.
    pub(crate) fn of_bits(setup: &PassBuilder, length: u32, bits: u32) -> Self {
        let passes = bits.div_ceil(8) as usize;
        let parts =
            length.div_ceil(TILE).clamp(1, MOST_PARTS).min(setup.gpu.limits.max_compute_workgroups_per_dimension);
        let pairs =
            ["pairs", "spare pairs"].map(|label| setup.storage(label, u64::from(length) * 8, BufferUsages::COPY_SRC));
        let counts = ["pair count", "spare pair count"].map(|label| setup.storage(label, 4, BufferUsages::COPY_SRC));
        let all = setup.table("pairs to sort", &[length]);
        let setup = setup.bind(
            "digit_counts",
            &setup.storage("digit counts", u64::from(DIGITS * (parts + 1)) * 4, BufferUsages::empty()),
        );

        let dispatches = (0..passes).flat_map(|pass| {
            let (from, to) = (pass % 2, (pass + 1) % 2);
            let setup = setup
                .bind("sort_pass", &setup.uniform("sort pass", SortPass { shift: 8 * pass as u32, parts }))
                .bind("unsorted", &pairs[from])
                .bind("unsorted_count", if pass == 0 { &all } else { &counts[from] })
                .bind("ordered", &pairs[to])
                .bind("ordered_count", &counts[to]);
            // Both scans are built, so that a pool that grows from few parts to many does not wait for a pipeline.
            let [count, scan_few, scan_many, scatter] =
                [("count_digits", parts), ("scan_few", 1), ("scan_digits", DIGITS), ("scatter_pairs", parts)]
                    .map(|(entry, workgroups)| setup.dispatch("gpu/sort", entry, uvec3(workgroups, 1, 1)));
            [count, if parts <= FEW_PARTS { scan_few } else { scan_many }, scatter]
        });
        let (sorted, count) = (pairs[passes % 2].clone(), counts[passes % 2].clone());
        Self { dispatches: dispatches.collect(), pairs: pairs[0].clone(), sorted, count }
    }

    /// The input, and then the output.
    pub fn pairs(&self) -> &wgpu::Buffer {
        &self.pairs
    }

    /// The output, which an odd number of passes leaves in another buffer.
    pub(crate) fn sorted(&self) -> &wgpu::Buffer {
        &self.sorted
    }

    pub(crate) fn into_dispatches(self) -> Vec<Dispatch> {
        self.dispatches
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
