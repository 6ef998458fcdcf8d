import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.optimize import fsolve
from scipy.signal import cont2discrete

from workbench.dynamics.chain import chain_of
from workbench.dynamics.newton_euler import gravity_torque, mass_matrix
from workbench.dynamics.trajectory import MOST_ROWS, trajectory_of
from workbench.flow import InputError
from workbench.labs import arm, gyro
from workbench.labs.arm import samples

ARM, GOAL = arm.two_link(), np.radians([60, -45])
angles = st.floats(-4, 4)


def closed_form(q, dq=(0, 0), payload=0):
    """D, C q̇ and G in the form of Ge, Hang and Woon, with our last lumped value."""
    m1, m2, m3, m4, m5 = np.array([1.66, 0.42, 0.63, 3.75, 0.63]) + payload
    d = np.array([[m1 + m2 + 2 * m3 * np.cos(q[1]), m2 + m3 * np.cos(q[1])], [m2 + m3 * np.cos(q[1]), m2]])
    c = m3 * np.sin(q[1]) * np.array([-dq[1] * (2 * dq[0] + dq[1]), dq[0] ** 2])
    return d, c, 9.8 * np.array([m4 * np.cos(q[0]) + m5 * np.cos(q[0] + q[1]), m5 * np.cos(q[0] + q[1])])


@given(angles, angles, st.floats(0, 50))
def test_the_preset_has_the_published_form(q1, q2, payload):
    chain = chain_of(arm.two_link(payload))
    d, _, g = closed_form((q1, q2), payload=payload)
    assert_allclose(mass_matrix(chain, (q1, q2)), d, atol=1e-11)
    assert_allclose(gravity_torque(chain, (q1, q2)), g, atol=1e-11)


def test_the_loop_agrees_with_scipy_on_the_closed_form():
    def rate(_, x, torque):
        d, c, g = closed_form(x[:2], x[2:], payload=0.5)
        return np.r_[x[2:], np.linalg.solve(d, torque - c - g - 2 * x[2:])]

    states = [np.zeros(4)]
    for _ in range(120):
        x = states[-1]
        torque = np.clip(100 * (GOAL - x[:2]) - 15 * x[2:] + closed_form(x[:2], payload=0.5)[2], -90, 90)
        states.append(solve_ivp(rate, (0, 0.01), x, args=(torque,), rtol=1e-11, atol=1e-12).y[:, -1])
    run = arm.simulate_pd(arm.two_link(0.5, friction=2, torque_limit=90), period=10, duration=1.2)
    assert_allclose(np.c_[run["angle"], run["speed"]][::10], states, atol=1e-7)
    assert run["saturation"][0] > 0


def test_a_free_swing_keeps_its_energy():
    run = arm.simulate_pd(ARM, kp=0, kd=0, gravity_compensation=False, duration=10)
    for q, dq in zip(run["angle"].values[::250], run["speed"].values[::250], strict=True):
        height = 9.8 * (3.75 * np.sin(q[0]) + 0.63 * np.sin(q.sum()))
        assert dq @ closed_form(q)[0] @ dq / 2 + height == pytest.approx(0, abs=1e-4)
    assert run["angle"][:, 0].min() < -2.5


def test_without_compensation_the_arm_sags_until_the_spring_bears_its_weight():
    resting = fsolve(lambda q: 100 * (GOAL - q) - closed_form(q)[2], GOAL)
    run = arm.simulate_pd(ARM, gravity_compensation=False, duration=15)
    assert_allclose(run["final_error"], np.abs(GOAL - resting), atol=1e-8)
    assert_allclose(run["settling_time"], 15)


def test_stability_ends_at_the_period_that_linear_theory_gives():
    hanging = [-np.pi / 2, 0]
    inverse, stiffness = np.linalg.inv(closed_form(hanging)[0]), 9.8 * np.array([[4.38, 0.63], [0.63, 0.63]])
    a, b = (
        np.block([[np.zeros((2, 2)), np.eye(2)], [-inverse @ stiffness, np.zeros((2, 2))]]),
        np.r_[np.zeros((2, 2)), inverse],
    )

    def stable(period):
        ad, bd, *_ = cont2discrete((a, b, np.eye(4), np.zeros((4, 2))), period / 1000)
        return np.abs(np.linalg.eigvals(ad - bd @ np.c_[100 * np.eye(2), 15 * np.eye(2)])).max() < 1

    last = max(filter(stable, range(1, 40)))
    nudged = trajectory_of(
        ARM, np.array([0, 0.1, 8]), {"angle": np.c_[np.add(hanging, 1e-4), hanging, hanging].tolist()}
    )
    calm, wild = (
        arm.simulate_pd(ARM, nudged, gravity_compensation=False, period=period) for period in (last, last + 1)
    )
    assert np.abs(calm["speed"][-500:]).max() < 1e-6
    assert np.abs(wild["speed"][-500:]).max() > 1


def test_metrics_describe_the_run():
    run = arm.simulate_pd(ARM)
    shoulder = run.sel(joint="shoulder")
    error = shoulder["angle"] - GOAL[0]
    assert run.status == "finished"
    assert shoulder["overshoot"] == pytest.approx(float(error.max()))
    assert shoulder["rms_error"] == pytest.approx(np.linalg.norm(error) / np.sqrt(4001))
    assert shoulder["peak_torque"] == pytest.approx(100 * GOAL[0] + 9.8 * 4.38)
    after = np.abs(error.sel(time=slice(float(shoulder["settling_time"]), None))) / GOAL[0]
    assert after[0] > 0.02 >= after[1:].max()


def test_an_unstable_loop_shakes_between_its_torque_limits():
    run = arm.simulate_pd(ARM, period=30)
    assert run.status == "finished"
    assert run["saturation"].sel(joint="elbow") > 10
    assert np.degrees(np.ptp(run["angle"].values[-500:, 1])) > 20


def test_with_stronger_motors_it_diverges_with_a_plain_status():
    run = arm.simulate_pd(arm.two_link(torque_limit=1000), period=30)
    assert "the motion diverged" in run.status
    assert run["time"][-1] < 1
    assert np.abs(run["speed"]).max() <= 100


def test_an_uneven_reference_is_followed_from_its_first_pose_to_its_end():
    time = 100 + np.r_[0, np.sort(np.random.default_rng(0).uniform(0, 3, 400)), 3]

    def wanted(t):
        return [0.5 + 0.3 * np.cos(t), -1 - 0.4 * np.cos(2 * t)]

    path = trajectory_of(ARM, time, {"angle": wanted(time - 100)})
    run = arm.simulate_pd(ARM, path.isel(joint=[1, 0]), kp=2000, kd=100, period=1)
    assert_allclose(run["time"][[0, -1]], [0, 3])
    assert_allclose(run["angle"][0], path["angle"][0])
    assert_allclose(run["reference"].T, wanted(run["time"].values), atol=1e-3)
    assert run["peak_error"].max() < 2e-3


def test_ten_minutes_are_thinned_but_measured_in_full():
    long, short = arm.simulate_pd(ARM, duration=600), arm.simulate_pd(ARM)
    assert long.sizes["time"] == MOST_ROWS
    assert long["time"][-1] == 600
    assert_allclose(long["angle"][:401], short["angle"][::10])
    assert_allclose(long["overshoot"], short["overshoot"], rtol=1e-12)


def test_what_cannot_run_is_refused():
    with pytest.raises(InputError, match="goals are for two joints"):
        arm.simulate_pd(gyro.gimbal())
    with pytest.raises(InputError, match="reference lasts 700 s"):
        arm.simulate_pd(ARM, trajectory_of(ARM, np.array([0, 700.0]), {"angle": np.zeros((2, 2))}))
    with pytest.raises(InputError, match="times must increase"):
        arm.simulate_pd(ARM, trajectory_of(ARM, np.array([1, 0.0]), {"angle": np.zeros((2, 2))}))


def test_the_sample_log_is_the_generators():
    made, kept = samples.log_text(), samples.PATH.read_text(encoding="utf-8")
    assert made.splitlines()[0] == kept.splitlines()[0]
    made, kept = (np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1) for text in (made, kept))
    assert_allclose(made, kept, rtol=0, atol=1.1e-4)  # the last printed digit may round either way
