#!/usr/bin/env python3
"""Times every workload in both raster modes beside bevy_hanabi, checks that the pictures match, and
writes the tables and the chart of docs/measurements.md and docs/performance.md. Needs numpy and matplotlib.

    benches/compare.py                  build everything, measure, and update the docs
    benches/compare.py --only others    one table
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import matplotlib
import numpy as np

matplotlib.use("svg")
from matplotlib import pyplot as plt

ROOT = Path(__file__).resolve().parent.parent
MODES = ("auto", "hardware")
# Workload, particles, and the targets as multiples of hanabi's speed: by default, and in hardware.
WORKLOADS = [
    ("sparks", 1e6, 25, 1.7),
    ("sparks", 4e6, 48, 1.6),
    ("streaks", 1e6, 10, 1.3),
    ("puffs", 2e3, 15, 1.4),
    ("blaze", 100e3, 10, 1.4),
    ("smoke", 250e3, 33, 0.95),
    ("debris", 1e6, 18, 3.7),
    ("debris", 4e6, 24, 6.9),
    ("inside", 1e6, 10, 6.6),
    ("many", 1e6, 37, 2.5),
    ("sparks-msaa", 1e6, 5, 1.3),
    ("debris-msaa", 1e6, 8, 3),
]
LAVAPIPE_WORKLOADS = [
    ("sparks", 100e3, 2, 1),
    ("debris", 100e3, 2, 1.3),
    ("streaks", 100e3, 1.5, 1),
    ("puffs", 500, 1.5, 1.2),
    ("blaze", 25e3, 1.5, 1.2),
    ("sparks-msaa", 100e3, 2, 1),
]
# hanabi does not sort, and a few chance particles at the camera decide some pictures. So these compare only their lit
# share, within this much.
LIT_SHARE_ONLY = {"smoke": 0.03, "inside": 0.03, "puffs": 0.08, "blaze": 0.08}
# Each kind of particle, as the keys of its emitter.
KINDS = {
    "additive sprites": 'blend = "add"\nsprite = "soft"',
    "streaks": 'blend = "add"\norientation = "velocity"\nstretch = 0.2',
    "alpha quads": 'blend = "alpha"',
    "puffs": 'blend = "alpha"\nsprite = "smoke"\nflipbook = { columns = 4, rows = 4, blend = true }\nspin = 20',
    "tumbling leaves": 'blend = "alpha"\nsprite = "soft"\norientation = "tumble"\nspin = 90',
    "alpha trails": 'blend = "alpha"\ntrail = { length = 0.5 }',
    "alpha cubes": 'blend = "alpha"\nmesh = "cube"\nspin = 90',
    "opaque rocks": 'mesh = "rock"\nspin = 90',
    "scaled quads": 'blend = "alpha"\nscale = [1, 3]\nangle = 30\npivot = [0, -0.5]',
    "scrolling rings": 'blend = "add"\nmesh = "ring"\nsprite = "noise"\nscroll = [1, 0]',
    "dissolving pixel art": 'blend = "alpha"\nsprite = "soft"\nfilter = "nearest"\ndissolve = { edge = 0.1 }',
    "mapped cubes": 'mesh = "cube"\nspin = 90\nsprite = "noise"\nnormal_map = "billows"\nrim = {}\ncutout = 0',
    "own shading": 'blend = "alpha"\nwgsl = "fn shade(f: Fragment) -> vec4f { return f.color * f.uv.x; }"',
    "lit puffs": 'blend = "alpha"\nsprite = "soft"\nshading = "lit"',
    "six-way puffs": 'blend = "alpha"\nsix_way = {}\nflipbook = { columns = 4, rows = 4 }\nmotion_vectors = { map = "billows", strength = 0.01 }',
    "multiplying quads": 'blend = "multiply"\nsprite = "soft"',
    "haze": 'blend = "distort"\nsprite = "soft"',
    "decals": 'decal = true\nsprite = "soft"',
    "lights": 'blend = "add"\nlight = { radius = 0.5 }',
}
# The size in metres of one pixel at the workloads' centre, at 1080p.
PIXEL = 0.023
# For the table of interfaces: the time that one cell may take, and the slowest frame that is worth timing.
CELL_MS = 2000
SLOWEST_MS = 250


class Bench:
    def __init__(self, options, scratch):
        self.options, self.scratch = options, Path(scratch)
        self.mismatches, self.known, self.adapter = [], {}, ""

    def pavesa(self, scene, count, raster, *extra, runs=1, frames=None):
        """The report of the median run, with its last picture. None if the particles do not fit."""
        key = (str(scene), count, raster, extra, frames)
        if key not in self.known:
            picture = self.scratch / f"{len(self.known)}.png"
            frames = frames or (self.options.frames if (count or 0) < 5e7 else 10)
            command = [self.options.pavesa, scene, "--benchmark", "--json", *(["--particles", str(int(count))] if count else [])]
            command += ["--raster", raster, "--frames", str(frames), "--render", picture, *extra]
            done = [subprocess.run(command, capture_output=True, text=True) for _ in range(runs)]
            if "bytes" in done[0].stderr and done[0].returncode == 1:
                return None
            if any(run.returncode for run in done):
                sys.exit(f"{command} failed:\n" + "".join(run.stderr for run in done))
            report = sorted((json.loads(run.stdout) for run in done), key=frame_ms)[runs // 2]
            self.adapter = f"{report['adapter']}, driver {report['driver']}"
            self.known[key] = report | {"picture": picture}
            print(Path(scene).stem, count, raster, *extra, frame_ms(report), report["gpu_ms"], file=sys.stderr)
        return self.known[key]

    def hanabi(self, name, count):
        """The median of three runs, in milliseconds, with its last picture."""
        if (name, count) not in self.known:
            picture = self.scratch / f"{len(self.known)}.png"
            command = [self.options.peer, name, str(int(count)), str(self.options.frames // 2), picture]
            line = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            self.known[name, count] = float(re.search(r"([\d.]+) ms/frame", line)[1]), picture
            print(line, end="", file=sys.stderr)
        return self.known[name, count]

    def both_modes(self, label, scene, count, *extra, runs=1):
        """Both reports, and the share of pixels in which their pictures differ."""
        auto, hardware = (self.pavesa(scene, count, mode, *extra, runs=runs) for mode in MODES)
        differing = (abs(pixels(auto["picture"]) - pixels(hardware["picture"])).max(axis=2) > 4.5 / 255).mean()
        if differing > 0.005:
            self.mismatches.append(f"{label}: the raster modes differ in {differing:.2%} of pixels")
        return auto, hardware, differing

    def variant(self, name, /, extra_emitters="", **changes):
        """A workload's file with some of its keys given other values."""
        text = workload(name).read_text()
        for key, value in changes.items():
            text = re.sub(rf"(?m)^{key} = .*$", f"{key} = {value}", text)
        path = self.scratch / f"{name}-{len(list(self.scratch.iterdir()))}.toml"
        path.write_text(text + extra_emitters)
        return path


def workload(name):
    return ROOT / "benches" / "workloads" / f"{name}.toml"


def frame_ms(report):
    return report["frame_ms"]["mean"]


def pixels(path):
    return plt.imread(path)[..., :3]


def brightness(path):
    """The share of pixels that are not black, and the mean linear red."""
    rgb = pixels(path)
    red = rgb[..., 0]
    return np.array([(rgb.max(axis=2) > 0).mean(), np.where(red <= 0.04045, red / 12.92, ((red + 0.055) / 1.055) ** 2.4).mean()])


def short(count):
    return next(f"{count / unit:g}{suffix}" for unit, suffix in [(1e9, "b"), (1e6, "M"), (1e3, "k"), (1, "")] if count >= unit)


def table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def workloads(bench, cases=WORKLOADS):
    times, pictures = [], []
    for name, count, *targets in cases:
        count = min(count, bench.options.most)
        label = f"{name}, {short(count)}"
        peer_ms, peer_picture = bench.hanabi(name, count)
        *ours, differing = bench.both_modes(label, workload(name), count, runs=bench.options.runs)
        cells = [[f"{frame_ms(it):.2f}", f"**{peer_ms / frame_ms(it):.2f}x** ({target}x)"] for it, target in zip(ours, targets)]
        cpu = max(report["cpu_ms"] for report in ours)
        times.append([label, f"{peer_ms:.2f}", *cells[0], *cells[1], f"{cpu:.2f}", f"{ours[0]['gpu_bytes'] / ours[0]['alive']:.1f}"])

        measures = [brightness(path) for path in (peer_picture, *(report["picture"] for report in ours))]
        pictures.append([label, *(f"{lit:.3f}, {red:.3f}" for lit, red in measures), f"{differing:.3%}"])
        comparable, tolerance = (1, LIT_SHARE_ONLY[name]) if name in LIT_SHARE_ONLY else (2, 0.03)
        if any(abs(it / measures[0] - 1)[:comparable].max() > tolerance for it in measures[1:]):
            bench.mismatches.append(f"{label}: the picture is more than {tolerance:.0%} from hanabi's")
    header = ["Workload", "hanabi, ms", "Default, ms", "Ratio (target)", "Hardware, ms", "Ratio (target)", "CPU, ms", "Bytes a particle"]
    return table(header, times) + "\n\n" + table(["Lit share, mean red", "hanabi", "Default", "Hardware", "Pixels that differ"], pictures)


def lavapipe_workloads(bench):
    """Only when asked for by name, on a machine whose adapter is lavapipe."""
    return workloads(bench, LAVAPIPE_WORKLOADS)


def emitter(keys, rate, size):
    place = 'shape = { type = "ball", radius = 10 }\nlifetime = 3\ncolor = [0.6, 0.5, 0.4, 0.2]'
    return f"[[emitter]]\nrate = {rate}\nsize = {size}\n{place}\n{keys}\n"


def strays(bench):
    """Five particles a second of each kind, added to a workload of one kind."""
    names = ("sparks", "smoke", "debris")
    alone = {name: frame_ms(bench.pavesa(workload(name), None, "auto")) for name in names}
    rows, worst = [["None", *(f"{alone[name]:.2f}" for name in names)]], 0
    for kind, keys in KINDS.items():
        times = {name: frame_ms(bench.pavesa(bench.variant(name, emitter(keys, 5, 0.5)), None, "auto")) for name in names}
        worst = max(worst, *(times[name] / (1.25 * alone[name] + 0.35) for name in names))
        rows.append([kind.capitalize(), *(f"{times[name]:.2f}" for name in names)])
    return table(["Added, ms", *names], rows) + f"\n\nThe worst is {worst:.2f} of its target: 1.25 times as long, plus 0.35 ms."


def mixes(bench):
    """Seeded random mixes of three kinds, which nothing was tuned to."""
    header = workload("sparks").read_text().split("[[emitter]]")[0]
    rows, worst = [], 0
    for seed in range(8):
        chance = random.Random(seed)
        kinds = chance.sample(sorted(KINDS), 3)
        # From a thousand of 200 pixels to 100,000 of 2.
        scales = [10 ** chance.uniform(0, 2) for _ in kinds]
        msaa = chance.choice([1, 1, 4])
        path = bench.scratch / f"mix-{seed}.toml"
        emitters = (emitter(KINDS[kind], 33_333 / scale, 2 * PIXEL * scale) for kind, scale in zip(kinds, scales))
        path.write_text(header.replace("[post]", f"[post]\nmsaa = {msaa}") + "".join(emitters))
        auto, hardware, differing = bench.both_modes(f"mix {seed}", path, None)
        worst = max(worst, frame_ms(auto) / frame_ms(hardware))
        parts = ", ".join(f"{kind} of {2 * scale:.0f} px" for kind, scale in zip(kinds, scales))
        rows.append([parts, msaa, f"{frame_ms(auto):.2f}", f"{frame_ms(hardware):.2f}", f"{differing:.3%}"])
    header = ["Mix", "Samples", "Default, ms", "Hardware, ms", "Pixels that differ"]
    return table(header, rows) + f"\n\nAt worst, the default takes {worst:.2f} times as long as the hardware."


def passes(bench):
    cases = [("vortex", "vortex", 1e6, MODES), ("hidden", workload("hidden"), 16e6, MODES[:1])]
    cases += [("dust", workload("dust"), 1e8, MODES), ("dust", workload("dust"), 1e9, MODES[:1])]
    cases += [(name, workload(name), count, MODES) for name, count in [("sparks", 1e6), ("debris", 1e6), ("smoke", 250e3)]]
    names = ["simulate", "clear", "cull", "draw", "occlusion", "composite", "bloom", "tonemap"]
    rows = []
    for name, scene, count, modes in cases:
        for mode in modes:
            if report := count <= bench.options.most and bench.pavesa(scene, count, mode):
                gpu = [f"{report['gpu_ms'][it]:.3f}" if it in (report["gpu_ms"] or {}) else "" for it in names]
                rows.append([f"{name}, {short(count)}, {mode}", f"**{frame_ms(report):.2f}**", *gpu, f"{report['cpu_ms']:.2f}", f"{report['startup_ms']:.0f}"])
    return table(["Milliseconds", "Frame", *names, "CPU", "Start-up"], rows)


def others(bench):
    cases = [(f"{name} at 4K", workload(name), 1e6, "--size", "3840x2160") for name in ("sparks", "debris")]
    cases += [("smoke at 4K", workload("smoke"), 250e3, "--size", "3840x2160")]
    for name, kind in [("sparks", "additive quads"), ("debris", "icosahedra"), ("smoke", "alpha quads")]:
        for width, count in [(1, 1e6), (8, 1e6), (32, 100e3), (128, 10e3)]:
            cases.append((f"{kind} of {width} px", bench.variant(name, size=width * PIXEL), count))
        pile = bench.variant(name, shape='{ type = "point" }', speed=0, acceleration="[0, 0, 0]", position="[0.01, 0.01, 30]", target="[0.01, 0.01, 0]", size=PIXEL)
        cases += [(f"{kind} piled on one pixel", pile, 1e6), (f"{kind}, few", workload(name), 1e3), (f"{kind}, some", workload(name), 40e3)]
    for mesh, triangles in [("cube", 12), ("sphere", 960), ("torus", 5000)]:
        lit = bench.variant("debris", mesh=f'"{mesh}"', shading='"lit"\nspin = 90')
        cases.append((f"lit, spinning {mesh} ({triangles:,} triangles)", lit, 1e6))
    looks = [("quad", "add"), ("cube", "opaque"), ("crystal", "opaque"), ("quad", "opaque"), ("sphere", "add")]
    emitters = "".join(
        f'[[emitter]]\nrate = {5000 + 100 * i}\nposition = [{i % 10 * 3 - 14}, {i // 10 * 2 - 8}, 0]\nlifetime = {1 + i % 4}\n'
        f'size = {0.03 + i % 7 * 0.02}\nmesh = "{looks[i % 5][0]}"\nblend = "{looks[i % 5][1]}"\ncolor = [{i / 200}, 0.1, 0.2]\n'
        for i in range(99)
    )
    cases += [("100 different emitters", bench.variant("sparks", emitters), 1e6), ("vortex with `--baseline`", "vortex", 1e6, "--baseline")]
    cases += [("sparks with `--baseline`", workload("sparks"), 1e6, "--baseline")]

    rows = []
    for label, scene, count, *extra in cases:
        count = min(count, bench.options.most)
        auto, hardware, differing = bench.both_modes(label, scene, count, *extra)
        rows.append([label, short(count), f"{frame_ms(auto):.2f}", f"{frame_ms(hardware):.2f}", f"{frame_ms(auto) / frame_ms(hardware):.2f}", f"{differing:.3%}"])
    return table(["Scene", "Particles", "Default, ms", "Hardware, ms", "Default / hardware", "Pixels that differ"], rows)


def features(bench):
    """Each is added to `sparks`, at 1M particles in all."""
    force, collider = '[[force]]\ntype = "{}"\n{}\n'.format, '[[collider]]\ntype = "{}"\n{}\n'.format
    noise, vortex = force("curl_noise", "strength = 3\nscale = 4"), force("vortex", "")
    solids = [("plane", "point = [0, -8, 0]"), ("sphere", "radius = 11\ninside = true"), ("capsule", "start = [-6, 3, 0]\nend = [6, 3, 0]")]
    solids += [("sphere", f"center = [{x}, -3, 2]\nradius = 2") for x in (-5, 5)]
    solids += [("box", f"center = [{x}, -5, -3]\nsize = [3, 1, 3]\nrotation = [0, 20, 30]") for x in (-5, 0, 5)]
    eight = "".join(collider(*solid) for solid in solids)
    child = '[[emitter]]\nname = "child"\nlifetime = 1\nsize = 0.05\ncolor = [0.1, 0.04, 0.01]\nblend = "add"\n'
    (bench.scratch / "field.fga").write_text("32,32,32,-10,-10,-10,10,10,10," + ",".join(map(str, np.random.default_rng(1).normal(size=3 * 32**3))))
    path = "path = [{ time = 0, position = [-3, 0, 0] }, { time = 9, position = [3, 0, 0] }]\nturn = [0, 30, 0]"
    program = "wgsl = 'fn update(p: ptr<function, Particle>, dt: f32) { p.velocity += sin(p.position.yzx) * dt; }'"
    cases = [
        ("Gravity and drag alone", "", "", {}),
        ("Vortex", "", vortex, {}),
        ("Curl noise", "", noise, {}),
        ("Vector field of 32³", "", force("vector_field", 'file = "field.fga"'), {}),
        ("One plane", "", collider(*solids[0]), {}),
        ("Mesh collider", "", collider("mesh", 'mesh = "torus"\nsize = 16'), {}),
        ("**Curl noise, a vortex and eight colliders** (target 0.15)", "", noise + vortex + eight, {}),
        ("**A child on every death** (target 0.25)", 'on_death = { emitter = "child" }', child, {}),
        ("A child on every impact", 'on_collision = { emitter = "child" }', child + collider(*solids[0]), {}),
        ("Ten children a second", 'while_alive = { emitter = "child", rate = 10 }', child, {}),
        ("Path, turn and inherited velocity", path + "\ninherit_velocity = 1", "", {}),
        ("Local space", path + '\nspace = "local"', "", {}),
        ("Born on a mesh", "", "", {"shape": '{ type = "mesh", mesh = "torus", size = 20 }'}),
        ("Colour by speed", "", "", {"color": "{ by_speed = [[0, 0, 0.1], [0.1, 0, 0]], speeds = [0, 2] }"}),
        ("Custom WGSL", program, "", {}),
        ("10,000 copies (CPU target 1)", "copies = 10000", "", {}),
    ]
    rows = []
    for label, keys, tables, changes in cases:
        report = bench.pavesa(bench.variant("sparks", tables, name=f'"sparks"\n{keys}', **changes), min(1e6, bench.options.most), "auto")
        per_particle = report["gpu_bytes"] / report["alive"]
        rows.append([label, f"{report['gpu_ms']['simulate']:.3f}", f"{frame_ms(report):.2f}", f"{report['cpu_ms']:.2f}", f"{per_particle:.0f}"])
    return table(["Feature", "Simulation, ms", "Frame, ms", "CPU, ms", "Bytes a particle"], rows)


def looks(bench):
    soft, book = 'sprite = "soft"', 'sprite = "smoke"\nflipbook = { columns = 4, rows = 4, blend = true }'
    floor = '[[collider]]\ntype = "plane"\npoint = [0, -8, 0]\ncolor = "#888"\nemitters = []\n'
    lit = {"shading": '"lit"\nspin = 90'}
    lights = emitter("light = { intensity = 0.5, radius = 2 }", 333, 0)
    puff = {"sprite": json.dumps(str(workload("puffs").with_name("puff.png")))}
    model = bench.options.model
    cases = [(f"**debris of {model.name}** (targets 4 and 16)", "debris", 1e6, "", "", {"mesh": json.dumps(str(model.resolve()))})] if model else []
    cases += [
        ("**sparks with trails of 16 segments** (target 2)", "sparks", 1e5, "trail = { length = 0.5333 }", "", {}),
        ("sparks, antialiased", "sparks", 1e6, "antialias = true", "", {}),
        ("sparks with a sprite", "sparks", 1e6, soft, "", {}),
        ("sparks, stretched", "sparks", 1e6, 'orientation = "velocity"\nstretch = 0.1', "", {}),
        ("smoke with a flipbook and soft edges", "smoke", 250e3, book + "\nsoftness = 1", floor, {}),
        ("debris, lit rocks", "debris", 1e6, "", "", lit | {"mesh": '["rock", "boulder", "shard", "slab"]'}),
        ("**debris, lit, with shadows** (target 4)", "debris", 1e6, "", "[light]\nshadows = true\n", lit),
        ("debris, lit", "debris", 1e6, "", "", lit),
        ("**The same with 1,000 particle lights** (target 1.5 more)", "debris", 1e6, "", lights, lit),
        ("puffs", "puffs", 2000, "", "", puff),
        ("**The same, lit, with shadows** (target twice as long)", "puffs", 2000, 'shading = "lit"', "[light]\nshadows = true\n", puff),
    ]
    rows = []
    for label, name, count, keys, tables, changes in cases:
        count = min(count, bench.options.most)
        *both, differing = bench.both_modes(label, bench.variant(name, tables, name=f'"{name}"\n{keys}', **changes), count)
        rows.append([label, short(count), *(f"{frame_ms(report):.2f}" for report in both), f"{differing:.3%}"])
    return table(["Scene", "Particles", "Default, ms", "Hardware, ms", "Pixels that differ"], rows)


def neighbours(bench):
    """The larger of each pair has ten times the room, so its density and depth are the same."""
    def widened(name, old, new):
        path = bench.scratch / f"{name}-wide.toml"
        path.write_text(re.sub(old, new, workload(name).read_text()).replace("1_000_000", "10_000_000"))
        return path

    early, late = "0..30", "180..300"
    cases = [("`flocking`, 1M (target 1.0 ms a step)", workload("flocking"), early), ("`flocking`, 1M, once it has bunched up", workload("flocking"), late)]
    cases += [("`flocking`, 10M", widened("flocking", "100, 100, 100", "215.44, 215.44, 215.44"), early)]
    cases += [("`pool`, 1M", workload("pool"), early), ("`pool`, 10M", widened("pool", r"\[5, (.*), 10\]", r"[25, \1, 20]"), early)]
    cases += [("`dam-break`, all 14 seconds (target 16.7 ms a frame)", "dam-break", "840"), ("`flock`, 20 seconds", "flock", "1200")]
    counts = {"`dam-break`, 2M of liquid (target 16.7 ms a frame)": 2e6}
    cases += [(label, "dam-break", "840") for label in counts]
    rows = []
    for label, scene, frames in cases:
        report = bench.pavesa(scene, counts.get(label), "auto", frames=frames)
        times = [report["gpu_ms"]["simulate"], frame_ms(report), report["frame_ms"]["p99"], report["cpu_ms"]]
        rows.append([label, report["substeps"], *(f"{it:.2f}" for it in times), report["neighbors"]["fullest_cell"]])
    return table(["Scene", "Substeps", "Simulation, ms", "Frame, ms", "99th percentile", "CPU, ms", "Fullest cell"], rows)


def scene_names(bench):
    listed = subprocess.run([bench.options.pavesa, "--list-scenes"], capture_output=True, text=True, check=True).stdout
    return [line.split()[0] for line in listed.splitlines()]


def scenes(bench):
    """Each starts twice: with an empty cache of shaders, and then with what that run left."""
    rows = []
    for name in scene_names(bench):
        cache = bench.scratch / f"shaders-{name}"
        cache.mkdir()
        with patch.dict(os.environ, __GL_SHADER_DISK_CACHE_PATH=str(cache), MESA_SHADER_CACHE_DIR=str(cache)):
            first, report = bench.pavesa(name, None, "auto", frames=1), bench.pavesa(name, None, "auto")
        starts = (f"{it['startup_ms']:.0f}" for it in (first, report))
        rows.append([f"`{name}`", f"{report['alive']:,}", f"**{frame_ms(report):.2f}**", f"{report['cpu_ms']:.2f}", *starts])
    return table(["Scene", "Particles", "Frame, ms", "CPU, ms", "First start, ms", "Later starts, ms"], rows)


def interfaces(bench):
    """The same frames of each scene at three sizes: from the command line, through the library, and in Bevy."""

    def through(program, *arguments):
        done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, check=False)
        print(Path(program).name, *arguments, done.stdout, done.stderr, file=sys.stderr)
        return f"{float(done.stdout):.2f}" if done.returncode == 0 else "failed"

    rows = []
    for name in scene_names(bench):
        own = bench.pavesa(name, None, "auto")
        cells = []
        # A frame's time grows about as its count does, from the nearest count that is known.
        known_count, known_ms = own["alive"], frame_ms(own)
        for count in [10_000, 1_000_000, 10_000_000]:
            foreseen = known_ms * max(count / known_count, 1)
            frames = int(min(60, max(CELL_MS / foreseen, 3)))
            if foreseen > SLOWEST_MS or count > bench.options.most:
                cells.append("too slow to run")
            elif scaled := bench.pavesa(name, count, "auto", frames=frames):
                hosted = (through(it, name, count, frames) for it in (bench.options.gpu_bench, bench.options.race_bench))
                cells.append(" / ".join([f"{frame_ms(scaled):.2f}", *hosted]))
                if count > known_count:
                    known_count, known_ms = count, frame_ms(scaled)
            else:
                cells.append("does not fit")
        rows.append([f"`{name}`", *cells])
    return table(["Command line / library / Bevy, ms", "10k", "1M", "10M"], rows)


def tables_of(program):
    """Those that a benchmark prints, as rows of cells."""
    output = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [[line.split("\t") for line in block.splitlines()] for block in output.split("\n\n")]


def library(bench):
    return "\n\n".join(table(header, rows) for header, *rows in tables_of(bench.options.gpu_bench))


def strategies(bench, name="strategies"):
    (rows,) = tables_of(bench.options.strategies_bench)
    plt.rcParams["svg.fonttype"] = "none"
    figure, panels = plt.subplots(1, 3, figsize=(11, 4), sharey=True, layout="constrained")
    for column, (panel, size) in enumerate(zip(panels, ["1k", "100k", "1M"]), 1):
        ratios = [float(row[column]) / float(rows[0][column]) for row in rows]
        bars = panel.barh([row[0] for row in rows], [min(it, 4) for it in ratios], color=["#e2763c"] + ["#5b84b8"] * (len(rows) - 1))
        panel.bar_label(bars, [f"{it:.2f}x" for it in ratios], padding=2, fontsize=8)
        panel.set(title=f"{size} particles: {rows[0][column]} ms", xlim=(0, 5), xticks=range(5), xlabel="time, against one submit")
    panels[0].invert_yaxis()
    figure.savefig(bench.options.out / f"{name}.svg", metadata={"Date": None})
    return f"![Each strategy's time against one submit's]({name}.svg)\n\n" + table(["Milliseconds a frame", "1k", "100k", "1M"], rows)


def lavapipe_strategies(bench):
    """Only when asked for by name, on a machine whose adapter is lavapipe."""
    return strategies(bench, "strategies-lavapipe")


def exports(bench):
    """The rate is from the difference between a long run and a short one, so it leaves out start-up."""

    def seconds(frames, *options):
        start = time.perf_counter()
        subprocess.run([bench.options.pavesa, "vortex", "--frames", str(frames), *options], check=True, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start

    out = bench.scratch / "export"
    cases = [("**PNGs at 1080p** (target 60)", 600, "--render", f"{out}/%d.png"), ("Transparent PNGs", 300, "--transparent", "--render", f"{out}/%d.png")]
    cases += [("**EXRs of 16 samples** (target 20)", 100, "--samples", "16", "--render", f"{out}/%d.exr")]
    cases += [("PLY", 12, "--dump", f"{out}/%d.ply"), ("CSV", 12, "--dump", f"{out}/%d.csv")]
    cases += [("MP4 at 1080p", 120, "--render", f"{out}/a.mp4")] if shutil.which("ffmpeg") else []
    rows = []
    for label, frames, *options in cases:
        first, whole = seconds(1, *options), seconds(frames + 1, *options)
        rows.append([label, f"{frames / (whole - first):.1f}", f"{first:.2f}"])
        shutil.rmtree(out)
    return table(["`vortex` as", "Frames a second", "A run of one frame, s"], rows)


def scaling(bench):
    """Saves the chart. hanabi stops at 4M, because at 16M it draws nothing."""
    plt.rcParams["svg.fonttype"] = "none"
    figure, panels = plt.subplots(1, 3, figsize=(11, 3.6), sharey=True, layout="constrained")
    for panel, name, most in zip(panels, ["sparks", "debris", "dust"], [1e8, 1e8, 1e9]):
        counts = [count for count in [1e3, 1e4, 1e5, 1e6, 4e6, 1e7, 1e8, 1e9] if count <= min(most, bench.options.most)]
        series = {"pavesa": [(it, bench.pavesa(workload(name), it, "auto")) for it in counts]}
        series["pavesa --raster hardware"] = [(it, bench.pavesa(workload(name), it, "hardware")) for it in counts if it <= 1e7]
        series = {label: [(it, frame_ms(report)) for it, report in points if report] for label, points in series.items()}
        if name != "dust":
            series["bevy_hanabi"] = [(it, bench.hanabi(name, it)[0]) for it in counts if it <= 4e6]
        for label, points in series.items():
            panel.loglog(*zip(*points), marker="o", markersize=4, label=label)
        ticks = [count for count in (1e3, 1e5, 1e7, 1e9) if count <= counts[-1]]
        panel.set(title=name, xlabel="live particles", xticks=ticks, xticklabels=map(short, ticks))
        panel.yaxis.set_major_formatter("{x:g}")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("milliseconds a frame")
    panels[0].legend()
    figure.savefig(bench.options.out / "scaling.svg", metadata={"Date": None})
    return "![Frame time against particle count](scaling.svg)"


def build(*arguments, folder=ROOT):
    """The last executable that a cargo command builds. For a benchmark, cargo builds the program too."""
    command = ["cargo", *arguments, "--message-format=json-render-diagnostics"]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout
    built = [it for it in map(json.loads, output.splitlines()) if it.get("executable")]
    return [it["executable"] for it in built if ("bench" in it["target"]["kind"]) == (arguments[0] == "bench")][-1]


def main():
    sections = {section.__name__: section for section in (workloads, strays, mixes, passes, features, looks, neighbours, scenes, interfaces, others, library, exports, scaling, strategies, lavapipe_workloads, lavapipe_strategies)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections)[:-2])
    parser.add_argument("--out", type=Path, default=ROOT / "docs", help="the folder for those pages and the charts")
    parser.add_argument("--most", type=float, default=1e9, help="the most particles to try, for a slow GPU")
    parser.add_argument("--model", type=Path, help="a mesh file to time a million copies of")
    parser.add_argument("--frames", type=int, default=120)
    parser.add_argument("--runs", type=int, default=3, help="runs of each workload, of which the median counts")
    for program in ("pavesa", "peer", "gpu-bench", "race-bench", "strategies-bench"):
        parser.add_argument(f"--{program}", help="use this executable, and do not build it")
    options = parser.parse_args()
    options.pavesa = options.pavesa or build("build", "--release")
    if {"workloads", "lavapipe_workloads", "scaling"} & set(options.only):
        options.peer = options.peer or build("build", "--release", "--examples", folder=ROOT / "benches" / "hanabi")
    if {"library", "interfaces"} & set(options.only):
        options.gpu_bench = options.gpu_bench or build("bench", "--bench", "gpu", "--no-run")
    if "interfaces" in options.only:
        options.race_bench = options.race_bench or build("bench", "--bench", "race", "--no-run", folder=ROOT / "bevy")
    if {"strategies", "lavapipe_strategies"} & set(options.only):
        options.strategies_bench = options.strategies_bench or build("bench", "--bench", "strategies", "--no-run")

    pages = {name: (ROOT / "docs" / name).read_text() for name in ("measurements.md", "performance.md")}
    if unmarked := [name for name in options.only if not any(f"<!-- {name} -->" in page for page in pages.values())]:
        sys.exit(f"no page has a place for {unmarked}")
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, scratch)
        for name in options.only:
            result = sections[name](bench)
            print(result, end="\n\n", flush=True)
            marked = f"<!-- {name} -->\n{result}\n<!-- end -->"
            for file, page in pages.items():
                pages[file] = re.sub(rf"(?s)<!-- {name} -->.*?<!-- end -->", lambda _: marked, page)
                (options.out / file).write_text(pages[file])
    if bench.adapter:
        print(f"Measured on {bench.adapter}")
    if bench.mismatches:
        sys.exit("\n".join(bench.mismatches))


if __name__ == "__main__":
    main()
