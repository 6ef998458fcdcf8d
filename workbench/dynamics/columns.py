"""Finding a log's columns by name, and reading their units. Nothing here guesses."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow import InputError

FROM_THE_FILE = "from the file"


def _spellings(groups: dict[str, float]) -> dict[str, float]:
    return {spelling: factor for spellings, factor in groups.items() for spelling in spellings.split()}


# From each spelling to its size in SI units.
SECONDS = _spellings(
    {
        "s sec secs second seconds": 1,
        "ms msec milliseconds": 1e-3,
        "us µs μs usec microseconds": 1e-6,
        "ns nanoseconds": 1e-9,
        "min minutes": 60,
    }
)
RADIANS = _spellings({"rad radian radians": 1, "deg degree degrees °": np.pi / 180, "rev turns": 2 * np.pi})
METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3}
RATES = {f"{angle}/{second}": factor for angle, factor in RADIANS.items() for second in ("s", "sec")} | {
    "rpm": np.pi / 30
}
TORQUES = {"nm": 1.0}

_TIME_WORDS = {"time", "t", "timestamp", "stamp", "datetime"}
_ANGLE_WORDS = {"angle", "pos", "position", "q", "theta", "joint"}


def words(name: object) -> tuple[str, ...]:
    """`pos_meas1` gives ("pos", "meas", "1")."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", str(name).lower()))


def listing(table: xr.Dataset) -> str:
    return "the columns are: " + ", ".join(map(str, table.data_vars))


def units_of(column: xr.DataArray) -> str:
    return re.sub(r"[\s·*.]", "", str(column.attrs.get("units", ""))).lower()


def named(table: xr.Dataset, *parts: str) -> str | None:
    """The one column whose name is made of just these words, in any order."""
    wanted = sorted(words(" ".join(parts)))
    found = [str(name) for name in table.data_vars if sorted(words(name)) == wanted]
    return found[0] if len(found) == 1 else None


def require(table: xr.Dataset, names: Sequence[str], setting: str) -> None:
    if missing := [name for name in names if name not in table.data_vars]:
        raise InputError(f"{setting}: there is no column {missing[0]!r}; {listing(table)}")


def find_time(table: xr.Dataset) -> str:
    found = [
        str(name)
        for name, column in table.data_vars.items()
        if _TIME_WORDS & set(words(name)) or column.dtype.kind in "mM" or units_of(column) in SECONDS
    ]
    if name := found[0] if len(found) == 1 else named(table, "time"):
        return name
    raise InputError(
        f"cannot tell which column is the time; choose it with the setting 'time'; {listing(table)}"
    )


def find_angles(table: xr.Dataset, joints: Sequence[str]) -> list[str]:
    """Columns named after the joints, such as `angle elbow`, or else one numbered set, such as q1, q2."""
    sets = [[named(table, word, joint) for joint in joints] for word in ("", *_ANGLE_WORDS)]
    if not any(map(all, sets)):
        numbered: dict[tuple[str, ...], dict[int, str | None]] = {}
        for name, column in table.data_vars.items():
            stem = tuple(word for word in words(name) if not word.isdecimal())
            numbers = [int(word) for word in words(name) if word.isdecimal()]
            units = units_of(column)
            if len(numbers) == 1 and (units in RADIANS or (not units and _ANGLE_WORDS & set(stem))):
                numbered.setdefault(stem, {})[numbers[0]] = str(name)
        sets = [[group[key] for key in sorted(group)] for group in numbered.values()]
    complete = [names for names in sets if all(names) and len(names) == len(joints)]
    if len(complete) == 1:
        return [str(name) for name in complete[0]]
    raise InputError(
        f"cannot tell which columns are the angles of {', '.join(joints)}; "
        f"choose them in that order with the setting 'angles'; {listing(table)}"
    )


def numbers(column: xr.DataArray) -> np.ndarray:
    """The column as floats, with NaN for whatever is not a finite number."""
    values = np.asarray(pd.to_numeric(column.values, errors="coerce"), dtype=float)
    if not np.isfinite(values).any():
        raise InputError(f"the column {column.name!r} holds no numbers")
    return np.where(np.isfinite(values), values, np.nan)


def factor(column: xr.DataArray, known: dict[str, float], chosen: str, advice: str) -> float:
    """What turns the column into SI units. Units that a person chose outrank those in the file."""
    units = units_of(column) if chosen == FROM_THE_FILE else chosen
    if units not in known:
        found = f"has the unexpected units {column.attrs['units']!r}" if units else "does not say its units"
        raise InputError(f"the column {column.name!r} {found}; {advice}")
    return known[units]


def seconds(column: xr.DataArray, chosen: str) -> np.ndarray:
    """Seconds since the earliest row, with NaN where the time is missing."""
    values = column.values
    if values.dtype.kind in "OUT" and pd.isna(pd.to_numeric(values, errors="coerce")).all():
        values = (
            pd.to_datetime(values, errors="coerce", format="ISO8601", utc=True).tz_localize(None).to_numpy()
        )
    if values.dtype.kind in "mM":
        if np.isnat(values).all():
            raise InputError(f"the column {column.name!r} holds no times")
        return (values - np.nanmin(values)) / np.timedelta64(1, "s")
    # Whole numbers stay whole until the epoch is gone: a float cannot hold nanoseconds since 1970.
    values = values if values.dtype.kind in "iu" else numbers(column)
    return (values - np.nanmin(values)) * float(
        factor(column, SECONDS, chosen, "choose them with the setting 'time_units'")
    )
