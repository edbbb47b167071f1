//! The minimal example's pictures. It is on wgpu 31 whichever the library is on, so it has an executable of its own.

#[path = "../common/mod.rs"]
mod common;
#[expect(dead_code, reason = "its window is not used")]
#[path = "../../examples/minimal_indirect.rs"]
mod minimal;
mod pitfalls;

use glam::{Mat4, UVec2, Vec3, camera::rh::proj::directx::orthographic};

use self::{
    common::*,
    minimal::{Particle, Particles, Targets},
};

pub const SIZE: UVec2 = UVec2::new(192, 64);

pub fn read(gpu: &Gpu, targets: &Targets) -> Picture {
    let size = UVec2::new(targets.color.texture().width(), targets.color.texture().height());
    Picture { size, rgba: targets.read(&gpu.device, &gpu.queue).unwrap() }
}

/// The areas of the tetrahedra, the octahedra and the cubes.
pub fn areas(picture: &Picture) -> [usize; 3] {
    picture.primary_areas()
}

/// One of each mesh in a row, seen square on at 20 pixels to its half edge, and a fourth that is out of view.
pub fn one_of_each(gpu: &Gpu) -> (Particles, Targets) {
    let at = |x, mesh| Particle { position: Vec3::new(x, 0.004, -9.0), size: 0.2, velocity: Vec3::ZERO, mesh };
    let particles = Particles::new(&gpu.device, Targets::OFFSCREEN, &[at(-0.6, 0), at(0.0, 1), at(0.6, 2), at(9.0, 2)]);
    let targets = Targets::offscreen(&gpu.device, SIZE);
    let camera = orthographic(-0.96, 0.96, -0.32, 0.32, 20.0, 0.0);
    particles.frame(&gpu.device, &gpu.queue, &targets, camera, 0.0);
    (particles, targets)
}

#[test]
fn the_minimal_example_draws_each_mesh_whole_and_culls() {
    let gpu = Gpu::open(&Default::default());
    let (particles, targets) = one_of_each(&gpu);
    assert_eq!(areas(&read(&gpu, &targets)), [40 * 40, 40 * 40 / 2, 40 * 40]);
    let bytes = gpu.read(60, |encoder, staging| encoder.copy_buffer_to_buffer(&particles.records, 0, staging, 0, 60));
    assert_eq!(
        bytemuck::pod_collect_to_vec::<_, [u32; 5]>(&bytes),
        [[12, 1, 0, 0, 0], [24, 1, 12, 4, 0], [36, 1, 36, 10, 0]]
    );
}

#[test]
fn the_minimal_example_draws_a_million_in_three_bands() {
    let (gpu, size) = (Gpu::open(&Default::default()), UVec2::new(320, 180));
    let targets = Targets::offscreen(&gpu.device, size);
    let particles = Particles::new(&gpu.device, Targets::OFFSCREEN, &minimal::ring(1_000_000));
    particles.frame(&gpu.device, &gpu.queue, &targets, minimal::camera(size), 0.1);

    let in_perspective = areas(&read(&gpu, &targets));
    assert!(in_perspective.iter().all(|&area| area > 500), "{in_perspective:?}");

    // From above, at 20 pixels a metre, each lit pixel is in the band of the mesh whose colour it has.
    let from_above = Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2);
    particles.frame(&gpu.device, &gpu.queue, &targets, orthographic(-8.0, 8.0, -4.5, 4.5, 1.0, -1.0) * from_above, 0.0);
    let picture = read(&gpu, &targets);
    assert!(areas(&picture).iter().all(|&area| area > 1000), "{:?}", areas(&picture));
    for (index, pixel) in (0..).zip(picture.pixels()).filter(|(_, pixel)| *pixel != [0; 3]) {
        let radius = (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5).distance(size.as_vec2() / 2.0) / 20.0;
        let mesh = (0..3).max_by_key(|&channel| pixel[channel]).unwrap();
        assert_near(radius, 2.45 + 0.9 * mesh as f64, 0.46);
    }
}
