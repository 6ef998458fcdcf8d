"""The `neuroservo` command. Each subcommand imports what it needs, so `--help` answers at once."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path


def _serve(arguments: argparse.Namespace) -> int:
    from widgets.server import serve
    from workbench.flow.workspace import Workspace

    serve(Workspace(arguments.workspace, confined=True), arguments.port, not arguments.no_browser)
    return 0


def _lab(arguments: argparse.Namespace) -> int:
    from jupyterlab.labapp import LabApp

    from workbench.course.notebooks import copy_notebooks
    from workbench.flow.workspace import Workspace

    root = Workspace(arguments.workspace).root
    copy_notebooks(root / "notebooks")
    # The news feed and the update check are JupyterLab's only requests to other hosts.
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    start = [f"--ServerApp.root_dir={root}", "--LabApp.default_url=/lab/tree/notebooks"]
    os.environ["NEUROSERVO_WORKSPACE"] = str(root)
    LabApp.launch_instance([*offline, *start, *arguments.extra])
    return 0


def _list(arguments: argparse.Namespace) -> int:
    from workbench.course import lesson_names

    print(*lesson_names(), sep="\n")
    return 0


def _run(arguments: argparse.Namespace) -> int:
    from widgets.batch import run

    run(arguments.name, arguments.out, arguments.set, arguments.workspace)
    return 0


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="neuroservo", description="A workbench for neural networks in robotics."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    serve = commands.add_parser("serve", help="open the app")
    serve.add_argument("--port", type=_port, default=5006, help="default: %(default)s")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    lab = commands.add_parser(
        "lab", help="open JupyterLab on the notebooks", epilog="Other options go to JupyterLab."
    )
    listing = commands.add_parser("list", help="print the names of the lessons")
    run = commands.add_parser("run", help="run a lesson or a flow file, and save its results")
    run.add_argument("name", metavar="NAME_OR_FILE")
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the .nc files go")
    run.add_argument(
        "--set", action="append", default=[], metavar="NODE.SETTING=VALUE", help="may be repeated"
    )
    for command in (serve, lab, run):
        command.add_argument(
            "--workspace", type=Path, metavar="DIR", help="your files; default: ~/neuroservo"
        )
    for command, action in ((serve, _serve), (lab, _lab), (listing, _list), (run, _run)):
        command.set_defaults(action=action)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, extra = parser.parse_known_args(argv)
    if extra and arguments.action is not _lab:
        parser.error(f"unrecognised arguments: {' '.join(extra)}")
    arguments.extra = extra

    from workbench.flow import InputError

    try:
        return arguments.action(arguments)
    except (InputError, OSError) as error:
        print(f"neuroservo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
