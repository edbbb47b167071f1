//! Bevy's lights, fog and meshes.

use bevy::{
    camera::Hdr,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use bevy_pavesa::prelude::*;

use crate::game::*;

const GREY_CUBE: &str = "[[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 900\nspeed = 0\nsize = 1\nmesh = 'cube'
    orientation = 'fixed'\nshading = 'lit'\ncolor = [0.5, 0.5, 0.5]";

#[test]
fn a_lit_particle_matches_a_matte_mesh_under_each_of_bevys_lights_and_its_fog() {
    let mut game = Game::new();
    let camera = game.add_camera(Hdr);
    let base_color = Color::linear_rgb(0.5, 0.5, 0.5);
    let matte = StandardMaterial { base_color, perceptual_roughness: 0.6, reflectance: 0.0, ..default() };
    game.add_mesh(Cuboid::from_length(1.0), matte, Transform::from_xyz(-1.0, 0.0, -0.5));
    game.play(GREY_CUBE, Transform::from_xyz(1.0, 0.0, -0.5));
    let both_agree = |game: &mut Game, case: &str| {
        let picture = game.look();
        let (mesh, particle) = (picture.at(-0.95, 0.0), picture.at(0.95, 0.0));
        println!("{case}: {mesh:?} and {particle:?}");
        assert_color(particle, mesh, 9);
        mesh
    };

    game.app.insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });
    assert!(both_agree(&mut game, "ambient")[0] > 80);
    game.app.insert_resource(GlobalAmbientLight::NONE);
    let ahead = Transform::from_xyz(0.0, 0.0, 3.0);
    let color = Color::linear_rgb(1.0, 0.5, 0.1);

    let light = game.world().spawn((PointLight { color, intensity: 4e5, ..default() }, ahead)).id();
    assert!(both_agree(&mut game, "point")[0] > 120);
    game.world().despawn(light);

    let spot = SpotLight { color, intensity: 4e5, inner_angle: 0.1, outer_angle: 0.5, ..default() };
    let light = game.world().spawn((spot, ahead)).id();
    assert!(both_agree(&mut game, "spot")[0] > 80);
    game.world().despawn(light);

    let sun = DirectionalLight { color, illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    game.world().spawn((sun, Transform::default().looking_to(vec3(0.0, -1.0, -1.0), Vec3::Y)));
    assert!(both_agree(&mut game, "sun")[0] > 150);

    // It is above the picture, and shades both.
    game.add_mesh(Cuboid::new(6.0, 0.1, 3.0), default(), Transform::from_xyz(0.0, 4.0, 4.0));
    assert!(both_agree(&mut game, "shadow")[0] < 10);

    let falloff = FogFalloff::Exponential { density: 0.1 };
    game.insert(camera, DistanceFog { color: Color::linear_rgb(0.0, 0.0, 1.0), falloff, ..default() });
    assert!(both_agree(&mut game, "fog")[2] > 150);
}

#[test]
fn particles_land_on_bevys_depth_and_on_a_collider_and_drift_in_the_wind() {
    let mut game = Game::new();
    game.add_camera(());
    let thrown =
        "[[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 900\nsize = 0.4\ncolor = [1, 0, 0]\nspread = 0\nspeed = 2";
    game.add_mesh(Rectangle::new(2.0, 9.0), unlit(Color::BLACK), Transform::from_xyz(-2.0, 0.0, 0.0));
    game.world().spawn((ParticleCollider(ColliderShape::Ground), Transform::from_xyz(0.0, -2.0, 0.0)));
    let stop = "restitution = 0\nfriction = 1";
    let into_the_wall = format!("{thrown}\ndirection = [0, 0, -1]\n[[collider]]\ntype = 'depth'\n{stop}");
    game.play(&into_the_wall, Transform::from_xyz(-2.0, 1.0, 1.0));
    game.play(&format!("{thrown}\ndirection = [0, -1, 0]\n[[collider]]\ntype = 'host'\n{stop}"), ());
    game.play(&format!("{SQUARE}[[force]]\ntype = 'host_wind'\ncoefficient = 50").replace("local", "world"), ());
    game.world().resource_mut::<ParticleSettings>().wind = Vec3::X;
    game.run(20);

    let picture = game.look();
    assert_eq!([picture.at(-2.0, 1.0), picture.at(0.0, -1.9), picture.at(2.0, 0.0)], [RED; 3]);
}

#[test]
fn particles_are_born_on_a_skinned_mesh_as_it_is_bent() {
    let mut game = Game::new();
    game.add_camera(());
    // Its two upper corners follow the second joint.
    let mut mesh = Mesh::from(Rectangle::new(2.0, 1.0));
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let joints = positions.iter().map(|position| [u16::from(position[1] > 0.0), 0, 0, 0]).collect();
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints));
    mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 4]);
    let joints = [(); 2].map(|()| game.world().spawn(Transform::default()).id());
    let inverse_bindposes = game.world().add_asset(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY; 2]));
    let body = (Mesh3d(game.world().add_asset(mesh)), SkinnedMesh { inverse_bindposes, joints: joints.to_vec() });
    let body = game.world().spawn(body).id();

    let text =
        "[[emitter]]\nrate = 30000\nlifetime = 0.2\nspeed = 0\nsize = 0.1\ncolor = [1, 0, 0]\nshape.type = 'host'";
    game.play(text, (EmitFromMesh(body), Transform::from_xyz(1.0, -2.0, 0.0)));
    game.run(4);
    let picture = game.look();
    assert_eq!([picture.at(-0.8, 0.3), picture.at(-0.8, 2.0), picture.at(1.3, 0.0)], [RED, BLACK, BLACK]);

    game.insert(joints[1], Transform::from_xyz(0.0, 2.0, 0.0));
    game.run(4);
    let picture = game.look();
    assert_eq!([picture.at(-0.8, 2.0), picture.at(0.8, -0.3), picture.at(0.0, -0.8)], [RED, RED, BLACK]);
    assert!((600..720).contains(&picture.red_pixels()), "{}", picture.red_pixels());
}
