"""Serves the pages to this computer."""

import errno
import threading
import warnings
import webbrowser
from collections.abc import Callable
from typing import Any

from panel.io.server import get_server

from widgets.pages import home_page, lesson_page
from workbench.course import find_lesson, lesson_names
from workbench.flow import InputError
from workbench.flow.evaluation import Evaluation, Waiting
from workbench.flow.workspace import Workspace


def _warm_up(workspace: Workspace) -> None:
    """Compile and compute each lesson's defaults while the visitor is still reading the home page."""
    for lesson in map(find_lesson, lesson_names()):
        evaluation = Evaluation(lesson.flow, workspace)
        for node in lesson.flow.nodes:
            try:
                evaluation.result(node, slow=False)
            except (Waiting, InputError):
                continue


def serve(workspace: Workspace, port: int, browser: bool) -> None:
    def opener(name: str) -> Callable[[], Any]:
        return lambda: lesson_page(name, workspace)

    routes: dict[str, Any] = {"/": home_page} | {f"/lesson/{name}": opener(name) for name in lesson_names()}
    # Bokeh warns when a widget that joined the page late sends its first message, and then handles it well.
    warnings.filterwarnings("ignore", "reference already known")
    origins = [f"{host}:{port}" for host in ("localhost", "127.0.0.1")]
    try:
        server = get_server(routes, port=port, address="127.0.0.1", websocket_origin=origins)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"port {port} is in use; stop the other program, or choose another with --port"
            ) from None
        raise
    address = f"http://localhost:{port}/"
    print(
        f"Neuroservo is at {address}\nYour files are kept in {workspace.root}\nPress Ctrl+C to stop.",
        flush=True,
    )
    threading.Thread(target=_warm_up, args=(workspace,), daemon=True).start()
    if browser:
        server.io_loop.add_callback(webbrowser.open, address)
    server.run_until_shutdown()
