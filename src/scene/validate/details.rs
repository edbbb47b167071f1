//! Checks an emitter's pictures, and how they lie on it.

use glam::Vec2;

use super::checks::*;
use crate::{
    error::problem::KeyPath,
    scene::{Blend, Emitter, Flipbook, Sprite, limits},
};

pub fn details(at: &KeyPath, emitter: &Emitter) -> Checked {
    for (at, sprite) in emitter.pictures(at) {
        is_read(at, sprite.unread_file())?;
    }
    pair(at.key("tiling"), emitter.tiling)?;
    pair(at.key("scroll"), emitter.scroll)?;
    if let Some(dissolve) = &emitter.dissolve {
        let at = at.key("dissolve");
        numbers(&at, &dissolve.level(), 0.0..=1.0)?;
        number(at.key("edge"), dissolve.edge, 0.0..=1.0)?;
        number(at.key("fade"), dissolve.fade, 0.0..=1.0)?;
        color(at.key("edge_color"), &dissolve.edge_color)?;
    }
    if let Some(rim) = &emitter.rim {
        color(at.key("rim").key("color"), &rim.color)?;
        number(at.key("rim").key("power"), rim.power, POSITIVE)?;
    }
    if let Some(motion) = &emitter.motion_vectors {
        require(at.key("motion_vectors"), emitter.flipbook.is_some(), "needs a `flipbook`")?;
        number(at.key("motion_vectors").key("strength"), motion.strength, -1.0..=1.0)?;
    }
    number(at.key("distortion"), emitter.distortion, ANY)?;
    if let Some(maps) = &emitter.six_way {
        let at = at.key("six_way");
        value(&at.key("glow"), &maps.glow, color)?;
        require(at.clone(), emitter.sprite.is_none(), "takes the place of `sprite`; give only one of them")?;
        require(at.clone(), emitter.normal_map.is_none(), "takes the place of `normal_map`; give only one of them")?;
        let is_smoke = emitter.is_volume() && !emitter.has_solid_meshes();
        require(at, is_smoke, "is for lit quads with blend = \"alpha\" or \"add\"")?;
    }
    if emitter.decal {
        require(at.key("decal"), !emitter.has_solid_meshes(), "is only for the mesh \"quad\"")?;
        require(at.key("decal"), emitter.trail.is_none(), "cannot have a `trail`")?;
        require(at.key("decal"), emitter.blend != Blend::Distort, "cannot distort")?;
    }
    at_most(at.key("textures"), emitter.textures.len(), limits::TEXTURES, "textures")?;
    for name in emitter.textures.keys() {
        identifier(at.key("textures").key(name), name)?;
    }
    emitter.flipbook.map_or(Ok(()), |book| flipbook(at.key("flipbook"), book, emitter))
}

fn pair(at: KeyPath, pair: Vec2) -> Checked {
    number(at.index(0), pair.x, ANY).and(number(at.index(1), pair.y, ANY))
}

fn flipbook(at: KeyPath, book: Flipbook, emitter: &Emitter) -> Checked {
    let mut sheets: Vec<&Sprite> = emitter.sprite.iter().collect();
    sheets.extend(emitter.six_way.iter().flat_map(|maps| [&maps.positive, &maps.negative]));
    require(at.clone(), !sheets.is_empty(), "needs a `sprite` to cut into frames")?;
    sheets.extend(&emitter.normal_map);
    sheets.extend(emitter.motion_vectors.iter().map(|motion| &motion.map));
    for sheet in sheets {
        let size = sheet.image().size();
        number(at.key("columns"), book.columns, 1.0..=size.x.into())?;
        number(at.key("rows"), book.rows, 1.0..=size.y.into())?;
    }
    at_most(at.clone(), book.grid().element_product() as usize, limits::FRAMES, "frames")?;
    optional(at.key("frames"), book.frames, 1.0..=book.grid().element_product().into())?;
    optional(at.key("rate"), book.rate, POSITIVE)
}
