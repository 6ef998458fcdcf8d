"""Reading a surface: moments of photographs, and standard roughness from measured heights."""

from workbench.labs.surface.form import level
from workbench.labs.surface.heights import HEIGHT_SUFFIXES, read_heights
from workbench.labs.surface.local import local_moments, window_values
from workbench.labs.surface.photos import crop, grey_to_depth
from workbench.labs.surface.subgraphs import moment_features, moment_subgraphs
from workbench.labs.surface.synthetic import photograph, synthetic_surface
from workbench.labs.surface.texture import Roughness, roughness

__all__ = [
    "HEIGHT_SUFFIXES",
    "Roughness",
    "crop",
    "grey_to_depth",
    "level",
    "local_moments",
    "moment_features",
    "moment_subgraphs",
    "photograph",
    "read_heights",
    "roughness",
    "synthetic_surface",
    "window_values",
]
