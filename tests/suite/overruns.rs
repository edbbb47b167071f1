//! No cap changes a result in silence.

use std::sync::mpsc;

use pavesa::OverrunKind;

use crate::harness::*;

fn overruns_in(gpu: &Gpu, text: &str, time: f64) -> Vec<(OverrunKind, u32, usize)> {
    let overruns = gpu.system(&scene(text), time).read_overruns(&gpu.queue).unwrap();
    overruns.into_iter().map(|it| (it.kind, it.count, it.emitter)).collect()
}

fn looping(turns: u32) -> String {
    let body = format!("for (var i = 0; i < {turns}; i++) {{ p.size += 1.0; }}");
    format!("[[emitter]]\nbursts = [{{ count = 4 }}]\nwgsl = 'fn birth(p: ptr<function, Particle>) {{ {body} }}'\n")
}

fn heap(count: u32) -> String {
    format!("[[emitter]]\nbursts = [{{ count = {count} }}]\nspeed = 0\nneighbor_radius = 1\n")
}

/// 300 children, some born in one step and some spread out.
fn brood(child: &str) -> String {
    format!(
        "[[emitter]]\nrate = 50\nduration = 1\nbursts = [{{ count = 50 }}]\nlifetime = 0.2\non_death = {{ emitter = 'b', count = 3 }}
        [[emitter]]\nname = 'b'\n{child}\n"
    )
}

#[test]
fn each_cap_is_counted_exactly_and_only_when_passed() {
    let gpu = Gpu::baseline();
    assert_eq!(overruns_in(&gpu, &brood("capacity = 40"), 1.5), [(OverrunKind::ReplacedChildren, 260, 1)]);
    assert_eq!(overruns_in(&gpu, &heap(300), 0.05), [(OverrunKind::SampledNeighbors, 900, 0)]);
    assert_eq!(overruns_in(&gpu, &looping(10_001), 0.1), [(OverrunKind::CutLoops, 4, 0)]);
    // These children's slots are used again and again, but only after they have died.
    for within_its_cap in [brood("lifetime = 0.01"), heap(256), looping(10_000)] {
        assert_eq!(overruns_in(&gpu, &within_its_cap, 1.5), []);
    }
}

#[test]
fn a_host_can_ask_without_waiting() {
    let gpu = Gpu::fast();
    let system = gpu.system(&scene(&looping(20_000)), 0.1);
    let (sender, receiver) = mpsc::channel();
    gpu.submit(|encoder| system.read_overruns_later(encoder, move |overruns| sender.send(overruns).unwrap()));
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(receiver.try_recv().unwrap().unwrap()[0].kind, OverrunKind::CutLoops);
}

#[test]
fn a_dump_says_so() {
    let folder = tempfile::tempdir().unwrap();
    for (text, status, part) in [
        (brood("capacity = 40"), 0, "warning: a.toml: emitter[1] \"b\": 260 live children"),
        (heap(300), 0, "sampled"),
        (looping(20_000), 1, "allowance of 10000 turns"),
    ] {
        std::fs::write(folder.path().join("a.toml"), text).unwrap();
        let message = finish(&mut pavesa(folder.path(), ["a.toml", "--dump=a.csv", "--time=1.5"]), status).1;
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn impacts_get_their_true_bound_whatever_other_links_there_are() {
    // Each hits a wall at 0.05 s, and every 0.1 s from then on.
    let balls =
        "[[emitter]]\nname = 'ball'\nbursts = [{ count = 2500 }]\ndirection = [1, 0, 0]\nspeed = 10\nlifetime = 9
        on_collision = { emitter = 'spark', count = 3 }\n[[emitter]]\nname = 'spark'\nspeed = 0\nlifetime = 1
        [[collider]]\ntype = 'box'\ninside = true\nrestitution = 1\nemitters = ['ball']\n";
    let gpu = Gpu::baseline();
    let system = gpu.system(&scene(&format!("{balls}{}", brood("lifetime = 0.01"))), 1.5);
    assert_eq!(system.count_alive(&gpu.queue).unwrap(), 2500 + 2500 * 10 * 3);
    assert_eq!(system.read_overruns(&gpu.queue).unwrap(), []);

    // A device that cannot hold the true bound still runs the scene.
    let mut small = pavesa::baseline_device_descriptor(&ADAPTER);
    small.required_limits.max_storage_buffer_binding_size = 8 << 20;
    let sorted = balls.replace("speed = 0", "speed = 0\nblend = 'alpha'");
    assert_eq!(overruns_in(&Gpu::open(&small), &sorted, 1.5)[0].0, OverrunKind::ReplacedChildren);
}
