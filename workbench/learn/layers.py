"""A network described as data: a list such as `[{"layer": "Dense", "units": 64}]`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.flow import InputError
from workbench.flow.compiled import load_keras

Layer = dict[str, Any]

MOST_LAYERS = 100
MOST_WEIGHTS = 30_000_000
LARGEST_SIZE = 4096
ACTIVATIONS = ("linear", "relu", "tanh", "sigmoid", "softplus", "gelu")

# A stored model can ask for these layers and options and no others, so it can never hold code.
OPTIONS = {
    "Dense": {"units", "activation", "l2"},
    "Conv2D": {"filters", "kernel_size", "strides", "padding", "activation", "l2"},
    "MaxPooling2D": {"pool_size"},
    "AveragePooling2D": {"pool_size"},
    "GlobalAveragePooling2D": set(),
    "Flatten": set(),
    "Dropout": {"rate"},
    "GaussianNoise": {"stddev"},
}


def build_network(layers: Sequence[Layer], input_shape: Sequence[int], seed: int = 0) -> Any:
    """A `keras.Sequential` of these layers. Keras's own seed is process-wide, so it is never used."""
    keras = load_keras()
    if len(layers) > MOST_LAYERS:
        raise InputError(f"a network may have {MOST_LAYERS} layers, not {len(layers)}")
    network = keras.Sequential([keras.Input(tuple(input_shape))], name="network")
    for position, layer in enumerate(layers):
        try:
            network.add(_build_layer(dict(layer), seed * MOST_LAYERS + position))
        except (TypeError, ValueError) as error:
            raise InputError(f"layer {position + 1} ({layer}) cannot be built: {error}") from error
        if network.count_params() > MOST_WEIGHTS:
            raise InputError(
                f"a network may have {MOST_WEIGHTS:,} weights, which layer {position + 1} passes"
            )
    # Glorot's uniform weights, from NumPy: JAX would take seconds to compile a generator for each shape.
    random = np.random.default_rng(seed)
    for kernel in (variable for variable in network.trainable_variables if variable.ndim > 1):
        *window, inputs, outputs = kernel.shape
        limit = np.sqrt(6 / (np.prod(window) * (inputs + outputs)))
        kernel.assign(random.uniform(-limit, limit, kernel.shape).astype(np.float32))
    return network


def _build_layer(options: Layer, seed: int) -> Any:
    keras = load_keras()
    name = options.pop("layer", None)
    if name not in OPTIONS:
        raise InputError(f"the layers are {', '.join(OPTIONS)}")
    if unknown := set(options) - OPTIONS[name]:
        raise InputError(f"{name} has no option {', '.join(sorted(unknown))}")
    if options.get("activation", "linear") not in ACTIVATIONS:
        raise InputError(f"the activations are {', '.join(ACTIVATIONS)}")
    if any(isinstance(value, int) and value > LARGEST_SIZE for value in options.values()):
        raise InputError(f"no size may pass {LARGEST_SIZE}")
    if "l2" in OPTIONS[name]:
        options["kernel_initializer"] = "zeros"
        options["kernel_regularizer"] = keras.regularizers.L2(options.pop("l2", 0.0))
    if name in ("Dropout", "GaussianNoise"):
        options["seed"] = seed
    return getattr(keras.layers, name)(**options)
