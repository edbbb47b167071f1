//! A glTF material's colour. Its alpha mode and its sampler are baked into the texture, so that one draw can have any.

use std::collections::HashMap;

use glam::{Affine2, BVec2, Vec2, Vec4};
use image::{RgbaImage, imageops};

use super::{
    data::Data,
    schema::{AlphaMode, Base, Material, Sampler, TextureUse, item},
};
use crate::assets::{
    image::Image,
    limits,
    mesh::{Draft, Vertex, formats::Parsed},
};

const CLAMP: u32 = 33_071;
const MIRROR: u32 = 33_648;
const NEAREST: u32 = 9728;

/// The draft's number for each texture, by its index, the bits of its cut-off, and the axes that are mirrored.
pub type Textures = HashMap<(usize, Option<u32>, BVec2), u32>;

impl Material {
    fn base(&self) -> &Base {
        self.extensions.glossy.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }

    fn factor(&self) -> Vec4 {
        self.base().base_color_factor.map_or(Vec4::ONE, Vec4::from)
    }

    /// The least alpha of a texel that shows, unless it blends.
    fn cutoff(&self) -> Option<f32> {
        match self.alpha_mode {
            AlphaMode::Opaque => Some(0.0),
            AlphaMode::Mask => Some(self.alpha_cutoff.unwrap_or(0.5) / self.factor().w.max(1e-9)),
            AlphaMode::Blend => None,
        }
    }

    pub fn is_cut_away(&self) -> bool {
        self.cutoff().is_some_and(|cutoff| cutoff > 1.0)
    }

    pub fn uv_set(&self) -> u32 {
        self.base()
            .base_color_texture
            .as_ref()
            .map_or(0, |it| it.extensions.transform.tex_coord.unwrap_or(it.tex_coord))
    }

    /// An emitter's own keys stand in for these.
    pub fn left_out(&self) -> impl Iterator<Item = &'static str> {
        let parts = [
            ("normal maps", self.normal_texture.is_some()),
            ("occlusion maps", self.occlusion_texture.is_some()),
            ("roughness and metal maps", self.base().metallic_roughness_texture.is_some()),
            ("emission", self.emissive_factor != [0.0; 3]),
            ("transmission", self.extensions.transmission.is_some()),
        ];
        parts.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name)
    }

    /// To vertices that have their own colours and texture coordinates.
    pub fn apply(
        &self,
        vertices: &mut [Vertex],
        has_uvs: bool,
        data: &mut Data,
        draft: &mut Draft,
        textures: &mut Textures,
    ) {
        for vertex in &mut *vertices {
            let color = self.factor() * vertex.color();
            vertex.set_color(if self.alpha_mode == AlphaMode::Blend { color } else { color.with_w(1.0) });
        }
        let Some(TextureUse { index, extensions, .. }) = self.base().base_color_texture.as_ref().filter(|_| has_uvs)
        else {
            return;
        };
        let placing = &extensions.transform;
        let placing = Affine2::from_scale_angle_translation(
            placing.scale.map_or(Vec2::ONE, Vec2::from),
            -placing.rotation,
            placing.offset.into(),
        );
        let mut passes_an_edge = BVec2::FALSE;
        for vertex in &mut *vertices {
            vertex.uv = placing.transform_point2(vertex.uv);
            passes_an_edge |= vertex.uv.cmpne(vertex.uv.saturate());
        }

        let sampler =
            data.document.textures.get(*index).and_then(|texture| data.document.samplers.get(texture.sampler?));
        let sampler = sampler.copied().unwrap_or_default();
        let mirrored = passes_an_edge & BVec2::new(sampler.wrap_s == MIRROR, sampler.wrap_t == MIRROR);
        let texture = *textures.entry((*index, self.cutoff().map(f32::to_bits), mirrored)).or_insert_with(|| {
            draft.add_texture(
                read_picture(data, *index).map(|image| baked(image.pixels, self.cutoff(), sampler, mirrored)),
            )
        });
        for vertex in vertices {
            vertex.texture = texture;
            vertex.uv /= Vec2::from(mirrored) + 1.0;
        }
    }
}

fn read_picture(data: &mut Data, index: usize) -> Parsed<Image> {
    let texture = item(&data.document.textures, index, "texture")?;
    let source = texture.extensions.webp.as_deref().unwrap_or(texture).source;
    let source =
        source.ok_or_else(|| format!("texture {index} is not a PNG, a JPEG or a WebP; KTX2 is not supported"))?;
    let picture = item(&data.document.images, source, "image")?;
    let decoded = match (&picture.uri, picture.buffer_view) {
        (Some(uri), _) => Image::decode(uri.as_ref(), &data.fetch(uri)?),
        (None, Some(view)) => Image::decode("".as_ref(), &data.view(view)?),
        (None, None) => Err("it has neither a `uri` nor a `bufferView`".into()),
    };
    Ok(decoded.map_err(|cause| format!("image {source}: {cause}"))?)
}

fn baked(mut pixels: RgbaImage, cutoff: Option<f32>, sampler: Sampler, mirrored: BVec2) -> Image {
    /// Pixel art is enlarged to about this, where the filter's blur no longer shows.
    const CRISP_SIDE: u32 = 512;

    let enlargement = CRISP_SIDE / pixels.width().max(pixels.height());
    if sampler.mag_filter == NEAREST && enlargement > 1 {
        pixels =
            imageops::resize(&pixels, pixels.width() * enlargement, pixels.height() * enlargement, imageops::Nearest);
    }
    match cutoff {
        Some(..=0.0) => pixels.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX),
        Some(cutoff) => pixels = masked(&pixels, cutoff),
        None => {}
    }
    if mirrored.any() {
        pixels = with_its_mirror_image(&pixels, mirrored);
    }
    let mut image = Image::new(pixels);
    image.is_clamped = BVec2::new(sampler.wrap_s == CLAMP, sampler.wrap_t == CLAMP);
    image
}

/// Alpha becomes all or nothing, but for the texels along an outline. There, filtering crosses one half just where it
/// crossed `cutoff` before.
fn masked(pixels: &RgbaImage, cutoff: f32) -> RgbaImage {
    let height_at = |x: u32, y: u32| Some(f32::from(pixels.get_pixel_checked(x, y)?[3]) / 255.0 - cutoff);
    RgbaImage::from_fn(pixels.width(), pixels.height(), |x, y| {
        let own = height_at(x, y).unwrap_or(0.0);
        let beside = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        let across =
            beside.into_iter().filter_map(|(x, y)| height_at(x, y)).filter(|other| (*other >= 0.0) != (own >= 0.0));
        let step = across.map(|other| (other - own).abs()).reduce(f32::max);
        let alpha = step.map_or(f32::from(own >= 0.0), |step| 0.5 + own / step);
        let mut pixel = pixels[(x, y)];
        pixel[3] = (255.0 * alpha).round() as u8;
        pixel
    })
}

/// Twice as long on those axes, so that repeating it mirrors.
fn with_its_mirror_image(pixels: &RgbaImage, axes: BVec2) -> RgbaImage {
    let (width, height) = pixels.dimensions();
    let folded = |place: u32, side: u32| place.min(2 * side - 1 - place);
    let [across, down] = [width << u32::from(axes.x), height << u32::from(axes.y)];
    let whole = RgbaImage::from_fn(across, down, |x, y| pixels[(folded(x, width), folded(y, height))]);
    if across.max(down) <= limits::IMAGE_SIDE { whole } else { imageops::thumbnail(&whole, width, height) }
}
