//! A scene's emitters, forces, colliders and lights, as the document's values hold them.

use pavesa::Scene;
use serde_json::{Value as Json, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Emitter,
    Force,
    Collider,
    Light,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub list: List,
    pub index: usize,
}

impl List {
    pub const ALL: [Self; 4] = [Self::Emitter, Self::Force, Self::Collider, Self::Light];

    /// Its key in the file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Emitter => "emitter",
            Self::Force => "force",
            Self::Collider => "collider",
            Self::Light => "light",
        }
    }

    fn pointer(self) -> &'static str {
        match self {
            Self::Emitter => "/emitter",
            Self::Force => "/force",
            Self::Collider => "/collider",
            Self::Light => "/light/point",
        }
    }

    pub fn tables(self, values: &Json) -> &[Json] {
        one_or_several(values.pointer(self.pointer()).unwrap_or(&Json::Null))
    }

    pub fn tables_mut(self, values: &mut Json) -> &mut [Json] {
        values.pointer_mut(self.pointer()).map_or(&mut [], one_or_several_mut)
    }

    /// For adding or removing. It makes the list, if there is none.
    pub fn list_mut(self, values: &mut Json) -> Option<&mut Vec<Json>> {
        let entry = match self {
            Self::Light => values.as_object_mut()?.entry("light").or_insert(json!({})).as_object_mut()?.entry("point"),
            _ => values.as_object_mut()?.entry(self.name()),
        };
        Some(as_list(entry.or_insert(json!([]))))
    }

    pub fn length_in(self, scene: &Scene) -> usize {
        match self {
            Self::Emitter => scene.emitters.len(),
            Self::Force => scene.forces.len(),
            Self::Collider => scene.colliders.len(),
            Self::Light => scene.light.point.len(),
        }
    }

    pub fn items(self, length: usize) -> impl Iterator<Item = Item> {
        (0..length).map(move |index| Item { list: self, index })
    }
}

impl Item {
    pub fn all(values: &Json) -> impl Iterator<Item = Self> {
        List::ALL.into_iter().flat_map(|list| list.items(list.tables(values).len()))
    }

    pub fn table(self, values: &Json) -> Option<&Json> {
        self.list.tables(values).get(self.index).filter(|table| table.is_object())
    }

    pub fn table_mut(self, values: &mut Json) -> Option<&mut Json> {
        self.list.tables_mut(values).get_mut(self.index).filter(|table| table.is_object())
    }

    pub fn label(self, table: &Json) -> String {
        match (name_of(table), table["type"].as_str(), one_or_several(&table["emitters"])) {
            (Some(name), ..) => name.to_owned(),
            (None, Some(kind), [Json::String(emitter)]) => format!("{kind} on {emitter}"),
            (None, Some(kind), []) if table["emitters"].is_array() => format!("{kind} on nothing"),
            (None, Some(kind), _) => kind.to_owned(),
            (None, None, _) => format!("{} {}", self.list.name(), self.index + 1),
        }
    }
}

pub fn name_of(table: &Json) -> Option<&str> {
    table["name"].as_str().filter(|name| !name.is_empty())
}

/// What `emitters = [...]` calls it. One with no name goes by the empty one.
pub fn reference_to(table: &Json) -> &str {
    name_of(table).unwrap_or_default()
}

/// In a file, one item alone may stand for a list of one.
pub fn one_or_several(value: &Json) -> &[Json] {
    match value {
        Json::Null => &[],
        Json::Array(list) => list,
        alone => std::slice::from_ref(alone),
    }
}

pub fn one_or_several_mut(value: &mut Json) -> &mut [Json] {
    match value {
        Json::Array(list) => list,
        alone => std::slice::from_mut(alone),
    }
}

pub fn as_list(value: &mut Json) -> &mut Vec<Json> {
    if !value.is_array() {
        *value = json!([value.take()]);
    }
    value.as_array_mut().expect("it has just been made one")
}
