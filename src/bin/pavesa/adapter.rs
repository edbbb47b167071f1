//! Picks a GPU, opens it, and hears of its failures.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, bail};

use crate::{
    args::Args,
    pacing::{FRAMES_IN_FLIGHT, Pacing},
};

const NO_ADAPTER: &str = "no usable GPU was found. pavesa needs a Vulkan, Metal or DirectX 12 driver: install your \
    card's. On Debian or Ubuntu, `sudo apt install mesa-vulkan-drivers libvulkan1` covers Intel and AMD, and adds a \
    software driver that works with no GPU";

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// wgpu reports errors through callbacks, and would panic if there were none.
    first_failure: Arc<OnceLock<GpuFailure>>,
    pacing: RefCell<Pacing>,
    lose_after: Option<u64>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuFailure {
    #[error("the GPU was lost, as when its driver resets or it is unplugged: {0}")]
    Lost(String),
    #[error("the GPU is out of memory; use fewer particles or a smaller picture")]
    OutOfMemory,
    #[error("the GPU reported an error: {0}")]
    Other(String),
}

impl Gpu {
    pub fn headless(args: &Args) -> Result<Self> {
        Self::open(args, &headless_instance(), None)
    }

    pub fn open(args: &Args, instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let adapter = choose(args.adapter.as_deref(), instance, surface)?;
        let name = adapter.get_info().name;
        let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS
            | wgpu::DownlevelFlags::INDIRECT_EXECUTION
            | wgpu::DownlevelFlags::VERTEX_STORAGE;
        if !adapter.get_downlevel_capabilities().flags.contains(needed) {
            bail!("{name} lacks compute shaders or indirect draws, so {NO_ADAPTER}");
        }
        let describe = if args.baseline { pavesa::baseline_device_descriptor } else { pavesa::fast_device_descriptor };
        let (device, queue) = pollster::block_on(adapter.request_device(&describe(&adapter)))
            .with_context(|| format!("cannot open {name}"))?;

        let first_failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (first_failure.clone(), first_failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuFailure::OutOfMemory,
                other => GpuFailure::Other(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |reason, cause| {
            let _ = on_loss.set(GpuFailure::Lost(if cause.is_empty() { format!("{reason:?}") } else { cause }));
        });
        Ok(Self { adapter, device, queue, first_failure, pacing: RefCell::default(), lose_after: args.lose_device })
    }

    /// Fails if wgpu has reported anything so far.
    pub fn check(&self) -> Result<()> {
        self.first_failure.get().map_or(Ok(()), |failure| Err(failure.clone().into()))
    }

    /// A failed GPU makes later calls fail in other ways, and some in wgpu and egui panic. This blames the cause.
    pub fn run<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        if !matches!(outcome, Ok(Ok(_))) {
            // A loss is reported from inside a poll.
            let _ = panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely())));
            self.check()?;
        }
        outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
    }

    pub fn begin_frame(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") })
    }

    /// A frame's one submit.
    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        let (submission, mut pacing) = (self.queue.submit([encoder.finish()]), self.pacing.borrow_mut());
        pacing.count(&self.queue, submission.clone());
        if self.lose_after == Some(pacing.frames) {
            self.device.destroy();
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
        }
        self.check().map(|()| submission)
    }

    pub fn has_room(&self) -> bool {
        self.pacing.borrow().excess_over(FRAMES_IN_FLIGHT - 1).is_none()
    }

    /// Waits until there is room for another frame.
    pub fn wait_for_room(&self) -> Result<()> {
        self.wait_until_at_most(FRAMES_IN_FLIGHT - 1)
    }

    pub fn wait_until_at_most(&self, frames: usize) -> Result<()> {
        if let submission_index @ Some(_) = self.pacing.borrow().excess_over(frames) {
            self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        }
        self.check()
    }
}

fn headless_instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

fn all_adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    if adapters.is_empty() { bail!(NO_ADAPTER) } else { Ok(adapters) }
}

fn choose(wanted: Option<&str>, instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<wgpu::Adapter> {
    let Some(wanted) = wanted.map(str::to_owned).or(std::env::var("WGPU_ADAPTER_NAME").ok()) else {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        return pollster::block_on(instance.request_adapter(&options)).ok().context(NO_ADAPTER);
    };

    let mut adapters = all_adapters(instance)?;
    let infos: Vec<_> = adapters.iter().map(wgpu::Adapter::get_info).collect();
    match matching(&wanted, &infos) {
        Ok(index) => Ok(adapters.swap_remove(index)),
        Err(problem) => {
            bail!("{problem} `{wanted}`. Give an index or part of a name from this list:\n{}", table(&infos))
        }
    }
}

fn matching(wanted: &str, infos: &[wgpu::AdapterInfo]) -> Result<usize, &'static str> {
    if let Some(index) = wanted.parse().ok().filter(|&index: &usize| index < infos.len()) {
        return Ok(index);
    }
    // A small number is an index, even though many names have that digit in them.
    let is_index = wanted.parse::<u8>().is_ok_and(|index| index < 100);
    let named = |info: &wgpu::AdapterInfo| !is_index && info.name.to_lowercase().contains(&wanted.to_lowercase());
    let first = infos.iter().position(named).ok_or("no adapter matches")?;
    // One card appears once for each back end, so two matches on one back end are two cards.
    let on_backend = |backend| infos.iter().filter(|info| named(info) && info.backend == backend).count();
    let same_card = |info: &wgpu::AdapterInfo| {
        on_backend(info.backend) == 1
            && (info.backend == wgpu::Backend::Gl
                || (info.vendor, info.device) == (infos[first].vendor, infos[first].device))
    };
    if infos.iter().filter(|info| named(info)).all(same_card) { Ok(first) } else { Err("more than one card matches") }
}

pub fn list() -> Result<String> {
    Ok(table(&all_adapters(&headless_instance())?.iter().map(wgpu::Adapter::get_info).collect::<Vec<_>>()))
}

fn table(infos: &[wgpu::AdapterInfo]) -> String {
    let row = |(index, info): (usize, &wgpu::AdapterInfo)| {
        format!("{index}  {} ({}, {})", info.name, info.backend, device_type(info))
    };
    infos.iter().enumerate().map(row).collect::<Vec<_>>().join("\n")
}

pub fn device_type(info: &wgpu::AdapterInfo) -> &'static str {
    match info.device_type {
        wgpu::DeviceType::DiscreteGpu => "discrete",
        wgpu::DeviceType::IntegratedGpu => "integrated",
        wgpu::DeviceType::VirtualGpu => "virtual",
        wgpu::DeviceType::Cpu => "cpu",
        wgpu::DeviceType::Other => "other",
    }
}
