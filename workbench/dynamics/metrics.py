"""Figures of merit for a run, as variables ready for a dataset. Arrays are over (joint, time)."""

from typing import Any

import numpy as np

from workbench.dynamics.robot import Robot

SETTLING_BAND = 0.02  # of the step
NARROWEST_BAND = np.radians(0.1)  # a joint that is told to stay put has no step to take 2% of

METRICS = {
    "rms_error": {"units": "rad", "long_name": "RMS error"},
    "peak_error": {"units": "rad", "long_name": "Peak error"},
    "final_error": {"units": "rad", "long_name": "Final error"},
    "rms_torque": {"units": "N m", "long_name": "RMS torque"},
    "peak_torque": {"units": "N m", "long_name": "Peak torque"},
    "saturation": {"units": "%", "long_name": "Time at the torque limit"},
    "overshoot": {"units": "rad", "long_name": "Overshoot"},
    "settling_time": {"units": "s", "long_name": "Settling time"},
}


def labelled(**figures: Any) -> dict[str, Any]:
    """Each figure is one number, or one for each joint."""
    return {name: (("joint",) * np.ndim(value), value, METRICS[name]) for name, value in figures.items()}


def rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(np.square(values), axis=-1))


def error_metrics(error: np.ndarray) -> dict[str, Any]:
    """Metrics of an error for each joint, or of a single error over time."""
    size = np.abs(error)
    return labelled(rms_error=rms(size), peak_error=size.max(axis=-1), final_error=size[..., -1].copy())


def effort_metrics(robot: Robot, torque: np.ndarray) -> dict[str, Any]:
    size, limits = np.abs(torque), np.array([[link.effort_limit] for link in robot.links])
    saturation = 100 * (size >= limits).mean(axis=-1)
    return labelled(rms_torque=rms(size), peak_torque=size.max(axis=-1), saturation=saturation)


def step_metrics(time: np.ndarray, error: np.ndarray) -> dict[str, Any]:
    """Overshoot and settling after a step. A joint that never settles gets the length of the run."""
    step = error[:, :1]
    beyond = np.maximum(-np.sign(step) * error, 0)
    outside = np.abs(error) > np.maximum(SETTLING_BAND * np.abs(step), NARROWEST_BAND)
    return labelled(overshoot=beyond.max(axis=-1), settling_time=(outside * time).max(axis=-1))
