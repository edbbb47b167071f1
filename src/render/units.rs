//! One order through several meshes: translucent quads among translucent cubes, say.
//!
//! A draw record takes one mesh, and a sorted list can change mesh at every particle. A record for each run would need
//! a count of draws from the GPU, which most devices lack, and an index stream has no bound. So the list is cut into
//! units of four corners, and drawn as one instanced record whose vertex shader looks each unit up.
//!
//! ```text
//! instances    quad  cube ............  quad  quad
//! units        0     1  2  3  …  12     13    14
//! ```
//!
//! That look-up costs each vertex several loads, so lists of one mesh, and all that need no order, do without it.

use glam::UVec3;

use super::{draw_list::DrawList, inputs::PoolInputs};
use crate::gpu::{flags::ShaderFlags, pass_builder::Dispatch};

/// The passes that number a mixed list's units, once its instances are written.
pub(super) fn unit_passes(inputs: &PoolInputs, list: &DrawList) -> [Dispatch; 4] {
    let pass = || inputs.pass(list).flags(ShaderFlags::GROUPING | ShaderFlags::INDEXING);
    let workgroups = inputs.factory.gpu.threads_to_share(list.layout.instance_capacity);
    [
        pass().dispatch("render/units", "sum_within_blocks", workgroups),
        pass().dispatch("render/units", "sum_over_blocks", UVec3::ONE),
        pass().dispatch("render/units", "add_block_sums", workgroups),
        pass().dispatch("render/units", "find_shortcuts", workgroups),
    ]
}
