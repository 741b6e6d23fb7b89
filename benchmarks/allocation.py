"""Plans for new rows against what they truly buy: make benchmark-allocation [ARGS=TASKS]"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import samplewise as sw

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
from hindsight.segments import cases
from hindsight.tasks import tasks

ADD = 600
OBJECTIVES = ("balanced", "overall", "worst")
MODELS = ("linear", "boosting", "linear", "forest")
"""The cases take these in turn."""
PURCHASES = {"linear": 5, "boosting": 2, "forest": 2}
"""How often each plan's rows are drawn from the reserve."""


def topped_up(counts):
    """One row at a time, to the segment that has fewest."""
    rows = np.zeros_like(counts)
    for _ in range(ADD):
        rows[np.argmin(counts + rows)] += 1
    return dict(enumerate(rows.tolist()))


def held(name, outcome, risk, gain):
    """A missing interval counts as a miss."""
    return {
        f"{name} risk": bool(outcome and outcome.low <= risk <= outcome.high),
        f"{name} gain": bool(outcome and outcome.gain.low <= gain <= outcome.gain.high),
    }


def judged(case, model, checkpoint):
    """One record per objective; none if the reserve cannot supply a plan. The checkpoint lets all share one curve."""
    table, known = case.table(), {}

    def risks(rows, weights=None):
        key = tuple(rows.items()), weights and tuple(weights.values())
        if key not in known:
            by_code = weights and np.array(list(weights.values()))
            known[key] = case.risks(model, rows, PURCHASES[model] if rows else 1, by_code)
        return known[key]

    for objective in OBJECTIVES:
        plan = sw.allocate(case.model(model), table, ADD, objective, checkpoint=checkpoint)
        courses = {
            "advised": plan.rows,
            "proportional": plan.proportional_rows,
            "top-up": topped_up(np.array(list(plan.rows_today.values()))),
        }
        errors = {name: case.error(risks(rows), objective) for name, rows in courses.items()}
        errors["weights"] = case.error(risks({}, plan.weights), objective)
        if np.isnan(list(errors.values())).any() or not (today := case.error(risks({}), objective)):
            continue
        found = {name: 1 - error / today for name, error in errors.items()}
        for name, outcome in (("advised", plan.expected), ("proportional", plan.proportional)):
            level = errors[name] if case.classify else errors[name] ** 2
            found |= held(name, outcome, level, found[name])
        found |= {"departs": plan.shown_better, "reweight": plan.reweighting_suffices, "table": case.name.split(":")[0]}
        yield found | {"objective": objective, "by": "classes" if case.by == "classes" else "a column"}


def show(title, rows):
    print(f"\n{title}\n")
    for line in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print(f"| {' | '.join(map(str, line))} |")


def gains(found):
    advised, proportional, top_up = found[["advised", "proportional", "top-up"]].mean()
    return {
        "cases": len(found),
        "advised": f"{advised:.1%}",
        "proportional": f"{proportional:.1%}",
        "top-up": f"{top_up:.1%}",
        "advised / proportional": f"{advised / proportional:.2f}",
        "most behind proportional": f"{max((found.proportional - found.advised).max(), 0):.1%}",
        "most behind top-up": f"{max((found['top-up'] - found.advised).max(), 0):.1%}",
        "left the simple plan": found.departs.sum(),
    }


def coverage(found):
    return {name: f"{found[name].mean():.0%}" for name in found if name.endswith((" risk", " gain"))}


def on_real_tables(count=None):
    chosen = [case for task in [task for task in tasks() if task.role == "test"][:count] for case in cases(task)]
    records = []
    for number, case in enumerate(chosen):
        with tempfile.TemporaryDirectory() as folder:
            records += judged(case, MODELS[number % len(MODELS)], Path(folder) / "curve")
        print(f"{number + 1} of {len(chosen)}: {case.name} by {case.by}", file=sys.stderr, flush=True)
    summarise(pd.DataFrame(records))


def summarise(found):
    groups = pd.concat([found, found.assign(by="either")]).groupby(["objective", "by"])
    print(f"{found.table.nunique()} tables")
    for title, summary in (("Mean true gain", gains), ("How often the 90% interval holds", coverage)):
        show(title, [{"objective": objective, "segments": by} | summary(part) for (objective, by), part in groups])
    said = found[found.objective != "overall"].groupby("reweight")
    show(
        "Mean true gain, by whether reweighting was said to suffice",
        [
            {"said": flag, "cases": len(part)} | {name: f"{part[name].mean():.1%}" for name in ("weights", "advised")}
            for flag, part in said
        ],
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    on_real_tables(*map(int, sys.argv[1:]))
