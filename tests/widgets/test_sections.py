"""Sections without a browser. With no event loop, every change is drawn before it returns."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from widgets.notebook import open_lesson
from widgets.section import SectionWidget
from widgets.state import State
from widgets.views.plots import MOST_POINTS, outline
from widgets.views.raster import cut, extent
from workbench import io
from workbench.course import find_lesson, lesson_names
from workbench.flow import SAMPLES
from workbench.flow.workspace import Workspace
from workbench.labs import surface


def opened(lesson, title, folder):
    lesson = find_lesson(lesson)
    widget = SectionWidget(lesson.section(title), State(lesson.flow, Workspace(folder, confined=True)))
    widget.refresh_now()
    return widget


def problems(widget):
    return " ".join(note.object for note in widget.panel.select() if "problem" in note.css_classes).strip()


def send(widget, address, name, content):
    widget.controls.controls[address].upload.param.update(filename=name, value=content)


@pytest.mark.parametrize("name", lesson_names())
def test_every_slider_works_at_both_ends(name, tmp_path):
    for section in find_lesson(name).sections:
        widget = opened(name, section.title, tmp_path)
        for address, control in widget.controls.controls.items():
            slider, usual = control.widget, control.widget.value
            if hasattr(slider, "start") and not isinstance(usual, tuple):
                for end in getattr(slider, "values", [slider.start, slider.end])[:: -1 if usual else 1]:
                    slider.value = end
                    assert (problems(widget), widget.settings[address]) == ("", end)
                slider.value = usual
        assert problems(widget) == ""


def test_a_widget_takes_variables_and_hands_back_what_is_on_screen():
    height = np.random.default_rng(0).normal(size=(40, 60))
    widget = open_lesson("reading-a-surface").section("Local moments", levelled=height)
    widget.controls.controls["local.window"].widget.value = 7
    assert widget.settings == {"local.window": 7}
    assert widget.selection == {"pixel": (20, 30)}
    assert widget.views[0].bars.data["top"].sum() == 49
    widget.results["local"]["mean"][:] = 0
    assert widget.results["local"].identical(surface.local_moments(height, window=7))


def test_a_bad_file_is_named_and_costs_nothing(tmp_path):
    widget = opened("first-arm", "Replay a recording", tmp_path)
    before = widget.results["recorded"]
    send(widget, "log.path", "<b>run.nc", b"not a dataset")
    assert "run.nc" in problems(widget)
    assert "<b>" not in problems(widget)
    assert widget.results["recorded"].identical(before)


def test_a_file_that_lacks_units_is_taken_once_they_are_given(tmp_path):
    widget = opened("reading-a-surface", "Standard roughness", tmp_path)
    send(widget, "measured.path", "bare.csv", "".join(f"{x},{(-1) ** x}\n" for x in range(200)).encode())
    assert "bare.csv" in problems(widget)
    widget.controls.controls["measured.height_units"].widget.value = "nm"
    widget.controls.controls["measured.position_units"].widget.value = "µm"
    assert problems(widget) == ""
    assert float(widget.results["roughness"]["Ra"]) == pytest.approx(1e-3, rel=1e-2)


def test_choices_follow_the_data(tmp_path):
    widget = opened("learning-from-images", "Train", tmp_path)
    widget.set({"model.targets": ["Sa"], "model.group": "specimen"})
    assert widget.controls.controls["model.targets"].widget.options == ["finish", "Sa", "Ssk", "specimen"]
    gallery = SectionWidget(find_lesson("learning-from-images").sections[0], widget.state)
    send(gallery, "images.source", "one.png", (SAMPLES / "surfaces/pitted-01a.png").read_bytes())
    assert (widget.settings["model.targets"], widget.settings["model.group"]) == ((), "")
    widget.buttons.run()
    assert "there are no labels" in problems(widget)


def test_a_misspelt_specimen_column_is_not_dropped_in_silence():
    widget = open_lesson("learning-from-images").section("Train", {"model.group": "specimn"})
    widget.buttons.run()
    assert "there is no column" in problems(widget)


def test_runs_are_overlaid_and_a_continued_one_is_extended(tmp_path):
    widget = opened("learning-from-images", "Train", tmp_path)
    curves = widget.views[0].curves
    curves.runs.clear()  # The default run is there if an earlier test has put it in the shared cache.
    for neurons in (8, 16):
        widget.set({"model.neurons": neurons, "model.epochs": 3})
        assert "model" not in widget.results
        widget.buttons.run()
    widget.buttons.carry_on()
    assert [run.sizes["epoch"] for run in curves.runs] == [3, 1003]
    assert [item.label.value for item in curves.items if item.visible] == [
        "Run 1: neurons 8",
        "Run 2: neurons 16",
    ]


def test_numeric_results_open_the_worst_images_first():
    images = io.read_images(SAMPLES / "surfaces")
    model = surface.train_predictor(images, ["Sa", "finish"], test_share=0.2, epochs=5)
    widget = open_lesson("learning-from-images").section("Judge it", model=model, images=images)
    errors = abs(surface.predict(model, images)["Sa"] - images["Sa"])[model["part"] == "test"]
    assert widget.views[0].gallery.cards.cards[0]["name"] == errors.idxmax().item()
    widget.views[0].target.value = "finish"
    assert widget.views[0].confusion.sum() == errors.size


def test_the_browser_gets_only_what_it_can_show():
    field = xr.DataArray(np.random.default_rng(0).random((4000, 5000), np.float32), dims=("y", "x"))
    whole = cut(field, extent(field), 500)["image"][0]
    np.testing.assert_allclose(whole, field.coarsen(y=8, x=10).mean(), rtol=1e-5)
    close = cut(field, (99.6, 120.4, 9.6, 30.4), 500)
    np.testing.assert_array_equal(close["image"][0], field[10:31, 100:121])
    assert (close["x"], close["y"], close["dw"]) == ([99.5], [9.5], [21])


@given(st.integers(1, 50_000), st.integers(0, 99))
def test_a_thinned_line_keeps_its_extremes(count, seed):
    values = np.random.default_rng(seed).normal(size=count)
    kept = outline(values)
    assert len(kept) <= MOST_POINTS + 2
    assert {0, count - 1, values.argmin(), values.argmax()} <= set(kept)
