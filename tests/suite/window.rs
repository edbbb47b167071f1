//! The real window, under Xvfb.

use std::{fs, thread, time::Duration};

use crate::{
    frame_contract::{EVERYTHING, assert_steady},
    harness::{Picture, finish},
    screen::*,
};

#[test]
fn the_window_draws_resizes_pans_zooms_orbits_and_closes() {
    let screen = Screen::new();
    let mut app = screen.start(&square(8), &["scene.toml", "--size=200x100"]);
    screen.await_red(40.0 * 40.0, 100.0);

    screen.xdotool("search --name pavesa windowsize 1 1");
    screen.xdotool("search --name pavesa windowunmap --sync windowsize 360 200 windowmap --sync windowfocus");
    screen.await_red(80.0 * 80.0, 180.0);
    screen.xdotool("mousemove 100 100 mousedown 3 mousemove 150 100 mouseup 3");
    screen.await_red(80.0 * 80.0, 230.0);
    // A quarter turn about the target puts the quad in line with it, and 5 m behind it.
    screen.xdotool("mousedown 1 mousemove 250 100 mouseup 1");
    screen.await_red((80.0f64 / 1.5).powi(2), 180.0);
    screen.xdotool("click 4");
    wait_until("it zooms in", || red_pixels(&screen.path("Xvfb_screen0")).0 > 3100.0);

    screen.xdotool("key Escape");
    assert!(app.0.wait().unwrap().success());
}

#[test]
fn a_window_keeps_the_frame_contract_and_closes_after_its_frames() {
    let screen = Screen::new();
    let mut command = screen.pavesa(EVERYTHING, &["scene.toml", "--size=640x320", "--frames=12"]);
    assert_steady(&finish(command.env("RUST_LOG", "wgpu_core=trace"), 0).1, 5);
}

#[test]
fn files_reload_and_a_broken_one_leaves_the_last_good_scene() {
    let screen = Screen::new();
    let _app = screen.start(&square(8), &["scene.toml", "--size=400x300"]);
    screen.await_red(120.0 * 120.0, 200.0);
    fs::write(screen.path("scene.toml"), square(4)).unwrap();
    screen.await_red(60.0 * 60.0, 200.0);

    // As editors save, and naming a file that is not there yet. The message covers the top of the picture.
    let with_program = format!("{}position = [0, -7, 0]\nwgsl = 'later/grow.wgsl'", square(2));
    fs::write(screen.path("new"), with_program)
        .and_then(|()| fs::rename(screen.path("new"), screen.path("scene.toml")))
        .unwrap();
    let corner_is_lit =
        || fs::read(screen.path("Xvfb_screen0")).unwrap().rchunks(4 * WIDTH).nth(HEIGHT - 15).unwrap()[4 * 30] > 0;
    wait_until("the error shows", corner_is_lit);
    assert!(red_pixels(&screen.path("Xvfb_screen0")).0 > 1500.0);

    for scale in [1, 3] {
        // A build or a checkout replaces whole folders.
        let _ = fs::remove_dir_all(screen.path("later"));
        thread::sleep(Duration::from_millis(200));
        fs::create_dir(screen.path("later")).unwrap();
        thread::sleep(Duration::from_millis(200));
        fs::write(
            screen.path("later/grow.wgsl"),
            format!("fn update(p: ptr<function, Particle>, dt: f32) {{ p.size = {scale}; }}"),
        )
        .unwrap();
        screen.await_red(f64::from(30 * scale).powi(2), 200.0);
    }
    assert!(!corner_is_lit());

    // More particles than any machine has memory for.
    fs::write(screen.path("scene.toml"), square(2).replace("count = 1", "count = 900_000_000_000")).unwrap();
    wait_until("the error shows", corner_is_lit);
    screen.await_red(90.0 * 90.0, 200.0);
}

#[test]
fn it_rests_while_paused_or_hidden_and_reads_back_only_for_the_inspector() {
    let screen = Screen::new();
    let _app = screen.start(&square(8), &["scene.toml", "--size=700x320"]);
    wait_until("it draws", || screen.calls(SUBMIT) > 10);
    screen.xdotool("search --name pavesa windowunmap --sync");
    screen.await_rest();
    screen.xdotool("search --name pavesa windowmap --sync");
    screen.keys("space p");
    screen.await_red(128.0 * 128.0, 350.0);
    screen.await_rest();
    assert_eq!(screen.calls("map_async"), 0);

    screen.keys("s");
    wait_until("there is a screenshot", || screen.path("pavesa-001.png").exists());
    assert_eq!(Picture::load(&screen.path("pavesa-001.png")).lit_pixels(), 128 * 128);
    let reads = screen.calls("map_async");
    screen.keys("p i");
    wait_until("the inspector reads", || screen.calls("map_async") > reads);
    screen.await_rest();
}

#[test]
fn edits_outlive_a_lost_device_and_are_saved_before_the_scene_is_switched() {
    let screen = Screen::new();
    let mut app = screen.start(&square(8), &["scene.toml", "--size=800x400", "--lose-device=150"]);
    screen.move_the_emitter();
    assert_eq!(screen.calls("the GPU was lost"), 0);

    screen.keys("p space");
    wait_until("the device is lost", || screen.calls("the GPU was lost") == 1);
    screen.xdotool("mousemove 100 100 mousedown 3 mousemove 150 100 mouseup 3");
    screen.await_red(160.0 * 160.0, 550.0);

    screen.keys("space Next");
    screen.await_rest();
    assert_eq!(fs::read_to_string(screen.path("scene.toml")).unwrap(), square(8));
    screen.keys("Return");
    wait_until("the scene is switched", || screen.has_title("pavesa: vortex"));
    assert_eq!(fs::read_to_string(screen.path("scene.toml")).unwrap(), square(8) + "position = [5, 0, 0]\n");
    screen.keys("Escape");
    assert!(app.0.wait().unwrap().success());
    assert!(!screen.path("scene.unsaved-1.toml").exists());
}

#[test]
fn unsaved_edits_outlive_a_crash_and_a_lost_display() {
    for loses_display in [false, true] {
        let mut screen = Screen::new();
        let mut app = screen.start(&square(8), &["scene.toml", "--size=800x400"]);
        screen.move_the_emitter();
        let victim = if loses_display { &mut screen.server } else { &mut app };
        victim.0.kill().unwrap();
        app.0.wait().unwrap();
        let rescued = fs::read_to_string(screen.path("scene.unsaved-1.toml")).unwrap();
        assert_eq!(rescued, square(8) + "position = [5, 0, 0]\n");
    }
}
