//! Sequences, sheets, videos and PLY, through the real binary and the real ffmpeg.

use std::{
    fs,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use crate::{frame_contract::EVERYTHING, harness::*};

/// A red square that crosses the picture at one pixel in each frame of 10 a second, when the picture is 20 high.
pub const SQUARE: &str =
    "[[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 1e6\nposition = [-6, 0, 0]\ndirection = [1, 0, 0]
    speed = 10\nsize = 4\ncolor = '#f00'\n";

pub fn folder_with(scene: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), format!("{PLAIN}{scene}")).unwrap();
    folder
}

pub fn run(folder: &Path, line: &str, status: i32) -> String {
    finish(&mut pavesa(folder, ["s.toml"].into_iter().chain(line.split(' '))), status).1
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_split_run_gives_the_frames_of_a_whole_one() {
    let folder = folder_with(&format!("{EVERYTHING}\n[[emitter]]\nflock = {{}}\nrate = 300\nlifetime = 0.1"));
    for (name, frames) in [("whole", "0..9"), ("split", "5..9"), ("split", "0..5")] {
        let line = format!("--size 96x64 --fps 24 --frames {frames} --render {name}/%d.png --dump {name}/%d.ply");
        run(folder.path(), &line, 0);
    }
    let [whole, split] = ["whole", "split"].map(|name| folder.path().join(name));
    assert!(names_in(&whole).len() == 18 && names_in(&whole) == names_in(&split));
    for name in names_in(&whole) {
        assert!(fs::read(whole.join(&name)).unwrap() == fs::read(split.join(&name)).unwrap(), "{name} differs");
    }
    assert!(Picture::load(&whole.join("7.png")) != Picture::load(&whole.join("8.png")));
}

#[test]
fn a_sequence_reuses_its_staging_buffers_and_submits_once_a_frame() {
    let folder = folder_with(SQUARE);
    let calls = |frames: &str| {
        let mut command = pavesa(folder.path(), ["s.toml", "--size=20x20", "--render=%d.png", "--frames", frames]);
        let trace = finish(command.env("RUST_LOG", "wgpu_core=trace"), 0).1;
        ["Device::create_buffer", "Queue::submit returned"].map(|call| trace.matches(call).count())
    };
    let ([buffers, submits], more) = (calls("5"), calls("15"));
    assert_eq!(more, [buffers, submits + 10]);
}

#[test]
fn a_transparent_picture_has_straight_alpha_for_every_blend() {
    let at = |x, look| {
        format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nspeed = 0\nsize = 4\nposition = [{x}, 0, 0]\n{look}\n")
    };
    let looks = ["color = '#00f'", "blend = 'alpha'\ncolor = [1, 0, 0, 0.4]", "blend = 'add'\ncolor = [0, 0.2, 0]"];
    let folder =
        folder_with(&format!("background = '#888'\n{}{}{}", at(-6, looks[0]), at(0, looks[1]), at(6, looks[2])));
    for raster in ["auto", "hardware"] {
        run(folder.path(), &format!("--size 20x20 --time 0 --render a.png --transparent --raster {raster}"), 0);
        let rgba = Picture::load(&folder.path().join("a.png")).rgba;
        let pixels = [0, 4, 10, 16].map(|x| &rgba[4 * (10 * 20 + x)..][..4]);
        assert_eq!(pixels, [[0, 0, 0, 0], [0, 0, 255, 255], [254, 0, 0, 170], [0, 254, 0, 124]]);
    }
}

#[test]
fn a_sheet_holds_its_frames_in_rows_and_plays_as_a_flipbook() {
    let folder = folder_with(SQUARE);
    run(folder.path(), "--size 20x20 --fps 10 --frames 2..7 --render sheet.png --sheet 3 --transparent", 0);
    let sheet = Picture::load(&folder.path().join("sheet.png"));
    let alphas: Vec<u8> = sheet.rgba.iter().skip(3).step_by(4).copied().collect();
    assert_eq!((sheet.size.to_array(), alphas.iter().filter(|&&alpha| alpha > 0).count()), ([60, 40], 5 * 16));
    for index in 0..5 {
        let (left, y) = (index % 3 * 20 + 4 + index, index / 3 * 20 + 10);
        assert_eq!(alphas[(60 * y + left - 1) as usize..][..2], [0, 255], "frame {index}");
        assert_eq!([sheet.at(left - 1, y), sheet.at(left, y)], [[255, 0, 0]; 2]);
    }
    assert!(run(folder.path(), "--frames 9000 --render big.png --sheet", 2).contains("the limit is 16384"));
}

#[test]
fn videos_have_every_frame_whatever_they_are_called() {
    let folder = folder_with(SQUARE);
    for name in ["-a $(touch x); 'b' 100%:c.mp4", "é.gif"] {
        let output = format!("--render={name}");
        finish(&mut pavesa(folder.path(), ["s.toml", "--size=61x60", "--fps=10", "--frames=6", &output]), 0);
        let mut decode = Command::new("ffmpeg");
        decode.args(["-v", "error", "-i"]).arg(folder.path().join(name));
        let rgb =
            decode.args(["-vf", "crop=60:60:0:0", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]).output().unwrap().stdout;
        let frames: Vec<_> = rgb.chunks(60 * 60 * 3).collect();
        assert_eq!(frames.len(), 6, "{name}");
        for (frame, pixels) in frames.into_iter().enumerate() {
            let [inside, behind] = [12, 2].map(|x| &pixels[3 * (30 * 60 + x + 3 * frame)..][..3]);
            assert!(inside[0] > 235 && inside[1].max(inside[2]) < 20 && behind[0] < 20, "{name}, {frame}: {inside:?}");
        }
    }
    assert_eq!(names_in(folder.path()).len(), 3);
}

#[test]
fn a_gif_keeps_its_length_at_a_rate_that_it_cannot_play() {
    let folder = folder_with(SQUARE);
    run(folder.path(), "--size 16x16 --fps 100 --frames 20 --render a.gif", 0);
    let mut decode = Command::new("ffmpeg");
    decode.args(["-v", "error", "-i"]).arg(folder.path().join("a.gif"));
    let grey = decode.args(["-vf", "fps=50", "-f", "rawvideo", "-pix_fmt", "gray", "-"]).output().unwrap().stdout;
    assert_eq!(grey.len(), 10 * 16 * 16);
}

#[test]
fn a_missing_ffmpeg_is_named_and_harms_nothing() {
    let folder = folder_with(SQUARE);
    fs::write(folder.path().join("old.mp4"), "old").unwrap();
    let mut command = pavesa(folder.path(), ["s.toml", "--render=old.mp4", "--frames=2"]);
    assert!(finish(command.env("PATH", folder.path()), 1).1.contains("need ffmpeg"));
    assert_eq!(fs::read(folder.path().join("old.mp4")).unwrap(), b"old");
    assert_eq!(names_in(folder.path()), ["old.mp4", "s.toml"]);
}

#[test]
fn a_percent_sign_outside_a_sequence_s_file_name_stays_as_typed() {
    let folder = folder_with(SQUARE);
    run(folder.path(), "--size 8x8 --time 1 --render my%20dir/100%done.png --dump my%20dir/%04d.csv", 0);
    run(folder.path(), "--frames 3..4 --dump my%20dir/%02d.csv", 0);
    assert_eq!(names_in(&folder.path().join("my%20dir")), ["%04d.csv", "03.csv", "100%done.png"]);
}

#[test]
fn a_ply_holds_what_the_csv_does() {
    let folder = folder_with("[[emitter]]\nrate = 50\ncolor = [2, 0.5, 0]");
    ["csv", "ply"].into_iter().for_each(|kind| drop(run(folder.path(), &format!("--time 1 --dump a.{kind}"), 0)));
    let parser = ply_rs_bw::parser::Parser::<ply_rs_bw::ply::DefaultElement>::new();
    let ply = parser.read_ply(&mut fs::File::open(folder.path().join("a.ply")).unwrap()).unwrap();
    let csv = fs::read_to_string(folder.path().join("a.csv")).unwrap();
    assert_eq!((ply.payload["vertex"].len(), csv.lines().count()), (50, 51));
    for (vertex, line) in ply.payload["vertex"].iter().zip(csv.lines().skip(1)) {
        use ply_rs_bw::ply::Property::{Double, Float, UChar};
        let cells: Vec<f32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let names = "x y z vx vy vz age lifetime size linear_r linear_g linear_b".split(' ');
        names.zip(&cells[2..]).for_each(|(name, &cell)| assert_eq!(vertex[name], Float(cell), "{name}"));
        assert_eq!(
            [&vertex["id"], &vertex["red"], &vertex["green"]],
            [&Double(cells[1].into()), &UChar(255), &UChar(188)]
        );
    }
}

#[test]
fn a_ply_keeps_ids_that_a_double_cannot_hold() {
    use ply_rs_bw::ply::Property::{Double, UInt};

    let folder = folder_with(
        "[[emitter]]\nrate = 100\ndirection = [0, -1, 0]\nposition = [0, 0.1, 0]\non_collision = { emitter = 'b', count = 4 }
        [[emitter]]\nname = 'b'\nlifetime = 0.5\non_collision = { emitter = 'c', count = 3 }
        [[emitter]]\nname = 'c'\nlifetime = 0.1\n[[force]]\ntype = 'gravity'\n[[collider]]\ntype = 'plane'",
    );
    ["csv", "ply"].into_iter().for_each(|kind| drop(run(folder.path(), &format!("--time 900 --dump a.{kind}"), 0)));
    let parser = ply_rs_bw::parser::Parser::<ply_rs_bw::ply::DefaultElement>::new();
    let ply = parser.read_ply(&mut fs::File::open(folder.path().join("a.ply")).unwrap()).unwrap();
    let csv = fs::read_to_string(folder.path().join("a.csv")).unwrap();
    let ids: Vec<u64> = csv.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().parse().unwrap()).collect();
    assert!(ids.iter().filter(|&&id| id > 1 << 56).count() > 100);

    let mut distinct = std::collections::HashSet::new();
    for (vertex, id) in ply.payload["vertex"].iter().zip(ids) {
        assert_eq!([&vertex["id_high"], &vertex["id_low"]], [&UInt((id >> 32) as u32), &UInt(id as u32)]);
        let (&UInt(emitter), &Double(folded)) = (&vertex["emitter"], &vertex["id"]) else { panic!("{vertex:?}") };
        assert!(distinct.insert((emitter, folded as u64)), "{folded} repeats");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_export_leaves_the_old_file_and_nothing_else() {
    use std::{
        os::unix::process::ExitStatusExt,
        sync::{Arc, atomic::AtomicBool},
    };

    // Under `nohup` the export would inherit "ignore", and never end. A handler is not inherited.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::new(AtomicBool::new(false))).unwrap();
    let folder = folder_with(SQUARE);
    fs::write(folder.path().join("old.gif"), "old").unwrap();
    for (signal, number) in [("-HUP", 1), ("-INT", 2), ("-TERM", 15)] {
        let arguments = ["s.toml", "--size=64x64", "--fps=10", "--frames=1000000", "--render=old.gif"];
        let (mut child, start) = (pavesa(folder.path(), arguments).spawn().unwrap(), Instant::now());
        while !names_in(folder.path()).iter().any(|name| name.starts_with('.')) {
            assert!(start.elapsed().as_secs() < 120, "no draft appeared");
            thread::sleep(Duration::from_millis(20));
        }
        // Time for ffmpeg to start on it.
        thread::sleep(Duration::from_secs(1));
        finish(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]), 0);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(names_in(folder.path()), ["old.gif", "s.toml"]);
        assert_eq!(fs::read(folder.path().join("old.gif")).unwrap(), b"old");
    }
}

/// A limit on file sizes fails a write just as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_leaves_the_old_file() {
    let folder = folder_with("[[emitter]]\nrate = 3000\nspeed = 9\nsize = 0.4\ncolor = { min = '#00f', max = '#ff0' }");
    for (option, name) in
        [("--frames 60..61 --render", "a.png"), ("--time 1 --dump", "a.csv"), ("--frames 60..90 --render", "a.mp4")]
    {
        fs::write(folder.path().join(name), "old").unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", &format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" s.toml --size 128x128 {option} {name}")]);
        command.arg(env!("CARGO_BIN_EXE_pavesa")).current_dir(folder.path()).env("MESA_SHADER_CACHE_DISABLE", "true");
        let message = finish(&mut command, 1).1;
        assert!(message.contains(&format!("cannot write {name}")), "{message}");
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"old");
    }
    assert_eq!(names_in(folder.path()), ["a.csv", "a.mp4", "a.png", "s.toml"]);
}

#[test]
fn a_lost_device_ends_a_headless_run_with_a_clear_message() {
    let folder = folder_with(SQUARE);
    for mode in ["--benchmark", "--render a.mp4", "--render out/%d.png --dump out/%d.csv"] {
        let message = run(folder.path(), &format!("{mode} --size 20x20 --frames 20 --lose-device 4"), 1);
        assert!(message.contains("error: the GPU was lost") && !message.contains("panicked"), "{message}");
    }
    assert_eq!(names_in(folder.path()), ["out", "s.toml"]);
}
