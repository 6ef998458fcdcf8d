import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from workbench.dynamics import scene
from workbench.dynamics.attitude import angles_of, orientation
from workbench.dynamics.trajectory import trajectory_of
from workbench.flow import InputError
from workbench.labs import arm, gyro


@given(st.integers(0, 2**31), st.integers(1, 5))
def test_poses_agree_with_mujoco(random_robot, in_mujoco, turning_joints, seed, joints):
    robot = random_robot(seed, joints)
    ends = np.random.default_rng(seed).normal(size=(3 + joints, 2))
    trajectory = trajectory_of(
        robot, np.array([1.0, 3.0]), {"angle": ends[3:], "base_angle": ends[[1, 0, 2]]}
    )
    pose = scene(robot, trajectory, frames=5)["pose"].sel(time=2).values
    model, data = in_mujoco(robot, turning_joints)
    data.qpos = ends.mean(axis=1)
    mujoco.mj_kinematics(model, data)
    assert_allclose(pose[..., :3], data.xmat[1:].reshape(-1, 3, 3), atol=1e-12)
    assert_allclose(pose[..., 3], data.xpos[1:], atol=1e-12)


def test_a_positive_angle_raises_the_arm():
    robot = arm.two_link()
    trajectory = trajectory_of(robot, np.zeros(1), {"angle": np.radians([[90], [-90]])})
    pose = scene(robot, trajectory)["pose"].values
    assert pose.shape == (1, 3, 3, 4)
    assert_allclose(pose[0, -1] @ [*robot.tip, 1], [1, 0, 1], atol=1e-12)


def test_attitude_angles_are_scipys_and_stay_continuous():
    x, y, z = angles = np.outer([1.2, -5, 9], np.linspace(0, 1, 50))
    rotation = orientation(angles, np)
    assert_allclose(
        np.moveaxis(rotation, 2, 0), Rotation.from_euler("YXZ", np.c_[y, x, z]).as_matrix(), atol=1e-12
    )
    assert_allclose(angles_of(rotation), angles, atol=1e-12)


def test_another_robots_trajectory_is_refused():
    trajectory = trajectory_of(arm.two_link(), np.zeros(1), {"angle": np.zeros((2, 1))})
    with pytest.raises(InputError, match=r"2 joints \(shoulder, elbow\), but the gimbal has 3"):
        scene(gyro.gimbal(), trajectory)
