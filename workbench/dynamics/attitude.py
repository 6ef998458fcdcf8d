"""Orientation as three angles about x, y and z, applied in a gimbal's order: R = Ry · Rx · Rz."""

from typing import NamedTuple

import numpy as np

from workbench.dynamics.algebra import Maths, Matrix, Vector, X, Y, Z, plain
from workbench.dynamics.chain import Body, Chain, Motion, motions, placements, world_poses
from workbench.dynamics.newton_euler import Base

AXES = ("x", "y", "z")

# Three angles are three massless joints, so the robot's own kinematics serve for them too.
_TURNS = Chain((Body(Y), Body(X), Body(Z)))


class Sample(NamedTuple):
    """Angles and their first two derivatives, at one time or as arrays over time."""

    angle: Vector
    speed: Vector
    acceleration: Vector


def _in_turn(about: Vector) -> Vector:
    return about[1], about[0], about[2]


def orientation(angle: Vector, maths: Maths) -> Matrix:
    """World-from-body rotation for angles about (x, y, z)."""
    return world_poses(placements(_TURNS, _in_turn(angle), maths))[-1].rotation


def turning_base(sample: Sample, maths: Maths) -> Base:
    """A base that turns about its origin through angles about (x, y, z)."""
    angle, speed, acceleration = map(_in_turn, sample)
    placed = placements(_TURNS, angle, maths)
    return Base(world_poses(placed)[-1].rotation, motions(_TURNS, placed, speed, acceleration, Motion())[-1])


def angles_of(rotation: Matrix) -> np.ndarray:
    """The inverse of `orientation`, for a rotation over time: continuous angles over (axis, time)."""
    r = [[plain(entry) for entry in row] for row in rotation]
    x, y, z = np.arcsin(np.clip(-r[1][2], -1, 1)), np.arctan2(r[0][2], r[2][2]), np.arctan2(r[1][0], r[1][1])
    angles = np.array(np.broadcast_arrays(x, y, z))
    return np.unwrap(angles) if np.ptp(angles) > np.pi else angles
