//! Links the files in `shaders/` into plain WGSL. They use WESL's `import` and `@if`, and nothing else of it.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use wesl::{
    CompileOptions, Mangler, ManglerKind,
    mangler::EscapeMangler,
    pass::{Feature, Features},
    resolver::VirtualResolver,
    syntax::{Attribute, GlobalDeclaration, ModulePath, TranslationUnit},
};

use super::{flags::ShaderFlags, shader_files::SOURCES};

/// All that specialises a shader.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct ShaderOptions {
    pub flags: ShaderFlags,
    /// Values for the `override`s of compute shaders.
    pub constants: BTreeMap<&'static str, i64>,
    pub generated: Option<Arc<GeneratedFiles>>,
}

/// Shader files that depend on the loaded scenes. Shaders import them from `package::generated`.
#[derive(PartialEq, Eq)]
pub(crate) struct GeneratedFiles {
    /// A hash of the files.
    pub version: u64,
    /// Each one's name and text.
    files: Vec<(String, String)>,
}

impl GeneratedFiles {
    pub fn new(files: Vec<(String, String)>) -> Arc<Self> {
        let version = BuildHasherDefault::<DefaultHasher>::default().hash_one(&files);
        Arc::new(Self { version, files })
    }
}

impl Hash for GeneratedFiles {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.version.hash(state);
    }
}

/// Plain WGSL, and what its entry points must be given.
pub(crate) struct LinkedShader {
    pub wgsl: String,
    /// The name and number of each binding that it uses.
    pub bindings: Vec<(String, u32)>,
    /// The value of each `override` that it uses, by its name in `wgsl`.
    pub constants: Vec<(String, i64)>,
}

/// Links the declarations in `keep` with all that they use.
///
/// Names from other files get their path as a prefix, so that none can clash with a name in a user's program.
pub(crate) fn link(file: &str, keep: &[&str], options: &ShaderOptions) -> LinkedShader {
    let compile_options = CompileOptions {
        keep: Some(keep.iter().map(|&name| name.to_owned()).collect()),
        features: features(options.flags),
        mangler: ManglerKind::Escape,
        visibility: false,
        // wgpu validates the result.
        validate: false,
        sourcemap: false,
        ..Default::default()
    };
    let linked = wesl::compile(&module_path(file), &compile_options, &all_files(options))
        .unwrap_or_else(|error| panic!("shaders/{file}.wgsl does not link: {error}"));
    LinkedShader {
        wgsl: linked.to_string(),
        bindings: bindings_in(&linked.syntax),
        constants: constants_in(&linked.syntax, options),
    }
}

fn module_path(file: &str) -> ModulePath {
    format!("package::{}", file.replace('/', "::")).parse().expect("file names are identifiers")
}

fn all_files(options: &ShaderOptions) -> VirtualResolver<'_> {
    let mut files = VirtualResolver::new();
    for &(path, source) in SOURCES {
        files.add_module(module_path(path), source.into());
    }
    for (name, source) in options.generated.iter().flat_map(|generated| &generated.files) {
        files.add_module(module_path(&format!("generated/{name}")), source.into());
    }
    files
}

fn features(flags: ShaderFlags) -> Features {
    let setting = |(name, flag): (&str, ShaderFlags)| {
        let feature = if flags.contains(flag) { Feature::Enable } else { Feature::Disable };
        (name.to_lowercase(), feature)
    };
    Features { default: Feature::Error, flags: ShaderFlags::BY_NAME.iter().copied().map(setting).collect() }
}

fn bindings_in(shader: &TranslationUnit) -> Vec<(String, u32)> {
    let binding_of = |declaration: &GlobalDeclaration| {
        let GlobalDeclaration::Declaration(variable) = declaration else { return None };
        let number = variable.attributes.iter().find_map(|attribute| match attribute.node() {
            Attribute::Binding(number) => number.to_string().parse().ok(),
            _ => None,
        })?;
        Some((own_name(&variable.ident.to_string()), number))
    };
    shader.global_declarations.iter().filter_map(|declaration| binding_of(declaration.node())).collect()
}

fn constants_in(shader: &TranslationUnit, options: &ShaderOptions) -> Vec<(String, i64)> {
    let value_of = |declaration: &GlobalDeclaration| match declaration {
        GlobalDeclaration::Declaration(variable) if variable.kind.is_override() => {
            let linked_name = variable.ident.to_string();
            let value = *options.constants.get(own_name(&linked_name).as_str())?;
            Some((linked_name, value))
        }
        _ => None,
    };
    shader.global_declarations.iter().filter_map(|declaration| value_of(declaration.node())).collect()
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
pub(super) fn compile(device: &wgpu::Device, label: &str, wgsl: &str) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(wgsl.into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: each of our loops counts to an integer or halves a range, and `scene::program` bounds every loop of a user's.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
