// Tells each of a particle's sub-emitters what became of it in this step.

import package::compile::emitters::{FROM_DEATH, FROM_IMPACT};
import package::compile::tables::tables;
import package::compile::traits::{ATTACHED, COUNTS_IMPACTS, FOAM, INHERITS_COLOR, LOCAL, has};
import package::scene::pose::{pose_point, undo};
import package::simulate::collide::Trajectory;
import package::simulate::events::{Event, count_cell, events, store_event};
@if(foaming) import package::simulate::neighbors::foam::gives_off_foam;
import package::simulate::path::velocity_of_point;
import package::storage::particle::{IN_NO_RING, Identity, age_at_death, color_of, life_at};
import package::storage::rings::rings;
import package::storage::state::{IMPACTS, Motion, along_bounce, cell, state};

// `ages` are those at the start and the end of the step. A particle that took none has nothing to tell.
fn report(particle: Identity, took_step: bool, trajectory: Trajectory, ages: vec2f) {
    let plan = &rings[particle.ring].plan;
    if particle.younger == IN_NO_RING || plan.first_child == 0 {
        return;
    }
    var death = 0.0;
    var impacts = vec2u();
    if took_step {
        death = age_at_death(particle);
        if has(particle.emitter, COUNTS_IMPACTS) && trajectory.impact.ago >= 0.0 && ages.y - trajectory.impact.ago <= death {
            impacts = vec2u(state[cell(IMPACTS, particle.slot)]) + vec2u(0, 1);
            state[cell(IMPACTS, particle.slot)] = impacts.y;
        }
    }

    for (var child = plan.first_child; child != 0; child = rings[child].plan.next_sibling) {
        let emitter = &tables.emitters[rings[child].plan.emitter];
        // The parent's events of this kind before the step and after it, and its age at the latest.
        var counts = vec2u();
        var age = death;
        if took_step {
            if emitter.source == FROM_DEATH {
                counts.y = u32(death <= ages.y);
            } else if emitter.source == FROM_IMPACT {
                counts = impacts;
                age = ages.y - trajectory.impact.ago;
            } else {
                let window = emitter.parent_ages;
                counts = vec2u(max(min(ages, vec2f(min(death, window.y))) - window.x, vec2f()) / emitter.birth_interval + 0.5);
                age = window.x + (f32(counts.y) - 0.5) * emitter.birth_interval;
            }
            counts = min(counts, vec2u(emitter.most_events));
            @if(foaming)
            if (emitter.more_traits & FOAM) != 0 && counts.y > counts.x && !gives_off_foam(particle, trajectory.end, counts.x) {
                counts.y = counts.x;
            }
        }

        let place = rings[child].plan.first_event + plan.size - 1 - particle.younger;
        events.words[count_cell(place)] = counts.y - counts.x;
        // Children that are attached need to know, in every step, where it ends up, or that it is gone.
        let holds_them = (emitter.more_traits & ATTACHED) != 0;
        if holds_them && !took_step {
            store_event(place, Event());
        }
        if counts.y > counts.x || (holds_them && took_step) {
            let since_event = max(ages.y - age, 0.0);
            let ago = select(since_event, 0.0, holds_them);
            var motion = motion_during(trajectory, ago);
            var normal = vec3f(0, f32(holds_them), 0);
            var is_carried_ahead = has(particle.emitter, LOCAL);
            if emitter.source == FROM_IMPACT || (trajectory.killed && age == death) {
                motion = trajectory.impact.motion;
                normal = trajectory.impact.normal;
                is_carried_ahead = is_carried_ahead && !trajectory.impact.is_carried;
            }
            // A step carries a local particle all at once, but its children see its true motion.
            @if(local_space)
            if is_carried_ahead {
                let ring = &rings[particle.ring];
                let on_emitter = pose_point(undo(ring.pose), motion.position + (particle.anchor - ring.anchor));
                let carried = velocity_of_point(particle, ago, on_emitter);
                motion = Motion(motion.position - carried * ago, motion.velocity + carried);
            }
            var color = vec3f(1);
            if (emitter.traits & INHERITS_COLOR) != 0 {
                color = color_of(particle, life_at(particle, age), motion.velocity).rgb;
            }
            store_event(place, Event(motion.position, since_event, motion.velocity, counts.x, color, normal, particle.birth, particle.anchor));
        }
    }
}

fn motion_during(trajectory: Trajectory, ago: f32) -> Motion {
    if trajectory.bounce.ago >= 0.0 {
        return along_bounce(trajectory.bounce, trajectory.end, trajectory.seconds, ago);
    }
    let share = saturate(ago / max(trajectory.seconds, 1e-12));
    let velocity = mix(trajectory.end.velocity, trajectory.start.velocity, share);
    let bulge = (trajectory.end.velocity - trajectory.start.velocity) * (0.5 * trajectory.seconds * share * (1.0 - share));
    return Motion(trajectory.end.position + (trajectory.start.position - trajectory.end.position) * share - bulge, velocity);
}
