"""Rigid-body chains, the sampled-data simulator that drives them, and their trajectories."""

from workbench.dynamics.animation import scene
from workbench.dynamics.logs import as_trajectory
from workbench.dynamics.robot import Link, Robot, RobotKind
from workbench.dynamics.trajectory import Trajectory

__all__ = ["Link", "Robot", "RobotKind", "Trajectory", "as_trajectory", "scene"]
