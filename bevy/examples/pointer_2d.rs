//! Sparks that follow the pointer, in a 2D game. Click for a burst.

use bevy::prelude::*;
use bevy_pavesa::prelude::*;

/// A 2D camera measures in pixels, and an effect in metres.
const PIXELS_A_METRE: f32 = 100.0;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PavesaPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, follow)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    commands.spawn((ParticleEffect(assets.load("fountain.toml")), Transform::from_scale(Vec3::splat(PIXELS_A_METRE))));
}

fn follow(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut effect: Single<(Entity, &mut Transform), With<ParticleEffect>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut bursts: MessageWriter<Burst>,
) {
    let (camera, camera_place) = *camera;
    let (entity, place) = &mut *effect;
    if let Some(point) = window.cursor_position().and_then(|at| camera.viewport_to_world_2d(camera_place, at).ok()) {
        place.translation = point.extend(0.0);
    }
    if buttons.just_pressed(MouseButton::Left) {
        bursts.write(Burst::new(*entity, "sparks", 5000));
    }
}
