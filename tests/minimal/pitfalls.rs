//! Reproduces the mistakes that docs/indirect-drawing.md says it has reproduced, on the minimal example.

use std::{
    num::NonZero,
    sync::{Arc, Mutex},
};

use wgpu::{BufferUsages as Use, util::DeviceExt};

use crate::{
    SIZE, areas,
    common::*,
    minimal::{DEPTH, Targets},
    one_of_each, read,
};

const OCTAHEDRON: [u32; 5] = [24, 1, 12, 4, 0];

fn buffer(gpu: &Gpu, words: &[u32], usage: Use) -> wgpu::Buffer {
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("mine"),
        contents: bytemuck::cast_slice(words),
        usage,
    })
}

fn error_in(gpu: &Gpu, work: impl FnOnce()) -> Option<String> {
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    work();
    pollster::block_on(scope.pop()).map(|error| error.to_string())
}

/// The area in each mesh's colour. Any error would panic.
fn drawn(gpu: &Gpu, records: &[[u32; 5]], offset: u64) -> [usize; 3] {
    drawn_from_index_byte(gpu, records, offset, 0)
}

fn drawn_from_index_byte(gpu: &Gpu, records: &[[u32; 5]], offset: u64, first_byte: u64) -> [usize; 3] {
    let ((particles, targets), records) = (one_of_each(gpu), buffer(gpu, records.as_flattened(), Use::INDIRECT));
    gpu.submit(|encoder| {
        let mut pass = targets.begin_pass(encoder);
        particles.bind_meshes(&mut pass);
        pass.set_index_buffer(particles.indices.slice(first_byte..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(1, particles.instances.slice(..));
        pass.draw_indexed_indirect(&records, offset);
    });
    areas(&read(gpu, &targets))
}

fn first_two_words(gpu: &Gpu, layout: &wgpu::BindGroupLayout, buffer: &wgpu::Buffer) -> wgpu::BindGroup {
    let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: NonZero::new(8) });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn compute(gpu: &Gpu, buffer: &wgpu::Buffer, dispatch: impl FnOnce(&mut wgpu::ComputePass)) {
    let source = "@group(0) @binding(0) var<storage, read_write> it: array<u32>; @compute @workgroup_size(1) fn main() { it[1] = it[0]; }";
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let bind_group = first_two_words(gpu, &pipeline.get_bind_group_layout(0), buffer);
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        dispatch(&mut pass);
    });
}

#[test]
fn a_bad_record_draws_nothing_and_says_nothing() {
    let plain = Gpu::open(&Default::default());
    let required_features = wgpu::Features::INDIRECT_FIRST_INSTANCE;
    let with_feature = Gpu::open(&wgpu::DeviceDescriptor { required_features, ..Default::default() });
    assert_eq!(drawn(&plain, &[OCTAHEDRON], 0), [0, 800, 0]);
    assert_eq!(drawn(&with_feature, &[[24, 1, 12, 4, 4]], 0), [0, 800, 0]);
    assert_eq!(drawn(&plain, &[[24, 1, 12, 4, 4]], 0), [0; 3], "first_instance without its feature");
    assert_eq!(drawn(&plain, &[[63, 1, 12, 4, 0]], 0), [0; 3], "past the end of the indices");
    assert_eq!(drawn(&plain, &[[24, 13, 12, 4, 0]], 0), [0; 3], "past the end of the instances");
}

#[test]
fn a_wrong_base_vertex_or_stride_is_not_caught() {
    let gpu = Gpu::open(&Default::default());
    let [red, green, _] = drawn(&gpu, &[[24, 1, 12, 0, 0]], 0);
    assert!(red > 0 && green < 800, "it borrows the first mesh's vertices");
    assert_eq!(drawn(&gpu, &[OCTAHEDRON; 2], 20), [0, 800, 0]);
    assert_eq!(drawn(&gpu, &[OCTAHEDRON; 2], 16), [0; 3]);
}

#[test]
fn instances_past_the_end_of_a_storage_buffer_are_drawn() {
    let gpu = Gpu::open(&Default::default());
    let source = "
        @group(0) @binding(0) var<storage> heights: array<f32>;
        @vertex fn place(@builtin(instance_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(0.1 * f32(i) + 0.003, heights[i] + 0.01, 0.5, 1);
        }
        @fragment fn red() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }";
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(Targets::OFFSCREEN.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let two_heights = first_two_words(&gpu, &pipeline.get_bind_group_layout(0), &buffer(&gpu, &[0, 0], Use::STORAGE));
    let (five_points, targets) = (buffer(&gpu, &[1, 5, 0, 0], Use::INDIRECT), Targets::offscreen(&gpu.device, SIZE));
    gpu.submit(|encoder| {
        let mut pass = targets.begin_pass(encoder);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &two_heights, &[]);
        pass.draw_indirect(&five_points, 0);
    });
    assert_eq!(areas(&read(&gpu, &targets)), [5, 0, 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn opengl_ignores_the_offset_of_the_index_buffer() {
    let descriptor = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::GL,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()));
    let adapter = adapter.expect("OpenGL: scripts/test installs it");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let opengl = Gpu { device, queue };
    let triangles_from = |first_index| [[6, 1, first_index, 4, 0]];
    let (meant, unshifted) = (drawn(&opengl, &triangles_from(12), 0), drawn(&opengl, &triangles_from(0), 0));
    assert_ne!(meant, unshifted);
    assert_eq!(drawn_from_index_byte(&opengl, &triangles_from(0), 0, 24), unshifted);
}

#[test]
fn one_buffer_cannot_be_written_and_be_the_indirect_source_at_once() {
    let gpu = Gpu::open(&Default::default());
    let both = buffer(&gpu, &[1; 8], Use::STORAGE | Use::INDIRECT);
    let error = error_in(&gpu, || compute(&gpu, &both, |pass| pass.dispatch_workgroups_indirect(&both, 16)));
    assert!(error.unwrap().contains("conflicting usages"));
}

#[test]
fn an_indirect_dispatch_past_the_limit_does_nothing() {
    let gpu = Gpu::open(&Default::default());
    for (workgroups, expected) in [(1, 7), (65_536, 0)] {
        let (data, size) =
            (buffer(&gpu, &[7, 0], Use::STORAGE | Use::COPY_SRC), buffer(&gpu, &[workgroups, 1, 1], Use::INDIRECT));
        compute(&gpu, &data, |pass| pass.dispatch_workgroups_indirect(&size, 0));
        assert_eq!(gpu.read(8, |encoder, staging| encoder.copy_buffer_to_buffer(&data, 0, staging, 0, 8))[4], expected);
    }
}

#[test]
fn every_write_comes_before_the_whole_submit() {
    let gpu = Gpu::open(&Default::default());
    let data = buffer(&gpu, &[0], Use::COPY_SRC | Use::COPY_DST);
    let seen = gpu.read(8, |encoder, staging| {
        for (value, offset) in [(1, 0), (2, 4)] {
            gpu.queue.write_buffer(&data, 0, &[value, 0, 0, 0]);
            encoder.copy_buffer_to_buffer(&data, 0, staging, offset, 4);
        }
    });
    assert_eq!([seen[0], seen[4]], [2, 2]);
}

#[test]
fn an_invalid_object_fails_again_where_it_is_used() {
    let gpu = Gpu::open(&Default::default());
    let descriptor = wgpu::BufferDescriptor {
        label: Some("too large"),
        size: 1 << 29,
        usage: Use::COPY_DST,
        mapped_at_creation: false,
    };
    let mut made = None;
    assert!(
        error_in(&gpu, || made = Some(gpu.device.create_buffer(&descriptor))).unwrap().contains("maximum buffer size")
    );
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    assert_eq!(error_in(&gpu, || encoder.clear_buffer(&made.unwrap(), 0, None)), None);
    assert!(error_in(&gpu, || drop(encoder.finish())).unwrap().contains("'too large' label is invalid"));
}

#[test]
fn callbacks_wait_for_a_poll_and_maps_come_first() {
    let gpu = Gpu::open(&Default::default());
    let (staging, heard) = (buffer(&gpu, &[0], Use::MAP_READ | Use::COPY_DST), Arc::new(Mutex::new(Vec::new())));
    gpu.submit(|encoder| encoder.clear_buffer(&staging, 0, None));
    let (on_map, on_done) = (heard.clone(), heard.clone());
    staging.map_async(wgpu::MapMode::Read, .., move |_| on_map.lock().unwrap().push("mapped"));
    gpu.queue.on_submitted_work_done(move || on_done.lock().unwrap().push("done"));
    std::thread::sleep(std::time::Duration::from_millis(100));
    assert!(heard.lock().unwrap().is_empty());
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(*heard.lock().unwrap(), ["mapped", "done"]);
}
