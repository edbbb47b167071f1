//! Buffer views that meshoptimizer has compressed, as gltfpack and other web tools write them.

use bytemuck::{cast_slice, cast_slice_mut};

use super::schema::Compressed;
use crate::assets::{limits, mesh::formats::Parsed};

pub fn decompress(
    &Compressed { count, byte_stride: stride, ref mode, ref filter, .. }: &Compressed,
    bytes: &[u8],
) -> Parsed<Vec<u8>> {
    if count.saturating_mul(stride) as u64 > limits::ASSET_BYTES {
        return Err(format!("it would be over the limit of {} MiB", limits::ASSET_BYTES >> 20).into());
    }
    let damaged = |_| "its compressed data is damaged";
    // The decoder aborts on any count or stride but these.
    let indices = match (mode.as_str(), stride) {
        ("ATTRIBUTES", _) => return attributes(bytes, count, stride, filter.as_deref().unwrap_or("NONE")),
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
            meshopt::decode_index_buffer::<u32>(bytes, count).map_err(damaged)?
        }
        ("INDICES", 2 | 4) => meshopt::decode_index_sequence::<u32>(bytes, count).map_err(damaged)?,
        _ => return Err(format!("{count} elements of {stride} bytes cannot be compressed as {mode}").into()),
    };
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn attributes(bytes: &[u8], count: usize, stride: usize, filter: &str) -> Parsed<Vec<u8>> {
    // The crate takes a vertex's size from its type.
    macro_rules! by_size {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => {
                    meshopt::decode_vertex_buffer::<[u32; $words]>(bytes, count).map(Vec::into_flattened)
                })*
                _ => return Err(format!("compressed elements of {stride} bytes are not supported").into()),
            }
        };
    }
    let words = by_size!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
    let mut words = words.map_err(|_| "its compressed data is damaged")?;
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        _ => return Err(format!("the filter {filter} is not for elements of {stride} bytes").into()),
    }
    Ok(cast_slice(&words).to_vec())
}
