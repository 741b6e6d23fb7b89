"""The commands and their own flags."""

import textwrap
from argparse import Action, ArgumentParser, HelpFormatter, RawDescriptionHelpFormatter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from samplewise.cli.flags import (
    MODELS,
    Once,
    add_changes,
    add_columns,
    add_command,
    add_data,
    add_effort,
    add_model,
    add_output,
    add_reading,
    add_workers,
    repeated,
)
from samplewise.core.version import VERSION

_LOSSES = "squared, absolute, quantile-0.9, poisson, zero-one, brier, log, auc, or a scikit-learn scorer such as f1."
_OBJECTIVES = (
    "With --by and --add, the error to lower: balanced (the default; the mean over segments), overall or worst."
)
_SIZES = "Training sizes, such as 20,50,100 or 1:40, or shares of the training rows such as 0.5,1.0."


_LEADING = (
    "--help-all",
    "--target",
    "--example",
    "--model",
    "--loss",
    "--add",
    "--cost-per-row",
    "--value-per-point",
    "--by",
    "--param",
    "--values",
    "--budget",
    "--out",
)
"""The flags that most runs of a measuring command need."""


class _Brief(RawDescriptionHelpFormatter):
    """Explains the leading flags, and names the others."""

    def add_arguments(self, actions: Iterable[Action]) -> None:
        flags = {action: "".join(action.option_strings[-1:]) for action in actions}
        super().add_arguments(action for action, flag in flags.items() if flag in ("", *_LEADING))
        others = " ".join(flag for flag in flags.values() if flag not in ("", "--help", *_LEADING))
        self.add_text(textwrap.fill(others, 76, break_on_hyphens=False) or None)


class _HelpInFull(Action):
    def __call__(self, parser: ArgumentParser, *_: Any) -> None:
        parser.formatter_class = HelpFormatter
        parser.print_help()
        parser.exit()


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="samplewise", description="Will more data help my model, and if not, why?")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="name", title="commands", metavar="COMMAND")
    for add in (
        _analyze,
        _predict,
        _pick,
        _recheck,
        _review,
        _compare,
        _sweep,
        _forecast,
        _plan,
        _exact,
        _search,
        _gallery,
    ):
        add(commands)
    return parser


@contextmanager
def _command(commands: Any, name: str, summary: str, usage: str, *shared: Any) -> Iterator[ArgumentParser]:
    """A command's own flags come first in its help, and the shared ones after."""
    parser = commands.add_parser(name, help=summary, description=summary, usage=f"%(prog)s {usage}", allow_abbrev=False)
    yield parser
    for add in shared:
        add(parser)


def _measuring(commands: Any, name: str, summary: str, usage: str = "") -> Any:
    usage = f"FILE --target COL {usage}[options]"
    return _command(commands, name, summary, usage, _shorten_help, add_data, add_effort, add_output, add_reading)


def _shorten_help(parser: ArgumentParser) -> None:
    parser.formatter_class = _Brief
    parser.add_argument("--help-all", action=_HelpInFull, nargs=0, help="Explain every flag.")


def _add_follow_up(parser: ArgumentParser) -> None:
    text = "Skip the experiments that explain and fix a rising curve."
    parser.add_argument("--no-follow-up", dest="follow_up", action="store_false", help=text)


def _analyze(commands: Any) -> None:
    with _measuring(commands, "analyze", "Say whether to collect more rows, or to switch model.") as parser:
        add = parser.add_argument
        add_model(parser, None, "By default, the best of ours is found.")
        add_changes(parser)
        repeated(parser, "--loss", "NAME", _LOSSES)
        add("--sizes", metavar="LIST", help=_SIZES)
        repeated(parser, "--rival", "NAME", "A model to try too, beside linear, forest, boosting and blend.")
        add(
            "--no-rivals",
            dest="usual_rivals",
            action="store_false",
            help="Measure one model alone: that of --model, or else linear.",
        )
        add(
            "--add",
            metavar="ROWS",
            help="The new rows to ask about; by default the best purchase, or nine times today's rows.",
        )
        add("--cost-per-row", metavar="X", type=float, help="The price of a new row.")
        add(
            "--value-per-point",
            metavar="X",
            type=float,
            help="What 0.01 of your rate or score, or one unit of RMSE or MAE, is worth.",
        )
        add(
            "--by",
            metavar="COL",
            action=Once,
            help="A column of sites, markets or the classes. Each gets its own curve.",
        )
        add("--objective", metavar="NAME", help=_OBJECTIVES)
        repeated(parser, "--cost", "LABEL=X", "With --by and --add: what a row of this segment costs; by default 1.")
        add("--goal", help="Such as 'F1 0.8', 'accuracy 95%%' or 'RMSE 50'; or a bare risk, such as 0.05.")
        add("--save", metavar="PATH", type=Path, help="Save the curve, for the forecast command or for Python.")
        add("--max-fits", metavar="N", type=int, help="The most fits to spend on follow-up experiments.")
        _add_follow_up(parser)


def _predict(commands: Any) -> None:
    summary = "Fit on all the rows of FILE, and write predictions beside the rows of NEW."
    with _command(commands, "predict", summary, "FILE NEW --target COL [options]", add_reading) as parser:
        add = parser.add_argument
        add("file", metavar="FILE", type=Path, help="The rows to learn from.")
        add("new", metavar="NEW", type=Path, help="The rows to predict, with the same columns. They need no target.")
        add("--save-rows", metavar="FILE", type=Path, help="Write this CSV file. By default the rows are printed.")
        add_model(parser, "blend", "The default is blend.")
        add_changes(parser)
        repeated(parser, "--loss", "NAME", "Says whether whole numbers are classes (zero-one) or a quantity (squared).")
        add("--seed", metavar="N", type=int, default=0, help="The seed of the fit; 0 by default.")
        add("--quiet", action="store_true", help="Show no progress.")
        add_columns(parser.add_argument_group("data"))
        parser.set_defaults(**dict.fromkeys(("example", "test", "positive", "stratify", "timeout", "out", "plot")))


@contextmanager
def _on_labels(commands: Any, name: str, summary: str, usage: str) -> Iterator[ArgumentParser]:
    shared = add_workers, add_output, add_reading
    with _command(commands, name, summary, f"FILE {usage} [options]", *shared) as parser:
        add_data(parser)
        add_model(parser, "blend", "The one that you will train; by default blend.")
        add_changes(parser)
        parser.add_argument("--loss", metavar="NAME", action="append", default=[], help=_LOSSES)
        parser.set_defaults(repeats=None, refit=False, checkpoint=None)
        yield parser


def _pick(commands: Any) -> None:
    with _on_labels(commands, "pick", "Choose the rows to label next.", "--target COL --add ROWS") as parser:
        add = parser.add_argument
        add("--add", metavar="ROWS", required=True, help="How many rows to pick.")
        text = "The unlabelled rows. By default they are those of FILE whose target is empty."
        add("--from", dest="new", metavar="FILE", type=Path, action=Once, help=text)
        add("--save-rows", metavar="FILE", type=Path, help="Write the rows to this CSV file, best first.")


def _recheck(commands: Any) -> None:
    with _on_labels(commands, "recheck", "List the labels that are worth checking again.", "--target COL") as parser:
        add = parser.add_argument
        add("--count", metavar="ROWS", help="How many rows to recheck; by default a tenth.")
        add("--cost-per-check", metavar="X", type=float, help="The price of checking one label again.")
        add("--cost-per-row", metavar="X", type=float, help="The price of a new row, to compare for the same money.")
        add("--save-rows", metavar="FILE", type=Path, help="Write the rows to this CSV file, most suspect first.")


def _review(commands: Any) -> None:
    summary = "Say whether a new batch is as good as the old rows."
    with _on_labels(commands, "review", summary, "BATCH --target COL") as parser:
        parser.add_argument("new", metavar="BATCH", type=Path, help="The new rows, with the columns of FILE.")


def _compare(commands: Any) -> None:
    with _measuring(commands, "compare", "Say which model is best at each size.", "--model A --model B ") as parser:
        repeated(parser, "--model", "NAME", f"{MODELS}.")
        add_command(parser, "append")
        repeated(parser, "--loss", "NAME", _LOSSES)
        parser.add_argument("--sizes", metavar="LIST", help=_SIZES)


def _sweep(commands: Any) -> None:
    summary = "Find the best value of one hyperparameter."
    with _measuring(commands, "sweep", summary, "--param NAME --values LIST ") as parser:
        add = parser.add_argument
        add("--param", metavar="NAME", required=True, help="The hyperparameter, such as alpha or max_depth.")
        add("--values", metavar="LIST", required=True, help="Its values, such as 1,2,4,None or 1:20.")
        add_model(parser, "linear", "The default is linear.")
        add("--loss", metavar="NAME", action="append", default=[], help=_LOSSES)
        add("--sizes", metavar="LIST", help="One size, by default one that suits the table; or several, for a map.")


def _exact(commands: Any) -> None:
    summary = "Compute the learning curve of a small distribution, with no sampling error."
    with _command(commands, "exact", summary, "POINTS [options]", add_output, add_reading) as parser:
        add = parser.add_argument
        add("file", metavar="POINTS", type=Path, help="A table with columns x (or x1, x2, ...), y and p; 1/10 is fine.")
        _add_exact_model(parser)
        add_changes(parser)
        parser.set_defaults(rival=())


def _add_exact_model(parser: ArgumentParser) -> None:
    add = parser.add_argument
    models = "least-squares (the default) or least-absolute, both through the origin; or any model of analyze."
    add("--model", metavar="NAME", default="least-squares", help=models)
    add("--sizes", metavar="LIST", default="1:40", help="Training sizes, such as 10,100,1000. The default is 1:40.")
    add("--loss", metavar="NAME", help="By default squared; absolute for least-absolute; zero-one for labels.")
    add("--alpha", metavar="A", type=float, help="A ridge penalty for least-squares.")
    add("--intercept", action="store_true", help="Give least-squares an intercept.")
    _add_follow_up(parser)


def _forecast(commands: Any) -> None:
    summary = "Forecast the error with more rows, from a curve measured here or elsewhere."
    with _command(commands, "forecast", summary, "CURVE [options]", add_output, add_reading) as parser:
        add = parser.add_argument
        add("file", metavar="CURVE", type=Path, help="A saved curve, or a table of sizes and results; - for a pipe.")
        repeated(parser, "--at", "LIST", "Sizes to forecast; by default 2 and 10 times the largest.")
        add("--goal", metavar="RISK", help="A value to reach, in the table's own measure, such as 0.05 or 95%%.")
        group = parser.add_argument_group("what the table holds, where its names do not say")
        add = group.add_argument
        add("--size-column", metavar="COL", help="The column of training sizes.")
        repeated(group, "--risk-column", "COL", "The column of results on new rows.")
        repeated(group, "--model-column", "COL", "A column that tells models apart. Each gets its own forecast.")
        add("--total-rows", metavar="N", type=int, help="The training rows that make 100%%, for sizes given as shares.")
        add("--accuracy", action="store_true", help="Higher is better: the results are accuracies, not errors.")
        add("--loss", metavar="NAME", help="The measure, such as squared, rmse or f1. Else 0 to 1 means an error rate.")


def _plan(commands: Any) -> None:
    summary = "Say how many rows a risk model needs, before there are any."
    with _command(commands, "plan", summary, "--features N --prevalence P --auc A [options]", add_output) as parser:
        add = parser.add_argument
        add("--features", metavar="N", type=int, required=True, help="The model's parameters, without the intercept.")
        add("--prevalence", metavar="P", required=True, help="The share of rows with the event, such as 0.2 or 20%%.")
        add("--auc", metavar="A", required=True, help="The AUC, or C-statistic, expected with ample rows.")
        add("--slope", metavar="S", help="The calibration slope to reach; 0.9 by default.")
        add("--assurance", metavar="P", help="The share of fits that must reach it, such as 80%%; by default half.")
        add("--seed", metavar="N", type=int, default=0, help="The seed of the simulation; 0 by default.")
        parser.set_defaults(file=None)


def _search(commands: Any) -> None:
    summary = "Find a small distribution on which a model gets worse with more data."
    with _command(commands, "search", summary, "[options]", add_output) as parser:
        add = parser.add_argument
        _add_exact_model(parser)
        add("--points", metavar="N", type=int, default=2, help="The points of the distribution; 2 by default.")
        add("--features", metavar="N", type=int, default=1, help="The features of each point; 1 by default.")
        add("--seed", metavar="N", type=int, default=0, help="The seed of the search; 0 by default.")
        add("--save", metavar="POINTS.csv", type=Path, help="Save the distribution, for the exact command.")


def _gallery(commands: Any) -> None:
    summary = "Run the textbook experiments, and plot them on one HTML page."
    with _command(commands, "gallery", summary, "[NAME ...] [--out FOLDER]") as parser:
        add = parser.add_argument
        add("entries", metavar="NAME", nargs="*", help="Only entries whose name starts so, such as rising or periodic.")
        add("--out", metavar="FOLDER", type=Path, default=Path("gallery"), help="By default, a folder named gallery.")
