//! Controls for the values that fit on one line. Each leaves its value exactly as it was until the user changes it.

use egui::{ComboBox, DragValue, Response, TextEdit, Ui};
use pavesa::scene::Color;
use serde_json::{Value as Json, json};

use super::schema::Kind;

/// As short as an `f32` allows, and whole if it can be.
pub fn number(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return json!(value as i64);
    }
    json!((value as f32).to_string().parse::<f64>().unwrap_or(value))
}

/// To four significant figures, for values that come from a pointer's place.
pub fn rounded(value: f32) -> Json {
    number(format!("{value:.3e}").parse().unwrap_or(0.0))
}

/// `None` if this kind needs lines of its own.
pub fn control(ui: &mut Ui, kind: &Kind, value: &mut Json) -> Option<Response> {
    Some(match (kind, &mut *value) {
        (Kind::Flag, Json::Bool(flag)) => ui.checkbox(flag, ""),
        (Kind::Number { is_whole }, _) => drag(ui, value, *is_whole, false),
        (Kind::Numbers | Kind::Direction, Json::Array(list)) => {
            let mut first =
                list.iter_mut().map(|each| drag(ui, each, false, true)).collect::<Vec<_>>().into_iter().next();
            if matches!(kind, Kind::Direction) && ui.small_button("out").on_hover_text("Outward").clicked() {
                *value = json!("outward");
            }
            first.take()?
        }
        (Kind::Numbers, _) => drag(ui, value, false, true),
        (Kind::Direction, _) => {
            let response = ui.button("outward").on_hover_text("Click to give a vector");
            if response.clicked() {
                *value = kind.blank();
            }
            response
        }
        (Kind::Text, Json::String(text)) => ui.add(TextEdit::singleline(text).desired_width(150.0)),
        (Kind::Color, _) => color(ui, value),
        (Kind::Choice(names), Json::String(chosen)) => {
            let menu = ComboBox::from_id_salt(ui.next_auto_id()).selected_text(chosen.as_str()).height(320.0);
            let shown = menu.truncate().show_ui(ui, |ui| {
                for (name, help) in names {
                    ui.selectable_value(chosen, name.clone(), name).on_hover_text(help);
                }
            });
            shown.response
        }
        _ => return None,
    })
}

/// It moves by a share of its size, so that one control suits 0.001 and 100,000, and a drag does not overshoot zero.
fn drag(ui: &mut Ui, value: &mut Json, is_whole: bool, passes_zero: bool) -> Response {
    let mut shown = value.as_f64().unwrap_or(0.0);
    let least_speed = if is_whole {
        0.1
    } else if passes_zero || shown == 0.0 {
        0.02
    } else {
        1e-5
    };
    let speed = (shown.abs() * 0.01).max(least_speed);
    let mut field = DragValue::new(&mut shown).speed(speed);
    field = field.custom_formatter(|value, _| number(value).to_string());
    if is_whole {
        field = field.range(0.0..=f64::INFINITY).max_decimals(0).clamp_existing_to_range(false);
    }
    let response = ui.add(field);
    if response.changed() && shown.is_finite() && Some(shown) != value.as_f64() {
        *value = if response.dragged() && !is_whole {
            rounded(shown as f32)
        } else {
            number(if is_whole { shown.round() } else { shown })
        };
    }
    response
}

pub fn color_of(value: &Json) -> Color {
    serde::Deserialize::deserialize(value).unwrap_or(Color::WHITE)
}

/// As text where `like` is and text can hold it.
pub fn color_as(color: Color, like: &Json) -> Json {
    let channels = if color.0.w == 1.0 { 3 } else { 4 };
    if like.is_string() && color.0.max_element() <= 1.0 {
        return json!(
            color.to_srgb_bytes()[..channels].iter().fold("#".to_owned(), |text, it| format!("{text}{it:02x}"))
        );
    }
    color.0.to_array()[..channels].iter().map(|&channel| rounded(channel)).collect()
}

/// A picker, then how many times brighter than the picker can show, and then alpha.
fn color(ui: &mut Ui, value: &mut Json) -> Response {
    let Color(given) = color_of(value);
    let mut gain = given.truncate().max_element().max(1.0);
    let mut alpha = given.w;
    let mut hue = (given.truncate() / gain).to_array();
    let picker = ui.color_edit_button_rgb(&mut hue);
    let gain_field = DragValue::new(&mut gain).range(1.0..=60_000.0).speed(0.03).prefix("×").max_decimals(2);
    let brighter =
        ui.add(gain_field.clamp_existing_to_range(false)).on_hover_text("Brightness, for light that passes white");
    let alpha_field = DragValue::new(&mut alpha).range(0.0..=1.0).speed(0.005).prefix("a ").max_decimals(3);
    let faded = ui.add(alpha_field.clamp_existing_to_range(false)).on_hover_text("Alpha");
    if picker.changed() || brighter.changed() || faded.changed() {
        *value = color_as(Color((pavesa::glam::Vec3::from(hue) * gain).extend(alpha)), value);
    }
    picker
}
