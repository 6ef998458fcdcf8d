"""`python run.py bench [NAME ...]`: every benchmark, or the named ones."""

import importlib
import os
import platform
import sys
import tempfile

NAMES = ("moments", "roughness", "reading", "simulation", "learning", "app")


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {', '.join(unknown)}; the benchmarks are {', '.join(NAMES)}.")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        # An empty cache, so that "first run" means the same every time.
        os.environ["NEUROSERVO_CACHE"] = cache
        for name in names or NAMES:
            print(f"\n{name}")
            for row in importlib.import_module(f"benchmarks.{name}").run():
                verdict = {None: "", True: "met", False: "MISSED"}[None if row.met is None else bool(row.met)]
                print(f"  {row.what:<66} {row.measured}  {row.target} {verdict}".rstrip(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
