//! The real window, under Xvfb.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{
    frame_contract::{EVERYTHING, assert_steady},
    harness::{finish, pavesa},
};

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An X server of 400 by 300 pixels, whose screen is a file.
struct Screen {
    _server: KillOnDrop,
    display: String,
    folder: tempfile::TempDir,
}

impl Screen {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "400x300x24",
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
            "-fbdir",
        ])
        .arg(folder.path());
        let mut server = KillOnDrop(xvfb.stdout(Stdio::piped()).spawn().expect("Xvfb: scripts/test installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { _server: server, display: format!(":{number}"), folder }
    }

    fn pavesa(&self, scene: &str, arguments: &[&str]) -> Command {
        fs::write(self.folder.path().join("scene.toml"), scene).unwrap();
        let mut command = pavesa(self.folder.path(), arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    fn xdotool(&self, line: &str) {
        finish(Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display), 0);
    }

    /// Waits until the red pixels have about this area, and this mean x.
    #[track_caller]
    fn await_red(&self, area: f64, center_x: f64) {
        let (deadline, mut seen) = (Instant::now() + Duration::from_secs(120), (0.0, 0.0));
        while Instant::now() < deadline {
            seen = red_pixels(&self.folder.path().join("Xvfb_screen0"));
            if (seen.0 / area - 1.0).abs() < 0.06 && (seen.1 - center_x).abs() < 2.0 {
                return;
            }
            thread::sleep(Duration::from_millis(50));
        }
        panic!("expected {area} red pixels around x = {center_x}, but saw {seen:?}");
    }
}

fn red_pixels(screen: &Path) -> (f64, f64) {
    // The file ends with the rows, in blue, green, red and a spare byte.
    let file = fs::read(screen).unwrap();
    let pixels = file[file.len() - 400 * 300 * 4..].chunks(4).enumerate();
    let xs: Vec<usize> = pixels.filter(|(_, pixel)| pixel[..3] == [0, 0, 255]).map(|(index, _)| index % 400).collect();
    (xs.len() as f64, xs.iter().sum::<usize>() as f64 / xs.len() as f64)
}

#[test]
fn the_window_draws_resizes_pans_zooms_orbits_and_closes() {
    let scene = "post = { bloom = 0, tonemap = 'none' }\ncamera = { position = [0, 0, 10], fov = 90 }
        [[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 1e6\nspeed = 0\nsize = 8\ncolor = '#f00'";
    let screen = Screen::new();
    let mut app = KillOnDrop(screen.pavesa(scene, &["scene.toml", "--size=200x100"]).spawn().unwrap());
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
    let start = Instant::now();
    while red_pixels(&screen.folder.path().join("Xvfb_screen0")).0 < 3100.0 {
        assert!(start.elapsed().as_secs() < 60, "scrolling did not zoom in");
        thread::sleep(Duration::from_millis(50));
    }

    screen.xdotool("key Escape");
    assert!(app.0.wait().unwrap().success());
}

#[test]
fn a_window_keeps_the_frame_contract_and_closes_after_its_frames() {
    let screen = Screen::new();
    let mut command = screen.pavesa(EVERYTHING, &["scene.toml", "--size=96x64", "--frames=12"]);
    assert_steady(&finish(command.env("RUST_LOG", "wgpu_core=trace"), 0).1, 5);
}
