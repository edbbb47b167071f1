//! Checks the shaders against the Rust that drives them, and against the compilers that no device here has.

mod layouts;
mod numbers;
mod sources;
mod translation;

use wgpu::naga;

use crate::{
    compile::tables::TableBuilder,
    gpu::{
        flags::ShaderFlags,
        shader::{GeneratedFiles, ShaderOptions, link},
    },
};

/// The WGSL of one declaration and all that it uses, for an empty scene.
fn link_with(file: &str, name: &str, flags: ShaderFlags) -> String {
    let generated = Some(GeneratedFiles::new(TableBuilder::default().generated_files()));
    link(file, &[name], &ShaderOptions { flags, generated, ..Default::default() }).wgsl
}

fn parsed(wgsl: &str) -> naga::Module {
    naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)))
}
