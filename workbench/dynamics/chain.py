"""A robot as the equations see it, and its kinematics: where each body is and how it moves."""

from typing import NamedTuple

from workbench.dynamics.algebra import (
    IDENTITY,
    NULL,
    ONE,
    ZERO,
    Exact,
    Maths,
    Matrix,
    Scalar,
    Vector,
    add,
    apply,
    compose,
    cross,
    folded,
    rotation_about,
    scale,
    transpose,
)
from workbench.dynamics.robot import Link, Robot


class Body(NamedTuple):
    """A `Link` whose structural entries are `Exact`. The rest may change without recompiling."""

    axis: Vector
    prismatic: Exact = ZERO
    origin: Vector = NULL
    rotation: Matrix = IDENTITY
    mass: Scalar = ZERO
    centre: Vector = NULL
    inertia: Matrix = (NULL, NULL, NULL)
    viscous_friction: Scalar = ZERO
    dry_friction: Scalar = ZERO
    effort_limit: Scalar = ZERO


class Chain(NamedTuple):
    bodies: tuple[Body, ...]
    gravity: Vector = NULL


class Pose(NamedTuple):
    """A frame as seen from another: a point x of the frame is at rotation · x + position."""

    rotation: Matrix = IDENTITY
    position: Vector = NULL


class Motion(NamedTuple):
    """How a frame moves through the world, along its own axes."""

    rate: Vector = NULL  # ω
    rate_change: Vector = NULL  # dω/dt
    acceleration: Vector = NULL  # of its origin


def _body(link: Link) -> Body:
    # Mass and friction are never folded: their sliders pass through zero.
    return Body(
        axis=folded(link.axis, (-1, 0, 1)),
        prismatic=ONE if link.prismatic else ZERO,
        origin=folded(link.origin),
        rotation=tuple(folded(row, (-1, 0, 1)) for row in link.rotation),
        mass=link.mass,
        centre=folded(link.centre),
        inertia=tuple(folded(row) for row in link.inertia),
        viscous_friction=link.viscous_friction,
        dry_friction=link.dry_friction,
        effort_limit=link.effort_limit,
    )


def chain_of(robot: Robot) -> Chain:
    return Chain(tuple(_body(link) for link in robot.links), folded(robot.gravity))


def placements(chain: Chain, angle: Vector, maths: Maths) -> list[Pose]:
    """Each body's pose in its parent's frame."""
    placed = []
    for body, q in zip(chain.bodies, angle, strict=True):
        if body.prismatic == ONE:
            placed.append(Pose(body.rotation, add(body.origin, scale(q, apply(body.rotation, body.axis)))))
        else:
            placed.append(Pose(compose(body.rotation, rotation_about(body.axis, q, maths)), body.origin))
    return placed


def world_poses(placed: list[Pose], base: Matrix = IDENTITY) -> list[Pose]:
    """The pose in the world of the base, turned by `base`, and then of every body."""
    poses = [Pose(base)]
    for rotation, position in placed:
        parent = poses[-1]
        poses.append(
            Pose(compose(parent.rotation, rotation), add(parent.position, apply(parent.rotation, position)))
        )
    return poses


def acceleration_at(motion: Motion, point: Vector) -> Vector:
    """a + dω/dt × r + ω × (ω × r), for a point r fixed in the moving frame."""
    rate, rate_change, acceleration = motion
    return add(acceleration, cross(rate_change, point), cross(rate, cross(rate, point)))


def motions(
    chain: Chain, placed: list[Pose], speed: Vector, acceleration: Vector, base: Motion
) -> list[Motion]:
    """The outward pass: each body moves as its parent does, plus what its own joint adds."""
    moving = [base]
    for body, pose, dq, ddq in zip(chain.bodies, placed, speed, acceleration, strict=True):
        parent, inward = moving[-1], transpose(pose.rotation)
        rate, rate_change = apply(inward, parent.rate), apply(inward, parent.rate_change)
        linear = apply(inward, acceleration_at(parent, pose.position))
        own, own_change = scale(dq, body.axis), scale(ddq, body.axis)
        turning = cross(rate, own)  # the joint's axis is itself carried round
        if body.prismatic == ONE:
            moving.append(Motion(rate, rate_change, add(linear, own_change, scale(2, turning))))  # Coriolis
        else:
            moving.append(Motion(add(rate, own), add(rate_change, own_change, turning), linear))
    return moving[1:]
