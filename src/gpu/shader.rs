//! Links the files in `shaders/` into plain WGSL. They use WESL's `import` and `@if`, and nothing else of it.

use wesl::{
    CompileOptions, Mangler, ManglerKind,
    mangler::EscapeMangler,
    pass::{Feature, Features},
    resolver::VirtualResolver,
    syntax::{Attribute, GlobalDeclaration},
};

macro_rules! sources {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../shaders/", $path, ".wgsl")))),*]
    };
}

pub(crate) const SOURCES: &[(&str, &str)] = sources![
    "compile/curves",
    "compile/materials",
    "compile/tables",
    "gpu/dispatch",
    "gpu/full_screen",
    "gpu/random",
    "gpu/scan",
    "gpu/scene_depth",
    "gpu/sort",
    "post/bloom",
    "post/canvas",
    "render/appearance",
    "render/camera",
    "render/compute_raster/additive",
    "render/compute_raster/fall_back",
    "render/compute_raster/layer",
    "render/compute_raster/meshes",
    "render/compute_raster/opaque",
    "render/compute_raster/splat",
    "render/compute_raster/tiles",
    "render/cull",
    "render/draw",
    "render/draw_args",
    "render/false_color",
    "render/fragment",
    "render/group",
    "render/instance",
    "render/occlusion",
    "render/shading",
    "render/sprite",
    "render/survivor",
    "render/trail",
    "scene/pose",
    "simulate/advance",
    "simulate/carry",
    "simulate/collide",
    "simulate/custom/helpers",
    "simulate/custom/neighbors",
    "simulate/custom/particle",
    "simulate/emit",
    "simulate/events",
    "simulate/forces",
    "simulate/host_inputs",
    "simulate/inspect",
    "simulate/neighbors/apply",
    "simulate/neighbors/build",
    "simulate/neighbors/flock",
    "simulate/neighbors/grid",
    "simulate/neighbors/liquid",
    "simulate/neighbors/walls",
    "simulate/noise",
    "simulate/overruns",
    "simulate/path",
    "simulate/report",
    "simulate/run_program",
    "simulate/schedule",
    "simulate/shapes",
    "simulate/slide",
    "simulate/solids",
    "simulate/step",
    "simulate/sweep",
    "simulate/triangles",
    "storage/anchor",
    "storage/particle",
    "storage/state",
];

/// What some entry points reach, and so what they must be given.
#[derive(Clone, Default)]
pub(crate) struct Needs {
    /// Each one's name in its own file, and its number.
    pub bindings: Vec<(String, u32)>,
    /// Each `override`'s name in its own file, and in the linked shader.
    pub constants: Vec<(String, String)>,
}

impl Needs {
    /// Those of `constants` that it uses, by their linked names.
    pub fn values_from(&self, constants: &[(&str, f64)]) -> Vec<(String, f64)> {
        let value_of = |(own_name, linked_name): &(String, String)| {
            let (_, value) = constants.iter().rfind(|(name, _)| name == own_name)?;
            Some((linked_name.clone(), *value))
        };
        self.constants.iter().filter_map(value_of).collect()
    }
}

/// The WGSL for the declarations in `keep` and all that they use, with the `@if` flags in `flags` on.
///
/// Names from other files get their path as a prefix, so that none can clash with a name in a user's program.
pub(crate) fn link(file: &str, keep: &[&str], flags: &[&str], more: &[(String, String)]) -> (String, Needs) {
    let module =
        |file: &str| format!("package::{}", file.replace('/', "::")).parse().expect("file names are identifiers");
    let mut files = VirtualResolver::new();
    for (path, source) in SOURCES.iter().copied().chain(more.iter().map(|(path, source)| (&**path, &**source))) {
        files.add_module(module(path), source.into());
    }
    let options = CompileOptions {
        keep: Some(keep.iter().map(|&name| name.to_owned()).collect()),
        features: Features {
            default: Feature::Disable,
            flags: flags.iter().map(|&flag| (flag.to_owned(), Feature::Enable)).collect(),
        },
        mangler: ManglerKind::Escape,
        // wgpu validates the result.
        validate: false,
        sourcemap: false,
        ..Default::default()
    };
    let linked = wesl::compile(&module(file), &options, &files)
        .unwrap_or_else(|error| panic!("shaders/{file}.wgsl does not link: {error}"));

    let mut needs = Needs::default();
    for declaration in &linked.syntax.global_declarations {
        let GlobalDeclaration::Declaration(variable) = declaration.node() else { continue };
        let linked_name = variable.ident.to_string();
        let binding = variable.attributes.iter().find_map(|attribute| match attribute.node() {
            Attribute::Binding(number) => number.to_string().parse().ok(),
            _ => None,
        });
        if let Some(number) = binding {
            needs.bindings.push((own_name(&linked_name), number));
        } else if variable.kind.is_override() {
            needs.constants.push((own_name(&linked_name), linked_name));
        }
    }
    (linked.to_string(), needs)
}

/// A declaration's name in the file that it comes from.
pub(crate) fn own_name(linked_name: &str) -> String {
    match EscapeMangler.unmangle(linked_name) {
        Some((path, name)) if path.origin.is_absolute() => name,
        // Those of the file that is being linked keep their names.
        _ => linked_name.to_owned(),
    }
}

/// Leaves out the 64-bit counter that wgpu adds to each loop in case it never ends. Bounds checks stay.
#[expect(unsafe_code)]
pub(crate) fn compile(device: &wgpu::Device, label: &str, wgsl: String) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: each of our loops counts to an integer or halves a range, and `scene::program` bounds every loop of a user's.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
