//! Meshes from glTF, OBJ, PLY and STL files.

use image::ImageFormat;
use pavesa::{Raster, Scene, scene::SceneError};
use serde_json::{Value, json};

use crate::{
    harness::{Gpu, PLAIN, Picture, assert_near, finish, pavesa, scene_with_files},
    sprites::{ONE, encoded, quarters},
};

/// The first file as one unlit particle, whose bounding sphere would just hold a square that fills the picture.
pub fn with_mesh(files: &[(&str, Vec<u8>)]) -> Result<Scene, SceneError> {
    scene_with_files(&format!("{PLAIN}{ONE}size = 28.2843\nshading = 'unlit'\nmesh = '{}'", files[0].0), files)
}

pub fn picture(files: &[(&str, Vec<u8>)]) -> Picture {
    Gpu::baseline()
        .stage(&with_mesh(files).unwrap_or_else(|error| panic!("{error}")), [60, 60], Raster::Auto)
        .frame(0.0)
}

pub fn texture() -> Vec<u8> {
    encoded(quarters([60, 60, 60, 0]), ImageFormat::Png)
}

pub fn corners(picture: &Picture) -> [[u8; 3]; 4] {
    [(9, 9), (50, 9), (9, 50), (50, 50)].map(|(x, y)| picture.at(x, y))
}

/// A unit square as a strip, then as a fan: positions, texture coordinates and 32-bit indices.
fn square_buffer() -> Vec<u8> {
    let floats: [f32; 20] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0., 0., 1., 1., 1., 0., 0., 1., 0.];
    [bytemuck::cast_slice(&floats), bytemuck::cast_slice(&[0u32, 1, 3, 2])].concat()
}

pub fn square_gltf() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "una%20malla.bin", "byteLength": 96 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 96 }],
        "accessors": [
            { "bufferView": 0, "count": 4, "componentType": 5126, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "byteOffset": 48, "count": 4, "componentType": 5126, "type": "VEC2" },
            { "bufferView": 0, "byteOffset": 80, "count": 4, "componentType": 5125, "type": "SCALAR" },
        ],
        "images": [{ "uri": "skin.png" }],
        "textures": [{ "source": 0 }],
        "materials": [
            { "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } },
            { "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 1, 1] } },
        ],
        "meshes": [
            { "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 5, "material": 0 }] },
            { "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 2, "mode": 6, "material": 1 }] },
        ],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }],
    })
}

pub fn gltf_files(gltf: &Value) -> Vec<(&'static str, Vec<u8>)> {
    vec![("Árbol 1.GLTF", gltf.to_string().into()), ("una malla.bin", square_buffer()), ("skin.png", texture())]
}

fn glb() -> Vec<u8> {
    let mut gltf = square_gltf();
    gltf["buffers"][0].as_object_mut().unwrap().remove("uri");
    let json = format!("{:2000}", gltf.to_string());
    let words = |words: &[u32]| bytemuck::cast_slice(words).to_vec();
    [
        b"glTF".into(),
        words(&[2, 2124, 2000]),
        b"JSON".into(),
        json.into(),
        words(&[96]),
        b"BIN\0".into(),
        square_buffer(),
    ]
    .concat()
}

#[test]
fn gltf_has_its_textures_strips_fans_and_node_transforms() {
    let expected = [[255, 0, 0], [0, 128, 0], [0, 0, 255], [60; 3]];
    let mut gltf = square_gltf();
    assert_eq!(corners(&picture(&gltf_files(&gltf))), expected);
    assert_eq!(corners(&picture(&[("a.glb", glb()), ("skin.png", texture())])), expected);

    // The plain square goes to the top right of the textured one, which is mirrored.
    gltf["nodes"] = json!([{ "children": [1, 2], "translation": [5, 5, 5] }, { "mesh": 0, "scale": [-1, 1, 1] }, { "mesh": 1, "translation": [0, 1, 0] }]);
    let picture = picture(&gltf_files(&gltf));
    assert_eq!(corners(&picture), [[0; 3], [255, 0, 255], [60; 3], [0; 3]]);
    assert_eq!(picture.lit_pixels(), 1800);
}

#[test]
fn obj_has_its_concave_faces_colours_and_materials_and_a_sheet_has_two_sides() {
    // A U that opens upwards and faces away, with a line and a point that are left out.
    let concave =
        "v 0 0 0\nv 0 3 0\nv 1 3 0\nv 1 1 0\nv 2 1 0\nv 2 3 0\nv 3 3 0\nv 3 0 0\nf 1 2 3 4 5 6 7 8\nl 3 6 5\np 1";
    assert_eq!(picture(&[("u.OBJ", concave.into())]).lit_pixels(), 2800);
    assert_eq!(with_mesh(&[("u.obj", concave.into())]).unwrap().meshes()[0].mesh().triangle_count(), 6);

    let square = "v 0 0 0 C\r\nv 1 0 0 C\r\nv 1 1 0 C\r\nv 0 1 0 C\r\nvt 0 0\r\nvt 1 0\r\nvt 1 1\r\nvt 0 1\r\nf -4/1 -3/2 -2/3 -1/4\r\n";
    assert_eq!(picture(&[("a.obj", square.replace('C', "1 0.502 0").into())]).at(30, 30), [255, 128, 0]);
    let textured = format!("\u{feff}mtllib my look.mtl\r\nusemtl skin\r\n{}", square.replace(" C", ""));
    let files = [
        ("a.obj", textured.into()),
        ("my look.mtl", "newmtl skin\nKd 0.5 0.5 0.5\nmap_Kd .\\skin.png".into()),
        ("skin.png", texture()),
    ];
    assert_eq!(corners(&picture(&files)), [[255, 0, 0], [0, 128, 0], [0, 0, 255], [0; 3]]);
}

const PLY: &str =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\nproperty uchar red
property uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
const PLY_ROWS: &str = "0 0 0 9 99 199\n1 0 0 9 99 199\n1 1 0 9 99 199\n0 1 0 9 99 199\n4 0 1 2 3\n";

#[test]
fn ply_reads_the_same_as_text_and_as_binary() {
    let vertex = |[x, y]: [f32; 2]| [&x.to_be_bytes()[..], &y.to_be_bytes(), &[0; 4], &[9, 99, 199]].concat();
    let rows = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(vertex).concat();
    let face = [0, 1, 2, 3].map(i32::to_be_bytes).concat();
    let binary = [PLY.replace("ascii", "binary_big_endian").replace('\n', "\r\n").into(), rows, vec![4], face].concat();
    for bytes in [format!("{PLY}{PLY_ROWS}").into(), binary] {
        assert!(picture(&[("a.ply", bytes)]).pixels().all(|pixel| pixel == [9, 99, 199]));
    }
}

const SQUARE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";

#[test]
fn an_obj_is_the_same_however_it_was_saved() {
    let clean = format!("mtllib a.mtl\n{SQUARE_OBJ}usemtl m\nf 1/1 2/2 3/3 4/4\n");
    let with =
        |obj: &str, mtl: &str| picture(&[("a.obj", obj.into()), ("a.mtl", mtl.into()), ("my skin.png", texture())]);
    let expected = with(&clean, "newmtl m\nmap_Kd my skin.png");
    assert_eq!(corners(&expected)[0], [255, 0, 0]);
    for (obj, mtl) in [
        (clean.replace('\n', "\r"), "newmtl m\rmap_Kd my skin.png\r"),
        (clean.replace(" 3/3", " \\\r\n 3/3").replace("4/4", "4/4 # quad"), "newmtl m\nNs 1,5\nmap_kd \"my skin.png\""),
        (
            clean.replace("usemtl m", "usemtl "),
            "newmtl \nKd 0.5\nmap_Kd -blendu on -bm 0.5 -s 1 1 1 C:\\art\\my skin.png",
        ),
        (clean.replace("vt 1 0", "vt 1").replace("v 1 0 0", "v 1 0 0 1 1 1 1"), "newmtl m\nmap_Kd my skin.png"),
    ] {
        assert!(with(&obj, mtl) == expected, "{obj:?} {mtl:?}");
    }
    // The left half of the picture, moved over to its right half.
    assert_eq!(corners(&with(&clean, "newmtl m\nmap_Kd -s 0.5 1 -o 0.5 0 my skin.png"))[..2], [[0, 128, 0]; 2]);
}

#[test]
fn stl_reads_the_same_as_text_and_as_binary() {
    let triangles = [[[0f32, 0., 0.], [1., 0., 0.], [1., 1., 0.]], [[0., 0., 0.], [1., 1., 0.], [0., 1., 0.]]];
    let solid = |corners: [[f32; 3]; 3]| {
        let vertices = corners.map(|[x, y, z]| format!("  VERTEX {x:E} {y} {z}\r\n")).concat();
        format!("SOLID\r\nFACET NORMAL -1.#IND 0 0\r\nOUTER LOOP\r\n{vertices}ENDLOOP\r\nENDFACET\r\nENDSOLID\r\n")
    };
    let rows = triangles.map(|corners| [&[0; 12], bytemuck::cast_slice(&corners), &[0; 2]].concat()).concat();
    let binary = [format!("{:80}", "solid part").into(), 2u32.to_le_bytes().into(), rows].concat();
    for bytes in [format!("\u{feff}{}", triangles.map(solid).concat()).into(), binary.clone()] {
        assert_eq!(picture(&[("a.STL", bytes)]).lit_pixels(), 3600);
    }
    assert!(with_mesh(&[("a.stl", binary[..150].to_vec())]).unwrap_err().to_string().contains("cut short"));
}

#[test]
fn a_ply_has_its_texture_by_vertex_or_by_face_in_any_picture_format() {
    let head = |name: &str| {
        format!(
            "ply\nformat ascii 1.0\nMade by hand\ncomment TextureFile {name}\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        )
    };
    let face = "element face 1\nproperty list uchar int vertex_indices\n";
    let by_vertex = format!(
        "property float s\nproperty float t\n{face}end_header\n0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 0 1\n4 0 1 2 3\n"
    );
    let by_face = format!(
        "{face}property list uchar float texcoord\nend_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 8 0 0 1 0 1 1 0 1"
    );
    for (rest, name, format) in [(by_vertex, "a.tga", ImageFormat::Tga), (by_face, "a.webp", ImageFormat::WebP)] {
        let files = [("a.ply", (head(name) + &rest).into()), (name, encoded(quarters([60, 60, 60, 255]), format))];
        assert_eq!(corners(&picture(&files)), [[255, 0, 0], [0, 128, 0], [0, 0, 255], [60; 3]], "{name}");
    }
}

#[test]
fn a_scan_in_survey_coordinates_keeps_its_centimetres() {
    let rows = |start: &str| {
        (0..50).map(|step| format!("{start}500000 {} 100\n", 4_500_000.0 + f64::from(step) / 100.0)).collect::<String>()
    };
    let ply = "ply\nformat ascii 1.0\nelement vertex 50\nproperty double x\nproperty double y\nproperty double z\nend_header\n";
    for (name, text) in [("a.ply", ply.to_owned() + &rows("")), ("a.obj", rows("v "))] {
        let cloud = format!(
            "[[emitter]]\nbursts = [{{ count = 2000 }}]\nspeed = 0\nshape = {{ type = 'points', mesh = '{name}', size = 49 }}"
        );
        let particles = Gpu::baseline().particles(&scene_with_files(&cloud, &[(name, text)]).unwrap(), 0.0);
        let heights: std::collections::BTreeSet<i32> =
            particles.iter().map(|it| (it.position.y * 100.0).round() as i32).collect();
        assert!(heights.into_iter().eq((-2450..=2450).step_by(100)), "{name}");
    }
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let changed = |pointer: &str, value: Value| {
        let mut gltf = square_gltf();
        gltf["extensionsRequired"] = json!([]);
        gltf["nodes"] = json!([{ "mesh": 1, "children": [] }]);
        *gltf.pointer_mut(pointer).unwrap() = value;
        gltf_files(&gltf)
    };
    let alone = |name, text: &str| vec![(name, text.as_bytes().to_vec())];
    for (files, part) in [
        (changed("/buffers/0/uri", json!("absent.bin")), "absent.bin"),
        (changed("/buffers/0/byteLength", json!(200)), "96 of 200 bytes"),
        (changed("/extensionsRequired", json!(["KHR_draco_mesh_compression"])), "KHR_draco_mesh_compression"),
        (changed("/accessors/0/count", json!(3)), "index 3 is out of range"),
        (changed("/accessors/0/count", json!(9)), "accessor 0 does not lie within"),
        (changed("/accessors/0/count", json!(4_000_000_000u64)), "limit"),
        (changed("/accessors/2/componentType", json!(5126)), "wrong type"),
        (changed("/meshes/1/primitives/0/attributes/POSITION", json!(7)), "accessor 7"),
        (changed("/nodes/0/children", json!([0])), "tree"),
        (vec![("a.glb", glb()[..2100].to_vec())], "cut short"),
        (alone("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1,5 0\nf 1 2 3"), "line 3"),
        (alone("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4"), "out of range"),
        (alone("a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3"), "not finite"),
        (alone("a.obj", "v 0 0 0\nv 1 0 0"), "no faces"),
        (alone("a.obj", "<html>"), "no vertices"),
        (alone("a.ply", &format!("{PLY}{}", &PLY_ROWS[..30])), "a.ply"),
        (alone("a.ply", &format!("{PLY}{}", PLY_ROWS.replace("2 3\n", "2 4\n"))), "index 4"),
        (alone("a.ply", &PLY.replace("vertex 4", "vertex 4000000000")), "limit"),
        (alone("a.fbx", ""), ".gltf, .glb, .obj, .ply or .stl"),
    ] {
        let message = with_mesh(&files).unwrap_err().to_string();
        assert!(message.contains(files[0].0) && message.contains(part), "{message}");
    }
    for (key, name, bytes, part) in [
        ("[[emitter]]\nsprite", "a.png", texture()[..99].to_vec(), "a.png"),
        ("[[emitter]]\nsprite", "a.png", encoded(image::GrayImage::new(9000, 1), ImageFormat::Png), "limit is 8192"),
        ("[[emitter]]\nsprite", "a.gif", "GIF89a".into(), "PNG, JPEG, WebP or TGA"),
        ("[[force]]\ntype = 'vector_field'\nfile", "a.fga", "1,1,1,0,0,0,1,1,1,\n0,5,0,0".into(), "need 3 numbers"),
        ("[[force]]\ntype = 'vector_field'\nfile", "a.fga", "1,1,1,0,0,0,1,1,1,\n0;1;0".into(), "line 2"),
        ("[[force]]\ntype = 'vector_field'\nfile", "a.fga", "9999,9999,9999,0,0,0,1,1,1".into(), "from 1 to"),
    ] {
        let message = scene_with_files(&format!("{key} = '{name}'"), &[(name, bytes)]).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(part), "{message}");
    }
}

#[test]
fn no_change_to_one_byte_of_a_file_causes_a_panic() {
    let obj = "o a\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 -1/1/1\ng b\nf 1//1 2 3\n";
    let mut refused = 0;
    for (name, bytes) in [("a.glb", glb()), ("a.ply", format!("{PLY}{PLY_ROWS}").into()), ("a.obj", obj.into())] {
        for place in (0..bytes.len()).filter(|&place| bytes[place] != b' ') {
            let mut changed = bytes.clone();
            changed[place] =
                if bytes[place].is_ascii_digit() { b'0' + (bytes[place] + place as u8 % 9 + 3) % 10 } else { b'_' };
            refused += usize::from(with_mesh(&[(name, changed)]).is_err());
        }
    }
    assert!(refused > 500, "{refused}");
}

#[test]
fn one_flag_draws_a_model_and_its_files_are_safe() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str], status| finish(&mut pavesa(folder.path(), arguments), status);
    let obj = "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    for (name, bytes) in gltf_files(&square_gltf())
        .into_iter()
        .chain([("b.obj", obj.into()), ("a.toml", "[[emitter]]\nsize = 1".into())])
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (stdout, stderr) = run(&["--mesh", "Árbol 1.GLTF", "--mesh", "b.obj", "--check", "--json"], 0);
    let meshes = json!([{ "name": "Árbol 1.GLTF", "triangles": 2 }, { "name": "b.obj", "triangles": 1 }]);
    assert!(
        serde_json::from_str::<Value>(&stdout).unwrap()["meshes"] == meshes
            && stderr.contains("warning: b.obj")
            && stderr.contains("absent.mtl")
    );

    run(&["a.toml", "--mesh", "Árbol 1.GLTF", "--render", "skin.png"], 2);
    run(&["a.toml", "--mesh", "Árbol 1.GLTF", "--render", "out.png", "--size", "200x100"], 0);
    let picture = Picture::load(&folder.path().join("out.png"));
    assert_near(picture.light(0) / picture.light(2), 1.0, 0.6);
    assert!(picture.light(1) < 0.6 * picture.light(0));
}

#[test]
fn a_plys_faces_can_have_the_colours() {
    let text = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z
        element face 2\nproperty list uchar int vertex_indices\nproperty uchar red\nproperty uchar green\nproperty uchar blue
        end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 200 0 0\n3 0 2 3 0 0 200\n";
    let [top_left, .., bottom_right] = corners(&picture(&[("a.ply", text.into())]));
    assert_eq!([top_left, bottom_right], [[0, 0, 200], [200, 0, 0]]);
}
