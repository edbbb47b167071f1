//! A scene's own WGSL.
//!
//! It is checked on its own, as plain WGSL, before it goes near pavesa's shaders. So a mistake is found
//! with no GPU and at the user's own line, and the code can reach nothing but its particle.

use std::{borrow::Cow, fmt::Write, ops::Range, path::Path, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wesl::syntax::{CompoundStatement, GlobalDeclaration, Statement, TranslationUnit};
// The very naga that will compile it, so that what passes here passes there.
use wgpu::naga::{
    self,
    valid::{Capabilities, ShaderStages, ValidationFlags, Validator},
};

use super::{limits, parameter::Parameters};
use crate::{
    assets::resolver::{self, FileError, FileSystem, Resolver},
    error::problem::Location,
};

/// WGSL with a function `birth`, a function `update`, or both.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    text: Arc<str>,
    /// What messages call it.
    name: String,
    origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Origin {
    Inline,
    /// With its file's name as a scene spells it.
    File(String),
    /// Only that name is known.
    Unread(String),
}

/// The name of a program that is not in a file of its own.
pub(super) const INLINE: &str = "wgsl";

/// Stands in for `helpers.wgsl` and `neighbors.wgsl` in `shaders/simulate/custom`, whose own imports a program must not see or clash with.
const HELPERS: &str = "
    var<private> time: f32;
    fn random() -> f32 { return 0.0; }
    fn curl_noise(position: vec3f) -> vec3f { return position; }
    fn first_neighbor() -> Neighbor { return Neighbor(); }
    fn next_neighbor() -> Neighbor { return Neighbor(); }
    fn pavesa_out_of_turns() -> bool { return false; }
";

/// A program that declares this name itself keeps its own.
const PHASE: &str = "fn phase(period: f32) -> f32 { return period; }";

/// Each function that a program may have, its signature, and its arguments in a call.
const FUNCTIONS: [(&str, &str, &str); 2] = [
    ("birth", "fn birth(p: ptr<function, Particle>)", "p"),
    ("update", "fn update(p: ptr<function, Particle>, dt: f32)", "p, dt"),
];

type Mistake = (Range<usize>, String);

impl Program {
    /// From WGSL text.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), name: INLINE.to_owned(), origin: Origin::Inline }
    }

    /// From a file of WGSL.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read(&mut FileSystem, path.as_ref())
    }

    /// From the bytes of such a file. Messages, and a scene that is serialised, call it `file_name`.
    pub fn from_bytes(file_name: impl AsRef<Path>, bytes: &[u8]) -> Self {
        let name = file_name.as_ref().display().to_string();
        Self { text: resolver::as_text(bytes).into(), origin: Origin::File(name.clone()), name }
    }

    pub(super) fn read(resolver: &mut dyn Resolver, path: &Path) -> Result<Self, FileError> {
        Ok(Self::from_bytes(path, &resolver::read(resolver, path, limits::WGSL_BYTES)?))
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self { origin: Origin::File(name.to_owned()), ..self }
    }

    pub(super) fn unread_file(&self) -> Option<&str> {
        if let Origin::Unread(name) = &self.origin { Some(name) } else { None }
    }

    /// Whether it looks for neighbours, and does not only speak of them in a comment.
    pub(crate) fn searches(&self) -> bool {
        let mentions = |text: &str| {
            let mut words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
            words.any(|word| ["first_neighbor", "next_neighbor"].contains(&word))
        };
        mentions(&self.text) && self.text.parse::<TranslationUnit>().is_ok_and(|syntax| mentions(&syntax.to_string()))
    }

    /// A WESL module with the functions `pavesa_birth` and `pavesa_update`, or what is wrong and where.
    pub(crate) fn module(&self, parameters: &Parameters) -> Result<String, (Location, String)> {
        self.translate(parameters).map_err(|(bytes, message)| (Location::new(&self.name, &self.text, bytes), message))
    }

    fn translate(&self, parameters: &Parameters) -> Result<String, Mistake> {
        let text = &*self.text;
        let particle = include_str!("../../shaders/simulate/custom/particle.wgsl");
        if text.len() as u64 > limits::WGSL_BYTES {
            return Err((0..0, format!("it is over the limit of {} KiB", limits::WGSL_BYTES >> 10)));
        }
        let declared = declare(parameters);
        let parsed = text.parse::<TranslationUnit>();
        let (phase, import_phase) = match &parsed {
            Ok(syntax) if declares(syntax, "phase") => ("", ""),
            _ => (PHASE, "import package::simulate::custom::helpers::phase;"),
        };
        let in_context = format!("{text}\n{particle}{HELPERS}{phase}{declared}");
        // naga's messages are the better ones, so it goes first.
        let module = check(text, &in_context)?;
        let mut syntax = parsed.map_err(|error| (0..0, format!("{error}")))?;
        if !syntax.global_directives.is_empty() {
            return Err((0..0, "directives such as `enable` are not supported".to_owned()));
        }
        if let Some(start) = text.find("pavesa_").filter(|_| syntax.to_string().contains("pavesa_")) {
            return Err((start..start + 7, "names that start with `pavesa_` are reserved".to_owned()));
        }
        for declaration in &mut syntax.global_declarations {
            if let GlobalDeclaration::Function(function) = declaration.node_mut() {
                bound_loops(&mut function.body);
            }
        }

        let mut wesl = format!(
            "import package::simulate::custom::particle::{{Neighbor, Particle}};
            import package::simulate::custom::neighbors::{{first_neighbor, next_neighbor}};
            import package::simulate::custom::helpers::{{curl_noise, pavesa_out_of_turns, pavesa_parameter, random, time}};
            {import_phase}
            {syntax}\n{declared}"
        );
        let read = parameters
            .iter()
            .enumerate()
            .map(|(index, (name, value))| format!("params.{name} = pavesa_parameter({index}).{};", value.parts().1));
        let read: String = read.collect();
        let mut found = false;
        for (name, signature, arguments) in FUNCTIONS {
            let function = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name));
            let call = function.map(|_| format!("{read} {name}({arguments});")).unwrap_or_default();
            let runner = format!("fn pavesa_{name}(p: ptr<function, Particle>, dt: f32) {{ {call} }}");
            if let Some((handle, function)) = function {
                let whole = format!("{in_context}\n{}", runner.replace(&read, ""));
                if function.result.is_some() || check(text, &whole).is_err() {
                    let start = module.functions.get_span(handle).to_range().unwrap_or_default().start;
                    return Err((start..start + 3 + name.len(), format!("must be declared as `{signature}`")));
                }
                found = true;
            }
            let _ = writeln!(wesl, "{runner}");
        }
        if found { Ok(wesl) } else { Err((0..0, format!("needs `{}` or `{}`", FUNCTIONS[0].1, FUNCTIONS[1].1))) }
    }
}

fn declares(syntax: &TranslationUnit, name: &str) -> bool {
    syntax.global_declarations.iter().any(|declaration| match declaration.node() {
        GlobalDeclaration::Declaration(it) => *it.ident.name() == name,
        GlobalDeclaration::Function(it) => *it.ident.name() == name,
        GlobalDeclaration::Struct(it) => *it.ident.name() == name,
        GlobalDeclaration::TypeAlias(it) => *it.ident.name() == name,
        _ => false,
    })
}

fn declare(parameters: &Parameters) -> String {
    let fields: String = parameters.iter().map(|(name, value)| format!("{name}: {},", value.parts().0)).collect();
    format!("struct Parameters {{ {fields} pavesa_unused: f32 }} var<private> params: Parameters;")
}

/// Whether a parameter's name is one word that WGSL allows, which makes it safe to put in a shader.
pub(super) fn is_identifier(name: &str) -> bool {
    name.chars().all(|character| character.is_alphanumeric() || character == '_')
        && !name.starts_with("pavesa_")
        && naga::front::wgsl::parse_str(&format!("struct Parameters {{ {name}: f32 }}")).is_ok()
}

/// Validates `whole`, which starts with the user's `text`.
fn check(text: &str, whole: &str) -> Result<naga::Module, Mistake> {
    const MOST_TYPE_BYTES: u32 = 4096;

    let end = text.trim_end().len();
    let theirs = |span: naga::Span| span.to_range().filter(|bytes| bytes.start < end);
    let module = naga::front::wgsl::parse_str(whole).map_err(|error| {
        let bytes = error.labels().find_map(|(span, _)| theirs(span));
        (bytes.unwrap_or(end..end), error.message().to_owned())
    })?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        let bytes = error.spans().filter_map(|&(span, _)| theirs(span)).last();
        (bytes.unwrap_or(0..0), causes.last().map(ToString::to_string).unwrap_or_default())
    })?;

    let refuse = |span: naga::Span, message: &str| Err((theirs(span).unwrap_or(0..0), message.to_owned()));
    if let Some((handle, _)) = module.global_variables.iter().find(|(_, it)| it.space != naga::AddressSpace::Private) {
        return refuse(module.global_variables.get_span(handle), "only `var<private>` is allowed; use [parameters]");
    }
    if let Some((handle, _)) = module.overrides.iter().next() {
        return refuse(module.overrides.get_span(handle), "`override` is not allowed; use [parameters]");
    }
    if let Some(entry) = module.entry_points.first() {
        return refuse(naga::Span::UNDEFINED, &format!("`{}` is an entry point, which is not allowed", entry.name));
    }
    let anywhere = ShaderStages::COMPUTE | ShaderStages::VERTEX;
    if let Some((handle, _)) = module.functions.iter().find(|&(it, _)| !info[it].available_stages.contains(anywhere)) {
        return refuse(module.functions.get_span(handle), "barriers, derivatives and `discard` are not allowed");
    }
    if let Some((handle, _)) = module.types.iter().find(|(_, it)| it.inner.size(module.to_ctx()) > MOST_TYPE_BYTES) {
        return refuse(module.types.get_span(handle), &format!("a type may have at most {MOST_TYPE_BYTES} bytes"));
    }
    Ok(module)
}

/// Makes every loop draw on one allowance of turns, so that a slip cannot hang the GPU.
fn bound_loops(block: &mut CompoundStatement) {
    for statement in &mut block.statements {
        let (inner, is_loop): (Vec<&mut CompoundStatement>, _) = match statement.node_mut() {
            Statement::Compound(block) => (vec![block], false),
            Statement::Switch(it) => (it.clauses.iter_mut().map(|clause| &mut clause.body).collect(), false),
            Statement::If(it) => {
                let others = it.else_if_clauses.iter_mut().map(|clause| &mut clause.body);
                let last = it.else_clause.iter_mut().map(|clause| &mut clause.body);
                ([&mut it.if_clause.body].into_iter().chain(others).chain(last).collect(), false)
            }
            Statement::For(it) => (vec![&mut it.body], true),
            Statement::While(it) => (vec![&mut it.body], true),
            Statement::Loop(it) => {
                it.continuing.iter_mut().for_each(|continuing| bound_loops(&mut continuing.body));
                (vec![&mut it.body], true)
            }
            _ => continue,
        };
        for block in inner {
            bound_loops(block);
            if is_loop {
                let guard: Statement = "if pavesa_out_of_turns() { break; }".parse().expect("this is a statement");
                block.statements.insert(0, guard.into());
            }
        }
    }
}

impl<'de> Deserialize<'de> for Program {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if !is_file_name(&text) {
            return Ok(Self::new(&text));
        }
        Ok(Self { origin: Origin::Unread(text), ..Self::new("") })
    }
}

impl Serialize for Program {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.origin {
            Origin::File(name) | Origin::Unread(name) if is_file_name(name) => serializer.serialize_str(name),
            _ => serializer.serialize_str(&self.text),
        }
    }
}

fn is_file_name(text: &str) -> bool {
    !text.contains('\n') && text.to_lowercase().ends_with(".wgsl")
}

impl JsonSchema for Program {
    fn schema_name() -> Cow<'static, str> {
        "Program".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
