//! Picks a GPU.

use anyhow::{Context, Result, bail};

const NO_ADAPTER: &str = "no usable GPU was found. pavesa needs a Vulkan, Metal or DirectX 12 driver: install your \
    card's. On Debian or Ubuntu, `sudo apt install mesa-vulkan-drivers libvulkan1` covers Intel and AMD, and adds a \
    software driver that works with no GPU";

pub fn headless_instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

fn all_adapters(instance: &wgpu::Instance) -> Result<Vec<wgpu::Adapter>> {
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    if adapters.is_empty() { bail!(NO_ADAPTER) } else { Ok(adapters) }
}

pub fn choose(
    wanted: Option<&str>,
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
) -> Result<wgpu::Adapter> {
    let adapter = find(wanted, instance, surface)?;
    let name = adapter.get_info().name;
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS
        | wgpu::DownlevelFlags::INDIRECT_EXECUTION
        | wgpu::DownlevelFlags::VERTEX_STORAGE;
    if !adapter.get_downlevel_capabilities().flags.contains(needed) {
        bail!("{name} lacks compute shaders, indirect draws or storage buffers in vertex shaders, so {NO_ADAPTER}");
    }
    Ok(adapter)
}

fn find(wanted: Option<&str>, instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<wgpu::Adapter> {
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
