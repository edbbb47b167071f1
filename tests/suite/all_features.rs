//! Every feature in one scene, which comes from an archive, and runs with a storage buffer to spare.

use std::{collections::BTreeSet, io::Cursor};

use pavesa::{
    Effect, Image, Raster, Scene, Stir,
    glam::Vec3,
    scene::{Emitter, Sprite},
};
use serde_json::Value;

use crate::harness::*;

const SCENE: &str = include_str!("every_feature.toml");

/// None of these is on the disk.
fn archive(name: &str) -> Option<Vec<u8>> {
    let text = match name {
        "game/fx/scene.toml" => SCENE,
        "game/fx/effects/swarm.wgsl" => {
            "fn update(p: ptr<function, Particle>, dt: f32) { if first_neighbor().found { p.velocity.y += params.push * dt; } }
            fn shade(f: Fragment) -> vec4f { return f.color * (params.push + sample(textures.clouds, f.uv).a); }"
        }
        "game/fx/parts/wedge.obj" => {
            "mtllib wedge.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 0 1\nv 0 1 0\nvt 0.5 0.5\nf 1/1 2/1 3/1\nf 2/1 4/1 3/1"
        }
        "game/fx/parts/wedge.mtl" => "newmtl a\nmap_Kd ..\\dot.png",
        "game/wind.fga" => "1,1,1, -9,-9,-9, 9,9,9, 0,1,0,",
        "game/fx/dot.png" => return Some(dot_png()),
        _ => return None,
    };
    Some(text.into())
}

fn dot_png() -> Vec<u8> {
    let dot = image::RgbaImage::from_fn(4, 4, |x, _| image::Rgba([255, 255, 255, if x == 0 { 0 } else { 255 }]));
    let mut bytes = Cursor::new(Vec::new());
    dot.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn every_feature() -> Scene {
    let loaded = Scene::load_with("game/fx/scene.toml", &mut archive).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(loaded.warnings, []);
    assert_eq!(loaded.files.len(), 6, "{:?}", loaded.files);
    loaded.scene
}

/// WebGPU's default limits, less the storage buffers that are kept free for features to come.
fn gpu_with_room_to_grow(spare: u32) -> Gpu {
    let mut descriptor = pavesa::baseline_device_descriptor(&ADAPTER);
    descriptor.required_limits.max_storage_buffers_per_shader_stage -= spare;
    Gpu::open(&descriptor)
}

/// Every key of every table in `value`, with `keys_of` picking the table that holds them.
pub fn all_keys(value: &Value, keys_of: fn(&Value) -> &Value) -> BTreeSet<String> {
    let own = keys_of(value).as_object().into_iter().flat_map(|table| table.keys().cloned());
    let inner =
        value.as_object().into_iter().flat_map(|table| table.values()).chain(value.as_array().into_iter().flatten());
    own.chain(inner.flat_map(|it| all_keys(it, keys_of))).collect()
}

#[test]
fn the_scene_has_every_key_and_every_force() {
    let schema: Value = serde_json::from_str(&Scene::schema()).unwrap();
    let mut used = all_keys(&toml::from_str(SCENE).unwrap(), |table| table);
    // No scene with a flock can have this one. `loops.rs` tests it with the rest.
    used.insert("loop".to_owned());
    // This one needs a binary file. `gltf.rs` tests it.
    used.insert("animation".to_owned());
    let missing: Vec<_> = all_keys(&schema, |it| &it["properties"]).difference(&used).cloned().collect();
    assert!(missing.is_empty(), "add {missing:?} to tests/suite/every_feature.toml");

    for force in schema["definitions"]["Force"]["oneOf"].as_array().unwrap() {
        let line = format!("type = {}", force["properties"]["type"]["const"]);
        assert!(SCENE.contains(&line), "add a [[force]] with {line} to tests/suite/every_feature.toml");
    }
}

#[test]
fn every_feature_runs_with_a_storage_buffer_to_spare() {
    let gpu = gpu_with_room_to_grow(1);
    let mut scene = every_feature();
    // So many that the tables cannot be a uniform.
    scene.emitters.extend(vec![Emitter { name: String::new(), rate: Some(0.0), ..scene.emitters[1].clone() }; 150]);
    // It comes in as an edit, so that lavapipe is spared minutes of compiling steps that are then replaced.
    let mut stage = gpu.stage_with(gpu.system(&Scene::default(), 0.0), &scene, [128, 96], Raster::Hardware);
    stage.system.edit(Effect::SCENE, &scene).unwrap();

    let effect = stage.system.load_effect(&every_feature()).unwrap();
    stage.system.spawn(effect, Vec3::NEG_Z * 3.0).unwrap();
    stage.system.scene().burst("swarm", 30).unwrap();
    stage.system.stir(Some(Stir { origin: Vec3::Y, direction: Vec3::Z, radius: 1.0, strength: 1.0 })).unwrap();
    let depth_format = wgpu::TextureFormat::Depth32Float;
    let depth = gpu.target(stage.canvas.size(), depth_format, 1, wgpu::TextureUsages::TEXTURE_BINDING);
    stage.system.collide_with_depth(Some((depth.texture(), &stage.camera()))).unwrap();
    stage.submit_frame(0.0);
    let in_hardware = stage.frame(0.5);

    let emitters: BTreeSet<_> = stage.particles().iter().map(|particle| (particle.effect, particle.emitter)).collect();
    assert_eq!(emitters.len(), 2 * 9, "{emitters:?}");
    stage.view.options.raster = Raster::Compute;
    in_hardware.assert_matches(&stage.frame(0.0));
    stage.view.check().unwrap();
}

/// Sorting takes additive particles into its list, so their own path needs a scene with no alpha.
#[test]
fn additive_meshes_are_drawn_in_compute_with_two_storage_buffers_to_spare() {
    let gpu = gpu_with_room_to_grow(2);
    let text = "[[emitter]]\nbursts = [{ count = 300 }]\nspeed = 6\nsize = 0.5\nblend = 'add'\nmesh = ['torus', 'cube', 'quad']";
    let mut stage = gpu.stage(&plain_scene(text), [96, 96], Raster::Hardware);
    stage.submit_frame(0.0);
    let in_hardware = stage.frame(1.0);
    stage.view.options.raster = Raster::Compute;
    in_hardware.assert_matches(&stage.frame(0.0));
    assert!(stage.instances() < 100);
}

#[test]
fn a_scene_comes_back_from_toml_and_from_json() {
    let original = every_feature();
    let toml = original.to_toml().unwrap();
    let mut with_toml =
        |name: &str| if name == "game/fx/copy.toml" { Some(toml.clone().into_bytes()) } else { archive(name) };
    let from_toml = Scene::load_with("game/fx/copy.toml", &mut with_toml).unwrap().scene;

    let mut from_json: Scene = serde_json::from_str(&serde_json::to_string(&original).unwrap()).unwrap();
    assert!(from_json.validate().unwrap_err().to_string().contains("call `Scene::load_assets`"));
    from_json.load_assets("game/fx/scene.json", &mut archive).unwrap();

    // Meshes are equal only if they are the same one, so the scenes are compared as they print.
    for copy in [from_toml, from_json] {
        assert_eq!(format!("{copy:#?}"), format!("{original:#?}"));
    }
    for builtin in pavesa::scene::BUILTIN_SCENES {
        let original = Scene::builtin(builtin.name).unwrap();
        assert_eq!(scene(&original.to_toml().unwrap()), original);
    }
}

#[test]
fn what_cannot_be_read_or_written_is_named() {
    let mut without_the_sprite = |name: &str| archive(name).filter(|_| !name.ends_with(".png"));
    let error = Scene::load_with("game/fx/scene.toml", &mut without_the_sprite).unwrap_err().to_string();
    let line = 1 + SCENE.lines().position(|line| line.contains("./dot.png")).unwrap();
    assert!(error.starts_with(&format!("game/fx/scene.toml:{line}:1: emitter[0].sprite: cannot read ")), "{error}");

    let mut scene = scene("[[emitter]]");
    scene.emitters[0].sprite = Some(Sprite::from(Image::from_rgba(1, 1, vec![255; 4]).unwrap()));
    let error = scene.to_toml().unwrap_err().to_string();
    assert!(error.starts_with("emitter[0]: its sprite was made in code"), "{error}");
    scene.emitters[0].sprite = Some(Image::from_bytes("art/dot.png", &dot_png()).unwrap().into());
    assert!(scene.to_toml().unwrap().contains("sprite = \"art/dot.png\""));

    // Neither name would be read back as a file's.
    let program = "fn update(p: ptr<function, Particle>, dt: f32) {}";
    scene.emitters[0].wgsl = Some(pavesa::scene::Program::from_bytes("swirl.wesl", program.as_bytes()));
    assert!(scene.to_toml().unwrap().contains(program));
    scene.emitters[0].sprite = Some(Image::from_bytes("smoke", &dot_png()).unwrap().into());
    assert!(scene.to_toml().unwrap_err().to_string().contains("`smoke`, which is no file's name"));
}
