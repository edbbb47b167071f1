// Draws one instance of a mesh for each particle. `surface.wgsl` does the work of both stages.

import package::render::instance::{instances, unpack_instance};
import package::render::mesh_vertex::Vertex;
import package::render::surface::{Fragment, Slopes, color_of_fragment, transform_vertex};
import package::render::units::{BATCH_UNITS, corner_of_unit, unit_at, units};

@vertex
fn place_vertex(
    vertex: Vertex,
    @builtin(instance_index) instance_index: u32, // Starts at the record's first_instance.
    @if(!first_instance) @location(6) bin_start: u32, // The way round it, where that must be 0.
) -> Fragment {
    @if(first_instance) let instance = unpack_instance(instances[instance_index]);
    @if(!first_instance) let instance = unpack_instance(instances[bin_start + instance_index]);
    return transform_vertex(instance, vertex);
}

// The same for a mixed list, where each instance of the draw is a batch of units.
@vertex
fn pull_vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) batch: u32) -> Fragment {
    let index = batch * BATCH_UNITS + corner / 4;
    if index >= units.count {
        return Fragment();
    }
    let unit = unit_at(index);
    let instance = unpack_instance(instances[unit.place]);
    return transform_vertex(instance, corner_of_unit(instance.lod, unit.number, corner % 4));
}

fn slopes_of(fragment: Fragment) -> Slopes {
    var slopes: Slopes;
    @if(slopes) { slopes.uv = mat2x2f(dpdxFine(fragment.uv), dpdyFine(fragment.uv)); }
    @if(lit_surfaces && !casting) { slopes.surface = mat2x3f(dpdxFine(fragment.surface.xyz), dpdyFine(fragment.surface.xyz)); }
    return slopes;
}

@fragment
fn color_fragment(fragment: Fragment) -> @location(0) vec4f {
    let color = color_of_fragment(fragment, slopes_of(fragment));
    @if(cutouts)
    if color.a < 0.0 {
        discard;
    }
    return color;
}

// The sun's view needs only depth.
@fragment
fn cut_shadow(fragment: Fragment) {
    @if(cutouts)
    if color_of_fragment(fragment, slopes_of(fragment)).a < 0.0 {
        discard;
    }
}
