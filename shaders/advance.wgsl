// Starts a step: one thread for each ring counts its births and moves its head.

import package::common::grid::{THREADS, Thread, item_of};
import package::common::tables::{emitters, rings};
import package::emit::bursts;

@compute @workgroup_size(THREADS)
fn advance(thread: Thread) {
    let index = item_of(thread);
    // A short table is padded with rings of no size.
    if index >= arrayLength(&rings) || rings[index].size == 0 {
        return;
    }
    var ring = rings[index];
    let emitter = &emitters[ring.emitter];
    ring.step += 1;

    ring.streamed = 0;
    if ring.step != 0 {
        ring.overdue += emitter.birth_fraction;
        ring.streamed = emitter.whole_births + u32(ring.overdue < emitter.birth_fraction);
    }
    ring.fresh = ring.streamed;
    for (; ring.bursts_fired < emitter.burst_count; ring.bursts_fired++) {
        let burst = bursts[emitter.first_burst + ring.bursts_fired];
        if burst.step != ring.step {
            break;
        }
        ring.fresh += burst.count;
    }

    ring.born.x += ring.fresh;
    ring.born.y += u32(ring.born.x < ring.fresh);
    ring.filled += min(ring.fresh, ring.size - ring.filled);
    // Written so that it cannot overflow in a ring of billions.
    let onward = ring.fresh % ring.size;
    ring.head = select(ring.head + onward, onward - (ring.size - ring.head), onward >= ring.size - ring.head);
    rings[index] = ring;
}
