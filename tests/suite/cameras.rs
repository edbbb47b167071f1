//! The camera's path, its orthographic picture, and emitters that follow it.

use pavesa::{
    Raster,
    glam::{Vec3, vec3},
};

use crate::{
    actors::assert_close,
    harness::{Gpu, Picture, finish, pavesa, scene},
};

const PATH: &str = "[camera]
    path = [{ time = 0, position = [0, 0, 10] }, { time = 4, position = [40, 0, 10], target = [40, 0, 0] }]\n";
const SQUARE: &str = "[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 100\nsize = 2\n";

#[test]
fn a_camera_follows_its_path_from_time_zero() {
    let travelling = scene(&format!("prewarm = 3\n{PATH}fov = 30"));
    let at_one = travelling.camera_at(1.0);
    assert_eq!((at_one.position, at_one.target, at_one.fov), (vec3(10.0, 0.0, 10.0), Vec3::X * 10.0, 30.0));
    assert_eq!(scene(&travelling.to_toml().unwrap()), travelling);
    let eased = scene(&format!("{PATH}path_ease = 'in'\npath_loop = true"));
    assert_close(eased.camera_at(6.0).position, vec3(10.0, 0.0, 10.0), 1e-4);
}

#[test]
fn an_export_looks_through_it() {
    let folder = tempfile::tempdir().unwrap();
    let render = |camera: &str| {
        std::fs::write(folder.path().join("a.toml"), format!("{camera}\n{SQUARE}position = [12, 0, 0]")).unwrap();
        finish(&mut pavesa(folder.path(), "a.toml --render a.png --time 1 --size 64x48".split(' ')), 0);
        Picture::load(&folder.path().join("a.png"))
    };
    let travelled = render(PATH);
    assert!(
        travelled.lit_pixels() > 50 && travelled == render("[camera]\nposition = [10, 0, 10]\ntarget = [10, 0, 0]")
    );
}

#[test]
fn an_orthographic_picture_has_no_perspective() {
    let squares =
        format!("{SQUARE}position = [-3, 0, 5]\ncolor = '#f00'\n{SQUARE}position = [3, 0, -90]\ncolor = '#0f0'");
    let scene = scene(&format!(
        "post = {{ bloom = 0, tonemap = 'none' }}\n[camera]\nposition = [0, 0, 9]\northographic = 16\n{squares}"
    ));
    for raster in [Raster::Hardware, Raster::Compute] {
        assert_eq!(Gpu::fast().stage(&scene, [64, 64], raster).frame(0.0).primary_areas(), [64, 64, 0]);
    }
}

#[test]
fn rain_stays_round_the_camera_while_its_drops_stay_put() {
    let rain = "[[emitter]]\nfollow = 'camera'\nposition = [0, 3, 0]\nshape = { type = 'box', size = [8, 0, 8] }
        rate = 300\nspeed = 1\ndirection = [0, -1, 0]\nlifetime = 3";
    let scene = scene(&format!("prewarm = 2\n{PATH}{rain}"));
    let gpu = Gpu::fast();
    let fills_the_box = |drops: &[pavesa::Particle], center: Vec3| {
        assert!(drops.iter().all(|drop| (drop.position - center).abs().cmple(vec3(4.2, 3.001, 4.2)).all()));
        let mean = drops.iter().map(|drop| drop.position).sum::<Vec3>() / drops.len() as f32;
        assert_close(mean, center + Vec3::Y * 1.5, 0.3);
    };
    let [earlier, later] = [2.0, 2.5].map(|time| gpu.particles(&scene, time));
    fills_the_box(&later, vec3(25.0, 0.0, 10.0));
    for (before, after) in earlier.iter().filter_map(|it| Some((it, later.iter().find(|other| other.id == it.id)?))) {
        let boxes = (after.position.x - before.position.x) / 8.0;
        assert!((boxes - boxes.round()).abs() < 1e-4 && after.position.z == before.position.z);
    }

    let mut stage = gpu.stage(&scene, [16, 16], Raster::Auto);
    stage.system.set_focus(Some(vec3(-20.0, 0.0, 5.0))).unwrap();
    (0..30).for_each(|_| stage.submit_frame(1.0 / 60.0));
    let drops = stage.particles();
    assert!(
        drops.len() > 700 && drops.iter().all(|drop| drop.position.with_y(0.0).distance(vec3(-20.0, 0.0, 5.0)) < 6.0)
    );
}
