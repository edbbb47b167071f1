#!/usr/bin/env python3
"""Plots a dam break's front beside the measured one: plot.py target/release/pavesa docs/dam-break.svg

It needs numpy and matplotlib.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

HERE = Path(__file__).parent
GRAVITY, HEIGHT, FPS, FRAMES = 9.81, 2.0, 20, 30
T_A_SECOND = np.sqrt(2 * GRAVITY)


def fronts(pavesa, particles):
    """Where the leading 0.5% of the liquid starts, so that a stray drop does not count."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--particles", str(particles), "--frames", str(FRAMES), "--fps", str(FPS)]
        subprocess.run([pavesa, HERE / "column.toml", "--dump", f"{folder}/%02d.csv", *options], check=True)
        dumps = sorted(Path(folder).iterdir())
        return [np.quantile(np.loadtxt(dump, delimiter=",", skiprows=1, usecols=2), 0.995) for dump in dumps]


def main(pavesa, picture):
    seconds = np.arange(FRAMES) / FPS
    measured_t, measured_z = np.loadtxt(HERE / "martin-moyce.csv", delimiter=",", unpack=True)
    plt.rcParams["svg.fonttype"] = "none"
    _, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    axes.plot(seconds * T_A_SECOND, 1 + 2 * np.sqrt(GRAVITY * HEIGHT) * seconds, ":", color="grey", label="Ritter's bound")
    for particles in (600, 38_400):
        front = fronts(pavesa, particles)
        axes.plot(seconds * T_A_SECOND, front, label=f"pavesa, {particles:,} particles")
        ahead = np.interp(measured_t, seconds * T_A_SECOND, front) / measured_z - 1
        print(f"{particles} particles: from {ahead.min():+.0%} to {ahead.max():+.0%} of the measured front")
    axes.plot(measured_t, measured_z, "ko", label="Martin and Moyce, 1952")
    axes.set(xlabel="time × √(2g / width)", ylabel="front / width", xlim=(0, 6.5), ylim=(0, 12))
    axes.legend()
    plt.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
