"""Line drawings of the gimbal's four bodies, in metres."""

import numpy as np

from workbench.dynamics.robot import Drawing, Point

FRAME, OUTER, INNER, PLATE, FLOOR = 0.15, 0.125, 0.1, 0.055, -0.16
MAST = 0.07


def _ring(radius: float, first: int, second: int) -> tuple[Point, ...]:
    """A circle in the plane of two axes."""
    turn, points = np.linspace(0, 2 * np.pi, 49), np.zeros((49, 3))
    points[:, first], points[:, second] = radius * np.cos(turn), radius * np.sin(turn)
    # Rounded, so that the robot prints the same with any maths library.
    return tuple((x, y, z) for x, y, z in points.round(5).tolist())


def _square(half: float, z: float) -> tuple[Point, ...]:
    return tuple((x * half, y * half, z) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)))


# Each body draws the pivots that carry the next one.
_SIDES = (-1, 1)
OUTLINE: tuple[Drawing, ...] = (
    (_square(FRAME, FLOOR), *(((0, s * FRAME, FLOOR), (0, s * FRAME, 0), (0, s * OUTER, 0)) for s in _SIDES)),
    (_ring(OUTER, 0, 1), *(((s * OUTER, 0, 0), (s * INNER, 0, 0)) for s in _SIDES)),
    (_ring(INNER, 0, 2), *(((0, 0, s * INNER), (0, 0, s * MAST)) for s in _SIDES)),
    (_square(PLATE, 0), ((0, 0, -MAST), (0, 0, MAST)), ((0, PLATE, 0), (PLATE, 0, 0), (0, -PLATE, 0))),
)
