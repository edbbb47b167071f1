//! Each folder of the library, and of its shaders, imports only those below it.

use std::path::{Path, PathBuf};

/// From the top, as docs/architecture.md draws them.
const LAYERS: [&str; 11] =
    ["system", "effects", "render", "post", "simulate", "storage", "compile", "scene", "assets", "gpu", "error"];

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.exists().then(|| path.to_owned())),
    }
}

/// The first name of each path that follows `root`, as in `crate::{a::b, c}`.
fn first_names(code: &str, root: &str) -> Vec<String> {
    let first_name = |path: &str| path.trim().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect();
    let mut names: Vec<String> = Vec::new();
    for rest in code.split(root).skip(1) {
        let Some(list) = rest.strip_prefix('{') else {
            names.push(first_name(rest));
            continue;
        };
        names.push(first_name(list));
        let mut depth = 1;
        for (place, character) in list.char_indices() {
            match character {
                '{' => depth += 1,
                '}' if depth == 1 => break,
                '}' => depth -= 1,
                ',' if depth == 1 => names.push(first_name(&list[place + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn each_layer_imports_only_those_below() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut imports = 0;
    for (depth, layer) in LAYERS.iter().enumerate() {
        let places = [format!("src/{layer}"), format!("src/{layer}.rs"), format!("shaders/{layer}")];
        for file in places.iter().flat_map(|place| files_under(&top.join(place))) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            let root = if file.extension().is_some_and(|it| it == "rs") { "crate::" } else { "package::" };
            for name in first_names(&code, root) {
                let is_allowed = LAYERS[depth..].contains(&name.as_str()) || name == "generated";
                assert!(is_allowed, "{} imports `{name}`, which is not a layer below it", file.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 300, "only {imports} imports were found");
}
