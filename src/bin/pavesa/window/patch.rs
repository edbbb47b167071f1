//! Carries changed values back into TOML, and leaves its comments, order and layout as they were.

use serde_json::{Map, Value as Json};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, TomlError, Value};

/// `text` has the values `old`. The result has `new`.
pub fn patch(text: &str, old: &Json, new: &Json) -> Result<String, TomlError> {
    // The comments at the top, down to a blank line, belong to the file and not to its first key.
    let lines = text.split_inclusive('\n').take_while(|line| line.trim().is_empty() || line.trim().starts_with('#'));
    let ends = lines.scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()) + line.len(), line)));
    let (heading, body) = text.split_at(ends.filter(|(_, line)| line.trim().is_empty()).last().map_or(0, |it| it.0));
    let mut document: DocumentMut = body.parse()?;
    if let (Json::Object(old), Json::Object(new)) = (old, new) {
        for (key, value) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
            document.insert(key, as_section(value));
        }
        patch_table(document.as_table_mut(), old, new);
    }
    let patched = format!("{heading}{document}");
    Ok(if text.contains("\r\n") { patched.replace("\r\n", "\n").replace('\n', "\r\n") } else { patched })
}

fn patch_table(table: &mut dyn TableLike, old: &Map<String, Json>, new: &Map<String, Json>) {
    old.keys().filter(|key| !new.contains_key(*key)).for_each(|key| drop(table.remove(key)));
    for (key, value) in new {
        match (table.get_mut(key), old.get(key)) {
            (Some(item), Some(before)) if before != value => patch_item(item, before, value),
            (Some(_), _) => {}
            (None, _) => drop(table.insert(key, Item::Value(as_value(value)))),
        }
    }
}

fn patch_item(item: &mut Item, old: &Json, new: &Json) {
    match (&mut *item, old, new) {
        (Item::Value(value), ..) => patch_value(value, old, new),
        (Item::Table(table), Json::Object(old), Json::Object(new)) => patch_table(table, old, new),
        (Item::ArrayOfTables(tables), Json::Array(old), Json::Array(new)) => {
            let mut list: Vec<Table> = std::mem::take(tables).into_iter().collect();
            let patch = |table: &mut Table, old: &Json, new: &Json| {
                old.as_object().zip(new.as_object()).into_iter().for_each(|(old, new)| patch_table(table, old, new));
            };
            if let Some([one, other]) = swapped_pair(old, new) {
                let [first, second] = [one, other].map(|index| list[index].position());
                list.swap(one, other);
                place(&mut list[one], first);
                place(&mut list[other], second);
                // Only the first heading of a file has no blank line above it.
                space_out(&mut list[other]);
            } else {
                patch_list(&mut list, old, new, patch, as_table);
            }
            // A new one comes after every heading of the one before, or it would take those that follow it.
            let mut latest = list.iter().find_map(Table::position);
            for table in &mut list {
                if table.position().is_none() {
                    table.set_position(latest);
                }
                latest = last_position(table);
            }
            tables.extend(list);
        }
        _ => *item = Item::Value(as_value(new)),
    }
}

/// If two items have changed places, and that is all.
fn swapped_pair(old: &[Json], new: &[Json]) -> Option<[usize; 2]> {
    let changed: Vec<usize> = (0..old.len()).filter(|&index| new.get(index) != Some(&old[index])).collect();
    let [one, other] = changed.try_into().ok().filter(|_| old.len() == new.len())?;
    (old[one] == new[other] && old[other] == new[one]).then_some([one, other])
}

/// Puts a table, and those within it, at one place in the file.
fn place(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => place(inner, position),
            Item::ArrayOfTables(inner) => inner.iter_mut().for_each(|inner| place(inner, position)),
            _ => {}
        }
    }
}

fn space_out(table: &mut Table) {
    let above = table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
    let spaced = format!("\n{}", above.trim_start_matches(['\r', '\n']));
    table.decor_mut().set_prefix(spaced);
}

fn last_position(table: &Table) -> Option<isize> {
    let nested = table
        .iter()
        .flat_map(|(_, item)| item.as_table().into_iter().chain(item.as_array_of_tables().into_iter().flatten()));
    nested.filter_map(last_position).chain(table.position()).max()
}

fn patch_value(value: &mut Value, old: &Json, new: &Json) {
    match (&mut *value, old, new) {
        _ if old == new => {}
        (Value::InlineTable(table), Json::Object(old), Json::Object(new)) => {
            patch_table(table, old, new);
            if !old.keys().eq(new.keys()) && !table.to_string().contains('\n') {
                table.fmt();
            }
        }
        (Value::Array(array), Json::Array(old), Json::Array(new)) => {
            let mut list = array.iter().cloned().collect::<Vec<_>>();
            let is_one_line = !array.to_string().contains('\n');
            let indent = list.last().and_then(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n'));
            let prefix = indent.map_or(" ".to_owned(), |(_, indent)| format!("\n{indent}"));
            patch_list(&mut list, old, new, patch_value, |new| as_value(new).decorated(prefix.as_str(), ""));
            array.clear();
            list.into_iter().for_each(|each| array.push_formatted(each));
            if is_one_line && old.len() != new.len() {
                array.fmt();
            }
        }
        _ => {
            let decor = value.decor().clone();
            *value = as_value(new);
            *value.decor_mut() = decor;
        }
    }
}

/// What is the same at either end stays, so that removing one item moves no other's comments.
fn patch_list<T>(
    list: &mut Vec<T>,
    old: &[Json],
    new: &[Json],
    patch: impl Fn(&mut T, &Json, &Json),
    make: impl Fn(&Json) -> T,
) {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let old = &old[start..old.len() - end];
    let new = &new[start..new.len() - end];
    list[start..].iter_mut().zip(old.iter().zip(new)).for_each(|(item, (old, new))| patch(item, old, new));
    let shared = old.len().min(new.len());
    list.splice(start + shared..start + old.len(), new[shared..].iter().map(make));
}

/// At the top of a file, tables get headings.
fn as_section(value: &Json) -> Item {
    match value {
        Json::Object(_) => Item::Table(as_table(value)),
        Json::Array(list) if list.iter().all(Json::is_object) => {
            Item::ArrayOfTables(list.iter().map(as_table).collect::<ArrayOfTables>())
        }
        _ => Item::Value(as_value(value)),
    }
}

fn as_table(value: &Json) -> Table {
    value.as_object().into_iter().flatten().map(|(key, value)| (key, as_value(value))).collect()
}

fn as_value(value: &Json) -> Value {
    match value {
        Json::Null => InlineTable::new().into(),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or(0.0).into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(list) => list.iter().map(as_value).collect::<Array>().into(),
        Json::Object(table) => table.iter().map(|(key, value)| (key, as_value(value))).collect::<InlineTable>().into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn patched(text: &str, change: impl FnOnce(&mut Json)) -> String {
        let old: Json = toml::from_str(text).unwrap();
        let mut new = old.clone();
        change(&mut new);
        let result = patch(text, &old, &new).unwrap();
        assert_eq!(toml::from_str::<Json>(&result).unwrap(), new, "{result}");
        result
    }

    const TEXT: &str = "# Top.\nseed = 0x10\n\n# Rain.\n[[emitter]]\nrate = 1_000  # fast\nspeed = { min = 1, max = 2 }
color.over_life = ['#fff', '#000']\n\n[[force]]\ntype = 'drag'\n\n# Snow.\n[[emitter]]\nsize = 2.50\n";

    #[test]
    fn only_what_changed_is_rewritten() {
        for newline in ["\n", "\r\n"] {
            let text = TEXT.replace('\n', newline);
            let result = patched(&text, |scene| {
                scene["emitter"][0]["rate"] = json!(20);
                scene["emitter"][0]["speed"]["max"] = json!(2.5);
            });
            assert_eq!(result, text.replace("1_000", "20").replace("max = 2", "max = 2.5"));
        }
    }

    #[test]
    fn a_removed_table_takes_only_its_own_comment() {
        let result = patched(TEXT, |scene| drop(scene["emitter"].as_array_mut().unwrap().remove(0)));
        assert!(
            result.contains("# Snow.\n[[emitter]]\nsize = 2.50")
                && result.contains("# Top.")
                && !result.contains("Rain")
        );
    }

    #[test]
    fn the_heading_stays_on_top_and_nested_tables_stay_with_their_owner() {
        let text =
            "#:schema a.json\n\n[[emitter]]\n[[emitter.bursts]]\n[emitter.shape]\ntype = 'ball'\n[[emitter.bursts]]\n";
        let added = patched(text, |scene| {
            scene["emitter"].as_array_mut().unwrap().push(json!({ "rate": 1 }));
            scene["seed"] = json!(5);
        });
        let removed = patched(&added, |scene| drop(scene["emitter"].as_array_mut().unwrap().remove(0)));
        assert!(removed.starts_with("#:schema a.json\n\nseed = 5"), "{removed}");
    }

    #[test]
    fn new_keys_and_tables_go_where_they_belong_and_text_stays_text() {
        let result = patched(TEXT, |scene| {
            scene["prewarm"] = json!(2);
            scene["post"] = json!({ "bloom": 0.5 });
            scene["collider"] = json!([{ "type": "plane" }]);
            scene["emitter"][0]["color"] = json!("#f00");
            scene["emitter"]
                .as_array_mut()
                .unwrap()
                .push(json!({ "name": "a\"\n[[force]]'''", "shape": { "type": "ball" } }));
        });
        assert!(result.contains("[post]\nbloom = 0.5") && result.contains("[[collider]]"), "{result}");
        assert!(result.contains("shape = { type = \"ball\" }") && result.contains("rate = 1_000  # fast"), "{result}");
    }
}
