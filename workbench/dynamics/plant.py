"""The continuous part of a loop: a robot whose motors have limits, on a base that may move."""

from typing import Any, NamedTuple

from workbench.dynamics.algebra import Maths, Vector
from workbench.dynamics.attitude import Sample, turning_base
from workbench.dynamics.chain import Chain
from workbench.dynamics.newton_euler import STILL, forward_dynamics


class State(NamedTuple):
    angle: Vector
    speed: Vector


class Mechanism(NamedTuple):
    """A rigid chain. Its disturbance is the turning of its base, or None."""

    chain: Chain

    def actuate(self, command: Vector, maths: Maths) -> Vector:
        limits = [body.effort_limit for body in self.chain.bodies]
        return tuple(maths.clip(u, -limit, limit) for u, limit in zip(command, limits, strict=True))

    def rate(self, state: State, torque: Vector, disturbance: Sample | None, maths: Maths) -> State:
        base = STILL if disturbance is None else turning_base(disturbance, maths)
        return State(state.speed, forward_dynamics(self.chain, *state, torque, maths, base))


class Encoders(NamedTuple):
    """A perfect sensor of every joint's angle and speed."""

    def read(
        self, memory: None, plant: Any, state: State, disturbance: Any, noise: Any, maths: Maths
    ) -> tuple[None, State]:
        return None, state

    def start(self) -> None:
        return None
