// The camera, the light that it sees by, and where things fall on its pixels.

struct LightUniform {
    shadow_from_world: mat4x4f,
    smoke_from_world: mat4x4f,
    cluster_from_world: mat4x4f, // To clip space, but with the distance along the view in z.
    toward_sun: vec3f,
    shadow_texel: f32, // In metres.
    sun: vec3f,
    fog_density: f32,
    ambient: vec3f,
    fog_base: f32,
    fog_color: vec3f,
    fog_height: f32,
    zenith: vec4f,
    horizon: vec4f,
    ground: vec4f,
    host_albedo: vec4f,
    veil: vec4f, // A translucent plane, or zero.
    // The rest is for a host's light.
    cascades: array<mat4x4f, 4>, // To clip space.
    cascade_layers: vec4u,
    cascade_texels: vec4f, // In metres, or 0 for one that is not there.
    fog_curve: vec4f, // Where a linear fog starts, how fast it thickens, 1 if the depth is squared, and the most that fog hides.
    exposure: f32,
    most_gain: f32, // That a tint and the exposure can give a colour.
    @size(8) most_light: f32, // From the sun and the sky.
}

// Which particles a view draws, and so its sun.
struct Choice {
    viewer: vec3f,
    layers: u32,
    thinning: vec4f, // The distance at which it starts, how fast it goes on, and the least share that it leaves.
}

struct CameraUniform {
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    planes: array<vec4f, 6>, // The frustum's, facing inward.
    eye: vec4f, // A point, or with w = 0 the direction to an orthographic camera.
    right: vec3f,
    depth_flip: u32, // All ones if depth grows with distance.
    up: vec3f,
    edge_margin: f32, // How far from a pixel's centre an edge can still matter to it.
    back: vec3f,
    near_offset: f32, // Makes the distance along the view zero at the near plane.
    size: vec2f,
    pixels_per_metre: vec2f, // Where clip-space w is 1.
    from_depth: vec4f, // A depth d is (x d + y) / (z d + w) beyond the near plane.
    anchor: vec3f, // All drawing measures the world from here.
    frame_seconds: f32, // Since the last picture, on the main scene's clock.
    viewport: vec4f, // The top left and the bottom right of what it may draw on.
    earlier_clip_from_world: mat4x4f, // In the last frame.
    choice: Choice,
    light: LightUniform,
}

@group(0) @binding(11) var<uniform> camera: CameraUniform;

fn in_frustum(center: vec3f, radius: f32) -> bool {
    let point = vec4f(center, 1);
    let sides = min(
        min(dot(camera.planes[0], point), dot(camera.planes[1], point)),
        min(dot(camera.planes[2], point), dot(camera.planes[3], point)),
    );
    return min(sides, clearance(center)) > -radius;
}

// The distance to the near or the far plane, whichever is less.
fn clearance(point: vec3f) -> f32 {
    return min(dot(camera.planes[4], vec4f(point, 1)), dot(camera.planes[5], vec4f(point, 1)));
}

fn distance_along_view(point: vec3f) -> f32 {
    return camera.near_offset - dot(point, camera.back);
}

// The same, for a value in the depth buffer. What is infinitely far is only very far.
fn distance_at_depth(depth: f32) -> f32 {
    let terms = camera.from_depth.xz * depth + camera.from_depth.yw;
    return terms.x / max(terms.y, 1e-20);
}

fn toward_eye(point: vec3f) -> vec3f {
    return camera.eye.xyz - point * camera.eye.w;
}

// Pixels from the top left, then depth, then 1 / w.
fn screen_from_clip(clip: vec4f) -> vec4f {
    let ndc = vec4f(clip.xyz, 1) * (1.0 / clip.w);
    return vec4f((ndc.xy * vec2f(0.5, -0.5) + 0.5) * camera.size, ndc.zw);
}

fn project(point: vec3f) -> vec4f {
    return screen_from_clip(camera.clip_from_world * vec4f(point, 1));
}

// What a pixel shows, at a value of the depth buffer.
fn unproject(pixel: vec2i, depth: f32) -> vec3f {
    let point = camera.world_from_clip * vec4f(((vec2f(pixel) + 0.5) / camera.size - 0.5) * vec2f(2, -2), depth, 1);
    return point.xyz / max(point.w, 1e-12);
}

// How a point moves along a plane, for a pixel across and for a pixel down.
fn steps_on_plane(point: vec3f, normal: vec3f) -> mat2x3f {
    let metres = (camera.clip_from_world * vec4f(point, 1)).w / camera.pixels_per_metre;
    let sight = toward_eye(point);
    let facing = dot(sight, normal);
    let slide = sight / select(facing, 1e-9, abs(facing) < 1e-9);
    let across = camera.right * metres.x;
    let down = camera.up * -metres.y;
    return mat2x3f(across - slide * dot(across, normal), down - slide * dot(down, normal));
}

// How a point on the screen moves, in pixels, for a small step in the world.
fn step_on_screen(clip: vec4f, offset: vec3f) -> vec2f {
    let moved = camera.clip_from_world * vec4f(offset, 0);
    return (moved.xy - clip.xy * (moved.w / clip.w)) * camera.size * vec2f(0.5, -0.5) / clip.w;
}

// A depth as a number that is larger for nearer things, whichever way the host's depth runs.
fn nearness(depth: f32) -> u32 {
    return bitcast<u32>(abs(depth)) ^ camera.depth_flip;
}

// The pixels from `first` up to, but not including, `end`.
struct PixelRect {
    first: vec2i,
    end: vec2i,
}

// Rasterisers round corners to 1/256 of a pixel.
const SUBPIXELS = 256.0;

// A top left and a bottom right corner.
fn snapped_bounds(center: vec2f, reach: vec2f) -> vec4f {
    return round(vec4f(center - reach, center + reach) * SUBPIXELS) / SUBPIXELS;
}

// The pixels of the picture whose centres lie within `margin` of those bounds.
fn pixels_within(bounds: vec4f, margin: f32) -> PixelRect {
    let pixels = vec4i(clamp(ceil(bounds + (vec4f(-margin, -margin, margin, margin) - 0.5)), camera.viewport.xyxy, camera.viewport.zwzw));
    return PixelRect(pixels.xy, pixels.zw);
}

fn pixels_around(center: vec2f, reach: vec2f) -> PixelRect {
    return pixels_within(snapped_bounds(center, reach), 0.0);
}

fn is_empty(rect: PixelRect) -> bool {
    return any(rect.end <= rect.first);
}

fn is_in_viewport(pixel: vec2i) -> bool {
    return all((vec2f(pixel) >= camera.viewport.xy) & (vec2f(pixel) < camera.viewport.zw));
}

fn pixel_index(pixel: vec2i) -> u32 {
    return u32(pixel.y) * u32(camera.size.x) + u32(pixel.x);
}

// An ellipse on the screen that contains a sphere: the offsets (dot(x, d), dot(y, d)) for d in the unit ball.
struct Outline {
    center: vec2f,
    x: vec3f,
    y: vec3f,
    nearest: f32, // The depth of the sphere's nearest point.
}

// The sphere must be clear of the near plane.
fn outline_of(center: vec3f, radius: f32) -> Outline {
    let rows = transpose(camera.clip_from_world);
    let clip = camera.clip_from_world * vec4f(center, 1);
    let front = camera.clip_from_world * vec4f(center + camera.back * radius, 1);
    let ndc = clip.xy / clip.w;
    let scale = camera.size * vec2f(0.5, -0.5) * radius / front.w;
    return Outline(
        screen_from_clip(clip).xy,
        (rows[0].xyz - ndc.x * rows[3].xyz) * scale.x,
        (rows[1].xyz - ndc.y * rows[3].xyz) * scale.y,
        front.z / front.w,
    );
}

fn reach_of(outline: Outline) -> vec2f {
    return vec2f(length(outline.x), length(outline.y));
}
