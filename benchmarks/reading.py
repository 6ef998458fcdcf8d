"""What labels, units and forgiving readers cost beside the bare libraries."""

import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.measure import Row, median_seconds
from workbench import io


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _table(Path(folder) / "log.csv")
        yield from _photo(Path(folder) / "photo.jpg")
        yield from _zip(Path(folder) / "photos.zip")


def _beside(what: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object]) -> Row:
    mine, other = median_seconds(ours, 3), median_seconds(theirs, 3)
    return Row(what, f"{1000 * mine:.0f} ms, {mine / other:.2f}× {peer}")


def _table(path: Path) -> Iterator[Row]:
    rows = np.random.default_rng(0).normal(size=(1000, 4))
    block = pd.DataFrame(rows).to_csv(sep=";", decimal=",", float_format="%.5f", header=False, index=False)
    path.write_text("Gyro log\n\nt (s);x (rad/s);y (rad/s);z (rad/s)\n" + 1000 * block)
    yield _beside(
        "read_table, 1,000,000 × 4, decimal commas",
        lambda: io.read_table(path),
        "pandas told the layout",
        lambda: pd.read_csv(path, sep=";", decimal=",", skiprows=2),
    )


def _photo(path: Path) -> Iterator[Row]:
    coarse = np.random.default_rng(0).integers(0, 256, (400, 500, 3), np.uint8)
    Image.fromarray(coarse).resize((5000, 4000)).save(path, quality=90)
    images, photo = io.read_images(path), io.read_image(path)
    rgb = photo.values
    yield _beside(
        "read_image, 20-megapixel JPEG",
        lambda: io.read_image(path),
        "Pillow and NumPy",
        lambda: np.asarray(Image.open(path), np.float32) / 255,
    )
    yield _beside(
        "thumbnail of it",
        lambda: io.thumbnail(images, 0),
        "Pillow's thumbnail",
        lambda: Image.open(path).thumbnail((160, 160)),
    )
    yield _beside(
        "to_grey of it",
        lambda: io.to_grey(photo),
        "NumPy channel by channel",
        lambda: 0.299 * rgb[..., 0] + 0.587 * rgb[..., 1] + 0.114 * rgb[..., 2],
    )


def _zip(path: Path) -> Iterator[Row]:
    jpeg = BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)).save(jpeg, "JPEG")
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(10_000):
            archive.writestr(f"class_{number % 5}/{number}.jpg", jpeg.getvalue())
    start = time.perf_counter()
    images = io.read_images(path)
    yield Row("read_images, zip of 10,000", f"{time.perf_counter() - start:.1f} s")
    seconds = median_seconds(lambda: [io.load_image(images, index) for index in range(0, 10_000, 20)], 3)
    yield Row("load_image from it, 64 × 64", f"{1000 * seconds / 500:.2f} ms an image")
