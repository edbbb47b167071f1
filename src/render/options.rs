//! The choices that a host has about how a view is drawn.

use crate::gpu::flags::ShaderFlags;

/// How [`ParticleSystem::draw`](crate::ParticleSystem::draw) goes about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawOptions {
    /// Whether compute may draw what it is better at.
    pub raster: Raster,
    /// Whether to skip particles that are hidden.
    pub occlusion_culling: bool,
    /// Whether deep stacks may work out each large sprite once for every 2 by 2 pixels. It suits soft ones, such as smoke.
    /// Small particles, the order and the outlines of what is in front stay exact.
    pub half_resolution: bool,
    /// Colours that show how each particle is drawn.
    pub false_color: Option<FalseColor>,
}

impl Default for DrawOptions {
    fn default() -> Self {
        Self { raster: Raster::Auto, occlusion_culling: true, half_resolution: false, false_color: None }
    }
}

/// Who turns particles into pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// Compute takes particles that are small or thin, and deep stacks of translucent ones.
    Auto,
    /// Every particle goes through the indirect draws.
    Hardware,
    /// Compute takes all that it can, even where it is slower. It is for tests.
    Compute,
}

/// What a particle's colour shows, in place of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FalseColor {
    /// Its mesh: see [`DrawRecord::mesh_number`](crate::DrawRecord::mesh_number).
    Mesh,
    /// Its level of detail, where 0 is the full mesh.
    Level,
    /// Who draws it: 0 is the indirect draws, 1 is compute, and 2 is occlusion culling's second round of draws.
    Path,
}

impl FalseColor {
    /// The sRGB colour of each number, and then round again.
    pub const PALETTE: [u32; 8] = [0xf05050, 0x50c860, 0x5090ff, 0xf0c030, 0xc070f0, 0x40d0d0, 0xff9040, 0xe0e0e0];

    pub(super) fn shader_flags(self) -> ShaderFlags {
        let by = match self {
            Self::Mesh => ShaderFlags::BY_MESH,
            Self::Level => ShaderFlags::BY_LEVEL,
            Self::Path => ShaderFlags::BY_PATH,
        };
        ShaderFlags::FALSE_COLOR | by
    }
}

/// Leaves out a share of the particles that are far from a view's camera. Each fades in its turn, so none pops.
///
/// Scenery and ribbons are always drawn whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thinning {
    /// Within this many metres, all are drawn.
    pub start: f32,
    /// From there, the share falls evenly until this distance.
    pub end: f32,
    /// The share that is drawn beyond that, from 0 to 1.
    pub least: f32,
}
