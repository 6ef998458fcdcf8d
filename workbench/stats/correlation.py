"""How strongly the columns of tables go together."""

from typing import Annotated, Literal

import numpy as np
import xarray as xr

from workbench.flow import InputError, Kind, Setting, Table, dataset_with, step
from workbench.stats.coefficients import pearson, spearman
from workbench.stats.columns import Column, matched_rows, numeric_columns
from workbench.stats.information import information_coefficients

Correlation = Annotated[
    xr.Dataset, Kind("correlation", dataset_with("correlation", "count", "values", called="a correlation"))
]
_LONG_NAMES = {
    "pearson": "Pearson's r",
    "spearman": "Spearman's ρ",
    "mutual information": "mutual information, as √(1 − exp(−2 I))",
}


def _usable(table: xr.Dataset, called: str) -> tuple[dict[str, Column], list[str]]:
    if 0 in table.sizes.values():
        raise InputError(f"{called} has no rows")
    columns, left_out = numeric_columns(table)
    if not columns:
        found = f"only {', '.join(left_out)}" if left_out else "nor any other"
        raise InputError(f"{called} has no column of numbers or classes, {found}")
    return columns, left_out


def _cluster_order(strength: np.ndarray, square: bool) -> np.ndarray:
    """An order of the rows that puts alike ones side by side, by average linkage."""
    from scipy.cluster import hierarchy
    from scipy.spatial import distance

    if len(strength) < 3:
        return np.arange(len(strength))
    # Against targets, two features are alike if they relate to each target equally strongly.
    distances = distance.squareform(1 - strength, checks=False) if square else distance.pdist(strength)
    return hierarchy.leaves_list(hierarchy.linkage(distances, "average"))


def _clustered(result: xr.Dataset, square: bool) -> xr.Dataset:
    strength = np.abs(np.nan_to_num(result["correlation"].to_numpy()))
    order = _cluster_order(strength, square)
    return result.isel(first=order, second=order if square else _cluster_order(strength.T, square))


@step
def correlate(
    table: Table,
    other: Table | None = None,
    method: Annotated[
        Literal["pearson", "spearman", "mutual information"],
        Setting(
            help="Pearson sees straight lines, Spearman any steady rise, mutual information any pattern."
        ),
    ] = "pearson",
    cluster: Annotated[bool, Setting(help="Put related columns side by side.")] = False,
    between: Annotated[
        Literal["features", "targets", "features and targets"],
        Setting(help="Which columns to compare when there are two tables. The second holds the targets."),
    ] = "features and targets",
    seed: Annotated[
        int, Setting(0, 2**32 - 1, slider=(0, 100), help="Breaks ties in the mutual information.")
    ] = 0,
) -> Correlation:
    """`correlation` and the `count` of samples behind it, over (first, second) column names.

    Pearson's r = Σ dx dy / √(Σ dx² Σ dy²), and Spearman's is the same on ranks. Mutual information I
    is given as √(1 − exp(−2 I)), which runs from 0 to 1 and equals |r| for a Gaussian pair. Each pair
    uses the samples that have both values, and a constant column gives NaN.

    Text with up to 12 classes becomes one 0/1 column a class; other text is named in
    `attrs["left_out"]`. `values`, over (sample, column), holds the numbers for any cell's scatter plot.
    """
    if other is not None and not other.data_vars and between != "targets":
        other = None  # Images without labels have only their features to compare.
    square = other is None or between != "features and targets"
    if other is None or between == "features":
        columns, left_out = _usable(table, "the table")
    elif between == "targets":
        table = other
        columns, left_out = _usable(table, "the table of targets")
    else:
        table, other = matched_rows(table, other)
        columns, left_out = _usable(table, "the table of features")
    first = second = np.arange(len(columns))
    if other is not None and not square:
        targets, more = _usable(other, "the table of targets")
        columns |= {f"{name} (target)" if name in columns else name: each for name, each in targets.items()}
        second, left_out = np.arange(len(first), len(columns)), left_out + more

    names = np.array(list(columns))
    values = np.array([column.values for column in columns.values()])
    if method == "mutual information":
        found = information_coefficients(values, first, second, seed)
    else:
        found = (pearson if method == "pearson" else spearman)(values, first, second)
    present = np.isfinite(values).astype(float)
    count = (present[first] @ present[second].T).astype(int)

    (dim,) = table.sizes
    result = xr.Dataset(
        {
            "correlation": (("first", "second"), found, {"units": "1", "long_name": _LONG_NAMES[method]}),
            "count": (("first", "second"), count, {"units": "1", "long_name": "samples with both values"}),
            "values": (("sample", "column"), values.T, {"units": "", "long_name": "value, in column_units"}),
        },
        {
            "first": names[first],
            "second": names[second],
            "sample": table[dim].to_numpy(),
            "column": names,
            "column_units": ("column", [column.units for column in columns.values()]),
        },
        {"method": method, "left_out": left_out},
    )
    return _clustered(result, square) if cluster else result
