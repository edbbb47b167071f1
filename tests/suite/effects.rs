//! What a host does while the particles run.

use pavesa::{
    Effect, Error, Handle, Particle, ParticleSystem, Raster, Transform,
    glam::{Quat, Vec3},
};

use crate::harness::{ADAPTER, Gpu, assert_near, plain_scene, scene};

pub const EXPLOSION: &str = "[[emitter]]\nname = 'fire'\nbursts = [{ count = 40 }]\nlifetime = 0.3\nblend = 'add'\non_death = { emitter = 'smoke' }
    [[emitter]]\nname = 'smoke'\nlifetime = 0.3\nblend = 'alpha'
    [[emitter]]\nbursts = [{ count = 10 }]\nlifetime = 0.5\nmesh = 'cube'\nspin = 90\n[[force]]\ntype = 'drag'";

fn run(gpu: &Gpu, system: &mut ParticleSystem, frames: u32, dt: f32) -> Vec<Particle> {
    (0..frames).for_each(|_| gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, dt)));
    system.read_particles(&gpu.queue).unwrap()
}

fn of(particles: &[Particle], effect: Handle) -> Vec<Particle> {
    particles.iter().filter(|particle| particle.effect == effect).copied().collect()
}

#[test]
fn an_effect_plays_at_its_transform_with_its_own_forces_and_colliders() {
    let effect = scene(
        "[[emitter]]\nrate = 50\nposition = [1, 1, 0]\ndirection = [1, -2, 0]\nspeed = 4
        [[force]]\ntype = 'attractor'\nposition = [0, 3, 1]\n[[collider]]\ntype = 'plane'",
    );
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene("[[force]]\ntype = 'gravity'"), 0.004);
    let at = Transform { position: Vec3::new(5.0, 6.0, 7.0), rotation: Quat::from_rotation_x(1.0), scale: 2.0 };
    let loaded = system.load_effect(&effect).unwrap();
    system.spawn(loaded, at).unwrap();
    let (found, alone) = (run(&gpu, &mut system, 145, 1.0 / 144.0), gpu.particles(&effect, 1.0));
    assert_eq!(found.len(), 50);
    for (found, alone) in found.iter().zip(alone) {
        assert!(
            found.position.abs_diff_eq(at.position + at.rotation * alone.position * 2.0, 2e-3),
            "{found:?} {alone:?}"
        );
        assert_eq!(found.size, 2.0 * alone.size);
    }
}

#[test]
fn the_main_scenes_colliders_stop_every_effect() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene("[[collider]]\ntype = 'plane'\nrestitution = 0"), 0.0);
    let effect =
        system.load_effect(&scene("[[emitter]]\nbursts = [{ count = 9 }]\n[[force]]\ntype = 'gravity'")).unwrap();
    system.spawn(effect, Vec3::Y * 3.0).unwrap();
    assert_eq!(run(&gpu, &mut system, 4, 0.5).iter().filter(|it| it.position.y.abs() < 1e-4).count(), 9);
}

#[test]
fn spawning_growing_and_removing_disturb_no_other_particle() {
    let main = scene(
        "prewarm = 1\n[[emitter]]\nname = 'main'\nrate = 3000\nblend = 'add'\n[[emitter]]\nrate = 3000\n[[force]]\ntype = 'gravity'",
    );
    let mut small = pavesa::baseline_device_descriptor(&ADAPTER);
    small.required_limits.max_storage_buffer_binding_size = 1 << 20;
    for gpu in [Gpu::fast(), Gpu::open(&small)] {
        let (mut system, mut alone) = (gpu.system(&main, 0.0), gpu.system(&main, 0.0));
        let explosion = system.load_effect(&scene(EXPLOSION)).unwrap();
        let first = system.spawn(explosion, Vec3::ZERO).unwrap();
        let (at_birth, small_size) = (of(&run(&gpu, &mut system, 1, 0.01), first), system.particle_bytes());
        system.effect(first).unwrap().set_paused(true);

        let handles: Vec<_> = (0..100).map(|x| system.spawn_once(explosion, Vec3::X * x as f32).unwrap()).collect();
        system.scene().burst("", 90_000).unwrap();
        let particles = run(&gpu, &mut system, 10, 0.01);
        assert!(handles.iter().all(|&handle| of(&particles, handle).len() == 50) && of(&particles, first) == at_birth);
        assert!(system.particle_bytes() > 2 * small_size);
        let scheduled =
            |all: &[Particle]| of(all, Handle::SCENE).into_iter().filter(|it| it.id < 1 << 63).collect::<Vec<_>>();
        assert!(
            scheduled(&particles) == run(&gpu, &mut alone, 11, 0.01) && of(&particles, Handle::SCENE).len() > 90_000
        );

        system.effect(first).unwrap().remove();
        assert!(system.effect(first).is_none());
        assert_eq!(of(&run(&gpu, &mut system, 4, 0.1), first).len(), 50);
        assert!(
            run(&gpu, &mut system, 4, 0.5) == {
                run(&gpu, &mut alone, 4, 0.1);
                run(&gpu, &mut alone, 4, 0.5)
            }
        );
        assert!(system.effect(handles[0]).is_none());
    }
}

#[test]
fn finished_effects_give_their_memory_to_new_ones_and_then_back() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(""), 0.0);
    let effect = system.load_effect(&scene("[[emitter]]\nbursts = [{ count = 40000 }]\nlifetime = 0.02")).unwrap();
    let sizes = [(); 6].map(|()| {
        (0..3).for_each(|_| _ = system.spawn_once(effect, Vec3::ZERO).unwrap());
        assert_eq!(run(&gpu, &mut system, 1, 0.1).len(), 120_000);
        assert!(run(&gpu, &mut system, 3, 0.1).is_empty());
        system.particle_bytes()
    });
    run(&gpu, &mut system, 600, 0.0);
    // It keeps room for 32,768, so that the next spawn need not wait.
    let idle = system.particle_bytes();
    assert!(sizes.iter().all(|&size| size == sizes[0]) && idle < sizes[0] / 2, "{sizes:?}, and then {idle}");
}

#[test]
fn a_moved_emitter_leaves_no_gaps_and_a_teleport_no_streak() {
    let gpu = Gpu::fast();
    for (keys, frame_rate) in
        [("rate = 1000", 60), ("rate = 1000", 24), ("rate = 1000", 144), ("rate_by_distance = 10", 144)]
    {
        let mut system = gpu.system(&scene(&format!("[[emitter]]\n{keys}\nspeed = 0")), 0.0);
        for frame in 1..=frame_rate / 2 {
            system.scene().move_to(Vec3::X * 100.0 * frame as f32 / frame_rate as f32).unwrap();
            gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 1.0 / frame_rate as f32));
        }
        let mut places: Vec<f32> = run(&gpu, &mut system, 0, 0.0).iter().map(|it| it.position.x).collect();
        places.sort_by(f32::total_cmp);
        assert_eq!(places.len(), 500, "{keys} at {frame_rate}");
        places.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], 0.1, 1e-3));

        system.scene().teleport(Vec3::Y * 99.0).unwrap();
        assert!(run(&gpu, &mut system, 9, 0.01).iter().all(|it| it.position.y == 0.0 || it.position == Vec3::Y * 99.0));
    }
}

#[test]
fn a_flash_shorter_than_a_step_is_drawn_in_the_next_frame_at_that_frames_transform() {
    let gpu = Gpu::fast();
    for (space, dt) in [("local", 0.004), ("local", 0.045), ("world", 0.004), ("world", 0.045)] {
        let text = format!(
            "step_rate = 30\n[[emitter]]\nname = 'flash'\nrate = 0\nlifetime = 0.01\nsize = 0.625\nspace = '{space}'"
        );
        let mut stage = gpu.stage(&plain_scene(&text), [32, 32], Raster::Auto);
        for x in 16..22 {
            stage.system.scene().move_to(Vec3::new(0.625 * (x as f32 - 15.5), 0.3125, 0.0)).unwrap();
            stage.system.scene().burst("flash", 1).unwrap();
            assert_eq!(stage.frame(dt).at(x, 15), [255; 3], "in {space} space at {x}");
            assert_eq!(stage.frame(0.011).lit_pixels(), 0);
        }
    }
}

#[test]
fn bursts_keep_their_own_places_counts_and_children() {
    let gpu = Gpu::baseline();
    let text = "[[emitter]]\nname = 'spark'\nrate = 0\nspeed = 0\nlifetime = 1\non_death = { emitter = 'ash' }\n[[emitter]]\nname = 'ash'\nspeed = 0";
    let mut system = gpu.system(&scene(text), 0.0);
    let counts = |particles: Vec<Particle>| {
        [1.0, 2.0, 3.0].map(|x| particles.iter().filter(|it| it.position == Vec3::X * x).count())
    };
    system.scene().burst_at("spark", 10, Vec3::X).unwrap();
    system.scene().burst_at("spark", 10, Vec3::X * 2.0).unwrap();
    assert_eq!(counts(run(&gpu, &mut system, 3, 0.003)), [10, 10, 0]);
    system.scene().burst_at("spark", 10, Vec3::X * 3.0).unwrap();
    assert_eq!(counts(run(&gpu, &mut system, 3, 0.003)), [10, 10, 10]);

    (0..3000).for_each(|y| system.scene().burst_at("spark", 1 + y % 3, Vec3::Y * y as f32).unwrap());
    let particles = run(&gpu, &mut system, 4, 0.5);
    assert!(particles.iter().all(|it| it.emitter == 1) && particles.is_sorted_by(|a, b| a.id < b.id));
    let mut at_height = vec![0; 3000];
    particles.iter().filter(|it| it.position.x == 0.0).for_each(|it| at_height[it.position.y as usize] += 1);
    assert!((0..3000).all(|y| at_height[y] == 1 + y % 3) && counts(particles) == [10, 10, 10]);

    assert!(system.scene().burst("sprak", 1).unwrap_err().to_string().contains("did you mean `spark`"));
    assert!(matches!(system.scene().teleport(Vec3::NAN), Err(Error::Argument(_))));
    assert!(system.scene().burst("spark", u32::MAX).is_err());
    assert_eq!(run(&gpu, &mut system, 1, 0.0).len(), 6030);
}

#[test]
fn one_effect_pauses_seeks_and_restarts_while_another_runs_on() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(""), 0.0);
    let effect = system.load_effect(&scene(EXPLOSION)).unwrap();
    let [held, free] = [(); 2].map(|()| system.spawn(effect, Vec3::ZERO).unwrap());
    let start = run(&gpu, &mut system, 1, 0.1);
    assert_ne!(of(&start, held)[0].velocity, of(&start, free)[0].velocity);
    let later = of(&run(&gpu, &mut system, 4, 0.1), held);

    system.effect(held).unwrap().restart();
    system.effect(held).unwrap().set_paused(true);
    assert!(of(&run(&gpu, &mut system, 1, 0.1), held) == of(&start, held));
    system.effect(held).unwrap().seek(0.4).unwrap();
    assert!(run(&gpu, &mut system, 5, 0.1) == later);
    assert_near(system.effect(free).unwrap().time(), 1.0, 1e-6);
}

#[test]
fn an_edit_keeps_live_particles_if_it_can_and_a_bad_one_changes_nothing() {
    let gpu = Gpu::fast();
    let with = |keys: &str| scene(&format!("[[emitter]]\ndirection = [1, 0, 0]\n{keys}"));
    let mut system = gpu.system(&with("[[emitter]]\nrate = 1"), 1.0);
    system.edit(Effect::SCENE, &with("speed = 3\ncolor = '#f00'\nblend = 'add'\n[[emitter]]\nrate = 1")).unwrap();
    let particles = run(&gpu, &mut system, 1, 0.5);
    assert_eq!(particles.len(), 152);
    assert!(
        particles[..150].iter().all(|it| it.velocity.x == if it.age > 0.5 { 1.0 } else { 3.0 } && it.color.0.y == 0.0)
    );

    assert!(system.edit(Effect::SCENE, &with("rate = 1e15")).is_err());
    assert!(run(&gpu, &mut system, 1, 0.0) == particles);
    for changed in [with("rate = 7\ncopies = 40"), with("rate = 70")] {
        system.edit(Effect::SCENE, &changed).unwrap();
        assert!(run(&gpu, &mut system, 1, 0.0) == gpu.particles(&changed, 1.5));
    }
}

#[test]
fn two_views_share_one_step() {
    let (gpu, scene) = (Gpu::fast(), plain_scene("[[emitter]]\nsize = 1"));
    let mut stage = gpu.stage(&scene, [32, 32], Raster::Hardware);
    let (mut second, camera) = (stage.system.create_view(&gpu.device, stage.canvas.formats()), stage.camera());
    stage.frame(1.0);
    gpu.submit(|encoder| stage.system.prepare(&gpu.queue, encoder, &mut second, &camera));
    assert_eq!((stage.instances(), second.read_draws(&gpu.queue).unwrap()[0].args.instance_count), (100, 100));
    assert!(stage.particles() == gpu.particles(&scene, 1.0));
}

#[test]
fn once_an_effect_is_loaded_nothing_builds_a_pipeline_or_submits() {
    let gpu = Gpu::fast();
    let mut stage = gpu.stage(&plain_scene("[[emitter]]\nname = 'main'"), [64, 64], Raster::Auto);
    let loading = crate::harness::wgpu_calls(|| _ = stage.system.load_effect(&scene(EXPLOSION)).unwrap());
    assert!(loading.contains("building a pipeline"));
    let effect = stage.system.load_effect(&scene(EXPLOSION)).unwrap();
    stage.frame(0.1);

    let calls = crate::harness::wgpu_calls(|| {
        for frame in 0..6 {
            let handle =
                (0..1 << (2 * frame)).map(|_| stage.system.spawn_once(effect, Vec3::ZERO).unwrap()).last().unwrap();
            stage.system.effect(handle).unwrap().burst("fire", 100).unwrap();
            stage.system.scene().move_to(Vec3::X * frame as f32).unwrap();
            stage.system.scene().burst("main", 50_000).unwrap();
            stage.submit_frame(0.01);
        }
    });
    assert!(calls.contains("create_buffer"));
    assert_eq!(calls.lines().filter(|line| line.contains("building a pipeline")).collect::<Vec<_>>(), [""; 0]);
    assert!(calls.matches("Queue::submit returned").count() == 6 && !calls.contains("map_async"));
}

#[test]
fn a_move_that_takes_no_time_passes_on_no_velocity() {
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene("[[emitter]]\nrate_by_distance = 10\nspeed = 0\ninherit_velocity = 1"), 0.0);
    run(&gpu, &mut system, 2, 0.1);
    system.scene().move_to(Vec3::X).unwrap();
    run(&gpu, &mut system, 1, 0.0);
    let particles = run(&gpu, &mut system, 1, 0.1);
    assert_eq!(particles.len(), 10);
    assert!(
        particles.iter().all(|it| it.velocity == Vec3::ZERO && (0.0..1.0).contains(&it.position.x)),
        "{particles:?}"
    );
}
