//! Tests of the real shaders and the real binary, in one executable so that wgpu is linked once.
//! They fail if there is no adapter.

extern crate wgpu30 as wgpu;

mod actors;
mod all_features;
mod any_scene;
mod atmosphere;
mod blends;
mod cameras;
mod colliders;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod draw_records;
mod effects;
mod emitters;
mod examples;
mod exports;
mod family_trees;
mod far_away;
mod flocks;
mod frame_contract;
mod harness;
mod host_frame;
mod host_world;
mod hosts;
mod independence;
mod inspecting;
mod layers;
mod light;
mod liquids;
mod loading;
mod loops;
mod materials;
mod mesh_files;
mod meshes;
mod mixes;
mod motion;
mod mutations;
mod neighbors;
mod occlusion;
mod overruns;
mod own_shading;
mod parameters;
mod particle_shapes;
mod point_lights;
mod population;
mod programs;
mod proof;
mod raster_modes;
mod refusals;
mod ribbons;
mod scale;
mod scene_files;
mod sleep;
mod sliding;
mod smoke;
mod sorting;
mod sprites;
mod sub_emitters;
mod targets;
mod timing;
mod trails;
mod water;
#[cfg(target_os = "linux")]
mod window;
