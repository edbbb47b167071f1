//! Draws a view's last lists again from a second camera, to show what the first one culled.

use std::sync::{Arc, Weak};

use super::View;
use crate::{
    gpu::{
        pass_builder::DrawPipeline,
        passes::DepthAccess,
        targets::{TargetFormats, Targets},
    },
    render::{
        camera::{Camera, CameraUniform},
        draw_pipeline::color_pipeline,
        inputs::PoolInputs,
        lists::ViewLists,
        stages::Destination,
    },
};

pub(super) struct Onlooker {
    lists: Weak<ViewLists>,
    camera: wgpu::Buffer,
    /// For each pool, one for each list.
    pipelines: Vec<Vec<DrawPipeline>>,
}

impl Onlooker {
    fn new(lists: &Arc<ViewLists>, formats: &TargetFormats) -> Self {
        let camera = lists.factory.uniform("onlooker", CameraUniform::default());
        let pipelines_of = |inputs: PoolInputs| {
            let inputs = PoolInputs { camera: &camera, motion: None, ..inputs };
            inputs.lists.iter().map(|list| color_pipeline(&inputs, list, formats)).collect()
        };
        let pipelines = lists.inputs(&lists.factory).map(pipelines_of).collect();
        Self { lists: Arc::downgrade(lists), pipelines, camera }
    }

    pub fn is_stale(&self) -> bool {
        self.lists.strong_count() == 0
    }
}

impl View {
    pub(crate) fn draw_again(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        camera: &Camera,
        targets: &Targets,
    ) {
        let lists = self.passes.lists().clone();
        if self.onlooker.is_none() {
            self.onlooker = Some(Onlooker::new(&lists, &self.formats));
            self.passes.note_failure(lists.factory.finish_pipelines());
        }
        let (Some(prepared), Some(onlooker)) = (self.passes.usable(), &self.onlooker) else { return };
        let camera = camera.measured_from(self.uniform.anchor.as_dvec3() - self.origin.as_dvec3());
        queue.write_buffer(&onlooker.camera, 0, bytemuck::bytes_of(&self.uniform.seen_from(&camera, &self.formats)));

        let targets = Targets::new(targets.color, targets.depth);
        let mut pass = targets.pass(lists.storage.gpu(), encoder, "draw", DepthAccess::Write);
        for (index, pool) in prepared.frame.pools.iter().enumerate() {
            if matches!(pool.destination, Destination::Offsets(_)) || !self.needed.pools[index] {
                continue;
            }
            for (list, pipeline) in lists.by_pool[index].iter().zip(&onlooker.pipelines[index]) {
                for &route in pool.routes() {
                    list.draw(&mut pass, pipeline, route);
                }
            }
        }
    }
}
