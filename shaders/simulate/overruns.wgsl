// Counts each time that a cap changes a result. `src/simulate/overruns.rs` reads it back, if the host asks.

import package::simulate::events::events;

const REPLACED_CHILDREN = 0u;
const SAMPLED_NEIGHBORS = 1u;
const CUT_LOOPS = 2u;

struct Overrun {
    count: atomic<u32>,
    emitter: atomic<u32>, // The last row of those that it has happened to.
}

fn count_overrun(kind: u32, emitter: u32, amount: u32) {
    // It stops well short of wrapping round to 0.
    if atomicLoad(&events.overruns[kind].count) < 1u << 30 {
        atomicAdd(&events.overruns[kind].count, amount);
        atomicMax(&events.overruns[kind].emitter, emitter);
    }
}
