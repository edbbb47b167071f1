//! Ways to get the particles of `examples/minimal_indirect.rs` on the screen. All but the first are slower, or no faster.

use glam::{Mat4, Vec4, Vec4Swizzles};
use wgpu::BufferUsages as Use;

use crate::minimal::{DEPTH, MESH_COUNT, Particle, Particles, RECORD_BYTES, Targets, pack_meshes};

const SECONDS: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    OneSubmit,
    TwoSubmits,
    WaitBetween,
    ReadCounts,
    OnTheCpu,
    DrawEach,
    /// Each of these three has so many records for each mesh.
    Loop(u32),
    MultiDraw(u32),
    Bundle(u32),
}

pub struct Runner<'a> {
    way: Way,
    device: &'a wgpu::Device,
    queue: &'a wgpu::Queue,
    targets: &'a Targets,
    camera: Mat4,
    particles: Particles,
    on_cpu: Vec<Particle>,
    lists: [Vec<Vec4>; MESH_COUNT as usize],
    ranges: Vec<[u32; 3]>,
    staging: wgpu::Buffer,
    split: Option<Split>,
}

struct Split {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    records: wgpu::Buffer,
    bundle: wgpu::RenderBundle,
}

fn buffer(device: &wgpu::Device, records: u64, usage: Use) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: records * RECORD_BYTES,
        usage,
        mapped_at_creation: false,
    })
}

impl<'a> Runner<'a> {
    pub fn new(
        way: Way,
        (device, queue): (&'a wgpu::Device, &'a wgpu::Queue),
        targets: &'a Targets,
        camera: Mat4,
        start: &[Particle],
    ) -> Self {
        let particles = Particles::new(device, Targets::OFFSCREEN, start);
        let split = match way {
            Way::Loop(parts) | Way::MultiDraw(parts) | Way::Bundle(parts) => {
                Some(Split::new(device, &particles, parts))
            }
            _ => None,
        };
        let (staging, ranges) = (buffer(device, MESH_COUNT, Use::MAP_READ | Use::COPY_DST), pack_meshes().2);
        let (on_cpu, lists) = (start.to_vec(), Default::default());
        Self { way, device, queue, targets, camera, particles, on_cpu, lists, ranges, staging, split }
    }

    /// Returns the frame's last submission.
    pub fn frame(&mut self) -> Option<wgpu::SubmissionIndex> {
        self.particles.set_frame(self.queue, self.camera, SECONDS);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let counts = self.simulate(&mut encoder);
        self.draw(&mut self.targets.begin_pass(&mut encoder), counts);
        self.queue.submit([encoder.finish()])
    }

    /// Returns each mesh's count of instances, if this way has the CPU know them.
    fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder) -> Option<Vec<u32>> {
        if matches!(self.way, Way::OnTheCpu | Way::DrawEach) {
            return Some(self.simulate_on_the_cpu());
        }
        self.particles.decide(encoder);
        if let Some(split) = &self.split {
            split.record(encoder);
        }
        if self.way == Way::ReadCounts {
            encoder.copy_buffer_to_buffer(&self.particles.records, 0, &self.staging, 0, None);
            encoder.map_buffer_on_submit(&self.staging, wgpu::MapMode::Read, .., drop);
        }
        if matches!(self.way, Way::TwoSubmits | Way::WaitBetween | Way::ReadCounts) {
            self.queue
                .submit([std::mem::replace(encoder, self.device.create_command_encoder(&Default::default())).finish()]);
        }
        if matches!(self.way, Way::WaitBetween | Way::ReadCounts) {
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }
        (self.way == Way::ReadCounts).then(|| {
            let records: Vec<[u32; 5]> = bytemuck::pod_collect_to_vec(&self.staging.get_mapped_range(..).unwrap());
            self.staging.unmap();
            records.iter().map(|record| record[1]).collect()
        })
    }

    /// What `step_and_cull` does, on one thread.
    fn simulate_on_the_cpu(&mut self) -> Vec<u32> {
        self.lists.iter_mut().for_each(Vec::clear);
        for particle in &mut self.on_cpu {
            particle.velocity -= particle.position * (SECONDS / particle.position.length().powi(3));
            particle.position += particle.velocity * SECONDS;
            let clip = self.camera * particle.position.extend(1.0);
            if clip.xy().abs().max_element() < clip.w + 4.0 * particle.size {
                self.lists[particle.mesh as usize].push(particle.position.extend(particle.size));
            }
        }
        let instances = &self.particles.instances;
        for (list, mesh) in self.lists.iter().zip(0..) {
            self.queue.write_buffer(instances, mesh * instances.size() / MESH_COUNT, bytemuck::cast_slice(list));
        }
        self.lists.iter().map(|list| list.len() as u32).collect()
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, counts: Option<Vec<u32>>) {
        match (self.way, &self.split) {
            (Way::Bundle(_), Some(split)) => return pass.execute_bundles([&split.bundle]),
            (_, None) if counts.is_none() => return self.particles.draw(pass),
            _ => self.particles.bind_meshes(pass),
        }
        pass.set_vertex_buffer(1, self.particles.instances.slice(..));
        match (self.way, &self.split) {
            (Way::MultiDraw(parts), Some(split)) => {
                pass.multi_draw_indexed_indirect(&split.records, 0, MESH_COUNT as u32 * parts)
            }
            (_, Some(split)) => split.offsets().for_each(|offset| pass.draw_indexed_indirect(&split.records, offset)),
            (_, None) => {}
        }
        for ((&[index_count, first_index, base_vertex], count), mesh) in
            self.ranges.iter().zip(counts.unwrap_or_default()).zip(0..)
        {
            let (first, each) = (mesh * self.particles.count, if self.way == Way::DrawEach { 1 } else { count.max(1) });
            for start in (first..first + count).step_by(each as usize) {
                pass.draw_indexed(first_index..first_index + index_count, base_vertex as i32, start..start + each);
            }
        }
    }
}

impl Split {
    fn new(device: &wgpu::Device, particles: &Particles, parts: u32) -> Self {
        let records = buffer(device, MESH_COUNT * u64::from(parts), Use::STORAGE | Use::INDIRECT);
        let constants = &[("PARTICLES", particles.count.into())];
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("split"),
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("split.wgsl")),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
            cache: None,
        });
        let entries = &[(0, &particles.records), (1, &records)]
            .map(|(binding, it)| wgpu::BindGroupEntry { binding, resource: it.as_entire_binding() });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries,
        });

        let mut bundle = device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(Targets::OFFSCREEN)],
            depth_stencil: Some(wgpu::RenderBundleDepthStencil {
                format: DEPTH,
                depth_read_only: false,
                stencil_read_only: true,
            }),
            sample_count: 1,
            ..Default::default()
        });
        bundle.set_pipeline(&particles.drawing.0);
        bundle.set_bind_group(0, &particles.drawing.1, &[]);
        bundle.set_vertex_buffer(0, particles.vertices.slice(..));
        bundle.set_vertex_buffer(1, particles.instances.slice(..));
        bundle.set_index_buffer(particles.indices.slice(..), wgpu::IndexFormat::Uint16);
        (0..records.size())
            .step_by(RECORD_BYTES as usize)
            .for_each(|offset| bundle.draw_indexed_indirect(&records, offset));
        Self { pipeline, bind_group, bundle: bundle.finish(&Default::default()), records }
    }

    fn offsets(&self) -> impl Iterator<Item = u64> {
        (0..self.records.size()).step_by(RECORD_BYTES as usize)
    }

    fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups((self.records.size() / RECORD_BYTES / MESH_COUNT) as u32, MESH_COUNT as u32, 1);
    }
}
