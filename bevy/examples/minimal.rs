//! One effect, with Bevy's default camera.

use bevy::prelude::*;
use bevy_pavesa::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, PavesaPlugin)).add_systems(Startup, setup).run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 1.0, 8.0)));
    commands.spawn(ParticleEffect(assets.load("fountain.toml")));
}
