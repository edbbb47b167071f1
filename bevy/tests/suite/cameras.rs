//! Each kind of camera.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{Hdr, RenderTarget, Viewport, visibility::RenderLayers},
    pbr::ScreenSpaceTransmission,
    prelude::*,
};

use crate::{game::*, headless};

#[test]
fn a_particle_is_in_its_place_and_behind_bevys_meshes_with_and_without_hdr_and_msaa() {
    let mut game = Game::new();
    let camera = game.add_camera(());
    game.add_mesh(
        Rectangle::new(4.0, 4.0),
        unlit(Color::linear_rgb(0.0, 1.0, 0.0)),
        Transform::from_xyz(3.0, 0.0, 0.01),
    );
    game.play(SQUARE, Transform::from_xyz(1.0, 1.0, 0.0));
    game.play(&format!("{SQUARE}blend = 'add'"), Transform::from_xyz(1.0, -1.0, 0.0));

    for (msaa, is_hdr) in [(Msaa::Sample4, false), (Msaa::Off, false), (Msaa::Off, true), (Msaa::Sample4, true)] {
        game.insert(camera, msaa);
        if is_hdr {
            game.insert(camera, Hdr);
        }
        let picture = game.look_until(|picture| picture.red_pixels() > 0);
        assert!(picture.red_pixels().abs_diff(100) <= 10, "{} with {msaa:?}, {is_hdr}", picture.red_pixels());
        for y in [1.0, -1.0] {
            assert_color(picture.at(0.75, y), RED, 2);
            assert_color(picture.at(1.25, y), GREEN, 2);
            assert_color(picture.at(-1.0, y), BLACK, 2);
        }
    }
}

#[test]
fn bevys_transparent_meshes_are_drawn_over_translucent_particles_and_hidden_by_opaque_ones() {
    let mut game = Game::new();
    game.add_camera(Hdr);
    let glass = StandardMaterial { alpha_mode: AlphaMode::Blend, ..unlit(Color::linear_rgba(0.0, 1.0, 0.0, 0.5)) };
    game.add_mesh(Rectangle::new(9.0, 9.0), glass, Transform::from_xyz(0.0, 0.0, -0.1));
    game.play(&format!("{SQUARE}blend = 'opaque'"), Transform::from_xyz(-1.0, 0.0, 0.0));
    game.play(&format!("{SQUARE}blend = 'alpha'"), Transform::from_xyz(1.0, 0.0, 0.0));
    let picture = game.look();
    assert_color(picture.at(-1.0, 0.0), RED, 2);
    assert_color(picture.at(1.0, 0.0), [188, 188, 0], 2);
}

#[test]
fn a_2d_camera_has_a_pixel_to_a_unit_and_zooms() {
    let mut game = Game::new();
    let target = RenderTarget::from(game.picture.clone());
    let camera = game.world().spawn((Camera2d, target)).id();
    game.play(&format!("{SQUARE}blend = 'alpha'"), Transform::from_xyz(10.0, 20.0, 0.0).with_scale(Vec3::splat(8.0)));
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(1.0, 2.0)), (64, RED));

    game.insert(camera, Transform::from_scale(vec3(2.0, 2.0, 1.0)));
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(0.5, 1.0)), (16, RED));
}

#[test]
fn each_half_of_a_split_screen_and_a_texture_draw_their_own_layers() {
    let mut game = Game::new();
    for (order, layer) in [(0, 1), (1, 70)] {
        let viewport = Viewport { physical_position: uvec2(32 * order, 0), physical_size: uvec2(32, 64), ..default() };
        let camera = Camera { order: order as isize, viewport: Some(viewport), ..default() };
        game.add_camera((camera, RenderLayers::from_layers(&[layer])));
    }
    let texture = headless::add_picture(game.world(), UVec2::splat(SIZE));
    game.add_camera((RenderTarget::from(texture.clone()), RenderLayers::from_layers(&[1, 70])));
    game.play(SQUARE, (Transform::from_xyz(0.0, 1.0, 0.0), RenderLayers::layer(1)));
    game.play(SQUARE, (Transform::from_xyz(0.0, -1.0, 0.0), RenderLayers::from_layers(&[70])));
    game.play(SQUARE, ());

    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(-1.6, 1.0), picture.at(1.6, -1.0)), (200, RED, RED));
    game.picture = texture;
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(0.0, 1.0), picture.at(0.0, -1.0)), (200, RED, RED));
}

#[test]
fn temporal_antialiasing_smooths_an_edge_and_leaves_no_ghost() {
    let mut game = Game::new();
    game.add_camera((Hdr, Msaa::Off, TemporalAntiAliasing::default()));
    // Its left edge halves a column of pixels.
    let entity = game.play(&format!("{SQUARE}blend = 'opaque'"), Transform::from_xyz(-1.95, 0.0, 0.0));
    game.run(40);
    let picture = game.look();
    assert_color(picture.at(-1.95, 0.0), RED, 3);
    assert!((90..230).contains(&picture.at(-2.45, 0.0)[0]), "{:?}", picture.at(-2.45, 0.0));

    for step in 1..=10 {
        game.insert(entity, Transform::from_xyz(-2.0 + 0.3 * step as f32, 0.0, 0.0));
        game.run(1);
    }
    let picture = Picture(headless::read(&mut game.app, &game.picture));
    assert_color(picture.at(1.0, 0.0), RED, 12);
    assert_color(picture.at(0.0, 0.0), BLACK, 12);
}

#[test]
fn particles_show_through_transmissive_glass_and_not_again_in_a_user_interface() {
    let mut game = Game::new();
    game.add_camera((Hdr, ScreenSpaceTransmission::default()));
    let over = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    let target = RenderTarget::from(game.picture.clone());
    game.world().spawn((Camera2d, Hdr, over, target));
    let glass = StandardMaterial { specular_transmission: 1.0, perceptual_roughness: 0.0, ..default() };
    game.add_mesh(Rectangle::new(9.0, 9.0), glass, Transform::from_xyz(0.0, 0.0, 0.1));
    game.play(SQUARE, Transform::from_xyz(2.0, 2.0, 0.0));
    let picture = game.look();
    assert_color(picture.at(2.0, 2.0), RED, 20);
    // That is where a 2D camera would have it.
    assert!(
        (0..4).all(|corner| picture.at(0.15 + 0.1 * (corner % 2) as f32, 0.15 + 0.1 * (corner / 2) as f32)[0] < 20)
    );
}
