// Lets a scene's own WGSL loop over its particle's neighbours. `src/scene/program.rs` has a stand-in for each.

import package::compile::tables::tables;
import package::scene::pose::{pose_vector, undo};
import package::simulate::custom::helpers::spend_turns;
import package::simulate::custom::particle::Neighbor;
import package::simulate::neighbors::grid::{Search, entry_at, find_more, grid_anchor, scale_of, search_around, take_found};
import package::storage::anchor::in_effect;
import package::storage::particle::Identity;
import package::storage::rings::rings;

var<private> center: vec3f;
var<private> own_ring: u32;
var<private> own_id: u32;
var<private> search: Search;

fn prepare_neighbors(particle: Identity, position: vec3f) {
    center = position + (particle.anchor - grid_anchor(particle.ring));
    own_ring = particle.ring;
    own_id = particle.birth.x;
}

fn first_neighbor() -> Neighbor {
    // A search looks at many more entries than it finds, so a program may start only a few.
    const TURNS = 1000u;

    if spend_turns(TURNS) {
        return Neighbor();
    }
    search = search_around(center, own_ring, own_id);
    return next_neighbor();
}

fn next_neighbor() -> Neighbor {
    var onward = search;
    var neighbor = Neighbor();
    while !neighbor.found && onward.radius > 0.0 && (onward.found != 0 || find_more(&onward)) {
        if onward.found != 0 {
            let entry = entry_at(take_found(&onward));
            let point = in_effect(own_ring, grid_anchor(own_ring), entry.position);
            neighbor = Neighbor(
                entry.ring != own_ring || entry.id != own_id,
                point.base + point.offset, pose_vector(undo(rings[own_ring].effect), entry.velocity),
                distance(entry.position, center) / scale_of(own_ring),
                tables.emitters[rings[entry.ring].plan.emitter].neighbors.number, entry.id,
            );
        }
    }
    search = onward;
    return neighbor;
}
