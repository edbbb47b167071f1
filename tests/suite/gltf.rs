//! What the glTF specification asks of a mesh: materials, samplers, instances, compression, skins and animations.

use std::f32::consts::FRAC_1_SQRT_2;

use image::{ImageFormat, Rgba, RgbaImage};
use pavesa::{
    Raster, Scene,
    glam::{Mat4, Quat, Vec3},
};
use serde_json::{Value, json};

use crate::{
    harness::*,
    mesh_files::{corners, gltf_files, picture, square_gltf, with_mesh},
    sprites::{ONE, encoded},
};

/// Adds an accessor with a buffer of its own, and returns its index.
fn add_rows(gltf: &mut Value, shape: &str, width: usize, floats: &[f32]) -> usize {
    let mut push = |list: &str, item: Value| {
        gltf[list].as_array_mut().unwrap().push(item);
        gltf[list].as_array().unwrap().len() - 1
    };
    let name = floats.iter().map(f32::to_string).collect::<Vec<_>>().join("_");
    let buffer = push("buffers", json!({ "uri": format!("numbers_{name}"), "byteLength": 4 * floats.len() }));
    let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": 4 * floats.len() }));
    push(
        "accessors",
        json!({ "bufferView": view, "count": floats.len() / width, "componentType": 5126, "type": shape }),
    )
}

/// Those buffers are spelt out in their names.
fn load(gltf: &Value, text: &str) -> Result<Scene, String> {
    let files = gltf_files(gltf);
    let mut archive = |name: &str| match (name, name.strip_prefix("numbers_")) {
        (_, Some(numbers)) => {
            Some(numbers.split('_').flat_map(|it| it.parse::<f32>().unwrap().to_le_bytes()).collect())
        }
        ("scene.toml", _) => Some(format!("{PLAIN}{text}").into()),
        ("a.gltf", _) => Some(files[0].1.clone()),
        _ => files.iter().find(|(own, _)| *own == name).map(|(_, bytes)| bytes.clone()),
    };
    Scene::load_with("scene.toml", &mut archive).map(|loaded| loaded.scene).map_err(|error| error.to_string())
}

fn drawn(gltf: &Value, keys: &str) -> Picture {
    let scene = load(gltf, &format!("{ONE}size = 28.2843\nshading = 'unlit'\nmesh = 'a.gltf'\n{keys}")).unwrap();
    let [hardware, compute] =
        [Raster::Hardware, Raster::Compute].map(|raster| Gpu::fast().stage(&scene, [60, 60], raster).frame(0.0));
    hardware.assert_matches(&compute);
    hardware
}

#[test]
fn what_does_not_concern_a_mesh_is_ignored_and_what_is_left_out_is_named() {
    let mut gltf = square_gltf();
    gltf["meshes"][0]["primitives"][0]["attributes"]["_TEMPERATURE"] = json!(1);
    gltf["scenes"] = json!([{ "name": "empty" }, { "nodes": [0] }]);
    gltf["extensionsRequired"] = json!(["KHR_lights_punctual"]);
    gltf["cameras"] = json!([{ "type": "fisheye" }]);
    gltf["animations"] =
        json!([{ "channels": [{ "sampler": 9, "target": { "path": "pointer" } }], "samplers": [] }, 5]);
    gltf["materials"][0]["normalTexture"] = json!({ "index": 0 });
    gltf["images"][0] = json!({ "mimeType": "image/ktx2" });
    let mesh = with_mesh(&gltf_files(&gltf)).unwrap().meshes()[0].mesh();
    let warnings = mesh.warnings().join("\n");
    assert!(mesh.triangle_count() == 2 && mesh.warnings().len() == 3, "{warnings}");
    assert!(["a texture", "animation 1", "normal maps"].iter().all(|part| warnings.contains(part)), "{warnings}");
}

#[test]
fn a_material_s_alpha_mode_and_cut_off_hold() {
    let ramp = RgbaImage::from_fn(15, 1, |x, _| Rgba([255, 255, 255, 17 * x as u8 + 8]));
    let shown = |material: Value, blend: &str| {
        let mut gltf = square_gltf();
        gltf["materials"][0].as_object_mut().unwrap().extend(material.as_object().cloned().unwrap());
        gltf["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, 0.8]);
        let mut files = gltf_files(&gltf);
        files[2].1 = encoded(ramp.clone(), ImageFormat::Png);
        let mut scene = with_mesh(&files).unwrap();
        scene.emitters[0].blend = toml::Value::from(blend).try_into().unwrap();
        let is_warned = scene.warnings().iter().any(|it| it.to_string().contains("translucent material"));
        assert_eq!(is_warned, material["alphaMode"] == "BLEND" && blend == "opaque");
        Gpu::baseline().stage(&scene, [60, 60], Raster::Auto).frame(0.0).light(0) / 3600.0
    };
    for blend in ["opaque", "alpha"] {
        assert_near(shown(json!({}), blend), 1.0, 0.001);
        assert_near(shown(json!({ "alphaMode": "MASK", "alphaCutoff": 0.2 }), blend), 0.75, 0.02);
    }
    assert_near(shown(json!({ "alphaMode": "BLEND" }), "alpha"), 0.4, 0.02);
    assert!(shown(json!({ "alphaMode": "BLEND" }), "opaque") > 0.45);
}

#[test]
fn a_sampler_repeats_clamps_or_mirrors_the_set_that_the_transform_names() {
    const RED: [u8; 3] = [255, 0, 0];
    const GREEN: [u8; 3] = [0, 128, 0];

    for (wrap, expected) in [(10_497, [RED, GREEN]), (33_071, [GREEN, GREEN]), (33_648, [GREEN, RED])] {
        let mut gltf = square_gltf();
        gltf["meshes"][0]["primitives"][0]["attributes"] = json!({ "POSITION": 0, "TEXCOORD_1": 1 });
        gltf["samplers"] = json!([{ "wrapS": wrap }]);
        gltf["textures"][0]["sampler"] = json!(0);
        let transform = json!({ "KHR_texture_transform": { "offset": [1, 1], "texCoord": 1 } });
        gltf["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = transform;
        assert_eq!(corners(&drawn(&gltf, ""))[..2], expected, "{wrap}");
    }
}

#[test]
fn instances_morphs_and_a_double_sided_fin_are_drawn() {
    let mut gltf = square_gltf();
    let places = add_rows(&mut gltf, "VEC3", 3, &[0., 0., 0., 1., 1., 0.]);
    gltf["nodes"] = json!([{ "mesh": 1, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } } }]);
    assert_eq!(corners(&picture_of(&gltf)).map(|pixel| pixel[0]), [0, 255, 255, 0]);

    // Half of a morph takes the top right corner to the middle.
    let pulled = add_rows(&mut gltf, "VEC3", 3, &[0., 0., 0., 0., 0., 0., 0., 0., 0., -1., -1., 0.]);
    gltf["meshes"][1]["primitives"][0]["targets"] = json!([{ "POSITION": pulled }]);
    gltf["nodes"] = json!([{ "mesh": 1, "weights": [0.5] }]);
    assert_near(picture_of(&gltf).lit_pixels() as f64, 1800.0, 60.0);

    // A small fin, which faces away, beside a large square that has two faces of its own.
    let turned = |scale: f32, x: f32| json!({ "mesh": 1, "rotation": [0, 1, 0, 0], "scale": [scale, scale, 1], "translation": [x, 0, 0] });
    gltf["nodes"] = json!([{ "mesh": 1 }, turned(1.0, 1.0), turned(0.3, 1.3)]);
    gltf["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let one_sided = picture_of(&gltf).lit_pixels() as f64;
    gltf["materials"][1]["doubleSided"] = json!(true);
    assert_near(picture_of(&gltf).lit_pixels() as f64 / one_sided, 1.09, 0.015);
}

fn picture_of(gltf: &Value) -> Picture {
    let scene = load(gltf, &format!("{ONE}size = 28.2843\nshading = 'unlit'\nmesh = 'a.gltf'")).unwrap();
    Gpu::baseline().stage(&scene, [60, 60], Raster::Hardware).frame(0.0)
}

#[test]
fn a_quantised_and_compressed_mesh_is_the_same_mesh() {
    let vertices: [[u16; 6]; 4] =
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| [500 * x, 500 * y, 0, 0, 65_535 * x, 65_535 * (1 - y)]);
    let parts = [
        meshopt::encode_vertex_buffer(&vertices).unwrap(),
        meshopt::encode_index_buffer(&[0, 1, 2, 2, 1, 3], 4).unwrap(),
    ];
    let view = |offset: usize, length: usize, stride: usize, count: usize, mode: &str| {
        let packed = json!({ "buffer": 0, "byteOffset": offset, "byteLength": length, "byteStride": stride, "count": count, "mode": mode });
        json!({ "buffer": 1, "byteLength": stride * count, "byteStride": stride, "extensions": { "EXT_meshopt_compression": packed } })
    };
    let mut gltf = square_gltf();
    gltf["extensionsRequired"] = json!(["KHR_mesh_quantization", "EXT_meshopt_compression"]);
    gltf["buffers"] = json!([{ "uri": "una%20malla.bin", "byteLength": parts.concat().len() }, { "byteLength": 60 }]);
    gltf["bufferViews"] =
        json!([view(0, parts[0].len(), 12, 4, "ATTRIBUTES"), view(parts[0].len(), parts[1].len(), 2, 6, "TRIANGLES")]);
    gltf["accessors"] = json!([
        { "bufferView": 0, "count": 4, "componentType": 5123, "type": "VEC3" },
        { "bufferView": 0, "byteOffset": 8, "count": 4, "componentType": 5123, "type": "VEC2", "normalized": true },
        { "bufferView": 1, "count": 6, "componentType": 5123, "type": "SCALAR" },
    ]);
    gltf["meshes"][0]["primitives"][0]["indices"] = json!(2);
    gltf["meshes"][0]["primitives"][0]["mode"] = json!(4);
    let mut files = gltf_files(&gltf);
    files[1].1 = parts.concat();
    assert_eq!(corners(&picture(&files)), corners(&picture(&gltf_files(&square_gltf()))));
}

/// The square, on a joint at (1, 0, 0) that makes a quarter turn about Y in two seconds.
fn swinging_door() -> Value {
    let mut gltf = square_gltf();
    let joints = add_rows(&mut gltf, "VEC4", 4, &[0.0; 16]);
    let weights = add_rows(&mut gltf, "VEC4", 4, &[1., 0., 0., 0.].repeat(4));
    let unbound = add_rows(&mut gltf, "MAT4", 16, &Mat4::from_translation(Vec3::NEG_X).to_cols_array());
    let times = add_rows(&mut gltf, "SCALAR", 1, &[0., 2.]);
    let turns = add_rows(&mut gltf, "VEC4", 4, &[0., 0., 0., 1., 0., FRAC_1_SQRT_2, 0., FRAC_1_SQRT_2]);
    gltf["meshes"][1]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    gltf["nodes"] = json!([{ "mesh": 1, "skin": 0, "translation": [9, 9, 9] }, { "translation": [1, 0, 0] }]);
    gltf["skins"] = json!([{ "joints": [1], "inverseBindMatrices": unbound }]);
    let channel = json!({ "sampler": 0, "target": { "node": 1, "path": "rotation" } });
    gltf["animations"] =
        json!([{ "name": "open", "channels": [channel], "samplers": [{ "input": times, "output": turns }] }]);
    gltf
}

#[test]
fn particles_are_born_on_a_skin_as_it_moves_and_take_its_velocity() {
    let emitter = |keys: &str| {
        format!(
            "[[emitter]]\nrate = 100\nlifetime = 9\nspeed = 0\ninherit_velocity = 1\nshape = {{ type = 'animated_mesh', mesh = 'a.gltf', {keys} }}"
        )
    };
    let particles =
        Gpu::baseline().particles(&load(&swinging_door(), &emitter("animation = 'open', speed = 2")).unwrap(), 2.5);
    assert_eq!(particles.len(), 250);
    for particle in particles {
        let turn = std::f32::consts::FRAC_PI_2;
        let from_hinge = particle.position - particle.velocity * particle.age - Vec3::X;
        let on_door = Quat::from_rotation_y(-turn * (2.5 - particle.age).fract()) * from_hinge + Vec3::X;
        assert!(on_door.abs_diff_eq(on_door.with_z(0.0).saturate(), 1e-3), "{on_door}");
        assert!(particle.velocity.abs_diff_eq(Vec3::Y.cross(from_hinge) * turn, 0.02), "{particle:?}");
        assert_eq!(particle.color.0.truncate(), Vec3::new(1.0, 0.0, 1.0).map(|one| one * particle.color.0.x));
    }

    let message = load(&swinging_door(), &emitter("animation = 'shut'")).unwrap_err();
    assert!(message.contains("shape.animation") && message.contains("it has `open`"), "{message}");
    assert!(load(&square_gltf(), &emitter("speed = 1")).unwrap_err().contains("has no animated triangles"));
}
