"""From a saved run or a measured log to a trajectory."""

from typing import Annotated, Any, Literal

import numpy as np
import xarray as xr

from workbench.dynamics import columns
from workbench.dynamics.attitude import AXES
from workbench.dynamics.columns import FROM_THE_FILE, METRES, RADIANS, RATES, TORQUES
from workbench.dynamics.metrics import METRICS, labelled
from workbench.dynamics.robot import Link, Robot, RobotKind
from workbench.dynamics.trajectory import SERIES, Trajectory, checked, matched, trajectory_of
from workbench.flow import Choice, Data, InputError, Setting, step

# A smaller jump may be a real move between two rows far apart; a wrap is nearly a whole turn.
WRAP = 1.5 * np.pi

_KNOWN = {"rad": RADIANS, "rad/s": RATES, "N m": TORQUES}


class Clock:
    """A log's rows put in order of time, with repeated timestamps merged."""

    def __init__(self, seconds: np.ndarray) -> None:
        self.rows = np.argsort(seconds, kind="stable")[: np.isfinite(seconds).sum()]  # NaN sorts last
        self.time, self.slot = np.unique(seconds[self.rows], return_inverse=True)

    def align(self, values: np.ndarray, wraps: bool) -> np.ndarray:
        """One value for each time: the mean of repeats, and a straight line across gaps."""
        present = np.isfinite(values[self.rows])
        if not present.any():
            raise InputError("no row of the log has both a time and a value")
        values, slot = values[self.rows][present], self.slot[present]
        if wraps:
            values = np.unwrap(values, discont=WRAP)
        counts = np.bincount(slot)
        known = np.flatnonzero(counts)
        return np.interp(self.time, self.time[known], np.bincount(slot, values)[known] / counts[known])


def _as_table(data: xr.Dataset, robot: Robot) -> xr.Dataset:
    """Plain columns along `row`. A variable over (time, joint) gives one column for each joint."""
    if "angle" in data and {"time", "joint"} == set(data["angle"].dims):
        data, along = matched(data, robot).assign_coords(joint=list(robot.joints)), "time"
    elif data.sizes:
        along = str(max(data.sizes, key=data.sizes.__getitem__))
    else:
        raise InputError("this dataset has no columns, so it cannot be a trajectory")
    table = {}
    for name, variable in data.variables.items():
        if along in variable.dims and variable.ndim == 1:
            table[str(name)] = ("row", variable.values, variable.attrs)
        elif along in variable.dims and variable.ndim == 2:
            (across,) = set(variable.dims) - {along}
            for label, values in zip(
                data[across].values, variable.transpose(across, along).values, strict=True
            ):
                table[f"{name} {label}"] = ("row", values, variable.attrs)
    table.pop("row", None)
    return xr.Dataset(table, attrs=data.attrs)


def _joint_column(column: xr.DataArray, link: Link, units: str) -> np.ndarray:
    if link.prismatic:
        size = columns.factor(column, METRES, FROM_THE_FILE, "put (m) or (mm) in its header")
    else:
        size = columns.factor(column, RADIANS, units, "choose them with the setting 'angle_units'")
    return columns.numbers(column) * size


def _other_series(
    table: xr.Dataset, robot: Robot, clock: Clock, angle_units: str
) -> dict[str, list[np.ndarray]]:
    """Speeds, torques, base angles and so on, where the columns are named as our own downloads are."""
    found = {}
    for name, (across, units, _) in SERIES.items():
        names = [columns.named(table, name, label) for label in (robot.joints if across == "joint" else AXES)]
        if name == "angle" or not all(names):
            continue
        group, known = [table[column] for column in names], _KNOWN[units]
        chosen = angle_units if units == "rad" else FROM_THE_FILE
        # A base that is dropped changes what the log means. The rest is only there to be looked at.
        usable = all(columns.units_of(column) in known and column.notnull().any() for column in group)
        if usable or name == "base_angle":
            advice = "choose them with the setting 'angle_units'"
            values = [
                columns.numbers(column) * columns.factor(column, known, chosen, advice) for column in group
            ]
            found[name] = [clock.align(part, wraps=units == "rad") for part in values]
    return found


def _metrics(table: xr.Dataset, robot: Robot) -> dict[str, Any]:
    """A run's figures of merit, which our own downloads repeat in every row."""
    found = {}
    for name, attrs in METRICS.items():
        single = columns.named(table, name)
        names = [single] if single else [columns.named(table, name, joint) for joint in robot.joints]
        group = [table[column] for column in names if column]
        if all(names) and all(
            column.attrs.get("units") == attrs["units"] and (column.values == column.values[0]).all()
            for column in group
        ):
            values = [columns.numbers(column)[0] for column in group]
            found[name] = values[0] if single else values
    return labelled(**found)


def _from_table(
    table: xr.Dataset, robot: Robot, time: str, angles: tuple[str, ...], angle_units: str, time_units: str
) -> xr.Dataset:
    time, names = time or columns.find_time(table), angles or columns.find_angles(table, robot.joints)
    columns.require(table, [time], "time")
    columns.require(table, names, "angles")
    if len(names) != len(robot.links):
        raise InputError(
            f"angles: choose {len(robot.links)} columns, for {', '.join(robot.joints)}, not {len(names)}; "
            + columns.listing(table)
        )
    if table.sizes["row"] < 2 or len((clock := Clock(columns.seconds(table[time], time_units))).time) < 2:
        raise InputError(f"a log needs at least two different times in its column {time!r}")
    angle = [
        clock.align(_joint_column(table[name], link, angle_units), wraps=not link.prismatic)
        for name, link in zip(names, robot.links, strict=True)
    ]
    series = {"angle": angle} | _other_series(table, robot, clock, angle_units)
    return trajectory_of(robot, clock.time, series, _metrics(table, robot))


def _shifted(trajectory: xr.Dataset, robot: Robot, offsets: tuple[float, ...]) -> xr.Dataset:
    if len(offsets) > len(robot.links):
        raise InputError(
            f"offsets: there are {len(offsets)}, but the {robot.name} has {len(robot.links)} joints"
        )
    shift = np.zeros(len(robot.links))
    shift[: len(offsets)] = np.radians(offsets)
    if any(link.prismatic and part for link, part in zip(robot.links, shift, strict=True)):
        raise InputError("offsets: they are in degrees, so a sliding joint's must be 0")
    moved = [name for name in ("angle", "reference") if name in trajectory and shift.any()]
    return trajectory.assign(
        {name: trajectory[name].copy(data=trajectory[name].values + shift) for name in moved}
    )


def _already_a_trajectory(data: xr.Dataset) -> xr.Dataset | None:
    try:
        trajectory = checked(data)
    except InputError:
        return None
    return (
        trajectory if "units" in trajectory["angle"].attrs and "units" in trajectory["time"].attrs else None
    )


@step
def as_trajectory(
    data: Data,
    robot: RobotKind,
    time: Annotated[
        str, Choice("data"), Setting(label="Time", help="Leave it empty to find it by name.")
    ] = "",
    angles: Annotated[
        tuple[str, ...],
        Choice("data"),
        Setting(
            label="Angles",
            help="One for each joint, from the base outwards. Leave it empty to find them by name.",
        ),
    ] = (),
    angle_units: Annotated[
        Literal["from the file", "rad", "deg"], Setting(label="Angle units")
    ] = "from the file",
    time_units: Annotated[
        Literal["from the file", "s", "ms", "us", "ns"], Setting(label="Time units")
    ] = "from the file",
    offsets: Annotated[
        tuple[float, ...],
        Setting(
            -720,
            720,
            units="°",
            label="Offsets",
            help="Added to each joint in turn. For an arm whose zero hangs down, give -90.",
        ),
    ] = (),
) -> Trajectory:
    """Read a saved run or a table as a trajectory of this robot.

    A saved run passes through whole. A table's rows are sorted and its time starts at zero; repeated
    times are averaged, missing values interpolated and wrapped angles unwrapped.
    """
    trajectory = _already_a_trajectory(data)
    if trajectory is None:
        trajectory = _from_table(_as_table(data, robot), robot, time, angles, angle_units, time_units)
    trajectory = matched(trajectory, robot)
    if tuple(trajectory["joint"].values) != robot.joints:
        trajectory = trajectory.assign_coords(joint=("joint", list(robot.joints), {"long_name": "Joint"}))
    return _shifted(trajectory, robot, offsets)
