// Lists deaths and impacts for the host. `src/simulate/announcements.rs` reads them back, if it asks.

import package::compile::tables::tables;
import package::compile::traits::{ANNOUNCES_DEATHS, ANNOUNCES_IMPACTS, has_more};
import package::simulate::collide::Trajectory;
import package::simulate::report::motion_during;
import package::storage::particle::{Identity, age_at_death};
import package::storage::rings::rings;
import package::storage::state::Motion;

const EVENT_DEATH = 0u;
const EVENT_IMPACT = 1u;

struct Announcement {
    position: vec3f,
    kind: u32,
    velocity: vec3f,
    emitter: u32,
    handle: vec2u,
    normal: vec2u,
}

struct Announcements {
    count: atomic<u32>, // With those for which there was no room.
    list: array<Announcement>,
}

@group(0) @binding(94) var<storage, read_write> announcements: Announcements;

// `ages` are those at the start and the end of the step.
fn announce(particle: Identity, trajectory: Trajectory, ages: vec2f) {
    if rings[particle.ring].is_replaying != 0 {
        return;
    }
    let death = age_at_death(particle);
    let impact = trajectory.impact;
    if has_more(particle.emitter, ANNOUNCES_IMPACTS) && impact.ago >= 0.0 && ages.y - impact.ago <= death {
        append_announcement(EVENT_IMPACT, particle, impact.motion, impact.normal);
    }
    if !has_more(particle.emitter, ANNOUNCES_DEATHS) || death > ages.y {
        return;
    }
    if trajectory.killed && ages.y - impact.ago <= death {
        append_announcement(EVENT_DEATH, particle, impact.motion, impact.normal);
    } else {
        append_announcement(EVENT_DEATH, particle, motion_during(trajectory, ages.y - death), vec3f());
    }
}

fn append_announcement(kind: u32, particle: Identity, motion: Motion, normal: vec3f) {
    // It stops well short of wrapping round to 0.
    if atomicLoad(&announcements.count) >= 1u << 30 {
        return;
    }
    let place = atomicAdd(&announcements.count, 1);
    if place < arrayLength(&announcements.list) {
        let emitter = tables.emitters[particle.emitter].number;
        let packed = vec2u(pack2x16snorm(normal.xy), pack2x16snorm(vec2f(normal.z, 0)));
        let handle = rings[particle.ring].plan.handle;
        announcements.list[place] = Announcement(particle.anchor + motion.position, kind, motion.velocity, emitter, handle, packed);
    }
}
