//! A small game: shoot the boulders. The arrow keys steer and the space bar fires.
//!
//! The bolts are particles, and the game learns what they hit from their events.

use bevy::{camera::Hdr, prelude::*};
use bevy_pavesa::prelude::*;

const ARENA_RADIUS: f32 = 11.0;
const BOULDERS: u32 = 8;
const BOULDER_RADIUS: f32 = 0.8;

#[derive(Component, Default)]
struct Ship {
    velocity: Vec3,
}

#[derive(Component)]
struct Gun {
    reload: Timer,
}

#[derive(Component)]
struct Boulder;

/// It is kept loaded, so that no blast waits for its file.
#[derive(Resource)]
struct Blast(Handle<EffectAsset>);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PavesaPlugin))
        .insert_resource(ParticleSettings { wind: vec3(0.6, 0.8, 0.0), ..default() })
        .add_systems(Startup, (build_arena, build_ship))
        .add_systems(Update, (steer, fire, break_boulders))
        .run();
}

fn build_arena(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.insert_resource(Blast(assets.load("blast.toml")));
    commands.spawn((Camera3d::default(), Hdr, Transform::from_xyz(0.0, 15.0, 19.0).looking_at(Vec3::Z, Vec3::Y)));
    commands.spawn((
        DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(1.0, -1.0, -0.4), Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(90.0, 90.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.3, 0.33, 0.38))),
        ParticleCollider(ColliderShape::Ground),
    ));

    let shape = Sphere::new(BOULDER_RADIUS);
    let look = (Mesh3d(meshes.add(shape)), MeshMaterial3d(materials.add(Color::srgb(0.56, 0.49, 0.41))));
    for number in 0..BOULDERS {
        let place = Transform::from_translation(boulder_place(number));
        commands.spawn((Boulder, look.clone(), place, ParticleCollider(ColliderShape::Sphere(shape))));
    }
}

fn build_ship(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let hull = Mesh::from(Cone::new(0.45, 1.3)).rotated_by(Quat::from_rotation_x(-90_f32.to_radians()));
    let gun = Gun { reload: Timer::from_seconds(0.15, TimerMode::Once) };
    commands.spawn((
        Ship::default(),
        Mesh3d(meshes.add(hull)),
        MeshMaterial3d(materials.add(Color::srgb(0.9, 0.9, 0.95))),
        Transform::from_xyz(0.0, BOULDER_RADIUS, 0.0),
        children![
            (
                ParticleEffect(assets.load("exhaust.toml")),
                EffectParameters::default(),
                Transform::from_xyz(0.0, 0.0, 0.7)
            ),
            (ParticleEffect(assets.load("gun.toml")), gun, Transform::from_xyz(0.0, 0.0, -0.7)),
        ],
    ));
}

/// Turns by the golden angle keep them apart.
fn boulder_place(number: u32) -> Vec3 {
    let distance = 5.0 + (number % 5) as f32;
    Quat::from_rotation_y(2.4 * number as f32) * vec3(0.0, BOULDER_RADIUS, -distance)
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut ship: Single<(&mut Ship, &mut Transform)>,
    mut exhaust: Single<&mut EffectParameters>,
) {
    let (ship, place) = &mut *ship;
    let held = |key| f32::from(keys.pressed(key));
    let (thrust, seconds) = (held(KeyCode::ArrowUp), time.delta_secs());
    place.rotate_y(3.0 * (held(KeyCode::ArrowLeft) - held(KeyCode::ArrowRight)) * seconds);
    let acceleration = place.forward() * 12.0 * thrust - 1.5 * ship.velocity;
    ship.velocity += acceleration * seconds;
    let on_the_ground = (place.translation + ship.velocity * seconds).with_y(0.0);
    place.translation = on_the_ground.clamp_length_max(ARENA_RADIUS).with_y(BOULDER_RADIUS);
    exhaust.set("thrust", thrust);
}

fn fire(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut gun: Single<(Entity, &mut Gun)>,
    mut bursts: MessageWriter<Burst>,
) {
    let (entity, gun) = &mut *gun;
    if gun.reload.tick(time.delta()).is_finished() && keys.pressed(KeyCode::Space) {
        gun.reload.reset();
        bursts.write(Burst::new(*entity, "bolts", 1));
    }
}

fn break_boulders(
    mut commands: Commands,
    blast: Res<Blast>,
    mut impacts: MessageReader<ParticleEvent>,
    mut boulders: Query<(Entity, &mut Transform), With<Boulder>>,
    mut window: Single<&mut Window>,
    mut score: Local<u32>,
) {
    for impact in impacts.read() {
        let was_hit = |place: &Transform| place.translation.distance(impact.position) < 1.5 * BOULDER_RADIUS;
        let Some((boulder, mut place)) = boulders.iter_mut().find(|(_, place)| was_hit(place)) else { continue };
        commands.spawn((ParticleEffect(blast.0.clone()), DespawnWhenFinished, *place));

        // Without the message, it would sweep particles along on its way to its new place.
        place.translation = boulder_place(BOULDERS + *score);
        commands.write_message(Teleport(boulder));
        *score += 1;
        window.title = format!("Score: {}", *score);
    }
}
