//! The panels, driven as a user would drive them, with no GPU.

mod editor;
mod files;

use std::{fs, path::Path};

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use pavesa::{FalseColor, Scene, scene::BUILTIN_SCENES};
use serde_json::{Value as Json, json};

use super::{
    Panels,
    schema::{Field, Kind, SCENE},
};
use crate::{
    source::{Origin, Overrides},
    window::{
        items::Item,
        probe::Readings,
        workspace::{Request, Workspace},
    },
};

struct App {
    panels: Panels,
    workspace: Workspace,
}

type Window = Harness<'static, App>;

const RAIN: &str = "# Rain.\n[[emitter]]\nrate = 1_000  # drops\nsize = { over_life = [1, 0] }\nlifetime = 2\n";

fn open(scene: &Path, overrides: Overrides) -> Window {
    let workspace = Workspace::new(Origin::read(scene).unwrap(), overrides, Default::default()).unwrap();
    let show = |ui: &mut egui::Ui, app: &mut App| {
        app.panels.show(ui, &mut app.workspace, &Readings::default(), Default::default());
    };
    let app = App { panels: Panels::default(), workspace };
    Harness::builder().with_size(vec2(1280.0, 900.0)).with_step_dt(0.01).build_ui_state(show, app)
}

fn editing_rain(overrides: Overrides) -> (Window, std::path::PathBuf, tempfile::TempDir) {
    editing(RAIN, overrides)
}

fn editing(text: &str, overrides: Overrides) -> (Window, std::path::PathBuf, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rain.toml");
    fs::write(&path, text).unwrap();
    let mut window = open(&path, overrides);
    click(&mut window, "Edit");
    (window, path, folder)
}

fn click(window: &mut Window, label: &str) {
    window.get_all_by_label(label).last().unwrap().click();
    window.run_steps(3);
}

fn press(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    window.run_steps(3);
}

fn type_number(window: &mut Window, label: &str, text: &str) {
    window.get_by_role_and_label(Role::SpinButton, label).focus();
    window.run_steps(2);
    press(window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(text.to_owned()));
    press(window, Modifiers::NONE, Key::Enter);
}

fn drag(window: &mut Window, from: egui::Pos2, to: egui::Pos2) {
    window.hover_at(from);
    window.step();
    window.drag_at(from);
    for share in [0.3, 0.6, 1.0] {
        window.step();
        window.hover_at(from.lerp(to, share));
    }
    window.step();
    window.drop_at(to);
    window.run_steps(3);
}

fn text(window: &Window) -> &str {
    &window.state().workspace.document.origin.text
}

#[test]
fn the_bars_and_the_keys_control_playing() {
    let mut window = open("vortex".as_ref(), Overrides::default());
    assert!(!window.state().panels.is_inspecting());
    click(&mut window, "Step");
    click(&mut window, "Restart");
    type_number(&mut window, "Time", "3.5");
    type_number(&mut window, "Particles", "20k");
    [Key::OpenBracket, Key::V, Key::S].into_iter().for_each(|key| press(&mut window, Modifiers::NONE, key));

    let Workspace { player, requests, particles, document, .. } = &window.state().workspace;
    let loads = [true, false].map(|from_start| Request::Load { from_start });
    assert_eq!(requests, &[Request::Step, loads[0], Request::Seek(3.5), loads[1], Request::Screenshot]);
    assert!(player.is_paused && !player.vsync && player.speed == 0.5);
    assert!((particles / 2e4 - 1.0).abs() < 0.01 && !document.is_edited());

    click(&mut window, "Inspect");
    click(&mut window, "Level of detail");
    click(&mut window, "Freeze culling");
    let player = window.state().workspace.player;
    assert!(player.options.false_color == Some(FalseColor::Level) && player.frozen == Some(player.viewpoint));
    press(&mut window, Modifiers::NONE, Key::H);
    window.get_by_label("Pull the particles");
}

#[test]
fn an_edit_runs_at_once_and_is_saved_with_its_comments_and_without_overrides() {
    let (mut window, path, _folder) =
        editing_rain(Overrides { particles: Some(200), seed: Some(9), meshes: Vec::new() });
    type_number(&mut window, "rate", "3000");
    let workspace = &window.state().workspace;
    assert_eq!(workspace.requests, [Request::Edit]);
    // A tenth as many as the file says, as before.
    assert!((workspace.scene.emitters[0].rate.unwrap() - 300.0).abs() < 1.0 && workspace.scene.seed == 9);

    press(&mut window, Modifiers::COMMAND, Key::Z);
    assert_eq!(text(&window), RAIN);
    click(&mut window, "Redo");
    assert_eq!(fs::read_to_string(&path).unwrap(), RAIN);
    press(&mut window, Modifiers::COMMAND, Key::S);
    assert_eq!(fs::read_to_string(&path).unwrap(), RAIN.replace("1_000", "3000"));
    assert!(!window.state().workspace.document.is_edited());
}

#[test]
fn a_save_takes_in_the_number_that_is_being_typed() {
    let (mut window, path, _folder) = editing_rain(Overrides::default());
    window.get_by_role_and_label(Role::SpinButton, "rate").focus();
    window.run_steps(2);
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text("777".to_owned()));
    press(&mut window, Modifiers::COMMAND, Key::S);
    assert_eq!(fs::read_to_string(path).unwrap(), RAIN.replace("1_000", "777"));
}

#[test]
fn a_drag_on_a_curve_is_one_edit() {
    let (mut window, ..) = editing_rain(Overrides::default());
    let graph = window.get_by_label("curve").rect();
    drag(&mut window, graph.right_bottom() - vec2(6.0, 6.0), graph.center());
    assert!(text(&window).contains("size = { over_life = [1, 0.6], at = [0, 0.5] }"), "{}", text(&window));
    click(&mut window, "Undo");
    assert_eq!(text(&window), RAIN);
}

#[test]
fn a_bad_value_is_shown_and_the_last_good_scene_stays() {
    let (mut window, ..) = editing_rain(Overrides::default());
    type_number(&mut window, "lifetime", "-1");
    window.get_by_label_contains("emitter[0].lifetime: must be above 0");
    assert_eq!(window.state().workspace.scene.emitters[0].lifetime, 2.0.into());
    assert_eq!(window.state().workspace.requests, []);
}

#[test]
fn nothing_is_lost_without_asking() {
    let (mut window, path, _folder) = editing_rain(Overrides::default());
    type_number(&mut window, "rate", "5");
    for key in [Key::PageDown, Key::Escape] {
        press(&mut window, Modifiers::NONE, key);
        click(&mut window, "Cancel");
    }
    fs::write(&path, "seed = 4").unwrap();
    window.state_mut().workspace.files_changed(false);
    window.run_steps(3);
    click(&mut window, "Keep my edits");
    press(&mut window, Modifiers::COMMAND, Key::S);
    window.get_by_label_contains("has been changed by another program");
    click(&mut window, "Cancel");
    assert!(text(&window).contains("rate = 5") && !window.state().workspace.requests.contains(&Request::Quit));
    assert_eq!(fs::read_to_string(&path).unwrap(), "seed = 4");

    press(&mut window, Modifiers::NONE, Key::Escape);
    click(&mut window, "Save");
    click(&mut window, "Replace it");
    assert_eq!(fs::read_to_string(&path).unwrap(), text(&window));
    assert!(window.state().workspace.requests.contains(&Request::Quit));
}

#[test]
fn a_save_that_fails_keeps_the_edits_and_the_window() {
    let (mut window, path, folder) = editing_rain(Overrides::default());
    type_number(&mut window, "rate", "5");
    fs::remove_dir_all(folder.path()).and_then(|()| fs::write(folder.path(), "a file, where its folder was")).unwrap();
    press(&mut window, Modifiers::NONE, Key::Escape);
    click(&mut window, "Save");
    window.get_by_label_contains(&format!("cannot write {}", path.display()));
    assert!(
        window.state().workspace.document.is_edited() && !window.state().workspace.requests.contains(&Request::Quit)
    );
    fs::remove_file(folder.path()).unwrap();
}

#[test]
fn dropped_files_are_loaded() {
    #[derive(Debug)]
    struct Dropped(std::path::PathBuf);

    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("only its path is used".to_owned())
        }
    }

    let (mut window, _, folder) = editing_rain(Overrides::default());
    let drop_file = |window: &mut Window, name: &str| {
        window.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(folder.path().join(name))));
        window.run_steps(3);
    };
    fs::write(folder.path().join("é.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    drop_file(&mut window, "é.obj");
    assert!(text(&window).contains("mesh = \"é.obj\"") && window.state().workspace.scene.meshes()[0].name() == "é.obj");
    crate::export::formats::save_png(
        &folder.path().join("dot.PNG"),
        (1, 1).into(),
        &[255; 4],
        crate::export::formats::Meaning::Srgb,
    )
    .unwrap();
    drop_file(&mut window, "dot.PNG");
    assert!(window.state().workspace.scene.emitters[0].sprite.is_some());
    drop_file(&mut window, "notes.txt");
    window.get_by_label_contains("notes.txt is not a scene");

    fs::write(folder.path().join("other.toml"), "seed = 77").unwrap();
    drop_file(&mut window, "other.toml");
    click(&mut window, "Discard them");
    assert_eq!(window.state().workspace.scene.seed, 77);
}

#[test]
fn looking_at_a_scene_does_not_change_it() {
    let (mut window, path, _folder) = editing_rain(Overrides::default());
    fs::write(&path, "[[emitter]]\ncolor = [1, 1, 1, 1.5]\nsize = {}\nmesh = []\nspeed = 'fast'").unwrap();
    window.state_mut().workspace.files_changed(false);
    window.run_steps(3);
    assert!(window.state().workspace.problem.is_some() && !window.state().workspace.document.is_edited());

    for builtin in BUILTIN_SCENES {
        let mut window = open(builtin.name.as_ref(), Overrides::default());
        click(&mut window, "Edit");
        let items: Vec<Item> = Item::all(window.state().workspace.document.values.as_ref().unwrap()).collect();
        for item in items.into_iter().map(Some).chain([None]) {
            window.state_mut().workspace.selected = item;
            window.step();
            assert!(window.query_by_label_contains("wrong form").is_none(), "{}: {item:?}", builtin.name);
        }
        assert_eq!(text(&window), builtin.source);
    }
}

#[test]
fn the_defaults_that_the_editor_shows_are_the_real_ones() {
    fn spelt_out(fields: &[Field]) -> Json {
        let value = |field: &Field| match &field.kind {
            // An emitter's is left out by default.
            Kind::Table(inner) if inner[0].key == "intensity" => None,
            Kind::Table(inner) if ["camera", "light", "post"].contains(&field.key.as_str()) => Some(spelt_out(inner)),
            Kind::Table(inner) if field.key == "trail" => Some(spelt_out(inner)),
            Kind::List(each) if field.key == "emitter" => {
                if let Kind::Table(inner) = &**each {
                    Some(json!([spelt_out(inner)]))
                } else {
                    None
                }
            }
            _ => field.default.clone(),
        };
        fields.iter().filter_map(|field| Some((field.key.clone(), value(field)?))).collect()
    }

    let text = toml::to_string(&spelt_out(&SCENE)).unwrap();
    let [spelt, plain] = [&text, "[[emitter]]\ntrail = {}"].map(|text| Scene::from_toml(text, "test").unwrap().scene);
    assert!(text.contains("lifetime") && spelt == plain, "{text}");
}

#[test]
fn escape_closes_what_is_open_before_it_quits() {
    let openers: [fn(&mut Window); 4] = [
        |window| click(window, "More keys…"),
        |window| click(window, "vary"),
        |window| window.get_all_by_role(Role::ComboBox).next().unwrap().click(),
        |window| window.get_by_role_and_label(Role::SpinButton, "rate").focus(),
    ];
    for (index, opener) in openers.into_iter().enumerate() {
        let (mut window, _, _folder) = editing_rain(Overrides::default());
        opener(&mut window);
        window.run_steps(3);
        let quits = [(); 2].map(|()| {
            press(&mut window, Modifiers::NONE, Key::Escape);
            window.state().workspace.requests.contains(&Request::Quit)
        });
        assert_eq!(quits, [false, true], "with opener {index}");
    }
}
