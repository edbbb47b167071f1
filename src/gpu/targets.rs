//! What the host draws into.

use glam::UVec2;

use super::{Gpu, flags::ShaderFlags, pass_builder::PassBuilder, passes::DepthAccess, render_state::RenderState};

/// The formats of the pass or the textures that a [`View`](crate::View) draws into.
///
/// Start from [`new`](Self::new), and set the fields that differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TargetFormats {
    /// Any format that can be blended. Particles are linear light, so a float or sRGB format is right.
    pub color: wgpu::TextureFormat,
    /// Without depth, opaque particles cover one another in no set order.
    pub depth: Option<wgpu::TextureFormat>,
    /// Whether depth is 1 at the near plane and falls with distance.
    pub reversed_depth: bool,
    /// Samples a pixel. Compute can draw with 1 or 4. With 4, it draws translucent particles only into a float format.
    pub sample_count: u32,
    /// Whether compute may read and write the colour texture, which saves a full-screen draw.
    ///
    /// It must then be `Rgba16Float` with `STORAGE_BINDING`, where [`supports_storage`](Self::supports_storage) holds.
    pub color_is_storage: bool,
}

impl TargetFormats {
    /// One sample a pixel, and depth that grows with distance.
    pub fn new(color: wgpu::TextureFormat, depth: Option<wgpu::TextureFormat>) -> Self {
        Self { color, depth, reversed_depth: false, sample_count: 1, color_is_storage: false }
    }

    /// Whether compute shaders on this device can both read and write an `Rgba16Float` texture.
    pub fn supports_storage(adapter: &wgpu::Adapter, device: &wgpu::Device) -> bool {
        let flags = adapter.get_texture_format_features(wgpu::TextureFormat::Rgba16Float).flags;
        device.features().contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
            && flags.contains(wgpu::TextureFormatFeatureFlags::STORAGE_READ_WRITE)
    }

    /// Opaque things replace colour and write depth. The rest blend premultiplied colour, and only test depth.
    pub(crate) fn render_state(&self, opaque: bool) -> RenderState {
        use wgpu::CompareFunction::{GreaterEqual, LessEqual};
        RenderState {
            buffers: &[],
            primitive: wgpu::PrimitiveState::default(),
            colors: vec![Some(wgpu::ColorTargetState {
                blend: (!opaque).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..self.color.into()
            })],
            depth: self.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(opaque),
                depth_compare: Some(if self.reversed_depth { GreaterEqual } else { LessEqual }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            sample_count: self.sample_count,
        }
    }
}

/// The textures that [`ParticleSystem::draw`](crate::ParticleSystem::draw) adds particles to.
///
/// Each view must show the whole of a texture, and all must have one size.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets<'a> {
    /// Needs `RENDER_ATTACHMENT`, and `TEXTURE_BINDING` for distortion.
    pub color: &'a wgpu::TextureView,
    /// Needs `RENDER_ATTACHMENT`, and `TEXTURE_BINDING` for occlusion culling, drawing in compute, soft edges and decals.
    pub depth: Option<&'a wgpu::TextureView>,
    /// For temporal antialiasing: two floats, such as `Rg16Float`, with `RENDER_ATTACHMENT`. `None` at first.
    ///
    /// Each opaque particle writes how far its pixels have moved since the view's last frame, in shares of the viewport
    /// to the right and down. They then all take the indirect draws.
    pub motion: Option<&'a wgpu::TextureView>,
    /// With MSAA, a texture that `draw` resolves `color` into if it has drawn anything. `None` at first.
    ///
    /// Distortion reads this if it cannot read `color`.
    pub resolved: Option<&'a wgpu::TextureView>,
    /// A corner and a size, outside which passes draw nothing.
    pub(crate) scissor: Option<[UVec2; 2]>,
}

impl<'a> Targets<'a> {
    /// With MSAA, `color` is the texture with the samples, which the host resolves afterwards.
    pub fn new(color: &'a wgpu::TextureView, depth: Option<&'a wgpu::TextureView>) -> Self {
        Self { color, depth, motion: None, resolved: None, scissor: None }
    }

    /// A pass that keeps what the colour target holds.
    pub(crate) fn pass<'e>(
        &self,
        gpu: &Gpu,
        encoder: &'e mut wgpu::CommandEncoder,
        label: &'static str,
        access: DepthAccess,
    ) -> wgpu::RenderPass<'e> {
        let depth = self.depth.map(|depth| (depth, access));
        let colors: Vec<_> = [self.color].into_iter().chain(self.motion).map(|it| (it, wgpu::LoadOp::Load)).collect();
        let mut pass = gpu.render_pass(encoder, label, &colors, depth);
        if let Some([corner, size]) = self.scissor {
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        }
        pass
    }
}

impl PassBuilder<'_> {
    /// Lets `shaders/gpu/scene_depth.wgsl` read a depth texture, if there is one. It leaves out any stencil.
    pub fn bind_scene_depth(self, depth: Option<&wgpu::Texture>) -> Self {
        let Some(depth) = depth else { return self };
        let view = depth.create_view(&wgpu::TextureViewDescriptor {
            label: Some("scene depth"),
            aspect: wgpu::TextureAspect::DepthOnly,
            ..Default::default()
        });
        self.flags(ShaderFlags::HAS_DEPTH | ShaderFlags::MULTISAMPLED.when(depth.sample_count() > 1))
            .bind("scene_depth", &view)
    }
}
