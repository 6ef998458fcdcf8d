"""A training history: curves over `epoch`. Every trainer reports this form, so one view draws them all."""

from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr


def history(curves: Mapping[str, Sequence[float]]) -> xr.Dataset:
    """Curves such as `loss` and `validation_loss`, with epochs counted from 1."""
    variables = {
        name: ("epoch", np.array(values, float), {"long_name": name.replace("_", " "), "units": "1"})
        for name, values in curves.items()
    }
    epochs = max((len(values) for values in curves.values()), default=0)
    return xr.Dataset(variables, coords={"epoch": np.arange(1, epochs + 1)})
