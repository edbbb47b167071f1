//! Code that naga translates without complaint, but that DirectX 12 or Metal refuses or runs wrongly.

use wgpu::naga::{
    Binding, Block, BuiltIn, Expression, Function, Module, Statement, TypeInner,
    back::pipeline_constants::process_overrides,
    valid::{Capabilities, FunctionInfo, ValidationFlags, Validator},
};

use super::back_ends::{to_hlsl, to_msl};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hazard {
    /// HLSL has no such built-in, and outside an entry point naga reads the group's id in its place.
    WorkgroupCountOutsideEntryPoint,
    /// FXC's error X3511.
    DynamicStoreToVector,
    /// FXC fails with an internal error.
    LoopInSwitch,
    /// Metal refuses an `as_type` from 12 bytes to 16: gfx-rs/wgpu#7435.
    CastOfPackedVector,
}

pub fn hazards_in(module: &Module, constants: &[(String, f64)]) -> Vec<Hazard> {
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap();
    let (module, info) = process_overrides(module, &info, None, &constants.iter().cloned().collect()).unwrap();
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate().map(|(index, it)| (&it.function, info.get_entry_point(index)));
    let functions: Vec<_> = helpers.chain(entries).collect();

    let hlsl = to_hlsl(&module, &info);
    let msl = to_msl(&module, &info).unwrap_or_default();
    let found = [
        (Hazard::WorkgroupCountOutsideEntryPoint, misreads_workgroup_count(&module, &hlsl)),
        (Hazard::DynamicStoreToVector, functions.iter().any(|(it, info)| stores_to_vector(&module, it, info))),
        (Hazard::LoopInSwitch, functions.iter().any(|(it, _)| has_loop_in_switch(&module, it))),
        (Hazard::CastOfPackedVector, casts_packed_vector(&msl)),
    ];
    found.into_iter().filter(|(_, is_there)| *is_there).map(|(hazard, _)| hazard).collect()
}

/// Each right read has become one of wgpu's special constants, so any that is left in the HLSL is wrong.
fn misreads_workgroup_count(module: &Module, hlsl: &str) -> bool {
    let mut members = module.types.iter().flat_map(|(_, it)| match &it.inner {
        TypeInner::Struct { members, .. } => members.as_slice(),
        _ => &[],
    });
    members.any(|member| {
        let name = member.name.as_deref().unwrap_or_default();
        member.binding == Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) && hlsl.contains(&format!(".{name}"))
    })
}

fn stores_to_vector(module: &Module, function: &Function, info: &FunctionInfo) -> bool {
    any_statement(&function.body, &|statement| {
        let Statement::Store { pointer, .. } = statement else { return false };
        let Expression::Access { base, .. } = function.expressions[*pointer] else { return false };
        let pointee = info[base].ty.inner_with(&module.types).pointer_base_type();
        pointee.is_some_and(|it| matches!(it.inner_with(&module.types), TypeInner::Vector { .. }))
    })
}

fn has_loop_in_switch(module: &Module, function: &Function) -> bool {
    any_statement(&function.body, &|statement| match statement {
        Statement::Switch { cases, .. } => cases.iter().any(|case| reaches_loop(module, &case.body)),
        _ => false,
    })
}

fn reaches_loop(module: &Module, block: &Block) -> bool {
    any_statement(block, &|statement| match statement {
        Statement::Call { function, .. } => reaches_loop(module, &module.functions[*function].body),
        other => matches!(other, Statement::Loop { .. }),
    })
}

fn any_statement(block: &Block, test: &dyn Fn(&Statement) -> bool) -> bool {
    block.iter().any(|statement| {
        let inner: Vec<&Block> = match statement {
            Statement::Block(block) => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            _ => Vec::new(),
        };
        test(statement) || inner.into_iter().any(|block| any_statement(block, test))
    })
}

fn casts_packed_vector(msl: &str) -> bool {
    let declarations = msl.lines().filter_map(|line| line.trim().strip_prefix("metal::packed_")?.strip_suffix(';'));
    let packed: Vec<&str> = declarations.filter_map(|rest| rest.split(' ').nth(1)).collect();
    let operands = msl.split("as_type<metal::").skip(1).filter_map(|cast| cast.split_once(')')?.0.split_once("3>("));
    let mut members = operands.filter(|(_, operand)| !operand.contains('(')).filter_map(|(_, it)| it.rsplit_once('.'));
    members.any(|(_, member)| packed.contains(&member))
}
