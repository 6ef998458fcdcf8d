import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from benchmarks.moments import by_brute_force, hard_surfaces, with_opencv
from workbench.flow import InputError
from workbench.labs.surface import local_moments, window_values


def stacked(z, window):
    return local_moments(z, window)[["mean", "deviation", "skewness", "kurtosis"]].to_dataarray().to_numpy()


@pytest.mark.parametrize("window", [3, 15, 35])
@pytest.mark.parametrize("name", hard_surfaces())
def test_hard_surfaces_match_brute_force(name, window):
    z = hard_surfaces()[name][20:, 30:]
    np.testing.assert_allclose(stacked(z, window), by_brute_force(z, window), rtol=0, atol=1e-6)


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 12), st.sampled_from([3, 5, 9, 37]))
def test_any_shape_and_any_missing_points_match_the_definition(seed, rows, columns, window):
    random = np.random.default_rng(seed)
    z = 1e6 + random.integers(0, 3, (rows, columns)) * random.choice([0, 1e-4, 1, 1e4], (rows, 1))
    z[random.random(z.shape) < random.choice([0, 0.2, 0.9])] = np.nan
    found = stacked(z, window)
    padded = np.pad(z, window // 2, mode="symmetric")
    for y, x in zip(random.integers(rows, size=15), random.integers(columns, size=15), strict=True):
        values = padded[y : y + window, x : x + window]
        values = values[np.isfinite(values)]
        np.testing.assert_array_equal(window_values(z, y, x, window), values)
        if values.size == 0:
            expected = [np.nan] * 4
        elif np.ptp(values) == 0:
            expected = [values[0], 0, np.nan, np.nan]
        else:
            d = values - values[0]
            expected = [values.mean(), d.std(), stats.skew(d), stats.kurtosis(d, fisher=False)]
        np.testing.assert_allclose(found[:, y, x], expected, rtol=0, atol=1e-6)


def test_edges_are_mirrored_as_in_scipy_and_opencv():
    z = np.random.default_rng(0).random((130, 110))
    for window in (7, 101):
        found = stacked(z, window)
        np.testing.assert_allclose(found[0], ndimage.uniform_filter(z, window, mode="reflect"))
        np.testing.assert_allclose(found, with_opencv(z, window), atol=1e-9)


def test_a_profile_keeps_its_shape_and_labels():
    z = np.random.default_rng(0).random(40)
    profile = xr.DataArray(z, {"x": 0.5 * np.arange(40)}, attrs={"units": "µm"})
    maps = local_moments(profile, 5)
    np.testing.assert_allclose(maps["deviation"], ndimage.generic_filter(z, np.std, 5))
    np.testing.assert_array_equal(window_values(profile, 0, 0, 5), z[[1, 0, 0, 1, 2]])
    assert [maps[name].units for name in maps] == ["µm", "µm", "1", "1"]
    assert maps.attrs == {"window": 5, "edges": "reflect"}
    assert maps["x"].equals(profile["x"])


def test_a_colour_photo_is_grey_first_and_stays_float32():
    photo = np.random.default_rng(0).random((20, 30, 3), np.float32)
    maps = local_moments(photo, 5)
    assert maps["mean"].dtype == np.float32
    assert maps["deviation"][0, 29] == pytest.approx(window_values(photo, 0, 29, 5).std(), rel=1e-5)


def test_threads_at_once_get_their_own_answers():
    images = np.random.default_rng(0).random((6, 90, 70))
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(stacked, images, [9] * 6))
    np.testing.assert_array_equal(together, [stacked(image, 9) for image in images])


@pytest.mark.parametrize("window", [3, 101, 1001])
def test_memory_stays_below_three_outputs_on_any_number_of_cores(window, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    z = np.ones((1024, 512), np.float32)
    local_moments(z[:9])
    tracemalloc.start()
    local_moments(z, window)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 3 * 4 * z.nbytes


def test_even_windows_and_outside_pixels_are_refused():
    with pytest.raises(InputError, match="window must be one of 3, 5, 7"):
        local_moments(np.ones((9, 9)), 4)
    with pytest.raises(InputError, match="odd"):
        window_values(np.ones((9, 9)), 0, 0, 4)
    with pytest.raises(InputError, match="outside the 9 × 9"):
        window_values(np.ones((9, 9)), 9, 0, 3)
