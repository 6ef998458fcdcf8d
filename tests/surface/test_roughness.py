import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.roughness import comparisons
from workbench.flow import InputError
from workbench.labs.surface import roughness


def measured(z, units="µm", **positions):
    coords = {dim: (dim, values, {"units": units}) for dim, values in positions.items()}
    return xr.DataArray(z, coords, tuple(coords), attrs={"units": units})


def sine(wavelength, length=4800):
    x = np.arange(length) + 0.5
    return measured(np.cos(2 * np.pi * x / wavelength), x=x)


def test_matches_the_instruments(reference_data):
    rows = list(comparisons(reference_data / "topography-contactengineering"))
    assert len(rows) == 22
    assert [row for row in rows if not row.met] == []


def test_a_sine_on_a_tilt_gives_its_closed_forms():
    wave = sine(80)
    result = roughness(wave.copy(data=wave + 100 + 0.02 * wave["x"].values))
    expected = {"Ra": 2 / np.pi, "Rq": 0.5**0.5, "Rz": 2, "Rp": 1, "Rv": 1, "Rt": 2, "Rsk": 0, "Rku": 1.5}
    assert {name: float(result[name]) for name in expected} == pytest.approx(expected, abs=2e-3)
    assert result.attrs["conditions"] == (
        "least-squares line removed; Gaussian filter, cut-off 0.8 mm (chosen to fit); "
        "mean of 5 sampling lengths of 0.8 mm, from 400.5 to 4399.5 µm"
    )
    np.testing.assert_allclose(result["waviness"] + result["roughness"], result["primary"], atol=1e-12)


@pytest.mark.parametrize("wavelength", [400, 800, 1600])
def test_the_filter_has_the_standard_transmission(wavelength):
    passed = 0.5 ** ((800 / wavelength) ** 2)
    wave = sine(wavelength)
    np.testing.assert_allclose(roughness(wave, 0.8)["waviness"], passed * wave, atol=1e-6)
    along_y = measured(np.outer(wave, np.ones(8)), y=wave["x"].values, x=50.0 * np.arange(8))
    assert roughness(along_y, 0.8)["Sq"] == pytest.approx((1 - passed) * 0.5**0.5, abs=1e-6)


def test_parameters_are_averaged_over_sampling_lengths_except_rt():
    z = [1, -1, 1, -1, 6, -2, -2, -2, np.nan, np.nan, np.nan, np.nan]
    result = roughness(measured(z, x=np.arange(12.0)), 0.004, gaussian_filter=False, form="none")
    expected = {"Ra": 2, "Rp": 3.5, "Rv": 1.5, "Rz": 5, "Rt": 8, "Rsk": stats.skew(z[4:8]) / 2}
    assert {name: float(result[name]) for name in expected} == pytest.approx(expected)
    assert "4 of 12 points missing" in result.attrs["conditions"]


@given(st.integers(0, 999))
def test_a_map_with_missing_points_matches_scipy(seed):
    random = np.random.default_rng(seed)
    z = np.where(random.random((12, 15)) < 0.2, np.nan, random.exponential(size=(12, 15)))
    result = roughness(
        measured(z, "nm", y=np.arange(12), x=np.arange(15)), gaussian_filter=False, form="mean"
    )
    z = z[np.isfinite(z)] / 1000
    expected = [np.abs(z - z.mean()).mean(), z.std(), np.ptp(z), stats.skew(z), stats.kurtosis(z) + 3]
    assert [result[name] for name in ("Sa", "Sq", "Sz", "Ssk", "Sku")] == pytest.approx(expected)
    assert result["Sa"].units == "µm"


def test_gaps_and_direction_hardly_change_a_profile():
    wave = sine(80)
    blanked = wave.where((wave["x"] < 2000) | (wave["x"] > 2160))
    result = roughness(blanked)
    assert result["Ra"] == pytest.approx(2 / np.pi, rel=0.005)
    assert roughness(blanked.dropna("x")[::-1])["Ra"] == pytest.approx(float(result["Ra"]), rel=1e-3)


def test_only_the_chosen_range_counts():
    wave = sine(80)
    result = roughness(wave.where(wave["x"] < 1600, 50), gaussian_filter=False, start=800, end=1600)
    assert result["Rq"] == pytest.approx(0.5**0.5)
    assert result.sizes["x"] == 800


@pytest.mark.parametrize(
    ("points", "spacing", "cutoff"),
    [(9000, 5, 0.8), (1500, 1, 0.25), (256, 0.04, 0.0008), (500, 1000, 8), (6, 1, None)],
)
def test_the_default_cutoff_suits_the_data(points, spacing, cutoff):
    result = roughness(measured(np.random.default_rng(0).random(points), x=spacing * np.arange(points)))
    assert result.attrs.get("cutoff") == cutoff
    assert result["Ra"] > 0


def test_bare_numbers_get_no_filter_and_no_length_unit():
    result = roughness([1, -1, -1, 1])
    assert (result["Ra"], result["Ra"].units) == (pytest.approx(1), "1")
    assert "spacing is unknown" in result.attrs["conditions"]


@pytest.mark.filterwarnings("error")
def test_a_flat_profile_has_no_skewness():
    result = roughness(measured(np.full(500, 0.1), x=np.arange(500)), form="none")
    assert result["Ra"] == 0 and np.isnan(result["Rsk"])


@pytest.mark.parametrize(
    ("heights", "settings", "cause"),
    [
        (sine(80), {"start": 5000}, "run from 0.5 to 4799.5 µm"),
        (sine(80) * np.nan, {}, "too few measured points"),
        (sine(80), {"cutoff": 0.001}, "use more than 0.002 mm"),
        ([1, 2, 4], {"cutoff": 0.8}, "needs positions with a unit"),
    ],
)
def test_impossible_requests_are_refused_with_the_cause(heights, settings, cause):
    with pytest.raises(InputError, match=cause):
        roughness(heights, **settings)
