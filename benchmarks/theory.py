"""Measured curves against closed forms, and the time that the gallery takes."""

import tempfile
import time

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import samplewise as sw
from samplewise.gallery.build import build_gallery

THROUGH_ORIGIN = sw.LeastSquares(fit_intercept=False)
SEEDS = 100


def header(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def split_against_closed_form():
    source, sizes, terms = sw.gaussian_linear(20), [5, 10, 30, 60], ("bias", "variance", "noise")
    theory = sw.minimum_norm_curve(source, sizes=sizes)
    curves = [sw.learning_curve(THROUGH_ORIGIN, source, sizes=sizes, random_state=seed) for seed in range(SEEDS)]
    measured = np.array([[getattr(curve, term) for term in terms] for curve in curves])
    gaps = np.abs(measured - [getattr(theory, term) for term in terms]).max(axis=1) / theory.risk
    covered = np.mean([(c.low <= theory.risk) & (theory.risk <= c.high) for c in curves], axis=0)
    leftover = np.abs(measured.sum(axis=1) - [curve.risk for curve in curves]).max(axis=0)
    header("Rows", "Mean gap", "Largest gap", "Seeds within 10%", "Interval covers", "Sum off by")
    for size, gap, share, left in zip(sizes, gaps.T, covered, leftover, strict=True):
        row(size, f"{gap.mean():.1%}", f"{gap.max():.1%}", f"{np.mean(gap < 0.1):.0%}", f"{share:.0%}", f"{left:.0e}")


def in_order(X, y):
    return -np.arange(X.shape[1])


def double_descent_peak():
    model = make_pipeline(SelectKBest(in_order), THROUGH_ORIGIN)
    header("Rows", "Highest mean at p = n", "Highest median at p = n", "Threshold at p = n")
    for size in (10, 30):
        values, hits = range(size - 2, size + 3), []
        for seed in range(10):
            source = sw.gaussian_linear(2 * size)
            curve = sw.complexity_curve(model, source, param="k", values=values, size=size, random_state=seed)
            found = values[curve.risk.argmax()], values[curve.median.argmax()], curve.interpolation_threshold
            hits.append(np.equal(found, size))
        row(size, *(f"{count} of {len(hits)} seeds" for count in np.sum(hits, axis=0)))


def verdicts_on_tables():
    source, values = sw.gaussian_linear(20), [5 / 64, 5 / 8, 5.0, 40.0, 320.0]  # the best is dσ² / ‖β‖² = 5
    header("Marked good, by table rows", *(f"α = {value:.2g}" if value < 1 else f"α = {value:g}" for value in values))
    for rows in (60, 150):
        tables = (source.generate(rows, np.random.default_rng(seed)) for seed in range(SEEDS))
        curves = [sw.complexity_curve(THROUGH_ORIGIN, *table, param="alpha", values=values) for table in tables]
        good = np.array([curve.sweep.regimes for curve in curves]) == "good"
        row(rows, *(f"{share:.0%}" for share in good.mean(axis=0)))


def predictive_coverage():
    source = sw.noisy_sine()
    X_new, y_new = source.generate(2_000, np.random.default_rng(SEEDS))
    header("Rows", "BayesianLinear's 95% interval covers", "Median risk (noise 0.09)")
    for rows in (8, 15, 25, 100):
        samples = (source.generate(rows, np.random.default_rng(seed)) for seed in range(SEEDS))
        found = [sw.BayesianLinear().fit(*sample).predict(X_new, return_std=True) for sample in samples]
        mean, std = np.swapaxes(found, 0, 1)
        risk = np.median(np.mean((y_new - mean) ** 2, axis=1))
        row(rows, f"{np.mean(np.abs(y_new - mean) < 1.96 * std):.0%}", f"{risk:.3f}")


def no_free_lunch():
    header("Inputs", "Sizes", "Largest gap to (1 − 1/k)ⁿ / 2", "Seconds")
    for inputs, largest in ((4, 6), (6, 4), (8, 3)):
        started, sizes = time.perf_counter(), np.arange(1, largest + 1)
        lunch = sw.no_free_lunch(KNeighborsClassifier(1), inputs, sizes=sizes)
        gap = np.abs(lunch.risk - (1 - 1 / inputs) ** sizes / 2).max()
        row(inputs, f"1 to {largest}", f"{gap:.0e}", f"{time.perf_counter() - started:.1f}")


def gallery():
    header("Gallery entries", "Seconds", "CPU seconds", "Page")
    names, started, cpu = [], time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        size = build_gallery(None, folder, names.append).stat().st_size
    seconds = time.perf_counter() - started, time.process_time() - cpu
    row(len(names), *(f"{value:.0f}" for value in seconds), f"{size / 1e3:.0f} kB")


if __name__ == "__main__":
    split_against_closed_form()
    double_descent_peak()
    verdicts_on_tables()
    predictive_coverage()
    no_free_lunch()
    gallery()
