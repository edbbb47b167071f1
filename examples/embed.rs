//! A host with its own device, geometry, depth buffer and render pass, and particles added to it. Click to throw
//! sparks: they go behind the host's boxes, and bounce off them. `cargo run --release --example embed`
//!
//! All that pavesa adds is `Sparks`, and the three lines that call it.

use std::{error::Error, sync::Arc, time::Instant};

use pavesa::{
    Camera, ParticleSystem, Scene, TargetFormats, Targets, View,
    glam::{UVec2, Vec2, Vec3, camera::rh},
    wgpu,
};
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub struct Sparks {
    pub particles: ParticleSystem,
    view: View,
}

impl Sparks {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, color: wgpu::TextureFormat) -> Result<Self> {
        let scene = Scene::from_toml(include_str!("embed.toml"), "embed.toml")?.scene;
        let mut particles = ParticleSystem::new(device, queue, &scene)?;
        particles.expect_changes()?; // So that the first click builds no pipeline.
        let view = particles.create_view(device, TargetFormats::new(color, Some(DEPTH)));
        Ok(Self { particles, view })
    }

    fn throw(&mut self, from: Vec3) -> Result<()> {
        Ok(self.particles.scene().burst_at("sparks", 3000, from)?)
    }

    /// After the host's pass, so that the depth buffer holds its geometry and nothing else.
    fn record(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, frame: Frame) -> Result<()> {
        let Frame { color, depth, camera, dt } = frame;
        self.particles.collide_with_depth(Some((depth.texture(), &camera)))?;
        self.particles.simulate(queue, encoder, dt);
        self.particles.draw(queue, encoder, &mut self.view, &camera, &Targets::new(color, Some(depth)));
        Ok(())
    }
}

// The rest is the host.

struct Frame<'a> {
    color: &'a wgpu::TextureView,
    depth: &'a wgpu::TextureView,
    camera: Camera,
    dt: f32,
}

pub struct Game {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    uniform: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    depth: Option<wgpu::TextureView>,
    pub sparks: Sparks,
}

pub fn camera(viewport: UVec2) -> Camera {
    Camera {
        view_from_world: rh::view::look_at_mat4(Vec3::new(0.0, 6.0, 11.0), Vec3::Y * 0.5, Vec3::Y),
        clip_from_view: rh::proj::directx::perspective(0.8, viewport.x as f32 / viewport.y as f32, 1.0, 60.0),
        viewport,
    }
}

impl Game {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, color: wgpu::TextureFormat) -> Result<Self> {
        let module = &device.create_shader_module(wgpu::include_wgsl!("embed.wgsl"));
        let (targets, options) = (&[Some(color.into())], wgpu::PipelineCompilationOptions::default);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("boxes"),
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options(), buffers: &[] },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            multisample: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_compare: Some(wgpu::CompareFunction::Less),
                depth_write_enabled: Some(true),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options: options(), targets }),
            multiview_mask: None,
            cache: None,
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniform = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("camera"),
            size: 64,
            usage,
            mapped_at_creation: false,
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("camera"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }],
        });
        let sparks = Sparks::new(&device, &queue, color)?;
        Ok(Self { device, queue, pipeline, uniform, bind_group, depth: None, sparks })
    }

    /// Where the ray through this pixel meets an upright plane across the middle of the floor.
    pub fn click(&mut self, pixel: Vec2, size: UVec2) -> Result<()> {
        let Camera { view_from_world, clip_from_view, .. } = camera(size);
        let clip = (pixel / size.as_vec2() - 0.5) * Vec2::new(2.0, -2.0);
        let [near, far] =
            [0.0, 1.0].map(|depth| (clip_from_view * view_from_world).inverse().project_point3(clip.extend(depth)));
        let hit = near.lerp(far, near.z / (near.z - far.z));
        self.sparks.throw(hit.with_y(hit.y.max(0.2)))
    }

    pub fn frame(&mut self, color: &wgpu::TextureView, dt: f32) -> Result<()> {
        let (size, mut encoder) = (color.texture().size(), self.device.create_command_encoder(&Default::default()));
        let depth = self.depth.take().filter(|depth| depth.texture().size() == size).unwrap_or_else(|| {
            // With TEXTURE_BINDING, particles can collide with it, and be culled and drawn in compute against it.
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let (label, dimension, view_formats) = (Some("depth"), wgpu::TextureDimension::D2, &[]);
            let descriptor = wgpu::TextureDescriptor {
                label,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension,
                format: DEPTH,
                usage,
                view_formats,
            };
            self.device.create_texture(&descriptor).create_view(&Default::default())
        });
        let (depth, camera) = (&*self.depth.insert(depth), camera(UVec2::new(size.width, size.height)));
        self.queue.write_buffer(
            &self.uniform,
            0,
            bytemuck::bytes_of(&(camera.clip_from_view * camera.view_from_world)),
        );

        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..14, 0..5);
        drop(pass);

        self.sparks.record(&self.queue, &mut encoder, Frame { color, depth, camera, dt })?;
        self.queue.submit([encoder.finish()]);
        Ok(())
    }
}

struct Open {
    game: Game,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    window: Arc<Window>,
    cursor: Vec2,
    last_frame: Instant,
}

impl Open {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("embed: click anywhere"))?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&pavesa::fast_device_descriptor(&adapter)))?;
        let config = surface.get_default_config(&adapter, 1, 1).ok_or("the adapter cannot draw to the window")?;
        let game = Game::new(device, queue, config.format)?;
        Ok(Self { game, surface, config, is_configured: false, window, cursor: Vec2::ZERO, last_frame: Instant::now() })
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        self.window.request_redraw();
        match event {
            WindowEvent::CursorMoved { position, .. } => self.cursor = <[f32; 2]>::from(position).into(),
            WindowEvent::MouseInput { state, .. } if state.is_pressed() => self.game.click(self.cursor, size)?,
            WindowEvent::Resized(_) => self.is_configured = false,
            WindowEvent::RedrawRequested if size.min_element() > 0 => {
                if !std::mem::take(&mut self.is_configured) {
                    (self.config.width, self.config.height) = size.into();
                    self.surface.configure(&self.game.device, &self.config);
                }
                if let wgpu::CurrentSurfaceTexture::Success(output) = self.surface.get_current_texture() {
                    let dt = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32().min(0.1);
                    self.game.frame(&output.texture.create_view(&Default::default()), dt)?;
                    self.game.queue.present(output);
                    self.is_configured = true;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

struct App(Option<Open>);

impl winit::application::ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(Open::new(events).expect("a window and a GPU"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            self.0 = None;
            events.exit();
        } else if let Some(open) = &mut self.0 {
            open.handle(event).expect("room for the sparks");
        }
    }
}

fn main() -> Result<()> {
    Ok(winit::event_loop::EventLoop::new()?.run_app(&mut App(None))?)
}
