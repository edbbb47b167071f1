//! Bevy has any number of render layers, and pavesa has 32. So each layer that an effect is in takes the next bit.

use bevy::{camera::visibility::RenderLayers, prelude::*};

#[derive(Resource, Default)]
pub(super) struct LayerBits(Vec<usize>);

impl LayerBits {
    pub fn of_effect(&mut self, layers: &RenderLayers) -> u32 {
        for layer in layers.iter() {
            if !self.0.contains(&layer) {
                self.0.push(layer);
            }
        }
        if self.0.len() > u32::BITS as usize {
            error_once!("particle effects are in over 32 render layers, and those in the later ones are not drawn");
        }
        self.of_camera(layers)
    }

    pub fn of_camera(&self, layers: &RenderLayers) -> u32 {
        let bit_of = |layer| self.0.iter().take(u32::BITS as usize).position(|&known| known == layer);
        layers.iter().filter_map(bit_of).map(|bit| 1 << bit).sum()
    }
}
