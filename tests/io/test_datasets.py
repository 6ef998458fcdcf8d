import csv
import datetime
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from workbench import io
from workbench.flow import InputError, netcdf

RUN = xr.Dataset(
    {
        "angle": (("time", "joint"), [[0.1, 0.2], [0.3, np.nan], [0.5, 1 / 3]], {"units": "rad"}),
        "gain": ("joint", [4, 5], {"units": "N·m/rad"}),
        "note": ("time", ["=1+1", "", "fine"]),
        "settled": True,
    },
    {"time": ("time", [0, 0.5, 1], {"units": "s"}), "joint": ["shoulder", "elbow"]},
    {"title": "A run"},
)
ATTRS = {
    "flag": True,
    "nothing": None,
    "nested": {"a": [1, (2, 3)], 4: {}},
    "empty": [],
    "one": ["x"],
    "blank": "",
    "a/b": np.arange(1, dtype=np.int8),
    "single": np.float32(0.1),
    "day": datetime.date(2024, 3, 4),
    "units": "seconds",
    "scale_factor": 2,
    "_FillValue": 1,
    "coordinates": "elsewhere",
}
AWKWARD = {
    "run": RUN,
    "attributes": xr.Dataset({"a": ("x", [1, 2], ATTRS)}, attrs=ATTRS),
    "names": xr.Dataset({"m/s": ("a/b", [1]), "m_s": ("a/b", [2]), "": 3, " µ ": 4, 5: 6}),
    "missing text": xr.Dataset({"a": ("x", np.array(["é", None, np.nan, "", "\0"], object))}),
    "pandas text": pd.DataFrame({"a": ["x", None], "b": pd.Categorical(["u", "v"])}).to_xarray(),
    "times": xr.Dataset(
        {"lag": ("day", np.array([1, "NaT"], "m8[ms]")), "end": ("day", np.array(["NaT", "2024"], "M8[ns]"))},
        {"day": np.array(["1500-01-01", "2024-03-04"], "M8[s]")},
    ),
    "no rows": RUN.isel(time=slice(0)),
    "one row": RUN.isel(time=0, joint=0),
    "nothing": xr.Dataset(),
    "stacked": RUN.stack(point=["time", "joint"]),
    "no index": RUN.drop_indexes("time"),
    "array": RUN.angle,
    "coordinate": RUN.time,
    "unnamed": xr.DataArray([[1j, 2]], attrs={"flag": False}),
}


def assert_survives(data, path):
    io.save_netcdf(data, path)
    reopened = io.open_netcdf(path)
    xr.testing.assert_identical(reopened, data)
    return reopened


@pytest.mark.parametrize("data", AWKWARD.values(), ids=AWKWARD)
def test_netcdf_reopens_identical(tmp_path, data):
    assert repr(assert_survives(data, tmp_path / "a.nc").attrs) == repr(data.attrs)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)
TYPES = st.sampled_from(["?", "u1", "i8", "u8", "f2", "f4", ">f8", "c8", "U3", "S2", "M8[s]", "m8[ns]"])


@given(
    arrays.arrays(TYPES, arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3)),
    st.text(max_size=4),
    st.dictionaries(st.text(max_size=4), VALUES, max_size=3),
)
def test_any_array_reopens_identical(tmp_path_factory, values, name, attrs):
    array = xr.DataArray(values, name=name, attrs=attrs)
    assert assert_survives(array, tmp_path_factory.getbasetemp() / "any.nc").dtype == array.dtype


def test_threads_save_and_open_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        reopened = pool.map(lambda n: assert_survives(RUN.assign(n=n), tmp_path / f"{n}.nc"), range(8))
    assert [data.n for data in reopened] == list(range(8))


def test_other_programs_read_our_netcdf(tmp_path):
    run = RUN.assign(day=np.datetime64("2024-03-04", "ns"))
    io.save(run, tmp_path / "a.nc")
    plain = xr.load_dataset(tmp_path / "a.nc")
    xr.testing.assert_equal(plain, run)
    assert plain.angle.units == "rad"


@pytest.mark.parametrize("engine", ["scipy", "h5netcdf"])
def test_we_read_their_netcdf(tmp_path, engine):
    theirs = RUN[["angle"]].assign(packed=("time", [0.5, 1.5, np.nan]))
    packing = {"packed": {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -1}}
    theirs.to_netcdf(tmp_path / "a.nc", engine=engine, encoding=packing)
    xr.testing.assert_identical(io.read_dataset(tmp_path / "a.nc"), theirs)


def test_a_newer_format_gets_a_message(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(netcdf, "VERSION", netcdf.VERSION + 1)
        io.save(RUN, tmp_path / "a.nc")
    with pytest.raises(InputError, match=r"a\.nc: a newer Neuroservo"):
        io.open_netcdf(tmp_path / "a.nc")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(InputError, match=r"save it as \.nc"):
        io.save(xr.DataArray(np.zeros((1, 20_000)), dims=("y", "x")), tmp_path / "a.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["bad.nc", "bad.mat"])
def test_a_damaged_dataset_is_named(tmp_path, name):
    io.save(RUN, tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:300])
    with pytest.raises(InputError, match=f"{name}: .*damaged"):
        io.read_dataset(tmp_path / name)


def test_csv_is_wide_and_loses_nothing(tmp_path):
    io.save(RUN, tmp_path / "a.csv")
    header, first, *_ = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert list(zip(header, first, strict=True)) == [
        ("time (s)", "0.0"),
        ("angle shoulder (rad)", "0.1"),
        ("angle elbow (rad)", "0.2"),
        ("gain shoulder (N·m/rad)", "4"),
        ("gain elbow (N·m/rad)", "5"),
        ("note", "'=1+1"),
        ("settled", "True"),
    ]
    table = io.read_dataset(tmp_path / "a.csv")
    np.testing.assert_array_equal(table["angle elbow"], RUN.angle.sel(joint="elbow"))
    assert table["angle elbow"].units == "rad"
    assert list(table.note) == list(RUN.note)


@pytest.mark.parametrize("name", ["run", "times", "no rows", "one row"])
def test_mat_comes_back(tmp_path, name):
    io.save(AWKWARD[name], tmp_path / "a.mat")
    xr.testing.assert_identical(io.read_dataset(tmp_path / "a.mat"), AWKWARD[name])


def test_mat_has_names_that_matlab_accepts(tmp_path):
    data = xr.Dataset({name: ("x", [1.0, 2], {"units": "µm"}) for name in ["a b", "a/b", "2nd", "end", "_"]})
    io.save(data, tmp_path / "a.mat")
    stored = scipy.io.loadmat(tmp_path / "a.mat", simplify_cells=True)
    assert stored["neuroservo"]["units"] == dict.fromkeys(["a_b", "a_b_2", "x2nd", "end_2", "x"], "µm")
    assert list(stored["a_b_2"]) == [1, 2]
    xr.testing.assert_identical(io.read_dataset(tmp_path / "a.mat"), data)


def test_a_foreign_mat_gives_its_numbers(tmp_path):
    rate = np.arange(15.0).reshape(5, 3)
    scipy.io.savemat(tmp_path / "a.mat", {"t": np.arange(5), "imu": {"rate": rate}, "hz": 100, "who": "me"})
    data = io.read_dataset(tmp_path / "a.mat")
    assert {name: array.dims[:1] for name, array in data.items()} == {
        "t": ("row",),
        "imu.rate": ("row",),
        "hz": (),
    }
    np.testing.assert_array_equal(data["imu.rate"], rate)
