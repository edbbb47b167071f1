//! Liquids' surfaces, foam and surface tension, and glass.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use pavesa::{Particle, Raster, glam::Vec3};

use crate::harness::*;

const SIDE: u32 = 96;
/// With no light but that of unlit things.
const DARK: &str = "post.bloom = 0\npost.tonemap = 'none'\nlight = { sun = [0, 0, 0], ambient = [0, 0, 0] }\n";
/// It looks down at 45°, and sees 1.2 m from top to bottom.
const SLANTED: &str = "camera = { position = [0, 3, 3], target = [0, 0, 0], orthographic = 1.2 }\n";
const STILL: &str = "bursts = [{ count = 1 }]\nspeed = 0\nlifetime = 1e6";

/// White where Z is negative, and black elsewhere.
fn floor() -> String {
    format!("[[emitter]]\n{STILL}\nsize = 4\nposition = [0, -0.001, -2]\norientation = 'fixed'\n")
}

/// 0.4 m deep.
fn pool(surface: &str) -> String {
    format!(
        "[[emitter]]\nname = 'water'\nbursts = [{{ count = 2000 }}]\nlifetime = 1e6\nspeed = 0\nposition = [0, 0.2, 0]
        shape = {{ type = 'box', size = [0.6, 0.4, 1.8] }}
        liquid = {{ spacing = 0.06, depth = 0.5, viscosity = 0.01, surface = {{ {surface} }} }}
        [[force]]\ntype = 'gravity'\nemitters = ['water']
        [[collider]]\ntype = 'box'\ninside = true\ncenter = [0, 2, 0]\nsize = [0.6, 4, 1.8]\nemitters = ['water']\n"
    )
}

/// Of a slab that lies on the floor, under the camera `SLANTED`.
#[track_caller]
fn assert_obeys_snell_and_beer(picture: &Picture, ior: f64, depth: f64, color: [f64; 3], tolerance: f64) {
    let sine = FRAC_1_SQRT_2 / ior;
    let cosine = (1.0 - sine * sine).sqrt();
    let column = |channel: usize| (0..SIDE).map(move |y| linear(picture.at(picture.size.x / 2, y)[channel]));

    let lit_rows = column(2).filter(|&blue| blue > 0.4).count() as f64;
    let shift = (0.5 - lit_rows / f64::from(SIDE)) * 1.2 / FRAC_1_SQRT_2;
    let expected = depth * (1.0 - sine / cosine);
    assert!((shift / expected - 1.0).abs() < tolerance + 0.05, "the edge has moved {shift} m, and not {expected}");

    for (channel, share) in color.into_iter().enumerate().take(2) {
        // Blue is not absorbed, so it gives what reflection leaves.
        let shares = column(channel).zip(column(2)).skip(8).take(20).map(|(own, blue)| own / blue);
        let metres = (shares.sum::<f64>() / 20.0).ln() / share.ln();
        assert!((metres * cosine / depth - 1.0).abs() < tolerance, "light has gone {metres} m in channel {channel}");
    }
}

#[test]
fn a_pool_at_rest_is_flat_and_obeys_snell_and_beer() {
    let text = format!("{DARK}{SLANTED}{}{}", floor(), pool("color = [0.1, 0.4, 1]"));
    let gpu = Gpu::baseline();
    let mut stage = gpu.stage(&scene(&text), [SIDE, SIDE], Raster::Auto);
    stage.system.seek(&gpu.queue, 2.0).unwrap();
    let picture = stage.frame(0.0);
    stage.view.check().unwrap();
    assert_obeys_snell_and_beer(&picture, 1.33, 0.4, [0.1, 0.4, 1.0], 0.08);

    // Beads would break the edge up, and shimmer would move it.
    let edge = |picture: &Picture, x| (0..SIDE).filter(|&y| picture.at(x, y)[2] > 170).count();
    let later = stage.frame(0.1);
    for x in 40..56 {
        assert!(
            edge(&picture, x).abs_diff(edge(&picture, 48)) <= 1 && edge(&picture, x).abs_diff(edge(&later, x)) <= 1
        );
    }
}

#[test]
fn a_slab_of_glass_obeys_them_too_with_msaa() {
    let slab = "[[collider]]\ntype = 'box'\ncenter = [0, 0.2, 0]\nsize = [1, 0.4, 4]\nemitters = []
        surface = { ior = 1.7, color = [0.1, 0.4, 1] }";
    let gpu = Gpu::fast();
    let mut stage =
        gpu.stage(&scene(&format!("post.msaa = 4\n{DARK}{SLANTED}{}{slab}", floor())), [SIDE, SIDE], Raster::Auto);
    assert_obeys_snell_and_beer(&stage.frame(0.1), 1.7, 0.4, [0.1, 0.4, 1.0], 0.03);
}

/// It gets brighter towards the camera `SLANTED`.
fn graded_floor() -> String {
    let shade = "fn shade(f: Fragment) -> vec4f { return vec4f(vec3f(0.45 + 0.4 * f.position.z), 1); }";
    format!("[[emitter]]\n{STILL}\nsize = 6\nposition = [0, -0.001, 0]\norientation = 'fixed'\nwgsl = '{shade}'\n")
}

#[test]
fn refraction_leaves_no_streaks_at_the_edge_of_the_picture() {
    let slab = "[[collider]]\ntype = 'box'\ncenter = [0, 0.4, 0]\nsize = [4, 0.8, 6]\nemitters = []\nsurface = {}";
    let gpu = Gpu::baseline();
    let mut stage = gpu.stage(&scene(&format!("{DARK}{SLANTED}{}{slab}", graded_floor())), [SIDE, SIDE], Raster::Auto);
    let picture = stage.frame(0.1);
    let column = Vec::from_iter((0..SIDE).step_by(5).map(|y| picture.at(SIDE / 2, y)[1]));
    assert!(column.is_sorted_by(|above, below| above < below), "{column:?}");
}

#[test]
fn only_fast_runny_liquid_is_rippled() {
    let gpu = Gpu::baseline();
    let picture = |speed: f32, viscosity: f32| {
        let water = format!(
            "[[emitter]]\nbursts = [{{ count = 2000 }}]\nspeed = {speed}\ndirection = [1, 0, 0]\nposition = [0, 0.4, 0.4]
            shape = {{ type = 'box', size = [1, 0.4, 1] }}
            liquid = {{ spacing = 0.06, viscosity = {viscosity}, surface = {{}} }}"
        );
        let text = format!("{DARK}{SLANTED}{}{water}", graded_floor());
        gpu.stage(&scene(&text), [SIDE, SIDE], Raster::Auto).frame(0.0)
    };
    let still = picture(0.0, 0.0);
    let changed = |other: Picture| still.pixels().zip(other.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 2).count();
    let (runny, thick) = (changed(picture(2.0, 0.0)), changed(picture(2.0, 0.2)));
    assert!(runny > 500 && thick < runny / 10, "{runny} and {thick} pixels have changed");
}

#[test]
fn sparks_behind_a_surface_are_tinted_by_it_and_those_in_front_are_not() {
    let spark =
        |x, z, blend| format!("[[emitter]]\n{STILL}\nsize = 0.3\nposition = [{x}, 0, {z}]\nblend = '{blend}'\n");
    let sparks = [spark(-0.4, -1, "alpha"), spark(0.0, -1, "add"), spark(0.4, 1, "alpha")].concat();
    let pane =
        "[[collider]]\ntype = 'box'\nsize = [3, 3, 1]\nemitters = []\nsurface = { ior = 1, color = [0.25, 1, 1] }";
    let camera = "camera = { position = [0, 0, 5], orthographic = 1.2 }\n";
    for (gpu, raster) in [(Gpu::baseline(), Raster::Hardware), (Gpu::fast(), Raster::Compute)] {
        let picture = gpu.stage(&scene(&format!("{DARK}{camera}{sparks}{pane}")), [SIDE, SIDE], raster).frame(0.1);
        for (x, red) in [(16, 137), (48, 137), (80, 255)] {
            let found = picture.at(x, 48);
            assert!(found[0].abs_diff(red) <= 2 && found[1] == 255, "{found:?} at {x} by {raster:?}");
        }
    }
}

#[test]
fn an_opaque_liquid_has_its_particles_colour_and_both_kinds_cast_shadows() {
    let gpu = Gpu::fast();
    let top_and_floor = |surface: &str| {
        let text = format!(
            "post.bloom = 0\npost.tonemap = 'none'\ncamera = {{ position = [0, 3, 0.01], orthographic = 3 }}
            light = {{ direction = [1, -1, 0], sun = [1, 1, 1], ambient = [0, 0, 0], shadows = true, shadow_distance = 5 }}
            [[emitter]]\nbursts = [{{ count = 900 }}]\nspeed = 0\nposition = [0, 1, 0]\ncolor = [0.6, 0, 0]
            shape = {{ type = 'box', size = [0.8, 0.3, 0.8] }}\nliquid = {{ spacing = 0.06, surface = {{ {surface} }} }}
            [[collider]]\ntype = 'plane'\ncolor = '#fff'\nroughness = 1"
        );
        let picture = gpu.stage(&scene(&text), [SIDE, SIDE], Raster::Auto).frame(0.1);
        [48, 80, 8].map(|x| picture.at(x, 48).map(linear))
    };
    let [top, shadow, open] = top_and_floor("opaque = true");
    assert!((top[0] - 0.6 * FRAC_1_SQRT_2).abs() < 0.08 && top[1] < 0.03, "{top:?}");
    assert!(shadow[1] < 0.02 && open[1] > 0.65, "{shadow:?} and {open:?}");
    let [_, shadow, open] = top_and_floor("");
    assert!((0.2..0.7).contains(&(shadow[1] / open[1])), "{shadow:?} and {open:?}");
}

/// With more of them than a workgroup shares, so that some are left to their own threads.
#[test]
fn drops_that_fill_much_of_the_picture_are_whole() {
    let text = "post.bloom = 0\nlight.ambient = [1, 1, 1]\ncamera = { position = [0.15, 0, 30], target = [0, 0, 0], orthographic = 0.32 }
        [[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\ncopies = 81\ncopy_spacing = [0, 0, 0.3]
        liquid = { spacing = 0.1, surface = { opaque = true } }";
    let picture = Gpu::baseline().stage(&scene(text), [SIDE, SIDE], Raster::Auto).frame(0.0);
    // Seen from nearly end on, they are a row of discs, each one and a half spacings wide, at 300 pixels a metre.
    let radius = 0.075 * 300.0;
    let area = PI * radius * radius + 2.0 * radius * (80.0 * 0.3 * 0.15 / 30.0 * 300.0);
    assert_near(picture.lit_pixels() as f64 / area, 1.0, 0.02);
}

fn about_their_center(particles: &[Particle]) -> impl Iterator<Item = Vec3> {
    let center = particles.iter().map(|it| it.position).sum::<Vec3>() / particles.len() as f32;
    particles.iter().map(move |it| it.position - center)
}

#[test]
fn a_drop_holds_together_and_oscillates_with_rayleighs_period() {
    const COUNT: f64 = 900.0;
    let text = "step_rate = 500\n[[emitter]]\nbursts = [{ count = 900 }]\nspeed = 0\nlifetime = 9
        shape = { type = 'ball', radius = 0.006 }\nliquid = { spacing = 0.001, surface_tension = 0.072 }
        wgsl = '''fn update(p: ptr<function, Particle>, dt: f32) {
            if abs(p.age - 0.15) < 0.5 * dt { p.velocity += p.position * vec3f(12, -6, -6); }
        }'''";
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(text), 0.15);
    let stretches: Vec<f64> = (1..=40)
        .map(|sample| {
            system.seek(&gpu.queue, 0.15 + 0.004 * f64::from(sample)).unwrap();
            let stretch = |offset: Vec3| f64::from(3.0 * offset.x * offset.x - offset.length_squared());
            about_their_center(&system.read_particles(&gpu.queue).unwrap()).map(stretch).sum()
        })
        .collect();
    // From its longest to its shortest is half a period.
    let by_value = |one: &usize, other: &usize| stretches[*one].total_cmp(&stretches[*other]);
    let (longest, shortest) = ((0..20).max_by(by_value).unwrap(), (10..40).min_by(by_value).unwrap());
    let period = 2.0 * 0.004 * (shortest as f64 - longest as f64);

    let radius_cubed = COUNT * 1e-9 * 3.0 / (4.0 * PI);
    let rayleighs = TAU * (1000.0 * radius_cubed / (8.0 * 0.072)).sqrt();
    assert!((period / rayleighs - 1.0).abs() < 0.15, "{period} s against {rayleighs}");
    let particles = system.read_particles(&gpu.queue).unwrap();
    assert!(about_their_center(&particles).all(|offset| f64::from(offset.length()) < 1.3 * radius_cubed.cbrt()));
}

#[test]
fn foam_is_born_of_a_splash_floats_and_repeats() {
    let text = "[[emitter]]\nbursts = [{ count = 500 }]\nlifetime = 9\nspeed = 0\nposition = [0, 2.4, 0]
        shape = { type = 'box', size = [0.7, 1, 0.7] }
        liquid = { spacing = 0.1, viscosity = 0.005, foam = { lifetime = 20, capacity = 500 } }
        [[force]]\ntype = 'gravity'\n[[collider]]\ntype = 'box'\ninside = true\ncenter = [0, 5, 0]\nsize = [1, 10, 1]";
    let gpu = Gpu::fast();
    let mut system = gpu.system(&scene(text), 0.0);
    let mut at = |time| system.seek(&gpu.queue, time).and_then(|()| system.read_particles(&gpu.queue)).unwrap();
    assert_eq!(at(0.5).len(), 500, "nothing has hit anything yet");
    let splashed = at(0.9);
    // By then the waves are lower than the band that counts as the surface.
    let particles = at(4.0);
    let (liquid, foam) = particles.split_at(500);
    assert!(foam.len() > 30 && foam.iter().all(|it| it.emitter == 1), "{}", foam.len());
    let afloat = foam.iter().filter(|it| (0.45..0.6).contains(&it.position.y)).count();
    assert!(afloat * 10 > foam.len() * 9, "{afloat} of {} are at the surface", foam.len());
    assert_eq!(splashed, at(0.9));
    assert_near(liquid.iter().map(|it| it.position.y).sum::<f32>() / 250.0, 0.5, 0.015);
}

#[test]
fn a_thin_stream_breaks_into_drops_only_with_surface_tension() {
    let gaps = |tension: f32| {
        let text = format!(
            "[[emitter]]\nbursts = [{{ count = 480 }}]\nspeed = 0\nlifetime = 9\nshape = {{ type = 'box', size = [0.12, 0.002, 0.002] }}
            liquid = {{ spacing = 0.001, surface_tension = {tension} }}"
        );
        let mut places: Vec<f32> = Gpu::fast().particles(&scene(&text), 0.1).iter().map(|it| it.position.x).collect();
        places.sort_by(f32::total_cmp);
        places.array_windows().filter(|[one, next]| *next - *one > 0.002).count()
    };
    assert_eq!(gaps(0.0), 0);
    // Its ends draw in and pinch off first.
    assert!(gaps(0.072) >= 2);
}

#[test]
fn a_pool_is_drawn_into_a_host_s_multisampled_target() {
    use wgpu::{TextureFormat, TextureUsages};

    let gpu = Gpu::baseline();
    let scene = scene(&format!("{DARK}{SLANTED}{}{}", floor(), pool("color = [0.1, 0.4, 1]")));
    let size = pavesa::glam::uvec2(128, SIDE);
    let mut formats = pavesa::TargetFormats::new(TextureFormat::Rgba8UnormSrgb, Some(TextureFormat::Depth32Float));
    formats.sample_count = 4;
    let samples = gpu.target(size, formats.color, 4, TextureUsages::empty());
    let depth = gpu.target(size, TextureFormat::Depth32Float, 4, TextureUsages::TEXTURE_BINDING);
    let resolved = gpu.target(size, formats.color, 1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC);
    let mut targets = pavesa::Targets::new(&samples, Some(&depth));
    targets.resolved = Some(&resolved);
    // A new depth texture is all zeros, which is far away when reversed.
    formats.reversed_depth = true;

    let system = gpu.system(&scene, 1.0);
    let mut view = system.create_view(&gpu.device, formats);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    system.draw(&gpu.queue, &mut encoder, &mut view, &pavesa::Camera::from_viewpoint(&scene.camera, size), &targets);
    gpu.queue.submit([encoder.finish()]);
    assert_obeys_snell_and_beer(&gpu.read_picture(resolved.texture()), 1.33, 0.4, [0.1, 0.4, 1.0], 0.1);
}

#[test]
fn a_liquid_is_the_same_where_its_lists_of_neighbours_do_not_all_fit() {
    let scene = scene(&pool(""));
    let mut descriptor = pavesa::baseline_device_descriptor(&ADAPTER);
    descriptor.required_limits.max_storage_buffer_binding_size = 128 << 10;
    assert_eq!(Gpu::open(&descriptor).particles(&scene, 0.1), Gpu::baseline().particles(&scene, 0.1));
}
