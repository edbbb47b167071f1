#![doc = include_str!("../README.md")]
#![warn(missing_debug_implementations, missing_docs)]

mod asset;
mod components;
mod convert;
mod feedback;
mod messages;
mod render;

use bevy::prelude::*;
pub use pavesa;

pub use self::{
    asset::EffectAsset,
    components::{
        ColliderShape, CollisionCamera, DespawnWhenFinished, EffectParameters, EffectPlaying, EffectSpeed, EffectTint,
        EmitFromMesh, ParameterValue, ParticleCollider, ParticleEffect, ParticleSettings, ParticleView,
    },
    messages::{Burst, Clear, ParticleEvent, Restart, Teleport},
};

/// All that a game needs to name.
pub mod prelude {
    pub use pavesa::{Thinning, scene::EventKind};

    pub use crate::{
        Burst, Clear, ColliderShape, CollisionCamera, DespawnWhenFinished, EffectAsset, EffectParameters,
        EffectPlaying, EffectSpeed, EffectTint, EmitFromMesh, ParticleCollider, ParticleEffect, ParticleEvent,
        ParticleSettings, ParticleView, PavesaPlugin, Restart, Teleport,
    };
}

/// Plays every [`ParticleEffect`], and draws it for every camera. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PavesaPlugin;

impl Plugin for PavesaPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<EffectAsset>()
            .register_asset_loader(asset::EffectLoader)
            .init_resource::<ParticleSettings>()
            .init_resource::<feedback::Feedback>()
            .add_message::<Burst>()
            .add_message::<Clear>()
            .add_message::<Restart>()
            .add_message::<Teleport>()
            .add_message::<ParticleEvent>()
            .add_systems(PreUpdate, (feedback::deliver, despawn_failures))
            .add_systems(PostUpdate, let_shaders_read_depth);
        render::build(app);
    }
}

/// They would wait for ever.
fn despawn_failures(
    waiting: Query<(Entity, &ParticleEffect, Has<EffectPlaying>), With<DespawnWhenFinished>>,
    (server, assets): (Res<AssetServer>, Res<Assets<EffectAsset>>),
    mut commands: Commands,
) {
    for (entity, ParticleEffect(asset), is_playing) in &waiting {
        if !is_playing && !assets.contains(asset) && server.load_state(asset).is_failed() {
            commands.entity(entity).despawn();
        }
    }
}

/// Soft edges, decals, collisions and drawing in compute all need that.
fn let_shaders_read_depth(mut cameras: Query<&mut Camera3d, Changed<Camera3d>>) {
    use pavesa::wgpu::TextureUsages;

    for mut camera in &mut cameras {
        let usages = TextureUsages::from(camera.depth_texture_usages);
        if !usages.contains(TextureUsages::TEXTURE_BINDING) {
            camera.depth_texture_usages = (usages | TextureUsages::TEXTURE_BINDING).into();
        }
    }
}
