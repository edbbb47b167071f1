//! naga's HLSL and MSL writers, with the options that wgpu-hal gives them for one of pavesa's pipelines.

use wgpu::naga::{
    AddressSpace, GlobalVariable, Module, StorageAccess, TypeInner,
    back::{hlsl, msl},
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
    valid::{Capabilities, ModuleInfo},
};

fn resources(module: &Module) -> impl Iterator<Item = (wgpu::naga::ResourceBinding, &GlobalVariable)> {
    module.global_variables.iter().filter_map(|(_, variable)| Some((variable.binding?, variable)))
}

/// For FXC, unless it needs what only DXC has.
pub fn to_hlsl(module: &Module, info: &ModuleInfo) -> String {
    let register = |space, register| hlsl::BindTarget { space, register, ..Default::default() };
    let needs_dxc = !is_valid_with(module, Capabilities::all() - Capabilities::SHADER_INT64);
    let options = hlsl::Options {
        shader_model: if needs_dxc { hlsl::ShaderModel::V6_6 } else { hlsl::ShaderModel::V5_1 },
        binding_map: resources(module).zip(0..).map(|((binding, _), number)| (binding, register(0, number))).collect(),
        fake_missing_bindings: false,
        special_constants_binding: Some(register(0, 100)),
        sampler_buffer_binding_map: [(hlsl::SamplerIndexBufferKey { group: 0 }, register(0, 101))].into(),
        zero_initialize_workgroup_memory: false,
        restrict_indexing: true,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok), "{:?}", written.entry_point_names);
    text
}

/// `None` if it adds 64-bit atomics, which Metal cannot do and pavesa never asks it to.
pub fn to_msl(module: &Module, info: &ModuleInfo) -> Option<String> {
    if !is_valid_with(module, Capabilities::all() - Capabilities::SHADER_INT64_ATOMIC_ALL_OPS) {
        return None;
    }
    let slots = resources(module).zip(0..).map(|((binding, variable), slot)| {
        let target = match (&module.types[variable.ty].inner, variable.space) {
            (TypeInner::Image { .. }, _) => msl::BindTarget { texture: Some(slot), ..Default::default() },
            (TypeInner::Sampler { .. }, _) => {
                msl::BindTarget { sampler: Some(msl::BindSamplerTarget::Resource(slot)), ..Default::default() }
            }
            (_, space) => {
                let mutable =
                    matches!(space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE));
                msl::BindTarget { buffer: Some(slot), mutable, ..Default::default() }
            }
        };
        (binding, target)
    });
    let resources =
        msl::EntryPointResources { resources: slots.collect(), sizes_buffer: Some(30), ..Default::default() };
    let checked = BoundsCheckPolicy::Restrict;
    let options = msl::Options {
        lang_version: (3, 1),
        per_entry_point_map: module.entry_points.iter().map(|entry| (entry.name.clone(), resources.clone())).collect(),
        fake_missing_bindings: false,
        bounds_check_policies: BoundsCheckPolicies {
            index: checked,
            buffer: checked,
            image_load: checked,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (text, written) = msl::write_string(module, info, &options, &Default::default()).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok), "{:?}", written.entry_point_names);
    Some(text)
}

fn is_valid_with(module: &Module, capabilities: Capabilities) -> bool {
    wgpu::naga::valid::Validator::new(wgpu::naga::valid::ValidationFlags::all(), capabilities).validate(module).is_ok()
}
