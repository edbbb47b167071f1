//! A stable radix sort of 32-bit pairs, whose count stays on the GPU.
//!
//! ```text
//! count      each workgroup counts the digits in its part of the pairs
//! scan       a running sum gives each digit of each part its place
//! scatter    each workgroup moves its pairs there, into the other buffer
//! ```
//!
//! That is done up to four times, for eight bits each. Sorts that pass sums from one workgroup to the next need fewer
//! reads, but can hang where workgroups do not all run at once. For a short list, one dispatch does all three.

use bytemuck::{Pod, Zeroable};
use glam::uvec3;
use wgpu::BufferUsages;

use super::{Gpu, factory::Factory, pass_builder::Dispatch, workgroups::THREADS};

const DIGITS: u32 = THREADS;
/// As in `shaders/gpu/sort.wgsl`.
const TILE: u32 = 8 * THREADS;
/// Enough to fill a large GPU, and few enough that the table of counts stays in its cache.
const MOST_PARTS: u32 = 1024;
/// Up to this many, a pass is one dispatch.
const FEW_PARTS: u32 = 8;
/// It has no idle cores to count the same pairs again, or for a workgroup for each digit.
const FEW_PARTS_ON_A_CPU: u32 = 2;
const MANY_PARTS_ON_A_CPU: u32 = 128;

/// `shaders/gpu/sort.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct SortPass {
    pub shift: u32,
    pub parts: u32,
    pub length: u32,
}

/// Sorts `(key, value)` pairs of `u32` by rising key, keeping the order of equal keys.
///
/// Pairs whose key is `u32::MAX` are left out, so it also gathers a sparse list.
pub struct RadixSort {
    input: wgpu::Buffer,
    output: wgpu::Buffer,
    dispatches: Vec<Dispatch>,
}

impl RadixSort {
    /// Each buffer starts with a `u32` that counts the pairs that were kept, and its pairs start here.
    pub const HEADER_BYTES: u64 = 128;

    pub(crate) const PAIR_BYTES: u64 = 8;

    /// A sort of `length` pairs, which must be at least one and fit in one storage binding.
    pub fn new(device: &wgpu::Device, length: u32) -> Self {
        Self::of_bits(&Factory::new(&Gpu::new(device, None)), length, u32::BITS)
    }

    /// For keys that have only so many bits.
    pub(crate) fn of_bits(factory: &Factory, length: u32, bits: u32) -> Self {
        let most_parts = MOST_PARTS.min(factory.gpu.limits.max_compute_workgroups_per_dimension);
        let parts = length.div_ceil(TILE).clamp(1, most_parts);
        let is_software = factory.gpu.is_software();
        let few_parts = if is_software { FEW_PARTS_ON_A_CPU } else { FEW_PARTS };
        let digit_counts = factory.storage("digit counts", u64::from(DIGITS * (parts + 1)) * 4);
        let input = factory.storage_for("pairs", Self::buffer_bytes(length), BufferUsages::COPY_SRC);
        let mut unsorted = input.clone();
        let mut ordered = factory.storage_for("spare pairs", Self::buffer_bytes(length), BufferUsages::COPY_SRC);

        let mut dispatches = Vec::new();
        for shift in (0..bits).step_by(8) {
            let pass = factory
                .pass()
                .bind("sort_pass", &factory.uniform("sort pass", SortPass { shift, parts, length }))
                .bind("unsorted", &unsorted)
                .bind("ordered", &ordered)
                .bind("digit_counts", &digit_counts);
            let dispatch = |entry, workgroups| pass.clone().dispatch("gpu/sort", entry, uvec3(workgroups, 1, 1));
            // All are built, so that a pool that grows from few parts to many does not wait for a pipeline.
            let all_in_one = dispatch("count_and_scatter", parts);
            let count = dispatch("count_digits", parts);
            let scan_few = is_software.then(|| dispatch("scan_few", 1));
            let scan_many = dispatch("scan_digits", DIGITS);
            let scatter = dispatch("scatter_pairs", parts);

            if parts <= few_parts {
                dispatches.push(all_in_one);
            } else {
                let scan = scan_few.filter(|_| parts <= MANY_PARTS_ON_A_CPU).unwrap_or(scan_many);
                dispatches.extend([count, scan, scatter]);
            }
            std::mem::swap(&mut unsorted, &mut ordered);
        }
        Self { input, output: unsorted, dispatches }
    }

    /// Of each of its two buffers.
    pub(crate) fn buffer_bytes(length: u32) -> u64 {
        Self::HEADER_BYTES + u64::from(length) * Self::PAIR_BYTES
    }

    /// Where the pairs to sort go. The sort overwrites it.
    pub fn input(&self) -> &wgpu::Buffer {
        &self.input
    }

    /// Where they end up. For keys of 32 bits, it is the input.
    pub fn output(&self) -> &wgpu::Buffer {
        &self.output
    }

    /// Records the sort.
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.dispatches {
            dispatch.record(pass);
        }
    }
}
