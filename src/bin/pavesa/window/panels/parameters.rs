//! A slider for each of the scene's parameters.

use egui::{Button, Key, Slider, SliderClamping, TextEdit, Ui};
use serde_json::{Map, Value as Json, json};

use super::values::{number, rounded};
use crate::window::items::one_or_several_mut;

pub fn show(ui: &mut Ui, parameters: &mut Map<String, Json>, new_name: &mut String) {
    parameters.retain(|name, value| {
        let heading = ui
            .horizontal(|ui| (ui.strong(name).id, ui.add(Button::new("×").frame(false)).on_hover_text("Remove this")));
        let (label, remove) = heading.inner;
        for (index, part) in one_or_several_mut(value).iter_mut().enumerate() {
            ui.push_id((name, index), |ui| slider(ui, part).labelled_by(label));
        }
        !remove.clicked()
    });
    ui.horizontal(|ui| {
        let field = ui.add(TextEdit::singleline(new_name).hint_text("A new parameter's name").desired_width(170.0));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.button("Add parameter").clicked() || is_entered {
            let typed = Some(std::mem::take(new_name).trim().to_owned()).filter(|name| !name.is_empty());
            let name = typed.unwrap_or_else(|| format!("amount{}", parameters.len() + 1));
            parameters.entry(name).or_insert(json!(1));
        }
    });
}

/// It reaches twice the value that it started with, and grows when that is passed.
fn slider(ui: &mut Ui, value: &mut Json) -> egui::Response {
    let mut shown = value.as_f64().unwrap_or(0.0);
    let id = ui.make_persistent_id("reach");
    let [least, most] = ui.data(|data| data.get_temp(id)).unwrap_or([0.0; 2]);
    let is_within = (least..=most).contains(&shown) && most > least;
    let reach = if shown == 0.0 { 1.0 } else { 2.0 * shown.abs() };
    let [least, most] = if is_within { [least, most] } else { [if shown < 0.0 { -reach } else { 0.0 }, reach] };
    ui.data_mut(|data| data.insert_temp(id, [least, most]));

    ui.spacing_mut().slider_width = 240.0;
    let slider = Slider::new(&mut shown, least..=most).clamping(SliderClamping::Never);
    let response = ui.add(slider.custom_formatter(|value, _| number(value).to_string()));
    if response.changed() && shown.is_finite() && Some(shown) != value.as_f64() {
        *value = if response.dragged() { rounded(shown as f32) } else { number(shown) };
    }
    response
}
