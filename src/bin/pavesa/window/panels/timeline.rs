//! A ruler with the range that loops, and a bar for each emitter, force and collider. Dragging retimes them.

use egui::{
    Align2, Color32, CursorIcon, FontId, Id, Rangef, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2,
    vec2,
};
use serde_json::Value as Json;

use super::{ACCENT, color_of, span::Span, values::number};
use crate::window::{
    items::{Item, List, one_or_several_mut},
    player::Looping,
    workspace::{Request, Workspace},
};

const GRIP: f32 = 4.0;

pub struct Timeline {
    /// The times at its left and right, and where those are.
    seconds: [f64; 2],
    points: Rangef,
    /// The workspace's revision when `content_end` was found.
    revision: Option<u64>,
    content_end: f64,
    zoom: f64,
    /// The control that is being dragged, and its time at the start.
    held: Option<(Id, f64)>,
    /// Where the playhead is being dragged, if going there must wait until it is let go.
    scrubbed: Option<f64>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            seconds: [0.0, 1.0],
            points: Rangef::new(0.0, 1.0),
            revision: None,
            content_end: 1.0,
            zoom: 1.0,
            held: None,
            scrubbed: None,
        }
    }
}

impl Timeline {
    fn x_of(&self, time: f64) -> f32 {
        let share = (time - self.seconds[0]) / (self.seconds[1] - self.seconds[0]);
        self.points.min + self.points.span() * share.clamp(-1.0, 2.0) as f32
    }

    fn seconds_a_point(&self) -> f64 {
        (self.seconds[1] - self.seconds[0]) / f64::from(self.points.span().max(1.0))
    }

    /// To the round number that is nearest, within about a point.
    fn rounded(&self, time: f64) -> f64 {
        let grain = 10f64.powf(self.seconds_a_point().log10().ceil());
        (time / grain).round() * grain
    }

    /// It stands still during a drag, or the thing that is held would run from the pointer.
    fn fit(&mut self, ui: &Ui, workspace: &Workspace, now: f64) {
        if ui.input(|input| input.pointer.any_down()) {
            return;
        }
        self.held = None;
        let scene = &workspace.written;
        if self.revision.replace(workspace.revision) != Some(workspace.revision) {
            let items = List::ALL.into_iter().flat_map(|list| list.items(list.length_in(scene)));
            let ends = items.filter_map(|item| Span::of(scene, item)).map(|span| span.last_mark() - scene.prewarm);
            self.content_end = ends.fold(scene.loop_seconds.or(workspace.end_time).unwrap_or(5.0), f64::max);
        }
        let end = workspace.loop_range().map_or(0.0, |[_, end]| end).max(self.content_end);
        self.seconds = [-scene.prewarm, doubled_to_hold(now, 1.15 * end) / self.zoom];
    }

    /// The time that a drag has brought a control to, from `time`.
    fn drag(&mut self, ui: &Ui, area: Rect, id: Id, name: &str, time: f64) -> (Response, Option<f64>) {
        let shown = area.intersect(Rect::from_x_y_ranges(self.points.expand(2.0 * GRIP), area.y_range()));
        let response = ui.interact(shown, id, Sense::click_and_drag()).on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
        if response.drag_started() {
            self.held = Some((id, time));
        }
        let held = self.held.filter(|(held, _)| *held == id && response.dragged());
        let dragged = held.zip(response.total_drag_delta());
        (response, dragged.map(|((_, start), by)| self.rounded(start + f64::from(by.x) * self.seconds_a_point())))
    }

    pub fn ruler(&mut self, ui: &Ui, area: Rect, workspace: &mut Workspace, now: f64) {
        self.points = area.x_range();
        self.fit(ui, workspace, now);
        let (strip, scale) = area.split_top_bottom_at_y(area.top() + 10.0);
        self.ticks(ui, scale);

        let response = ui.interact(scale, ui.make_persistent_id("ruler"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, "ruler"));
        if response.hovered() {
            let scrolled = f64::from(ui.input(|input| input.smooth_scroll_delta.y));
            self.zoom = (self.zoom * (scrolled / 200.0).exp()).clamp(1e-2, 1e3);
        }
        if let Some(pointer) = response.interact_pointer_pos() {
            let time =
                self.seconds[0] + f64::from(self.points.clamp(pointer.x) - self.points.min) * self.seconds_a_point();
            self.scrubbed = Some(self.rounded(time).max(0.0));
            workspace.player.is_paused = true;
        }
        // Where particles feel each other, going back takes every step from the start.
        let must_wait = workspace.scene.has_neighbors() && response.is_pointer_button_down_on();
        workspace.requests.extend(self.scrubbed.take_if(|_| !must_wait).filter(|&time| time != now).map(Request::Seek));

        let Some(mut range) = workspace.loop_range() else { return };
        let [left, right] = range.map(|time| self.x_of(time));
        let painter = ui.painter_at(strip.expand2(vec2(GRIP, 0.0)));
        painter.rect_filled(
            Rect::from_x_y_ranges(left..=right, strip.shrink(3.0).y_range()),
            0.0,
            ACCENT.gamma_multiply(0.5),
        );
        for (end, name) in ["loop start", "loop end"].into_iter().enumerate() {
            let grip =
                Rect::from_center_size(pos2([left, right][end], strip.center().y), vec2(2.0 * GRIP, strip.height()));
            painter.rect_filled(grip.shrink2(vec2(1.0, 0.0)), 2.0, ACCENT);
            if let (_, Some(time)) = self.drag(ui, grip.expand(2.0), ui.make_persistent_id(name), name, range[end]) {
                let least_length = workspace.scene.step_rate.recip();
                range[end] = if end == 0 {
                    time.min(range[1] - least_length).max(0.0)
                } else {
                    time.max(range[0] + least_length)
                };
                workspace.player.looping = Looping::Over(range);
            }
        }
    }

    fn ticks(&self, ui: &Ui, area: Rect) {
        const LEAST_POINTS_APART: f64 = 55.0;

        let least = LEAST_POINTS_APART * self.seconds_a_point();
        let power = 10f64.powf(least.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least).unwrap_or(10.0 * power);
        let painter = ui.painter_at(area);
        let color = ui.visuals().weak_text_color();
        for tick in (self.seconds[0] / step).ceil() as i64..=(self.seconds[1] / step) as i64 {
            let time = tick as f64 * step;
            let x = self.x_of(time);
            painter.vline(x, area.center().y..=area.bottom(), Stroke::new(1.0, color));
            painter.text(
                pos2(x + 3.0, area.bottom() - 3.0),
                Align2::LEFT_BOTTOM,
                format!("{} s", number(time)),
                FontId::proportional(10.5),
                color,
            );
        }
    }

    pub fn playhead(&self, ui: &Ui, area: Rect, now: f64) {
        let x = self.x_of(self.scrubbed.unwrap_or(now));
        if self.points.contains(x) {
            ui.painter().vline(x, area.top() + 10.0..=area.bottom(), Stroke::new(1.5, Color32::WHITE));
        }
    }

    /// It changes the document's values, and leaves the commit to the caller.
    pub fn bar(&mut self, ui: &Ui, row: Rangef, workspace: &mut Workspace, item: Item) {
        let Workspace { written: scene, document, selected, .. } = workspace;
        let table = document.values.as_mut().and_then(|values| item.table_mut(values));
        let Some((span, table)) = Span::of(scene, item).zip(table) else { return };
        let painter = ui.painter_at(Rect::from_x_y_ranges(self.points.expand(2.0 * GRIP), row));
        let remark = |x: f32, text: &str| {
            let color = ui.visuals().weak_text_color();
            painter.text(pos2(x, row.center()), Align2::LEFT_CENTER, text, FontId::proportional(11.0), color);
        };
        if !span.has_own_times {
            return remark(self.points.min, "born from its parent");
        }
        let [start, end, tail] =
            [span.start, span.end, span.end + span.lifetime].map(|time| self.x_of(time - scene.prewarm));
        let color = color_of(item.list).gamma_multiply(if table["enabled"] == false { 0.25 } else { 1.0 });
        let between = |left: f32, right: f32| {
            Rect::from_x_y_ranges(left..=right.min(self.points.max + GRIP).max(left), row.shrink(3.5))
        };
        let [births, whole] = [between(start, end), between(start, tail)];
        painter.rect_filled(whole, 3.0, color.gamma_multiply(0.2));
        painter.rect_filled(births, 3.0, color.gamma_multiply(if span.flows { 0.6 } else { 0.2 }));

        if span.is_child {
            remark(whole.right() + 2.0 * GRIP, "and from its parent");
        }

        let id = ui.make_persistent_id((item, "bar"));
        let prewarm = scene.prewarm;
        let mut control = |timeline: &mut Self, area: Rect, id: Id, name: &str, time: f64| {
            let (response, time) = timeline.drag(ui, area, id, name, time);
            if response.clicked() || response.drag_started() {
                *selected = Some(item);
            }
            if let Some(time) = time {
                response.show_tooltip_text(format!("{} s", number(time)));
            }
            time
        };
        if let Some(time) = control(self, whole, id, "bar", span.start) {
            set_start(table, time.max(0.0));
        }
        let grip = |x: f32| Rect::from_center_size(pos2(x, row.center()), vec2(2.0 * GRIP, row.span()));
        if span.flows {
            if let Some(time) = control(self, grip(start), id.with("start"), "bar start", span.start) {
                let time = time.min(span.end - self.seconds_a_point()).max(0.0);
                set_start(table, time);
                if span.end.is_finite() {
                    table["duration"] = number(self.rounded(span.end - time));
                }
            }
            // At the timeline's own end, it goes on for ever.
            let latest = self.seconds[1] + prewarm;
            match control(self, grip(births.right()), id.with("end"), "bar end", span.end.min(latest)) {
                Some(time) if time >= latest => drop(table.as_object_mut().map(|keys| keys.shift_remove("duration"))),
                Some(time) => table["duration"] = number(self.rounded(time - span.start).max(scene.step_rate.recip())),
                None => {}
            }
        }
        for (index, &time) in span.waypoints.iter().enumerate() {
            // In the row's lower half, so that the bar's own ends can still be taken.
            let x = self.x_of(time - prewarm);
            let mark = grip(x).with_min_y(row.center());
            painter.circle(mark.center(), 3.5, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));
            let dragged = control(self, mark, id.with(("waypoint", index)), "waypoint", time);
            let waypoint = table.get_mut("path").and_then(|path| one_or_several_mut(path).get_mut(index));
            if let Some((time, waypoint)) = dragged.zip(waypoint.filter(|waypoint| waypoint.is_object())) {
                let earliest = span.waypoints[..index].last().unwrap_or(&0.0);
                let latest = span.waypoints.get(index + 1).unwrap_or(&f64::INFINITY);
                waypoint["time"] = number(time.max(*earliest).min(*latest));
            }
        }
        for (index, firings) in span.bursts.iter().enumerate() {
            let xs: Vec<f32> = firings.iter().map(|time| self.x_of(time - prewarm)).collect();
            for (firing, &x) in xs.iter().enumerate() {
                let radius = if firing == 0 { 6.0 } else { 3.0 };
                let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)]
                    .map(|it| pos2(x, row.center()) + it * radius);
                painter.add(Shape::convex_polygon(corners.into(), color, Stroke::new(1.0, Color32::BLACK)));
            }
            let dragged = control(self, grip(xs[0]).expand2(vec2(2.0, 0.0)), id.with(index), "burst", firings[0]);
            let burst = table.get_mut("bursts").and_then(|bursts| one_or_several_mut(bursts).get_mut(index));
            if let Some((time, burst)) = dragged.zip(burst.filter(|burst| burst.is_object())) {
                burst["time"] = number(self.rounded(time - span.start).max(0.0));
            }
        }
    }
}

/// A track's length, doubled as often as it takes to keep this time on it.
pub fn doubled_to_hold(time: f64, length: f64) -> f64 {
    length * (time / length).log2().ceil().max(0.0).exp2()
}

fn set_start(table: &mut Json, time: f64) {
    // A capsule's first end may go by the same name.
    if table["start"].is_array() {
        table["from"] = table["start"].take();
    }
    table["start"] = number(time);
}
