"""Rigid-body dynamics, M(q) q̈ + h(q, q̇) + friction(q̇) = τ, all from one Newton-Euler recursion."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from workbench.dynamics.algebra import (
    IDENTITY,
    NULL,
    ONE,
    ZERO,
    Maths,
    Matrix,
    Vector,
    add,
    apply,
    cross,
    dot,
    scale,
    solve,
    subtract,
    transpose,
)
from workbench.dynamics.chain import Chain, Motion, Pose, acceleration_at, motions, placements

SLIP_SPEED = 0.01  # rad/s: dry friction reverses smoothly within about this speed


class Base(NamedTuple):
    """The orientation and motion of what the robot stands on."""

    rotation: Matrix = IDENTITY
    motion: Motion = Motion()


class Wrench(NamedTuple):
    """A force at a body's origin and a moment, both along the body's axes."""

    force: Vector = NULL
    moment: Vector = NULL


STILL = Base()


def _efforts(
    chain: Chain, placed: list[Pose], moving: list[Motion], external: Sequence[Wrench] = ()
) -> Vector:
    """The inward pass: each joint bears its own body's load and that of all the bodies beyond."""
    efforts = []
    force, moment = NULL, NULL
    outside = external or [Wrench()] * len(placed)
    for body, pose, motion, load in reversed(list(zip(chain.bodies, placed, moving, outside, strict=True))):
        newton = scale(body.mass, acceleration_at(motion, body.centre))  # F = m a
        momentum = apply(body.inertia, motion.rate)
        euler = add(
            apply(body.inertia, motion.rate_change), cross(motion.rate, momentum)
        )  # N = I ω̇ + ω × I ω
        force = subtract(add(force, newton), load.force)
        moment = subtract(add(moment, euler, cross(body.centre, newton)), load.moment)
        efforts.append(dot(body.axis, force if body.prismatic == ONE else moment))
        force = apply(pose.rotation, force)
        moment = add(apply(pose.rotation, moment), cross(pose.position, force))
    return tuple(reversed(efforts))


def inverse_dynamics(
    chain: Chain,
    angle: Vector,
    speed: Vector,
    acceleration: Vector,
    maths: Maths = math,
    base: Base = STILL,
    external: Sequence[Wrench] = (),
) -> Vector:
    """The joint torques that give this motion, friction aside. `external` has one wrench a link."""
    placed = placements(chain, angle, maths)
    # Weight feels just like a base that accelerates upwards, so gravity needs no term of its own.
    felt = subtract(base.motion.acceleration, apply(transpose(base.rotation), chain.gravity))
    moving = motions(chain, placed, speed, acceleration, base.motion._replace(acceleration=felt))
    return _efforts(chain, placed, moving, external)


def gravity_torque(chain: Chain, angle: Vector, maths: Maths = math) -> Vector:
    """G(q): the torques that hold the robot at rest."""
    rest = (ZERO,) * len(chain.bodies)
    return inverse_dynamics(chain, angle, rest, rest, maths)


def mass_matrix(chain: Chain, angle: Vector, maths: Maths = math) -> Matrix:
    """M(q): row j holds the torques for a unit acceleration of joint j, from rest and without weight."""
    placed, joints = placements(chain, angle, maths), range(len(chain.bodies))
    units = [tuple(ONE if i == j else ZERO for i in joints) for j in joints]
    rest = (ZERO,) * len(joints)
    return tuple(_efforts(chain, placed, motions(chain, placed, rest, unit, Motion())) for unit in units)


def friction(chain: Chain, speed: Vector, maths: Maths = math) -> Vector:
    """b q̇ + c tanh(q̇ / slip speed), at each joint."""
    return tuple(
        body.viscous_friction * dq + body.dry_friction * maths.tanh(dq / SLIP_SPEED)
        for body, dq in zip(chain.bodies, speed, strict=True)
    )


def forward_dynamics(
    chain: Chain,
    angle: Vector,
    speed: Vector,
    torque: Vector,
    maths: Maths = math,
    base: Base = STILL,
    external: Sequence[Wrench] = (),
) -> Vector:
    """q̈ = M⁻¹ (τ − h − friction), where h is the torque that would give no acceleration."""
    bias = inverse_dynamics(chain, angle, speed, (ZERO,) * len(chain.bodies), maths, base, external)
    return solve(mass_matrix(chain, angle, maths), subtract(torque, add(bias, friction(chain, speed, maths))))
