//! Which parts of a frame a view can leave out, to judge by the bounds and layers of the playing effects.

use glam::Vec3;

use super::camera::Frustum;
use crate::{
    compile::{library::EffectLibrary, traits::Traits},
    storage::rows::Playing,
};

#[derive(Default)]
pub(super) struct Needed {
    /// For each pool, whether any effect that may be in view has particles in it.
    pub pools: Vec<bool>,
    /// Whether anything that is drawn is lit.
    pub light: bool,
    /// Whether any point light but the host's may reach into view.
    pub own_lights: bool,
}

impl Needed {
    /// `frustum` is measured from `anchor`.
    pub fn new(library: &EffectLibrary, playing: &Playing, layers: u32, frustum: &Frustum, anchor: Vec3) -> Self {
        let mut is_seen = vec![false; library.effects.len()];
        for (effect, presence) in &playing.effects {
            if !is_seen[*effect] && presence.layers & layers != 0 {
                is_seen[*effect] = !library.is_dynamic || frustum.touches(presence.bounds - anchor.extend(0.0));
            }
        }
        let mut pools = vec![false; library.pools.len()];
        for (used, _) in library.pools_used.iter().zip(is_seen).filter(|(_, is_seen)| *is_seen) {
            for &pool in used.iter().flatten() {
                pools[pool] = true;
            }
        }
        let seen = library.pools.iter().zip(&pools).filter(|(_, is_seen)| **is_seen);
        let traits: Traits = seen.map(|(pool, _)| pool.features.traits).collect();
        let own_lights = traits.contains(Traits::SHINES) || !library.main_scene().light.point.is_empty();
        Self { pools, light: traits.contains(Traits::LIT), own_lights }
    }
}
