//! Reads a scene from TOML, tying each problem to its line, and writes one.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use toml::{
    Spanned,
    de::{DeTable, DeValue, ValueDeserializer},
};

use super::{Animation, Assets, Collider, Force, Scene, Shape, limits, program::INLINE, validate::at_most};
use crate::{
    assets::resolver::{self, FileError, FileSystem, Resolver},
    error::problem::{DECIMAL_HINT, KeyPath, Location, Problem, Segment, choices_for},
};

/// Why a scene could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The file could not be read.
    #[error(transparent)]
    Unreadable(#[from] FileError),
    /// The text is not a valid scene.
    #[error(transparent)]
    Invalid(#[from] Box<Problem>),
}

/// A valid scene, and the likely slips in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedScene {
    /// The scene.
    pub scene: Scene,
    /// Things that are allowed, but probably not meant.
    pub warnings: Vec<Problem>,
    /// The other files that it was read from: meshes, materials, pictures, vector fields and WGSL.
    pub files: Vec<PathBuf>,
}

impl Scene {
    /// Reads and validates a TOML file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn load(path: impl AsRef<Path>) -> Result<LoadedScene, SceneError> {
        Self::load_with(path, &mut FileSystem)
    }

    /// As [`load`](Self::load), with the scene and every file that it names from `resolver`.
    pub fn load_with(path: impl AsRef<Path>, resolver: &mut dyn Resolver) -> Result<LoadedScene, SceneError> {
        let path = path.as_ref();
        let text = resolver::as_text(&resolver::read(resolver, path, limits::FILE_BYTES)?);
        Ok(SceneText::parse(&text, &path.display().to_string())?.load(&mut Assets::beside(path), resolver)?)
    }

    /// The text that [`load`](Self::load) would parse.
    pub fn read_text(path: impl AsRef<Path>) -> Result<String, FileError> {
        Ok(resolver::as_text(&resolver::read(&mut FileSystem, path.as_ref(), limits::FILE_BYTES)?))
    }

    /// Parses and validates TOML. Messages call the text `name`, and its paths start from the working folder.
    pub fn from_toml(text: &str, name: &str) -> Result<LoadedScene, SceneError> {
        Self::parse(text, name, &mut Assets::default())
    }

    /// As [`from_toml`](Self::from_toml), with the files that it names found and kept by `assets`.
    pub fn parse(text: &str, name: &str, assets: &mut Assets) -> Result<LoadedScene, SceneError> {
        Ok(SceneText::parse(text, name)?.load(assets, &mut FileSystem)?)
    }

    /// Writes it as a scene file. That names each mesh, picture and field as it was loaded, so one that code made is an error.
    pub fn to_toml(&self) -> Result<String, SceneError> {
        toml::to_string(self).map_err(|error| {
            let key = unwritable("emitter", &self.emitters)
                .or_else(|| unwritable("force", &self.forces))
                .or_else(|| unwritable("collider", &self.colliders));
            Box::new(Problem::new(key.unwrap_or_default(), error.to_string())).into()
        })
    }
}

/// The first of a list that cannot be written. toml's errors do not say where they are.
fn unwritable<T: Serialize>(key: &str, list: &[T]) -> Option<KeyPath> {
    list.iter().position(|item| toml::to_string(item).is_err()).map(|index| KeyPath::of(key).index(index))
}

/// A scene's TOML, which can say where each key stands.
struct SceneText<'a> {
    name: &'a str,
    text: &'a str,
    document: Node<'a>,
}

impl<'a> SceneText<'a> {
    fn parse(text: &'a str, name: &'a str) -> Result<Self, Box<Problem>> {
        let table = DeTable::parse(text).map_err(|error| {
            let bytes = error.span().unwrap_or(0..0);
            let message = format!("{}{}", error.message(), syntax_hint(text, bytes.start));
            Problem { location: Some(Location::new(name, text, bytes)), ..Problem::new(KeyPath::default(), message) }
        })?;
        Ok(Self { name, text, document: Spanned::new(0..0, DeValue::Table(table.into_inner())) })
    }

    fn load(&self, assets: &mut Assets, resolver: &mut dyn Resolver) -> Result<LoadedScene, Box<Problem>> {
        let scene = self.valid_scene(assets, resolver).map_err(|problem| self.locate(*problem))?;
        let warnings = scene.warnings().into_iter().map(|warning| self.locate(warning)).collect();
        let mut files: Vec<PathBuf> = assets.files().map(Path::to_owned).collect();
        files.extend(scene.named_meshes().flat_map(|(_, source)| source.mesh().files().to_vec()));
        files.sort();
        files.dedup();
        Ok(LoadedScene { scene, warnings, files })
    }

    fn valid_scene(&self, assets: &mut Assets, resolver: &mut dyn Resolver) -> Result<Scene, Box<Problem>> {
        refuse_long_lists(&self.document)?;
        let mut scene = deserialize(&self.document)?;
        assets.fill(&mut scene, resolver)?;
        scene.validate()?;
        Ok(scene)
    }

    fn locate(&self, problem: Problem) -> Problem {
        let key = self.as_spelt(problem.key);
        let (node, key_bytes) = find(&self.document, &key);
        let bytes = match &problem.location {
            None => key_bytes,
            Some(inner) if inner.file == INLINE => inside_string(self.text, node.span(), inner).unwrap_or(key_bytes),
            Some(_) => return Problem { key, ..problem },
        };
        Problem { key, location: Some(Location::new(self.name, self.text, bytes)), ..problem }
    }

    /// A shape's or a collider's `mesh` may be spelt `file`.
    fn as_spelt(&self, mut key: KeyPath) -> KeyPath {
        let (deepest, _) = find(&self.document, &key);
        if let Some(Segment::Key(name)) = key.0.last_mut()
            && name == "mesh"
            && deepest.get_ref().as_table().is_some_and(|table| table.contains_key("file"))
        {
            *name = "file".to_owned();
        }
        key
    }
}

/// For slips that are hard to see, at the place where the parser gave up.
fn syntax_hint(text: &str, at: usize) -> &'static str {
    let around = text.as_bytes().get(at.saturating_sub(1)..at + 2);
    let rest_of_line = text[text.floor_char_boundary(at)..].lines().next().unwrap_or_default();
    if let Some([b'0'..=b'9', b',', b'0'..=b'9']) = around {
        DECIMAL_HINT
    } else if rest_of_line.contains(|it: char| it.is_whitespace() && !it.is_ascii()) {
        "; this line has a no-break space, as pasted text often does: retype its spaces"
    } else if rest_of_line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes"
    } else {
        ""
    }
}

/// Before they are built, since an emitter takes far more memory than its heading does.
fn refuse_long_lists(document: &Node) -> Result<(), Box<Problem>> {
    let lists = [("emitter", limits::EMITTERS as usize), ("force", limits::FORCES), ("collider", limits::COLLIDERS)];
    lists.into_iter().try_for_each(|(key, limit)| {
        let length = find(document, &KeyPath::of(key)).0.get_ref().as_array().map_or(0, |list| list.len());
        at_most(KeyPath::of(key), length, limit, &format!("{key}s"))
    })
}

/// The place in the file of a place in a string of several lines.
fn inside_string(text: &str, string: Range<usize>, inner: &Location) -> Option<Range<usize>> {
    let quoted = &text[string.clone()];
    let content = quoted.strip_prefix("\"\"\"").or(quoted.strip_prefix("'''"))?;
    let content = content.strip_prefix("\r\n").or(content.strip_prefix('\n')).unwrap_or(content);
    let line: usize = content.split_inclusive('\n').take(inner.line - 1).map(str::len).sum();
    let start = string.end - content.len() + line + content[line..].char_indices().nth(inner.column - 1)?.0;
    Some(start..start + 1)
}

type Node<'text> = Spanned<DeValue<'text>>;

fn key_path(path: &serde_path_to_error::Path) -> KeyPath {
    path.iter().fold(KeyPath::default(), |key, segment| match segment {
        serde_path_to_error::Segment::Seq { index } => key.index(*index),
        serde_path_to_error::Segment::Map { key: name } => key.key(name),
        _ => key,
    })
}

fn deserialize(document: &Node) -> Result<Scene, Box<Problem>> {
    serde_path_to_error::deserialize(ValueDeserializer::from(document.clone())).map_err(|error| {
        let key = key_path(error.path());
        let message = error.inner().message();
        let node = find(document, &key).0;
        // The keys that all forces or all colliders share are not in serde's list of those it expected.
        let (culprit, shared_keys) = match &key.0[..] {
            [Segment::Key(list), Segment::Index(_)] if list == "force" => {
                (culprit::<Force>(node, message), [&["name", "emitters"], Animation::KEYS].concat())
            }
            [Segment::Key(list), Segment::Index(_)] if list == "collider" => {
                (culprit::<Collider>(node, message), [Collider::SHARED_KEYS, Animation::KEYS].concat())
            }
            [.., Segment::Key(name)] if name == "shape" => (culprit::<Shape>(node, message), Vec::new()),
            _ => (None, Vec::new()),
        };
        let key = culprit.map_or(key.clone(), |name| key.key(name));
        let message = misshapen(&key, message).map_or_else(|| reword(message, &shared_keys), str::to_owned);
        Box::new(Problem::new(key, message))
    })
}

/// For a table in place of a vector, or the reverse, where serde's message would lead the wrong way.
fn misshapen(key: &KeyPath, message: &str) -> Option<&'static str> {
    const LISTS_OF_TABLES: [&str; 5] = ["emitter", "force", "collider", "bursts", "path"];

    match &key.0[..] {
        [Segment::Key(list), Segment::Index(_), Segment::Key(name), Segment::Index(_), ..]
            if list == "emitter" && name == "target" =>
        {
            Some("expected a table, as in { position = [1, 2, 3] }")
        }
        [Segment::Key(name), Segment::Index(_), ..] if name == "light" => {
            Some("`light` is one table, with single brackets: [light]. For each point light, write [[light.point]]")
        }
        [Segment::Key(name), Segment::Index(_), ..] if ["camera", "post", "sky", "fog"].contains(&name.as_str()) => {
            Some("this is one table, with single brackets, and not a list")
        }
        [Segment::Key(list), Segment::Index(_), Segment::Key(name)]
            if list == "emitter" && name == "size" && message.contains("sequence") =>
        {
            Some(
                "expected a number, or a table such as { min = 1, max = 2 } or { over_life = [1, 0] }; to scale each axis, \
                write scale = [1, 3, 1]",
            )
        }
        [.., Segment::Key(name)]
            if message.ends_with("map, expected a sequence") && !LISTS_OF_TABLES.contains(&name.as_str()) =>
        {
            Some("expected a plain list, as in [1, 0, 0]; this takes no curve, but a force's `strength` does")
        }
        _ => None,
    }
}

/// serde blames the whole of a table that has a `type`. Trying its keys one at a time finds the bad one.
fn culprit<'a, T: DeserializeOwned>(node: &'a Node, message: &str) -> Option<&'a str> {
    let table = node.get_ref().as_table()?;
    table.get("type")?;
    let fails_alone = |name: &&str| {
        let kept = table.iter().filter(|(key, _)| key.get_ref() == name || key.get_ref() == "type");
        let alone = DeValue::Table(kept.map(|(key, value)| (key.clone(), value.clone())).collect());
        <T as Deserialize>::deserialize(ValueDeserializer::from(Spanned::new(node.span(), alone)))
            .is_err_and(|error| error.message() == message)
    };
    ["type"].into_iter().chain(table.keys().map(|key| key.get_ref().as_ref())).find(fails_alone)
}

/// The deepest node on the way to `path`, and the bytes of its key or, in a list, of itself.
fn find<'a, 'text>(document: &'a Node<'text>, path: &KeyPath) -> (&'a Node<'text>, Range<usize>) {
    let mut found = (document, document.span());
    for segment in &path.0 {
        let next = match (segment, found.0.get_ref()) {
            (Segment::Key(name), DeValue::Table(table)) => {
                table.get_key_value(name.as_str()).map(|(key, value)| (value, key.span()))
            }
            (Segment::Index(index), DeValue::Array(list)) => list.get(*index).map(|item| (item, item.span())),
            // One table where a list may stand.
            (Segment::Index(0), DeValue::Table(_)) => continue,
            _ => None,
        };
        let Some(next) = next else { break };
        found = next;
    }
    found
}

/// Puts serde's message in a scene author's terms.
fn reword(message: &str, shared_keys: &[&str]) -> String {
    for (theirs, ours) in [("unknown field `", "key"), ("unknown variant `", "name")] {
        if let Some((word, expected)) = message.strip_prefix(theirs).and_then(|rest| rest.rsplit_once("`, ex")) {
            if ours == "key" && ["seed", "step_rate", "prewarm", "loop", "background"].contains(&word) {
                return format!("`{word}` belongs at the top of the file, above every [section]");
            }
            let known: Vec<&str> = expected.split('`').skip(1).step_by(2).chain(shared_keys.iter().copied()).collect();
            return format!("unknown {ours} `{word}`{}", choices_for(word, &known));
        }
    }
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.replace("missing field", "missing key");
    };
    let expected = match expected {
        "f32" | "f64" => "a number",
        "u32" | "u64" => "a whole number from 0 up",
        "a sequence" if found.ends_with("map") => {
            "a list: [{ ... }], or for a repeated section double brackets, as in [[emitter]]"
        }
        "a sequence" => "a list in square brackets",
        _ if expected.ends_with("Shape") => "a table, as in { type = \"ball\", radius = 1 }",
        _ if expected.ends_with("SubEmitter") => "a table, as in { emitter = \"sparks\", count = 3 }",
        _ if expected.contains("struct ") || expected.contains("enum ") => "a table of keys",
        _ => expected,
    };
    format!("{}, expected {expected}", found.replace(": map", ": table").replace(": sequence", ": list"))
}
