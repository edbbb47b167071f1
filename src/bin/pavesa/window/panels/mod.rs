//! The panels. They change the workspace, and touch neither the GPU nor the window.

mod bars;
mod choices;
mod curve;
mod edit;
mod export;
mod form;
mod gizmo;
mod groups;
mod guides;
mod inspect;
mod keys;
mod offers;
mod outline;
mod overlay;
mod parameters;
mod questions;
mod reshape;
mod schema;
mod span;
#[cfg(test)]
mod tests;
mod thumbnails;
mod timeline;
mod values;
mod view;
mod wires;

use egui::{CentralPanel, Color32, Context, Panel, Pos2, Rect, TextureId, Ui, pos2, vec2};

use self::{
    bars::Bars, edit::Editor, export::ExportWindow, guides::Guides, inspect::Inspector, outline::Outline,
    view::SceneView,
};
use super::{items::List, probe::Readings, workspace::Workspace};

const ACCENT: Color32 = Color32::from_rgb(0xff, 0xa8, 0x48);
/// In points. A smaller window shows only the scene.
const LEAST_ROOM: egui::Vec2 = vec2(640.0, 320.0);

pub struct Panels {
    /// Where the picture goes, in points.
    pub scene_area: Rect,
    open: Open,
    bars: Bars,
    editor: Editor,
    outline: Outline,
    guides: Guides,
    export: ExportWindow,
    inspector: Inspector,
    notice: Option<(String, f64)>,
}

#[derive(Default)]
struct Open {
    edit: bool,
    inspect: bool,
    export: bool,
    help: bool,
    only_the_scene: bool,
    has_room: bool,
}

impl Default for Panels {
    fn default() -> Self {
        let (open, bars, editor, outline, guides, export, inspector, notice) = Default::default();
        Self { scene_area: Rect::NOTHING, open, bars, editor, outline, guides, export, inspector, notice }
    }
}

/// Each list has its own, in the outline, the timeline and the scene alike.
fn color_of(list: List) -> Color32 {
    match list {
        List::Emitter => Color32::from_rgb(0x6c, 0xc0, 0xff),
        List::Force => Color32::from_rgb(0xc0, 0x90, 0xff),
        List::Collider => Color32::from_rgb(0x70, 0xd8, 0x90),
        List::Light => Color32::from_rgb(0xff, 0xe0, 0x70),
    }
}

impl Panels {
    pub fn context() -> Context {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            style.spacing.button_padding = vec2(7.0, 2.0);
            style.spacing.item_spacing = vec2(6.0, 5.0);
            style.spacing.menu_margin = egui::Margin::same(10);
            style.spacing.indent = 12.0;
            style.interaction.selectable_labels = false;
            style.interaction.tooltip_delay = 0.25;
            style.visuals.panel_fill = Color32::from_rgb(0x17, 0x18, 0x1d);
            style.visuals.window_fill = Color32::from_rgb(0x1e, 0x20, 0x26);
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
            style.visuals.selection.bg_fill = Color32::from_rgb(0x7a, 0x48, 0x14);
            style.visuals.selection.stroke.color = Color32::from_rgb(0xff, 0xe2, 0xc0);
            style.visuals.error_fg_color = Color32::from_rgb(0xff, 0x8c, 0x82);
            style.visuals.slider_trailing_fill = true;
            // A blinking cursor would keep a paused window awake.
            style.visuals.text_cursor.blink = false;
        });
        context
    }

    fn shows_panels(&self) -> bool {
        self.open.has_room && !self.open.only_the_scene
    }

    pub fn is_inspecting(&self) -> bool {
        self.open.inspect && self.shows_panels()
    }

    fn is_editing(&self) -> bool {
        self.open.edit && self.shows_panels()
    }

    /// Whether they draw on the scene, and that changes from frame to frame.
    pub fn has_moving_guides(&self) -> bool {
        self.is_editing() && self.guides.is_shown && self.guides.can_move()
    }

    /// Whether a drag from here is for the camera. The edge of a panel is dragged from just outside it.
    pub fn leaves_to_the_camera(&self, point: Pos2) -> bool {
        let margin = if self.is_editing() { 5.0 } else { 0.0 };
        self.scene_area.shrink(margin).contains(point) && !self.guides.handles.is_at(point)
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, readings: &Readings, picture: TextureId) {
        let room = ui.available_size();
        self.open.has_room = room.x >= LEAST_ROOM.x && room.y >= LEAST_ROOM.y;
        self.open.edit |= std::mem::take(&mut workspace.wants_editor);
        let keys_were_taken = keys::are_taken(ui);
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            workspace.take_dropped(file.path(), workspace.selected.filter(|_| self.open.edit));
        }

        if self.shows_panels() {
            let frame = egui::Frame::side_top_panel(ui.style()).inner_margin(vec2(10.0, 7.0));
            Panel::top("top").frame(frame).show(ui, |ui| self.bars.top(ui, workspace, readings, &mut self.open));
            Panel::bottom("bottom").frame(frame).show(ui, |ui| self.bars.bottom(ui, workspace, readings));
            if self.open.edit {
                let panel = Panel::left("edit").frame(frame).resizable(false).exact_size(356.0);
                let starts_renaming = std::mem::take(&mut self.outline.wants_rename);
                panel.show(ui, |ui| self.editor.show(ui, workspace, starts_renaming));
            }
            if self.open.inspect {
                let panel = Panel::right("inspect").frame(frame).resizable(false).exact_size(420.0);
                panel.show(ui, |ui| self.inspector.show(ui, &mut workspace.player, readings));
            }
            if self.open.edit && ui.available_width() > 300.0 {
                let panel = Panel::bottom("outline").frame(frame.inner_margin(vec2(6.0, 3.0))).resizable(true);
                let panel = panel.default_size(0.27 * room.y).size_range(60.0..=0.7 * room.y);
                panel.show(ui, |ui| self.outline.show(ui, workspace, readings.time));
            }
        }
        CentralPanel::no_frame().show(ui, |ui| {
            // On whole pixels, so that the picture is copied and not resampled.
            self.scene_area = egui::emath::GuiRounding::round_to_pixels(ui.max_rect(), ui.pixels_per_point());
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(picture, self.scene_area, whole, Color32::WHITE);
            let view = SceneView::new(self.scene_area, workspace.player.viewpoint);
            if let Some(frozen) = workspace.player.frozen {
                overlay::frozen_camera(&ui.painter_at(self.scene_area), &view, frozen);
            }
            if self.is_editing() && self.guides.is_shown && self.scene_area.is_positive() {
                self.guides.show(ui, &view, workspace, readings.time);
            } else {
                self.guides.handles.hide();
            }
        });
        if self.is_editing() {
            overlay::tools(ui, self.scene_area, &mut self.guides);
            workspace.commit(ui.input(|input| input.pointer.any_down()) || ui.text_edit_focused());
        }
        self.export.show(ui, &mut self.open.export, self.scene_area, workspace, readings.time);

        keys::obey(ui, workspace, &mut self.open, keys_were_taken);

        let now = ui.input(|input| input.time);
        self.notice =
            workspace.notice.take().map(|text| (text, now + 5.0)).or(self.notice.take().filter(|it| it.1 > now));
        if let Some((_, until)) = self.notice {
            ui.request_repaint_after_secs((until - now) as f32);
        }
        let notice = self.notice.as_ref().map(|(text, _)| text.as_str()).filter(|_| self.shows_panels());
        overlay::messages(ui, self.scene_area, workspace, notice, readings);
        if self.open.help {
            self.open.help = !keys::help(ui);
        }
        questions::ask(ui, workspace);
    }
}
