"""The approaches that the shipped networks were chosen over, on the task and folds of forecast.py.

python benchmarks/forecast_approaches.py CURVES.parquet
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from forecast_common import FOLDS, print_table, showing, tasks
from forecasting.corpus import Record, deal_families, read_lcdb
from forecasting.examples import Examples, cut_examples
from scipy import special, stats
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.mixture import GaussianMixture

from samplewise.insight.forecast.features import describe
from samplewise.insight.forecast.history import read_history
from samplewise.insight.forecast.window import Windows, window_of

# Every approach maps windows, and the doublings ahead for each, to a change of the log height.


def curve_families(_: Examples, windows: Windows, octaves: np.ndarray) -> np.ndarray:
    """The median of three power laws, a straight line on log axes, and the last value."""
    laws = [law.change(octaves[:, None])[:, 0] for law in describe(windows).laws]
    return np.median([*laws, -windows.logs[:, 4] / 2 * octaves, np.zeros(len(octaves))], axis=0)


def mixture_prior(examples: Examples, windows: Windows, octaves: np.ndarray) -> np.ndarray:
    """A Gaussian mixture over past and future, conditioned on the past; weighted median of its components."""

    def past(part: Windows) -> np.ndarray:
        return np.column_stack([part.logs[:, [1, 2, 3, 4, 6]], part.train[:, [0, 2, 4]].clip(0, 3)])

    found, seen = np.zeros(len(octaves)), past(windows)
    for ahead, asked in ((2, octaves < 4), (4, octaves >= 4)):
        row, column = np.nonzero(np.abs(examples.octaves - ahead - 0.25) < 0.3)
        future = examples.changes[row, column] / examples.octaves[row, column]
        prior = GaussianMixture(24, reg_covar=2e-5, max_iter=40, tol=0.02, random_state=0)
        prior.fit(np.column_stack([past(examples.windows)[row], future]))
        parts = list(zip(prior.means_, prior.covariances_, strict=True))
        fits = [stats.multivariate_normal.logpdf(seen[asked], m[:-1], c[:-1, :-1]) for m, c in parts]
        slopes = [m[-1] + (seen[asked] - m[:-1]) @ np.linalg.solve(c[:-1, :-1], c[:-1, -1]) for m, c in parts]
        posterior = special.softmax(np.log(prior.weights_)[:, None] + fits, axis=0)
        found[asked] = np.quantile(slopes, 0.5, weights=posterior, method="inverted_cdf", axis=0)
    return found * octaves


def boosted_correction(examples: Examples, windows: Windows, octaves: np.ndarray) -> np.ndarray:
    """Gradient boosting on the networks' features, of what the power law gets wrong."""
    row, column = np.nonzero((examples.octaves > 1.7) & (examples.octaves < 4.7))
    known, ahead = describe(examples.rows(row).windows), examples.octaves[row, column]
    miss = examples.changes[row, column] - known.laws[1].change(ahead[:, None])[:, 0]
    model = HistGradientBoostingRegressor(
        loss="absolute_error", max_iter=150, max_features=0.3, max_bins=63, early_stopping=False, random_state=0
    )
    model.fit(np.column_stack([known.features, ahead]), miss / known.scale)
    asked = describe(windows)
    correction = model.predict(np.column_stack([asked.features, octaves])) * asked.scale
    return asked.laws[1].change(octaves[:, None])[:, 0] + correction


def questions(records: list[Record]) -> tuple[Windows, pd.DataFrame]:
    windows, rows = [], []
    for index, record in enumerate(records):
        for factor, shown in tasks(record.curve):
            descent = read_history(showing(record.curve, shown)).descent
            windows.append(window_of(descent))
            heights = np.array([descent.risk[-1], record.curve.risk[-1]]) - descent.origin
            rows.append((index, factor, np.log2(record.curve.sizes[-1] / descent.sizes[-1]), *heights))
    asked = pd.DataFrame(rows, columns=["record", "factor", "octaves", "last", "truth"])
    return Windows(*map(np.concatenate, zip(*windows, strict=True))), asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("curves", type=Path)
    records = read_lcdb(parser.parse_args().curves)
    examples = cut_examples(records, error_rate=True, variations=0, formulas=0)
    examples.windows.jitter[:] = np.nan
    windows, asked = questions(records)
    fold_of, errors = deal_families([r.family for r in records], FOLDS, seed=7), {}
    for approach in (curve_families, mixture_prior, boosted_correction):
        change = np.zeros(len(asked))
        for fold in range(FOLDS):
            here = fold_of[asked["record"]] == fold
            known = examples.rows(fold_of[examples.record] != fold)
            part = Windows(*(column[here] for column in windows))
            change[here] = approach(known, part, asked["octaves"].to_numpy()[here])
        miss = (asked["last"] * np.exp(change) - asked["truth"]).abs()
        errors[approach.__name__.replace("_", " ")] = miss.groupby(asked["factor"]).mean()
    table = pd.DataFrame(errors).T.rename(columns="{}×".format).rename_axis("approach")
    print_table("Mean absolute error of other approaches, with training error", table.map("{:.4f}".format))


if __name__ == "__main__":
    main()
