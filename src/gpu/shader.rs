//! Links the files in `shaders/` into plain WGSL. They use WESL's `import` and `@if`, and nothing else of it.

use wesl::{
    CompileOptions, Feature, Features, NoMangler, VirtualResolver,
    syntax::{Attribute, GlobalDeclaration},
};

macro_rules! sources {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../shaders/", $path, ".wgsl")))),*]
    };
}

const SOURCES: &[(&str, &str)] = sources![
    "advance",
    "bloom",
    "canvas",
    "common/camera",
    "common/full_screen",
    "common/grid",
    "common/instance",
    "common/particle",
    "common/random",
    "common/scan",
    "common/scene_depth",
    "common/shading",
    "common/sprite",
    "common/survivor",
    "common/tables",
    "compute_raster/glow",
    "compute_raster/hand_back",
    "compute_raster/layer",
    "compute_raster/meshes",
    "compute_raster/nearest",
    "compute_raster/splat",
    "compute_raster/tiles",
    "cull",
    "draw",
    "draw_args",
    "emit",
    "forces",
    "group",
    "inspect",
    "occlusion",
    "simulate",
    "sort",
];

/// What some entry points reach, and so what they must be given.
#[derive(Clone, Default)]
pub(super) struct Needs {
    /// Each one's name and number.
    pub bindings: Vec<(String, u32)>,
    pub constants: Vec<String>,
}

/// The WGSL for the declarations in `keep` and all that they use, with the `@if` flags in `flags` on.
pub(super) fn link(file: &str, keep: &[&str], flags: &[&str]) -> (String, Needs) {
    let module =
        |file: &str| format!("package::{}", file.replace('/', "::")).parse().expect("file names are identifiers");
    let mut files = VirtualResolver::new();
    for &(path, source) in SOURCES {
        files.add_module(module(path), source.into());
    }
    let options = CompileOptions {
        keep: Some(keep.iter().map(|&name| name.to_owned()).collect()),
        features: Features {
            default: Feature::Disable,
            flags: flags.iter().map(|&flag| (flag.to_owned(), Feature::Enable)).collect(),
        },
        // wgpu validates the result.
        validate: false,
        ..Default::default()
    };
    let linked = wesl::compile(&module(file), &files, &NoMangler, &options)
        .unwrap_or_else(|error| panic!("shaders/{file}.wgsl does not link: {error}"));

    let mut needs = Needs::default();
    for declaration in &linked.syntax.global_declarations {
        let GlobalDeclaration::Declaration(variable) = declaration.node() else { continue };
        needs.constants.extend(variable.kind.is_override().then(|| variable.ident.to_string()));
        needs.bindings.extend(variable.attributes.iter().find_map(|attribute| match attribute.node() {
            Attribute::Binding(number) => Some((variable.ident.to_string(), number.to_string().parse().ok()?)),
            _ => None,
        }));
    }
    (linked.to_string(), needs)
}

/// Leaves out the 64-bit counter that wgpu adds to each loop in case it never ends. Bounds checks stay.
#[expect(unsafe_code)]
pub(super) fn compile(device: &wgpu::Device, label: &str, wgsl: String) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is ours alone, and each of its loops counts to an integer that is fixed before it starts.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
