//! Keeps the names by which forces, colliders and parents know an emitter in step with it.

use pavesa::scene::{Emitter, SubEmitter};
use serde_json::{Value as Json, json};

use super::items::{List, as_list, one_or_several, reference_to};

pub const LINKS: [&str; 3] = ["on_death", "on_collision", "while_alive"];

pub fn links_of(emitter: &Emitter) -> impl Iterator<Item = &SubEmitter> {
    [&emitter.on_death, &emitter.on_collision, &emitter.while_alive].into_iter().flatten()
}

/// `wanted`, with a number after it if another in the list has that name.
pub fn unused_name(values: &Json, list: List, wanted: &str) -> String {
    let stem = wanted.rsplit_once(' ').filter(|(_, last)| last.parse::<u32>().is_ok()).map_or(wanted, |(stem, _)| stem);
    let mut candidates = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
    candidates.find(|name| !is_taken(values, list, name)).expect("the numbers never end")
}

pub fn is_taken(values: &Json, list: List, name: &str) -> bool {
    list.tables(values).iter().any(|table| reference_to(table) == name)
}

/// Call it once the emitters have changed. All that named `old` then names `new` as well, if there is one, and names `old`
/// only if some emitter still has that name.
pub fn mend(values: &mut Json, old: &str, new: Option<&str>) {
    let old_stays = is_taken(values, List::Emitter, old);
    let names: Vec<&str> = old_stays.then_some(old).into_iter().chain(new).collect();
    for list in [List::Force, List::Collider] {
        for table in list.tables_mut(values) {
            let Some(named) = table.get_mut("emitters") else { continue };
            replace_each(named, |name| (name == old).then(|| names.iter().map(|name| json!(name)).collect()));
        }
    }
    for table in List::Emitter.tables_mut(values).iter_mut().filter_map(Json::as_object_mut) {
        for key in LINKS {
            let Some(links) = table.get_mut(key) else { continue };
            replace_each(links, |link| {
                let renamed = |name: &&str| {
                    let mut link = link.clone();
                    link["emitter"] = json!(name);
                    link
                };
                (link["emitter"] == old).then(|| names.iter().map(renamed).collect())
            });
            if *links == json!([]) {
                table.shift_remove(key);
            }
        }
    }
}

/// One item that stood alone stays so, where it can.
fn replace_each(value: &mut Json, replacements: impl Fn(&Json) -> Option<Vec<Json>>) {
    let each = one_or_several(value).iter().flat_map(|item| replacements(item).unwrap_or_else(|| vec![item.clone()]));
    let mut replaced: Vec<Json> = each.collect();
    if replaced.len() == 1 && !value.is_array() {
        *value = replaced.remove(0);
    } else {
        *as_list(value) = replaced;
    }
}
