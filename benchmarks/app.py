"""How quickly the app answers, in a real browser on the same computer."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.measure import Row, median_seconds
from tests.browser import driver

# From the key press until the plot has new data and the browser has had a frame to draw it.
_STOPWATCH = """new Promise((resolve) => {{
  let start
  addEventListener("keydown", () => (start = performance.now()), {{ capture: true, once: true }})
  const change = figure({title!r}).model.renderers[0].data_source.properties.data.change
  const changed = () => {{
    change.disconnect(changed)
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)))
  }}
  change.connect(changed)
}})"""


def _slider(page: Any, label: str, title: str, presses: int) -> str:
    driver.until(page, f"data({title!r})")
    times = []
    for _ in range(presses + 1):
        page.wait_for_timeout(300)
        driver.ask(page, f"void (window.stopwatch = {_STOPWATCH.format(title=title)})")
        driver.press_slider(page, label, "ArrowRight")
        times.append(page.evaluate("window.stopwatch"))
    return f"median {np.median(times[1:]):.0f} ms, 95th percentile {np.percentile(times[1:], 95):.0f} ms"


def _pages(page: Any, address: str, folder: Path) -> Iterator[Row]:
    for lesson, label, title in (
        ("first-arm", "Stiffness", "Joint angle"),
        ("first-gimbal", "Gain", "Platform"),
    ):
        page.goto(f"{address}/lesson/{lesson}")
        yield Row(f"{lesson}: slider to redrawn plot, while animating", _slider(page, label, title, 20))
    start = time.perf_counter()
    page.goto(f"{address}/lesson/reading-a-surface")
    page.get_by_text("120 images").wait_for()
    yield Row("open a lesson on a warm server", f"{time.perf_counter() - start:.1f} s")
    driver.go_to(page, "Local moments")
    yield Row("window slider on a sample photo", _slider(page, "Window", "Local kurtosis", 20))

    noise = np.random.default_rng(0).integers(60, 200, (1000, 1250, 3), np.uint8)
    Image.fromarray(noise).resize((5000, 4000)).save(folder / "large.jpg")
    driver.go_to(page, "Choose a photo")
    driver.upload(page, "source", folder / "large.jpg")
    page.get_by_text("5000 × 4000").wait_for()
    start = time.perf_counter()
    driver.go_to(page, "Local moments")
    driver.until(page, "data('Local kurtosis')?.dw[0] === 5000")
    yield Row("20-megapixel photo: from its thumbnail to five maps", f"{time.perf_counter() - start:.1f} s")
    yield Row("20-megapixel photo: window slider", _slider(page, "Window", "Local kurtosis", 5))
    page.mouse.move(*driver.spot(page, "Local mean", 2500, 2000))
    page.keyboard.down("Control")
    start = time.perf_counter()
    page.mouse.wheel(0, -200)
    driver.until(page, "data('Local kurtosis').dw[0] < 5000")
    yield Row("20-megapixel photo: zoom to sharper maps", f"{1000 * (time.perf_counter() - start):.0f} ms")


def run() -> Iterator[Row]:
    command = [sys.executable, "-m", "widgets.cli", "--help"]
    yield Row("neuroservo --help", f"{median_seconds(lambda: subprocess.check_output(command)):.2f} s")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, sync_playwright() as playwright:
        folder, port = Path(name), driver.free_port()
        address, start = f"http://localhost:{port}", time.perf_counter()
        with driver.running(
            ["serve", "--port", port, "--no-browser", "--workspace", folder], address, folder / "log"
        ):
            yield Row("from the command to the home page", f"{time.perf_counter() - start:.1f} s")
            yield from _pages(
                driver.launch(playwright).new_page(viewport={"width": 1440, "height": 1100}), address, folder
            )
