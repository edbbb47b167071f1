//! The docs' scenes, keys, links and commands.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use pavesa::{Raster, Scene};

use crate::{all_features::all_keys, exports::SQUARE, harness::*};

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

fn all_pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let in_docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "bevy/README.md"].map(|name| root.join(name));
    in_docs.chain(others).filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

fn without_a_slip(text: &str) -> Scene {
    let loaded = Scene::from_toml(text, "example").unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(loaded.warnings, []);
    loaded.scene
}

#[test]
fn the_reference_has_every_key_and_its_scenes_are_valid() {
    let topics = ["scenes", "emitters", "forces", "materials", "files", "direction", "neighbours", "wgsl", "exporting"];
    let reference = topics.map(|topic| page(&format!("docs/{topic}.md"))).concat();
    let quoted: Vec<&str> =
        reference.split('`').skip(1).step_by(2).flat_map(|it| it.split([' ', '.', '[', ']', ',', '\n'])).collect();
    let keys = all_keys(&serde_json::from_str(&Scene::schema()).unwrap(), |it| &it["properties"]);
    let missing: Vec<_> = keys.iter().filter(|key| !quoted.contains(&key.as_str())).collect();
    assert!(missing.is_empty(), "the docs do not have {missing:?}");

    for text in blocks(&(reference + &page("README.md")), "toml") {
        without_a_slip(text);
    }
}

#[test]
fn each_step_of_the_tutorial_and_each_recipe_shows_something() {
    let gpu = Gpu::fast();
    let shows = |scene: &Scene, time: f32| {
        let mut stage = gpu.stage(scene, [96, 54], Raster::Hardware);
        let picture = stage.frame(time);
        let distinct: std::collections::HashSet<_> = picture.pixels().collect();
        assert!(
            distinct.len() > 20
                && !stage.particles().is_empty()
                && stage.system.read_overruns(&gpu.queue).unwrap().is_empty()
        );
    };
    let tutorial = page("docs/tutorial.md");
    let steps = blocks(&tutorial, "toml");
    let scenes: Vec<Scene> = (1..=steps.len()).map(|done| without_a_slip(&steps[..done].concat())).collect();
    shows(scenes.last().unwrap(), 0.3);
    for recipe in blocks(&page("docs/recipes.md"), "toml") {
        let mut scene = without_a_slip(recipe);
        scene.scale_to(scene.peak_particles().min(2000.0) as u64);
        shows(&scene, 1.0);
    }
}

#[test]
fn every_link_leads_somewhere() {
    let anchor_of = |heading: &str| {
        let kept =
            heading.trim_start_matches('#').trim().chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for path in all_pages() {
        let text = fs::read_to_string(&path).unwrap();
        for link in
            text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|it| !it.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name("").join(file) };
            let has_anchor = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor_of(line) == anchor)
            };
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{}: {link}", path.display());
        }
    }
}

#[test]
fn the_example_for_gnu_parallel_renders_every_frame() {
    let exporting = page("docs/exporting.md");
    let example = blocks(&exporting, "sh").into_iter().find(|block| block.contains("parallel")).unwrap();
    // Two parts of two small frames, in place of thirty of a hundred.
    let script = example.replace("2900", "2").replace("100", "2").replace("scene.toml", "scene.toml --size 16x16");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.toml"), format!("{PLAIN}{SQUARE}")).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_pavesa")).parent().unwrap();
    let mut shell = Command::new("bash");
    shell.args(["-ec", &script]).current_dir(folder.path()).env("PARALLEL_HOME", folder.path());
    finish(shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap())), 0);
    assert!((0..4).all(|frame| Picture::load(&folder.path().join(format!("out/000{frame}.png"))).lit_pixels() > 0));
    assert!(folder.path().join("scene.mp4").exists());
}
