//! Small pictures of sprites and meshes, made on the CPU the first time that each is shown.

use std::{collections::HashMap, path::Path};

use egui::{Color32, ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use image::{RgbaImage, imageops};
use pavesa::{
    Image, Scene,
    glam::{Mat3, Vec2, Vec3, Vec3Swizzles},
    mesh::Mesh,
    scene::{MeshSource, Sprite},
};
use serde::{Deserialize, de::IntoDeserializer};

use crate::window::files::AssetKind;

const SIDE: usize = 96;
const BACKGROUND: Color32 = Color32::from_gray(12);

#[derive(Default)]
pub struct Thumbnails {
    made: HashMap<(AssetKind, String), TextureHandle>,
    /// For a name that leads to nothing.
    blank: Option<TextureHandle>,
}

impl Thumbnails {
    pub fn forget(&mut self) {
        self.made.clear();
    }

    pub fn of(&mut self, context: &Context, kind: AssetKind, name: &str, scene: &Scene, folder: &Path) -> TextureId {
        let key = (kind, name.to_owned());
        if let Some(known) = self.made.get(&key) {
            return known.id();
        }
        let load = |picture| context.load_texture(name, picture, TextureOptions::LINEAR);
        let picture = match kind {
            AssetKind::Sprite => of_sprite(name, folder),
            AssetKind::Mesh => mesh_called(name, scene).map(|source| of_mesh(&source.mesh())),
            AssetKind::VectorField => None,
        };
        match picture {
            Some(picture) => self.made.entry(key).or_insert(load(picture)).id(),
            None => self.blank.get_or_insert_with(|| load(ColorImage::filled([1; 2], BACKGROUND))).id(),
        }
    }
}

fn of_sprite(name: &str, folder: &Path) -> Option<ColorImage> {
    let sprite = Sprite::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(name)).ok()?;
    let image =
        if let Sprite::File(name) = &sprite { Image::load(folder.join(name)).ok()?.into() } else { sprite.image() };
    let whole = RgbaImage::from_raw(image.size().x, image.size().y, image.rgba().to_vec())?;
    let [width, height] = (image.size() * SIDE as u32 / image.size().max_element()).to_array().map(|side| side.max(1));
    let small = imageops::thumbnail(&whole, width, height);

    let mut picture = ColorImage::filled([SIDE; 2], BACKGROUND);
    for (x, y, &image::Rgba([red, green, blue, alpha])) in small.enumerate_pixels() {
        let place = (x as usize + (SIDE - width as usize) / 2, y as usize + (SIDE - height as usize) / 2);
        picture[place] = BACKGROUND.blend(Color32::from_rgba_unmultiplied(red, green, blue, alpha));
    }
    Some(picture)
}

/// A file must be one that the scene has read already, since that can take seconds.
fn mesh_called(name: &str, scene: &Scene) -> Option<MeshSource> {
    if Path::new(name).extension().is_none() {
        return MeshSource::named(name).ok();
    }
    scene.meshes().into_iter().find(|source| source.name() == name).cloned()
}

/// Flat shaded, from above and to one side.
fn of_mesh(mesh: &Mesh) -> ColorImage {
    let turn = Mat3::from_rotation_x(0.45) * Mat3::from_rotation_y(-0.6);
    let toward_light = Vec3::new(-0.4, 0.7, 0.6).normalize();
    let mut picture = ColorImage::filled([SIDE; 2], BACKGROUND);
    let mut nearest = vec![f32::MIN; SIDE * SIDE];
    for corners in mesh.unit_triangles().map(|corners| corners.map(|corner| turn * corner)) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
        let shade = Color32::from_gray((90.0 + 150.0 * (normal * normal.z.signum()).dot(toward_light).max(0.0)) as u8);
        let [a, b, c] = corners.map(|corner| (corner.xy() * Vec2::new(0.92, -0.92) + 0.5) * SIDE as f32);
        let [least, most] =
            [a.min(b).min(c), a.max(b).max(c)].map(|corner| corner.as_usizevec2().map(|it| it.min(SIDE - 1)));
        for (x, y) in (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| (x, y))) {
            let pixel = Vec2::new(x as f32, y as f32) + 0.5;
            let areas = Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(pixel - from)));
            let weights = areas / areas.element_sum();
            let depth = weights.dot(Vec3::from(corners.map(|corner| corner.z)));
            if weights.min_element() >= 0.0 && depth > nearest[y * SIDE + x] {
                nearest[y * SIDE + x] = depth;
                picture[(x, y)] = shade;
            }
        }
    }
    picture
}
