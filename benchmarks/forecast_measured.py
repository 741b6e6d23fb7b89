"""The shipped forecast on curves that samplewise measured on tables that nothing was fitted to.

python benchmarks/forecast_measured.py

The curves are the stored ones of scripts/measure_forecast_curves.py. Errors are shares of the true risk,
since the tables' units differ.
"""

import pandas as pd
from forecast_common import power_law_error, print_table, scored, showing, tasks
from forecasting.corpus import Record, read_measured

VIEWS = {"whole curve": {"errors": True}, "sizes and risks": {"training": False}}


def score(records: list[Record]) -> pd.DataFrame:
    rows = []
    for record in records:
        for factor, shown in tasks(record.curve):
            for view, options in VIEWS.items():
                part = showing(record.curve, shown, **options)
                labels = {"table": record.dataset, "loss": part.loss, "factor": factor, "input": view}
                rows.append(labels | scored(part, record.curve) | {"law": power_law_error(part, record.curve)})
    found = pd.DataFrame(rows)
    sizes = ["last", "law", "ours", "width"]
    found[sizes] = found[sizes].div(found["truth"], axis=0)
    return found


def summary(rows: pd.DataFrame) -> pd.Series:
    """Medians, because one curve cut at its peak has an error of thousands of times the risk."""
    return pd.Series(
        {
            "curves": len(rows),
            "median error": f"{rows['ours'].median():.1%}",
            "last value's": f"{rows['last'].median():.1%}",
            "power law's": f"{rows['law'].median():.1%}",
            "beats last value": f"{(rows['ours'] < rows['last']).mean():.0%}",
            "coverage": f"{rows['covered'].mean():.0%}",
            "median width": f"{rows['width'].median():.0%}",
        }
    )


def main() -> None:
    # Error rates are learned from LCDB alone, so for them the calibration tables are unseen too.
    error_rates = [record for record in read_measured("calibration") if record.curve.loss == "zero-one"]
    found = score(read_measured("evaluation") + error_rates)
    print_table("Measured curves", found.groupby(["input", "factor", "loss"]).apply(summary))
    squared = found.query("loss == 'squared' and factor == 4 and input == 'whole curve'")
    means = squared.groupby("table")[["ours", "last", "law"]].mean()
    wins = f"better than the last value on {(means['ours'] < means['last']).sum()} of {len(means)} tables"
    means.columns = ["forecast", "last value", "power law"]
    print_table(f"Squared loss at 4×, mean error over five models: {wins}", means.map("{:.1%}".format))


if __name__ == "__main__":
    main()
