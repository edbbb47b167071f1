//! An X server to open the real window on, with real input.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::harness::{PLAIN, finish, pavesa};

pub struct KillOnDrop(pub Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub const WIDTH: usize = 800;
pub const HEIGHT: usize = 400;

/// An X server whose screen is a file.
pub struct Screen {
    pub server: KillOnDrop,
    pub display: String,
    folder: tempfile::TempDir,
}

impl Screen {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            &format!("{WIDTH}x{HEIGHT}x24"),
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
            "-fbdir",
        ])
        .arg(folder.path());
        let mut server = KillOnDrop(xvfb.stdout(Stdio::piped()).spawn().expect("Xvfb: scripts/test installs it"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, display: format!(":{number}"), folder }
    }

    pub fn pavesa(&self, scene: &str, arguments: &[&str]) -> Command {
        fs::write(self.folder.path().join("scene.toml"), scene).unwrap();
        let mut command = pavesa(self.folder.path(), arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn xdotool(&self, line: &str) {
        finish(Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display), 0);
    }

    pub fn start(&self, scene: &str, arguments: &[&str]) -> KillOnDrop {
        let log = fs::File::create(self.path("log")).unwrap();
        KillOnDrop(self.pavesa(scene, arguments).env("RUST_LOG", "wgpu_core=trace").stderr(log).spawn().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn calls(&self, call: &str) -> usize {
        fs::read_to_string(self.path("log")).unwrap().matches(call).count()
    }

    pub fn keys(&self, keys: &str) {
        self.xdotool(&format!("search --name pavesa windowfocus --sync key {keys}"));
    }

    pub fn has_title(&self, title: &str) -> bool {
        let mut search = Command::new("xdotool");
        search.args(["search", "--name", title]).env("DISPLAY", &self.display).output().unwrap().status.success()
    }

    /// Pauses, and sets the emitter's x to 5 in the editor.
    pub fn move_the_emitter(&self) {
        wait_until("it draws", || self.calls(SUBMIT) > 3);
        self.keys("space e");
        self.await_rest();
        self.xdotool("mousemove 150 77 click 1 type position");
        self.await_rest();
        self.xdotool("mousemove 150 114 click 1");
        self.await_rest();
        self.keys("ctrl+a 5 Return");
        wait_until("it is edited", || self.has_title("edited"));
        self.await_rest();
    }

    /// Waits until a whole second passes with no frame.
    #[track_caller]
    pub fn await_rest(&self) {
        wait_until("it rests", || {
            let before = self.calls(SUBMIT);
            thread::sleep(Duration::from_secs(1));
            self.calls(SUBMIT) == before
        });
    }

    /// Waits until the red pixels have about this area, and this mean x.
    #[track_caller]
    pub fn await_red(&self, area: f64, center_x: f64) {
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

pub const SUBMIT: &str = "Queue::submit returned";

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 60, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

/// Its edge is this many twentieths of the picture's height.
pub fn square(size: u32) -> String {
    format!(
        "{PLAIN}# A square.\n[[emitter]]\nbursts = [{{ count = 1 }}]\nlifetime = 1e6\nspeed = 0\nsize = {size}\ncolor = '#f00'\n"
    )
}

pub fn red_pixels(screen: &Path) -> (f64, f64) {
    // The file ends with the rows, in blue, green, red and a spare byte.
    let file = fs::read(screen).unwrap();
    let pixels = file[file.len() - WIDTH * HEIGHT * 4..].chunks(4).enumerate();
    let xs: Vec<usize> =
        pixels.filter(|(_, pixel)| pixel[..3] == [0, 0, 255]).map(|(index, _)| index % WIDTH).collect();
    (xs.len() as f64, xs.iter().sum::<usize>() as f64 / xs.len() as f64)
}
