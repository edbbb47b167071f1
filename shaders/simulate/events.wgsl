// Passes deaths, impacts and ticks from parents to their children. `src/storage/events.rs` has the method.
//
// The sums are kept apart from the counts, so summing for one generation spoils nothing for another.

import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::gpu::scan::scan;
import package::simulate::overruns::Overrun;
import package::storage::state::pack_vector;

// The emitters whose turn it is. Parents take their step before their children do.
override GENERATION: u32;

// A parent's latest event in this step.
struct Event {
    position: vec3f,
    age: f32, // How long before the end of the step it was.
    velocity: vec3f,
    earlier: u32, // How many the parent had before this step.
    color: vec3f,
    normal: vec3f, // Of an impact's surface, or zero. For attached children, it is zero only if the parent is gone.
    birth: vec2u, // The parent's number.
    anchor: vec3f,
}

@if(!anchored) const EVENT_WORDS = 14u;
@if(anchored) const EVENT_WORDS = 17u;

struct Events {
    overruns: array<Overrun, 3>, // Here because a stage may have only eight storage buffers.
    words: array<u32>, // The sums within each block of places, the sum before each block, the counts, and the events.
}

@group(0) @binding(55) var<storage, read_write> events: Events;

fn event_blocks() -> u32 {
    return arrayLength(&events.words) / (1 + THREADS * (2 + EVENT_WORDS));
}

fn block_cell(block: u32) -> u32 {
    return event_blocks() * THREADS + block;
}

fn count_cell(place: u32) -> u32 {
    return block_cell(event_blocks()) + place;
}

fn event_cell(place: u32) -> u32 {
    return count_cell(event_blocks() * THREADS) + place * EVENT_WORDS;
}

// Only differences within one ring's places mean anything.
fn events_before(place: u32) -> u32 {
    return events.words[place] + events.words[block_cell(place / THREADS)];
}

@compute @workgroup_size(THREADS)
fn sum_within_blocks(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let place = item_of(thread, groups);
    let scanned = scan(events.words[count_cell(min(place, block_cell(0)))], thread.local);
    if place < block_cell(0) {
        events.words[place] = scanned.before;
        if thread.local == 0 {
            events.words[block_cell(place / THREADS)] = scanned.total;
        }
    }
}

@compute @workgroup_size(THREADS)
fn sum_blocks(thread: Thread) {
    let each = (event_blocks() + THREADS - 1) / THREADS;
    let mine = min(vec2u(thread.local, thread.local + 1) * each, vec2u(event_blocks()));
    var sum = 0u;
    for (var block = mine.x; block < mine.y; block++) {
        sum += events.words[block_cell(block)];
    }
    sum = scan(sum, thread.local).before;
    for (var block = mine.x; block < mine.y; block++) {
        let count = events.words[block_cell(block)];
        events.words[block_cell(block)] = sum;
        sum += count;
    }
}

fn store_words(cell: u32, words: vec4u) {
    for (var index = 0u; index < 4; index++) {
        events.words[cell + index] = words[index];
    }
}

fn load_words(cell: u32) -> vec4u {
    return vec4u(events.words[cell], events.words[cell + 1], events.words[cell + 2], events.words[cell + 3]);
}

fn store_event(place: u32, event: Event) {
    let cell = event_cell(place);
    store_words(cell, bitcast<vec4u>(vec4f(event.position, event.age)));
    store_words(cell + 4, pack_vector(event.velocity, event.earlier));
    store_words(cell + 8, pack_vector(event.color, pack4x8snorm(vec4f(event.normal, 0))));
    events.words[cell + 12] = event.birth.x;
    @if(!anchored) {
        events.words[cell + 13] = event.birth.y;
    }
    @if(anchored) store_words(cell + 13, pack_vector(event.anchor, event.birth.y).wxyz);
}

fn load_event(place: u32) -> Event {
    let cell = event_cell(place);
    let first = bitcast<vec4f>(load_words(cell));
    let second = load_words(cell + 4);
    let third = load_words(cell + 8);

    var event: Event;
    event.position = first.xyz;
    event.age = first.w;
    event.velocity = bitcast<vec3f>(second.xyz);
    event.earlier = second.w;
    event.color = bitcast<vec3f>(third.xyz);
    event.normal = unpack4x8snorm(third.w).xyz;
    event.birth = vec2u(events.words[cell + 12], events.words[cell + 13]);
    @if(anchored) {
        event.anchor = bitcast<vec3f>(load_words(cell + 13).yzw);
    }
    return event;
}
