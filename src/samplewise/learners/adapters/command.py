"""Any program that reads two CSV files and writes a third."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from samplewise.core.arrays import count_rows
from samplewise.core.files import PathLike, scratch_folder
from samplewise.core.words import listed
from samplewise.learners.adapters.answers import Answers
from samplewise.learners.adapters.base import Adapter
from samplewise.learners.adapters.program import run_program

_REQUIRED = ("train", "new", "out")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_GAPS = ("", "NA", "NaN", "nan")


class CommandModel(Adapter):
    """A model from a program in any language. It runs once per fit, without a shell, in a temporary folder of its own.

    Parameters
    ----------
    command
        The program and its arguments, in which these are replaced. `{train}`: a CSV file with a header, and the target
        as its last column. `{new}`: the same without the target, for the test rows and then the training rows. `{out}`:
        the CSV file to write, with a header and one row per new row. If wanted, `{seed}`: a whole number, and
        `{weights}`: a CSV file with one weight per training row.
    classify
        True if `{out}` has one column of labels, or one column of probabilities per class, headed by the class. For the
        classes 0 and 1, the probability of 1 will do. False if it has one column of values.
    timeout
        Seconds after which a fit is ended, and counts as failed.
    target
        The header of the target's column.
    settings
        Values for further placeholders, such as `{"depth": 3}` for `{depth}`. A sweep can vary them.
    folder
        Where the files that the command names are; by default the current folder. A checkpoint notices if one changes.
    random_state
        The seed. None gives each repeat its own, from the seed of the curve.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.CommandModel(["Rscript", "fit.R", "{train}", "{new}", "{out}"], timeout=600)
    CommandModel('Rscript fit.R {train} {new} {out}', timeout=600)
    """

    def __init__(
        self,
        command: Sequence[PathLike] | str,
        classify: bool = True,
        *,
        timeout: float | None = None,
        target: str = "target",
        settings: Mapping[str, Any] | None = None,
        folder: PathLike | None = None,
        random_state: int | None = None,
    ) -> None:
        self.command, self.classify, self.timeout, self.target = command, classify, timeout, target
        # A worker may be in another folder.
        self.folder = os.getcwd() if folder is None else folder
        self.settings, self.random_state = settings, random_state
        if missing := [f"{{{name}}}" for name in (*_REQUIRED, *(settings or ())) if name not in self._placeholders()]:
            raise ValueError(
                f"The command lacks {listed(missing)}. An example: Rscript fit.R {{train}} {{new}} {{out}}"
            )
        if timeout is not None and not (isinstance(timeout, Real) and 0 < timeout < np.inf):
            raise ValueError(f"The timeout must be a positive number of seconds, not {timeout!r}.")

    @property
    def title(self) -> str:
        words = [word for word in self._words() if not _PLACEHOLDER.search(word) and not word.startswith("-")]
        return " ".join(map(os.path.basename, words[:2]))

    @property
    def why_no_weights(self) -> str:
        return "" if "weights" in self._placeholders() else "Put {weights} in the command"

    def identity(self) -> list[Any]:
        """What its fits depend on. The folder may move, and a longer time limit changes no fit that finished."""
        contents = list(map(_digest, self.files()))
        return [self._words(), contents, self.classify, self.target, self.settings, self.random_state]

    def files(self) -> list[str]:
        """The program, and the files among its arguments."""
        program, *arguments = self._words()
        named = [shutil.which(self._located(program)) or "", *(self._located(_split(word)[1]) for word in arguments)]
        return [path for path in named if os.path.isabs(path) and os.path.isfile(path)]

    def _words(self) -> list[str]:
        if not isinstance(self.command, str):
            return list(map(str, self.command))
        lexer = shlex.shlex(self.command, posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        lexer.escape = "" if os.name == "nt" else lexer.escape  # there a backslash is part of a path
        try:
            return list(lexer)
        except ValueError as error:
            raise ValueError(f"The command cannot be split into words: {error}.") from None

    def _placeholders(self) -> set[str]:
        return set(_PLACEHOLDER.findall(" ".join(self._words())))

    def _located(self, word: str) -> str:
        """The full path, if it names a file or is the path of a folder. A bare folder's name may be a mere word."""
        path = os.path.abspath(os.path.join(self.folder, word))
        return (
            path if os.path.isfile(path) or ((os.path.dirname(word) or word == ".") and os.path.isdir(path)) else word
        )

    def _answer(self, X_new: Any) -> Answers:
        if self.fit_params_:
            raise ValueError("a program takes no fit_params. Give it settings, or further columns")
        with scratch_folder() as folder:
            files = {name: folder / f"{name}.csv" for name in (*_REQUIRED, "weights")}
            self._write(files, X_new)
            values = {**(self.settings or {}), **files, "seed": self.seed_}
            words = [flag + self._located(rest) for flag, rest in map(_split, self._words())]
            filled = [_PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), word) for word in words]
            said = run_program(filled, folder, self.timeout)
            try:
                return self._read(_predictions(files["out"], self.classes_.tolist() if self.classify else []), X_new)
            except ValueError as error:
                raise ValueError(f"{str(error).strip()}. {said}") from None

    def _write(self, files: Mapping[str, Path], X_new: Any) -> None:
        train, target = _as_table(self.X_), self.target
        while target in train.columns:
            target += "_"
        train.assign(**{target: self.y_}).to_csv(files["train"], index=False)
        new = _as_table(X_new)
        # A gap in a lone column would make a line that R skips as blank.
        new.to_csv(files["new"], index=False, na_rep="NA" if new.shape[1] == 1 else "")
        if not self.why_no_weights:
            weights = np.ones(count_rows(self.X_)) if self.weights_ is None else self.weights_
            pd.DataFrame({"weight": weights}).to_csv(files["weights"], index=False)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        words = (word if re.fullmatch(r"[\w{}=./-]+", word) else shlex.quote(word) for word in self._words())
        return self._written(repr(" ".join(words)), "timeout", "target")


def _split(word: str) -> tuple[str, str]:
    """A flag's own part, as in --config=net.yml, and the rest."""
    flag = re.match(r"(-[\w-]+=)?", word)
    assert flag
    return flag[0], word[flag.end() :]


def _digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ValueError(f"Cannot read {path}, which the command names: {error.strerror}.") from error


def _as_table(X: Any) -> pd.DataFrame:
    """Columns without names are x1, x2 and so on."""
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    table = pd.DataFrame(X.toarray() if issparse(X) else X)
    return table.rename(columns=lambda i: f"x{i + 1}") if isinstance(table.columns, pd.RangeIndex) else table


def _predictions(path: Path, labels: list[Any]) -> pd.DataFrame:
    """As text, since a label such as 01 or NA must stay as it is."""
    try:
        cells = pd.read_csv(path, header=None, dtype=object, na_filter=False, encoding="utf-8-sig")
    except (FileNotFoundError, pd.errors.EmptyDataError):
        raise ValueError("the program wrote nothing to {out}") from None
    table = cells[1:].set_axis(cells.iloc[0].tolist(), axis=1)
    if table.shape[1] > 1 and table.columns[0] == "":
        table = table.iloc[:, 1:]  # the row names that R and pandas write by default
    return table.mask(table.isin([gap for gap in _GAPS if gap not in labels]))
