"""Proportional-derivative control of a two-joint arm."""

from typing import Annotated, NamedTuple

import numpy as np

from workbench.dynamics import metrics, paths
from workbench.dynamics.algebra import Maths, Scalar, Vector, add, scale, subtract
from workbench.dynamics.attitude import Sample
from workbench.dynamics.chain import Chain, chain_of
from workbench.dynamics.newton_euler import gravity_torque
from workbench.dynamics.plant import Encoders, Mechanism, State
from workbench.dynamics.robot import RobotKind
from workbench.dynamics.settings import Duration, period_setting
from workbench.dynamics.simulator import Loop, simulate
from workbench.dynamics.trajectory import Trajectory, matched, thinned, trajectory_of
from workbench.flow import InputError, Setting, step


class PD(NamedTuple):
    """τ = kp (qd − q) + kd (q̇d − q̇) + compensation · G(q)"""

    kp: Scalar
    kd: Scalar
    compensation: Scalar  # 0 or 1: a number, so that switching it compiles nothing
    model: Chain

    def start(self) -> None:
        return None

    def update(
        self, memory: None, reading: State, reference: Sample, period: Scalar, maths: Maths
    ) -> tuple[None, Vector]:
        spring = scale(self.kp, subtract(reference.angle, reading.angle))
        damper = scale(self.kd, subtract(reference.speed, reading.speed))
        weight = scale(self.compensation, gravity_torque(self.model, reading.angle, maths))
        return None, add(spring, damper, weight)


def _goal(label: str, help: str) -> Setting:
    return Setting(-720, 720, slider=(-180, 180), step=1, units="°", label=label, help=help)


@step
def simulate_pd(
    robot: RobotKind,
    reference: Trajectory | None = None,
    shoulder_goal: Annotated[float, _goal("Shoulder goal", "Up from the horizontal.")] = 60.0,
    elbow_goal: Annotated[float, _goal("Elbow goal", "From the line of the upper arm.")] = -45.0,
    kp: Annotated[
        float,
        Setting(
            0,
            1e5,
            slider=(0, 600),
            step=5,
            units="N m/rad",
            label="Stiffness kp",
            help="Torque for each radian of error.",
        ),
    ] = 100.0,
    kd: Annotated[
        float,
        Setting(
            0,
            1e4,
            slider=(0, 100),
            step=1,
            units="N m s/rad",
            label="Damping kd",
            help="Torque against the error in speed.",
        ),
    ] = 15.0,
    gravity_compensation: Annotated[
        bool,
        Setting(label="Gravity compensation", help="Add the torque that holds the arm and its payload up."),
    ] = True,
    period: Annotated[int, period_setting(slider=40)] = 2,
    duration: Duration = 4.0,
) -> Trajectory:
    """Move the arm from the horizontal to a goal under sampled PD control.

    Given a `reference`, the arm instead starts at rest in its first pose and follows it to its end.
    """
    if len(robot.links) != 2 and reference is None:
        raise InputError(
            f"the goals are for two joints, but the {robot.name} has {len(robot.links)}; give a reference"
        )
    rest = (0.0,) * len(robot.links)
    if reference is None:
        first, path = rest, paths.holding(np.radians([shoulder_goal, elbow_goal]).tolist())
    else:
        followed = matched(reference, robot)["angle"]
        duration = paths.length_of(reference)
        first, path = tuple(followed.values[0]), paths.through(followed)
    chain = chain_of(robot)
    loop = Loop(Mechanism(chain), Encoders(), PD(kp, kd, gravity_compensation, chain), period / 1000)
    run = simulate(loop, State(first, rest), duration, reference=path)

    wanted = path(run.time).angle
    error = np.subtract(wanted, run.state.angle)
    figures = metrics.error_metrics(error) | metrics.effort_metrics(robot, np.array(run.torque))
    if reference is None:
        figures |= metrics.step_metrics(run.time, error)
    series = {**run.state._asdict(), "torque": run.torque, "reference": wanted}
    return thinned(trajectory_of(robot, run.time, series, figures, status=run.status))
