//! Adds, copies, renames, reorders, removes, mutes and solos items. Each change to the document is one undo.

use pavesa::Scene;
use serde_json::{Value as Json, json};

use super::{
    document::values_of,
    items::{Item, List, name_of, reference_to},
    references::{is_taken, links_of, mend, unused_name},
    starters::Starter,
    workspace::{Request, Workspace},
};

impl Workspace {
    /// Changes the list in one commit and the references in another, so that each comment stays with its own table.
    fn rearrange(&mut self, list: List, change: impl FnOnce(&mut Vec<Json>), mend_references: impl FnOnce(&mut Json)) {
        self.commit(false);
        let Some(tables) = self.document.values.as_mut().and_then(|values| list.list_mut(values)) else { return };
        change(tables);
        self.document.commit(true);
        if let Some(values) = &mut self.document.values {
            mend_references(values);
        }
        self.document.commit(false);
        self.refresh();
    }

    fn table_of(&self, item: Item) -> Option<Json> {
        item.table(self.document.values.as_ref()?).cloned()
    }

    fn length_of(&self, list: List) -> usize {
        self.document.values.as_ref().map_or(0, |values| list.tables(values).len())
    }

    fn unused_name(&self, list: List, wanted: &str) -> String {
        unused_name(self.document.values.as_ref().unwrap_or(&Json::Null), list, wanted)
    }

    pub fn add(&mut self, list: List, table: Json) {
        self.selected = Some(Item { list, index: self.length_of(list) });
        self.rearrange(list, |tables| tables.push(table), |_| {});
    }

    /// Its emitter, and the forces that are for that alone.
    pub fn add_starter(&mut self, starter: Starter) {
        const FIRST_SIGHT: f64 = 0.2;

        let values = values_of(starter.source).expect("a starter is TOML");
        let name = self.unused_name(List::Emitter, starter.name);
        let mut emitter = values["emitter"][0].clone();
        emitter["name"] = json!(name);
        let add_forces = |scene: &mut Json| {
            for mut force in List::Force.tables(&values).iter().cloned() {
                force["emitters"] = json!([name]);
                List::Force.list_mut(scene).into_iter().for_each(|forces| forces.push(force.take()));
            }
        };
        self.selected = Some(Item { list: List::Emitter, index: self.length_of(List::Emitter) });
        self.rearrange(List::Emitter, |tables| tables.push(emitter), add_forces);
        // A burst is long over by now, and nothing would seem to have been added.
        if values["emitter"][0].get("bursts").is_some() {
            self.requests.push(Request::Seek(FIRST_SIGHT));
        }
    }

    /// The copy has the same parents, forces and colliders.
    pub fn duplicate(&mut self, item: Item) {
        let Some(mut copy) = self.table_of(item) else { return };
        let names = name_of(&copy).map(|old| (old.to_owned(), self.unused_name(item.list, old)));
        if let Some((_, new)) = &names {
            copy["name"] = json!(new);
        }
        self.renumber(item.list, |index| Some(index + usize::from(index > item.index)));
        self.selected = Some(Item { index: item.index + 1, ..item });
        self.rearrange(
            item.list,
            |tables| tables.insert(item.index + 1, copy),
            |values| {
                if let Some((old, new)) = names.filter(|_| item.list == List::Emitter) {
                    mend(values, &old, Some(&new));
                }
            },
        );
    }

    pub fn remove(&mut self, item: Item) {
        let Some(table) = self.table_of(item) else { return };
        self.renumber(item.list, |index| (index != item.index).then(|| index - usize::from(index > item.index)));
        self.rearrange(
            item.list,
            |tables| drop(tables.remove(item.index)),
            |values| {
                if item.list == List::Emitter {
                    mend(values, reference_to(&table), None);
                }
            },
        );
    }

    /// By one place, up or down.
    pub fn reorder(&mut self, item: Item, by: isize) {
        let length = self.length_of(item.list);
        let Some(other) = item.index.checked_add_signed(by).filter(|&other| other.max(item.index) < length) else {
            return;
        };
        let swapped = |index| [(item.index, other), (other, item.index)].into_iter().find(|it| it.0 == index);
        self.renumber(item.list, |index| Some(swapped(index).map_or(index, |(_, new)| new)));
        self.rearrange(item.list, |tables| tables.swap(item.index, other), |_| {});
    }

    pub fn rename(&mut self, item: Item, wanted: &str) {
        let Some(table) = self.table_of(item) else { return };
        let wanted = wanted.trim();
        if wanted.is_empty() || name_of(&table) == Some(wanted) {
            return;
        }
        let new = self.unused_name(item.list, wanted);
        if self.document.values.as_ref().is_some_and(|values| is_taken(values, item.list, wanted)) {
            self.notice = Some(format!("There is a `{wanted}` already, so this is `{new}`."));
        }
        self.rearrange(
            item.list,
            |tables| tables[item.index]["name"] = json!(new),
            |values| {
                if item.list == List::Emitter {
                    mend(values, reference_to(&table), Some(&new));
                }
            },
        );
    }

    pub fn toggle_mute(&mut self, item: Item) {
        let table = self.document.values.as_mut().and_then(|values| item.table_mut(values)?.as_object_mut());
        let Some(table) = table else { return };
        if table.shift_remove("enabled") != Some(json!(false)) {
            table.insert("enabled".to_owned(), json!(false));
        }
        self.commit(false);
    }

    pub fn toggle_solo(&mut self, item: Item) {
        if self.soloed.extract_if(.., |other| *other == item).count() == 0 {
            self.soloed.push(item);
        }
        self.apply_overrides(Request::Edit);
    }

    /// Has the selection and the solos follow their items.
    fn renumber(&mut self, list: List, new_index: impl Fn(usize) -> Option<usize>) {
        let moved = |item: Item| {
            if item.list == list { new_index(item.index).map(|index| Item { list, index }) } else { Some(item) }
        };
        self.selected = self.selected.and_then(moved);
        self.soloed = self.soloed.iter().copied().filter_map(moved).collect();
    }
}

/// Turns off the rest of each list that has a solo. A soloed emitter's ancestors must run on, so they are only hidden.
pub fn apply_solos(scene: &mut Scene, soloed: &[Item]) {
    let is_left_out = |list, index| soloed.iter().any(|it| it.list == list) && !soloed.contains(&Item { list, index });
    for (index, force) in scene.forces.iter_mut().enumerate() {
        force.animation.enabled &= !is_left_out(List::Force, index);
    }
    for (index, collider) in scene.colliders.iter_mut().enumerate() {
        collider.animation.enabled &= !is_left_out(List::Collider, index);
    }
    for (index, light) in scene.light.point.iter_mut().enumerate() {
        light.enabled &= !is_left_out(List::Light, index);
    }

    let mut needed: Vec<usize> =
        (0..scene.emitters.len()).filter(|&index| !is_left_out(List::Emitter, index)).collect();
    let mut next = 0;
    while let Some(&child) = needed.get(next).filter(|_| needed.len() < scene.emitters.len()) {
        for (index, emitter) in scene.emitters.iter().enumerate() {
            let mut links = links_of(emitter);
            if links.any(|link| link.emitter == scene.emitters[child].name) && !needed.contains(&index) {
                needed.push(index);
            }
        }
        next += 1;
    }
    for (index, emitter) in
        scene.emitters.iter_mut().enumerate().filter(|(index, _)| is_left_out(List::Emitter, *index))
    {
        emitter.enabled &= needed.contains(&index);
        // A liquid's size may be its spacing.
        if emitter.enabled && emitter.liquid.is_none() {
            emitter.size = 0.0.into();
            emitter.trail = None;
            emitter.light = None;
        }
    }
}
