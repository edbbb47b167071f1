//! Reading scenes, and the messages for bad ones.

use pavesa::{Scene, scene::BUILTIN_SCENES};

use crate::harness::scene;

#[test]
fn errors_give_the_line_the_key_and_the_cause() {
    for (text, line, parts) in [
        ("[[emitter]]\nlifetme = 2", 2, &["lifetme", "did you mean `lifetime`"][..]),
        ("[[emitter]]\n\n[[emitter]]\nlifetime = -1", 4, &["emitter[1].lifetime", "above 0"]),
        ("[[emitter]]\nrate\u{a0}= 1", 2, &["no-break space"]),
        ("[[emitter]]\nmesh = ['quad', 'cylinder']", 2, &["needs an `orientation`"]),
        ("[[emitter]]\nribbon = {}\nsprite = 'flame'\nflipbook = { columns = 4, rows = 4 }", 2, &["no `flipbook`"]),
        ("[[emitter]]\nname = “rain”", 2, &["straight quotes"]),
        (&"[[force]]\n".repeat(257), 1, &["257 forces, and the limit is 256"]),
        (
            &"[[collider]]\ntype = 'mesh'\nmesh = 'cube'\nresolution = N\n"
                .repeat(3)
                .replacen('N', "256", 1)
                .replacen('N', "255", 1)
                .replace('N', "99"),
            12,
            &["cells in all mesh colliders"],
        ),
        ("[[emitter]]\nspeed = { min = 3, max = 1 }", 2, &["speed.min", "above max"]),
        ("[[emitter]]\nspeed = { min = 3 }", 2, &["speed", "both `min` and `max`"]),
        ("[[emitter]]\nsize = nan", 2, &["size", "finite"]),
        ("[[emitter]]\nrate = 'many'", 2, &["rate", "expected a number"]),
        ("[[emitter]]\nblend = 'Add'", 2, &["blend", "did you mean `add`"]),
        ("[[emitter]]\nmesh = [\n'cube',\n'cub']", 4, &["mesh[1]", "did you mean `cube`"]),
        ("[[emitter]]\nposition = [0,5, 1, 2]", 2, &["position", "decimals take a point"]),
        ("[[emitter]]\ndirection = [0, 0, 0]", 2, &["direction", "zero"]),
        ("[[emitter]]\ncolor = 'red'", 2, &["color", "#rrggbb"]),
        ("[[emitter]]\n[emitter.shape]\ntype = 'ball'\nradus = 1", 4, &["radus", "did you mean `radius`"]),
        ("[[emitter]]\ncopies = 200000", 2, &["copies", "limit is 100000"]),
        ("[[force]]\ntype = 'drag'\n\ncoeficient = 1", 4, &["force[0].coeficient", "did you mean `coefficient`"]),
        ("[[force]]\ntype = 'vortex'\npull = 1\nlift = 'up'", 4, &["force[0].lift", "expected a number"]),
        ("[[force]]\n\ntype = 'gravty'", 3, &["did you mean `gravity`"]),
        ("[[force]]\ntype = 'drag'\nemiters = []", 3, &["did you mean `emitters`"]),
        ("\n[[force]]\nstrength = 1", 2, &["missing key `type`"]),
        ("[[emitter]]\nname = 'rain'\n[[force]]\ntype = 'drag'\nemitters = ['rian']", 5, &["did you mean `rain`"]),
        ("[[collider]]\ntype = 'plane'\nnormal = [0, 0, 0]", 3, &["collider[0].normal", "[0, 1, 0] is up"]),
        ("[[collider]]\ntype = 'sphere'\nradius = 1\nfriktion = 1", 4, &["did you mean `friction`"]),
        ("[[collider]]\ntype = 'mesh'\nsize = 1\nmesh = 'absent.obj'", 4, &["cannot read absent.obj"]),
        ("[[force]]\ntype = 'vector_field'\nfile = 'absent.fga'", 3, &["cannot read absent.fga"]),
        ("[[emitter]]\nname = 'drop'\n[emitter.on_death]\nemitter = 'drip'", 4, &["did you mean `drop`"]),
        ("[[emitter]]\nname = 'a'\non_death.emitter = 'a'", 3, &["cycle", "`a` -> `a`"]),
        (
            "[[emitter]]\non_death.emitter = 'a'\n[[emitter]]\nname = 'a'\non_death.emitter = 'b'\n[[emitter]]\nname = 'b'\nwhile_alive.emitter = 'a'",
            8,
            &["cycle, which would never end: `a` -> `b` -> `a`"],
        ),
        (
            "[[emitter]]\npath = [\n{ time = 1, position = [0, 0, 0] },\n{ time = 0, position = [0, 0, 0] }]",
            4,
            &["in order"],
        ),
        ("[[emitter]]\nbursts = [{ times = 3 }]", 2, &["needs `every`"]),
        ("[[emitter]]\nmesh_weights = [1, 2]", 2, &["2 weights for 1 choices"]),
        ("[parameters]\n'a: f32, b' = 1", 2, &["name that WGSL allows"]),
        ("[[emitter]]\nseed = 3", 2, &["top of the file"]),
        ("[[emitter]]\nshape = 'ball'", 2, &["{ type = \"ball\""]),
        ("[emitter]\nrate = 1", 1, &["[[emitter]]"]),
        ("seed = 1\nprewarm = 0,5", 2, &["decimals take a point"]),
    ] {
        let message = Scene::from_toml(text, "a.toml").unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("a.toml:{line}:")) && parts.iter().all(|part| message.contains(part)),
            "{message}"
        );
    }
}

#[test]
fn long_lines_and_control_characters_do_not_reach_the_terminal() {
    let text = format!("[[emitter]]\n\"\\u001b[2J{}\" = 1", "é".repeat(100_000));
    let message = Scene::from_toml(&text, "a.toml").unwrap_err().to_string();
    assert!(message.chars().count() < 900 && !message.contains('\u{1b}'), "{message}");
}

#[test]
fn likely_slips_get_a_warning() {
    for (text, part) in [
        ("loop = 1\n[[emitter]]\nrate = 1.4", "this gives 1.40"),
        ("loop = 2\n[[emitter]]\nstart = 1.5\nduration = 1", "cut off"),
        ("[[emitter]]\n[[force]]\ntype = 'drag'\nduration = 0.005", "never acts"),
        ("[[emitter]]\nwhile_alive.emitter = 'a'\n[[emitter]]\nname = 'a'\nribbon = {}", "different parents"),
        ("loop = 1\n[[emitter]]\nturn = [0, 90, 0]", "0.25 turns"),
        ("loop = 2\n[[emitter]]\npath = [{ time = 1.5, position = [1, 0, 0] }]\npath_loop = true", "0.67 times"),
        ("[[emitter]]\nribbon = {}\nlifetime = { min = 1, max = 2 }", "one lifetime"),
        (
            "[[emitter]]\non_collision.emitter = 'a'\n[[emitter]]\nname = 'a'\n[[collider]]\ntype = 'plane'\nenabled = false",
            "no [[collider]]",
        ),
        ("[[emitter]]\norientation = 'velocity'\nangle = 90", "points up"),
        ("seed = 1", "empty"),
        ("[[emitter]]\nrate = 0", "nothing is ever born"),
        ("[[emitter]]\ncolor = [1, 1, 1, 0.5]", "no effect on opaque"),
        ("[[emitter]]\ncolor = [255, 128, 0]", "#ff8000"),
        ("[[emitter]]\nlifetime = 1e6", "give a `capacity`"),
        ("[[emitter]]\ncapacity = 10", "replace live ones"),
    ] {
        let warnings = Scene::from_toml(text, "a.toml").unwrap().warnings;
        assert!(warnings.len() == 1 && warnings[0].to_string().contains(part), "{warnings:?}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "[[emitter]]\nname = 'chispa ñ'\nrate = 5\nposition = [1, 2.5, 3]\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let path = tempfile::NamedTempFile::new().unwrap();
    for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Scene::load(&path).unwrap().scene, scene(text));
    }
}

#[test]
fn built_in_scenes_are_valid_with_no_warning() {
    for builtin in BUILTIN_SCENES {
        assert_eq!(
            Scene::from_toml(builtin.source, builtin.name).unwrap_or_else(|error| panic!("{error}")).warnings,
            []
        );
    }
}

#[test]
fn a_message_says_what_to_write_instead() {
    for (text, advice) in [
        ("[[light]]\ntype = 'point'", "`light` is one table"),
        ("[[emitter]]\nzzz = 1", "the nearest are `"),
        ("[[force]]\ntype = 'wind'\nzzz = 2", "`coefficient`, `name`, `emitters`"),
        ("[[emitter]]\nsize = [1, 3, 1]", "write scale = [1, 3, 1]"),
        (
            "[[emitter]]\nwgsl = 'fn update(p: ptr<function, Particle>, dt: f32) { p.rotation = 1.0; }'",
            "a Particle has position, velocity",
        ),
    ] {
        let message = pavesa::Scene::from_toml(text, "a").unwrap_err().to_string();
        assert!(message.contains(advice) && !message.contains('…'), "{message}");
    }
}

#[test]
fn one_colour_stands_for_a_list_of_one_in_either_spelling() {
    let read = |color: &str| {
        let text = format!("[[emitter]]\nmesh = {{ type = 'ring', color = {color} }}\ntrail = {{ color = {color} }}");
        Scene::from_toml(&text, "a.toml").unwrap().scene.to_toml().unwrap()
    };
    assert_eq!([read("[1, 0, 0]"), read("'#f00'")], [read("[[1, 0, 0]]"), read("['#f00']")]);
}
