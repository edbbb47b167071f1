//! Compares every struct that the CPU and the shaders share with naga's layout of it.

use std::mem::offset_of;

use wgpu::{naga, util::DrawIndexedIndirectArgs};

use super::{link_with, parsed};
use crate::{
    assets::mesh::{MeshRange, Vertex},
    compile::{
        features::{Blending, GeometryFeatures, MaterialFeatures, PoolFeatures},
        geometry::MeshLevels,
        schedule::{FlowRow, TrainRow},
        tables::{
            actors::ActorRow,
            colliders::ColliderRow,
            curves::{ColorCurve, Keyframe, NumberCurve, ValueRows},
            details::DetailRow,
            emitters::EmitterRow,
            forces::{Field, Noise, RadialForce},
            materials::MaterialRow,
            neighbors::NeighborSettings,
            tracks::TrackRow,
        },
    },
    gpu::{
        flags::ShaderFlags,
        sort::{RadixSort, SortPass},
    },
    post::textures::PostUniform,
    render::{
        camera::{CameraUniform, Choice},
        compute_raster::tiles::{self, TileSettings},
        draw_list::Bin,
        light::{points::LightRow, uniform::LightUniform},
    },
    scene::transform::Transform,
    simulate::{
        announcements::{self, Announcement},
        host_inputs::HostInputsUniform,
        host_meshes::{MeshLayout, TRIANGLE_BYTES},
        inspect::ParticleRecord,
        neighbors::GridShape,
        overruns::Counter,
    },
    storage::{
        chunk::ChunkUniform,
        rows::{EffectFrame, Presence, RING_BYTES, RingPlan, SpawnRequest},
    },
};

/// A WGSL struct's size, and the name and offset of each member.
fn wgsl_layout(file: &str, name: &str, flags: ShaderFlags) -> (usize, Vec<(String, usize)>) {
    let module = parsed(&link_with(file, name, flags));
    let (_, found) = module.types.iter().find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let members = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    (*span as usize, members.filter(|(name, _)| name != "padding").collect())
}

macro_rules! assert_layouts {
    ($($file:literal $name:ident = $rust:ty { $($field:ident)* })*) => {$(
        let rust = (size_of::<$rust>(), vec![$((stringify!($field).to_owned(), offset_of!($rust, $field))),*]);
        let wgsl = wgsl_layout($file, stringify!($name), ShaderFlags::empty());
        let first_difference = wgsl.1.iter().zip(&rust.1).find(|(in_wgsl, in_rust)| in_wgsl != in_rust);
        assert_eq!(first_difference, None, "in {}", stringify!($name));
        assert_eq!(wgsl, rust, stringify!($name));
    )*};
}

#[test]
fn shared_structs_match_naga() {
    assert_layouts! {
        "post/canvas" PostUniform = PostUniform { background bloom exposure }
        "render/camera" CameraUniform = CameraUniform {
            clip_from_world world_from_clip planes eye right depth_flip up edge_margin back near_offset size pixels_per_metre from_depth anchor
            frame_seconds viewport earlier_clip_from_world choice light
        }
        "render/camera" Choice = Choice { viewer layers thinning }
        "render/mesh_vertex" Vertex = Vertex { position faces_camera normal texture uv color }
        "render/camera" LightUniform = LightUniform {
            shadow_from_world smoke_from_world cluster_from_world toward_sun shadow_texel sun fog_density ambient fog_base fog_color fog_height
            zenith horizon ground host_albedo veil cascades cascade_layers cascade_texels fog_curve exposure most_gain most_light
        }
        "render/light/points" PointLight = LightRow { position radius color on_the_host cone }
        "render/survivor" Bin = Bin { next start count }
        "compile/geometry" MeshLevels = MeshLevels { errors first_lod count first_computable largest_size kind number least_bias extent }
        "compile/curves" ColorCurve = ColorCurve { start slope rows }
        "compile/curves" Curve = NumberCurve { start slope rows }
        "compile/curves" ValueRows = ValueRows { pick over_life by_speed factor }
        "compile/curves" Keyframe = Keyframe { value slope at }
        "compile/materials" Material = MaterialRow { roughness metalness emission sprite frames frame_rate cutout softness shape options }
        "compile/details" Details = DetailRow {
            tiling scroll frame_texels program normal_map edge_color edge mask fade motion_map motion_strength rim_color rim_power textures distortion positive_map negative_map
        }
        "compile/actors" Actor = ActorRow { track acceleration drag scales part factors steps }
        "compile/tracks" Track = TrackRow { turn_axis turn positions degrees turns_a_step step_seconds lap_steps loop_steps }
        "compile/schedule" FlowPiece = FlowRow { last_step each_step }
        "scene/pose" Pose = Transform { rotation position scale }
        "storage/rings" Chunk = ChunkUniform { first_slot slots column_length instance_capacity lod_count first_stepped first_place }
        "compile/emitters" Emitter = EmitterRow {
            acceleration drag shape_size shape shape_center collision_radius direction spread track axis orientation pivot sort_bias target_size target_shape target_center target_actor ribbon_across ribbon_wander medium_color ior speed
            lifetime size size_over_life spin mesh color color_over_life scale angle dissolve glow light_intensity light_radius neighbors size_by_speed color_by_speed spin_over_life
            speed_factor lifetime_factor size_factor spin_factor color_factor rate_factor flow path_trains parent_ages shape_samples radial_forces noises fields colliders actors target_samples arrive release repeating_trains single_trains trail_width trail_color material stretch trail_material trail_mesh
            trail_seconds trail_steps trail_points ribbon_is_smooth largest_radius traits more_traits
            program step_seconds birth_interval life_steps inherit_velocity source generation
            births_each most_events number turbidity
        }
        "storage/rings" RingPlan = RingPlan {
            home emitter effect_frame first_slot size seed parent first_child next_sibling first_event first_parameter requests
            requests_serial start_serial born_at_start step_at_start trail trail_of revision flow_phase_at_start last_birth_step handle
        }
        "storage/rings" Presence = Presence { bounds tint layers seconds }
        "simulate/announce" Announcement = Announcement { position kind velocity emitter handle normal }
        "simulate/host_mesh" MeshLayout = MeshLayout { first_triangle triangles first_word stride first_index index_bits per_second }
        "compile/emitters" NeighborSettings = NeighborSettings {
            center radius cell group number separation alignment cohesion avoidance min_speed max_speed avoid_distance viscosity tension foam substeps
        }
        "render/compute_raster/tile_lists" TileSettings = TileSettings { capacity most_entries least_layers least_layers_in_blocks bearable_crowd opaque_below }
        "render/draw_args" DrawArgs = DrawIndexedIndirectArgs { index_count instance_count first_index base_vertex first_instance }
        "compile/geometry" MeshRange = MeshRange { index_count first_index base_vertex }
        "simulate/advance" EffectFrame = EffectFrame { start end shown past steps last_step births_stop_after rewind focus replays_until presence host_triangles }
        "compile/forces" Field = Field { from_center center actor least strength cells_a_metre drag cells first_sample }
        "compile/forces" Noise = Noise { drift strength frequency loop_steps actor }
        "compile/forces" RadialForce = RadialForce { position radius axis falloff strength actor }
        "simulate/host_inputs" HostInputsUniform = HostInputsUniform { clip_from_world world_from_clip eye anchor origin radius direction strength shift }
        "simulate/overruns" Overrun = Counter { count emitter }
        "storage/host_rows" SpawnRequest = SpawnRequest { pose velocity interval age through stands_in is_instant }
        "compile/schedule" Train = TrainRow {
            first_step last_step first_firings dropped whole fraction phase interval count lap_steps opens closes
        }
        "compile/colliders" Collider = ColliderRow {
            plane ball from_center half_size radius grid_points first_sample center solid restitution friction options tree actor
        }
        "simulate/inspect" ParticleRecord = ParticleRecord { position age velocity lifetime color birth ring size }
        "simulate/neighbors/grid" GridShape = GridShape { places buckets y_step z_step }
        "gpu/sort" SortPass = SortPass { shift parts length }
    }
    assert_eq!(wgsl_layout("storage/rings", "Ring", ShaderFlags::empty()).0, RING_BYTES);
    assert_eq!(wgsl_layout("simulate/host_mesh", "HostTriangle", ShaderFlags::empty()).0 as u64, TRIANGLE_BYTES);
    for (file, name, header_bytes) in [
        ("simulate/announce", "Announcements", announcements::HEADER_BYTES as u64),
        ("gpu/sort", "Pairs", RadixSort::HEADER_BYTES),
        ("render/survivor", "Survivors", RadixSort::HEADER_BYTES),
        ("render/compute_raster/tile_lists", "TileLists", tiles::HEADER_BYTES),
    ] {
        let (_, members) = wgsl_layout(file, name, ShaderFlags::empty());
        assert_eq!(members.last().unwrap().1 as u64, header_bytes);
    }
}

#[test]
fn instances_have_the_stride_that_their_features_say() {
    for bits in 0..16 {
        let features = PoolFeatures {
            blending: Blending::Opaque,
            medium: crate::compile::features::Medium::Particles,
            traits: Default::default(),
            geometry: GeometryFeatures {
                has_rotation: bits & 1 != 0,
                has_axes: bits & 2 != 0,
                is_mixed: bits & 8 != 0,
                ..Default::default()
            },
            materials: MaterialFeatures { has_materials: bits & 4 != 0, ..Default::default() },
            forces: Default::default(),
            keyed_curves: 0,
            only_ring: None,
            only_emitter: None,
        };
        let (size, _) = wgsl_layout("render/instance", "PackedInstance", features.shader_flags());
        assert_eq!(size as u64, features.instance_stride(), "{features:?}");
    }
}

/// wgpu does not check this limit, and the queue of a tile is sized by hand to come just under it.
#[test]
fn a_tile_fits_the_default_workgroup_memory() {
    let effects = ShaderFlags::FRAGMENT_EFFECTS | ShaderFlags::BLANK_QUADS | ShaderFlags::TRIANGLES;
    for shape in [ShaderFlags::empty(), ShaderFlags::SPIN, ShaderFlags::SPIN | ShaderFlags::AXES] {
        for extras in [ShaderFlags::empty(), ShaderFlags::DETAILS] {
            let flags = effects | shape | extras;
            let module = parsed(&link_with("render/compute_raster/tiles", "blend_tiles", flags));
            let variables = module.global_variables.iter().map(|(_, variable)| variable);
            let shared = variables.filter(|variable| variable.space == naga::AddressSpace::WorkGroup);
            let bytes: u32 =
                shared.map(|it| module.types[it.ty].inner.size(module.to_ctx()).next_multiple_of(16)).sum();
            let limit = wgpu::Limits::default().max_compute_workgroup_storage_size;
            assert!((limit * 3 / 4..=limit).contains(&bytes), "{bytes} bytes with {flags:?}");
        }
    }
}
