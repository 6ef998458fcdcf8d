import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from workbench.flow import InputError
from workbench.learn import assignment
from workbench.learn.splits import link_groups


def table(**columns):
    return xr.Dataset({name: ("sample", np.array(values)) for name, values in columns.items()})


def parts_of(labels, together=(), split=None, test=0.2, validation=0.2, seed=0, classes=True):
    return assignment.assign_parts(labels, {"y": classes}, together, split, test, validation, seed)


@given(
    st.lists(st.tuples(st.integers(0, 25), st.integers(0, 60)), min_size=4, max_size=60), st.integers(0, 99)
)
def test_no_shared_value_straddles_a_split(rows, seed):
    specimen, picture = np.array(rows).T
    parts = parts_of(table(y=specimen % 3), [specimen, picture], seed=seed)
    assert "training" in parts
    for column in (specimen, picture):
        assert all(len(set(parts[column == value])) == 1 for value in column)


def test_groups_ignore_case_and_spaces_and_blanks_link_nothing():
    groups = link_groups(5, [np.array(["A1", "a1 ", "", "", "B"], object)])
    assert groups[0] == groups[1]
    assert len(set(groups)) == 4


@pytest.mark.parametrize("seed", range(5))
def test_classes_are_held_out_in_proportion(seed):
    y = np.repeat(["common", "rare"], [90, 10])
    parts = parts_of(table(y=y), seed=seed)
    assert [((parts == "test") & (y == name)).sum() for name in ("common", "rare")] == [18, 2]


def test_a_given_split_is_kept_and_only_completed():
    given = ["Train"] * 10 + ["TEST "] * 3 + [""]
    parts = parts_of(table(y=np.arange(14.0), split=given), split="split", classes=False)
    assert parts[10:].tolist() == ["test"] * 3 + ["unused"]
    assert sorted(parts[:10]) == ["training"] * 8 + ["validation"] * 2


def test_a_given_split_that_leaks_is_refused():
    labels = table(y=[0, 1] * 3, split=["train"] * 5 + ["test"])
    with pytest.raises(InputError, match="0 in training and 5 in test"):
        parts_of(labels, [np.array(list("abcdea"))], "split")


def test_unlabelled_samples_are_left_out():
    assert parts_of(table(y=[1, 2, 3, 4, np.nan]), classes=False)[-1] == "unused"


def test_columns_are_found_without_being_named():
    labels = table(Specimen_ID=["a", "b"], subset=["train", "val"], Ra=[1.5, 2], Label=[2, 2])
    assert assignment.group_column(labels, "") == "Specimen_ID"
    assert assignment.split_column(labels, "") == "subset"
    assert assignment.target_columns(labels, (), ["Specimen_ID", "subset"]) == ["Label"]
    assert assignment.target_columns(labels, ("ra",), []) == ["Ra"]
    assert assignment.holds_classes(labels["Label"], "automatic")
    assert not assignment.holds_classes(labels["Label"], "numbers")
    assert not assignment.holds_classes(labels["Ra"], "automatic")


@pytest.mark.parametrize("seed", range(20))
def test_no_class_loses_its_last_specimen_and_no_large_one_takes_most_of_the_data(seed):
    y = np.array(["rare", *["a", "b"] * 50])
    specimen = np.r_[np.arange(10), np.full(91, 10)]
    parts = parts_of(table(y=y), [specimen], seed=seed)
    assert set(y[parts == "training"]) == set(y)
    assert (parts == "training").sum() > 90
    assert "test" in parts


def test_bookkeeping_is_not_mistaken_for_something_else():
    labels = table(column_1=[0, 1], status=["valid", "valid"], group=["A", "B"], height_label=[1.5, 2.5])
    labels["height_label"].attrs["units"] = "mm"
    assert assignment.split_column(labels, "") is None
    assert assignment.group_column(labels, "", targets=["group"]) is None
    assert assignment.target_columns(labels, (), []) == ["status"]
    assert assignment.target_columns(labels, ("height", "height_label (mm)"), []) == ["height_label"]


def test_a_slip_among_numbers_does_not_make_them_classes():
    with pytest.raises(InputError, match="'broken'"):
        assignment.holds_classes(table(Ra=np.array([*"1122334", "broken"], object))["Ra"], "automatic")
    assert not assignment.holds_classes(table(label=np.arange(200, 222))["label"], "automatic")
