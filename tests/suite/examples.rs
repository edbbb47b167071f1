//! The embedding example's picture, and the docs' excerpts from the code.

#[expect(dead_code, reason = "its window is not used")]
#[path = "../../examples/embed.rs"]
mod embed;

use glam::{UVec2, Vec2, Vec3};

use crate::harness::*;

#[test]
fn the_embedded_sparks_bounce_off_the_hosts_floor_and_hide_behind_its_wall() {
    let (gpu, size) = (Gpu::open(&Default::default()), UVec2::new(320, 192));
    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let target = gpu.target(size, format, 1, wgpu::TextureUsages::COPY_SRC);
    let mut game = embed::Game::new(gpu.device.clone(), gpu.queue.clone(), format).unwrap();
    let pixel_of = |point: Vec3| {
        let camera = embed::camera(size);
        let clip = (camera.clip_from_view * camera.view_from_world).project_point3(point);
        (clip.truncate() * Vec2::new(0.5, -0.5) + 0.5) * size.as_vec2()
    };
    let red_after = |game: &mut embed::Game, frames| {
        (0..frames).for_each(|_| game.frame(&target, 0.05).unwrap());
        gpu.read_picture(target.texture()).primary_areas()[0]
    };

    // Behind the wall they are all hidden at first.
    game.click(pixel_of(Vec3::new(-3.0, 0.5, 0.0)), size).unwrap();
    assert_eq!(red_after(&mut game, 2), 0);
    game.sparks.particles.scene().restart();
    game.click(pixel_of(Vec3::new(-0.5, 1.0, 0.0)), size).unwrap();
    assert!(red_after(&mut game, 24) > 300);

    // In free fall all would be below the floor by now. Only those that the host's boxes hide can pass through it.
    let sparks = game.sparks.particles.read_particles(&gpu.queue).unwrap();
    let in_the_open: Vec<_> = sparks.iter().filter(|it| (-1.0..0.6).contains(&it.position.x)).collect();
    let fallen = in_the_open.iter().filter(|it| it.position.y < 0.0).count();
    assert!(
        sparks.len() == 3000 && in_the_open.len() > 500 && fallen * 50 < in_the_open.len(),
        "{fallen} of {}",
        in_the_open.len()
    );
}

/// An excerpt is a code block after a comment that names its file.
#[test]
fn the_docs_excerpts_are_in_the_code() {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let read = |path: &str| std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let pages = ["indirect-drawing", "embedding", "architecture"].map(|page| read(&format!("docs/{page}.md")));
    let excerpts: Vec<_> = pages.iter().flat_map(|page| page.split("<!-- from ").skip(1)).collect();
    assert!(excerpts.len() >= 8);
    for (path, rest) in excerpts.into_iter().map(|it| it.split_once(" -->").unwrap()) {
        let code = rest.split("```").nth(1).unwrap().split_once('\n').unwrap().1;
        assert!(squeezed(&read(path)).contains(&squeezed(code)), "this is no longer in {path}:\n{code}");
    }
}
