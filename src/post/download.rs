//! Brings pictures back from the GPU, for exports. The copy is part of a frame's submit, and nothing waits until asked to.

use std::sync::{Arc, Mutex, mpsc};

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::{
    error::Error,
    gpu::{
        Gpu,
        factory::Factory,
        pass_builder::Dispatch,
        readback::{staging_buffer, wait},
        workgroups::pixel_each,
    },
};

/// Staging memory for one picture of a [`Canvas`](crate::Canvas), to be used again and again.
///
/// With two or three in turn, the GPU draws the next frames while the CPU reads this one.
pub struct Download {
    gpu: Arc<Gpu>,
    picture: wgpu::Texture,
    /// Fills that, if it is a copy.
    copy: Option<Dispatch>,
    /// Each holds as many rows as fit in one buffer.
    bands: Vec<wgpu::Buffer>,
    mapped: Option<Mutex<mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>>>,
}

impl Download {
    pub(crate) fn new(gpu: &Arc<Gpu>, picture: &wgpu::Texture) -> Self {
        let row = u64::from(padded_row(picture));
        let height = u64::from(picture.height());
        let rows_each = (gpu.limits.max_buffer_size.min(64 << 20) / row).max(1);
        let bands =
            (0..height).step_by(rows_each as usize).map(|y| staging_buffer(gpu, row * rows_each.min(height - y)));
        Self { gpu: gpu.clone(), picture: picture.clone(), copy: None, bands: bands.collect(), mapped: None }
    }

    /// A depth buffer cannot be copied in bands, nor at all with MSAA, so compute copies it first.
    pub(crate) fn of_depth(gpu: &Arc<Gpu>, depth: &wgpu::Texture) -> Result<Self, Error> {
        let factory = Factory::new(gpu);
        let size = UVec2::new(depth.width(), depth.height());
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let copied = factory.texture("copied depth", size, TextureFormat::R32Float, usage);
        let pass = factory.pass().bind_scene_depth(Some(depth)).bind("copied_depth", &copied);
        let copy = pass.dispatch("post/download", "copy_depth", pixel_each(size));
        factory.finish_pipelines()?;
        Ok(Self { copy: Some(copy), ..Self::new(gpu, copied.texture()) })
    }

    /// Copies the picture, as the commands before this one leave it.
    ///
    /// # Panics
    ///
    /// If the last one has not been [read](Self::read).
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) {
        assert!(self.mapped.is_none(), "a download is read before it is used again");
        if let Some(copy) = &self.copy {
            copy.record(&mut self.gpu.compute_pass(encoder, "tonemap"));
        }
        let (done, mapped) = mpsc::channel();
        self.mapped = Some(mapped.into());
        let row = padded_row(&self.picture);
        let mut origin = wgpu::Origin3d::ZERO;
        for buffer in &self.bands {
            let height = buffer.size() as u32 / row;
            let done = done.clone();
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin, ..self.picture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer, layout },
                wgpu::Extent3d { height, ..self.picture.size() },
            );
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |outcome| drop(done.send(outcome)));
            origin.y += height;
        }
    }

    /// Waits for the submission that holds the copy, and returns its rows with no padding.
    ///
    /// With [`Output::Picture`](crate::Output::Picture), those are of sRGB red, green and blue, and straight alpha.
    pub fn read(&mut self, submission: impl Into<Option<wgpu::SubmissionIndex>>) -> Result<Vec<u8>, Error> {
        let mapped = self.mapped.take().ok_or_else(|| Error::Argument("no picture was recorded".to_owned()))?;
        wait(&self.gpu, submission)?;
        mapped.into_inner().map_err(Error::device)?.iter().collect::<Result<(), _>>().map_err(Error::device)?;

        let row_bytes = row_bytes(&self.picture) as usize;
        let mut pixels = Vec::with_capacity(row_bytes * self.picture.height() as usize);
        for band in &self.bands {
            for row in band.get_mapped_range(..).map_err(Error::device)?.chunks(padded_row(&self.picture) as usize) {
                pixels.extend_from_slice(&row[..row_bytes]);
            }
            band.unmap();
        }
        Ok(pixels)
    }
}

fn row_bytes(picture: &wgpu::Texture) -> u32 {
    picture.format().block_copy_size(None).expect("a colour format has a size") * picture.width()
}

fn padded_row(picture: &wgpu::Texture) -> u32 {
    row_bytes(picture).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
