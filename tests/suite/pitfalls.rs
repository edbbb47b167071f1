//! Reproduces the mistakes that docs/indirect-drawing.md says it has reproduced, on the minimal example.

use std::sync::{Arc, Mutex};

use wgpu::{BufferUsages as Use, util::DeviceExt};

use crate::{
    examples::{areas, one_of_each, read},
    harness::*,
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
    let ((particles, targets), records) = (one_of_each(gpu), buffer(gpu, records.as_flattened(), Use::INDIRECT));
    gpu.submit(|encoder| {
        let mut pass = targets.begin_pass(encoder);
        particles.bind_meshes(&mut pass);
        pass.set_vertex_buffer(1, particles.instances.slice(..));
        pass.draw_indexed_indirect(&records, offset);
    });
    areas(&read(gpu, &targets))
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
    let (layout, entries) = (
        &pipeline.get_bind_group_layout(0),
        &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
    );
    let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        dispatch(&mut pass);
    });
}

#[test]
fn a_bad_record_draws_nothing_and_says_nothing() {
    let (plain, with_feature) = (Gpu::open(&Default::default()), Gpu::fast());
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
    assert!(!heard.lock().unwrap().contains(&"mapped"));
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert!(heard.lock().unwrap().contains(&"mapped") && heard.lock().unwrap().len() == 2);
}
