//! Reads a view's draw records back, for the inspector and for tests.

use wgpu::util::DrawIndexedIndirectArgs;

use super::{draw_list::Route, lists::ViewLists, needed::Needed, stages::FramePasses};
use crate::{
    compile::{
        geometry::{BATCH_UNITS, MeshLod},
        pool::CompiledPool,
    },
    error::Error,
    gpu::readback::read_later,
};

/// One drawIndexedIndirect record, as the GPU wrote it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawRecord {
    /// The mesh's name. Translucent particles of several meshes share one record called `mixed`, each of whose instances
    /// is 64 quads or triangles.
    pub mesh: String,
    /// The mesh's place in the packed buffers, from 0, which picks its [`FalseColor`](crate::FalseColor).
    pub mesh_number: u32,
    /// Its level of detail, where 0 is the full mesh.
    pub lod: u32,
    /// How many vertices that level has, from `base_vertex` on.
    pub vertex_count: u32,
    /// Whether it belongs to occlusion culling's second round of draws.
    pub late: bool,
    /// The five fields.
    pub args: DrawIndexedIndirectArgs,
}

/// In the order of drawing. A pool that the frame has left out has none.
pub(super) fn read_records(
    lists: &ViewLists,
    frame: Option<(&FramePasses, &Needed)>,
    encoder: &mut wgpu::CommandEncoder,
    then: impl FnOnce(Result<Vec<DrawRecord>, Error>) + Send + 'static,
) {
    let mut parts = Vec::new();
    let mut records = Vec::new();
    for (index, pool) in lists.storage.pools.iter().enumerate() {
        for &route in
            frame.map_or(
                &[Route::Early][..],
                |(frame, needed)| if needed.pools[index] { frame.pools[index].routes() } else { &[] },
            )
        {
            for list in &lists.by_pool[index] {
                parts.push((&list.records, list.bytes_of_records(route)));
                records.extend(blank_records(&pool.compiled, route));
            }
        }
    }
    let fill =
        |args: Vec<_>| records.into_iter().zip(args).map(|(record, args)| DrawRecord { args, ..record }).collect();
    read_later(lists.storage.gpu(), encoder, &parts, |args| then(args.map(fill)));
}

fn blank_records(pool: &CompiledPool, route: Route) -> Vec<DrawRecord> {
    let batch = DrawRecord {
        mesh: "mixed".to_owned(),
        mesh_number: 0,
        lod: 0,
        vertex_count: 4 * BATCH_UNITS,
        late: route == Route::Late,
        args: DrawIndexedIndirectArgs::default(),
    };
    if pool.features.geometry.is_mixed {
        return vec![batch];
    }
    let record = |lod: &MeshLod| DrawRecord {
        mesh: lod.mesh.clone(),
        mesh_number: lod.mesh_number,
        lod: lod.level,
        vertex_count: lod.vertex_count,
        ..batch
    };
    pool.lods.all.iter().map(record).collect()
}
