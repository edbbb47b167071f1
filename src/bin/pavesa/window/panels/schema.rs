//! Which control each key gets. It all comes from the scene's JSON Schema, so a new key needs no code here.

use std::sync::LazyLock;

use pavesa::Scene;
use serde_json::{Map, Value as Json, json};

use super::values::number;
use crate::window::{files::AssetKind, items::List};

static SCHEMA: LazyLock<Json> = LazyLock::new(|| serde_json::from_str(&Scene::schema()).expect("the schema is JSON"));

pub static SCENE: LazyLock<Vec<Field>> = LazyLock::new(|| Reader(&SCHEMA["definitions"]).fields(&SCHEMA));

/// Of a ring, a cylinder or a cone that is given as a table.
pub static BAND: LazyLock<Kind> = LazyLock::new(|| Reader(&SCHEMA["definitions"]).kind(&SCHEMA["definitions"]["Band"]));

/// Of each item in a list.
pub fn kind_of(list: List) -> &'static Kind {
    let find =
        |fields: &'static [Field], key| &fields.iter().find(|field| field.key == key).expect("the schema has it").kind;
    let whole = find(&SCENE, list.name());
    let whole = if list == List::Light { find(fields_of(whole, &Json::Null), "point") } else { whole };
    if let Kind::List(each) = whole { each } else { whole }
}

/// Those that a table of this kind can have.
pub fn fields_of<'a>(kind: &'a Kind, table: &Json) -> &'a [Field] {
    match kind {
        Kind::Table(fields) => fields,
        Kind::Tagged(variants) => variants.iter().find(|it| table["type"] == it.name).map_or(&[], |it| &it.fields),
        _ => &[],
    }
}

#[derive(Clone)]
pub struct Field {
    pub key: String,
    pub help: String,
    pub kind: Kind,
    /// What it is when the file leaves it out, if that is a value.
    pub default: Option<Json>,
    pub is_required: bool,
}

#[derive(Clone)]
pub enum Kind {
    Flag,
    Number {
        is_whole: bool,
    },
    /// One, or a vector of them.
    Numbers,
    Text,
    Code,
    Color,
    Direction,
    /// Names, each with its help.
    Choice(Vec<(String, String)>),
    /// Likewise, or a file.
    Asset(AssetKind, Vec<(String, String)>),
    /// Of a kind that has nothing built in.
    File(AssetKind),
    EmitterName,
    ParameterName,
    /// A constant, or a table with a range, a palette or curves.
    Varying(Box<Kind>),
    /// One item alone may stand for a list of one.
    List(Box<Kind>),
    Table(Vec<Field>),
    /// A table whose `type` says which fields it has.
    Tagged(Vec<Variant>),
    /// A table of any names.
    Named(Box<Kind>),
}

#[derive(Clone)]
pub struct Variant {
    pub name: String,
    pub help: String,
    pub fields: Vec<Field>,
}

impl Kind {
    /// A value to start from.
    pub fn blank(&self) -> Json {
        match self {
            Self::Flag => json!(true),
            Self::Number { .. } => json!(1),
            Self::Numbers | Self::Direction => json!([0, 1, 0]),
            Self::Text | Self::File(_) | Self::EmitterName | Self::ParameterName => json!(""),
            Self::Code => json!("fn update(p: ptr<function, Particle>, dt: f32) {\n}\n"),
            Self::Color => json!("#ffffff"),
            Self::Choice(names) => json!(names[0].0),
            // A quad is the first mesh, and the default.
            Self::Asset(kind, names) => json!(names[usize::from(*kind == AssetKind::Mesh)].0),
            Self::Varying(kind) => kind.blank(),
            Self::List(kind) => json!([kind.blank()]),
            Self::Table(fields) => required(fields).into(),
            Self::Tagged(variants) => variants[0].blank(),
            Self::Named(_) => json!({}),
        }
    }
}

impl Variant {
    pub fn blank(&self) -> Json {
        [("type".to_owned(), json!(self.name))].into_iter().chain(required(&self.fields)).collect::<Map<_, _>>().into()
    }
}

fn required(fields: &[Field]) -> Map<String, Json> {
    fields.iter().filter(|field| field.is_required).map(|field| (field.key.clone(), field.kind.blank())).collect()
}

/// Only a parent that is still alive can carry its children, or choose where on it they are born.
fn without_carrying(mut link: Kind) -> Kind {
    if let Kind::Table(fields) = &mut link {
        fields.retain(|field| !["from", "attach"].contains(&field.key.as_str()));
    }
    link
}

/// With the schema's definitions.
struct Reader<'a>(&'a Json);

fn text(value: &Json) -> String {
    value.as_str().unwrap_or_default().replace('\n', " ")
}

fn items(value: &Json) -> impl Iterator<Item = &Json> {
    value.as_array().into_iter().flatten()
}

fn names(choice: &Json) -> Vec<(String, String)> {
    items(&choice["oneOf"]).map(|it| (text(&it["const"]), text(&it["description"]))).collect()
}

/// Defaults are `f32`, and would show as 0.10000000149.
fn tidy(value: &Json) -> Json {
    match value {
        Json::Array(list) => list.iter().map(tidy).collect(),
        _ => value.as_f64().map_or_else(|| value.clone(), number),
    }
}

impl Reader<'_> {
    fn fields(&self, table: &Json) -> Vec<Field> {
        let properties = table["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, schema)| *key != "type" || schema["const"].is_null());
        let field = |(key, schema): (&String, &Json)| Field {
            key: key.clone(),
            help: text(&schema["description"]),
            kind: match (key.as_str(), self.kind(schema)) {
                ("emitter", Kind::Text) => Kind::EmitterName,
                ("emitters", _) => Kind::List(Box::new(Kind::EmitterName)),
                ("file", Kind::Text) => Kind::File(AssetKind::VectorField),
                ("on_death" | "on_collision", Kind::List(link)) => Kind::List(Box::new(without_carrying(*link))),
                (_, kind) => kind,
            },
            default: Some(tidy(&schema["default"])).filter(|it| !it.is_null() && *it != json!([])),
            is_required: items(&table["required"]).any(|it| it == key),
        };
        properties.map(field).collect()
    }

    fn kind(&self, schema: &Json) -> Kind {
        let first_choice = |schema: &Json| Box::new(self.kind(&schema["anyOf"][0]));
        if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            return match name {
                "Color" => Kind::Color,
                "Direction" => Kind::Direction,
                "Program" => Kind::Code,
                "Mesh" => Kind::Asset(AssetKind::Mesh, names(&self.0["BuiltinMesh"])),
                "Sprite" => Kind::Asset(AssetKind::Sprite, names(&self.0["BuiltinSprite"])),
                "Parameter" => Kind::Numbers,
                _ if name.starts_with("Value_") => Kind::Varying(first_choice(&self.0[name])),
                _ if name.ends_with("OrSeveral") => Kind::List(first_choice(&self.0[name])),
                _ => self.kind(&self.0[name]),
            };
        }
        if let Some(first) = items(&schema["allOf"]).chain(items(&schema["anyOf"])).next() {
            return self.kind(first);
        }
        if schema["oneOf"][0]["const"].is_string() {
            return Kind::Choice(names(schema));
        }
        if schema["oneOf"].is_array() {
            let variant = |it: &Json| {
                let mut fields = self.fields(it);
                // A capsule has a `start` of its own.
                let shared = self.fields(schema).into_iter().filter(|field| !it["properties"][&field.key].is_object());
                fields.extend(shared);
                Variant { name: text(&it["properties"]["type"]["const"]), help: text(&it["description"]), fields }
            };
            return Kind::Tagged(items(&schema["oneOf"]).map(variant).collect());
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("boolean") => Kind::Flag,
            Some(kind @ ("number" | "integer")) => Kind::Number { is_whole: kind == "integer" },
            Some("array") if schema["maxItems"] == 2 || schema["maxItems"] == 3 => Kind::Numbers,
            Some("array") => Kind::List(Box::new(self.kind(&schema["items"]))),
            Some("object") if schema["properties"].is_object() => Kind::Table(self.fields(schema)),
            Some("object") => Kind::Named(Box::new(self.kind(&schema["additionalProperties"]))),
            _ => Kind::Text,
        }
    }
}
