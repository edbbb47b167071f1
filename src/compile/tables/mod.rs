//! The loaded scenes as rows of numbers, so that one dispatch can serve any number of emitters.
//!
//! Each role has a row in the table of emitters. Whatever it has several of, such as forces or the keyframes of a
//! curve, is a run of rows in another table, which it names by a first row and a count. The tables lie end to end:
//!
//! ```text
//! emitters │ radial forces │ noises │ fields │ colliders │ keyframes │ trains │ flows │ actors │ host rows
//! └──────────── a uniform too, if they fit one ──────────┘                                       └ written as effects play
//! ```
//!
//! A buffer for each would be plainer, but WebGPU allows a stage only eight. So they are the arrays of one WGSL struct,
//! `shaders/compile/tables.wgsl`, whose lengths are generated. Those go up in large steps, so that an edit seldom
//! changes a shader. Point clouds and grids are in a texture, and materials in a uniform.
//!
//! Generating a shader for each emitter would need no tables, but then each edit would wait for the compiler.

pub(crate) mod actors;
pub(crate) mod baked;
pub(crate) mod colliders;
pub(crate) mod curves;
pub(crate) mod details;
pub(crate) mod emitters;
pub(crate) mod forces;
pub(crate) mod materials;
pub(crate) mod neighbors;
mod programs;
pub(crate) mod shapes;
pub(crate) mod tracks;

use std::{collections::HashMap, ops::Range, sync::Arc};

use bytemuck::Pod;
use glam::{UVec2, uvec2};

use self::{
    actors::{ActorRow, Part},
    baked::Baked,
    colliders::{ColliderRow, Colliders},
    curves::Curves,
    emitters::EmitterRow,
    forces::Forces,
    materials::{DrawnOn, MaterialTable, MaterialUse},
    neighbors::Groups,
    programs::Programs,
};
use super::{
    atlas::Atlas,
    features::{ForceFeatures, MaterialFeatures},
    pool::PoolMember,
    schedule::{FlowRow, TrainRow},
};
use crate::{
    error::Error,
    gpu::{Gpu, factory::Factory, memory::check_binding},
    scene::MeshSource,
};

pub(crate) struct Tables {
    /// All but the host rows. Each storage makes a buffer of them, with room for its own.
    pub packed: Vec<u8>,
    /// The first few, which most GPUs read for next to nothing as a uniform.
    pub short: Option<wgpu::Buffer>,
    pub materials: wgpu::Buffer,
    pub material_details: Option<wgpu::TextureView>,
    pub baked: Option<wgpu::TextureView>,
    /// For each run of rows that the host's colliders fill: where it starts, in bytes, and what its scene gives each row.
    pub host_colliders: Vec<(u64, ColliderRow)>,
    /// Of the buffers and textures.
    pub bytes: u64,
}

#[derive(Default)]
pub(crate) struct TableBuilder {
    emitters: Vec<EmitterRow>,
    trains: Vec<TrainRow>,
    flows: Vec<FlowRow>,
    actors: Vec<ActorRow>,
    curves: Curves,
    forces: Forces,
    colliders: Colliders,
    baked: Baked,
    materials: MaterialTable,
    programs: Programs,
    groups: Groups,
}

impl TableBuilder {
    /// In the order of `AllTables` in `shaders/compile/tables.wgsl`: those that may be a uniform, and then the rest.
    fn layout(&self) -> (Vec<Table<'_>>, Vec<Table<'_>>) {
        let short = vec![
            Table::new("EMITTER_ROWS", &self.emitters, 32),
            Table::new("RADIAL_FORCE_ROWS", &self.forces.radial_forces, 64),
            Table::new("NOISE_ROWS", &self.forces.noises, 64),
            Table::new("FIELD_ROWS", &self.forces.fields, 32),
            Table::new("COLLIDER_ROWS", &self.colliders.rows, 128),
        ];
        let long = vec![
            Table::new("KEYFRAME_ROWS", &self.curves.keyframes, 1024),
            Table::new("TRAIN_ROWS", &self.trains, 128),
            Table::new("FLOW_ROWS", &self.flows, 256),
            Table::new("ACTOR_ROWS", &self.actors, 64),
        ];
        (short, long)
    }

    /// Adds a row for each of a pool's members.
    pub(super) fn add(&mut self, members: &[PoolMember], meshes: &[&MeshSource], atlas: &Atlas) -> Range<u32> {
        let mesh_numbers = meshes.iter().copied().zip(0..).collect();
        let first = self.emitters.len() as u32;
        let mut by_emitter = HashMap::new();
        for member in members {
            let shared = by_emitter
                .entry((member.effect, member.role.emitter))
                .or_insert_with(|| self.emitter_row(member, &mesh_numbers, atlas));
            self.emitters.push(shared.in_role(member));
        }
        first..self.emitters.len() as u32
    }

    pub(super) fn pack(&self, gpu: &Arc<Gpu>) -> Result<Tables, Error> {
        let (short, long) = self.layout();
        let short_bytes: usize = short.iter().map(Table::padded_bytes).sum();
        let long_bytes: usize = long.iter().map(Table::padded_bytes).sum();
        check_binding(gpu, "the emitters' curves, bursts, forces and colliders", (short_bytes + long_bytes) as u64)?;

        let mut packed = Vec::with_capacity(short_bytes + long_bytes);
        for table in short.iter().chain(&long) {
            let end = packed.len() + table.padded_bytes();
            packed.extend_from_slice(table.bytes);
            packed.resize(end, 0);
        }

        let factory = Factory::new(gpu);
        let fits_uniform = short_bytes as u64 <= gpu.limits.max_uniform_buffer_binding_size.min(64 << 10);
        let colliders_start = short_bytes - short.last().map_or(0, Table::padded_bytes);
        let offset_of = |row: usize| (colliders_start + row * size_of::<ColliderRow>()) as u64;
        Ok(Tables {
            host_colliders: self.colliders.host_runs().map(|(first, row)| (offset_of(first), row)).collect(),
            short: fits_uniform.then(|| factory.filled("tables", &packed[..short_bytes], wgpu::BufferUsages::UNIFORM)),
            packed,
            materials: self.materials.buffer(&factory)?,
            material_details: self.materials.details(&factory),
            baked: self.baked.texture(&factory)?,
            bytes: factory.bytes(),
        })
    }

    /// The tables' lengths and the scenes' own WGSL, by name.
    pub fn generated_files(&self) -> Vec<(String, String)> {
        let (short, long) = self.layout();
        let declare = |table: &Table| format!("const {} = {};\n", table.length_name, table.length);
        let mut files = self.programs.files();
        let actors_each = format!("const ACTORS_EACH = {};\n", self.actors_each());
        files.push(("table_lengths".to_owned(), short.iter().chain(&long).map(declare).chain([actors_each]).collect()));
        files
    }

    /// How many actors each ring has room for. It goes up in steps too.
    pub(super) fn actors_each(&self) -> usize {
        self.emitters.iter().map(|row| row.actors.y as usize).max().unwrap_or(0).next_multiple_of(4)
    }

    pub(super) fn has_several_groups(&self) -> bool {
        self.groups.are_several()
    }

    pub(super) fn force_features(&self, rows: &Range<u32>) -> ForceFeatures {
        let rows = self.rows(rows);
        let meets = |solid| rows.iter().any(|row| self.colliders.include(row.colliders, solid));
        ForceFeatures {
            has_radial_forces: rows.iter().any(|row| row.radial_forces.y > 0),
            has_noises: rows.iter().any(|row| row.noises.y > 0),
            has_looping_noises: rows.iter().any(|row| row.noises.y > 0 && row.track.loop_steps > 0),
            has_changing_forces: rows.iter().any(|row| self.has_actor(row, is_force)),
            has_moving_colliders: rows.iter().any(|row| self.colliders.include_an_actor(row.colliders)),
            has_fields: rows.iter().any(|row| row.fields.y > 0),
            has_colliders: rows.iter().any(|row| row.colliders.y > 0),
            has_mesh_colliders: meets(colliders::SolidKind::Mesh),
            has_depth_colliders: meets(colliders::SolidKind::Depth),
        }
    }

    fn has_actor(&self, row: &EmitterRow, test: impl Fn(&ActorRow) -> bool) -> bool {
        self.actors[row.actors.x as usize..][..row.actors.y as usize].iter().any(test)
    }

    pub(super) fn material_features(&self, rows: &Range<u32>, members: &[PoolMember]) -> MaterialFeatures {
        let mut uses = Vec::new();
        for (row, PoolMember { emitter, .. }) in self.rows(rows).iter().zip(members) {
            let drawn_on = if !emitter.has_quads() {
                DrawnOn::Mesh
            } else if emitter.turns_quads() || emitter.is_shaped() {
                DrawnOn::Tilted
            } else {
                DrawnOn::Billboard
            };
            uses.push(MaterialUse { row: row.material, drawn_on });
            if emitter.meshes.iter().any(|source| source.mesh().wears_sprite()) {
                uses.push(MaterialUse { row: row.material, drawn_on: DrawnOn::Mesh });
            }
            if emitter.trail.is_some() {
                uses.push(MaterialUse { row: row.trail_material, drawn_on: DrawnOn::Tilted });
            }
        }
        let has_mesh_textures = members.iter().any(|member| member.emitter.has_mesh_textures());
        self.materials.features(&uses, has_mesh_textures)
    }

    pub(super) fn keyed_curves(&self, rows: &Range<u32>) -> u32 {
        self.rows(rows).iter().fold(0, |bits, row| bits | row.keyed_curves())
    }

    fn rows(&self, rows: &Range<u32>) -> &[EmitterRow] {
        &self.emitters[rows.start as usize..rows.end as usize]
    }
}

fn is_force(actor: &ActorRow) -> bool {
    actor.part == Part::Force as u32 || actor.part == Part::HostWind as u32
}

/// One array of the WGSL struct.
struct Table<'a> {
    /// Of the generated constant.
    length_name: &'static str,
    length: usize,
    row_bytes: usize,
    bytes: &'a [u8],
}

impl<'a> Table<'a> {
    fn new<T: Pod>(length_name: &'static str, rows: &'a [T], least_length: usize) -> Self {
        const LONGEST_STEP: usize = 8192;
        const { assert!(size_of::<T>().is_multiple_of(16), "a uniform's rows must be, so give it padding") };

        let mut length = least_length;
        while length < rows.len() {
            length += LONGEST_STEP.min(3 * length);
        }
        Self { length_name, length, row_bytes: size_of::<T>(), bytes: bytemuck::cast_slice(rows) }
    }

    fn padded_bytes(&self) -> usize {
        self.length * self.row_bytes
    }
}

/// Returns the first row, and how many there are.
fn append<T>(table: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> UVec2 {
    let first = table.len();
    table.extend(rows);
    uvec2(first as u32, (table.len() - first) as u32)
}
