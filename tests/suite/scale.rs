//! Counts past one binding, one dispatch, or the memory.

use pavesa::{Error, ParticleSystem, Raster};

use crate::harness::{ADAPTER, Gpu, plain_scene, scene};

fn with_small_limits(mut descriptor: wgpu::DeviceDescriptor) -> Gpu {
    descriptor.required_limits.max_storage_buffer_binding_size = 128 << 10;
    descriptor.required_limits.max_compute_workgroups_per_dimension = 9;
    Gpu::open(&descriptor)
}

#[test]
fn chunks_change_neither_the_particles_nor_the_picture() {
    let emitter = |keys: &str| {
        format!("[[emitter]]\nshape = {{ type = 'ball', radius = 9 }}\nlifetime = {{ min = 0.3, max = 1 }}\n{keys}\n")
    };
    let text = emitter("rate = 9000\nmesh = ['cube', 'icosahedron']\nsize = { min = 0.1, max = 2 }")
        + &emitter("rate = 700\ncopies = 9\nbursts = [{ time = 1.2, count = 333 }]\nmesh = 'crystal'")
        + &emitter("rate = 13000\nblend = 'add'\nsize = { min = 0.1, max = 2 }\ncolor = [0.05, 0.01, 0]");
    let scene = plain_scene(&format!("prewarm = 1.4\n{text}"));
    let whole = Gpu::fast();
    let mut whole = whole.stage(&scene, [96, 96], Raster::Hardware);
    let expected = [whole.frame(0.03), whole.frame(0.03)];

    for descriptor in [pavesa::fast_device_descriptor(&ADAPTER), pavesa::baseline_device_descriptor(&ADAPTER)] {
        let gpu = with_small_limits(descriptor);
        let mut chunked = gpu.stage(&scene, [96, 96], Raster::Auto);
        expected.iter().for_each(|picture| chunked.frame(0.03).assert_matches(picture));
        assert!(chunked.draws().len() >= 4 * whole.draws().len() - 2);
        assert!(chunked.particles() == whole.particles());
    }
}

#[test]
fn more_than_one_default_binding_holds_are_all_simulated_and_drawn() {
    for (count, chunks) in [(4_194_241, 2), (16_776_961, 5)] {
        let keys =
            "blend = 'add'\nspeed = 0\nsize = 0.625\nposition = [0.3125, 0.3125, 0]\ncolor = [1.52587890625e-5, 0, 0]";
        // A second emitter, so that rings are looked up across the chunks too.
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = {count} }}]\n{keys}\n[[emitter]]\nbursts = [{{ count = 1 }}]\n{keys}"
        );
        let (gpu, mut scene) = (Gpu::baseline(), plain_scene(&text));
        scene.post.exposure = 32_768.0 / count as f32;
        let mut stage = gpu.stage(&scene, [32, 32], Raster::Auto);
        assert!(matches!(stage.frame(0.0).at(16, 15), [187 | 188, 0, 0]));
        assert_eq!((stage.system.count_alive(&gpu.queue).unwrap(), stage.draws().len()), (count + 1, chunks));
    }
}

#[test]
fn what_cannot_fit_is_refused_with_the_bytes_needed() {
    let gpu = Gpu::fast();
    let mut scene = scene("[[emitter]]\nblend = 'add'");
    scene.scale_to(1_000_000_000_000);
    let refusal = ParticleSystem::new(&gpu.device, &gpu.queue, &scene).err();
    assert!(matches!(refusal, Some(Error::OutOfMemory { needed, .. }) if needed > 48_000_000_000_000), "{refusal:?}");

    let gpu = with_small_limits(pavesa::baseline_device_descriptor(&ADAPTER));
    let refusal =
        ParticleSystem::new(&gpu.device, &gpu.queue, &plain_scene("[[emitter]]\nblend = 'alpha'\nrate = 9000")).err();
    assert!(matches!(refusal, Some(Error::PastBindingLimit { limit: 131_072, .. })), "{refusal:?}");
}

#[test]
fn the_workloads_take_at_most_64_bytes_a_particle() {
    let gpu = Gpu::fast();
    for text in
        [include_str!("../../benches/workloads/sparks.toml"), include_str!("../../benches/workloads/debris.toml")]
    {
        let stage = gpu.stage(&pavesa::Scene { prewarm: 0.0, ..scene(text) }, [16, 16], Raster::Auto);
        assert!(stage.system.particle_bytes() + stage.view.list_bytes() <= 64_000_000);
    }
}
