"""Make the arm's synthetic log: `python -m workbench.labs.arm.samples`."""

import numpy as np

from workbench.dynamics.sample_log import measured_csv
from workbench.dynamics.trajectory import trajectory_of
from workbench.flow import SAMPLES
from workbench.labs.arm import simulate_pd, two_link

PATH = SAMPLES / "trajectories" / "arm-log.csv"


def log_text(seed: int = 0) -> str:
    """An arm with a 1 kg payload and some friction draws a figure of eight with its tip."""
    robot, time = two_link(payload=1, friction=1), np.linspace(0, 6, 601)
    phase = 2 * np.pi * time / 6 - np.sin(2 * np.pi * time / 6)  # once round, from rest to rest
    x, z = 1.25 + 0.3 * np.sin(2 * phase), 0.5 + 0.6 * np.sin(phase)
    elbow = -np.arccos((x**2 + z**2) / 2 - 1)  # the law of cosines, for two links of 1 m
    path = trajectory_of(robot, time, {"angle": [np.arctan2(z, x) - elbow / 2, elbow]})
    return measured_csv(simulate_pd(robot, path, kp=400, kd=40), ("angle",), seed)


if __name__ == "__main__":
    PATH.write_text(log_text(), encoding="utf-8", newline="\n")
