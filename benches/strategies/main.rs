//! Measures the lessons of docs/indirect-drawing.md, on the same particles and the same picture.
//!
//! It prints one tab-separated line for each strategy: its name, then milliseconds a frame at 1k, 100k and 1M
//! particles. It fails if any draws another picture.

#[expect(dead_code, reason = "its window is not used")]
#[path = "../../examples/minimal_indirect.rs"]
mod minimal;
#[path = "../timing.rs"]
mod timing;
mod ways;

use std::error::Error;

use glam::UVec2;

use self::{
    minimal::Targets,
    ways::{Runner, Way},
};

const SIZE: UVec2 = UVec2::new(1280, 720);
/// Each with its frames in flight.
const STRATEGIES: [(&str, Way, usize); 14] = [
    ("One submit", Way::OneSubmit, 2),
    ("Two submits", Way::TwoSubmits, 2),
    ("A wait between compute and render", Way::WaitBetween, 2),
    ("Counts read back, for direct draws", Way::ReadCounts, 2),
    ("Simulated on the CPU and uploaded", Way::OnTheCpu, 2),
    ("That, and a draw call for each particle", Way::DrawEach, 2),
    ("3 records in a loop", Way::Loop(1), 2),
    ("3 records in a multi-draw", Way::MultiDraw(1), 2),
    ("3 records in a render bundle", Way::Bundle(1), 2),
    ("3,000 records in a loop", Way::Loop(1000), 2),
    ("3,000 records in a multi-draw", Way::MultiDraw(1000), 2),
    ("3,000 records in a render bundle", Way::Bundle(1000), 2),
    ("One submit, one frame in flight", Way::OneSubmit, 1),
    ("One submit, three frames in flight", Way::OneSubmit, 3),
];

fn main() -> Result<(), Box<dyn Error>> {
    let adapter = timing::adapter()?;
    let descriptor =
        wgpu::DeviceDescriptor { required_features: wgpu::Features::INDIRECT_FIRST_INSTANCE, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let targets = Targets::offscreen(&device, SIZE);
    let mut cases = [1_000, 100_000, 1_000_000].map(|count| (minimal::ring(count), None));

    for (name, way, in_flight) in STRATEGIES {
        print!("{name}");
        for (start, first_picture) in &mut cases {
            let mut runner = Runner::new(way, (&device, &queue), &targets, minimal::camera(SIZE), start);
            runner.frame();
            let picture = targets.read(&device, &queue)?;
            let expected: &Vec<u8> = first_picture.get_or_insert_with(|| picture.clone());
            let lit = expected.chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count();
            let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 4);
            let differing = picture.chunks(4).zip(expected.chunks(4)).filter(differs).count();
            if lit == 0 || differing * 100 > lit {
                return Err(format!("{name}: {differing} of {lit} lit pixels differ").into());
            }
            print!("\t{:.3}", timing::time_frames(&device, in_flight, || runner.frame())?);
        }
        println!();
    }
    Ok(())
}
