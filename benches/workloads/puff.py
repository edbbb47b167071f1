#!/usr/bin/env python3
"""Draws puff.png: a white cloud that leaves half of its square empty, as an artist's sprite of smoke does."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot as plt

SIDE = 256

random = np.random.default_rng(7)
y, x = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE * 2 - 1
billows = np.zeros((SIDE, SIDE))
for frequency in np.geomspace(4, 40, 60):
    heading, phase = random.uniform(0, 2 * np.pi, 2)
    billows += np.sin(frequency * (x * np.cos(heading) + y * np.sin(heading)) + phase) / frequency
billows /= billows.std()

inward = np.clip((0.822 - np.hypot(x, y)) / 0.6, 0, 1)
alpha = np.clip(inward * (1 + 0.2 * billows), 0, 1)
plt.imsave(Path(__file__).with_suffix(".png"), np.dstack([np.ones((SIDE, SIDE, 3)), alpha]), metadata={"Software": None})
print(f"{(alpha >= 1 / 255).mean():.1%} is not empty, and the mean alpha is {alpha.mean():.3f}")
