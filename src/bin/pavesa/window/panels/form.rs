//! A row for each key of a table. A key that is left out shows its default dimly, and is written once it is changed.

use egui::{Align, Button, ComboBox, Label, Layout, Rect, RichText, ScrollArea, TextEdit, Ui, vec2};
use serde_json::{Map, Value as Json, json};

use super::{
    choices::Choices,
    curve::{self, BY_SPEED, OVER_LIFE, OVER_TIME},
    offers::{first_value, is_offered, is_vital, next_item, stand_in},
    schema::{BAND, Field, Kind, Variant, fields_of},
    values::{control, number},
};

/// Where controls start, from the panel's edge.
const LABELS_END: f32 = 124.0;
/// A file can hold far longer lists than a panel can.
const MOST_ITEMS: usize = 64;
const PICKS: [&str; 5] = ["value", "min", "max", "palette", "weights"];

/// Which keys have a row even though the file leaves them out. The rest are in a menu.
#[derive(Clone, Copy)]
pub enum Showing {
    All,
    /// Those that have a value by default.
    Defaults,
    Only(&'static [&'static str]),
}

pub fn table<'a>(
    ui: &mut Ui,
    choices: &mut Choices,
    fields: impl IntoIterator<Item = &'a Field>,
    table: &mut Map<String, Json>,
    showing: Showing,
) {
    let mut left_out = Vec::new();
    let mut added = None;
    for field in fields {
        let is_shown = match showing {
            Showing::All => true,
            Showing::Defaults => field.default.is_some() || is_vital(field),
            Showing::Only(keys) => keys.contains(&field.key.as_str()),
        };
        if !table.contains_key(&field.key) && !is_offered(field, table, choices) {
            continue;
        }
        let hint = stand_in(field, table);
        match (table.get_mut(&field.key), &field.default) {
            (Some(value), _) => {
                if row(ui, choices, &field.key, &field.help, &field.kind, value, Standing::of(field)) {
                    table.shift_remove(&field.key);
                }
                if let Some(hint) = hint {
                    ui.weak(hint);
                }
            }
            _ if !is_shown => left_out.push(field),
            (None, Some(default)) => {
                let mut value = default.clone();
                row(ui, choices, &field.key, &field.help, &field.kind, &mut value, Standing::Default);
                table.extend((value != *default).then(|| (field.key.clone(), value)));
            }
            (None, None) => {
                let line = ui.horizontal(|ui| {
                    let label = label(ui, &field.key, &field.help, Standing::Default);
                    ui.small_button("add").labelled_by(label)
                });
                added = added.or(line.inner.clicked().then_some(field));
            }
        }
    }
    if !left_out.is_empty() {
        ui.menu_button(RichText::new("More keys…").small(), |ui| {
            ScrollArea::vertical().max_height(380.0).show(ui, |ui| {
                for field in left_out {
                    added = added.or(ui.button(&field.key).on_hover_text(&field.help).clicked().then_some(field));
                }
            });
        });
    }
    let added = added.map(|field| (field.key.clone(), first_value(field, table, choices)));
    table.extend(added);
}

fn label(ui: &mut Ui, key: &str, help: &str, standing: Standing) -> egui::Id {
    let text = if standing == Standing::Default { RichText::new(key).weak() } else { RichText::new(key).strong() };
    let room = vec2((LABELS_END - ui.cursor().left()).max(40.0), ui.spacing().interact_size.y);
    let label = ui.allocate_ui_with_layout(room, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(room);
        ui.add(Label::new(text).truncate())
    });
    if help.is_empty() { label.inner.id } else { label.inner.on_hover_text(help).id }
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Default,
    Removable,
    Required,
}

impl Standing {
    fn of(field: &Field) -> Self {
        if field.is_required { Self::Required } else { Self::Removable }
    }
}

/// Returns whether the user has removed it.
fn row(
    ui: &mut Ui,
    choices: &mut Choices,
    key: &str,
    help: &str,
    kind: &Kind,
    value: &mut Json,
    standing: Standing,
) -> bool {
    // A row that is scrolled out of sight only takes up the room that it last did.
    let id = ui.scope_id().with(key).with("height");
    let room = ui.data(|data| data.get_temp(id)).map(|height| Rect::from_min_size(ui.cursor().min, vec2(1.0, height)));
    if let Some(room) = room.filter(|&room| !ui.is_rect_visible(room.expand(30.0)) && !ui.text_edit_focused()) {
        ui.allocate_space(room.size());
        return false;
    }
    let scope = ui.push_id(key, |ui| {
        let line = ui.horizontal(|ui| {
            let label = label(ui, key, help, standing);
            let control = on_the_line(ui, choices, key, kind, value).map(|control| control.labelled_by(label));
            let remove = |ui: &mut Ui| ui.add(Button::new("×").frame(false)).on_hover_text("Remove this").clicked();
            let is_removed =
                standing == Standing::Removable && ui.with_layout(Layout::right_to_left(Align::Center), remove).inner;
            (control.is_some(), is_removed)
        });
        let (is_complete, is_removed) = line.inner;
        if !is_complete {
            ui.indent("below", |ui| contents(ui, choices, kind, value));
        }
        is_removed
    });
    ui.data_mut(|data| data.insert_temp(id, scope.response.rect.height()));
    scope.inner
}

/// The control that is all there is to it, if there is one.
fn on_the_line(ui: &mut Ui, choices: &mut Choices, key: &str, kind: &Kind, value: &mut Json) -> Option<egui::Response> {
    match kind {
        Kind::Varying(each) => {
            let response = if value.is_object() { None } else { control(ui, each, value) };
            ui.menu_button("vary", |ui| ways_to_vary(ui, choices, key, each, value));
            response.filter(|_| !value.is_object())
        }
        Kind::List(each) => {
            let is_alone = !value.is_array();
            let response = if is_alone { on_the_line(ui, choices, key, each, value) } else { None };
            if ui.small_button("+").on_hover_text("Add one").clicked() {
                let mut list = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
                list.push(list.last().map_or_else(|| each.blank(), next_item));
                *value = list.into();
            }
            let numbers = value.as_array_mut().filter(|list| list.len() > 1 && matches!(**each, Kind::Number { .. }));
            if let Some(numbers) = numbers.filter(|_| ui.small_button("−").on_hover_text("Remove the last").clicked())
            {
                numbers.pop();
            }
            response
        }
        Kind::Tagged(variants) => {
            let response = type_menu(ui, variants, value);
            fields_of(kind, value).is_empty().then_some(response)
        }
        _ => match (kind, value) {
            (Kind::Asset(asset, builtin), Json::String(chosen)) => Some(choices.asset(ui, *asset, builtin, chosen)),
            (Kind::File(asset), Json::String(chosen)) => Some(choices.file(ui, *asset, chosen)),
            (Kind::EmitterName, Json::String(chosen)) => Some(choices.emitter(ui, chosen)),
            (Kind::ParameterName, Json::String(chosen)) => Some(choices.parameter(ui, chosen)),
            (_, value) => control(ui, kind, value),
        },
    }
}

/// What goes on the lines below a key.
fn contents(ui: &mut Ui, choices: &mut Choices, kind: &Kind, value: &mut Json) {
    let fields = fields_of(kind, value);
    match (kind, value) {
        (Kind::Table(_) | Kind::Tagged(_), Json::Object(values)) => {
            table(ui, choices, fields, values, Showing::Defaults)
        }
        (Kind::Asset(..), band @ Json::Object(_)) => contents(ui, choices, &BAND, band),
        (Kind::Varying(each), Json::Object(parts)) => varying(ui, choices, each, parts),
        (Kind::Code, Json::String(text)) => {
            let editor = TextEdit::multiline(text).code_editor().desired_rows(1).desired_width(f32::INFINITY);
            ui.add(editor.font(egui::FontId::monospace(10.5)));
        }
        (Kind::Named(each), Json::Object(values)) => {
            values.retain(|name, value| !row(ui, choices, name, "", each, value, Standing::Removable));
        }
        (Kind::List(each), Json::Array(list)) if matches!(**each, Kind::Number { .. }) => {
            ui.horizontal_wrapped(|ui| list.iter_mut().take(MOST_ITEMS).for_each(|item| drop(control(ui, each, item))));
        }
        (Kind::List(each), Json::Array(list)) => {
            let mut indices = 0..;
            list.retain_mut(|item| {
                let index = indices.next().filter(|&index| index < MOST_ITEMS);
                index.is_none_or(|index| {
                    !row(ui, choices, &(index + 1).to_string(), "", each, item, Standing::Removable)
                })
            });
            if list.len() > MOST_ITEMS {
                ui.weak(format!("and {} more, in the file", list.len() - MOST_ITEMS));
            }
        }
        (Kind::List(each), alone) => contents(ui, choices, each, alone),
        _ => drop(ui.weak("This has the wrong form. Remove it, or fix it in the file.")),
    }
}

/// A new type keeps the keys that it shares with the old one.
pub fn type_menu(ui: &mut Ui, variants: &[Variant], value: &mut Json) -> egui::Response {
    let name = value["type"].as_str().unwrap_or_default().to_owned();
    let menu = ComboBox::from_id_salt("type").selected_text(&name).height(320.0).show_ui(ui, |ui| {
        for variant in variants {
            if ui.selectable_label(variant.name == name, &variant.name).on_hover_text(&variant.help).clicked() {
                let old = value.take();
                let mut new = variant.blank();
                for Field { key, kind, .. } in &variant.fields {
                    // Each of these is a vector for some types, and a number for others.
                    let has_one_form = !["size", "start"].contains(&key.as_str());
                    if let Some(kept) =
                        old.get(key).filter(|it| has_one_form || it.is_array() == matches!(kind, Kind::Numbers))
                    {
                        new[key] = kept.clone();
                    }
                }
                *value = new;
            }
        }
    });
    menu.response
}

fn ways_to_vary(ui: &mut Ui, choices: &Choices, key: &str, each: &Kind, value: &mut Json) {
    let mut parts = value.as_object().cloned().unwrap_or_else(|| Map::from_iter([("value".to_owned(), value.clone())]));
    let first_of_palette = parts.get("palette").and_then(|it| it.get(0));
    let picked = parts.get("value").or(parts.get("min")).or(first_of_palette).cloned().unwrap_or_else(|| each.blank());
    let is_a_particles = !["rate", "strength", "pull", "lift", "coefficient"].contains(&key);
    let one = each.blank();
    let none = if matches!(each, Kind::Color) { json!("#00000000") } else { json!(0) };
    let parameter = choices.scene.parameters.keys().next();
    let [least, most] = [0.5, 1.5].map(|factor| picked.as_f64().map_or(picked.clone(), |it| number(it * factor)));
    let [least, most] = if picked.as_f64() < Some(0.0) { [most, least] } else { [least, most] };
    let ways = [
        ("The same for all", json!({ "value": picked }), true),
        ("From a range", json!({ "min": least, "max": most }), is_a_particles),
        ("From a palette", json!({ "palette": [picked, picked] }), is_a_particles),
        (
            "Over life",
            json!({ "over_life": [one, none] }),
            is_a_particles && !["speed", "lifetime", "arrive", "release"].contains(&key),
        ),
        ("By speed", json!({ "by_speed": [none, one], "speeds": [0, 5] }), ["size", "color"].contains(&key)),
        ("Over time", json!({ "over_time": [one, none], "times": [0, 2] }), !["arrive", "release"].contains(&key)),
        ("By a parameter", json!({ "parameter": parameter }), parameter.is_some()),
    ];
    for (_, added, _) in ways.into_iter().filter(|(name, _, is_allowed)| *is_allowed && ui.button(*name).clicked()) {
        let added = added.as_object().cloned().unwrap_or_default();
        let is_pick = added.keys().any(|key| PICKS.contains(&key.as_str()));
        parts.retain(|key, _| !(is_pick && PICKS.contains(&key.as_str())));
        added.into_iter().for_each(|(key, part)| _ = parts.entry(key).or_insert(part));
        *value = simplest(parts.clone(), each);
    }
}

/// A `value` alone is a constant, and a table with no parts is 1.
fn simplest(parts: Map<String, Json>, each: &Kind) -> Json {
    match parts.get("value") {
        Some(only) if parts.len() == 1 => only.clone(),
        _ if parts.is_empty() => each.blank(),
        _ => parts.into(),
    }
}

fn varying(ui: &mut Ui, choices: &mut Choices, each: &Kind, parts: &mut Map<String, Json>) {
    let had_parts = !parts.is_empty();
    let palette = Kind::List(Box::new(each.clone()));
    let weights = Kind::List(Box::new(Kind::Number { is_whole: false }));
    for (key, kind) in PICKS.into_iter().zip([each, each, each, &palette, &weights]) {
        let standing = if key == "weights" { Standing::Removable } else { Standing::Required };
        if parts.get_mut(key).is_some_and(|part| row(ui, choices, key, "", kind, part, standing)) {
            parts.shift_remove(key);
        }
    }
    if parts
        .get_mut("parameter")
        .is_some_and(|name| row(ui, choices, "parameter", "", &Kind::ParameterName, name, Standing::Removable))
    {
        parts.shift_remove("parameter");
    }
    for names in
        [OVER_LIFE, BY_SPEED, OVER_TIME].into_iter().filter(|names| parts.contains_key(names[0])).collect::<Vec<_>>()
    {
        let heading = ui.horizontal(|ui| {
            ui.strong(names[0]);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.add(Button::new("×").frame(false)).clicked())
                .inner
        });
        curve::show(ui, each, parts, names);
        if heading.inner {
            parts.retain(|key, _| !names.contains(&key.as_str()));
        }
    }
    if had_parts && parts.is_empty() {
        parts.insert("value".to_owned(), each.blank());
    }
}
