//! Checks that the numbers which Rust and WGSL both know are the same in each.

use bitflags::Flags;

use crate::{
    assets::mesh::distance_field::BAND,
    compile::{
        atlas::CELLS_ACROSS,
        brightness::BRIGHTEST,
        geometry::{BATCH_UNITS, ERROR_ALLOWED, FEW_VERTICES, MOST_COMPUTED_TRIANGLES, MeshKind, OUTLINE_CORNER},
        library::FEW_RINGS,
        tables::{
            TableBuilder,
            actors::{FIRST_HOST_ACTOR, Part},
            baked::{AS_A_FLOAT, BAKED_WIDTH},
            colliders::{ColliderOptions, SolidKind},
            emitters::{BirthSource, CurveBit, Facing},
            forces::NOISE_PERIOD,
            materials::{MOST_MATERIALS, MaterialOptions},
            shapes::ShapeKind,
        },
        traits::Traits,
    },
    gpu::{shader_files::SOURCES, workgroups::THREADS},
    render::{
        compute_raster::{
            additive::{COVER_PIXELS, MOST_COVER_PATCHES, RUN_ON_A_CPU},
            meshes::ROUND_PLACES,
            opaque::MOST_PATCHES,
        },
        draw_list::{MOST_SLOTS_EACH, Route},
        light::{
            points::{CLUSTERS, KEPT_LIGHTS},
            smoke::{SMOKE_SIDE, SMOKE_SLICES},
            volumes::{PATCH_TEXELS, PATCHES_ACROSS},
        },
        options::FalseColor,
    },
    scene::{EventKind, anchor::NEAR_ORIGIN, limits, liquid::STIFFNESS},
    simulate::{
        neighbors::{Crowding, LISTED_RUNS},
        overruns::{KINDS, OverrunKind},
    },
    storage::{
        buffers::FIRST_REQUEST_ROW,
        chunk::{PAGE, SLOT_BITS},
        events::event_words,
    },
};

fn source_of(file: &str) -> &'static str {
    SOURCES.iter().find(|(path, _)| *path == file).unwrap().1
}

/// Each `const` of a file that is a plain number, in order.
fn constants_in(file: &str) -> Vec<(&'static str, f64)> {
    let constant = |rest: &'static str| {
        let (name, value) = rest.split_once(';')?.0.split_once(" = ")?;
        let value = value.trim_end_matches('u');
        match value.strip_prefix("0x") {
            Some(hex) => Some((name, u32::from_str_radix(hex, 16).ok()?.into())),
            None => Some((name, value.parse().ok()?)),
        }
    };
    source_of(file).split("const ").skip(1).filter_map(constant).collect()
}

/// `expected` must be all of the file's constants that have the prefix, which is left out.
#[track_caller]
fn assert_family(file: &str, prefix: &str, expected: &[(&str, u32)]) {
    let in_family = |(name, value): (&'static str, f64)| Some((name.strip_prefix(prefix)?, value as u32));
    assert_eq!(Vec::from_iter(constants_in(file).into_iter().filter_map(in_family)), expected, "in {file}");
}

fn bits_of<T: Flags<Bits = u32>>() -> Vec<(&'static str, u32)> {
    T::FLAGS.iter().map(|flag| (flag.name(), flag.value().bits())).collect()
}

/// The variants of an enum, each beside its name in WGSL.
macro_rules! variants {
    ($kind:ident: $($variant:ident $name:ident),*) => {{
        // This fails to compile if one is left out.
        let _ = |all: $kind| match all { $($kind::$variant => ()),* };
        [$((stringify!($name), $kind::$variant as u32)),*]
    }};
}

#[test]
fn enums_have_the_same_numbers() {
    let shapes = variants!(ShapeKind: Box BOX, Annulus ANNULUS, Ball BALL, Sphere SPHERE, Line LINE, Cone CONE,
        Triangles TRIANGLES, Points POINTS, Picture PICTURE, Host HOST, Animated ANIMATED);
    assert_family("compile/emitters", "SHAPE_", &shapes);
    let facings = variants!(Facing: AsUsual AS_USUAL, Camera CAMERA, Velocity VELOCITY, AboutAxis ABOUT_AXIS,
        AlongAxis ALONG_AXIS, AtRandom AT_RANDOM, Surface SURFACE);
    assert_family("compile/emitters", "FACING_", &facings);
    assert_family("compile/geometry", "MESH_", &variants!(MeshKind: Solid SOLID, Quad QUAD, Upright UPRIGHT));
    let sources = variants!(BirthSource: Schedule SCHEDULE, Code CODE, Death DEATH, Impact IMPACT, Life LIFE);
    assert_family("compile/emitters", "FROM_", &sources);
    let curves = variants!(CurveBit: Speed SPEED, Lifetime LIFETIME, Size SIZE, SizeOverLife SIZE_OVER_LIFE, Spin SPIN,
        Mesh MESH, Color COLOR, ColorOverLife COLOR_OVER_LIFE);
    assert_family("compile/curves", "CURVE_", &curves);
    assert_family(
        "compile/actors",
        "PART_",
        &variants!(Part: Force FORCE, Body BODY, OuterBody OUTER_BODY, HostWind HOST_WIND),
    );
    assert_family("simulate/announce", "EVENT_", &variants!(EventKind: Death DEATH, Impact IMPACT));
    let solids = variants!(SolidKind: Plane PLANE, RoundedBox ROUNDED_BOX, Hollow HOLLOW, Mesh MESH, Depth DEPTH);
    assert_family("compile/colliders", "SOLID_", &solids);

    // Those that are held back have no bins, so Rust does not know of them.
    let routes = variants!(Route: Early EARLY, Compute COMPUTE, Late LATE);
    assert_family("render/survivor", "ROUTE_", &[&routes[..], &[("HELD", 3)]].concat());
    let overruns = variants!(OverrunKind: ReplacedChildren REPLACED_CHILDREN, SampledNeighbors SAMPLED_NEIGHBORS,
        CutLoops CUT_LOOPS);
    assert_family("simulate/overruns", "", &overruns);
    assert_eq!(KINDS.map(|kind| kind as u32), [0, 1, 2]);
}

#[test]
fn tables_lie_in_the_same_order() {
    fn lengths_in(wgsl: &str) -> Vec<&str> {
        wgsl.split([' ', '>']).filter(|word| word.ends_with("_ROWS")).collect()
    }
    let members_of = |name| source_of("compile/tables").split_once(name).unwrap().1.split_once('}').unwrap().0;
    let (_, generated) = TableBuilder::default().generated_files().pop().unwrap();
    assert_eq!(lengths_in(members_of("struct AllTables")), lengths_in(&generated));
    assert!(lengths_in(&generated).starts_with(&lengths_in(members_of("struct ShortTables"))));
}

#[test]
fn flags_have_the_same_bits() {
    let in_its_word = |(name, bit): (_, Traits)| (name, bit.words().into_iter().sum());
    assert_family("compile/traits", "", &Vec::from_iter(Traits::all().iter_names().map(in_its_word)));
    assert_family("compile/colliders", "COLLIDER_", &bits_of::<ColliderOptions>());
    assert_family("compile/materials", "MATERIAL_", &bits_of::<MaterialOptions>());
}

#[test]
fn sizes_and_limits_are_the_same() {
    for (file, name, expected) in [
        ("compile/geometry", "MOST_MESHES", limits::MESHES as f64),
        ("compile/materials", "MOST_MATERIALS", MOST_MATERIALS as f64),
        ("compile/tables", "BAKED_WIDTH", BAKED_WIDTH.into()),
        ("gpu/dispatch", "THREADS", THREADS.into()),
        ("gpu/half_floats", "BRIGHTEST", BRIGHTEST.into()),
        ("render/mesh_vertex", "FEW_VERTICES", FEW_VERTICES as f64),
        ("render/atlas", "CELLS_ACROSS", CELLS_ACROSS.into()),
        ("render/mesh_vertex", "OUTLINE_CORNER", OUTLINE_CORNER.into()),
        ("render/compute_raster/opaque", "MOST_PATCHES", MOST_PATCHES.into()),
        ("render/compute_raster/cover", "COVER_PIXELS", COVER_PIXELS.into()),
        ("render/compute_raster/additive", "MOST_COVER_PATCHES", MOST_COVER_PATCHES.into()),
        ("render/compute_raster/additive", "RUN", RUN_ON_A_CPU.into()),
        ("render/compute_raster/visibility", "MOST_TRIANGLES", MOST_COMPUTED_TRIANGLES.into()),
        ("render/compute_raster/visibility", "ROUND_PLACES", ROUND_PLACES.into()),
        ("render/cull", "ERROR_ALLOWED", ERROR_ALLOWED.into()),
        ("render/cull", "MOST_SLOTS_EACH", MOST_SLOTS_EACH.into()),
        ("render/detail/own_shading", "SHADE_TURNS", limits::SHADE_TURNS.into()),
        ("render/light/points", "FULL_LIGHTS", limits::LIGHTS as f64),
        ("render/light/points", "KEPT_LIGHTS", KEPT_LIGHTS.into()),
        ("render/light/points", "CLUSTERS_ACROSS", CLUSTERS.x.into()),
        ("render/light/points", "CLUSTERS_DOWN", CLUSTERS.y.into()),
        ("render/light/points", "CLUSTERS_DEEP", CLUSTERS.z.into()),
        ("render/light/smoke", "SMOKE_SIDE", SMOKE_SIDE.into()),
        ("render/light/smoke", "SMOKE_SLICES", SMOKE_SLICES.into()),
        ("render/light/volume", "PATCH_TEXELS", PATCH_TEXELS.into()),
        ("render/light/volume", "PATCHES_ACROSS", PATCHES_ACROSS.into()),
        ("render/surfaces/medium", "CELL_PIXELS", crate::render::surfaces::CELL_PIXELS.into()),
        ("render/surfaces/medium", "DROP_WIDTH", crate::compile::as_run::DROP_WIDTH.into()),
        ("render/units", "BATCH_UNITS", BATCH_UNITS.into()),
        ("render/survivor", "SLOT_BITS", SLOT_BITS.into()),
        ("simulate/custom/helpers", "LOOP_TURNS", limits::LOOP_TURNS.into()),
        ("simulate/distance_field", "AS_A_FLOAT", AS_A_FLOAT.into()),
        ("simulate/distance_field", "EXACT_CELLS", BAND.into()),
        ("simulate/events", "EVENT_WORDS", event_words(false) as f64),
        ("simulate/events", "EVENT_WORDS", event_words(true) as f64),
        ("simulate/neighbors/grid", "EXACT_UP_TO", Crowding::EXACT_UP_TO.into()),
        ("simulate/neighbors/grid", "GROUPS", limits::GROUPS as f64),
        ("simulate/neighbors/lists", "RUNS", LISTED_RUNS.into()),
        ("simulate/neighbors/liquid", "STIFFNESS", STIFFNESS),
        ("simulate/noise", "NOISE_PERIOD", NOISE_PERIOD),
        ("storage/actors", "FIRST_HOST_ACTOR", FIRST_HOST_ACTOR.into()),
        ("storage/host_rows", "FIRST_REQUEST_ROW", FIRST_REQUEST_ROW as f64),
        ("storage/anchor", "NEAR_ORIGIN", NEAR_ORIGIN.into()),
        ("storage/rings", "FEW_RINGS", FEW_RINGS as f64),
        ("storage/state", "PAGE", PAGE as f64),
    ] {
        assert!(constants_in(file).contains(&(name, expected)), "{name} is not {expected} in {file}");
    }
    let palette = FalseColor::PALETTE.map(|color| format!("{color:#08x}u")).join(", ");
    assert!(source_of("render/false_color").contains(&palette));
}
