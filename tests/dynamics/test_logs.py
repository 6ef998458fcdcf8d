import dataclasses

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.io import savemat

from workbench import io
from workbench.dynamics import Robot, as_trajectory, scene
from workbench.flow import SAMPLES, InputError
from workbench.labs import arm, gyro

ARM = arm.two_link()


def table(**columns):
    """Each column is its values, or (values, units)."""
    pairs = {name: column if isinstance(column, tuple) else (column, "") for name, column in columns.items()}
    return xr.Dataset(
        {name: ("row", values, {"units": units} if units else {}) for name, (values, units) in pairs.items()}
    )


def log(time=([0, 1, 2], "s"), **columns):
    return table(time=time, **(columns or {"shoulder": ([0, 90, 180], "deg"), "elbow": ([1, 2, 3], "rad")}))


@pytest.mark.parametrize(
    "names",
    [
        ("shoulder", "elbow"),
        ("Shoulder angle", "Elbow angle"),
        ("q1", "q2"),
        ("pos_0", "pos_1"),
        ("encoder 9", "encoder 10"),
    ],
)
def test_columns_are_found_by_name(names):
    data = log(**{names[1]: ([1, 2, 3], "rad"), "vel1": ([7, 7, 7], "rad/s"), names[0]: ([0, 90, 180], "°")})
    assert_allclose(as_trajectory(data, ARM)["angle"], [[0, 1], [np.pi / 2, 2], [np.pi, 3]])


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (log(a=[1, 2, 3], b=[1, 2, 3]), {}, "setting 'angles'; the columns are: time, a, b"),
        (table(when=[1, 2], q1=[1, 2], q2=[1, 2]), {}, "setting 'time'; the columns are: when, q1, q2"),
        (log(q1=[1, 2, 3], q2=[1, 2, 3]), {}, "'q1' does not say its units.*'angle_units'"),
        (log(time=[0, 1, 2]), {}, "'time' does not say its units.*'time_units'"),
        (log(shoulder=([1, 2, 3], "V"), elbow=([1, 2, 3], "V")), {}, "unexpected units 'V'"),
        (log(), {"angles": ("shoulder",)}, "choose 2 columns"),
        (log(), {"angles": ("shoulder", "wrist")}, "no column 'wrist'"),
        (log(), {"offsets": (1, 2, 3)}, "has 2 joints"),
        (log(time=([5, 5, 5], "s")), {}, "two different times"),
        (log(time=["a", "b", "c"]), {}, "holds no times"),
        (log().isel(row=slice(0)), {}, "two different times"),
        (log(shoulder=(["a", "b", "c"], "rad"), elbow=([1, 2, 3], "rad")), {}, "'shoulder' holds no numbers"),
        (xr.Dataset(), {}, "no columns"),
    ],
)
def test_nothing_is_guessed(data, settings, message):
    with pytest.raises(InputError, match=message):
        as_trajectory(data, ARM, **settings)


def test_chosen_units_outrank_the_file_and_offsets_are_added():
    result = as_trajectory(log(), ARM, angle_units="deg", time_units="ms", offsets=(-90,))
    assert_allclose(result["time"], [0, 0.001, 0.002])
    assert_allclose(np.degrees(result["angle"]), [[-90, 1], [0, 2], [90, 3]], atol=1e-12)


@pytest.mark.parametrize(
    "time",
    [
        (1_700_000_000_000_000_001 + np.array([0, 1_000_000, 3_000_000]), "ns"),
        (1_700_000_000_000 + np.array([0.0, 1, 3]), "ms"),
        np.datetime64("2024-05-01T12:00") + np.array([0, 1, 3], "timedelta64[ms]"),
        ["2024-05-01T12:00:00.999Z", "2024-05-01T12:00:01Z", "2024-05-01T12:00:01.002Z"],
    ],
)
def test_epoch_timestamps_keep_their_precision(time):
    assert_allclose(as_trajectory(log(time), ARM)["time"], [0, 0.001, 0.003], rtol=1e-12)


@given(st.integers(0, 2**31))
def test_a_shuffled_wrapped_log_with_gaps_and_repeats_is_put_right(seed):
    rng = np.random.default_rng(seed)
    time = np.r_[0, np.cumsum(rng.uniform(0.005, 0.02, 199))]
    true = np.outer([9, -7], time)
    wrapped = np.array([true[0] % (2 * np.pi), (true[1] + np.pi) % (2 * np.pi) - np.pi])
    wrapped[rng.integers(2, size=20), rng.integers(1, 199, 20)] = np.nan
    rows = rng.permutation(np.r_[np.arange(200), rng.integers(200, size=30)])
    data = log(
        (np.r_[time[rows], np.nan], "s"),
        q1=(np.r_[wrapped[0, rows], 1], "rad"),
        q2=(np.r_[wrapped[1, rows], 1], "rad"),
    )
    result = as_trajectory(data, ARM)
    assert_allclose(result["time"], time)
    assert_allclose(result["angle"], true.T, atol=1e-9)


def test_a_matlab_matrix_gives_a_column_for_each_joint(tmp_path):
    angle = np.arange(10.0).reshape(5, 2) / 10
    savemat(path := tmp_path / "log.mat", {"t": np.arange(5.0), "q": angle})
    assert_allclose(
        as_trajectory(io.read_dataset(path), ARM, angle_units="rad", time_units="s")["angle"], angle
    )


def test_a_long_move_between_waypoints_is_no_wrap():
    data = log(q1=([-100, 100, 0], "deg"), q2=([0, 0, 0], "deg"))
    assert_allclose(np.degrees(as_trajectory(data, ARM)["angle"][:, 0]), [-100, 100, 0])


def test_a_sliding_joint_is_read_in_metres():
    robot = Robot("slider", (ARM.links[0], dataclasses.replace(ARM.links[1], prismatic=True)))
    data = log(shoulder=([0, 0, 0], "deg"), elbow=([0, 6000, 0], "mm"))
    assert_allclose(as_trajectory(data, robot)["angle"][:, 1], [0, 6, 0])


def test_a_dataset_in_degrees_with_a_gap_and_swapped_joints_is_converted():
    data = xr.Dataset(
        {"angle": (("joint", "time"), [[10, np.nan, 30], [1, 2, 3]], {"units": "deg"})},
        {"time": ("time", [0, 1, 2], {"units": "s"}), "joint": ["elbow", "shoulder"]},
    )
    with pytest.raises(InputError, match="reference: angle must be in rad"):
        arm.simulate_pd(ARM, data)
    assert_allclose(np.degrees(as_trajectory(data, ARM)["angle"]), [[1, 10], [2, 20], [3, 30]])


@pytest.mark.parametrize("suffix", [".nc", ".mat", ".csv"])
@pytest.mark.parametrize(
    ("robot", "simulate"),
    [(ARM, arm.simulate_pd), (gyro.gimbal(), gyro.simulate_corrector)],
    ids=["arm", "gimbal"],
)
def test_a_download_comes_back(robot, simulate, suffix, tmp_path):
    run = simulate(robot, duration=0.3)
    io.save(run, path := tmp_path / f"run{suffix}")
    back = as_trajectory(io.read_dataset(path), robot)
    assert set(back.variables) == set(run.variables)
    xr.testing.assert_allclose(back, run, atol=1e-12)
    assert all(back[name].attrs == run[name].attrs for name in run.data_vars)


@pytest.mark.parametrize(
    ("robot", "name"), [(ARM, "arm-log.csv"), (gyro.gimbal(), "gimbal-log.csv")], ids=["arm", "gimbal"]
)
def test_the_samples_load_with_default_settings(robot, name):
    path = SAMPLES / "trajectories" / name
    result = as_trajectory(io.read_dataset(path), robot)
    angles = np.hstack([result[name].values for name in result.data_vars])
    assert_allclose(
        np.c_[result["time"], np.degrees(angles)], np.loadtxt(path, delimiter=",", skiprows=1), atol=1e-9
    )
    assert path.stat().st_size < 100_000


@pytest.mark.parametrize("name", ["trajectory_00.csv", "trajectory_12.csv"])
def test_a_real_log_loads_hangs_down_and_can_be_followed(reference_data, name):
    path = reference_data / "arm-dfki-double-pendulum" / name
    data, angles = io.read_dataset(path), ("pos_meas1", "pos_meas2")
    with pytest.raises(InputError, match=r"setting 'angles'.*pos_meas1.*pos_filt1"):
        as_trajectory(data, ARM)
    result = as_trajectory(data, ARM, angles=angles, angle_units="rad", time_units="s", offsets=(-90,))
    assert_allclose(result["angle"], pd.read_csv(path)[list(angles)] - [np.pi / 2, 0], atol=1e-12)
    assert_allclose(scene(ARM, result)["pose"].values[0, -1] @ [*ARM.tip, 1], [0, 0, -2], atol=0.01)
    run = arm.simulate_pd(arm.two_link(torque_limit=1000), result, kp=5000, kd=100, period=1)
    assert run.status == "finished"
    assert (run["rms_error"] < 0.2 * result["angle"].std("time")).all()
