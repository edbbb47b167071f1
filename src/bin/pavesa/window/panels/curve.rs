//! The editor for a curve of numbers, or a gradient of colours.

use egui::{Color32, DragValue, Mesh, Rect, Sense, Shape, Stroke, Ui, lerp, pos2, remap_clamp, vec2};
use pavesa::scene::Color;
use serde_json::{Map, Value as Json};

use super::{
    ACCENT,
    schema::Kind,
    values::{color_as, color_of, control, rounded},
};

/// The keys of a table that hold a curve's values and their places.
pub const OVER_LIFE: [&str; 2] = ["over_life", "at"];
pub const BY_SPEED: [&str; 2] = ["by_speed", "speeds"];
pub const OVER_TIME: [&str; 2] = ["over_time", "times"];

struct Curve {
    keys: Vec<Json>,
    places: Vec<f32>,
}

/// It holds still during a drag, or the picture would slide from under the pointer.
#[derive(Clone, Copy, Default)]
struct Handling {
    chosen: usize,
    scale: Option<Rect>,
}

pub fn show(ui: &mut Ui, kind: &Kind, table: &mut Map<String, Json>, [keys_name, places_name]: [&str; 2]) {
    let keys = table.get(keys_name).and_then(Json::as_array).cloned().unwrap_or_default();
    if keys.is_empty() {
        return;
    }
    let given: Vec<f32> =
        table.get(places_name).and_then(|it| serde::Deserialize::deserialize(it).ok()).unwrap_or_default();
    let spread = |keys: usize| {
        let first = given.first().copied().unwrap_or(0.0);
        let last = given.last().copied().unwrap_or(1.0);
        (0..keys).map(|key| lerp(first..=last, key as f32 / (keys - 1).max(1) as f32)).collect::<Vec<_>>()
    };
    let places = if given.len() == keys.len() { given.clone() } else { spread(keys.len()) };
    let mut curve = Curve { keys, places: places.clone() };

    let id = ui.scope_id().with(keys_name);
    let mut handling: Handling = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    handling.chosen = handling.chosen.min(curve.keys.len() - 1);
    let end = if keys_name == OVER_LIFE[0] { 1.0 } else { f32::MAX };
    curve.graph(ui, matches!(kind, Kind::Color), end, &mut handling);
    ui.horizontal(|ui| curve.chosen_key(ui, kind, end, &mut handling.chosen));
    ui.data_mut(|data| data.insert_temp(id, handling));

    if curve.places != places {
        table.insert(places_name.to_owned(), curve.places.into_iter().map(rounded).collect());
    }
    table[keys_name] = curve.keys.into();
}

impl Curve {
    fn height(&self, key: usize) -> f32 {
        self.keys[key].as_f64().unwrap_or(0.0) as f32
    }

    /// Keys stay in order.
    fn room_for(&self, key: usize, end: f32) -> std::ops::RangeInclusive<f32> {
        let before = key.checked_sub(1).map_or(0.0, |before| self.places[before]);
        before..=self.places.get(key + 1).copied().unwrap_or(end).max(before)
    }

    /// Adds a key that leaves the curve as it is, and returns its number.
    fn insert(&mut self, place: f32) -> usize {
        let index = self.places.partition_point(|&it| it <= place);
        let before = index.saturating_sub(1);
        let after = index.min(self.keys.len() - 1);
        let share = egui::emath::inverse_lerp(self.places[before]..=self.places[after], place).unwrap_or(0.0);
        let key = match &self.keys[before] {
            Json::Number(_) => rounded(lerp(self.height(before)..=self.height(after), share)),
            like => color_as(Color(color_of(like).0.lerp(color_of(&self.keys[after]).0, share)), like),
        };
        self.keys.insert(index, key);
        self.places.insert(index, place);
        index
    }

    fn graph(&mut self, ui: &mut Ui, is_color: bool, end: f32, handling: &mut Handling) {
        let size = vec2(ui.available_width(), if is_color { 30.0 } else { 64.0 });
        let (outer, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "curve"));
        let area = outer.shrink2(vec2(6.0, 6.0));
        let heights = (0..self.keys.len()).map(|key| self.height(key));
        let (low, high) = heights.fold((0.0f32, 1.0f32), |(low, high), it| (low.min(it), high.max(it)));
        let right = if end == 1.0 { 1.0 } else { self.places.iter().fold(1e-3, |a, &b| b.max(a)) };
        let scale = handling.scale.unwrap_or(Rect::from_min_max(pos2(0.0, low), pos2(right, high * 1.2)));
        handling.scale = response.dragged().then_some(scale);
        let point = |curve: &Self, key: usize| {
            let y = remap_clamp(curve.height(key), scale.y_range(), area.bottom()..=area.top());
            pos2(
                remap_clamp(curve.places[key], scale.x_range(), area.x_range()),
                if is_color { area.bottom() } else { y },
            )
        };

        if let Some(pointer) = response.interact_pointer_pos() {
            let place = remap_clamp(pointer.x, area.x_range(), scale.x_range());
            let pressed_at = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            if response.double_clicked() {
                handling.chosen = self.insert(place);
            } else if response.drag_started() || response.clicked() {
                let distance = |key: &usize| point(self, *key).distance(pressed_at);
                handling.chosen = (0..self.keys.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
            }
            if response.dragged() {
                let room = self.room_for(handling.chosen, end);
                self.places[handling.chosen] = place.clamp(*room.start(), *room.end());
                if !is_color {
                    self.keys[handling.chosen] =
                        rounded(remap_clamp(pointer.y, area.y_range(), scale.max.y..=scale.min.y));
                }
            }
        }
        response.on_hover_text("Drag a key. Double-click to add one");

        let painter = ui.painter_at(outer);
        let points = (0..self.keys.len()).map(|key| point(self, key)).collect::<Vec<_>>();
        painter.rect_filled(outer, 3.0, ui.visuals().extreme_bg_color);
        let ends = [pos2(area.left(), points[0].y), pos2(area.right(), points[points.len() - 1].y)];
        let line: Vec<_> = [ends[0]].into_iter().chain(points.iter().copied()).chain([ends[1]]).collect();
        if is_color {
            let mut mesh = Mesh::default();
            for (index, point) in (0u32..).zip(&line) {
                let color = shown(&self.keys[(index as usize).clamp(1, self.keys.len()) - 1]);
                [outer.top() + 3.0, point.y].into_iter().for_each(|y| mesh.colored_vertex(pos2(point.x, y), color));
                (2 * index..2 * index + 2).filter(|_| index > 0).for_each(|it| mesh.add_triangle(it - 2, it - 1, it));
            }
            painter.add(mesh);
        } else {
            painter.add(Shape::line(line, Stroke::new(1.5, ACCENT)));
        }
        for (key, &point) in points.iter().enumerate() {
            let fill = if key == handling.chosen { Color32::WHITE } else { Color32::DARK_GRAY };
            painter.circle(point, 4.0, fill, Stroke::new(1.0, Color32::LIGHT_GRAY));
        }
    }

    fn chosen_key(&mut self, ui: &mut Ui, kind: &Kind, end: f32, chosen: &mut usize) {
        control(ui, kind, &mut self.keys[*chosen]);
        let room = self.room_for(*chosen, end);
        let place = DragValue::new(&mut self.places[*chosen]).range(room).clamp_existing_to_range(false);
        ui.add(place.speed(0.01).prefix("at ").max_decimals(2).suffix(if end == 1.0 { "" } else { " m/s" }));
        if ui.small_button("+").on_hover_text("Add a key").clicked() {
            let other = if *chosen + 1 < self.places.len() { *chosen + 1 } else { chosen.saturating_sub(1) };
            *chosen = self.insert(self.places[*chosen].midpoint(self.places[other]));
        }
        if self.keys.len() > 1 && ui.small_button("×").on_hover_text("Remove this key").clicked() {
            self.keys.remove(*chosen);
            self.places.remove(*chosen);
        }
    }
}

/// With its hue kept where it is too bright to show, and its alpha raised, since particles are often faint.
fn shown(value: &Json) -> Color32 {
    let Color(color) = color_of(value);
    let [red, green, blue, alpha] =
        Color((color.truncate() / color.max_element().max(1.0)).extend(color.w.sqrt())).to_srgb_bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}
