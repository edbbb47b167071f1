//! Which keys are worth offering beside those that a table has, and what each starts as. A click should give a good scene.

use pavesa::scene::Emitter;
use serde_json::{Map, Value as Json, json};

use super::{choices::Choices, reshape::PLACES, schema::Field, values::number};
use crate::window::references::{LINKS, links_of};

type Table = Map<String, Json>;

/// Whether it has a row even though it has no default.
pub fn is_vital(field: &Field) -> bool {
    ["position", "release", "path", "focus", "size"].contains(&field.key.as_str())
}

pub fn is_offered(field: &Field, table: &Table, choices: &Choices) -> bool {
    match field.key.as_str() {
        "path_loop" | "path_smooth" | "path_ease" => table.contains_key("path"),
        key if LINKS.contains(&key) => possible_child(choices).is_some(),
        _ => stand_in(field, table).is_none(),
    }
}

/// Why it does nothing, if so.
pub fn stand_in(field: &Field, table: &Table) -> Option<&'static str> {
    let is_replaced = PLACES.contains(&field.key.as_str()) && table.contains_key("path");
    is_replaced.then_some("The path is used in place of this.")
}

/// One that is not the selected emitter, and has no children that could lead back to it.
fn possible_child<'a>(choices: &Choices<'a>) -> Option<&'a Emitter> {
    choices.other_emitters().find(|emitter| links_of(emitter).next().is_none())
}

pub fn first_value(field: &Field, table: &Table, choices: &Choices) -> Json {
    let blank = field.default.clone().unwrap_or_else(|| field.kind.blank());
    match field.key.as_str() {
        "rate" => json!(100),
        "bursts" => json!([{ "count": 100 }]),
        "path" => {
            let mut waypoint = blank[0].clone();
            waypoint["time"] = json!(0);
            waypoint["position"] = PLACES.iter().find_map(|key| table.get(*key)).cloned().unwrap_or(json!([0, 0, 0]));
            json!([waypoint])
        }
        key if LINKS.contains(&key) => json!([{ "emitter": possible_child(choices).map(|child| &child.name) }]),
        _ => blank,
    }
}

/// A waypoint or a burst comes a second after the last.
pub fn next_item(last: &Json) -> Json {
    let mut next = last.clone();
    if let Some(time) = last["time"].as_f64() {
        next["time"] = number(time + 1.0);
    }
    next
}

/// Two of the built-in sprites are sheets, and need a flipbook that would cut up any other.
pub fn follow_sprite(before: Option<&Json>, emitter: &mut Table) {
    let is_sheet = |sprite: Option<&Json>| sprite.is_some_and(|name| name == "smoke" || name == "flame");
    match (is_sheet(before), is_sheet(emitter.get("sprite"))) {
        (false, true) => drop(emitter.insert("flipbook".to_owned(), json!({ "columns": 4, "rows": 4 }))),
        (true, false) => drop(emitter.shift_remove("flipbook")),
        _ => {}
    }
}
