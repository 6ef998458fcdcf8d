"""What an animation needs: every body's pose, from the same kinematics as the dynamics."""

import numpy as np
import xarray as xr

from workbench.dynamics.algebra import IDENTITY, Vector, plain
from workbench.dynamics.attitude import orientation
from workbench.dynamics.chain import chain_of, placements, world_poses
from workbench.dynamics.robot import Robot
from workbench.dynamics.trajectory import checked, matched
from workbench.flow import InputError


def _resampled(series: xr.DataArray, time: np.ndarray) -> Vector:
    return tuple(np.interp(time, series["time"].values, column) for column in series.values.T)


def scene(robot: Robot, trajectory: xr.Dataset, frames: int = 600) -> xr.Dataset:
    """`pose` over (time, body, row, column): world-from-body [R | p] at evenly spaced times.

    Body 0 is the base, which turns if the trajectory has a `base_angle`. A point x of
    `robot.outline[body]` is at R x + p.
    """
    if frames < 1:
        raise InputError(f"frames must be at least 1, not {frames}")
    trajectory = matched(checked(trajectory), robot)
    first, last = trajectory["time"].values[[0, -1]]
    time = np.linspace(first, last, frames if last > first else 1)
    base = (
        orientation(_resampled(trajectory["base_angle"], time), np)
        if "base_angle" in trajectory
        else IDENTITY
    )
    poses = world_poses(placements(chain_of(robot), _resampled(trajectory["angle"], time), np), base)
    pose = np.empty((len(time), len(poses), 3, 4))
    for body, row, column in np.ndindex(pose.shape[1:]):
        rotation, position = poses[body]
        pose[:, body, row, column] = plain((*rotation[row], position[row])[column])
    return xr.Dataset(
        {"pose": (("time", "body", "row", "column"), pose, {"units": "m", "long_name": "Pose [R | p]"})},
        {"time": ("time", time, {"units": "s", "long_name": "Time"}), "body": ["base", *robot.joints]},
    )
