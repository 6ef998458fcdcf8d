"""Make the gimbal's synthetic log: `python -m workbench.labs.gyro.samples`."""

import numpy as np

from workbench.dynamics.sample_log import measured_csv
from workbench.dynamics.trajectory import trajectory_of
from workbench.flow import SAMPLES
from workbench.labs.gyro import gimbal, simulate_corrector

PATH = SAMPLES / "trajectories" / "gimbal-log.csv"


def log_text(seed: int = 0) -> str:
    """The platform pans 45° and back, and tilts a little, while its base rocks."""
    robot, time = gimbal(), np.linspace(0, 6, 601)
    there_and_back = np.sin(np.pi * time / 6) ** 2
    path = trajectory_of(robot, time, {"angle": np.outer(np.radians([10, 0, 45]), there_and_back)})
    run = simulate_corrector(robot, path, base_amplitude=12, base_frequency=0.55, seed=seed)
    return measured_csv(run, ("angle", "base_angle"), seed)


if __name__ == "__main__":
    PATH.write_text(log_text(), encoding="utf-8", newline="\n")
