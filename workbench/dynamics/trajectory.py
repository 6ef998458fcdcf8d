"""The trajectory: joint angles over time, whether simulated or measured."""

from typing import Annotated, Any

import numpy as np
import xarray as xr

from workbench.dynamics.attitude import AXES
from workbench.dynamics.robot import Robot
from workbench.flow import InputError, Kind, dataset_with

MOST_ROWS = 60_001  # a minute of every physics step; longer runs keep every second, third, ... step

# The variables over time that a trajectory may hold: second dimension, units and long name.
SERIES = {
    "angle": ("joint", "rad", "Joint angle"),
    "speed": ("joint", "rad/s", "Joint speed"),
    "torque": ("joint", "N m", "Motor torque"),
    "reference": ("joint", "rad", "Reference angle"),
    "base_angle": ("axis", "rad", "Base angle"),
    "platform_angle": ("axis", "rad", "Platform angle"),
    "target_angle": ("axis", "rad", "Target platform angle"),
}


def trajectory_of(
    robot: Robot, time: np.ndarray, series: dict[str, Any], extras: dict[str, Any] | None = None, **attrs: Any
) -> xr.Dataset:
    """A trajectory from `SERIES` given as one array over time for each joint or axis."""
    variables = {}
    for name, columns in series.items():
        across, units, long_name = SERIES[name]
        variables[name] = (
            ("time", across),
            np.column_stack(columns),
            {"units": units, "long_name": long_name},
        )
    coords = {
        "time": ("time", time, {"units": "s", "long_name": "Time"}),
        "joint": ("joint", list(robot.joints), {"long_name": "Joint"}),
    }
    if any(SERIES[name][0] == "axis" for name in series):
        coords["axis"] = ("axis", list(AXES), {"long_name": "Axis"})
    return xr.Dataset(variables | (extras or {}), coords, {"robot": robot.name, **attrs})


def thinned(trajectory: xr.Dataset) -> xr.Dataset:
    """About `MOST_ROWS` evenly spaced rows at most, and always the last one."""
    last = trajectory.sizes["time"] - 1
    if last < MOST_ROWS:
        return trajectory
    return trajectory.isel(time=np.append(np.arange(0, last, -(-last // (MOST_ROWS - 1))), last))


def checked(value: Any) -> xr.Dataset:
    """The value as a trajectory, or an InputError that says what is wrong with it."""
    trajectory = dataset_with("angle", "time", "joint", called="a trajectory")(value)
    time = trajectory["time"].values
    if time.dtype.kind not in "fiu" or trajectory["time"].attrs.get("units", "s") != "s":
        raise InputError("a trajectory's time must be in seconds; dynamics.as_trajectory converts it")
    if time.ndim != 1 or not (time.size and np.isfinite(time).all() and (time[1:] > time[:-1]).all()):
        raise InputError("a trajectory's times must increase; dynamics.as_trajectory sorts a log")
    for name in (name for name in ("angle", "base_angle") if name in trajectory):
        variable, dims = trajectory.variables[name], ("time", SERIES[name][0])
        if set(variable.dims) != set(dims):
            raise InputError(f"{name} must be over {dims}, not {variable.dims}")
        if variable.attrs.get("units", "rad") != "rad":
            raise InputError(
                f"{name} must be in rad, not {variable.attrs['units']}; dynamics.as_trajectory converts it"
            )
        if variable.dtype.kind not in "fiu" or not np.isfinite(variable.values).all():
            raise InputError(f"{name} has missing values; dynamics.as_trajectory fills them")
        if variable.dims != dims:
            trajectory = trajectory.transpose("time", ...)
    if "base_angle" in trajectory and tuple(trajectory["axis"].values) != AXES:
        raise InputError(f"base_angle needs the axes {AXES}, not {trajectory['axis'].values.tolist()}")
    return trajectory


def matched(trajectory: xr.Dataset, robot: Robot) -> xr.Dataset:
    """The trajectory with its joints in the robot's order: by name if the names agree, else as they come."""
    names = [str(name) for name in trajectory["joint"].values]
    if len(names) != len(robot.joints):
        raise InputError(
            f"the trajectory has {len(names)} joints ({', '.join(names)}), "
            f"but the {robot.name} has {len(robot.joints)} ({', '.join(robot.joints)})"
        )
    if tuple(names) != robot.joints and set(names) == set(robot.joints):
        return trajectory.isel(joint=[names.index(name) for name in robot.joints])
    return trajectory


Trajectory = Annotated[xr.Dataset, Kind("trajectory", checked)]
