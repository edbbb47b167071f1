//! Sprites, flipbooks, smooth and soft edges, and the ways that a particle can face.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use pavesa::Raster;

use crate::harness::{Gpu, PLAIN, Picture, assert_near, linear, plain_scene, scene_with_files};

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Red and green above blue and `last`.
pub fn quarters(last: [u8; 4]) -> RgbaImage {
    let colors = [[255, 0, 0, 255], [0, 128, 0, 255], [0, 0, 255, 255], last];
    RgbaImage::from_fn(48, 48, |x, y| Rgba(colors[(y / 24 * 2 + x / 24) as usize]))
}

pub const ONE: &str = "[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\n";

/// 40 by 40 pixels, at two to the metre.
fn picture(text: &str, sprite: &[u8], time: f32) -> Picture {
    let scene = scene_with_files(&format!("{PLAIN}{text}"), &[("Mi sprité.PNG", sprite)]).unwrap();
    Gpu::fast().stage(&scene, [40, 40], Raster::Hardware).frame(time)
}

#[test]
fn a_sprite_is_upright_and_keeps_its_colours_in_any_format() {
    let text = format!("{ONE}size = 20\nsprite = 'Mi sprité.PNG'");
    let image = DynamicImage::from(quarters([60, 60, 60, 255]));
    let colors = [[255, 0, 0], [0, 128, 0], [0, 0, 255], [60, 60, 60]];
    let mut palette = Vec::new();
    let mut encoder = png::Encoder::new(&mut palette, 48, 48);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colors.as_flattened());
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&Vec::from_iter((0..48 * 48).map(|at| (at / 1152 * 2 + at % 48 / 24) as u8)))
        .unwrap();

    for bytes in [palette, encoded(image.to_rgba16(), ImageFormat::Png), encoded(image.to_rgb8(), ImageFormat::Jpeg)] {
        let picture = picture(&text, &bytes, 0.0);
        for ((x, y), expected) in [(6, 6), (34, 6), (6, 34), (34, 34)].into_iter().zip(colors) {
            assert!(picture.at(x, y).iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{:?}", picture.at(x, y));
        }
    }
    assert_eq!(picture(&text, &encoded(image.to_luma_alpha8(), ImageFormat::Png), 0.0).at(34, 34), [60; 3]);
}

#[test]
fn filtering_is_in_linear_light_with_no_dark_fringe() {
    let checks = |other: [u8; 4]| {
        encoded(
            RgbaImage::from_fn(256, 256, |x, y| Rgba(if (x + y) % 2 == 0 { [255; 4] } else { other })),
            ImageFormat::Png,
        )
    };
    let text = format!("{ONE}size = 5\nblend = 'alpha'\nsprite = 'Mi sprité.PNG'");
    assert_near(linear(picture(&text, &checks([0, 0, 0, 255]), 0.0).at(20, 20)[0]), 0.5, 0.01);
    assert!(
        picture(&format!("background = '#fff'\n{text}"), &checks([0; 4]), 0.0).pixels().all(|pixel| pixel[0] >= 254)
    );
}

#[test]
fn an_opaque_sprite_is_cut_out_where_it_is_clear() {
    let text =
        format!("{ONE}size = 20\nsprite = 'Mi sprité.PNG'\n{ONE}size = 40\nposition = [0, 0, -1]\ncolor = '#ff0'");
    let picture = picture(&text, &encoded(quarters([255, 255, 255, 100]), ImageFormat::Png), 0.0);
    assert_eq!([picture.at(6, 6), picture.at(34, 34)], [[255, 0, 0], [255, 255, 0]]);
}

#[test]
fn a_flipbook_never_goes_back_and_ends_on_its_last_frame() {
    let sheet = encoded(
        RgbaImage::from_fn(20, 20, |x, y| Rgba([(y / 5 * 4 + x / 5) as u8 * 16 + 15, 0, 0, 255])),
        ImageFormat::Png,
    );
    let gpu = Gpu::fast();
    for (keys, shades) in [("", 16..=16), (", blend = true", 30..=200)] {
        let text = format!(
            "{PLAIN}{ONE}size = 20\nlifetime = {{ min = 1, max = 2 }}\nsprite = 'a.png'\nflipbook = {{ columns = 4, rows = 4{keys} }}"
        );
        let mut stage = gpu.stage(&scene_with_files(&text, &[("a.png", &sheet)]).unwrap(), [8, 8], Raster::Auto);
        let frames = [0.0].into_iter().chain([0.02; 101]).map(|dt| stage.frame(dt));
        let mut reds: Vec<u8> = frames
            .inspect(|it| assert!(it.at(0, 0) == it.at(7, 7)))
            .map(|it| it.at(4, 4)[0])
            .filter(|&red| red > 0)
            .collect();
        reds.dedup();
        assert!(
            reds.is_sorted() && shades.contains(&reds.len()) && [reds[0], reds[reds.len() - 1]] == [15, 255],
            "{reds:?}"
        );
    }
    let looping = format!(
        "{ONE}size = 20\nsprite = 'Mi sprité.PNG'\nflipbook = {{ columns = 4, rows = 4, frames = 6, rate = 10 }}"
    );
    assert_eq!(picture(&looping, &sheet, 0.85).at(9, 9)[0], 2 * 16 + 15);
}

#[test]
fn a_soft_edge_fades_with_the_gap_to_what_is_behind() {
    let gpu = Gpu::fast();
    for (raster, msaa) in [(Raster::Hardware, 1), (Raster::Compute, 1), (Raster::Auto, 4)] {
        let wall = format!("{ONE}size = 10\ncolor = '#000'\nposition = [-5, 0, -0.5]");
        let mut scene = plain_scene(&format!("{ONE}size = 2\nblend = 'add'\nsoftness = 2\n{wall}"));
        scene.post.msaa = msaa;
        let picture = gpu.stage(&scene, [40, 40], raster).frame(0.0);
        assert_near(linear(picture.at(18, 20)[0]), 0.25, 0.005);
        assert_eq!(picture.at(21, 20), [255; 3]);
    }
}

#[test]
fn a_tiny_antialiased_particle_gives_the_same_light_wherever_it_is() {
    let gpu = Gpu::fast();
    for (keys, area) in [("antialias = true", 0.16), ("orientation = 'velocity'\nstretch = 2.5", 0.16 * 13.5)] {
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = 1 }}]\ndirection = [1, 0, 0]\nposition = [0, 0.1, 0]\nsize = 0.2\nblend = 'add'\n{keys}"
        );
        for raster in [Raster::Hardware, Raster::Compute] {
            let mut stage = gpu.stage(&plain_scene(&text), [40, 40], raster);
            (0..9).for_each(|_| assert_near(stage.frame(0.07).light(0), area, 0.03 * area));
        }
    }
}

#[test]
fn msaa_gives_an_edge_its_share_of_a_pixel() {
    let mut scene = plain_scene(&format!("{ONE}size = 4.5"));
    scene.post.msaa = 4;
    assert_near(Gpu::baseline().stage(&scene, [40, 40], Raster::Auto).frame(0.0).light(0), 81.0, 1.0);
}

#[test]
fn each_orientation_gives_its_outline() {
    let gpu = Gpu::fast();
    // The width and height in metres, seen from far along +Z.
    let outline = |keys: &str| {
        let text = format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nsize = 4\nshading = 'unlit'\n{keys}");
        let mut scene = plain_scene(&text);
        (scene.camera.position.z, scene.camera.fov) = (1000.0, 1.14588);
        let picture = gpu.stage(&scene, [200, 200], Raster::Auto).frame(0.0);
        let lit =
            || picture.pixels().enumerate().filter(|(_, pixel)| *pixel != [0; 3]).map(|(at, _)| [at % 200, at / 200]);
        [0, 1].map(|axis| {
            (lit().map(|at| at[axis]).max().unwrap() - lit().map(|at| at[axis]).min().unwrap() + 1) as f64 / 10.0
        })
    };
    let moving = "orientation = 'velocity'\nstretch = 2\nspeed = 3";
    for (keys, expected) in [
        (format!("{moving}\ndirection = [1, 0, 0]"), [10.0, 4.0]),
        (format!("{moving}\ndirection = [0, -1, 0]"), [4.0, 10.0]),
        (format!("{moving}\ndirection = [0, 0, 1]"), [4.0, 4.0]),
        ("orientation = 'velocity'\nstretch = 2\nspeed = 0".to_owned(), [4.0, 4.0]),
        ("orientation = 'axis'\naxis = [0, 3, 4]".to_owned(), [4.0, 2.4]),
        ("orientation = 'fixed'\naxis = [4, 0, -3]".to_owned(), [2.4, 4.0]),
        (format!("{moving}\ndirection = [1, 0, 0]\nmesh = 'sphere'"), [10.0, 4.0]),
        (
            "orientation = 'velocity'\ndirection = [1, 0, 0]\nmesh = 'torus'\naxis = [0, 1, 0]".to_owned(),
            [4.0 / 3.5, 4.0],
        ),
    ] {
        outline(&keys)
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert!((found - expected).abs() < 0.21, "{found}: {keys}"));
    }

    // A card that faces any way at all shows half of its area on average, from either side.
    // Perspective adds 6.5% over this part of the picture.
    let text = "[[emitter]]\nbursts = [{ count = 4000 }]\nshape = { type = 'box', size = [9, 9, 0] }\nsize = 1\norientation = 'tumble'
        blend = 'add'\ncolor = [0.01, 0, 0]\nantialias = false";
    assert_near(
        gpu.stage(&plain_scene(text), [80, 80], Raster::Auto).frame(0.0).light(0),
        4000.0 * 0.01 * 16.0 / 2.0 * 1.065,
        10.0,
    );
}

#[test]
fn every_look_is_the_same_in_both_raster_modes() {
    let cloud =
        |keys: &str| format!("[[emitter]]\nrate = 1200\nshape = {{ type = 'ball', radius = 9 }}\nspin = 40\n{keys}\n");
    let rocks = cloud(
        "mesh = ['rock', 'quad']\nsprite = 'soft'\nsize = { min = 0.2, max = 1.5 }\nmetalness = 0.5\nemission = 0.1",
    );
    let sparks = cloud(
        "blend = 'add'\nsprite = 'flame'\nflipbook = { columns = 4, rows = 4, blend = true }\nsize = { min = 0.02, max = 1 }\nsoftness = 1",
    );
    let smoke = cloud(
        "blend = 'alpha'\nsprite = 'smoke'\nflipbook = { columns = 4, rows = 4 }\nsize = 4\nsoftness = 1\nshading = 'lit'",
    );
    for emitters in
        [rocks.clone() + &sparks, smoke + &sparks + "[[collider]]\ntype = 'sphere'\nradius = 4\ncolor = '#f80'"]
    {
        let scene = plain_scene(&format!("prewarm = 2\nlight.shadows = true\n{emitters}"));
        assert!(crate::raster_modes::assert_modes_agree(&Gpu::fast(), &scene) < 0.6);
    }
}

/// White, with this alpha at each place from -1 to 1.
fn drawn(width: u32, height: u32, alpha: impl Fn(f32, f32) -> bool) -> Vec<u8> {
    let place = |at: u32, side: u32| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0;
    let pixel = |x, y| Rgba([255, 255, 255, 255 * u8::from(alpha(place(x, width), place(y, height)))]);
    encoded(RgbaImage::from_fn(width, height, pixel), ImageFormat::Png)
}

fn with_sprite(keys: &str, sprite: &[u8]) -> pavesa::Scene {
    scene_with_files(&format!("{PLAIN}{ONE}sprite = 'a.png'\n{keys}"), &[("a.png", sprite)]).unwrap()
}

#[test]
fn a_quad_has_the_shape_of_its_sprite() {
    let gpu = Gpu::fast();
    let tall = drawn(30, 120, |_, _| true);
    for keys in ["", "blend = 'alpha'", "orientation = 'axis'", "orientation = 'fixed'\naxis = [0, 0, 1]"] {
        let picture = gpu.stage(&with_sprite(&format!("size = 16\n{keys}"), &tall), [40, 40], Raster::Auto).frame(0.0);
        assert_eq!((picture.lit_pixels(), picture.at(20, 5)), (8 * 32, [255; 3]), "{keys}");
    }
}

#[test]
fn an_outline_leaves_out_nothing_that_its_sprite_shows() {
    let gpu = Gpu::baseline();
    let off_center = drawn(512, 512, |x, y| f32::hypot(x - 0.5, y + 0.25) < 0.5);
    for (keys, side) in [("", 700), ("spin = 1", 90), ("orientation = 'velocity'", 60)] {
        let scene = with_sprite(&format!("size = 13\nblend = 'add'\n{keys}"), &off_center);
        let mut stage = gpu.stage(&scene, [side, side], Raster::Hardware);
        let area = std::f64::consts::PI * (0.25 * 0.65 * f64::from(side)).powi(2);
        assert_near(stage.frame(0.0).light(0), area, 0.01 * area);
        let drawn: Vec<_> = stage.draws().into_iter().filter(|draw| draw.args.instance_count > 0).collect();
        assert_eq!((drawn.len(), drawn[0].vertex_count), (1, 8));
    }
}

#[test]
fn pictures_of_many_shapes_keep_to_their_own_cells_at_any_distance() {
    let sizes = [(300, 20), (7, 90), (64, 64), (33, 17), (128, 512), (1, 1), (16, 8), (100, 100)];
    let color = |index: usize| [1, 2, 4].map(|bit| if index & bit == 0 { 255 } else { 64 });
    let mut scene = plain_scene(&format!("{ONE}size = 2\n").repeat(sizes.len()));
    for (index, (emitter, (width, height))) in scene.emitters.iter_mut().zip(sizes).enumerate() {
        let [red, green, blue] = color(index);
        let pixels = [red, green, blue, 255].repeat(width as usize * height as usize);
        emitter.sprite = pavesa::Image::from_rgba(width, height, pixels).map(Into::into);
        emitter.position.x = index as f32 * 2.5 - 8.75;
    }
    let gpu = Gpu::fast();
    for side in [21, 101, 801] {
        let picture = gpu.stage(&scene, [side, side], Raster::Hardware).frame(0.0);
        let lit = picture.pixels().zip(0..).filter(|(pixel, _)| *pixel != [0; 3]);
        assert!(picture.lit_pixels() > 8);
        for (pixel, at) in lit {
            assert_eq!(pixel, color(((2 * (at % side) + 1) * 4 / side) as usize), "at {at} of {side}");
        }
    }
}

#[test]
fn a_distant_cut_out_keeps_its_share_of_the_quad() {
    let gpu = Gpu::fast();
    let blades = drawn(256, 256, |x, _| (x * 16.0).rem_euclid(1.0) < 0.25);
    for keys in ["", "orientation = 'axis'"] {
        for side in [512, 64, 24] {
            let scene = with_sprite(&format!("size = 20\n{keys}"), &blades);
            let picture = gpu.stage(&scene, [side, side], Raster::Hardware).frame(0.0);
            assert_near(picture.lit_pixels() as f64 / f64::from(side * side), 0.25, 0.02);
        }
    }
}

#[test]
fn a_small_quad_that_is_nearly_edge_on_stays_short() {
    let text =
        format!("{ONE}size = 2\nblend = 'add'\ncolor = [9, 9, 9]\nspin = 45\norientation = 'fixed'\naxis = [0, 16, 1]");
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(&text), [41, 41], Raster::Hardware);
    // Its diagonal is under 6 pixels.
    for _ in 0..8 {
        let picture = stage.frame(0.2);
        assert!((4..=10).contains(&(0..41).filter(|&x| picture.at(x, 20)[0] > 0).count()));
    }
}

#[test]
fn a_sprite_seen_from_a_low_angle_stays_sharp_from_side_to_side() {
    // Eight stripes run away from the camera, on a quad that it sees at a tenth of its height.
    let stripes = drawn(256, 256, |x, _| (x * 4.0).rem_euclid(1.0) < 0.5);
    let mut scene = with_sprite("size = 16\nblend = 'add'\norientation = 'fixed'\naxis = [0, 10, 1]", &stripes);
    (scene.camera.position.z, scene.camera.fov) = (1000.0, 1.14588);
    let picture = Gpu::fast().stage(&scene, [80, 80], Raster::Hardware).frame(0.0);
    for x in (8..72).step_by(8) {
        assert!(picture.at(x + 2, 40)[0] > 230 && picture.at(x + 6, 40)[0] < 100, "at {x}");
    }
}
