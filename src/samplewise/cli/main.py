"""Runs a command, and turns its outcome into an exit code. The work is imported only once it is needed."""

import os
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module

from samplewise.cli.parser import build_parser
from samplewise.core.words import printable

_MODULES = dict.fromkeys(("analyze", "compare", "sweep"), "measuring")


def main(arguments: Sequence[str] | None = None) -> int:
    """0 on success, 2 for a user's mistake, 130 after Ctrl-C."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # some consoles lack × and −
    try:
        given = build_parser().parse_args(arguments or ["--help"])
        given.command = shlex.join(["samplewise", *arguments])
        getattr(import_module(f"samplewise.cli.{_MODULES.get(given.name, given.name)}"), given.name)(given)
    except ValueError as error:
        print(f"samplewise: {printable(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        resume = " The same command resumes from the checkpoint." if "--checkpoint" in arguments else ""
        print(f"samplewise: stopped.{resume}", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
    return 0
