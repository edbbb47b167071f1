#!/usr/bin/env python3
"""Renders the pictures of docs/tutorial.md and docs/recipes.md from their scenes. Needs ffmpeg.

    scripts/doc-pictures.py [PATH TO PAVESA]
"""

import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
# The moment of each picture, in seconds.
TIMES = {"tutorial": [0.3, 0.3, 0.3, 0.3, 0.3, 0.7], "recipes": [1, 4, 2.9, 1, 2.2, 1.8]}


def main():
    pavesa = sys.argv[1] if len(sys.argv) > 1 else "pavesa"
    for page, times in TIMES.items():
        scenes = re.findall(r"```toml\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
        if page == "tutorial":
            scenes = itertools.accumulate(scenes)
        (DOCS / page).mkdir(exist_ok=True)
        for number, (scene, time) in enumerate(zip(scenes, times, strict=True), 1):
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "scene.toml")
                png = Path(folder, "picture.png")
                file.write_text(scene)
                subprocess.run([pavesa, file, "--size=640x360", "--samples=4", f"--time={time}", "--render", png], check=True)
                subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", png, "-q:v", "4", DOCS / page / f"{number}.jpg"], check=True)


if __name__ == "__main__":
    main()
