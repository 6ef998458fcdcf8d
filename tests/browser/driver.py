"""Drives the product in a real Chromium, and notes every console error and every request to another host."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def launch(playwright):
    """The Chromium that is installed, or else Playwright's own, which is fetched once."""
    found = os.environ.get("NEUROSERVO_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not found and not Path(playwright.chromium.executable_path).exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    return playwright.chromium.launch(executable_path=found, args=QUIET)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(arguments, url, log):
    """Run `neuroservo ARGUMENTS` for the length of the block, once `url` answers."""
    with log.open("w") as output:
        command = [sys.executable, "-m", "widgets.cli", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            try:
                urllib.request.urlopen(url, timeout=60).close()
                break
            except OSError:
                time.sleep(0.1)
        yield
    finally:
        process.terminate()
        process.wait(30)


def watched_page(browser, **options):
    """A page, and the list that collects its faults."""
    page = browser.new_context(viewport={"width": 1440, "height": 1300}, **options).new_page()
    page.set_default_timeout(60_000)
    faults = []

    def elsewhere(url):
        return urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname != "localhost"

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    page.route(elsewhere, refuse)
    page.on("pageerror", lambda error: faults.append(error.stack or str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    return page, faults


_FIGURES = """
const figures = () => [...Bokeh.index.all_views()].filter(
  ({ model, el }) => model.type === "Figure" && el.checkVisibility() && el.clientWidth > 0)
const figure = (title) => figures().find((view) => view.model.title.text.includes(title))
const data = (title, renderer = 0) => figure(title)?.model.renderers[renderer].data_source.data
"""


def ask(page, expression):
    """Evaluate JavaScript in which `figure(title)` is a visible plot and `data(title)` its columns."""
    return page.evaluate(f"() => {{ {_FIGURES}; return {expression} }}")


def until(page, expression):
    page.wait_for_function(f"() => {{ if (!window.Bokeh?.index) return; {_FIGURES}; return {expression} }}")


def spot(page, title, x, y):
    """Where a point of a plot lies on the screen."""
    ask(page, f"figure({title!r}).el.scrollIntoView({{block: 'center'}})")
    return ask(
        page,
        f"""(({{el, frame}}) => [el.getBoundingClientRect().x + frame.x_scale.compute({x}),
            el.getBoundingClientRect().y + frame.y_scale.compute({y})])(figure({title!r}))""",
    )


def go_to(page, section):
    page.locator(".MuiListItemButton-root", has_text=section).click()
    page.get_by_role("heading", name=section).wait_for()


def shown(page, selector, **options):
    return page.locator(selector, **options).filter(visible=True)


def upload(page, setting, *paths):
    shown(page, f".file-{setting}").locator("input[type=file]").set_input_files(paths)


def choose(page, label, option):
    shown(page, ".MuiFormControl-root", has_text=label).first.get_by_role("combobox").click()
    shown(page, ".MuiMenuItem-root").get_by_text(option, exact=True).click()
    shown(page, ".MuiMenuItem-root").first.wait_for(state="hidden")


def press_slider(page, label, key, times=1):
    thumb = shown(page, ".MuiFormControl-root", has_text=label).first.locator("input[type=range]").first
    for _ in range(times):
        thumb.press(key)


def download(page, node, label, folder):
    with page.expect_download() as arriving:
        shown(page, f".download-{node}").get_by_role("button", name=label).click()
    path = folder / arriving.value.suggested_filename
    arriving.value.save_as(path)
    return path
