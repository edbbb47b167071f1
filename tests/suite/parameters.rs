//! Parameters that multiply values, and that code changes while an effect plays.

use pavesa::{ParticleSystem, Scene, glam::Vec3};

use crate::harness::{Gpu, assert_near, scene, wgpu_calls};

fn fire(heat: f32) -> Scene {
    scene(&format!(
        "parameters = {{ heat = {heat}, tint = [1, 1, 1] }}
        [[emitter]]
        rate = {{ value = 100, parameter = 'heat' }}
        speed = {{ value = 2, parameter = 'heat' }}
        lifetime = {{ value = 0.5, parameter = 'heat' }}
        size = {{ min = 0.1, max = 0.1, parameter = 'heat' }}
        color = {{ value = [1, 0.5, 0], parameter = 'tint' }}
        on_death = {{ emitter = 'ash' }}
        [[emitter]]
        name = 'ash'
        lifetime = 0.2"
    ))
}

fn play(gpu: &Gpu, system: &mut ParticleSystem, frames: u32) {
    for _ in 0..frames {
        gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.05));
    }
}

#[test]
fn some_values_take_it_at_birth_and_others_at_once() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&fire(1.0), 2.0);
    let calls = wgpu_calls(|| {
        system.scene().set_parameter("heat", 8.0).unwrap();
        system.scene().set_parameter("tint", Vec3::new(0.5, 0.5, 1.0)).unwrap();
        play(&gpu, &mut system, 4);
    });
    assert!(!calls.contains("create_compute_pipeline") && !calls.contains("create_shader_module"));

    let particles = system.read_particles(&gpu.queue).unwrap();
    let flames = particles.iter().filter(|it| it.emitter == 0);
    let (new, old): (Vec<_>, Vec<_>) = flames.partition::<Vec<&pavesa::Particle>, _>(|it| it.age < 0.2);
    assert_eq!((new.len(), old.len()), (160, 30));
    for (group, heat) in [(new, 8.0), (old, 1.0)] {
        for flame in group {
            assert_near(flame.velocity.length(), 2.0 * heat, 1e-4);
            assert_near(flame.lifetime, 0.5 * heat, 1e-6);
            assert_near(flame.size, 0.8, 1e-6);
            assert_eq!(flame.color.0.to_array(), [0.5, 0.25, 0.0, 1.0]);
        }
    }

    play(&gpu, &mut system, 100);
    assert_eq!(system.count_alive(&gpu.queue).unwrap(), 800 * 4 + 160);
    assert!(system.read_overruns(&gpu.queue).unwrap().is_empty());
}

#[test]
fn a_seek_takes_it_that_they_always_had_their_present_values() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&fire(1.0), 1.0);
    for (heat, time) in [(3.0, 1.3), (0.4, 60.0), (0.0, 2.0), (2.5, 0.7)] {
        system.scene().set_parameter("heat", heat).unwrap();
        play(&gpu, &mut system, 3);
        system.seek(&gpu.queue, time).unwrap();
        assert!(system.read_particles(&gpu.queue).unwrap() == gpu.particles(&fire(heat), time), "at {heat}");
    }
}

#[test]
fn each_playing_effect_has_its_own_and_keeps_it_through_an_edit() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&Scene::default(), 0.0);
    let effect = system.load_effect(&fire(1.0)).unwrap();
    let handles = [0.5, 4.0].map(|heat| {
        let handle = system.spawn(effect, Vec3::ZERO).unwrap();
        system.effect(handle).unwrap().set_parameter("heat", heat).unwrap();
        handle
    });
    play(&gpu, &mut system, 61);
    for _ in 0..2 {
        let particles = system.read_particles(&gpu.queue).unwrap();
        let flames = handles.map(|handle| particles.iter().filter(|it| it.effect == handle && it.emitter == 0).count());
        assert!(matches!(flames, [12 | 13, 800]), "{flames:?}");
        let mut edited = fire(2.0);
        edited.parameters.insert("another".to_owned(), 7.0.into());
        system.edit(effect, &edited).unwrap();
        play(&gpu, &mut system, 2);
    }
}

#[test]
fn too_much_is_refused_and_changes_nothing() {
    let gpu = Gpu::baseline();
    let mut system = gpu.system(&fire(1.0), 1.0);
    assert!(system.scene().set_parameter("heat", 1e6).is_err());
    play(&gpu, &mut system, 20);
    assert_eq!(system.count_alive(&gpu.queue).unwrap(), 70);

    for (keys, message) in [
        ("size = { parameter = 'haet' }", "size.parameter: `haet` is not in [parameters]; did you mean `heat`?"),
        ("speed = { parameter = 'tint' }", "`tint` must be one number"),
        ("rate = { min = 1, max = 2 }", "rate: is the same for all particles"),
        ("rate = { over_time = [1, 2] }", "`over_time` and `times` go together"),
    ] {
        let text = format!("parameters = {{ heat = 1, tint = [1, 1, 1] }}\n[[emitter]]\n{keys}");
        let error = Scene::from_toml(&text, "a.toml").unwrap_err().to_string();
        assert!(error.starts_with("a.toml:3:") && error.contains(message), "{error}");
    }
}
