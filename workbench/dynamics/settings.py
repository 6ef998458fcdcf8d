"""Settings that every simulation step shares."""

from typing import Annotated

from workbench.dynamics.simulator import LONGEST
from workbench.flow import Setting

Duration = Annotated[
    float,
    Setting(
        0.01,
        LONGEST,
        slider=(1, 20),
        step=0.5,
        units="s",
        label="Duration",
        help="A reference brings its own length.",
    ),
]


def period_setting(slider: int) -> Setting:
    """The sampling period, whose slider should reach past the point where the loop goes unstable."""
    return Setting(
        1,
        1000,
        slider=(1, slider),
        step=1,
        units="ms",
        label="Sampling period",
        help="The controller acts this often, and holds its torque in between.",
    )
