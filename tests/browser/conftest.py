import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import free_port, launch, running, watched_page

expect.set_options(timeout=60_000)


# Playwright runs an event loop in this thread, which other tests must not find still running.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """Every test also asserts that the console shows no error, and that no other host is asked."""
    page, faults = watched_page(browser)
    yield page
    page.context.close()
    assert not faults, "\n".join(faults)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("served"), free_port()
    address, log = f"http://localhost:{port}", folder / "server.log"
    with pytest.MonkeyPatch.context() as patch:
        # A model that another test had left in the shared cache would not wait for Train.
        patch.setenv("NEUROSERVO_CACHE", str(folder / "shared"))
        with running(["serve", "--port", port, "--no-browser", "--workspace", folder], address, log):
            yield address
    assert "Traceback" not in log.read_text()
