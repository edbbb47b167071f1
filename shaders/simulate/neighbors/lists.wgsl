// Each liquid particle's neighbours, found once in a step for both of the solver's passes.
//
// A list is what the search sifted out: runs of 32 entries of the grid, with a bit for each neighbour. Going through it
// is one loop, in which the threads of a wave finish at about the same time. In a search, they wait for each other in every row.

import package::simulate::neighbors::grid::{GridEntry, find_more, liquid, run_cell, search_around};

// A search has nine rows, and seldom more than 32 entries in one. An empty run ends the list.
const RUNS = 12u;

struct NeighborList {
    next_run: u32, // Its cell.
    found: u32, // As in `Search`. Zero at the end of the list, or if there is none.
    last_sifted: u32,
}

// Past the end of the buffer there are no lists. That happens only where a binding cannot hold them all.
fn listed_entries() -> u32 {
    return (arrayLength(&liquid) - run_cell(0)) / RUNS;
}

// One with too many neighbours gets an empty list, and has to search.
fn make_list(own: u32, entry: GridEntry) {
    if own >= listed_entries() {
        return;
    }
    var search = search_around(entry.position, entry.ring, entry.id);
    var runs = 0u;
    while find_more(&search) {
        if search.stride > 1 || (search.found != 0 && runs == RUNS - 1) {
            runs = 0;
            break;
        }
        if search.found != 0 {
            liquid[run_cell(runs * listed_entries() + own)] = vec2u(search.found, search.last_sifted);
            runs++;
        }
    }
    liquid[run_cell(runs * listed_entries() + own)] = vec2u();
}

fn list_of(own: u32) -> NeighborList {
    var list = NeighborList(run_cell(own), 0, 0);
    if own < listed_entries() {
        start_run(&list);
    }
    return list;
}

// In the order that a search would give.
fn take_listed(list: ptr<function, NeighborList>) -> u32 {
    let bit = firstLeadingBit(list.found);
    let index = list.last_sifted - bit;
    list.found ^= 1u << bit;
    if list.found == 0 {
        start_run(list);
    }
    return index;
}

fn start_run(list: ptr<function, NeighborList>) {
    let run = liquid[list.next_run];
    *list = NeighborList(list.next_run + listed_entries(), run.x, run.y);
}
