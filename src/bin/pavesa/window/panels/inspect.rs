//! What the GPU is doing: its times, its draw records, and what those select in the packed buffers.

use std::{collections::BTreeSet, ops::Range};

use egui::{Align2, Color32, FontId, Pos2, Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, pos2, vec2};
use egui_plot::{GridMark, Line, Plot, PlotPoints};
use pavesa::{DrawRecord, FalseColor, Raster};

use super::ACCENT;
use crate::window::{player::Player, probe::Readings};

const ROW_HEIGHT: f32 = 16.0;
/// Each column's heading, and the right edge of its numbers.
const COLUMNS: [(&str, f32); 6] = [
    ("\nlod", 112.0),
    ("index\nCount", 162.0),
    ("instance\nCount", 226.0),
    ("first\nIndex", 278.0),
    ("base\nVertex", 330.0),
    ("first\nInstance", 392.0),
];

#[derive(Default)]
pub struct Inspector {
    hides_empty: bool,
    /// The record whose ranges are picked out.
    chosen: Option<usize>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, player: &mut Player, readings: &Readings) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            times(ui, readings);
            for overrun in &readings.overruns {
                ui.colored_label(ui.visuals().warn_fg_color, overrun.to_string());
            }
            ui.separator();
            options(ui, player, &readings.draws);
            ui.separator();
            self.records(ui, &readings.draws);
        });
    }

    fn records(&mut self, ui: &mut Ui, draws: &[DrawRecord]) {
        let busiest = (0..draws.len()).max_by_key(|&index| draws[index].args.instance_count);
        let chosen = self.chosen.filter(|&index| index < draws.len()).or(busiest);
        ui.horizontal(|ui| {
            ui.strong("drawIndexedIndirect records").on_hover_text("Written by compute in every frame. Point at one");
            ui.checkbox(&mut self.hides_empty, "Hide empty ones");
        });
        let Some(record) = chosen.map(|index| &draws[index]) else { return };
        packed_buffer(ui, ["Index buffer", "firstIndex"], draws, record, |it| {
            it.args.first_index..it.args.first_index + it.args.index_count
        });
        packed_buffer(ui, ["Vertex buffer", "baseVertex"], draws, record, |it| {
            it.args.base_vertex as u32..it.args.base_vertex as u32 + it.vertex_count
        });

        let weak = ui.visuals().weak_text_color();
        let small = FontId::proportional(11.5);
        let heading = ui.allocate_space(vec2(ui.available_width(), 28.0)).1;
        ui.painter().text(heading.left_bottom(), Align2::LEFT_BOTTOM, "mesh", small.clone(), weak);
        for (name, right) in COLUMNS {
            for (line, word) in name.split('\n').enumerate() {
                let place = heading.min + vec2(right, 14.0 * line as f32);
                ui.painter().text(place, Align2::RIGHT_TOP, word, small.clone(), weak);
            }
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let shown: Vec<_> = draws
            .iter()
            .enumerate()
            .filter(|(_, it)| it.args.instance_count > 0 || !(self.hides_empty || it.late))
            .collect();
        for &(index, record) in &shown {
            if row(ui, record, Some(index) == chosen).hovered() {
                self.chosen = Some(index);
            }
        }
        ui.add_space(6.0);
        let instances: u64 = draws.iter().map(|it| u64::from(it.args.instance_count)).sum();
        let note = if shown.iter().any(|(_, it)| it.late) { " * is occlusion culling's second round." } else { "" };
        ui.weak(format!("Instances in all: {instances}. The rest are culled, or drawn in compute.{note}"));
    }
}

fn times(ui: &mut Ui, readings: &Readings) {
    let latest = readings.frame_ms.back().map_or(String::new(), |ms| format!("{ms:.1} ms"));
    ui.horizontal(|ui| {
        ui.strong("Frame time");
        ui.monospace(latest);
        ui.weak(format!("these panels take {:.2} ms of CPU time", readings.panels_ms));
    });
    // One stall must not flatten all the rest.
    let mut sorted: Vec<f32> = readings.frame_ms.iter().copied().collect();
    sorted.sort_by(f32::total_cmp);
    let top = f64::from(2.0 * sorted.get(sorted.len() * 3 / 4).unwrap_or(&16.0)).max(0.25).log2().ceil().exp2();
    let point = |(&ms, ago): (&f32, i32)| [-f64::from(ago), f64::from(ms).min(top)];
    let points: PlotPoints = readings.frame_ms.iter().rev().zip(0..).map(point).collect();
    let marks = move |_| [0.25, 0.5, 0.75].map(|share| GridMark { value: share * top, step_size: top }).to_vec();
    let plot =
        Plot::new("frame time").height(72.0).include_y(0.0).include_y(top).include_x(-240.0).y_grid_spacer(marks);
    let plot =
        plot.show_axes([false, true]).show_grid([false, true]).y_axis_formatter(|mark, _| mark.value.to_string());
    let plot = plot
        .sense(Sense::hover())
        .allow_scroll(false)
        .allow_zoom(false)
        .show_x(false)
        .set_margin_fraction(vec2(0.0, 0.02));
    plot.show(ui, |plot| plot.line(Line::new("ms", points).color(ACCENT)));

    let total: f64 = readings.passes.values().sum();
    ui.horizontal(|ui| {
        ui.strong("GPU time");
        ui.monospace(if total > 0.0 { format!("{total:.2} ms") } else { "no timestamps".to_owned() });
    });
    let font = FontId::proportional(12.0);
    let text = ui.visuals().text_color();
    let mut passes: Vec<_> = readings.passes.iter().collect();
    let order = ["simulate", "clear", "shadows", "cull", "draw", "occlusion", "composite", "bloom"];
    passes.sort_by_key(|(name, _)| order.iter().position(|it| it == *name).unwrap_or(order.len()));
    let longest = readings.passes.values().fold(1e-9, |a, &b| b.max(a));
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 15.0 * passes.len().div_ceil(2) as f32), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, format!("{passes:?}")));
    for (index, &(name, ms)) in passes.iter().enumerate() {
        let rows = passes.len().div_ceil(2);
        let corner = area.min + vec2((index / rows) as f32 * (area.width() / 2.0 + 4.0), 15.0 * (index % rows) as f32);
        ui.painter().text(corner, Align2::LEFT_TOP, name, font.clone(), text);
        ui.painter().text(corner + vec2(108.0, 0.0), Align2::RIGHT_TOP, format!("{ms:.2}"), font.clone(), text);
        let bar = Rect::from_min_size(corner + vec2(114.0, 3.0), vec2((74.0 * ms / longest) as f32 + 1.0, 8.0));
        ui.painter().rect_filled(bar, 1.0, ACCENT.gamma_multiply(0.7));
    }
}

fn options(ui: &mut Ui, player: &mut Player, draws: &[DrawRecord]) {
    let false_color = &mut player.options.false_color;
    ui.horizontal(|ui| {
        ui.strong("Colour by");
        ui.selectable_value(false_color, None, "Scene");
        ui.selectable_value(false_color, Some(FalseColor::Mesh), "Mesh");
        ui.selectable_value(false_color, Some(FalseColor::Level), "Level of detail");
        ui.selectable_value(false_color, Some(FalseColor::Path), "Raster path");
    });
    let names: Vec<(u32, String)> = match false_color {
        Some(FalseColor::Level) => {
            (0..=draws.iter().map(|it| it.lod).max().unwrap_or(0)).map(|it| (it, it.to_string())).collect()
        }
        Some(FalseColor::Path) => (0..).zip(["indirect draws", "compute", "second round"].map(str::to_owned)).collect(),
        Some(_) => draws
            .iter()
            .map(|it| (it.mesh_number, it.mesh.clone()))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .take(16)
            .collect(),
        None => Vec::new(),
    };
    if !names.is_empty() {
        ui.horizontal_wrapped(|ui| {
            names.into_iter().for_each(|(number, name)| drop(ui.colored_label(color_of(number), name)))
        });
    }

    ui.horizontal(|ui| {
        let mut computes = player.options.raster != Raster::Hardware;
        let mut is_frozen = player.frozen.is_some();
        let compute = ui.add_enabled(!is_frozen, egui::Checkbox::new(&mut computes, "Draw in compute"));
        compute.on_hover_text("Off, every particle goes through the records below");
        player.options.raster = if computes { Raster::Auto } else { Raster::Hardware };
        ui.checkbox(&mut player.options.occlusion_culling, "Occlusion culling");
        let freeze = ui.checkbox(&mut is_frozen, "Freeze culling");
        if freeze.on_hover_text("Keep culling for the camera as it is now. Fly away to see what it drops").changed() {
            player.frozen = is_frozen.then_some(player.viewpoint);
        }
    });
}

fn color_of(number: u32) -> Color32 {
    let [_, red, green, blue] = FalseColor::PALETTE[number as usize % FalseColor::PALETTE.len()].to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

/// One buffer from end to end, with a block for each level of each mesh.
fn packed_buffer(
    ui: &mut Ui,
    [name, field]: [&str; 2],
    draws: &[DrawRecord],
    chosen: &DrawRecord,
    range_of: impl Fn(&DrawRecord) -> Range<u32>,
) {
    let area = ui.allocate_space(vec2(ui.available_width(), 34.0)).1;
    let length = draws.iter().map(|it| range_of(it).end).max();
    let bar = area.with_min_y(area.top() + 16.0);
    let length = length.unwrap_or(1);
    let block = |range: Range<u32>| {
        let [left, right] = [range.start, range.end].map(|at| bar.left() + bar.width() * at as f32 / length as f32);
        Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.0), bar.y_range())
    };
    let painter = ui.painter();
    let picked = range_of(chosen);
    for record in draws.iter().filter(|it| !it.late) {
        painter.rect_filled(block(range_of(record)), 0.0, color_of(record.mesh_number).gamma_multiply(0.45));
    }
    painter.rect(
        block(picked.clone()),
        0.0,
        color_of(chosen.mesh_number),
        Stroke::new(1.5, Color32::WHITE),
        StrokeKind::Outside,
    );
    let label =
        |place: Pos2, align, text: String, color| painter.text(place, align, text, FontId::proportional(12.0), color);
    label(area.min, Align2::LEFT_TOP, format!("{name}, {length} long"), ui.visuals().weak_text_color());
    let selects = format!("{field} {} selects {} to {}", picked.start, picked.start, picked.end - 1);
    label(area.right_top(), Align2::RIGHT_TOP, selects, ui.visuals().strong_text_color());
}

/// Painted by hand, because a widget for each cell would cost more than the rest of the panels.
fn row(ui: &mut Ui, record: &DrawRecord, is_chosen: bool) -> egui::Response {
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let DrawRecord { mesh, lod, args, late, .. } = record;
    let numbers =
        [*lod, args.index_count, args.instance_count, args.first_index, args.base_vertex as u32, args.first_instance];
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, format!("{mesh} {numbers:?}")));
    if !ui.is_rect_visible(area) {
        return response;
    }
    if is_chosen {
        ui.painter().rect_filled(area, 2.0, ui.visuals().widgets.inactive.bg_fill);
    }
    let name = format!("{mesh}{}", if *late { " *" } else { "" });
    let for_name = ui.painter_at(area.with_max_x(area.left() + 96.0));
    for_name.text(
        area.left_center(),
        Align2::LEFT_CENTER,
        name,
        FontId::proportional(12.0),
        color_of(record.mesh_number),
    );
    let color = if args.instance_count > 0 { ui.visuals().strong_text_color() } else { ui.visuals().weak_text_color() };
    for (number, (_, right)) in numbers.into_iter().zip(COLUMNS) {
        ui.painter().text(
            pos2(area.left() + right, area.center().y),
            Align2::RIGHT_CENTER,
            number,
            FontId::monospace(11.0),
            color,
        );
    }
    response
}
