"""Writes docs/reference.md from the docstrings: python scripts/reference.py"""

import inspect
import re
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path

import samplewise as sw

RECORDS = {
    "questions.analyze.result": ["Analysis"],
    "core.findings": ["Finding"],
    "insight.advice.results": ["Advice"],
    "insight.gain": ["Gain", "Outlook"],
    "insight.advice.money": ["Purchase", "Offer"],
    "insight.advice.window": ["Window"],
    "questions.explain.results": ["Cause", "Remedy"],
    "insight.advice.verdict": ["Verdict"],
    "insight.shape": ["Diagnosis", "Rise"],
    "insight.split": ["Limit"],
    "insight.forecast": ["Forecast", "Backtest", "RowsNeeded"],
    "questions.compare.comparison": ["Comparison"],
    "insight.paired": ["Difference", "Crossing"],
    "core.curve": ["NoiseFloor", "Sweep"],
    "questions.sweep.complexity": ["ComplexityMap"],
    "exact.ledger": ["Ledger"],
    "exact.linear_fit": ["LinearFit"],
    "textbook.ensemble": ["Ensemble"],
    "textbook.approximation": ["Approximation"],
    "textbook.free_lunch": ["NoFreeLunch"],
}
CURVE_METHODS = ("from_points", "to_frame", "to_dict", "save")


def markdown(docstring):
    """The entries of a numpydoc section become bullets, and examples code blocks."""
    parts = []
    for part in inspect.cleandoc(docstring).split("\n\n"):
        title, body = re.fullmatch(r"(?:(\w+)\n-+\n)?(.*)", part, flags=re.S).groups()
        if body.startswith(">>>"):
            body = f"```pycon\n{body}\n```"
        elif title:
            lead = "Returns " if title == "Returns" else "- "
            body = re.sub(r"^(\S.*)\n {4}", rf"{lead}`\1`: ", body, flags=re.M).replace("\n    ", " ")
        parts.append(body)
    return "\n\n".join(parts)


def signature(name, item):
    if is_dataclass(item):
        return ""
    parameters = [
        p.replace(annotation=p.empty) for p in inspect.signature(item).parameters.values() if p.name != "self"
    ]
    return f"`{name}{inspect.Signature(parameters)}`\n\n"


def entry(name, item):
    return f"### {name}\n\n{signature(name, item)}{markdown(item.__doc__)}\n"


def reference():
    lines = [
        "# Reference\n",
        "Generated from the docstrings by `make docs`. For the command line, run `samplewise COMMAND --help`.\n",
        "## Functions and classes\n",
        *(entry(f"sw.{name}", getattr(sw, name)) for name in sw.__all__),
        "## Methods of a curve\n",
        *(entry(f"Curve.{name}", getattr(sw.Curve, name)) for name in CURVE_METHODS),
        "## Results\n",
        "Functions return these records. Their fields are public; the modules that define them are not.\n",
    ]
    for module, names in RECORDS.items():
        lines += [entry(name, getattr(import_module(f"samplewise.{module}"), name)) for name in names]
    return "\n".join(lines)


if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "reference.md").write_text(reference(), encoding="utf-8")
