from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.flow import InputError, progress
from workbench.stats import correlate

METHODS = ["pearson", "spearman", "mutual information"]


def samples(names, **columns):
    return xr.Dataset({name: ("sample", values) for name, values in columns.items()}, {"sample": list(names)})


def cell(result, first, second, name="correlation"):
    return result[name].sel(first=first, second=second).item()


@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from([0, 0.1, 0.6]), st.sampled_from(METHODS[:2]))
def test_matches_pandas_with_ties_and_gaps(seed, rows, missing, method):
    random = np.random.default_rng(seed)
    values = (random.normal(size=(rows, 6)) @ random.normal(size=(6, 6))).round()
    values[:, 2:][random.random((rows, 4)) < missing] = np.nan
    values[np.isnan(values[:, 4]), 5] = np.nan
    frame = pd.DataFrame(values, columns=list("abcdef"))
    expected = frame.corr(method).to_numpy()

    result = correlate(frame, method=method)
    np.testing.assert_allclose(result["correlation"], expected, atol=1e-12)
    np.testing.assert_array_equal(result["count"], frame.notna().T.astype(int) @ frame.notna().astype(int))
    across = correlate(frame[list("abcd")], frame[list("ef")], method)
    np.testing.assert_allclose(across["correlation"], expected[:4, 4:], atol=1e-12)


def test_matches_scipy_despite_a_large_offset():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    table = {"x": x + 1e9, "y": np.exp(x) + noise}
    assert cell(correlate(table), "x", "y") == pytest.approx(
        stats.pearsonr(x, table["y"]).statistic, abs=1e-7
    )
    ranked = correlate(table, method="spearman")
    assert cell(ranked, "x", "y") == pytest.approx(stats.spearmanr(x, table["y"]).statistic)


@pytest.mark.parametrize("method", METHODS)
def test_a_column_that_is_constant_where_shared_gives_nan(method):
    x = np.arange(12.0)
    table = {"x": np.where(x < 9, x, np.inf), "same": np.full(12, 0.1), "late": np.where(x < 9, 0.1, x)}
    result = correlate(table | {"empty": x * np.nan}, method=method)
    assert result["correlation"].sel(first="x").isnull().values.tolist() == [False, True, True, True]
    assert result["count"].sel(first="x").values.tolist() == [9, 9, 9, 0]


def test_mutual_information_of_a_gaussian_pair_is_the_size_of_r():
    x, y, apart = np.random.default_rng(0).normal(size=(3, 3000))
    table = {"x": x, "y": -0.8 * x + 0.6 * y, "square": x**2, "apart": apart}
    result = correlate(table, method="mutual information")
    assert cell(result, "x", "y") == pytest.approx(0.8, abs=0.02)
    assert cell(result, "x", "apart") < 0.2
    assert cell(result, "x", "square") > 0.95 > 0.1 > abs(cell(correlate(table), "x", "square"))
    xr.testing.assert_identical(result, correlate(table, method="mutual information"))


def test_mutual_information_with_a_fair_coin_is_at_most_one_bit():
    x = np.linspace(-1, 1, 400)
    result = correlate({"coin": x > 0, "x": x, "copy": x < 0}, method="mutual information")
    one_bit = np.sqrt(1 - np.exp(-2 * np.log(2)))
    assert cell(result, "coin", "copy") == pytest.approx(one_bit)
    assert cell(result, "coin", "x") == pytest.approx(one_bit, abs=0.01)
    assert cell(result, "x", "copy") == pytest.approx(one_bit, abs=0.01)


def test_mutual_information_reports_progress_and_stops():
    updates = []
    listener = SimpleNamespace(report=updates.append, stopping=lambda: len(updates) == 2)
    with progress.reporting_to(listener), pytest.raises(progress.Stopped):
        correlate({name: np.arange(9.0) for name in "abc"}, method="mutual information")
    assert [(update.done, update.total) for update in updates] == [(0, 6), (1, 6)]


def test_classes_become_columns_and_other_text_is_listed():
    table = pd.DataFrame(
        {
            "size": [1.0, 2, 4, 8, 9],
            "kind": ["a", "a", "b", "b ", None],
            "file": list("vwxyz"),
            "day": pd.date_range("2020", periods=5),
        }
    )
    result = correlate(table)
    assert result["first"].values.tolist() == ["size", "kind = a", "kind = b"]
    assert result.attrs["left_out"] == ["file", "day"]
    expected = stats.pointbiserialr([0, 0, 1, 1], [1, 2, 4, 8]).statistic
    assert cell(result, "size", "kind = b") == pytest.approx(expected)
    assert cell(result, "size", "kind = b", "count") == 4


def test_two_tables_are_matched_by_name_and_keep_what_a_scatter_plot_needs():
    features = samples("pqrs", x=[1.0, 2, 3, 5], Ra=[4.0, 1, 3, 2])
    targets = samples("tsrq", Ra=[0.0, 10, 6, 4])
    targets["Ra"].attrs["units"] = "µm"
    result = correlate(features, targets)
    assert result["second"].values.tolist() == ["Ra (target)"]
    assert cell(result, "x", "Ra (target)") == pytest.approx(1)
    points = result["values"].sel(column="Ra (target)")
    assert points.to_series().to_dict() == {"q": 4, "r": 6, "s": 10}
    assert points["column_units"] == "µm"
    xr.testing.assert_identical(correlate(features, targets, between="features"), correlate(features))
    xr.testing.assert_identical(correlate(features, targets, between="targets"), correlate(targets))


def test_clustering_only_reorders_and_puts_relatives_together():
    a, b, *noise = np.random.default_rng(0).normal(size=(4, 100))
    table = {"a1": a, "b1": b, "flat": 0 * a, "a2": 0.1 * noise[0] - a, "b2": b + 0.1 * noise[1]}
    for other in (None, {"a": a, "b": b}):
        plain, clustered = correlate(table, other), correlate(table, other, cluster=True)
        initials = "".join(name[0] for name in clustered["first"].values)
        assert "aa" in initials and "bb" in initials
        xr.testing.assert_identical(clustered.reindex_like(plain), plain)


@pytest.mark.parametrize(
    ("table", "other", "cause"),
    [
        ({"name": ["a", "b"]}, None, "no column of numbers or classes, only name"),
        ({"x": []}, None, "no rows"),
        ({"x": [1, 2]}, {"y": [1, 2, 3]}, "2 and 3 rows"),
        (samples("ab", x=[1, 2]), samples("cd", y=[1, 2]), "no sample in common"),
        (samples("aa", x=[1, 2]), samples("ab", y=[1, 2]), "appears twice"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(table, other, cause):
    with pytest.raises(InputError, match=cause):
        correlate(table, other)
