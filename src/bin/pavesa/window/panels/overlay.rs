//! What is drawn over the scene: messages, and the camera that culls while it is frozen.

use egui::{Align2, Area, Context, Frame, Id, Label, Painter, Pos2, Rect, RichText, Stroke, Ui, vec2};
use pavesa::{
    Camera,
    glam::{UVec2, Vec3, Vec4},
};

use super::ACCENT;
use crate::window::{player::Player, workspace::Workspace};

pub fn messages(context: &Context, area: Rect, workspace: &mut Workspace, notice: Option<&str>, is_loading: bool) {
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
    if let Some(text) = hovering.or(is_loading.then_some("Loading…")).or(notice) {
        card("notice", Align2::CENTER_BOTTOM, &mut |ui| drop(ui.label(text)));
    }
}

/// Its frustum, out to twice as far as its target.
pub fn frozen_camera(painter: &Painter, player: &Player) {
    let (Some(frozen), area) = (player.frozen, painter.clip_rect()) else { return };
    let size = UVec2::new(area.width() as u32, area.height() as u32).max(UVec2::ONE);
    let [culling, seeing] = [&frozen, &player.viewpoint].map(|viewpoint| Camera::from_viewpoint(viewpoint, size));
    let clip_from_frozen = seeing.clip_from_view * seeing.view_from_world * culling.view_from_world.inverse();
    let depth = 2.0 * frozen.position.distance(frozen.target);
    let corners_at = |depth: f32| {
        let half = vec2(area.aspect_ratio(), 1.0) * frozen.height_at(depth) / 2.0;
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vec3::new(x * half.x, y * half.y, -depth))
    };
    let corners = corners_at(depth);

    let on_screen = |clip: Vec4| -> Pos2 { area.center() + vec2(clip.x, -clip.y) / clip.w * area.size() / 2.0 };
    for (index, &corner) in corners.iter().enumerate() {
        for other in [corners_at(0.0)[index], corners[(index + 1) % 4]] {
            let [a, b] = [corner, other].map(|point| clip_from_frozen * point.extend(1.0));
            // Each end is brought in front of the near plane.
            let near = player.viewpoint.near.min(0.5);
            let cut = |end: Vec4, other: Vec4| {
                if end.w < near { end.lerp(other, (near - end.w) / (other.w - end.w)) } else { end }
            };
            if a.w.max(b.w) > near {
                painter.line_segment([on_screen(cut(a, b)), on_screen(cut(b, a))], Stroke::new(1.5, ACCENT));
            }
        }
    }
}
