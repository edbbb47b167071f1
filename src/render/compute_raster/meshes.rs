//! Small meshes: a thread for each draws all its triangles.
//!
//! ```text
//! fall back    too few to repay their compositing go back to the indirect draws
//! depth        only without 64-bit atomics
//! draw         each sample keeps the nearest colour or, if the meshes are lit, the nearest triangle
//! shade        lights those triangles, with a thread for each pixel
//! ```

use glam::UVec2;

use super::opaque::Method;
use crate::{
    compile::geometry::MOST_COMPUTED_TRIANGLES,
    gpu::{
        flags::ShaderFlags,
        pass_builder::{Dispatch, PassBuilder},
        workgroups::pixel_each,
    },
    render::{draw_list::DrawList, inputs::PoolInputs},
};

/// As many instances as one word can name, with each of their triangles.
pub(crate) const ROUND_PLACES: u32 = u32::MAX / MOST_COMPUTED_TRIANGLES + 1;

/// One for each chunk.
pub(super) fn fall_back_passes(inputs: &PoolInputs) -> Vec<Dispatch> {
    const FILE: &str = "render/compute_raster/fall_back";

    inputs.lists.iter().map(|list| over_list(inputs.pass(list), list, FILE, "fall_back")).collect()
}

pub(super) fn drawing_passes(inputs: &PoolInputs, size: UVec2) -> Vec<Dispatch> {
    let has_depth_pass = inputs.opaque_method() == Some(Method::TwoPasses);
    let has_shading_pass = inputs.has_visibility_buffer();

    let mut for_depth = Vec::new();
    let mut for_color = Vec::new();
    for list in inputs.lists {
        let rounds = if has_shading_pass { list.layout.instance_capacity.div_ceil(ROUND_PLACES) } else { 1 };
        for round in 0..rounds {
            let pass = |flags| inputs.pass(list).flags(flags).constant("ROUND", round);
            let draw = |flags| over_list(pass(flags), list, "render/compute_raster/meshes", "draw_meshes");
            if has_depth_pass {
                for_depth.push(draw(ShaderFlags::empty()));
            }
            for_color.push(draw(ShaderFlags::COLORING.when(has_depth_pass)));
            if has_shading_pass {
                let pass = pass(ShaderFlags::RESOLVING);
                for_color.push(pass.dispatch("render/compute_raster/visibility", "shade_triangles", pixel_each(size)));
            }
        }
    }
    for_depth.into_iter().chain(for_color).collect()
}

fn over_list(pass: PassBuilder, list: &DrawList, file: &'static str, entry: &'static str) -> Dispatch {
    let workgroups = pass.factory().gpu.threads_to_share(list.layout.instance_capacity);
    pass.dispatch(file, entry, workgroups)
}
