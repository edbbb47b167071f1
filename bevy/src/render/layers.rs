//! Bevy has any number of render layers, and pavesa has 32. So each layer that an effect is in takes a free bit.

use bevy::{camera::visibility::RenderLayers, prelude::*};

#[derive(Resource, Default)]
pub(super) struct LayerBits(Vec<usize>);

impl LayerBits {
    /// `in_use` gives the bits of all the effects that can still show.
    pub fn of_effect(&mut self, layers: &RenderLayers, in_use: impl Fn() -> u32) -> u32 {
        for layer in layers.iter() {
            if self.0.contains(&layer) {
                continue;
            }
            if self.0.len() < u32::BITS as usize {
                self.0.push(layer);
                continue;
            }
            let first_free = (in_use() | self.of_camera(layers)).trailing_ones();
            match self.0.get_mut(first_free as usize) {
                Some(unused) => *unused = layer,
                None => error_once!("particle effects are in over 32 render layers, and the later ones are not drawn"),
            }
        }
        self.of_camera(layers)
    }

    pub fn of_camera(&self, layers: &RenderLayers) -> u32 {
        let bit_of = |layer| self.0.iter().position(|&known| known == layer);
        layers.iter().filter_map(bit_of).map(|bit| 1 << bit).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_takes_the_bit_of_one_that_no_effect_is_in() {
        let mut bits = LayerBits::default();
        assert_eq!(bits.of_effect(&(0..32).collect(), || 0), u32::MAX);
        assert_eq!(bits.of_effect(&RenderLayers::layer(40), || u32::MAX), 0);
        assert_eq!(bits.of_effect(&[40, 41].into_iter().collect(), || 0b101), 0b1010);
        assert_eq!(bits.of_camera(&[0, 1, 41].into_iter().collect()), 0b1001);
    }
}
