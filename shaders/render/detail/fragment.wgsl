// What a scene's own `shade` is given.

struct Fragment {
    color: vec4f, // The particle's, times its sprite's, with straight alpha.
    uv: vec2f, // From the top left, before tiling and scrolling.
    age: f32,
    lifetime: f32,
    seed: f32,
    position: vec3f, // In the world.
    normal: vec3f,
    toward_eye: vec3f,
    custom: vec4f,
}
