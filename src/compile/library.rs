//! All that follows from the loaded scenes alone: their tables, their meshes, and the pools that they fall into.
//!
//! Every shader flag is decided here, so playing more or fewer of them never builds a pipeline.

use std::{collections::BTreeMap, sync::Arc};

use glam::UVec2;

use super::{
    atlas::{Atlas, Sheet},
    effect::{CompiledEffect, Role, StepGroup},
    geometry::{Geometry, MeshLod},
    tables::{FEW_ROWS, Tables},
    traits::Traits,
};
use crate::{
    error::Error,
    gpu::{Gpu, PassBuilder},
    scene::{Blend, Emitter, Light, MeshSource, Program, distinct_meshes},
};

/// How a pool is drawn, in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Blending {
    Opaque,
    /// Alpha-blended particles, and the additive ones that must keep their order among them.
    Sorted,
    Additive,
}

pub(crate) struct EffectLibrary {
    /// With the tables bound.
    pub setup: PassBuilder,
    /// The main scene comes first.
    pub effects: Vec<Arc<CompiledEffect>>,
    /// Whether code may spawn, move and fire. Until then, shaders take the rings for fixed.
    pub is_dynamic: bool,
    pub geometry: Geometry,
    /// In the order in which they are drawn.
    pub pools: Vec<Arc<PoolKind>>,
    pub parameters_each: usize,
    /// A playing effect has a cue for each of its paces, in a run of this length.
    pub frames_each: usize,
    /// For each row of the table of emitters: its blueprint, and its place there.
    pub emitters_by_row: Arc<[(usize, usize)]>,
    atlas: Atlas,
    /// For each blueprint and role that can have particles.
    locations: Vec<Vec<RoleLocation>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RoleLocation {
    pub pool: usize,
    /// In the table of emitters.
    pub row: u32,
}

/// Particles that are blended in one way.
pub(crate) struct PoolKind {
    /// With the pool's flags set and its tables bound.
    pub setup: PassBuilder,
    pub blending: Blending,
    pub traits: Traits,
    pub lods: Vec<MeshLod>,
    pub has_substeps: bool,
    pub has_quads: bool,
    pub has_meshes: bool,
    /// Whether a table says which ring each page of slots is in. With one ring there is no need.
    pub is_paged: bool,
    /// Each generation in it, with the flags that its step needs.
    pub generations: Vec<(u32, Flags)>,
    /// The most light that any stack of these particles can give, if there is such a bound.
    pub brightest: Option<f32>,
}

pub(crate) type Flags = Vec<(&'static str, bool)>;

/// One role of one blueprint.
#[derive(Clone, Copy)]
pub(crate) struct PoolMember<'a> {
    pub effect: usize,
    pub number: usize,
    pub compiled: &'a CompiledEffect,
    pub role: &'a Role,
    pub emitter: &'a Emitter,
    /// The role's, and those that all roles share.
    pub traits: Traits,
}

impl PoolMember<'_> {
    fn step_group(&self) -> &StepGroup {
        &self.compiled.step_groups[self.compiled.step_group_of[self.role.emitter]]
    }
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
        let setup = PassBuilder::new(gpu.clone());
        let meshes = distinct_meshes(members.iter().map(|member| member.emitter));
        let atlas = Atlas::new(&setup, sheets(&members, &meshes), earlier.map(|earlier| &earlier.atlas))?;
        let setup = atlas.bind(&setup);
        let geometry = Geometry::new(&setup, &meshes, &atlas)?;

        let mut locations: Vec<_> = effects.iter().map(|it| vec![RoleLocation::default(); it.roles.len()]).collect();
        let (mut tables, mut groups) = (Tables::default(), Vec::new());
        for (blending, members) in by_blending(&members) {
            let mut meshes = distinct_meshes(members.iter().map(|member| member.emitter));
            // The quad comes last, which is where a sorted list draws it.
            meshes.sort_by_key(|mesh| mesh.is_quad());
            let rows = tables.add(&members, &meshes, &atlas);
            for (member, row) in members.iter().zip(rows.clone()) {
                locations[member.effect][member.number] = RoleLocation { pool: groups.len(), row };
            }
            groups.push((blending, members, meshes, rows));
        }

        let fixed_rings = (!is_dynamic).then(|| &effects[0].rings);
        // `shaders/compile/tables.wgsl` says why a software device is left out.
        let few_rings = fixed_rings.is_some_and(|rings| rings.len() < FEW_ROWS) && !gpu.is_software();
        let setup = tables.bind(&geometry.bind(&setup), is_dynamic)?.flags([
            ("dynamic", is_dynamic),
            ("anchored", is_anchored),
            ("few_rings", few_rings),
        ]);
        let light = &effects[0].scene.light;
        let pools = groups.iter().enumerate().map(|(index, (blending, members, meshes, rows))| {
            let in_pool =
                fixed_rings.into_iter().flatten().zip(1..).filter(|(ring, _)| locations[0][ring.role].pool == index);
            let only_ring = if let [(_, row)] = in_pool.take(2).collect::<Vec<_>>()[..] { Some(row) } else { None };
            let setup = tables.specialise(&setup, rows.clone(), meshes);
            Arc::new(PoolKind::new(&setup, *blending, members, meshes, &geometry, only_ring, light))
        });
        let (pools, parameters_each) = (pools.collect(), effects.iter().map(|it| it.scene.parameters.len()).max());
        let parameters_each = parameters_each.unwrap_or(0);
        let frames_each = effects.iter().map(|compiled| compiled.step_groups.len()).max().unwrap_or(1);
        let members = groups.iter().flat_map(|(_, members, ..)| members);
        let emitters_by_row = members.map(|member| (member.effect, member.role.emitter)).collect();
        Ok(Arc::new(Self {
            emitters_by_row,
            frames_each,
            setup,
            effects,
            is_dynamic,
            geometry,
            pools,
            parameters_each,
            atlas,
            locations,
        }))
    }

    pub fn location(&self, effect: usize, role: usize) -> RoleLocation {
        self.locations[effect][role]
    }

    pub fn light(&self) -> &Light {
        &self.effects[0].scene.light
    }

    pub fn last_generation(&self) -> u32 {
        self.pools.iter().flat_map(|pool| &pool.generations).map(|(generation, _)| *generation).max().unwrap_or(0)
    }
}

/// The roles that can have particles.
fn members(effects: &[Arc<CompiledEffect>], is_dynamic: bool, shared_traits: Traits) -> Vec<PoolMember<'_>> {
    let members = effects.iter().enumerate().flat_map(|(effect, compiled)| {
        let from_schedule = compiled.scene.emitters.len();
        let mut used: Vec<bool> = (0..compiled.roles.len()).map(|role| is_dynamic && role >= from_schedule).collect();
        compiled.rings.iter().for_each(|ring| used[ring.role] = true);
        let roles = compiled.roles.iter().enumerate().filter(move |(number, _)| used[*number]);
        roles.map(move |(number, role)| PoolMember {
            effect,
            number,
            compiled,
            role,
            traits: role.traits | shared_traits,
            emitter: &compiled.scene.emitters[role.emitter],
        })
    });
    members.collect()
}

/// Every picture that they draw with.
fn sheets(members: &[PoolMember], meshes: &[&MeshSource]) -> Vec<Sheet> {
    let sprites = members.iter().flat_map(|PoolMember { emitter, .. }| {
        let own = emitter.sprite.iter().map(|sprite| (sprite.image(), emitter.flipbook.unwrap_or_default().grid()));
        own.chain(emitter.trail.iter().flat_map(|trail| &trail.sprite).map(|sprite| (sprite.image(), UVec2::ONE)))
    });
    sprites
        .chain(meshes.iter().flat_map(|source| source.mesh().textures.clone()).map(|image| (image, UVec2::ONE)))
        .collect()
}

fn by_blending<'a>(members: &[PoolMember<'a>]) -> impl Iterator<Item = (Blending, Vec<PoolMember<'a>>)> {
    let alpha = || members.iter().map(|member| member.emitter).filter(|emitter| emitter.blend == Blend::Alpha);
    let (any_alpha, alpha_quads) =
        (alpha().next().is_some(), alpha().any(|emitter| emitter.has_quads() || emitter.trail.is_some()));
    let blending_of = move |emitter: &Emitter| match emitter.blend {
        Blend::Opaque => Blending::Opaque,
        // Quads come after all meshes, so additive ones need no order unless there are alpha ones.
        Blend::Add if !(alpha_quads || (any_alpha && emitter.has_solid_meshes())) => Blending::Additive,
        Blend::Add | Blend::Alpha => Blending::Sorted,
    };
    // Strips make every instance of their pool larger, and the grid of neighbours has room for every slot of one.
    // So those keep to themselves, unless they must be sorted.
    let kind_of = move |emitter: &Emitter| match blending_of(emitter) {
        Blending::Sorted => (Blending::Sorted, false, false),
        blending => (blending, emitter.has_axes(), emitter.search_radius().is_some()),
    };
    let mut pools = BTreeMap::<_, Vec<PoolMember>>::new();
    members.iter().for_each(|member| pools.entry(kind_of(member.emitter)).or_default().push(*member));
    pools.into_iter().map(|((blending, ..), members)| (blending, members))
}

impl PoolKind {
    fn new(
        setup: &PassBuilder,
        blending: Blending,
        members: &[PoolMember],
        meshes: &[&MeshSource],
        geometry: &Geometry,
        only_ring: Option<u32>,
        light: &Light,
    ) -> Self {
        let traits: Traits = members.iter().map(|member| member.traits).collect();
        let (has_quads, has_meshes) = (meshes.iter().any(|it| it.is_quad()), meshes.iter().any(|it| !it.is_quad()));
        let spins =
            traits.contains(Traits::SPINS) || (traits.intersects(Traits::LOCAL | Traits::ORIENTED) && has_meshes);
        let any = |test: fn(&Emitter) -> bool| members.iter().any(|member| test(member.emitter));
        let columns = traits.columns().map(|(name, columns)| (name, columns.start.into()));
        let setup = setup
            .flags([
                ("opaque", blending == Blending::Opaque),
                ("sorted", blending == Blending::Sorted),
                ("quads", has_quads),
                ("meshes", has_meshes),
                ("spin", spins),
                ("oriented", traits.contains(Traits::ORIENTED)),
                ("axes", any(Emitter::has_axes)),
                ("trails", any(|emitter| emitter.trail.is_some())),
                ("vertex_colors", meshes.iter().any(|source| source.mesh().has_colors())),
                ("lighting", traits.contains(Traits::LIT)),
            ])
            .constants(columns.chain([
                ("PAGES", traits.column_count().into()),
                ("POOL_TRAITS", traits.bits().into()),
                ("ONLY_RING", only_ring.map_or(-1.0, f64::from)),
            ]));
        let (setup, lods) = geometry.bind_pool(&setup, members, meshes, blending);

        let most_light = 1.0 + 4.0 * light.sun.0.max_element() + light.ambient.0.max_element();
        let brightness = |PoolMember { emitter, role, .. }: &PoolMember| {
            let bounded = emitter.blend == Blend::Alpha && !role.traits.contains(Traits::TINTED);
            bounded.then(|| {
                emitter.color.largest(|color| color.0.max_element())
                    * (emitter.emission + if emitter.is_lit() { most_light } else { 1.0 })
            })
        };
        Self {
            brightest: members.iter().try_fold(1.0, |most, member| Some(brightness(member)?.max(most))),
            has_substeps: members.iter().any(|member| member.step_group().substeps > 1),
            is_paged: only_ring.is_none(),
            generations: generations(members),
            setup,
            blending,
            traits,
            lods,
            has_quads,
            has_meshes,
        }
    }
}

fn generations(members: &[PoolMember]) -> Vec<(u32, Flags)> {
    let mut numbers: Vec<u32> = members.iter().map(|member| member.role.generation).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let specialise = |&generation: &u32| {
        let emitters =
            || members.iter().filter(|member| member.role.generation == generation).map(|member| member.emitter);
        let flags = vec![
            ("generations", numbers.len() > 1),
            ("children", generation > 0),
            ("parents", emitters().any(|emitter| emitter.sub_emitters().next().is_some())),
            ("programs", emitters().any(|emitter| emitter.wgsl.is_some())),
            ("searching", emitters().any(|emitter| emitter.wgsl.as_ref().is_some_and(Program::searches))),
            ("neighbor_forces", emitters().any(|emitter| emitter.flock.is_some() || emitter.liquid.is_some())),
            ("baked_shapes", emitters().any(|emitter| emitter.shape.mesh().is_some())),
        ];
        (generation, flags)
    };
    numbers.iter().map(specialise).collect()
}
