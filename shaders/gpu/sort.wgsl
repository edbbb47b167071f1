// One pass of a stable radix sort on 8 bits: count, scan, scatter. No workgroup waits on another.

import package::gpu::dispatch::{THREADS, Thread};
import package::gpu::scan::scan;

const DIGITS = THREADS;
const ROUNDS = 8u;
const TILE = ROUNDS * THREADS;
// A pair with this key is left out.
const DROPPED = 0xffffffffu;

struct SortPass {
    shift: u32,
    parts: u32, // How many workgroups share the pairs.
    length: u32, // How many the first pass is given. It leaves some out, and each later one reads the count.
}

struct Pairs {
    @size(128) count: u32, // So that the list starts on a cache line.
    list: array<vec2u>,
}

@group(0) @binding(23) var<uniform> sort_pass: SortPass;
@group(0) @binding(24) var<storage> unsorted: Pairs;
@group(0) @binding(26) var<storage, read_write> ordered: Pairs;
// For each digit, a count for each part, and then the digit's total.
@group(0) @binding(28) var<storage, read_write> digit_counts: array<u32>;

fn count_index(digit: u32, part: u32) -> u32 {
    return digit * (sort_pass.parts + 1) + part;
}

// The first pair of a part, and its end.
fn part_range(part: u32) -> vec2u {
    let count = select(unsorted.count, sort_pass.length, sort_pass.shift == 0);
    let tiles = (count + TILE * sort_pass.parts - 1) / (TILE * sort_pass.parts);
    return min(vec2u(part, part + 1) * tiles * TILE, vec2u(count));
}

fn digit_of(key: u32) -> u32 {
    return (key >> sort_pass.shift) % DIGITS;
}

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(THREADS)
fn count_digits(thread: Thread) {
    digit_counts[count_index(thread.local, thread.group.x)] = count_in(part_range(thread.group.x), thread.local);
}

// How many pairs of a range have the digit `local`.
fn count_in(range: vec2u, local: u32) -> u32 {
    atomicStore(&histogram[local], 0);
    workgroupBarrier();
    for (var index = range.x + local; index < range.y; index += THREADS) {
        let key = unsorted.list[index].x;
        if key != DROPPED {
            atomicAdd(&histogram[digit_of(key)], 1);
        }
    }
    workgroupBarrier();
    return atomicLoad(&histogram[local]);
}

// For a CPU, with one thread for each digit.
@compute @workgroup_size(THREADS)
fn scan_few(thread: Thread) {
    digit_counts[count_index(thread.local, sort_pass.parts)] = sum_up(thread.local, vec2u(0, sort_pass.parts), 0);
}

// One workgroup for each digit.
@compute @workgroup_size(THREADS)
fn scan_digits(thread: Thread) {
    let digit = thread.group.x;
    let each = (sort_pass.parts + THREADS - 1) / THREADS;
    let mine = min(vec2u(thread.local, thread.local + 1) * each, vec2u(sort_pass.parts));
    var sum = 0u;
    for (var part = mine.x; part < mine.y; part++) {
        sum += digit_counts[count_index(digit, part)];
    }
    let scanned = scan(sum, thread.local);
    sum_up(digit, mine, scanned.before);
    if thread.local == 0 {
        digit_counts[count_index(digit, sort_pass.parts)] = scanned.total;
    }
}

// Replaces each of these parts' counts with the sum before it, and returns the sum after the last.
fn sum_up(digit: u32, parts: vec2u, before: u32) -> u32 {
    var sum = before;
    for (var part = parts.x; part < parts.y; part++) {
        let count = digit_counts[count_index(digit, part)];
        digit_counts[count_index(digit, part)] = sum;
        sum += count;
    }
    return sum;
}

const WORDS = THREADS / 32;

// For each digit, one bit for each thread that holds it. Counting the bits below its own gives a
// thread its rank, in order, with no subgroup operation. Once a tile is ranked, it holds pairs instead.
var<workgroup> scratch: array<atomic<u32>, WORDS * DIGITS>;
// For each digit: its count in the tile, and then its start there.
var<workgroup> in_tile: array<u32, DIGITS>;
// For each digit: what turns a place in the tile into a place in the output.
var<workgroup> to_output: array<u32, DIGITS>;

@compute @workgroup_size(THREADS)
fn scatter_pairs(thread: Thread) {
    let in_earlier_parts = digit_counts[count_index(thread.local, thread.group.x)];
    scatter_part(thread, in_earlier_parts, digit_counts[count_index(thread.local, sort_pass.parts)]);
}

// The whole pass, for a short list. It is quicker for each workgroup to count all of it than to wait for two more dispatches.
@compute @workgroup_size(THREADS)
fn count_and_scatter(thread: Thread) {
    let first = part_range(thread.group.x).x;
    let in_earlier_parts = count_in(vec2u(0, first), thread.local);
    let in_the_rest = count_in(vec2u(first, part_range(sort_pass.parts - 1).y), thread.local);
    scatter_part(thread, in_earlier_parts, in_earlier_parts + in_the_rest);
}

// Each thread is given the counts of one digit. A tile is put in order in workgroup memory first, so that pairs are
// written out in runs.
fn scatter_part(thread: Thread, in_earlier_parts: u32, in_all: u32) {
    const STAGED = WORDS * DIGITS / 2;

    let local = thread.local;
    let totals = scan(in_all, local);
    var next_place = totals.before + in_earlier_parts;
    if thread.group.x == 0 && local == 0 {
        ordered.count = totals.total;
    }

    let range = part_range(thread.group.x);
    for (var first = range.x; first < range.y; first += TILE) {
        var pairs: array<vec2u, ROUNDS>;
        for (var round = 0u; round < ROUNDS; round++) {
            let index = first + round * THREADS + local;
            pairs[round] = select(vec2u(DROPPED), unsorted.list[min(index, range.y - 1)], index < range.y);
        }
        in_tile[local] = 0;
        for (var word = 0u; word < WORDS; word++) {
            atomicStore(&scratch[word * DIGITS + local], 0);
        }
        workgroupBarrier();
        var places: array<u32, ROUNDS>;
        for (var round = 0u; round < ROUNDS; round++) {
            places[round] = rank_in_tile(pairs[round].x, local);
        }

        let count = in_tile[local];
        let starts = scan(count, local);
        in_tile[local] = starts.before;
        to_output[local] = next_place - starts.before;
        next_place += count;
        workgroupBarrier();

        for (var staged = 0u; staged < TILE; staged += STAGED) {
            for (var round = 0u; round < ROUNDS; round++) {
                let place = in_tile[digit_of(pairs[round].x)] + places[round] - staged;
                if pairs[round].x != DROPPED && place < STAGED {
                    atomicStore(&scratch[place], pairs[round].x);
                    atomicStore(&scratch[STAGED + place], pairs[round].y);
                }
            }
            workgroupBarrier();
            for (var place = local; place < STAGED && staged + place < starts.total; place += THREADS) {
                let key = atomicLoad(&scratch[place]);
                ordered.list[to_output[digit_of(key)] + staged + place] = vec2u(key, atomicLoad(&scratch[STAGED + place]));
            }
            workgroupBarrier();
        }
    }
}

// How many earlier keys of the tile have the same digit.
fn rank_in_tile(key: u32, local: u32) -> u32 {
    let digit = digit_of(key);
    let my_word = local / 32;
    let my_bit = 1u << (local % 32);
    if key != DROPPED {
        atomicOr(&scratch[my_word * DIGITS + digit], my_bit);
    }
    workgroupBarrier();
    var rank = 0u;
    var alike = in_tile[digit];
    for (var word = 0u; word < WORDS; word++) {
        let bits = atomicLoad(&scratch[word * DIGITS + digit]);
        rank = select(rank, alike + countOneBits(bits & (my_bit - 1)), word == my_word);
        alike += countOneBits(bits);
    }
    workgroupBarrier();
    if key != DROPPED {
        atomicStore(&scratch[my_word * DIGITS + digit], 0);
        if rank == alike - 1 {
            in_tile[digit] = alike;
        }
    }
    workgroupBarrier();
    return rank;
}
