//! Effects that come through the asset server.

use bevy::{asset::LoadState, prelude::*};
use bevy_pavesa::prelude::*;
use image::{Rgb, RgbImage};

use crate::{game::*, headless};

#[test]
fn an_effect_reloads_when_it_or_its_sprite_is_saved_and_plays_on_after_a_mistake() {
    let folder = tempfile::tempdir().unwrap();
    let save = |text: &str| std::fs::write(folder.path().join("effects/square.toml"), text).unwrap();
    let paint = |color| RgbImage::from_pixel(4, 4, Rgb(color)).save(folder.path().join("dye.png")).unwrap();
    let text = SQUARE.replace("color = [1, 0, 0]", "sprite = '../dye.png'");
    std::fs::create_dir(folder.path().join("effects")).unwrap();
    save(&text);
    paint(GREEN);

    let file_path = folder.path().to_str().unwrap().to_owned();
    let mut game = Game::with_assets(AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() });
    game.add_camera(());
    let server = game.world().resource::<AssetServer>().clone();
    let effect = server.load("effects/square.toml");
    game.world().spawn(ParticleEffect(effect.clone()));
    headless::wait_for_effects(&mut game.app);
    assert_eq!(game.look().at(0.0, 0.0), GREEN);

    paint(RED);
    game.look_until(|picture| picture.red_pixels() == 100);
    save(&text.replace("size = 1", "size = 2"));
    game.look_until(|picture| picture.red_pixels() == 400);

    save(&text.replace("size = 1", "sizes = 3"));
    headless::wait_until(&mut game.app, |_| server.load_state(&effect).is_failed());
    let LoadState::Failed(error) = server.load_state(&effect) else { unreachable!() };
    assert!(error.to_string().contains("effects/square.toml:5"), "{error}");
    assert_eq!(game.look().red_pixels(), 400);
}

#[test]
fn the_examples_effects_load_with_no_warning() {
    for entry in std::fs::read_dir("assets").unwrap() {
        let loaded = bevy_pavesa::pavesa::Scene::load(entry.unwrap().path()).unwrap();
        assert!(loaded.warnings.iter().all(|warning| warning.is_mended_by_code()), "{:?}", loaded.warnings);
    }
}
