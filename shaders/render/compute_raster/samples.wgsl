// The samples of a pixel. Each type has a lane for each, so that one piece of code serves with and without MSAA.

import package::gpu::scene_depth::{scene_depth, scene_depth_at};
import package::render::camera::camera;

@if(four_samples) alias Samples = vec4f;
@if(four_samples) alias SampleWords = vec4u;
@if(four_samples) alias SampleMask = vec4<bool>;
@if(!four_samples) alias Samples = f32;
@if(!four_samples) alias SampleWords = u32;
@if(!four_samples) alias SampleMask = bool;

// How far they lie from the pixel's centre, along either axis.
@if(four_samples) const SAMPLE_REACH = 0.375;
@if(!four_samples) const SAMPLE_REACH = 0.0;

// Where a surface meets a pixel.
struct Hit {
    covered: SampleMask,
    how_near: SampleWords,
}

// A value that changes evenly across the screen. The places are those that every graphics API gives four samples.
fn at_samples(at_center: f32, per_x: f32, per_y: f32) -> Samples {
    @if(four_samples) return at_center + per_x * vec4f(-0.125, 0.375, -0.375, 0.125) + per_y * vec4f(-0.375, -0.125, 0.125, 0.375);
    @if(!four_samples) return at_center;
}

fn mean_of(samples: Samples) -> f32 {
    @if(four_samples) return dot(samples, vec4f(0.25));
    @if(!four_samples) return samples;
}

// As `nearness` is for one depth.
fn nearness_of_samples(depth: Samples) -> SampleWords {
    return bitcast<SampleWords>(abs(depth)) ^ SampleWords(camera.depth_flip);
}

fn is_between_near_and_far(depth: Samples) -> SampleMask {
    return depth == saturate(depth);
}

fn scene_samples(pixel: vec2i) -> SampleWords {
    @if(!has_depth) return SampleWords();
    @if(has_depth && !four_samples) return nearness_of_samples(scene_depth_at(pixel));
    @if(has_depth && four_samples) {
        let first_two = vec2f(textureLoad(scene_depth, pixel, 0), textureLoad(scene_depth, pixel, 1));
        return nearness_of_samples(vec4f(first_two, textureLoad(scene_depth, pixel, 2), textureLoad(scene_depth, pixel, 3)));
    }
}
