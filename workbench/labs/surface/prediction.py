"""Using a trained model: on new images, from a file, and as a `.keras` file."""

import json
import warnings
import zipfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import xarray as xr

from workbench import io
from workbench.flow import File, InputError, Setting, Table, atomic, progress, step
from workbench.flow.compiled import load_jax, load_keras
from workbench.io import Images
from workbench.labs.surface.front_end import FrontEnd
from workbench.learn import Model
from workbench.learn.model import attach_network, check_model, targets_of
from workbench.learn.targets import output_slices

BATCH = 32
SIZE_MARGIN = 1.25


def front_end_of(model: xr.Dataset) -> FrontEnd:
    return FrontEnd(**model.attrs["front_end"])


def _attach_answers(model: xr.Dataset, inputs: Any) -> list[Any]:
    """One tensor a target, from (batch, crop, …) inputs: the mean over the crops, in the target's terms."""
    ops, targets = load_keras().ops, targets_of(model)
    raw = attach_network(model, ops.reshape(inputs, (-1, *inputs.shape[2:])))
    mean = ops.mean(ops.reshape(raw, (-1, inputs.shape[1], raw.shape[-1])), axis=1)
    parts = enumerate(zip(targets, output_slices(targets), strict=True))
    return [target.output_layer(f"answer_{index}")(mean[:, part]) for index, (target, part) in parts]


@step
def predict(model: Model, images: Images) -> Table:
    """One variable a target, along `sample`. A class T comes with a `T confidence` coordinate."""
    if not images.sizes["sample"]:
        raise InputError("there are no images to predict for")
    keras, inputs = load_keras(), front_end_of(model).read(images)
    given = keras.Input(inputs.shape[1:])
    network = keras.Model(given, keras.ops.concatenate(_attach_answers(model, given), axis=1))
    apply = load_jax().jit(lambda batch: network(batch))
    starts = progress.track(range(0, len(inputs), BATCH), "Predicting")
    batches = (inputs.take(range(start, start + BATCH), axis=0, mode="clip") for start in starts)
    answers = np.concatenate([apply(batch) for batch in batches])[: len(inputs)]

    targets, result = targets_of(model), xr.Dataset(coords={"sample": images["sample"].values})
    for target, part in zip(targets, output_slices(targets), strict=True):
        attrs = {"long_name": f"predicted {target.name}", "units": target.units}
        result[target.name] = "sample", target.decode(answers[:, part]), attrs
        if target.classes:
            attrs = {"long_name": "probability of the predicted class", "units": "1"}
            result.coords[f"{target.name} confidence"] = "sample", answers[:, part].max(axis=1), attrs
    if caution := _size_caution(model, images):
        warnings.warn(caution, stacklevel=3)
    return result.assign_attrs(caution=caution)


def _size_caution(model: xr.Dataset, images: xr.Dataset) -> str:
    """Resizing suits the same view at another resolution, but not a wider view. Only a person can tell."""
    odd = np.zeros(images.sizes["sample"], bool)
    for side in ("width", "height"):
        least, most = model.attrs[f"trained_{side}"]
        odd |= (images[side].values < least / SIZE_MARGIN) | (images[side].values > most * SIZE_MARGIN)
    if not odd.any():
        return ""
    return (
        f"{odd.sum()} of the images, such as {images['sample'].values[odd][0]}, differ in size from "
        "those used in training and were resized. Their answers hold only if they show a like field of view."
    )


@step
def read_model(path: Annotated[str | Path, File(suffixes=(".nc",)), Setting(label="Saved model")]) -> Model:
    """A model that was saved with `io.save(model, "model.nc")`."""
    name = Path(path).name
    if name.lower().endswith((".keras", ".h5")):
        raise InputError(f"{name}: a Keras file can hold code, so it is not opened; use the model's .nc file")
    stored = io.open_netcdf(path)
    try:
        to_keras(model := check_model(stored))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name}: the model's description is damaged ({error})") from error
    return model


def to_keras(model: xr.Dataset) -> Any:
    """A `keras.Model` with all the preprocessing inside.

    It takes (batch, y, x, 3) RGB values from 0 to 1, of any size, and returns a dict by target:
    numbers in the target's own units, or the probabilities of its classes in sorted order.
    """
    keras, front_end = load_keras(), front_end_of(check_model(model))
    rgb = keras.Input((None, None, 3), name="rgb_0_to_1")
    resized = keras.layers.Resizing(front_end.height, front_end.width, antialias=True)(rgb)
    answers = _attach_answers(model, front_end.attach(resized))
    return keras.Model(
        rgb, {target.name: answer for target, answer in zip(targets_of(model), answers, strict=True)}
    )


def export_keras(model: xr.Dataset, path: str | Path) -> None:
    """Write `to_keras(model)` as a file that `keras.saving.load_model` opens without Neuroservo.

    The file is a zip, in which `targets.json` gives each target's classes and units.
    """
    if Path(path).suffix != ".keras":
        raise InputError(f"{Path(path).name}: the name of a Keras file ends in .keras")
    with atomic(path) as scratch:
        to_keras(model).save(scratch)
        targets = {
            target.name: {"classes": target.classes, "units": target.units} for target in targets_of(model)
        }
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.writestr("targets.json", json.dumps(targets, indent=2))
