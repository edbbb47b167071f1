//! The window's surface, and egui's painting on it.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use pavesa::glam::UVec2;
use winit::window::Window;

use crate::gpu::Gpu;

pub struct Screen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured before its next use.
    is_stale: bool,
    painter: egui_wgpu::Renderer,
    /// The scene's picture, as egui knows it.
    picture: Option<(wgpu::Texture, egui::TextureId)>,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl Screen {
    pub fn new(
        gpu: &Gpu,
        instance: wgpu::Instance,
        window: Arc<Window>,
        surface: wgpu::Surface<'static>,
    ) -> Result<Self> {
        let Some(mut config) = surface.get_default_config(&gpu.adapter, 0, 0) else {
            bail!("{} cannot draw to this window; pick another with --adapter", gpu.adapter.get_info().name);
        };
        config.format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)?;
        // The scene's picture is dithered already.
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = egui_wgpu::Renderer::new(&gpu.device, config.format, options);
        Ok(Self { surface, config, is_stale: true, painter, picture: None, instance, window })
    }

    fn wanted_config(&self, size: UVec2, vsync: bool) -> wgpu::SurfaceConfiguration {
        let present_mode = if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        wgpu::SurfaceConfiguration { width: size.x, height: size.y, present_mode, ..self.config.clone() }
    }

    /// `None` if this frame must be skipped. Configuring fails while another thread submits, so then it is put off.
    pub fn next_texture(
        &mut self,
        gpu: &Gpu,
        size: UVec2,
        vsync: bool,
        is_shared: bool,
    ) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation};

        let wanted = self.wanted_config(size, vsync);
        if (self.is_stale || wanted != self.config) && !is_shared {
            self.config = wanted;
            self.surface.configure(&gpu.device, &self.config);
            gpu.check()?;
        }
        if self.config.width == 0 {
            return Ok(None);
        }
        let current = self.surface.get_current_texture();
        self.is_stale = matches!(current, Suboptimal(_) | Outdated | Lost);
        match current {
            Success(texture) | Suboptimal(texture) => return Ok(Some(texture)),
            Lost => {
                self.surface = self.instance.create_surface(self.window.clone()).context("cannot draw to the window")?
            }
            Timeout | Occluded | Outdated | Validation => {}
        }
        gpu.check().map(|()| None)
    }

    /// The name by which panels show the scene. It stays the same when the texture is replaced.
    pub fn show_picture(&mut self, gpu: &Gpu, texture: &wgpu::Texture) -> egui::TextureId {
        let view = || texture.create_view(&Default::default());
        let filter = wgpu::FilterMode::Nearest;
        let register = || (texture.clone(), self.painter.register_native_texture(&gpu.device, &view(), filter));
        let (known, id) = self.picture.get_or_insert_with(register);
        if known != texture {
            *known = texture.clone();
            self.painter.update_egui_texture_from_wgpu_texture(&gpu.device, &view(), filter, *id);
        }
        *id
    }

    /// For [`paint`](Self::paint), which can then be called for any number of frames.
    pub fn upload(
        &mut self,
        Gpu { device, queue, .. }: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        shapes: &[egui::ClippedPrimitive],
        textures: &mut egui::TexturesDelta,
        pixels_per_point: f32,
    ) {
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        let screen = self.descriptor(pixels_per_point);
        // It returns command buffers only for paint callbacks, and the panels have none.
        self.painter.update_buffers(device, queue, encoder, shapes, &screen);
    }

    fn descriptor(&self, pixels_per_point: f32) -> egui_wgpu::ScreenDescriptor {
        egui_wgpu::ScreenDescriptor { size_in_pixels: [self.config.width, self.config.height], pixels_per_point }
    }

    pub fn paint(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        shapes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
    ) {
        let view = &target.create_view(&wgpu::TextureViewDescriptor { label: Some("window"), ..Default::default() });
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panels"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), shapes, &self.descriptor(pixels_per_point));
    }

    /// After the submit that last used them.
    pub fn free(&mut self, textures: &mut egui::TexturesDelta) {
        textures.free.drain().for_each(|id| self.painter.free_texture(&id));
    }
}
