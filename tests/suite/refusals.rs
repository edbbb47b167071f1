//! What the library refuses, and that a refusal changes nothing.

use pavesa::{Error, Image, ParticleSystem, Raster, Scene, TargetFormats, glam::Vec3, scene::Sprite};

use crate::harness::*;

#[test]
fn loading_fails_if_the_device_cannot_run_the_drawing_shaders() {
    let required_limits = wgpu::Limits { max_vertex_attributes: 2, ..Default::default() };
    let gpu = Gpu::open(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
    let outcome = ParticleSystem::new(&gpu.device, &gpu.queue, &scene("[[emitter]]"));
    assert!(matches!(outcome, Err(Error::Shader(_))), "{outcome:?}");
}

#[test]
fn a_view_whose_pipelines_fail_says_why_and_raises_no_gpu_error() {
    let gpu = Gpu::baseline();
    let mut stage = gpu.stage(&plain_scene("[[emitter]]\nblend = 'add'"), [8, 8], Raster::Auto);
    stage.frame(0.1);
    assert!(stage.view.check().is_ok());

    let cannot_blend = TargetFormats::new(wgpu::TextureFormat::Rgba32Float, None);
    stage.view = stage.system.create_view(&gpu.device, cannot_blend);
    stage.frame(0.1);
    assert!(stage.view.check().unwrap_err().to_string().contains("blend"));
}

#[test]
#[should_panic(expected = "`render` needs `prepare`")]
fn render_without_prepare_says_so() {
    let gpu = Gpu::baseline();
    let stage = gpu.stage(&plain_scene("[[emitter]]"), [8, 8], Raster::Auto);
    gpu.submit(|encoder| stage.system.render(&mut stage.canvas.begin_pass(encoder), &stage.view));
}

#[test]
fn another_system_s_effect_and_handle_are_refused() {
    let gpu = Gpu::fast();
    let [(mut system, own_effect, own_handle), (_, effect, handle)] = [(); 2].map(|()| {
        let mut system = gpu.system(&scene(""), 0.0);
        let effect = system.load_effect(&scene("[[emitter]]")).unwrap();
        let handle = system.spawn(effect, Vec3::ZERO).unwrap();
        (system, effect, handle)
    });
    assert!(system.spawn(effect, Vec3::ZERO).unwrap_err().to_string().contains("another system"));
    assert!(system.edit(effect, &scene("")).is_err());
    assert!(system.effect(handle).is_none());
    assert!(system.spawn(own_effect, Vec3::ZERO).is_ok());
    assert!(system.effect(own_handle).is_some());
}

#[test]
fn a_failed_burst_changes_nothing_however_many_copies_fit() {
    let gpu = Gpu::baseline();
    // One copy's 400,000 fit in a binding, and 400 copies' do not.
    let scene = scene("[[emitter]]\nname = 'a'\nrate = 1\ncopies = 400\nblend = 'alpha'");
    let [undisturbed, disturbed] = [false, true].map(|fails_first| {
        let mut system = gpu.system(&scene, 1.0);
        if fails_first {
            assert!(system.scene().burst("a", 400_000).is_err());
            gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.0));
        }
        system.scene().burst("a", 2).unwrap();
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.1));
        system.read_particles(&gpu.queue).unwrap()
    });
    assert_eq!(undisturbed.len(), 1200);
    assert!(disturbed == undisturbed);
}

#[test]
fn a_scene_at_a_stated_limit_loads_and_one_past_it_is_not_valid() {
    let gpu = Gpu::baseline();
    let with_floor = || scene("[[emitter]]\nrate = 1\n[[collider]]\ntype = 'plane'\ncolor = '#fff'\nroughness = 1");
    let with_emitters = |count: usize, change: &dyn Fn(&mut pavesa::scene::Emitter)| -> Scene {
        let mut scene = with_floor();
        scene.emitters = vec![scene.emitters[0].clone(); count];
        scene.emitters.iter_mut().for_each(change);
        scene
    };
    let sprites = |count| {
        with_emitters(count, &|emitter| emitter.sprite = Image::from_rgba(1, 1, vec![255; 4]).map(Sprite::from))
    };
    let solid = pavesa::scene::MeshSource::named("tetrahedron").unwrap().mesh();
    let meshes = |count| with_emitters(count, &|emitter| emitter.meshes = vec![(*solid).clone().into()]);

    // The floor is one more mesh.
    for (full, overfull) in [(sprites(1024), sprites(1025)), (meshes(1023), meshes(1024))] {
        ParticleSystem::new(&gpu.device, &gpu.queue, &full).unwrap();
        assert!(overfull.validate().unwrap_err().to_string().contains("the limit is 1024"));
    }
}
