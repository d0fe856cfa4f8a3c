"""The command `hairline`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from app import __version__
from app.console import run_command

_MODULES = ("general", "inspect", "compare", "library")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = (sys.argv[1:] if arguments is None else arguments) or ["app"]
    parser = argparse.ArgumentParser("hairline", description="Finds and measures cracks in photos, offline.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Importing them all would take longer than a small photo does.
    for module in arguments[:1] if arguments[0] in _MODULES[1:] else _MODULES:
        import_module(f"app.commands.{module}").add_to(commands)
    return run_command(parser, arguments)
