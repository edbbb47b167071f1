//! A glTF file's bytes: its buffers, its views, compressed or not, and its accessors of any number type.

use std::{collections::HashMap, ops::RangeInclusive, path::PathBuf, rc::Rc};

use super::{
    compression::decompress,
    schema::{Document, item},
};
use crate::assets::{
    limits,
    mesh::formats::{MeshFile, Parsed},
    resolver,
};

const FLOAT: u32 = 5126;
const UNSIGNED: [u32; 3] = [5121, 5123, 5125];

/// Each buffer is read when it is first needed, so one that only a texture uses can be missing.
pub struct Data<'a> {
    pub document: &'a Document,
    file: MeshFile<'a>,
    /// Those that it has read, or tried to.
    pub files: Vec<PathBuf>,
    /// A GLB's own buffer.
    blob: Option<Rc<[u8]>>,
    buffers: HashMap<usize, Rc<[u8]>>,
    views: HashMap<usize, Rc<[u8]>>,
}

/// An accessor's elements.
pub struct Rows {
    numbers: Vec<f64>,
    width: usize,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// Numbers that a row does not have are 1, as a colour's alpha is.
    pub fn iter<const N: usize>(&self) -> impl Iterator<Item = [f64; N]> {
        self.numbers.chunks(self.width).map(|row| std::array::from_fn(|column| row.get(column).copied().unwrap_or(1.0)))
    }

    pub fn floats<const N: usize>(&self) -> impl Iterator<Item = [f32; N]> {
        self.iter().map(|row| row.map(|number| number as f32))
    }
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, file: MeshFile<'a>, blob: Option<&[u8]>) -> Self {
        Self {
            document,
            file,
            files: Vec::new(),
            blob: blob.map(Rc::from),
            buffers: HashMap::new(),
            views: HashMap::new(),
        }
    }

    pub fn fetch(&mut self, uri: &str) -> Parsed<Vec<u8>> {
        if uri.starts_with("data:") {
            return Ok(gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), Some(self.file.path))?.0);
        }
        let path = resolver::beside(self.file.path, &urlencoding::decode(uri)?);
        self.files.push(path.clone());
        Ok(resolver::read(self.file.resolver, &path, limits::ASSET_BYTES)?)
    }

    fn buffer(&mut self, index: usize) -> Parsed<Rc<[u8]>> {
        if let Some(known) = self.buffers.get(&index) {
            return Ok(known.clone());
        }
        let buffer = item(&self.document.buffers, index, "buffer")?;
        let bytes = match &buffer.uri {
            Some(uri) => self.fetch(uri)?.into(),
            None => self.blob.take().ok_or("its binary chunk is missing")?,
        };
        if bytes.len() < buffer.byte_length {
            return Err(
                format!("buffer {index} is cut short: it has {} of {} bytes", bytes.len(), buffer.byte_length).into()
            );
        }
        Ok(self.buffers.entry(index).or_insert(bytes).clone())
    }

    pub fn view(&mut self, index: usize) -> Parsed<Rc<[u8]>> {
        if let Some(known) = self.views.get(&index) {
            return Ok(known.clone());
        }
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let compressed = view.extensions.compressed.as_ref();
        let (buffer, offset, length) = compressed.map_or((view.buffer, view.byte_offset, view.byte_length), |it| {
            (it.buffer, it.byte_offset, it.byte_length)
        });
        let buffer = self.buffer(buffer)?;
        let stored = buffer.get(offset..).and_then(|rest| rest.get(..length));
        let stored = stored.ok_or_else(|| format!("buffer view {index} does not lie within its buffer"))?;
        let bytes = match compressed {
            Some(compressed) => {
                decompress(compressed, stored).map_err(|cause| format!("buffer view {index}: {cause}"))?.into()
            }
            None => stored.into(),
        };
        Ok(self.views.entry(index).or_insert(bytes).clone())
    }

    pub fn count(&self, accessor: usize) -> Parsed<usize> {
        Ok(item(&self.document.accessors, accessor, "accessor")?.count)
    }

    pub fn indices(&mut self, index: usize) -> Parsed<Vec<u32>> {
        if !UNSIGNED.contains(&item(&self.document.accessors, index, "accessor")?.component_type) {
            return Err(wrong_type(index).into());
        }
        Ok(self.rows(index, 1..=1)?.iter().map(|[number]| number as u32).collect())
    }

    /// Each must have one of these `widths`.
    pub fn rows(&mut self, index: usize, widths: RangeInclusive<usize>) -> Parsed<Rows> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let shape = shapes.into_iter().find(|(name, width)| *name == accessor.shape && widths.contains(width));
        let (_, width) = shape.ok_or_else(|| wrong_type(index))?;
        if accessor.count.saturating_mul(width) > 4 * limits::VERTICES {
            return Err(format!("accessor {index} has more elements than the limit").into());
        }

        let mut read = |view: usize, offset: usize, kind: u32, count: usize, width: usize, is_normalized: bool| {
            let bytes = self.view(view)?;
            let stride = self.document.buffer_views[view].byte_stride;
            let number = NumberType::of(kind, is_normalized).ok_or_else(|| wrong_type(index))?;
            let numbers = bytes.get(offset..).and_then(|bytes| number.read(bytes, stride, count, width));
            Parsed::Ok(numbers.ok_or_else(|| format!("accessor {index} does not lie within its buffer"))?)
        };
        let (kind, is_normalized) = (accessor.component_type, accessor.normalized);
        let mut numbers = match accessor.buffer_view {
            Some(view) => read(view, accessor.byte_offset, kind, accessor.count, width, is_normalized)?,
            None => vec![0.0; accessor.count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values) = (&sparse.indices, &sparse.values);
            let places = read(
                indices.buffer_view,
                indices.byte_offset,
                indices.component_type.unwrap_or(0),
                sparse.count,
                1,
                false,
            )?;
            let values = read(values.buffer_view, values.byte_offset, kind, sparse.count, width, is_normalized)?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                let row = numbers.chunks_mut(width).nth(place as usize);
                row.ok_or_else(|| format!("accessor {index} replaces an element that it does not have"))?
                    .copy_from_slice(value);
            }
        }
        Ok(Rows { numbers, width })
    }
}

fn wrong_type(accessor: usize) -> String {
    format!("accessor {accessor} has the wrong type for its use")
}

type Decode = fn(&[u8]) -> f64;

struct NumberType {
    bytes: usize,
    decode: Decode,
    /// What stands for 1, if it is normalised.
    full_scale: Option<f64>,
}

impl NumberType {
    fn of(code: u32, is_normalized: bool) -> Option<Self> {
        fn little_endian<const N: usize>(bytes: &[u8]) -> [u8; N] {
            *bytes.first_chunk().expect("it is given a whole number")
        }
        let (bytes, full_scale, decode): (usize, f64, Decode) = match code {
            5120 => (1, i8::MAX.into(), |it| i8::from_le_bytes(little_endian(it)).into()),
            5121 => (1, u8::MAX.into(), |it| it[0].into()),
            5122 => (2, i16::MAX.into(), |it| i16::from_le_bytes(little_endian(it)).into()),
            5123 => (2, u16::MAX.into(), |it| u16::from_le_bytes(little_endian(it)).into()),
            5125 => (4, u32::MAX.into(), |it| u32::from_le_bytes(little_endian(it)).into()),
            FLOAT => (4, 1.0, |it| f32::from_le_bytes(little_endian(it)).into()),
            _ => return None,
        };
        Some(Self { bytes, decode, full_scale: (is_normalized && code != FLOAT).then_some(full_scale) })
    }

    /// `None` if they do not fit.
    fn read(&self, bytes: &[u8], stride: Option<usize>, count: usize, width: usize) -> Option<Vec<f64>> {
        let size = self.bytes * width;
        let stride = stride.unwrap_or(size);
        let end = count.checked_sub(1)?.checked_mul(stride)?.checked_add(size)?;
        let rows = bytes.get(..end).filter(|_| stride >= size)?.chunks(stride);
        let numbers = rows.flat_map(|row| row[..size].chunks(self.bytes)).map(self.decode);
        Some(numbers.map(|number| self.full_scale.map_or(number, |one| (number / one).max(-1.0))).collect())
    }
}
