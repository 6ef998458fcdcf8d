"""netCDF files that reopen identical to what was saved.

netCDF has no booleans, no `None` and no "/" in names, and CF decoding rewrites whatever has
`units="seconds"`. So arrays are stored in plain types, which any netCDF program reads, and one
JSON attribute, the manifest, says how to restore the exact names, types and attributes.
"""

import datetime
import json
import re
import threading
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow.errors import InputError
from workbench.flow.files import atomic

VERSION = 1
MAX_BYTES = 8 * 2**30
MANIFEST = "neuroservo_manifest"
_ARRAY = "values of the array"
_HDF5 = threading.Lock()  # The HDF5 library is not thread-safe.
# Other programs would apply these to values that are already final.
_RESERVED = {"scale_factor", "add_offset", "missing_value", "coordinates", "dtype", "CLASS", "NAME", MANIFEST}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def save_netcdf(data: xr.Dataset | xr.DataArray, path: str | Path) -> None:
    """Write `data` so that `open_netcdf` gives it back identical. A failure leaves any old file alone."""
    stored = _to_stored(data)
    with atomic(path) as scratch, _HDF5:
        stored.to_netcdf(scratch, engine="h5netcdf")


def open_netcdf(path: str | Path) -> xr.Dataset | xr.DataArray:
    """Load what `save_netcdf` wrote, or another program's netCDF 3 or 4 file."""
    path = Path(path)
    try:
        stored = _load(path)
        if MANIFEST not in stored.attrs:
            return xr.decode_cf(stored, decode_timedelta=False).load()
        return _from_stored(stored, json.loads(stored.attrs[MANIFEST]))
    except FileNotFoundError:
        raise InputError(f"{path.name}: there is no such file") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    except (OSError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise InputError(f"{path.name}: it is not a netCDF file, or it is damaged ({error})") from error


def _load(path: Path) -> xr.Dataset:
    with path.open("rb") as file:
        classic = file.read(3) == b"CDF"
    options: dict[str, Any] = {"engine": "scipy"} if classic else {"engine": "h5netcdf", "phony_dims": "sort"}
    with _HDF5, xr.open_dataset(path, decode_cf=False, create_default_indexes=False, **options) as stored:
        if stored.nbytes > MAX_BYTES:
            raise InputError(f"it holds {stored.nbytes / 2**30:.0f} GB; the limit is {MAX_BYTES // 2**30} GB")
        return stored.load()


def _to_stored(data: xr.Dataset | xr.DataArray) -> xr.Dataset:
    manifest: dict[str, Any] = {"version": VERSION}
    if isinstance(data, xr.DataArray):
        key = _ARRAY if data.name is None or data.name in {*data.coords, *data.dims} else data.name
        manifest["array"] = _pack((key, data.name))
        data = data.to_dataset(name=key)
    safe = _safe_names([*data.dims, *data.variables])
    variables, described = {}, {}
    for name, variable in data.variables.items():
        values, form, attrs = _store_values(np.asarray(variable.values))
        dims = [safe[dim] for dim in variable.dims] + ["_real_imaginary"] * (form == "complex")
        variables[safe[name]] = xr.Variable(dims, values, _plain_attrs(variable.attrs) | attrs)
        described[safe[name]] = {
            "form": form,
            "dtype": np.asarray(variable.values).dtype.str,
            "original": _pack((name, variable.dims, dict(variable.attrs), name in data.coords)),
        }
    indexes = [list(coords) for _, coords in data.xindexes.group_by_index()]
    manifest |= {"variables": described, "attrs": _pack(dict(data.attrs)), "indexes": _pack(indexes)}
    attrs = _plain_attrs(data.attrs) | {MANIFEST: json.dumps(manifest)}
    return xr.Dataset(variables, attrs=attrs).set_coords([safe[name] for name in data.coords])


def _from_stored(stored: xr.Dataset, manifest: dict[str, Any]) -> xr.Dataset | xr.DataArray:
    if manifest["version"] > VERSION:
        raise InputError(f"a newer Neuroservo wrote it, in format {manifest['version']}; update to open it")
    variables: dict[Hashable, xr.Variable] = {}
    coords: dict[Hashable, xr.Variable] = {}
    for key, described in manifest["variables"].items():
        name, dims, attrs, is_coord = _unpack(described["original"])
        values = _restore_values(
            stored.variables[key].values, described["form"], np.dtype(described["dtype"])
        )
        (coords if is_coord else variables)[name] = xr.Variable(dims, values, attrs)
    data = xr.Dataset(variables, xr.Coordinates(coords, indexes={}), _unpack(manifest["attrs"]))
    for names in _unpack(manifest["indexes"]):
        # A stacked dimension lists itself and then its levels, from which it is rebuilt.
        data = data.set_xindex(names) if len(names) == 1 else data.drop_vars(names[0]).set_xindex(names[1:])
    if "array" not in manifest:
        return data
    key, name = _unpack(manifest["array"])
    array = data[key]
    array.name = name
    return array


def _safe_names(names: Iterable[Hashable]) -> dict[Hashable, str]:
    safe: dict[Hashable, str] = {}
    taken = set()
    for name in dict.fromkeys(names):
        candidate = re.sub(r"\W", "_", str(name)).strip("_")[:60] or "unnamed"
        while candidate in taken:
            candidate += "_"
        safe[name] = candidate
        taken.add(candidate)
    return safe


def _plain_attrs(attrs: Mapping[Any, Any]) -> dict[str, Any]:
    """The attributes that other programs can read as they are."""
    return {
        name: value
        for name, value in attrs.items()
        if re.fullmatch(r"[A-Za-z]\w*", str(name)) and isinstance(name, str) and name not in _RESERVED
        if _is_plain_text(value) or isinstance(value, float) or (type(value) is int and abs(value) < 2**63)
    }


def _is_plain_text(value: Any) -> bool:
    return isinstance(value, str) and not _UNSTORABLE.search(value)


def _store_values(values: np.ndarray) -> tuple[np.ndarray, str, dict[str, str]]:
    """Values in a type that netCDF has, the name of that form, and attributes that explain it."""
    kind = values.dtype.kind
    if kind in "mM":
        unit = {"s": "", "ms": "milli", "us": "micro", "ns": "nano"}[np.datetime_data(values.dtype)[0]]
        since = " since 1970-01-01" if kind == "M" else ""
        return values.astype(np.int64), "plain", {"units": f"{unit}seconds{since}"}
    if kind == "c":
        return np.stack([values.real, values.imag], axis=-1), "complex", {}
    if kind == "b":
        return values.astype(np.int8), "plain", {}
    if kind in "iuf":
        return values.astype(np.float32) if values.dtype == np.float16 else values, "plain", {}
    cells = values.ravel().tolist()
    if all(map(_is_plain_text, cells)):
        return values.astype(object) if cells else values.astype(str), "plain", {}
    return np.array([json.dumps(_pack(cell)) for cell in cells], object).reshape(values.shape), "json", {}


def _restore_values(values: np.ndarray, form: str, dtype: np.dtype) -> np.ndarray:
    if form == "complex":
        return np.ascontiguousarray(values).view(dtype)[..., 0]
    if form == "json":
        cells = (_unpack(json.loads(cell)) for cell in values.ravel())
        values = np.fromiter(cells, object, values.size).reshape(values.shape)
    return values.astype(dtype, copy=False)


def _pack(value: Any) -> Any:
    """`value` as JSON data. What JSON lacks becomes `{type: content}`."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        cells = (array.astype(np.int64) if array.dtype.kind in "mM" else array).ravel().tolist()
        return {"numpy": [array.dtype.str, array.shape if value is array else None, _pack(cells)]}
    if value is pd.NA or value is pd.NaT:
        return None
    match value:
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [_pack(item) for item in value]
        case tuple():
            return {"tuple": _pack(list(value))}
        case dict():
            return {"dict": [[_pack(key), _pack(item)] for key, item in value.items()]}
        case complex():
            return {"complex": [value.real, value.imag]}
        case bytes():
            return {"bytes": value.hex()}
        case PurePath():
            return {"path": str(value)}
        case datetime.date():
            return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
    raise InputError(f"netCDF cannot hold a {type(value).__name__}: {value!r}")


def _unpack(packed: Any) -> Any:
    match packed:
        case list():
            return [_unpack(item) for item in packed]
        case {"numpy": [dtype, shape, cells]}:
            array = np.array(_unpack(cells), dtype)
            return array[0] if shape is None else array.reshape(shape)
        case {"tuple": items}:
            return tuple(_unpack(items))
        case {"dict": pairs}:
            return dict(_unpack(pairs))
        case {"complex": parts}:
            return complex(*parts)
        case {"bytes": digits}:
            return bytes.fromhex(digits)
        case {"path": text}:
            return Path(text)
        case {"datetime": text}:
            return datetime.datetime.fromisoformat(text)
        case {"date": text}:
            return datetime.date.fromisoformat(text)
    return packed
