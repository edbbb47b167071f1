//! What the tests share. The camera looks down -Z, and a metre at Z = 0 is ten pixels.

use std::time::Duration;

use bevy::{camera::RenderTarget, core_pipeline::tonemapping::Tonemapping, prelude::*, time::TimeUpdateStrategy};
use bevy_pavesa::{pavesa::Scene, prelude::*};
use image::RgbImage;

use crate::headless;

pub const SIZE: u32 = 64;
pub const BLACK: [u8; 3] = [0; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
/// One red square, a metre wide, that stays where its effect is.
pub const SQUARE: &str =
    "[[emitter]]\nbursts = [{ count = 1 }]\nlifetime = 900\nspeed = 0\nsize = 1\nspace = 'local'\ncolor = [1, 0, 0]\n";

pub struct Game {
    pub app: App,
    pub picture: Handle<Image>,
}

pub struct Picture(pub RgbImage);

impl Game {
    pub fn new() -> Self {
        Self::with_assets(AssetPlugin::default())
    }

    pub fn with_assets(assets: AssetPlugin) -> Self {
        let mut app = headless::app(assets, |_| {});
        let picture = headless::add_picture(app.world_mut(), UVec2::splat(SIZE));
        Self { app, picture }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Bevy's default 3D camera, but with no tone curve, and with whatever `more` replaces.
    pub fn add_camera(&mut self, more: impl Bundle) -> Entity {
        let distance = 0.05 * SIZE as f32 / (0.5 * PerspectiveProjection::default().fov).tan();
        let target = RenderTarget::from(self.picture.clone());
        let camera = (Camera3d::default(), Tonemapping::None, target, Transform::from_xyz(0.0, 0.0, distance));
        self.world().spawn(camera).insert(more).id()
    }

    /// It returns once the effect has started.
    pub fn play(&mut self, text: &str, more: impl Bundle) -> Entity {
        let scene = Scene::from_toml(text, "test").unwrap().scene;
        let effect = self.world().add_asset(scene);
        let entity = self.world().spawn((ParticleEffect(effect), more)).id();
        headless::wait_for_effects(&mut self.app);
        entity
    }

    pub fn add_mesh(&mut self, mesh: impl Into<Mesh>, material: StandardMaterial, place: Transform) -> Entity {
        let parts = (
            Mesh3d(self.world().add_asset(mesh)),
            MeshMaterial3d::<StandardMaterial>(self.world().add_asset(material)),
        );
        self.world().spawn((parts, place)).id()
    }

    pub fn insert(&mut self, entity: Entity, components: impl Bundle) {
        self.world().entity_mut(entity).insert(components);
    }

    /// In frames of a tenth of a second. Time stands still between calls.
    pub fn run(&mut self, frames: u32) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
        (0..frames).for_each(|_| self.app.update());
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    }

    pub fn look(&mut self) -> Picture {
        // Bevy's meshes take some frames to show.
        (0..3).for_each(|_| self.app.update());
        Picture(headless::read(&mut self.app, &self.picture))
    }

    /// For a view that is new, and so builds its pipelines in the background.
    pub fn look_until(&mut self, is_right: impl Fn(&Picture) -> bool) -> Picture {
        let picture = self.picture.clone();
        headless::wait_until(&mut self.app, |app| is_right(&Picture(headless::read(app, &picture))));
        self.look()
    }
}

impl Picture {
    /// At this point of the plane Z = 0.
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let middle = 0.5 * SIZE as f32;
        self.0.get_pixel((middle + 10.0 * x) as u32, (middle - 10.0 * y) as u32).0
    }

    /// How many pixels are mostly red.
    pub fn red_pixels(&self) -> usize {
        self.0.pixels().filter(|pixel| pixel[0] > 187 && pixel[1] < 100).count()
    }
}

pub fn unlit(color: Color) -> StandardMaterial {
    StandardMaterial { base_color: color, unlit: true, ..default() }
}

#[track_caller]
pub fn assert_color(found: [u8; 3], expected: [u8; 3], tolerance: u8) {
    let is_near = found.iter().zip(expected).all(|(one, other)| one.abs_diff(other) <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}
