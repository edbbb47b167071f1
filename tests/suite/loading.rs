//! Loading, editing and unloading in the background, and what systems share.

use pavesa::{
    Effect, Error, ParticleSystem, Raster, Scene, SharedPipelines,
    glam::{Vec3, vec3},
};

use crate::harness::*;

const SPARKS: &str = "[[emitter]]\nrate = 300\nspeed = 3\nsize = 0.4\nblend = 'add'\ncolor = [1, 0, 0]";
const SMOKE: &str = "[[emitter]]\nrate = 50\nsize = 3\nblend = 'alpha'\nsprite = 'soft'\ncolor = [0, 1, 0]
    on_death.emitter = 'chips'\nlifetime = 0.3\n[[emitter]]\nname = 'chips'\nmesh = 'cube'";

fn wait_for(system: &mut ParticleSystem, effect: Effect) -> Result<(), Error> {
    while !system.is_ready(effect)? {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Ok(())
}

#[test]
fn a_background_load_gives_what_a_blocking_one_does_and_leaves_no_work_to_a_frame() {
    let play = |in_background: bool| {
        let gpu = Gpu::fast();
        let mut stage = gpu.stage(&plain_scene(""), [64, 64], Raster::Auto);
        let sparks = stage.system.load_effect(&scene(SPARKS)).unwrap();
        stage.system.spawn(sparks, Vec3::X * 5.0).unwrap();
        stage.frame(0.0);
        let calls = wgpu_calls(|| {
            let smoke = match in_background {
                true => stage.system.start_loading(scene(SMOKE)),
                false => stage.system.load_effect(&scene(SMOKE)).unwrap(),
            };
            // The others play on meanwhile, and more of them start.
            stage.submit_frame(0.25);
            stage.system.spawn(sparks, Vec3::Y * 5.0).unwrap();
            stage.submit_frame(0.25);
            wait_for(&mut stage.system, smoke).unwrap();
            stage.system.spawn(smoke, Vec3::X * -5.0).unwrap();
            stage.submit_frame(0.0);
            stage.submit_frame(0.5);
        });
        (stage.particles(), stage.frame(0.0), calls)
    };
    let (blocking, background) = (play(false), play(true));
    assert!(blocking.0 == background.0 && blocking.1 == background.1);
    assert!(background.1.primary_areas()[..2].iter().all(|&area| area > 20));
    for work in ["building a pipeline", "create_bind_group", "create_texture"] {
        assert!(blocking.2.contains(work) && !background.2.contains(work), "{work}");
    }
}

#[test]
fn a_view_that_starts_with_its_system_leaves_no_pipeline_to_its_first_frame() {
    let gpu = Gpu::fast();
    let smoke = plain_scene(SMOKE);
    let mut stage = gpu.stage_with(gpu.system(&scene(""), 0.0), &smoke, [64, 64], Raster::Auto);
    let starting = ParticleSystem::start(&gpu.device, &gpu.queue, &smoke).unwrap();
    stage.view = starting.create_view(&gpu.device, stage.canvas.formats());
    let ahead = wgpu_calls(|| starting.expect_draw(&mut stage.view, &stage.canvas.targets()));
    stage.system = starting.finish(&gpu.queue, 0.5).unwrap();
    let in_the_frame = wgpu_calls(|| stage.submit_frame(0.0));
    assert!(ahead.contains("building a pipeline") && !in_the_frame.contains("building a pipeline"));

    let mut plain = gpu.stage(&smoke, [64, 64], Raster::Auto);
    plain.system.seek(&gpu.queue, 0.5).unwrap();
    let picture = stage.frame(0.0);
    assert!(picture.lit_pixels() > 100);
    assert!(picture == plain.frame(0.0));
}

#[test]
fn a_load_that_fails_is_told_apart_from_the_others_of_its_batch() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(""), 0.0);
    let invalid = Scene { step_rate: -1.0, ..scene(SPARKS) };
    let effects = [scene(SPARKS), scene(SPARKS), invalid.clone(), scene(SPARKS)].map(|it| system.start_loading(it));
    assert!(system.spawn(effects[3], Vec3::ZERO).unwrap_err().to_string().contains("has not loaded"));
    let outcomes = effects.map(|effect| wait_for(&mut system, effect).map_err(|error| error.to_string()));
    assert_eq!(outcomes.each_ref().map(Result::is_ok), [true, true, false, true]);
    assert!(outcomes[2].as_ref().unwrap_err().contains("step_rate"));

    // An edit that fails leaves the old scene playing, and one that works replaces it.
    system.spawn(effects[3], Vec3::ZERO).unwrap();
    system.start_editing(effects[3], invalid).unwrap();
    assert!(wait_for(&mut system, effects[3]).is_err() && system.is_ready(effects[3]).unwrap());
    system.start_editing(effects[3], scene(&SPARKS.replace("300", "600"))).unwrap();
    wait_for(&mut system, effects[3]).unwrap();
    for dt in [0.0, 0.5] {
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, dt));
    }
    assert_eq!(system.count_alive(&gpu.queue).unwrap(), 300);
}

#[test]
fn an_effect_that_is_unloaded_leaves_the_others_and_frees_its_memory() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene(SPARKS), [32, 32], Raster::Auto);
    stage.system.expect_changes().unwrap();
    stage.submit_frame(0.5);
    let (particles, bytes) = (stage.particles(), stage.system.particle_bytes());

    let large = stage.system.load_effect(&scene(&SMOKE.replace("50", "50000"))).unwrap();
    let handle = stage.system.spawn(large, vec3(0.0, 0.0, 99.0)).unwrap();
    stage.submit_frame(0.0);
    assert!(stage.system.particle_bytes() > 5 * bytes);
    stage.system.unload_effect(large).unwrap();
    assert!(stage.system.effect(handle).is_none());
    let next = stage.system.start_loading(scene(""));
    wait_for(&mut stage.system, next).unwrap();
    stage.submit_frame(0.0);
    assert!(stage.particles() == particles && stage.system.particle_bytes() == bytes);
    assert!(stage.system.spawn(large, Vec3::ZERO).unwrap_err().to_string().contains("unloaded"));
    assert!(stage.system.unload_effect(Effect::SCENE).is_err());
}

#[test]
fn systems_share_pipelines_on_one_device_and_on_no_other() {
    let builds = |gpu: &Gpu| {
        let calls =
            wgpu_calls(|| assert!(gpu.stage(&plain_scene(SPARKS), [32, 32], Raster::Auto).frame(0.5).lit_pixels() > 0));
        calls.contains("building a pipeline")
    };
    // On wgpu 30 these two compare equal.
    let gpus = [(); 2].map(|()| {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter))).unwrap();
        Gpu { device, queue }
    });
    let kept = SharedPipelines::of(&gpus[0].device);
    assert_eq!([&gpus[0], &gpus[0], &gpus[1]].map(builds), [true, false, true]);
    assert_eq!(kept.cache().is_some(), gpus[0].device.features().contains(wgpu::Features::PIPELINE_CACHE));
}

#[test]
fn a_background_edit_of_the_main_scene_gives_what_a_blocking_one_does() {
    let play = |in_background: bool| {
        let gpu = Gpu::fast();
        let mut stage = gpu.stage(&plain_scene(SPARKS), [64, 64], Raster::Auto);
        stage.frame(0.5);
        let edited = plain_scene(&format!("{SPARKS}\n{SMOKE}\n{SMOKE}").replacen("chips", "dust", 2));
        match in_background {
            true => stage.system.start_editing(Effect::SCENE, edited).unwrap(),
            false => stage.system.edit(Effect::SCENE, &edited).unwrap(),
        }
        wait_for(&mut stage.system, Effect::SCENE).unwrap();
        (stage.frame(0.2), stage.particles(), stage.system.particle_bytes())
    };
    assert!(play(false) == play(true));
}
