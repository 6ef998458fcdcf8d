"""The three-axis gimbal as a chain of three joints whose axes meet."""

from typing import Annotated

from workbench.dynamics.robot import Link, Point, Robot, RobotKind, diagonal
from workbench.flow import Setting, step
from workbench.labs.gyro.outline import OUTLINE


@step
def gimbal(
    dry_friction: Annotated[
        float,
        Setting(
            0,
            0.1,
            slider=(0, 0.1),
            step=0.002,
            units="N m",
            label="Dry friction",
            help="In each bearing. It is how the base drags the platform along.",
        ),
    ] = 0.02,
    viscous_friction: Annotated[
        float,
        Setting(
            0,
            1,
            slider=(0, 0.1),
            step=0.001,
            units="N m s/rad",
            label="Viscous friction",
            help="In each bearing, in proportion to its speed.",
        ),
    ] = 0.002,
    platform_inertia: Annotated[
        float,
        Setting(
            0.005,
            10,
            slider=(0.005, 0.05),
            step=0.001,
            units="kg m²",
            label="Platform inertia",
            help="About its z axis; 60% of this about x and 80% about y.",
        ),
    ] = 0.01,
    torque_limit: Annotated[
        float,
        Setting(
            0,
            1000,
            slider=(0.01, 5),
            step=0.01,
            units="N m",
            label="Torque limit",
            help="The most that each motor gives.",
        ),
    ] = 1.0,
) -> RobotKind:
    """A balanced gimbal: an outer ring on y, an inner ring on x, and a platform on z.

    The paper of Anisimov, Lysov and Kacai gives no values, so these are ours.
    """

    # The limits of friction and inertia keep c / (slip speed · J) within what a 1 ms step can integrate.
    def link(joint: str, axis: Point, mass: float, *inertia: float) -> Link:
        return Link(
            joint,
            axis,
            mass,
            diagonal(*inertia),
            viscous_friction=viscous_friction,
            dry_friction=dry_friction,
            effort_limit=torque_limit,
        )

    links = (
        link("outer", (0, 1, 0), 0.4, 0.003, 0.003, 0.006),
        link("inner", (1, 0, 0), 0.4, 0.002, 0.004, 0.002),
        link("platform", (0, 0, 1), 2.0, 0.6 * platform_inertia, 0.8 * platform_inertia, platform_inertia),
    )
    return Robot("gimbal", links, outline=OUTLINE)
