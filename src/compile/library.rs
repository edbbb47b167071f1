//! All that follows from the loaded scenes alone: their tables, their meshes, and the pools that they fall into.
//!
//! Every shader is specialised here, so playing more or fewer of them never builds a pipeline. Loading or editing one
//! makes a new library.

use std::sync::Arc;

use super::{
    atlas::{Atlas, Sheet},
    effect::CompiledEffect,
    geometry::{Geometry, sheets_of_mesh},
    pool::{CompiledPool, PoolDraft, PoolMember, sort_into_pools},
    role::Source,
    tables::{TableBuilder, Tables, details::DetailSheets},
    traits::Traits,
};
use crate::{
    error::Error,
    gpu::{
        Gpu,
        flags::ShaderFlags,
        shader::{GeneratedFiles, ShaderOptions},
        shared_pipelines::Lease,
    },
    scene::{MeshSource, Scene, distinct_meshes},
};

/// With fewer rings than this, shaders take them as a uniform.
pub(crate) const FEW_RINGS: usize = 32;

pub(crate) struct EffectLibrary {
    pub gpu: Arc<Gpu>,
    /// The main scene comes first.
    pub effects: Vec<Arc<CompiledEffect>>,
    /// Whether code may spawn, move and fire. Until then, shaders take the rings for fixed.
    pub is_dynamic: bool,
    /// Whether particles store an anchor.
    pub is_anchored: bool,
    pub tables: Tables,
    pub geometry: Geometry,
    pub atlas: Atlas,
    /// In the order in which they are drawn.
    pub pools: Vec<Arc<CompiledPool>>,
    /// For shaders that are not one pool's.
    pub shader_options: ShaderOptions,
    /// Each playing effect has room for this many parameters, and for this many step groups.
    pub parameters_each: usize,
    pub step_groups_each: usize,
    /// Each ring has room for the states of this many actors.
    pub actors_each: usize,
    /// For each row of the table of emitters: its effect, and its place there.
    pub emitters_by_row: Arc<[(usize, usize)]>,
    /// By effect and step group, the pools that it has particles in.
    pub pools_used: Vec<Vec<Vec<usize>>>,
    /// By effect and role.
    locations: Vec<Vec<RoleLocation>>,
    _lease: Lease,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RoleLocation {
    pub pool: usize,
    /// In the table of emitters.
    pub row: u32,
}

impl EffectLibrary {
    /// What is costly and has not changed is taken from `earlier`, so that an edit shows at once.
    pub fn new(
        gpu: &Arc<Gpu>,
        effects: Vec<Arc<CompiledEffect>>,
        is_dynamic: bool,
        earlier: Option<&Self>,
    ) -> Result<Arc<Self>, Error> {
        // Code can put an effect anywhere.
        let is_anchored = is_dynamic || effects[0].reaches_far();
        let members = members(&effects, is_dynamic, if is_anchored { Traits::ANCHORED } else { Traits::empty() });
        let meshes = distinct_meshes(members.iter().map(|member| member.emitter));
        let atlas = Atlas::new(gpu, sheets(&members, &meshes), earlier.map(|earlier| &earlier.atlas))?;
        let geometry = Geometry::new(gpu, &meshes, &atlas)?;

        let mut builder = TableBuilder::default();
        let drafts = sort_into_pools(&members, &mut builder, &atlas);
        let tables = builder.pack(gpu)?;

        let has_few_rings = !is_dynamic && effects[0].rings.len() < FEW_RINGS;
        let flags = ShaderFlags::DYNAMIC.when(is_dynamic)
            | ShaderFlags::ANCHORED.when(is_anchored)
            | ShaderFlags::FEW_RINGS.when(has_few_rings)
            | ShaderFlags::SOFTWARE.when(gpu.is_software())
            | ShaderFlags::SEVERAL_GROUPS.when(is_dynamic || builder.has_several_groups())
            | ShaderFlags::ACTORS.when(builder.actors_each() > 0)
            | ShaderFlags::SHORT_TABLES.when(tables.short.is_some())
            | geometry.shader_flags();
        let generated = GeneratedFiles::new(builder.generated_files());
        let lease = gpu.pipelines.lease(&generated);
        let shader_options = ShaderOptions { flags, generated: Some(generated), ..ShaderOptions::default() };

        let locations = locations(&effects, &drafts);
        let mut pools = Vec::new();
        for (index, draft) in drafts.iter().enumerate() {
            let only_ring = if is_dynamic { None } else { only_ring_in(index, &effects[0], &locations[0]) };
            let features = draft.features(&builder, only_ring);
            pools.push(Arc::new(draft.finish(features, &shader_options, &geometry)));
        }
        let in_order = drafts.iter().flat_map(|draft| &draft.members);
        let emitters_by_row = in_order.map(|member| (member.effect, member.role.emitter)).collect();

        Ok(Arc::new(Self {
            gpu: gpu.clone(),
            pools_used: pools_used(&effects, &drafts),
            parameters_each: effects.iter().map(|effect| effect.scene.parameters.len()).max().unwrap_or(0),
            step_groups_each: effects.iter().map(|effect| effect.step_groups.len()).max().unwrap_or(1),
            actors_each: builder.actors_each(),
            effects,
            is_dynamic,
            is_anchored,
            tables,
            geometry,
            atlas,
            pools,
            shader_options,
            emitters_by_row,
            locations,
            _lease: lease,
        }))
    }

    pub fn location(&self, effect: usize, role: usize) -> RoleLocation {
        self.locations[effect][role]
    }

    /// The most slots of a pool that one more playing effect can take.
    pub fn largest_spawn_in(&self, pool: usize) -> u64 {
        let slots_of = |(effect, locations): (&Arc<CompiledEffect>, &Vec<RoleLocation>)| {
            let rings = effect.rings.iter().filter(|ring| locations[ring.role].pool == pool);
            rings.map(|ring| ring.room.slots).fold(0, u64::saturating_add)
        };
        self.effects.iter().zip(&self.locations).skip(1).map(slots_of).max().unwrap_or(0)
    }

    /// Its light, sky and fog are those of all.
    pub fn main_scene(&self) -> &Scene {
        &self.effects[0].scene
    }

    pub fn last_generation(&self) -> u32 {
        self.pools.iter().flat_map(|pool| &pool.generations).map(|generation| generation.number).max().unwrap_or(0)
    }

    /// On the GPU, apart from the geometry.
    pub fn bytes(&self) -> u64 {
        self.tables.bytes + self.atlas.bytes
    }
}

/// The roles that can have particles.
fn members(effects: &[Arc<CompiledEffect>], is_dynamic: bool, shared_traits: Traits) -> Vec<PoolMember<'_>> {
    let main_tempo = effects[0].scene.tempo(effects[0].step_groups[0].substeps);
    let mut members = Vec::new();
    for (effect, compiled) in effects.iter().enumerate() {
        let mut has_ring = vec![false; compiled.roles.len()];
        for ring in &compiled.rings {
            has_ring[ring.role] = true;
        }
        for (role_index, role) in compiled.roles.iter().enumerate() {
            let code_can_reach = is_dynamic && role.source != Source::Schedule;
            if has_ring[role_index] || code_can_reach {
                let emitter = &compiled.scene.emitters[role.emitter];
                let traits = role.traits | shared_traits;
                members.push(PoolMember { effect, role_index, compiled, role, emitter, traits, main_tempo });
            }
        }
    }
    members
}

/// Every picture that they draw with.
fn sheets(members: &[PoolMember], meshes: &[&MeshSource]) -> Vec<Sheet> {
    let mut sheets = Vec::new();
    for PoolMember { emitter, .. } in members {
        for material in [emitter.material()].into_iter().chain(emitter.trail_material()) {
            sheets.extend(Sheet::of(&material));
            sheets.extend(DetailSheets::of(&material).all());
        }
    }
    for source in meshes {
        sheets.extend(sheets_of_mesh(source));
    }
    sheets
}

fn locations(effects: &[Arc<CompiledEffect>], drafts: &[PoolDraft]) -> Vec<Vec<RoleLocation>> {
    let mut locations: Vec<_> = effects.iter().map(|it| vec![RoleLocation::default(); it.roles.len()]).collect();
    for (pool, draft) in drafts.iter().enumerate() {
        for (member, row) in draft.members.iter().zip(draft.rows.clone()) {
            locations[member.effect][member.role_index] = RoleLocation { pool, row };
        }
    }
    locations
}

fn pools_used(effects: &[Arc<CompiledEffect>], drafts: &[PoolDraft]) -> Vec<Vec<Vec<usize>>> {
    let mut used: Vec<Vec<Vec<usize>>> = effects.iter().map(|it| vec![Vec::new(); it.step_groups.len()]).collect();
    for (pool, draft) in drafts.iter().enumerate() {
        for member in &draft.members {
            let pools = &mut used[member.effect][member.compiled.step_group_of[member.role.emitter]];
            if pools.last() != Some(&pool) {
                pools.push(pool);
            }
        }
    }
    used
}

/// The row of a pool's ring, if it has exactly one. The rings of a scene that is not dynamic are rows 1, 2, 3 and so on.
fn only_ring_in(pool: usize, main: &CompiledEffect, locations: &[RoleLocation]) -> Option<u32> {
    let mut in_pool = main.rings.iter().zip(1..).filter(|(ring, _)| locations[ring.role].pool == pool);
    let (_, row) = in_pool.next()?;
    in_pool.next().is_none().then_some(row)
}
