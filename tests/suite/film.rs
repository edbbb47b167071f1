//! Exports for a compositor: blur from many samples, EXR, alpha and holdouts.

use std::{fs, path::Path, process::Command};

use exr::prelude::read_first_flat_layer_from_file;

use crate::{
    exports::{SQUARE, folder_with, run},
    harness::*,
};

/// With `camera`'s keys. At 10 m, the picture is 20 m high.
fn filmed(camera: &str, rest: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let head = PLAIN.replace("fov = 90", &format!("fov = 90, {camera}"));
    fs::write(folder.path().join("s.toml"), format!("{head}{rest}")).unwrap();
    folder
}

fn still(keys: &str) -> String {
    format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nspeed = 0\n{keys}\n")
}

/// One channel of a square EXR, in rows.
fn channel(path: &Path, name: &str) -> Vec<Vec<f32>> {
    let layer = read_first_flat_layer_from_file(path).unwrap().layer_data;
    let found = layer.channel_data.list.iter().find(|channel| channel.name == *name).unwrap();
    assert_eq!(matches!(found.sample_data, exr::prelude::FlatSamples::F16(_)), name != "Z");
    let values: Vec<f32> = found.sample_data.values_as_f32().collect();
    values.chunks(layer.size.0).map(<[f32]>::to_vec).collect()
}

#[test]
fn a_shutter_smears_a_square_into_a_trapezium() {
    // At 10 m/s, half of a frame of 1 s takes it from x = -6 to -1.
    let folder = filmed("shutter = 180", SQUARE);
    for raster in ["hardware", "compute"] {
        run(folder.path(), &format!("--size 40x40 --time 0 --fps 1 --samples 64 --raster {raster} --render a.exr"), 0);
        let red = channel(&folder.path().join("a.exr"), "R");
        for (column, &found) in red[20].iter().enumerate() {
            let x = (column as f32 + 0.5) / 2.0 - 10.0;
            let covered = ((x + 2.0).min(-1.0) - (x - 2.0).max(-6.0)).max(0.0) / 5.0;
            assert_near(found, covered, 0.035);
        }
    }
}

#[test]
fn an_aperture_blurs_by_the_thin_lens_s_circle_and_keeps_the_focus_sharp() {
    let squares = still("position = [0, 5, 0]\nsize = 2\ncolor = '#f00'")
        + &still("position = [0, -2, 5]\nsize = 2\ncolor = '#0f0'");
    let folder = filmed("aperture = 2", &squares);
    run(folder.path(), "--size 80x80 --time 0 --render a.exr", 0);
    let [sharp, blurred] =
        [("R", 20), ("G", 56)].map(|(name, row)| channel(&folder.path().join("a.exr"), name).swap_remove(row));
    let soft_pixels = |row: &[f32]| row.iter().filter(|value| (0.01..0.99).contains(*value)).count() as f64;
    assert_eq!((soft_pixels(&sharp), sharp.iter().sum::<f32>()), (0.0, 8.0));
    // Half-way to the focus, the circle is as wide as the lens there: 8 pixels, at each of two edges.
    assert_near(soft_pixels(&blurred), 16.0, 2.0);
    assert_near(blurred.iter().sum::<f32>(), 16.0, 0.2);
}

#[test]
fn samples_give_an_edge_its_coverage() {
    let folder = folder_with(&still("size = 4.5\nmesh = 'quad'"));
    run(folder.path(), "--size 20x20 --time 0 --samples 16 --transparent --render a.exr", 0);
    assert_eq!(channel(&folder.path().join("a.exr"), "A")[10][6..9], [0.0, 0.25, 1.0]);
}

#[test]
fn a_split_render_of_many_samples_matches_a_whole_one() {
    let fountain =
        "[[emitter]]\nrate = 200\nspeed = 9\nsize = 1\nblend = 'alpha'\nlifetime = 0.3\ncolor = [3, 1, 0, 0.5]";
    let folder = filmed("shutter = 360, aperture = 0.5, focus = 6", fountain);
    for (name, frames) in [("whole", "0..5"), ("split", "3..5")] {
        run(folder.path(), &format!("--size 32x32 --fps 8 --samples 5 --frames {frames} --render {name}%d.exr"), 0);
    }
    let bytes = |name: &str| fs::read(folder.path().join(name)).unwrap();
    assert!(bytes("whole3.exr") == bytes("split3.exr") && bytes("whole4.exr") == bytes("split4.exr"));
    assert!(bytes("whole3.exr") != bytes("whole4.exr"));
}

#[test]
fn an_exr_holds_premultiplied_light_and_metres() {
    let looks =
        [(-6, 0, "color = [8, 2, 0]"), (0, 0, "blend = 'alpha'\ncolor = [4, 0, 0, 0.25]"), (3, 5, "color = '#fff'")];
    let emitters: String =
        looks.map(|(x, z, look)| still(&format!("size = 2\nposition = [{x}, 0, {z}]\n{look}"))).concat();
    let folder =
        filmed("near = 0.5", &(emitters + &still("size = 2\nposition = [0, 6, 0]\nblend = 'add'\ncolor = [3, 0, 0]")));
    for samples in [1, 4] {
        run(
            folder.path(),
            &format!("--size 20x20 --time 0 --transparent --depth --samples {samples} --render a.exr"),
            0,
        );
        let [red, alpha, depth] = ["R", "A", "Z"].map(|name| channel(&folder.path().join("a.exr"), name));
        let at = |x: usize, y: usize| [red[y][x], alpha[y][x], (depth[y][x] * 1e3).round() / 1e3];
        let far = f32::INFINITY;
        assert_eq!(
            [at(4, 10), at(10, 10), at(16, 10), at(10, 4)],
            [[8.0, 1.0, 10.0], [1.0, 0.25, far], [1.0, 1.0, 5.0], [3.0, 0.0, far]]
        );
    }
    assert!(run(folder.path(), "--depth --render a.png", 2).contains("--depth needs an EXR"));
}

#[test]
fn a_transparent_png_over_black_is_the_opaque_one() {
    let folder = tempfile::tempdir().unwrap();
    let glow =
        "[[emitter]]\nrate = 60\nspeed = 3\nsize = 2\nblend = 'add'\nsprite = 'soft'\ncolor = [0.6, 0.15, 0.02]\n";
    let smoke =
        "[[emitter]]\nrate = 9\nspeed = 3\nsize = 3\nblend = 'alpha'\nsprite = 'soft'\ncolor = [0.3, 0.3, 0.5, 0.5]";
    fs::write(folder.path().join("s.toml"), format!("{glow}{smoke}")).unwrap();
    run(folder.path(), "--size 96x64 --time 1 --render opaque.png", 0);
    run(folder.path(), "--size 96x64 --time 1 --render clear.png --transparent", 0);
    let [opaque, clear] = ["opaque.png", "clear.png"].map(|name| Picture::load(&folder.path().join(name)));
    assert!(opaque.lit_pixels() > 500 && clear.rgba[3] < 30);
    for (opaque, clear) in opaque.rgba.chunks(4).zip(clear.rgba.chunks(4)) {
        for channel in 0..3 {
            assert_near(f32::from(clear[channel]) * f32::from(clear[3]) / 255.0, opaque[channel], 1.0);
        }
    }
}

#[test]
fn a_holdout_hides_what_is_behind_it_and_shows_the_background() {
    let behind = still("position = [0, 0, -1]\nsize = 30\ncolor = '#f00'")
        + &still("position = [0, 0, -0.8]\nsize = 30\nblend = 'add'\ncolor = '#00f'");
    let in_front = still("position = [1, 0, 5]\nsize = 1\ncolor = '#0f0'");
    let holdout = "[[collider]]\ntype = 'box'\nsize = [8, 8, 0.1]\nholdout = true";
    let folder = folder_with(&format!("background = '#444'\n{behind}{in_front}{holdout}"));
    for (options, hole) in
        [("--transparent", [0; 4]), ("--transparent --raster compute", [0; 4]), ("--baseline", [68, 68, 68, 255])]
    {
        run(folder.path(), &format!("--size 20x20 --time 0 --render a.png {options}"), 0);
        let rgba = Picture::load(&folder.path().join("a.png")).rgba;
        assert_eq!(
            [3, 8, 12].map(|x| &rgba[4 * (10 * 20 + x)..][..4]),
            [[255, 0, 255, 255], hole, [0, 255, 0, 255]],
            "{options}"
        );
    }
}

#[test]
fn videos_keep_their_alpha_and_say_what_their_colours_are() {
    let folder = folder_with(SQUARE);
    for (name, options, decoder) in
        [("a.mov", " --transparent", "prores"), ("a.webm", " --transparent", "libvpx-vp9"), ("a.mp4", "", "h264")]
    {
        run(folder.path(), &format!("--size 60x60 --fps 10 --frames 2 --render {name}{options}"), 0);
        let tool = |program: &str, line: String| {
            let output = Command::new(program).current_dir(folder.path()).args(line.split(' ')).output().unwrap();
            output.stdout
        };
        let rgba = tool("ffmpeg", format!("-v error -c:v {decoder} -i {name} -f rawvideo -pix_fmt rgba -"));
        let [inside, outside] = [12, 40].map(|x| &rgba[4 * (30 * 60 + x)..][..4]);
        assert!(
            rgba.len() == 2 * 4 * 60 * 60 && inside[0] > 240 && inside[1] < 12 && inside[3] > 250,
            "{name}: {inside:?}"
        );
        assert_eq!(outside[3] < 5, !options.is_empty(), "{name}");
        let tags =
            tool("ffprobe", format!("-v error -show_entries stream=color_space,color_primaries -of csv=p=0 {name}"));
        assert!(String::from_utf8(tags).unwrap().starts_with("bt709,bt709"), "{name}");
    }
}
