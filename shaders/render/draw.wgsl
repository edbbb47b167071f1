// Draws one instance of a mesh for each particle. `surface.wgsl` does the work of both stages.

import package::gpu::scene_depth::depth_sample;
import package::render::instance::listed_instance;
import package::render::light::deferred::packed_surface;
import package::render::mesh_vertex::Vertex;
import package::render::motion::motion_vector;
import package::render::surface::{Slopes, Varyings, color_of_fragment, transform_vertex};
import package::render::units::{BATCH_UNITS, corner_of_unit, unit_at, units};

@vertex
fn place_vertex(
    vertex: Vertex,
    @builtin(instance_index) instance_index: u32, // Starts at the record's first_instance.
    @if(!first_instance) @location(6) bin_start: u32, // The way round it, where that must be 0.
) -> Varyings {
    @if(first_instance) let instance = listed_instance(instance_index);
    @if(!first_instance) let instance = listed_instance(bin_start + instance_index);
    return transform_vertex(instance, vertex);
}

// The same for a mixed list, where each instance of the draw is a batch of units.
@vertex
fn pull_vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) batch: u32) -> Varyings {
    let index = batch * BATCH_UNITS + corner / 4;
    if index >= units.count {
        return Varyings();
    }
    let unit = unit_at(index);
    let instance = listed_instance(unit.place);
    return transform_vertex(instance, corner_of_unit(instance.lod, unit.number, corner % 4));
}

fn slopes_of(fragment: Varyings) -> Slopes {
    var slopes: Slopes;
    @if(slopes) { slopes.uv = mat2x2f(dpdxFine(fragment.uv), dpdyFine(fragment.uv)); }
    @if(surface_normals && !casting) { slopes.surface = mat2x3f(dpdxFine(fragment.surface.xyz), dpdyFine(fragment.surface.xyz)); }
    return slopes;
}

struct Written {
    @if(!deferring) @location(0) color: vec4f,
    @if(deferring) @location(0) surface: vec4u,
    @if(moving) @location(1) motion: vec2f,
}

@fragment
fn color_fragment(
    fragment: Varyings,
    // On an outline, only some of a pixel's samples are within a decal.
    @if(projecting && multisampled) @builtin(sample_index) sample_index: u32,
) -> Written {
    @if(projecting && multisampled) { depth_sample = sample_index; }
    let color = color_of_fragment(fragment, slopes_of(fragment));
    @if(cutouts)
    if color.a < 0.0 {
        discard;
    }
    @if(deferring) return Written(packed_surface(color.rgb));
    @if(moving) return Written(color, motion_vector(fragment.clip.xy, fragment.earlier));
    @if(!deferring && !moving) return Written(color);
}

// The sun's view needs only depth.
@fragment
fn cut_shadow(fragment: Varyings) {
    @if(cutouts)
    if color_of_fragment(fragment, slopes_of(fragment)).a < 0.0 {
        discard;
    }
}
