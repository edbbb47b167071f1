//! Keeps a program to what is safe: valid WGSL, with no resources of its own, whose loops all end.

use std::ops::Range;

use wesl::syntax::{CompoundStatement, Statement};
// The very naga that will compile it, so that what passes here passes there.
use wgpu::naga::{
    self,
    valid::{Capabilities, ModuleInfo, ShaderStages, ValidationFlags, Validator},
};

/// The bytes that it is in, and what is wrong.
pub(super) type Mistake = (Range<usize>, String);

pub(super) struct Checked {
    module: naga::Module,
    info: ModuleInfo,
}

impl Checked {
    /// Where a function's name is.
    pub fn place_of(&self, function: &str) -> Option<Range<usize>> {
        let start = self.module.functions.get_span(self.function(function)?).to_range()?.start;
        Some(start..start + "fn ".len() + function.len())
    }

    pub fn returns_a_value(&self, function: &str) -> bool {
        self.function(function).is_some_and(|handle| self.module.functions[handle].result.is_some())
    }

    /// Whether a function, or any that it calls, uses a global variable.
    pub fn reaches(&self, function: &str, variable: &str) -> bool {
        let variable = self.module.global_variables.iter().find(|(_, it)| it.name.as_deref() == Some(variable));
        self.function(function)
            .zip(variable)
            .is_some_and(|(function, (variable, _))| !self.info[function][variable].is_empty())
    }

    fn function(&self, name: &str) -> Option<naga::Handle<naga::Function>> {
        self.module.functions.iter().find(|(_, it)| it.name.as_deref() == Some(name)).map(|(handle, _)| handle)
    }
}

/// Validates `whole`, which starts with the user's `text`.
pub(super) fn check(text: &str, whole: &str) -> Result<Checked, Mistake> {
    const MOST_TYPE_BYTES: u32 = 4096;

    let end = text.trim_end().len();
    let theirs = |span: naga::Span| span.to_range().filter(|bytes| bytes.start < end);
    let module = naga::front::wgsl::parse_str(whole).map_err(|error| {
        let bytes = error.labels().find_map(|(span, _)| theirs(span));
        let bytes = bytes.unwrap_or(end..end);
        (bytes, format!("{}{}", error.message(), fields_hint(error.message(), whole)))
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
    Ok(Checked { module, info })
}

/// naga does not say what a struct has in place of a field that is not there.
fn fields_hint(message: &str, whole: &str) -> String {
    let fields_of = |name: &str| {
        let (_, rest) = whole.rsplit_once(&format!("struct {name} {{"))?;
        let lines = rest
            .lines()
            .take_while(|line| !line.starts_with('}'))
            .map(str::trim)
            .filter(|line| !line.starts_with("//"));
        let fields: Vec<&str> = lines.filter_map(|line| Some(line.split_once(':')?.0)).collect();
        Some(format!("; a {name} has {}", fields.join(", ")))
    };
    let structs = ["Particle", "Fragment"].into_iter();
    structs.filter(|_| message.starts_with("invalid field accessor")).filter_map(fields_of).collect()
}

/// Makes every loop draw on one allowance of turns, so that a slip cannot hang the GPU.
pub(super) fn bound_loops(block: &mut CompoundStatement) {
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
