//! Liquids and glass that refract. They come after all that is opaque, and work on the screen.
//!
//! ```text
//! liquid    each pixel's nearest drop, smoothed, and the thickness behind it       liquid.rs
//! glass     each pixel's nearest and farthest pane                                 glass.rs
//! depths    the nearest of those surfaces, or just under a liquid's foam
//! behind    the translucent particles that lie behind it
//! look      through the surfaces, at the picture so far
//! write     that colour and that depth
//! ```
//!
//! The translucent pools are then drawn as usual, and the depth keeps out what has been drawn already.

mod glass;
mod liquid;

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

#[cfg(test)]
pub(crate) use self::liquid::CELL_PIXELS;
use self::{glass::Glass, liquid::LiquidSurface};
use super::{
    inputs::PoolInputs,
    lists::ViewLists,
    needed::Needed,
    scene_color::SceneColor,
    stages::{PoolPasses, TargetKey},
};
use crate::{
    compile::features::{Blending, Medium},
    gpu::{
        Gpu,
        factory::Factory,
        flags::ShaderFlags,
        pass_builder::{Dispatch, DrawPipeline},
        passes::DepthAccess,
        targets::{TargetFormats, Targets},
        workgroups::pixel_each,
    },
};

const FILE: &str = "render/surfaces/refract";

pub(super) struct Surfaces {
    /// The pools that it draws.
    pools: Vec<usize>,
    liquid: Option<LiquidSurface>,
    glass: Option<Glass>,
    find_depths: Dispatch,
    /// Each with the index of its pool.
    behind: Vec<(usize, PoolPasses)>,
    scene_color: SceneColor,
    look: Dispatch,
    write: DrawPipeline,
    one_texel: wgpu::TextureView,
}

impl Surfaces {
    /// `None` if there are none, or if the picture cannot be read. `passes_of` builds a translucent pool's passes.
    pub fn new(
        lists: &ViewLists,
        factory: &Factory,
        formats: &TargetFormats,
        key: &TargetKey,
        passes_of: impl Fn(PoolInputs) -> PoolPasses,
    ) -> Option<Self> {
        let picture = key.readable_color.as_ref()?;
        let with_depth = |inputs| PoolInputs { scene_depth: key.readable_depth().cloned(), motion: None, ..inputs };
        let (pools, all): (Vec<usize>, Vec<PoolInputs>) =
            lists.inputs(factory).map(with_depth).enumerate().filter(|(_, it)| it.features().has_surface()).unzip();
        let (of_glass, of_liquid): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.features().medium == Medium::Glass);
        let liquid = LiquidSurface::new(&of_liquid, key.size);
        let glass = Glass::new(&of_glass, key.size);

        let texture = |label, format| factory.scratch_texture(label, key.size, format, TextureUsages::STORAGE_BINDING);
        let depths = texture("surfaces' depths", TextureFormat::R32Float);
        let refracted = texture("refracted picture", TextureFormat::Rgba16Float);
        let scene_color = SceneColor::new(picture, formats);
        let pass = scene_color
            .bind(all.first()?.pool_pass())
            .flags(ShaderFlags::COMPOSITING | ShaderFlags::MATERIALS | ShaderFlags::LIGHTING)
            .flags(ShaderFlags::LIQUID_SURFACES.when(liquid.is_some()))
            .bind("liquid_distances", liquid.as_ref().map(|it| &it.distances))
            .bind("liquid_cells", liquid.as_ref().map(|it| &it.cells))
            .flags(ShaderFlags::GLASS.when(glass.is_some()))
            .bind("panes", glass.as_ref().map(|it| &it.panes))
            .bind("depth_output", &depths)
            .bind("refracted_output", &refracted);
        let workgroups = pixel_each(key.size);
        let write = factory
            .pass()
            .flags(ShaderFlags::HAS_DEPTH.when(formats.depth.is_some()))
            .bind("surface_depths", &depths)
            .bind("refracted", &refracted)
            .draw_pipeline(FILE, ["cover_surfaces", "write_surfaces"], formats.render_state(true));

        let behind = lists.inputs(factory).enumerate().filter(|(_, inputs)| shows_through(inputs));
        let behind =
            behind.map(|(index, it)| (index, passes_of(PoolInputs { surface_depths: Some(depths.clone()), ..it })));
        Some(Self {
            pools,
            find_depths: pass.clone().dispatch(FILE, "find_depths", workgroups),
            behind: behind.collect(),
            scene_color,
            look: pass.bind("surface_depths", &depths).dispatch(FILE, "look_through", workgroups),
            write,
            one_texel: factory.texture("no surfaces", UVec2::ONE, TextureFormat::R32Float, TextureUsages::empty()),
            liquid,
            glass,
        })
    }

    /// For a pool's ordinary passes.
    pub fn for_the_second_round<'a>(&self, inputs: PoolInputs<'a>) -> PoolInputs<'a> {
        PoolInputs { surface_depths: shows_through(&inputs).then(|| self.one_texel.clone()), ..inputs }
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets, needed: &Needed) {
        if !self.pools.iter().any(|&pool| needed.pools[pool]) {
            return;
        }
        if let Some(liquid) = &self.liquid {
            liquid.record(gpu, encoder);
        }
        if let Some(glass) = &self.glass {
            glass.record(gpu, encoder);
        }
        self.find_depths.record(&mut gpu.compute_pass(encoder, "surfaces"));
        for (_, pool) in self.behind.iter().filter(|(index, _)| needed.pools[*index]) {
            pool.record(gpu, encoder, targets);
        }
        self.scene_color.update(encoder, targets);
        self.look.record(&mut gpu.compute_pass(encoder, "surfaces"));
        let mut pass = targets.pass(gpu, encoder, "surfaces", DepthAccess::Write);
        self.write.bind(&mut pass);
        pass.draw(0..3, 0..1);
    }
}

fn shows_through(inputs: &PoolInputs) -> bool {
    inputs.features().is_in_the_air() && inputs.features().blending != Blending::Distorting
}
