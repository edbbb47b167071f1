//! What is drawn over the scene: the editor's tools, messages, and the camera that culls while it is frozen.

use egui::{Align2, Area, Context, Frame, Id, Label, Painter, ProgressBar, Rect, RichText, Stroke, Ui, vec2};
use pavesa::{glam::Vec3, scene::Viewpoint};

use super::{ACCENT, gizmo::Tool, guides::Guides, view::SceneView};
use crate::window::{probe::Readings, workspace::Workspace};

pub fn tools(context: &Context, area: Rect, guides: &mut Guides) {
    let place = area.shrink(6.0).left_bottom();
    Area::new(Id::unique("tools")).pivot(Align2::LEFT_BOTTOM).fixed_pos(place).fade_in(false).show(context, |ui| {
        Frame::popup(ui.style()).inner_margin(3.0).show(ui, |ui| {
            ui.horizontal(|ui| {
                for (tool, name) in [(Tool::Move, "Move"), (Tool::Turn, "Turn"), (Tool::Scale, "Scale")] {
                    let button = ui.selectable_value(&mut guides.handles.tool, tool, name);
                    guides.is_shown |= button.on_hover_text("Hold Ctrl to snap").clicked();
                }
                ui.separator();
                ui.toggle_value(&mut guides.is_shown, "Guides").on_hover_text("The grid, the outlines and the handles");
            });
        });
    });
}

pub fn messages(context: &Context, area: Rect, workspace: &mut Workspace, notice: Option<&str>, readings: &Readings) {
    let card = |name, align: Align2, contents: &mut dyn FnMut(&mut Ui)| {
        let place = align.pos_in_rect(&area.shrink(10.0));
        Area::new(Id::unique(name)).pivot(align).fixed_pos(place).fade_in(false).show(context, |ui| {
            ui.set_max_width((area.width() - 40.0).max(40.0));
            Frame::popup(ui.style()).show(ui, contents);
        });
    };
    if let Some(problem) = workspace.problem.clone() {
        card("problem", Align2::LEFT_TOP, &mut |ui| {
            let text = RichText::new(&problem).monospace().color(ui.visuals().error_fg_color);
            ui.add(Label::new(text).wrap().selectable(true));
            ui.horizontal(|ui| {
                ui.weak("The last good scene runs on.");
                workspace.problem.take_if(|_| ui.button("Dismiss").clicked());
            });
        });
    }
    let hovering =
        context.input(|input| !input.raw.hovered_files.is_empty()).then_some("Drop a scene, a mesh or a sprite");
    if let Some(text) = hovering.or(readings.is_loading.then_some("Loading…")).or(notice) {
        card("notice", Align2::RIGHT_BOTTOM, &mut |ui| match readings.progress {
            Some(share) => {
                drop(ui.add(ProgressBar::new(share).desired_width(220.0).text("Simulating up to this moment")))
            }
            None => drop(ui.label(text)),
        });
    }
}

/// Its frustum, out to twice as far as its target.
pub fn frozen_camera(painter: &Painter, view: &SceneView, frozen: Viewpoint) {
    let world_from_frozen = SceneView::new(view.area, frozen).camera.view_from_world.inverse();
    let corners_at = |depth: f32| {
        let half = vec2(view.area.aspect_ratio(), 1.0) * frozen.height_at(depth) / 2.0;
        let in_view = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, y)| Vec3::new(x * half.x, y * half.y, -depth));
        in_view.map(|corner| frozen.position + world_from_frozen.transform_vector3(corner))
    };
    let [near, far] = [0.0, 2.0 * frozen.position.distance(frozen.target)].map(corners_at);
    let edges = (0..4).flat_map(|index| [[near[index], far[index]], [far[index], far[(index + 1) % 4]]]);
    view.draw(painter, edges, Stroke::new(1.5, ACCENT));
}
