"""What a height file holds, before the settings fill in what it leaves unsaid."""

from typing import NamedTuple

import numpy as np


class Scan(NamedTuple):
    """Each unit is given as a number of µm. None means that the file does not say."""

    z: np.ndarray
    z_unit: float | None = None
    positions: tuple[np.ndarray, ...] | None = None  # along each axis of z
    position_unit: float | None = None
    filtered_at: float | None = None  # the cut-off in mm, if the instrument has filtered the heights


def evenly(shape: tuple[int, ...], *spacings: float) -> tuple[np.ndarray, ...] | None:
    """Positions from 0 along each axis, or None if a spacing is absent."""
    if not all(spacing > 0 for spacing in spacings):
        return None
    return tuple(spacing * np.arange(size) for size, spacing in zip(shape, spacings, strict=True))
