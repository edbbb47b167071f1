//! The `pavesa` command. It uses the library's public API and nothing else.

extern crate wgpu30 as wgpu;

mod adapter;
mod args;
mod benchmark;
mod draft;
mod export;
mod gpu;
mod interrupt;
mod lens;
mod pacing;
mod renderer;
mod source;
mod window;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::{CommandFactory, Parser};
use pavesa::scene::BUILTIN_SCENES;

use crate::{
    args::{Args, WrongCall},
    source::Source,
};

fn main() -> ExitCode {
    env_logger::init();
    let Err(error) = run(&Args::parse()) else { return ExitCode::SUCCESS };
    // A reader such as `head` closes the pipe when it has seen enough, which needs no message.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        tell(format_args!("error: {error:#}"));
    }
    ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
}

fn run(args: &Args) -> Result<()> {
    if args.list_scenes {
        return BUILTIN_SCENES
            .iter()
            .try_for_each(|scene| print(format_args!("{:<12}{}", scene.name, scene.description())));
    }
    if args.schema {
        return print(pavesa::Scene::schema());
    }
    if let Some(shell) = args.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Args::command(), "pavesa", &mut script);
        return Ok(io::stdout().write_all(&script)?);
    }
    if args.list_adapters {
        return print(adapter::list()?);
    }
    if let Some(name) = &args.print_scene {
        return print(source::builtin(name)?.source.trim_end());
    }

    interrupt::listen()?;
    let wants_window = !args.check && !args.benchmark && args.render.is_none() && args.dump.is_none();
    if wants_window {
        match window::Events::with_user_event().build() {
            Ok(events) => return window::run(events, args),
            Err(cause) => log::info!("no event loop: {cause}"),
        }
    }

    let source = Source::load(args)?;
    let outputs = export::Outputs::new(args, &source.scene, &source.files)?;
    if args.check {
        source.report(args.json)
    } else if args.benchmark {
        benchmark::run(args, &source, &outputs)
    } else if outputs.are_wanted() {
        let progress = export::Progress::new(outputs.timing.frame_count(), true);
        export::run(args, &source.name, &source.scene, &outputs, &progress)
    } else {
        without_display(args, &source, &outputs)
    }
}

fn without_display(args: &Args, source: &Source, outputs: &export::Outputs) -> Result<()> {
    const BRIEFLY: std::ops::Range<u32> = 0..10;

    tell("There is no display to open a window on, so here is a short benchmark.");
    benchmark::run(&Args { frames: args.frames.clone().or(Some(BRIEFLY)), ..args.clone() }, source, outputs)?;
    let is_plain = source.name.chars().all(|character| character.is_alphanumeric() || "._-/".contains(character));
    let scene = if is_plain { source.name.clone() } else { format!("'{}'", source.name.replace('\'', r"'\''")) };
    print(format_args!("\nTo save a picture: pavesa {scene} --render picture.png"))
}

/// A result, on standard output. Unlike `println!`, a closed pipe is an error and not a panic.
fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Progress, a warning or an error, on standard error.
fn tell(text: impl std::fmt::Display) {
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{text}");
}
