// The picture so far, for what distorts, refracts or mirrors it.

@if(!multisampled_color) @group(0) @binding(72) var scene_color: texture_2d<f32>;
@if(multisampled_color) @group(0) @binding(72) var scene_color: texture_multisampled_2d<f32>;

fn resolved_color(pixel: vec2i) -> vec4f {
    @if(!multisampled_color) return textureLoad(scene_color, pixel, 0);
    @if(multisampled_color) {
        let count = i32(textureNumSamples(scene_color));
        var sum = vec4f();
        for (var index = 0; index < count; index++) {
            sum += textureLoad(scene_color, pixel, index);
        }
        return sum / f32(count);
    }
}
