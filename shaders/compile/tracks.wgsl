// How something moves: along a path of straight lines, and with a steady turn.

struct Track {
    turn_axis: vec3f,
    turn: u32, // Its turn in one step, out of 2^32, so that it wraps exactly.
    positions: vec2u, // Keyframes, with the time of the latest jump in w.
    degrees: vec2u,
    turns_a_step: f32,
    step_seconds: f32,
    lap_steps: u32, // Of a looping path, or 0.
    loop_steps: u32, // Of a looping scene, or 0.
}

// From 1 to `lap_steps`, round and round. Step 0 is before any lap.
fn step_in_lap(step: u32, lap_steps: u32) -> u32 {
    return select(step, (step - 1) % max(lap_steps, 1) + 1, lap_steps != 0 && step != 0);
}
