//! The handles that move, turn and scale the selected item.

use egui::{Mesh, Pos2, Rgba, Ui};
use pavesa::glam::{Mat4, Quat, Vec3, camera::rh::proj::opengl};
use serde_json::Value as Json;
use transform_gizmo::{
    EnumSet, Gizmo, GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoVisuals, math::Transform, mint,
};

use super::{
    reshape::{Change, Subject},
    view::SceneView,
};
use crate::window::workspace::Workspace;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
}

#[derive(Default)]
pub struct Handles {
    pub tool: Tool,
    gizmo: Gizmo,
    is_shown: bool,
    drag: Option<Drag>,
}

/// Each frame changes the item as it was at the start, so that rounding cannot add up.
struct Drag {
    subject: Subject,
    table: Json,
    start: Placement,
    now: Transform,
}

impl Handles {
    pub fn is_at(&self, point: Pos2) -> bool {
        self.is_shown && self.gizmo.pick_preview(point.into())
    }

    pub fn is_in_use(&self) -> bool {
        self.is_shown && self.gizmo.is_focused()
    }

    pub fn hide(&mut self) {
        (self.is_shown, self.drag) = (false, None);
    }

    /// It changes the document's values, and leaves the commit to the caller.
    pub fn show(
        &mut self,
        ui: &Ui,
        view: &SceneView,
        workspace: &mut Workspace,
        placement: Option<Placement>,
        is_hovered: bool,
    ) {
        let Workspace { selected, written, document, .. } = workspace;
        let table = selected.zip(document.values.as_mut()).and_then(|(item, values)| item.table_mut(values));
        let subject = selected.and_then(|item| Subject::new(written, item));
        let (Some(table), Some(subject), Some(placement)) = (table, subject, placement) else { return self.hide() };
        let modes = modes(self.tool, &subject);
        if modes.is_empty() {
            return self.hide();
        }
        self.is_shown = true;
        self.gizmo.update_config(self.config(ui, view, modes));

        let eye = view.viewpoint.position;
        let (pressed_at, latest, is_down) = ui.input(|input| {
            let pointer = &input.pointer;
            (pointer.press_origin().filter(|_| pointer.primary_pressed()), pointer.latest_pos(), pointer.primary_down())
        });
        let at_rest = transform(placement.position - eye, placement.rotation);
        if let Some(pressed_at) = pressed_at.filter(|&at| is_hovered && self.is_at(at)) {
            let press =
                GizmoInteraction { cursor_pos: pressed_at.into(), hovered: true, drag_started: true, dragging: true };
            self.gizmo.update(press, &[at_rest]);
            self.drag = Some(Drag { subject, table: table.clone(), start: placement, now: at_rest });
        }
        let cursor_pos = latest.unwrap_or_default().into();
        let interaction =
            GizmoInteraction { cursor_pos, hovered: is_hovered, drag_started: false, dragging: self.drag.is_some() };
        let moved = self.gizmo.update(interaction, &[self.drag.as_ref().map_or(at_rest, |drag| drag.now)]);
        if let Some((drag, (_, transforms))) = self.drag.as_mut().zip(moved) {
            drag.now = transforms[0];
            *table = drag.subject.changed(&drag.table, drag.change(self.tool, eye), view.height());
        }
        self.drag.take_if(|_| !is_down);

        let drawing = self.gizmo.draw();
        let mut mesh = Mesh { indices: drawing.indices, ..Mesh::default() };
        for (place, [red, green, blue, alpha]) in drawing.vertices.into_iter().zip(drawing.colors) {
            mesh.colored_vertex(place.into(), Rgba::from_rgba_premultiplied(red, green, blue, alpha).into());
        }
        ui.painter_at(view.area).add(mesh);
    }

    fn config(&self, ui: &Ui, view: &SceneView, modes: EnumSet<GizmoMode>) -> GizmoConfig {
        // It cannot invert a projection that has no far plane.
        let aspect = view.area.aspect_ratio();
        let far = 1e3 * view.viewpoint.position.distance(view.viewpoint.target);
        let projection = match view.viewpoint.orthographic.map(|height| height / 2.0) {
            None => opengl::perspective(view.viewpoint.fov.to_radians(), aspect, view.viewpoint.near, far),
            Some(half) => opengl::orthographic(-half * aspect, half * aspect, -half, half, -far, far),
        };
        let rows = |matrix: Mat4| mint::RowMatrix4::from(matrix.as_dmat4().transpose().to_cols_array_2d());
        let [least, most] = [view.area.min, view.area.max].map(|corner| [corner.x, corner.y].into());
        GizmoConfig {
            view_matrix: rows(view.camera.view_from_world),
            projection_matrix: rows(projection),
            viewport: transform_gizmo::Rect::from_min_max(least, most),
            modes,
            orientation: if self.tool == Tool::Scale { GizmoOrientation::Local } else { GizmoOrientation::Global },
            snapping: ui.input(|input| input.modifiers.command),
            snap_angle: 15f32.to_radians(),
            visuals: GizmoVisuals { stroke_width: 3.0, gizmo_size: 70.0, ..GizmoVisuals::default() },
            pixels_per_point: ui.pixels_per_point(),
            ..GizmoConfig::default()
        }
    }
}

impl Drag {
    fn change(&self, tool: Tool, eye: Vec3) -> Change {
        let vector = |vector: mint::Vector3<f64>| Vec3::from(<[f64; 3]>::from(vector).map(|part| part as f32));
        let rotation = Quat::from_array(<[f64; 4]>::from(self.now.rotation).map(|part| part as f32));
        match tool {
            Tool::Move => Change::Move(vector(self.now.translation) - (self.start.position - eye)),
            Tool::Turn => Change::Turn((rotation * self.start.rotation.inverse()).normalize()),
            Tool::Scale => Change::Scale(vector(self.now.scale)),
        }
    }
}

fn transform(position: Vec3, rotation: Quat) -> Transform {
    Transform::from_scale_rotation_translation([1.0; 3], rotation.as_dquat().to_array(), position.as_dvec3().to_array())
}

fn modes(tool: Tool, subject: &Subject) -> EnumSet<GizmoMode> {
    use GizmoMode::{ScaleUniform, ScaleX, ScaleY, ScaleZ};

    match tool {
        Tool::Move if subject.can_move() => GizmoMode::all_translate(),
        Tool::Turn if subject.can_turn() => GizmoMode::all_rotate(),
        Tool::Scale if subject.has_three_sides() => ScaleX | ScaleY | ScaleZ | ScaleUniform,
        Tool::Scale if subject.can_scale() => ScaleUniform.into(),
        _ => EnumSet::empty(),
    }
}
