"""Times of exact curves, and their error against the reference values. Run: python benchmarks/exact.py"""

import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import special, stats
from threadpoolctl import threadpool_limits

import samplewise as sw

LAST = 10_000
P_A = 0.001
LINE = sw.LeastSquares(fit_intercept=False)
LOG_FACTORIAL = special.gammaln(np.arange(LAST + 1) + 1.0)


def timed(work: Callable, runs: int = 1):
    """The least CPU time of `runs`, and the result."""
    seconds = []
    for _ in range(runs):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def from_logs(log_factorial: Callable, k: np.ndarray, n: int) -> np.ndarray:
    ways = log_factorial(n) - log_factorial(k) - log_factorial(n - k)
    return np.exp(ways + k * np.log(P_A) + (n - k) * np.log1p(-P_A))


def full_sum(weights: Callable) -> np.ndarray:
    """The risk alone, with one vectorised sum over all n + 1 counts at each size."""
    risks = []
    for n in range(1, LAST + 1):
        k = np.arange(n + 1)
        slope = (k + (n - k) / 10) / (k + (n - k) / 100)
        risks.append(weights(k, n) @ (P_A * (slope - 1) ** 2 + (1 - P_A) * (slope / 10 - 1) ** 2))
    return np.array(risks)


def rising() -> None:
    points = sw.Discrete([1, "1/10"], [1, 1], [P_A, 1 - P_A])
    ours, curve = timed(lambda: sw.exact_curve(LINE, points, sizes=range(1, LAST + 1)), runs=15)
    print("| rising curve, every n ≤ 10,000 | seconds | times slower | largest relative difference |")
    print("| --- | --- | --- | --- |")
    print(f"| `exact_curve`: all columns, bounds and signs | {ours:.3f} | | |")
    peers = {
        "`scipy.stats.binom.pmf`": partial(stats.binom.pmf, p=P_A),
        "`gammaln`": partial(from_logs, lambda k: special.gammaln(k + 1)),
        "a table of log-factorials": partial(from_logs, LOG_FACTORIAL.take),
    }
    for name, weights in peers.items():
        seconds, risks = timed(partial(full_sum, weights))
        difference = np.abs(risks / curve.risk - 1).max()
        print(f"| full sum, weights from {name} | {seconds:.1f} | {seconds / ours:.0f} | {difference:.0e} |")


def others() -> None:
    periodic = sw.Discrete([1, "1/10"], [1, 1], [0.1, 0.9])
    three = sw.Discrete([1, "1/10", "1/2"], [1, 1, 2], [0.1, 0.6, 0.3])
    four = sw.Discrete([1, 2, 3, "1/10"], [1, 0, 4, 2], [0.25] * 4)
    cases = {
        "periodic curve, every n ≤ 100,000": (sw.LeastAbsolute(), periodic, range(1, 100_001), "absolute"),
        "three points, least absolute, every n ≤ 1,000": (sw.LeastAbsolute(), three, range(1, 1001), "absolute"),
        "four points, least squares, n = 200": (sw.LeastSquares(), four, [200], "squared"),
        "four points, least absolute, n = 200": (sw.LeastAbsolute(), four, [200], "absolute"),
        "four points, least squares, every n ≤ 200": (sw.LeastSquares(), four, range(1, 201), "squared"),
    }
    print("\n| curve | seconds | rises proved | falls proved | not proved |\n| --- | --- | --- | --- | --- |")
    for name, (estimator, points, sizes, loss) in cases.items():
        seconds, curve = timed(partial(sw.exact_curve, estimator, points, sizes=sizes, loss=loss))
        signs = curve.step_signs
        counts = " | ".join(f"{found.sum():,}" for found in (signs == 1, signs == -1, np.isnan(signs)))
        print(f"| {name} | {seconds:.2f} | {counts} |")


def refusal() -> str:
    try:
        sw.exact_curve(LINE, sw.Discrete(range(10), range(10), [0.1] * 10), sizes=range(1, 1001))
    except ValueError as error:
        return str(error)
    raise AssertionError("The enumeration was not refused.")


def reference_error() -> tuple[float, int]:
    errors = []
    for case in json.loads((Path(__file__).parents[1] / "tests/exact/reference.json").read_text()):
        estimator = sw.LeastSquares(float(case["alpha"]), False) if "alpha" in case else sw.LeastAbsolute()
        points = sw.Discrete(case["x"], case["y"], case["p"])
        curve = sw.exact_curve(estimator, points, sizes=case["sizes"], loss=case["loss"])
        found = {name: getattr(curve, name) for name in {"risk", "bias", "variance", "noise"} & set(case)}
        if "p_steep" in case:
            found["p_steep"] = [sw.solutions(estimator, points, size=n).probability[1] for n in case["sizes"]]
        for name, values in found.items():
            truth = np.array(case[name])
            errors.extend(np.abs(values - truth) / np.maximum(truth, np.finfo(float).tiny))
    return max(errors), len(errors)


if __name__ == "__main__":
    with threadpool_limits(1):
        rising()
        others()
        print(f"\nTen points at every n ≤ 1,000 are refused in {timed(refusal)[0]:.3f} s.")
        print("The largest relative error is {:.1e}, over {:,} reference values.".format(*reference_error()))
