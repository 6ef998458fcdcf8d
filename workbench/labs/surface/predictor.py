"""Training a Keras model on labelled images."""

import dataclasses
from typing import Annotated

import numpy as np
import xarray as xr

from workbench.flow import Choice, Setting, progress, step
from workbench.flow.fingerprint import digest
from workbench.io import Images
from workbench.labs.surface.front_end import MOST_CROPS, FrontEnd, Network
from workbench.learn import Model, Target, assignment
from workbench.learn.layers import LARGEST_SIZE, Layer
from workbench.learn.model import fit
from workbench.learn.splits import TEST, TRAINING, UNUSED, VALIDATION
from workbench.learn.trainer import Examples

# Telling classes apart, or learning filters, takes larger weights than following a number does.
LIGHTER_DECAY = 0.005


def _layers(network: Network, neurons: int, noise: float, decay: float, targets: list[Target]) -> list[Layer]:
    outputs = sum(target.width for target in targets)
    if network == "convolutional" or all(target.classes for target in targets):
        decay *= LIGHTER_DECAY
    if network == "moments":
        # Decay on the hidden layer keeps tanh near its straight middle, so the network bends only where
        # the data insist. That matters with a hundred images.
        return [
            {"layer": "GaussianNoise", "stddev": noise},
            {"layer": "Dense", "units": neurons, "activation": "tanh", "l2": decay},
            {"layer": "Dense", "units": outputs},
        ]
    layers: list[Layer] = [{"layer": "GaussianNoise", "stddev": noise / 10}]
    for filters in (8, 16, 32):
        layers.append({"layer": "Conv2D", "filters": filters, "kernel_size": 3, "activation": "relu"})
        layers.append({"layer": "MaxPooling2D", "pool_size": 2})
    return [
        *layers,
        {"layer": "GlobalAveragePooling2D"},
        {"layer": "Dense", "units": neurons, "activation": "tanh", "l2": decay},
        {"layer": "Dense", "units": outputs},
    ]


def _examples(images: xr.Dataset, front_end: FrontEnd, targets: list[Target]) -> Examples:
    """One example a crop, with its image's labels. Images are split first, so no crop can stray."""
    inputs = front_end.read(images)
    wanted = np.concatenate([target.encode(images[target.name].values) for target in targets], axis=1)
    return inputs.reshape(-1, *inputs.shape[2:]), wanted.repeat(inputs.shape[1], axis=0)


def _summary(parts: np.ndarray, targets: list[str], group: str | None, split: str | None) -> str:
    counts = [
        f"{(parts == part).sum()} {part}" for part in (TRAINING, VALIDATION, TEST, UNUSED) if part in parts
    ]
    return (
        f"Predicting {', '.join(targets)} from {', '.join(counts)} images"
        + (f", split by the column {split}" if split else "")
        + (f"; images that share a {group} stay together." if group else ".")
    )


def _share(label: str, help: str) -> Setting:
    return Setting(0, 0.8, slider=(0, 0.5), step=0.05, label=label, help=help)


@step(slow=True, resumes="epochs")
def train_predictor(
    images: Images,
    targets: Annotated[
        tuple[str, ...],
        Choice("images"),
        Setting(help="The columns to predict. Automatic: label, or the first."),
    ] = (),
    treat_as: Annotated[
        assignment.TreatAs,
        Setting(label="Treat targets as", help="Choose classes if numbers are only codes."),
    ] = "automatic",
    group: Annotated[
        str,
        Choice("images", assignment.columns_or_none),
        Setting(
            label="Specimen column",
            help="Images that share its value stay together. Automatic: one named specimen or group.",
        ),
    ] = "",
    split: Annotated[
        str,
        Choice("images", assignment.columns_or_none),
        Setting(
            label="Split column", help="Your own split. Automatic: a column of train, validation and test."
        ),
    ] = "",
    test_share: Annotated[float, _share("Test share", "Locked away until the model is judged.")] = 0.0,
    validation_share: Annotated[float, _share("Validation share", "Watched, but never learned from.")] = 0.1,
    network: Annotated[
        Network, Setting(help="Learn from moments at several scales, or learn filters from the pixels.")
    ] = "moments",
    crops: Annotated[
        int,
        Setting(1, MOST_CROPS, slider=(1, 5), label="Crops a side", help="Each crop is one more example."),
    ] = 3,
    neurons: Annotated[int, Setting(1, LARGEST_SIZE, slider=(1, 256), label="Hidden neurons")] = 64,
    noise: Annotated[
        float, Setting(0, 10, slider=(0, 1), step=0.05, label="Input noise", help="It resists memorising.")
    ] = 0.3,
    decay: Annotated[
        float, Setting(0, 10, slider=(0, 1), step=0.01, label="Weight decay", help="A cost on large weights.")
    ] = 0.2,
    learning_rate: Annotated[float, Setting(1e-7, 10, slider=(1e-4, 0.1), log=True)] = 0.002,
    batch_size: Annotated[int, Setting(1, 4096, slider=(4, 128))] = 32,
    epochs: Annotated[int, Setting(1, 100_000, slider=(10, 50_000), log=True)] = 100,
    seed: Annotated[
        int,
        Setting(0, 9_999_999, slider=(0, 20), help="Chooses the split, the first weights and the batches."),
    ] = 0,
) -> Model:
    """Train a network to predict numbers or classes from images.

    Each image is cut into crops × crops pieces, and each piece is one example. The `moments` network
    sees a piece's colour and its four moments at up to seven scales; the `convolutional` one sees
    32 × 32 pixels. An image's answer is the mean over its pieces. Images without a label are left out.

    The model holds `loss` and `validation_loss` over `epoch`, and each image's `part` in the split.
    """
    group_name = assignment.group_column(images, group, targets)
    split_name = assignment.split_column(images, split)
    names = assignment.target_columns(images, targets, [group_name, split_name])
    classes = {name: assignment.holds_classes(images[name], treat_as) for name in names}
    # Copies of one picture belong together just as photos of one specimen do.
    together = [] if group == assignment.NO_COLUMN else ["digest", *filter(None, [group_name])]
    parts = assignment.assign_parts(
        images,
        classes,
        [images[name].values for name in together],
        split_name,
        test_share,
        validation_share,
        seed,
    )

    training, validation = (images.isel(sample=parts == part) for part in (TRAINING, VALIDATION))
    outputs = [Target.fit(training[name], classes[name]) for name in names]
    front_end = FrontEnd.for_images(training, network, crops)

    settings = {
        "images": digest(
            images["digest"].values.tolist(), [labels.values.tolist() for labels in images.values()]
        )[:4],
        "targets": " + ".join(names),
        **{"treat_as": treat_as, "group": group_name or "none", "split": split_name or "none"},
        **{
            "test_share": test_share,
            "validation_share": validation_share,
            "network": network,
            "crops": crops,
        },
        **{"neurons": neurons, "noise": noise, "decay": decay, "learning_rate": learning_rate},
        **{"batch_size": batch_size, "seed": seed},
    }
    model = fit(
        _layers(network, neurons, noise, decay, outputs),
        outputs,
        _examples(training, front_end, outputs),
        _examples(validation, front_end, outputs),
        epochs,
        learning_rate,
        batch_size,
        seed,
        front_end=dataclasses.asdict(front_end),
        trained_width=[int(training["width"].min()), int(training["width"].max())],
        trained_height=[int(training["height"].min()), int(training["height"].max())],
        settings=settings,
        summary=_summary(parts, names, group_name, split_name),
    )
    model["part"] = "sample", parts.astype(str), {"long_name": "part of the split"}
    model = model.assign_coords(sample=images["sample"].values, digest=("sample", images["digest"].values))
    if model.sizes["epoch"] < epochs:
        raise progress.Stopped(model, epochs=model.sizes["epoch"])
    return model
