//! The details of materials, as rows of a texture. `shaders/compile/details.wgsl` describes the fields.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec3, uvec2};

use crate::{
    assets::color::Color,
    compile::atlas::{Atlas, Encoding, Sheet},
    gpu::factory::Factory,
    scene::{Material, Sprite},
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct DetailRow {
    pub tiling: Vec2,
    pub scroll: Vec2,
    pub frame_texels: Vec2,
    pub program: u32,
    pub normal_map: u32,
    pub edge_color: Vec3,
    pub edge: f32,
    pub mask: u32,
    pub fade: f32,
    pub motion_map: u32,
    pub motion_strength: f32,
    pub rim_color: Vec3,
    pub rim_power: f32,
    pub textures: UVec4,
    pub distortion: f32,
    pub positive_map: u32,
    pub negative_map: u32,
    padding: u32,
}

/// The pictures that a material has beside its sprite.
#[derive(Default)]
pub(in crate::compile) struct DetailSheets {
    mask: Option<Sheet>,
    normal_map: Option<Sheet>,
    motion_map: Option<Sheet>,
    light_maps: Vec<Sheet>,
    textures: Vec<Sheet>,
}

impl DetailSheets {
    pub fn of(material: &Material) -> Self {
        let Some(details) = &material.details else { return Self::default() };
        let in_frames = |map: &Sprite| Sheet::of_data(map.image(), material.flipbook.grid());
        let as_they_are = |map: &Sprite| Sheet { encoding: Encoding::Premultiplied, ..in_frames(map) };
        Self {
            mask: details.dissolve.as_ref().map(|dissolve| Sheet::of_data(dissolve.mask.image(), UVec2::ONE)),
            normal_map: details.normal_map.as_ref().map(in_frames),
            motion_map: details.motion_vectors.as_ref().map(|motion| in_frames(&motion.map)),
            light_maps: details.six_way.iter().flatten().map(as_they_are).collect(),
            textures: details.textures.iter().map(|texture| Sheet::plain(texture.image())).collect(),
        }
    }

    pub fn all(self) -> impl Iterator<Item = Sheet> {
        [self.mask, self.normal_map, self.motion_map].into_iter().flatten().chain(self.light_maps).chain(self.textures)
    }
}

impl DetailRow {
    /// `program` is the number of the one that has its `shade`, or 0.
    pub(super) fn new(material: &Material, program: u32, atlas: &Atlas) -> Self {
        let Some(details) = &material.details else { return Self::default() };
        let sheets = DetailSheets::of(material);
        let cell = |sheet: Option<&Sheet>| sheet.map_or(0, |sheet| atlas.place_of(sheet).cell);
        let light = |color: Color| color.0.truncate() * color.0.w;
        let frame_texels = Sheet::of(material).map_or(UVec2::ZERO, |sheet| sheet.image.size() / sheet.grid);
        let dissolve = details.dissolve.clone().unwrap_or_default();
        let rim = details.rim.unwrap_or_default();
        Self {
            tiling: details.tiling,
            scroll: details.scroll,
            frame_texels: frame_texels.as_vec2(),
            program,
            normal_map: cell(sheets.normal_map.as_ref()),
            edge_color: light(dissolve.edge_color),
            edge: dissolve.edge,
            mask: cell(sheets.mask.as_ref()),
            fade: dissolve.fade,
            motion_map: cell(sheets.motion_map.as_ref()),
            motion_strength: details.motion_vectors.as_ref().map_or(0.0, |motion| motion.strength),
            rim_color: light(rim.color),
            rim_power: rim.power,
            textures: UVec4::from_array(std::array::from_fn(|place| cell(sheets.textures.get(place)))),
            distortion: details.distortion,
            positive_map: cell(sheets.light_maps.first()),
            negative_map: cell(sheets.light_maps.last()),
            padding: 0,
        }
    }

    pub(super) fn has_pictures(&self) -> bool {
        [self.normal_map, self.mask, self.motion_map, self.textures.x] != [0; 4]
    }

    /// The uniform of materials is full, and drawing in compute has no storage buffer to spare.
    pub(super) fn texture(rows: &[Self], factory: &Factory) -> wgpu::TextureView {
        let size = uvec2((size_of::<Self>() / size_of::<UVec4>()) as u32, rows.len() as u32);
        factory.filled_texture("material details", size, wgpu::TextureFormat::Rgba32Uint, 1, bytemuck::cast_slice(rows))
    }
}
