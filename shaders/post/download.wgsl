// Copies the depth into a texture that can be read back.

import package::gpu::scene_depth::scene_depth_at;

@group(0) @binding(116) var copied_depth: texture_storage_2d<r32float, write>;

@compute @workgroup_size(16, 16)
fn copy_depth(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(copied_depth)) {
        textureStore(copied_depth, id.xy, vec4f(scene_depth_at(vec2i(id.xy))));
    }
}
