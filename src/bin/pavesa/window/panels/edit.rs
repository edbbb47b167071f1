//! The keys of the selected item, or of the scene itself.

use egui::{Align, Button, CollapsingHeader, Layout, Panel, RichText, ScrollArea, TextEdit, Ui};
use pavesa::scene::Viewpoint;
use serde_json::{Map, Value as Json, json};

use super::{
    choices::Choices,
    color_of,
    form::{self, Showing},
    groups::{IN_THE_OUTLINE, groups_of},
    offers::follow_sprite,
    parameters,
    schema::{Field, Kind, SCENE, fields_of, kind_of},
    thumbnails::Thumbnails,
    values::rounded,
};
use crate::window::{
    items::{Item, List, name_of},
    workspace::Workspace,
};

#[derive(Default)]
pub struct Editor {
    search: String,
    /// An item's name, while it is being typed.
    typed_name: Option<(Item, String)>,
    new_parameter: String,
    thumbnails: Thumbnails,
    /// The workspace's, when those were made.
    asset_revision: u64,
}

impl Editor {
    /// It changes the document's values, and leaves the commit to the caller.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, starts_renaming: bool) {
        self.heading(ui, workspace, starts_renaming);
        ui.horizontal(|ui| {
            let search = TextEdit::singleline(&mut self.search).hint_text("Search the keys");
            ui.add(search.desired_width(ui.available_width() - 30.0))
                .widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Search"));
            if !self.search.is_empty() && ui.add(Button::new("×").frame(false)).on_hover_text("Show all").clicked() {
                self.search.clear();
            }
        });
        ui.separator();

        if std::mem::replace(&mut self.asset_revision, workspace.asset_revision) != workspace.asset_revision {
            self.thumbnails.forget();
        }
        let folder = workspace.folder();
        let Workspace { document, written, files, chosen_asset, selected, warnings, player, .. } = workspace;
        let Some(values) = document.values.as_mut().filter(|values| values.is_object()) else {
            ui.weak("The file is not valid TOML. Fix it there, or undo.");
            return;
        };
        let mut choices = Choices {
            scene: written,
            selected_emitter: selected.filter(|item| item.list == List::Emitter).map(|item| item.index),
            folder: &folder,
            files,
            thumbnails: &mut self.thumbnails,
            chosen_asset,
            wish: None,
        };
        let search = self.search.trim().to_lowercase();
        // Below the keys, which would jump under the pointer if it came and went above them.
        Panel::bottom("warnings").frame(egui::Frame::NONE).resizable(false).show_separator_line(false).show(ui, |ui| {
            for warning in warnings.iter().take(3) {
                ui.colored_label(ui.visuals().warn_fg_color, warning.lines().next().unwrap_or_default());
            }
        });
        ScrollArea::vertical().id_salt(*selected).auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width() - 8.0);
            ui.push_id(*selected, |ui| match (*selected, &mut *values) {
                (None, Json::Object(scene)) => {
                    scene_keys(ui, &mut choices, scene, &search, &player.viewpoint, &mut self.new_parameter)
                }
                (Some(item), values) => {
                    let Some(table) = item.table_mut(values) else { return };
                    let sprite = table.get("sprite").cloned();
                    item_keys(ui, &mut choices, item, table, &search);
                    if let Json::Object(keys) = table {
                        follow_sprite(sprite.as_ref(), keys);
                    }
                }
                _ => {}
            });
        });
        if let Some(purpose) = choices.wish {
            workspace.choose_file(purpose);
        }
    }

    fn heading(&mut self, ui: &mut Ui, workspace: &mut Workspace, starts_renaming: bool) {
        let table =
            workspace.selected.zip(workspace.document.values.as_ref()).and_then(|(item, values)| item.table(values));
        let name = table.map(|table| name_of(table).unwrap_or_default().to_owned());
        let mut is_typing = false;
        ui.horizontal(|ui| {
            if let Some((item, mut name)) = workspace.selected.zip(name) {
                let label = ui.label(RichText::new(item.list.name()).color(color_of(item.list)));
                let typed = self.typed_name.as_mut().filter(|(typed_for, _)| *typed_for == item);
                let text = typed.map_or(&mut name, |(_, typed)| typed);
                let field = TextEdit::singleline(text).id_salt(item).hint_text("Name").desired_width(150.0);
                let response = ui.add(field).labelled_by(label.id);
                if starts_renaming {
                    response.request_focus();
                }
                is_typing = response.has_focus();
                if response.changed() {
                    self.typed_name.get_or_insert((item, name));
                }
            } else {
                ui.strong("Scene");
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.add_enabled(workspace.document.can_redo(), Button::new("Redo")).clicked() {
                    workspace.redo();
                }
                if ui.add_enabled(workspace.document.can_undo(), Button::new("Undo")).clicked() {
                    workspace.undo();
                }
            });
        });
        // Half of a name might be another emitter's, so it counts only once it is whole.
        let saves = ui.input(|input| input.modifiers.command && input.key_pressed(egui::Key::S));
        let typed = self.typed_name.take_if(|_| !is_typing || saves);
        if let Some((item, name)) = typed.filter(|_| !ui.input(|input| input.key_pressed(egui::Key::Escape))) {
            workspace.rename(item, &name);
        }
    }
}

/// Under a heading that folds it away.
fn section(ui: &mut Ui, title: &str, starts_open: bool, contents: impl FnOnce(&mut Ui)) -> egui::Response {
    let band = ui.painter().add(egui::Shape::Noop);
    let width = ui.available_width();
    let header = CollapsingHeader::new(RichText::new(title).strong()).default_open(starts_open);
    let header = header.show_unindented(ui, contents).header_response;
    let across = header.rect.with_max_x(header.rect.left() + width);
    ui.painter().set(band, egui::Shape::rect_filled(across, 3.0, egui::Color32::from_rgb(0x26, 0x29, 0x32)));
    header
}

/// By its key or, for a longer word, by its help.
fn matches(field: &Field, search: &str) -> bool {
    let spelt_as_a_key = search.replace("colour", "color").replace(' ', "_");
    field.key.contains(&spelt_as_a_key) || (search.len() > 3 && field.help.to_lowercase().contains(search))
}

fn search_results<'a>(
    ui: &mut Ui,
    choices: &mut Choices,
    fields: impl Iterator<Item = &'a Field>,
    table: &mut Map<String, Json>,
    search: &str,
) {
    let mut found: Vec<&Field> = fields.filter(|field| matches(field, search)).collect();
    found.sort_by_key(|field| !field.key.contains(search));
    if found.is_empty() {
        ui.weak("No key matches.");
    }
    form::table(ui, choices, found, table, Showing::All);
}

fn item_keys(ui: &mut Ui, choices: &mut Choices, item: Item, table: &mut Json, search: &str) {
    let kind = kind_of(item.list);
    if let Kind::Tagged(variants) = kind {
        form::type_menu(ui, variants, table);
    }
    let fields: Vec<&Field> =
        fields_of(kind, table).iter().filter(|field| !IN_THE_OUTLINE.contains(&field.key.as_str())).collect();
    let Json::Object(table) = table else { return };
    if !search.is_empty() {
        return search_results(ui, choices, fields.into_iter(), table, search);
    }
    let groups = groups_of(item.list);
    // A capsule's `start` is a place.
    let is_in = |field: &Field, key: &str| field.key == key && !(key == "start" && matches!(field.kind, Kind::Numbers));
    let loose =
        fields.iter().filter(|field| !groups.iter().flat_map(|group| group.keys()).any(|key| is_in(field, key)));
    form::table(ui, choices, loose.copied(), table, Showing::Defaults);
    for group in groups {
        let members = || group.keys().filter_map(|key| fields.iter().copied().find(|field| is_in(field, key)));
        let is_in_use = members().any(|field| table.contains_key(&field.key));
        let is_open = is_in_use || !group.common.is_empty();
        let showing = if group.common.is_empty() { Showing::All } else { Showing::Only(group.common) };
        section(ui, group.title, is_open, |ui| form::table(ui, choices, members(), table, showing));
    }
}

fn scene_keys(
    ui: &mut Ui,
    choices: &mut Choices,
    scene: &mut Map<String, Json>,
    search: &str,
    view: &Viewpoint,
    new_parameter: &mut String,
) {
    /// A scene has these whether or not its file does.
    const SECTIONS: [&str; 4] = ["parameters", "camera", "light", "post"];

    let is_found = |field: &&Field| search.is_empty() || matches(field, search);
    let plain =
        SCENE.iter().filter(|field| !SECTIONS.contains(&field.key.as_str()) && !matches!(field.kind, Kind::List(_)));
    form::table(ui, choices, plain.filter(is_found), scene, Showing::All);

    for field in SECTIONS.iter().filter_map(|key| SCENE.iter().find(|field| field.key == *key)) {
        let before = scene.get(&field.key).and_then(Json::as_object).cloned().unwrap_or_default();
        let mut keys = before.clone();
        // The outline has the point lights.
        let inner = fields_of(&field.kind, &Json::Null).iter().filter(|field| field.key != "point");
        let found: Vec<&Field> = inner.filter(|inner| is_found(&field) || is_found(inner)).collect();
        if found.is_empty() && !is_found(&field) {
            continue;
        }
        let header = section(ui, &field.key, true, |ui| {
            if field.key == "parameters" {
                parameters::show(ui, &mut keys, new_parameter);
            }
            if field.key == "camera" && ui.button("Use the present view").clicked() {
                keys.insert("position".to_owned(), view.position.to_array().map(rounded).into());
                keys.insert("target".to_owned(), view.target.to_array().map(rounded).into());
            }
            form::table(
                ui,
                choices,
                found,
                &mut keys,
                if search.is_empty() { Showing::Defaults } else { Showing::All },
            );
        });
        header.on_hover_text(&field.help);
        scene.extend((keys != before).then(|| (field.key.clone(), json!(keys))));
    }
}
