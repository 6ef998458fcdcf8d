"""A two-link arm under PD control."""

from workbench.labs.arm.pd import simulate_pd
from workbench.labs.arm.presets import two_link

__all__ = ["simulate_pd", "two_link"]
