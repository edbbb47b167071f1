//! The radix sort against the CPU's, and translucent particles against a painter's loop.

use pavesa::{RadixSort, Raster, glam::Vec3};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::harness::{Gpu, assert_near, linear, plain_scene};

#[test]
fn the_sort_matches_a_stable_sort_at_awkward_sizes() {
    let mut descriptor = pavesa::baseline_device_descriptor(&crate::harness::ADAPTER);
    // So that the last size gives each workgroup several tiles.
    descriptor.required_limits.max_compute_workgroups_per_dimension = 256;
    let (gpu, mut random) = (Gpu::open(&descriptor), Xoshiro256PlusPlus::seed_from_u64(3));
    for (length, mask) in
        [(1, !0), (255, !0), (257, 3), (2047, !0), (2048, 0xff00_00ff), (2049, 0), (65_537, !0), (600_001, 0x0f0f_ffff)]
    {
        let mut key = || if length > 1 && random.random_ratio(1, 5) { u32::MAX } else { random.random::<u32>() & mask };
        let mut pairs: Vec<[u32; 2]> = (0..length).map(|index| [key(), index]).collect();
        let sort = RadixSort::new(&gpu.device, length);
        gpu.queue.write_buffer(sort.input(), RadixSort::HEADER_BYTES, bytemuck::cast_slice(&pairs));
        gpu.submit(|encoder| sort.record(&mut encoder.begin_compute_pass(&Default::default())));

        pairs.retain(|[key, _]| *key != u32::MAX);
        pairs.sort_by_key(|[key, _]| *key);
        let read = |buffer: &wgpu::Buffer| {
            gpu.read(buffer.size(), |encoder, to| encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None))
        };
        let output = read(sort.output());
        let (header, sorted) = output.split_at(RadixSort::HEADER_BYTES as usize);
        assert_eq!(header[..4], (pairs.len() as u32).to_ne_bytes());
        assert!(sorted.starts_with(bytemuck::cast_slice(&pairs)), "at length {length}");
    }
}

#[test]
fn quads_blend_from_back_to_front_across_emitters() {
    let gpu = Gpu::fast();
    for (count, raster) in
        [(255, Raster::Hardware), (2048, Raster::Hardware), (2049, Raster::Hardware), (2049, Raster::Compute)]
    {
        let emitter = |count: u32, keys: &str| {
            format!(
                "[[emitter]]\nbursts = [{{ count = {count} }}]\nshape = {{ type = 'box', size = [0, 0, 9] }}\nsize = 40\n{keys}\n"
            )
        };
        let text = emitter(count - 200, "blend = 'alpha'\ncolor = { min = [1, 0, 0, 0.3], max = [0, 1, 0, 0.1] }")
            + &emitter(100, "blend = 'alpha'\ncolor = [0, 0, 0.7, 0.5]")
            + &emitter(100, "blend = 'add'\ncolor = [0, 0.1, 0.1, 0.5]");
        let mut stage = gpu.stage(&plain_scene(&text), [16, 16], raster);
        let found = stage.frame(0.0).at(8, 8).map(linear);
        assert_eq!(stage.instances(), if raster == Raster::Hardware { count } else { 0 });

        let mut particles = stage.particles();
        particles.sort_by(|a, b| a.position.z.total_cmp(&b.position.z));
        let expected = particles.iter().fold(Vec3::ZERO, |behind, it| {
            behind * if it.emitter == 2 { 1.0 } else { 1.0 - it.color.0.w } + it.color.0.truncate() * it.color.0.w
        });
        found
            .iter()
            .zip(expected.min(Vec3::ONE).to_array())
            .for_each(|(&found, expected)| assert_near(found, expected, 0.01));
    }
}

#[test]
fn opaque_comes_first_then_quads_and_meshes_by_distance_and_ties_keep_their_order() {
    let emitter =
        |keys: &str| format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nsize = 4\nshading = 'unlit'\n{keys}\n");
    let text = [
        "blend = 'alpha'\ncolor = [0, 0, 1, 0.5]\nposition = [0, 0, -3]",
        "blend = 'alpha'\ncolor = [0, 0, 0, 0.5]\nposition = [0, 0, -3]",
        "blend = 'alpha'\ncolor = [0, 1, 0, 0.5]\nposition = [0, 0, 3]\nmesh = 'sphere'",
        "blend = 'alpha'\ncolor = [0, 0, 0, 0.5]\nmesh = 'sphere'",
        "color = [1, 0, 0]\nposition = [0, 0, -5]",
        "blend = 'alpha'\ncolor = [1, 1, 1, 1]\nposition = [0, 0, -6]",
    ];
    let found =
        Gpu::fast().stage(&plain_scene(&text.map(emitter).concat()), [32, 32], Raster::Auto).frame(0.0).at(16, 16);
    found.iter().zip([0.0625, 0.5, 0.0625]).for_each(|(&found, expected)| assert_near(linear(found), expected, 0.003));
}

#[test]
fn a_pile_on_one_tile_is_drawn_whole() {
    // Among large quads that call for tiles, 9,000 faint ones crowd a single tile.
    let text = "[[emitter]]\nbursts = [{ count = 40 }]\nblend = 'alpha'\nsize = 40\ncolor = [0, 0, 1, 0.01]\nposition = [0, 0, DEPTH]
        [[emitter]]\nbursts = [{ count = 9000 }]\nblend = 'add'\nsize = 0.3\nposition = [0.5, 0.5, 0]\ncolor = [0.004, 0, 0]";
    let gpu = Gpu::fast();
    // Behind those quads they keep their place in the list. In front, they are splatted.
    for (depth, listed) in [("0.01", 9040), ("-1", 0)] {
        let scene = plain_scene(&text.replace("DEPTH", depth));
        let mut stage = gpu.stage(&scene, [128, 128], Raster::Compute);
        assert_eq!(stage.frame(0.0).at(67, 60)[0], 255);
        assert_eq!(stage.instances(), listed);
    }
}

/// An emitter of one particle that stays where it is.
fn still(keys: &str) -> String {
    format!("[[emitter]]\nbursts = [{{ count = 1 }}]\nspeed = 0\n{keys}\n")
}

#[track_caller]
fn assert_center_is(text: &str, expected: [f64; 3]) {
    for (gpu, raster) in [(Gpu::baseline(), Raster::Hardware), (Gpu::fast(), Raster::Compute)] {
        let found = gpu.stage(&plain_scene(text), [32, 32], raster).frame(0.0).at(16, 16);
        found.iter().zip(expected).for_each(|(&found, expected)| assert_near(linear(found), expected, 0.01));
    }
}

#[test]
fn meshes_quads_and_streaks_share_one_order() {
    let kinds = [
        "blend = 'alpha'\ncolor = { min = [1, 0, 0, 0.3], max = [0, 1, 0, 0.1] }",
        "blend = 'alpha'\ncolor = [0, 0, 1, 0.3]\nmesh = ['cube', 'sphere', 'octahedron']",
        "blend = 'alpha'\ncolor = [1, 1, 0, 0.2]\norientation = 'velocity'\nantialias = false",
        "blend = 'add'\ncolor = [0, 0.1, 0.1, 0.5]\nmesh = ['quad', 'icosahedron']",
    ];
    let emitter = |keys| {
        format!(
            "[[emitter]]\nbursts = [{{ count = 70 }}]\nshape = {{ type = 'box', size = [0, 0, 9] }}\nsize = 6\n{keys}\n"
        )
    };
    let text = kinds.map(emitter).concat();
    let mut particles = Gpu::fast().particles(&plain_scene(&text), 0.0);
    particles.sort_by(|a, b| a.position.z.total_cmp(&b.position.z));
    let expected = particles.iter().fold(Vec3::ZERO, |behind, it| {
        behind * if it.emitter == 3 { 1.0 } else { 1.0 - it.color.0.w } + it.color.0.truncate() * it.color.0.w
    });
    assert_center_is(&text, expected.as_dvec3().to_array());
}

#[test]
fn a_flat_quad_lies_under_what_stands_on_it_and_a_bias_settles_the_rest() {
    let floor = "blend = 'alpha'\ncolor = [1, 0, 0, 0.9]\nsize = 16\norientation = 'fixed'\naxis = [0, 1, 1]";
    // It is farther away than the middle of the floor.
    let puff = still("blend = 'alpha'\ncolor = [0, 0, 1, 0.9]\nsize = 8\nposition = [0, 3, -2]");
    assert_center_is(&(still(floor) + &puff), [0.09, 0.0, 0.9]);
    assert_center_is(&(still(&format!("{floor}\nsort_bias = 50")) + &puff), [0.9, 0.0, 0.09]);

    // Two balls of one mesh, at different levels of detail.
    let ball = |keys| still(&format!("blend = 'alpha'\nmesh = 'sphere'\nsize = 9\n{keys}"));
    let near = ball("color = [1, 0, 0, 0.9]\nsort_bias = -100");
    assert_center_is(&(near + &ball("color = [0, 0, 1, 0.9]\nposition = [0, 0, -30]")), [0.09, 0.0, 0.9]);
}
