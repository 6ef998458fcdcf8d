"""Statistics that any lab can use."""

from workbench.stats.correlation import Correlation, correlate

__all__ = ["Correlation", "correlate"]
