"""Plans against published sizes and plain refits: make benchmark-plan [ARGS="published refits theory features"]"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import samplewise as sw
from samplewise.questions.plan.sizing import THEORY_ERROR, Sizing
from samplewise.questions.plan.study import Study

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.plain_refits import DrawnFeatures, NormalFeatures, refitted_slopes

# A case is the features, the prevalence, the AUC, the slope and the assurance.
PUBLISHED = {(10, 0.2, 0.85, 0.9, 0.5): 535, (20, 0.3, 0.8, 0.85, 0.8): 1_173}
JUST_TOO_LARGE = [
    (50, 0.001, 0.98, 0.8, 0.5),
    (150, 0.005, 0.98, 0.7, 0.5),
    (600, 0.5, 0.98, 0.6, 0.9),
    (6, 0.001, 0.95, 0.95, 0.95),
    (200, 0.2, 0.8, 0.9, 0.5),
]
DRAWN_CASES = 10


def table(*header):
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def drawn_plans(seed, most_cells):
    """Random cases from what users bring, with their plans, as far as refitting can afford them."""
    rng, found = np.random.default_rng(seed), 0
    while found < DRAWN_CASES:
        rarer = round(float(np.exp(rng.uniform(np.log(0.005), np.log(0.5)))), 3)
        case = (
            int(np.exp(rng.uniform(0, np.log(130)))),
            rarer if rng.random() < 0.7 else round(1 - rarer, 3),
            round(rng.uniform(0.55, 0.98), 2),
            round(rng.uniform(0.7, 0.98), 2),
            float(rng.choice([0.5, 0.5, 0.8, 0.9, 0.95])),
        )
        plan = sw.plan(*case)
        if plan.rows * (plan.features + 4) <= most_cells:
            found += 1
            yield case, plan


def command(case, seed):
    """The rows, and the CPU and wall seconds of the whole command, with its imports."""
    names = ("features", "prevalence", "auc", "slope", "assurance", "seed")
    flags = [f"--{name}={value}" for name, value in zip(names, (*case, seed), strict=True)]
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "samplewise", "plan", *flags, "--json"], capture_output=True, check=True
    )
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return json.loads(done.stdout)["rows"], cpu, time.perf_counter() - start


def published():
    table("case", "published", "rows over seeds", "worst miss", "CPU s", "wall s")
    for case, known in PUBLISHED.items():
        rows, cpu, wall = np.array([command(case, seed) for seed in range(4)]).T
        span, miss = f"{rows.min():,.0f} to {rows.max():,.0f}", f"{np.abs(rows / known - 1).max():.1%}"
        row(case, known, span, miss, f"{np.median(cpu):.1f}", f"{np.median(wall):.1f}")


def refits():
    """The miss is in standard errors of the refits and of the plan together, so about 1 in 20 should pass 2."""
    table("case", "rows", "refits", "share asked", "share of refits", "standard errors off")
    for case, plan in drawn_plans(seed=303, most_cells=500_000):
        repeats, asked = int(np.clip(1e8 / (plan.rows * (plan.features + 4)), 400, 2_000)), case[4]
        slopes = refitted_slopes(NormalFeatures(*case[:3]), plan.rows, repeats, np.random.default_rng(plan.rows))
        share = np.mean(slopes >= plan.slope)
        stated = np.ptp(np.interp([plan.low, plan.high], plan.sizes, plan.reached)) / (2 * 1.96)
        off = (share - asked) / np.sqrt(asked * (1 - asked) / repeats + stated**2)
        row(case, f"{plan.rows:,}", repeats, f"{asked:.0%}", f"{share:.1%}", f"{off:+.1f}")


def theory():
    """The theory is at its worst where it first stands alone, with few events or many features per row."""
    table("case", "theory alone", "long simulation", f"gap (allowed: {THEORY_ERROR:.0%})")
    for case in JUST_TOO_LARGE:
        plan, sizing = sw.plan(*case), Sizing(Study(*case), np.random.default_rng(1), work=8, precision=0.005)
        long = sizing.size()
        assert plan.fits == 0 < sizing.fits
        row(case, f"{plan.rows:,}", "{:,.0f} ({:,.0f} to {:,.0f})".format(*long), f"{plan.rows / long.rows - 1:+.1%}")


def features():
    """What the assumption of normal features costs, on the first published case."""
    kinds = {
        "normal, correlated 0.5": lambda rows, rng: rng.normal(size=(rows, 10)) + rng.normal(size=(rows, 1)),
        "yes or no, half each": lambda rows, rng: 1.0 * (rng.random((rows, 10)) < 0.5),
        "yes or no, 5% yes": lambda rows, rng: 1.0 * (rng.random((rows, 10)) < 0.05),
        "skewed (log-normal)": lambda rows, rng: rng.lognormal(size=(rows, 10)),
    }
    rows = sw.plan(10, 0.2, 0.85).rows
    table("features", f"median slope at {rows} rows")
    for name, draw in kinds.items():
        slopes = refitted_slopes(DrawnFeatures(draw, 0.2, 0.85), rows, 400, np.random.default_rng(0))
        row(name, f"{np.median(slopes):.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (published, refits, theory, features)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
