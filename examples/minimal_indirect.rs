//! GPU-driven drawing in plain wgpu 31, with none of the library: a million particles, three packed meshes, records
//! that compute writes, and one submit. docs/indirect-drawing.md explains it.
//!
//! ```sh
//! cargo run --release --example minimal_indirect              # in a window
//! cargo run --release --example minimal_indirect ring.png     # to a picture
//! ```

use std::{error::Error, sync::Arc, time::Instant};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3, Vec4, camera::rh};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use wgpu::{BufferUsages as Use, TextureFormat, TextureUsages, util::DeviceExt};
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Window};

pub const MESH_COUNT: u64 = 3;
pub const RECORD_BYTES: u64 = size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// A colour, some corners, and triangles of those corners, counted from 0.
type Mesh = ([f32; 3], &'static [[i8; 3]], &'static [u16]);
/// A position and a colour.
type Vertex = [[f32; 3]; 2];

#[rustfmt::skip]
const MESHES: [Mesh; 3] = [
    ([1.0, 0.3, 0.1], &[[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], &[0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2]),
    ([0.2, 1.0, 0.5], &[[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]],
        &[0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5]),
    ([0.2, 0.4, 1.0], &[[-1, -1, -1], [1, -1, -1], [-1, 1, -1], [1, 1, -1], [-1, -1, 1], [1, -1, 1], [-1, 1, 1], [1, 1, 1]],
        &[0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5]),
];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Particle {
    pub position: Vec3,
    pub size: f32,
    pub velocity: Vec3,
    pub mesh: u32,
}

/// Three bands of particles, in orbit round the origin.
pub fn ring(count: usize) -> Vec<Particle> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let particle = |_| {
        let mesh = random.random_range(0..3);
        let radius = 2.0 + 0.9 * (mesh as f32 + random.random::<f32>());
        let (sine, cosine) = random.random_range(0.0..std::f32::consts::TAU).sin_cos();
        let position = Vec3::new(cosine * radius, random.random_range(-0.04..0.04), sine * radius);
        Particle { position, size: 0.002, velocity: Vec3::new(sine, 0.0, -cosine) / radius.sqrt(), mesh }
    };
    (0..count).map(particle).collect()
}

/// Depth runs from 1 at the near plane to 0 at infinity.
pub fn camera(size: UVec2) -> Mat4 {
    let projection = rh::proj::directx::perspective_infinite_reverse(0.8, size.x as f32 / size.y as f32, 0.05);
    projection * rh::view::look_at_mat4(Vec3::new(0.0, 0.17, 3.95), Vec3::new(0.35, -0.05, 3.0), Vec3::Y)
}

/// Appends every mesh to one run of vertices and one run of indices. No index changes, so all fit 16 bits.
pub fn pack_meshes() -> (Vec<Vertex>, Vec<u16>, Vec<[u32; 3]>) {
    let (mut vertices, mut indices, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
    for (color, corners, triangles) in MESHES {
        // index_count, first_index and base_vertex.
        ranges.push([triangles.len(), indices.len(), vertices.len()].map(|number| number as u32));
        vertices.extend(corners.iter().map(|corner| [corner.map(f32::from), color]));
        indices.extend(triangles);
    }
    (vertices, indices, ranges)
}

/// All of it is made once, and lives for the program.
pub struct Particles {
    pub count: u32,
    pub uniform: wgpu::Buffer,
    pub records: wgpu::Buffer,
    pub instances: wgpu::Buffer,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    start_records: (wgpu::ComputePipeline, wgpu::BindGroup),
    step_and_cull: (wgpu::ComputePipeline, wgpu::BindGroup),
    pub drawing: (wgpu::RenderPipeline, wgpu::BindGroup),
}

impl Particles {
    pub fn new(device: &wgpu::Device, format: TextureFormat, particles: &[Particle]) -> Self {
        let filled = |label, contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
        };
        let blank = |label, size, usage| {
            device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
        };
        let (vertices, indices, ranges) = pack_meshes();
        let list_bytes = (particles.len() * size_of::<Vec4>()) as u64;
        let uniform = blank("frame", 80, Use::UNIFORM | Use::COPY_DST);
        let state = filled("particles", bytemuck::cast_slice(particles), Use::STORAGE);
        let meshes = filled("meshes", bytemuck::cast_slice(&ranges), Use::STORAGE);
        // Compute writes these two, and the draw reads them. The copies are for benches/strategies.
        let records = blank("records", MESH_COUNT * RECORD_BYTES, Use::STORAGE | Use::INDIRECT | Use::COPY_SRC);
        let instances = blank("instances", MESH_COUNT * list_bytes, Use::STORAGE | Use::VERTEX | Use::COPY_DST);

        // Each pipeline's layout is derived from its shader, so it is given only the buffers that it uses.
        let bind = |layout: wgpu::BindGroupLayout, numbers: &[u32]| {
            let buffers = [&uniform, &state, &meshes, &records, &instances];
            let entry =
                |&binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() };
            let entries: Vec<_> = numbers.iter().map(entry).collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("buffers"),
                layout: &layout,
                entries: &entries,
            })
        };
        let module = &device.create_shader_module(wgpu::include_wgsl!("minimal_indirect.wgsl"));
        let compute = |entry, numbers| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
            let bind_group = bind(pipeline.get_bind_group_layout(0), numbers);
            (pipeline, bind_group)
        };
        let drawing = render_pipeline(device, module, format);
        Self {
            count: particles.len() as u32,
            start_records: compute("start_records", &[2, 3]),
            step_and_cull: compute("step_and_cull", &[0, 1, 3, 4]),
            drawing: (drawing.clone(), bind(drawing.get_bind_group_layout(0), &[0])),
            vertices: filled("vertices", bytemuck::cast_slice(&vertices), Use::VERTEX),
            indices: filled("indices", bytemuck::cast_slice(&indices), Use::INDEX),
            uniform,
            records,
            instances,
        }
    }

    /// One encoder and one submit. The CPU never learns how many particles are in view.
    pub fn frame(&self, device: &wgpu::Device, queue: &wgpu::Queue, targets: &Targets, camera: Mat4, seconds: f32) {
        self.set_frame(queue, camera, seconds);
        let mut encoder = device.create_command_encoder(&Default::default());
        self.decide(&mut encoder);
        self.draw(&mut targets.begin_pass(&mut encoder));
        queue.submit([encoder.finish()]);
    }

    pub fn set_frame(&self, queue: &wgpu::Queue, camera: Mat4, seconds: f32) {
        queue.write_buffer(&self.uniform, 0, bytemuck::cast_slice(&[camera.as_ref(), &[seconds][..]].concat()));
    }

    /// Each dispatch sees the last one's writes, and the draws see both: wgpu puts the barriers in.
    pub fn decide(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let steps = [(&self.start_records, MESH_COUNT as u32), (&self.step_and_cull, self.count.div_ceil(256))];
        for ((pipeline, bind_group), workgroups) in steps {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.bind_meshes(pass);
        for mesh in 0..MESH_COUNT {
            // This does the work of first_instance, which would need a feature.
            pass.set_vertex_buffer(1, self.instances.slice(mesh * self.instances.size() / MESH_COUNT..));
            pass.draw_indexed_indirect(&self.records, mesh * RECORD_BYTES);
        }
    }

    /// Whole buffers: each record picks its mesh with first_index and base_vertex.
    pub fn bind_meshes(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.drawing.0);
        pass.set_bind_group(0, &self.drawing.1, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
    }
}

fn render_pipeline(device: &wgpu::Device, module: &wgpu::ShaderModule, format: TextureFormat) -> wgpu::RenderPipeline {
    use wgpu::VertexStepMode::{Instance, Vertex};
    let each_vertex = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3];
    let each_instance = wgpu::vertex_attr_array![2 => Float32x4];
    let buffers = &[(24, Vertex, &each_vertex[..]), (16, Instance, &each_instance)].map(
        |(array_stride, step_mode, attributes)| Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes }),
    );
    let (targets, compilation_options) = (&[Some(format.into())], wgpu::PipelineCompilationOptions::default());
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("particles"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options, targets }),
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

pub struct Targets {
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
}

impl Targets {
    pub const OFFSCREEN: TextureFormat = TextureFormat::Rgba8UnormSrgb;

    /// The width must be a multiple of 64, for the sake of [`read`](Self::read).
    pub fn offscreen(device: &wgpu::Device, size: UVec2) -> Self {
        Self { color: texture(device, size, Self::OFFSCREEN), depth: texture(device, size, DEPTH) }
    }

    pub fn begin_pass<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let color = wgpu::RenderPassColorAttachment { view: &self.color, depth_slice: None, resolve_target: None, ops };
        let (view, depth_ops) = (&self.depth, Some(wgpu::Operations::default()));
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    /// The only wait in the program, and it is not part of a frame.
    pub fn read(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Vec<u8>, Box<dyn Error>> {
        let (picture, usage) = (self.color.texture(), Use::MAP_READ | Use::COPY_DST);
        let size = u64::from(4 * picture.width() * picture.height());
        let buffer =
            &device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * picture.width()), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            picture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            picture.size(),
        );
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}

fn texture(device: &wgpu::Device, size: UVec2, format: TextureFormat) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("target"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    // No feature, and the default limits.
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let Some(path) = std::env::args_os().nth(1) else {
        let mut app = App { instance, adapter, device, queue, open: None, last_frame: Instant::now() };
        return Ok(winit::event_loop::EventLoop::new()?.run_app(&mut app)?);
    };
    let (size, particles) = (UVec2::new(1280, 720), Particles::new(&device, Targets::OFFSCREEN, &ring(1_000_000)));
    let targets = Targets::offscreen(&device, size);
    particles.frame(&device, &queue, &targets, camera(size), 0.0);
    Ok(image::save_buffer(path, &targets.read(&device, &queue)?, size.x, size.y, image::ColorType::Rgba8)?)
}

struct App {
    instance: wgpu::Instance,
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// With a depth buffer while the surface is configured.
    open: Option<(Arc<Window>, wgpu::Surface<'static>, Particles, Option<wgpu::TextureView>)>,
    last_frame: Instant,
}

impl winit::application::ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("minimal_indirect")).unwrap());
        let surface = self.instance.create_surface(window.clone()).unwrap();
        let format =
            surface.get_default_config(&self.adapter, 1, 1).expect("the adapter can draw to the window").format;
        self.open = Some((window, surface, Particles::new(&self.device, format, &ring(1_000_000)), None));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        let Some((window, surface, particles, kept_depth)) = &mut self.open else { return };
        let size = UVec2::from(<[u32; 2]>::from(window.inner_size()));
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => *kept_depth = None,
            WindowEvent::RedrawRequested if size.min_element() > 0 => {
                window.request_redraw();
                let depth = kept_depth.take().unwrap_or_else(|| {
                    surface
                        .configure(&self.device, &surface.get_default_config(&self.adapter, size.x, size.y).unwrap());
                    texture(&self.device, size, DEPTH)
                });
                // After anything but success, the next frame configures the surface again.
                let wgpu::CurrentSurfaceTexture::Success(output) = surface.get_current_texture() else { return };
                let targets = Targets { color: output.texture.create_view(&Default::default()), depth };
                let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
                particles.frame(&self.device, &self.queue, &targets, camera(size), 0.2 * seconds.min(0.1));
                self.queue.present(output);
                *kept_depth = Some(targets.depth);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
