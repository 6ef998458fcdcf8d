from typing import Annotated, Literal

import numpy as np
import pandas as pd
import pytest

from workbench.flow import Field, InputError, Setting, Table, step
from workbench.flow.step import find_step


@step
def echo(
    field: Field,
    table: Table | None = None,
    window: Annotated[int, Setting(3, 101, step=2, units="px")] = 3,
    scales: Annotated[tuple[float, ...], Setting(0, 10)] = (),
    cutoff: float | None = None,
    form: Literal["flat", "tilted"] = "flat",
):
    return field, table, window, scales


def test_the_signature_gives_ports_and_settings():
    assert list(echo.step.ports) == ["field", "table"]
    assert list(echo.step.settings) == ["window", "scales", "cutoff", "form"]


def test_plain_values_become_what_the_step_declares():
    field, table, window, scales = echo([[1, 2], [3, 4]], pd.DataFrame({"a": [1]}), np.int64(5), np.arange(2))
    assert field.dims == ("y", "x")
    assert table["a"].dims == ("row",)
    assert (window, scales) == (5, (0.0, 1.0))


def test_masked_points_become_missing():
    assert np.isnan(echo(np.ma.masked_equal([1, 2], 2))[0].values).tolist() == [False, True]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"window": 1}, "window must be at least 3 px, not 1"),
        ({"window": 4}, "one of 3, 5, 7"),
        ({"window": 3.5}, "window cannot be 3.5"),
        ({"scales": [1, 11]}, "at most 10, not 11"),
        ({"cutoff": float("nan")}, "finite"),
        ({"form": "round"}, "'flat' or 'tilted'"),
        ({"field": [[1], [1, 2]]}, "field: .* rows differ"),
        ({"field": "photo.png"}, "field: expected numbers"),
        ({"table": 3}, "table: expected a table, got int"),
    ],
)
def test_a_bad_argument_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        echo(**{"field": [1.0]} | arguments)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("scales", "[1, 2.5]", (1, 2.5)),
        ("scales", " 1; 2 ", (1, 2)),
        ("scales", "1 2", (1, 2)),
        ("scales", "0,5; 2", (0.5, 2)),
        ("scales", "", ()),
        ("cutoff", "0,8", 0.8),
        ("cutoff", "", None),
    ],
)
def test_settings_are_read_as_people_type_them(name, text, value):
    argument = echo.step.setting(name)
    assert argument.check(argument.parse(text)) == value


def test_a_number_that_could_be_a_thousand_times_larger_is_refused():
    with pytest.raises(InputError, match=r"1\.500 or 1500"):
        echo.step.setting("cutoff").parse("1,500")


def test_a_step_name_cannot_import_other_modules():
    with pytest.raises(InputError, match=r"no step 'os\.system'"):
        find_step("os.system")
    with pytest.raises(InputError, match=r"surface\.local_moments"):
        find_step("surface.local_moment")
