"""Standard roughness: remove the form, filter off the waviness, and measure what is left."""

import math
from typing import Annotated

import numpy as np
import xarray as xr

from workbench.flow import Field, InputError, Kind, Setting, dataset_with, step
from workbench.labs.surface.fields import labelled, units_of
from workbench.labs.surface.form import Form, level
from workbench.labs.surface.gaussian import low_passes
from workbench.labs.surface.grid import in_micrometres, is_even, resampled, spacing
from workbench.labs.surface.parameters import LONG_NAMES, areal_parameters, profile_parameters

Roughness = Annotated[
    xr.Dataset,
    Kind("roughness", dataset_with("primary", "waviness", "roughness", called="a roughness result")),
]

# ISO 16610: the Gaussian passes half of a wave as long as the cut-off λc, so σ = λc √(ln 2 / 2) / π.
_SIGMA_PER_CUTOFF = math.sqrt(math.log(2) / 2) / math.pi
_STANDARD_CUTOFFS = [round(digits * 10.0**power, 9) for power in range(-7, 3) for digits in (2.5, 8)]  # mm


def _select(heights: xr.DataArray, start: float | None, end: float | None) -> xr.DataArray:
    x = heights[heights.dims[-1]]
    part = heights.sel({x.name: slice(start, end)})
    if any(np.unique(part[dim]).size < 2 for dim in part.dims) or np.isfinite(part).sum() < 3:
        ends = f"{float(x[0]):g} to {float(x[-1]):g} {units_of(x)}"
        raise InputError(
            f"too few measured points between start and end; the heights have the shape {heights.shape} "
            f"and run from {ends}"
        )
    return part


def _choose_cutoff(heights: xr.DataArray) -> float | None:
    """The standard cut-off nearest 0.8 mm that spans five points and fits: five times in a profile."""
    steps = {dim: spacing(heights[dim]) / 1000 for dim in heights.dims}  # mm
    room = min(steps[dim] * heights.sizes[dim] for dim in steps) / (5 if heights.ndim == 1 else 1)
    usable = [cutoff for cutoff in _STANDARD_CUTOFFS if 5 * max(steps.values()) <= cutoff <= 1.001 * room]
    return min(usable, key=lambda cutoff: abs(math.log(cutoff / 0.8)), default=None)


def _cutoff_in_points(heights: xr.DataArray, cutoff: float) -> list[float]:
    """The cut-off as a number of points along each axis."""
    points = [1000 * cutoff / spacing(heights[dim]) for dim in heights.dims]
    if min(points) < 2:
        least = 2 * cutoff / min(points)
        raise InputError(
            f"a cutoff of {cutoff:g} mm spans fewer than two points; use more than {least:.3g} mm"
        )
    return points


def _waviness(primary: xr.DataArray, cutoff: float) -> np.ndarray:
    z = primary.to_numpy()
    offset = z.flat[np.isfinite(z).argmax()]  # kept out of the filter, so that a flat surface stays flat
    widths = [_SIGMA_PER_CUTOFF * points for points in _cutoff_in_points(primary, cutoff)]
    return next(low_passes(z - offset, [widths])) + offset


def _sampling_lengths(profile: xr.DataArray, cutoff: float | None, filtered: bool) -> tuple[int, int, int]:
    """The first point, the number of sampling lengths, and the points in each."""
    if cutoff is None:
        return 0, 1, profile.size
    points = math.floor(_cutoff_in_points(profile, cutoff)[0] + 1e-6)
    # Near the ends the filter lacks data, so half a cut-off at each is left out.
    count = profile.size // points - (1 if filtered else 0)
    if count < 1:
        return 0, 1, profile.size
    return (profile.size - count * points) // 2, count, points


def _measure_profile(
    profile: xr.DataArray, cutoff: float | None, filtered: bool
) -> tuple[dict[str, float], dict[str, float], str]:
    """The parameters, where they were taken, and the same in words."""
    first, count, points = _sampling_lengths(profile, cutoff, filtered)
    used = profile[first : first + count * points]
    x = used[used.dims[0]]
    start, end = float(x[0]), float(x[-1])
    if not np.isfinite(used).any():
        raise InputError(f"every point in the sampling lengths, from {start:g} to {end:g}, is missing")
    lengths = f"mean of {count} sampling lengths of {cutoff:g} mm" if count > 1 else "one sampling length"
    return (
        profile_parameters(used.to_numpy().astype(float).reshape(count, points)),
        {"sampling_lengths": count, "evaluated_from": start, "evaluated_to": end},
        f"{lengths}, from {start:g} to {end:g} {units_of(x)}",
    )


def _measure_map(heights: xr.DataArray) -> tuple[dict[str, float], dict[str, float], str]:
    y, x = (heights[dim] for dim in heights.dims)
    start, end = float(x[0]), float(x[-1])
    return (
        areal_parameters(heights.to_numpy()),
        {"evaluated_from": start, "evaluated_to": end},
        f"{y.size} × {x.size} points with x from {start:g} to {end:g} {units_of(x)}, about their mean",
    )


def _plan_filter(heights: xr.DataArray, cutoff: float | None, wanted: bool) -> tuple[float | None, bool, str]:
    """The cut-off to use, whether to filter, and the same in words."""
    if any(units_of(heights[dim]) != "µm" for dim in heights.dims):
        if cutoff is not None:
            raise InputError(
                "a cutoff in mm needs positions with a unit of length, such as read_heights gives"
            )
        return None, False, "no filter, since the spacing is unknown" if wanted else "no filter"
    if not wanted:
        return cutoff, False, "no filter"
    chosen = cutoff or _choose_cutoff(heights)
    if chosen is None:
        return None, False, "no filter, since there are too few points for any standard cut-off"
    return chosen, True, f"Gaussian filter, cut-off {chosen:g} mm" + ("" if cutoff else " (chosen to fit)")


@step
def roughness(
    heights: Field,
    cutoff: Annotated[
        float | None,
        Setting(
            1e-7,
            1e3,
            slider=(0.008, 8),
            log=True,
            units="mm",
            label="Cut-off",
            help="Longer waves are waviness. It is also the sampling length. Empty: 0.8 mm, or what fits.",
        ),
    ] = None,
    gaussian_filter: Annotated[
        bool, Setting(label="Gaussian filter", help="Switch it off for data that is already filtered.")
    ] = True,
    form: Form = "plane",
    start: Annotated[float | None, Setting(units="µm", help="Ignore the points before this x.")] = None,
    end: Annotated[float | None, Setting(units="µm", help="Ignore the points after this x.")] = None,
) -> Roughness:
    """Ra, Rq, Rz, Rp, Rv, Rt, Rsk and Rku of a profile (x), or Sa, Sq, Sz, Ssk and Sku of a map (y, x).

    Beside those scalars are three arrays: `primary` = heights − form, `waviness` = its Gaussian low-pass
    (ISO 16610), and `roughness` = primary − waviness. Then Ra = mean |z|, Rq = √(mean z²),
    Rsk = mean z³ / Rq³ and Rku = mean z⁴ / Rq⁴. Missing points are skipped.

    Where an instrument's file says that it is already filtered, and no cut-off is given, the heights are
    measured as they are. `attrs["conditions"]` always says what was done.
    """
    heights = _select(in_micrometres(heights), start, end)
    done = []
    if not all(is_even(heights[dim]) for dim in heights.dims):
        if heights.ndim > 1:
            raise InputError("the points of a map must be evenly spaced")
        heights = resampled(heights)
        done.append("resampled to even spacing")

    if cutoff is None and "filtered_at" in heights.attrs:
        cutoff, filtered, form = float(heights.attrs["filtered_at"]), False, "none"
        filtering = f"already filtered by the instrument, cut-off {cutoff:g} mm"
    else:
        cutoff, filtered, filtering = _plan_filter(heights, cutoff, gaussian_filter)
    shape = "line" if form == "plane" and heights.ndim == 1 else form
    done += ["no form removed" if form == "none" else f"least-squares {shape} removed", filtering]

    primary = level(heights.where(np.isfinite(heights)), form)
    waviness = _waviness(primary, cutoff) if cutoff and filtered else 0 * primary.to_numpy()
    rough = primary - waviness
    found, where, words = (
        _measure_profile(rough, cutoff, filtered) if rough.ndim == 1 else _measure_map(rough)
    )
    done.append(words)
    if missing := int(rough.isnull().sum()):
        done.append(f"{missing} of {rough.size} points missing")

    unit = units_of(heights)
    result = xr.Dataset(coords=heights.coords, attrs={"conditions": "; ".join(done)} | where)
    for name, value in found.items():
        result[name] = (), value, labelled(LONG_NAMES[name], "1" if name[1:] in ("sk", "ku") else unit)
    for name, values in {"primary": primary.data, "waviness": waviness, "roughness": rough.data}.items():
        result[name] = heights.dims, values, labelled(name, unit)
    return result.assign_attrs(cutoff=cutoff) if cutoff else result
