//! The editor: the scene's own keys, and its emitters, forces and colliders one at a time.

use egui::{Align, Button, CollapsingHeader, ComboBox, Layout, RichText, ScrollArea, Ui};
use serde_json::{Map, Value as Json, json};

use super::{
    form,
    schema::{Field, Kind, SCENE},
    values::rounded,
};
use crate::window::workspace::{Question, Workspace};

/// Each list's key in the file, and its tab.
const LISTS: [(&str, &str); 3] = [("emitter", "Emitters"), ("force", "Forces"), ("collider", "Colliders")];

#[derive(Default)]
pub struct Editor {
    /// One of the lists, or past them the scene's own keys.
    tab: usize,
    chosen: [usize; LISTS.len()],
}

impl Editor {
    pub fn chosen_emitter(&self) -> Option<usize> {
        (self.tab == 0).then_some(self.chosen[0])
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        file_buttons(ui, workspace);
        ui.separator();
        ui.horizontal(|ui| {
            for (index, name) in LISTS.map(|(_, name)| name).into_iter().chain(["Scene"]).enumerate() {
                ui.selectable_value(&mut self.tab, index, name);
            }
        });
        let Some(Json::Object(scene)) = &mut workspace.document.values else {
            ui.weak("The file is not valid TOML. Fix it there, or undo.");
            return;
        };
        ui.separator();
        ScrollArea::vertical().id_salt(self.tab).auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width() - 8.0);
            for warning in &workspace.warnings {
                ui.label(
                    RichText::new(warning.lines().next().unwrap_or_default()).small().color(ui.visuals().warn_fg_color),
                );
            }
            match LISTS.get(self.tab).and_then(|(key, _)| SCENE.iter().find(|field| field.key == *key)) {
                Some(field) => list(ui, field, scene, &mut self.chosen[self.tab]),
                None => own_keys(ui, scene, &workspace.player.viewpoint),
            }
        });
        let gesture_goes_on = ui.input(|input| input.pointer.any_down()) || ui.text_edit_focused();
        if workspace.document.commit(gesture_goes_on) {
            workspace.refresh();
        }
    }
}

fn file_buttons(ui: &mut Ui, workspace: &mut Workspace) {
    ui.horizontal(|ui| {
        if ui.add(Button::new("Save").selected(workspace.document.is_edited())).on_hover_text("Ctrl+S").clicked() {
            workspace.ask_to_save(None);
        }
        if ui.button("Save as…").clicked() {
            workspace.question = Some(Question::SaveAs(workspace.document.origin.name.clone(), None));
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
}

fn list(ui: &mut Ui, Field { key, kind, .. }: &Field, scene: &mut Map<String, Json>, chosen: &mut usize) {
    let (Kind::List(each), had_it) = (kind, scene.contains_key(key)) else { return };
    let Json::Array(items) = scene.entry(key).or_insert(json!([])) else { return };
    let name = |index: usize, item: &Json| {
        let given = item["name"].as_str().or(item["type"].as_str()).filter(|name| !name.is_empty());
        format!("{}  {}", index + 1, given.unwrap_or(key))
    };
    ui.horizontal(|ui| {
        *chosen = (*chosen).min(items.len().saturating_sub(1));
        if !items.is_empty() {
            let shown = format!("{} (of {})", name(*chosen, &items[*chosen]), items.len());
            ComboBox::from_id_salt(key).selected_text(shown).width(150.0).height(400.0).show_ui(ui, |ui| {
                for (index, item) in items.iter().enumerate().take(1000) {
                    ui.selectable_value(chosen, index, name(index, item));
                }
            });
        }
        let mut added = None;
        if let Kind::Tagged(variants) = &**each {
            ui.menu_button("Add", |ui| {
                let clicked = variants.iter().filter(|it| ui.button(&it.name).on_hover_text(&it.help).clicked());
                clicked.for_each(|variant| added = Some(variant.blank()));
            });
        } else if ui.button("Add").clicked() {
            added = Some(json!({ "rate": 1000 }));
        }
        if !items.is_empty() && ui.button("Copy").clicked() {
            added = Some(items[*chosen].clone());
            // Two of one name could not be told apart.
            added.iter_mut().filter_map(Json::as_object_mut).for_each(|copy| drop(copy.shift_remove("name")));
        }
        if !items.is_empty() && ui.button("Remove").clicked() {
            items.remove(*chosen);
        }
        if let Some(added) = added {
            *chosen = items.len();
            items.push(added);
        }
    });
    ui.add_space(4.0);
    if let Some(item) = items.get_mut(*chosen) {
        ui.push_id(*chosen, |ui| form::contents(ui, each, item));
    } else if !had_it {
        scene.shift_remove(key);
    }
}

fn own_keys(ui: &mut Ui, scene: &mut Map<String, Json>, viewpoint: &pavesa::scene::Viewpoint) {
    let is_section = |field: &&Field| matches!(field.kind, Kind::Table(_) | Kind::Named(_));
    let plain = SCENE.iter().filter(|field| !is_section(field) && !matches!(field.kind, Kind::List(_)));
    form::table(ui, &plain.cloned().collect::<Vec<_>>(), scene);

    for Field { key, kind, help, .. } in SCENE.iter().filter(is_section) {
        let before = scene.get(key).cloned().unwrap_or(json!({}));
        if matches!(kind, Kind::Named(_)) && before == json!({}) {
            continue;
        }
        let mut section = before.clone();
        let header = CollapsingHeader::new(RichText::new(key).strong()).default_open(true).show(ui, |ui| {
            form::contents(ui, kind, &mut section);
            if key == "camera" && section.is_object() && ui.button("Use the present view").clicked() {
                section["position"] = viewpoint.position.to_array().map(rounded).into();
                section["target"] = viewpoint.target.to_array().map(rounded).into();
            }
        });
        header.header_response.on_hover_text(help);
        scene.extend((section != before).then(|| (key.clone(), section)));
    }
}
