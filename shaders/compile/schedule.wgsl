// A row of the table of an emitter's own births.

// Evenly spaced firings. Their number so far is in 32.32 fixed point, so that no rate drifts, and it
// depends on the step's number alone, so that any step can be the first to be taken.
struct Train {
    first_step: u32,
    last_step: u32,
    first_firings: u32,
    dropped: u32, // Of those that fall in the last step, how many are past the end.
    whole: u32, // Firings a step.
    fraction: u32,
    phase: u32, // How far it is towards the next firing at the end of the first step.
    interval: f32,
    count: u32, // Births each time.
    lap_steps: u32, // If not 0, its steps count from the start of each lap.
    opens: u32, // It fires only from this step of the simulation,
    closes: u32, // through this one.
}

// A run of steps that each have the same births, before their parameter. `src/scene/flow.rs` says why.
struct FlowPiece {
    last_step: u32,
    @size(12) each_step: f32,
}
