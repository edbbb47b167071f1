//! A pool is the particles that are blended in one way, from every effect. It is stepped, culled and drawn as one.
//!
//! ```text
//! opaque      split by what would slow the others down          drawn first
//! decals      as the next three, among themselves
//! multiply    split as the opaque ones are
//! sorted      all together, because they must be in one order
//! additive    split as the opaque ones are
//! distort     all together, so that the picture moves once      drawn last
//! ```
//!
//! A dispatch and a draw for each emitter would be simpler, but would cost the CPU more than the particles cost the GPU
//! once there are hundreds, and could not sort across them. One pool for everything would make each particle pay for
//! all features. So shaders are specialised for a pool's [`PoolFeatures`], and branch on each emitter's [`Traits`].

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{
    atlas::Atlas,
    brightness::Brightness,
    effect::CompiledEffect,
    features::{Blending, Generation, GeometryFeatures, Medium, PoolFeatures},
    geometry::{Geometry, LodTable},
    role::Role,
    tables::TableBuilder,
    traits::Traits,
};
use crate::{
    gpu::shader::ShaderOptions,
    scene::{Blend, Emitter, MeshSource, Program, Shape, distinct_meshes, path::Tempo},
};

pub(crate) struct CompiledPool {
    pub features: PoolFeatures,
    /// The library's, and those that follow from the features.
    pub shader_options: ShaderOptions,
    pub lods: LodTable,
    pub generations: Vec<Generation>,
    pub brightness: Brightness,
    /// Whether some are so faint that a target of half floats would stop adding them up.
    pub is_faint: bool,
    /// About what share of its particles need no place in an order.
    pub splattable_share: f64,
    /// Whether it has scenery, or any lit particle that could fill the picture as that does.
    pub has_large_surfaces: bool,
}

/// One role of one effect.
#[derive(Clone, Copy)]
pub(super) struct PoolMember<'a> {
    pub effect: usize,
    pub role_index: usize,
    pub compiled: &'a CompiledEffect,
    pub role: &'a Role,
    pub emitter: &'a Emitter,
    /// The role's, and those that all roles share.
    pub traits: Traits,
    /// Of the main scene's first step group, by which its colliders move for other effects.
    pub main_tempo: Tempo,
}

/// A pool whose rows are in the tables, while other pools may still add theirs.
pub(super) struct PoolDraft<'a> {
    blending: Blending,
    medium: Medium,
    pub members: Vec<PoolMember<'a>>,
    meshes: Vec<&'a MeshSource>,
    /// In the table of emitters, one for each member.
    pub rows: Range<u32>,
}

/// What sets pools apart, in the order of drawing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PoolKey {
    /// Opaque particles are not, and nor are the decals on them.
    is_in_the_air: bool,
    blending: Blending,
    medium: Medium,
    /// They make every instance of their pool larger.
    has_axes: bool,
    /// They make every fragment of their pool slower.
    has_fragment_effects: bool,
    /// They do both.
    has_details: bool,
    /// The grid of neighbours has room for every slot of their pool.
    feels_neighbors: bool,
    /// Each slot of their pool is weighed as a light.
    shines: bool,
}

pub(super) fn sort_into_pools<'a>(
    members: &[PoolMember<'a>],
    tables: &mut TableBuilder,
    atlas: &Atlas,
) -> Vec<PoolDraft<'a>> {
    let has_alpha = |decal| members.iter().any(|it| it.emitter.blend == Blend::Alpha && it.emitter.decal == decal);
    let has_alpha = [has_alpha(false), has_alpha(true)];

    let mut pools = BTreeMap::<PoolKey, Vec<PoolMember>>::new();
    for &member in members {
        let emitter = member.emitter;
        let blending = match emitter.blend {
            Blend::Opaque => Blending::Opaque,
            Blend::Add if !has_alpha[usize::from(emitter.decal)] => Blending::Additive,
            Blend::Add | Blend::Alpha => Blending::Sorted,
            Blend::Multiply => Blending::Multiplying,
            Blend::Distort => Blending::Distorting,
        };
        let is_in_the_air = blending != Blending::Opaque && !emitter.decal;
        let can_split = !matches!(blending, Blending::Sorted | Blending::Distorting);
        let has_axes = can_split && emitter.has_axes();
        let has_fragment_effects = can_split && emitter.has_fragment_effects();
        let feels_neighbors = can_split && emitter.search_radius().is_some();
        let has_details = can_split && emitter.has_details();
        let shines = can_split && emitter.light.is_some();
        let medium = member.compiled.medium_of(member.role.emitter);
        let key = PoolKey {
            is_in_the_air,
            blending,
            medium,
            has_axes,
            has_fragment_effects,
            has_details,
            feels_neighbors,
            shines,
        };
        pools.entry(key).or_default().push(member);
    }

    let draft = |(key, members): (PoolKey, Vec<PoolMember<'a>>)| {
        let mut meshes = distinct_meshes(members.iter().map(|member| member.emitter));
        // The quad comes last, which is where tiles look for it.
        meshes.sort_by_key(|mesh| mesh.is_quad());
        let rows = tables.add(&members, &meshes, atlas);
        PoolDraft { blending: key.blending, medium: key.medium, members, meshes, rows }
    };
    pools.into_iter().map(draft).collect()
}

impl PoolDraft<'_> {
    pub fn features(&self, tables: &TableBuilder, only_ring: Option<u32>) -> PoolFeatures {
        let traits: Traits = self.members.iter().map(|member| member.traits).collect();
        let has_meshes = self.meshes.iter().any(|mesh| !mesh.is_quad());
        let meshes_turn = has_meshes && traits.intersects(Traits::LOCAL | Traits::ORIENTED);
        let materials = tables.material_features(&self.rows, &self.members);
        let has_several_shapes = self.meshes.len() > 1 || (materials.has_outlines && materials.has_squares);
        let any = |test: fn(&Emitter) -> bool| self.members.iter().any(|member| test(member.emitter));
        let geometry = GeometryFeatures {
            has_quads: self.meshes.iter().any(|mesh| mesh.is_quad()),
            has_meshes,
            has_vertex_colors: self.meshes.iter().any(|source| source.mesh().has_colors()),
            has_rotation: traits.contains(Traits::SPINS) || meshes_turn,
            needs_normals: any(|it| {
                let has_surfaces = it.has_solid_meshes() || it.trail.is_some() || (it.turns_quads() && !it.is_volume());
                has_surfaces && (it.is_lit() || it.has_details())
            }),
            has_lit_details: any(|it| {
                it.is_lit() && it.has_details() && (!it.is_volume() || it.has_solid_meshes() || it.trail.is_some())
            }),
            has_lit_planes: any(|it| it.turns_quads() && it.is_lit() && !it.is_volume() && !it.has_details()),
            has_upright_meshes: self.meshes.iter().any(|source| source.mesh().is_upright()),
            has_axes: any(Emitter::has_axes),
            is_mixed: self.blending == Blending::Sorted && has_several_shapes,
            has_trails: any(|it| it.trail.is_some()),
        };
        PoolFeatures {
            blending: self.blending,
            medium: self.medium,
            traits,
            geometry,
            materials,
            forces: tables.force_features(&self.rows),
            keyed_curves: tables.keyed_curves(&self.rows),
            only_ring,
            only_emitter: (self.rows.len() == 1).then_some(self.rows.start),
        }
    }

    pub fn finish(&self, features: PoolFeatures, library_options: &ShaderOptions, geometry: &Geometry) -> CompiledPool {
        let mut shader_options = library_options.clone();
        shader_options.flags |= features.shader_flags();
        shader_options.constants.extend(features.shader_constants());
        shader_options.constants.insert("SPLATS_THIN_QUADS", self.splattable().any(|it| it.emitter.has_axes()).into());
        CompiledPool {
            features,
            shader_options,
            lods: geometry.lod_table(&self.members, &self.meshes, &features),
            generations: self.generations(),
            is_faint: self.members.iter().any(PoolMember::is_faint),
            splattable_share: self.splattable_share(),
            has_large_surfaces: self.members.iter().any(PoolMember::is_large_surface),
            brightness: Brightness::of(&self.members),
        }
    }

    /// Those whose particles may need no place in an order.
    fn splattable(&self) -> impl Iterator<Item = &PoolMember<'_>> {
        self.members.iter().filter(|it| self.blending != Blending::Sorted || !it.traits.contains(Traits::COVERS))
    }

    fn splattable_share(&self) -> f64 {
        self.splattable().map(PoolMember::weight).sum::<f64>()
            / self.members.iter().map(PoolMember::weight).sum::<f64>()
    }

    fn generations(&self) -> Vec<Generation> {
        let numbers: BTreeSet<u32> = self.members.iter().map(|member| member.role.generation).collect();
        let generation = |&number: &u32| {
            let members = || self.members.iter().filter(|member| member.role.generation == number);
            let any = |test: fn(&Emitter) -> bool| members().any(|member| test(member.emitter));
            Generation {
                number,
                shares_pool: numbers.len() > 1,
                has_parents: any(|emitter| emitter.sub_emitters().next().is_some()),
                has_programs: any(|emitter| emitter.wgsl.as_ref().is_some_and(Program::simulates)),
                searches_neighbors: any(|emitter| emitter.wgsl.as_ref().is_some_and(Program::searches)),
                has_neighbor_forces: any(|emitter| emitter.flock.is_some() || emitter.liquid.is_some()),
                has_baked_shapes: any(|emitter| emitter.shapes().any(Shape::is_baked)),
                has_host_shapes: any(|emitter| emitter.shape == Shape::Host {}),
                has_foam: members().any(|it| it.traits.contains(Traits::FOAM))
                    || any(|it| it.liquid.is_some_and(|it| it.foam.is_some())),
                has_events: any(|emitter| !emitter.events.is_empty()),
            }
        };
        numbers.iter().map(generation).collect()
    }
}

impl PoolMember<'_> {
    /// The slots that it has by itself. Code may give it more, so it never counts as none.
    pub fn weight(&self) -> f64 {
        let rings = self.compiled.rings.iter().filter(|ring| ring.role == self.role_index);
        1.0 + rings.map(|ring| ring.room.slots as f64).sum::<f64>()
    }

    fn is_large_surface(&self) -> bool {
        const LEAST_METRES: f32 = 10.0;

        let is_large = self.traits.contains(Traits::SCENERY) || self.emitter.size.largest(|&size| size) >= LEAST_METRES;
        self.emitter.is_lit() && is_large
    }

    fn is_faint(&self) -> bool {
        // A half float has 11 bits, so near white this is rounded by up to an eighth.
        const FAINT: f32 = 1.0 / 512.0;

        let color = &self.emitter.color;
        let strongest = match self.emitter.blend {
            Blend::Opaque | Blend::Multiply | Blend::Distort => return false,
            Blend::Add => {
                color.largest(|color| color.0.truncate().max_element() * color.0.w) * (1.0 + self.emitter.emission)
            }
            Blend::Alpha => color.largest(|color| color.0.w),
        };
        0.0 < strongest && strongest < FAINT
    }
}
