"""Sets up a pinned environment in .venv, and runs Neuroservo in it.

python run.py          open the app
python run.py lab      open JupyterLab on the notebooks
python run.py test     run the tests
python run.py check    run ruff, mypy and the layer check
python run.py bench    print speed and accuracy beside peers

Anything else, such as `list`, `run` or `--port 8000`, goes to the `neuroservo` command.
"""

# This file must start on any Python 3, so that it can say when one is too old.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")

TOOLS = {
    "test": [[PYTHON, "-m", "pytest"]],
    "bench": [[PYTHON, "-m", "benchmarks"]],
    "check": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(PROGRAMS / "lint-imports")],
    ],
}


def install(with_tools: bool) -> None:
    """Install unless this checkout, these pins and this Python already have been."""
    sources = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    wanted = hashlib.sha256(repr((sources, ROOT)).encode()).hexdigest()
    stamps = [ENVIRONMENT / "installed-app", ENVIRONMENT / "installed-tools"][: 2 if with_tools else 1]
    if all(stamp.is_file() and stamp.read_text() == wanted for stamp in stamps):
        return
    print("Setting up .venv. The first time takes a few minutes and about 2 GB.", flush=True)
    if not any(PROGRAMS.glob("pip*")) and subprocess.call([sys.executable, "-m", "venv", str(ENVIRONMENT)]):
        sys.exit("Python could not make an environment. On Debian or Ubuntu, install python3-venv.")
    project = ".[test]" if with_tools else "."
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", project], cwd=ROOT
    ):
        sys.exit(
            "The installation failed; pip's reason is above. Check the network and the free space, and retry."
        )
    for stamp in stamps:
        stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Neuroservo needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["serve", *arguments]
    name, rest = arguments[0], arguments[1:]
    install(with_tools=name in TOOLS)
    # As if the environment were activated, so that Jupyter starts its kernels in it.
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if name in TOOLS:
        return int(any([subprocess.call([*command, *rest], cwd=ROOT) for command in TOOLS[name]]))  # noqa: C419
    command = [PYTHON, "-m", "widgets.cli", *arguments]
    if os.name == "posix":
        # In place of this process, so that a signal reaches the server itself.
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
