"""Statistics that any lab can use."""

from workbench.stats.correlation import Correlation, correlate
from workbench.stats.scores import class_scores, confusion, number_scores

__all__ = ["Correlation", "class_scores", "confusion", "correlate", "number_scores"]
