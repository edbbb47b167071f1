//! The keys, and the help that lists them.

use egui::{Context, Event, Grid, Key, Modal, Modifiers, RichText};
use pavesa::scene::BUILTIN_SCENES;

use super::{ACCENT, Open};
use crate::window::{
    files::{Leaving, Purpose},
    player::Player,
    starters::STARTERS,
    workspace::{Request, Workspace},
};

type Action = fn(&mut Workspace, &mut Open);

const PLAIN: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;

/// A chord comes before any that is part of it.
const KEYS: &[(Modifiers, Key, &str, Action)] = &[
    (COMMAND, Key::N, "New scene", |it, _| it.ask_to_leave(Leaving::New(STARTERS[0]))),
    (COMMAND, Key::O, "Open", |it, _| it.choose_file(Purpose::Open)),
    (COMMAND.plus(Modifiers::SHIFT), Key::S, "Save as", |it, _| it.choose_file(Purpose::SaveAs(None))),
    (COMMAND, Key::S, "Save the scene", |it, _| it.ask_to_save(None)),
    (COMMAND, Key::E, "Export", |_, open| open.export ^= true),
    (COMMAND, Key::D, "Duplicate the selection", |it, open| {
        it.selected.filter(|_| open.edit).into_iter().for_each(|item| it.duplicate(item))
    }),
    (PLAIN, Key::Delete, "Delete it", |it, open| {
        it.selected.filter(|_| open.edit).into_iter().for_each(|item| it.remove(item))
    }),
    (COMMAND.plus(Modifiers::SHIFT), Key::Z, "Redo", |it, _| it.redo()),
    (COMMAND, Key::Z, "Undo", |it, _| it.undo()),
    (PLAIN, Key::Space, "Pause or play", |it, _| it.player.is_paused ^= true),
    (PLAIN, Key::Period, "One step", |it, _| it.step()),
    (PLAIN, Key::R, "Restart", |it, _| it.requests.push(Request::Load { from_start: true })),
    (PLAIN, Key::OpenBracket, "Slower", |it, _| change_speed(&mut it.player, 0.5)),
    (PLAIN, Key::CloseBracket, "Faster", |it, _| change_speed(&mut it.player, 2.0)),
    (PLAIN, Key::PageDown, "Next built-in scene", |it, _| open_builtin(it, 1)),
    (PLAIN, Key::PageUp, "Previous built-in scene", |it, _| open_builtin(it, BUILTIN_SCENES.len() - 1)),
    (PLAIN, Key::C, "Back to the scene's camera", |it, _| {
        (it.player.viewpoint, it.player.rides) = (it.scene.camera, true)
    }),
    (PLAIN, Key::E, "Edit", |_, open| open.edit ^= true),
    (PLAIN, Key::I, "Inspect", |_, open| open.inspect ^= true),
    (PLAIN, Key::P, "Hide or show the panels", |_, open| open.only_the_scene ^= true),
    (PLAIN, Key::F, "Full screen", |it, _| it.player.is_full_screen ^= true),
    (PLAIN, Key::V, "Vsync on or off", |it, _| it.player.vsync ^= true),
    (PLAIN, Key::S, "Screenshot", |it, _| it.requests.push(Request::Screenshot)),
    (PLAIN, Key::H, "This help", |_, open| open.help ^= true),
    (PLAIN, Key::Escape, "Close a menu, leave full screen, or quit", escape),
];

const MOUSE: [(&str, &str); 7] = [
    ("Click an outline", "Select it, in the editor"),
    ("Drag", "Orbit"),
    ("Right-drag or Shift-drag", "Pan"),
    ("Scroll", "Zoom"),
    ("Ctrl-drag", "Pull the particles"),
    ("Ctrl-right-drag", "Push them"),
    ("Drop a file", "Load a scene, a mesh or a sprite"),
];

/// Whether a field or a menu had the keys at the end of the last frame.
pub fn are_taken(context: &Context) -> bool {
    // Escape has closed it by the time that `obey` runs, and must do no more than that.
    context.data(|data| data.get_temp(egui::Id::unique("keys are taken"))).unwrap_or(false)
}

/// After the panels, so that a save takes in what was typed in the same frame.
pub fn obey(context: &Context, workspace: &mut Workspace, open: &mut Open, were_taken: bool) {
    let are_taken = context.text_edit_focused() || context.any_popup_open();
    context.data_mut(|data| data.insert_temp(egui::Id::unique("keys are taken"), are_taken));
    // An Escape that is held down must not go on from a menu to the window.
    let is_held_escape = |event: &Event| matches!(event, Event::Key { key: Key::Escape, repeat: true, .. });
    context.input_mut(|input| input.events.retain(|event| !is_held_escape(event)));

    for &(modifiers, key, _, action) in KEYS {
        let is_free =
            workspace.question.is_none() && (!(are_taken || were_taken) || (modifiers.command && key == Key::S));
        let presses = if is_free { context.input_mut(|input| input.count_and_consume_key(modifiers, key)) } else { 0 };
        (0..presses).for_each(|_| action(workspace, open));
    }
}

fn escape(workspace: &mut Workspace, open: &mut Open) {
    if !std::mem::take(&mut open.help)
        && !std::mem::take(&mut open.export)
        && !std::mem::take(&mut workspace.player.is_full_screen)
    {
        workspace.ask_to_leave(Leaving::Quit);
    }
}

fn change_speed(player: &mut Player, factor: f32) {
    player.speed = (player.speed * factor).clamp(*Player::SPEEDS.start(), *Player::SPEEDS.end());
}

fn open_builtin(workspace: &mut Workspace, onward: usize) {
    let place = BUILTIN_SCENES.iter().position(|builtin| builtin.name == workspace.document.origin.name);
    let next = BUILTIN_SCENES[place.map_or(0, |place| (place + onward) % BUILTIN_SCENES.len())];
    workspace.ask_to_leave(Leaving::Open(next.name.into()));
}

/// Returns whether it has been dismissed.
pub fn help(context: &Context) -> bool {
    let keys = KEYS.iter().map(|&(modifiers, key, meaning, _)| {
        let chord = context.format_shortcut(&egui::KeyboardShortcut::new(modifiers, key));
        (chord.replace("OpenBracket", "[").replace("CloseBracket", "]"), meaning)
    });
    let rows: Vec<_> = MOUSE.map(|(gesture, meaning)| (gesture.to_owned(), meaning)).into_iter().chain(keys).collect();
    let modal = Modal::new(egui::Id::unique("help")).show(context, |ui| {
        ui.heading("Mouse and keys");
        ui.add_space(4.0);
        let (left, right) = rows.split_at(rows.len().div_ceil(2));
        Grid::new("keys").spacing([18.0, 5.0]).show(ui, |ui| {
            for (index, first) in left.iter().enumerate() {
                for (chord, meaning) in [first].into_iter().chain(right.get(index)) {
                    ui.label(RichText::new(chord).color(ACCENT));
                    ui.label(*meaning);
                }
                ui.end_row();
            }
        });
        ui.add_space(4.0);
        ui.weak("Save the scene or any file that it names in another program, and it reloads here.");
    });
    modal.should_close()
}
