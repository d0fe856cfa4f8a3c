"""The command `hairline`."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from hairline import __version__
from hairline.cli.console import run_command

_MODULES = ("general", "inspect", "map", "compare", "library")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["app"]
    parser = argparse.ArgumentParser("hairline", description="Finds and measures cracks in photos, offline.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Importing them all would take longer than a small photo does.
    for module in _imported(arguments[:1] if arguments[0] in _MODULES[1:] else _MODULES):
        module.add_to(commands)
    return run_command(parser, arguments)


def _imported(names: Sequence[str]) -> list[ModuleType]:
    # No matrix here is large, and idle BLAS threads would spin on the cores that the photo needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the libraries for garbage, as they load and at the end, would be a sixth of a small photo's time.
    gc.disable()
    modules = [import_module(f"hairline.cli.{name}") for name in names]
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    return modules
