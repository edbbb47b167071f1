//! Sprite sheets for game engines.

use std::fs;

use pavesa::glam::UVec2;

use crate::{
    exports::{folder_with, run},
    harness::*,
};

/// It has no camera.
fn unframed(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), format!("post = {{ bloom = 0, tonemap = 'none' }}\n{text}")).unwrap();
    folder
}

/// The places within their cells of the pixels that show.
fn shown(sheet: &Picture, cell: u32) -> Vec<UVec2> {
    let showing = (0..).zip(sheet.rgba.chunks(4)).filter(|(_, pixel)| pixel[3] > 0);
    showing.map(|(index, _)| UVec2::new(index % sheet.size.x, index / sheet.size.x) % cell).collect()
}

#[test]
fn a_sheet_just_holds_an_effect_of_any_size_from_start_to_end() {
    for (size, x) in [(0.05, 1.0), (5.0, 4.0)] {
        let burst = format!(
            "[[emitter]]\nbursts = [{{ count = 60 }}]\nposition = [{x}, 0, 0]\nlifetime = 1\nsize = {}\ndirection = 'outward'
            shape = {{ type = 'sphere', radius = {} }}\nspeed = {size}\ncolor = '#f80'",
            size / 3.0,
            size / 10.0
        );
        let folder = unframed(&burst);
        let said = run(folder.path(), "--size 48x48 --sheet --transparent --render a.png", 0);
        assert!(said.contains("8 columns and 8 rows"), "{said}");
        let sheet = Picture::load(&folder.path().join("a.png"));
        let places = shown(&sheet, 48);
        let least = places.iter().copied().reduce(UVec2::min).unwrap();
        let most = places.iter().copied().reduce(UVec2::max).unwrap();
        assert!(
            least.min_element() >= 1 && most.max_element() <= 46 && (most - least).max_element() >= 38,
            "{least} {most}"
        );
        // Filtering must find the same colour beside the particles.
        assert!(sheet.rgba.chunks(4).take(48 * 8 * 48).all(|pixel| pixel[0] > 250 && pixel[2] < 5));
    }
}

#[test]
fn a_sheet_of_a_loop_spans_one_lap() {
    let folder = folder_with("loop = 0.5\n[[emitter]]\nrate = 40\nspeed = 9\nsize = 2\nlifetime = 0.7");
    let said = run(folder.path(), "--size 24x24 --frames 5 --sheet 1 --render a.png", 0);
    assert!(said.contains("5 frames at 10 a second, and loops"), "{said}");
    run(folder.path(), "--size 24x24 --time 0.5 --render next.png", 0);
    let [sheet, next] = ["a.png", "next.png"].map(|name| Picture::load(&folder.path().join(name)));
    assert!(next.lit_pixels() > 20 && sheet.rgba.starts_with(&next.rgba));
}

#[test]
fn motion_vectors_say_how_far_each_frame_moves() {
    // A twentieth of the frame to the right, and half of that up.
    let drifting = "[[emitter]]\nbursts = [{ count = 1 }]\ndirection = [2, 1, 0]\nspeed = 11.18\nsize = 9\nblend = 'alpha'\nsprite = 'soft'";
    let folder = folder_with(drifting);
    let said = run(
        folder.path(),
        "--size 80x80 --fps 10 --frames 3 --sheet 3 --transparent --render a.png --motion-vectors m.png",
        0,
    );
    let strength: f64 = said.rsplit_once("strength of ").unwrap().1.trim().trim_end_matches('.').parse().unwrap();
    let vectors = Picture::load(&folder.path().join("m.png"));
    for (x, y) in [(40, 40), (34, 44), (80 + 48, 36), (160 + 48, 36)] {
        let [right, down, _] = vectors.at(x, y).map(|byte| (f64::from(byte) / 127.5 - 1.0) * strength);
        assert_near(right, 0.05, 0.005);
        assert_near(down, -0.025, 0.005);
    }
    assert!(run(folder.path(), "--sheet --render a.png --motion-vectors ./a.png", 2).contains("a file of its own"));
}
