"""Rebuild the learned files of the forecast, in src/samplewise/insight/forecast/learned.

python scripts/fit_forecast.py CURVES.parquet

The file holds LCDB's averaged curves, one row per curve and size, with the columns family, dataset, learner,
size, error, error_sd, repeats and train_error.
"""

import argparse
import json
from pathlib import Path

from forecasting import recipes
from forecasting.corpus import read_lcdb, read_measured
from networks import as_plain

from samplewise.insight.networks import Networks

LEARNED = Path(__file__).parents[1] / "src/samplewise/insight/forecast/learned"
CREDIT = "Fitted on LCDB 1.0 (Mohr, Viering, Loog and van Rijn, 2022; MIT licence). See NOTICE.txt."


def write(name: str, ensemble: Networks) -> None:
    plain = {"credit": CREDIT, **as_plain(ensemble)}
    (LEARNED / name).write_text(json.dumps(plain, separators=(",", ":")) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("curves", type=Path)
    lcdb, measured = read_lcdb(parser.parse_args().curves), read_measured("calibration")
    write("error_rates.json", recipes.fit_error_rates(recipes.error_rate_examples(lcdb), lcdb))
    examples = recipes.other_loss_examples(measured, lcdb)
    write("other_losses.json", recipes.fit_other_losses(examples, measured, lcdb))


if __name__ == "__main__":
    main()
