"""A three-axis gimbal that holds its platform still while the base rocks."""

from workbench.labs.gyro.corrector import simulate_corrector
from workbench.labs.gyro.presets import gimbal

__all__ = ["gimbal", "simulate_corrector"]
