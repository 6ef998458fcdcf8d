"""The default model on real photos that it never saw, beside a linear model and a constant."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import xarray as xr
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import KFold

from benchmarks.measure import Row, reference_data
from workbench import io
from workbench.labs import surface


class Scores(NamedTuple):
    network: float
    linear: float
    constant: float
    slowest_fit: float


def five_fold(images: xr.Dataset, target: str, seeds: Iterable[int]) -> Scores:
    """Accuracy or R², pooled over five shuffled folds and averaged over the seeds that shuffle them."""
    true = images[target].values
    score = r2_score if true.dtype.kind == "f" else accuracy_score
    scores, slowest = [], 0.0
    for seed in seeds:
        answers = np.empty((3, len(true)), true.dtype)
        for _, test in KFold(5, shuffle=True, random_state=seed).split(true):
            fold = images.assign(
                split=("sample", np.where(np.isin(np.arange(len(true)), test), "test", "train"))
            )
            start = time.perf_counter()
            model = surface.train_predictor(fold, targets=(target,))
            slowest = max(slowest, time.perf_counter() - start)
            answers[:, test] = surface.evaluate(model, fold)[f"predicted {target}"].values
        scores.append([score(true, each) for each in answers])
    network, linear, constant = np.mean(scores, axis=0)
    return Scores(network, linear, constant, slowest)


def run() -> Iterator[Row]:
    if not (folder := reference_data()):
        yield Row("Learning from real photos", "skipped: NEUROSERVO_REFERENCE_DATA is not set")
        return
    for name, target, measure, least in (
        ("surface-neu", "label", "accuracy", 0.97),
        ("surface-ra-bhandari", "Ra", "R²", 0.5),
    ):
        images = io.read_images(folder / name)
        found = {seeds: five_fold(images, target, seeds) for seeds in (range(3), range(20, 25))}
        for seeds, scores in found.items():
            yield Row(
                f"{name}: {measure}, split seeds {seeds[0]}-{seeds[-1]}",
                f"{scores.network:.3f} (linear {scores.linear:.3f}, constant {scores.constant:.3f})",
                f"≥ {least}",
                scores.network >= least,
            )
        slowest = max(scores.slowest_fit for scores in found.values())
        yield Row(
            f"{name}: slowest fit, reading and compiling included", f"{slowest:.1f} s", "< 60 s", slowest < 60
        )
