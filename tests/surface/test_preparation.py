import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.flow import InputError
from workbench.labs import surface
from workbench.labs.surface import crop, grey_to_depth, level


def test_a_crop_keeps_pixel_coordinates_even_when_cropped_again():
    image = np.arange(200.0).reshape(10, 20)
    part = crop(image, columns=(25, 75), rows=(50, 100))
    np.testing.assert_array_equal(part, image[5:, 5:15])
    assert crop(part, columns=(50, 100))["x"].values.tolist() == [10, 11, 12, 13, 14]
    assert crop(image, (100, 100), (0, 0)).values.tolist() == [[19]]
    with pytest.raises(InputError, match="rows must go from low to high"):
        crop(image, rows=(60, 40))


def test_depth_follows_the_inverse_square_law_whatever_the_exposure():
    grey = np.array([[0.2, 0.8, np.nan]])
    depth = grey_to_depth(grey, stray_light=0.001)
    assert depth[0, 0] / depth[0, 1] == pytest.approx(2, rel=0.002)
    assert np.isnan(depth[0, 2]) and depth.units == "1"
    np.testing.assert_allclose(grey_to_depth(4000 * grey), grey_to_depth(grey))
    np.testing.assert_allclose(grey_to_depth([[-3.0, -1, 5]]), grey_to_depth([[0.0, 2, 8]]))


def test_black_pixels_do_not_swamp_the_moments():
    grey = np.random.default_rng(0).normal(0.5, 0.1, (100, 100))
    clean = grey_to_depth(grey).values
    grey[0, :5] = 0
    spotted = grey_to_depth(grey).values
    assert spotted.max() == pytest.approx(np.sqrt(3))
    assert spotted.std() < 1.05 * clean.std()
    assert stats.kurtosis(spotted, axis=None) < 10
    np.testing.assert_allclose(grey_to_depth(np.zeros((2, 2))), 1)


@given(st.integers(0, 999), st.integers(1, 20), st.integers(1, 20), st.sampled_from([0, 1, 2]))
def test_levelling_matches_least_squares_on_all_the_points(seed, rows, columns, degree):
    random = np.random.default_rng(seed)
    y, x = np.indices((rows, columns))
    z = random.normal(size=x.shape) + 3 * x - 0.2 * x * y
    z[random.random(z.shape) < 0.2] = np.nan
    present = np.isfinite(z)
    terms = np.stack([y**i * x**j for i in range(degree + 1) for j in range(degree + 1 - i)], axis=-1)
    expected = z - terms @ np.linalg.lstsq(terms[present], z[present])[0]
    np.testing.assert_allclose(level(z + 1e6, ["mean", "plane", "quadratic"][degree]), expected, atol=1e-7)


def test_a_profile_is_levelled_over_its_own_positions():
    x, z = np.random.default_rng(0).random((2, 50))
    levelled = level(xr.DataArray(z, {"x": x}, attrs={"units": "µm"}), "quadratic")
    np.testing.assert_allclose(levelled, z - np.polyval(np.polyfit(x, z, 2), x), atol=1e-12)
    assert levelled.units == "µm"
    np.testing.assert_array_equal(level(z, "none"), z)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_perfect_plane_levels_to_exactly_flat(dtype):
    y, x = np.indices((400, 300))
    assert not level((7 + 0.1 * x - 0.37 * y).astype(dtype)).any()


@pytest.mark.parametrize(
    "name", ["crop", "grey_to_depth", "level", "moment_subgraphs", "local_moments", "roughness"]
)
@pytest.mark.parametrize("shape", [(30,), (12, 9), (12, 9, 3)])
def test_steps_label_their_results_keep_float32_and_leave_the_input_alone(name, shape):
    image = np.random.default_rng(0).random(shape, np.float32)
    image.flags.writeable = False
    result = getattr(surface, name)(image)
    for array in result.data_vars.values() if isinstance(result, xr.Dataset) else [result]:
        assert array.attrs["units"] and array.attrs["long_name"]
        assert array.ndim == 0 or (array.dtype, array.shape) == (np.float32, shape[:2])
