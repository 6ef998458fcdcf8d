"""A simulated run dressed as a measurement: uneven timestamps, noise, and units in the header."""

import numpy as np
import xarray as xr

INTERVAL = 0.01  # s between rows, give or take 40%
NOISE = 0.02  # degrees


def measured_csv(run: xr.Dataset, variables: tuple[str, ...], seed: int) -> str:
    """The text of a CSV file with a column, in degrees, for each joint or axis of the variables."""
    generator = np.random.default_rng(seed)
    time = np.arange(0, run["time"].values[-1], INTERVAL)
    time[1:] += generator.uniform(-0.2, 0.2, len(time) - 1) * INTERVAL
    header, table = ["time (s)"], [time]
    for name in variables:
        for label, angle in zip(run[run[name].dims[1]].values, run[name].values.T, strict=True):
            header.append(f"{name} {label} (deg)")
            table.append(
                np.degrees(np.interp(time, run["time"], angle)) + generator.normal(0, NOISE, len(time))
            )
    rows = (",".join(f"{value:.4f}" for value in row) for row in zip(*table, strict=True))
    return "\n".join([",".join(header), *rows]) + "\n"
