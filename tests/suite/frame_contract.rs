//! One submit a frame, nothing read back and nothing created, as wgpu's own trace of calls shows.

use crate::harness::{finish, pavesa};

/// Every stage at once: opaque, sorted and additive pools, occlusion culling, drawing in compute, and bloom.
pub const EVERYTHING: &str = "prewarm = 0.5
    [[emitter]]\nrate = 4000\nmesh = ['icosahedron', 'cube']\nspeed = 3\nspin = 90
    [[emitter]]\nrate = 500\nmesh = 'cube'\nblend = 'alpha'
    [[emitter]]\nrate = 2000\nblend = 'add'";

/// Checks the calls between the last `frames` frames of a trace.
#[track_caller]
pub fn assert_steady(trace: &str, frames: usize) {
    let lines: Vec<&str> = trace.lines().collect();
    let with = |lines: &[&str], call: &str| lines.iter().filter(|line| line.contains(call)).count();
    // Only a frame has this pass.
    let starts: Vec<usize> = (0..lines.len()).filter(|&index| lines[index].contains("pass with 'tonemap'")).collect();
    assert!(starts.len() > frames, "only {} frames are in the trace", starts.len());
    let steady = &lines[starts[starts.len() - 1 - frames]..starts[starts.len() - 1]];

    assert_eq!(with(steady, "Queue::submit returned"), frames);
    assert_eq!(with(steady, "Device::create_command_encoder"), frames);
    assert!(with(steady, "draw_indirect (family:DrawIndexed)") >= 3 * frames);
    assert_eq!(with(steady, "map_async"), 0);
    for made in ["buffer", "texture", "bind_group", "compute_pipeline", "render_pipeline", "shader_module"] {
        let call = format!("Device::create_{made}");
        let count = |lines: &[&str]| with(lines, &call);
        // Loading makes each kind, which shows that the trace would tell.
        assert!(
            count(&lines) > 0 && count(steady) == 0,
            "{call}: {} in all, {} in steady frames",
            count(&lines),
            count(steady)
        );
    }
}

#[test]
fn a_steady_frame_is_one_submit_with_no_readback_and_nothing_created() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("all.toml"),
        format!("{EVERYTHING}\n[[emitter]]\nflock = {{}}\n[[emitter]]\nliquid = {{ surface = {{}}, foam = {{}} }}"),
    )
    .unwrap();
    for option in ["--raster=auto", "--raster=hardware", "--baseline"] {
        let mut command = pavesa(folder.path(), ["all.toml", "--benchmark", "--frames=6", "--size=96x64", option]);
        let (_, trace) = finish(command.env("RUST_LOG", "wgpu_core=trace"), 0);
        assert_steady(&trace, 5);
        assert!(trace.contains("map_async"), "the report's readback shows that the trace would tell");
    }
}
