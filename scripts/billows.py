#!/usr/bin/env python3
"""Makes the built-in six-way light maps in assets/textures. It needs numpy and Pillow.

Each frame is a heap of balls, with smaller ones on them, in a grid of densities. Light is marched through the grid from each
side in turn, and what it scatters is summed along the view.
"""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 256
FRAMES_ACROSS = 4
# The optical depth of a frame's whole width of full density.
EXTINCTION = 24


@cache
def repeating_noise(cells):
    """Smooth noise with a deviation of 1, whose features are about 1/cells of the grid wide."""
    axes = np.meshgrid(*[np.fft.fftfreq(SIDE, 1 / SIDE)] * 3, indexing="ij", sparse=True)
    white = np.random.default_rng(cells).standard_normal((SIDE,) * 3, np.float32)
    field = np.fft.ifftn(np.fft.fftn(white) * np.exp(-sum(axis**2 for axis in axes) / cells**2)).real
    return (field / field.std()).astype(np.float32)


def noise(random, cells):
    return np.roll(repeating_noise(cells), random.integers(SIDE, size=3), (0, 1, 2))


def any_way(random):
    vector = random.standard_normal(3)
    return vector / np.linalg.norm(vector)


def balls(random):
    large = [(any_way(random) * random.uniform(0.2, 0.42), random.uniform(0.3, 0.42)) for _ in range(8)]
    heap = list(large)
    for center, radius in large:
        for _ in range(8):
            middle = (center + any_way(random) * radius * 0.85, radius * random.uniform(0.35, 0.55))
            small = [(middle[0] + any_way(random) * middle[1] * 0.85, middle[1] * random.uniform(0.35, 0.55)) for _ in range(4)]
            heap += [middle, *small]
    return heap


def puff(random):
    """Its density, and how far inside it each point is. The axes are down, right and away."""
    places = np.meshgrid(*[np.linspace(-1, 1, SIDE, dtype=np.float32)] * 3, indexing="ij", sparse=True)
    warped = [place + 0.022 * noise(random, 6) for place in places]
    inside = np.full((SIDE,) * 3, -1, np.float32)
    for center, radius in balls(random):
        reach = radius + 0.25
        near = tuple(slice(max(int((at - reach + 1) * SIDE / 2), 0), int((at + reach + 1) * SIDE / 2)) for at in center)
        distance = np.sqrt(sum((place[near] - np.float32(at)) ** 2 for place, at in zip(warped, center)))
        inside[near] = np.maximum(inside[near], np.float32(radius) - distance)
    inside += 0.018 * noise(random, 10) + 0.01 * noise(random, 22) + 0.005 * noise(random, 48)
    core = np.clip(inside / 0.11 + 0.35, 0, 1) ** 2
    wisps = 0.035 * np.clip(1 + inside / 0.2, 0, 1) ** 2 * np.clip(1 + 0.7 * noise(random, 8), 0, None)
    clear_of_edges = np.clip((1 - np.sqrt(sum(place**2 for place in places))) / 0.12, 0, 1)
    return (core + wisps) * clear_of_edges, inside


def lit_from(depths, axis, is_far_end):
    before = np.flip(np.cumsum(np.flip(depths, axis), axis), axis) if is_far_end else np.cumsum(depths, axis)
    before = before - depths / 2
    # Light that has scattered many times goes deeper than the direct beam.
    return 0.62 * np.exp(-before) + 0.26 * np.exp(-before / 3.5) + 0.12 * np.exp(-before / 12)


def frame(random):
    density, inside = puff(random)
    depths = density * EXTINCTION / SIDE
    seen = np.exp(depths - np.cumsum(depths, 2)) * -np.expm1(-depths) + 1e-9
    opacity = seen.sum(2)

    def as_seen(values):
        return (seen * values).sum(2) / opacity

    def light(axis, is_far_end):
        linear = np.clip(1.3 * as_seen(lit_from(depths, axis, is_far_end)), 0, 1)
        return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)

    # Fire shows in the creases, which light from every side reaches least.
    openness = as_seen(sum(lit_from(depths, axis, end) for axis in (0, 1) for end in (False, True))) / 4
    warmth = 0.05 * as_seen(noise(random, 9)) + 0.03 * as_seen(noise(random, 22)) - openness
    coolest, hottest = np.percentile(warmth[opacity > 0.5], [2, 98])
    heat = np.clip(0.15 + 0.85 * (warmth - coolest) / (hottest - coolest), 0, 1)
    positive = np.dstack([light(1, True), light(0, False), light(2, True), opacity])
    negative = np.dstack([light(1, False), light(0, True), light(2, False), heat])
    return positive, negative


def main():
    random = np.random.default_rng(1)
    frames = [frame(random) for _ in range(FRAMES_ACROSS**2)]
    folder = Path(__file__).parent.parent / "assets/textures"
    folder.mkdir(exist_ok=True)
    for name, maps in zip(["billows.png", "billows-negative.png"], zip(*frames)):
        rows = [np.hstack(maps[first : first + FRAMES_ACROSS]) for first in range(0, len(maps), FRAMES_ACROSS)]
        Image.fromarray(np.round(np.vstack(rows) * 255).astype(np.uint8)).save(folder / name, optimize=True)


if __name__ == "__main__":
    main()
