"""What a network predicts, and how its raw outputs stand for numbers and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow import InputError
from workbench.flow.compiled import load_keras

MOST_CLASSES = 1000


def is_missing(column: np.ndarray) -> np.ndarray:
    if column.dtype.kind in "fiub":
        return ~np.isfinite(column)
    return pd.isna(column) | (column.astype(object) == "")


@dataclass(frozen=True)
class Target:
    """A number, which takes one output, or a class, which takes one for each of `classes`."""

    name: str
    units: str = ""
    classes: Sequence[Any] = ()
    mean: float = 0.0
    scale: float = 1.0

    @classmethod
    def fit(cls, training: xr.DataArray, as_classes: bool) -> "Target":
        """Describe a column from its training rows alone."""
        name, values = str(training.name), training.values
        if len(distinct := pd.unique(values)) < 2:
            raise InputError(f"every training sample has {name} = {values[0]}, so there is nothing to learn")
        if not as_classes:
            return cls(name, training.attrs.get("units", ""), (), float(values.mean()), float(values.std()))
        if len(distinct) > MOST_CLASSES or len(distinct) == len(values) > 10:
            raise InputError(
                f"{name} has {len(distinct)} different values in {len(values)} training samples, "
                f"too many to be classes (one is {distinct.tolist()[0]!r}); "
                "if they are numbers, treat the targets as numbers"
            )
        # Folders named 0 to 11 should not come out as 0, 1, 10, 11, 2.
        digits = all(isinstance(each, str) and each.isdecimal() for each in distinct)
        return cls(name, classes=sorted(distinct.tolist(), key=int if digits else None))

    @property
    def width(self) -> int:
        return len(self.classes) or 1

    def encode(self, values: np.ndarray) -> np.ndarray:
        """One-hot rows for classes, and standard scores for numbers."""
        if self.classes:
            return values.astype(object)[:, None] == np.array(self.classes, dtype=object)
        return (values[:, None] - self.mean) / self.scale

    def loss(self, wanted: Any, outputs: Any) -> Any:
        """Cross-entropy for classes, and squared error for numbers: one value a sample."""
        losses = load_keras().losses
        if self.classes:
            return losses.categorical_crossentropy(wanted, outputs, from_logits=True)
        return losses.mean_squared_error(wanted, outputs)

    def output_layer(self, name: str) -> Any:
        """The Keras layer that turns raw outputs into probabilities, or into the target's own units."""
        layers = load_keras().layers
        return (
            layers.Softmax(name=name) if self.classes else layers.Rescaling(self.scale, self.mean, name=name)
        )

    def decode(self, answers: np.ndarray) -> np.ndarray:
        """Classes or numbers, from what the output layer gave."""
        return np.array(self.classes)[answers.argmax(axis=1)] if self.classes else answers[:, 0].astype(float)


def output_slices(targets: Sequence[Target]) -> list[slice]:
    """Where each target lies among the network's outputs."""
    ends = np.cumsum([target.width for target in targets]).tolist()
    return [slice(end - target.width, end) for target, end in zip(targets, ends, strict=True)]
