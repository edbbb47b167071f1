//! PNG, EXR, CSV and PLY.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::Result;
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage, f16};
use pavesa::{Particle, glam::UVec2};

use crate::draft;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Srgb,
    Numbers,
}

pub fn save_png(path: &Path, size: UVec2, pixels: &[u8], meaning: Meaning) -> Result<()> {
    draft::replace(path, |writer| {
        let mut encoder = png::Encoder::new(writer, size.x, size.y);
        encoder.set_color(png::ColorType::Rgba);
        if meaning == Meaning::Srgb {
            encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        }
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        Ok(writer.finish()?)
    })
}

/// `pixels` are RGBA half floats.
pub fn save_exr(path: &Path, size: UVec2, pixels: &[u8], distances: Option<Vec<f32>>) -> Result<()> {
    let halves = pixels.as_chunks().0;
    let colors = ["R", "G", "B", "A"].into_iter().enumerate().map(|(channel, name)| {
        let samples = halves.iter().skip(channel).step_by(4).map(|&bytes| f16::from_le_bytes(bytes));
        AnyChannel::new(name, FlatSamples::F16(samples.collect()))
    });
    let depth = distances.map(|distances| AnyChannel::new("Z", FlatSamples::F32(distances)));
    let channels = AnyChannels::sort(colors.chain(depth).collect());
    let image = Image::from_encoded_channels((size.x as usize, size.y as usize), Encoding::SMALL_LOSSLESS, channels);

    // It seeks, which a draft's writer cannot.
    let mut bytes = io::Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut bytes)?;
    draft::replace(path, |writer| writer.write_all(bytes.get_ref()))
}

pub fn write_csv(writer: &mut dyn Write, particles: &[Particle]) -> io::Result<()> {
    writeln!(writer, "emitter,id,x,y,z,vx,vy,vz,age,lifetime,size,r,g,b,a")?;
    for Particle { emitter, id, position, velocity, age, lifetime, size, color, .. } in particles {
        let ([x, y, z], [vx, vy, vz], [r, g, b, a]) = (position.to_array(), velocity.to_array(), color.0.to_array());
        writeln!(writer, "{emitter},{id},{x},{y},{z},{vx},{vy},{vz},{age},{lifetime},{size},{r},{g},{b},{a}")?;
    }
    Ok(())
}

/// Viewers look for sRGB bytes by these names. The linear colour, which may pass 1, is there too.
pub fn write_ply(writer: &mut dyn Write, particles: &[Particle]) -> io::Result<()> {
    const PROPERTIES: [(&str, &str); 5] = [
        ("float", "x y z vx vy vz age lifetime size linear_r linear_g linear_b"),
        ("uchar", "red green blue alpha"),
        ("uint", "emitter"),
        // PLY's largest integer has 32 bits.
        ("double", "id"),
        ("uint", "id_high id_low"),
    ];
    // The largest prime under 2^53, past which a double rounds neighbouring ids to one value.
    const IDS_IN_A_DOUBLE: u64 = (1 << 53) - 111;

    writeln!(writer, "ply\nformat binary_little_endian 1.0\ncomment pavesa: metres and seconds, Y up")?;
    writeln!(writer, "element vertex {}", particles.len())?;
    for (kind, names) in PROPERTIES {
        names.split(' ').try_for_each(|name| writeln!(writer, "property {kind} {name}"))?;
    }
    writeln!(writer, "end_header")?;
    for &Particle { emitter, id, position, velocity, age, lifetime, size, color, .. } in particles {
        let floats = [position.into(), velocity.into(), [age, lifetime, size], color.0.truncate().into()];
        writer.write_all(floats.map(|three| three.map(f32::to_le_bytes)).as_flattened().as_flattened())?;
        writer.write_all([color.to_srgb_bytes(), emitter.to_le_bytes()].as_flattened())?;
        writer.write_all(&((id % IDS_IN_A_DOUBLE) as f64).to_le_bytes())?;
        writer.write_all([(id >> 32) as u32, id as u32].map(u32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}
