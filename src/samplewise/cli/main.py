"""The commands and their exit codes. The work is imported only once the arguments are known to be good."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cyclopts import App, CycloptsError

from samplewise import __version__
from samplewise.cli.flags import Data, Effort, Output, Reading, Repeated, Switch
from samplewise.cli.read_options import ReadOptions
from samplewise.core.words import printable

app = App(
    name="samplewise",
    help="Will more data help my model, and if not, why?",
    version=__version__,
    help_format="plaintext",
)

_DATA, _EFFORT, _OUTPUT, _READING = Data(), Effort(), Output(), ReadOptions()


@app.command(sort_key=1)
def analyze(
    file: Path | None = None,
    /,
    *,
    model: str = "linear",
    loss: Repeated = (),
    sizes: str | None = None,
    goal: str | None = None,
    follow_up: bool = True,
    save: Path | None = None,
    data: Data = _DATA,
    effort: Effort = _EFFORT,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> None:
    """Measure a model's learning curve on a table, and say whether more rows will help.

    Args:
        file: A CSV, TSV, xlsx or Parquet file.
        model: linear, least-squares, knn, kernel, tree, forest, boosting, svm, naive-bayes, lda, mlp, or
            module:attr for your own.
        loss: squared, absolute, zero-one, brier, log, auc, or a scikit-learn scorer such as f1. Can be repeated.
        sizes: Training sizes, such as 20,50,100 or 1:40 or 0.5,1.0 (fractions of the pool).
        goal: A risk to reach, such as 0.05 or 5%. Under squared loss it is the mean squared error.
        follow_up: Run experiments that explain and fix a rising curve.
        save: Save the curve to this file, for the forecast command or for Python.
    """
    from samplewise.cli import measuring

    job = measuring.Job(file, data, effort, output, reading, loss)
    measuring.analyze(job, model, sizes, goal, follow_up, save)


@app.command(sort_key=2)
def compare(
    file: Path | None = None,
    /,
    *,
    model: Repeated = (),
    loss: Repeated = (),
    sizes: str | None = None,
    data: Data = _DATA,
    effort: Effort = _EFFORT,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> None:
    """Run several models on the same draws, and say which is best at each size.

    Args:
        file: A CSV, TSV, xlsx or Parquet file.
        model: A model, as for analyze. Give two or more.
        loss: A loss, as for analyze. Can be repeated.
        sizes: Training sizes, as for analyze.
    """
    from samplewise.cli import measuring

    measuring.compare(measuring.Job(file, data, effort, output, reading, loss), model, sizes)


@app.command(sort_key=3)
def sweep(
    file: Path | None = None,
    /,
    *,
    param: str,
    values: str,
    model: str = "linear",
    loss: str | None = None,
    sizes: str | None = None,
    data: Data = _DATA,
    effort: Effort = _EFFORT,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> None:
    """Measure the error against one hyperparameter, and name its best value.

    Args:
        file: A CSV, TSV, xlsx or Parquet file.
        param: The hyperparameter, such as alpha or max_depth.
        values: Its values, such as 1,2,4,None or 1:20.
        model: A model, as for analyze.
        loss: A loss, as for analyze.
        sizes: One training size; or several, for a map of size against value. The default is half the pool.
    """
    from samplewise.cli import measuring

    job = measuring.Job(file, data, effort, output, reading, (loss,) if loss else ())
    measuring.sweep(job, model, param, values, sizes)


@app.command(sort_key=4)
def exact(
    points: Path,
    /,
    *,
    model: str = "least-squares",
    sizes: str = "1:40",
    loss: str | None = None,
    alpha: float | None = None,
    intercept: Switch = False,
    follow_up: bool = True,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> None:
    """Compute the learning curve of a small distribution, with no sampling error.

    Args:
        points: A table with columns x (or x1, x2, ...), y and p. Cells may be fractions such as 1/10.
        model: least-squares or least-absolute, both through the origin; or any model of analyze.
        sizes: Training sizes, such as 1:40 or 10,100,1000.
        loss: The default is absolute for least-absolute, zero-one for a classifier, and otherwise squared.
        alpha: A ridge penalty for least-squares.
        intercept: Give least-squares an intercept.
        follow_up: Run experiments that explain and fix a rising curve.
    """
    from samplewise.cli import exact as command

    command.exact(points, command.Learner(model, alpha, intercept), sizes, loss, follow_up, output, reading)


@app.command(sort_key=5)
def forecast(
    curve: Path,
    /,
    *,
    at: Repeated = (),
    goal: str | None = None,
    accuracy: Switch = False,
    loss: str | None = None,
    output: Output = _OUTPUT,
    reading: Reading = _READING,
) -> None:
    """Forecast the error with more rows, from a saved curve or your own table of sizes and risks.

    Args:
        curve: A saved curve, or a table with columns size and risk, and optionally train_risk.
        at: Sizes to forecast, such as 5000 or 5000,20000. The default is 2 and 10 times the largest.
        goal: A risk to reach, such as 0.05 or 5%; with --accuracy, an accuracy.
        accuracy: The table holds accuracies, not errors.
        loss: The loss that the table holds. Numbers from 0 to 1 are otherwise read as error rates.
    """
    from samplewise.cli import forecast as command

    command.forecast(curve, at, goal, accuracy, loss, output, reading)


@app.command(sort_key=6)
def gallery(*name: str, out: Path = Path("gallery")) -> None:
    """Run the textbook experiments, and draw them on one HTML page.

    Args:
        name: Only the entries whose name starts with this, such as rising or periodic.
        out: The folder for the page.
    """
    from samplewise.cli.results import tell
    from samplewise.gallery.build import build_gallery

    print(f"Gallery: {printable(build_gallery(name or None, out, tell))}")


def main(arguments: Sequence[str] | None = None) -> int:
    """0 on success, 2 for a user's mistake, 130 after Ctrl-C."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # some consoles lack × and −
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        if "output" in bound.signature.parameters:
            typed = shlex.join(["samplewise", *arguments])
            bound.arguments["output"] = replace(bound.arguments.get("output", _OUTPUT), command=typed)
        command(*bound.args, **bound.kwargs)
    except (CycloptsError, ValueError) as error:
        print(f"samplewise: {printable(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        resume = " The same command resumes from the checkpoint." if "--checkpoint" in arguments else ""
        print(f"samplewise: stopped.{resume}", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
    return 0
