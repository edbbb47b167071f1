//! Controls whose choices come from the scene: its pictures and meshes, its emitters and its parameters.

use std::path::{Path, PathBuf};

use egui::{Button, ComboBox, Id, Image, Popup, PopupCloseBehavior, Response, TextEdit, Ui, vec2};
use pavesa::{Scene, scene::Emitter};

use super::thumbnails::Thumbnails;
use crate::window::{
    files::{AssetKind, Purpose},
    paths::name_from,
};

pub struct Choices<'a> {
    pub scene: &'a Scene,
    /// The number of the emitter whose keys are shown.
    pub selected_emitter: Option<usize>,
    pub folder: &'a Path,
    /// Those that the scene names.
    pub files: &'a [PathBuf],
    pub thumbnails: &'a mut Thumbnails,
    /// A name from a dialog, for the control that asked.
    pub chosen_asset: &'a mut Option<(Id, String)>,
    /// For a dialog.
    pub wish: Option<Purpose>,
}

impl<'a> Choices<'a> {
    /// Those that have names, but for the selected one.
    pub fn other_emitters(&self) -> impl Iterator<Item = &'a Emitter> + use<'a> {
        let selected = self.selected_emitter;
        let others = self.scene.emitters.iter().enumerate().filter(move |&(index, _)| Some(index) != selected);
        others.map(|(_, emitter)| emitter).filter(|emitter| !emitter.name.is_empty())
    }

    /// The control's id, once it has taken any name that a dialog has for it.
    fn take_chosen(&mut self, ui: &Ui, kind: AssetKind, chosen: &mut String) -> Id {
        let id = ui.make_persistent_id(kind);
        if let Some((_, name)) = self.chosen_asset.take_if(|(control, _)| *control == id) {
            *chosen = name;
        }
        id
    }

    pub fn file(&mut self, ui: &mut Ui, kind: AssetKind, chosen: &mut String) -> Response {
        let id = self.take_chosen(ui, kind, chosen);
        let response = ui.add(TextEdit::singleline(chosen).desired_width(120.0));
        if ui.button("Choose…").clicked() {
            self.wish = Some(Purpose::Asset(kind, id));
        }
        response
    }

    /// `builtin` has names, each with its help.
    pub fn asset(
        &mut self,
        ui: &mut Ui,
        kind: AssetKind,
        builtin: &[(String, String)],
        chosen: &mut String,
    ) -> Response {
        const COLUMNS: usize = 4;
        const MOST_FILES: usize = 16;

        let id = self.take_chosen(ui, kind, chosen);
        let mut thumbnail = |ui: &Ui, name: &str, side: f32| {
            Image::new((self.thumbnails.of(ui, kind, name, self.scene, self.folder), vec2(side, side)))
        };
        let short_name = Path::new(chosen).file_name().unwrap_or_default().to_string_lossy();
        let button = Button::image_and_text(thumbnail(ui, chosen, 18.0), short_name).truncate();
        let response = ui.allocate_ui(vec2(140.0, 22.0), |ui| ui.add(button)).inner;

        Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            let in_use = self.files.iter().filter(|file| AssetKind::of(file) == Some(kind)).take(MOST_FILES);
            let names = builtin
                .iter()
                .cloned()
                .chain(in_use.map(|file| (name_from(self.folder, file), file.display().to_string())));
            for row in names.collect::<Vec<_>>().chunks(COLUMNS) {
                ui.horizontal_top(|ui| {
                    for (name, help) in row {
                        let cell = ui.allocate_ui_with_layout(
                            vec2(76.0, 84.0),
                            egui::Layout::top_down(egui::Align::Center),
                            |ui| {
                                let picture = ui.add(Button::image(thumbnail(ui, name, 56.0)).selected(chosen == name));
                                picture.labelled_by(
                                    ui.add(egui::Label::new(egui::RichText::new(name).small()).truncate()).id,
                                )
                            },
                        );
                        if cell.inner.on_hover_text(help).clicked() {
                            chosen.clone_from(name);
                            ui.close();
                        }
                    }
                });
            }
            ui.separator();
            ui.horizontal(|ui| {
                if ui.button("From a file…").clicked() {
                    self.wish = Some(Purpose::Asset(kind, id));
                    ui.close();
                }
                ui.add(TextEdit::singleline(chosen).desired_width(190.0)).on_hover_text("A name above, or a file");
            });
        });
        response
    }

    pub fn emitter(&self, ui: &mut Ui, chosen: &mut String) -> Response {
        menu(ui, self.other_emitters().map(|emitter| &emitter.name), chosen, "Give an emitter a name first")
    }

    pub fn parameter(&self, ui: &mut Ui, chosen: &mut String) -> Response {
        menu(ui, self.scene.parameters.keys(), chosen, "The scene has no parameters")
    }
}

fn menu<'a>(ui: &mut Ui, names: impl Iterator<Item = &'a String>, chosen: &mut String, if_none: &str) -> Response {
    let shown = if chosen.is_empty() { "Choose…" } else { chosen.as_str() };
    let menu = ComboBox::from_id_salt(ui.next_auto_id()).selected_text(shown).height(320.0).truncate();
    let shown = menu.show_ui(ui, |ui| {
        let mut names = names.peekable();
        if names.peek().is_none() {
            ui.weak(if_none);
        }
        for name in names {
            ui.selectable_value(chosen, name.clone(), name);
        }
    });
    shown.response
}
