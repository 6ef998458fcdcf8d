import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from workbench.dynamics import Link, Robot


def _random_robot(seed, joints):
    """Skew links mixed with ones along the axes, so that folded and general terms are both tried."""
    rng = np.random.default_rng(seed)
    links = []
    for index in range(joints):
        skew = rng.random() < 0.5
        axis = rng.normal(size=3) if skew else np.eye(3)[rng.integers(3)] * rng.choice([-1, 1])
        principal, turn = Rotation.random(2, rng=rng).as_matrix() if skew else (np.eye(3), np.eye(3))
        links.append(
            Link(
                f"j{index}",
                axis / np.linalg.norm(axis),
                rng.uniform(0.5, 3),
                principal @ np.diag(rng.uniform(0.1, 0.2, 3)) @ principal.T,
                centre=rng.normal(0, 0.2, 3) * rng.integers(2, size=3),
                origin=rng.normal(0, 0.4, 3) * rng.integers(2, size=3),
                rotation=turn,
                prismatic=bool(rng.random() < 0.3),
            )
        )
    return Robot("random", links, gravity=rng.normal(0, 5, 3))


def _text(numbers):
    return " ".join(map(repr, np.ravel(numbers).tolist()))


def _in_mujoco(robot, base_joints=""):
    """Body 1 is the base, which `base_joints` may set free."""
    bodies = ""
    for link in reversed(robot.links):
        moments, axes = np.linalg.eigh(link.inertia)
        frames = Rotation.from_matrix([link.rotation, axes * np.linalg.det(axes)]).as_quat(scalar_first=True)
        bodies = f"""<body pos="{_text(link.origin)}" quat="{_text(frames[0])}">
            <joint type="{"slide" if link.prismatic else "hinge"}" axis="{_text(link.axis)}"/>
            <inertial pos="{_text(link.centre)}" mass="{link.mass!r}" quat="{_text(frames[1])}"
                diaginertia="{_text(moments)}"/>{bodies}</body>"""
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco><option gravity="{_text(robot.gravity)}" timestep="0.001" integrator="RK4"/><worldbody>
        <body>{base_joints}<inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>{bodies}</body>
        </worldbody></mujoco>"""
    )
    return model, mujoco.MjData(model)


@pytest.fixture(scope="session")
def random_robot():
    return _random_robot


@pytest.fixture(scope="session")
def in_mujoco():
    return _in_mujoco


@pytest.fixture(scope="session")
def turning_joints():
    return '<joint axis="0 1 0"/><joint axis="1 0 0"/><joint axis="0 0 1"/>'
