//! Pictures for sprites and meshes.

use std::{fmt, io::Cursor, path::Path, sync::OnceLock};

use glam::{BVec2, UVec2};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};

use super::{
    limits,
    resolver::{self, FileError, FileSystem, Resolver},
};

/// Pixels in sRGB, with straight alpha.
#[derive(Clone)]
pub struct Image {
    pub(crate) pixels: RgbaImage,
    pub(crate) file_name: Option<String>,
    /// For a mesh's texture: the axes along which its edge goes on for ever, and it does not repeat.
    pub(crate) is_clamped: BVec2,
    has_transparency: OnceLock<bool>,
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.pixels == other.pixels
    }
}

impl Image {
    /// From rows of red, green, blue and alpha, top row first. `None` if the bytes do not fill that size,
    /// or a side is 0 or past [`IMAGE_SIDE`](crate::scene::limits::IMAGE_SIDE).
    ///
    /// ```
    /// # use pavesa::{Image, scene::Sprite};
    /// let red_over_blue = Image::from_rgba(1, 2, vec![255, 0, 0, 255, 0, 0, 255, 255]).unwrap();
    /// let sprite = Sprite::from(red_over_blue);
    /// assert!(Image::from_rgba(2, 2, vec![255; 4]).is_none());
    /// ```
    pub fn from_rgba(width: u32, height: u32, bytes: Vec<u8>) -> Option<Self> {
        let fits = [width, height].iter().all(|side| (1..=limits::IMAGE_SIDE).contains(side));
        RgbaImage::from_raw(width, height, bytes).filter(|_| fits).map(Self::new)
    }

    /// Reads a PNG, JPEG, WebP or TGA file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read(&mut FileSystem, path.as_ref())
    }

    /// Decodes such a file's bytes. Messages, and a scene that is serialised, call it `file_name`.
    pub fn from_bytes(file_name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, FileError> {
        let path = file_name.as_ref();
        let image = Self::decode(path, bytes).map_err(|cause| FileError::new(path, cause))?;
        Ok(Self { file_name: Some(path.display().to_string()), ..image })
    }

    pub(crate) fn read(resolver: &mut dyn Resolver, path: &Path) -> Result<Self, FileError> {
        Self::from_bytes(path, &resolver::read(resolver, path, limits::ASSET_BYTES)?)
    }

    /// With its file's name as a scene spells it.
    pub(crate) fn named(self, name: &str) -> Self {
        Self { file_name: Some(name.to_owned()), ..self }
    }

    /// Its rows of red, green, blue and alpha, from the top.
    pub fn rgba(&self) -> &[u8] {
        &self.pixels
    }

    /// In pixels.
    pub fn size(&self) -> UVec2 {
        self.pixels.dimensions().into()
    }

    pub(crate) fn has_transparency(&self) -> bool {
        *self.has_transparency.get_or_init(|| self.pixels.pixels().any(|pixel| pixel[3] < u8::MAX))
    }

    pub(crate) fn new(pixels: RgbaImage) -> Self {
        Self { pixels, file_name: None, is_clamped: BVec2::FALSE, has_transparency: OnceLock::new() }
    }

    /// Only a TGA goes by its `name`, since its bytes do not say what it is.
    pub(crate) fn decode(name: &Path, bytes: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        if name.extension().is_some_and(|it| it.eq_ignore_ascii_case("tga"))
            && !reader.format().is_some_and(|it| it.reading_enabled())
        {
            reader.set_format(image::ImageFormat::Tga);
        }
        if !reader.format().is_some_and(|format| format.reading_enabled()) {
            return Err("it is not a PNG, JPEG, WebP or TGA picture".into());
        }
        let mut decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        let limit = limits::IMAGE_SIDE;
        if width.max(height) > limit {
            return Err(format!("it is {width}x{height} pixels, and the limit is {limit} a side").into());
        }
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(Self::new(image.into_rgba8()))
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({}x{})", self.pixels.width(), self.pixels.height())
    }
}
