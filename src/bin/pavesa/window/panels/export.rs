//! The export window. It only composes a command line, so it can do nothing that the command line cannot.

use std::{ffi::OsString, path::PathBuf};

use egui::{Align2, Button, ComboBox, Context, DragValue, Grid, Label, ProgressBar, Rect, RichText, Ui, Window};

use crate::{
    args::{Args, MOST_SAMPLES},
    export::Outputs,
    window::{files::Purpose, workspace::Workspace},
};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Still,
    Sequence,
    Video,
    Sheet,
}

#[derive(Clone, Copy, PartialEq)]
struct Format {
    name: &'static str,
    extension: &'static str,
    form: Form,
}

const FORMATS: [Format; 9] = [
    Format { name: "MP4 video", extension: "mp4", form: Form::Video },
    Format { name: "ProRes 4444 video", extension: "mov", form: Form::Video },
    Format { name: "WebM video", extension: "webm", form: Form::Video },
    Format { name: "GIF", extension: "gif", form: Form::Video },
    Format { name: "Sprite sheet", extension: "png", form: Form::Sheet },
    Format { name: "PNG sequence", extension: "png", form: Form::Sequence },
    Format { name: "EXR sequence", extension: "exr", form: Form::Sequence },
    Format { name: "PNG of this moment", extension: "png", form: Form::Still },
    Format { name: "EXR of this moment", extension: "exr", form: Form::Still },
];

pub struct ExportWindow {
    format: Format,
    size: [u32; 2],
    sheet_size: [u32; 2],
    sheet_frames: u32,
    /// Without it, the range that loops.
    seconds: Option<[f64; 2]>,
    fps: f64,
    /// Without it, what suits the camera.
    samples: Option<u32>,
    is_transparent: bool,
    fits: bool,
    has_depth: bool,
    has_motion_vectors: bool,
    /// How the last export went.
    report: Vec<String>,
}

impl Default for ExportWindow {
    fn default() -> Self {
        Self {
            format: FORMATS[0],
            size: [1920, 1080],
            sheet_size: [256, 256],
            sheet_frames: 64,
            seconds: None,
            fps: 30.0,
            samples: None,
            is_transparent: false,
            fits: false,
            has_depth: false,
            has_motion_vectors: false,
            report: Vec::new(),
        }
    }
}

impl ExportWindow {
    pub fn show(&mut self, context: &Context, is_open: &mut bool, area: Rect, workspace: &mut Workspace, now: f64) {
        if let Some(report) = workspace.look_in_on_export() {
            self.report = report;
            *is_open = true;
        }
        if workspace.export.is_some() {
            context.request_repaint_after_secs(0.1);
        }
        let window = Window::new("Export").open(is_open).collapsible(false).resizable(false);
        window.pivot(Align2::RIGHT_TOP).default_pos(area.shrink(10.0).right_top()).show(context, |ui| {
            ui.set_width(330.0);
            ui.add_enabled_ui(workspace.export.is_none(), |ui| {
                Grid::new("export").spacing([12.0, 6.0]).show(ui, |ui| self.settings(ui, workspace));
            });
            ui.separator();
            if let Some(job) = &workspace.export {
                let (done, all) = (job.progress.bar.position(), job.progress.bar.length().unwrap_or(1));
                ui.add(ProgressBar::new(done as f32 / all as f32).text(format!("{done} of {all} frames")));
                if ui.button("Cancel the export").clicked() {
                    job.progress.cancel();
                }
                return;
            }
            match workspace.plan_export(&self.options(workspace, now)) {
                Ok((args, outputs)) => self.start_button(ui, workspace, args, outputs),
                Err(error) => drop(ui.colored_label(ui.visuals().error_fg_color, error.to_string())),
            }
            for line in &self.report {
                ui.add(Label::new(line).wrap().selectable(true));
            }
        });
    }

    fn start_button(&mut self, ui: &mut Ui, workspace: &mut Workspace, args: Args, outputs: Outputs) {
        let replaces = outputs.would_replace();
        ui.horizontal(|ui| {
            if ui
                .add(Button::new(if replaces { "Export and replace" } else { "Start the export" }).selected(true))
                .clicked()
            {
                self.report.clear();
                workspace.start_export(args, outputs);
            }
            if !workspace.player.rides {
                ui.label(RichText::new("From the scene's camera, not this view").small().weak());
            }
        });
    }

    fn range(&self, workspace: &Workspace) -> [f64; 2] {
        let whole = workspace.scene.loop_seconds.or(workspace.end_time).unwrap_or(5.0);
        self.seconds.or(workspace.chosen_range()).unwrap_or([0.0, whole])
    }

    fn path(&self, workspace: &Workspace) -> PathBuf {
        let chosen = workspace.export_path.as_ref().map(|path| path.with_extension(self.format.extension));
        chosen.unwrap_or_else(|| workspace.folder().join(format!("{}.{}", workspace.stem(), self.format.extension)))
    }

    fn settings(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let mut row = |name: &str, contents: &mut dyn FnMut(&mut Ui) -> egui::Response| {
            let label = ui.label(name);
            ui.horizontal(|ui| contents(ui).labelled_by(label.id));
            ui.end_row();
        };
        row("Format", &mut |ui| self.format_menu(ui));
        let Format { form, extension, .. } = self.format;
        row(if form == Form::Sheet { "Each frame" } else { "Size" }, &mut |ui| {
            let [width, height] = if form == Form::Sheet { &mut self.sheet_size } else { &mut self.size };
            let first = ui.add(DragValue::new(width).range(1..=16_384));
            ui.label("×");
            ui.add(DragValue::new(height).range(1..=16_384));
            first
        });
        if form != Form::Still {
            let [mut start, mut end] = self.range(workspace);
            row("From", &mut |ui| {
                let first =
                    ui.add(DragValue::new(&mut start).range(0.0..=1e6).speed(0.02).max_decimals(2).suffix(" s"));
                ui.label("to");
                if (ui.add(DragValue::new(&mut end).range(0.0..=1e6).speed(0.02).max_decimals(2).suffix(" s"))
                    | first.clone())
                .changed()
                {
                    self.seconds = Some([start, end]);
                }
                first
            });
        }
        match form {
            Form::Still => {}
            Form::Sheet => row("Frames", &mut |ui| ui.add(DragValue::new(&mut self.sheet_frames).range(1..=4096))),
            _ => row("Frames a second", &mut |ui| {
                ui.add(DragValue::new(&mut self.fps).range(1.0..=1000.0).max_decimals(3))
            }),
        }
        row("Samples", &mut |ui| {
            let mut samples = self.samples.unwrap_or_else(|| crate::export::default_samples(&workspace.scene.camera));
            let response = ui.add(DragValue::new(&mut samples).range(1..=MOST_SAMPLES));
            self.samples = response.changed().then_some(samples).or(self.samples);
            response.on_hover_text("For smooth edges, and for the blur of the camera's shutter and aperture")
        });
        let flags = [
            ("Transparent", &mut self.is_transparent, extension != "mp4"),
            ("Zoom to fit", &mut self.fits, true),
            ("Depth", &mut self.has_depth, extension == "exr"),
            ("Motion vectors", &mut self.has_motion_vectors, form == Form::Sheet),
        ];
        for (name, flag, _) in flags.into_iter().filter(|(.., applies)| *applies) {
            row(name, &mut |ui| ui.checkbox(flag, ""));
        }
        row("File", &mut |ui| {
            let path = self.path(workspace);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let response = ui.add(Button::new(name).truncate()).on_hover_text(path.display().to_string());
            if response.clicked() {
                workspace.choose_file(Purpose::Export(extension));
            }
            response
        });
    }

    fn format_menu(&mut self, ui: &mut Ui) -> egui::Response {
        let menu = ComboBox::from_id_salt("format").selected_text(self.format.name).height(400.0).show_ui(ui, |ui| {
            for format in FORMATS {
                if ui.selectable_value(&mut self.format, format, format.name).clicked() {
                    self.fits = format.form == Form::Sheet;
                    self.is_transparent = format.form == Form::Sheet || ["mov", "exr"].contains(&format.extension);
                    self.fps = if format.extension == "gif" { 25.0 } else { self.fps };
                }
            }
        });
        menu.response
    }

    fn options(&self, workspace: &Workspace, now: f64) -> Vec<OsString> {
        let Format { form, extension, .. } = self.format;
        let path = self.path(workspace);
        let beside = |option: &str, ending: &str| {
            let mut whole = OsString::from(option);
            whole.extend([path.with_extension("").as_os_str(), format!("{ending}.{extension}").as_ref()]);
            whole
        };
        let [width, height] = if form == Form::Sheet { self.sheet_size } else { self.size };
        let [start, end] = self.range(workspace);
        let fps = if form == Form::Sheet { f64::from(self.sheet_frames) / (end - start) } else { self.fps };
        let first = (start * fps).round();
        let options = [
            (true, format!("--size={width}x{height}")),
            (form == Form::Still, format!("--time={now}")),
            (form != Form::Still, format!("--fps={fps}")),
            (form != Form::Still, format!("--frames={first}..{}", first + ((end - start) * fps).round())),
            (form == Form::Sheet, "--sheet".to_owned()),
            (self.samples.is_some(), format!("--samples={}", self.samples.unwrap_or(1))),
            (self.is_transparent && extension != "mp4", "--transparent".to_owned()),
            (self.has_depth && extension == "exr", "--depth".to_owned()),
            (true, format!("--framing={}", if self.fits { "fit" } else { "camera" })),
        ];
        let options = options.into_iter().filter(|(applies, _)| *applies).map(|(_, option)| option.into());
        let vectors = (self.has_motion_vectors && form == Form::Sheet).then(|| beside("--motion-vectors=", "-motion"));
        options.chain([beside("--render=", if form == Form::Sequence { "-%04d" } else { "" })]).chain(vectors).collect()
    }
}
