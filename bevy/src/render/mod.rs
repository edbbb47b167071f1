//! The render world's half. It has the one `ParticleSystem`, so all effects sort and light together.
//!
//! ```text
//! extract    what has changed in the main world                    extract.rs, colliders.rs, skinning.rs
//! prepare    loads assets, and starts, moves and ends effects      assets.rs, players.rs
//! draw       for each camera; the first one also simulates         draw.rs, environment.rs
//! ```

mod assets;
mod colliders;
mod draw;
mod environment;
mod extract;
mod layers;
mod players;
mod skinning;

use std::collections::HashSet;

use bevy::{
    core_pipeline::{
        Core2d, Core2dSystems, Core3d, Core3dSystems,
        core_2d::main_transparent_pass_2d,
        core_3d::{main_opaque_pass_3d, main_transparent_pass_3d},
        schedule::camera_driver,
    },
    pbr::main_transmissive_pass_3d,
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        renderer::{RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue},
    },
};
use pavesa::{ParticleSystem, Scene};

use self::{assets::LoadedEffects, layers::LayerBits, players::Players};
use crate::feedback::Feedback;

#[derive(Resource)]
struct Runtime {
    system: ParticleSystem,
    /// Of virtual time, in this frame.
    seconds: f32,
    is_simulated: bool,
    /// How many frames it has been through.
    frames: u64,
    /// So that a mistake that is made in every frame is logged once.
    logged: HashSet<String>,
}

impl Runtime {
    fn log<T>(&mut self, outcome: Result<T, impl ToString>) -> Option<T> {
        let message = match outcome {
            Ok(value) => return Some(value),
            Err(error) => error.to_string(),
        };
        if self.is_news(message.clone()) {
            error!("{message}");
        }
        None
    }

    fn is_news(&mut self, message: String) -> bool {
        const MOST_KEPT: usize = 256;

        if self.logged.len() == MOST_KEPT {
            self.logged.clear();
        }
        self.logged.insert(message)
    }
}

pub(crate) fn build(app: &mut App) {
    let feedback = app.world().resource::<Feedback>().clone();
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let extract = (
        extract::extract_assets,
        extract::extract_effects,
        extract::extract_cameras,
        colliders::extract_colliders,
        skinning::extract_meshes,
    );
    let prepare = (assets::load_assets, players::update_players, skinning::prepare_meshes, draw::watch_cameras);
    let draw_3d = draw::draw_particles
        .after(main_opaque_pass_3d)
        .before(main_transmissive_pass_3d)
        .before(main_transparent_pass_3d);
    // Sprites are transparent, and a background would hide all that came before it.
    let draw_2d = draw::draw_particles.after(main_transparent_pass_2d);
    let is_running = || resource_exists::<Runtime>;
    render_app
        .insert_resource(feedback)
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, extract.chain().run_if(is_running()))
        .add_systems(Render, prepare.chain().in_set(RenderSystems::PrepareResources).run_if(is_running()))
        .add_systems(Core3d, draw_3d.in_set(Core3dSystems::MainPass).run_if(is_running()))
        .add_systems(Core2d, draw_2d.in_set(Core2dSystems::MainPass).run_if(is_running()))
        .add_systems(
            RenderGraph,
            draw::finish_frame.after(camera_driver).in_set(RenderGraphSystems::Render).run_if(is_running()),
        );
}

/// It runs again if the device is lost, and all effects then start afresh.
fn start(mut commands: Commands, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    commands.remove_resource::<Runtime>();
    let system = match ParticleSystem::new(device.wgpu_device(), &queue, &Scene::default()) {
        Ok(system) => system,
        Err(error) => return error!("no particles can be played: {error}"),
    };
    commands.insert_resource(Runtime { system, seconds: 0.0, is_simulated: false, frames: 0, logged: HashSet::new() });
    commands.insert_resource(LoadedEffects::default());
    commands.insert_resource(Players::default());
    commands.insert_resource(LayerBits::default());
    commands.insert_resource(draw::Views::default());
    commands.insert_resource(skinning::Skinning::new(device.wgpu_device()));
}
