//! Begins compute and render passes. Each writes its start and end to the timer, if there is one.

use super::{Gpu, pipelines::locked};

/// How a render pass treats its depth attachment.
#[derive(Clone, Copy)]
pub(crate) enum DepthAccess {
    Clear(f32),
    Write,
    /// It is only tested, so the pass's shaders may read it too.
    Read,
}

impl Gpu {
    /// The queries for one pass: the set, and the first of two.
    fn timestamps(&self, label: &'static str) -> Option<(wgpu::QuerySet, u32)> {
        locked(&self.timer).as_ref()?.claim(label)
    }

    pub fn compute_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        label: &'static str,
    ) -> wgpu::ComputePass<'a> {
        let timestamps = self.timestamps(label);
        let timestamp_writes = timestamps.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
    }

    pub fn render_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        label: &'static str,
        colors: &[(&wgpu::TextureView, wgpu::LoadOp<wgpu::Color>)],
        depth: Option<(&wgpu::TextureView, DepthAccess)>,
    ) -> wgpu::RenderPass<'a> {
        let timestamps = self.timestamps(label);
        let timestamp_writes = timestamps.as_ref().map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        });
        let color_attachments: Vec<_> = colors.iter().map(|&(view, load)| Some(color_attachment(view, load))).collect();
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &color_attachments,
            depth_stencil_attachment: depth.map(|(view, access)| depth_attachment(view, access)),
            timestamp_writes,
            ..Default::default()
        })
    }
}

/// Averages each pixel's samples into `target`.
pub(crate) fn resolve(
    encoder: &mut wgpu::CommandEncoder,
    samples: &wgpu::TextureView,
    target: &wgpu::TextureView,
    store: wgpu::StoreOp,
) {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store };
    let attachment =
        wgpu::RenderPassColorAttachment { view: samples, depth_slice: None, resolve_target: Some(target), ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("resolve"),
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
}

fn color_attachment(view: &wgpu::TextureView, load: wgpu::LoadOp<wgpu::Color>) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

fn depth_attachment(view: &wgpu::TextureView, access: DepthAccess) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let load = match access {
        DepthAccess::Clear(depth) => Some(wgpu::LoadOp::Clear(depth)),
        DepthAccess::Write => Some(wgpu::LoadOp::Load),
        DepthAccess::Read => None,
    };
    let depth_ops = load.map(|load| wgpu::Operations { load, store: wgpu::StoreOp::Store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
