//! What every pass that reads particles is given. Each pass adds its own, and takes only what its shader uses.

use super::{
    buffers::{Pool, Storage},
    chunk::Chunk,
};
use crate::gpu::{factory::Factory, pass_builder::PassBuilder, shader::ShaderOptions};

impl Storage {
    /// Starts a pass over rings, events or the grid of neighbours, which are not one pool's.
    pub fn pass<'a>(&self, factory: &'a Factory) -> PassBuilder<'a> {
        self.pass_with(factory, &self.library.shader_options)
    }

    /// Starts a pass over one chunk's slots, which is specialised for its pool's features.
    pub fn chunk_pass<'a>(&self, factory: &'a Factory, pool: &Pool, chunk: &Chunk) -> PassBuilder<'a> {
        self.pass_with(factory, &pool.compiled.shader_options).bind("chunk", &chunk.uniform).bind("state", &chunk.state)
    }

    fn pass_with<'a>(&self, factory: &'a Factory, options: &ShaderOptions) -> PassBuilder<'a> {
        factory
            .specialised_pass(options)
            .bind("all_tables", &self.tables)
            .bind("tables", self.library.tables.short.as_ref())
            .bind("baked", self.library.tables.baked.as_ref())
            .bind("rings", &self.rings)
            .bind("events", &self.events)
    }
}
