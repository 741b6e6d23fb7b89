"""Times and errors of exact curves, and what the search finds.

make benchmark-exact [ARGS="sums integral search"]
"""

import json
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from scipy import special, stats
from sklearn.linear_model import Ridge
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


def sums() -> None:
    rising()
    print("The largest relative error is {:.1e}, over {:,} reference values.".format(*reference_error()))


def random_problem(generator: np.random.Generator) -> tuple[sw.LeastSquares, sw.Discrete, list[int]]:
    """Up to four points, over many scales, with x = 0, shared x and near-perfect fits among them."""
    count, decades = generator.integers(2, 5), generator.choice([0, 1, 4, 12])
    x, y = generator.normal(size=(2, count)) * 10 ** generator.uniform(-decades, decades, (2, count))
    x[0] *= generator.random() > 0.2
    if generator.random() < 0.2:
        x[-1] = x[-2]
    if generator.random() < 0.2:
        y = 3 * x * (1 + 1e-9 * generator.normal(size=count))
    weights = [Fraction(weight) for weight in 10 ** generator.uniform(-generator.choice([1, 6]), 0, count)]
    model = sw.LeastSquares(float(generator.choice([0, 0, 1e-6, 1, 1e6])), fit_intercept=False)
    sizes = [1, 2, 3, 7, 20, *{2: [1_000, 10**6], 3: [300], 4: []}[count]]
    return model, sw.Discrete(x, y, [weight / sum(weights) for weight in weights]), sizes


def integral() -> None:
    generator = np.random.default_rng(2026)
    x = generator.standard_t(3, LAST)
    y, p = np.sin(x) + generator.normal(size=LAST), generator.dirichlet(np.ones(LAST))
    print("\n| 10,000 points | seconds, with building the distribution |\n| --- | --- |")
    for name, model, sizes in (
        ("least squares, n = 10⁶", LINE, [10**6]),
        ("ridge, n = 10⁶", Ridge(fit_intercept=False), [10**6]),
        ("ridge, every n ≤ 10,000", Ridge(fit_intercept=False), range(1, LAST + 1)),
    ):
        seconds, _ = timed(lambda m=model, n=sizes: sw.exact_curve(m, sw.Discrete(x, y, p), sizes=n), runs=3)
        print(f"| {name} | {seconds:.2f} |")

    worst, outside, wrong, problems = dict.fromkeys(("risk", "bias", "variance"), 0.0), 0, 0, 1_000
    for _ in range(problems):
        model, points, sizes = random_problem(generator)
        summed, found = (sw.exact_curve(model, points, sizes=sizes, method=way) for way in ("sum", "integral"))
        for name in worst:
            errors = np.abs(getattr(found, name) - getattr(summed, name)) / np.maximum(summed.risk, 1e-270)
            worst[name] = max(worst[name], errors.max())
        outside += ((found.low > summed.high) | (found.high < summed.low)).sum()
        wrong += (np.abs(found.step_signs - summed.step_signs) > 0).sum()
    shown = ", ".join(f"{name} {error:.0e}" for name, error in worst.items())
    print(f"\nThe largest difference from the sum on {problems:,} random problems, as a share of the risk: {shown}.")
    print(f"Bounds that miss the proved ones: {outside}. Signs that differ from the proved ones: {wrong}.")


def searches(cases: dict[str, tuple], seeds: range) -> None:
    print("\n| learner | points | ratio, least to most | proved | cause named | most seconds |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, (model, points, last, loss) in cases.items():
        asked = partial(sw.search, model, points, sizes=range(1, last + 1), loss=loss)
        seconds, found = zip(*(timed(partial(asked, random_state=seed)) for seed in seeds), strict=True)
        ratios, proved = [each.ratio for each in found], sum(each.proved for each in found)
        named = sum(any(cause.kind != "unknown" for cause in each.causes) for each in found)
        span = f"{min(ratios):,.2f} to {max(ratios):,.2f}" if any(each.found for each in found) else "no rise"
        counts = f"{proved} of {len(seeds)} | {named} of {len(seeds)}"
        print(f"| {name}, n ≤ {last} | {points} | {span} | {counts} | {max(seconds):.1f} |", flush=True)


def search() -> None:
    searches({"ridge, α = 1, no intercept": (Ridge(fit_intercept=False), 2, 40, "squared")}, range(100, 110))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sums, integral, search)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
