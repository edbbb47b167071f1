//! What the editor draws over the scene: the ground's grid, and outlines that a click selects. None of it is in the picture.

use egui::{Color32, Painter, Pos2, Sense, Stroke, Ui};
use pavesa::{
    Scene,
    glam::{Quat, Vec3},
};

use super::{
    ACCENT, color_of,
    gizmo::{Handles, Placement},
    view::SceneView,
    wires::{self, Wires},
};
use crate::window::{
    items::{Item, List},
    workspace::Workspace,
};

/// For all the items that are not selected. Past it they show only a dot, which keeps the picture clear and the frame short.
const MOST_LINES: usize = 1200;

pub struct Guides {
    pub is_shown: bool,
    pub handles: Handles,
    wires: Vec<(Item, Wires)>,
    camera_path: Vec<[Vec3; 2]>,
    /// The workspace's, when those were made.
    revision: Option<u64>,
}

impl Default for Guides {
    fn default() -> Self {
        Self { is_shown: true, handles: Handles::default(), wires: Vec::new(), camera_path: Vec::new(), revision: None }
    }
}

impl Guides {
    fn follow(&mut self, workspace: &Workspace) {
        if self.revision.replace(workspace.revision) == Some(workspace.revision) {
            return;
        }
        let scene = &workspace.written;
        let items = List::ALL.into_iter().flat_map(|list| list.items(list.length_in(scene)));
        self.wires = items.filter_map(|item| Some((item, Wires::of(scene, item)?))).collect();
        let waypoints = &scene.camera_path.path;
        let trace = |seconds| wires::trace(seconds, waypoints.len(), |time| scene.camera_at(time).position);
        self.camera_path = waypoints.last().map(|last| trace(last.time)).unwrap_or_default();
    }

    pub fn can_move(&self) -> bool {
        let moves = |wires: &Wires| !wires.path.is_empty() || wires.turn != Vec3::ZERO;
        !self.camera_path.is_empty() || self.wires.iter().any(|(_, wires)| moves(wires))
    }

    pub fn show(&mut self, ui: &mut Ui, view: &SceneView, workspace: &mut Workspace, time: f64) {
        const PICKING_POINTS: f32 = 8.0;

        self.follow(workspace);
        let painter = ui.painter_at(view.area);
        let response = ui.interact(view.area, ui.make_persistent_id("scene"), Sense::click());
        let click = response.interact_pointer_pos().filter(|_| response.clicked() && !self.handles.is_in_use());
        grid(&painter, view);
        if !workspace.player.rides {
            view.draw(&painter, self.camera_path.iter().copied(), Stroke::new(1.0, Color32::GRAY));
        }

        let mut nearest = (PICKING_POINTS, None);
        let mut lines_left = MOST_LINES;
        let mut selected = None;
        for (item, wires) in &self.wires {
            let is_selected = workspace.selected == Some(*item);
            let placement = placement_at(&workspace.written, *item, wires, time);
            selected = selected.or(is_selected.then_some(placement));
            // A force that is the same everywhere has no place to be clicked at.
            if !is_selected && (!wires.is_enabled || (item.list == List::Force && wires.lines.is_empty())) {
                continue;
            }
            let mut segments = Vec::new();
            if is_selected || (item.list != List::Light && lines_left > 0) {
                segments.extend(placed_lines(wires, placement, view).filter_map(|ends| view.segment(ends)));
                lines_left =
                    lines_left.saturating_sub(if is_selected { 0 } else { wires.lines.len() + wires.path.len() + 5 });
            }
            let dot = view.point(placement.position);
            if let Some(click) = click {
                let to_lines = segments.iter().map(|&ends| distance_to(click, ends));
                // A dot wins over a line that crosses it.
                let distance = to_lines.chain(dot.map(|dot| dot.distance(click) - 4.0)).fold(f32::INFINITY, f32::min);
                if distance < nearest.0 {
                    nearest = (distance, Some(*item));
                }
            }
            let color = if is_selected { ACCENT } else { color_of(item.list).gamma_multiply(0.45) };
            let stroke = Stroke::new(if is_selected { 1.5 } else { 1.0 }, color);
            painter.extend(segments.into_iter().map(|ends| egui::Shape::line_segment(ends, stroke)));
            painter.extend(dot.map(|dot| egui::Shape::circle_filled(dot, 3.0, color)));
        }
        self.handles.show(ui, view, workspace, selected, response.hovered());
        if click.is_some() {
            workspace.selected = nearest.1;
        }
    }
}

fn placement_at(scene: &Scene, item: Item, wires: &Wires, time: f64) -> Placement {
    let waypoint = wires::on_path(scene, item, time);
    let mut position = waypoint.map_or(wires.origin, |it| it.position);
    if item.list == List::Emitter && scene.emitters[item.index].follow.is_some() {
        position += scene.camera_at(time).position;
    }
    let turned = Quat::from_scaled_axis(wires.turn * (time + scene.prewarm).to_radians() as f32);
    let own =
        waypoint.map_or(wires.rotation, |it| wires::from_degrees(wires::to_degrees(wires.rotation) + it.rotation));
    Placement { position, rotation: turned * own }
}

fn placed_lines(wires: &Wires, placement: Placement, view: &SceneView) -> impl Iterator<Item = [Vec3; 2]> {
    let placed =
        move |scale: f32| move |ends: &[Vec3; 2]| ends.map(|end| placement.position + placement.rotation * end * scale);
    let symbols = wires.symbols.iter().map(placed(0.12 * view.height()));
    wires.lines.iter().map(placed(1.0)).chain(symbols).chain(wires.path.iter().copied())
}

fn distance_to(point: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_sq(to).max(1e-6);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// Its squares are a power of ten metres wide, and it fades away from what the camera looks at.
fn grid(painter: &Painter, view: &SceneView) {
    const REACH: i32 = 12;

    let step = 10f32.powf((view.height() / 2.5).log10().floor());
    let middle = (view.viewpoint.target / step).round().with_y(0.0);
    for (across, along, axis_color) in [(Vec3::Z, Vec3::X, Color32::LIGHT_RED), (Vec3::X, Vec3::Z, Color32::LIGHT_BLUE)]
    {
        for line in -REACH..=REACH {
            let center = middle + across * line as f32;
            let half = along * ((REACH * REACH - line * line) as f32).sqrt();
            let fading = 1.0 - line.abs() as f32 / REACH as f32;
            let color = if center.dot(across) == 0.0 {
                axis_color.gamma_multiply(0.4)
            } else {
                Color32::GRAY.gamma_multiply(0.3 * fading)
            };
            view.draw(painter, [[(center - half) * step, (center + half) * step]].into_iter(), Stroke::new(1.0, color));
        }
    }
}
