//! The bar above the scene, which says what plays, and the one below it, which says when.

use egui::{Align, Button, ComboBox, Layout, Response, Slider, SliderClamping, Ui};
use pavesa::scene::BUILTIN_SCENES;

use super::{Open, timeline::doubled_to_hold};
use crate::{
    args,
    window::{
        files::{Leaving, Purpose},
        player::{Looping, Player},
        probe::Readings,
        starters::STARTERS,
        workspace::{Request, Workspace},
    },
};

/// Narrower bars leave out what has a key.
const ROOMY: f32 = 980.0;

#[derive(Default)]
pub struct Bars {
    /// Where each slider is, until it is let go.
    count: Option<f64>,
    time: Option<f64>,
    latest: f64,
}

impl Bars {
    pub fn top(&mut self, ui: &mut Ui, workspace: &mut Workspace, readings: &Readings, open: &mut Open) {
        let is_roomy = ui.available_width() > ROOMY;
        ui.horizontal(|ui| {
            ui.menu_button("File", |ui| file_menu(ui, workspace, open));
            scene_menu(ui, workspace);
            ui.toggle_value(&mut open.edit, "Edit").on_hover_text("Change the scene as it runs (E)");
            ui.toggle_value(&mut open.inspect, "Inspect").on_hover_text("See what the GPU is doing (I)");
            ui.separator();
            self.count_slider(ui, workspace, is_roomy);

            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.toggle_value(&mut open.help, "Help").on_hover_text("H");
                if is_roomy {
                    let shot = ui.button("Screenshot").on_hover_text("Save the picture in the working folder (S)");
                    workspace.requests.extend(shot.clicked().then_some(Request::Screenshot));
                    ui.toggle_value(&mut workspace.player.is_full_screen, "Full screen").on_hover_text("F");
                    ui.toggle_value(&mut workspace.player.vsync, "Vsync").on_hover_text("Wait for the display (V)");
                }
                if let Some(bar) = workspace.export.as_ref().map(|job| &job.progress.bar) {
                    let percent = 100 * bar.position() / bar.length().unwrap_or(1).max(1);
                    ui.toggle_value(&mut open.export, format!("Exporting: {percent}%"));
                }
                let recent: Vec<f32> = readings.frame_ms.iter().rev().take(30).copied().collect();
                if !recent.is_empty() && !workspace.player.is_paused {
                    ui.monospace(format!("{:.0} fps", 1e3 * recent.len() as f32 / recent.iter().sum::<f32>()));
                }
            });
        });
    }

    fn count_slider(&mut self, ui: &mut Ui, workspace: &mut Workspace, is_roomy: bool) {
        let label = ui.label("Particles");
        let mut count = self.count.unwrap_or(workspace.particles);
        ui.spacing_mut().slider_width = if is_roomy { 190.0 } else { 70.0 };
        let slider = Slider::new(&mut count, 100.0..=1e8).logarithmic(true).clamping(SliderClamping::Never);
        let slider = slider.update_while_editing(false).custom_formatter(|count, _| short(count));
        let response = ui.add(slider.custom_parser(|text| args::count(text.trim()).ok().map(|count| count as f64)));
        let response =
            response.labelled_by(label.id).on_hover_text("About how many are alive at the peak. It is not saved");
        if let Some(count) = when_let_go(&mut self.count, count, &response) {
            workspace.is_count_chosen = true;
            workspace.set_count(Some(count.max(1.0) as u64));
        }
        if workspace.count().is_some() && ui.button("Reset").on_hover_text(short(workspace.own_particles)).clicked() {
            workspace.is_count_chosen = true;
            workspace.set_count(None);
        }
    }

    pub fn bottom(&mut self, ui: &mut Ui, workspace: &mut Workspace, readings: &Readings) {
        ui.horizontal(|ui| {
            let play =
                Button::new(if workspace.player.is_paused { "Play" } else { "Pause" }).min_size([56.0, 0.0].into());
            workspace.player.is_paused ^= ui.add(play).on_hover_text("Space").clicked();
            if ui.button("Step").on_hover_text("One step of the simulation (.)").clicked() {
                workspace.step();
            }
            let restart = ui.button("Restart").on_hover_text("R");
            workspace.requests.extend(restart.clicked().then_some(Request::Load { from_start: true }));
            loop_toggle(ui, workspace);
            ui.separator();

            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.selectable_value(&mut workspace.player.stirs, true, "Stir")
                    .on_hover_text("Drag to pull the particles, and right-drag to push them");
                ui.selectable_value(&mut workspace.player.stirs, false, "Orbit")
                    .on_hover_text("Drag to turn the camera");
                ui.separator();
                ui.spacing_mut().slider_width = 70.0;
                let speed = Slider::new(&mut workspace.player.speed, Player::SPEEDS).logarithmic(true);
                let speed = ui.add(speed.suffix("×").fixed_decimals(2)).on_hover_text("Slow motion ([ and ])");
                speed.labelled_by(ui.label("Speed").id);
                ui.separator();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.scrubber(ui, workspace, readings.time));
            });
        });
    }

    fn scrubber(&mut self, ui: &mut Ui, workspace: &mut Workspace, now: f64) {
        const SHORTEST: f64 = 20.0;

        let label = ui.label("Time");
        // The track doubles when time runs off its end, and starts short again with the scene.
        self.latest = if now == 0.0 && self.time.is_none() { SHORTEST } else { self.latest.max(SHORTEST) };
        self.latest = doubled_to_hold(now, self.latest);
        let mut time = self.time.unwrap_or(now);
        ui.spacing_mut().slider_width = (ui.available_width() - 76.0).max(20.0);
        let slider =
            Slider::new(&mut time, 0.0..=self.latest).clamping(SliderClamping::Never).update_while_editing(false);
        let response = ui.add(slider.suffix(" s").fixed_decimals(2)).labelled_by(label.id);
        let goal = when_let_go(&mut self.time, time, &response);
        // Where particles feel each other, going back takes every step from the start.
        let is_live = response.dragged() && !workspace.scene.has_neighbors() && time != now;
        workspace.requests.extend(goal.or(is_live.then_some(time)).map(|time| Request::Seek(time.max(0.0))));
    }
}

/// Holds a slider's value while it is dragged, and returns it when that is over.
fn when_let_go(held: &mut Option<f64>, value: f64, response: &Response) -> Option<f64> {
    *held = response.changed().then_some(value).or(*held);
    held.take_if(|_| !response.is_pointer_button_down_on())
}

fn loop_toggle(ui: &mut Ui, workspace: &mut Workspace) {
    let mut loops = workspace.loop_range().is_some();
    if ui
        .toggle_value(&mut loops, "Loop")
        .on_hover_text("Play a range again and again. Drag its ends in the editor")
        .changed()
    {
        workspace.player.looping = match workspace.end_time {
            _ if !loops => Looping::Never,
            Some(_) => Looping::IfOneShot,
            None => Looping::Over([0.0, workspace.scene.loop_seconds.unwrap_or(4.0)]),
        };
    }
}

fn file_menu(ui: &mut Ui, workspace: &mut Workspace, open: &mut Open) {
    let item = |ui: &mut Ui, name: &str, keys: &str| ui.add(Button::new(name).shortcut_text(keys)).clicked();
    ui.menu_button("New", |ui| {
        for starter in STARTERS {
            if ui.button(starter.name).on_hover_text(starter.description()).clicked() {
                workspace.ask_to_leave(Leaving::New(starter));
            }
        }
    });
    if item(ui, "Open…", "Ctrl+O") {
        workspace.choose_file(Purpose::Open);
    }
    ui.add_enabled_ui(!workspace.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in workspace.recent.clone() {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                if item(ui, &name, &path.parent().unwrap_or(&path).to_string_lossy()) {
                    workspace.ask_to_leave(Leaving::Open(path));
                }
            }
        });
    });
    ui.separator();
    if item(ui, "Save", "Ctrl+S") {
        workspace.ask_to_save(None);
    }
    if item(ui, "Save as…", "Ctrl+Shift+S") {
        workspace.choose_file(Purpose::SaveAs(None));
    }
    ui.separator();
    open.export |= item(ui, "Export…", "Ctrl+E");
}

fn scene_menu(ui: &mut Ui, workspace: &mut Workspace) {
    let title = workspace.title();
    let menu = ComboBox::from_id_salt("scene")
        .selected_text(title.rsplit(std::path::is_separator).next().unwrap_or_default())
        .width(150.0)
        .height(400.0)
        .truncate();
    let shown = ui.allocate_ui([150.0, ui.available_height()].into(), |ui| {
        menu.show_ui(ui, |ui| {
            for builtin in BUILTIN_SCENES {
                let item = ui.selectable_label(workspace.document.origin.name == builtin.name, builtin.name);
                if item.on_hover_text(builtin.description()).clicked() {
                    workspace.ask_to_leave(Leaving::Open(builtin.name.into()));
                }
            }
        })
    });
    shown.inner.response.on_hover_text("Pick a built-in scene, or drop a file on the window");
}

/// As `--particles` takes it.
fn short(count: f64) -> String {
    let (unit, suffix) = [(1e9, "b"), (1e6, "M"), (1e3, "k")].into_iter().find(|it| count >= it.0).unwrap_or((1.0, ""));
    let digits = if count / unit < 10.0 && unit > 1.0 { 10.0 } else { 1.0 };
    format!("{}{suffix}", (count / unit * digits).round() / digits)
}
