"""The linear correcting unit: from what the gyros sense to the torque of each motor."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np
import xarray as xr

from workbench.dynamics import metrics, paths
from workbench.dynamics.algebra import (
    IDENTITY,
    NULL,
    Maths,
    Matrix,
    Scalar,
    Vector,
    add,
    apply,
    compose,
    cross,
    dot,
    plain,
    scale,
    subtract,
    transpose,
)
from workbench.dynamics.attitude import angles_of, orientation
from workbench.dynamics.chain import Chain, chain_of, placements, world_poses
from workbench.dynamics.plant import Mechanism, State
from workbench.dynamics.robot import UNTURNED, Robot, RobotKind
from workbench.dynamics.settings import Duration, period_setting
from workbench.dynamics.simulator import Loop, Run, simulate
from workbench.dynamics.trajectory import Trajectory, matched, thinned, trajectory_of
from workbench.flow import InputError, Setting, step
from workbench.labs.gyro.rocking import rocking
from workbench.labs.gyro.sensing import Attitude, Gyros, Reading, platform_attitude, white_noise

LOCK = 80.0  # degrees of the inner ring; at 90 the outer and platform axes line up
_NEAR_LOCK = {
    f"the inner ring passed {LOCK:g}°, near gimbal lock, where two axes line up": (
        lambda state: np.abs(np.cos(state.angle[1])) < np.cos(np.radians(LOCK))
    )
}

Target = Callable[[np.ndarray], Attitude]


def _misalignment(rotation: Matrix, target: Matrix) -> Vector:
    """sin θ · axis, for the turn about the platform's axes that would bring it to the target."""
    return scale(0.5, add(*(cross(wanted, actual) for wanted, actual in zip(target, rotation, strict=True))))


def _to_motors(model: Chain, angle: Vector, moment: Vector, maths: Maths) -> Vector:
    """τ = Jᵀ M: each motor gives the part of the moment that lies along its own axis."""
    torque = []
    for body, pose in reversed(list(zip(model.bodies, placements(model, angle, maths), strict=True))):
        torque.append(dot(body.axis, moment))
        moment = apply(pose.rotation, moment)
    return tuple(reversed(torque))


class Corrector(NamedTuple):
    """M = gain · (e + lead · ė + integral · ∫e dt), alike about each of the platform's axes."""

    gain: Scalar
    lead: Scalar
    integral: Scalar
    model: Chain

    def start(self) -> Vector:
        return (0.0, 0.0, 0.0)

    def update(
        self, memory: Vector, reading: Reading, reference: Attitude, period: Scalar, maths: Maths
    ) -> tuple[Vector, Vector]:
        error = _misalignment(reading.attitude.rotation, reference.rotation)
        error_rate = subtract(reference.rate, reading.attitude.rate)
        moment = scale(self.gain, add(error, scale(self.lead, error_rate), scale(self.integral, memory)))
        return add(memory, scale(period, error)), _to_motors(self.model, reading.angle, moment, maths)


def _level(time: np.ndarray) -> Attitude:
    return Attitude(IDENTITY, NULL)


def _pointing(chain: Chain, joints: paths.Path, base: paths.Path) -> Target:
    """Where the platform points when the joints and the base follow these paths."""
    return lambda time: platform_attitude(chain, State(*joints(time)[:2]), base(time), np)


def _joint_angles(base: Matrix, platform: Matrix) -> np.ndarray:
    """The (outer, inner, platform) angles that give the platform this orientation on this base."""
    return angles_of(compose(transpose(base), platform))[[1, 0, 2]]


def _result(robot: Robot, run: Run, base: paths.Path, target: Target) -> xr.Dataset:
    base_angle = base(run.time).angle
    turned, wanted = orientation(base_angle, np), target(run.time).rotation
    platform = world_poses(placements(chain_of(robot), run.state.angle, np), turned)[-1].rotation
    # For rotations θ apart, the Frobenius norm of the difference is 2√2 sin(θ/2).
    squares = sum(dot(gap, gap) for gap in map(subtract, platform, wanted))
    error = 2 * np.arcsin(np.minimum(np.sqrt(squares / 8), 1))
    reference = _joint_angles(turned, wanted)
    if np.cos(run.state.angle[1][0]) < 0:  # the inner ring is upside down: the other of the two solutions
        reference = np.pi + reference * [[1], [-1], [1]]
    reference += 2 * np.pi * np.round((np.array(run.state.angle)[:, :1] - reference[:, :1]) / (2 * np.pi))
    series = {
        **run.state._asdict(),
        "torque": run.torque,
        "reference": reference,
        "base_angle": base_angle,
        "platform_angle": angles_of(platform),
        "target_angle": np.broadcast_to(angles_of(wanted).reshape(3, -1), (3, len(run.time))),
    }
    figures = metrics.error_metrics(error) | metrics.effort_metrics(robot, np.array(run.torque))
    return thinned(trajectory_of(robot, run.time, series, figures, status=run.status))


def _check_gimbal(robot: Robot) -> None:
    joints = [(link.axis, link.rotation, link.prismatic) for link in robot.links]
    x, y, z = UNTURNED
    if joints != [(axis, UNTURNED, False) for axis in (y, x, z)]:
        raise InputError(f"the corrector needs a gimbal with joints about y, x and z, not the {robot.name}")


@step
def simulate_corrector(
    robot: RobotKind,
    reference: Trajectory | None = None,
    gain: Annotated[
        float,
        Setting(
            0,
            1e4,
            slider=(0, 40),
            step=0.1,
            units="N m/rad",
            label="Gain",
            help="Torque for each radian of error. At zero the motors are off.",
        ),
    ] = 4.0,
    lead: Annotated[
        float,
        Setting(
            0,
            10,
            slider=(0, 0.2),
            step=0.002,
            units="s",
            label="Lead",
            help="How far ahead the corrector looks along the rate. It damps.",
        ),
    ] = 0.06,
    integral: Annotated[
        float,
        Setting(
            0,
            1000,
            slider=(0, 40),
            step=0.5,
            units="1/s",
            label="Integral",
            help="How fast a lasting error builds up more torque.",
        ),
    ] = 2.0,
    base_amplitude: Annotated[
        float,
        Setting(
            0,
            120,
            slider=(0, 90),
            step=1,
            units="°",
            label="Base amplitude",
            help="About x; 80% of this about y and 60% about z.",
        ),
    ] = 15.0,
    base_frequency: Annotated[
        float,
        Setting(
            0,
            20,
            slider=(0.1, 5),
            step=0.05,
            units="Hz",
            label="Base frequency",
            help="About x; 70% of this about y and 45% about z.",
        ),
    ] = 0.4,
    gyro_noise: Annotated[
        float,
        Setting(
            0,
            100,
            slider=(0, 1),
            step=0.002,
            units="°/s/√Hz",
            label="Gyro noise",
            help="Noise density. A BMI088 has 0.014.",
        ),
    ] = 0.014,
    period: Annotated[int, period_setting(slider=100)] = 2,
    duration: Duration = 6.0,
    seed: Annotated[
        int, Setting(0, 2**32 - 1, slider=(0, 20), step=1, label="Seed", help="Chooses the gyro noise.")
    ] = 0,
) -> Trajectory:
    """Hold the platform level while the base rocks, using gyros on the platform.

    Given a `reference`, the platform is instead told to point where the reference's platform pointed
    in the world. If it has a `base_angle`, the base replays that too. If not, its joint angles count
    from a level base, and this run's base rocks as usual.
    """
    _check_gimbal(robot)
    chain, rest = chain_of(robot), (0.0, 0.0, 0.0)
    base = rocking(np.radians(base_amplitude), base_frequency)
    first = rest
    target: Target = _level
    if reference is not None:
        reference, duration = matched(reference, robot), paths.length_of(reference)
        under = paths.holding(rest)
        if "base_angle" in reference:
            base = under = paths.through(reference["base_angle"])
        first = tuple(reference["angle"].values[0])
        target = _pointing(chain, paths.through(reference["angle"]), under)
    aligned = tuple(tuple(np.ravel(plain(entry))[0] for entry in row) for row in target(np.zeros(1)).rotation)
    gyros = Gyros(aligned, np.radians(gyro_noise))
    loop = Loop(Mechanism(chain), gyros, Corrector(gain, lead, integral, chain), period / 1000)
    run = simulate(loop, State(first, rest), duration, target, base, white_noise(seed), _NEAR_LOCK)
    return _result(robot, run, base, target)
