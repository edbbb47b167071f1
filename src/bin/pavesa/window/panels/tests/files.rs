//! New, Open, Save As, picking files, and exporting.

use std::time::{Duration, Instant};

use pavesa::scene::Sprite;

use super::*;
use crate::{
    export::formats::{Meaning, save_png},
    window::{dialogs::Answer, files::Leaving, starters::STARTERS},
};

fn from_the_menu(window: &mut Window, entry: &str) {
    click(window, "File");
    window.get_by_label_contains(entry).click();
    window.run_steps(3);
}

fn answer(window: &mut Window, answer: Answer) {
    window.state_mut().workspace.take_answer(answer);
    window.run_steps(3);
}

#[test]
fn a_sprite_is_picked_by_its_picture_or_from_a_dialog_and_follows_a_save_as() {
    let (mut window, _, folder) =
        editing("[[emitter]]\nname = 'a.png'\nsprite = 'soft' # mine\n", Overrides::default());
    let pick = |window: &mut Window, entry: &str| {
        for label in ["sprite", entry] {
            window.get_by_role_and_label(Role::Button, label).click();
            window.run_steps(3);
        }
    };
    pick(&mut window, "flame");
    assert!(text(&window).contains("sprite = \"flame\" # mine"));
    assert!(text(&window).contains("flipbook") && window.state().workspace.warnings.is_empty());

    let picture = folder.path().join("art/dot.png");
    save_png(&picture, (1, 1).into(), &[255; 4], Meaning::Srgb).unwrap();
    pick(&mut window, "From a file…");
    answer(&mut window, Answer::Chosen(picture));
    assert!(text(&window).contains("sprite = \"art/dot.png\""), "{}", text(&window));
    assert!(!text(&window).contains("flipbook"));
    type_number(&mut window, "lifetime", "3");

    from_the_menu(&mut window, "Save as…");
    answer(&mut window, Answer::Chosen(folder.path().join("a/b/moved")));
    let saved = Scene::load(folder.path().join("a/b/moved.toml")).unwrap().scene;
    assert!(saved.emitters[0].name == "a.png" && matches!(saved.emitters[0].sprite, Some(Sprite::Custom(_))));
    click(&mut window, "Undo");
    assert!(text(&window).contains("\"../../art/dot.png\" # mine") && window.state().workspace.problem.is_none());
}

#[test]
fn with_no_dialogs_a_name_is_typed_and_nothing_is_replaced_unasked() {
    let (mut window, path, _folder) = editing_rain(Overrides::default());
    window.state_mut().workspace.ask_to_leave(Leaving::New(STARTERS[1]));
    window.run_steps(3);
    assert_eq!(window.state().workspace.title(), "untitled");
    press(&mut window, Modifiers::COMMAND, Key::S);
    answer(&mut window, Answer::NotShown);
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(path.display().to_string()));
    press(&mut window, Modifiers::NONE, Key::Enter);
    window.get_by_label_contains("exists already");
    click(&mut window, "Cancel");

    from_the_menu(&mut window, "Open…");
    answer(&mut window, Answer::Chosen(path));
    assert_eq!(text(&window), RAIN);
}

#[test]
fn an_export_runs_beside_the_window_and_can_be_cancelled() {
    let (mut window, _, folder) = editing_rain(Overrides::default());
    let await_the_end = |window: &mut Window| {
        let started = Instant::now();
        while window.state().workspace.export.is_some() {
            assert!(started.elapsed() < Duration::from_secs(120));
            std::thread::sleep(Duration::from_millis(20));
            window.step();
        }
        window.run_steps(2);
    };
    from_the_menu(&mut window, "Export…");
    click(&mut window, "Start the export");
    press(&mut window, Modifiers::NONE, Key::Escape);
    press(&mut window, Modifiers::NONE, Key::Escape);
    click(&mut window, "Go on exporting");
    from_the_menu(&mut window, "Export…");
    click(&mut window, "Cancel the export");
    await_the_end(&mut window);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    window.get_by_role_and_label(Role::ComboBox, "Format").click();
    window.run_steps(3);
    click(&mut window, "Sprite sheet");
    type_number(&mut window, "Frames", "4");
    click(&mut window, "Start the export");
    await_the_end(&mut window);
    assert_eq!(pavesa::Image::load(folder.path().join("rain.png")).unwrap().size().to_array(), [512, 512]);
    window.get_by_label("Export and replace");
}

#[test]
fn edits_that_a_crash_left_can_be_restored() {
    for ending in ["unsaved-1.toml", "unsaved-2.toml"] {
        let (mut window, path, _folder) = editing("[[emitter]]\nrate = 1\n", Overrides::default());
        fs::write(path.with_extension(ending), "[[emitter]]\nrate = 2\n").unwrap();
        window.state_mut().workspace.offer_to_restore();
        window.run_steps(3);
        click(&mut window, "Restore them");
        assert_eq!(window.state().workspace.scene.emitters[0].rate, Some(2.0));
        assert!(window.state().workspace.document.is_edited());
    }
}

#[test]
fn edits_that_were_just_dropped_are_not_offered_again() {
    let (mut window, path, _folder) = editing("[[emitter]]\nrate = 1\n", Overrides::default());
    fs::write(path.with_extension("unsaved-1.toml"), "[[emitter]]\nrate = 2\n").unwrap();
    let workspace = &mut window.state_mut().workspace;
    workspace.leave(crate::window::files::Leaving::Open(path));
    assert_eq!(workspace.question, None);
}

#[test]
fn an_export_has_the_scene_s_own_count_unless_the_user_chose_another() {
    let (mut window, _, _folder) = editing("[[emitter]]\nrate = 1000\nlifetime = 1\n", Overrides::default());
    let workspace = &mut window.state_mut().workspace;
    workspace.set_count(Some(100));
    assert_eq!(workspace.scene_to_export().emitters[0].rate, Some(1000.0));
    workspace.is_count_chosen = true;
    assert!(workspace.scene_to_export().peak_particles() < 110.0);
}
