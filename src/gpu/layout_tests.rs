//! Compares every struct that the CPU and the shaders share with naga's layout of it.

use std::mem::offset_of;

use wgpu::{naga, util::DrawIndexedIndirectArgs};

use super::shader::link;
use crate::{
    camera::{CameraUniform, LightUniform},
    canvas::PostUniform,
    compute_raster::tiles::{TilePlan, TileSettings},
    draw_list::Bin,
    inspect::Record,
    mesh::{MeshRange, Vertex},
    sort::SortPass,
    storage::{
        forces::{Noise, Whirl},
        geometry::MeshLevels,
        layout::{Chunk, instance_stride},
        rings::{Burst, Ring},
        tables::{ColorCurve, EmitterRow, Key, NumberCurve},
    },
};

/// A WGSL struct's size, and the name and offset of each member.
fn wgsl_layout(file: &str, name: &str, flags: &[&str]) -> (usize, Vec<(String, usize)>) {
    let module = naga::front::wgsl::parse_str(&link(file, &[name], flags).0).unwrap();
    let (_, found) = module.types.iter().find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let members = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    (*span as usize, members.filter(|(name, _)| name != "padding").collect())
}

macro_rules! assert_layouts {
    ($($file:literal $name:ident = $rust:ty { $($field:ident)* })*) => {$(
        let rust = (size_of::<$rust>(), vec![$((stringify!($field).to_owned(), offset_of!($rust, $field))),*]);
        assert_eq!(wgsl_layout($file, stringify!($name), &[]), rust, stringify!($name));
    )*};
}

#[test]
fn shared_structs_match_naga() {
    assert_layouts! {
        "canvas" PostUniform = PostUniform { background bloom exposure }
        "common/camera" CameraUniform = CameraUniform {
            clip_from_world planes eye right depth_flip up edge_margin back near_offset size pixels_per_metre light
        }
        "common/instance" Vertex = Vertex { position faces_camera normal }
        "common/camera" LightUniform = LightUniform { toward_sun sun ambient }
        "common/survivor" Bin = Bin { next start count }
        "common/survivor" MeshLevels = MeshLevels { errors first_bucket count first_computable largest_size is_quad }
        "common/tables" Chunk = Chunk { first_ring ring_count first_slot slots column_length instance_capacity buckets step_seconds rewind }
        "common/tables" ColorCurve = ColorCurve { start slope first_key key_count }
        "common/tables" Curve = NumberCurve { start slope first_key key_count }
        "common/tables" Emitter = EmitterRow {
            acceleration drag shape_size shape direction spread speed lifetime size size_over_life spin mesh color
            color_over_life first_whirl whirl_count first_noise noise_count first_burst burst_count whole_births
            birth_fraction birth_interval lit spins covers
        }
        "common/tables" Key = Key { value slope at }
        "common/tables" Ring = Ring {
            origin emitter first_slot size seed step born head filled overdue streamed fresh bursts_fired
        }
        "compute_raster/tiles" TilePlan = TilePlan { nearest count tiles_covered too_crowded composite }
        "compute_raster/tiles" TileSettings = TileSettings { words_per_line opaque_below }
        "draw_args" DrawArgs = DrawIndexedIndirectArgs { index_count instance_count first_index base_vertex first_instance }
        "draw_args" MeshRange = MeshRange { index_count first_index base_vertex }
        "emit" Burst = Burst { step age count }
        "forces" Noise = Noise { drift strength frequency }
        "forces" Whirl = Whirl { position radius axis falloff strength }
        "inspect" Record = Record { position age velocity lifetime color birth ring size }
        "sort" SortPass = SortPass { shift parts }
    }
    assert_eq!(wgsl_layout("common/instance", "Instance", &[]).0 as u64, instance_stride(false));
    assert_eq!(wgsl_layout("common/instance", "Instance", &["spin"]).0 as u64, instance_stride(true));
}
