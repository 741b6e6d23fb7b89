"""The flags that several commands share. Nothing heavy is imported here."""

from argparse import Action, ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

MODELS = "blend, linear, least-squares, knn, kernel, tree, forest, boosting, svm, naive-bayes, lda, mlp"
MODELS += "; xgboost, lightgbm or catboost if installed; or module:attr"
_TABLE = "CSV, a workbook, JSON, Parquet, Feather, Stata, SAS, ARFF, libsvm or a folder of parts; - for standard input."


class Command(str):
    """The text of --command, where a model's name may stand."""


def is_own(model: str) -> bool:
    return isinstance(model, Command) or ":" in model


class Once(Action):
    """For a flag that could be taken to add up when it is given twice, so that the last must not silently win."""

    def __call__(self, parser: ArgumentParser, given: Namespace, value: Any, flag: str | None = None) -> None:
        if (earlier := getattr(given, self.dest)) is not self.default and earlier != value:
            parser.error(f"argument {flag} takes one value, but was given {str(earlier)!r} and {str(value)!r}")
        setattr(given, self.dest, value)


def repeated(parser: Any, flag: str, metavar: str, text: str) -> None:
    parser.add_argument(flag, metavar=metavar, action="append", default=[], help=f"{text} Can be repeated.")


def add_command(parser: Any, action: str = "store") -> None:
    text = "Your own program as the model, such as 'Rscript fit.R {train} {new} {out}'. The three are CSV files."
    parser.add_argument("--command", dest="model", metavar="TEXT", type=Command, action=action, help=text)


def add_model(parser: ArgumentParser, default: str | None, otherwise: str) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--model", metavar="NAME", default=default, help=f"{MODELS}. {otherwise}")
    add_command(either)


def add_changes(parser: ArgumentParser) -> None:
    text = "Change the features just before the model's last step: scale, clip, ranks or squares."
    repeated(parser, "--prepare", "HOW", text)
    repeated(parser, "--set", "NAME=VALUE", "Change a setting of the model's last step, such as alpha=10.")


def add_data(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, nargs="?", help=_TABLE)
    add_columns(group := parser.add_argument_group("data"))
    add, once = group.add_argument, partial(group.add_argument, action=Once)
    once("--example", metavar="NAME", help="A bundled table instead: diabetes, iris, wine, breast-cancer or digits.")
    once("--test", metavar="FILE", type=Path, help="Test on these rows, and train on all of the main file.")
    once("--positive", metavar="LABEL", help="The class that a score such as f1 is about; by default the rarer.")
    add("--stratify", action="store_true", help="Keep the class shares in every subset, which gives a kinder curve.")


def add_columns(group: Any) -> None:
    once = partial(group.add_argument, action=Once, metavar="COL")
    once("--target", help="The column to predict.")
    repeated(group, "--drop", "COL", "A column to leave out.")
    repeated(group, "--keep", "COL", "A column to use as it is, though it looks like a leak, an identifier or a time.")
    repeated(group, "--free-text", "COL", "A column of prose, whose words the named models are to learn from.")
    group.add_argument("--raw", action="store_true", help="Give your own model the file's columns as they are.")
    text = "A column, such as a patient, whose rows stay on one side of every split."
    once("--group", help=f"{text} By default identifiers and copies are looked for; none turns that off.")
    text = "A column of dates or numbers. Training rows then always precede test rows."
    once("--time", help=f"{text} By default a date that the target drifts with; none turns that off.")
    once("--weight", help="A column of row weights, used in the fit and in the loss.")


def add_workers(parser: ArgumentParser) -> Any:
    add = (group := parser.add_argument_group("effort")).add_argument
    add("--seed", metavar="N", type=int, default=0, help="The seed of every random choice; 0 by default.")
    add("--jobs", metavar="N", type=int, help="The cores to use; by default all of them.")
    add("--budget", metavar="SECONDS", type=float, help="Cut sizes and repeats to fit this time.")
    add("--timeout", metavar="SECONDS", type=float, help="End any one fit of a --command after this time.")
    add("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    return group


def add_effort(parser: ArgumentParser) -> None:
    add = add_workers(parser).add_argument
    add("--repeats", metavar="N", type=int, help="Training sets per size. The default suits the table's size.")
    add("--checkpoint", metavar="PATH", type=Path, help="Keep finished repeats, so that the same command resumes.")
    add("--refit", action="store_true", help="Refit at every size, even where one pass would give the same curve.")


def add_output(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--out", metavar="PATH", type=Path, help="Write the report to this HTML file.")
    add("--plot", metavar="PATH", type=Path, help="Write the plot to this PNG, SVG or PDF file.")
    add("--json", action="store_true", help="Print the result as JSON instead of words.")
    add("--quiet", action="store_true", help="Show no progress.")


def add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    add = group.add_argument
    add("--encoding", metavar="NAME", help="Such as cp1251. UTF-8, UTF-16 and cp1252 need no flag.")
    add("--sheet", metavar="NAME", help="The sheet of a workbook, by name or by number from 1.")
    add("--decimal", metavar="MARK", help="point or comma, for numbers such as 1,234 that can be read both ways.")
    add("--date-order", type=str.lower, choices=("dmy", "mdy", "ymd"), help="For dates such as 01/02/2024.")
    add("--no-header", action="store_true", help="The first row is data. Name columns by position, from 1, or as last.")
    repeated(group, "--text", "COL", "A column to read as categories, exactly as written.")
    repeated(group, "--missing", "TEXT", "One more spelling of a missing value, such as 999.")
    repeated(group, "--not-missing", "TEXT", "A value that only looks like a missing one, such as -999 or NA.")
