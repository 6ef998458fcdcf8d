"""Surfaces: moments of photographs, standard roughness from heights, and learning from images."""

from workbench.labs.surface.evaluation import evaluate
from workbench.labs.surface.form import level
from workbench.labs.surface.heights import HEIGHT_SUFFIXES, read_heights
from workbench.labs.surface.local import local_moments, window_values
from workbench.labs.surface.photos import crop, grey_to_depth
from workbench.labs.surface.prediction import export_keras, predict, read_model, to_keras
from workbench.labs.surface.predictor import train_predictor
from workbench.labs.surface.subgraphs import moment_features, moment_subgraphs
from workbench.labs.surface.synthetic import photograph, synthetic_surface
from workbench.labs.surface.texture import Roughness, roughness

__all__ = [
    "HEIGHT_SUFFIXES",
    "Roughness",
    "crop",
    "evaluate",
    "export_keras",
    "grey_to_depth",
    "level",
    "local_moments",
    "moment_features",
    "moment_subgraphs",
    "photograph",
    "predict",
    "read_heights",
    "read_model",
    "roughness",
    "synthetic_surface",
    "to_keras",
    "train_predictor",
    "window_values",
]
