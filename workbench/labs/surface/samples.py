"""Rewrites the synthetic sample data: `python -m workbench.labs.surface.samples`."""

import csv
from pathlib import Path
from typing import get_args

import numpy as np
import xarray as xr
from PIL import Image

from workbench import io
from workbench.flow import SAMPLES
from workbench.labs.surface.form import level
from workbench.labs.surface.formats.x3p import write_x3p
from workbench.labs.surface.predictor import train_predictor
from workbench.labs.surface.synthetic import Finish, correlated_noise, photograph, synthetic_surface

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

NEW_SURFACES_README = """\
These images are synthetic. They show specimens that are not in ../surfaces, for trying out a trained model.
Each name gives the true finish, and the true Sa in µm.

`python -m workbench.labs.surface.samples` makes them again.
"""

MODEL_README = """\
finish-and-sa.nc was trained with default settings, and only on the synthetic images in ../surfaces.

`python -m workbench.labs.surface.samples` trains it again.
"""

HEIGHTS_README = """\
These heights are synthetic: no instrument measured them.

ground-profile.csv  4.8 mm across the grooves, every 1 µm: five sampling lengths of 0.8 mm and the filter's
                    run-up. Roughness of Ra 0.4 µm lies on a tilt and on a wave 2.4 mm long and ±1.5 µm high.
ground-map.x3p      192 × 192 points, every 2.5 µm. Roughness of Sa 0.4 µm lies on a tilt and a slight dome.
                    About 1% of the points are missing, in spots, as with an optical instrument.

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


def write_new_surfaces(folder: Path) -> None:
    """Specimens that no sample model has seen. They have no labels, but each name tells the truth."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    for finish in get_args(Finish):
        for sa in (0.25, 0.65):
            patch = synthetic_surface(finish, sa, rows=SIDE, columns=SIDE, seed=int(random.integers(2**32)))
            _snapshot(patch, random).save(folder / f"{finish}-Sa-{sa}.png", optimize=True)
    (folder / "README.txt").write_text(NEW_SURFACES_README, encoding="utf-8", newline="\n")


def write_model(surfaces: Path, folder: Path) -> None:
    model = train_predictor(io.read_images(surfaces), targets=("finish", "Sa"))
    io.save(model, folder / "finish-and-sa.nc")
    (folder / "README.txt").write_text(MODEL_README, encoding="utf-8", newline="\n")


def _write_profile(path: Path) -> None:
    x = np.arange(4800) / 1000  # mm
    grooves = correlated_noise(np.random.default_rng(1), (2, x.size), along=4, across=0)[0]
    grooves -= grooves.mean()
    z = 0.4 * grooves / np.abs(grooves).mean() + 1.5 * np.sin(2 * np.pi * x / 2.4) + 2 * x
    with path.open("w", encoding="utf-8", newline="") as table:
        np.savetxt(table, np.column_stack([x, z]), "%.4f", ",", header="x (mm),z (µm)", comments="")


def _write_map(path: Path) -> None:
    grooves = level(synthetic_surface("ground", rows=192, columns=192, seed=2), "quadratic").to_numpy()
    y, x = np.ix_(np.linspace(-1, 1, 192), np.linspace(-1, 1, 192))
    z = 0.4 * grooves / np.abs(grooves).mean() + 1.5 * x - 0.8 * y - 0.6 * (x**2 + y**2)
    z[correlated_noise(np.random.default_rng(3), z.shape, 1.5, 1.5) > 2.3] = np.nan
    write_x3p(path, 1e-6 * z, dy=2.5e-6, dx=2.5e-6)


def write_heights(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _write_profile(folder / "ground-profile.csv")
    _write_map(folder / "ground-map.x3p")
    (folder / "README.txt").write_text(HEIGHTS_README, encoding="utf-8", newline="\n")


def write_samples(folder: Path = SAMPLES) -> None:
    write_surfaces(folder / "surfaces")
    write_new_surfaces(folder / "new-surfaces")
    write_heights(folder / "heights")


if __name__ == "__main__":
    write_samples()
    write_model(SAMPLES / "surfaces", SAMPLES / "models")
