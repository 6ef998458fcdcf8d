"""Nested tuples of numbers as one flat vector, because JAX pays for every array that it is handed."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.dynamics.algebra import Exact, Maths
from workbench.flow.compiled import load_jax


class Layout(NamedTuple):
    """Everything about a nest but its numbers. Only a new layout makes JAX compile again."""

    structure: Any
    leaves: tuple[Exact | tuple[int, ...], ...]  # each an exact number, or the shape of an array


def pack(nest: Any, maths: Maths = np) -> tuple[Any, Layout]:
    leaves, structure = load_jax().tree.flatten(nest)
    numbers = [maths.asarray(leaf, dtype=float) for leaf in leaves if not isinstance(leaf, Exact)]
    shapes = iter(array.shape for array in numbers)
    layout = Layout(structure, tuple(leaf if isinstance(leaf, Exact) else next(shapes) for leaf in leaves))
    return maths.concatenate([array.ravel() for array in numbers]), layout


def unpack(vector: Any, layout: Layout) -> Any:
    """The nest again. Any further axes of `vector`, such as time, come last in every leaf."""
    leaves, at = [], 0
    for leaf in layout.leaves:
        if isinstance(leaf, Exact):
            leaves.append(leaf)
        else:
            leaves.append(vector[at : at + math.prod(leaf)].reshape(leaf + vector.shape[1:]))
            at += math.prod(leaf)
    return layout.structure.unflatten(leaves)
