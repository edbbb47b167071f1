//! Checks the shader files as a set: their list, their flags and their binding numbers.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use crate::gpu::{
    flags::ShaderFlags,
    shader::{GeneratedFiles, ShaderOptions, link},
    shader_files::SOURCES,
};

fn files_under(folder: &Path, prefix: &str) -> Vec<String> {
    let mut files = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = format!("{prefix}{}", path.file_stem().unwrap().display());
        if path.is_dir() {
            files.extend(files_under(&path, &format!("{name}/")));
        } else if path.extension().is_some_and(|extension| extension == "wgsl") {
            files.push(name);
        }
    }
    files
}

#[test]
fn every_file_is_listed() {
    for file in files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"), "") {
        assert!(SOURCES.iter().any(|(listed, _)| *listed == file), "add {file:?} to src/gpu/shader_files.rs");
    }
}

#[test]
fn the_flags_in_shaders_are_those_in_rust() {
    let conditions = SOURCES.iter().flat_map(|(_, source)| source.split("@if(").skip(1));
    let words = conditions.flat_map(|rest| rest[..rest.find(')').unwrap()].split([' ', '!', '&', '|', '(']));
    let in_wgsl: BTreeSet<String> = words.filter(|word| !word.is_empty()).map(str::to_uppercase).collect();
    let in_rust: BTreeSet<String> = ShaderFlags::BY_NAME.iter().map(|&(name, _)| name.to_owned()).collect();
    assert_eq!(Vec::from_iter(in_wgsl.symmetric_difference(&in_rust)), [""; 0]);
}

#[test]
#[should_panic(expected = "shadwos")]
fn a_misspelt_flag_does_not_link() {
    let file = ("typo".to_owned(), "fn main() { @if(shadwos) return; }".to_owned());
    let options = ShaderOptions { generated: Some(GeneratedFiles::new(vec![file])), ..Default::default() };
    link("generated/typo", &["main"], &options);
}

/// Any two files may be linked together, and Rust binds by name.
#[test]
fn each_binding_has_one_number_and_one_name() {
    let mut bindings = BTreeSet::new();
    for (file, source) in SOURCES {
        for rest in source.split("@binding(").skip(1) {
            let (number, declaration) = rest.split_once(')').unwrap();
            let name = declaration.split_once(':').unwrap().0.rsplit(' ').next().unwrap();
            bindings.insert((number.parse::<u32>().unwrap(), name, file));
        }
    }
    let free = (0..).find(|free| bindings.iter().all(|(number, ..)| number != free)).unwrap();
    let mut by_number = BTreeMap::new();
    let mut by_name = BTreeMap::new();
    for binding @ (number, name, _) in &bindings {
        assert_eq!(
            by_number.insert(number, binding),
            None,
            "{binding:?} takes a number that is in use; {free} is free"
        );
        assert_eq!(by_name.insert(name, binding), None, "{binding:?} takes a name that is in use");
    }
}
