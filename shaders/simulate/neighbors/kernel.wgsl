// Wendland's C2 kernel, which reaches two spacings, and keeps particles from pairing up. Lengths are in spacings.

const PEAK = 0.417782;

fn weight_at(distance: f32) -> f32 {
    let left = 1.0 - 0.5 * distance;
    return PEAK * left * left * left * left * (1.0 + 2.0 * distance);
}

// Times the offset to a neighbour, this is the gradient of its weight.
fn steepness_at(distance: f32) -> f32 {
    let left = 1.0 - 0.5 * distance;
    return 5.0 * PEAK * left * left * left;
}
