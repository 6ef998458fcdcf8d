"""The training loop. It can stop after any epoch, and continue as if it had never stopped."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workbench.flow import InputError, progress
from workbench.flow.compiled import load_jax, load_keras
from workbench.learn.history import history

Loss = Callable[[Any, Any], Any]
Examples = tuple[np.ndarray, np.ndarray]

# The weights that are judged and kept are a running average, which smooths out the noise of the last batches.
AVERAGE_STEPS = 50
EXAMPLES_A_CALL = 4096
REPORT_SECONDS = 0.05


class _State(NamedTuple):
    weights: list[Any]
    average: list[Any]
    random: list[Any]
    optimiser: list[Any]


@dataclass
class Checkpoint:
    """All that training has reached. `state` is every array of the loop, end to end."""

    state: np.ndarray | None = None
    curves: dict[str, list[float]] = field(default_factory=dict)

    @property
    def epochs(self) -> int:
        return len(self.curves.get("loss", []))


def flatten(arrays: Sequence[Any]) -> np.ndarray:
    """Float64 holds every float32 and uint32 exactly, so nothing is lost."""
    return np.concatenate([np.asarray(array, np.float64).ravel() for array in arrays])


def unflatten(flat: np.ndarray, like: Sequence[Any]) -> list[np.ndarray]:
    sizes = [int(np.prod(array.shape)) for array in like]
    if sum(sizes) != len(flat):
        raise InputError(f"the layers need {sum(sizes)} numbers, but {len(flat)} are stored")
    pieces = np.split(flat, np.cumsum(sizes)[:-1])
    return [piece.reshape(array.shape).astype(array.dtype) for piece, array in zip(pieces, like, strict=True)]


class Trainer:
    """Trains a Keras network with Adam. `scaled` prepares a batch, and `loss` gives one value a sample.

    It keeps its state in plain arrays and shuffles with its own generator, so trainings in
    different threads cannot disturb each other.
    """

    def __init__(
        self,
        network: Any,
        scaled: Callable[[Any], Any],
        loss: Loss,
        learning_rate: float,
        batch_size: int,
        seed: int,
    ) -> None:
        self.network, self.loss, self.batch_size, self.seed = network, loss, batch_size, seed
        self.scaled = scaled
        self.optimiser = load_keras().optimizers.Adam(learning_rate)
        self.optimiser.build(network.trainable_variables)
        self._steps = load_jax().jit(self._learn_from_batches)
        self._losses = load_jax().jit(self._judge_batch)

    def _learn_from_batches(self, state: _State, *batches: Any) -> _State:
        return load_jax().lax.scan(
            lambda state, batch: (self._learn_from_batch(state, *batch), None), state, batches
        )[0]

    def _learn_from_batch(self, state: _State, inputs: Any, wanted: Any, counts: Any) -> _State:
        def objective(weights: list[Any]) -> tuple[Any, Any]:
            outputs, random, penalties = self.network.stateless_call(
                weights, state.random, self.scaled(inputs), training=True, return_losses=True
            )
            return (self.loss(wanted, outputs) * counts).sum() / len(counts) + sum(penalties), random

        gradients, random = load_jax().grad(objective, has_aux=True)(state.weights)
        weights, optimiser = self.optimiser.stateless_apply(state.optimiser, gradients, state.weights)
        # A short memory at first, so that the random initial weights are soon forgotten.
        share = 1 / (1 + (optimiser[0] / 4).clip(max=AVERAGE_STEPS))
        average = [old + share * (new - old) for old, new in zip(state.average, weights, strict=True)]
        return _State(weights, average, random, optimiser)

    def _judge_batch(self, state: _State, inputs: Any, wanted: Any) -> Any:
        return self.loss(
            wanted, self.network.stateless_call(state.average, state.random, self.scaled(inputs))[0]
        )

    def _mean_loss(self, state: _State, examples: Examples, size: int) -> float:
        inputs, wanted = examples
        total = 0.0
        for rows, counts in zip(*_batches(np.arange(len(inputs)), size), strict=True):
            _check_stop()
            total += float((np.asarray(self._losses(state, inputs[rows], wanted[rows])) * counts).sum())
        return total / len(inputs)

    def _epoch(self, state: _State, epoch: int, training: Examples, at_once: int) -> _State:
        inputs, wanted = training
        order = np.random.default_rng([self.seed, epoch]).permutation(len(inputs))
        rows, counts = _batches(order, min(self.batch_size, len(inputs)))
        for start in range(0, len(rows), at_once):
            _check_stop()
            some = slice(start, start + at_once)
            state = self._steps(state, inputs[rows[some]], wanted[rows[some]], counts[some])
        return state

    def _restore(self, checkpoint: Checkpoint) -> _State:
        weights = [variable.numpy() for variable in self.network.trainable_variables]
        random = [variable.numpy() for variable in self.network.non_trainable_variables]
        state = _State(weights, weights, random, [variable.numpy() for variable in self.optimiser.variables])
        if checkpoint.state is None:
            return state
        arrays, structure = load_jax().tree.flatten(state)
        return structure.unflatten(unflatten(checkpoint.state, arrays))

    def train(
        self, training: Examples, validation: Examples, epochs: int, start: Checkpoint, attrs: dict[str, Any]
    ) -> Checkpoint:
        """Train until `epochs` are finished, or a stop is requested, and leave the weights in the network.

        Both curves are measured after each epoch with the same weights and no dropout, so they compare.
        They are reported as they grow, with `attrs`.
        """
        state = self._restore(start)
        judged = {"loss": training} | ({"validation_loss": validation} if len(validation[0]) else {})
        curves = {name: list(start.curves.get(name, [])) for name in judged}
        # For a table of features each call costs more than its arithmetic, so one call takes many batches.
        # Convolutions run slower inside such a loop, and go one batch at a time.
        at_once = max(EXAMPLES_A_CALL // self.batch_size, 1) if training[0].ndim == 2 else 1
        size = min(at_once * self.batch_size, len(training[0]))
        reported = 0.0
        progress.report("Training", start.epochs, epochs)
        try:
            for epoch in range(start.epochs, epochs):
                advanced = self._epoch(state, epoch, training, at_once)
                losses = {
                    name: self._mean_loss(advanced, examples, size) for name, examples in judged.items()
                }
                if not np.isfinite(losses["loss"]):
                    raise InputError(f"training diverged in epoch {epoch + 1}; lower the learning rate")
                state = advanced
                for name, loss in losses.items():
                    curves[name].append(loss)
                if time.monotonic() - reported > REPORT_SECONDS:
                    progress.report("Training", epoch + 1, epochs, history(curves).assign_attrs(attrs))
                    reported = time.monotonic()
        except progress.Stopped:
            if not curves["loss"]:
                raise
        for variable, value in zip(self.network.trainable_variables, state.average, strict=True):
            variable.assign(value)
        return Checkpoint(flatten(load_jax().tree.leaves(state)), curves)


def _batches(order: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of each batch, and which of them count. The last is padded, so one shape is compiled."""
    padded = -(-len(order) // size) * size
    counts = (np.arange(padded) < len(order)).astype(np.float32)
    return np.resize(order, padded).reshape(-1, size), counts.reshape(-1, size)


def _check_stop() -> None:
    if progress.stopping():
        raise progress.Stopped
