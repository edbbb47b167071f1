//! The editor in the real window, under a window manager.

use std::{
    fs,
    process::{Command, Stdio},
};

use crate::{
    harness::{PLAIN, Picture, finish, pavesa},
    screen::*,
};

/// The window fills the screen, so that places on one are places on the other.
fn start_editing(screen: &Screen, scene: &str, name: &str) -> [KillOnDrop; 2] {
    let mut openbox = Command::new("openbox");
    openbox.env("DISPLAY", &screen.display).env("HOME", screen.path("")).stdout(Stdio::null()).stderr(Stdio::null());
    let manager = KillOnDrop(openbox.spawn().expect("openbox: scripts/test installs it"));
    let mut desktops = Command::new("xdotool");
    desktops.arg("get_num_desktops").env("DISPLAY", &screen.display);
    wait_until("the window manager runs", || desktops.output().unwrap().status.success());

    let app = screen.start(scene, &[name, "--size=640x320"]);
    wait_until("it draws", || screen.calls(SUBMIT) > 3);
    screen.keys("f space");
    screen.await_rest();
    [app, manager]
}

/// Each waits for the window to take it in.
fn with_the_mouse(screen: &Screen, moves: &[&str]) {
    for line in moves {
        screen.xdotool(line);
        screen.await_rest();
    }
}

#[test]
fn a_new_file_is_edited_with_a_handle_and_saved_and_is_then_a_recent_one() {
    let screen = Screen::new();
    let _running = start_editing(&screen, "", "new.toml");
    assert!(!screen.path("new.toml").exists());
    // The handle for Y.
    with_the_mouse(&screen, &["mousemove 578 130 mousedown 1", "mousemove 578 100 mouseup 1"]);
    screen.keys("ctrl+s");
    wait_until("it is a recent file", || {
        fs::read_to_string(screen.path("pavesa/recent.json")).is_ok_and(|it| it.contains("new.toml"))
    });

    let saved = pavesa::Scene::load(screen.path("new.toml")).unwrap().scene;
    let position = saved.emitters[0].position;
    assert!(position.x == 0.0 && position.z == 0.0 && (0.7..1.4).contains(&position.y), "{position}");
}

#[test]
fn an_edit_while_paused_shows_what_a_fresh_run_would_and_no_guides_are_saved() {
    let screen = Screen::new();
    let stream = "[[emitter]]\nrate = 10\nsize = 1\nspeed = 4\ndirection = [0, 1, 0]\ncolor = '#f00'\n";
    let _running = start_editing(&screen, &format!("{PLAIN}{stream}"), "scene.toml");
    screen.keys("e");
    with_the_mouse(&screen, &["mousemove 458 383 click 1", "key ctrl+a 1 period 5 Return"]);

    // Particles that carried on would still be above the origin.
    fs::write(screen.path("scene.toml"), format!("{PLAIN}{stream}position = [5, 0, 0]")).unwrap();
    screen.await_rest();
    screen.keys("s");
    wait_until("there is a screenshot", || screen.path("pavesa-001.png").exists());
    let shown = Picture::load(&screen.path("pavesa-001.png"));
    let size = format!("--size={}x{}", shown.size.x, shown.size.y);
    finish(&mut pavesa(&screen.path(""), ["scene.toml", "--time=1.5", "--render=fresh.png", &size]), 0);
    assert!(shown.lit_pixels() > 400 && shown == Picture::load(&screen.path("fresh.png")));
}

#[test]
fn a_one_shot_effect_plays_again() {
    let screen = Screen::new();
    let _app = screen.start(&square(8).replace("1e6", "0.5"), &["scene.toml", "--size=200x100"]);
    for _ in 0..2 {
        screen.await_red(40.0 * 40.0, 100.0);
        wait_until("it is gone", || red_pixels(&screen.path("Xvfb_screen0")).0 == 0.0);
    }
}
