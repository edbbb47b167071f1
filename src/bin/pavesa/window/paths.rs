//! How a scene names its files, and how those names change when the scene moves.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

/// The keys whose text may be a file's name. Under `textures`, any key's is.
const FILE_KEYS: [&str; 10] =
    ["mesh", "file", "sprite", "wgsl", "map", "mask", "normal_map", "positive", "negative", "textures"];

/// The folder that names start from. For a scene that has no file, that is the working one.
pub fn folder_of(scene: Option<&Path>) -> PathBuf {
    let folder = scene.and_then(Path::parent).filter(|folder| !folder.is_empty()).unwrap_or(".".as_ref());
    // Past a link, `..` leads to the real folder's parent.
    let absolute = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let real = absolute
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(absolute.strip_prefix(known).ok()?)));
    real.unwrap_or(absolute)
}

/// As a scene in `folder` would name `file`, on any system.
pub fn name_from(folder: &Path, file: &Path) -> String {
    let real = folder_of(Some(file)).join(file.file_name().unwrap_or_default());
    let relative = pathdiff::diff_paths(&real, folder).filter(|path| path.is_relative());
    relative.map_or_else(
        || file.display().to_string(),
        |path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
    )
}

/// Has each relative name, which starts from `old`, lead to the same file from `new`.
pub fn rebase(values: &mut Json, old: &Path, new: &Path) {
    visit_file_names(values, false, &mut |name| {
        let path = PathBuf::from(name.replace('\\', "/"));
        if path.is_relative() && path.extension().is_some() && !name.contains(['\n', '{']) {
            *name = name_from(new, &old.join(path));
        }
    });
}

fn visit_file_names(value: &mut Json, may_be_one: bool, visit: &mut impl FnMut(&mut String)) {
    match value {
        Json::String(text) if may_be_one => visit(text),
        Json::Array(list) => list.iter_mut().for_each(|each| visit_file_names(each, may_be_one, visit)),
        Json::Object(table) => {
            for (key, each) in table {
                visit_file_names(each, may_be_one || FILE_KEYS.contains(&key.as_str()), visit);
            }
        }
        _ => {}
    }
}
