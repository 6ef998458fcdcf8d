import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage, stats

from workbench.io import read_images
from workbench.labs.surface import moment_features, moment_subgraphs

NAMES = ["rugosity", "deviation", "skewness", "kurtosis"]


def moments(z):
    z = z[np.isfinite(z)]
    return [np.abs(z - z.mean()).mean(), z.var(), stats.skew(z), stats.kurtosis(z, fisher=False)]


def test_a_sine_gives_its_closed_forms():
    maps = moment_subgraphs([2 * np.sin(np.linspace(0, 2 * np.pi, 4000, endpoint=False)) + 1e6] * 3)
    assert maps["rugosity"].dims == ("y", "x")
    assert [maps[name].mean() for name in NAMES] == pytest.approx([4 / np.pi, 2, 0, 1.5], abs=1e-6)


@given(st.integers(0, 999), st.integers(4, 30), st.integers(4, 30), st.floats(0.3, 40), st.booleans())
def test_scales_match_scipys_gaussian_filter(seed, rows, columns, scale, gaps):
    random = np.random.default_rng(seed)
    z = random.exponential(size=(rows, columns))
    present = random.random(z.shape) > (0.2 if gaps else 0)
    blurred, weight = (ndimage.gaussian_filter(a, scale, truncate=8) for a in (z * present, 1.0 * present))
    z[~present] = np.nan

    maps = moment_subgraphs(z, scales=(0, scale))
    assert maps["skewness"].dims == ("scale", "y", "x")
    for width, detail in ((0, z), (scale, z - blurred / np.where(present, weight, 1))):
        d = detail - np.nanmean(detail)
        found = maps.sel(scale=width)
        np.testing.assert_allclose(found["skewness"], (d / np.nanstd(d)) ** 3, rtol=1e-5, atol=1e-5)
        assert [found[name].mean() for name in NAMES] == pytest.approx(moments(detail), abs=1e-5)


@pytest.mark.filterwarnings("error")
def test_flat_and_empty_surfaces_give_nan_without_warnings():
    flat = moment_subgraphs(np.full((7, 11), 0.1, np.float32), scales=(0, 2))
    assert not flat["rugosity"].any()
    assert flat["skewness"].isnull().all() and flat["kurtosis"].isnull().all()
    assert moment_subgraphs(np.full((3, 3), np.nan), scales=(0, 2)).to_dataarray().isnull().all()


def test_features_are_the_moments_of_each_image(tmp_path):
    random = np.random.default_rng(0)
    pixels = [random.integers(0, 256, shape, np.uint8) for shape in ((20, 30), (17, 9))]
    for name, image in zip("ab", pixels, strict=True):
        Image.fromarray(image).save(tmp_path / f"{name}.png")
    (tmp_path / "labels.csv").write_text("file,Ra\na.png,1\nb.png,2\n")
    images = read_images(tmp_path)

    features = moment_features(images, scales=(0, 1.5))
    assert list(features) == NAMES + [f"{name} at 1.5 px" for name in NAMES]
    assert features.indexes["sample"].equals(images.indexes["sample"])
    for index, image in enumerate(pixels):
        grey = image / 255
        expected = moments(grey) + moments(grey - ndimage.gaussian_filter(grey, 1.5, truncate=8))
        np.testing.assert_allclose(features.isel(sample=index).to_dataarray(), expected, atol=1e-5)
