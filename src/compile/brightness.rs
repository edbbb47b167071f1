//! A bound on the light that a stack of one pool's particles can give, under a light of 1.
//!
//! Tiles stop once so little gets through that even this could not show. The number of layers before that grows only
//! as the bound's logarithm, so a loose bound is enough, and a few sparks in thick smoke cost little.

use super::{pool::PoolMember, traits::Traits};
use crate::scene::Blend;

/// The largest half float, at which shaders cap each pixel of a particle.
pub(crate) const BRIGHTEST: f32 = 65504.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Brightness {
    /// Those that hide as much as they give are no brighter together than the brightest is.
    covering: f32,
    /// The others add up.
    added_by_one: f32,
    added_by_all: f32,
}

impl Brightness {
    pub(super) fn of(members: &[PoolMember]) -> Self {
        let mut bound = Self { covering: 1.0, ..Self::default() };
        for member in members {
            let known = brightest_color(member);
            if let Some(color) = known.filter(|_| member.emitter.blend == Blend::Alpha && !member.emitter.premultiplied)
            {
                bound.covering = bound.covering.max(color);
                continue;
            }
            let layers = member.emitter.meshes.iter().map(|source| source.mesh().triangle_count()).max().unwrap_or(1);
            let added = known.unwrap_or(BRIGHTEST) * layers as f32;
            bound.added_by_one = bound.added_by_one.max(added);
            bound.added_by_all += added * member.weight() as f32;
        }
        bound
    }

    /// For the particles that its scenes give it.
    pub fn as_authored(self) -> f32 {
        self.covering + self.added_by_all
    }

    /// For so many, of whatever kinds code may choose.
    pub fn of_any(self, particles: u64) -> f32 {
        self.covering + self.added_by_one * particles as f32
    }
}

/// `None` if it glows, or comes from a parent, a parameter or a program.
fn brightest_color(PoolMember { emitter, traits, .. }: &PoolMember) -> Option<f32> {
    if traits.intersects(Traits::TINTED | Traits::DETAILED | Traits::DIRECTED) {
        return None;
    }
    let trail_colors = emitter.trail.iter().flat_map(|trail| &trail.color);
    let along_trail = trail_colors.map(|color| color.0.max_element()).fold(1.0, f32::max);
    Some(emitter.color.largest(|color| color.0.max_element()) * along_trail * (1.0 + emitter.emission))
}
