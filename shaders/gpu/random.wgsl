// Random numbers with no stored state: each is a hash of a particle's own hash and of what it is for.

const TAU = 6.283185307;

const FOR_POSITION = 1u; // And the next two.
const FOR_DIRECTION = 4u; // And the next one.
const FOR_SPREAD = 6u; // And the next one.
const FOR_SPEED = 8u;
const FOR_SIZE = 9u;
const FOR_COLOR = 10u;
const FOR_MESH = 11u;
const FOR_SPIN = 12u;
const FOR_SPIN_START = 13u;
const FOR_SPIN_AXIS = 14u; // And the next one.
const FOR_ROUNDING = 16u;
const FOR_RASTER_PATH = 17u;
const FOR_PROGRAM = 18u;
const FOR_FRAME = 19u; // And the next two, for how a quad starts to tumble.
const FOR_SUBPIXEL = 22u; // And the next one.
const FOR_SCALE = 24u; // And the next two.
const FOR_LIGHT = 27u; // And the next one.
const FOR_GLOW = 29u;
const FOR_TARGET = 30u;
const FOR_ARRIVAL = 31u;
const FOR_THINNING = 35u;
const FOR_FOAM = 36u;
const FOR_RIPPLES = 37u;
const FOR_THICKNESS = 39u;

// A bijection in which each input bit flips each output bit half of the time.
// The multipliers come from Chris Wellons's hash prospector.
fn scramble(value: u32) -> u32 {
    var bits = value;
    bits = (bits ^ (bits >> 16)) * 0x21f0aaadu;
    bits = (bits ^ (bits >> 15)) * 0x735a2d97u;
    return bits ^ (bits >> 15);
}

// From 0 up to, but never, 1.
fn fraction_of(bits: u32) -> f32 {
    return f32(bits >> 8) / 16777216.0;
}

fn random_bits(hash: u32, purpose: u32) -> u32 {
    return scramble(hash + purpose * 0x9e3779b9u);
}

fn random(hash: u32, purpose: u32) -> f32 {
    return fraction_of(random_bits(hash, purpose));
}

// Uniform over the part of the unit sphere within an angle of +Z, where `depth` is 1 - cos(angle).
fn random_on_cap(hash: u32, purpose: u32, depth: f32) -> vec3f {
    return point_on_cap(depth * random(hash, purpose), random(hash, purpose + 1));
}

fn point_on_cap(below_pole: f32, turns: f32) -> vec3f {
    let radius = sqrt(max(below_pole * (2.0 - below_pole), 0.0));
    let angle = TAU * (turns - 0.5);
    return vec3f(radius * cos(angle), radius * sin(angle), 1.0 - below_pole);
}

fn random_direction(hash: u32, purpose: u32) -> vec3f {
    return random_on_cap(hash, purpose, 2.0);
}
