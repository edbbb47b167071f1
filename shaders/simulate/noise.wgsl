// The curl of a smooth random vector field, differentiated exactly, so its divergence is zero.
// Bridson, Hourihan and Nordenstam, "Curl-Noise for Procedural Fluid Flow", 2007.
//
// The field is a sum of round bumps on the corners of a lattice of tetrahedra, which shows no grid lines.

import package::gpu::random::scramble;

const NOISE_PERIOD = 1024u;

// Into the space where the lattice is of cubes.
fn skew(position: vec3f) -> vec3f {
    return position + dot(position, vec3f(1.0 / 3));
}

fn curl_noise(position: vec3f, drifted: vec3f) -> vec3f {
    // Measured, to give a root-mean-square length of 1.
    const GAIN = 6.29;

    let skewed = skew(position) - drifted;
    let corner = floor(skewed);
    let inside = skewed - corner;
    let order = vec3f(f32(inside.x >= inside.y), f32(inside.y >= inside.z), f32(inside.z > inside.x));
    let second = min(order, 1.0 - order.zxy);
    let third = max(order, 1.0 - order.zxy);
    return GAIN * (bump_curl(corner, inside, vec3f(0)) + bump_curl(corner, inside, second)
        + bump_curl(corner, inside, third) + bump_curl(corner, inside, vec3f(1)));
}

fn bump_curl(corner: vec3f, inside: vec3f, step: vec3f) -> vec3f {
    let offset = inside - step - dot(inside - step, vec3f(1.0 / 6));
    let height = max(0.5 - dot(offset, offset), 0.0);
    let cell = bitcast<vec3u>(vec3i(corner + step)) % NOISE_PERIOD;
    let potential = unpack4x8snorm(scramble(cell.x | (cell.y << 10) | (cell.z << 20) | (1u << 30))).xyz;
    return cross(potential, offset) * (4.0 * height * height);
}
