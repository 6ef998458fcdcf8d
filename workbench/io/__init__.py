"""Reading and writing files: images, collections of images, tables and datasets."""

from workbench.flow.netcdf import open_netcdf, save_netcdf
from workbench.io.collection import Images, load_image, pick_image, read_images, thumbnail
from workbench.io.datasets import DATASET_SUFFIXES, read_dataset, save
from workbench.io.images import IMAGE_SUFFIXES, read_image, to_grey
from workbench.io.reading import read_text
from workbench.io.sheets import sheet_names
from workbench.io.tables import TABLE_SUFFIXES, read_table

__all__ = [
    "DATASET_SUFFIXES",
    "IMAGE_SUFFIXES",
    "TABLE_SUFFIXES",
    "Images",
    "load_image",
    "open_netcdf",
    "pick_image",
    "read_dataset",
    "read_image",
    "read_images",
    "read_table",
    "read_text",
    "save",
    "save_netcdf",
    "sheet_names",
    "thumbnail",
    "to_grey",
]
