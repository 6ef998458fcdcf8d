"""Signals that a simulation follows: a fixed pose, or a smooth path through recorded samples."""

from collections.abc import Callable, Sequence

import numpy as np
import xarray as xr

from workbench.dynamics.attitude import Sample
from workbench.dynamics.simulator import LONGEST, STEP
from workbench.flow import InputError

Path = Callable[[np.ndarray], Sample]

KNOT_SPACING = 0.01  # s


def holding(angle: Sequence[float]) -> Path:
    def at(time: np.ndarray) -> Sample:
        still = (np.zeros_like(time),) * len(angle)
        return Sample(tuple(np.full_like(time, part) for part in angle), still, still)

    return at


def length_of(reference: xr.Dataset) -> float:
    """How long a run that follows `reference` lasts."""
    seconds = float(reference["time"].values[-1] - reference["time"].values[0])
    if not STEP <= seconds <= LONGEST + STEP / 2:
        raise InputError(f"the reference lasts {seconds:g} s, but a run lasts from {STEP:g} to {LONGEST:g} s")
    return seconds


def through(angle: xr.DataArray) -> Path:
    """A path through angles over (time, anything), with its first sample at time zero.

    A spline straight through a log would swing wildly in its gaps and between bunched timestamps.
    So the samples are joined by straight lines, and the spline goes through even knots on those.
    """
    from scipy.interpolate import CubicSpline  # slow to import, and most runs need no path

    time = angle["time"].values - angle["time"].values[0]
    knots = np.linspace(0, time[-1], max(round(time[-1] / KNOT_SPACING), 1) + 1)
    spline = CubicSpline(knots, [np.interp(knots, time, column) for column in angle.values.T], axis=1)
    return lambda at: Sample(*(tuple(spline(np.minimum(at, time[-1]), order)) for order in range(3)))
