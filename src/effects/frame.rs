//! The CPU's part of each frame: it moves every clock on, and tells the GPU what each effect is to do.

use glam::Vec4;

use super::Effects;
use crate::{
    simulate::step::{Simulation, Steps},
    storage::rows::EffectFrame,
};

impl Effects {
    /// Returns the steps that the frame takes.
    pub fn start_frame(
        &mut self,
        simulation: &mut Simulation,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
    ) -> Steps {
        let frames_each = self.library().step_groups_each;
        let mut frames = vec![EffectFrame::default(); self.instances.len() * frames_each];
        let mut requests = Vec::with_capacity(self.spawn_requests);
        let mut steps = Steps::default();
        for ((entry, index), frames) in self.instances.iter_mut().zip(0..).zip(frames.chunks_mut(frames_each)) {
            if let Some(mut finished) = entry.take_if(|instance| instance.has_finished()) {
                finished.release(&mut self.rings);
                self.free_indices.push(index);
            }
            let Some(instance) = entry else { continue };
            instance.advance(dt, &mut self.rings, &mut requests, frames);
            if let Some(focus) = self.focus.filter(|_| instance.compiled.has_followers) {
                let offset = instance.camera_to(focus);
                frames.iter_mut().for_each(|frame| frame.focus = offset);
            }
            for (timeline, frame) in instance.timelines.iter().zip(frames) {
                steps.include(frame.steps, timeline.step_group.substeps > 1);
            }
        }
        // Births from code do not wait for a step.
        if !requests.is_empty() {
            steps.include(1, false);
        }
        self.spawn_requests = 0;

        if self.rings.is_due_to_shrink() {
            // If even the smaller buffers cannot be had, the large ones still do.
            _ = self.repack(simulation, self.instances.len(), requests.len());
        }
        let is_new_storage = self.rings.upload(queue, encoder);
        let storage = self.rings.storage();
        queue.write_buffer(&storage.effect_frames, 0, bytemuck::cast_slice(&frames));
        if !requests.is_empty() {
            storage.write_requests(queue, &requests);
        }
        if (self.parameters_changed || is_new_storage) && storage.library.parameters_each > 0 {
            storage.write_parameters(queue, &self.all_parameters());
        }
        self.parameters_changed = false;
        steps
    }

    fn all_parameters(&self) -> Vec<Vec4> {
        let each = self.library().parameters_each;
        let mut all = vec![Vec4::ZERO; self.instances.len() * each];
        for (instance, values) in self.instances.iter().zip(all.chunks_mut(each)) {
            if let Some(instance) = instance {
                values[..instance.parameters.len()].copy_from_slice(&instance.parameters);
            }
        }
        all
    }
}
