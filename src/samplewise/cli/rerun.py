"""The commands to run next: one that applies a remedy, and another question about the same table."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence

from samplewise.cli.flags import Command, add_changes, add_columns, add_data, add_reading, is_own
from samplewise.show.page import TABLE


def command_with(given: Namespace, model: str, arguments: Sequence[tuple[str, str]]) -> str:
    """`model` names the one that was remedied, which the user may have left to us.

    It names none of this run's outputs, which it would overwrite, nor its checkpoint, which is of another model.
    """
    dropped = ArgumentParser(add_help=False, allow_abbrev=False)
    flags = ["--out", "--plot", "--save", "--checkpoint"]
    if "--model" in dict(arguments):
        flags += ["--model", "--prepare", "--set"]
        if not any(map(is_own, given.rival)):
            dropped.add_argument("--raw", action="store_true")
    elif given.model is None:
        arguments = [("--model", model), *arguments]
    for flag in flags:
        dropped.add_argument(flag)
    kept = dropped.parse_known_args(given.words)[1]
    added = [word for flag, value in arguments for word in ([f"{flag}={value}"] if value[:1] == "-" else [flag, value])]
    end = kept.index("--") if "--" in kept else len(kept)
    return shlex.join(["samplewise", *kept[:end], *added, *kept[end:]])


def on_this_table(given: Namespace, command: str) -> str:
    """With the file, the model, the loss and the flags that read the table, where `command` has a placeholder."""
    before, placeholder, after = command.partition(TABLE)
    return before + shlex.join(_words(given, add_data)) + after if placeholder else command


def predicting(given: Namespace, model: str, *, own: bool) -> str:
    """The flags that change a model are for the user's `own` alone."""
    changed: dict[str, object] = {"model": model, "raw": given.raw and is_own(model)}
    changed |= {} if own else {"prepare": [], "set": []}
    words = _words(Namespace(**vars(given) | changed), add_columns)
    return shlex.join(["samplewise", "predict", str(given.file), "NEW.csv", *words, "--save-rows=predictions.csv"])


def _words(given: Namespace, add_table: Callable[[ArgumentParser], None]) -> list[str]:
    parser = ArgumentParser()
    for add in (add_table, add_reading, add_changes):
        add(parser)
    flags = {name.replace("_", "-"): getattr(given, name) for name in vars(parser.parse_args([]))}
    flags |= {"command" if isinstance(given.model, Command) else "model": given.model, "loss": given.loss[:1]}
    words = [str(file)] if (file := flags.pop("file", None)) else []
    for flag, value in flags.items():
        values = value if isinstance(value, list) else [value]
        words += [f"--{flag}" if each is True else f"--{flag}={each}" for each in values if each]
    return words
