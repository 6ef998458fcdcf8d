"""Steps, the flows that join them, and the machinery that runs and remembers flows."""

from workbench.flow import progress
from workbench.flow.errors import InputError
from workbench.flow.files import SAMPLES, atomic, cache_folder
from workbench.flow.kinds import Data, Field, Kind, Maps, Table, dataset_with
from workbench.flow.settings import Choice, File, Setting
from workbench.flow.step import step

__all__ = [
    "SAMPLES",
    "Choice",
    "Data",
    "Field",
    "File",
    "InputError",
    "Kind",
    "Maps",
    "Setting",
    "Table",
    "atomic",
    "cache_folder",
    "dataset_with",
    "progress",
    "step",
]
