//! A scene's own WGSL.

use pavesa::{Scene, glam::Vec3};

use crate::harness::{Gpu, assert_near, scene, scene_with_files};

fn with_program(wgsl: &str) -> String {
    format!("[[emitter]]\nbursts = [{{ count = 200 }}]\nspeed = 0\nwgsl = '''\n{wgsl}'''\n")
}

#[test]
fn birth_and_update_set_motion_looks_and_death_from_parameters() {
    // Its names are ones that pavesa's own shaders use, and the second program has them too.
    let first = with_program(
        "fn scramble(id: u32) -> f32 { return f32(id); }
        fn birth(p: ptr<function, Particle>) { p.position = vec3f(scramble(p.id), random(), p.seed); p.size = 3.0; }
        fn update(p: ptr<function, Particle>, dt: f32) {
            p.velocity = params.flow;
            p.color.r -= params.fade * dt;
            p.alive = p.id < 100 || time < 0.25;
        }",
    );
    let second = with_program(
        "const scramble = 7.0;\nfn update(p: ptr<function, Particle>, dt: f32) { p.position.x = scramble; }",
    );
    let gpu = Gpu::baseline();
    let mut system =
        gpu.system(&scene(&format!("parameters = {{ flow = [0, 0, 4], fade = 1 }}\n{first}{second}")), 0.5);
    system.scene().set_parameter("flow", Vec3::Z * -2.0).unwrap();
    assert!(system.scene().set_parameter("flow", 1.0).is_err() && system.scene().set_parameter("flaw", 1.0).is_err());
    gpu.submit(|encoder| system.simulate(&gpu.queue, encoder, 0.25));

    let particles = system.read_particles(&gpu.queue).unwrap();
    assert_eq!(particles.len(), 300);
    for particle in &particles[..100] {
        assert!(particle.position.x == particle.id as f32 && (1.5..2.5).contains(&particle.position.z), "{particle:?}");
        assert_near(particle.size, 0.3, 1e-6);
        assert_near(particle.color.0.x, 0.25, 1e-4);
    }
    assert_near(particles[..100].iter().map(|it| it.position.y).sum::<f32>(), 50.0, 10.0);
    assert!(particles[100..].iter().all(|it| it.position.x == 7.0));
}

#[test]
fn numbers_mean_what_wgsl_says_in_every_spelling() {
    let text = with_program(
        "fn birth(p: ptr<function, Particle>) {
            let a0x1p1 = 0X1.8P+1f;
            p.position = vec3f(f32(0x80000000u) * 0x1p-32, a0x1p1, 0x.4p3 + 0xa.8 + f32(0x1e));
            p.velocity = vec3f(1e-3, 1. / 2., .5e1f);
        }",
    );
    let particle = &Gpu::fast().particles(&scene(&text), 0.0)[0];
    assert_eq!((particle.position, particle.velocity), (Vec3::new(0.5, 3.0, 42.5), Vec3::new(0.001, 0.5, 5.0)));
}

#[test]
fn an_endless_loop_ends_and_a_nan_kills_its_particle() {
    let text = with_program(
        "fn birth(p: ptr<function, Particle>) {
            if p.id == 0 { loop { while true { p.position.x += 1.0; } } }
            if p.id >= 10 { p.velocity.x = sqrt(p.position.y - 1.0); }
        }",
    );
    let particles = Gpu::fast().particles(&scene(&text), 0.1);
    assert_eq!((particles.len(), particles[0].position.x), (10, 9999.0));
}

#[test]
fn a_mistake_is_reported_at_the_users_own_line() {
    let birth = "fn birth(p: ptr<function, Particle>)";
    for (wgsl, line, part) in [
        (format!("{birth} {{\n\n p.velocty = vec3f(); }}"), 3, "velocty"),
        (format!("{birth} {{\n p.size = params.absent; }}"), 2, "absent"),
        (format!("// é\n{birth} {{\n p.size = vec3f(1); }}"), 3, "vec3"),
        (format!("{birth} {{\n let a = 1\n}}"), 3, "expected `;`"),
        (format!("{birth} {{\n workgroupBarrier(); }}"), 1, "barriers"),
        (format!("\n@group(0) @binding(5) var<storage> state: array<u32>;\n{birth} {{}}"), 2, "var<private>"),
        (format!("import package::common::state::state;\n{birth} {{}}"), 1, "import"),
        ("\nfn update(p: Particle) {}".to_owned(), 2, "fn update(p: ptr<function, Particle>, dt: f32)"),
        ("fn brith() {}".to_owned(), 1, "needs `fn birth"),
    ] {
        for newline in ["\n", "\r\n"] {
            let message =
                Scene::from_toml(&with_program(&wgsl).replace('\n', newline), "a.toml").unwrap_err().to_string();
            assert!(message.starts_with(&format!("a.toml:{}:", line + 4)) && message.contains(part), "{message}");
        }
        let message = scene_with_files("[[emitter]]\nwgsl = 'b.wgsl'", &[("b.wgsl", &wgsl)]).unwrap_err().to_string();
        assert!(message.contains(&format!("b.wgsl:{line}:")) && message.contains(part), "{message}");
    }
}

#[test]
fn phase_is_smooth_after_a_day_and_a_program_may_have_its_own() {
    let gpu = Gpu::fast();
    let at_phase = |more: &str| {
        let wgsl = format!("{more} fn birth(p: ptr<function, Particle>) {{ p.position.x = phase(7); }}");
        gpu.particles(&scene(&format!("[[emitter]]\nrate = 600\nlifetime = 0.2\nspeed = 0\nwgsl = '{wgsl}'")), 86_400.0)
    };
    let particles = at_phase("");
    assert_eq!(particles.len(), 120);
    for pair in particles.windows(2) {
        assert_near(pair[1].position.x - pair[0].position.x, 1.0 / 600.0 / 7.0, 1e-6);
    }
    assert_near(particles[119].position.x, 6.0 / 7.0, 2e-3);
    assert_eq!(at_phase("fn phase(x: f32) -> f32 { return 2 * x; }")[0].position.x, 14.0);
}
