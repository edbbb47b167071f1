//! One view's frame, pass by pass. Each `if let` is a stage that can be left out, and the picture is then drawn without it.
//!
//! ```text
//! light             shadows, point lights and the sky                            optional
//! for each pool, opaque ones first:
//!   cull            choose what is seen, and write the draw records              draw_list.rs
//!   draw            the indirect draws
//!   occlusion       draw what was wrongly held back                              optional
//!   composite       blend in the sparks that compute has added up                optional
//! surfaces          liquids and glass, before the translucent pools              optional
//! distortion        move the picture by what the last pool has drawn             optional
//! ```
//!
//! Nothing is created here, and nothing is read back. `stages.rs` decides which stages there are, and builds them.
//!
//! No pass is open between one stage and the next. So a stage that goes there may read or copy the depth and the
//! colour so far, and may begin a pass of its own over any attachments.

use super::{
    draw_list::Route,
    light::deferred::DeferredLight,
    needed::Needed,
    stages::{Destination, FramePasses, PoolPasses},
};
use crate::gpu::{
    Gpu,
    passes::{DepthAccess, resolve},
    targets::Targets,
};

impl FramePasses {
    /// The whole frame, in passes of its own. It goes pool by pool, because translucent particles need the opaque ones' depth.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, with_motion: &Targets, needed: &Needed) {
        let gpu = &self.factory.gpu;
        let targets = &Targets { motion: None, ..*with_motion };
        self.record_light(encoder, needed);
        let has_backdrop = self.backdrop.record(gpu, encoder, targets, needed);
        let (solid, in_the_air) = (0..self.solid_pools, self.solid_pools..self.pools.len());
        for pool in solid.filter(|&pool| needed.pools[pool]) {
            self.pools[pool].record_to_its_destination(gpu, encoder, with_motion);
        }
        if let Some(surfaces) = &self.surfaces {
            surfaces.record(gpu, encoder, targets, needed);
        }
        for pool in in_the_air.filter(|&pool| needed.pools[pool]) {
            self.pools[pool].record_to_its_destination(gpu, encoder, with_motion);
        }
        if let Some(resolved) = targets.resolved.filter(|_| has_backdrop || needed.pools.contains(&true)) {
            resolve(encoder, targets.color, resolved, wgpu::StoreOp::Store);
        }
    }

    /// For a host that draws in a pass of its own: all that comes before that pass.
    pub fn record_culling(&self, encoder: &mut wgpu::CommandEncoder, needed: &Needed) {
        let gpu = &self.factory.gpu;
        self.record_light(encoder, needed);
        for pool in self.pools_in_view(needed) {
            pool.reset(encoder);
        }
        let mut pass = gpu.compute_pass(encoder, "cull");
        for pool in self.pools_in_view(needed) {
            pool.cull(&mut pass);
        }
    }

    /// And what goes in it.
    pub fn record_draws(&self, pass: &mut wgpu::RenderPass, needed: &Needed) {
        self.backdrop.draw(pass);
        for pool in self.pools_in_view(needed) {
            pool.draw(pass);
        }
    }

    fn pools_in_view(&self, needed: &Needed) -> impl Iterator<Item = &PoolPasses> {
        self.pools.iter().zip(&needed.pools).filter(|(_, is_in_view)| **is_in_view).map(|(pool, _)| pool)
    }

    fn record_light(&self, encoder: &mut wgpu::CommandEncoder, needed: &Needed) {
        let gpu = &self.factory.gpu;
        if let Some(shadows) = self.shadows.as_ref().filter(|_| needed.light) {
            shadows.record(gpu, encoder);
        }
        if let Some(smoke) = self.smoke.as_ref().filter(|_| needed.light) {
            smoke.record(gpu, encoder);
        }
        if let Some(point_lights) = self.point_lights.as_ref().filter(|_| needed.light) {
            point_lights.record(gpu, encoder);
        }
    }
}

impl PoolPasses {
    fn record_to_its_destination(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, with_motion: &Targets) {
        let targets = &Targets { motion: None, ..*with_motion };
        match &self.destination {
            Destination::Targets => self.record(gpu, encoder, targets),
            Destination::WithMotion => self.record(gpu, encoder, with_motion),
            Destination::ColorAlone => self.record(gpu, encoder, &Targets { depth: None, ..*targets }),
            Destination::Offsets(distortion) => {
                distortion.clear(gpu, encoder);
                self.record(gpu, encoder, &Targets { color: &distortion.offsets, depth: None, ..*targets });
                distortion.move_picture(gpu, encoder, targets);
            }
            Destination::Nowhere | Destination::LeftOut => {}
        }
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        self.reset(encoder);
        self.cull(&mut gpu.compute_pass(encoder, "cull"));
        if let Some(deferred) = &self.deferred_light {
            self.draw_and_then_light(gpu, encoder, targets, deferred);
            return;
        }
        self.draw(&mut targets.pass(gpu, encoder, "draw", self.depth_access));
        self.draw_uncovered(gpu, encoder, targets);
        if let Some(compute) = &self.compute_raster {
            compute.after_draws(gpu, encoder, targets);
        }
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        for list in &self.lists {
            list.reset(encoder);
        }
        if let Some(compute) = &self.compute_raster {
            compute.reset(encoder);
        }
    }

    /// Each dispatch sees the last one's writes: wgpu puts the barriers in.
    pub fn cull(&self, pass: &mut wgpu::ComputePass) {
        if let Some(build_pyramid) = &self.pyramid_for_cull {
            build_pyramid.record(pass);
        }
        if let Some(compute) = &self.compute_raster {
            compute.before_cull(pass);
        }
        for list in &self.lists {
            list.cull(pass);
        }
        if let Some(compute) = &self.compute_raster {
            compute.after_cull(pass);
        }
        for list in &self.lists {
            list.write_records(pass);
        }
        if let Some(compute) = &self.compute_raster {
            compute.after_records(pass);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        // Opaque splats go in first, so that they are part of the depth for all that follows.
        if let Some(compute) = &self.compute_raster {
            compute.before_draws(pass);
        }
        self.draw_lists(pass, Route::Early);
    }

    fn draw_lists(&self, pass: &mut wgpu::RenderPass, route: Route) {
        for list in &self.lists {
            list.draw(pass, route);
        }
    }

    fn draw_and_then_light(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        deferred: &DeferredLight,
    ) {
        if let Some(compute) = &self.compute_raster {
            compute.before_draws(&mut targets.pass(gpu, encoder, "draw", DepthAccess::Write));
        }
        let surfaces = Targets { color: &deferred.surfaces, ..*targets };
        deferred.clear(gpu, encoder);
        self.draw_lists(&mut surfaces.pass(gpu, encoder, "draw", DepthAccess::Write), Route::Early);
        self.draw_uncovered(gpu, encoder, &surfaces);
        deferred.light.record(gpu, encoder, targets);
    }

    /// Occlusion culling tests what it held back against the depth so far, and draws what shows after all.
    fn draw_uncovered(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        let Some(occlusion) = &self.occlusion else { return };
        occlusion.record(&mut gpu.compute_pass(encoder, "occlusion"));
        self.draw_lists(&mut targets.pass(gpu, encoder, "draw", DepthAccess::Write), Route::Late);
    }
}
