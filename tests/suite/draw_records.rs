//! The drawIndexedIndirect records, against counts made on the CPU.

use pavesa::{Particle, Raster};

use crate::harness::{Gpu, plain_scene};

#[test]
fn records_count_what_is_in_the_frustum_mesh_by_mesh() {
    let meshes = [("cube", 36), ("icosahedron", 60), ("tetrahedron", 12)];
    let emitter = |(mesh, _)| {
        format!("[[emitter]]\nrate = 900\nsize = 1\nmesh = '{mesh}'\nshape = {{ type = 'ball', radius = 16 }}\n")
    };
    let scene = plain_scene(&format!("prewarm = 3\n{}", meshes.map(emitter).concat()));
    // The frustum is a right-angled pyramid with its tip at z = 10.
    let visible = |it: &&Particle| {
        let depth = 10.0 - it.position.z;
        (depth - it.position.x.abs().max(it.position.y.abs())) / 2f32.sqrt() > -0.5 && depth - 0.1 > -0.5
    };
    let reaches_the_picture =
        |it: &&Particle| it.position.x.abs().max(it.position.y.abs()) < 10.0 - it.position.z + 0.6;

    let [fast, baseline] = [Gpu::fast(), Gpu::baseline()].map(|gpu| {
        let mut stage = gpu.stage(&scene, [256, 256], Raster::Hardware);
        stage.view.options.occlusion_culling = false;
        let picture = stage.frame(0.01);
        let (particles, draws) = (stage.particles(), stage.draws());
        assert_eq!(draws.len(), 3);

        let has_first_instance = gpu.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE);
        let (mut first_index, mut first_instance) = (0, 0);
        for (emitter, (draw, (mesh, index_count))) in (0..).zip(draws.iter().zip(meshes)) {
            let in_frustum = || particles.iter().filter(|it| it.emitter == emitter).filter(visible);
            // One that only grazes a side may be dropped for covering no pixel centre.
            let allowed = in_frustum().filter(reaches_the_picture).count()..=in_frustum().count();
            assert!(allowed.contains(&(draw.args.instance_count as usize)), "{draw:?} is not in {allowed:?}");
            assert!(*allowed.end() < 1200 && allowed.end() - allowed.start() < 25, "{allowed:?}");
            assert_eq!((&*draw.mesh, draw.args.index_count, draw.args.first_index), (mesh, index_count, first_index));
            assert_eq!(draw.args.first_instance, if has_first_instance { first_instance } else { 0 });
            first_index += index_count;
            first_instance += draw.args.instance_count;
        }
        assert_eq!(draws.iter().map(|draw| draw.args.base_vertex).collect::<Vec<_>>(), [0, 8, 20]);
        picture
    });
    fast.assert_matches(&baseline);
}

#[test]
fn awkward_counts_are_all_drawn() {
    let gpu = Gpu::fast();
    for count in [1, 63, 65, 257, 1000] {
        let text = format!(
            "[[emitter]]\ncopies = {count}\ncopy_spacing = [0.5, 0.5, 0]\nbursts = [{{ count = 1 }}]\nsize = 0.25"
        );
        let mut stage = gpu.stage(&plain_scene(&text), [160, 160], Raster::Hardware);
        assert_eq!((stage.frame(0.0).lit_pixels(), stage.instances()), (4 * count, count as u32));
    }
}

#[test]
fn looking_away_draws_nothing_and_changes_nothing() {
    let (gpu, scene) = (Gpu::fast(), plain_scene("[[emitter]]\nrate = 500\nsize = 0.5"));
    let [mut facing, mut away] = [(); 2].map(|()| gpu.stage(&scene, [64, 64], Raster::Hardware));
    away.viewpoint.target.z = 20.0;
    assert!(facing.frame(1.0).lit_pixels() > 0 && away.frame(1.0).lit_pixels() == 0);
    assert_eq!((facing.instances(), away.instances()), (500, 0));
    assert!(facing.particles() == away.particles());
}

#[test]
fn an_empty_scene_is_its_background() {
    let picture = Gpu::fast().stage(&plain_scene("background = '#336699'"), [33, 17], Raster::Auto).frame(1.0);
    assert!(picture.pixels().all(|pixel| pixel == [0x33, 0x66, 0x99]));
}

#[test]
fn ten_thousand_copies_are_all_drawn() {
    let text = "[[emitter]]\ncopies = 10000\ncopy_spacing = [0.2, 0.2, 0]\nbursts = [{ count = 1 }]\nsize = 0.2";
    let gpu = Gpu::baseline();
    let mut stage = gpu.stage(&plain_scene(text), [100, 100], Raster::Hardware);
    assert_eq!((stage.frame(0.0).lit_pixels(), stage.instances()), (10_000, 10_000));
}
