"""How good a set of predictions is."""

import numpy as np
import xarray as xr

CLASS_MEASURES = ("accuracy", "balanced accuracy")
NUMBER_MEASURES = ("R²", "RMS error", "mean absolute error")


def confusion(true: np.ndarray, predicted: np.ndarray) -> xr.DataArray:
    """Counts over (true, predicted) classes."""
    classes, codes = np.unique(np.concatenate([true, predicted]).astype(str), return_inverse=True)
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (codes[: len(true)], codes[len(true) :]), 1)
    return xr.DataArray(counts, {"true": classes, "predicted": classes}, attrs={"long_name": "samples"})


def class_scores(true: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """The share that is right, overall and as the mean over the classes that occur."""
    right = true == predicted
    by_class = [right[true == name].mean() for name in set(true.tolist())]
    return dict(zip(CLASS_MEASURES, (float(right.mean()), float(np.mean(by_class))), strict=True))


def number_scores(true: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """R² = 1 − Σ error² / Σ (true − mean true)², with the RMS and the mean absolute error."""
    squared, spread = float(np.mean((predicted - true) ** 2)), float(np.var(true))
    scores = 1 - squared / spread if spread else np.nan, squared**0.5, float(np.abs(predicted - true).mean())
    return dict(zip(NUMBER_MEASURES, scores, strict=True))
