// What a scene's own `birth` and `update` functions are given, in the effect's space.

struct Particle {
    position: vec3f,
    velocity: vec3f,
    color: vec4f, // Multiplies the emitter's colour.
    size: f32, // Multiplies the emitter's size.
    alive: bool,
    // Changing the next four has no effect.
    age: f32,
    lifetime: f32,
    id: u32,
    seed: f32, // From 0 to 1, and the same all its life.
    custom: vec4f, // The program's own. It starts at zero, and `shade` can read it.
}

// What `Particle(...)` stands for in a program.
fn pavesa_P(position: vec3f, velocity: vec3f, color: vec4f, size: f32, alive: bool, age: f32, lifetime: f32, id: u32, seed: f32) -> Particle {
    return Particle(position, velocity, color, size, alive, age, lifetime, id, seed, vec4f());
}

// What `first_neighbor` and `next_neighbor` give: another particle, as it was at the start of the step.
struct Neighbor {
    found: bool, // False when there are no more.
    position: vec3f,
    velocity: vec3f,
    distance: f32,
    emitter: u32, // Its place in the file, from 0.
    id: u32,
}
