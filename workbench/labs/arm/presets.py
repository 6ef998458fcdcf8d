"""Arms with known values."""

from typing import Annotated

from workbench.dynamics.robot import Link, Robot, RobotKind, diagonal
from workbench.flow import Setting, step

LENGTH = 1.0  # m, of both links
RAISING = (0.0, -1.0, 0.0)  # turning about −y lifts x towards z

_PEDESTAL = (
    ((0.0, 0.0, 0.0), (-0.18, 0.0, -0.35), (0.18, 0.0, -0.35), (0.0, 0.0, 0.0)),
    ((-0.35, 0.0, -0.35), (0.35, 0.0, -0.35)),
)
_ROD = (((0.0, 0.0, 0.0), (LENGTH, 0.0, 0.0)),)


def _with_point_mass(mass: float, centre: float, inertia: float, added: float) -> tuple[float, float, float]:
    """Mass, centre and central inertia of a link with `added` kilograms at its far end."""
    total = mass + added
    shifted = (mass * centre + added * LENGTH) / total
    # Parallel axes: I = Σ (Ii + mi di²)
    return total, shifted, inertia + mass * (centre - shifted) ** 2 + added * (LENGTH - shifted) ** 2


@step
def two_link(
    payload: Annotated[
        float,
        Setting(0, 50, slider=(0, 5), step=0.1, units="kg", label="Payload", help="A point mass at the tip."),
    ] = 0.0,
    friction: Annotated[
        float,
        Setting(
            0,
            50,
            slider=(0, 10),
            step=0.1,
            units="N m s/rad",
            label="Joint friction",
            help="Viscous, in both joints.",
        ),
    ] = 0.0,
    torque_limit: Annotated[
        float,
        Setting(
            0,
            1e6,
            slider=(10, 1000),
            step=10,
            units="N m",
            label="Torque limit",
            help="The most that either motor gives.",
        ),
    ] = 300.0,
) -> RobotKind:
    """The arm of Ge, Hang and Woon: two 1 m links in the vertical x-z plane.

    Both angles are zero when the arm points along x, and a positive angle raises it. The paper gives
    lumped values that no real arm has; these links are ours, and match all but the last of them.
    """

    def link(joint: str, at: float, mass: float, centre: float, inertia: float) -> Link:
        return Link(
            joint,
            RAISING,
            mass,
            diagonal(0.0, inertia, inertia),
            centre=(centre, 0.0, 0.0),
            origin=(at, 0.0, 0.0),
            viscous_friction=friction,
            effort_limit=torque_limit,
        )

    links = (
        link("shoulder", 0.0, 12.5, 0.22, 0.055),
        link("elbow", LENGTH, *_with_point_mass(1.0, 0.63, 0.0231, payload)),
    )
    return Robot("two-link arm", links, (0.0, 0.0, -9.8), (_PEDESTAL, _ROD, _ROD), (LENGTH, 0.0, 0.0))
