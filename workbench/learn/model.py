"""A trained model is a dataset: layers and targets in its attributes, weights and curves in its variables.

So it is cached, saved and reopened like any other result, and opening one never runs code.
"""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import xarray as xr

from workbench.flow import InputError, Kind, dataset_with, progress
from workbench.flow.compiled import load_keras
from workbench.learn.history import history
from workbench.learn.layers import Layer, build_network
from workbench.learn.targets import Target, output_slices
from workbench.learn.trainer import Checkpoint, Examples, Trainer, flatten, unflatten

VERSION = 1


def check_model(value: Any) -> xr.Dataset:
    version = getattr(value, "attrs", {}).get("model_version")
    if version is None:
        raise InputError("this is not a model; a model is what training returns, saved as .nc")
    if version != VERSION:
        raise InputError(f"the model's format is version {version}, but this Neuroservo reads {VERSION}")
    return dataset_with("weights", "input_mean", "input_scale", called="a model")(value)


Model = Annotated[xr.Dataset, Kind("model", check_model)]


def targets_of(model: xr.Dataset) -> list[Target]:
    return [Target(**target) for target in model.attrs["targets"]]


def _scaling(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each feature or channel. One that never varies is left unscaled."""
    rows = inputs.reshape(-1, inputs.shape[-1])
    mean = rows.mean(axis=0, dtype=np.float64)
    # Piece by piece, since a whole copy in double precision would triple the memory.
    squares = sum(((piece - mean) ** 2).sum(axis=0) for piece in np.array_split(rows, 64))
    deviation = np.sqrt(squares / len(rows))
    return mean, np.where(deviation > 1e-6, deviation, 1.0)


def fit(
    layers: Sequence[Layer],
    targets: Sequence[Target],
    training: Examples,
    validation: Examples,
    epochs: int,
    learning_rate: float,
    batch_size: int,
    seed: int,
    **attrs: Any,
) -> xr.Dataset:
    """Train a network on (inputs, encoded targets). The inputs' scaling sees the training examples only.

    A stop request gives the model as it was after the last whole epoch.
    """
    mean, scale = _scaling(training[0])
    training, validation = ((inputs, wanted.astype(np.float32)) for inputs, wanted in (training, validation))

    def scaled(batch: Any) -> Any:
        return (batch - mean.astype(np.float32)) / scale.astype(np.float32)

    def loss(wanted: Any, outputs: Any) -> Any:
        parts = zip(targets, output_slices(targets), strict=True)
        return sum(target.loss(wanted[:, part], outputs[:, part]) for target, part in parts) / len(targets)

    start = Checkpoint()
    if (earlier := progress.earlier_result()) is not None:
        curves = {
            str(name): curve.values.tolist() for name, curve in earlier.items() if "epoch" in curve.dims
        }
        start = Checkpoint(earlier["checkpoint"].values, curves)
    network = build_network(layers, training[0].shape[1:], seed)
    trainer = Trainer(network, scaled, loss, learning_rate, batch_size, seed)
    reached = trainer.train(training, validation, epochs, start, attrs)

    def numbers(dim: str, values: Any, long_name: str) -> Any:
        return dim, values, {"long_name": long_name, "units": "1"}

    weights = flatten([variable.numpy() for variable in network.trainable_variables]).astype(np.float32)
    return (
        history(reached.curves)
        .assign(
            weights=numbers("weight", weights, "every layer's weights, end to end"),
            checkpoint=numbers("checkpoint_entry", reached.state, "what training needs in order to continue"),
            input_mean=numbers("input", mean, "mean of the training inputs"),
            input_scale=numbers("input", scale, "deviation of the training inputs"),
        )
        .assign_attrs(
            attrs,
            model_version=VERSION,
            layers=list(layers),
            targets=[dataclasses.asdict(target) for target in targets],
        )
    )


def attach_network(model: xr.Dataset, inputs: Any) -> Any:
    """The model's raw outputs for a Keras tensor of unscaled inputs."""
    keras = load_keras()
    network = build_network(model.attrs["layers"], inputs.shape[1:])
    variables = network.trainable_variables
    for variable, value in zip(variables, unflatten(model["weights"].values, variables), strict=True):
        variable.assign(value)
    mean, variance = model["input_mean"].values.tolist(), (model["input_scale"].values ** 2).tolist()
    return network(keras.layers.Normalization(mean=mean, variance=variance, name="scaling")(inputs))
