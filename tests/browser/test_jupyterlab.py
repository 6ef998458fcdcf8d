import secrets

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.driver import ask, free_port, press_slider, running, spot, until

CELLS = {
    "curves": [
        """
from widgets.notebook import LiveCurves, start
import keras, numpy as np
start()
x = np.random.default_rng(0).normal(size=(256, 3))
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("adam", "mse")
curves = LiveCurves()
curves""",
        """
history = await curves.fit(model, x, x.sum(axis=1), validation_split=0.2, epochs=100_000)
print("Stopped early:", 1 < history.sizes["epoch"] < 100_000)""",
        "model.fit(x, x.sum(axis=1), epochs=100_000, verbose=0, callbacks=[curves.callback()]);",
    ],
    "widgets": [
        """
import numpy as np
from widgets.notebook import open_lesson
height = np.random.default_rng(0).normal(size=(50, 50))
widget = open_lesson("reading-a-surface").section("Local moments", levelled=height)
widget""",
        """print(widget.settings, widget.selection, widget.results["local"].attrs["window"])""",
        """
training = open_lesson("learning-from-images").section("Train", {"model.epochs": 100_000})
training""",
        """
epochs = training.results["model"].sizes["epoch"]
print("Epochs agree:", epochs == training.settings["model.epochs"])""",
    ],
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder, port, token = tmp_path_factory.mktemp("lab"), free_port(), secrets.token_hex()
    for name, sources in CELLS.items():
        cells = [nbformat.v4.new_code_cell(source.strip()) for source in sources]
        kernel = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / f"{name}.ipynb"
        )
    address = f"http://localhost:{port}"
    options = ["--no-browser", "--allow-root", f"--port={port}", f"--IdentityProvider.token={token}"]
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(variable, str(folder / ".jupyter"))
        with running(["lab", "--workspace", folder, *options], f"{address}/api", folder / "lab.log"):
            assert (folder / "notebooks/live-curves.ipynb").exists()
            yield lambda name: f"{address}/lab/workspaces/{name}/tree/{name}.ipynb?token={token}"


def run_cell(page, index):
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-Cell .cm-content").nth(index).click()
    page.keyboard.press("Control+Enter")


def watch_it_grow(page):
    reached = "(data('Loss')?.x.at(-1) ?? 0)"
    for _ in range(3):
        until(page, f"{reached} > {ask(page, reached)}")


def test_any_keras_model_gets_live_curves(page, lab):
    page.goto(lab("curves"))
    run_cell(page, 0)
    until(page, "figure('Loss')")
    run_cell(page, 1)
    watch_it_grow(page)
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.get_by_text("Stopped early: True")).to_be_visible()
    run_cell(page, 2)
    watch_it_grow(page)


def test_lesson_widgets_work_and_hand_back_their_state(page, lab):
    page.goto(lab("widgets"))
    run_cell(page, 0)
    until(page, "data('Local mean')")
    press_slider(page, "Window", "ArrowRight")
    expect(page.get_by_text("17 × 17 px")).to_be_visible()
    page.mouse.click(*spot(page, "Local mean", 10, 40))
    until(page, "figure('x = 10, y = 40')")
    run_cell(page, 1)
    expect(page.get_by_text("{'local.window': 17} {'pixel': (40, 10)} 17")).to_be_visible()

    run_cell(page, 2)
    page.get_by_role("button", name="Train", exact=True).click()
    watch_it_grow(page)
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.get_by_role("button", name="Continue", exact=True)).to_be_enabled()
    run_cell(page, 3)
    expect(page.get_by_text("Epochs agree: True")).to_be_visible()
