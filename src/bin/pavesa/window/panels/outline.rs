//! The list of emitters, forces, colliders and lights, each with its row of the timeline beside it.

use egui::{Align, Align2, Button, FontId, Layout, Rect, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use serde_json::{Value as Json, json};

use super::{
    color_of,
    schema::{Kind, kind_of},
    timeline::Timeline,
};
use crate::window::{
    items::{Item, List},
    starters::STARTERS,
    workspace::Workspace,
};

const ROW_HEIGHT: f32 = 19.0;
const NAMES_WIDTH: f32 = 252.0;

#[derive(Default)]
pub struct Outline {
    timeline: Timeline,
    /// The selection when it was last shown, so that a new one can be scrolled to.
    last_selected: Option<Item>,
    /// Whether the user has asked to type the selected item's name.
    pub wants_rename: bool,
}

impl Outline {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, now: f64) {
        ui.spacing_mut().item_spacing = vec2(3.0, 0.0);
        let (head, _) = ui.allocate_exact_size(vec2(ui.available_width(), 30.0), Sense::hover());
        let (buttons, ruler) = head.split_left_right_at_x(head.left() + NAMES_WIDTH);
        let layout = Layout::left_to_right(Align::Center);
        ui.scope_builder(UiBuilder::new().max_rect(buttons).layout(layout), |ui| toolbar(ui, workspace));
        ui.advance_cursor_after_rect(head);
        self.timeline.ruler(ui, ruler.shrink2(vec2(8.0, 0.0)), workspace, now);

        // The scene's own keys come first.
        let rows: Vec<Option<Item>> =
            [None].into_iter().chain(workspace.document.values.iter().flat_map(Item::all).map(Some)).collect();
        let has_changed = std::mem::replace(&mut self.last_selected, workspace.selected) != workspace.selected;
        let to_reveal = rows.iter().position(|row| has_changed && *row == workspace.selected);
        let scrolled = ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
            if let Some(row) = to_reveal {
                let top = ui.cursor().min + vec2(0.0, (row as f32 - shown.start as f32) * ROW_HEIGHT);
                ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)), None);
            }
            for &item in &rows[shown] {
                self.row(ui, workspace, item);
            }
        });
        self.timeline.playhead(ui, ruler.union(scrolled.inner_rect), now);
    }

    fn row(&mut self, ui: &mut Ui, workspace: &mut Workspace, item: Option<Item>) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let table = item.zip(workspace.document.values.as_ref()).and_then(|(item, values)| item.table(values));
        let label = item.map_or("Scene".to_owned(), |item| item.label(table.unwrap_or(&Json::Null)));
        let is_muted = table.is_some_and(|table| table["enabled"] == false);
        let is_selected = workspace.selected == item;

        let names = rect.with_max_x(rect.left() + NAMES_WIDTH);
        let id = ui.make_persistent_id(item);
        let response = ui.interact(names, id, Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, is_selected, &label));
        let visuals = ui.visuals();
        if is_selected || response.hovered() {
            let strength = if is_selected { 0.6 } else { 0.2 };
            ui.painter().rect_filled(rect, 2.0, visuals.selection.bg_fill.gamma_multiply(strength));
        }
        let color = if is_muted { visuals.weak_text_color() } else { visuals.widgets.inactive.text_color() };
        let text_area = names.with_max_x(names.right() - 2.0 * ROW_HEIGHT - 6.0);
        let font = FontId::proportional(12.5);
        ui.painter_at(text_area).text(rect.left_center() + vec2(18.0, 0.0), Align2::LEFT_CENTER, label, font, color);
        if response.clicked() || response.secondary_clicked() {
            workspace.selected = item;
        }
        let Some(item) = item else { return };

        ui.painter().circle_filled(rect.left_center() + vec2(9.0, 0.0), 3.5, color_of(item.list));
        self.wants_rename |= response.double_clicked();
        let toggle = |ui: &mut Ui, place: f32, letter: &str, name: &str, is_on: bool| {
            let rect = Rect::from_center_size(names.right_center() - vec2(place * ROW_HEIGHT, 0.0), vec2(17.0, 16.0));
            let response = ui.interact(rect, id.with(name), Sense::click());
            response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, is_on, name));
            let style = ui.style().interact_selectable(&response, is_on);
            if is_on || response.hovered() {
                ui.painter().rect_filled(rect, 2.0, if is_on { super::ACCENT } else { style.bg_fill });
            }
            let color = if is_on { egui::Color32::BLACK } else { ui.visuals().weak_text_color() };
            ui.painter().text(rect.center(), Align2::CENTER_CENTER, letter, FontId::proportional(11.0), color);
            response.on_hover_text(name).clicked()
        };
        if toggle(ui, 1.7, "S", "Solo", workspace.soloed.contains(&item)) {
            workspace.toggle_solo(item);
        }
        if toggle(ui, 0.7, "M", "Mute", is_muted) {
            workspace.toggle_mute(item);
        }
        self.timeline.bar(ui, rect.y_range(), workspace, item);
        response.context_menu(|ui| {
            self.wants_rename |= ui.button("Rename").clicked();
            item_buttons(ui, workspace, ["Duplicate", "Delete", "Move up", "Move down"]);
        });
    }
}

fn toolbar(ui: &mut Ui, workspace: &mut Workspace) {
    ui.spacing_mut().button_padding.x = 5.0;
    ui.menu_button("Add", |ui| add_menu(ui, workspace));
    item_buttons(ui, workspace, ["Duplicate", "Delete", "Up", "Down"]);
}

fn item_buttons(ui: &mut Ui, workspace: &mut Workspace, labels: [&str; 4]) {
    type Action = fn(&mut Workspace, Item);

    let actions: [(&str, Action); 4] = [
        ("Ctrl+D", Workspace::duplicate),
        ("The Delete key", Workspace::remove),
        ("Move it up", |workspace, item| workspace.reorder(item, -1)),
        ("Move it down", |workspace, item| workspace.reorder(item, 1)),
    ];
    for (label, (help, action)) in labels.into_iter().zip(actions) {
        let response = ui.add_enabled(workspace.selected.is_some(), Button::new(label)).on_hover_text(help);
        if let Some(item) = workspace.selected.filter(|_| response.clicked()) {
            action(workspace, item);
        }
    }
}

fn add_menu(ui: &mut Ui, workspace: &mut Workspace) {
    /// These need a host before they can do anything.
    const NOT_OFFERED: [&str; 3] = ["host", "host_wind", "depth"];

    ui.menu_button("Emitter", |ui| {
        for starter in STARTERS {
            if ui.button(starter.name).on_hover_text(starter.description()).clicked() {
                workspace.add_starter(starter);
            }
        }
    });
    for (list, title) in [(List::Force, "Force"), (List::Collider, "Collider")] {
        let Kind::Tagged(variants) = kind_of(list) else { continue };
        ui.menu_button(title, |ui| {
            for variant in variants.iter().filter(|it| !NOT_OFFERED.contains(&it.name.as_str())) {
                if ui.button(&variant.name).on_hover_text(&variant.help).clicked() {
                    workspace.add(list, variant.blank());
                }
            }
        });
    }
    if ui.button("Light").clicked() {
        workspace.add(List::Light, json!({ "position": [1, 2, 1], "intensity": 5 }));
    }
}
