"""One simulator for every loop: a continuous plant, a sensor and a sampled controller.

Each part is a NamedTuple of numbers with a method or two. Its type decides what is compiled; its
numbers go in as data. The physics step and the length of a chunk are fixed, and the controller's
updates are masked, so no gain, period or duration ever compiles anything again.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from workbench.dynamics.algebra import Maths, Vector, plain
from workbench.dynamics.kernel import as_one_kernel
from workbench.dynamics.packing import Layout, pack, unpack
from workbench.flow import InputError, progress
from workbench.flow.compiled import load_jax

STEP = 0.001  # s
CHUNK = 1024  # steps between looks at progress and trouble
LONGEST = 600.0  # s
RUNAWAY = 100.0  # rad/s, about 1,000 rpm: at 6° a step, the integration cannot be trusted much further

Signal = Callable[[np.ndarray], Any]  # from times to a nest of arrays over those times
Check = Callable[[Any], np.ndarray]  # from states over time to where they are in trouble


class Plant(Protocol):
    def actuate(self, command: Vector, maths: Maths) -> Vector:
        """The torque that the motors really give."""

    def rate(self, state: Any, torque: Vector, disturbance: Any, maths: Maths) -> Any:
        """The derivative of the state, which holds at least `angle` and `speed`."""


class Sensor(Protocol):
    def start(self) -> Any:
        """Its memory at time zero."""

    def read(
        self, memory: Any, plant: Any, state: Any, disturbance: Any, noise: Any, maths: Maths
    ) -> tuple[Any, Any]:
        """New memory and a reading, at every physics step."""


class Controller(Protocol):
    def start(self) -> Any:
        """Its memory at time zero."""

    def update(
        self, memory: Any, reading: Any, reference: Any, period: Any, maths: Maths
    ) -> tuple[Any, Vector]:
        """New memory and a command, which is held for `period` seconds."""


class Loop(NamedTuple):
    plant: Plant
    sensor: Sensor
    controller: Controller
    period: float = STEP


class Run(NamedTuple):
    """`state` and `torque` hold one array over time for each joint."""

    time: np.ndarray
    state: Any
    torque: Vector
    status: str


def runge_kutta(rate: Callable[[Any, Any], Any], state: Any, inputs: tuple[Any, Any, Any], h: float) -> Any:
    """One classical fourth-order step. `inputs` are those at its start, its middle and its end."""
    each = load_jax().tree.map
    start, middle, end = inputs
    k1 = rate(state, start)
    k2 = rate(each(lambda x, k: x + h / 2 * k, state, k1), middle)
    k3 = rate(each(lambda x, k: x + h / 2 * k, state, k2), middle)
    k4 = rate(each(lambda x, k: x + h * k, state, k3), end)
    return each(lambda x, a, b, c, d: x + h / 6 * (a + 2 * b + 2 * c + d), state, k1, k2, k3, k4)


def _advance(loop: Loop, carry: Any, inputs: Any) -> tuple[Any, Any]:
    """One physics step: sense, decide if a sample is due, and move."""
    jax = load_jax()
    maths = jax.numpy
    state, sensing, held = carry
    due, reference, noise, disturbances = inputs
    sensing, reading = loop.sensor.read(sensing, loop.plant, state, disturbances[0], noise, maths)
    decided = loop.controller.update(held[0], reading, reference, loop.period, maths)
    held = jax.tree.map(lambda new, old: maths.where(due, plain(new), old), decided, held)
    torque = loop.plant.actuate(held[1], maths)
    # The inner jit has Python trace the dynamics once, not four times.
    rate = jax.jit(lambda state, disturbance: loop.plant.rate(state, torque, disturbance, maths))
    return (runge_kutta(rate, state, disturbances, STEP), sensing, held), (state, torque)


@functools.lru_cache(maxsize=32)
def _compiled(loop_layout: Layout, carry_layout: Layout, input_structure: Any) -> Callable[..., Any]:
    jax = load_jax()

    def chunk(numbers: Any, carry: Any, inputs: Any) -> Any:
        loop = unpack(numbers, loop_layout)

        def advance(carry: Any, row: Any) -> tuple[Any, Any]:
            carry, record = _advance(loop, carry, input_structure.unflatten(list(row)))
            return carry, pack(record, jax.numpy)[0]

        carry, records = jax.lax.scan(advance, unpack(carry, carry_layout), inputs.T)
        return pack(carry, jax.numpy)[0], records.T

    return as_one_kernel(chunk)


def _nothing(time: np.ndarray) -> None:
    return None


def _inputs(
    first: int, period: float, reference: Signal, noise: Signal, disturbance: Signal
) -> tuple[np.ndarray, Any]:
    """Everything that comes from outside the loop in one chunk, over (signal, step)."""
    tree = load_jax().tree
    steps = first + np.arange(CHUNK)
    halves = disturbance((first + np.arange(2 * CHUNK + 1) / 2) * STEP)
    stages = tuple(tree.map(lambda x, k=k: x[k::2][:CHUNK], halves) for k in range(3))
    due = steps % round(period / STEP) == 0
    signals, structure = tree.flatten((due, reference(steps * STEP), noise(steps * STEP), stages))
    rows = np.empty((len(signals), CHUNK))
    for row, signal in zip(rows, signals, strict=True):
        row[:] = plain(signal)
    return rows, structure


def _first_trouble(record: np.ndarray, state: Any, checks: dict[str, Check]) -> tuple[int, str] | None:
    diverged = ~np.isfinite(record).all(axis=0) | (np.abs(state.speed) > RUNAWAY).any(axis=0)
    with np.errstate(invalid="ignore"):  # what follows a divergence may be infinite
        found = {reason: check(state) for reason, check in checks.items()}
    found[f"the motion diverged, and a joint passed {RUNAWAY:g} rad/s"] = diverged
    return min(
        ((int(where.argmax()), reason) for reason, where in found.items() if where.any()), default=None
    )


def simulate(
    loop: Loop,
    start: Any,
    duration: float,
    reference: Signal = _nothing,
    disturbance: Signal = _nothing,
    noise: Signal = _nothing,
    checks: dict[str, Check] | None = None,
) -> Run:
    """Run the loop from the state `start`, and record every physics step.

    The controller is given `reference`, the plant `disturbance` and the sensor `noise`. The run ends
    early if it diverges or one of `checks` finds trouble; the check's name then finishes the status.
    """
    if not 0 < duration <= LONGEST + STEP / 2:
        raise InputError(f"a run can last up to {LONGEST:g} s, not {duration:g} s")
    if not (loop.period >= STEP and np.isclose(loop.period / STEP, round(loop.period / STEP))):
        raise InputError(
            f"the period must be a multiple of the {STEP:g} s physics step, not {loop.period:g} s"
        )
    length = round(duration / STEP) + 1
    idle = (0.0,) * len(start.angle)
    numbers, loop_layout = pack(loop)
    carry, carry_layout = pack((start, loop.sensor.start(), (loop.controller.start(), idle)))
    _, record_layout = pack((start, idle))
    compiled = functools.cache(functools.partial(_compiled, loop_layout, carry_layout))
    records, status = [], "finished"
    with load_jax().enable_x64(True):
        for first in progress.track(range(0, length, CHUNK), "Simulating"):
            inputs, structure = _inputs(first, loop.period, reference, noise, disturbance)
            carry, record = compiled(structure)(numbers, carry, inputs)
            carry, record = np.asarray(carry), np.asarray(record)[:, : length - first]
            records.append(record)
            if trouble := _first_trouble(record, unpack(record, record_layout)[0], checks or {}):
                length = max(first + trouble[0], 1)
                status = f"The run stopped at {(first + trouble[0]) * STEP:.3f} s: {trouble[1]}."
                break
    state, torque = unpack(np.concatenate(records, axis=1)[:, :length], record_layout)
    return Run(np.arange(length) * STEP, state, torque, status)
