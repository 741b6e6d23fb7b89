"""Describes the installed interface as JSON data, so that two releases can be compared."""

import argparse
import contextlib
import dataclasses
import inspect
from collections import deque
from collections.abc import Mapping
from unittest import mock

from samplewise.cli.main import main

# Labels for people, where other keys are names for programs.
_LABELLED = ("causes[].curves", "causes[].lines")


def parameters(function):
    """A default is given by its repr, or as "factory" where a dataclass makes it afresh."""
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        default = None if parameter.default is parameter.empty else repr(parameter.default).strip("<>")
        found[name] = {"kind": parameter.kind.name, "default": default}
    return found


def members(record):
    return [name for name in dir(record) if not name.startswith("_")]


def records(results):
    """The shortest route from `results` to each type of record in them."""
    found, waiting = {}, deque([([], results)])
    while waiting:
        route, value = waiting.popleft()
        if dataclasses.is_dataclass(value):
            found.setdefault(type(value).__name__, route)
            waiting += [([*route, name], getattr(value, name)) for name in members(value)]
        elif isinstance(value, Mapping | list | tuple):
            items = value.items() if isinstance(value, Mapping) else enumerate(value)
            waiting += [([*route, key], item) for key, item in items]
    return found


def follow(value, route):
    for step in route:
        value = value[step] if isinstance(value, Mapping) or isinstance(step, int) else getattr(value, step)
    return value


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    inner = [(f"{path}.{'*' if path.endswith(_LABELLED) else key}".lstrip("."), item) for key, item in value.items()]
    return {found for name, item in inner for found in (name, *key_paths(item, name))}


def flags():
    """Each command's arguments, read from the parser that the command itself builds."""
    stop = mock.patch.object(argparse.ArgumentParser, "parse_known_args", autospec=True, side_effect=SystemExit)
    with stop as parse, contextlib.suppress(SystemExit):
        main(["--help"])
    parser = parse.call_args.args[0]
    (commands,) = (action.choices for action in parser._actions if isinstance(action.choices, dict))
    return {"samplewise": _arguments(parser)} | {name: _arguments(command) for name, command in commands.items()}


def _arguments(parser):
    return {
        flag: {
            "values": action.nargs,
            "repeats": isinstance(action, argparse._AppendAction),
            "required": action.required,
            "choices": list(action.choices or ()),
            # A switch is off until it is given, whichever way round it is stored.
            "default": None if action.nargs == 0 or action.default in (None, []) else str(action.default),
        }
        for position, action in enumerate(sorted(parser._actions, key=lambda action: bool(action.option_strings)))
        for flag in action.option_strings or [f"positional {position}"]
    }


def settings(estimators):
    """What the estimators are set to. A scikit-learn with other defaults makes them other models."""
    plain = (str, int, float, type(None))
    return [
        {name: repr(value) for name, value in estimator.get_params().items() if isinstance(value, plain)}
        for estimator in estimators
    ]
