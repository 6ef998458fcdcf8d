"""The simulation steps, whole, beside MuJoCo and a SciPy loop on the same arm."""

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
from scipy.integrate import solve_ivp

from benchmarks.measure import Row, median_seconds
from workbench.dynamics import scene
from workbench.labs import arm, gyro

SECONDS, KP, KD = 10, 100.0, 15.0
GOAL = np.radians([60, -45])

# The PD law runs inside MuJoCo, as position actuators, so its rollout never returns to Python.
MUJOCO_ARM = f"""<mujoco><option gravity="0 0 -9.8" timestep="0.001" integrator="RK4"/><worldbody>
<body><joint name="a" axis="0 -1 0"/><inertial pos="0.22 0 0" mass="12.5" diaginertia="1e-6 0.055 0.055"/>
<body pos="1 0 0"><joint name="b" axis="0 -1 0"/>
<inertial pos="0.63 0 0" mass="1" diaginertia="1e-6 0.0231 0.0231"/></body></body></worldbody>
<actuator><position joint="a" kp="{KP}" kv="{KD}"/><position joint="b" kp="{KP}" kv="{KD}"/></actuator>
</mujoco>"""

FIRST_RUN = """
import time
from workbench.flow.compiled import load_jax
from workbench.labs import arm, gyro
load_jax()
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""


def _ours(seconds: float) -> np.ndarray:
    run = arm.simulate_pd(
        arm.two_link(), kp=KP, kd=KD, gravity_compensation=False, period=1, duration=seconds
    )
    return run["angle"].values[-1]


def _closed_form(_: float, x: np.ndarray, torque: np.ndarray) -> list[float]:
    q1, q2, w1, w2 = x
    d11, d12, d22 = 2.08 + 1.26 * math.cos(q2), 0.42 + 0.63 * math.cos(q2), 0.42
    h, weight = 0.63 * math.sin(q2), 9.8 * 0.63 * math.cos(q1 + q2)
    a = torque[0] + h * w2 * (2 * w1 + w2) - 9.8 * 3.75 * math.cos(q1) - weight
    b = torque[1] - h * w1**2 - weight
    determinant = d11 * d22 - d12**2
    return [w1, w2, (d22 * a - d12 * b) / determinant, (d11 * b - d12 * a) / determinant]


def _scipy(seconds: float) -> np.ndarray:
    x = np.zeros(4)
    for _ in range(round(seconds * 1000)):
        torque = KP * (GOAL - x[:2]) - KD * x[2:]
        x = solve_ivp(_closed_form, (0, 0.001), x, args=(torque,), first_step=0.001).y[:, -1]
    return x[:2]


def _peers() -> Iterator[Row]:
    import mujoco
    from mujoco import rollout

    model = mujoco.MjModel.from_xml_string(MUJOCO_ARM)
    data, goals = mujoco.MjData(model), np.tile(GOAL, (SECONDS * 1000, 1))

    def rolled() -> np.ndarray:
        return rollout.rollout(model, data, np.zeros(5), goals)[0][0, -1, 1:3]

    ours = median_seconds(lambda: _ours(SECONDS), repeats=15)
    yield Row(f"arm, {SECONDS} s at 1 kHz, whole step", f"{ours * 1e3:.1f} ms")
    for name, work, repeats in (
        ("MuJoCo's rollout", rolled, 7),
        ("a SciPy loop", lambda: _scipy(SECONDS), 1),
    ):
        np.testing.assert_allclose(work(), _ours(SECONDS), atol=1e-6, err_msg="not the same motion")
        theirs = median_seconds(work, repeats)
        yield Row(
            f"the same on {name}",
            f"{theirs * 1e3:.0f} ms, {theirs / ours:.1f}× ours",
            "slower than ours",
            theirs > ours,
        )


def _first_runs(call: str) -> list[float]:
    """Seconds in a new process: with an empty disk cache, and then with the one that it left."""
    with tempfile.TemporaryDirectory() as cache:
        command, env = (
            [sys.executable, "-c", FIRST_RUN.format(call=call)],
            os.environ | {"NEUROSERVO_CACHE": cache},
        )
        return [float(subprocess.check_output(command, env=env)) for _ in range(2)]


def run() -> Iterator[Row]:
    calls = {"arm": "arm.simulate_pd(arm.two_link())", "gimbal": "gyro.simulate_corrector(gyro.gimbal())"}
    for name, call in calls.items():
        cold, cached = _first_runs(call)
        yield Row(f"{name}, first run", f"{cold:.2f} s; {cached:.2f} s from the disk cache")
    two_link, gimbal = arm.two_link(), gyro.gimbal()
    held = gyro.simulate_corrector(gimbal)
    for what, work in {
        "arm, default run": lambda: arm.simulate_pd(two_link),
        "gimbal, default run": lambda: gyro.simulate_corrector(gimbal),
        f"gimbal, {SECONDS} s at 1 kHz": lambda: gyro.simulate_corrector(gimbal, period=1, duration=SECONDS),
        "gimbal, 600 frames to animate": lambda: scene(gimbal, held),
    }.items():
        yield Row(what, f"{median_seconds(work, repeats=15) * 1e3:.1f} ms")
    yield from _peers()
