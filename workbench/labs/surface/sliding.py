"""The compiled loops behind `local_moments`. The cost of a pixel hardly depends on the window.

The usual trick slides sums of z, z², z³ and z⁴ along, adding what enters and subtracting what leaves.
It fails twice: a large offset cancels every digit, and a bright patch leaves its rounding error in the
flat one that follows. Two rules cure that.

1. Sums are taken about a pivot, which is one of the summed points, so every term is as small as the
   spread of those points. A flat window sums to exactly 0.
2. Nothing is ever subtracted. Neighbouring windows are cut at one shared line, sums run outwards from
   that line in both directions, and each window merges one partial sum from either side.
"""

import math

import numba
import numpy as np

# (pivot, n, Σd, Σd², Σd³, Σd⁴) with d = z − pivot. An array of them has the shape (6, columns).
Sums = tuple[float, float, float, float, float, float]
EMPTY: Sums = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)

# "contract" allows fused multiply-adds and nothing else: full fastmath would assume that there is no NaN.
compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@compiled
def _load(sums: np.ndarray, x: int) -> Sums:
    return sums[0, x], sums[1, x], sums[2, x], sums[3, x], sums[4, x], sums[5, x]


@compiled
def _store(sums: np.ndarray, x: int | np.uintp, value: Sums) -> None:
    sums[0, x], sums[1, x], sums[2, x], sums[3, x], sums[4, x], sums[5, x] = value


@compiled
def _add(sums: Sums, z: float) -> Sums:
    """The sums with one more point, unless that is missing."""
    pivot, n, s1, s2, s3, s4 = sums
    present = abs(z) < math.inf
    pivot = z if present & (n == 0) else pivot
    d = z - pivot if present else 0.0
    return pivot, n + (1.0 if present else 0.0), s1 + d, s2 + d * d, s3 + d * d * d, s4 + (d * d) * (d * d)


@compiled
def _shift(sums: Sums, e: float) -> tuple[float, float, float, float]:
    """Σ(d + e)ᵏ for k = 1 to 4. Each line turns one more factor d into d + e, as in Pascal's triangle."""
    _, n, s1, s2, s3, s4 = sums
    s1, s2, s3, s4 = s1 + e * n, s2 + e * s1, s3 + e * s2, s4 + e * s3
    s2, s3, s4 = s2 + e * s1, s3 + e * s2, s4 + e * s3
    s3, s4 = s3 + e * s2, s4 + e * s3
    return s1, s2, s3, s4 + e * s3


@compiled
def _merge(a: Sums, b: Sums) -> Sums:
    """The sums over the points of both."""
    pivot = a[0] if a[1] > 0 else b[0]
    s1, s2, s3, s4 = _shift(b, b[0] - pivot)
    return pivot, a[1] + b[1], a[2] + s1, a[3] + s2, a[4] + s3, a[5] + s4


@compiled
def _add_row(sums: np.ndarray, row: np.ndarray, result: np.ndarray) -> None:
    for x in range(row.size):
        _store(result, x, _add(_load(sums, x), np.float64(row[x])))


@compiled
def _accumulate_row(sums: np.ndarray, row: np.ndarray) -> None:
    # Not `_add_row(sums, row, sums)`, whose vector instructions are switched off when arrays overlap.
    for x in range(row.size):
        _store(sums, x, _add(_load(sums, x), np.float64(row[x])))


@compiled
def _merge_row(sums: np.ndarray, other: np.ndarray, width: int) -> None:
    for x in range(width):
        _store(sums, x, _merge(_load(sums, x), _load(other, x)))


@compiled
def _sum_across(
    strips: np.ndarray, columns: np.ndarray, window: int, left: np.ndarray, right: np.ndarray
) -> None:
    """Sum the vertical strips of each window, in two parts: left and right of a shared cut."""
    width = columns.size - window + 1
    for start in range(0, width, window):
        stop = min(start + window, width)
        sums = EMPTY
        for x in range(stop - 1, start - 1, -1):
            sums = _merge(sums, _load(strips, columns[np.uintp(x)]))
            _store(left, np.uintp(x), sums)  # an unsigned index spares the test for a negative one
        sums = EMPTY
        for x in range(stop, start + window):
            sums = _merge(sums, _load(strips, columns[np.uintp(x)]))
        _store(right, np.uintp(start), sums)
        for x in range(start + 1, stop):
            sums = _merge(sums, _load(strips, columns[np.uintp(x + window - 1)]))
            _store(right, np.uintp(x), sums)


@compiled
def _finish_row(left: np.ndarray, right: np.ndarray, moments: np.ndarray, y: int) -> None:
    for x in range(moments.shape[2]):
        sums = _merge(_load(left, x), _load(right, x))
        per_point = 1 / sums[1]
        offset = sums[2] * per_point
        _, s2, s3, s4 = _shift(sums, -offset)  # now about the mean
        deviation = math.sqrt(s2 * per_point)
        inverse = 1 / deviation  # infinite in a flat window, and 0 · ∞ is the NaN that we want
        moments[0, y, x] = sums[0] + offset
        moments[1, y, x] = deviation
        moments[2, y, x] = s3 * per_point * inverse**3  # m3 / σ³
        moments[3, y, x] = s4 * per_point * inverse**4  # m4 / σ⁴


@compiled
def fill_rows(
    z: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    first: int,
    last: int,
    scratch: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Write `moments[:, first:last]`. The window of (y, x) is z[rows[y : y + w], columns[x : x + w]].

    `scratch` is from `new_scratch`. Rows go in bands, whose windows all hold the band's last row.
    """
    window = rows.size - z.shape[0] + 1
    below, left, right, above = scratch[0], scratch[1], scratch[2], scratch[3:]
    band = len(above) - 1
    for start in range(first, last, band):
        stop = min(start + band, last)
        above[stop - start] = 0
        for y in range(stop - 1, start - 1, -1):
            _add_row(above[y - start + 1], z[rows[y]], above[y - start])
        below[:] = 0
        for y in range(stop, start + window):
            _accumulate_row(below, z[rows[y]])
        for y in range(start, stop):
            if y > start:
                _accumulate_row(below, z[rows[y + window - 1]])
            _merge_row(above[y - start], below, z.shape[1])
            _sum_across(above[y - start], columns, window, left, right)
            _finish_row(left, right, moments, y)


def new_scratch(width: int, window: int) -> np.ndarray:
    """Working space for one thread: a row of sums for each row of a band, and four more."""
    band = min(window, max(32, window // 3))  # a taller band saves additions, but falls out of the cache
    return np.empty((band + 4, 6, width + 24))  # rows a power of two apart would share cache lines
