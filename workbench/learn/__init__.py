"""Keras networks described as data, the loop that trains them, and honest splits."""

from workbench.learn.history import history
from workbench.learn.layers import build_network
from workbench.learn.model import Model
from workbench.learn.targets import Target

__all__ = ["Model", "Target", "build_network", "history"]
