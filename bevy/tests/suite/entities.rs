//! Components and messages.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_pavesa::prelude::*;

use crate::{game::*, headless};

const RISING: &str = "[[emitter]]\nname = 'dot'\nbursts = [{ count = 1 }]\nlifetime = 2\nsize = 0.4\ncolor = [1, 0, 0]
    speed = 1\ndirection = [0, 1, 0]\nspread = 0\n";

#[test]
fn an_effect_follows_its_parent_and_its_other_components() {
    let mut game = Game::new();
    game.add_camera(());
    let place = Transform::from_xyz(-1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(90_f32.to_radians()));
    let parent = game.world().spawn((place, Visibility::default())).id();
    let text = format!("parameters.width = 1\n{}", SQUARE.replace("size = 1", "size = { parameter = 'width' }"));
    let entity = game.play(&text, (ChildOf(parent), Transform::from_xyz(2.0, 0.0, 0.0)));
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(-1.0, 2.0)), (100, RED));

    game.insert(entity, EffectParameters::default().with("width", 2.0));
    assert_eq!(game.look().red_pixels(), 400);
    game.insert(entity, EffectTint(Color::linear_rgb(0.5, 1.0, 1.0)));
    assert_color(game.look().at(-1.0, 2.0), [188, 0, 0], 1);
    game.world().entity_mut(entity).remove::<(EffectTint, EffectParameters)>();
    assert_eq!((game.look().at(-1.0, 2.0), game.look().red_pixels()), (RED, 100));
    game.insert(parent, Visibility::Hidden);
    assert_eq!(game.look().red_pixels(), 0);
}

#[test]
fn effects_keep_virtual_time_and_finish_after_a_despawn() {
    let mut game = Game::new();
    game.add_camera(());
    let plain = game.play(RISING, ());
    game.play(RISING, (Transform::from_xyz(1.0, 0.0, 0.0), EffectSpeed(3.0)));
    let fleeting = game.play(RISING, (Transform::from_xyz(2.0, 0.0, 0.0), DespawnWhenFinished));
    game.world().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    game.run(10);
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(0.0, 0.5), picture.at(1.0, 1.5)), (48, RED, RED));

    game.world().despawn(plain);
    game.run(20);
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(0.0, 1.5), picture.at(2.0, 1.5)), (32, RED, RED));
    assert!(game.world().get_entity(fleeting).is_ok());
    game.run(16);
    assert_eq!(game.look().red_pixels(), 0);
    assert!(game.world().get_entity(fleeting).is_err());
}

#[test]
fn a_burst_waits_for_its_effect_to_load_and_its_deaths_are_heard() {
    let mut game = Game::new();
    game.add_camera(());
    let text = RISING.replace("bursts = [{ count = 1 }]", "rate = 0\nevents = ['death']");
    let scene = bevy_pavesa::pavesa::Scene::from_toml(&text, "test").unwrap().scene;
    let effect = game.world().add_asset(scene);
    let entity = game.world().spawn(ParticleEffect(effect)).id();
    game.world().write_message(Burst::new(entity, "dot", 3).at(vec3(1.0, -1.0, 0.0)));
    headless::wait_for_effects(&mut game.app);
    assert_eq!(game.look().at(1.0, -1.0), RED);

    let mut cursor = game.world().resource::<Messages<ParticleEvent>>().get_cursor();
    let mut heard: Vec<ParticleEvent> = Vec::new();
    game.run(19);
    headless::wait_until(&mut game.app, |app| {
        app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(std::time::Duration::from_millis(50)));
        heard.extend(cursor.read(app.world().resource()).cloned());
        !heard.is_empty()
    });
    assert_eq!(heard.len(), 3);
    for event in heard {
        assert_eq!((event.kind, event.entity, event.emitter.as_str()), (EventKind::Death, entity, "dot"));
        assert!(event.position.distance(vec3(1.0, 1.0, 0.0)) < 0.05, "{event:?}");
    }
}

#[test]
fn a_despawn_keeps_its_last_burst_and_unfreezes_and_a_clear_ends_the_rest() {
    let mut game = Game::new();
    game.add_camera(());
    let frozen = game.play(RISING, EffectSpeed(0.0));
    let text = format!("{}name = 'dot'", SQUARE.replace("bursts = [{ count = 1 }]", "rate = 0"));
    let bullet = game.play(&text, Transform::from_xyz(2.0, 0.0, 0.0));
    let late = game.play(RISING, ());
    game.world().write_message(Burst::new(bullet, "dot", 1));
    game.world().despawn(bullet);
    game.world().despawn(frozen);
    game.insert(late, DespawnWhenFinished);
    game.run(26);
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(2.0, 0.0)), (100, RED));
    assert!(game.world().get_entity(late).is_err());

    game.world().write_message(Clear);
    assert_eq!(game.look().red_pixels(), 0);
}

#[test]
fn a_parent_can_be_mirrored_and_teleported_and_an_effect_disabled() {
    let mut game = Game::new();
    game.add_camera(());
    let mirrored = |x| Transform::from_xyz(x, 0.0, 0.0).with_scale(vec3(1.0, -1.0, 1.0));
    let parent = game.world().spawn((mirrored(-2.0), Visibility::default())).id();
    let text = RISING.replace("bursts", "rate_by_distance = 20\nposition = [1, 0, 0]\nbursts");
    let entity = game.play(&text, ChildOf(parent));
    game.run(5);
    game.insert(parent, mirrored(2.0));
    game.world().write_message(Teleport(parent));
    game.run(5);
    let picture = game.look();
    assert_eq!((picture.red_pixels(), picture.at(-1.0, -1.0)), (16, RED));

    game.insert(entity, Disabled);
    game.run(30);
    assert_eq!(game.look().red_pixels(), 0);
    game.world().entity_mut(entity).remove::<Disabled>();
    assert_eq!(game.look().at(-1.0, -1.0), RED);
}
