//! Turns a program into a WESL module that pavesa's shaders can call.

use wesl::syntax::{Function, GlobalDeclaration, TranslationUnit};

use super::{
    check::{Checked, Mistake, bound_loops, check},
    hex_floats::with_decimal_floats,
};
use crate::scene::{limits, parameter::Parameters};

/// Stands in for `shaders/simulate/custom/`, whose own imports a program must not see or clash with.
const HELPERS: &str = concat!(
    include_str!("../../../shaders/simulate/custom/particle.wgsl"),
    "var<private> time: f32;
    var<private> pavesa_neighbor: Neighbor;
    var<private> pavesa_texel: vec4f;
    fn random() -> f32 { return 0.0; }
    fn curl_noise(position: vec3f) -> vec3f { return position; }
    fn first_neighbor() -> Neighbor { return pavesa_neighbor; }
    fn next_neighbor() -> Neighbor { return pavesa_neighbor; }
    fn pavesa_out_of_turns() -> bool { return false; }"
);

const IMPORTS: &str = "
    import package::simulate::custom::particle::{Neighbor, Particle, pavesa_P};
    import package::simulate::custom::neighbors::{first_neighbor, next_neighbor};
    import package::simulate::custom::helpers::{curl_noise, pavesa_out_of_turns, pavesa_parameter, random, time};";

/// A program that declares one of these names itself keeps its own. Each has its file and its stand-in.
const YIELDING: [(&str, &str, &str); 4] = [
    ("phase", "simulate::custom::helpers", "fn phase(period: f32) -> f32 { return period; }"),
    ("Fragment", "render::detail::fragment", include_str!("../../../shaders/render/detail/fragment.wgsl")),
    ("sample", "render::detail::sampling", "fn sample(texture: u32, uv: vec2f) -> vec4f { return pavesa_texel; }"),
    (
        "sample_clamped",
        "render::detail::sampling",
        "fn sample_clamped(texture: u32, uv: vec2f) -> vec4f { return pavesa_texel; }",
    ),
];

const BIRTH: &str = "fn birth(p: ptr<function, Particle>)";
const UPDATE: &str = "fn update(p: ptr<function, Particle>, dt: f32)";
const SHADE: &str = "fn shade(f: Fragment) -> vec4f";

/// Which of pavesa's shaders call it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Hooks {
    pub simulates: bool,
    pub shades: bool,
}

impl Hooks {
    pub fn in_text(text: &str) -> Self {
        let parsed = (text.len() as u64 <= limits::WGSL_BYTES).then(|| text.parse::<TranslationUnit>());
        let Some(Ok(syntax)) = parsed else { return Self::default() };
        let takes_a_fragment = |shade: &Function| shade.parameters.iter().any(|it| it.ty.to_string() == "Fragment");
        Self {
            simulates: function(&syntax, "birth").or(function(&syntax, "update")).is_some(),
            shades: function(&syntax, "shade").is_some_and(takes_a_fragment) && !declares(&syntax, "Fragment"),
        }
    }
}

pub(super) fn translate(
    given: &str,
    hooks: Hooks,
    parameters: &Parameters,
    textures: &[String],
) -> Result<String, Mistake> {
    if given.len() as u64 > limits::WGSL_BYTES {
        return Err((0..0, format!("it is over the limit of {} KiB", limits::WGSL_BYTES >> 10)));
    }
    let text = &with_short_constructors(given);
    let parsed = with_decimal_floats(text).parse::<TranslationUnit>();
    let is_free = |name: &str| !parsed.as_ref().is_ok_and(|syntax| declares(syntax, name));
    let mut imports = IMPORTS.to_owned();
    let mut declared = declare_parameters(parameters);
    if is_free("textures") && !textures.is_empty() {
        declared += &declare_textures(textures);
    }
    let mut in_context = format!("{text}\n{HELPERS}{declared}");
    for (name, file, stand_in) in YIELDING.into_iter().filter(|(name, ..)| is_free(name)) {
        imports += &format!("import package::{file}::{name};");
        in_context += stand_in;
    }

    // naga's messages are the better ones, so it goes first.
    let checked = check(text, &in_context)?;
    let mut syntax = parsed.map_err(|error| (0..0, format!("{error}")))?;
    if !syntax.global_directives.is_empty() {
        return Err((0..0, "directives such as `enable` are not supported".to_owned()));
    }
    let is_in_code = |_: &usize| given.parse::<TranslationUnit>().is_ok_and(|it| it.to_string().contains("pavesa_"));
    if let Some(start) = given.find("pavesa_").filter(is_in_code) {
        return Err((start..start + 7, "names that start with `pavesa_` are reserved".to_owned()));
    }
    if hooks == Hooks::default() {
        return Err((0..0, format!("needs `{BIRTH}`, `{UPDATE}` or `{SHADE}`")));
    }
    for declaration in &mut syntax.global_declarations {
        if let GlobalDeclaration::Function(function) = declaration.node_mut() {
            bound_loops(&mut function.body);
        }
    }

    let caller = Caller { text, in_context: &in_context, checked: &checked, parameters };
    let birth = caller.in_step("birth", BIRTH, "p")?;
    let update = caller.in_step("update", UPDATE, "p, dt")?;
    let shade = if hooks.shades { caller.in_fragment(&syntax)? } else { String::new() };
    Ok(format!("{imports}\n{syntax}\n{declared}\n{birth}\n{update}\n{shade}"))
}

/// Writes the functions that call a program's own, once it has checked that they can.
struct Caller<'a> {
    text: &'a str,
    in_context: &'a str,
    checked: &'a Checked,
    parameters: &'a Parameters,
}

impl Caller<'_> {
    fn in_step(&self, name: &str, signature: &str, arguments: &str) -> Result<String, Mistake> {
        let head = format!("fn pavesa_{name}(p: ptr<function, Particle>, dt: f32)");
        let Some(place) = self.checked.place_of(name) else { return Ok(format!("{head} {{}}")) };
        let call = format!("{name}({arguments});");
        if self.checked.returns_a_value(name) || !self.compiles(&head, &call) {
            return Err((place, format!("must be declared as `{signature}`")));
        }
        if self.checked.reaches(name, "pavesa_texel") {
            return Err((place, "only `shade` can sample a texture".to_owned()));
        }
        Ok(format!("{head} {{ {} {call} }}", self.read_parameters(name)))
    }

    fn in_fragment(&self, syntax: &TranslationUnit) -> Result<String, Mistake> {
        let head = "fn pavesa_shade(f: Fragment) -> vec4f";
        let call = "return shade(f);";
        let place = self.checked.place_of("shade").unwrap_or_default();
        if !self.compiles(head, call) {
            return Err((place, format!("must be declared as `{SHADE}`")));
        }
        if self.checked.reaches("shade", "pavesa_neighbor") {
            return Err((
                place,
                "`shade` cannot look for neighbours; do that in `update`, and pass on `p.custom`".to_owned(),
            ));
        }
        Ok(format!("{head} {{ {} {} {call} }}", reset_variables(syntax), self.read_parameters("shade")))
    }

    fn compiles(&self, head: &str, body: &str) -> bool {
        check(self.text, &format!("{}\n{head} {{ {body} }}", self.in_context)).is_ok()
    }

    fn read_parameters(&self, function: &str) -> String {
        let mut statements = String::new();
        if self.checked.reaches(function, "params") {
            for (index, (name, value)) in self.parameters.iter().enumerate() {
                statements += &format!("params.{name} = pavesa_parameter({index}).{};", value.parts().1);
            }
        }
        statements
    }
}

/// In compute one thread shades many fragments, and each must start as it would in a fragment shader.
fn reset_variables(syntax: &TranslationUnit) -> String {
    let reset = |declaration: &GlobalDeclaration| {
        let GlobalDeclaration::Declaration(variable) = declaration else { return None };
        let zero = variable.ty.as_ref().map(|ty| format!("{ty}()"));
        let start = variable.initializer.as_ref().map(ToString::to_string).or(zero)?;
        variable.kind.is_var().then(|| format!("{} = {start};", variable.ident))
    };
    syntax.global_declarations.iter().filter_map(|declaration| reset(declaration.node())).collect()
}

/// A `Particle(...)` lists its fields without `custom`. The name that stands for that is as long, so no place moves.
fn with_short_constructors(text: &str) -> String {
    const NAME: &str = "Particle";

    let mut changed = text.to_owned();
    for (start, _) in text.match_indices(NAME) {
        let end = start + NAME.len();
        let starts_a_word = !text[..start].ends_with(|before: char| before.is_alphanumeric() || before == '_');
        let arguments = text[end..].trim_start().strip_prefix('(');
        if starts_a_word && arguments.is_some_and(|rest| !rest.trim_start().starts_with(')')) {
            changed.replace_range(start..end, "pavesa_P");
        }
    }
    changed
}

fn function<'a>(syntax: &'a TranslationUnit, name: &str) -> Option<&'a Function> {
    syntax.global_declarations.iter().find_map(|declaration| match declaration.node() {
        GlobalDeclaration::Function(it) if *it.ident.name() == name => Some(it),
        _ => None,
    })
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

fn declare_parameters(parameters: &Parameters) -> String {
    let fields: String = parameters.iter().map(|(name, value)| format!("{name}: {},", value.parts().0)).collect();
    format!("struct Parameters {{ {fields} pavesa_unused: f32 }} var<private> params: Parameters;")
}

/// Each is its place among them.
fn declare_textures(names: &[String]) -> String {
    let fields: String = names.iter().map(|name| format!("{name}: u32,")).collect();
    let places: String = (0..names.len()).map(|place| format!("{place}u,")).collect();
    format!("struct pavesa_Textures {{ {fields} }} const textures = pavesa_Textures({places});")
}
