"""Rewrites the synthetic sample data: `python -m workbench.labs.surface.samples`."""

import csv
from pathlib import Path
from typing import get_args

import numpy as np
import xarray as xr
from PIL import Image

from workbench.flow import SAMPLES
from workbench.labs.surface.synthetic import Finish, photograph, synthetic_surface

SPECIMENS_PER_FINISH = 15
SIDE = 128

SURFACES_README = """\
These images are synthetic: no camera took them and no instrument measured them.

There are 15 specimens of each of four finishes, and two photos of each specimen, from neighbouring
patches of 0.32 × 0.32 mm. The lamp and the exposure change from photo to photo, and the camera is noisy.
labels.csv gives Sa and Ssk of the very patch that each photo shows. Keep the photos of one specimen on
the same side of a split.

`python -m workbench.labs.surface.samples` makes them again.
"""


def _snapshot(patch: xr.DataArray, random: np.random.Generator) -> Image.Image:
    """A photo under a lamp that nobody sets up the same way twice."""
    grey = photograph(
        patch,
        azimuth=random.uniform(-30, 30),
        elevation=random.uniform(40, 52),
        exposure=random.uniform(0.42, 0.56),
        noise=random.uniform(0.008, 0.02),
        seed=int(random.integers(2**32)),
    )
    return Image.fromarray(np.round(255 * grey.to_numpy()).astype(np.uint8))


def write_surfaces(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    rows = [["file", "finish", "Sa (µm)", "Ssk", "specimen"]]
    for finish in get_args(Finish):
        for number in range(1, SPECIMENS_PER_FINISH + 1):
            specimen = f"{finish}-{number:02}"
            sa, seed = random.uniform(0.15, 0.8), int(random.integers(2**32))
            surface = synthetic_surface(finish, sa, rows=2 * SIDE, columns=2 * SIDE, seed=seed)
            for letter, start in (("a", 0), ("b", SIDE)):
                patch = surface[start : start + SIDE, start : start + SIDE]
                file = f"{specimen}{letter}.png"
                _snapshot(patch, random).save(folder / file, optimize=True)
                d = patch.to_numpy() - patch.to_numpy().mean()
                ssk = np.mean(d**3) / d.std() ** 3
                rows.append([file, finish, f"{np.abs(d).mean():.4f}", f"{ssk:.3f}", specimen])
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows(rows)
    (folder / "README.txt").write_text(SURFACES_README, encoding="utf-8", newline="\n")


def write_samples(folder: Path = SAMPLES) -> None:
    write_surfaces(folder / "surfaces")


if __name__ == "__main__":
    write_samples()
