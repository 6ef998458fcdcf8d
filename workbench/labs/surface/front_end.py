"""From a photograph to a network's inputs, in Keras's own layers.

Training, prediction and the exported `.keras` file all run this one graph, so they cannot disagree,
and the file opens in plain Keras.
"""

import functools
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import xarray as xr
from PIL import Image

from workbench import io
from workbench.flow import InputError, progress
from workbench.flow.cache import MemoryCache
from workbench.flow.compiled import load_jax, load_keras

Network = Literal["moments", "convolutional"]

LONGEST_SIDE = 1024
SHORTEST_SIDE = 32
PIXELS_A_CROP = 32
MOST_CROPS = 8
OCTAVES = 6
# Far below one grey level in 65,535 squared; it keeps the logarithms of a blank image finite.
TINY = 1e-12

_remembered = MemoryCache(1 << 27)


def _tiles(image: Any, crops: int) -> Any:
    """(batch, y, x, channel) → (batch, crop, y, x, channel), for a grid of crops × crops."""
    ops = load_keras().ops
    height, width, channels = image.shape[1] // crops, image.shape[2] // crops, image.shape[3]
    grid = ops.reshape(
        image[:, : crops * height, : crops * width], (-1, crops, height, crops, width, channels)
    )
    return ops.reshape(ops.transpose(grid, (0, 1, 3, 2, 4, 5)), (-1, crops**2, height, width, channels))


def _moments(tiles: Any) -> list[Any]:
    """The means of the four subgraphs in each crop, compressed so that no outlier dominates."""
    ops = load_keras().ops
    mean = functools.partial(ops.mean, axis=(2, 3))
    d = tiles - ops.mean(tiles, axis=(2, 3), keepdims=True)
    squared = ops.square(d)
    variance = mean(squared) + TINY
    return [
        ops.log(mean(ops.abs(d)) + TINY**0.5),
        ops.log(variance),
        ops.arcsinh(mean(squared * d) / ops.power(variance, 1.5)),
        ops.log(ops.maximum(mean(ops.square(squared)) / ops.square(variance), 1.0)),
    ]


def _smooth(grey: Any) -> Any:
    """The 3 × 3 binomial blur, with the edges mirrored."""
    ops = load_keras().ops
    padded = ops.pad(grey, ((0, 0), (1, 1), (1, 1), (0, 0)), mode="reflect")
    rows = (padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:]) / 4
    return (rows[:, :, :-2] + 2 * rows[:, :, 1:-1] + rows[:, :, 2:]) / 4


@dataclass(frozen=True)
class FrontEnd:
    """Resizes a photo to `height` × `width`, cuts it into a grid of crops, and describes each crop."""

    network: Network
    height: int
    width: int
    crops: int

    def __post_init__(self) -> None:
        sides = (self.height, self.width)
        if not (SHORTEST_SIDE <= min(sides) <= max(sides) <= LONGEST_SIDE and 1 <= self.crops <= MOST_CROPS):
            raise InputError(
                f"a model cannot read {self.crops}² crops of {self.width} × {self.height} pixels"
            )

    @classmethod
    def for_images(cls, images: xr.Dataset, network: Network, crops: int) -> "FrontEnd":
        """Moments are taken at the images' usual size. A convolutional network needs small inputs."""
        if network == "convolutional":
            return cls(network, PIXELS_A_CROP * crops, PIXELS_A_CROP * crops, crops)
        # The image in the middle by area, so that portrait and landscape do not average to a square.
        middle = np.argsort((images["height"] * images["width"]).values, kind="stable")[
            images.sizes["sample"] // 2
        ]
        size = np.array([images["height"].values[middle], images["width"].values[middle]])
        height, width = np.maximum(np.round(size * min(1, LONGEST_SIDE / size.max())), SHORTEST_SIDE)
        return cls(network, int(height), int(width), crops)

    def attach(self, rgb: Any) -> Any:
        """(batch, crop, …) inputs for the network, from a Keras tensor of resized photos."""
        keras = load_keras()
        if self.network == "convolutional":
            return _tiles(rgb, self.crops)
        grey = keras.ops.mean(rgb, axis=-1, keepdims=True)
        features = [keras.ops.mean(_tiles(rgb, self.crops), axis=(2, 3)), *_moments(_tiles(grey, self.crops))]
        # Each octave keeps what one blur removes, and hands the rest on at half the size.
        for _ in range(OCTAVES):
            if min(grey.shape[1:3]) < 2 * self.crops:
                break
            smooth = _smooth(grey)
            features += _moments(_tiles(grey - smooth, self.crops))
            grey = keras.layers.AveragePooling2D(2)(smooth)
        return keras.ops.concatenate(features, axis=-1)

    def read(self, images: xr.Dataset) -> np.ndarray:
        """(sample, crop, …) inputs. One image is in memory at a time, and each is read only once."""
        shape = (
            load_jax()
            .eval_shape(_compiled(self), np.empty((1, self.height, self.width, 3), np.float32))
            .shape
        )
        found = np.empty((images.sizes["sample"], *shape[1:]), np.float32)
        for index, digest in enumerate(progress.track(images["digest"].values, "Measuring images")):
            inputs = _remembered.get((self, digest))
            if inputs is None:
                inputs = np.asarray(_compiled(self)(self._resized(images, index)[None]))[0]
                if not np.isfinite(inputs).all():
                    raise InputError(f"{images['sample'].values[index]} has missing or infinite pixels")
                _remembered.put((self, digest), inputs)
            found[index] = inputs
        return found

    def _resized(self, images: xr.Dataset, index: int) -> np.ndarray:
        """Pillow's bilinear filter equals Keras's antialiased one, and needs no compiling for each size."""
        pixels = np.atleast_3d(io.load_image(images, index).values.astype(np.float32, copy=False))
        planes = [pixels[..., channel] for channel in range(3 if pixels.shape[2] >= 3 else 1)]
        if pixels.shape[:2] != (self.height, self.width):
            size = self.width, self.height
            planes = [
                np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR)) for plane in planes
            ]
        return np.stack(planes * (3 // len(planes)), axis=-1)


@functools.lru_cache(maxsize=16)
def _compiled(front_end: FrontEnd) -> Any:
    keras = load_keras()
    rgb = keras.Input((front_end.height, front_end.width, 3))
    graph = keras.Model(rgb, front_end.attach(rgb))
    return load_jax().jit(lambda photos: graph(photos))
