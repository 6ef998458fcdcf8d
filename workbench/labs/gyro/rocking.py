"""The motion of the base."""

import numpy as np

from workbench.dynamics.attitude import Sample
from workbench.dynamics.paths import Path

# About x, y and z. They differ so that the base tumbles, and does not swing about one fixed axis.
AMPLITUDES = np.array([[1.0], [0.8], [0.6]])
FREQUENCIES = np.array([[1.0], [0.7], [0.45]])

# A base that was already moving at time zero would have thrown the platform into a spin.
FADE_IN = 0.3  # s


def rocking(amplitude: float, frequency: float) -> Path:
    """Sines about all three axes, fading in from rest. `amplitude` (rad) and `frequency` (Hz) are for x."""
    size, omega = amplitude * AMPLITUDES, 2 * np.pi * frequency * FREQUENCIES

    def at(time: np.ndarray) -> Sample:
        # The angle is w s, with w = 1 − exp(−(t / fade)²) and s = A sin ωt.
        u = np.minimum(time / FADE_IN, 10)  # exp(−100) is as good as zero, and underflow is slow
        bell = np.exp(-(u**2))
        w, dw, ddw = 1 - bell, 2 * u * bell / FADE_IN, (2 - 4 * u**2) * bell / FADE_IN**2
        s, ds = size * np.sin(omega * time), size * omega * np.cos(omega * time)
        return Sample(tuple(w * s), tuple(dw * s + w * ds), tuple((ddw - w * omega**2) * s + 2 * dw * ds))

    return at
