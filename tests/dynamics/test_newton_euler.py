import dataclasses
import pickle
import subprocess
import sys

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from workbench.dynamics import Link, Robot
from workbench.dynamics.algebra import ONE, ZERO, Y, rotation_about
from workbench.dynamics.attitude import Sample, turning_base
from workbench.dynamics.chain import chain_of
from workbench.dynamics.newton_euler import Wrench, forward_dynamics, friction, inverse_dynamics
from workbench.dynamics.robot import diagonal
from workbench.flow import InputError

seeds, sizes = st.integers(0, 2**31), st.integers(1, 6)
BALL = Link("a", (0, 0, 1), 1, diagonal(1, 1, 1))


@given(seeds, sizes)
def test_forward_dynamics_with_external_loads_agrees_with_mujoco(random_robot, in_mujoco, seed, joints):
    robot, rng = random_robot(seed, joints), np.random.default_rng(seed)
    model, data = in_mujoco(robot)
    data.qpos, data.qvel, data.qfrc_applied = state = rng.normal(0, 2, (3, joints))
    loads = rng.normal(size=(joints, 2, 3))
    mujoco.mj_forward(model, data)
    for body, (force, moment) in enumerate(loads, start=2):
        # MuJoCo wants them along the world's axes, at the centre of mass.
        turn = data.xmat[body].reshape(3, 3)
        data.xfrc_applied[body] = *turn @ force, *turn @ (moment - np.cross(model.body_ipos[body], force))
    mujoco.mj_forward(model, data)
    ours = forward_dynamics(chain_of(robot), *state, external=[Wrench(*load) for load in loads])
    assert_allclose(ours, data.qacc, atol=1e-9)


@given(seeds, sizes)
def test_a_moving_base_is_like_six_more_joints(random_robot, in_mujoco, turning_joints, seed, joints):
    robot = random_robot(seed, joints)
    sliding = "".join(f'<joint type="slide" axis="{axis}"/>' for axis in ("1 0 0", "0 1 0", "0 0 1"))
    model, data = in_mujoco(robot, sliding + turning_joints)
    data.qpos, data.qvel, data.qacc = state = np.random.default_rng(seed).normal(0, 2, (3, 6 + joints))
    mujoco.mj_inverse(model, data)
    base = turning_base(Sample(*state[:, [4, 3, 5]]), np)
    shaken = base.motion._replace(acceleration=np.transpose(base.rotation) @ state[2, :3])
    ours = inverse_dynamics(chain_of(robot), *state[:, 6:], base=base._replace(motion=shaken))
    assert_allclose(ours, data.qfrc_inverse[6:], atol=1e-9)


def test_friction_is_viscous_plus_dry():
    chain = chain_of(Robot("r", [dataclasses.replace(BALL, viscous_friction=0.5, dry_friction=2)]))
    assert_allclose(
        friction(chain, (np.array([-4, 0, 0.01]),), np)[0], [-4, 0, 0.005 + 2 * 0.761594], atol=1e-5
    )


def test_structural_zeros_never_become_arithmetic():
    angle = np.array([0.3, 0.4])
    rotation = rotation_about(Y, angle, np)
    assert rotation[1] == (ZERO, ONE, ZERO)
    assert_allclose(rotation[0][2], np.sin(angle))
    assert angle * ZERO is ZERO
    assert angle * ONE + ZERO is angle


def test_equal_robots_print_and_hash_alike():
    listed = Robot("r", [Link("a", np.array([-0.0, 0, 1]), np.float64(1), np.eye(3))])
    robot = Robot("r", (BALL,))
    assert repr(listed) == repr(robot) == repr(pickle.loads(pickle.dumps(robot)))
    assert hash(listed) == hash(robot)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mass": -1}, "mass of a"),
        ({"axis": (0, 0, 2)}, "length 1"),
        ({"inertia": (1, 1, 1)}, "inertia of a"),
        ({"centre": (np.nan, 0, 0)}, "centre of a"),
    ],
)
def test_an_impossible_link_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        dataclasses.replace(BALL, **change)


def test_joints_need_different_names():
    with pytest.raises(InputError, match="different names"):
        Robot("r", (BALL, BALL))


def test_importing_the_labs_leaves_jax_alone():
    code = "import sys, workbench.labs.arm, workbench.labs.gyro; print('jax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
