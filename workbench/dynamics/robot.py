"""A robot is a serial chain of links, described by plain numbers in SI units."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from workbench.flow import InputError, Kind

Point = tuple[float, float, float]
Rows = tuple[Point, Point, Point]
Drawing = tuple[tuple[Point, ...], ...]  # polylines in one body's frame


def diagonal(xx: float, yy: float, zz: float) -> Rows:
    return ((xx, 0.0, 0.0), (0.0, yy, 0.0), (0.0, 0.0, zz))


UNTURNED = diagonal(1.0, 1.0, 1.0)


def _floats(value: Any) -> Any:
    """Nested tuples of Python floats, so that equal robots hash and print alike."""
    if isinstance(value, tuple | list | np.ndarray):
        return tuple(_floats(part) for part in value)
    return float(value) + 0.0  # adding zero turns −0.0 into 0.0


_SHAPES = {"axis": (3,), "centre": (3,), "origin": (3,), "inertia": (3, 3), "rotation": (3, 3)}
_AMOUNTS = ("mass", "viscous_friction", "dry_friction", "effort_limit")


@dataclass(frozen=True)
class Link:
    """A rigid body and the joint that carries it.

    At a joint angle of zero, `origin` and `rotation` place the link's frame in its parent's.
    `axis`, `centre` (of mass) and `inertia` (about that centre) are in the link's own frame.
    """

    joint: str
    axis: Point
    mass: float
    inertia: Rows
    centre: Point = (0.0, 0.0, 0.0)
    origin: Point = (0.0, 0.0, 0.0)
    rotation: Rows = UNTURNED
    prismatic: bool = False
    viscous_friction: float = 0.0
    dry_friction: float = 0.0
    effort_limit: float = math.inf

    def __post_init__(self) -> None:
        for name in (*_SHAPES, *_AMOUNTS):
            object.__setattr__(self, name, _floats(getattr(self, name)))
        for name, shape in _SHAPES.items():
            if np.shape(value := getattr(self, name)) != shape or not np.isfinite(value).all():
                raise InputError(f"the {name} of {self.joint} must be finite numbers of shape {shape}")
        for name in _AMOUNTS:
            if not (value := getattr(self, name)) >= 0:
                raise InputError(f"the {name} of {self.joint} must be zero or more, not {value:g}")
        if not math.isclose(math.hypot(*self.axis), 1):
            raise InputError(f"the axis of {self.joint} must have length 1, not {math.hypot(*self.axis):g}")


@dataclass(frozen=True)
class Robot:
    """Links from the base outwards, in a world whose z is up.

    `outline` has a drawing for each body: the base first, then every link. `tip` is a point of the last.
    """

    name: str
    links: tuple[Link, ...]
    gravity: Point = (0.0, 0.0, -9.81)
    outline: tuple[Drawing, ...] = ()
    tip: Point | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "links", tuple(self.links))
        object.__setattr__(self, "gravity", _floats(self.gravity))
        object.__setattr__(self, "tip", None if self.tip is None else _floats(self.tip))
        if not self.links or len(set(self.joints)) < len(self.joints):
            raise InputError(f"a robot needs joints with different names, not {list(self.joints)}")
        object.__setattr__(self, "outline", _floats(self.outline or self._skeleton()))
        if len(self.outline) != len(self.links) + 1:
            raise InputError(f"the outline needs {len(self.links) + 1} drawings: the base and each link")

    @property
    def joints(self) -> tuple[str, ...]:
        return tuple(link.joint for link in self.links)

    def _skeleton(self) -> tuple[Drawing, ...]:
        """A line from each joint to the next, for a robot that brings no outline."""
        ends = [*(link.origin for link in self.links), self.tip or self.links[-1].centre]
        return tuple((((0.0, 0.0, 0.0), end),) for end in ends)


def _accept(value: Any) -> Robot:
    if not isinstance(value, Robot):
        raise InputError(f"expected a robot, got {type(value).__name__}")
    return value


RobotKind = Annotated[Robot, Kind("robot", _accept)]
