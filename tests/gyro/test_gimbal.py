import dataclasses
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import cos, sin
from numpy.testing import assert_allclose
from scipy.signal import cont2discrete
from scipy.spatial.transform import Rotation

from workbench.dynamics import scene
from workbench.dynamics.chain import chain_of
from workbench.dynamics.newton_euler import mass_matrix
from workbench.dynamics.trajectory import trajectory_of
from workbench.flow import InputError
from workbench.labs import arm, gyro
from workbench.labs.gyro import samples
from workbench.labs.gyro.rocking import rocking

GIMBAL, SMOOTH = gyro.gimbal(), gyro.gimbal(dry_friction=0, viscous_friction=0)
angles = st.floats(-4, 4)


@given(angles, angles, angles, st.integers(0, 2**31))
def test_the_mass_matrix_has_its_closed_form(a1, a2, a3, seed):
    (_, jye, _), (jxi, jyi, jzi), (jxp, jyp, jzp) = moments = np.random.default_rng(seed).uniform(
        1, 2, (3, 3)
    )
    links = [
        dataclasses.replace(link, inertia=np.diag(j)) for link, j in zip(GIMBAL.links, moments, strict=True)
    ]
    m11 = (
        jye
        + jyi * cos(a2) ** 2
        + (jzi + jzp) * sin(a2) ** 2
        + cos(a2) ** 2 * (jyp * cos(a3) ** 2 + jxp * sin(a3) ** 2)
    )
    m22 = jxi + jxp * cos(a3) ** 2 + jyp * sin(a3) ** 2
    m12, m13 = (jxp - jyp) / 2 * cos(a2) * sin(2 * a3), -jzp * sin(a2)
    ours = mass_matrix(chain_of(dataclasses.replace(GIMBAL, links=links)), (a1, a2, a3))
    assert_allclose(np.array(ours, dtype=float), [[m11, m12, m13], [m12, m22, 0], [m13, 0, jzp]], atol=1e-12)


def test_the_rocking_starts_from_rest_and_its_derivatives_are_right():
    time = np.arange(30001) * 1e-4
    angle, speed, acceleration = np.array(rocking(0.3, 1.0)(time))
    assert not np.any([angle[:, 0], speed[:, 0]])
    assert_allclose(angle[0, 20000:], 0.3 * sin(2 * np.pi * time[20000:]), atol=1e-12)
    assert_allclose(np.gradient(angle, time, axis=1, edge_order=2), speed, atol=1e-5)
    assert_allclose(np.gradient(speed, time, axis=1, edge_order=2), acceleration, atol=1e-4)


def test_small_signals_follow_the_linearised_sampled_loop():
    """About each axis, J θ̈ = τ − b (θ̇ − base rate), where the base rate is a further, known input."""
    viscous, gain, lead, integral, period = 0.05, 4, 0.06, 2, 20
    run = gyro.simulate_corrector(
        gyro.gimbal(0, viscous), base_amplitude=1e-3, gyro_noise=0, period=period, duration=3
    )
    base_rate = np.diff(run["base_angle"].values, axis=0) / 0.001
    for axis, inertia in enumerate([0.002 + 0.006, 0.003 + 0.004 + 0.008, 0.01]):
        system = np.array([[0, 1], [0, -viscous / inertia]]), np.array([[0, 0], [1, viscous]]) / inertia
        a, b, *_ = cont2discrete((*system, np.eye(2), np.zeros((2, 2))), 0.001)
        x, total, expected = np.zeros(2), 0, [0]
        for step, rate in enumerate(base_rate[:, axis]):
            if step % period == 0:
                torque = -gain * (x[0] + lead * x[1] + integral * total)
                total += x[0] * period / 1000
            x = a @ x + b @ [torque, rate]
            expected.append(x[0])
        assert_allclose(run["platform_angle"][:, axis], expected, atol=1e-3 * np.abs(expected).max())


def test_without_friction_or_torque_the_platform_cannot_be_spun_about_its_own_axis():
    """A moving-base check: a symmetric platform keeps its zero spin however the base tumbles."""
    round_plate = dataclasses.replace(SMOOTH.links[2], inertia=np.diag([0.006, 0.006, 0.01]))
    robot = dataclasses.replace(SMOOTH, links=(*SMOOTH.links[:2], round_plate))
    run = gyro.simulate_corrector(robot, gain=0, base_amplitude=30, duration=2)
    turns = Rotation.from_matrix(scene(robot, run, frames=2001)["pose"].values[:, -1, :, :3])
    rate = (turns[:-1].inv() * turns[1:]).as_rotvec() / 0.001
    assert np.abs(rate[:, 2]).max() < 1e-6
    assert np.abs(rate[:, :2]).max() > 0.01


def test_friction_drags_the_platform_along_until_the_corrector_is_on():
    dragged, held = gyro.simulate_corrector(GIMBAL, gain=0), gyro.simulate_corrector(GIMBAL)
    assert np.degrees(np.abs(dragged["platform_angle"] - dragged["base_angle"]).max()) < 2
    assert held.status == "finished"
    assert held["rms_error"] < dragged["rms_error"] / 30


def test_the_error_is_the_angle_of_the_platform_from_level():
    run = gyro.simulate_corrector(GIMBAL, gain=0.2, base_amplitude=40, duration=2)
    platform = Rotation.from_euler("YXZ", run["base_angle"].values[:, [1, 0, 2]]) * Rotation.from_euler(
        "YXZ", run["angle"].values
    )
    assert_allclose(run["platform_angle"], platform.as_euler("YXZ")[:, [1, 0, 2]], atol=1e-12)
    assert run["peak_error"] == pytest.approx(platform.magnitude().max())
    ideal = Rotation.from_euler("YXZ", run["base_angle"].values[:, [1, 0, 2]]).inv()
    assert_allclose(run["reference"], ideal.as_euler("YXZ"), atol=1e-12)


def test_gyro_noise_makes_the_platform_drift_as_a_random_walk():
    """White noise of one-sided density N integrates to a variance of N² t / 2. Ten minutes also work."""
    run = gyro.simulate_corrector(SMOOTH, base_amplitude=0, gyro_noise=0.1, duration=600)
    moves = np.degrees(np.diff(run["platform_angle"].values[::200], axis=0))
    assert run["time"][-1] == 600
    assert moves.std() == pytest.approx(0.1 * np.sqrt(2 / 2), rel=0.08)


def test_the_seed_alone_decides_the_noise():
    first, again, other = (gyro.simulate_corrector(GIMBAL, duration=0.1, seed=seed) for seed in (1, 1, 2))
    assert first.identical(again)
    assert not first["torque"].equals(other["torque"])


def test_the_run_ends_near_gimbal_lock():
    run = gyro.simulate_corrector(GIMBAL, base_amplitude=90)
    assert "gimbal lock" in run.status
    assert 79.5 < np.degrees(np.abs(run["angle"].sel(joint="inner")).max()) <= 80


def test_a_reference_that_starts_in_lock_gives_one_row():
    run = gyro.simulate_corrector(
        GIMBAL, trajectory_of(GIMBAL, np.arange(2.0), {"angle": np.radians([[0, 0], [90, 90], [0, 0]])})
    )
    assert run.status.startswith("The run stopped at 0.000 s")
    assert run.sizes["time"] == 1
    assert all(np.isfinite(variable).all() for variable in run.data_vars.values())


def test_a_saved_run_is_followed_on_its_own_base():
    saved = gyro.simulate_corrector(GIMBAL, gain=0, base_amplitude=25, duration=3).isel(time=slice(500, None))
    run = gyro.simulate_corrector(GIMBAL, saved, gain=40, base_amplitude=0)
    assert_allclose(run["base_angle"], saved["base_angle"], atol=1e-6)
    assert_allclose(run["target_angle"], saved["platform_angle"], atol=1e-4)
    assert_allclose(run["reference"], saved["angle"], atol=1e-4)
    assert_allclose(run["angle"], saved["angle"], atol=np.radians(0.2))


@pytest.mark.parametrize("inner", [20, 160])
def test_a_reference_without_a_base_is_pointed_at_while_the_base_rocks(inner):
    ends = np.radians([[200, 230], [inner, inner - 10], [0, 400]])
    run = gyro.simulate_corrector(GIMBAL, trajectory_of(GIMBAL, np.array([0, 4.0]), {"angle": ends}), gain=20)
    platform = Rotation.from_euler("YXZ", run["platform_angle"].values[-1, [1, 0, 2]])
    assert np.degrees((platform.inv() * Rotation.from_euler("YXZ", ends[:, 1])).magnitude()) < 0.2
    assert np.degrees(run["base_angle"].max()) > 14
    assert_allclose(run["angle"][500:], run["reference"][500:], atol=np.radians(0.5))


def test_only_a_gimbal_is_accepted():
    with pytest.raises(InputError, match="needs a gimbal"):
        gyro.simulate_corrector(arm.two_link())


def test_the_sample_log_is_the_generators():
    made, kept = samples.log_text(), samples.PATH.read_text(encoding="utf-8")
    assert made.splitlines()[0] == kept.splitlines()[0]
    made, kept = (np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1) for text in (made, kept))
    assert_allclose(made, kept, rtol=0, atol=1.1e-4)  # the last printed digit may round either way
