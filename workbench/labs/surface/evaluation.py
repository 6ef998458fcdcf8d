"""Judging a model on images that it never saw, beside two simple baselines."""

from typing import Annotated

import numpy as np
import pandas as pd
import xarray as xr

from workbench import stats
from workbench.flow import InputError, Kind, dataset_with, step
from workbench.io import Images
from workbench.labs.surface.front_end import FrontEnd
from workbench.labs.surface.prediction import predict
from workbench.learn import Model, Target
from workbench.learn.model import targets_of
from workbench.learn.splits import TEST, TRAINING, VALIDATION
from workbench.learn.targets import is_missing

HeldOut = Annotated[xr.Dataset, Kind("held out", dataset_with("score", "error", called="held-out results"))]

PREDICTORS = ("Keras network", "scikit-learn linear", "constant")


def _baselines(
    target: Target, training: np.ndarray, labels: np.ndarray, held_out: np.ndarray
) -> list[np.ndarray]:
    """A linear model on whole-image moments, and the commonest class or the mean."""
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.linear_model import LogisticRegression, RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if target.classes:
        linear, constant = LogisticRegression(max_iter=1000), DummyClassifier()
        labels = target.encode(labels).argmax(axis=1)
    else:
        linear, constant = RidgeCV(np.logspace(-2, 3, 11)), DummyRegressor()
    models = make_pipeline(StandardScaler(), linear), constant
    answers = [model.fit(training, labels).predict(held_out) for model in models]
    return [np.array(target.classes)[answer] for answer in answers] if target.classes else answers


def _errors(target: Target, true: np.ndarray, predicted: np.ndarray, answers: xr.Dataset) -> np.ndarray:
    """How wrong each predictor is about each sample. The network is the first."""
    if not target.classes:
        return np.abs(predicted - true)
    wrong, confidence = predicted != true, answers[f"{target.name} confidence"].values
    # A confident mistake is the worst answer, and a confident success the best.
    return np.vstack([np.where(wrong[0], 1 + confidence, 1 - confidence) / 2, wrong[1:]])


def _parts(model: xr.Dataset, images: xr.Dataset) -> tuple[xr.Dataset, xr.Dataset, str]:
    """The images that the model learned from, those to judge it on, and what the latter are called."""
    keys = [
        pd.MultiIndex.from_arrays([each["sample"].values, each["digest"].values]) for each in (model, images)
    ]
    parts = pd.Series(model["part"].values, keys[0]).reindex(keys[1]).to_numpy()
    missing = [target.name for target in targets_of(model) if target.name not in images]
    if missing or TRAINING not in parts:
        raise InputError("judging a model needs the images and labels that it was trained with; use predict")
    for part in (TEST, VALIDATION):
        if part in parts:
            return images.isel(sample=parts == TRAINING), images.isel(sample=parts == part), part
    raise InputError(
        "no image was held out; that needs a test share above zero, and two specimens of a class"
    )


@step
def evaluate(model: Model, images: Images) -> HeldOut:
    """Answers and scores on the model's test images or, if it has none, on its validation images.

    For each target T there are `true T` and `predicted T`. `score` is over (target, predictor, measure),
    and `error` says how wrong each answer is. The baselines learn from the network's training images.
    """
    training, held_out, part = _parts(model, images)
    answers = predict(model, held_out)
    moments = FrontEnd.for_images(training, "moments", crops=1)
    features = moments.read(training)[:, 0], moments.read(held_out)[:, 0]

    targets = targets_of(model)
    result = xr.Dataset(coords={"sample": held_out["sample"].values, "predictor": list(PREDICTORS)})
    scores, errors = [], []
    for target in targets:
        true = held_out[target.name].values
        if is_missing(true).any() or is_missing(training[target.name].values).any():
            raise InputError(f"some values of {target.name} have gone since the model was trained")
        simple = _baselines(target, features[0], training[target.name].values, features[1])
        predicted = np.stack([answers[target.name].values, *simple])
        attrs = {"units": target.units} | ({"classes": list(target.classes)} if target.classes else {})
        result[f"true {target.name}"] = "sample", true, attrs
        result[f"predicted {target.name}"] = ("predictor", "sample"), predicted, attrs
        score = stats.class_scores if target.classes else stats.number_scores
        scores += [score(true, each) for each in predicted]
        errors.append(_errors(target, true, predicted, answers))

    table = pd.DataFrame(scores)
    result = result.assign_coords(target=[target.name for target in targets], measure=list(table.columns))
    result["score"] = (
        ("target", "predictor", "measure"),
        table.to_numpy().reshape(len(targets), len(PREDICTORS), -1),
    )
    result["error"] = ("target", "predictor", "sample"), np.array(errors, float)
    result["score"].attrs = {"long_name": "score; errors are in the target's units", "units": ""}
    result["error"].attrs = {"long_name": "absolute error, or from 0 (right) to 1 (wrong)", "units": ""}
    return result.assign_attrs(
        summary=f"Judged on {held_out.sizes['sample']} {part} images, which no predictor learned from."
    )
