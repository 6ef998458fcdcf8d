"""Three rate gyros on the platform, and the attitude that comes from integrating them."""

from typing import NamedTuple

import numpy as np

from workbench.dynamics.algebra import ZERO, Maths, Matrix, Scalar, Vector, add, cross, scale
from workbench.dynamics.attitude import Sample, turning_base
from workbench.dynamics.chain import Chain, motions, placements, world_poses
from workbench.dynamics.plant import Mechanism, State
from workbench.dynamics.simulator import STEP, Signal


class Attitude(NamedTuple):
    """The platform's orientation in the world, and its rate along its own axes."""

    rotation: Matrix
    rate: Vector


class Reading(NamedTuple):
    attitude: Attitude
    angle: Vector  # from the joints' encoders


def platform_attitude(chain: Chain, state: State, base: Sample, maths: Maths) -> Attitude:
    turning, placed = turning_base(base, maths), placements(chain, state.angle, maths)
    moving = motions(chain, placed, state.speed, (ZERO,) * len(placed), turning.motion)
    return Attitude(world_poses(placed, turning.rotation)[-1].rotation, moving[-1].rate)


def _turned(rotation: Matrix, turn: Vector) -> Matrix:
    """R exp([θ]×) ≈ R (I + [θ]× + [θ]×² / 2), for a small turn θ about the body's axes."""
    once = [cross(row, turn) for row in rotation]
    return tuple(
        add(row, step, scale(0.5, cross(step, turn))) for row, step in zip(rotation, once, strict=True)
    )


class Gyros(NamedTuple):
    """Aligned once at the start. From then on they know only rates, so noise makes them drift."""

    aligned: Matrix
    density: Scalar  # rad/s/√Hz

    def start(self) -> tuple[Attitude, float]:
        return Attitude(self.aligned, (0.0, 0.0, 0.0)), 0.0

    def read(
        self,
        memory: tuple[Attitude, Scalar],
        plant: Mechanism,
        state: State,
        disturbance: Sample,
        noise: Vector,
        maths: Maths,
    ) -> tuple[tuple[Attitude, Scalar], Reading]:
        before, elapsed = memory
        deviation = self.density * (0.5 / STEP) ** 0.5  # σ = density · √bandwidth
        rate = add(platform_attitude(plant.chain, state, disturbance, maths).rate, scale(deviation, noise))
        turn = scale(elapsed / 2, add(before.rate, rate))  # the trapezoidal rule
        attitude = Attitude(_turned(before.rotation, turn), rate)
        return (attitude, STEP), Reading(attitude, state.angle)


def white_noise(seed: int) -> Signal:
    """Unit Gaussian noise for three gyros. A longer run begins with the same numbers."""
    generator = np.random.default_rng(seed)
    return lambda time: tuple(generator.standard_normal((3, len(time))))
