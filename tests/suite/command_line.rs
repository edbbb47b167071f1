//! The binary, as a user calls it.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Gpu, Picture, finish, pavesa, scene};

const SCENE: &str =
    "[[emitter]]\nrate = 300\nspeed = { min = 1, max = 4 }\nsize = 0.4\nblend = 'alpha'\n[[force]]\ntype = 'gravity'";

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), SCENE).unwrap();
    folder
}

#[test]
fn a_dump_round_trips_and_is_the_same_at_any_frame_rate() {
    let folder = folder();
    let dumps = [("24", "36..37"), ("60", "90..91"), ("144", "216..217")].map(|(rate, frames)| {
        finish(&mut pavesa(folder.path(), ["a.toml", "--dump", "new/a.csv", "--fps", rate, "--frames", frames]), 0);
        fs::read_to_string(folder.path().join("new/a.csv")).unwrap()
    });
    assert!(dumps[0] == dumps[1] && dumps[1] == dumps[2]);

    let mut lines = dumps[0].lines();
    assert_eq!(lines.next(), Some("emitter,id,x,y,z,vx,vy,vz,age,lifetime,size,r,g,b,a"));
    let rows: Vec<Vec<f32>> = lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    let expected = Gpu::fast().particles(&scene(SCENE), 1.5).into_iter().map(|it| {
        [
            &[0.0, it.id as f32][..],
            it.position.as_ref(),
            it.velocity.as_ref(),
            &[it.age, it.lifetime, it.size],
            it.color.0.as_ref(),
        ]
        .concat()
    });
    assert!(rows.len() == 450 && rows.into_iter().eq(expected));
}

#[test]
fn frames_a_time_and_a_benchmark_give_the_same_picture() {
    let folder = folder();
    let run = |line: &str| finish(&mut pavesa(folder.path(), format!("a.toml --size 64x48 {line}").split(' ')), 0).0;
    run("--render out/%03d.png --frames 4..6 --fps 10");
    run("--render one.PNG --time 0.5");
    let report: Value = serde_json::from_str(&run("--benchmark --json --frames 30 --render last.png")).unwrap();

    let [earlier, sequence, one, last] =
        ["out/004.png", "out/005.png", "one.PNG", "last.png"].map(|it| Picture::load(&folder.path().join(it)));
    assert!(sequence == one && one == last && earlier != one && one.size.to_array() == [64, 48]);
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 2);

    for (key, value) in [
        ("alive", json!(150)),
        ("frames", json!(30)),
        ("size", json!([64, 48])),
        ("raster", json!("auto")),
        ("baseline", json!(false)),
    ] {
        assert_eq!(report[key], value);
    }
    assert_eq!((&report["draws"][0]["mesh"], &report["draws"][0]["instance_count"]), (&json!("quad"), &json!(150)));
    for time in
        [&report["frame_ms"]["mean"], &report["frame_ms"]["p99"], &report["cpu_ms"], &report["gpu_ms"]["simulate"]]
    {
        assert!(time.as_f64().unwrap() > 0.0, "{report}");
    }
}

#[test]
fn vortex_keeps_each_of_its_meshes_in_the_indirect_draws() {
    let line = "--benchmark --json --frames 1 --particles 150k";
    let report: Value = serde_json::from_str(&finish(&mut pavesa(folder().path(), line.split(' ')), 0).0).unwrap();
    for mesh in pavesa::Scene::builtin("vortex").unwrap().meshes() {
        let drawn = |draw: &Value| draw["mesh"] == mesh.name() && draw["instance_count"] != 0;
        assert!(report["draws"].as_array().unwrap().iter().any(drawn), "{report}");
    }
}

#[test]
fn wrong_calls_exit_with_2_and_other_failures_with_1() {
    let folder = folder();
    fs::write(folder.path().join("scene.csv"), SCENE).unwrap();
    fs::write(folder.path().join("bad.toml"), "[[emitter]]\nrat = 1").unwrap();
    for (line, status, part) in [
        ("--render a.jpg", 2, ".png"),
        ("--render a.png --frames 3", 2, "%04d"),
        ("--render %d.png --frames 5..5", 2, "no frames"),
        ("--render a.png --frames 1 --time 1", 2, "--time"),
        ("--particles 0", 2, "250k"),
        ("--size 0x5", 2, "1920x1080"),
        ("--json", 2, "--benchmark"),
        ("--print-scene nope", 2, "vortex"),
        ("scene.csv --dump ./scene.csv", 2, "the scene itself"),
        ("bad.toml --check", 1, "bad.toml:2:1"),
        ("missing.toml --check", 1, "missing.toml"),
        ("vortx --check", 1, "vortex"),
        ("a.toml --dump a.csv --adapter no-such-card", 1, "\n0  "),
        ("a.toml --dump a.toml/a.csv", 1, "cannot write a.toml/a.csv"),
        ("a.toml --dump a.csv --time 1e300", 1, "out of range"),
        ("a.toml --render a.png --size 99999x1", 1, "99999x1"),
        ("--benchmark --particles 900b", 1, "bytes"),
    ] {
        let (stdout, stderr) = finish(&mut pavesa(folder.path(), line.split(' ')), status);
        assert!(stdout.is_empty() && stderr.contains(part), "{line}: {stderr}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn with_no_adapter_check_works_and_drawing_says_what_to_install() {
    let folder = folder();
    // No back end of this name is compiled in.
    let run = |line: &str, status| finish(pavesa(folder.path(), line.split(' ')).env("WGPU_BACKEND", "webgpu"), status);
    fs::write(folder.path().join("copy.toml"), run("--print-scene vortex", 0).0).unwrap();
    let report: Value = serde_json::from_str(&run("copy.toml --check --json", 0).0).unwrap();
    assert!(report["meshes"].as_array().unwrap().contains(&json!({ "name": "cube", "triangles": 12 })));
    assert!(run("--list-scenes", 0).0.starts_with("vortex "));
    assert!(run("--benchmark", 1).1.contains("mesa-vulkan-drivers"));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_benchmarks_and_says_how_to_save_a_picture() {
    let (stdout, stderr) = finish(&mut pavesa(folder().path(), ["a.toml", "--size=64x48"]), 0);
    assert!(stderr.contains("no display") && stdout.contains("ms mean") && stdout.contains("pavesa a.toml --render"));
}

#[test]
fn the_default_time_has_particles_and_an_empty_picture_gets_a_warning() {
    let folder = folder();
    let run = |text: &str, line: &str| {
        fs::write(folder.path().join("b.toml"), text).unwrap();
        finish(&mut pavesa(folder.path(), format!("b.toml --size 32x32 {line}").split(' ')), 0).1
    };
    let falling = "[[emitter]]\nbursts = [{ count = 9 }]\nposition = [0, 1, 0]\n[[force]]\ntype = 'gravity'\n[[collider]]\ntype = 'plane'\nkill = true";
    for text in [falling, "prewarm = 3\n[[emitter]]\nbursts = [{ count = 9, every = 4 }]\nlifetime = 0.5"] {
        assert!(!run(text, "--dump b.csv").contains("warning"));
        assert!(fs::read_to_string(folder.path().join("b.csv")).unwrap().lines().count() > 1);
    }
    assert!(!run(falling, "--render b.png --framing fit").contains("warning"));
    assert!(run(falling, "--dump b.csv --time 1.5").contains("no particle is alive"));
    assert!(run("[[emitter]]\nposition = [0, 0, 99]", "--render b.png").contains("camera"));
}

#[test]
fn every_built_in_scene_takes_another_mesh() {
    let folder = folder();
    for scene in pavesa::scene::BUILTIN_SCENES {
        let (report, _) = finish(&mut pavesa(folder.path(), [scene.name, "--check", "--mesh", "torus"]), 0);
        assert!(report.contains("torus"), "{report}");
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_failure() {
    let folder = folder();
    for arguments in [&["--schema"][..], &["--completions", "bash"], &["--check"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(finish(pavesa(folder.path(), arguments).stdout(writer), 1).1, "");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_named_and_left_alone() {
    let (folder, scene) = (folder(), "[[emitter]]");
    let path = |name| folder.path().join(name);
    ["tiny.toml", "kept.png"].into_iter().for_each(|name| std::fs::write(path(name), scene).unwrap());
    let mut permissions = std::fs::metadata(path("kept.png")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(path("kept.png"), permissions)
        .and_then(|()| std::fs::create_dir(path("folder.png")))
        .unwrap();
    for name in ["kept.png", "folder.png", "tiny.toml/a.png"] {
        let message = finish(&mut pavesa(folder.path(), ["tiny.toml", "--size=8x8", "--render", name]), 1).1;
        assert!(message.contains(&format!("cannot write {name}")), "{message}");
    }
    assert_eq!(std::fs::read_to_string(path("kept.png")).unwrap(), scene);
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(finish(&mut pavesa(folder().path(), ["--completions", shell]), 0).0.contains("transparent"), "{shell}");
    }
}

/// GLSL lays uniforms out by other rules than WGSL, and nothing between the two pads them.
#[test]
fn opengl_draws_what_vulkan_does() {
    let folder = folder();
    let scenery =
        "[[collider]]\ntype = 'plane'\npoint = [0, -2, 0]\ncolor = '#888'\n[sky]\n[fog]\n[light]\nshadows = true";
    fs::write(folder.path().join("b.toml"), format!("{SCENE}\n{scenery}")).unwrap();
    let [opengl, vulkan] = ["gl", "vulkan"].map(|backend| {
        let mut command =
            pavesa(folder.path(), "b.toml --render b.png --time 1 --size 64x48 --raster hardware".split(' '));
        assert!(!finish(command.env("WGPU_BACKEND", backend), 0).1.contains("warning"));
        Picture::load(&folder.path().join("b.png"))
    });
    let differing = opengl.rgba.iter().zip(&vulkan.rgba).filter(|(one, other)| one.abs_diff(**other) > 4).count();
    assert!(differing < opengl.rgba.len() / 100, "{differing}");
}
