"""The command that applies a remedy."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence


def command_with(given: Namespace, model: str, arguments: Sequence[tuple[str, str]]) -> str:
    """`model` names the one that was remedied, which the user may have left to us.

    It names none of this run's outputs, which it would overwrite, nor its checkpoint, which is of another model.
    """
    dropped = ArgumentParser(add_help=False, allow_abbrev=False)
    flags = ["--out", "--plot", "--save", "--checkpoint"]
    if "--model" in dict(arguments):
        flags += ["--model", "--prepare", "--set"]
        if not any(":" in rival for rival in given.rival):
            dropped.add_argument("--raw", action="store_true")
    elif given.model is None:
        arguments = [("--model", model), *arguments]
    for flag in flags:
        dropped.add_argument(flag)
    kept = dropped.parse_known_args(given.words)[1]
    added = [word for flag, value in arguments for word in ([f"{flag}={value}"] if value[:1] == "-" else [flag, value])]
    end = kept.index("--") if "--" in kept else len(kept)
    return shlex.join(["samplewise", *kept[:end], *added, *kept[end:]])
