//! Which of an item's keys a move, a turn or a scaling changes.

use pavesa::{
    Scene,
    glam::{Quat, Vec3},
    scene::{Collider, Emitter, Force, MeshSource, Solid},
};
use serde_json::{Value as Json, json};

use super::{
    values::{number, rounded},
    wires::{from_degrees, to_degrees},
};
use crate::window::items::{Item, List, one_or_several_mut};

pub const PLACES: [&str; 3] = ["position", "center", "point"];
const DIRECTIONS: [&str; 4] = ["normal", "axis", "acceleration", "velocity"];
const LENGTHS: [&str; 5] = ["radius", "width", "height", "size", "scale"];

#[derive(Clone, Copy)]
pub enum Change {
    Move(Vec3),
    Turn(Quat),
    /// Along its own axes.
    Scale(Vec3),
}

/// The keys that place and size an item, with their defaults filled in.
pub struct Subject {
    list: List,
    keys: Json,
    /// An emitter's shape, or else the same.
    body: Json,
}

impl Subject {
    pub fn new(scene: &Scene, item: Item) -> Option<Self> {
        // A mesh with no `size` has its own.
        let measured = |mut body: Json, mesh: Option<&MeshSource>| {
            if let Some(mesh) = mesh.filter(|_| body["size"].is_null()) {
                body["size"] = json!(mesh.mesh().frame(None).1);
            }
            body
        };
        let (keys, shape) = match item.list {
            List::Emitter => {
                let Emitter { position, rotation, shape, .. } = scene.emitters.get(item.index)?;
                (json!({ "position": position, "rotation": rotation }), Some(measured(json!(shape), shape.mesh())))
            }
            List::Force => {
                let Force { kind, .. } = scene.forces.get(item.index)?;
                (json!(kind), None)
            }
            List::Collider => {
                let Collider { solid, .. } = scene.colliders.get(item.index)?;
                (measured(json!(solid), if let Solid::Mesh { mesh, .. } = solid { Some(mesh) } else { None }), None)
            }
            List::Light => (json!(scene.light.point.get(item.index)?), None),
        };
        Some(Self { list: item.list, body: shape.unwrap_or_else(|| keys.clone()), keys })
    }

    /// Those of a capsule, or of a line that an emitter's particles are born on.
    fn ends(keys: &Json) -> Option<[Vec3; 2]> {
        Some([vector(&keys["start"])?, vector(&keys["end"])?])
    }

    pub fn can_move(&self) -> bool {
        PLACES.iter().chain(&["end"]).any(|key| self.keys[key].is_array())
    }

    pub fn can_turn(&self) -> bool {
        DIRECTIONS.iter().chain(&["rotation", "end"]).any(|key| self.keys[key].is_array())
    }

    pub fn can_scale(&self) -> bool {
        LENGTHS.iter().chain(&["end"]).any(|key| !self.body[key].is_null())
    }

    pub fn has_three_sides(&self) -> bool {
        self.body["size"].is_array()
    }

    /// `table` is the item's in the file. Lengths are rounded to about a thousandth of `view_height`.
    pub fn changed(&self, table: &Json, change: Change, view_height: f32) -> Json {
        let grain = 10f64.powf(f64::from(view_height / 500.0).log10().floor());
        let in_steps =
            |vector: Vec3, step: f64| vector.as_dvec3().to_array().map(|part| number((part / step).round() * step));
        // A part that has not changed keeps all its digits.
        let moved = |before: Vec3, after: Vec3| {
            let shift = in_steps(after - before, grain).map(|part| part.as_f64().unwrap_or(0.0) as f32);
            Json::from_iter((0..3).map(|axis| match shift[axis] {
                0.0 => number(before[axis].into()),
                _ => in_steps(after, grain)[axis].clone(),
            }))
        };
        let set_ends = |table: &mut Json, keys: &Json, change: &dyn Fn(Vec3, Vec3) -> Vec3| {
            let Some([start, end]) = Self::ends(keys) else { return };
            let start_key = if table["start"].is_number() || table["from"].is_array() { "from" } else { "start" };
            for (key, point) in [(start_key, start), ("end", end)] {
                table[key] = moved(point, change(point, start.midpoint(end)));
            }
        };

        let mut table = table.clone();
        match change {
            Change::Move(shift) => {
                let waypoints = table.get_mut("path").map_or(&mut [][..], one_or_several_mut);
                for waypoint in waypoints.iter_mut().filter(|it| it.is_object()) {
                    let before = vector(&waypoint["position"]).unwrap_or_default();
                    waypoint["position"] = moved(before, before + shift);
                }
                // A path stands in for its place.
                if waypoints.is_empty() {
                    for (key, before) in vectors(&self.keys, &PLACES) {
                        table[key] = moved(before, before + shift);
                    }
                    set_ends(&mut table, &self.keys, &|point, _| point + shift);
                }
            }
            Change::Turn(turn) => {
                for (key, degrees) in vectors(&self.keys, &["rotation"]) {
                    table[key] = in_steps(to_degrees(turn * from_degrees(degrees)), 0.1).into();
                }
                for (key, direction) in vectors(&self.keys, &DIRECTIONS) {
                    table[key] = in_steps(turn * direction, 1e-3).into();
                }
                set_ends(&mut table, &self.keys, &|point, middle| middle + turn * (point - middle));
            }
            Change::Scale(factors) => {
                let body = if self.list == List::Emitter { &mut table["shape"] } else { &mut table };
                if !body.is_object() {
                    return table;
                }
                for key in LENGTHS {
                    if let Some(sides) = vector(&self.body[key]) {
                        body[key] = (sides * factors).to_array().map(rounded).into();
                    } else if let Some(length) = self.body[key].as_f64().filter(|&length| length > 0.0) {
                        body[key] = rounded(length as f32 * factors.x);
                    }
                }
                set_ends(body, &self.body, &|point, middle| middle + (point - middle) * factors.x);
            }
        }
        table
    }
}

fn vector(value: &Json) -> Option<Vec3> {
    serde::Deserialize::deserialize(value).ok()
}

fn vectors<'a>(table: &'a Json, keys: &'a [&'a str]) -> impl Iterator<Item = (&'a str, Vec3)> {
    keys.iter().filter_map(|&key| Some((key, vector(&table[key])?)))
}
