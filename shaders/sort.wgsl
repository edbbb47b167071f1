// One pass of a stable radix sort on 8 bits: count, scan, scatter. No workgroup waits on another.

import package::common::grid::{THREADS, Thread};
import package::common::scan::scan;

const DIGITS = THREADS;
// A pair with this key is left out.
const DROPPED = 0xffffffffu;

struct SortPass {
    shift: u32,
    parts: u32, // How many workgroups share the pairs.
}

@group(0) @binding(23) var<uniform> sort_pass: SortPass;
@group(0) @binding(24) var<storage> unsorted: array<vec2u>;
@group(0) @binding(25) var<storage> unsorted_count: u32;
@group(0) @binding(26) var<storage, read_write> ordered: array<vec2u>;
@group(0) @binding(27) var<storage, read_write> ordered_count: u32;
// For each digit, a count for each part, and then the digit's total.
@group(0) @binding(28) var<storage, read_write> table: array<u32>;

fn entry(digit: u32, part: u32) -> u32 {
    return digit * (sort_pass.parts + 1) + part;
}

// The first pair of a part, and its end.
fn part_range(part: u32) -> vec2u {
    let rounds = (unsorted_count + THREADS * sort_pass.parts - 1) / (THREADS * sort_pass.parts);
    return min(vec2u(part, part + 1) * rounds * THREADS, vec2u(unsorted_count));
}

fn digit_of(key: u32) -> u32 {
    return (key >> sort_pass.shift) % DIGITS;
}

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(THREADS)
fn count_digits(thread: Thread) {
    atomicStore(&histogram[thread.local], 0);
    workgroupBarrier();
    let range = part_range(thread.group.x);
    for (var index = range.x + thread.local; index < range.y; index += THREADS) {
        let key = unsorted[index].x;
        if key != DROPPED {
            atomicAdd(&histogram[digit_of(key)], 1);
        }
    }
    workgroupBarrier();
    table[entry(thread.local, thread.group.x)] = atomicLoad(&histogram[thread.local]);
}

// One workgroup for each digit.
@compute @workgroup_size(THREADS)
fn scan_digits(thread: Thread) {
    let digit = thread.group.x;
    let each = (sort_pass.parts + THREADS - 1) / THREADS;
    let mine = min(vec2u(thread.local, thread.local + 1) * each, vec2u(sort_pass.parts));
    var sum = 0u;
    for (var part = mine.x; part < mine.y; part++) {
        sum += table[entry(digit, part)];
    }
    let scanned = scan(sum, thread.local);
    sum = scanned.before;
    for (var part = mine.x; part < mine.y; part++) {
        let count = table[entry(digit, part)];
        table[entry(digit, part)] = sum;
        sum += count;
    }
    if thread.local == 0 {
        table[entry(digit, sort_pass.parts)] = scanned.total;
    }
}

const WORDS = THREADS / 32;

// For each digit, one bit for each thread that holds it. Counting the bits below its own gives a
// thread its rank, in order, with no subgroup operation.
var<workgroup> holders: array<atomic<u32>, WORDS * DIGITS>;
var<workgroup> next_place: array<u32, DIGITS>;

@compute @workgroup_size(THREADS)
fn scatter_pairs(thread: Thread) {
    let totals = scan(table[entry(thread.local, sort_pass.parts)], thread.local);
    next_place[thread.local] = totals.before + table[entry(thread.local, thread.group.x)];
    for (var word = 0u; word < WORDS; word++) {
        atomicStore(&holders[word * DIGITS + thread.local], 0);
    }
    if thread.group.x == 0 && thread.local == 0 {
        ordered_count = totals.total;
    }

    let range = part_range(thread.group.x);
    let my_word = thread.local / 32;
    let my_bit = 1u << (thread.local % 32);
    var upcoming = pair_at(range.x + thread.local, range.y);
    for (var first = range.x; first < range.y; first += THREADS) {
        let pair = upcoming;
        // Loaded a round ahead, so that the barriers do not wait for memory.
        upcoming = pair_at(first + THREADS + thread.local, range.y);
        let digit = digit_of(pair.x);
        let kept = pair.x != DROPPED;
        workgroupBarrier();
        if kept {
            atomicOr(&holders[my_word * DIGITS + digit], my_bit);
        }
        workgroupBarrier();
        var rank = 0u;
        var alike = 0u;
        for (var word = 0u; word < WORDS; word++) {
            let bits = atomicLoad(&holders[word * DIGITS + digit]);
            rank = select(rank, alike + countOneBits(bits & (my_bit - 1)), word == my_word);
            alike += countOneBits(bits);
        }
        let place = next_place[digit] + rank;
        workgroupBarrier();
        if kept {
            ordered[place] = pair;
            atomicStore(&holders[my_word * DIGITS + digit], 0);
            if rank == alike - 1 {
                next_place[digit] = place + 1;
            }
        }
    }
}

fn pair_at(index: u32, end: u32) -> vec2u {
    if index < end {
        return unsorted[index];
    }
    return vec2u(DROPPED);
}
