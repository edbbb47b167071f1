// The host's own geometry in embed.rs: a floor, a wall and some steps, each a box.

@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) block: u32) -> Fragment {
    var centers = array(vec3f(0, -0.5, 0), vec3f(-3, 1, 2), vec3f(1.5, 0.9, -1), vec3f(2.5, 0.6, -1), vec3f(3.5, 0.3, -1));
    var half_sizes = array(vec3f(9, 0.5, 7), vec3f(1.5, 1, 0.2), vec3f(0.5, 0.9, 2), vec3f(0.5, 0.6, 2), vec3f(0.5, 0.3, 2));
    // One triangle strip round a cube.
    var strip = array(6u, 7u, 4u, 5u, 1u, 7u, 3u, 6u, 2u, 4u, 0u, 1u, 2u, 3u);
    let corner = vec3f((vec3u(strip[vertex]) >> vec3u(0, 1, 2)) & vec3u(1)) * 2.0 - 1.0;
    let world = centers[block] + corner * half_sizes[block];
    return Fragment(clip_from_world * vec4f(world, 1), world);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(fragment.world), dpdx(fragment.world)));
    return vec4f(vec3f(0.05, 0.06, 0.09) * (1.0 + 0.8 * dot(normal, vec3f(0.5, 0.8, -0.3))), 1);
}
