"""The motion of the base."""

import numpy as np

from workbench.dynamics.attitude import Sample
from workbench.dynamics.paths import Path

# About x, y and z. They differ so that the base tumbles, and does not swing about one fixed axis.
AMPLITUDES = np.array([[1.0], [0.8], [0.6]])
FREQUENCIES = np.array([[1.0], [0.7], [0.45]])


def rocking(amplitude: float, frequency: float) -> Path:
    """Sines about all three axes. `amplitude` (rad) and `frequency` (Hz) are those about x."""
    size, omega = amplitude * AMPLITUDES, 2 * np.pi * frequency * FREQUENCIES

    def at(time: np.ndarray) -> Sample:
        angle = size * np.sin(omega * time)
        return Sample(tuple(angle), tuple(size * omega * np.cos(omega * time)), tuple(-(omega**2) * angle))

    return at
