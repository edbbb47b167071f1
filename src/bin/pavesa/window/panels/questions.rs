//! Asks before anything would be lost.

use egui::{Context, Id, Key, Modal, TextEdit, Ui};

use crate::window::{
    files::{FileWish, Leaving, Purpose, Question},
    workspace::Workspace,
};

pub fn ask(context: &Context, workspace: &mut Workspace) {
    let Some(mut question) = workspace.question.take() else { return };
    let modal = Modal::new(Id::unique("question")).show(context, |ui| {
        ui.set_max_width(380.0);
        is_answered(ui, workspace, &mut question)
    });
    // An answer may have raised the next question.
    if !modal.inner && !modal.should_close() {
        workspace.question = Some(question);
    }
}

/// The first choice is the one that Enter takes, and never loses anything.
fn choose(ui: &mut Ui, choices: &[&'static str]) -> Option<&'static str> {
    ui.add_space(6.0);
    let entered = ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Enter)).then_some(choices[0]);
    let buttons = ui.horizontal(|ui| {
        let clicked = choices.iter().map(|&it| ui.add(egui::Button::new(it).selected(it == choices[0])).clicked());
        clicked.collect::<Vec<_>>()
    });
    buttons.inner.iter().position(|&clicked| clicked).map(|index| choices[index]).or(entered)
}

fn is_answered(ui: &mut Ui, workspace: &mut Workspace, question: &mut Question) -> bool {
    let name = workspace.document.origin.name.clone();
    match question {
        Question::Leave(leaving) => {
            ui.heading("Save your edits?");
            ui.label(format!("{name} has edits that are not saved."));
            match choose(ui, &["Save", "Discard them", "Cancel"]) {
                Some("Save") => workspace.ask_to_save(Some(leaving.clone())),
                Some("Discard them") => workspace.leave(leaving.clone()),
                other => return other.is_some(),
            }
        }
        Question::Reload => {
            ui.heading("The file has changed");
            ui.label(format!("Another program has changed {name}, and you have edits here that are not saved."));
            match choose(ui, &["Keep my edits", "Load the file"]) {
                Some("Load the file") => workspace.take_file(),
                other => return other.is_some(),
            }
        }
        Question::Restore(path) => {
            ui.heading("Restore your edits?");
            ui.label(format!("Edits to {name} that were never saved are in {}.", path.display()));
            match choose(ui, &["Restore them", "Not now"]) {
                Some("Restore them") => workspace.restore(path.clone()),
                other => return other.is_some(),
            }
        }
        Question::StopExport => {
            ui.heading("Stop the export?");
            ui.label("It has not finished, and quitting would stop it.");
            match choose(ui, &["Go on exporting", "Stop it and quit"]) {
                Some("Stop it and quit") => {
                    workspace.export = None;
                    workspace.ask_to_leave(Leaving::Quit);
                }
                other => return other.is_some(),
            }
        }
        Question::ChooseFile(wish) => {
            ui.heading(wish.purpose.title());
            ui.label("Choose the file in the system's dialog.");
            ui.add_space(6.0);
            if !ui.button("Type its name instead").clicked() {
                return false;
            }
            workspace.question = Some(Question::TypeFile(wish.clone()));
        }
        Question::TypeFile(FileWish { purpose, folder, name: typed }) => {
            let label = ui.heading(purpose.title());
            let field = TextEdit::singleline(typed).desired_width(f32::INFINITY).return_key(None);
            ui.add(field).labelled_by(label.id).request_focus();
            ui.weak(format!("From {}", folder.display()));
            match choose(ui, &[if matches!(purpose, Purpose::SaveAs(_)) { "Save" } else { "OK" }, "Cancel"]) {
                Some("Cancel") => {}
                Some(_) if !typed.trim().is_empty() => {
                    workspace.take_path(purpose.clone(), folder.join(typed.trim()), false)
                }
                _ => return false,
            }
        }
        Question::Overwrite(path, harm, then) => {
            ui.heading("Replace the file?");
            ui.label(format!("{} {harm}.", path.display()));
            match choose(ui, &["Save as…", "Replace it", "Cancel"]) {
                Some("Replace it") => workspace.save(path.clone(), then.clone()),
                Some("Save as…") => workspace.choose_file(Purpose::SaveAs(then.clone())),
                other => return other.is_some(),
            }
        }
    }
    true
}
