import dataclasses
import logging
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import NamedTuple

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from workbench.dynamics import Robot
from workbench.dynamics.chain import chain_of
from workbench.dynamics.plant import Encoders, Mechanism, State
from workbench.dynamics.simulator import CHUNK, Loop, runge_kutta, simulate
from workbench.flow import InputError, progress
from workbench.flow.compiled import load_jax
from workbench.labs import arm, gyro


class Counter(NamedTuple):
    """Pushes the first joint with `size` times the number of its earlier updates."""

    size: float

    def start(self):
        return 0.0

    def update(self, memory, reading, reference, period, maths):
        return memory + 1, (self.size * memory, *[0.0] * (len(reading.angle) - 1))


def counting(robot, size, period=0.001):
    return Loop(Mechanism(chain_of(robot)), Encoders(), Counter(size), period)


REST = State((0.0, 0.0), (0.0, 0.0))


def test_runge_kutta_is_of_fourth_order():
    def error(steps):
        y, h = 1.0, 2 / steps
        for t in np.arange(steps) * h:
            y = runge_kutta(lambda y, t: y * np.cos(t), y, (t, t + h / 2, t + h), h)
        return abs(y - np.exp(np.sin(2)))

    assert np.log2(error(40) / error(80)) == pytest.approx(4, abs=0.1)


def test_a_free_chain_moves_as_in_mujoco_and_keeps_its_energy(random_robot, in_mujoco):
    first, second, third = random_robot(5, 3).links
    robot = Robot("mixed", (first, dataclasses.replace(second, prismatic=True), third))
    model, data = in_mujoco(robot)
    data.qpos, data.qvel = start = State((0.3, -0.2, 0.5), (1.0, 0.5, -2.0))
    run = simulate(counting(robot, 0.0), start, 1.5)
    mujoco.mj_step(model, data, nstep=1500)
    angle, speed = np.transpose(run.state, (0, 2, 1))
    assert_allclose(angle[-1], data.qpos, atol=1e-8)

    def energy(row):
        data.qpos, data.qvel = angle[row], speed[row]
        mujoco.mj_forward(model, data)
        mujoco.mj_energyPos(model, data)
        mujoco.mj_energyVel(model, data)
        return data.energy.sum()

    assert_allclose([energy(row) for row in range(0, 1501, 100)], energy(0), atol=1e-6)


def test_the_torque_is_held_for_a_period_even_across_chunks():
    run = simulate(counting(arm.two_link(friction=5), 0.001, period=0.007), REST, 2.5)
    assert len(run.time) == 2501 > 2 * CHUNK
    assert_allclose(run.torque[0], 0.001 * (np.arange(2501) // 7))


def test_the_motor_saturates():
    run = simulate(counting(arm.two_link(torque_limit=5), -1.0), REST, 0.02)
    assert_array_equal(run.torque[0], -np.minimum(np.arange(21), 5))


def test_an_overflow_within_one_step_leaves_no_nan():
    robot = arm.two_link()
    chain = chain_of(robot)
    unlimited = chain._replace(bodies=tuple(body._replace(effort_limit=np.inf) for body in chain.bodies))
    run = simulate(counting(robot, 1e300)._replace(plant=Mechanism(unlimited)), REST, 1)
    assert run.status.startswith("The run stopped at 0.002 s: the motion diverged")
    assert np.isfinite([*run.state, run.torque]).all()


@pytest.mark.parametrize(
    ("period", "duration", "message"),
    [(0.0015, 1, "multiple"), (0, 1, "multiple"), (0.001, 601, "up to 600 s")],
)
def test_limits_are_stated(period, duration, message):
    with pytest.raises(InputError, match=message):
        simulate(counting(arm.two_link(), 0.0, period), REST, duration)


def test_a_run_reports_progress_and_stops_on_request():
    updates = []
    impatient = SimpleNamespace(report=updates.append, stopping=lambda: len(updates) == 3)
    with progress.reporting_to(impatient), pytest.raises(progress.Stopped):
        arm.simulate_pd(arm.two_link(), duration=600)
    assert [(update.done, update.total) for update in updates] == [(0, 586), (1, 586), (2, 586)]


def test_threads_get_double_precision_and_the_global_flag_stays_off():
    here = arm.simulate_pd(arm.two_link())
    with ThreadPoolExecutor(2) as pool:
        assert all(run.identical(here) for run in pool.map(arm.simulate_pd, [arm.two_link()] * 4))
    assert here["final_error"].dtype == np.float64
    assert load_jax().numpy.ones(1).dtype == np.float32


def slider_ends(step):
    for name, argument in step.step.settings.items():
        for value in argument.setting.slider or (False, True):
            yield {name: value}


@pytest.mark.parametrize(
    ("build", "run"), [(arm.two_link, arm.simulate_pd), (gyro.gimbal, gyro.simulate_corrector)]
)
def test_no_slider_recompiles_or_gives_nan(build, run, caplog):
    jax = load_jax()
    saved = run(build(), duration=1)
    run(build(), saved)
    with jax.log_compiles(), caplog.at_level(logging.WARNING):
        results = [run(build(**setting)) for setting in slider_ends(build)]
        results += [run(build(), **setting) for setting in slider_ends(run)]
        results += [run(build(), saved.isel(time=slice(0, 500, 3)))]
        assert "Compiling" not in caplog.text
        jax.jit(lambda x: x + 1)(1.0)
        assert "Compiling" in caplog.text, "the log would not have shown it"
    for result in results:
        assert all(np.isfinite(variable.values).all() for variable in result.data_vars.values())
        assert all({"units", "long_name"} <= set(variable.attrs) for variable in result.data_vars.values())
        assert all(type(variable.data) is np.ndarray for variable in result.data_vars.values())
