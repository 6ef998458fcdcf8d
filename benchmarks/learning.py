"""The default model on real photos that it never saw, beside a linear model and a constant."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import xarray as xr
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import KFold

from benchmarks.measure import Row, median_seconds, reference_data
from workbench import io
from workbench.flow.compiled import load_keras
from workbench.labs import surface
from workbench.learn import Target, build_network
from workbench.learn.layers import Layer
from workbench.learn.model import fit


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


def _against_keras_fit() -> Row:
    """The default network, batches and epochs on 300 images' worth of inputs, with compiling."""
    keras, random = load_keras(), np.random.default_rng(0)
    x, y = random.normal(size=(2700, 31)).astype(np.float32), random.normal(size=(2700, 1)).astype(np.float32)
    layers: list[Layer] = [
        {"layer": "GaussianNoise", "stddev": 0.3},
        {"layer": "Dense", "units": 64, "activation": "tanh", "l2": 0.2},
        {"layer": "Dense", "units": 1},
    ]
    training, validation = (x[:2432], y[:2432]), (x[2432:], y[2432:])

    def theirs(steps: int) -> None:
        network = build_network(layers, x.shape[1:])
        network.compile(keras.optimizers.Adam(0.002), "mse", steps_per_execution=steps)
        network.fit(*training, batch_size=32, epochs=100, validation_data=validation, verbose=0)

    ours = median_seconds(
        lambda: fit(layers, [Target("y")], training, validation, 100, 0.002, 32, 0), repeats=3
    )
    peer = min(median_seconds(partial(theirs, steps), repeats=1) for steps in (1, 76))
    return Row(
        "100 epochs, beside Keras's fit at its quicker setting", f"{ours:.2f} s, {peer / ours:.1f}× as fast"
    )


def run() -> Iterator[Row]:
    yield _against_keras_fit()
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
