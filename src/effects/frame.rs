//! The CPU's part of each frame: it moves every clock on, and tells the GPU what each effect is to do.

use glam::Vec4;

use super::Effects;
use crate::{
    simulate::step::{Simulation, Steps},
    storage::rows::{EffectFrame, SpawnRequest},
};

/// What a frame tells the GPU, besides each effect's own rows.
struct Orders {
    requests: Vec<SpawnRequest>,
    steps: Steps,
}

impl Effects {
    /// Returns the steps that the frame takes.
    pub fn start_frame(
        &mut self,
        simulation: &mut Simulation,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
    ) -> Steps {
        self.keep_loading(simulation);
        self.run_clocks(simulation, dt);
        let Orders { requests, steps } = self.advance_the_seated(simulation, queue);
        self.spawn_requests = 0;
        self.resize_buffers(simulation, requests.len());

        let is_new_storage = self.rings.upload(queue, encoder);
        let storage = self.rings.storage();
        queue.write_buffer(&storage.effect_frames, 0, bytemuck::cast_slice(&self.frames));
        if !requests.is_empty() {
            storage.write_requests(queue, &requests);
        }
        if (self.parameters_changed || is_new_storage) && storage.library.parameters_each > 0 {
            storage.write_parameters(queue, &self.all_parameters());
        }
        self.parameters_changed = false;
        self.world.upload(queue, storage, is_new_storage);
        self.meshes.record(encoder);
        steps
    }

    /// And lets effects finish, fall asleep and wake.
    fn run_clocks(&mut self, simulation: &mut Simulation, dt: f32) {
        let scene_origin = self.world.scene_origin.as_vec3();
        // A stir can take a particle anywhere.
        let is_stirring = simulation.host_inputs().is_stirring();
        self.due_to_wake.clear();
        for index in 0..self.instances.len() {
            let Some(instance) = &mut self.instances[index] else { continue };
            if instance.has_finished() {
                self.retire(index);
                continue;
            }
            instance.run_clock(dt);
            if is_stirring {
                instance.bounds.lose_track();
            }
            instance.update_bounds(scene_origin);
            let is_wanted = self.watchers.as_ref().is_none_or(|watchers| watchers.would_miss(instance));
            if !is_wanted {
                instance.leave_seat(&mut self.seats, &mut self.rings);
            } else if instance.seat.is_none() {
                self.due_to_wake.push(index);
            }
        }
        self.wake_some(simulation);
    }

    fn advance_the_seated(&mut self, simulation: &Simulation, queue: &wgpu::Queue) -> Orders {
        let library = self.library().clone();
        let frames_each = library.step_groups_each;
        let spare_steps = self.steps_for_waking(simulation);
        self.frames.resize(self.seats.count() * frames_each, EffectFrame::default());
        let mut requests = Vec::with_capacity(self.spawn_requests);
        let mut steps = Steps(vec![0; library.pools.len()]);
        self.playing.effects.clear();
        self.playing.scene_origin = self.world.scene_origin;
        for (seat, index) in self.seats.taken() {
            let instance = self.instances[index].as_mut().expect("a seat's holder is playing");
            let frames = &mut self.frames[seat * frames_each..][..instance.timelines.len()];
            let earlier_requests = requests.len();
            instance.advance(spare_steps, &mut self.rings, &mut requests, frames);
            let presence = instance.presence();
            self.playing.effects.push((instance.effect, presence));

            let host_triangles = self.meshes.start_frame(queue, index as u32, presence.seconds);
            let focus = self.focus.filter(|_| instance.compiled.has_followers).map(|focus| instance.camera_to(focus));
            // Births from code do not wait for a step.
            let least_steps = u32::from(requests.len() > earlier_requests);
            for (frame, pools) in frames.iter_mut().zip(&library.pools_used[instance.effect]) {
                frame.presence = presence;
                frame.host_triangles = host_triangles;
                frame.focus = focus.unwrap_or_default();
                for &pool in pools {
                    steps.0[pool] = steps.0[pool].max(frame.steps).max(least_steps);
                }
            }
        }
        Orders { requests, steps }
    }

    /// How many a waking effect may take in this frame, beyond those of the frame itself.
    fn steps_for_waking(&self, simulation: &Simulation) -> u32 {
        if self.watchers.is_none() {
            return u32::MAX;
        }
        let library = self.library();
        let mut is_stepped = vec![false; library.pools.len()];
        let seated = self.seats.taken().filter_map(|(_, index)| self.instances[index].as_ref());
        for instance in seated.filter(|instance| instance.is_waking) {
            for &pool in library.pools_used[instance.effect].iter().flatten() {
                is_stepped[pool] = true;
            }
        }
        simulation.spare_steps(&is_stepped)
    }

    fn resize_buffers(&mut self, simulation: &mut Simulation, requests: usize) {
        // Otherwise its rings never change, and it keeps no room to spare.
        if !self.library().is_dynamic {
            return;
        }
        let is_due_to_shrink = self.rings.is_due_to_shrink();
        if !self.background.resizes_buffers && is_due_to_shrink {
            // If even the smaller buffers cannot be had, the large ones still do.
            _ = self.repack(simulation, requests);
        } else if self.background.resizes_buffers && (is_due_to_shrink || self.rings.is_nearly_full(self.seats.count()))
        {
            self.start_job(simulation);
        }
    }

    fn all_parameters(&self) -> Vec<Vec4> {
        let each = self.library().parameters_each;
        let mut all = vec![Vec4::ZERO; self.seats.count() * each];
        for (seat, index) in self.seats.taken() {
            let parameters = &self.instances[index].as_ref().expect("a seat's holder is playing").parameters;
            all[seat * each..][..parameters.len()].copy_from_slice(parameters);
        }
        all
    }
}
