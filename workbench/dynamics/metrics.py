"""Figures of merit for a run, as variables ready for a dataset. Arrays are over (joint, time)."""

from typing import Any

import numpy as np

from workbench.dynamics.robot import Robot

SETTLING_BAND = 0.02  # of the step
NARROWEST_BAND = np.radians(0.1)  # a joint that is told to stay put has no step to take 2% of


def metric(values: Any, units: str, long_name: str) -> tuple[Any, ...]:
    return ("joint",) * np.ndim(values), values, {"units": units, "long_name": long_name}


def rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(np.square(values), axis=-1))


def error_metrics(error: np.ndarray) -> dict[str, Any]:
    """Metrics of an error for each joint, or of a single error over time."""
    return {
        "rms_error": metric(rms(error), "rad", "RMS error"),
        "peak_error": metric(np.abs(error).max(axis=-1), "rad", "Peak error"),
        "final_error": metric(np.abs(error[..., -1]), "rad", "Final error"),
    }


def effort_metrics(robot: Robot, torque: np.ndarray) -> dict[str, Any]:
    size, limits = np.abs(torque), np.array([[link.effort_limit] for link in robot.links])
    return {
        "rms_torque": metric(rms(torque), "N m", "RMS torque"),
        "peak_torque": metric(size.max(axis=-1), "N m", "Peak torque"),
        "saturation": metric(100 * (size >= limits).mean(axis=-1), "%", "Time at the torque limit"),
    }


def step_metrics(time: np.ndarray, error: np.ndarray) -> dict[str, Any]:
    """Overshoot and settling after a step. A joint that never settles gets the length of the run."""
    step = error[:, :1]
    beyond = np.maximum(-np.sign(step) * error, 0).max(axis=-1)
    outside = np.abs(error) > np.maximum(SETTLING_BAND * np.abs(step), NARROWEST_BAND)
    return {
        "overshoot": metric(beyond, "rad", "Overshoot"),
        "settling_time": metric((outside * time).max(axis=-1), "s", "Last time outside 2% of the step"),
    }
